/*
 * The one model that every reader fills and every writer takes. The adding calls fail through the profile's
 * job and then return id 0, which is always valid, so a reader need only check once per record.
 */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "model/facts.h"
#include "model/intake.h"
#include "model/times.h"
#include "model/tracks.h"
#include "model/walk.h"
#include "rules/rules.h"

#define NO_STACK_NAME "[no_stack]"
#define TRUNCATED_NAME "[truncated]"

/* The labels that the library gives a meaning. */
#define LABEL_THREAD "thread"
#define LABEL_THREAD_ID "thread_id"
#define LABEL_POOL "pool"             /* derived from `thread` */
#define LABEL_STATE "state"           /* RUNNABLE, SLEEPING, ...: without the prefix STATE_ */
#define LABEL_CLASS "class"           /* dotted, and `byte[]` for an array */
#define LABEL_SOURCE "source"         /* the input that a sample came from */
#define LABEL_ADDRESS "address"       /* of a native allocation; read only to find leaks */
#define LABEL_ENDPOINT "endpoint"     /* host:port of socket I/O */
#define LABEL_PATH "path"             /* of file I/O */
#define LABEL_OWNER "owner"           /* the thread that held a lock */
#define LABEL_IDLE "profformat::idle" /* 1 or 0: what the idle rules said before a view changed the stack */
#define LABEL_BASE "pprof::base"      /* "true" on the negated samples of a comparison's base */

struct row {
    prof_id stack, labels;
    int64_t values[2]; /* by prof_column_role; 0 in an absent column */
};

struct column {
    bool present;
    prof_id name, unit;
    uint32_t scale;    /* a value stands for value / 10^scale; at most MAX_SCALE */
    uint32_t position; /* among the input's columns, from 1; 0 if they have no order */
    int64_t sum;
    int64_t magnitude; /* the sum of absolute values added. It fits, so no sum of some of them overflows */
};

struct kind {
    prof_id name;
    struct column columns[2];
    int64_t period;   /* the total that one sample stands for; 0 if unknown or not constant */
    bool mixed_rates; /* merged from inputs sampled at different rates, so counts mislead */
    TABLE(struct row) rows;
    bool untimed;       /* some sample came without a time, so `times` is empty for good */
    struct times times; /* if not empty, adds up to the rows */
};

/* What a profile says beside its samples. Each prof_id is a string. */
struct header {
    prof_id producer;
    prof_id skipped; /* a list of the kinds left out while reading */
    int64_t start, end, duration;
    prof_id period_type, period_unit; /* these and the next four are pprof's */
    int64_t period;
    prof_id drop_frames, keep_frames, doc_url;
    prof_id default_column; /* the name of the column that the input says to show; 0 if it does not say */
    uint64_t other_events;
    uint32_t inputs;
    /* What has been done to it since it was read, and must not be done again. No file stores these. */
    bool has_class_leaves, has_stable_names, reversed;
    bool written_among_inputs; /* the output goes into a directory that was read, so it needs its origins */
};

struct label_set {
    uint32_t first, count;
};

struct prof_profile {
    struct job job;
    struct intake intake;
    /* Only to be copied from: nothing is looked up, repaired or renamed while it is filled. */
    bool scratch;
    bool warned_of_encoding;
    const char *format; /* of the input, or "" */
    struct header header;
    TABLE(prof_id) comments;
    TABLE(struct fact) facts;
    uint32_t fact_types; /* a bit for each that there is a fact of */
    TABLE(struct track) tracks;
    uint64_t fingerprint; /* while it is one input: a hash of its bytes; 0 if its format is chunked */
    uint64_t length;      /* of those bytes; 0 if files of its format are never added to */

    TABLE(struct span) strings; /* each also ends with a NUL */
    TABLE(prof_mapping) mappings;
    TABLE(prof_function) functions;
    TABLE(prof_frame) frames;
    struct stacks stacks;
    TABLE(struct label_set) label_sets;
    VEC(prof_label) labels;
    VEC(struct kind *) kinds; /* with distinct names */

    struct arena text;
    id_vec first_functions, first_frames; /* by name; by function. These items are not in the indexes */
    id_vec stable_names[NAME_SCOPES];     /* by string: 0 until known, then the new name plus 1 */
    VEC(uint64_t) rule_characters;
    byte_vec label_fates; /* by key and origin: what the intake does with such a label; 0 until known */
    struct matcher matcher;
    byte_vec buffers[2];
};

/* The new profile's job is named and threaded like `job`, which is the one that fails if this does. */
prof_profile *model_new(struct job *job, struct intake intake);
/* Empties the tables of a scratch profile, and keeps their memory. */
void model_clear(prof_profile *profile);
/* The only way to change which labels it takes in. */
void model_set_intake(prof_profile *profile, struct intake intake);
/* Ends the filling of a profile: the intake and the job's name may point to memory that goes away. */
void model_seal(prof_profile *profile);

/* ---- Strings, frames and stacks ---- */

prof_id model_string(prof_profile *profile, struct span text);
/* The same, side by side, for up to LOOKUP_BATCH texts. Not for a scratch profile. */
void model_strings(prof_profile *profile, const struct span *texts, size_t count, prof_id *ids);
/* Appends valid UTF-8. Bytes in another encoding become Latin-1 letters, so distinct names stay distinct. */
void model_repair_text(prof_profile *profile, struct span text, byte_vec *out);
/* NO_ID if the profile has no such string. */
prof_id model_find_string(const prof_profile *profile, struct span text);

static inline prof_id model_cstring(prof_profile *profile, const char *text)
{
    return model_string(profile, span_of(text));
}

static inline struct span model_text(const prof_profile *profile, prof_id string)
{
    return profile->strings.items[string];
}

/* These three never return 0 on success, even for an item that is all zeros. */
prof_id model_mapping(prof_profile *profile, prof_mapping mapping);
prof_id model_function(prof_profile *profile, prof_function function);
prof_id model_frame(prof_profile *profile, prof_frame frame);
/* Fetches what adding up to LOOKUP_BATCH frames will touch, if the intake leaves them as they are. */
void model_expect_frames(const prof_profile *profile, const prof_frame *frames, size_t count);
prof_id model_named_frame(prof_profile *profile, struct span name, prof_frame_type type);
/* `frames` is root first. */
prof_id model_stack(prof_profile *profile, const prof_id *frames, size_t depth, bool truncated);
/*
 * For work that cannot share the parents of stacks. Fails if the stacks in use, each taken up to `depth`
 * frames, have more frames than the limit.
 */
bool model_may_spell_out(struct job *job, const prof_profile *profile, size_t depth);

enum { FRAME_NAME_SIZE = PROF_FRAME_NAME_SIZE };
/* What to show for a frame. One without a symbol is named from its mapping and address, in `buffer`. */
struct span model_frame_name(const prof_profile *profile, const prof_frame *frame,
                             char buffer[FRAME_NAME_SIZE]);

/* The name as the rules for this scope leave it, whatever the intake says. */
prof_id model_stable_name(prof_profile *profile, prof_id name, enum name_scope scope);

/* Adds it unless the profile has it already. A mark becomes a fact instead. */
void model_comment(prof_profile *profile, struct span text);
/* Tells the user, in a warning and in the profile's comments, of something that the profile lacks. */
void model_report_loss(prof_profile *profile, const char *format, ...) PRINTF_LIKE(2);

/* ---- Labels. A set keeps the order that it was given in. ---- */

prof_id model_labels(prof_profile *profile, const prof_label *labels, size_t count);
prof_label model_text_label(prof_profile *profile, const char *key, struct span text,
                            prof_label_origin origin);
prof_label model_number_label(prof_profile *profile, const char *key, int64_t number,
                              prof_label_origin origin);
/* The set with one more label. */
prof_id model_add_label(prof_profile *profile, prof_id set, prof_label label);

static inline const prof_label *model_label_set(const prof_profile *profile, prof_id set, size_t *count)
{
    *count = profile->label_sets.items[set].count;
    return profile->labels.items + profile->label_sets.items[set].first;
}

/* The first label of the set with this key, which may be NO_ID; or NULL. */
const prof_label *model_find_label(const prof_profile *profile, prof_id set, prof_id key);
/* A label's text, or its number written in `buffer`. */
struct span model_label_value(const prof_profile *profile, const prof_label *label,
                              char buffer[DECIMAL_SIZE]);

/* ---- Kinds and samples. A kind stays where it is until removed. The finding calls can return NULL. ---- */

struct kind *model_find_kind(const prof_profile *profile, struct span name);
/* The kind that has a column of this name. */
struct kind *model_find_column(const prof_profile *profile, struct span name, prof_column_role *role);
/* Finds a kind, or adds it without columns. */
struct kind *model_bare_kind(prof_profile *profile, struct span name);
/* Gives the kind one of its usual columns. For a kind in the rules, `unit` may be NULL. */
void model_usual_column(prof_profile *profile, struct kind *kind, prof_column_role role, const char *unit);
/* Finds a kind, or adds it with its count column, and its total column if `unit` is not NULL. */
struct kind *model_kind(prof_profile *profile, struct span name, const char *unit);
/* The kind of an input that does not say what it counts: one column, `samples`. */
struct kind *model_unnamed_kind(prof_profile *profile);
void model_remove_kind(prof_profile *profile, struct kind *kind);
/* Removes it, and lists it as left out. */
void model_skip_kind(prof_profile *profile, struct kind *kind);
void model_note_skipped(prof_profile *profile, struct span name);
/* NULL for a kind that the rules do not list. */
const struct kind_rule *model_kind_rule(const prof_profile *profile, const struct kind *kind);

/* One column of a format that has columns, not kinds. */
struct named_column {
    prof_id name, unit;
    struct kind *kind; /* set by model_group_columns, as is `role` */
    prof_column_role role;
};

/* The name to write for a column, so that model_group_columns finds its kind again. */
struct span model_column_name(const prof_profile *profile, const struct column *column);
/* Sorts columns into new kinds by their names. Set the header's period first. */
bool model_group_columns(prof_profile *profile, struct named_column *columns, size_t count);

struct row_request {
    struct kind *kind;
    prof_id stack, labels;
    uint32_t row; /* the answer; on the way, the hash */
};

/* The row for a stack and label set, added with no weight if new. NO_ID on failure. */
uint32_t model_row(prof_profile *profile, struct kind *kind, prof_id stack, prof_id labels);
/* Finds or adds several rows, which is quicker than one by one. */
void model_rows(prof_profile *profile, struct row_request *requests, size_t count);
/* The halves of model_add_to_row. They take no struct, since copying a fresh one stalls the CPU. */
bool model_add_values(prof_profile *profile, struct kind *kind, uint32_t row, int64_t count, int64_t total);
bool model_add_time(prof_profile *profile, struct kind *kind, uint32_t row, int64_t time, int64_t count,
                    int64_t total, int64_t length);

/* A `time` of 0 means none. */
ALWAYS_INLINE bool model_add_to_row(prof_profile *profile, struct kind *kind, struct timed_sample sample)
{
    int64_t count = sample.values[PROF_COUNT], total = sample.values[PROF_TOTAL];
    return model_add_values(profile, kind, sample.row, count, total) &&
           (kind->untimed ||
            model_add_time(profile, kind, sample.row, sample.time, count, total, sample.length));
}

bool model_add(prof_profile *profile, struct kind *kind, prof_sample sample);
/* A sample that lasts `length` nanoseconds from its time. */
bool model_add_span(prof_profile *profile, struct kind *kind, prof_sample sample, int64_t length);
/* Samples that wait to be added side by side, for readers of many distinct ones. Starts out zeroed. */
struct sample_batch {
    size_t count;
    struct row_request requests[32];
    struct timed_sample samples[32];
};

void model_add_later(prof_profile *profile, struct sample_batch *batch, struct kind *kind,
                     prof_sample sample);
void model_add_waiting(prof_profile *profile, struct sample_batch *batch);

/* Multiplies a column's values; by 0, to empty it. */
bool model_multiply(prof_profile *profile, struct kind *kind, prof_column_role role, int64_t factor);
void model_drop_column(prof_profile *profile, struct kind *kind, prof_column_role role);
/* Adds a kind's samples anew, as `edit` changes them, less those for which it returns false. */
typedef bool sample_edit_fn(prof_profile *profile, prof_sample *sample, void *user);
bool model_edit_samples(prof_profile *profile, struct kind *kind, sample_edit_fn *edit, void *user);
bool model_has_samples(const prof_profile *profile);

/* Gives each sample of a kind that has times, or else each row. */
struct sample_reader {
    const struct kind *kind;
    struct times_reader times;
    size_t next_row;
};

static inline struct sample_reader samples_begin(const struct kind *kind)
{
    return (struct sample_reader){kind, times_begin(&kind->times), 0};
}

bool samples_next(struct sample_reader *reader, prof_sample *sample);

/* How long the sample that was given last lasts; 0 for a moment, and for a row. */
static inline int64_t samples_length(const struct sample_reader *reader)
{
    return reader->times.sample.length;
}

/* One column of one kind. */
struct weight {
    const struct kind *kind;
    prof_column_role role;
};

static inline const struct column *weight_column(struct weight weight)
{
    return &weight.kind->columns[weight.role];
}

/* The column that the input says to show, else its last. The kind is NULL if there is none. */
struct weight weight_of_input(const prof_profile *profile);
/* For a writer: the column that it writes if it holds one, or else the one that it names as the default. */
struct weight weight_to_write(const prof_sink *sink, const prof_profile *profile);
/* False for a pprof that names no default column, unless the options choose one: it stays as it was. */
bool weight_needs_naming(const prof_profile *profile, const prof_options *options);

#endif
