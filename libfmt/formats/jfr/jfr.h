/* Java Flight Recorder files: a sequence of self-contained chunks. */
#ifndef FORMATS_JFR_H
#define FORMATS_JFR_H

#include "formats/bids.h"
#include "model/model.h"

#define JFR_MAGIC "FLR" /* with its NUL */
/* Each chunk that we write has this among its first JFR_MARK_WITHIN bytes. */
#define JFR_MARK "profformat.WrittenBy"

/* LABEL_THREAD_ID is the key of the thread in its pool, as jfrconv shows it. */
#define LABEL_OS_THREAD_ID "os_thread_id"
#define LABEL_JAVA_THREAD_ID "java_thread_id"

enum { JFR_HEADER_SIZE = 68, JFR_MARK_WITHIN = 256, JFR_METADATA_EVENT = 0, JFR_CHECKPOINT_EVENT = 1 };

enum { JFR_LEGACY_HEADER_SIZE = 16 };

enum string_tag { STRING_NULL, STRING_EMPTY, STRING_POOLED, STRING_UTF8, STRING_UTF16, STRING_LATIN1 };

/* Format 0.9 has only the version and the metadata's offset here. */
struct jfr_header {
    uint16_t major, minor;
    uint64_t size, checkpoint_offset, metadata_offset;
    int64_t start, duration; /* nanoseconds */
    int64_t start_ticks, ticks_per_second;
};

/* Returns NULL if these bytes start a chunk that its writer finished or flushed; else why they do not. */
const char *jfr_parse_header(struct span bytes, struct jfr_header *header);

/* The last rule for an event of this name, or NULL. */
const struct event_rule *rule_for_event(const struct job *job, struct span name);

/* These append to their last argument. The label of "[Ljava/lang/String;" is "java.lang.String[]". */
void jfr_label_of_class(struct job *job, struct span name, byte_vec *label);
void jfr_class_of_label(struct job *job, struct span label, byte_vec *name);

prof_status jfr_read(prof_source *source, prof_profile *profile, const prof_options *options);
prof_status jfr_write(prof_sink *sink, const prof_profile *profile, const prof_options *options);

#endif
