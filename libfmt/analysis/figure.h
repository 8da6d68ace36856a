/* Numbers, names and sentences as people read them. */
#ifndef ANALYSIS_FIGURE_H
#define ANALYSIS_FIGURE_H

#include "model/model.h"
#include "model/units.h"

/* Lasts until the end of the statement that it is made in, so it can be an argument. */
struct figure {
    char text[HUMAN_SIZE];
};

struct figure column_figure(const prof_profile *profile, const struct column *column, int64_t value);
/* What one of so many operations has of the value. */
struct figure per_operation_figure(const prof_profile *profile, const struct column *column, int64_t value,
                                   int64_t operations);
struct figure count_figure(uint64_t count);
struct figure time_figure(int64_t nanoseconds);
struct figure size_figure(int64_t bytes);
/* With one decimal place, whatever the locale. */
struct figure percent_figure(double percent);
/* A change, with its sign. */
struct figure points_figure(double points);
/* A number that the user gave, or a factor: with up to `places` decimal places. */
struct figure number_figure(double number, unsigned places);

/*
 * Text from the input, made printable and cut to fit. It stands between two NAME_MARKs, so that a renderer
 * can tell it from our own words: Markdown puts it in a code span.
 */
#define NAME_MARK '\1'
struct quoted {
    char text[240];
};

struct sentence {
    char text[1200];
};

struct quoted quoted(struct span text);
struct sentence sentence(const char *format, ...) PRINTF_LIKE(1);
struct sentence sentence_without_marks(const char *marked);

#endif
