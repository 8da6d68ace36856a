/* What the parts of the pprof writer share. Ids are given out on first use, so nothing unused is written. */
#ifndef FORMATS_PPROF_WRITER_H
#define FORMATS_PPROF_WRITER_H

#include "core/numbering.h"
#include "formats/common/columns.h"
#include "formats/pprof/pprof.h"

/* A location with several lines: a frame, inlined into the location `outer`. */
struct chain {
    uint32_t outer;
    prof_id frame;
};

struct pprof_writer {
    prof_sink *sink;
    struct job *job;
    const prof_profile *profile;
    struct numbering strings, functions;
    struct numbering locations; /* their ids are those of the frames, followed by those of the chains */
    bool has_inlining;
    TABLE(struct chain) chains;
    column_list columns;
};

static inline int64_t string_number(struct pprof_writer *writer, prof_id string)
{
    return string ? number_of(writer->job, &writer->strings, string) : 0;
}

void pprof_write_samples(struct pprof_writer *writer);

#endif
