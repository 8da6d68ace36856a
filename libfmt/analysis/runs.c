#include "analysis/runs.h"

#include <math.h>

/* Each batch costs a walk of its stacks, so further runs are dealt out among these. */
enum { MOST_BATCHES = 8 };
/*
 * Sources are different programs, such as a suite's benchmarks, if a function's share ranges this widely
 * between them, or is this large in one and absent from another. Their spread would hide any regression.
 */
#define WIDEST_RANGE 0.3
#define LARGEST_ABSENT 0.1

struct scatter {
    double squares; /* the sum of the batches' squared deviations */
    double least, most;
};

struct study {
    struct tally *tally;
    uint8_t *batch_of; /* by row */
    uint32_t runs[SIDES], batches[SIDES];
    struct scatter (*self)[SIDES], (*total)[SIDES]; /* by function */
    struct scatter whole[SIDES];
};

static void deal_out_runs(struct study *study)
{
    const struct tally *tally = study->tally;
    const prof_profile *profile = tally->profile;
    const struct kind *kind = tally->weight.kind;
    prof_id key = model_find_string(profile, span_of(LABEL_SOURCE));
    uint32_t *numbers = mem_new(tally->job, profile->strings.count * SIDES, sizeof *numbers);
    for (size_t i = 0; numbers && i < kind->rows.count; i++) {
        const prof_label *label = model_find_label(profile, kind->rows.items[i].labels, key);
        enum side side = diff_side(profile, tally->base_key, &kind->rows.items[i]);
        uint32_t *number = &numbers[(label ? label->text : 0) * (size_t)SIDES + side];
        *number = *number ? *number : ++study->runs[side];
        study->batch_of[i] = (*number - 1) % MOST_BATCHES;
        study->batches[side] = MIN(study->runs[side], MOST_BATCHES);
    }
    mem_free(numbers);
}

static void add_batch(const struct study *study, const struct tally *batch, size_t number,
                      const struct amounts *part, const struct amounts *all, struct scatter scatter[SIDES])
{
    for (int side = NEW; side < SIDES; side++) {
        if (number >= study->batches[side])
            continue;
        double whole = (double)batch->whole.of[side].value, value = (double)part->of[side].value;
        double fraction = study->tally->work_ratio || scatter == study->whole
                              ? 1.0 / study->batches[side]
                              : whole / (double)MAX(study->tally->whole.of[side].value, 1);
        double share = value / MAX(whole, 1);
        scatter[side].squares += pow(value - fraction * (double)all->of[side].value, 2);
        scatter[side].least = number ? MIN(scatter[side].least, share) : share;
        scatter[side].most = MAX(scatter[side].most, share);
    }
}

static void study_batch(struct study *study, size_t number, const amounts_vec *totals)
{
    const struct tally *tally = study->tally;
    struct tally batch;
    amounts_vec batch_totals = {0};
    if (tally_begin_part(&batch, tally)) {
        for (size_t i = 0; i < tally->weight.kind->rows.count; i++)
            if (study->batch_of[i] == number)
                tally_add_row(&batch, &tally->weight.kind->rows.items[i]);
        tally_totals(&batch, &batch_totals);
    }
    for (size_t i = 0; job_ok(tally->job) && batch_totals.items && i < totals->count; i++) {
        add_batch(study, &batch, number, &batch.self.items[i], &tally->self.items[i], study->self[i]);
        add_batch(study, &batch, number, &batch_totals.items[i], &totals->items[i], study->total[i]);
    }
    add_batch(study, &batch, number, &batch.whole, &tally->whole, study->whole);
    vec_free(&batch_totals);
    tally_free_part(&batch);
}

static bool are_runs_of_one_program(const struct study *study, size_t functions)
{
    for (size_t i = 0; i < functions; i++) {
        for (int side = NEW; side < SIDES; side++) {
            const struct scatter *total = &study->total[i][side];
            if (total->most - total->least > WIDEST_RANGE ||
                (total->least == 0 && total->most > LARGEST_ABSENT))
                return false;
        }
    }
    return true;
}

/* The variance of the difference between the sides. A side of one run is taken to vary as the other's runs
 * do. */
static double spread_of(const struct study *study, const struct scatter scatter[SIDES], bool of_weights)
{
    double spread = 0;
    for (int side = NEW; side < SIDES; side++) {
        double n = study->batches[side], runs = study->runs[side];
        double whole = (double)MAX(study->tally->whole.of[of_weights ? BASE : side].value, 1);
        whole *= side == NEW && study->tally->work_ratio ? study->tally->work_ratio : 1;
        double variance = n > 1 ? scatter[side].squares * n / (n - 1) / (whole * whole) : 0;
        spread += variance;
        if (study->runs[!side] == 1)
            spread += of_weights ? variance / MAX(runs, 1) : variance * runs;
    }
    return spread;
}

bool runs_measure_spread(struct tally *tally, amounts_vec *totals)
{
    struct job *job = tally->job;
    struct study study = {tally, mem_new(job, tally->weight.kind->rows.count, 1)};
    if (job_ok(job))
        deal_out_runs(&study);
    size_t batches = MAX(study.batches[NEW], study.batches[BASE]);
    if (batches > 1) {
        study.self = mem_new(job, totals->count, sizeof *study.self);
        study.total = mem_new(job, totals->count, sizeof *study.total);
        for (size_t number = 0; number < batches && job_ok(job); number++)
            study_batch(&study, number, totals);
    }
    if (batches > 1 && job_ok(job) && are_runs_of_one_program(&study, totals->count)) {
        memcpy(tally->runs, study.runs, sizeof tally->runs);
        tally->whole.spread = spread_of(&study, study.whole, true);
        for (size_t i = 0; i < totals->count; i++) {
            tally->self.items[i].spread = spread_of(&study, study.self[i], tally->work_ratio != 0);
            totals->items[i].spread = spread_of(&study, study.total[i], tally->work_ratio != 0);
        }
    }
    mem_free(study.batch_of);
    mem_free(study.self);
    mem_free(study.total);
    return job_ok(job);
}
