#include "ops/filter.h"

#include <stdio.h>

#include "model/idle.h"
#include "ops/clock.h"
#include "ops/select.h"
#include "ops/view.h"

/* The steps that can drop a row, in their order. */
enum step { BY_TIME, BY_IDLENESS, BY_LABELS, BY_PATTERNS, STEPS };

struct filter {
    const struct filter_request *request;
    const prof_options *options;
    struct copy copy;
    struct time_window window;
    struct selection *selection;
    struct view *view;
    struct idleness idleness; /* zeroed unless idle rows are dropped or labelled */
    enum step furthest;       /* the last step that any row came to */
    bool has_emptied;
    char emptied[200]; /* a list of the kinds that lost every sample */

    /* Of the kind that is being copied: */
    bool has_class, labels_idle;
};

static bool drops_samples(const prof_options *options)
{
    return options->states || (options->where && *options->where) || options->from || options->to ||
           options->no_idle || options->leak || options->include || options->exclude || options->focus;
}

bool filter_is_asked_for(const prof_options *options)
{
    return drops_samples(options) || view_is_asked_for(options) || options->min_width > 0;
}

bool filter_check_options(struct job *job, const prof_options *options)
{
    const char *patterns[] = {options->include, options->exclude, options->focus, options->hide};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (patterns[i])
            pattern_free(pattern_new(job, patterns[i], PATTERN_WHOLE, 0));
    if (!(options->min_width >= 0 && options->min_width <= 100))
        job_fail(job, PROF_ERR_USAGE, "`min_width` takes a percentage from 0 to 100");
    struct time_window window;
    return clock_window(job, NULL, options->from, options->to, &window) &&
           selection_check_options(job, options);
}

/* The kinds in which a thread can be waiting for work. Tables set it aside in two, and findings in all. */
static bool gets_idle_label(const struct filter *filter, const struct kind *kind)
{
    return filter->request->labels_idle &&
           list_has("wall,wait,lock,io", model_text(filter->copy.from, kind->name));
}

static bool passes(struct filter *filter, enum step step, bool kept)
{
    filter->furthest = MAX(filter->furthest, step);
    return kept;
}

static bool place_row(void *user, const struct row *row, prof_id *stack, prof_id *labels)
{
    struct filter *filter = user;
    prof_profile *to = filter->copy.to;
    bool idle = row_is_idle(&filter->idleness, row);
    if (!passes(filter, BY_IDLENESS, !(idle && filter->options->no_idle)) ||
        !passes(filter, BY_LABELS, selection_keeps(filter->selection, row->labels)) ||
        !passes(filter, BY_PATTERNS, view_stack(filter->view, row, filter->has_class, stack)))
        return false;
    *labels = copy_labels(&filter->copy, row->labels);
    if (filter->labels_idle && !model_find_label(filter->copy.from, row->labels, filter->idleness.key))
        *labels = model_add_label(to, *labels, model_number_label(to, LABEL_IDLE, idle, PROF_LABEL_DETAIL));
    return true;
}

static void report_idle_share(struct filter *filter, const struct kind *kind)
{
    prof_column_role role = kind->columns[PROF_TOTAL].present ? PROF_TOTAL : PROF_COUNT;
    int64_t idle = 0;
    for (size_t i = 0; i < kind->rows.count; i++) {
        int64_t value = kind->rows.items[i].values[role];
        idle += row_is_idle(&filter->idleness, &kind->rows.items[i]) ? (value < 0 ? -value : value) : 0;
    }
    char share[DECIMAL_SIZE];
    text_decimal(share, (int64_t)((double)idle * 1000 / (double)MAX(kind->columns[role].magnitude, 1) + 0.5),
                 1);
    struct span name = model_text(filter->copy.from, kind->name);
    if (idle || span_is(name, "wall") || filter->copy.from->kinds.count == 1)
        model_report_loss(filter->copy.to, "dropped idle threads: %s%% of %.*s", share, SPAN_ARGS(name));
}

void filter_fail_without_times(struct job *job, struct span kind)
{
    job_fail(job, PROF_ERR_UNSUPPORTED, "`from` and `to` need times, which these %.*s samples do not have",
             SPAN_ARGS(kind));
}

static void filter_kind(struct filter *filter, const struct kind *from)
{
    const prof_options *options = filter->options;
    prof_profile *to = filter->copy.to;
    struct span name = model_text(filter->copy.from, from->name);
    bool by_time = options->from || options->to;
    if (!intake_lists_kind(&to->intake, name)) {
        model_note_skipped(to, name);
        return;
    }
    if (by_time && from->rows.count && !from->times.count)
        filter_fail_without_times(&to->job, name);
    const struct kind_rule *rule = model_kind_rule(filter->copy.from, from);
    filter->has_class = rule && rule->class_leaf;
    filter->labels_idle = gets_idle_label(filter, from);
    struct kind *kind = copy_kind(&filter->copy, from);
    struct sample_edits edits = {
        .place = place_row, .user = filter, .window = by_time ? &filter->window : NULL};
    if (!kind || !copy_samples(&filter->copy, from, kind, edits) || !from->rows.count)
        return;
    if (options->no_idle)
        report_idle_share(filter, from);
    if (kind->rows.count)
        return;
    filter->has_emptied = true;
    list_append(filter->emptied, sizeof filter->emptied, name);
    /* A pprof keeps its columns even when they are empty. */
    if (!kind->columns[PROF_COUNT].position && !kind->columns[PROF_TOTAL].position)
        model_remove_kind(to, kind);
}

static void warn_of_absent_positions(struct job *job, const prof_profile *profile,
                                     const prof_options *options)
{
    bool lacks_lines = options->lines, lacks_indexes = options->bci;
    for (size_t i = 0; i < profile->frames.count && (lacks_lines || lacks_indexes); i++) {
        lacks_lines &= profile->frames.items[i].line <= 0;
        lacks_indexes &= !profile->frames.items[i].bytecode_index;
    }
    if (lacks_lines)
        job_warn(job, "`lines` has no effect: no frame has a line number");
    if (lacks_indexes)
        job_warn(job, "`bci` has no effect: no frame has a bytecode index");
}

/* Names the step that dropped the last sample, and the times that a window could have selected. */
static void fail_empty(const struct filter *filter)
{
    const prof_options *options = filter->options;
    const prof_profile *from = filter->copy.from;
    const char *causes[STEPS] = {
        [BY_TIME] = options->from && options->to ? "`from` and `to`"
                    : options->from              ? "`from`"
                                                 : "`to`",
        [BY_IDLENESS] = "`no_idle`",
        [BY_LABELS] = options->states ? "`states` and `where`" : "`where`",
        [BY_PATTERNS] = !options->exclude                    ? "`include` and `focus`"
                        : options->include || options->focus ? "`exclude` and the other patterns"
                                                             : "`exclude`",
    };
    char start[CLOCK_TEXT_SIZE], end[CLOCK_TEXT_SIZE], seconds[DECIMAL_SIZE],
        span[3 * CLOCK_TEXT_SIZE + 40] = "";
    text_decimal(seconds, (int64_t)(((uint64_t)from->header.end - (uint64_t)from->header.start) / 1000000),
                 3);
    if (from->header.start && from->header.end >= from->header.start)
        snprintf(span, sizeof span, "; the input runs for %s s, from %s to %s", seconds,
                 clock_spell(from, from->header.start, start), clock_spell(from, from->header.end, end));
    job_fail(&filter->copy.to->job, PROF_ERR_EMPTY, "no samples are left after %s%s",
             causes[filter->furthest], span);
}

static void report_outcome(const struct filter *filter)
{
    prof_profile *to = filter->copy.to;
    if (filter->furthest >= BY_LABELS)
        selection_report(filter->selection);
    view_report(filter->view);
    warn_of_absent_positions(&to->job, filter->copy.from, filter->options);
    if (filter->has_emptied && !model_has_samples(to))
        fail_empty(filter);
    /* That one of two spans lacks a kind is what their comparison will show. */
    if (filter->has_emptied && job_ok(&to->job) && !filter->options->base_from && !filter->options->base_to)
        model_report_loss(to, "the filters leave no samples of %s", filter->emptied);
}

static bool needs_idle_rules(const struct filter *filter)
{
    const prof_profile *from = filter->copy.from;
    bool needed = filter->options->no_idle;
    for (size_t i = 0; i < from->kinds.count; i++)
        needed |= gets_idle_label(filter, from->kinds.items[i]);
    return needed;
}

/* A span of time or a source has only some of the operations. Other filters keep a part of each one. */
static bool takes_some_operations(const prof_options *options)
{
    bool by_source = false;
    for (const char *const *where = options->where; where && *where; where++)
        by_source |= span_starts(span_of(*where), LABEL_SOURCE "=");
    return by_source || options->from || options->to;
}

static void run_filter(struct filter *filter)
{
    const prof_options *options = filter->options;
    const prof_profile *from = filter->copy.from;
    prof_profile *to = filter->copy.to;
    struct job *job = &to->job;
    copy_header(&filter->copy);
    to->header.has_class_leaves |= filter->request->class_leaf;
    to->header.reversed ^= options->reverse;
    /* What the process used in all says nothing about a part of its samples. */
    if (drops_samples(options))
        model_forget_facts(to, FACT_PROCESS_CPU);
    if (takes_some_operations(options))
        model_forget_facts(to, FACT_OPERATIONS);
    if (clock_window(job, from, options->from, options->to, &filter->window))
        clock_narrow(&to->header, filter->window);
    copy_tracks(&filter->copy, 0, filter->window);
    filter->selection = selection_new(job, from, options);
    filter->view = view_new(&filter->copy, options, filter->request->class_leaf);
    if (needs_idle_rules(filter))
        idleness_find(&filter->idleness, job, from);
    /* Where every stack stays, copying them all at once is quicker. */
    if (!filter_is_asked_for(options) && (!to->intake.kinds || from->kinds.count == 1) && job_ok(job))
        copy_all_stacks(&filter->copy);
    for (size_t i = 0; i < from->kinds.count && job_ok(job); i++)
        filter_kind(filter, from->kinds.items[i]);
    if (job_ok(job))
        report_outcome(filter);
    selection_free(filter->selection);
    view_free(filter->view);
    idleness_free(&filter->idleness);
}

prof_profile *filter_profile(struct job *job, const prof_profile *profile,
                             const struct filter_request *request)
{
    prof_profile *result = model_new(job, request->intake);
    if (!result)
        return NULL;
    struct filter filter = {.request = request, .options = request->options};
    if (copy_begin(&filter.copy, profile, result))
        run_filter(&filter);
    copy_end(&filter.copy);
    job_join(job, &result->job);
    model_seal(result);
    if (job_ok(job))
        return result;
    prof_profile_free(result);
    return NULL;
}
