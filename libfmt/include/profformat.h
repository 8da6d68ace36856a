/*
 * libprofformat: reads and writes profiles through one sample model.
 * SPDX-License-Identifier: Apache-2.0
 *
 * Errors. A call that can fail returns a prof_status and, if its last argument is not NULL, fills that
 * prof_error. The library never prints, exits or aborts, and has no global state.
 *
 * Threads. Once set up, a context can be shared by any number of threads. A profile can be read by several
 * threads at once, or changed by one. Callbacks run on the thread that made the call.
 *
 * Growth. A struct that starts with `size` can gain fields at its end. Set `size` to its sizeof and zero what
 * you do not use: zero always means the default. Other structs never change.
 */
#ifndef PROFFORMAT_H
#define PROFFORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PROF_API __attribute__((visibility("default")))

/* The version of this header. */
#define PROF_VERSION_MAJOR 0
#define PROF_VERSION_MINOR 2
#define PROF_VERSION_PATCH 0

/* The version of the library that is linked, as "major.minor.patch". */
PROF_API const char *prof_version(void);
/* The optional features that it was built with and without, as "+archives +json -xml". */
PROF_API const char *prof_features(void);

/* ---- Errors ---- */

typedef enum prof_status {
    PROF_OK = 0,
    PROF_ERR_USAGE,       /* a bad argument or option */
    PROF_ERR_IO,          /* a read or write failed */
    PROF_ERR_FORMAT,      /* the input is in no known format */
    PROF_ERR_CORRUPT,     /* the input breaks its format's rules */
    PROF_ERR_TRUNCATED,   /* the input ends early */
    PROF_ERR_UNSUPPORTED, /* a known format that is not read, or data that the output cannot hold */
    PROF_ERR_EMPTY,       /* no samples, or none of the kind asked for */
    PROF_ERR_EXISTS,      /* the output exists and may not be replaced */
    PROF_ERR_LIMIT,       /* a prof_limit was passed */
    PROF_ERR_MEMORY,      /* an allocation failed */
    PROF_ERR_OVERFLOW,    /* a sum does not fit in 64 bits */
    PROF_ERR_CANCELLED    /* the progress callback asked to stop */
} prof_status;

typedef struct prof_error {
    prof_status code;
    int64_t offset;     /* in the unpacked input, or -1 */
    int64_t line;       /* from 1, or 0 */
    char message[1024]; /* file, place and cause; UTF-8 without control characters */
} prof_error;

/* ---- Context: formats, rules, limits and callbacks ---- */

typedef struct prof_context prof_context;

/* Returns NULL when out of memory. A context and the objects made with it can be freed in any order. */
PROF_API prof_context *prof_context_new(void);
PROF_API void prof_context_free(prof_context *context);

/* How many threads a call may work on; 0 is one for each CPU. The default, 1, starts none. */
PROF_API void prof_context_set_threads(prof_context *context, unsigned threads);

typedef enum prof_limit {
    PROF_LIMIT_MEMORY,   /* bytes that the context and its profiles hold at one time */
    PROF_LIMIT_UNPACKED, /* bytes that one compressed input unpacks to */
    PROF_LIMIT_RATIO,    /* unpacked bytes for each packed byte, once past 32 MiB */
    PROF_LIMIT_NESTING,  /* levels of nesting in a file's structure */
    PROF_LIMIT_DEPTH,    /* frames in one stack */
    PROF_LIMIT_STRING,   /* bytes in one name */
    PROF_LIMIT_LINE,     /* bytes in one line of text */
    PROF_LIMIT_EXPANDED, /* records written for formats that have one for each sample */
    PROF_LIMIT_FRAMES    /* frames of all distinct stacks, for work that must spell out each stack */
} prof_limit;

/* A limit's name, such as "memory"; NULL past the last limit. */
PROF_API const char *prof_limit_name(prof_limit limit);
PROF_API uint64_t prof_context_limit(const prof_context *context, prof_limit limit);
PROF_API void prof_context_set_limit(prof_context *context, prof_limit limit, uint64_t value);

/* Receives what a user should be told although the call goes on. Without it, warnings are dropped. */
typedef void prof_warning_fn(void *user, const char *message);
PROF_API void prof_context_on_warning(prof_context *context, prof_warning_fn *callback, void *user);

/* Called about once a megabyte. `total` is 0 when unknown. Return false to cancel the call. */
typedef enum prof_stage { PROF_READING, PROF_WRITING } prof_stage;
typedef bool prof_progress_fn(void *user, prof_stage stage, uint64_t done, uint64_t total);
PROF_API void prof_context_on_progress(prof_context *context, prof_progress_fn *callback, void *user);

/* ---- Inputs and outputs ---- */

/* Returns the number of bytes put in `buffer`, 0 at the end, or -1 with errno set. */
typedef ptrdiff_t prof_read_fn(void *user, void *buffer, size_t size);
/* Takes all `size` bytes and returns true, or returns false with errno set. */
typedef bool prof_write_fn(void *user, const void *data, size_t size);

typedef enum prof_medium { PROF_PATH, PROF_DESCRIPTOR, PROF_MEMORY, PROF_CALLBACK } prof_medium;

/* Make one with the calls below. It borrows what it points to. */
typedef struct prof_input {
    prof_medium medium;
    int descriptor;
    const char *name; /* the path; for other media, what messages call the input */
    const void *data;
    size_t length;
    prof_read_fn *read;
    void *user;
} prof_input;

PROF_API prof_input prof_input_path(const char *path);     /* a file or a directory */
PROF_API prof_input prof_input_descriptor(int descriptor); /* read to its end, and left open */
PROF_API prof_input prof_input_memory(const void *data, size_t length);
PROF_API prof_input prof_input_callback(prof_read_fn *read, void *user);

/* Filled by a write that succeeds. Release `data` with free(). */
typedef struct prof_buffer {
    void *data;
    size_t length;
} prof_buffer;

typedef struct prof_output {
    prof_medium medium;
    int descriptor;
    const char *name;
    prof_buffer *buffer;
    prof_write_fn *write;
    void *user;
} prof_output;

PROF_API prof_output prof_output_path(const char *path); /* appears whole or not at all */
PROF_API prof_output prof_output_descriptor(int descriptor);
PROF_API prof_output prof_output_memory(prof_buffer *buffer);
PROF_API prof_output prof_output_callback(prof_write_fn *write, void *user);

/* Adds YAML rules (JFR events, names, idle stacks) to the built-in ones. On failure nothing is added. */
PROF_API prof_status prof_context_add_rules(prof_context *context, prof_input rules, prof_error *error);

/* ---- Options ---- */

typedef enum prof_names {
    PROF_NAMES_AUTO, /* stable, except for an archive format or one input going to its own format */
    PROF_NAMES_RAW,
    PROF_NAMES_STABLE
} prof_names;

typedef enum prof_weight { PROF_WEIGHT_AUTO, PROF_WEIGHT_COUNT, PROF_WEIGHT_TOTAL } prof_weight;

typedef enum prof_change_rule {
    PROF_CHANGE_SHARE, /* the points of share that functions gained with their callees, beyond noise */
    PROF_CHANGE_ART    /* Android's: the percentage of the new hot set's members that the old one lacks */
} prof_change_rule;

/*
 * Describes one conversion; pass the same options to each of its calls. NULL stands for all defaults.
 * Lists are comma-separated. Patterns are PCRE2 and must match a whole name.
 */
typedef struct prof_options {
    size_t size;

    /* Output. prof_read keeps only what `format` can use; with NULL it keeps everything, as recorded. */
    const char *format; /* "pb.gz", "collapsed", ...; in a write, NULL goes by the output's name */
    const char *output; /* the path that will be written, so that a directory search passes over that file */
    bool replace;       /* an existing file may be replaced, unless it is a profile that we did not write */
    bool annotate;      /* collapsed: suffixes such as _[j] */

    /* Input */
    const char *input_format; /* NULL goes by content */
    const char *as_kind;      /* what an input that does not say so measures */
    bool strict;              /* an unfinished input is an error */
    bool salvage;             /* step over damage, with a warning */
    bool no_times;            /* sum equal samples, even where each one's time could be kept */
    prof_names names;
    const char *labels; /* the labels to keep, or "all" or "none" */

    /* Weight */
    const char *kinds; /* the kinds to keep */
    const char *value; /* the name of the column to weigh by */
    prof_weight weight;

    /* Filters: which samples stay */
    const char *include;      /* keep stacks with a matching frame */
    const char *exclude;      /* drop stacks with a matching frame */
    const char *states;       /* thread states, each in any case and cut as short as you like */
    const char *const *where; /* "LABEL=PATTERN" items that must all hold; ends with NULL */
    const char *from, *to; /* "5s" or "250ms" from the start (negative: the end), Unix ms, or a clock time */
    bool no_idle;          /* drop threads that wait for work */
    bool leak;             /* keep only native memory that was never freed */
    const char *tail;      /* the last share of time that `leak` ignores; NULL is "10%" */

    /* Views: how stacks are shown */
    bool lines;          /* add ":LINE" to names */
    bool bci;            /* add "@INDEX" to names */
    bool simple;         /* leave out Java packages */
    bool dot;            /* write Java packages with dots */
    bool no_class;       /* no allocated or locked class as a leaf frame */
    bool no_hidden;      /* no frames that the JVM marks as hidden */
    bool mark_truncated; /* hang truncated stacks under the root "[truncated]" */
    bool thread_roots;   /* the root frame "[NAME tid=ID]" */
    bool reverse;        /* turn stacks over, so that they merge from the leaf */
    const char *roots;   /* labels whose values become root frames, outermost first */
    const char *focus;   /* start stacks at the first matching frame; drop those without one */
    const char *hide;    /* drop matching frames, but keep their samples */
    uint32_t skip;       /* drop this many frames at the root */
    uint32_t depth;      /* keep this many frames nearest the leaf */
    double min_width;    /* leave out frames below this percentage of the total */

    /* The flame graph */
    const char *title;
    const char *highlight;
    bool inverted;

    /* The report */
    bool color;       /* text may have ANSI colours */
    bool keep_idle;   /* count the idle threads of a wall profile, which reports and rankings set aside */
    uint32_t width;   /* the columns that text must fit in; 0 leaves names whole */
    uint32_t rows;    /* in each table; 0 is a screenful as text, and all as JSON */
    const char *peek; /* show the callers and callees of matching functions */
    double top_k;     /* the percentage that the hot set makes up; 0 is 90, and a report does not list it */

    /* Comparisons */
    bool no_scale;    /* compare weights as they are, not shares of each side's total */
    bool keep_hidden; /* prof_read_diff keeps the frames that the JVM marks as hidden */
    bool gate;        /* `max_change` is a limit */
    prof_change_rule change_rule;
    double max_change;               /* in points that functions gained; by Android's rule, in percent */
    const char *base_from, *base_to; /* with one input: the span that `from` and `to` are compared with */

    bool raw_weights; /* add up what a recording's events state, and estimate nothing */
    bool
        keep_secrets; /* with `events`: also the environment, properties, command lines and other processes */
    uint32_t slowest; /* the report lists this many of the longest single events */
    const char *by;   /* the report has a table by this label's values */
    const char *app;  /* the frames that are the user's own; NULL is those that the rules do not know */
    const char *events; /* work on these event types: names, globs or "all"; a leading '-' leaves out */
    /* How a shell would name the inputs, as in "prof-convert 'my app.jfr'". A finding adds its flags to this.
     */
    const char *command;
} prof_options;

/* clang-format off */
#ifdef __cplusplus
#define PROF_OPTIONS_INIT [] { prof_options options{}; options.size = sizeof options; return options; }()
#else
#define PROF_OPTIONS_INIT {.size = sizeof(prof_options)}
#endif
/* clang-format on */

/* ---- Options by name ----
 *
 * For a command line, a configuration file or another language. Messages name an option as `name` or
 * `name=value`, in backticks.
 */

typedef enum prof_option_type {
    PROF_OPTION_HEADING, /* no option: its `help` is the title of the rows that follow */
    PROF_OPTION_SWITCH,  /* "true" or "false" */
    PROF_OPTION_TEXT,
    PROF_OPTION_LIST,     /* setting it again adds to the list */
    PROF_OPTION_PATTERNS, /* setting it again adds an alternative */
    PROF_OPTION_PAIRS,    /* "KEY=VALUE", set once for each pair */
    PROF_OPTION_CHOICE,   /* the last word of an enum's value, in lower case: "total" for PROF_WEIGHT_TOTAL */
    PROF_OPTION_NUMBER,
    PROF_OPTION_PERCENTAGE
} prof_option_type;

/* A row of the table of options. One option can have several rows, each for a flag with its own preset. */
typedef struct prof_option {
    const char *name; /* its field in prof_options; or "rules", "limit" or "jobs", which set up the context */
    const char *flag; /* prof-convert's, without dashes; NULL if it has none */
    const char *value_name; /* such as "PATTERN"; NULL if the flag takes no value */
    const char *preset;     /* the value that the flag stands for, or NULL */
    const char *help;       /* NULL if another row's covers it */
    prof_option_type type;
    char letter; /* the short flag, or 0 */
} prof_option;

/* NULL past the last row. */
PROF_API const prof_option *prof_option_at(size_t index);
/* Options with all defaults, which keep their own copy of what prof_options_set is given. NULL when out of
 * memory. */
PROF_API prof_options *prof_options_new(prof_context *context);
/* These two take only options from prof_options_new. */
PROF_API prof_status prof_options_set(prof_options *options, const char *name, const char *value,
                                      prof_error *error);
PROF_API void prof_options_free(prof_options *options);
/* Makes messages name options by prof-convert's flags: --no-idle for `no_idle`. */
PROF_API void prof_context_name_flags(prof_context *context);

/* ---- Reading, changing and writing ---- */

typedef struct prof_profile prof_profile;

/*
 * Reads `count` inputs, unpacking and recognising each by its content, merges them, and applies the options'
 * filters and views. On success the caller owns *profile; otherwise it is NULL.
 */
PROF_API prof_status prof_read(prof_context *context, const prof_input *inputs, size_t count,
                               const prof_options *options, prof_profile **profile, prof_error *error);

/* Writes a profile, with the kinds, labels, times and names that the options ask for. It applies no filter or
 * view. */
PROF_API prof_status prof_write(const prof_profile *profile, prof_output output, const prof_options *options,
                                prof_error *error);

/*
 * prof_check_output, prof_read and prof_write in one call. If `written` is not NULL, it receives the profile
 * on success, for the caller to free.
 */
PROF_API prof_status prof_convert(prof_context *context, const prof_input *inputs, size_t count,
                                  prof_output output, const prof_options *options, prof_profile **written,
                                  prof_error *error);

/* Fails if the output has no known format, is one of the inputs, or is a file that may not be replaced. */
PROF_API prof_status prof_check_output(prof_context *context, const prof_input *inputs, size_t count,
                                       prof_output output, const prof_options *options, prof_error *error);

/* Makes a new profile from `profile` by the options' kinds, names, labels, filters and views. */
PROF_API prof_status prof_filter(const prof_profile *profile, const prof_options *options,
                                 prof_profile **filtered, prof_error *error);

/*
 * Adds `other` to `profile`. Like kinds are added, in the finer of their units, and keep the columns that
 * both have. After a failure `profile` can only be freed.
 */
PROF_API prof_status prof_merge(prof_profile *profile, const prof_profile *other, prof_error *error);

/*
 * Turns `base` into its comparison with `changed`: a profile of the kinds that both have, in which the base's
 * samples are negated, not scaled, and carry the label pprof::base=true. Writers that show a comparison scale
 * it. After a failure `base` can only be freed.
 */
PROF_API prof_status prof_diff(prof_profile *base, const prof_profile *changed, prof_error *error);

/*
 * Reads two sides as prof_read does, and compares them. The first `base_count` of the `count` inputs are the
 * base. Unless the options say otherwise, names are made stable and hidden frames are dropped. Truncated
 * stacks hang under "[truncated]", unless one side's format cannot tell them.
 */
PROF_API prof_status prof_read_diff(prof_context *context, const prof_input *inputs, size_t base_count,
                                    size_t count, const prof_options *options, prof_profile **diff,
                                    prof_error *error);

/* Checks the model's invariants. Whatever this library read or built passes. */
PROF_API prof_status prof_validate(const prof_profile *profile, prof_error *error);

PROF_API void prof_profile_free(prof_profile *profile);

/* ---- Rankings ----
 *
 * They weigh as prof_choose_weight does for a report, and set a wall profile's idle threads aside. A function
 * is all frames with one name. The formats "top" and "json" write the same as a report.
 */

typedef struct prof_ranked {
    const char *name;              /* of a function; or of a stack's frames, root first, joined by ';' */
    int64_t self, total;           /* a stack counts once in `total`, however often it holds the function */
    int64_t base_self, base_total; /* these and the rest are 0 unless the profile is a comparison */
    double change;                 /* of the self share, in percentage points */
    double error;                  /* a change no larger than this is noise */
} prof_ranked;

typedef struct prof_ranking {
    const prof_ranked *items;
    size_t count;
    int64_t whole, base_whole; /* the weights that shares are of */
    double change;             /* of a comparison, as `max_change` measures it */
    bool exceeded;             /* the options have a `gate`, and that is above their `max_change` */
} prof_ranking;

/*
 * Each gives a ranking for the caller to free, or NULL on failure. prof_top lists every function by self
 * weight; in a comparison by its change, with gains first and noise last.
 */
PROF_API prof_status prof_top(const prof_profile *profile, const prof_options *options,
                              prof_ranking **ranking, prof_error *error);
/* The heaviest functions that make up `top_k` percent; with the option `depth`, the heaviest stacks. */
PROF_API prof_status prof_hot_set(const prof_profile *profile, const prof_options *options,
                                  prof_ranking **ranking, prof_error *error);
/* The functions that explain a comparison's change, each with its part of it as its `change`. */
PROF_API prof_status prof_gate(const prof_profile *diff, const prof_options *options, prof_ranking **ranking,
                               prof_error *error);
PROF_API void prof_ranking_free(prof_ranking *ranking);

/* ---- Findings ----
 *
 * What the report says went wrong, as data. A text that is not known is "", and a number 0. Times are
 * nanoseconds since the Unix epoch, and lengths nanoseconds. A site is a stack's innermost function of the
 * user's own code (the option `app`), else of a library, else of the runtime.
 */

typedef struct prof_finding {
    const char *type;          /* a fixed word, such as "lock", "endpoint", "gc" or "heap" */
    const char *text;          /* what, how much, when and where */
    const char *command;       /* that shows more; it starts with the option `command` */
    const char *kind;          /* of the samples that show it */
    const char *function;      /* its site */
    const char *label, *value; /* such as "endpoint" and "db:5432" */
    int64_t from, to;          /* 0 if it went on throughout */
} prof_finding;

typedef struct prof_pauses {
    int64_t count, sum, longest;
} prof_pauses;

/* Of a merge, only the pauses and the CPU times are known. */
typedef struct prof_health {
    prof_pauses gc_pauses, other_pauses;
    int64_t first_heap, last_heap; /* bytes in use after the first and the last collection */
    int64_t cpus;
    double process_load, machine_load; /* percentages of all the CPUs */
    int64_t process_cpu, sampled_cpu; /* the CPU time that the process used, and that the samples stand for */
} prof_health;

/* Why a kind's total is not simply the sum of all that happened. */
typedef struct prof_caveat {
    const char *type; /* "estimate", "lower_bound" or "no_total" */
    const char *kind, *text;
} prof_caveat;

/* The samples of one site, or with one value of a label, in the weight that prof_choose_weight gives. */
typedef struct prof_group {
    const char *site;
    const char *value; /* of the label; for a site, the class, endpoint, path or reason */
    int64_t weight, base_weight;
    int64_t count, median, percentile_99, longest; /* of its events and their lengths, if they last */
} prof_group;

typedef struct prof_slow_event {
    const char *kind, *site, *value, *thread;
    int64_t time, length;
} prof_slow_event;

/* Each list has the weightiest first. Only the library makes one, so it can gain fields at its end. */
typedef struct prof_diagnosis {
    const prof_finding *findings; /* at most five; none for a healthy recording, or for a comparison */
    size_t finding_count;
    prof_health health;
    const prof_caveat *caveats;
    size_t caveat_count;
    const prof_group *sites;
    size_t site_count;
    const prof_group *by; /* for the option `by` */
    size_t by_count;
    const prof_slow_event *slowest; /* for the option `slowest` */
    size_t slowest_count;
} prof_diagnosis;

/*
 * Read the profile with the format "top", or with none, so that it has what findings need. On success the
 * caller frees *diagnosis, which does not refer to the profile; otherwise it is NULL.
 */
PROF_API prof_status prof_diagnose(const prof_profile *profile, const prof_options *options,
                                   prof_diagnosis **diagnosis, prof_error *error);
PROF_API void prof_diagnosis_free(prof_diagnosis *diagnosis);

/* ---- The model ----
 *
 * Strings, mappings, functions, frames, stacks and label sets are stored once and named by ids, which hold
 * within one profile. Id 0 is the empty one of each. Looking up an id that does not exist gives the empty
 * one.
 */

typedef uint32_t prof_id;

enum prof_mapping_flags {
    PROF_MAPPING_HAS_FUNCTIONS = 1,
    PROF_MAPPING_HAS_FILES = 2,
    PROF_MAPPING_HAS_LINES = 4,
    PROF_MAPPING_HAS_INLINING = 8
};

/* A binary loaded in memory. The first one added is the main program. */
typedef struct prof_mapping {
    uint64_t start, limit, file_offset;
    prof_id file, build_id; /* strings */
    uint32_t flags;
    uint32_t reserved;
} prof_mapping;

enum prof_function_flags {
    PROF_FUNCTION_JAVA = 1,   /* the name is a class, a dot and a method */
    PROF_FUNCTION_DOTTED = 2, /* its producer writes packages with dots */
    PROF_FUNCTION_HIDDEN = 4  /* the JVM leaves it out of stack traces */
};

typedef struct prof_function {
    prof_id name, system_name, signature, file, library; /* strings */
    uint32_t flags;
    int64_t start_line;
} prof_function;

typedef enum prof_frame_type {
    PROF_FRAME_UNKNOWN,
    PROF_FRAME_INTERPRETED,
    PROF_FRAME_JIT,
    PROF_FRAME_INLINED,
    PROF_FRAME_NATIVE, /* C code, or with PROF_FUNCTION_JAVA a Java native method */
    PROF_FRAME_CPP,
    PROF_FRAME_KERNEL,
    PROF_FRAME_C1,
    PROF_FRAME_WAKER
} prof_frame_type;

enum prof_frame_flags {
    PROF_FRAME_IN_CALLER = 1, /* inlined at its caller's address: the two are one pprof location */
    PROF_FRAME_FOLDED = 2     /* the linker folded several functions into this address */
};

typedef struct prof_frame {
    uint64_t address;
    int64_t line, column;
    prof_id function; /* 0 for an address without a symbol */
    prof_id mapping;
    int32_t bytecode_index;
    uint16_t type; /* a prof_frame_type */
    uint16_t flags;
} prof_frame;

/* Decides which outputs keep a label when prof_options.labels does not. */
typedef enum prof_label_origin {
    PROF_LABEL_OWN,      /* set by the profile's author: kept wherever labels are */
    PROF_LABEL_RECORDED, /* thread, state or class from a recording: in a merge, pool replaces thread */
    PROF_LABEL_DETAIL    /* an id of a thread or span: kept by archive formats */
} prof_label_origin;

typedef struct prof_label {
    prof_id key;
    prof_id text; /* 0 for a number */
    prof_id unit;
    uint32_t origin; /* a prof_label_origin */
    int64_t number;
} prof_label;

typedef enum prof_column_role { PROF_COUNT, PROF_TOTAL } prof_column_role;

typedef struct prof_column {
    const char *name; /* NULL if the kind has no such column */
    const char *unit;
    uint32_t scale; /* a value stands for value / 10^scale */
    int64_t sum;
} prof_column;

/* Something measured, such as "cpu" or "alloc". Its rows are sums for each stack and label set. */
typedef struct prof_kind {
    const char *name;
    prof_column columns[2]; /* by prof_column_role */
    int64_t period;         /* the total that one sample stands for; 0 if unknown or not constant */
    size_t rows;
    size_t timed_samples; /* 0 if times were not kept */
} prof_kind;

typedef struct prof_sample {
    prof_id stack, labels;
    int64_t values[2]; /* by prof_column_role */
    int64_t time;      /* nanoseconds since the Unix epoch; 0 for none */
} prof_sample;

typedef struct prof_info {
    size_t size;
    const char *producer; /* "" if unknown */
    const char *format;   /* of the input; "" if built, or merged from several */
    const char *skipped;  /* a list of the kinds that the input held and the options left out */
    int64_t start, end;   /* nanoseconds since the Unix epoch; 0 if unknown */
    int64_t duration;     /* nanoseconds recorded; a merge adds them up */
    size_t inputs, kinds, comments;
    size_t strings, mappings, functions, frames, stacks, label_sets; /* each id is below its count */
    uint64_t other_events; /* a recording's events that are no samples, such as GC and compiler events */
} prof_info;

/* ---- Walking a profile. Pointers hold until the profile is changed or freed. ---- */

/* Fills as much of `info` as its `size` says. */
PROF_API void prof_get_info(const prof_profile *profile, prof_info *info);
/* NULL past the last comment. */
PROF_API const char *prof_get_comment(const prof_profile *profile, size_t index);
/* Valid UTF-8, ended by a NUL. It can hold NULs too, so `length`, if not NULL, receives its size. */
PROF_API const char *prof_get_string(const prof_profile *profile, prof_id string, size_t *length);
PROF_API prof_mapping prof_get_mapping(const prof_profile *profile, prof_id mapping);
PROF_API prof_function prof_get_function(const prof_profile *profile, prof_id function);
PROF_API prof_frame prof_get_frame(const prof_profile *profile, prof_id frame);
enum { PROF_FRAME_NAME_SIZE = 160 };
/* The name that writers give a frame. One without a symbol is named from its mapping and address, in
 * `buffer`. */
PROF_API const char *prof_get_frame_name(const prof_profile *profile, prof_id frame,
                                         char buffer[PROF_FRAME_NAME_SIZE]);
/* Returns the stack's depth. If that is at most `capacity`, copies its frames, root first. */
PROF_API size_t prof_get_stack(const prof_profile *profile, prof_id stack, prof_id *frames, size_t capacity);
/* Whether the producer cut frames off the stack's root end. */
PROF_API bool prof_is_truncated(const prof_profile *profile, prof_id stack);
/* Returns the number of labels in the set. If that is at most `capacity`, copies them. */
PROF_API size_t prof_get_labels(const prof_profile *profile, prof_id set, prof_label *labels,
                                size_t capacity);
/* Returns false past the last kind. */
PROF_API bool prof_get_kind(const prof_profile *profile, size_t index, prof_kind *kind);

/*
 * Copies up to `capacity` rows of a kind, from row `first` on, into those arrays that are not NULL.
 * Returns how many.
 */
PROF_API size_t prof_get_rows(const prof_profile *profile, size_t kind, size_t first, size_t capacity,
                              prof_id *stacks, prof_id *labels, int64_t *counts, int64_t *totals);

/*
 * Copies a kind's first `capacity` timed samples into those arrays that are not NULL, and returns how many.
 * `rows` receives each one's index among the kind's rows. A sample such as a wait lasts for its length, in
 * nanoseconds.
 */
PROF_API size_t prof_get_timed_samples(const prof_profile *profile, size_t kind, size_t capacity,
                                       uint32_t *rows, int64_t *times, int64_t *lengths, int64_t *counts,
                                       int64_t *totals);
/*
 * Returns how many frames `count` stacks have together. If that is at most `capacity`, copies them end to
 * end, each root first. `ends`, if not NULL, receives the index after each stack's last frame in any case.
 */
PROF_API size_t prof_get_stacks(const prof_profile *profile, const prof_id *stacks, size_t count,
                                size_t *ends, prof_id *frames, size_t capacity);
/* The same for the bytes of all strings, in the order of their ids and without their closing NULs. */
PROF_API size_t prof_get_strings(const prof_profile *profile, size_t *ends, char *bytes, size_t capacity);
/* Each copies up to `capacity` items, from the id `first` on, and returns how many. */
PROF_API size_t prof_get_frames(const prof_profile *profile, prof_id first, size_t capacity,
                                prof_frame *frames);
PROF_API size_t prof_get_functions(const prof_profile *profile, prof_id first, size_t capacity,
                                   prof_function *functions);

/* Visits each sample of a kind that has times, or else each row, until `visit` returns false. */
typedef bool prof_sample_fn(void *user, const prof_sample *sample);
PROF_API void prof_each_sample(const prof_profile *profile, size_t kind, prof_sample_fn *visit, void *user);

/* Tells which column an output with one weight takes under these options. */
PROF_API prof_status prof_choose_weight(const prof_profile *profile, const prof_options *options,
                                        size_t *kind, prof_column_role *role, prof_error *error);

/* ---- Building a profile ----
 *
 * These calls do not report errors one by one. After a failure they return 0, and the first failure is
 * returned by prof_add_sample, prof_validate and every call that takes the profile whole.
 */

/* Returns NULL when out of memory. */
PROF_API prof_profile *prof_profile_new(prof_context *context);
/* The JVM's modified UTF-8 is converted, and other bad bytes are read as Latin-1, with a warning. */
PROF_API prof_id prof_add_string(prof_profile *profile, const char *text, size_t length);
PROF_API prof_id prof_add_mapping(prof_profile *profile, const prof_mapping *mapping);
PROF_API prof_id prof_add_function(prof_profile *profile, const prof_function *function);
PROF_API prof_id prof_add_frame(prof_profile *profile, const prof_frame *frame);
/* A frame that has only a name. */
PROF_API prof_id prof_add_named_frame(prof_profile *profile, const char *name);
/* `frames` is root first. */
PROF_API prof_id prof_add_stack(prof_profile *profile, const prof_id *frames, size_t depth, bool truncated);
PROF_API prof_id prof_add_labels(prof_profile *profile, const prof_label *labels, size_t count);

/*
 * Returns the index of the kind with this name, adding it with the usual column names if it is new.
 * `unit` is that of its total, such as "nanoseconds" or "bytes"; with NULL the kind only counts.
 */
PROF_API size_t prof_add_kind(prof_profile *profile, const char *name, const char *unit, int64_t period);
/* Gives a column of a kind that has no samples yet a name and a unit of your choice. It adds the column if
 * need be. */
PROF_API void prof_name_column(prof_profile *profile, size_t kind, prof_column_role role, const char *name,
                               const char *unit);
/* A kind keeps times if every one of its samples has one. */
PROF_API prof_status prof_add_sample(prof_profile *profile, size_t kind, const prof_sample *sample,
                                     prof_error *error);
/* A sample that lasts `length` nanoseconds from its time. A time window takes the part of it that lies
 * inside. */
PROF_API prof_status prof_add_lasting_sample(prof_profile *profile, size_t kind, const prof_sample *sample,
                                             int64_t length, prof_error *error);
PROF_API void prof_add_comment(prof_profile *profile, const char *text);
/* Both in nanoseconds; `start` since the Unix epoch. */
PROF_API void prof_set_time(prof_profile *profile, int64_t start, int64_t duration);

/* ---- Events ----
 *
 * A cursor over every event of JFR recordings and pfz archives, in the order of the files. It holds a few
 * chunks at a time, and reads a value only when asked for it. One thread may use a cursor at a time.
 */

typedef struct prof_events prof_events;

typedef enum prof_sort {
    PROF_SORT_NULL,     /* no value, a value that the recording marks as missing, or a secret */
    PROF_SORT_BOOLEAN,  /* `integer` is 0 or 1 */
    PROF_SORT_INTEGER,  /* `integer` */
    PROF_SORT_UNSIGNED, /* `integer`, cast to uint64_t */
    PROF_SORT_REAL,     /* `real` */
    PROF_SORT_TIME,     /* `integer` is nanoseconds since the Unix epoch */
    PROF_SORT_DURATION, /* `integer` is nanoseconds; INT64_MAX is for ever */
    PROF_SORT_TEXT,     /* prof_value_text gives it */
    PROF_SORT_STRUCT,   /* an event, thread, class, stack trace or the like, with `count` fields */
    PROF_SORT_ARRAY     /* `count` items */
} prof_sort;

/* Types and fields hold until the cursor is closed. What the recording does not say is "". */
typedef struct prof_type {
    const char *name, *label, *description;
    const struct prof_field *fields;
    size_t field_count;
} prof_type;

typedef struct prof_field {
    const char *name, *label, *description;
    /* "nanoseconds", "bytes", "bits", "bytes/s", "bits/s", "hertz", "fraction" (1 is all), "address" or "" */
    const char *unit;
    const prof_type *type;
    prof_sort sort; /* of its value, or of an array's items, unless that is null */
    bool is_array;
} prof_field;

/* Holds until the next call of prof_events_next. */
typedef struct prof_value {
    prof_sort sort;
    const prof_field *field; /* that it is the value or an item of; NULL for an event */
    const prof_type *type;   /* NULL only for a field that does not exist */
    int64_t integer;
    double real;
    size_t count;
    /* While prof_events_chunk stays the same, structs of one type with the same `place` are the same. */
    const void *place;
} prof_value;

/*
 * Takes the options `events` (NULL is all), `keep_secrets`, `from`, `to`, `where`, `strict` and `salvage`,
 * and for the text of stacks `depth` and `lines`. The inputs and the options' texts are borrowed until the
 * cursor is closed. On failure *events is NULL.
 */
PROF_API prof_status prof_events_open(prof_context *context, const prof_input *inputs, size_t count,
                                      const prof_options *options, prof_events **events, prof_error *error);
/* Gives the next event, as a struct. Returns false at the end, and after a failure. */
PROF_API bool prof_events_next(prof_events *events, prof_value *event);
/* How many chunks have been begun. */
PROF_API uint64_t prof_events_chunk(const prof_events *events);
/* Frees the cursor, and returns the first failure of any call on it. Takes NULL. */
PROF_API prof_status prof_events_close(prof_events *events, prof_error *error);
/*
 * The chosen event types of the chunks so far, whether or not they have events; NULL past the last. A name
 * comes again if a later chunk gives it other fields.
 */
PROF_API const prof_type *prof_events_type(const prof_events *events, size_t index);

/* A struct's field by name, or by a path such as "eventThread.javaName". Null if there is none. */
PROF_API prof_value prof_value_field(prof_events *events, const prof_value *value, const char *name);
/* Copies up to `capacity` of a struct's fields or an array's items, and returns how many. */
PROF_API size_t prof_value_parts(prof_events *events, const prof_value *value, prof_value *parts,
                                 size_t capacity);
/*
 * Any value as a table shows it: a thread, class or method by its name, a stack as its frames' names, root
 * first and joined by ';', any other struct or array as JSON, and null as "". It is valid UTF-8, ended by a
 * NUL, and holds until the next call of this function. `length`, if not NULL, receives its size.
 */
PROF_API const char *prof_value_text(prof_events *events, const prof_value *value, size_t *length);

typedef struct prof_events_written {
    size_t size;
    uint64_t events, types; /* that the output has */
    uint64_t secret_events; /* left out */
    uint64_t secret_values; /* that became null */
} prof_events_written;

/*
 * Writes the chosen events in the format "csv", "jsonl", "jfr" or "pfz". "top" lists the types with their
 * counts or, if `events` is one name, that type's rows. prof_convert calls this when `events` is set.
 * `written` may be NULL.
 */
PROF_API prof_status prof_convert_events(prof_context *context, const prof_input *inputs, size_t count,
                                         prof_output output, const prof_options *options,
                                         prof_events_written *written, prof_error *error);

/* ---- Formats ---- */

/* What a format's writer can hold. */
enum prof_holds {
    PROF_HOLDS_KINDS = 1 << 0, /* several kinds; without it, one column of one kind */
    PROF_HOLDS_TIMES = 1 << 1,
    PROF_HOLDS_LABELS = 1 << 2,
    PROF_HOLDS_NEGATIVES = 1 << 3,
    PROF_HOLDS_LINES = 1 << 4, /* lines, columns, files and libraries */
    PROF_HOLDS_BYTECODE_INDEXES = 1 << 5,
    PROF_HOLDS_FRAME_TYPES = 1 << 6,
    PROF_HOLDS_SIGNATURES = 1 << 7,
    PROF_HOLDS_ADDRESSES = 1 << 8, /* addresses, mappings, inlining and system names */
    PROF_HOLDS_FUNCTION_FLAGS = 1 << 9,
    PROF_HOLDS_TRUNCATION = 1 << 10,
    PROF_HOLDS_TRACKS = 1 << 11, /* pauses and gauges */
    PROF_HOLDS_FILES = 1 << 12,  /* each function's file, which PROF_HOLDS_LINES includes */
    PROF_HOLDS_ALL = (1 << 13) - 1
};

enum prof_format_flags {
    PROF_FORMAT_BINARY = 1,        /* not for a terminal */
    PROF_FORMAT_ARCHIVE = 2,       /* gets names as recorded, and every label */
    PROF_FORMAT_FOR_PEOPLE = 4,    /* weighs by totals, and gets the class as a leaf frame */
    PROF_FORMAT_REPORT = 8,        /* ranks the functions of one kind, and only sums up the others */
    PROF_FORMAT_UNREVERSES = 16,   /* can turn reversed stacks back, so gets the truncated ones marked */
    PROF_FORMAT_RAW_NAMES = 32,    /* gets names as recorded */
    PROF_FORMAT_REVERSES = 64,     /* acts on the option `reverse` itself, so gets stacks root first */
    PROF_FORMAT_TITLED = 128,      /* shows the option `title` */
    PROF_FORMAT_ONE_SAMPLED = 256, /* has the samples of one kind, and at most single events of the others */

    /* These tell a search of a directory how files of the format can repeat each other's samples. */
    PROF_FORMAT_CHUNKED = 1 << 16,   /* files can share chunks, which the reader tells apart itself */
    PROF_FORMAT_CONVERTED = 1 << 17, /* other tools convert recordings to it */
    PROF_FORMAT_POLLED = 1 << 18,    /* a server's answer, which later answers can repeat from its cache */
    PROF_FORMAT_EXPORTED = 1 << 19,  /* its tool exports a snapshot as several files, a file for each view */
    PROF_FORMAT_LOOSE = 1 << 20,     /* its probe also takes text that is no profile, such as "run 3" */
    PROF_FORMAT_APPENDED = 1 << 21,  /* a file can gain more samples at its end */
    PROF_FORMAT_SCORES = 1 << 22     /* no samples, but the result of the benchmarks that were profiled */
};

typedef struct prof_source prof_source; /* the unpacked bytes of an input */
typedef struct prof_sink prof_sink;     /* the bytes of an output, before compression */

typedef struct prof_format {
    size_t size;
    const char *name;
    const char *description; /* NULL keeps it out of lists of formats */
    const char *suffixes;    /* a list, without leading dots: "pprof,pb" */
    const char *labels;      /* a list of labels that the writer uses although it does not hold labels */
    uint32_t holds;          /* prof_holds */
    uint32_t flags;          /* prof_format_flags */

    /*
     * Sees up to 64 KiB from the start of the input; `whole` says that this is all of it. Returns how sure it
     * is: 0 for "not mine", 10 for a guess, 50 for a matching structure, 100 for a magic number.
     */
    unsigned (*probe)(const uint8_t *head, size_t length, bool whole);
    /* Adds the input's samples to an empty profile. NULL if the format is not read. */
    prof_status (*read)(prof_source *source, prof_profile *profile, const prof_options *options);
    /* NULL if the format is not written. */
    prof_status (*write)(prof_sink *sink, const prof_profile *profile, const prof_options *options);
    /* Whether an existing file in this format may be replaced. NULL means always. */
    bool (*replaceable)(prof_source *source);
    /* For a format that is recognised but not read: one line that names it, and says what to do instead. */
    const char *refusal;
} prof_format;

/* Adds a format, which wins ties against earlier ones. Its strings must outlive the context. */
PROF_API prof_status prof_context_add_format(prof_context *context, const prof_format *format,
                                             prof_error *error);
/* NULL past the last format. */
PROF_API const prof_format *prof_context_format(const prof_context *context, size_t index);
/* The format that prof_options.format or a file's name stands for, or NULL. */
PROF_API const prof_format *prof_context_find_format(const prof_context *context, const char *name);

/* For a format's callbacks. A read is short only at the end of the input or after a failure. */
PROF_API size_t prof_source_read(prof_source *source, void *buffer, size_t size);
/* Records a failure at the current offset, and returns the status for the callback to return. */
PROF_API prof_status prof_source_fail(prof_source *source, prof_status code, const char *cause);
PROF_API void prof_source_warn(prof_source *source, const char *message);
PROF_API prof_status prof_sink_write(prof_sink *sink, const void *data, size_t size);
PROF_API prof_status prof_sink_fail(prof_sink *sink, prof_status code, const char *cause);
PROF_API void prof_sink_warn(prof_sink *sink, const char *message);

/* What the profile that a reader fills will keep, so that the reader can save itself the rest. */
PROF_API uint32_t prof_wanted_detail(const prof_profile *profile); /* prof_holds */
PROF_API bool prof_wants_kind(const prof_profile *profile, const char *name);
PROF_API bool prof_wants_label(const prof_profile *profile, const char *key, prof_label_origin origin);

#ifdef __cplusplus
}
#endif

#endif
