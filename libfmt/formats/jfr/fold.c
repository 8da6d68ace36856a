#include "formats/jfr/fold.h"

#include "formats/jfr/own.h"
#include "model/copy.h"

/* What async-profiler does when told an interval of 0. */
enum { DEFAULT_CPU_INTERVAL = 10000000, DEFAULT_WALL_INTERVAL = 50000000 };

static int64_t interval_of(struct setting setting, int64_t when_zero)
{
    return !setting.present ? 0 : setting.value ? setting.value : when_zero;
}

/* Returns the name of a group's kind, and sets the contribution's rank and period. */
static struct span classify(const struct fold *fold, const struct decoded_chunk *decoded,
                            const struct event_group *group, struct contribution *contribution)
{
    const struct async_settings *settings = &fold->async;
    const struct event_rule *rule = group->rule;
    const char *kind = decoded->from_async_profiler && rule->async_profiler_kind
                           ? rule->async_profiler_kind
                           : decoded_kind_of(decoded, group).text;
    bool periodic = rule->total && strcmp(rule->total, "period") == 0;
    if (group->described) {
        const struct kind *described = &decoded->kinds.items[group->described - 1];
        contribution->rank = 1;
        contribution->period = described->period;
        contribution->has_total = described->columns[PROF_TOTAL].present;
        return decoded_kind_of(decoded, group);
    }
    contribution->rank = rule->rank;
    contribution->period =
        periodic ? fold->settings.items[rule - job_rules(&fold->profile->job)->events.items].period.value : 0;
    if (strcmp(kind, KIND_BY_SETTINGS) == 0) {
        bool wall = strcmp(settings->event, "wall") == 0 || group->variant == VARIANT_SLEEPING ||
                    (settings->intervals[INTERVAL_WALL].present && group->variant != VARIANT_DEFAULT_STATE);
        bool cpu =
            !wall && (!*settings->event || list_has("cpu,cpu-clock,itimer,ctimer", span_of(settings->event)));
        kind = wall ? "wall" : cpu ? "cpu" : settings->event;
        contribution->rank = cpu ? rule->rank : 1;
        contribution->period = cpu ? interval_of(settings->intervals[INTERVAL_CPU], DEFAULT_CPU_INTERVAL) : 0;
    }
    if (decoded->from_async_profiler && periodic && strcmp(kind, "wall") == 0)
        contribution->period =
            interval_of(settings->intervals[INTERVAL_WALL].present ? settings->intervals[INTERVAL_WALL]
                                                                   : settings->intervals[INTERVAL_CPU],
                        DEFAULT_WALL_INTERVAL);
    contribution->event_total = contribution->period;
    contribution->has_total = group->has_total || contribution->period;
    return span_of(kind);
}

static void carry_setting(struct setting *held, struct setting fresh)
{
    *held = fresh.present ? fresh : *held;
}

/* async-profiler writes its settings once; the JDK's also hold until another chunk has some. */
static void carry_settings(struct fold *fold, const struct decoded_chunk *decoded)
{
    const struct gauges *gauges = &decoded->gauges;
    if (decoded->from_async_profiler && gauges->async.any)
        fold->async = gauges->async;
    for (size_t i = 0; i < gauges->settings.count && !decoded->from_async_profiler; i++) {
        carry_setting(&fold->settings.items[i].period, gauges->settings.items[i].period);
        carry_setting(&fold->settings.items[i].threshold, gauges->settings.items[i].threshold);
        carry_setting(&fold->settings.items[i].throttle, gauges->settings.items[i].throttle);
    }
}

/* A file can hold several recordings. One's chunks follow each other without a gap. */
static void follow_recording(struct fold *fold, const struct decoded_chunk *decoded)
{
    enum { NO_GAP = 20000000 };
    struct recorder *recorder = &fold->recorders[decoded->from_jdk];
    int64_t gap = decoded->start - recorder->time.end;
    fold->continues = recorder->recording && gap > -NO_GAP && gap < NO_GAP;
    if (!fold->continues)
        *recorder = (struct recorder){++fold->recordings, .time.start = decoded->start};
    recorder->time.end = decoded->start + decoded->duration;
    recorder->cpus = decoded->gauges.machine.cpus ? decoded->gauges.machine.cpus : recorder->cpus;
}

/* Returns false for a chunk that has been counted already. */
static bool claim_chunk(struct fold *fold, const struct decoded_chunk *decoded)
{
    /* A large count can fill several of our chunks with the same bytes. */
    uint64_t fingerprint = decoded->fingerprint + (decoded->written_by_us ? 31 * fold->continued_by : 0);
    fold->is_joined |= fold->chunks.count && !(decoded->written_by_us && fold->continued_by);
    fold->continued_by = decoded->written_by_us && decoded->size > OWN_CHUNK_SIZE ? fingerprint : 0;
    return decoded->cut ? model_claim_cut(fold->profile, fingerprint, decoded->cut)
                        : model_claim_origin(fold->profile, fingerprint, (int64_t)decoded->size);
}

static void carry_header(struct fold *fold, const struct decoded_chunk *decoded)
{
    prof_profile *profile = fold->profile;
    if (*decoded->producer && (!profile->header.producer || decoded->from_async_profiler))
        profile->header.producer = model_cstring(profile, decoded->producer);
    profile->header.other_events += decoded->other_events;
    fold->lost_samples += decoded->lost_samples;
    vec_push(&profile->job, &fold->chunks,
             (struct time_span){decoded->start, decoded->start + decoded->duration});
}

static void carry_own_header(struct fold *fold, const struct decoded_chunk *decoded, struct copy *copy)
{
    for (size_t i = 0; i < decoded->comments.count; i++)
        model_comment(fold->profile, model_text(decoded->names, decoded->comments.items[i]));
    if (decoded->written_by_us && !fold->has_default)
        fold->profile->header.default_column = copy_string(copy, decoded->default_column);
    fold->has_default |= decoded->written_by_us;
    /* A window in which nothing ran still says what was measured. */
    for (size_t i = 0; i < decoded->kinds.count && !decoded->groups.count; i++)
        if (!model_find_kind(fold->profile, model_text(decoded->names, decoded->kinds.items[i].name)))
            copy_kind(copy, &decoded->kinds.items[i]);
}

static bool counts_alike(const prof_profile *profile, const struct column *column, struct span unit,
                         uint32_t scale)
{
    return column->scale == scale && span_equal(model_text(profile, column->unit), unit);
}

/* A recording of ours can have any units, so one that is joined to another may not add up with it. */
static struct kind *kind_of_group(struct copy *copy, const struct decoded_chunk *decoded,
                                  const struct event_group *group, struct span name, const char *unit)
{
    prof_profile *profile = copy->to;
    const struct kind_rule *rule = rules_kind(job_rules(&profile->job), name);
    const struct kind *described = group->described ? &decoded->kinds.items[group->described - 1] : NULL;
    struct kind *kind = model_find_kind(profile, model_text(profile, model_string(profile, name)));
    unit = rule && rule->unit ? rule->unit : unit;
    if (!kind)
        return described ? copy_kind(copy, described) : model_kind(profile, name, unit);
    struct span units[] = {span_of("count"), span_of(unit ? unit : "")};
    for (int role = PROF_COUNT; role <= PROF_TOTAL; role++) {
        const struct column *ours = &kind->columns[role],
                            *theirs = described ? &described->columns[role] : NULL;
        bool present = theirs ? theirs->present : units[role].length > 0;
        if (ours->present && present
                ? !counts_alike(profile, ours,
                                theirs ? model_text(decoded->names, theirs->unit) : units[role],
                                theirs               ? theirs->scale
                                : role == PROF_TOTAL ? ours->scale
                                                     : 0)
                : role == PROF_COUNT && ours->present != present)
            job_fail(&profile->job, PROF_ERR_UNSUPPORTED,
                     "recordings that measure %.*s in different ways are joined here; name them one by one",
                     SPAN_ARGS(name));
    }
    return kind;
}

/* A kind's total takes the finest scale among its events. */
static void settle_scale(prof_profile *profile, const struct event_group *group,
                         struct contribution *contribution)
{
    struct column *total = &contribution->kind->columns[PROF_TOTAL];
    contribution->scale = group->described ? total->scale : group->scale;
    while (total->present && total->scale < contribution->scale &&
           model_multiply(profile, contribution->kind, PROF_TOTAL, 10))
        total->scale++;
}

static void add_contributions(struct fold *fold, const struct decoded_chunk *decoded, struct copy *copy)
{
    prof_profile *profile = fold->profile;
    struct job *job = &profile->job;
    for (size_t i = 0; i < decoded->groups.count; i++)
        if (decoded->groups.items[i].seen) {
            unsigned preference = kind_preference(
                classify(fold, decoded, &decoded->groups.items[i], &(struct contribution){0}));
            fold->best_kind = MAX(fold->best_kind, preference);
        }
    for (size_t i = 0; i < decoded->groups.count; i++) {
        const struct event_group *group = &decoded->groups.items[i];
        if (!group->seen)
            continue;
        struct contribution contribution = {.rule = group->rule,
                                            .start = decoded->start,
                                            .end = decoded->start + decoded->duration,
                                            .recording = fold->recorders[decoded->from_jdk].recording};
        struct span name = classify(fold, decoded, group, &contribution);
        const struct kind_rule *rule = rules_kind(job_rules(job), name);
        if (!group->wanted || !intake_wants_kind(job, &profile->intake, fold->best_kind, name)) {
            if (!rule || !rule->on_request)
                model_note_skipped(profile, name);
            continue;
        }
        contribution.sees_native_code =
            span_is(name, "cpu") && !group->described && group->method != ESTIMATE_THREAD_CPU;
        estimates_prepare(fold, decoded, i, &contribution);
        contribution.kind = kind_of_group(copy, decoded, group, name, contribution.estimated_unit);
        if (contribution.kind)
            settle_scale(profile, group, &contribution);
        if (contribution.kind && vec_push(job, &fold->contributions, contribution))
            fold->contribution_of_group.items[i] = (uint32_t)fold->contributions.count - 1;
    }
}

static struct contribution *contribution_of(const struct fold *fold, const struct decoded_chunk *decoded,
                                            const struct stack_sum *sum)
{
    uint32_t index = fold_contribution_of(fold, decoded, sum);
    return index == NO_ID ? NULL : &fold->contributions.items[index];
}

ALWAYS_INLINE void add_sample(prof_profile *profile, struct contribution *contribution,
                              struct timed_sample sample)
{
    int64_t count = sample.values[PROF_COUNT], *total = &sample.values[PROF_TOTAL];
    if (contribution->event_total && __builtin_mul_overflow(count, contribution->event_total, total))
        *total = INT64_MIN; /* which the model reports as an overflow */
    if (contribution->stated_total && *total > 0)
        note_correction(&contribution->notes, contribution->correction, count * contribution->stated_total,
                        *total);
    /* Before it gave a batch's span, async-profiler gave only the number of its samples. */
    if (sample.time && !sample.length && count > 1 && contribution->event_total &&
        contribution->rule->batch_span)
        sample.length = MAX(*total, 0);
    fold_add_sample(profile, contribution, sample);
}

/* async-profiler does not mark a stack that it cut, but such a stack has as many Java frames as it may. */
static prof_id copy_recorded_stack(struct fold *fold, const struct decoded_chunk *decoded, struct copy *copy,
                                   prof_id stack)
{
    const prof_profile *names = decoded->names;
    size_t limit = (size_t)fold->async.stack_depth, java_frames = 0;
    id_vec *frames = &fold->frames;
    if (!decoded->from_async_profiler || !limit || decoded->deepest < limit ||
        stack_depth(&names->stacks, stack) < limit ||
        !(fold->profile->intake.holds & PROF_HOLDS_TRUNCATION) ||
        !stack_get_frames(&fold->profile->job, &names->stacks, stack, frames))
        return copy_stack(copy, stack);
    for (size_t i = 0; i < frames->count; i++) {
        java_frames += (names->functions.items[names->frames.items[frames->items[i]].function].flags &
                        PROF_FUNCTION_JAVA) != 0;
        frames->items[i] = copy_frame(copy, frames->items[i]);
    }
    return model_stack(fold->profile, frames->items, frames->count, java_frames >= limit);
}

/* Returns the index of the first sum that is left. */
static size_t add_some_sums(struct fold *fold, const struct decoded_chunk *decoded, struct copy *copy,
                            size_t next)
{
    struct row_request requests[32];
    const struct stack_sum *sums[COUNT_OF(requests)];
    size_t count = 0;
    for (; next < decoded->sums.count && count < COUNT_OF(requests); next++) {
        const struct stack_sum *sum = sums[count] = &decoded->sums.items[next];
        const struct contribution *contribution = contribution_of(fold, decoded, sum);
        if (!contribution)
            continue;
        const struct event_context *context = &decoded->contexts.items[sum->context];
        prefetch(&copy->stacks[decoded->sums.items[MIN(next + 16, decoded->sums.count - 1)].stack]);
        requests[count].kind = contribution->kind;
        requests[count].stack = copy_recorded_stack(fold, decoded, copy, sum->stack);
        if (context->leaf)
            requests[count].stack = stacks_add_leaf(&fold->profile->job, &fold->profile->stacks,
                                                    requests[count].stack, copy_frame(copy, context->leaf));
        requests[count++].labels = copy_labels(copy, context->labels);
    }
    model_rows(fold->profile, requests, count);
    for (size_t i = 0; i < count; i++) {
        const struct stack_sum *sum = sums[i];
        fold->row_of_sum.items[sum - decoded->sums.items] = requests[i].row;
        /* A sum of nothing is there for single events. */
        if (!(fold->profile->intake.holds & PROF_HOLDS_TIMES) &&
            (sum->values[PROF_COUNT] || decoded->written_by_us))
            add_sample(fold->profile, contribution_of(fold, decoded, sum),
                       (struct timed_sample){requests[i].row, 0, {sum->values[0], sum->values[1]}});
    }
    return next;
}

/* A chunk can have the stacks of a kind that only the fold knows to be unwanted. */
static bool uses_every_stack(const struct fold *fold, const struct decoded_chunk *decoded)
{
    for (size_t i = 0; i < decoded->groups.count; i++)
        if (decoded->groups.items[i].has_traces && fold->contribution_of_group.items[i] == NO_ID)
            return false;
    return true;
}

static void add_sums(struct fold *fold, const struct decoded_chunk *decoded, struct copy *copy)
{
    prof_profile *profile = fold->profile;
    const uint32_t *rows = fold->row_of_sum.items;
    fold_recall_frames(fold, decoded, copy);
    if (uses_every_stack(fold, decoded))
        copy_all_stacks(copy);
    for (size_t next = 0; next < decoded->sums.count && job_ok(&profile->job);)
        next = add_some_sums(fold, decoded, copy, next);
    fold_remember_frames(fold, decoded, copy);
    for (struct times_reader reader = times_begin(&decoded->times);
         job_ok(&profile->job) && times_next(&reader);) {
        struct timed_sample sample = reader.sample;
        struct contribution *contribution = contribution_of(fold, decoded, &decoded->sums.items[sample.row]);
        sample.row = rows[sample.row];
        if (contribution)
            add_sample(profile, contribution, sample);
    }
}

void fold_add_chunk(struct fold *fold, const struct decoded_chunk *decoded)
{
    struct job *job = &fold->profile->job;
    fold->contribution_of_group.count = 0;
    for (size_t i = 0; i < decoded->groups.count; i++)
        vec_push(job, &fold->contribution_of_group, NO_ID);
    if (!job_ok(job) || !vec_extend(job, &fold->settings, decoded->gauges.settings.count) ||
        !vec_extend(job, &fold->row_of_sum, decoded->sums.count))
        return;
    carry_settings(fold, decoded);
    follow_recording(fold, decoded);
    estimates_begin_chunk(fold, decoded);
    /* A chunk that is counted already gives no samples, but the estimates for the next one build on it. */
    if (claim_chunk(fold, decoded)) {
        struct copy copy;
        carry_header(fold, decoded);
        if (copy_begin(&copy, decoded->names, fold->profile)) {
            carry_own_header(fold, decoded, &copy);
            fold_add_tracks(fold, decoded, &copy);
            add_contributions(fold, decoded, &copy);
            add_sums(fold, decoded, &copy);
        }
        copy_end(&copy);
    }
    if (job_ok(job))
        estimates_add_singles(fold, decoded);
}
