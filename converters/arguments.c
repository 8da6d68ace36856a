/* The command's flags: one table, from which both the parser and --help come. */
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"

enum { FIRST_LONG_CODE = 256 };

static void *or_exit(void *block)
{
    if (block)
        return block;
    say("out of memory");
    exit(EXIT_BAD_INPUT);
}

/* Takes K, M, G and T for powers of 1024. */
static uint64_t parse_number(const struct flag *flag, const char *value, uint64_t most)
{
    static const char multiples[] = "KMGT";
    char *end;
    errno = 0;
    uint64_t number = strtoull(value, &end, 10);
    const char *multiple = *end ? strchr(multiples, *end) : NULL;
    int shift = multiple ? 10 * (int)(multiple - multiples + 1) : 0;
    if (errno || *value < '0' || *value > '9' || end[multiple != NULL] || number > most >> shift)
        fail_usage("--%s takes a whole number up to %llu, not '%s'", flag->name, (unsigned long long)most,
                   value);
    return number << shift;
}

static double parse_percentage(const struct flag *flag, const char *value)
{
    char *end;
    double percentage = strtod(value, &end);
    if (end == value || end[*end == '%'] || !(percentage >= 0 && percentage <= 100))
        fail_usage("--%s takes a percentage from 0 to 100, not '%s'", flag->name, value);
    return percentage;
}

/* A flag that is given again adds to its value. */
static const char *joined(struct command *command, const char *old, const char *value,
                          enum argument_type type)
{
    char *both;
    if (!old)
        return value;
    int length =
        type == LIST ? asprintf(&both, "%s,%s", old, value) : asprintf(&both, "(?:%s)|(?:%s)", old, value);
    command->joined = or_exit(realloc(command->joined, (command->joined_count + 1) * sizeof(char *)));
    return command->joined[command->joined_count++] = or_exit(length < 0 ? NULL : both);
}

static void add_kind(struct command *command, const struct flag *flag, const char *value)
{
    command->options.kinds = joined(command, command->options.kinds,
                                    value                            ? value
                                    : strcmp(flag->name, "cpu-time") ? flag->name
                                                                     : "cpu",
                                    LIST);
}

static void add_where(struct command *command, const struct flag *flag, const char *value)
{
    size_t count = 0;
    while (command->where && command->where[count])
        count++;
    command->where = or_exit(realloc(command->where, (count + 2) * sizeof *command->where));
    command->where[count] = value;
    command->where[count + 1] = NULL;
    command->options.where = command->where;
}

static void set_weight(struct command *command, const struct flag *flag, const char *value)
{
    command->options.weight = strcmp(flag->name, "total") == 0 ? PROF_WEIGHT_TOTAL : PROF_WEIGHT_COUNT;
}

static void set_names(struct command *command, const struct flag *flag, const char *value)
{
    command->options.names = strcmp(flag->name, "norm") == 0 ? PROF_NAMES_STABLE : PROF_NAMES_RAW;
}

static void set_threads(struct command *command, const struct flag *flag, const char *value)
{
    prof_context_set_threads(command->context, (unsigned)parse_number(flag, value, UINT16_MAX));
}

static void set_quiet(struct command *command, const struct flag *flag, const char *value)
{
    command->quiet = true;
}

static void set_compares(struct command *command, const struct flag *flag, const char *value)
{
    command->compares = true;
}

static void set_top_k(struct command *command, const struct flag *flag, const char *value)
{
    command->options.top_k = parse_percentage(flag, value);
    if (command->options.top_k == 0)
        fail_usage("--top-k takes a percentage above 0");
}

static void set_gate(struct command *command, const struct flag *flag, const char *value)
{
    command->options.gate = true;
    command->options.max_change = parse_percentage(flag, value);
}

static void set_change_rule(struct command *command, const struct flag *flag, const char *value)
{
    if (strcmp(value, "share") != 0 && strcmp(value, "art") != 0)
        fail_usage("--change-rule takes share or art, not '%s'", value);
    command->options.change_rule = strcmp(value, "art") == 0 ? PROF_CHANGE_ART : PROF_CHANGE_SHARE;
}

static void set_limit(struct command *command, const struct flag *flag, const char *value)
{
    size_t length = strcspn(value, "=");
    const char *name;
    for (prof_limit limit = 0; value[length] && (name = prof_limit_name(limit)); limit++) {
        if (strlen(name) == length && strncmp(name, value, length) == 0) {
            prof_context_set_limit(command->context, limit,
                                   parse_number(flag, value + length + 1, UINT64_MAX));
            return;
        }
    }
    fail_usage("--limit takes NAME=N with a name that --help lists, not '%s'", value);
}

static void add_rules(struct command *command, const struct flag *flag, const char *value)
{
    prof_error error;
    if (prof_context_add_rules(command->context, prof_input_path(value), &error) != PROF_OK) {
        report_error(&error);
        exit(EXIT_BAD_INPUT);
    }
}

static void show_help(struct command *command, const struct flag *flag, const char *value)
{
    print_help(command->context, stdout);
    exit(fflush(stdout) ? EXIT_BAD_INPUT : EXIT_DONE);
}

static void show_version(struct command *command, const struct flag *flag, const char *value)
{
    printf("prof-convert %s\n", prof_version());
    exit(EXIT_DONE);
}

static void refuse(struct command *command, const struct flag *flag, const char *value)
{
    fail_usage("--%s is a flag of jfrconv that prof-convert does not take", flag->name);
}

#define OPTION(type, field) type, offsetof(prof_options, field), NULL
#define DO(action) ACTION, 0, action
#define SECTION(title)                                                                                       \
    {                                                                                                        \
        title, 0, NULL, NULL, HEADING, 0, NULL                                                               \
    }

/* clang-format off */
const struct flag flags[] = {
    SECTION("Output"),
    {"output", 'o', "FORMAT", "the output's format, where its name does not say", OPTION(TEXT, format)},
    {"force", 'f', NULL, "replace an existing file (never someone's recording)", OPTION(SWITCH, replace)},
    {"labels", 0, "LIST", "the labels to keep, or all, or none", OPTION(LIST, labels)},
    {"no-times", 0, NULL, "sum equal samples where each one's time could be kept", OPTION(SWITCH, no_times)},
    {"annotate", 0, NULL, "suffixes such as _[j] in collapsed output", OPTION(SWITCH, annotate)},

    SECTION("Kind and weight"),
    {"kind", 0, "KIND", "keep this kind; may be repeated", DO(add_kind)},
    {"cpu", 0, NULL, "--kind cpu; likewise --wall --alloc --live --lock\n--nativemem --nativelock --trace", DO(add_kind)},
    {"cpu-time", 0, NULL, NULL, DO(add_kind)},
    {"wall", 0, NULL, NULL, DO(add_kind)},
    {"alloc", 0, NULL, NULL, DO(add_kind)},
    {"live", 0, NULL, NULL, DO(add_kind)},
    {"lock", 0, NULL, NULL, DO(add_kind)},
    {"nativemem", 0, NULL, NULL, DO(add_kind)},
    {"nativelock", 0, NULL, NULL, DO(add_kind)},
    {"trace", 0, NULL, NULL, DO(add_kind)},
    {"total", 0, NULL, "weigh by bytes or nanoseconds", DO(set_weight)},
    {"count", 0, NULL, "weigh by the number of samples", DO(set_weight)},
    {"value", 0, "COLUMN", "weigh by this column, such as alloc_space", OPTION(TEXT, value)},
    {"raw-weights", 0, NULL, "add up what the events state, and estimate nothing", OPTION(SWITCH, raw_weights)},
    {"as", 0, "KIND", "what an input that does not say so measures", OPTION(TEXT, as_kind)},

    SECTION("Filters (a PATTERN is a regular expression for a whole name)"),
    {"include", 'I', "PATTERN", "keep stacks with a matching frame", OPTION(PATTERNS, include)},
    {"exclude", 'X', "PATTERN", "drop stacks with a matching frame", OPTION(PATTERNS, exclude)},
    {"where", 0, "LABEL=PATTERN", "keep samples with a matching label; may be repeated", DO(add_where)},
    {"state", 's', "LIST", "keep these thread states, or on-cpu, or off-cpu", OPTION(LIST, states)},
    {"no-idle", 0, NULL, "drop threads that wait for work", OPTION(SWITCH, no_idle)},
    {"from", 0, "TIME", "ms from the start (negative: the end), or HH:MM:SS", OPTION(TEXT, from)},
    {"to", 0, "TIME", "the last moment to keep", OPTION(TEXT, to)},
    {"leak", 0, NULL, "keep only native memory that was never freed", OPTION(SWITCH, leak)},
    {"tail", 0, "SHARE", "the last share of time that --leak ignores (10%)", OPTION(TEXT, tail)},

    SECTION("Names and stacks"),
    {"raw-names", 0, NULL, "leave names as recorded", DO(set_names)},
    {"norm", 0, NULL, "make names stable, in any output", DO(set_names)},
    {"lines", 0, NULL, "add :LINE to names", OPTION(SWITCH, lines)},
    {"bci", 0, NULL, "add @INDEX, the bytecode index, to names", OPTION(SWITCH, bci)},
    {"simple", 0, NULL, "leave out Java packages", OPTION(SWITCH, simple)},
    {"dot", 0, NULL, "write Java packages with dots", OPTION(SWITCH, dot)},
    {"no-class", 0, NULL, "no allocated or locked class as a leaf frame", OPTION(SWITCH, no_class)},
    {"no-hidden", 0, NULL, "no frames that the JVM marks as hidden", OPTION(SWITCH, no_hidden)},
    {"mark-truncated", 0, NULL, "hang truncated stacks under [truncated]", OPTION(SWITCH, mark_truncated)},
    {"threads", 't', NULL, "[NAME tid=ID] as a root frame", OPTION(SWITCH, thread_roots)},
    {"root", 0, "LABEL", "the label's value as a root frame: source, pool, ...", OPTION(LIST, roots)},
    {"focus", 0, "PATTERN", "start stacks at the first matching frame", OPTION(PATTERNS, focus)},
    {"hide", 0, "PATTERN", "drop matching frames, but keep their samples", OPTION(PATTERNS, hide)},
    {"skip", 0, "N", "drop N frames at the root", OPTION(NUMBER, skip)},
    {"depth", 0, "N", "keep the N frames nearest the leaf", OPTION(NUMBER, depth)},
    {"minwidth", 0, "PERCENT", "fold narrower frames into their callers", OPTION(PERCENTAGE, min_width)},
    {"reverse", 'r', NULL, "merge stacks from the leaf", OPTION(SWITCH, reverse)},

    SECTION("Report"),
    {"rows", 0, "N", "the rows in each table (15; in JSON, all)", OPTION(NUMBER, rows)},
    {"peek", 0, "PATTERN", "the callers and callees of matching functions", OPTION(TEXT, peek)},
    {"top-k", 0, "PERCENT", "the hot set: the functions that make up this share\n(90 when comparing); with --depth, the stacks", DO(set_top_k)},
    {"app", 0, "PATTERN", "the frames that are your own code", OPTION(PATTERNS, app)},
    {"by", 0, "LABEL", "a table by this label's values", OPTION(TEXT, by)},
    {"slowest", 0, "N", "the N longest single events", OPTION(NUMBER, slowest)},
    {"keep-idle", 0, NULL, "count a wall profile's idle threads too", OPTION(SWITCH, keep_idle)},

    SECTION("Comparing"),
    {"diff", 0, NULL, "compare BASE with NEW, each a file or a directory", DO(set_compares)},
    {"max-change", 0, "PERCENT", "exit with 3 if the hot set changed by more", DO(set_gate)},
    {"change-rule", 0, "RULE", "share: what its members gained (the default);\nart: how many of them are new, as Android counts", DO(set_change_rule)},
    {"base-from", 0, "TIME", "with one input: where the span to compare with starts", OPTION(TEXT, base_from)},
    {"base-to", 0, "TIME", "where that span ends", OPTION(TEXT, base_to)},
    {"no-scale", 0, NULL, "compare weights as they are, not shares of the total", OPTION(SWITCH, no_scale)},
    {"keep-hidden", 0, NULL, "keep the frames that the JVM marks as hidden", OPTION(SWITCH, keep_hidden)},

    SECTION("A recording's events"),
    {"events", 0, "LIST", "work on these event types: names, globs or all;\n-NAME leaves out", OPTION(LIST, events)},
    {"keep-secrets", 0, NULL, "also the environment, properties and command lines", OPTION(SWITCH, keep_secrets)},

    SECTION("Flame graph"),
    {"title", 0, "TEXT", "the page's title (default: the input's name)", OPTION(TEXT, title)},
    {"highlight", 0, "PATTERN", "open with matching frames marked", OPTION(TEXT, highlight)},
    {"inverted", 'i', NULL, "flip the direction of drawing", OPTION(SWITCH, inverted)},

    SECTION("Input and running"),
    {"input-format", 0, "FORMAT", "read inputs as this format, whatever they look like", OPTION(TEXT, input_format)},
    {"strict", 0, NULL, "an unfinished input is an error", OPTION(SWITCH, strict)},
    {"salvage", 0, NULL, "step over damage, and say what was lost", OPTION(SWITCH, salvage)},
    {"rules", 0, "FILE", "add name rules, idle rules and JFR events (YAML)", DO(add_rules)},
    {"limit", 0, "NAME=N", "change a limit; N may end in K, M, G or T", DO(set_limit)},
    {"jobs", 'j', "N", "work on N threads (default: one for each CPU)", DO(set_threads)},
    {"quiet", 'q', NULL, "no closing line and no progress bar; warnings stay", DO(set_quiet)},
    {"help", 'h', NULL, "print this", DO(show_help)},
    {"version", 'v', NULL, "print the version", DO(show_version)},

    {"classify", 0, NULL, NULL, DO(refuse)},
    {"grain", 0, "X", NULL, DO(refuse)},
    {"latency", 0, "X", NULL, DO(refuse)},
    {"tag", 0, "X", NULL, DO(refuse)},
    {"tree", 0, NULL, NULL, DO(refuse)},
    {0},
};
/* clang-format on */

enum { FLAG_COUNT = sizeof flags / sizeof *flags };

static void apply(struct command *command, const struct flag *flag, const char *value)
{
    void *field = (char *)&command->options + flag->offset;
    if (flag->type == SWITCH)
        *(bool *)field = true;
    else if (flag->type == TEXT)
        *(const char **)field = value;
    else if (flag->type == LIST || flag->type == PATTERNS)
        *(const char **)field = joined(command, *(const char **)field, value, flag->type);
    else if (flag->type == NUMBER)
        *(uint32_t *)field = (uint32_t)parse_number(flag, value, UINT32_MAX);
    else if (flag->type == PERCENTAGE)
        *(double *)field = parse_percentage(flag, value);
    else
        flag->act(command, flag, value);
}

static int code_of(const struct flag *flag)
{
    return flag->letter ? flag->letter : FIRST_LONG_CODE + (int)(flag - flags);
}

void parse_arguments(struct command *command, int argc, char **argv)
{
    struct option longs[FLAG_COUNT] = {{0}}, *next_long = longs;
    char shorts[2 * FLAG_COUNT] = ":", *next_short = shorts + 1;
    for (const struct flag *flag = flags; flag->name; flag++) {
        if (flag->type != HEADING)
            *next_long++ = (struct option){flag->name, flag->value_name ? required_argument : no_argument,
                                           NULL, code_of(flag)};
        if (flag->letter)
            *next_short++ = flag->letter;
        if (flag->letter && flag->value_name)
            *next_short++ = ':';
    }
    for (int code; (code = getopt_long(argc, argv, shorts, longs, NULL)) != -1;) {
        if (code == ':')
            fail_usage("%s needs a value", argv[optind - 1]);
        if (code == '?' && optopt > 0 && optopt < FIRST_LONG_CODE && strncmp(argv[optind - 1], "--", 2) != 0)
            fail_usage("unknown flag -%c; --help lists the flags", optopt);
        if (code == '?')
            fail_usage("unknown flag %s; --help lists the flags", argv[optind - 1]);
        const struct flag *flag = flags;
        while (code_of(flag) != code)
            flag++;
        apply(command, flag, optarg);
    }
    command->files = argv + optind;
    command->file_count = (size_t)(argc - optind);
}
