#include "ops/filter.h"

#include "analysis/prune.h"
#include "analysis/weight.h"
#include "model/check.h"
#include "model/idle.h"
#include "ops/clock.h"
#include "ops/select.h"
#include "ops/view.h"

struct filter {
    const prof_options *options;
    struct copy copy;
    struct selection *selection;
    struct view *view;
    uint8_t *idle; /* by stack; NULL unless those are dropped or folded */
    bool class_leaf, wall;
    char emptied[200]; /* a list of the kinds that lost every sample */
};

/* The only kind whose stacks the output shows; NULL for all. */
static const struct kind *only_kind_shown(const prof_profile *profile, const struct plan *plan)
{
    struct job job;
    struct weight weight;
    bool one = plan->format && (plan->format->flags & PROF_FORMAT_REPORT) &&
               job_init_for(&job, profile, NULL) &&
               weight_choose(&job, profile, &plan->options, true, &weight);
    return one ? weight.kind : NULL;
}

static bool has_class_to_show(const prof_profile *profile, const struct plan *plan)
{
    const struct kind *shown = only_kind_shown(profile, plan);
    prof_id key = model_find_string(profile, span_of(LABEL_CLASS));
    for (size_t k = 0; plan->class_leaf && key != NO_ID && k < profile->kinds.count; k++) {
        const struct kind *kind = profile->kinds.items[k];
        const struct kind_rule *rule = !shown || kind == shown ? model_kind_rule(profile, kind) : NULL;
        for (size_t i = 0; rule && rule->class_leaf && i < kind->rows.count; i++)
            if (model_find_label(profile, kind->rows.items[i].labels, key))
                return true;
    }
    return false;
}

static bool is_asked_for(const prof_options *options)
{
    return view_is_asked_for(options) || options->states || (options->where && *options->where) ||
           options->from || options->to || options->no_idle || options->leak || options->min_width > 0;
}

bool filter_is_needed(const prof_profile *profile, const struct plan *plan)
{
    return is_asked_for(&plan->options) || has_class_to_show(profile, plan);
}

bool filter_check_options(struct job *job, const prof_options *options)
{
    const char *patterns[] = {options->include, options->exclude, options->focus, options->hide};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (patterns[i])
            pattern_free(pattern_new(job, patterns[i], PATTERN_WHOLE, 0));
    if (!(options->min_width >= 0 && options->min_width <= 100))
        job_fail(job, PROF_ERR_USAGE, "--minwidth takes a percentage from 0 to 100");
    struct time_window window;
    return clock_window(job, &(struct header){0}, options, &window) && selection_check_options(job, options);
}

static bool place_row(void *user, const struct row *row, prof_id *stack, prof_id *labels)
{
    struct filter *filter = user;
    bool idle = filter->idle && filter->idle[row->stack];
    if ((idle && filter->options->no_idle) || !selection_keeps(filter->selection, row->labels) ||
        !view_stack(filter->view, row, filter->class_leaf, stack))
        return false;
    if (idle && filter->wall) {
        prof_id frame = model_named_frame(filter->copy.to, span_of(IDLE_NAME), PROF_FRAME_UNKNOWN);
        *stack = model_stack(filter->copy.to, &frame, 1, false);
    }
    *labels = copy_labels(&filter->copy, row->labels);
    return true;
}

static void report_idle_share(struct filter *filter, const struct kind *kind)
{
    prof_column_role role = kind->columns[PROF_TOTAL].present ? PROF_TOTAL : PROF_COUNT;
    int64_t idle = 0;
    for (size_t i = 0; i < kind->rows.count; i++) {
        int64_t value = kind->rows.items[i].values[role];
        idle += filter->idle[kind->rows.items[i].stack] ? (value < 0 ? -value : value) : 0;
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
    job_fail(job, PROF_ERR_UNSUPPORTED, "--from and --to need times, which these %.*s samples do not have",
             SPAN_ARGS(kind));
}

static void filter_kind(struct filter *filter, const struct kind *from, struct time_window window)
{
    const prof_options *options = filter->options;
    prof_profile *to = filter->copy.to;
    struct span name = model_text(filter->copy.from, from->name);
    bool by_time = options->from || options->to;
    if (options->kinds && !list_has(options->kinds, name)) {
        model_note_skipped(to, name);
        return;
    }
    if (by_time && from->rows.count && !from->times.count)
        filter_fail_without_times(&to->job, name);
    const struct kind_rule *rule = model_kind_rule(filter->copy.from, from);
    filter->class_leaf = rule && rule->class_leaf;
    filter->wall = span_is(name, "wall");
    struct kind *kind = copy_kind(&filter->copy, from);
    struct sample_edits edits = {
        .place = place_row, .user = filter, .by_time = by_time, .first = window.first, .last = window.last};
    if (!kind || !copy_samples(&filter->copy, from, kind, edits))
        return;
    if (options->no_idle && from->rows.count)
        report_idle_share(filter, from);
    if (from->rows.count && !kind->rows.count)
        list_append(filter->emptied, sizeof filter->emptied, name);
    /* A pprof keeps its columns even when they are empty. Showing classes must not change the default weight.
     */
    if (is_asked_for(options) && !kind->rows.count && !kind->columns[PROF_COUNT].position &&
        !kind->columns[PROF_TOTAL].position)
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
        job_warn(job, "--lines has no effect: no frame has a line number");
    if (lacks_indexes)
        job_warn(job, "--bci has no effect: no frame has a bytecode index");
}

static void run_filter(struct filter *filter, const struct plan *plan)
{
    const prof_options *options = filter->options;
    const prof_profile *from = filter->copy.from;
    prof_profile *to = filter->copy.to;
    struct job *job = &to->job;
    struct time_window window;
    copy_header(&filter->copy);
    if (clock_window(job, &from->header, options, &window))
        clock_narrow(&to->header, window);
    copy_tracks(&filter->copy, 0, window.first, saturating_add(window.last, 1));
    filter->selection = selection_new(job, from, options);
    filter->view = view_new(&filter->copy, options, plan->class_leaf);
    bool folds_idle = plan->folds_idle && model_find_kind(from, span_of("wall"));
    filter->idle = options->no_idle || folds_idle ? idle_stacks(job, from) : NULL;
    /* Where every stack stays, copying them all at once is quicker. */
    if (!is_asked_for(options) && (!options->kinds || from->kinds.count == 1) && job_ok(job))
        copy_all_stacks(&filter->copy);
    for (size_t i = 0; i < from->kinds.count && job_ok(job); i++)
        filter_kind(filter, from->kinds.items[i], window);
    if (job_ok(job)) {
        selection_report(filter->selection);
        view_report(filter->view);
        warn_of_absent_positions(job, from, options);
    }
    if (!model_has_samples(to))
        job_fail(job, PROF_ERR_EMPTY, "no samples are left after filtering");
    if (job_ok(job) && *filter->emptied)
        model_report_loss(to, "the filters leave no samples of %s", filter->emptied);
    selection_free(filter->selection);
    view_free(filter->view);
    mem_free(filter->idle);
}

prof_profile *filter_profile(struct job *job, const prof_profile *profile, const struct plan *plan,
                             bool stable_names)
{
    struct intake intake = plan->result;
    intake.stable_names = stable_names;
    prof_profile *result = model_new(job, intake);
    if (!result)
        return NULL;
    struct filter filter = {.options = &plan->options};
    if (copy_begin(&filter.copy, profile, result))
        run_filter(&filter, plan);
    copy_end(&filter.copy);
    if (plan->options.min_width > 0 && job_ok(&result->job))
        prune_narrow_frames(result, plan);
    job_join(job, &result->job);
    model_seal(result);
    if (job_ok(job))
        return result;
    prof_profile_free(result);
    return NULL;
}

static void warn_of_absent_labels(struct job *job, const prof_profile *profile, const struct plan *plan)
{
    const prof_format *format = plan->format;
    const char *keys = plan->options.labels;
    for (struct span key; list_next(&keys, &key);) {
        if (span_is(key, "all") || span_is(key, "none"))
            continue;
        if (!(format->holds & PROF_HOLDS_LABELS) && !list_has(format->labels, key))
            job_warn(job, "%s does not hold the label '%.*s'; --root %.*s shows it as a frame", format->name,
                     SPAN_ARGS(key), SPAN_ARGS(key));
        else if ((format->holds & PROF_HOLDS_LABELS) && !profile_has_label(profile, key))
            job_warn(job, "no sample has the label '%.*s'", SPAN_ARGS(key));
    }
}

prof_profile *filter_for_output(struct job *job, const prof_profile *profile, const struct plan *plan)
{
    warn_of_absent_labels(job, profile, plan);
    if (!has_class_to_show(profile, plan))
        return NULL;
    struct plan leaf_only = {.format = plan->format, .result = plan->result, .class_leaf = true};
    return filter_profile(job, profile, &leaf_only, false);
}

prof_status prof_filter(const prof_profile *profile, const prof_options *options, prof_profile **filtered,
                        prof_error *error)
{
    struct job job;
    struct plan plan = {0};
    *filtered = NULL;
    if (job_init_for(&job, profile, NULL) && plan_make(&job, options, &plan) &&
        filter_check_options(&job, &plan.options) && weight_check_kinds(&job, profile, plan.options.kinds)) {
        plan_set_merging(&plan, profile->header.inputs > 1);
        if (plan.options.leak)
            job_fail(&job, PROF_ERR_USAGE, "leaks can be found only while a recording is read");
        else
            *filtered = filter_profile(&job, profile, &plan, plan_wants_stable_names(&plan, NULL));
    }
    plan_free(&plan);
    return job_finish(&job, error);
}
