#include "formats/jfr/fold.h"

#include <inttypes.h>
#include <stdlib.h>

#include "formats/jfr/own.h"
#include "model/copy.h"

/* What async-profiler does when told an interval of 0. */
enum { DEFAULT_CPU_INTERVAL = 10000000, DEFAULT_WALL_INTERVAL = 50000000 };

static int64_t interval_of(struct interval_setting setting, int64_t when_zero)
{
    return !setting.present ? 0 : setting.nanos ? setting.nanos : when_zero;
}

/* Returns the name of a group's kind, and sets the contribution's rank and period. */
static struct span classify(const struct fold *fold, const struct decoded_chunk *decoded,
                            const struct event_group *group, struct contribution *contribution)
{
    const struct async_settings *settings = &fold->settings;
    const struct event_rule *rule = group->rule;
    const char *kind = decoded->from_async_profiler && rule->async_profiler_kind
                           ? rule->async_profiler_kind
                           : decoded_kind_of(decoded, group).text;
    bool periodic = rule->total && strcmp(rule->total, "period") == 0;
    if (group->described) {
        const struct kind *described = &decoded->kinds.items[group->described - 1];
        contribution->rank = 1;
        contribution->period = described->period;
        contribution->periodic = periodic;
        contribution->has_total = described->columns[PROF_TOTAL].present;
        return decoded_kind_of(decoded, group);
    }
    contribution->rank = rule->rank;
    contribution->period =
        periodic ? fold->periods.items[rule - job_rules(&fold->profile->job)->events.items] : 0;
    if (strcmp(kind, KIND_BY_SETTINGS) == 0) {
        bool wall = strcmp(settings->event, "wall") == 0 || group->variant == VARIANT_SLEEPING ||
                    (settings->wall.present && group->variant != VARIANT_DEFAULT_STATE);
        bool cpu =
            !wall && (!*settings->event || list_has("cpu,cpu-clock,itimer,ctimer", span_of(settings->event)));
        kind = wall ? "wall" : cpu ? "cpu" : settings->event;
        contribution->rank = cpu ? rule->rank : 1;
        contribution->period = cpu ? interval_of(settings->interval, DEFAULT_CPU_INTERVAL) : 0;
    }
    if (decoded->from_async_profiler && periodic && strcmp(kind, "wall") == 0)
        contribution->period =
            interval_of(settings->wall.present ? settings->wall : settings->interval, DEFAULT_WALL_INTERVAL);
    contribution->periodic = contribution->period != 0;
    contribution->has_total = group->has_total || contribution->periodic;
    return span_of(kind);
}

/* async-profiler writes its settings once; the JDK's periods also hold until another chunk has some. */
static void carry_settings(struct fold *fold, const struct decoded_chunk *decoded)
{
    prof_profile *profile = fold->profile;
    if (decoded->from_async_profiler && decoded->settings.any)
        fold->settings = decoded->settings;
    if (!vec_extend(&profile->job, &fold->periods, decoded->periods.count))
        return;
    for (size_t i = 0; i < decoded->periods.count && !decoded->from_async_profiler; i++)
        if (decoded->periods.items[i])
            fold->periods.items[i] = decoded->periods.items[i];
}

/* Returns false for a chunk that has been counted already. */
static bool claim_chunk(struct fold *fold, const struct decoded_chunk *decoded)
{
    /* A large count can fill several of our chunks with the same bytes. */
    uint64_t fingerprint = decoded->fingerprint + (decoded->written_by_us ? 31 * fold->continued_by : 0);
    fold->continued_by = decoded->written_by_us && decoded->size > OWN_CHUNK_SIZE ? fingerprint : 0;
    return model_claim_origin(fold->profile, fingerprint, (int64_t)decoded->size);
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
}

static bool counts_alike(const prof_profile *profile, const struct column *column, struct span unit,
                         uint32_t scale)
{
    return column->scale == scale && span_equal(model_text(profile, column->unit), unit);
}

/* A recording of ours can have any units, so one that is joined to another may not add up with it. */
static struct kind *kind_of_group(struct copy *copy, const struct decoded_chunk *decoded,
                                  const struct event_group *group, struct span name)
{
    prof_profile *profile = copy->to;
    const struct kind_rule *rule = rules_kind(job_rules(&profile->job), name);
    const struct kind *described = group->described ? &decoded->kinds.items[group->described - 1] : NULL;
    struct kind *kind = model_find_kind(profile, model_text(profile, model_string(profile, name)));
    if (!kind)
        return described ? copy_kind(copy, described) : model_kind(profile, name, rule ? rule->unit : NULL);
    struct span units[] = {span_of("count"), span_of(rule && rule->unit ? rule->unit : "")};
    for (int role = PROF_COUNT; role <= PROF_TOTAL; role++) {
        const struct column *ours = &kind->columns[role],
                            *theirs = described ? &described->columns[role] : NULL;
        bool present = theirs ? theirs->present : units[role].length > 0;
        if (ours->present && present
                ? !counts_alike(profile, ours,
                                theirs ? model_text(decoded->names, theirs->unit) : units[role],
                                theirs ? theirs->scale : 0)
                : role == PROF_COUNT && ours->present != present)
            job_fail(&profile->job, PROF_ERR_UNSUPPORTED,
                     "recordings that measure %.*s in different ways are joined here; name them one by one",
                     SPAN_ARGS(name));
    }
    return kind;
}

static void add_contributions(struct fold *fold, const struct decoded_chunk *decoded, struct copy *copy)
{
    prof_profile *profile = fold->profile;
    struct job *job = &profile->job;
    struct contribution contribution = {.start = decoded->start, .end = decoded->start + decoded->duration};
    for (size_t i = 0; i < decoded->groups.count; i++) {
        const struct event_group *group = &decoded->groups.items[i];
        enum standing standing =
            group->seen ? standing_of(classify(fold, decoded, group, &contribution)) : HAS_NEITHER;
        fold->standing = MAX(fold->standing, standing);
    }
    fold->contribution_of_group.count = 0;
    for (size_t i = 0; i < decoded->groups.count && vec_push(job, &fold->contribution_of_group, NO_ID); i++) {
        const struct event_group *group = &decoded->groups.items[i];
        if (!group->seen)
            continue;
        struct span name = classify(fold, decoded, group, &contribution);
        const struct kind_rule *rule = rules_kind(job_rules(job), name);
        if (!group->wanted || !decoded_wants_kind(job, &profile->intake, fold->standing, name)) {
            if (!rule || !rule->on_request)
                model_note_skipped(profile, name);
            continue;
        }
        contribution.rule = group->rule;
        contribution.kind = kind_of_group(copy, decoded, group, name);
        if (contribution.kind && vec_push(job, &fold->contributions, contribution))
            fold->contribution_of_group.items[i] = (uint32_t)fold->contributions.count - 1;
    }
}

static struct contribution *contribution_of(const struct fold *fold, const struct decoded_chunk *decoded,
                                            const struct stack_sum *sum)
{
    uint32_t index = fold->contribution_of_group.items[decoded->contexts.items[sum->context].group];
    return index == NO_ID || sum->stack == NO_ID ? NULL : &fold->contributions.items[index];
}

static void add_sample(prof_profile *profile, struct contribution *contribution, struct timed_sample sample)
{
    contribution->count += (uint64_t)sample.values[PROF_COUNT];
    if (contribution->rank > 1) {
        times_add(&profile->job, &contribution->waiting, sample);
        return;
    }
    if (contribution->periodic &&
        __builtin_mul_overflow(sample.values[PROF_COUNT], contribution->period, &sample.values[PROF_TOTAL]))
        sample.values[PROF_TOTAL] = INT64_MIN; /* which the model reports as an overflow */
    /* Before it gave a batch's span, async-profiler gave only the number of its samples. */
    if (contribution->periodic && contribution->rule->batch_span && !sample.length &&
        sample.values[PROF_COUNT] > 1)
        sample.length = MAX(sample.values[PROF_TOTAL], 0);
    model_add_to_row(profile, contribution->kind, sample);
}

/* async-profiler does not mark a stack that it cut, but such a stack has as many Java frames as it may. */
static prof_id copy_recorded_stack(struct fold *fold, const struct decoded_chunk *decoded, struct copy *copy,
                                   prof_id stack)
{
    const prof_profile *names = decoded->names;
    size_t limit = (size_t)fold->settings.stack_depth, java_frames = 0;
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
        if (!decoded->times.count)
            add_sample(fold->profile, contribution_of(fold, decoded, sum),
                       (struct timed_sample){requests[i].row, 0, {sum->values[0], sum->values[1]}});
    }
    return next;
}

static void add_sums(struct fold *fold, const struct decoded_chunk *decoded, struct copy *copy)
{
    prof_profile *profile = fold->profile;
    const uint32_t *rows = fold->row_of_sum.items;
    /* What a worker leaves out for a better kind depends on how far ahead it was, and ids must not. */
    if (!profile->intake.default_kind_only)
        copy_all_stacks(copy);
    for (size_t next = 0; next < decoded->sums.count && job_ok(&profile->job);)
        next = add_some_sums(fold, decoded, copy, next);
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
    carry_settings(fold, decoded);
    if (!claim_chunk(fold, decoded))
        return;
    carry_header(fold, decoded);
    struct copy copy;
    if (copy_begin(&copy, decoded->names, fold->profile) &&
        vec_extend(job, &fold->row_of_sum, decoded->sums.count)) {
        carry_own_header(fold, decoded, &copy);
        add_contributions(fold, decoded, &copy);
        add_sums(fold, decoded, &copy);
    }
    copy_end(&copy);
}

static bool has_weight(prof_profile *profile, prof_sample *sample, void *user)
{
    return sample->values[PROF_COUNT] || sample->values[PROF_TOTAL];
}

static void note_superseded(struct fold *fold, const struct kind *kind)
{
    prof_profile *profile = fold->profile;
    const struct rules *rules = job_rules(&profile->job);
    byte_vec note = {0};
    for (size_t r = 0; r < rules->events.count; r++) {
        uint64_t count = 0;
        for (size_t i = 0; i < fold->contributions.count; i++) {
            const struct contribution *contribution = &fold->contributions.items[i];
            count += contribution->kind == kind && contribution->superseded &&
                             contribution->rule == &rules->events.items[r]
                         ? contribution->count
                         : 0;
        }
        note.count = 0;
        if (count && bytes_printf(&profile->job, &note,
                                  "left out %" PRIu64 " %s events: better %s events cover the same time",
                                  count, rules->events.items[r].event, model_text(profile, kind->name).text))
            model_comment(profile, span_of_bytes(&note));
    }
    vec_free(&note);
}

static void add_waiting(prof_profile *profile, struct contribution *contribution)
{
    struct timed_sample samples[LOOKUP_BATCH];
    struct times_reader reader = times_begin(&contribution->waiting);
    for (size_t count = LOOKUP_BATCH; count == LOOKUP_BATCH;) {
        for (count = 0; count < LOOKUP_BATCH && times_next(&reader); count++) {
            samples[count] = reader.sample;
            prefetch(&contribution->kind->rows.items[reader.sample.row]);
        }
        for (size_t i = 0; i < count; i++)
            add_sample(profile, contribution, samples[i]);
    }
}

static void complete_kind(struct fold *fold, struct kind *kind)
{
    prof_profile *profile = fold->profile;
    bool has_total = true, any_superseded = false, first = true;
    for (size_t i = 0; i < fold->contributions.count; i++) {
        struct contribution *contribution = &fold->contributions.items[i];
        any_superseded |= contribution->kind == kind && contribution->superseded;
        if (contribution->kind != kind || contribution->superseded)
            continue;
        has_total &= contribution->has_total;
        kind->period = first || kind->period == contribution->period ? contribution->period : 0;
        first = false;
        contribution->rank = 1;
        add_waiting(profile, contribution);
        times_free(&contribution->waiting);
    }
    if (!has_total && kind->columns[PROF_COUNT].present)
        model_drop_column(profile, kind, PROF_TOTAL);
    if (any_superseded) {
        model_edit_samples(profile, kind, has_weight, NULL);
        note_superseded(fold, kind);
    }
}

/* The order of the table. A counter that async-profiler sampled in place of time comes right after wall. */
static size_t place_of(const prof_profile *profile, const struct kind *kind)
{
    const struct rules *rules = job_rules(&profile->job);
    const struct kind_rule *rule = model_kind_rule(profile, kind);
    return (size_t)((rule ? rule : rules_kind(rules, span_of("wall"))) - rules->kinds.items) * 2 + !rule;
}

static int compare_kinds(const void *first, const void *second, void *profile)
{
    const struct kind *a = *(struct kind *const *)first, *b = *(struct kind *const *)second;
    int order = COMPARE(place_of(profile, a), place_of(profile, b));
    return order ? order : span_compare(model_text(profile, a->name), model_text(profile, b->name));
}

static int compare_starts(const void *first, const void *second)
{
    return COMPARE(((const struct time_span *)first)->start, ((const struct time_span *)second)->start);
}

/* Chunks can overlap, and joined recordings have gaps, so the duration is the time that some chunk covers. */
static void set_time(struct fold *fold)
{
    struct header *header = &fold->profile->header;
    qsort(fold->chunks.items, fold->chunks.count, sizeof *fold->chunks.items, compare_starts);
    header->start = header->end = fold->chunks.items[0].start;
    for (size_t i = 0; i < fold->chunks.count; i++) {
        struct time_span chunk = fold->chunks.items[i];
        header->duration += MAX(chunk.end - MAX(chunk.start, header->end), 0);
        header->end = MAX(header->end, chunk.end);
    }
}

static void complete(struct fold *fold)
{
    prof_profile *profile = fold->profile;
    set_time(fold);
    if (fold->lost_samples) {
        byte_vec note = {0};
        bytes_printf(&profile->job, &note, "the JVM lost %" PRIu64 " CPU samples while recording",
                     fold->lost_samples);
        model_comment(profile, span_of_bytes(&note));
        vec_free(&note);
    }
    if (!profile->kinds.count)
        return;
    ranks_supersede(&profile->job, fold->contributions.items, fold->contributions.count);
    qsort_r(profile->kinds.items, profile->kinds.count, sizeof(struct kind *), compare_kinds, profile);
    for (size_t i = 0; i < profile->kinds.count && job_ok(&profile->job); i++)
        complete_kind(fold, profile->kinds.items[i]);
    const struct column *columns = profile->kinds.items[0]->columns;
    if (!fold->has_default)
        profile->header.default_column = columns[columns[PROF_TOTAL].present ? PROF_TOTAL : PROF_COUNT].name;
}

void fold_finish(struct fold *fold)
{
    if (job_ok(&fold->profile->job) && fold->chunks.count)
        complete(fold);
    for (size_t i = 0; i < fold->contributions.count; i++)
        times_free(&fold->contributions.items[i].waiting);
    vec_free(&fold->contributions);
    vec_free(&fold->periods);
    vec_free(&fold->chunks);
    vec_free(&fold->contribution_of_group);
    vec_free(&fold->row_of_sum);
    vec_free(&fold->frames);
}
