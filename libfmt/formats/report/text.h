/* The report as text. text.c says what stands in it, and text_tables.c lays out its tables. */
#ifndef FORMATS_REPORT_TEXT_H
#define FORMATS_REPORT_TEXT_H

#include "formats/report/page.h"
#include "formats/report/report.h"
#include "model/units.h"

struct text {
    const struct report *report;
    const struct tally *tally;
    struct page page;
    size_t rows; /* in a table of functions */
};

/* Lasts until the end of the statement that it is made in, so it can be an argument. */
struct figure {
    char text[HUMAN_SIZE];
};

struct figure column_figure(const prof_profile *profile, const struct column *column, int64_t value);
struct figure weight_figure(const struct text *text, int64_t value);
struct figure count_figure(uint64_t count);
/* With one decimal place, whatever the locale. */
struct figure percent_figure(double percent);
/* A number that the user gave, or a factor: with up to `places` decimal places. */
struct figure number_figure(double number, unsigned places);

void table_of_kinds(struct text *text);
void table_of_groups(struct text *text, const char *noun, const group_vec *groups, size_t rows);
void table_of_self(struct text *text);
void table_of_totals(struct text *text);
/* The first `rows` of these names, with one sum each. */
void table_of_names(struct text *text, const char *noun, const id_vec *names, size_t rows,
                    const amounts_vec *sums);
void table_of_hot_set(struct text *text);
void table_by_source(struct text *text);

#endif
