/* The report as text. text.c says what stands in it, and the files beside it lay out its parts. */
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

#define SECTION(text, ...) (page_end_line(&(text)->page), page_say(&(text)->page, BOLD, __VA_ARGS__))

/* The widths of columns. */
enum { WEIGHT = 9, SHARE = 6 };

void heading(struct text *text, int width, const char *title);
void last_heading(struct text *text, const char *noun);
void percent_cell(struct text *text, enum style style, double percent);
void course_cell(struct text *text, const struct course *course);
void sum_headings(struct text *text, const char *title);
void sum_cells(struct text *text, const struct amounts *sum);
void say_how_many_more(struct text *text, size_t more);

void table_of_kinds(struct text *text);
void table_of_groups(struct text *text, const char *noun, const struct groups *groups, size_t rows);
void table_of_slowest(struct text *text);
void table_of_self(struct text *text);
void table_of_totals(struct text *text);
/* The first `rows` of these names, with one sum each. */
void table_of_names(struct text *text, const char *noun, const id_vec *names, size_t rows,
                    const amounts_vec *sums);
void table_of_causes(struct text *text);
void table_of_hot_set(struct text *text);
/* Whether each source is a trial whose operations are known. */
bool sources_have_operations(const struct text *text);
void table_by_source(struct text *text);
void write_notes(struct text *text);

#endif
