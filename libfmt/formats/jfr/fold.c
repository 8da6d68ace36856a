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

/* Returns the name of a part's kind, and sets the share's rank and period. */
static struct span classify(const struct fold *fold, const struct digest *digest, const struct part *part,
                            struct share *share)
{
    const struct async_settings *settings = &fold->settings;
    const struct event_rule *rule = part->rule;
    const char *kind = digest->from_async_profiler && rule->async_profiler_kind
                           ? rule->async_profiler_kind
                           : digest_kind_of(digest, part).text;
    bool periodic = rule->total && strcmp(rule->total, "period") == 0;
    if (part->described) {
        const struct kind *described = &digest->kinds.items[part->described - 1];
        share->rank = 1;
        share->period = described->period;
        share->periodic = periodic;
        share->has_total = described->columns[PROF_TOTAL].present;
        return digest_kind_of(digest, part);
    }
    share->rank = rule->rank;
    share->period = periodic ? fold->periods.items[rule - job_rules(&fold->profile->job)->events.items] : 0;
    if (strcmp(kind, KIND_BY_SETTINGS) == 0) {
        bool wall = strcmp(settings->event, "wall") == 0 || part->variant == VARIANT_SLEEPING ||
                    (settings->wall.present && part->variant != VARIANT_DEFAULT_STATE);
        bool cpu =
            !wall && (!*settings->event || list_has("cpu,cpu-clock,itimer,ctimer", span_of(settings->event)));
        kind = wall ? "wall" : cpu ? "cpu" : settings->event;
        share->rank = cpu ? rule->rank : 1;
        share->period = cpu ? interval_of(settings->interval, DEFAULT_CPU_INTERVAL) : 0;
    }
    if (digest->from_async_profiler && periodic && strcmp(kind, "wall") == 0)
        share->period =
            interval_of(settings->wall.present ? settings->wall : settings->interval, DEFAULT_WALL_INTERVAL);
    share->periodic = share->period != 0;
    share->has_total = part->has_total || share->periodic;
    return span_of(kind);
}

/* async-profiler writes its settings once; the JDK's periods also hold until another chunk has some. */
static void carry_settings(struct fold *fold, const struct digest *digest)
{
    prof_profile *profile = fold->profile;
    if (digest->from_async_profiler && digest->settings.any)
        fold->settings = digest->settings;
    if (!vec_extend(&profile->job, &fold->periods, digest->periods.count))
        return;
    for (size_t i = 0; i < digest->periods.count && !digest->from_async_profiler; i++)
        if (digest->periods.items[i])
            fold->periods.items[i] = digest->periods.items[i];
}

/* Returns false for a chunk that has been counted already. */
static bool claim_chunk(struct fold *fold, const struct digest *digest)
{
    /* A large count can fill several of our chunks with the same bytes. */
    uint64_t fingerprint = digest->fingerprint + (digest->written_by_us ? 31 * fold->continued_by : 0);
    fold->continued_by = digest->written_by_us && digest->size > OWN_CHUNK_SIZE ? fingerprint : 0;
    return model_claim_origin(fold->profile, fingerprint, (int64_t)digest->size);
}

static void carry_header(struct fold *fold, const struct digest *digest)
{
    prof_profile *profile = fold->profile;
    if (*digest->producer && (!profile->header.producer || digest->from_async_profiler))
        profile->header.producer = model_cstring(profile, digest->producer);
    profile->header.other_events += digest->other_events;
    fold->lost_samples += digest->lost_samples;
    vec_push(&profile->job, &fold->chunks,
             (struct time_span){digest->start, digest->start + digest->duration});
}

static void carry_own_header(struct fold *fold, const struct digest *digest, struct copy *copy)
{
    for (size_t i = 0; i < digest->comments.count; i++)
        model_comment(fold->profile, model_text(digest->names, digest->comments.items[i]));
    if (digest->written_by_us && !fold->has_default)
        fold->profile->header.default_column = copy_string(copy, digest->default_column);
    fold->has_default |= digest->written_by_us;
}

static bool counts_alike(const prof_profile *profile, const struct column *column, struct span unit,
                         uint32_t scale)
{
    return column->scale == scale && span_equal(model_text(profile, column->unit), unit);
}

/* A recording of ours can have any units, so one that is joined to another may not add up with it. */
static struct kind *kind_of_part(struct copy *copy, const struct digest *digest, const struct part *part,
                                 struct span name)
{
    prof_profile *profile = copy->to;
    const struct kind_rule *rule = rules_kind(job_rules(&profile->job), name);
    const struct kind *described = part->described ? &digest->kinds.items[part->described - 1] : NULL;
    struct kind *kind = model_find_kind(profile, model_text(profile, model_string(profile, name)));
    if (!kind)
        return described ? copy_kind(copy, described) : model_kind(profile, name, rule ? rule->unit : NULL);
    struct span units[] = {span_of("count"), span_of(rule && rule->unit ? rule->unit : "")};
    for (int role = PROF_COUNT; role <= PROF_TOTAL; role++) {
        const struct column *ours = &kind->columns[role],
                            *theirs = described ? &described->columns[role] : NULL;
        bool present = theirs ? theirs->present : units[role].length > 0;
        if (ours->present && present
                ? !counts_alike(profile, ours, theirs ? model_text(digest->names, theirs->unit) : units[role],
                                theirs ? theirs->scale : 0)
                : role == PROF_COUNT && ours->present != present)
            job_fail(&profile->job, PROF_ERR_UNSUPPORTED,
                     "recordings that measure %.*s in different ways are joined here; name them one by one",
                     SPAN_ARGS(name));
    }
    return kind;
}

static void add_shares(struct fold *fold, const struct digest *digest, struct copy *copy)
{
    prof_profile *profile = fold->profile;
    struct job *job = &profile->job;
    struct share share = {.start = digest->start, .end = digest->start + digest->duration};
    for (size_t i = 0; i < digest->parts.count; i++) {
        const struct part *part = &digest->parts.items[i];
        enum standing standing = part->seen ? standing_of(classify(fold, digest, part, &share)) : HAS_NEITHER;
        fold->standing = MAX(fold->standing, standing);
    }
    fold->share_of_part.count = 0;
    for (size_t i = 0; i < digest->parts.count && vec_push(job, &fold->share_of_part, NO_ID); i++) {
        const struct part *part = &digest->parts.items[i];
        if (!part->seen)
            continue;
        struct span name = classify(fold, digest, part, &share);
        const struct kind_rule *rule = rules_kind(job_rules(job), name);
        if (!part->wanted || !digest_wants_kind(job, &profile->intake, fold->standing, name)) {
            if (!rule || !rule->on_request)
                model_note_skipped(profile, name);
            continue;
        }
        share.rule = part->rule;
        share.kind = kind_of_part(copy, digest, part, name);
        if (share.kind && vec_push(job, &fold->shares, share))
            fold->share_of_part.items[i] = (uint32_t)fold->shares.count - 1;
    }
}

static struct share *share_of(const struct fold *fold, const struct digest *digest, const struct tally *tally)
{
    uint32_t index = fold->share_of_part.items[digest->contexts.items[tally->context].part];
    return index == NO_ID || tally->stack == NO_ID ? NULL : &fold->shares.items[index];
}

static void add_sample(prof_profile *profile, struct share *share, struct timed_sample sample)
{
    share->count += (uint64_t)sample.values[PROF_COUNT];
    if (share->rank > 1) {
        times_add(&profile->job, &share->waiting, sample);
        return;
    }
    if (share->periodic &&
        __builtin_mul_overflow(sample.values[PROF_COUNT], share->period, &sample.values[PROF_TOTAL]))
        sample.values[PROF_TOTAL] = INT64_MIN; /* which the model reports as an overflow */
    /* Before it gave a batch's span, async-profiler gave only the number of its samples. */
    if (share->periodic && share->rule->batch_span && !sample.length && sample.values[PROF_COUNT] > 1)
        sample.length = MAX(sample.values[PROF_TOTAL], 0);
    model_add_to_row(profile, share->kind, sample);
}

/* async-profiler does not mark a stack that it cut, but such a stack has as many Java frames as it may. */
static prof_id copy_recorded_stack(struct fold *fold, const struct digest *digest, struct copy *copy,
                                   prof_id stack)
{
    const prof_profile *names = digest->names;
    size_t limit = (size_t)fold->settings.stack_depth, java_frames = 0;
    id_vec *frames = &fold->frames;
    if (!digest->from_async_profiler || !limit || digest->deepest < limit ||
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

/* Returns the index of the first tally that is left. */
static size_t add_some_tallies(struct fold *fold, const struct digest *digest, struct copy *copy, size_t next)
{
    struct row_request requests[32];
    const struct tally *tallies[COUNT_OF(requests)];
    size_t count = 0;
    for (; next < digest->tallies.count && count < COUNT_OF(requests); next++) {
        const struct tally *tally = tallies[count] = &digest->tallies.items[next];
        const struct share *share = share_of(fold, digest, tally);
        if (!share)
            continue;
        const struct event_context *context = &digest->contexts.items[tally->context];
        prefetch(&copy->stacks[digest->tallies.items[MIN(next + 16, digest->tallies.count - 1)].stack]);
        requests[count].kind = share->kind;
        requests[count].stack = copy_recorded_stack(fold, digest, copy, tally->stack);
        if (context->leaf)
            requests[count].stack = stacks_add_leaf(&fold->profile->job, &fold->profile->stacks,
                                                    requests[count].stack, copy_frame(copy, context->leaf));
        requests[count++].labels = copy_labels(copy, context->labels);
    }
    model_rows(fold->profile, requests, count);
    for (size_t i = 0; i < count; i++) {
        const struct tally *tally = tallies[i];
        fold->row_of_tally.items[tally - digest->tallies.items] = requests[i].row;
        if (!digest->times.count)
            add_sample(fold->profile, share_of(fold, digest, tally),
                       (struct timed_sample){requests[i].row, 0, {tally->values[0], tally->values[1]}});
    }
    return next;
}

static void add_tallies(struct fold *fold, const struct digest *digest, struct copy *copy)
{
    prof_profile *profile = fold->profile;
    const uint32_t *rows = fold->row_of_tally.items;
    /* What a worker leaves out for a better kind depends on how far ahead it was, and ids must not. */
    if (!profile->intake.default_kind_only)
        copy_all_stacks(copy);
    for (size_t next = 0; next < digest->tallies.count && job_ok(&profile->job);)
        next = add_some_tallies(fold, digest, copy, next);
    for (struct times_reader reader = times_begin(&digest->times);
         job_ok(&profile->job) && times_next(&reader);) {
        struct timed_sample sample = reader.sample;
        struct share *share = share_of(fold, digest, &digest->tallies.items[sample.row]);
        sample.row = rows[sample.row];
        if (share)
            add_sample(profile, share, sample);
    }
}

void fold_digest(struct fold *fold, const struct digest *digest)
{
    struct job *job = &fold->profile->job;
    carry_settings(fold, digest);
    if (!claim_chunk(fold, digest))
        return;
    carry_header(fold, digest);
    struct copy copy;
    if (copy_begin(&copy, digest->names, fold->profile) &&
        vec_extend(job, &fold->row_of_tally, digest->tallies.count)) {
        carry_own_header(fold, digest, &copy);
        add_shares(fold, digest, &copy);
        add_tallies(fold, digest, &copy);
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
        for (size_t i = 0; i < fold->shares.count; i++) {
            const struct share *share = &fold->shares.items[i];
            count += share->kind == kind && share->superseded && share->rule == &rules->events.items[r]
                         ? share->count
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

static void add_waiting(prof_profile *profile, struct share *share)
{
    struct timed_sample samples[LOOKUP_BATCH];
    struct times_reader reader = times_begin(&share->waiting);
    for (size_t count = LOOKUP_BATCH; count == LOOKUP_BATCH;) {
        for (count = 0; count < LOOKUP_BATCH && times_next(&reader); count++) {
            samples[count] = reader.sample;
            prefetch(&share->kind->rows.items[reader.sample.row]);
        }
        for (size_t i = 0; i < count; i++)
            add_sample(profile, share, samples[i]);
    }
}

static void complete_kind(struct fold *fold, struct kind *kind)
{
    prof_profile *profile = fold->profile;
    bool has_total = true, any_superseded = false, first = true;
    for (size_t i = 0; i < fold->shares.count; i++) {
        struct share *share = &fold->shares.items[i];
        any_superseded |= share->kind == kind && share->superseded;
        if (share->kind != kind || share->superseded)
            continue;
        has_total &= share->has_total;
        kind->period = first || kind->period == share->period ? share->period : 0;
        first = false;
        share->rank = 1;
        add_waiting(profile, share);
        times_free(&share->waiting);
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
    ranks_supersede(&profile->job, fold->shares.items, fold->shares.count);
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
    for (size_t i = 0; i < fold->shares.count; i++)
        times_free(&fold->shares.items[i].waiting);
    vec_free(&fold->shares);
    vec_free(&fold->periods);
    vec_free(&fold->chunks);
    vec_free(&fold->share_of_part);
    vec_free(&fold->row_of_tally);
    vec_free(&fold->frames);
}
