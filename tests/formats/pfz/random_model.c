#include "models.h"

enum { FRAMES = 40, STACKS = 30, LABEL_SETS = 8 };

struct maker {
    prof_profile *profile;
    uint64_t state;
    unsigned traits;
    prof_id mappings[3], frames[FRAMES], sets[LABEL_SETS];
    id_vec stacks;
};

static uint64_t below(struct maker *maker, uint64_t bound)
{
    return random_below(&maker->state, bound);
}

static bool sometimes(struct maker *maker, enum trait trait)
{
    return (maker->traits & trait) && !below(maker, 3);
}

static int64_t number(struct maker *maker, uint64_t usual_bound)
{
    static const int64_t edges[] = {INT64_MIN, INT64_MAX, -1, INT32_MIN, UINT32_MAX};
    if (!sometimes(maker, WITH_EXTREMES))
        return (int64_t)below(maker, usual_bound);
    uint64_t bits = random_next(&maker->state);
    return below(maker, 4) ? (int64_t)bits >> below(maker, 64) : edges[below(maker, COUNT_OF(edges))];
}

static prof_id text(struct maker *maker, const char *stem, uint64_t variants)
{
    static const char odd[] = "; \n\0\"\\#";
    char name[80];
    int length = snprintf(name, sizeof name, "%s%c", stem, 'a' + (int)below(maker, variants));
    if (sometimes(maker, WITH_EXTREMES))
        name[length++] = odd[below(maker, sizeof odd - 1)];
    return model_string(maker->profile, (struct span){name, (size_t)length});
}

static prof_id add_mapping(struct maker *maker)
{
    prof_mapping mapping = {.start = (uint64_t)number(maker, 4) << 20};
    mapping.limit = mapping.start + (1 << 20);
    mapping.file_offset = (uint64_t)number(maker, 2) << 12;
    mapping.file = text(maker, "/lib/lib", 4);
    mapping.build_id = text(maker, "0f", 4);
    mapping.flags = (uint32_t)below(maker, 16);
    return model_mapping(maker->profile, mapping);
}

static prof_id add_java_frame(struct maker *maker)
{
    static const uint16_t types[] = {PROF_FRAME_INTERPRETED, PROF_FRAME_JIT, PROF_FRAME_INLINED,
                                     PROF_FRAME_C1};
    static const char *const signatures[] = {"()V", "(I[Ljava/lang/String;)J"};
    prof_function function = {.name = text(maker, "org/größe/Job.run", 6), .flags = PROF_FUNCTION_JAVA};
    function.signature = model_cstring(maker->profile, signatures[below(maker, 2)]);
    function.flags |= below(maker, 8) ? 0 : PROF_FUNCTION_HIDDEN;
    prof_frame frame = {.function = model_function(maker->profile, function), .type = types[below(maker, 4)]};
    frame.line = number(maker, 3);
    frame.bytecode_index = (int32_t)number(maker, 3);
    return model_frame(maker->profile, frame);
}

static prof_id add_native_frame(struct maker *maker)
{
    prof_function function = {.name = text(maker, "std::sort<int, 🔥>", 6)};
    function.system_name = below(maker, 2) ? text(maker, "_ZSt4sort", 2) : 0;
    function.file = text(maker, "src/sort", 2);
    function.library = below(maker, 2) ? text(maker, "libc", 2) : 0;
    function.start_line = number(maker, 2);
    prof_frame frame = {.function = model_function(maker->profile, function)};
    frame.mapping = maker->mappings[below(maker, COUNT_OF(maker->mappings))];
    frame.line = number(maker, 3);
    frame.column = number(maker, 2);
    frame.type = (uint16_t)below(maker, PROF_FRAME_WAKER + 1);
    frame.address = maker->profile->mappings.items[frame.mapping].start + 16 + (uint64_t)number(maker, 3);
    frame.function = below(maker, 8) ? frame.function : 0;
    frame.line = frame.function ? frame.line : (frame.column = 0);
    frame.flags = below(maker, 8) ? 0 : PROF_FRAME_FOLDED;
    return model_frame(maker->profile, frame);
}

/* Most stacks branch off an earlier one, as real ones do. */
static prof_id add_random_stack(struct maker *maker)
{
    prof_profile *profile = maker->profile;
    prof_id frames[200],
        base = maker->stacks.count ? maker->stacks.items[below(maker, maker->stacks.count)] : 0;
    size_t depth = below(maker, MIN(prof_get_stack(profile, base, frames, 200), 100) + 1);
    for (size_t added = below(maker, below(maker, 4) ? 4 : 40); added; added--) {
        frames[depth++] = maker->frames[below(maker, FRAMES)];
        prof_frame inlined = profile->frames.items[frames[depth - 1]];
        if (!inlined.address || !inlined.function || below(maker, 6))
            continue;
        inlined.flags |= PROF_FRAME_IN_CALLER;
        inlined.line ^= 1;
        frames[depth++] = model_frame(profile, inlined);
    }
    return model_stack(profile, frames, depth, !below(maker, 5));
}

static prof_id add_label_set(struct maker *maker)
{
    prof_profile *profile = maker->profile;
    prof_label labels[4];
    size_t count = 0;
    if (below(maker, 4))
        labels[count++] = (prof_label){model_cstring(profile, LABEL_THREAD), text(maker, "worker ", 3),
                                       .origin = PROF_LABEL_RECORDED};
    if (below(maker, 2))
        labels[count++] = (prof_label){model_cstring(profile, "route"), text(maker, "/api/", 2)};
    if (!below(maker, 3))
        labels[count++] = (prof_label){model_cstring(profile, "size"),
                                       .unit = model_cstring(profile, "bytes"), .number = number(maker, 3)};
    if (!below(maker, 3))
        labels[count++] = model_number_label(profile, "span_id", number(maker, 2) | 1, PROF_LABEL_DETAIL);
    return model_labels(profile, labels, count);
}

static void add_header(struct maker *maker)
{
    struct header *header = &maker->profile->header;
    header->start = 1700000000000000000 + (int64_t)below(maker, 1000000000000);
    header->duration = 10000000000 + (int64_t)below(maker, 1000000000);
    header->end = header->start + header->duration;
    header->other_events = (uint64_t)number(maker, 5);
    header->inputs = 1 + (uint32_t)below(maker, 2);
    header->producer = text(maker, "profiler ", 2);
    header->drop_frames = below(maker, 2) ? text(maker, "drop", 2) : 0;
    header->keep_frames = below(maker, 2) ? text(maker, "keep", 2) : 0;
    header->doc_url = below(maker, 2) ? text(maker, "https://example.com/", 2) : 0;
    if (below(maker, 2)) {
        header->period_type = model_cstring(maker->profile, below(maker, 4) ? "cpu" : "space");
        header->period_unit = model_cstring(maker->profile, "nanoseconds");
        header->period = number(maker, 1000);
    }
    for (uint64_t i = below(maker, 3); i; i--)
        model_comment(maker->profile, model_text(maker->profile, text(maker, "note ", 4)));
}

static void vary_columns(struct maker *maker, struct kind *kind)
{
    prof_profile *profile = maker->profile;
    struct column *total = &kind->columns[PROF_TOTAL];
    if (total->present && sometimes(maker, WITH_ODD_COLUMNS))
        model_drop_column(profile, kind, below(maker, 2) ? PROF_COUNT : PROF_TOTAL);
    if (span_is(model_text(profile, total->unit), "nanoseconds") && sometimes(maker, WITH_ODD_COLUMNS))
        total->unit = model_cstring(profile, "microseconds");
    kind->mixed_rates = sometimes(maker, WITH_MIXED_RATES);
    for (int role = PROF_COUNT; role <= PROF_TOTAL; role++) {
        struct column *column = &kind->columns[role];
        column->scale = column->present && !kind->period && sometimes(maker, WITH_FRACTIONS)
                            ? 1 + (uint32_t)below(maker, 3)
                            : 0;
        if (column->present && sometimes(maker, WITH_ODD_COLUMNS))
            column->position = 1 + (uint32_t)below(maker, 9);
        if (column->present && !below(maker, 6))
            profile->header.default_column = column->name;
    }
}

static void add_samples(struct maker *maker, struct kind *kind, size_t count)
{
    const struct header *header = &maker->profile->header;
    bool timed = !sometimes(maker, WITH_SOME_UNTIMED), wild = sometimes(maker, WITH_EXTREMES);
    bool negatives = sometimes(maker, WITH_NEGATIVES);
    bool lasting = timed && sometimes(maker, WITH_LENGTHS);
    int64_t tick = below(maker, 2) ? 1 : 1000;
    for (size_t i = 0; i < count; i++) {
        prof_sample sample = {maker->stacks.items[below(maker, maker->stacks.count)]};
        sample.labels = maker->sets[below(maker, LABEL_SETS)];
        int64_t *values = sample.values;
        values[PROF_COUNT] = !i || below(maker, 4) ? 1 : (int64_t)below(maker, 5);
        values[PROF_TOTAL] =
            values[PROF_COUNT] * (kind->period ? kind->period : 1 + (int64_t)below(maker, 5000));
        if (i && wild)
            values[below(maker, 2)] = (int64_t)below(maker, (INT64_MAX >> below(maker, 40)) / 2 / count + 1);
        if (i && negatives && below(maker, 2))
            values[PROF_COUNT] *= -1, values[PROF_TOTAL] *= -1;
        sample.time = header->start + (int64_t)below(maker, (uint64_t)(header->duration / tick)) * tick;
        sample.time = !timed ? 0 : wild ? number(maker, 9) : sample.time;
        sample.time += timed && !sample.time;
        int64_t length = !lasting ? 0 : below(maker, 4) ? values[PROF_TOTAL] : number(maker, 1000000000);
        model_add_span(maker->profile, kind, sample, MAX(length, 0));
    }
}

static void add_tracks(struct maker *maker)
{
    static const char *const names[] = {TRACK_GC_PAUSE, TRACK_PROCESS_CPU, TRACK_HEAP_AFTER_GC};
    prof_profile *profile = maker->profile;
    for (uint64_t left = below(maker, 30); left; left--) {
        uint64_t which = below(maker, COUNT_OF(names));
        struct track_point point = {profile->header.start};
        point.time += (int64_t)below(maker, (uint64_t)profile->header.duration);
        point.length = which == 2 ? 0 : (int64_t)below(maker, 1000000000);
        point.value = which == 0 ? 0 : number(maker, 1000000);
        point.cause = which == 0 ? text(maker, "cause ", 3) : 0;
        prof_id source = below(maker, 4) ? 0 : text(maker, "host-", 2);
        model_add_point(profile, model_cstring(profile, names[which]), source, point);
    }
}

static void add_facts(struct maker *maker)
{
    prof_profile *profile = maker->profile;
    struct span kind = model_text(profile, profile->kinds.items[0]->name), none = span_of("");
    int64_t raw = (int64_t)below(maker, INT64_MAX), estimate = (int64_t)below(maker, 1000);
    if (below(maker, 2))
        model_add_fact(profile, FACT_ESTIMATE, kind, span_of("guess"), raw, estimate);
    if (below(maker, 2))
        model_add_fact(profile, FACT_THRESHOLD, kind, none, estimate, 0);
    if (below(maker, 2))
        model_add_fact(profile, FACT_PROCESS_CPU, none, none, raw, 0);
}

prof_profile *random_model(uint64_t seed, unsigned traits, size_t samples)
{
    static const struct {
        const char *name, *unit;
    } kinds[] = {{"cpu", "nanoseconds"},  {"wall", "nanoseconds"}, {"alloc", "bytes"},
                 {"lock", "nanoseconds"}, {"exception", NULL},     {"energy", "joules"}};
    prof_profile *profile = own_profile(prof_profile_new(context));
    struct maker maker = {profile, seed, traits};
    add_header(&maker);
    for (size_t i = 0; i < COUNT_OF(maker.mappings); i++)
        maker.mappings[i] = add_mapping(&maker);
    for (size_t i = 0; i < FRAMES; i++)
        maker.frames[i] = below(&maker, 2) ? add_java_frame(&maker) : add_native_frame(&maker);
    for (size_t i = 0; i < STACKS + samples / 4; i++) {
        prof_id stack = add_random_stack(&maker);
        vec_push(&profile->job, &maker.stacks, stack);
    }
    for (size_t i = 0; i < LABEL_SETS; i++)
        maker.sets[i] = add_label_set(&maker);
    for (uint64_t i = 0, first = below(&maker, COUNT_OF(kinds)); i < COUNT_OF(kinds); i++) {
        size_t which = (first + i) % COUNT_OF(kinds);
        if (i && below(&maker, 2))
            continue;
        struct kind *kind = model_kind(profile, span_of(kinds[which].name), kinds[which].unit);
        kind->period = which < 2 ? 1000000 << below(&maker, 2) : 0;
        vary_columns(&maker, kind);
        add_samples(&maker, kind,
                    i && sometimes(&maker, WITH_ODD_COLUMNS) ? 0 : samples / 2 + 1 + below(&maker, samples));
    }
    if (traits & WITH_TRACKS)
        add_tracks(&maker);
    if (traits & WITH_FACTS)
        add_facts(&maker);
    vec_free(&maker.stacks);
    prof_error error;
    if (prof_validate(profile, &error) != PROF_OK)
        fail_msg("%s", error.message);
    return profile;
}
