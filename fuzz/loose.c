/* What loose forms share: a run of records, each ended by a mark. */
#include "fuzz.h"

#define MARK "\xA5|\xA5"

const struct loose_form *loose_form_of(const char *format)
{
    static const struct loose_form *const forms[] = {&loose_jfr, &loose_pfz, &loose_archive};
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (strcmp(forms[i]->format, format) == 0)
            return forms[i];
    return NULL;
}

void loose_add_record(struct job *job, byte_vec *loose, struct span record)
{
    bytes_add(job, loose, record);
    bytes_add(job, loose, span_of(MARK));
}

struct span loose_take_record(struct span *loose)
{
    const char *mark = memmem(loose->text, loose->length, MARK, strlen(MARK));
    struct span record = {loose->text, mark ? (size_t)(mark - loose->text) : loose->length};
    *loose = span_from(*loose, record.length + (mark ? strlen(MARK) : 0));
    return record;
}
