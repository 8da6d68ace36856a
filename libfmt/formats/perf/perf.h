/* The text that `perf script` prints. */
#ifndef FORMATS_PERF_PERF_H
#define FORMATS_PERF_PERF_H

#include "formats/common/text.h"

enum { ABSENT = -1 };

/* The line that starts a record. Which columns it has depends on perf's -F; a number can be ABSENT. */
struct perf_header {
    struct span command, event;
    struct span frame; /* of a record without a call chain */
    int64_t process, thread, cpu, time, period;
    bool sideband;  /* no sample, but news of a mapping, a fork or the like */
    bool loss;      /* that news is that perf lost data */
    bool wall_time; /* `time` is the field tod: a local date and time */
};

struct perf_frame {
    uint64_t address;
    struct span symbol, object;
    bool is_java; /* simpleperf says so */
};

/* What -F +srcline prints below a frame. */
struct perf_source {
    struct span file;
    int64_t line;
    bool inlined;
};

bool perf_parse_header(struct span line, struct perf_header *header);
/* Whether the line holds fields that perf prints after a call chain, such as insn. */
bool perf_is_trailer(struct span line);
bool perf_parse_frame(struct span line, struct perf_frame *frame);
bool perf_parse_source(struct span line, struct perf_source *source);

prof_frame perf_frame_of(prof_profile *profile, const struct perf_frame *from);
/* Appends the frames that one line stands for, leaf first. */
void perf_add_frames(prof_profile *profile, const struct perf_frame *from, id_vec *frames);
prof_id perf_frame_at_source(prof_profile *profile, prof_id id, const struct perf_source *source);

/* A distinct line that is no header. Most are frames, and most of those recur. */
struct perf_token {
    struct span text;
    uint32_t next;         /* the token that followed it last, or NO_ID */
    uint32_t first, count; /* in the block's `frames`; the count is 0 until the reader has parsed it */
};

struct perf_record {
    struct perf_header header;
    uint32_t frame; /* the token of header.frame, or NO_ID */
};

#define LINE_BLANK (NO_ID - 1)
#define LINE_HEADER (NO_ID - 2)

/* Whole lines, which a worker sorts out. The tokens last from one use of the block to the next. */
struct perf_block {
    byte_vec text;
    id_vec lines; /* for each, a token, LINE_BLANK or LINE_HEADER */
    VEC(struct perf_record) records;
    TABLE(struct perf_token) tokens;
    struct arena token_text;
    size_t token_bytes;
    id_vec frames;
};

/* Returns false at the end of the input. Only the input's last line can lack its line end. */
bool perf_block_fill(prof_source *source, struct perf_block *block);
/* These two are steps of a pipeline. */
void perf_block_scan(void *user, void *task, struct job *job);
void perf_block_release(void *task);

/* The events of one file, each a kind. */
struct perf_events {
    TABLE(struct perf_event {
        prof_id name; /* as printed */
        struct kind *kind;
    })
    list;
    uint32_t last;
};

/* The labels of the header's task. */
prof_id perf_labels(prof_profile *profile, const struct perf_header *header);
/* `sample` has its stack and labels; the header gives the rest. */
void perf_add_sample(prof_profile *profile, struct perf_events *events, const struct perf_header *header,
                     prof_sample sample);
/* Gives the kinds their final names, and makes the first event the default. */
void perf_name_kinds(prof_profile *profile);

prof_status perf_read(prof_source *source, prof_profile *profile, const prof_options *options);

#endif
