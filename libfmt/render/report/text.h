/* The report as text. text.c says what stands in it, and text_tables.c lays out its tables. */
#ifndef RENDER_REPORT_TEXT_H
#define RENDER_REPORT_TEXT_H

#include "render/report/terminal.h"
#include "render/report/words.h"
#include "render/report/writers.h"

struct text {
    const struct report *report;
    const struct tally *tally;
    struct page page;
    size_t rows; /* in a table of functions */
};

void table_of_kinds(struct text *text);
void table_of_groups(struct text *text, const char *noun, const group_vec *groups, size_t rows);
void table_of_self(struct text *text);
void table_of_totals(struct text *text);
/* The first `rows` of these names, with one sum each. */
void table_of_names(struct text *text, const char *noun, const id_vec *names, size_t rows,
                    const amounts_vec *sums);
void table_of_causes(struct text *text);
void table_of_hot_set(struct text *text);
void table_by_source(struct text *text);

#endif
