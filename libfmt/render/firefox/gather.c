/* Sorts the samples into threads, and into the tables that a thread has. */
#include <stdlib.h>

#include "model/units.h"
#include "render/firefox/firefox.h"

#define NANOS_PER_MILLI INT64_C(1000000)

static bool is_sampled_time(const prof_profile *profile, const struct kind *kind)
{
    struct span name = model_text(profile, kind->name);
    return span_is(name, "cpu") || span_is(name, "wall");
}

/* A bit for each table that takes the kind. A thread has room for the samples of one kind only. */
static unsigned tables_for(const struct firefox *firefox, const struct kind *kind)
{
    const prof_profile *profile = firefox->profile;
    const struct column *total = &kind->columns[PROF_TOTAL];
    bool in_bytes = total->present && unit_parse(model_text(profile, total->unit)).dimension == UNIT_SIZE;
    unsigned tables = kind == firefox->weight.kind ? 1u << SAMPLES : 0;
    if (!kind->times.count || is_sampled_time(profile, kind))
        return tables;
    if (in_bytes && span_is(model_text(profile, kind->name), "alloc"))
        return tables ? tables : 1u << ALLOCATIONS;
    struct times_reader reader = times_begin(&kind->times);
    bool lasts = false;
    while (!lasts && times_next(&reader))
        lasts = reader.sample.length > 0;
    return tables | (lasts || (!tables && !total->present) ? 1u << MARKERS : 0);
}

static uint32_t add_thread(struct firefox *firefox, struct thread thread)
{
    return table_intern(firefox->job, &firefox->threads, &thread, offsetof(struct thread, busy));
}

/* The thread for a process's pauses and gauges. It is added if it is new. */
static uint32_t firefox_process(struct firefox *firefox, prof_id source)
{
    return add_thread(firefox, (struct thread){source, .is_process = true});
}

static prof_label label_named(const prof_profile *profile, prof_id set, const char *key)
{
    const prof_label *label = model_find_label(profile, set, model_find_string(profile, span_of(key)));
    return label ? *label : (prof_label){0};
}

static uint32_t thread_of(struct firefox *firefox, prof_id set)
{
    const prof_profile *profile = firefox->profile;
    prof_label id = label_named(profile, set, LABEL_THREAD_ID);
    prof_id name = label_named(profile, set, LABEL_THREAD).text;
    return add_thread(firefox, (struct thread){label_named(profile, set, LABEL_SOURCE).text,
                                               name ? name : label_named(profile, set, LABEL_POOL).text,
                                               id.text, .id = id.number});
}

/* One event can stand for a batch of samples in a row. The profiler draws them right only one by one. */
static void add_samples(struct firefox *firefox, struct entry entry, struct timed_sample sample)
{
    struct job *job = firefox->job;
    int64_t pieces = 1;
    if (sample.length > 0 && is_sampled_time(firefox->profile, entry.kind))
        pieces = MAX(MIN(sample.values[PROF_COUNT], sample.length / NANOS_PER_MILLI), 1);
    if (pieces > 1 &&
        !job_within(job, PROF_LIMIT_EXPANDED, firefox->entries[SAMPLES].count + (uint64_t)pieces))
        return;
    for (int64_t i = 0, step = sample.length / pieces; i < pieces; i++) {
        struct timed_sample piece = sample;
        entry.time = saturating_add(sample.time, i * step);
        struct time_window window = {entry.time,
                                     i + 1 < pieces ? saturating_add(entry.time, step) : INT64_MAX};
        if (pieces > 1 && !sample_cut(&piece, window))
            continue;
        entry.value = piece.values[firefox->weight.role];
        vec_push(job, &firefox->entries[SAMPLES], entry);
    }
}

static void add_entries(struct firefox *firefox, struct entry entry, struct timed_sample sample,
                        unsigned tables, bool idle)
{
    for (enum table table = ALLOCATIONS; table < TABLES; table++)
        if (tables & 1u << table)
            vec_push(firefox->job, &firefox->entries[table], entry);
    if (!(tables & 1u << SAMPLES))
        return;
    uint32_t stack = firefox->tree.numbers[entry.kind->rows.items[sample.row].stack];
    if (idle)
        entry.stack =
            (uint32_t)firefox->tree.nodes.count - 2 + number_of(firefox->job, &firefox->idle_leaves, stack);
    else
        firefox->threads.items[entry.thread].busy += (double)sample.values[firefox->weight.role];
    add_samples(firefox, entry, sample);
}

static void gather_kind(struct firefox *firefox, const struct kind *kind, const prof_options *options)
{
    struct job *job = firefox->job;
    const prof_profile *profile = firefox->profile;
    unsigned tables = tables_for(firefox, kind);
    bool sets_idle_aside = idle_is_set_aside(profile, kind, options);
    if (sets_idle_aside && !firefox->idleness.by_stack)
        idleness_find(&firefox->idleness, job, profile);
    uint32_t *threads = mem_new(job, profile->label_sets.count, sizeof *threads); /* each plus 1 */
    struct times_reader reader = times_begin(&kind->times);
    for (uint32_t i = 0; job_ok(job) && (kind->times.count ? times_next(&reader) : i < kind->rows.count);
         i++) {
        struct timed_sample sample = reader.sample;
        /* Rows without times follow one another, as in the profiler's own import of collapsed text. */
        if (!kind->times.count)
            sample = (struct timed_sample){
                i,
                saturating_add(firefox->start, i * NANOS_PER_MILLI),
                {kind->rows.items[i].values[PROF_COUNT], kind->rows.items[i].values[PROF_TOTAL]}};
        const struct row *row = &kind->rows.items[sample.row];
        if (!threads[row->labels] && !(threads[row->labels] = thread_of(firefox, row->labels) + 1))
            break;
        /* A thread that waits for work gets no markers, which would bury those that matter. */
        bool is_idle = sets_idle_aside && row_is_idle(&firefox->idleness, row);
        struct entry entry = {sample.time,
                              sample.length,
                              sample.values[PROF_TOTAL],
                              threads[row->labels] - 1,
                              firefox->tree.leaves.items[firefox->tree.numbers[row->stack]] - 1,
                              kind};
        add_entries(firefox, entry, sample, is_idle ? tables & ~(1u << MARKERS) : tables, is_idle);
        firefox->end = MAX(firefox->end, saturating_add(sample.time, sample.length));
    }
    mem_free(threads);
}

static int by_thread_and_time(const void *first, const void *second)
{
    const struct entry *a = first, *b = second;
    int order = a->thread != b->thread ? COMPARE(a->thread, b->thread) : COMPARE(a->time, b->time);
    order = order                  ? order
            : a->stack != b->stack ? COMPARE(a->stack, b->stack)
                                   : COMPARE(a->length, b->length);
    return order                  ? order
           : a->value != b->value ? COMPARE(a->value, b->value)
                                  : COMPARE(a->kind->name, b->kind->name);
}

static void sort_entries(struct firefox *firefox, enum table table)
{
    struct entry *entries = firefox->entries[table].items;
    size_t count = firefox->entries[table].count;
    if (count)
        qsort(entries, count, sizeof *entries, by_thread_and_time);
    for (size_t i = 0; i < count; i++) {
        struct thread *thread = &firefox->threads.items[entries[i].thread];
        if (!thread->count[table]++)
            thread->first[table] = i;
    }
}

static void plan_times(struct firefox *firefox)
{
    const prof_profile *profile = firefox->profile;
    const struct kind *kind = firefox->weight.kind;
    struct unit unit = unit_parse(model_text(profile, kind->columns[PROF_TOTAL].unit));
    struct times_reader reader = times_begin(&kind->times);
    firefox->start = profile->header.start;
    if (firefox->start <= 0)
        for (firefox->start = kind->times.count ? INT64_MAX : 0; times_next(&reader);)
            firefox->start = MIN(firefox->start, reader.sample.time);
    firefox->end = kind->times.count ? MAX(profile->header.end, firefox->start) : firefox->start;
    if (!kind->times.count || kind->period <= 0 || unit.dimension != UNIT_TIME ||
        __builtin_mul_overflow(kind->period, unit.size, &firefox->interval))
        firefox->interval = NANOS_PER_MILLI;
}

bool firefox_gather(struct firefox *firefox, const prof_options *options)
{
    struct job *job = firefox->job;
    const prof_profile *profile = firefox->profile;
    VEC(const struct kind *) kinds = {0};
    char left_out[200] = "";
    for (size_t i = 0; i < profile->kinds.count; i++) {
        const struct kind *kind = profile->kinds.items[i];
        if (tables_for(firefox, kind))
            vec_push(job, &kinds, kind);
        else if (kind->rows.count)
            list_append(left_out, sizeof left_out, model_text(profile, kind->name));
    }
    if (*left_out)
        job_warn(
            job,
            "the Firefox Profiler takes one kind of samples, so this leaves out %s; `kinds` chooses another",
            left_out);
    struct call_tree_source source = call_tree_of_profile(profile, options);
    source.kinds = kinds.items;
    source.kind_count = kinds.count;
    plan_times(firefox);
    if (call_tree_build(&firefox->tree, job, source) &&
        functions_identify(&firefox->functions, job, profile, false) &&
        call_tree_name_mark(&firefox->tree, job, &firefox->functions) &&
        vec_extend(job, &firefox->idle_leaves.numbers, firefox->tree.leaves.count))
        vec_extend(job, &firefox->texts.numbers, profile->strings.count);
    for (size_t i = 0; i < profile->tracks.count; i++)
        firefox_process(firefox, profile->tracks.items[i].source);
    for (size_t i = 0; i < kinds.count && job_ok(job); i++)
        gather_kind(firefox, kinds.items[i], options);
    for (enum table table = 0; table < TABLES && job_ok(job); table++)
        sort_entries(firefox, table);
    vec_free(&kinds);
    return job_ok(job);
}

void firefox_free(struct firefox *firefox)
{
    call_tree_free(&firefox->tree);
    idleness_free(&firefox->idleness);
    functions_free(&firefox->functions);
    numbering_free(&firefox->idle_leaves);
    numbering_free(&firefox->texts);
    table_free(&firefox->threads);
    for (enum table table = 0; table < TABLES; table++)
        vec_free(&firefox->entries[table]);
}
