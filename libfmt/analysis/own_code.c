#include "analysis/own_code.h"

#include "model/java_names.h"

/* Compiling a pattern to machine code takes about as long as matching this many names without it. */
enum { MANY_FUNCTIONS = 300 };

struct names {
    struct job *job;
    const struct functions *functions;
    /* By function, and NULL where empty. The names are dotted, as rules are written. */
    struct span *dotted, *files;
    bool *marked;
    struct arena text;
    struct matcher matcher;
};

static struct pattern *compile(const struct names *names, const char *source)
{
    unsigned flags = PATTERN_WHOLE | (names->functions->list.count > MANY_FUNCTIONS ? PATTERN_HOT : 0);
    return source && job_ok(names->job) ? pattern_new(names->job, source, flags, 0) : NULL;
}

static bool matches(struct names *names, const struct pattern *pattern, struct span text)
{
    return pattern && text.length && pattern_matches(names->job, &names->matcher, pattern, text);
}

/* Sets `marked` for each function whose text matches. Returns whether that adds any. */
static bool mark(struct names *names, const char *source, const struct span *texts)
{
    struct pattern *pattern = compile(names, source);
    bool any =
        pattern && pattern_mark(names->job, pattern, texts, names->functions->list.count, names->marked);
    pattern_free(pattern);
    return any;
}

static void apply_rule(struct names *names, const struct library_rule *rule, uint8_t *roles)
{
    size_t count = names->functions->list.count;
    memset(names->marked, false, count);
    if (rule->beside && !mark(names, rule->beside, names->dotted))
        return;
    for (size_t i = 0; i < count; i++)
        names->marked[i] = roles[i] & rule->role;
    mark(names, rule->frame, names->dotted);
    mark(names, rule->file, names->files);
    for (size_t i = 0; i < count; i++)
        roles[i] |= names->marked[i] ? rule->role : 0;
}

static void apply_app(struct names *names, const char *app, uint8_t *roles)
{
    struct pattern *pattern = compile(names, app);
    bool any = false;
    for (prof_id i = 0; i < names->functions->list.count; i++) {
        bool is_own = matches(names, pattern, names->dotted[i]) ||
                      matches(names, pattern, function_plain_name(names->functions, i));
        roles[i] = is_own ? roles[i] & ~(ROLE_LIBRARY | ROLE_RUNTIME) : roles[i] | ROLE_LIBRARY;
        any |= is_own;
    }
    pattern_free(pattern);
    if (!any)
        job_fail(names->job, PROF_ERR_EMPTY,
                 "`app` '%.200s' matches no function; a pattern must match a whole name, so it may need .* "
                 "at its ends",
                 app);
}

static void find_roles(struct names *names, const prof_options *options, uint8_t *roles)
{
    struct job *job = names->job;
    size_t count = names->functions->list.count;
    byte_vec buffer = {0};
    for (prof_id i = 0; i < count && job_ok(job); i++) {
        struct span name = name_as_in_rules(job, function_plain_name(names->functions, i), &buffer);
        prof_id file = names->functions->list.items[i].file;
        if (name.length)
            names->dotted[i] =
                (struct span){arena_copy(job, &names->text, name.text, name.length), name.length};
        if (file)
            names->files[i] = model_text(names->functions->profile, file);
    }
    vec_free(&buffer);
    const struct rules *tables[] = {rules_built_in_for_frames(job), job_rules(job)};
    for (size_t t = 0; t < COUNT_OF(tables); t++)
        for (size_t i = 0; job_ok(job) && i < tables[t]->library.count; i++)
            apply_rule(names, &tables[t]->library.items[i], roles);
    if (options->app && job_ok(job))
        apply_app(names, options->app, roles);
    /* Without their packages, the JDK's methods look like anyone's. */
    for (size_t i = 0; options->simple && !options->app && i < count; i++)
        roles[i] |= ROLE_RUNTIME;
    roles[0] |= ROLE_RUNTIME;
}

static void find_classes(struct job *job, const struct functions *functions, const prof_options *options,
                         uint8_t *roles)
{
    const prof_profile *profile = functions->profile;
    prof_id key = model_find_string(profile, span_of(LABEL_CLASS));
    for (size_t i = 0; i < profile->labels.count; i++) {
        if (profile->labels.items[i].key != key)
            continue;
        struct span name = model_text(profile, profile->labels.items[i].text);
        prof_id id =
            functions_find(functions, job, span_from(name, options->simple ? java_package_length(name) : 0));
        if (id != NO_ID)
            roles[id] |= ROLE_CLASS | ROLE_RUNTIME;
    }
}

static void find_sites(struct own_code *own, const struct functions *functions, bool reversed)
{
    const struct stacks *stacks = &functions->profile->stacks;
    for (prof_id stack = STACK_ROOTS; stack < stacks->nodes.count; stack++) {
        struct stack_roles found = own->by_stack[stack_parent(stacks, stack)];
        int best = worth_as_site(own, found.site);
        size_t length;
        const prof_id *run = stack_run(stacks, stack, &length);
        for (size_t i = 0; i < length; i++) {
            prof_id function = functions->of_frame[run[i]];
            int worth = worth_as_site(own, function);
            found.roles |= own->roles[function];
            if (worth > best || (worth && worth == best && !reversed)) {
                found.site = function;
                best = worth;
            }
        }
        own->by_stack[stack] = found;
    }
}

bool own_code_find(struct own_code *own, struct job *job, const struct functions *functions,
                   const prof_options *options)
{
    own->roles = mem_new(job, functions->list.count, 1);
    own->by_stack = mem_new(job, functions->profile->stacks.nodes.count, sizeof *own->by_stack);
    struct names names = {job, functions, mem_new(job, functions->list.count, sizeof *names.dotted),
                          mem_new(job, functions->list.count, sizeof *names.files),
                          mem_new(job, functions->list.count, sizeof *names.marked)};
    if (job_ok(job))
        find_roles(&names, options, own->roles);
    if (job_ok(job)) {
        find_classes(job, functions, options, own->roles);
        find_sites(own, functions, options->reverse);
    }
    mem_free(names.dotted);
    mem_free(names.files);
    mem_free(names.marked);
    arena_free(&names.text);
    matcher_free(&names.matcher);
    return job_ok(job);
}

void own_code_free(struct own_code *own)
{
    mem_free(own->roles);
    mem_free(own->by_stack);
}
