/* Options by name: one table serves the command's flags and manual, other languages' keywords, and messages.
 */
#include <inttypes.h>
#include <stdio.h>

#include "core/context.h"
#include "core/text.h"
#include "io/decimal.h"

/* Options that the library made, and that own their text. */
struct owned_options {
    prof_options options;
    prof_context *context;
    struct arena text;
    VEC(const char *) conditions; /* with room for a NULL after the last */
};

struct row {
    prof_option option;
    size_t offset;       /* of the field in prof_options */
    const char *choices; /* for PROF_OPTION_CHOICE: a list of the enum's names, in its order */
    /* For an option that is more than its field. */
    bool (*set)(struct job *job, struct owned_options *owned, const char *value);
};

/* Takes K, M, G and T for powers of 1024. */
static bool parse_number(struct job *job, const char *name, const char *value, uint64_t most,
                         uint64_t *number)
{
    static const char multiples[] = "KMGT";
    size_t digits = strspn(value, "0123456789");
    const char *multiple = value[digits] ? strchr(multiples, value[digits]) : NULL;
    int shift = multiple ? 10 * (int)(multiple - multiples + 1) : 0;
    bool sound = digits && !value[digits + (multiple != NULL)];
    *number = 0;
    for (size_t i = 0; i < digits; i++)
        sound &= !__builtin_mul_overflow(*number, 10, number) &&
                 !__builtin_add_overflow(*number, value[i] - '0', number);
    if (!sound || *number > most >> shift)
        return job_fail(job, PROF_ERR_USAGE, "`%s` takes a whole number up to %" PRIu64 ", not '%.100s'",
                        name, most, value);
    *number <<= shift;
    return true;
}

static bool parse_percentage(struct job *job, const char *name, const char *value, double *percentage)
{
    struct span text = span_of(value);
    text.length -= span_ends(text, "%");
    int64_t billionths;
    if (!decimal_parse(text, 9, &billionths) || billionths < 0 || billionths > 100000000000)
        return job_fail(job, PROF_ERR_USAGE, "`%s` takes a percentage from 0 to 100, not '%.100s'", name,
                        value);
    *percentage = (double)billionths / 1e9;
    return true;
}

static bool parse_choice(struct job *job, const char *name, const char *choices, const char *value,
                         int *choice)
{
    const char *rest = choices;
    struct span item;
    for (*choice = 0; list_next(&rest, &item); ++*choice)
        if (span_is(item, value))
            return true;
    const char *last = strrchr(choices, ',');
    return job_fail(job, PROF_ERR_USAGE, "`%s` takes %.*s or%s, not '%.100s'", name, (int)(last - choices),
                    choices, last + 1, value);
}

static bool set_top_k(struct job *job, struct owned_options *owned, const char *value)
{
    return parse_percentage(job, "top_k", value, &owned->options.top_k) &&
           (owned->options.top_k > 0 || job_fail(job, PROF_ERR_USAGE, "`top_k` takes a percentage above 0"));
}

static bool set_max_change(struct job *job, struct owned_options *owned, const char *value)
{
    return owned->options.gate = parse_percentage(job, "max_change", value, &owned->options.max_change);
}

static bool add_condition(struct job *job, struct owned_options *owned, const char *value)
{
    const char *copy = arena_copy(job, &owned->text, value, strlen(value));
    if (!copy || !vec_reserve(job, &owned->conditions, 2))
        return false;
    owned->conditions.items[owned->conditions.count++] = copy;
    owned->conditions.items[owned->conditions.count] = NULL;
    owned->options.where = owned->conditions.items;
    return true;
}

static bool add_rules(struct job *job, struct owned_options *owned, const char *value)
{
    return prof_context_add_rules(owned->context, prof_input_path(value), &job->error) == PROF_OK;
}

static bool set_limit(struct job *job, struct owned_options *owned, const char *value)
{
    struct span name = {value, strcspn(value, "=")};
    char names[200] = "";
    for (prof_limit limit = 0; prof_limit_name(limit); limit++) {
        uint64_t number;
        list_append(names, sizeof names, span_of(prof_limit_name(limit)));
        if (!value[name.length] || !span_is(name, prof_limit_name(limit)))
            continue;
        if (parse_number(job, "limit", value + name.length + 1, UINT64_MAX, &number))
            prof_context_set_limit(owned->context, limit, number);
        return job_ok(job);
    }
    return job_fail(job, PROF_ERR_USAGE, "`limit` takes NAME=N, not '%.100s'; the limits are %s", value,
                    names);
}

static bool set_jobs(struct job *job, struct owned_options *owned, const char *value)
{
    uint64_t threads;
    if (parse_number(job, "jobs", value, UINT16_MAX, &threads))
        prof_context_set_threads(owned->context, (unsigned)threads);
    return job_ok(job);
}

/* clang-format off */
#define HEADING(title) {{.type = PROF_OPTION_HEADING, .help = (title)}}
#define FIELD(type, field, flag, letter, value_name, help) \
    {{#field, flag, value_name, NULL, help, PROF_OPTION_##type, letter}, offsetof(prof_options, field)}
#define SWITCH(field, flag, letter, help) FIELD(SWITCH, field, flag, letter, NULL, help)
#define CHOICE(field, choices, flag, value_name, preset, help) \
    {{#field, flag, value_name, preset, help, PROF_OPTION_CHOICE}, offsetof(prof_options, field), choices}
#define KIND(flag, kind, help) {{"kinds", flag, NULL, kind, help, PROF_OPTION_LIST}, offsetof(prof_options, kinds)}
#define CALL(type, name, set, flag, letter, value_name, help) \
    {{name, flag, value_name, NULL, help, PROF_OPTION_##type, letter}, 0, NULL, set}
#define WEIGHTS "auto, count, total"
#define NAMES "auto, raw, stable"

static const struct row table[] = {
    HEADING("Output"),
    FIELD(TEXT, format, "output", 'o', "FORMAT", "the output's format, where its name does not say"),
    SWITCH(replace, "force", 'f', "replace an existing file (never an original profile)"),
    FIELD(LIST, labels, "labels", 0, "LIST", "the labels to keep, or all, or none"),
    SWITCH(no_times, "no-times", 0, "sum equal samples where each one's time could be kept"),
    SWITCH(annotate, "annotate", 0, "suffixes such as _[j] in collapsed output"),

    HEADING("Kind and weight"),
    FIELD(LIST, kinds, "kind", 0, "KIND", "keep this kind; may be repeated"),
    KIND("cpu", "cpu", "--kind cpu; likewise --wall --native --alloc --live\n"
                       "--nativemem --lock --wait --nativelock --pinned\n--trace --io --exception --off-cpu"),
    KIND("cpu-time", "cpu", NULL),
    KIND("wall", "wall", NULL),
    KIND("native", "native", NULL),
    KIND("alloc", "alloc", NULL),
    KIND("live", "live", NULL),
    KIND("nativemem", "nativemem", NULL),
    KIND("lock", "lock", NULL),
    KIND("wait", "wait", NULL),
    KIND("nativelock", "nativelock", NULL),
    KIND("pinned", "pinned", NULL),
    KIND("trace", "trace", NULL),
    KIND("io", "io", NULL),
    KIND("exception", "exception", NULL),
    KIND("off-cpu", "off_cpu", NULL),
    CHOICE(weight, WEIGHTS, "total", NULL, "total", "weigh by bytes or nanoseconds"),
    CHOICE(weight, WEIGHTS, "count", NULL, "count", "weigh by the number of samples"),
    FIELD(TEXT, value, "value", 0, "COLUMN", "weigh by this column, such as alloc_space"),
    SWITCH(raw_weights, "raw-weights", 0, "add up what the events state, and estimate nothing"),
    FIELD(TEXT, as_kind, "as", 0, "KIND", "what an input that does not say so measures"),

    HEADING("Filters (a PATTERN is a regular expression for a whole name)"),
    FIELD(PATTERNS, include, "include", 'I', "PATTERN", "keep stacks with a matching frame"),
    FIELD(PATTERNS, exclude, "exclude", 'X', "PATTERN", "drop stacks with a matching frame"),
    CALL(PAIRS, "where", add_condition, "where", 0, "LABEL=PATTERN", "keep samples with a matching label; may be repeated"),
    FIELD(LIST, states, "state", 's', "LIST", "keep these thread states, or on-cpu, or off-cpu"),
    SWITCH(no_idle, "no-idle", 0, "drop threads that wait for work"),
    FIELD(TEXT, from, "from", 0, "TIME", "5s or 250ms from the start (negative: the end),\nor a clock time"),
    FIELD(TEXT, to, "to", 0, "TIME", "the last moment to keep"),
    SWITCH(leak, "leak", 0, "keep only native memory that was never freed"),
    FIELD(TEXT, tail, "tail", 0, "SHARE", "the last share of time that --leak ignores (10%)"),

    HEADING("Names and stacks"),
    CHOICE(names, NAMES, "raw-names", NULL, "raw", "leave names as recorded"),
    CHOICE(names, NAMES, "norm", NULL, "stable", "make names stable, in any output"),
    SWITCH(lines, "lines", 0, "add :LINE to names"),
    SWITCH(bci, "bci", 0, "add @INDEX, the bytecode index, to names"),
    SWITCH(simple, "simple", 0, "leave out Java packages"),
    SWITCH(dot, "dot", 0, "write Java packages with dots"),
    SWITCH(no_class, "no-class", 0, "no allocated or locked class as a leaf frame"),
    SWITCH(no_hidden, "no-hidden", 0, "no frames that the JVM marks as hidden"),
    SWITCH(mark_truncated, "mark-truncated", 0, "hang truncated stacks under [truncated]"),
    SWITCH(thread_roots, "threads", 't', "[NAME tid=ID] as a root frame"),
    FIELD(LIST, roots, "root", 0, "LABEL", "the label's value as a root frame: source, pool, ..."),
    FIELD(PATTERNS, focus, "focus", 0, "PATTERN", "start stacks at the first matching frame"),
    FIELD(PATTERNS, hide, "hide", 0, "PATTERN", "drop matching frames, but keep their samples"),
    FIELD(NUMBER, skip, "skip", 0, "N", "drop N frames at the root"),
    FIELD(NUMBER, depth, "depth", 0, "N", "keep the N frames nearest the leaf"),
    FIELD(PERCENTAGE, min_width, "minwidth", 0, "PERCENT", "fold narrower frames into their callers"),
    SWITCH(reverse, "reverse", 'r', "merge stacks from the leaf"),

    HEADING("Report"),
    FIELD(NUMBER, rows, "rows", 0, "N", "the rows in each table (in JSON, all by default)"),
    FIELD(TEXT, peek, "peek", 0, "PATTERN", "the callers and callees of matching functions"),
    FIELD(PATTERNS, app, "app", 0, "PATTERN", "the frames that are your own code"),
    FIELD(TEXT, by, "by", 0, "LABEL", "a table by this label's values"),
    FIELD(NUMBER, slowest, "slowest", 0, "N", "the N longest single events"),
    CALL(PERCENTAGE, "top_k", set_top_k, "top-k", 0, "PERCENT",
         "the hot set: the functions that make up this share\n(90 when comparing); with --depth, the stacks"),
    SWITCH(keep_idle, "keep-idle", 0, "count idle threads too"),

    HEADING("Comparing, with --diff"),
    CALL(PERCENTAGE, "max_change", set_max_change, "max-change", 0, "PERCENT", "exit with 3 if the profile changed by more"),
    CHOICE(change_rule, "share, art", "change-rule", "RULE", NULL,
           "share: what functions gained (the default);\nart: how many hot ones are new, as Android counts"),
    FIELD(TEXT, base_from, "base-from", 0, "TIME", "with one input: where the span to compare with starts"),
    FIELD(TEXT, base_to, "base-to", 0, "TIME", "where that span ends"),
    SWITCH(no_scale, "no-scale", 0, "compare weights as they are, not shares of the total"),
    SWITCH(keep_hidden, "keep-hidden", 0, "keep the frames that the JVM marks as hidden"),

    HEADING("A recording's events"),
    FIELD(LIST, events, "events", 0, "LIST", "work on these event types: names, globs or all;\n-NAME leaves out"),
    SWITCH(keep_secrets, "keep-secrets", 0, "also the environment, properties and command lines"),

    HEADING("Flame graph"),
    FIELD(TEXT, title, "title", 0, "TEXT", "the title (default: the input's name)"),
    FIELD(TEXT, highlight, "highlight", 0, "PATTERN", "mark the frames that match"),
    SWITCH(inverted, "inverted", 'i', "flip the direction of drawing"),

    HEADING("Input and running"),
    FIELD(TEXT, input_format, "input-format", 0, "FORMAT", "read inputs as this format, whatever they look like"),
    SWITCH(strict, "strict", 0, "an unfinished input is an error"),
    SWITCH(salvage, "salvage", 0, "step over damage, and say what was lost"),
    CALL(TEXT, "rules", add_rules, "rules", 0, "FILE", "add rules for names, frames and JFR events (YAML)"),
    CALL(PAIRS, "limit", set_limit, "limit", 0, "NAME=N", "change a limit; N may end in K, M, G or T"),
    CALL(NUMBER, "jobs", set_jobs, "jobs", 'j', "N", "work on N threads (default: one for each CPU)"),

    /* The command takes these two from its terminal. */
    FIELD(NUMBER, width, NULL, 0, "N", "the columns that text must fit in"),
    SWITCH(color, NULL, 0, "text may have ANSI colours"),
};
/* clang-format on */

const prof_option *prof_option_at(size_t index)
{
    return index < COUNT_OF(table) ? &table[index].option : NULL;
}

/* The row that has this name and this preset, or else the first that has the name. NULL if there is none. */
static const struct row *find_row(struct span name, struct span preset)
{
    const struct row *first = NULL;
    for (const struct row *row = table; row < table + COUNT_OF(table); row++) {
        if (!row->option.name || !span_is(name, row->option.name))
            continue;
        if (row->option.preset && span_is(preset, row->option.preset))
            return row;
        first = first ? first : row;
    }
    return first;
}

prof_options *prof_options_new(prof_context *context)
{
    struct job job;
    job_init(&job, context, NULL);
    struct owned_options *owned = mem_new(&job, 1, sizeof *owned);
    if (!owned)
        return NULL;
    owned->options.size = sizeof owned->options;
    owned->context = context;
    context_hold(context);
    return &owned->options;
}

void prof_options_free(prof_options *options)
{
    struct owned_options *owned = (struct owned_options *)options;
    if (!owned)
        return;
    prof_context *context = owned->context;
    arena_free(&owned->text);
    vec_free(&owned->conditions);
    mem_free(owned);
    context_release(context);
}

/* A list or a pattern that is set again gains an item or an alternative. */
static void set_text(struct job *job, struct owned_options *owned, prof_option_type type, const char **field,
                     const char *value)
{
    byte_vec text = {0};
    if (*field && type == PROF_OPTION_LIST)
        bytes_printf(job, &text, "%s,%s", *field, value);
    else if (*field && type == PROF_OPTION_PATTERNS)
        bytes_printf(job, &text, "(?:%s)|(?:%s)", *field, value);
    else
        bytes_add(job, &text, span_of(value));
    const char *copy =
        job_ok(job) ? arena_copy(job, &owned->text, span_of_bytes(&text).text, text.count) : NULL;
    *field = copy ? copy : *field;
    vec_free(&text);
}

static void set_field(struct job *job, struct owned_options *owned, const struct row *row, const char *value)
{
    const char *name = row->option.name;
    void *field = (char *)&owned->options + row->offset;
    uint64_t number;
    int choice;
    switch (row->option.type) {
    case PROF_OPTION_SWITCH:
        if (parse_choice(job, name, "false, true", value, &choice))
            *(bool *)field = choice;
        break;
    case PROF_OPTION_CHOICE:
        if (parse_choice(job, name, row->choices, value, &choice))
            *(int *)field = choice;
        break;
    case PROF_OPTION_NUMBER:
        if (parse_number(job, name, value, UINT32_MAX, &number))
            *(uint32_t *)field = (uint32_t)number;
        break;
    case PROF_OPTION_PERCENTAGE:
        parse_percentage(job, name, value, field);
        break;
    default:
        set_text(job, owned, row->option.type, field, value);
    }
}

prof_status prof_options_set(prof_options *options, const char *name, const char *value, prof_error *error)
{
    struct owned_options *owned = (struct owned_options *)options;
    struct job job;
    job_init(&job, owned->context, NULL);
    const struct row *row = find_row(span_of(name), span_of(""));
    if (!row)
        job_fail(&job, PROF_ERR_USAGE, "there is no option '%.100s'", name);
    else if (row->set)
        row->set(&job, owned, value);
    else
        set_field(&job, owned, row, value);
    return job_finish(&job, error);
}

/* Turns "`salvage`" into "--salvage", "`kinds=wait`" into "--wait", and "`roots=pool`" into "--root pool". */
static void spell_as_flags(char *message, size_t size)
{
    char rest[sizeof(prof_error){0}.message];
    for (char *open = message, *close; (open = strchr(open, '`')) && (close = strchr(open + 1, '`'));
         open++) {
        struct span name = {open + 1, strcspn(open + 1, "=`")};
        const char *value_start = MIN(name.text + name.length + 1, close);
        struct span value = {value_start, (size_t)(close - value_start)};
        const struct row *row = find_row(name, value);
        if (!row || !row->option.flag)
            continue;
        value.length = row->option.preset ? 0 : value.length;
        snprintf(rest, sizeof rest, "--%s%s%.*s%s", row->option.flag, value.length ? " " : "",
                 (int)value.length, value.text, close + 1);
        snprintf(open, size - (size_t)(open - message), "%s", rest);
    }
}

void prof_context_name_flags(prof_context *context)
{
    context->spell_options = spell_as_flags;
}
