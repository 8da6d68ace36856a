/* Kinds, and the names of their columns. */
#include "io/sink.h"
#include "model/columns.h"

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

/* Whether a producer's name is this one of ours, which has "_" where theirs may have "-". */
static bool is_spelling_of(struct span name, struct span ours)
{
    for (size_t i = 0; i < name.length && name.length == ours.length; i++)
        if (name.text[i] != ours.text[i] && (name.text[i] != '-' || ours.text[i] != '_'))
            return false;
    return name.length == ours.length;
}

static bool is_listed(struct span name, const char *list)
{
    for (struct span item; list_next(&list, &item);)
        if (is_spelling_of(name, item))
            return true;
    return false;
}

static bool names_total(const struct kind_rule *rule, struct span name)
{
    return rule->unit && (is_listed(name, rule->total_name ? rule->total_name : rule->name) ||
                          is_listed(name, rule->total_aliases));
}

static bool names_count(const struct kind_rule *rule, struct span name)
{
    size_t stem = strlen(rule->name);
    return is_listed(name, rule->count_name) || is_listed(name, rule->other_count_name) ||
           is_listed(name, rule->count_aliases) ||
           (span_starts(name, rule->name) && is_spelling_of(span_from(name, stem), span_of(COUNT_SUFFIX)));
}

/* These names say what they measure only together with the period type, or with the column beside them. */
#define BARE_COUNTS "samples,sample"
#define BARE_NAMES BARE_COUNTS ",time,objects,space"

struct span model_clock_of_period(const prof_profile *profile, prof_id period_type)
{
    static const char *const clocks[] = {"cpu", "wall"};
    struct span type = model_text(profile, period_type);
    for (size_t i = 0; i < COUNT_OF(clocks); i++)
        if (names_total(rules_kind(job_rules(&profile->job), span_of(clocks[i])), type))
            return span_of(clocks[i]);
    return span_of(span_is(type, "wallclock") ? "wall" : "");
}

static bool counts_objects(const struct kind_rule *rule, struct span name)
{
    return is_listed(name, rule->other_count_name) || span_is(name, "objects");
}

bool model_columns_agree(const prof_profile *profile, const struct kind *kind, prof_column_role role,
                         struct span one, struct span other)
{
    const struct kind_rule *rule = model_kind_rule(profile, kind);
    if (!rule)
        return span_equal(one, other);
    return role == PROF_TOTAL || counts_objects(rule, one) == counts_objects(rule, other);
}

struct span model_column_name(const prof_profile *profile, const struct column *column)
{
    struct span name = model_text(profile, column->name);
    if (column->position || !list_has(BARE_NAMES, name))
        return name;
    /* In a merge, a bare name has lost the neighbours that gave it its meaning, and may have gained others.
     */
    for (size_t i = 0; i < profile->kinds.count; i++) {
        const struct kind *kind = profile->kinds.items[i];
        const struct kind_rule *rule = model_kind_rule(profile, kind);
        const char *usual = NULL;
        if (rule && column == &kind->columns[PROF_COUNT])
            usual = counts_objects(rule, name) ? rule->other_count_name : rule->count_name;
        if (rule && column == &kind->columns[PROF_TOTAL])
            usual = rule->total_name ? rule->total_name : rule->name;
        if (usual)
            return span_of(usual);
    }
    bool has_clock = model_find_kind(profile, span_of("cpu")) || model_find_kind(profile, span_of("wall"));
    return has_clock && span_is(name, "samples") ? span_of("other_samples") : name;
}

/* The columns of one input. */
struct column_row {
    prof_profile *profile;
    struct named_column *columns;
    size_t count;
};

static bool has_column(struct column_row row, prof_id name)
{
    for (size_t i = 0; i < row.count; i++)
        if (row.columns[i].name == name)
            return true;
    return false;
}

/* Whether some column, other than a bare count, names this place of a kind. */
static bool has_column_for(struct column_row row, struct span kind, prof_column_role role)
{
    const struct kind_rule *rule = rules_kind(job_rules(&row.profile->job), kind);
    for (size_t i = 0; i < row.count; i++) {
        struct span name = model_text(row.profile, row.columns[i].name);
        if (!list_has(BARE_COUNTS, name) && (role == PROF_TOTAL ? names_total : names_count)(rule, name))
            return true;
    }
    return false;
}

/* Sets the role. Returns "" if nothing in the row gives the name a meaning. */
static struct span kind_of_bare_name(struct column_row row, struct span name, prof_column_role *role)
{
    prof_profile *profile = row.profile;
    struct span clock = model_clock_of_period(profile, profile->header.period_type);
    *role = span_is(name, "time") || span_is(name, "space") ? PROF_TOTAL : PROF_COUNT;
    if (span_is(name, "objects") || span_is(name, "space")) {
        prof_id partner = model_find_string(profile, span_of(*role == PROF_TOTAL ? "objects" : "space"));
        return span_of(has_column(row, partner) ? "live" : "");
    }
    if (*role == PROF_COUNT && !clock.length)
        clock = span_of(has_column_for(row, span_of("cpu"), PROF_TOTAL)                               ? "cpu"
                        : span_is(name, "sample") && has_column_for(row, span_of("wall"), PROF_TOTAL) ? "wall"
                                                                                                      : "");
    return clock.length && !has_column_for(row, clock, *role) ? clock : span_of("");
}

/* The name of the kind that a column belongs to. Sets the column's role. */
static struct span kind_of_column(struct column_row row, struct named_column *column)
{
    prof_profile *profile = row.profile;
    const struct rules *rules = job_rules(&profile->job);
    struct span name = model_text(profile, column->name), unit = model_text(profile, column->unit);
    bool is_bare = list_has(BARE_NAMES, name);
    struct span kind = is_bare ? kind_of_bare_name(row, name, &column->role) : span_of("");
    for (size_t i = 0; i < rules->kinds.count && !kind.length && !span_is(name, "samples"); i++) {
        const struct kind_rule *rule = &rules->kinds.items[i];
        column->role = names_count(rule, name) ? PROF_COUNT : PROF_TOTAL;
        if (column->role == PROF_COUNT || names_total(rule, name))
            kind = span_of(rule->name);
    }
    if (kind.length)
        return kind;
    column->role = PROF_COUNT;
    if (span_ends(name, COUNT_SUFFIX) && name.length > strlen(COUNT_SUFFIX))
        return (struct span){name.text, name.length - strlen(COUNT_SUFFIX)};
    if (has_column(row, joined(profile, name, COUNT_SUFFIX)) || (unit.length && !span_is(unit, "count")))
        column->role = PROF_TOTAL;
    return name;
}

bool model_group_columns(prof_profile *profile, struct named_column *columns, size_t count)
{
    if (count > MAX_KINDS)
        return job_fail(&profile->job, PROF_ERR_LIMIT, "more than %d columns", MAX_KINDS);
    const struct header *header = &profile->header;
    for (size_t i = 0; i < count; i++) {
        struct named_column *column = &columns[i];
        struct span name = model_text(profile, column->name);
        struct kind *kind =
            model_bare_kind(profile, kind_of_column((struct column_row){profile, columns, count}, column));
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
        struct span clock = model_clock_of_period(profile, header->period_type);
        bool has_period = column->name == header->period_type ||
                          (clock.length && span_equal(clock, model_text(profile, kind->name)));
        if (column->role == PROF_TOTAL && has_period && column->unit == header->period_unit)
            kind->period = MAX(header->period, 0);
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
