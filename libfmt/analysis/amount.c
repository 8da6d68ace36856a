#include "analysis/amount.h"

#include <math.h>

/* Thousands of functions are tested at once, so the usual two would call dozens of them changed. */
#define STANDARD_ERRORS 3.0
#define ROUNDING_ERROR 1e-9

/* The sum of the squared weights of the samples that these values stand for, taken as all alike. */
static double variance_of(const prof_profile *profile, struct weight weight, const int64_t values[2],
                          bool of_objects)
{
    const struct column *counts = &weight.kind->columns[PROF_COUNT];
    double count = fabs((double)values[PROF_COUNT]), total = fabs((double)values[PROF_TOTAL]);
    double samples = counts->scale ? count / pow(10, counts->scale) : count;
    double period = (double)(of_objects ? profile->header.period : weight.kind->period);
    if (period > 0 && total > 0 && (of_objects || !counts->present))
        samples = counts->present ? MIN(samples, total / period) : total / period;
    double value = weight.role == PROF_COUNT ? count : total;
    return samples > 0 ? value * (value / samples) : 0;
}

double *variances_of_rows(struct job *job, const prof_profile *profile, struct weight weight)
{
    const struct kind *kind = weight.kind;
    double *variances = mem_new(job, kind->rows.count, sizeof *variances);
    /* Go scales its counts of objects up from one sample for each period of bytes. */
    bool of_objects = span_ends(model_text(profile, kind->columns[PROF_COUNT].name), "_objects");
    /* Single samples show when one of a row outweighs the rest, as estimated weights often do. */
    for (struct times_reader reader = times_begin(&kind->times); variances && times_next(&reader);)
        variances[reader.sample.row] += variance_of(profile, weight, reader.sample.values, of_objects);
    for (size_t i = 0; variances && !kind->times.count && i < kind->rows.count; i++)
        variances[i] = variance_of(profile, weight, kind->rows.items[i].values, of_objects);
    return variances;
}

static struct change judge(double difference, double variance)
{
    double points = 100 * difference, error = 100 * STANDARD_ERRORS * sqrt(MAX(variance, 0));
    return (struct change){points, error, fabs(points) > error + ROUNDING_ERROR};
}

struct change change_of_share(const struct amounts *part, const struct amounts *whole)
{
    double shares[SIDES], coarseness[SIDES], own_variance = 0;
    for (int side = NEW; side < SIDES; side++) {
        double all = (double)MAX(whole->of[side].value, 1), share = (double)part->of[side].value / all;
        double inside = part->of[side].variance, outside = whole->of[side].variance - inside;
        shares[side] = share;
        coarseness[side] = whole->of[side].variance / (all * all); /* 1 / n for n samples of equal weight */
        own_variance += ((1 - share) * (1 - share) * inside + share * share * outside) / (all * all);
    }
    /*
     * There are two estimates of the sampling error, and the larger is taken. The one from the part's own
     * samples is right when a few of them are heavy. The one from the share of both sides together is right
     * when a side has so few samples that it missed the part altogether.
     */
    double both = coarseness[BASE] + coarseness[NEW];
    double pooled = both > 0 ? (shares[BASE] * coarseness[NEW] + shares[NEW] * coarseness[BASE]) / both : 0;
    double sampling = MAX(own_variance, pooled * (1 - pooled) * both);
    return judge(shares[NEW] - shares[BASE], MAX(sampling, part->spread));
}

struct change change_of_weight(const struct amounts *part, const struct amounts *whole, double work_ratio)
{
    double all = (double)MAX(whole->of[BASE].value, 1);
    double variance = part->of[BASE].variance + part->of[NEW].variance / (work_ratio * work_ratio);
    return judge(((double)part->of[NEW].value / work_ratio - (double)part->of[BASE].value) / all,
                 MAX(variance / (all * all), part->spread));
}
