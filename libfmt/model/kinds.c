/* Kinds, and the names of their columns. */
#include "io/sink.h"
#include "model/model.h"

/* Kinds are found by a scan, so their number needs a bound. */
enum { MAX_KINDS = 1024 };

#define COUNT_SUFFIX "_samples"

struct kind *model_find_kind(const prof_profile *profile, struct span name)
{
    prof_id string = model_find_string(profile, name);
    for (size_t i = 0; i < profile->kinds.count; i++)
        if (profile->kinds.items[i]->name == string)
            return profile->kinds.items[i];
    return NULL;
}

struct kind *model_find_column(const prof_profile *profile, struct span name, prof_column_role *role)
{
    prof_id string = model_find_string(profile, name);
    for (size_t i = 0; i < profile->kinds.count; i++) {
        struct kind *kind = profile->kinds.items[i];
        for (*role = PROF_COUNT; *role <= PROF_TOTAL; ++*role)
            if (kind->columns[*role].present && kind->columns[*role].name == string)
                return kind;
    }
    *role = PROF_COUNT;
    return NULL;
}

const struct kind_rule *model_kind_rule(const prof_profile *profile, const struct kind *kind)
{
    return rules_kind(job_rules(&profile->job), model_text(profile, kind->name));
}

struct kind *model_bare_kind(prof_profile *profile, struct span name)
{
    struct job *job = &profile->job;
    prof_id string = model_string(profile, name);
    struct kind *kind = model_find_kind(profile, model_text(profile, string));
    if (!kind && profile->kinds.count == MAX_KINDS)
        job_fail(job, PROF_ERR_LIMIT, "more than %d kinds of sample", MAX_KINDS);
    if (!job_ok(job))
        return NULL;
    if (!kind && vec_reserve(job, &profile->kinds, 1) && (kind = mem_new(job, 1, sizeof *kind))) {
        kind->name = string;
        profile->kinds.items[profile->kinds.count++] = kind;
    }
    return kind;
}

static prof_id joined(prof_profile *profile, struct span text, const char *suffix)
{
    byte_vec *buffer = &profile->buffers[0];
    buffer->count = 0;
    bytes_add(&profile->job, buffer, text);
    bytes_add(&profile->job, buffer, span_of(suffix));
    return model_string(profile, span_of_bytes(buffer));
}

void model_usual_column(prof_profile *profile, struct kind *kind, prof_column_role role, const char *unit)
{
    const struct kind_rule *rule = model_kind_rule(profile, kind);
    const char *name = !rule ? NULL : role == PROF_COUNT ? rule->count_name : rule->total_name;
    if (!unit)
        unit = role == PROF_TOTAL && rule && rule->unit ? rule->unit : "count";
    struct column *column = &kind->columns[role];
    column->present = true;
    column->name =
        name ? model_cstring(profile, name)
             : joined(profile, model_text(profile, kind->name), role == PROF_COUNT ? COUNT_SUFFIX : "");
    column->unit = model_cstring(profile, unit);
}

struct kind *model_kind(prof_profile *profile, struct span name, const char *unit)
{
    struct kind *kind = model_bare_kind(profile, name);
    if (kind && !kind->columns[PROF_COUNT].present && !kind->columns[PROF_TOTAL].present) {
        model_usual_column(profile, kind, PROF_COUNT, NULL);
        if (unit)
            model_usual_column(profile, kind, PROF_TOTAL, unit);
    }
    return kind;
}

struct kind *model_unnamed_kind(prof_profile *profile)
{
    struct kind *kind = model_kind(profile, span_of("samples"), NULL);
    if (kind)
        kind->columns[PROF_COUNT].name = kind->name;
    return kind;
}

void model_remove_kind(prof_profile *profile, struct kind *kind)
{
    size_t at = profile->kinds.count - 1;
    while (profile->kinds.items[at] != kind)
        at--;
    memmove(profile->kinds.items + at, profile->kinds.items + at + 1,
            (--profile->kinds.count - at) * sizeof(struct kind *));
    table_free(&kind->rows);
    times_free(&kind->times);
    mem_free(kind);
}

void model_note_skipped(prof_profile *profile, struct span name)
{
    char list[512] = "";
    struct span old = model_text(profile, profile->header.skipped);
    if (list_has(old.text, name) || old.length >= sizeof list)
        return;
    memcpy(list, old.text, old.length + 1);
    list_append(list, sizeof list, name);
    profile->header.skipped = model_cstring(profile, list);
}

void model_skip_kind(prof_profile *profile, struct kind *kind)
{
    if (kind->rows.count)
        model_note_skipped(profile, model_text(profile, kind->name));
    model_remove_kind(profile, kind);
}

struct span model_column_name(const prof_profile *profile, const struct column *column)
{
    /* In a merge, the weight of collapsed text would be taken for cpu's count. */
    const struct kind *cpu = model_find_kind(profile, span_of("cpu"));
    struct span name = model_text(profile, column->name);
    return !column->position && cpu && column != cpu->columns && span_is(name, "samples")
               ? span_of("other_samples")
               : name;
}

static bool has_column(const struct named_column *columns, size_t count, prof_id name)
{
    for (size_t i = 0; i < count; i++)
        if (columns[i].name == name)
            return true;
    return false;
}

/* The name of the kind that a column belongs to. Sets the column's role. */
static struct span kind_of_column(prof_profile *profile, struct named_column *column, bool has_cpu,
                                  bool has_counts)
{
    const struct rules *rules = job_rules(&profile->job);
    struct span name = model_text(profile, column->name);
    for (size_t i = 0; i < rules->kinds.count; i++) {
        const struct kind_rule *rule = &rules->kinds.items[i];
        column->role =
            span_is(name, rule->total_name ? rule->total_name : rule->name) ? PROF_TOTAL : PROF_COUNT;
        bool counts =
            (rule->count_name && span_is(name, rule->count_name) && (has_cpu || !span_is(name, "samples"))) ||
            (rule->other_count_name && span_is(name, rule->other_count_name));
        if (counts || (column->role == PROF_TOTAL && rule->unit))
            return span_of(rule->name);
    }
    column->role = PROF_COUNT;
    if (span_ends(name, COUNT_SUFFIX) && name.length > strlen(COUNT_SUFFIX))
        return (struct span){name.text, name.length - strlen(COUNT_SUFFIX)};
    if (has_counts || (column->unit && !span_is(model_text(profile, column->unit), "count")))
        column->role = PROF_TOTAL;
    return name;
}

bool model_group_columns(prof_profile *profile, struct named_column *columns, size_t count)
{
    if (count > MAX_KINDS)
        return job_fail(&profile->job, PROF_ERR_LIMIT, "more than %d columns", MAX_KINDS);
    prof_id cpu = model_cstring(profile, "cpu");
    bool has_cpu = profile->header.period_type == cpu || has_column(columns, count, cpu);
    for (size_t i = 0; i < count; i++) {
        struct named_column *column = &columns[i];
        struct span name = model_text(profile, column->name);
        bool has_counts = has_column(columns, count, joined(profile, name, COUNT_SUFFIX));
        struct kind *kind = model_bare_kind(profile, kind_of_column(profile, column, has_cpu, has_counts));
        /* A second column for one place becomes a kind of its own. */
        if (kind && kind->columns[column->role].present)
            kind = model_bare_kind(profile, name);
        for (size_t n = i + 1; kind && kind->columns[column->role].present; n++) {
            char suffix[1 + DECIMAL_SIZE] = "_";
            text_decimal(suffix + 1, (int64_t)n, 0);
            kind = model_bare_kind(profile, model_text(profile, joined(profile, name, suffix)));
        }
        if (!kind)
            return false;
        column->kind = kind;
        kind->columns[column->role] = (struct column){
            .present = true, .name = column->name, .unit = column->unit, .position = (uint32_t)i + 1};
        if (column->role == PROF_TOTAL && column->name == profile->header.period_type &&
            column->unit == profile->header.period_unit)
            kind->period = MAX(profile->header.period, 0);
    }
    return job_ok(&profile->job);
}

struct weight weight_of_input(const prof_profile *profile)
{
    struct weight last = {0};
    if (profile->header.default_column)
        last.kind =
            model_find_column(profile, model_text(profile, profile->header.default_column), &last.role);
    if (last.kind)
        return last;
    for (size_t i = 0; i < profile->kinds.count; i++) {
        const struct kind *kind = profile->kinds.items[i];
        for (prof_column_role role = PROF_COUNT; role <= PROF_TOTAL; role++) {
            /* Without an order of columns, the first kind leads. */
            uint32_t position = kind->columns[role].position,
                     best = last.kind ? weight_column(last)->position : 0;
            if (kind->columns[role].present &&
                (!last.kind || position > best || (last.kind == kind && !best)))
                last = (struct weight){kind, role};
        }
    }
    return last;
}

struct weight weight_to_write(const prof_sink *sink, const prof_profile *profile)
{
    return (struct weight){profile->kinds.items[sink->kind], sink->role};
}

bool weight_needs_naming(const prof_profile *profile, const prof_options *options)
{
    return profile->header.default_column || options->value || options->weight ||
           !weight_column(weight_of_input(profile))->position;
}
