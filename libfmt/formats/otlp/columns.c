/* Which kind and column each Profile feeds. */
#include "formats/common/columns.h"
#include "formats/otlp/reader.h"
#include "model/columns.h"
#include "model/units.h"

/* Producers name a type after their engine or event, and tell counts from totals only by the unit. */
static const struct {
    const char *types, *names[2];
} dialects[] = {
    {"cpu,itimer,ctimer", {"samples", "cpu"}},
    {"wall,j9_wall", {"wall_samples", "wall"}},
    {"alloc,allocations,alloc_tracer,object_sampler,j9_object_sampler", {"alloc_samples", "alloc_space"}},
    {"lock,locks,lock_tracer", {"contentions", "delay"}},
    {"nativemem,malloc,malloc_tracer", {"nativemem_samples", "nativemem"}},
    {"nativelock,native_lock_tracer", {"nativelock_samples", "nativelock"}},
};

enum { COLUMN_KEY = offsetof(struct known_column, kind) };

static bool is_time(const prof_profile *profile, prof_id unit)
{
    return unit_parse(model_text(profile, unit)).dimension == UNIT_TIME;
}

static prof_id usual_unit(prof_profile *profile, prof_id unit)
{
    struct span text = model_text(profile, unit);
    return span_is(text, "ns")                            ? model_cstring(profile, "nanoseconds")
           : span_is(text, "By")                          ? model_cstring(profile, "bytes")
           : span_is(text, "1") || span_starts(text, "{") ? model_cstring(profile, "count")
                                                          : unit;
}

static struct known_column usual_column(prof_profile *profile, const struct part *part)
{
    struct known_column column = {.name = part->type, .unit = usual_unit(profile, part->unit)};
    struct span type = model_text(profile, part->type);
    prof_column_role role = span_is(model_text(profile, column.unit), "count") ? PROF_COUNT : PROF_TOTAL;
    if (span_is(type, "samples") && role == PROF_COUNT)
        type = model_text(profile, part->period_type);
    if (span_is(type, "perf_events") && (is_time(profile, part->unit) || is_time(profile, part->period_unit)))
        type = span_of("cpu");
    for (size_t i = 0; i < COUNT_OF(dialects); i++) {
        if (list_has(dialects[i].types, type)) {
            column.name = model_cstring(profile, dialects[i].names[role]);
            column.clock = i == 0 ? model_cstring(profile, "cpu") : 0;
        }
    }
    return column;
}

/* Whether the scope was made from a pprof, and says where each of its Profiles stood there. */
static bool read_order(struct otlp_reader *reader, struct scope *scope)
{
    prof_profile *profile = reader->profile;
    size_t count = 0;
    for (size_t i = 0; i < scope->attributes.count; i++) {
        const prof_label *label = &scope->attributes.items[i];
        struct span key = model_text(profile, label->key);
        if (span_is(key, KEY_DEFAULT_COLUMN) && !profile->header.default_column)
            profile->header.default_column = label->text;
        if (!span_is(key, KEY_COLUMN_ORDER))
            continue;
        if (count == scope->parts.count || (uint64_t)label->number >= scope->parts.count)
            return false;
        scope->parts.items[count++].column = (uint32_t)label->number;
    }
    return count == scope->parts.count;
}

static void name_columns(struct otlp_reader *reader, struct scope *scope, bool from_pprof)
{
    prof_profile *profile = reader->profile;
    for (size_t i = 0; i < scope->parts.count && job_ok(reader->job); i++) {
        struct part *part = &scope->parts.items[i];
        prof_id clock = model_string(profile, model_clock_of_period(profile, part->period_type));
        struct known_column column = {part->type, part->unit, clock, part->column + 1};
        if (!from_pprof)
            column = usual_column(profile, part);
        part->column = table_intern(reader->job, &reader->columns, &column, COLUMN_KEY);
    }
}

/* A column that an earlier scope called the same is the same, wherever it stood there. */
static const struct known_column *earlier_column(const struct otlp_reader *reader, size_t known,
                                                 const struct known_column *column)
{
    for (size_t i = 0; i < known; i++) {
        const struct known_column *earlier = &reader->columns.items[i];
        if (earlier->name == column->name && earlier->unit == column->unit &&
            (earlier->clock == column->clock ||
             !span_is(model_text(reader->profile, column->name), "samples")))
            return earlier;
    }
    return NULL;
}

/* Finds kinds for the columns from `known` on. */
static void place_columns(struct otlp_reader *reader, size_t known)
{
    enum { MAX_COLUMNS = 1024 };
    prof_profile *profile = reader->profile;
    struct known_column *columns = reader->columns.items;
    size_t count = reader->columns.count;
    if (known == count ||
        (count > MAX_COLUMNS && !otlp_fail(reader, PROF_ERR_LIMIT, "more than %d sample types", MAX_COLUMNS)))
        return;
    VEC(struct named_column) added = {0};
    prof_id period_type = profile->header.period_type;
    profile->header.period_type = 0;
    for (size_t i = known; i < count; i++) {
        const struct known_column *earlier = earlier_column(reader, known, &columns[i]);
        if (earlier)
            columns[i].kind = earlier->kind, columns[i].role = earlier->role;
        else
            vec_push(reader->job, &added, (struct named_column){columns[i].name, columns[i].unit});
        bool needs_clock = list_has("samples,sample", model_text(profile, columns[i].name));
        if (columns[i].clock && (needs_clock || !profile->header.period_type))
            profile->header.period_type = columns[i].clock;
    }
    bool grouped = job_ok(reader->job) && model_group_columns(profile, added.items, added.count);
    profile->header.period_type = period_type;
    for (size_t i = known, next = 0; grouped && i < count; i++) {
        if (columns[i].kind)
            continue;
        columns[i].kind = added.items[next].kind;
        columns[i].role = added.items[next++].role;
        columns[i].kind->columns[columns[i].role].position = columns[i].place;
    }
    vec_free(&added);
}

/* The first column of a kind keeps what is known about the kind. */
static struct known_column *leader_of(const struct otlp_reader *reader, const struct kind *kind)
{
    struct known_column *column = reader->columns.items;
    while (column->kind != kind)
        column++;
    return column;
}

static void pair_parts(struct otlp_reader *reader, struct scope *scope)
{
    for (size_t i = 0; i < scope->parts.count; i++) {
        struct part *part = &scope->parts.items[i];
        part->kind = reader->columns.items[part->column].kind;
        part->role = reader->columns.items[part->column].role;
        struct part **single = &leader_of(reader, part->kind)->single;
        if (*single && (*single)->role != part->role) {
            part->partner = *single;
            part->partner->partner = part;
        }
        *single = part->partner ? NULL : part;
    }
    for (size_t i = 0; i < scope->parts.count; i++)
        leader_of(reader, scope->parts.items[i].kind)->single = NULL;
}

/* What one sample stands for, in the unit of the kind's total; 0 if the Profile does not say. */
static int64_t period_of(prof_profile *profile, const struct part *part, bool from_pprof)
{
    const struct column *total = &part->kind->columns[PROF_TOTAL];
    if (part->period <= 0)
        return 0;
    if (from_pprof) {
        struct span clock = model_clock_of_period(profile, part->period_type);
        bool is_its_own = total->name == part->period_type ||
                          (clock.length && span_equal(clock, model_text(profile, part->kind->name)));
        return total->present && is_its_own && total->unit == part->period_unit ? part->period : 0;
    }
    struct unit from = unit_parse(model_text(profile, part->period_unit));
    struct unit to =
        total->present ? unit_parse(model_text(profile, total->unit)) : (struct unit){UNIT_TIME, 1};
    int64_t period;
    bool usable = list_has("cpu,wall", model_text(profile, part->kind->name)) &&
                  from.dimension == UNIT_TIME && to.dimension == UNIT_TIME &&
                  !__builtin_mul_overflow(part->period, from.size, &period);
    return usable && period % to.size == 0 ? period / to.size : 0;
}

static void take_period(struct otlp_reader *reader, struct part *part, bool from_pprof)
{
    prof_profile *profile = reader->profile;
    struct known_column *leader = leader_of(reader, part->kind);
    int64_t period = period_of(profile, part, from_pprof);
    leader->mixed_periods |= part->mixed_rates || (period && leader->period && period != leader->period);
    leader->period = period ? period : leader->period;
    if (part->role == PROF_TOTAL || part->partner || from_pprof || !part->has_samples)
        return;
    part->total_per_count = period;
    leader->lacks_total |= !period;
    leader->derived |= period != 0;
    if (period && !part->kind->columns[PROF_TOTAL].present) {
        struct known_column total = {model_string(profile, model_text(profile, part->kind->name)),
                                     model_cstring(profile, "nanoseconds"),
                                     leader->clock,
                                     0,
                                     part->kind,
                                     PROF_TOTAL};
        model_usual_column(profile, part->kind, PROF_TOTAL, "nanoseconds");
        (void)table_intern(reader->job, &reader->columns, &total, COLUMN_KEY);
    }
}

static void take_scale(struct otlp_reader *reader, const struct part *part)
{
    struct column *column = &part->kind->columns[part->role];
    if (part->scale < 0 || part->scale > MAX_SCALE || (column->magnitude && column->scale != part->scale))
        otlp_fail(reader, PROF_ERR_UNSUPPORTED, "a profile's %s is out of range, or unlike an earlier one's",
                  KEY_SCALE);
    else
        column->scale = (uint32_t)part->scale;
}

void otlp_find_columns(struct otlp_reader *reader, struct scope *scope)
{
    struct header *header = &reader->profile->header;
    size_t known = reader->columns.count;
    bool from_pprof = read_order(reader, scope);
    name_columns(reader, scope, from_pprof);
    if (job_ok(reader->job))
        place_columns(reader, known);
    if (!job_ok(reader->job))
        return;
    pair_parts(reader, scope);
    for (size_t i = 0; i < scope->parts.count && job_ok(reader->job); i++) {
        struct part *part = &scope->parts.items[i];
        take_period(reader, part, from_pprof);
        take_scale(reader, part);
        if (from_pprof && !known && !i) {
            header->period_type = part->period_type;
            header->period_unit = part->period_unit;
            header->period = part->period;
        }
    }
}

void otlp_settle_columns(struct otlp_reader *reader)
{
    prof_profile *profile = reader->profile;
    for (size_t i = 0; i < profile->kinds.count; i++) {
        struct kind *kind = profile->kinds.items[i];
        const struct known_column *leader = leader_of(reader, kind);
        struct column *count = &kind->columns[PROF_COUNT], *total = &kind->columns[PROF_TOTAL];
        kind->period = leader->mixed_periods ? 0 : leader->period;
        kind->mixed_rates = leader->mixed_periods;
        /* A total that leaves out some samples would mislead. */
        if (leader->derived && leader->lacks_total)
            model_drop_column(profile, kind, PROF_TOTAL);
        if (count->present && total->present && count->name == total->name && !count->position)
            model_usual_column(profile, kind, PROF_COUNT, NULL);
        /* Viewers open the first Profile. */
        if (!profile->header.default_column && !leader->place && !i)
            profile->header.default_column = (total->present ? total : count)->name;
    }
    columns_derive_total(profile);
}
