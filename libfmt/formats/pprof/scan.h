/*
 * The first of the reader's two steps. A pprof's records come in any order, and samples usually before all
 * that they refer to. So the stream is boiled down as it is, with the file's own ids, and resolved at its
 * end.
 */
#ifndef FORMATS_PPROF_SCAN_H
#define FORMATS_PPROF_SCAN_H

#include "formats/pprof/pprof.h"

/* In a scanned stack, this plus an index into `large_ids` stands for a location id that is no smaller. */
#define LARGE_ID ((uint32_t)1 << 31)

struct record {
    struct span bytes;
    uint64_t offset;
};

typedef VEC(struct record) record_vec;

/* Starts out zeroed, but for the first two fields. */
struct scan {
    struct job *job;
    bool salvage;
    uint64_t damaged; /* how often salvaging stepped over something */

    struct arena bytes;
    record_vec tables[PROFILE_STRING + 1]; /* by field, from PROFILE_MAPPING on */
    byte_vec header;                       /* all other fields but the samples: a Profile message */
    TABLE(struct record) label_sets;       /* a sample's label fields: a Sample message */
    struct stacks stacks;                  /* of location ids */
    TABLE(uint64_t) large_ids;
    /* For each sample: its stack, as a prof_id; then varints: how far its offset is past the last one's, its
     * label set, and its values after their length in bytes. */
    byte_vec samples;
    uint64_t end;
};

bool pprof_scan(struct scan *scan, prof_source *source);
void pprof_scan_free(struct scan *scan);

/* Fails the job, or counts the damage if it may be stepped over. Returns false. */
bool pprof_damage(struct scan *scan, uint64_t offset, const char *format, ...) PRINTF_LIKE(3);
bool pprof_fail_joined(struct scan *scan, uint64_t offset);

#endif
