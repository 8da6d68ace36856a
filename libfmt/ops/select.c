#include "ops/select.h"

#include <stdio.h>
#include <strings.h>

#define ON_CPU "on-cpu"
#define OFF_CPU "off-cpu"
#define RUNNING_STATES "RUNNABLE,DEFAULT,NEW"
#define KNOWN_STATES                                                                                         \
    RUNNING_STATES ",SLEEPING,PARKED_TIMED,IN_OBJECT_WAIT_TIMED,BLOCKED_ON_MONITOR_ENTER,WAITING,TIMED_"     \
                   "WAITING,TERMINATED"

enum verdict { UNJUDGED, KEEP, DROP };

struct condition {
    const char *text; /* LABEL=PATTERN */
    prof_id key;
    struct pattern *pattern;
    bool held;
};

struct selection {
    struct job *job;
    const prof_profile *profile;
    const char *states;
    prof_id state_key;
    bool state_held, kept_any;
    char states_seen[300];
    VEC(struct condition) conditions;
    struct matcher matcher;
    uint8_t *verdicts; /* by label set */
};

bool profile_has_label(const prof_profile *profile, struct span key)
{
    prof_id string = model_find_string(profile, key);
    for (size_t i = 0; i < profile->labels.count; i++)
        if (profile->labels.items[i].key == string)
            return true;
    return false;
}

static bool starts_in_any_case(struct span text, struct span prefix)
{
    return prefix.length <= text.length && strncasecmp(text.text, prefix.text, prefix.length) == 0;
}

static bool is_view(struct span item, const char *dashed, const char *underscored)
{
    return item.length == strlen(dashed) &&
           (starts_in_any_case(item, span_of(dashed)) || starts_in_any_case(item, span_of(underscored)));
}

static bool state_fits(struct span state, struct span item)
{
    if (is_view(item, ON_CPU, "on_cpu"))
        return list_has(RUNNING_STATES, state);
    if (is_view(item, OFF_CPU, "off_cpu"))
        return !list_has(RUNNING_STATES ",TERMINATED,UNKNOWN", state);
    if (starts_in_any_case(item, span_of("STATE_")))
        item = span_from(item, strlen("STATE_"));
    return starts_in_any_case(state, item);
}

static bool fits_any(const char *states, struct span item)
{
    for (struct span state; list_next(&states, &state);)
        if (state_fits(state, item))
            return true;
    return false;
}

static struct pattern *pattern_of(struct job *job, const char *condition, unsigned flags)
{
    const char *equals = strchr(condition, '=');
    if (equals && equals > condition)
        return pattern_new(job, equals + 1, flags, 0);
    job_fail(job, PROF_ERR_USAGE, "`where` takes LABEL=PATTERN, not '%.100s'", condition);
    return NULL;
}

bool selection_check_options(struct job *job, const prof_options *options)
{
    for (const char *const *where = options->where; where && *where; where++)
        pattern_free(pattern_of(job, *where, PATTERN_WHOLE));
    return job_ok(job);
}

static void check_states(struct selection *selection)
{
    const prof_profile *profile = selection->profile;
    for (size_t i = 0; i < profile->labels.count; i++) {
        struct span state = model_text(profile, profile->labels.items[i].text);
        if (profile->labels.items[i].key == selection->state_key && !list_has(selection->states_seen, state))
            list_append(selection->states_seen, sizeof selection->states_seen, state);
    }
    if (!*selection->states_seen)
        job_fail(selection->job, PROF_ERR_EMPTY,
                 "`states` cannot be used: these samples have no thread states");
    const char *items = selection->states;
    for (struct span item; list_next(&items, &item);)
        if (!fits_any(KNOWN_STATES, item) && !fits_any(selection->states_seen, item))
            job_fail(selection->job, PROF_ERR_USAGE,
                     "'%.*s' is no thread state; the input has %s, and there are " ON_CPU " and " OFF_CPU,
                     SPAN_ARGS(item), selection->states_seen);
}

struct selection *selection_new(struct job *job, const prof_profile *profile, const prof_options *options)
{
    struct selection *selection = mem_new(job, 1, sizeof *selection);
    if (!selection)
        return NULL;
    selection->job = job;
    selection->profile = profile;
    selection->states = options->states;
    selection->state_key = model_find_string(profile, span_of(LABEL_STATE));
    selection->verdicts = mem_new(job, profile->label_sets.count, 1);
    if (options->states)
        check_states(selection);
    for (const char *const *where = options->where; where && *where; where++) {
        struct condition condition = {*where,
                                      model_find_string(profile, (struct span){*where, strcspn(*where, "=")}),
                                      pattern_of(job, *where, PATTERN_WHOLE | PATTERN_HOT), false};
        if (!vec_push(job, &selection->conditions, condition))
            pattern_free(condition.pattern);
    }
    return selection;
}

static bool in_wanted_state(struct selection *selection, prof_id set)
{
    const prof_label *state = model_find_label(selection->profile, set, selection->state_key);
    const char *items = selection->states;
    for (struct span item; state && list_next(&items, &item);)
        if (state_fits(model_text(selection->profile, state->text), item))
            return selection->state_held = true;
    return false;
}

/* A label that a sample lacks counts as empty. */
static bool holds(struct selection *selection, const struct condition *condition, prof_id set)
{
    size_t count;
    const prof_label *labels = model_label_set(selection->profile, set, &count);
    char buffer[DECIMAL_SIZE];
    for (size_t i = 0; i < count; i++)
        if (labels[i].key == condition->key &&
            pattern_matches(selection->job, &selection->matcher, condition->pattern,
                            model_label_value(selection->profile, &labels[i], buffer)))
            return true;
    return !model_find_label(selection->profile, set, condition->key) &&
           pattern_matches(selection->job, &selection->matcher, condition->pattern, span_of(""));
}

bool selection_keeps(struct selection *selection, prof_id labels)
{
    if (selection->verdicts[labels] == UNJUDGED) {
        bool keep = !selection->states || in_wanted_state(selection, labels);
        for (size_t i = 0; i < selection->conditions.count; i++) {
            struct condition *condition = &selection->conditions.items[i];
            bool held = holds(selection, condition, labels);
            condition->held |= held;
            keep &= held;
        }
        selection->kept_any |= keep;
        selection->verdicts[labels] = keep ? KEEP : DROP;
    }
    return selection->verdicts[labels] == KEEP;
}

void selection_report(const struct selection *selection)
{
    const prof_profile *profile = selection->profile;
    char others[300] = "";
    if (profile->header.skipped)
        snprintf(others, sizeof others, "; other kinds were not searched: try `kinds` with one of %.200s",
                 model_text(profile, profile->header.skipped).text);
    if (selection->states && !selection->state_held)
        job_fail(selection->job, PROF_ERR_EMPTY, "no sample is in the state '%.100s'; the input has %s%s",
                 selection->states, selection->states_seen, others);
    for (size_t i = 0; i < selection->conditions.count; i++) {
        const struct condition *condition = &selection->conditions.items[i];
        if (!condition->held)
            job_fail(selection->job, PROF_ERR_EMPTY, "`where` '%.200s' matches no sample: %s%s",
                     condition->text,
                     condition->key == NO_ID ? "none has that label" : "a pattern must match the whole value",
                     others);
        for (const struct condition *earlier = selection->conditions.items;
             !selection->kept_any && earlier < condition; earlier++)
            if (earlier->key == condition->key)
                job_fail(selection->job, PROF_ERR_EMPTY,
                         "no sample passes every `where`; for either of two values, give one, as in "
                         "'%.100s|%.100s'",
                         earlier->text, strchr(condition->text, '=') + 1);
    }
}

void selection_free(struct selection *selection)
{
    if (!selection)
        return;
    for (size_t i = 0; i < selection->conditions.count; i++)
        pattern_free(selection->conditions.items[i].pattern);
    vec_free(&selection->conditions);
    matcher_free(&selection->matcher);
    mem_free(selection->verdicts);
    mem_free(selection);
}
