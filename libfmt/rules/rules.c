#include "rules/load.h"

#include "core/context.h"
#include "schemas/built_in_frames.h"
#include "schemas/built_in_rules.h"
#include "schemas/built_in_secrets.h"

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

static bool store_value(struct loader *loader, const struct rule_key *key, struct span value, void *field)
{
    if (key->type == VALUE_TEXT)
        return (*(const char **)field =
                    arena_copy(loader->job, &loader->rules->text, value.text, value.length));
    if (key->type == VALUE_NUMBER && span_to_integer(value, field))
        return true;
    if (key->type == VALUE_FLAG && (span_is(value, "true") || span_is(value, "false"))) {
        *(bool *)field = span_is(value, "true");
        return true;
    }
    return job_fail_line(loader->job, PROF_ERR_CORRUPT, current_line(loader), "'%s' takes %s, not '%.*s'",
                         key->name, key->type == VALUE_NUMBER ? "a whole number" : "true or false",
                         SPAN_ARGS(value));
}

static const struct rule_key *find_key(struct loader *loader, const struct rule_key *keys)
{
    for (const struct rule_key *key = keys; key->name; key++)
        if (span_is(scalar(loader), key->name))
            return key;
    char known[200] = "";
    for (const struct rule_key *key = keys; key->name; key++)
        list_append(known, sizeof known, span_of(key->name));
    job_fail_line(loader->job, PROF_ERR_CORRUPT, current_line(loader),
                  "unknown key '%.*s'; the keys here are %s", SPAN_ARGS(scalar(loader)), known);
    return NULL;
}

bool load_rule(struct loader *loader, const struct rule_key *keys, void *rule)
{
    uint64_t line = current_line(loader);
    unsigned seen = 0;
    byte_vec value = {0};
    while (advance(loader) == YAML_SCALAR_EVENT) {
        const struct rule_key *key = find_key(loader, keys);
        if (key && (seen & 1u << (key - keys)))
            job_fail_line(loader->job, PROF_ERR_CORRUPT, current_line(loader), "'%s' is given twice",
                          key->name);
        if (key && read_value(loader, &value) &&
            store_value(loader, key, span_of_bytes(&value), (char *)rule + key->offset))
            seen |= 1u << (key - keys);
    }
    vec_free(&value);
    expect(loader, YAML_MAPPING_END_EVENT, "a key");
    for (const struct rule_key *key = keys; key->name; key++)
        if (key->required && !(seen & 1u << (key - keys)))
            job_fail_line(loader->job, PROF_ERR_CORRUPT, line, "this rule needs '%s'", key->name);
    return job_ok(loader->job);
}

static void read_table(struct loader *loader)
{
    static const struct rule_key tables[] = {
        {.name = "kinds"}, {.name = "events"},  {.name = "labels"},  {.name = "names"},
        {.name = "idle"},  {.name = "library"}, {.name = "secrets"}, {0}};
    static void (*const adders[])(struct loader *, uint64_t) = {
        load_kind_rule, load_event_rule,   load_label_rule, load_name_rule,
        load_idle_rule, load_library_rule, load_secret_rule};
    const struct rule_key *table = find_key(loader, tables);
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
        expect(&loader, YAML_MAPPING_START_EVENT,
               "one of the tables kinds, events, labels, names, idle, library and secrets");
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

const struct rules *rules_built_in_for_frames(struct job *job)
{
    struct rules *_Atomic *kept = &job->context->rules->built_in_for_frames;
    if (*kept)
        return *kept;
    struct rules *parsed = mem_new(job, 1, sizeof *parsed), *none = NULL;
    struct span yaml = {(const char *)built_in_frames, sizeof built_in_frames};
    /* Another thread may have been quicker. */
    if (parsed && !(load(job, parsed, yaml, true) && atomic_compare_exchange_strong(kept, &none, parsed))) {
        rules_free(parsed);
        mem_free(parsed);
    }
    return *kept;
}

bool rules_add_built_in_secrets(struct job *job, struct rules *rules)
{
    return load(job, rules, (struct span){(const char *)built_in_secrets, sizeof built_in_secrets}, true);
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
    rules->library.count = before.library.count;
    rules->secrets.count = before.secrets.count;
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
    vec_free(&rules->library);
    vec_free(&rules->secrets);
    if (rules->built_in_for_frames)
        rules_free(rules->built_in_for_frames);
    mem_free(rules->built_in_for_frames);
    arena_free(&rules->text);
}
