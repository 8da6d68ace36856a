/* The rows of a YourKit call tree, whichever way they were exported. */
#ifndef FORMATS_YOURKIT_YOURKIT_H
#define FORMATS_YOURKIT_YOURKIT_H

#include "formats/common/java.h"
#include "formats/common/tree.h"

#define YOURKIT_EXPORT                                                                                       \
    "java -Dexport.call.tree.cpu -Dexport.csv -jar YOURKIT/lib/yourkit.jar -export SNAPSHOT DIRECTORY"

struct yourkit_row {
    size_t level; /* from 0 */
    struct span name;
    struct span time, samples; /* inclusive; either can be empty */
    bool decimal_comma;        /* so a dot can group thousands */
};

/* Returns what is wrong with the row, or NULL. */
const char *yourkit_add_row(struct tree *tree, struct yourkit_row row);
/* Adds the samples, unless the job has failed, and frees the tree. */
void yourkit_finish(struct tree *tree);

enum yourkit_view { YOURKIT_NONE, YOURKIT_TREE, YOURKIT_LIST };

enum yourkit_view yourkit_csv_view(const uint8_t *head, size_t length);
enum yourkit_view yourkit_xml_view(const uint8_t *head, size_t length);

#endif
