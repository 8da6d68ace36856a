#include "convert/plan.h"

#include <stdio.h>

#include "analysis/weight.h"
#include "convert/table.h"
#include "ops/view.h"

/* A field added in padding at the end would be read from whatever an older program left there. */
_Static_assert(sizeof(prof_options) == offsetof(prof_options, command) + sizeof(char *),
               "prof_options must not end in padding");

static const prof_format *find_output_format(struct job *job, const char *name)
{
    const prof_format *format = prof_context_find_format(job->context, name);
    if (format && format->write)
        return format;
    char list[300] = "";
    format_list(job->context, true, list, sizeof list);
    job_fail(job, PROF_ERR_USAGE, "'%.300s' names no format that can be written; `format` takes pb.gz, %s",
             name, list);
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

bool plan_choose_weight(struct job *job, const struct plan *plan, const prof_profile *profile,
                        struct weight *weight)
{
    const prof_options *options = &plan->options;
    bool for_people = !plan->format || plan_has_flag(plan, PROF_FORMAT_FOR_PEOPLE);
    if (for_people || plan_has_one_weight(plan))
        return weight_choose(job, profile, options, for_people, weight);
    /* A pprof keeps its own default column. */
    *weight = weight_of_input(profile);
    if (weight->kind && weight_column(*weight)->position && !options->value && !options->weight)
        return true;
    /* Of a kind that the rules lack, only the default column can tell what collapsed text would take. */
    return weight_choose(job, profile, options, true, weight) &&
           (model_kind_rule(profile, weight->kind) || weight_choose(job, profile, options, false, weight));
}

static void add_labels(struct job *job, byte_vec *list, struct span labels)
{
    bytes_printf(job, list, "%.*s,", (int)labels.length, labels.text);
}

static void plan_output(struct job *job, struct plan *plan)
{
    const prof_options *options = &plan->options;
    const prof_format *format = plan->format;
    struct intake *output = &plan->output;
    output->holds = format ? format->holds : PROF_HOLDS_ALL;
    output->holds |= options->annotate ? PROF_HOLDS_FRAME_TYPES : 0;
    output->holds &= options->no_times ? ~(uint32_t)PROF_HOLDS_TIMES : PROF_HOLDS_ALL;
    output->kinds = options->kinds;

    byte_vec *labels = &plan->output_labels;
    add_labels(job, labels, span_of(format && format->labels ? format->labels : ""));
    if (!format || plan_has_flag(plan, PROF_FORMAT_FOR_PEOPLE))
        add_labels(job, labels, span_of(LABEL_IDLE));
    output->working_labels = options->gate ? LABEL_IDLE "," LABEL_SOURCE : LABEL_IDLE;
    if (plan_has_flag(plan, PROF_FORMAT_REPORT)) {
        output->holds |= options->change_rule == PROF_CHANGE_ART ? PROF_HOLDS_SIGNATURES : 0;
        add_labels(job, labels, span_of(options->by ? options->by : ""));
        add_labels(job, labels, span_of(options->slowest ? LABEL_THREAD : ""));
    }
    if (!(output->holds & PROF_HOLDS_LABELS))
        return;
    /* Without it, a comparison would be a profile with negative samples. */
    add_labels(job, labels, span_of(LABEL_BASE));
    add_labels(job, labels, span_of(options->labels ? options->labels : ""));
    bool archive = !format || plan_has_flag(plan, PROF_FORMAT_ARCHIVE);
    if (list_has(options->labels, span_of("all")) || (archive && !options->labels))
        output->label_origins = ALL_LABEL_ORIGINS;
    else if (!options->labels)
        output->label_origins = 1u << PROF_LABEL_OWN | 1u << PROF_LABEL_RECORDED;
}

static void plan_result(struct job *job, struct plan *plan)
{
    const prof_options *options = &plan->options;
    plan->result = plan->output;
    /* A gate needs what the report does, so that its verdict is the same whatever is written. */
    plan->result.holds |= options->gate ? PROF_HOLDS_FILES | PROF_HOLDS_TRUNCATION : 0;
    plan->result.holds |= options->change_rule == PROF_CHANGE_ART ? PROF_HOLDS_SIGNATURES : 0;
    add_labels(job, &plan->result_labels, span_of_bytes(&plan->output_labels));
    add_labels(job, &plan->result_labels, span_of(options->gate ? plan->output.working_labels : ""));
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
    bool wanted = list_has(options->roots, key) || (merging && list_has(plan->result.labels, key)) ||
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

static bool check_options(struct job *job, const struct plan *plan)
{
    const prof_options *options = &plan->options;
    if (options->tail && !options->leak)
        return job_fail(job, PROF_ERR_USAGE, "`tail` goes with `leak`");
    if (options->leak && options->kinds && !list_has(options->kinds, span_of("nativemem")))
        return job_fail(job, PROF_ERR_USAGE, "`leak` is for `kinds=nativemem`");
    if (plan_has_one_weight(plan) && !options->value && names_several(options->kinds))
        return job_fail(job, PROF_ERR_USAGE,
                        "%s holds one kind, and kinds are never added; choose one, or write pprof",
                        plan->format->name);
    return true;
}

bool plan_make(struct job *job, const prof_options *theirs, struct plan *plan)
{
    *plan = (struct plan){0};
    job->name = NULL; /* a mistake in the options is about no file */
    prof_options *options = &plan->options;
    if (!job_take_struct(job, options, sizeof *options, theirs) ||
        (options->format && !(plan->format = find_output_format(job, options->format))) ||
        !check_options(job, plan))
        return false;
    options->mark_truncated |= options->reverse && plan_has_flag(plan, PROF_FORMAT_UNREVERSES);
    if (options->leak && !options->kinds)
        options->kinds = "nativemem";
    plan->class_leaf =
        !options->no_class && (plan_has_one_weight(plan) || plan_has_flag(plan, PROF_FORMAT_FOR_PEOPLE));
    plan_output(job, plan);
    plan_result(job, plan);
    plan_reading(job, plan);
    if (!job_ok(job))
        return false;
    plan->output.labels = (const char *)plan->output_labels.items;
    plan->result.labels = (const char *)plan->result_labels.items;
    plan->reading.labels = (const char *)plan->reading_labels.items;
    plan->labels_idle =
        list_has(plan->result.labels, span_of(LABEL_IDLE)) && view_defeats_idle_rules(options);
    plan_set_merging(plan, false);
    return true;
}

bool plan_for_output(struct job *job, const prof_options *theirs, prof_output output, struct plan *plan)
{
    prof_options options;
    *plan = (struct plan){0};
    if (!job_take_struct(job, &options, sizeof options, theirs))
        return false;
    if (output.medium == PROF_PATH) {
        options.output = output.name;
        options.format = options.format ? options.format : output.name;
    }
    if (!options.format)
        return job_fail(job, PROF_ERR_USAGE, "an output that is no file needs `format`");
    if (!plan_make(job, &options, plan))
        return false;
    job->name = output.name;
    if (output.medium == PROF_DESCRIPTOR) {
        snprintf(plan->descriptor_path, sizeof plan->descriptor_path, "/dev/fd/%d", output.descriptor);
        plan->options.output = plan->descriptor_path;
    }
    return true;
}

void plan_set_merging(struct plan *plan, bool merging)
{
    bool usual_labels = plan->result.label_origins && plan->result.label_origins != ALL_LABEL_ORIGINS;
    plan->reading.pool_for_thread = plan->result.pool_for_thread = merging && usual_labels;
    plan->source_label = wants_source_label(plan, merging);
}

bool plan_keep_sides(struct job *job, struct plan *plan)
{
    add_labels(job, &plan->result_labels, span_of(LABEL_BASE));
    plan->result.labels = (const char *)plan->result_labels.items;
    return job_ok(job);
}

void plan_free(struct plan *plan)
{
    vec_free(&plan->reading_labels);
    vec_free(&plan->result_labels);
    vec_free(&plan->output_labels);
}
