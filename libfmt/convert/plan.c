#include "convert/plan.h"

#include "convert/table.h"
#include "ops/view.h"

/* A field added in padding at the end would be read from whatever an older program left there. */
_Static_assert(sizeof(prof_options) == offsetof(prof_options, events) + sizeof(char *),
               "prof_options must not end in padding");

const prof_format *plan_output_format(struct job *job, const char *name)
{
    const prof_format *format = prof_context_find_format(job->context, name);
    if (format && format->write)
        return format;
    char list[300] = "";
    format_list(job->context, true, list, sizeof list);
    job->name = NULL;
    job_fail(job, PROF_ERR_USAGE, "'%.300s' names no format that can be written; use -o with pb.gz, %s", name,
             list);
    return NULL;
}

bool plan_has_one_weight(const struct plan *plan)
{
    return plan->format && !(plan->format->holds & PROF_HOLDS_KINDS);
}

bool plan_wants_stable_names(const struct plan *plan, const prof_format *input)
{
    if (plan->options.names != PROF_NAMES_AUTO)
        return plan->options.names == PROF_NAMES_STABLE;
    return plan->format && !(plan->format->flags & (PROF_FORMAT_ARCHIVE | PROF_FORMAT_RAW_NAMES)) &&
           plan->format != input;
}

static void add_labels(struct job *job, byte_vec *list, struct span labels)
{
    bytes_printf(job, list, "%.*s,", (int)labels.length, labels.text);
}

static void plan_result(struct job *job, struct plan *plan)
{
    const prof_options *options = &plan->options;
    const prof_format *format = plan->format;
    struct intake *result = &plan->result;
    result->holds = format ? format->holds : PROF_HOLDS_ALL;
    result->holds |= options->annotate ? PROF_HOLDS_FRAME_TYPES : 0;
    result->holds |= options->change_rule == PROF_CHANGE_ART ? PROF_HOLDS_SIGNATURES : 0;
    result->holds &= options->no_times ? ~(uint32_t)PROF_HOLDS_TIMES : PROF_HOLDS_ALL;

    add_labels(job, &plan->result_labels, span_of(format && format->labels ? format->labels : ""));
    if (!(result->holds & PROF_HOLDS_LABELS))
        return;
    bool archive = !format || (format->flags & PROF_FORMAT_ARCHIVE);
    if (list_has(options->labels, span_of("all")) || (archive && !options->labels)) {
        result->label_origins = ALL_LABEL_ORIGINS;
    } else if (!options->labels) {
        result->label_origins = 1u << PROF_LABEL_OWN | 1u << PROF_LABEL_RECORDED;
    }
    if (options->labels)
        add_labels(job, &plan->result_labels, span_of(options->labels));
}

static void plan_reading(struct job *job, struct plan *plan)
{
    const prof_options *options = &plan->options;
    struct intake *reading = &plan->reading;
    *reading = plan->result;
    reading->holds |=
        (options->lines ? PROF_HOLDS_LINES : 0) | (options->bci ? PROF_HOLDS_BYTECODE_INDEXES : 0) |
        (options->no_hidden || options->simple || options->dot ? PROF_HOLDS_FUNCTION_FLAGS : 0) |
        (options->mark_truncated ? PROF_HOLDS_TRUNCATION : 0) |
        (options->from || options->to || options->leak ? PROF_HOLDS_TIMES : 0);
    reading->kinds = options->kinds;
    reading->default_kind_only = plan_has_one_weight(plan) && !options->kinds && !options->value;
    reading->leaks = options->leak;

    byte_vec *labels = &plan->reading_labels;
    add_labels(job, labels, span_of_bytes(&plan->result_labels));
    add_labels(job, labels, span_of(options->roots ? options->roots : ""));
    add_labels(job, labels, span_of(plan->class_leaf ? LABEL_CLASS : ""));
    add_labels(job, labels, span_of(options->thread_roots ? LABEL_THREAD "," LABEL_THREAD_ID : ""));
    add_labels(job, labels, span_of(options->states ? LABEL_STATE : ""));
    add_labels(job, labels, span_of(options->leak ? LABEL_ADDRESS : ""));
    for (const char *const *where = options->where; where && *where; where++)
        add_labels(job, labels, (struct span){*where, strcspn(*where, "=")});
}

/* A format that can show sources has no use for the only one, and adding a label costs a copy. */
static bool wants_source_label(const struct plan *plan, bool merging)
{
    const prof_options *options = &plan->options;
    struct span key = span_of(LABEL_SOURCE);
    bool wanted = list_has(options->roots, key) ||
                  (merging && plan->format && list_has(plan->format->labels, key)) ||
                  ((plan->result.holds & PROF_HOLDS_LABELS) && list_has(options->labels, key));
    for (const char *const *where = options->where; where && *where; where++)
        wanted |= span_starts(span_of(*where), LABEL_SOURCE "=");
    return wanted;
}

static bool names_several(const char *list)
{
    struct span first, next;
    for (bool any = list_next(&list, &first); any && list_next(&list, &next);)
        if (!span_equal(first, next))
            return true;
    return false;
}

bool plan_make(struct job *job, const prof_options *options, struct plan *plan)
{
    *plan = (struct plan){0};
    if (!job_take_struct(job, &plan->options, sizeof plan->options, options))
        return false;
    options = &plan->options;
    if (options->format && !(plan->format = plan_output_format(job, options->format)))
        return false;
    if (options->tail && !options->leak)
        return job_fail(job, PROF_ERR_USAGE, "--tail goes with --leak");
    if (options->leak && options->kinds && !list_has(options->kinds, span_of("nativemem")))
        return job_fail(job, PROF_ERR_USAGE, "--leak is for --nativemem");
    if (plan_has_one_weight(plan) && !options->value && names_several(options->kinds))
        return job_fail(job, PROF_ERR_USAGE,
                        "%s holds one kind, and kinds are never added; choose one, or write pprof",
                        plan->format->name);
    if (options->reverse && plan->format && (plan->format->flags & PROF_FORMAT_UNREVERSES))
        plan->options.mark_truncated = true;
    if (options->leak && !options->kinds)
        plan->options.kinds = "nativemem";
    plan->class_leaf = plan->format && !options->no_class &&
                       (plan_has_one_weight(plan) || (plan->format->flags & PROF_FORMAT_FOR_PEOPLE));
    bool ranks = options->gate || (plan->format && (plan->format->flags & PROF_FORMAT_REPORT));
    plan->folds_idle = ranks && !options->keep_idle && !options->no_idle && view_defeats_idle_rules(options);
    plan_result(job, plan);
    plan_reading(job, plan);
    if (!job_ok(job))
        return false;
    plan->result.labels = (const char *)plan->result_labels.items;
    plan->reading.labels = (const char *)plan->reading_labels.items;
    plan_set_merging(plan, false);
    return true;
}

void plan_set_merging(struct plan *plan, bool merging)
{
    bool usual_labels = plan->result.label_origins && plan->result.label_origins != ALL_LABEL_ORIGINS;
    plan->reading.pool_for_thread = plan->result.pool_for_thread = merging && usual_labels;
    plan->source_label = wants_source_label(plan, merging);
}

void plan_free(struct plan *plan)
{
    vec_free(&plan->reading_labels);
    vec_free(&plan->result_labels);
}
