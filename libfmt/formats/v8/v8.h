/* V8's profiles: a list of nodes or a nested tree, and then the node of each sample. */
#ifndef FORMATS_V8_V8_H
#define FORMATS_V8_V8_H

#include "formats/common/text.h"
#include "formats/common/tree.h"
#include "io/json.h"

/* V8 gives microseconds. */
enum { AS_NANOSECONDS = 3 };

#define V8_NO_ID INT64_MIN

typedef VEC(int64_t) number_vec;

/* A profile as the file has it. Starts out zeroed. */
struct v8_profile {
    VEC(struct v8_node {
        int64_t id;
        uint32_t holder; /* the index of the node that it is nested in, or NO_ID */
        prof_id name, url;
        int64_t line; /* from 1 */
        int64_t hits, bytes;
    })
    nodes;
    VEC(struct v8_link {
        uint32_t node; /* an index */
        bool to_parent;
        int64_t other; /* the id of the node's parent, or of a child */
    })
    links;
    number_vec samples, times;
    int64_t start, end;
    bool has_timestamps; /* the old form, whose times are no deltas */
    bool is_heap;
};

/* Reads a profile's object, or the part of one that a trace's event has, on top of what `v8` holds. */
void v8_parse(prof_profile *profile, struct json *json, struct v8_profile *v8);
/* Reads an array of numbers, or null, onto the end of the list. */
void v8_parse_numbers(struct job *job, struct json *json, number_vec *numbers, unsigned scale);
/* Adds the samples from the moment `first` on, with these labels. Returns when the last of them ends. */
int64_t v8_add_samples(prof_profile *profile, const struct v8_profile *v8, prof_id labels, int64_t first);
void v8_free(struct v8_profile *v8);

#endif
