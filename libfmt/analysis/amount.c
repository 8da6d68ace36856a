#include "analysis/amount.h"

#include <math.h>

/* Thousands of functions are tested at once, so the usual two would call dozens of them changed. */
#define STANDARD_ERRORS 3.0
#define ROUNDING_ERROR 1e-9

static struct change judge(double difference, double variance)
{
    double points = 100 * difference, error = 100 * STANDARD_ERRORS * sqrt(MAX(variance, 0));
    return (struct change){points, error, fabs(points) > error + ROUNDING_ERROR};
}

struct change change_of_share(const struct amounts *part, const struct amounts *whole)
{
    double shares[SIDES], spreads[SIDES], own_variance = 0;
    for (int side = NEW; side < SIDES; side++) {
        double all = (double)MAX(whole->of[side].value, 1), share = (double)part->of[side].value / all;
        double inside = part->of[side].variance, outside = whole->of[side].variance - inside;
        shares[side] = share;
        spreads[side] = whole->of[side].variance / (all * all); /* 1 / n for n samples of equal weight */
        own_variance += ((1 - share) * (1 - share) * inside + share * share * outside) / (all * all);
    }
    /*
     * The variance from the part's own samples sees a few heavy ones. That from the pooled share sees that a
     * side with few samples can miss the part altogether. The larger holds.
     */
    double spread = spreads[BASE] + spreads[NEW];
    double pooled = spread > 0 ? (shares[BASE] * spreads[NEW] + shares[NEW] * spreads[BASE]) / spread : 0;
    return judge(shares[NEW] - shares[BASE], MAX(own_variance, pooled * (1 - pooled) * spread));
}

struct change change_of_weight(const struct amounts *part, const struct amounts *whole)
{
    double all = (double)MAX(whole->of[BASE].value, 1);
    return judge(((double)part->of[NEW].value - (double)part->of[BASE].value) / all,
                 (part->of[BASE].variance + part->of[NEW].variance) / (all * all));
}
