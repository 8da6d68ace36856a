/* Numbers as the text report shows them. */
#ifndef RENDER_REPORT_FIGURE_H
#define RENDER_REPORT_FIGURE_H

#include "model/model.h"
#include "model/units.h"

/* Lasts until the end of the statement that it is made in, so it can be an argument. */
struct figure {
    char text[HUMAN_SIZE];
};

struct figure column_figure(const prof_profile *profile, const struct column *column, int64_t value);
struct figure count_figure(uint64_t count);
/* With one decimal place, whatever the locale. */
struct figure percent_figure(double percent);
/* A change, with its sign. */
struct figure points_figure(double points);
/* A number that the user gave, or a factor: with up to `places` decimal places. */
struct figure number_figure(double number, unsigned places);

#endif
