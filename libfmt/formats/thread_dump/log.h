/*
 * The lines that programs printed, out of the log that collected them: syslog and journalctl, Docker's JSON,
 * Kubernetes' files and `docker logs -t`. Any other line is given as it is.
 */
#ifndef FORMATS_THREAD_DUMP_LOG_H
#define FORMATS_THREAD_DUMP_LOG_H

#include "formats/common/text.h"
#include "io/timestamp.h"

struct log_line {
    struct span text;       /* holds until the next line */
    uint32_t writer;        /* a number for each process or stream, since their lines interleave */
    struct timestamp stamp; /* the log's, if it has one with a date */
};

/* Start with {.source = source}. */
struct log {
    prof_source *source;
    TABLE(struct log_writer {
        uint64_t name_hash;
        byte_vec text; /* unwrapped, and not yet given; a log can split a long line over several records */
    })
    writers;
    struct log_line last;
    size_t given; /* how much of the last writer's text has been given as lines */
};

/* Returns false at the end, or after a failure. */
bool log_next_line(struct log *log, struct log_line *line);
void log_free(struct log *log);
/* For probes: whether the line is a record of syslog, Docker or Kubernetes. */
bool log_is_record(struct span line);

#endif
