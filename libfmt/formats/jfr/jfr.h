/* Java Flight Recorder files: a sequence of self-contained chunks. */
#ifndef FORMATS_JFR_H
#define FORMATS_JFR_H

#include "formats/bids.h"
#include "jfr/chunk.h"
#include "model/model.h"

/* LABEL_THREAD_ID is the key of the thread in its pool, as jfrconv shows it. */
#define LABEL_OS_THREAD_ID "os_thread_id"
#define LABEL_JAVA_THREAD_ID "java_thread_id"

/* Each chunk that we write has JFR_WRITTEN_BY among this many of its first bytes. */
enum { JFR_MARK_WITHIN = 256 };

/* Whether the text starts with any item of a list. */
static inline bool list_has_prefix_of(const char *list, struct span text)
{
    for (struct span prefix; list_next(&list, &prefix);)
        if (span_has_prefix(text, prefix))
            return true;
    return false;
}

/* The last rule for an event of this name, or NULL. */
const struct event_rule *rule_for_event(const struct job *job, struct span name);

/* These append to their last argument. The label of "[Ljava/lang/String;" is "java.lang.String[]". */
void jfr_label_of_class(struct job *job, struct span name, byte_vec *label);
void jfr_class_of_label(struct job *job, struct span label, byte_vec *name);

prof_status jfr_read(prof_source *source, prof_profile *profile, const prof_options *options);
prof_status jfr_write(prof_sink *sink, const prof_profile *profile, const prof_options *options);

#endif
