#include "rules/rules.h"

#include <yaml.h>

#include "schemas/built_in_idle.h"
#include "schemas/built_in_rules.h"

enum value_type { TEXT, NUMBER, FLAG };

struct key {
    const char *name;
    size_t offset;
    enum value_type type;
    bool required;
};

/* The layout is flat: tables of rules of scalars. So it is read event by event, and nothing can nest. */
struct loader {
    struct job *job;
    struct rules *rules;
    bool trusted; /* built in, and held by tests to be right */
    yaml_parser_t parser;
    yaml_event_t event;
};

static uint64_t current_line(const struct loader *loader)
{
    return loader->event.start_mark.line + 1;
}

static yaml_event_type_t advance(struct loader *loader)
{
    yaml_event_delete(&loader->event);
    if (!job_ok(loader->job) || yaml_parser_parse(&loader->parser, &loader->event))
        return loader->event.type;
    if (loader->parser.error == YAML_MEMORY_ERROR || !loader->parser.problem)
        job_fail_memory(loader->job);
    else
        job_fail_line(loader->job, PROF_ERR_CORRUPT, loader->parser.problem_mark.line + 1, "%s",
                      loader->parser.problem);
    return YAML_NO_EVENT;
}

static bool expect(struct loader *loader, yaml_event_type_t type, const char *what)
{
    return loader->event.type == type ||
           job_fail_line(loader->job, PROF_ERR_CORRUPT, current_line(loader), "expected %s", what);
}

static struct span scalar(const struct loader *loader)
{
    return (struct span){(const char *)loader->event.data.scalar.value, loader->event.data.scalar.length};
}

/* A list of scalars becomes one comma-separated text. */
static bool read_value(struct loader *loader, byte_vec *text)
{
    text->count = 0;
    if (advance(loader) != YAML_SEQUENCE_START_EVENT)
        return expect(loader, YAML_SCALAR_EVENT, "a value") && bytes_add(loader->job, text, scalar(loader));
    while (advance(loader) == YAML_SCALAR_EVENT) {
        if (text->count)
            vec_push(loader->job, text, ',');
        bytes_add(loader->job, text, scalar(loader));
    }
    return expect(loader, YAML_SEQUENCE_END_EVENT, "a list of plain values");
}

static bool store_value(struct loader *loader, const struct key *key, struct span value, void *field)
{
    if (key->type == TEXT)
        return (*(const char **)field =
                    arena_copy(loader->job, &loader->rules->text, value.text, value.length));
    if (key->type == NUMBER && span_to_integer(value, field))
        return true;
    if (key->type == FLAG && (span_is(value, "true") || span_is(value, "false"))) {
        *(bool *)field = span_is(value, "true");
        return true;
    }
    return job_fail_line(loader->job, PROF_ERR_CORRUPT, current_line(loader), "'%s' takes %s, not '%.*s'",
                         key->name, key->type == NUMBER ? "a whole number" : "true or false",
                         SPAN_ARGS(value));
}

static const struct key *find_key(struct loader *loader, const struct key *keys)
{
    for (const struct key *key = keys; key->name; key++)
        if (span_is(scalar(loader), key->name))
            return key;
    char known[200] = "";
    for (const struct key *key = keys; key->name; key++)
        list_append(known, sizeof known, span_of(key->name));
    job_fail_line(loader->job, PROF_ERR_CORRUPT, current_line(loader),
                  "unknown key '%.*s'; the keys here are %s", SPAN_ARGS(scalar(loader)), known);
    return NULL;
}

static bool read_rule(struct loader *loader, const struct key *keys, void *rule)
{
    uint64_t line = current_line(loader);
    unsigned seen = 0;
    byte_vec value = {0};
    while (advance(loader) == YAML_SCALAR_EVENT) {
        const struct key *key = find_key(loader, keys);
        if (key && (seen & 1u << (key - keys)))
            job_fail_line(loader->job, PROF_ERR_CORRUPT, current_line(loader), "'%s' is given twice",
                          key->name);
        if (key && read_value(loader, &value) &&
            store_value(loader, key, span_of_bytes(&value), (char *)rule + key->offset))
            seen |= 1u << (key - keys);
    }
    vec_free(&value);
    expect(loader, YAML_MAPPING_END_EVENT, "a key");
    for (const struct key *key = keys; key->name; key++)
        if (key->required && !(seen & 1u << (key - keys)))
            job_fail_line(loader->job, PROF_ERR_CORRUPT, line, "this rule needs '%s'", key->name);
    return job_ok(loader->job);
}

static void add_kind(struct loader *loader, uint64_t line)
{
#define KEY(name, field, type, required)                                                                     \
    {                                                                                                        \
        name, offsetof(struct kind_rule, field), type, required                                              \
    }
    static const struct key keys[] = {KEY("name", name, TEXT, true),
                                      KEY("unit", unit, TEXT, false),
                                      KEY("count", count_name, TEXT, false),
                                      KEY("total", total_name, TEXT, false),
                                      KEY("other_count", other_count_name, TEXT, false),
                                      KEY("class_leaf", class_leaf, FLAG, false),
                                      KEY("on_request", on_request, FLAG, false),
                                      {0}};
#undef KEY
    struct kind_rule rule = {0};
    if (!read_rule(loader, keys, &rule))
        return;
    if (rules_kind(loader->rules, span_of(rule.name)))
        job_fail_line(loader->job, PROF_ERR_CORRUPT, line, "the kind '%s' exists already", rule.name);
    else
        vec_push(loader->job, &loader->rules->kinds, rule);
}

static void add_event(struct loader *loader, uint64_t line)
{
#define KEY(name, field, type, required)                                                                     \
    {                                                                                                        \
        name, offsetof(struct event_rule, field), type, required                                             \
    }
    static const struct key keys[] = {KEY("event", event, TEXT, true),
                                      KEY("kind", kind, TEXT, true),
                                      KEY("async_profiler_kind", async_profiler_kind, TEXT, false),
                                      KEY("rank", rank, NUMBER, false),
                                      KEY("count", count, TEXT, false),
                                      KEY("total", total, TEXT, false),
                                      KEY("factor", factor, TEXT, false),
                                      KEY("class", class_field, TEXT, false),
                                      {0}};
#undef KEY
    struct event_rule rule = {.rank = 1};
    if (!read_rule(loader, keys, &rule))
        return;
    const struct kind_rule *kind = rules_kind(loader->rules, span_of(rule.kind));
    if (rule.total && !(kind && kind->unit))
        job_fail_line(loader->job, PROF_ERR_CORRUPT, line,
                      "a total needs a unit: list the kind '%s' with its unit under 'kinds', above",
                      rule.kind);
    else if (rule.rank < 1)
        job_fail_line(loader->job, PROF_ERR_CORRUPT, line, "ranks start at 1");
    else
        vec_push(loader->job, &loader->rules->events, rule);
}

static void add_label(struct loader *loader, uint64_t line)
{
#define KEY(name, field, type, required)                                                                     \
    {                                                                                                        \
        name, offsetof(struct label_rule, field), type, required                                             \
    }
    static const struct key keys[] = {KEY("label", label, TEXT, true),
                                      KEY("field", field, TEXT, true),
                                      KEY("kind", kind, TEXT, false),
                                      KEY("on_request", on_request, FLAG, false),
                                      {0}};
#undef KEY
    struct label_rule rule = {0};
    if (read_rule(loader, keys, &rule) &&
        (*rule.label || job_fail_line(loader->job, PROF_ERR_CORRUPT, line, "a label needs a name")))
        vec_push(loader->job, &loader->rules->labels, rule);
}

static void add_name(struct loader *loader, uint64_t line)
{
#define KEY(name, field, type, required)                                                                     \
    {                                                                                                        \
        name, offsetof(struct name_rule, field), type, required                                              \
    }
    static const struct key keys[] = {KEY("match", match, TEXT, true),
                                      KEY("replace", replace, TEXT, true),
                                      KEY("contains", contains, TEXT, false),
                                      KEY("in", scope_list, TEXT, false),
                                      {0}};
#undef KEY
    static const char *const scopes[NAME_SCOPES] = {"frame", "class", "thread", "pool"};
    struct name_rule rule = {.scope_list = "frame,class"};
    if (!read_rule(loader, keys, &rule))
        return;
    const char *list = rule.scope_list;
    for (struct span item; list_next(&list, &item);) {
        unsigned scope = 0;
        while (scope < NAME_SCOPES && !span_is(item, scopes[scope]))
            scope++;
        if (scope == NAME_SCOPES)
            job_fail_line(loader->job, PROF_ERR_CORRUPT, line,
                          "'in' takes frame, class, thread or pool, not '%.*s'", SPAN_ARGS(item));
        rule.scopes |= 1u << scope;
    }
    rule.pattern =
        pattern_new(loader->job, rule.match, rule.contains || loader->trusted ? 0 : PATTERN_HOT, line);
    if (rule.pattern && !pattern_takes_replacement(rule.pattern, rule.replace))
        job_fail_line(loader->job, PROF_ERR_CORRUPT, line,
                      "in 'replace', write $$ for a dollar sign, and $1 or ${1} for one of up to 15 groups");
    if (!job_ok(loader->job) || !vec_push(loader->job, &loader->rules->names, rule))
        pattern_free(rule.pattern);
}

static void add_idle(struct loader *loader, uint64_t line)
{
#define KEY(name, field, type, required)                                                                     \
    {                                                                                                        \
        name, offsetof(struct idle_rule, field), type, required                                              \
    }
    static const struct key keys[] = {KEY("frame", frame, TEXT, true),
                                      KEY("waiting", waiting, TEXT, false),
                                      KEY("unless", unless, TEXT, false),
                                      {0}};
#undef KEY
    struct idle_rule rule = {0};
    if (!read_rule(loader, keys, &rule))
        return;
    /* Most runs need no idle rule, so these are compiled for good only when used. */
    const char *patterns[] = {rule.frame, rule.waiting, rule.unless};
    for (size_t i = 0; i < COUNT_OF(patterns) && !loader->trusted; i++)
        if (patterns[i])
            pattern_free(pattern_new(loader->job, patterns[i], PATTERN_WHOLE, line));
    vec_push(loader->job, &loader->rules->idle, rule);
}

static void read_table(struct loader *loader)
{
    static const struct key tables[] = {{.name = "kinds"}, {.name = "events"}, {.name = "labels"},
                                        {.name = "names"}, {.name = "idle"},   {0}};
    static void (*const adders[])(struct loader *, uint64_t) = {add_kind, add_event, add_label, add_name,
                                                                add_idle};
    const struct key *table = find_key(loader, tables);
    if (!table || (advance(loader) == YAML_SCALAR_EVENT && !scalar(loader).length) ||
        !expect(loader, YAML_SEQUENCE_START_EVENT, "a list of rules, each starting with '- '"))
        return;
    while (advance(loader) == YAML_MAPPING_START_EVENT)
        adders[table - tables](loader, current_line(loader));
    expect(loader, YAML_SEQUENCE_END_EVENT, "a rule, made of keys and values");
}

static bool load(struct job *job, struct rules *rules, struct span yaml, bool trusted)
{
    struct loader loader = {.job = job, .rules = rules, .trusted = trusted};
    if (!yaml_parser_initialize(&loader.parser))
        return job_fail_memory(job);
    yaml_parser_set_input_string(&loader.parser, (const unsigned char *)yaml.text, yaml.length);
    advance(&loader);
    while (advance(&loader) == YAML_DOCUMENT_START_EVENT) {
        advance(&loader);
        expect(&loader, YAML_MAPPING_START_EVENT, "one of the tables kinds, events, labels, names and idle");
        while (advance(&loader) == YAML_SCALAR_EVENT)
            read_table(&loader);
        expect(&loader, YAML_MAPPING_END_EVENT, "the name of a table");
        advance(&loader);
    }
    yaml_event_delete(&loader.event);
    yaml_parser_delete(&loader.parser);
    return job_ok(job);
}

bool rules_add_built_in(struct job *job, struct rules *rules)
{
    return load(job, rules, (struct span){(const char *)built_in_rules, sizeof built_in_rules}, true);
}

bool rules_add_built_in_idle(struct job *job, struct rules *rules)
{
    return load(job, rules, (struct span){(const char *)built_in_idle, sizeof built_in_idle}, true);
}

static void drop_names_from(struct rules *rules, size_t count)
{
    while (rules->names.count > count)
        pattern_free(rules->names.items[--rules->names.count].pattern);
}

bool rules_add(struct job *job, struct rules *rules, struct span yaml)
{
    struct rules before = *rules;
    if (load(job, rules, yaml, false))
        return true;
    rules->kinds.count = before.kinds.count;
    rules->events.count = before.events.count;
    rules->labels.count = before.labels.count;
    rules->idle.count = before.idle.count;
    drop_names_from(rules, before.names.count);
    return false;
}

void rules_free(struct rules *rules)
{
    drop_names_from(rules, 0);
    vec_free(&rules->kinds);
    vec_free(&rules->events);
    vec_free(&rules->labels);
    vec_free(&rules->names);
    vec_free(&rules->idle);
    arena_free(&rules->text);
}

const struct kind_rule *rules_kind(const struct rules *rules, struct span name)
{
    for (size_t i = 0; i < rules->kinds.count; i++)
        if (span_is(name, rules->kinds.items[i].name))
            return &rules->kinds.items[i];
    return NULL;
}
