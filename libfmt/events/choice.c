#include "events/choice.h"

#include "jfr/copy.h"

/* '*' stands for any text, and '?' for any byte. */
static bool glob_matches(struct span glob, struct span text)
{
    size_t at = 0, star = SIZE_MAX, resume = 0;
    for (size_t i = 0; i < text.length;) {
        if (at < glob.length && glob.text[at] == '*')
            star = ++at, resume = i;
        else if (at < glob.length && (glob.text[at] == '?' || glob.text[at] == text.text[i]))
            at++, i++;
        else if (star != SIZE_MAX)
            at = star, i = ++resume;
        else
            return false;
    }
    while (at < glob.length && glob.text[at] == '*')
        at++;
    return at == glob.length;
}

static bool leaves_out(struct span item)
{
    return span_starts(item, "-");
}

/* As in the JDK's `jfr`, a name can be given without its package. */
static bool item_matches(struct span item, struct span type)
{
    const char *dot = memrchr(type.text, '.', type.length);
    item = span_from(item, leaves_out(item));
    return span_is(item, "all") || glob_matches(item, type) ||
           (dot && glob_matches(item, span_from(type, (size_t)(dot - type.text) + 1)));
}

bool choice_init(struct job *job, struct type_choice *choice, const char *list, bool keeps_secrets)
{
    *choice = (struct type_choice){.list = list ? list : "all", .keeps_secrets = keeps_secrets};
    const char *rest = choice->list;
    for (struct span item; list_next(&rest, &item);)
        vec_push(job, &choice->matched, false);
    if (!choice->matched.count)
        job_fail(job, PROF_ERR_USAGE, "`events` needs names of event types, or all");
    return job_ok(job) && (keeps_secrets || rules_add_built_in_secrets(job, &choice->built_in));
}

void choice_free(struct type_choice *choice)
{
    rules_free(&choice->built_in);
    vec_free(&choice->matched);
}

static bool matches_any(const char *globs, struct span type)
{
    for (struct span glob; list_next(&globs, &glob);)
        if (glob_matches(glob, type))
            return true;
    return false;
}

/* In a JFR file of ours, these say what the samples measure, and give their labels. */
#define ABOUT_OUR_SAMPLES JFR_WRITTEN_BY ", profformat.Kind, profformat.Comment, profformat.*Label*"

bool choice_takes(const struct type_choice *choice, struct span type)
{
    bool named = choice->is_for_a_cut && matches_any(ABOUT_OUR_SAMPLES "," VALUES_OF_NEXT, type);
    bool names_some = false;
    const char *rest = choice->list;
    for (struct span item; list_next(&rest, &item);) {
        if (leaves_out(item) && item_matches(item, type))
            return false;
        names_some |= !leaves_out(item);
        named = named || (!leaves_out(item) && item_matches(item, type));
    }
    return named || !names_some;
}

void choice_note(struct type_choice *choice, struct span type)
{
    const char *rest = choice->list;
    struct span item;
    for (size_t i = 0; list_next(&rest, &item); i++)
        choice->matched.items[i] |= item_matches(item, type);
}

bool choice_check(struct job *job, const struct type_choice *choice)
{
    char unknown[400] = "";
    bool names_some = false, found_some = false;
    const char *rest = choice->list;
    struct span item;
    for (size_t i = 0; list_next(&rest, &item); i++) {
        names_some |= !leaves_out(item);
        found_some |= !leaves_out(item) && (choice->matched.items[i] || span_is(item, "all"));
        if (!choice->matched.items[i] && !span_is(item, "all"))
            list_append(unknown, sizeof unknown, span_from(item, leaves_out(item)));
    }
    if (names_some && !found_some)
        return job_fail(job, PROF_ERR_EMPTY, "no event type matches %s; `events=all` lists the types",
                        unknown);
    if (*unknown)
        job_warn(job, "no event type matches %s", unknown);
    return true;
}

bool choice_names_one_type(const char *list)
{
    struct span item;
    return list_next(&list, &item) && !leaves_out(item) && !span_is(item, "all") && !span_has(item, "*") &&
           !span_has(item, "?") && !list_next(&list, &item);
}

static bool lists_secret(const struct rules *rules, struct span type, const struct span *field)
{
    for (size_t i = 0; i < rules->secrets.count; i++) {
        const struct secret_rule *rule = &rules->secrets.items[i];
        if ((field ? list_has(rule->fields, *field) : !rule->fields) &&
            item_matches(span_of(rule->event), type))
            return true;
    }
    return false;
}

bool choice_is_secret(const struct job *job, const struct type_choice *choice, struct span type,
                      const struct span *field)
{
    return !choice->keeps_secrets &&
           (lists_secret(&choice->built_in, type, field) || lists_secret(job_rules(job), type, field));
}

bool type_describes_recording(struct span type)
{
    return matches_any("jdk.Active*, jdk.Initial*, jdk.*Configuration, jdk.*Flag, jdk.*Agent,"
                       "jdk.JVMInformation, jdk.OSInformation, jdk.CPUInformation,"
                       "jdk.VirtualizationInformation, jdk.CPUTimeStampCounter,"
                       "datadog.*Setting, datadog.*Config, recordings.*, vm.flag.*, "
                       "vm.gc.configuration.*," ABOUT_OUR_SAMPLES,
                       type);
}
