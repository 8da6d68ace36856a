#include "render/report/picker.h"

enum tier { NO_ROW, GAIN, LOSS, OTHER };

static enum tier tier_of(const struct picker *picker, prof_id name)
{
    const struct tally *tally = picker->tally;
    const struct amounts *sum = &picker->sums->items[name];
    if ((picker->folded && picker->folded[name] == FOLDED_AWAY) ||
        (picker->without_runtime && tally->own.roles[name] & ROLE_RUNTIME))
        return NO_ROW;
    if (!tally_compares(tally))
        return OTHER;
    struct change change = tally_change(tally, sum);
    if (change.real)
        return change.points > 0 ? GAIN : LOSS;
    return change.points != 0 || sum->of[NEW].value != sum->of[BASE].value ? OTHER : NO_ROW;
}

struct picker picker_of(const struct report *report, const id_vec *order, const amounts_vec *sums,
                        const uint32_t *folded, size_t rows, size_t most_noise)
{
    struct picker picker = {&report->tally, sums, folded, folded && report->runtime_is_minor};
    size_t counts[OTHER + 1] = {0};
    for (size_t i = 0; i < order->count; i++)
        counts[tier_of(&picker, order->items[i])]++;
    picker.gains = MIN(counts[GAIN], rows - MIN(counts[LOSS], rows / 2));
    picker.losses = MIN(counts[LOSS], rows - picker.gains);
    picker.others = MIN(counts[OTHER], rows - picker.gains - picker.losses);
    if (tally_compares(&report->tally))
        picker.others = MIN(picker.others, most_noise);
    return picker;
}

bool picks(struct picker *picker, prof_id name)
{
    enum tier tier = tier_of(picker, name);
    size_t *left = tier == GAIN ? &picker->gains : tier == LOSS ? &picker->losses : &picker->others;
    if (tier == NO_ROW || !*left)
        return false;
    --*left;
    return true;
}
