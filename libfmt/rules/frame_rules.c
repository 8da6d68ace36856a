#include "rules/load.h"

/* Most runs need none of these rules, so their patterns are only checked here, and compiled when used. */
static void check_pattern(struct loader *loader, const char *source, uint64_t line)
{
    if (source && !loader->trusted)
        pattern_free(pattern_new(loader->job, source, PATTERN_WHOLE, line));
}

void load_idle_rule(struct loader *loader, uint64_t line)
{
    static const struct rule_key keys[] = {{"frame", offsetof(struct idle_rule, frame), VALUE_TEXT, true},
                                           {"waiting", offsetof(struct idle_rule, waiting), VALUE_TEXT},
                                           {"unless", offsetof(struct idle_rule, unless), VALUE_TEXT},
                                           {0}};
    struct idle_rule rule = {0};
    if (!load_rule(loader, keys, &rule))
        return;
    check_pattern(loader, rule.frame, line);
    check_pattern(loader, rule.waiting, line);
    check_pattern(loader, rule.unless, line);
    vec_push(loader->job, &loader->rules->idle, rule);
}

void load_library_rule(struct loader *loader, uint64_t line)
{
    static const struct rule_key keys[] = {{"frame", offsetof(struct library_rule, frame), VALUE_TEXT},
                                           {"file", offsetof(struct library_rule, file), VALUE_TEXT},
                                           {"beside", offsetof(struct library_rule, beside), VALUE_TEXT},
                                           {"is", offsetof(struct library_rule, role_name), VALUE_TEXT},
                                           {0}};
    /* In the order of the bits of `enum role`. */
    static const char *const roles[] = {"library",   "runtime",  "locking",
                                        "compiling", "throwing", "interrupting"};
    struct library_rule rule = {.role_name = "library"};
    if (!load_rule(loader, keys, &rule))
        return;
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (strcmp(rule.role_name, roles[i]) == 0)
            rule.role = 1 << i;
    if (!rule.role)
        job_fail_line(
            loader->job, PROF_ERR_CORRUPT, line,
            "'is' takes library, runtime, locking, compiling, throwing or interrupting, not '%.100s'",
            rule.role_name);
    if (!rule.frame && !rule.file)
        job_fail_line(loader->job, PROF_ERR_CORRUPT, line, "this rule needs 'frame' or 'file'");
    check_pattern(loader, rule.frame, line);
    check_pattern(loader, rule.file, line);
    check_pattern(loader, rule.beside, line);
    vec_push(loader->job, &loader->rules->library, rule);
}

struct span name_as_in_rules(struct job *job, struct span name, byte_vec *buffer)
{
    buffer->count = 0;
    bytes_add(job, buffer, name);
    for (size_t i = 0; i < buffer->count; i++)
        buffer->items[i] = buffer->items[i] == '/' ? '.' : buffer->items[i];
    return span_of_bytes(buffer);
}
