/* The fuzzing harness. docs/fuzzing.md describes its targets and inputs. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include "core/text.h"

/* The first bytes of an input, which say how to treat the file that follows. */
struct control {
    uint8_t flags;
    uint8_t writer; /* among the formats that are written */
    uint8_t preset; /* among the sets of options; for the target `detect`, among the wrappers */
};

enum control_flags {
    CONTROL_LOOSE = 1, /* the file is in its format's loose form */
    CONTROL_SALVAGE = 2,
    CONTROL_STRICT = 4,
    CONTROL_NARROW = 8,  /* read only what the writer can use */
    CONTROL_PIECES = 16, /* read as from a pipe */
    CONTROL_MERGE = 32   /* read the file twice, as a merge */
};

/*
 * A format with sizes, offsets, checksums or compression has a loose form without them, in which a mutation
 * stays local. The harness puts them back, so the reader gets a real file.
 */
struct loose_form {
    const char *format;
    void (*loosen)(struct job *job, struct span file, byte_vec *loose);
    void (*tighten)(struct job *job, struct span loose, byte_vec *file);
};

extern const struct loose_form loose_jfr, loose_pfz, loose_archive;
/* NULL for a format that needs none. */
const struct loose_form *loose_form_of(const char *format);
void loose_add_record(struct job *job, byte_vec *loose, struct span record);
struct span loose_take_record(struct span *loose);

/* The format of a target's files: `events` takes JFR. */
static inline const char *format_of_target(const char *target)
{
    return strcmp(target, "events") == 0 ? "jfr" : target;
}

/* Selects a target by name, and returns whether there is one. */
bool harness_open(const char *target);
/* Aborts on a finding. */
void harness_run(struct span input, bool every_writer);
/* Appends the file that the library gets for an input. */
void harness_file(struct job *job, struct span input, byte_vec *file);

/* These abort on a finding too. */
void require(bool holds, const char *format, ...) PRINTF_LIKE(2);
void check_message(void *user, const char *message);
void check_refusal(prof_status status, const prof_error *error);
/* The control's writer chooses among this many sorts of table. */
enum { EVENT_TABLES = 3 };
void check_events(prof_context *context, struct span file, struct control control);
/* `options` names the writer. */
void check_writer(prof_context *context, const prof_profile *profile, const prof_options *options);

#endif
