#include "model/check.h"

bool job_init_for(struct job *job, const prof_profile *profile, const char *name)
{
    job_init(job, profile->job.context, name);
    job->error = profile->job.error;
    return job_ok(job);
}

static const char *check_tables(const prof_profile *profile)
{
    for (size_t i = 0; i < profile->strings.count; i++)
        if (!utf8_is_valid(profile->strings.items[i]) ||
            model_find_string(profile, profile->strings.items[i]) != i)
            return "a string";
    for (size_t i = 0; i < profile->mappings.count; i++)
        if (!mapping_is_valid(profile, &profile->mappings.items[i]))
            return "a mapping";
    for (size_t i = 0; i < profile->functions.count; i++)
        if (!function_is_valid(profile, &profile->functions.items[i]))
            return "a function";
    for (size_t i = 0; i < profile->frames.count; i++)
        if (!frame_is_valid(profile, &profile->frames.items[i]))
            return "a frame";
    for (size_t i = 0; i < profile->labels.count; i++)
        if (!label_is_valid(profile, &profile->labels.items[i]))
            return "a label";
    return NULL;
}

static const char *check_stacks(const prof_profile *profile)
{
    const struct stacks *stacks = &profile->stacks;
    for (prof_id stack = STACK_ROOTS; stack < stacks->nodes.count; stack++) {
        size_t length;
        const prof_id *run = stack_run(stacks, stack, &length);
        prof_id parent = stack_parent(stacks, stack);
        if (!length || parent >= stack || stack_depth(stacks, parent) + length != stack_depth(stacks, stack))
            return "a stack";
        for (size_t i = 0; i < length; i++)
            if (!run[i] || run[i] >= profile->frames.count)
                return "a stack's frame";
    }
    return NULL;
}

static const char *check_kind(struct job *job, const prof_profile *profile, const struct kind *kind)
{
    if (!kind->columns[PROF_COUNT].present && !kind->columns[PROF_TOTAL].present)
        return "a kind without columns";
    uint64_t(*timed)[2] = mem_new(job, kind->times.count ? kind->rows.count : 0, sizeof *timed),
    sums[2] = {0, 0};
    const char *fault = NULL;
    for (struct times_reader reader = times_begin(&kind->times); timed && !fault && times_next(&reader);) {
        if (reader.sample.row >= kind->rows.count || !reader.sample.time)
            fault = "a timed sample";
        for (int role = PROF_COUNT; role <= PROF_TOTAL && !fault; role++)
            timed[reader.sample.row][role] += (uint64_t)reader.sample.values[role];
    }
    for (size_t i = 0; timed && i < kind->rows.count; i++) {
        const struct row *row = &kind->rows.items[i];
        if (row->stack >= profile->stacks.nodes.count || row->labels >= profile->label_sets.count)
            fault = "a row";
        for (int role = PROF_COUNT; role <= PROF_TOTAL; role++) {
            sums[role] += (uint64_t)row->values[role];
            if ((kind->times.count && timed[i][role] != (uint64_t)row->values[role]) ||
                (row->values[role] && !kind->columns[role].present))
                fault = "a row's value";
        }
    }
    for (int role = PROF_COUNT; timed && role <= PROF_TOTAL; role++)
        if (sums[role] != (uint64_t)kind->columns[role].sum || kind->columns[role].scale > MAX_SCALE)
            fault = "a column";
    mem_free(timed);
    return fault;
}

prof_status prof_validate(const prof_profile *profile, prof_error *error)
{
    struct job job;
    if (!job_init_for(&job, profile, NULL))
        return job_finish(&job, error);
    const char *fault = check_tables(profile);
    fault = fault ? fault : check_stacks(profile);
    for (size_t i = 0; i < profile->kinds.count && !fault; i++)
        fault = check_kind(&job, profile, profile->kinds.items[i]);
    if (fault)
        job_fail(&job, PROF_ERR_CORRUPT, "the profile is not valid: %s breaks the model's rules", fault);
    return job_finish(&job, error);
}
