/* The frames of stack traces. They get their ids as they are read, and their names afterwards. */
#ifndef FORMATS_JFR_FRAMES_H
#define FORMATS_JFR_FRAMES_H

#include "formats/jfr/decoder.h"

enum { QUICK_TYPES = 16 };

struct frame_reader {
    struct chunk_decoder *decoder;
    const struct jfr_type *frame;
    size_t method, line, bytecode_index, type; /* the indexes of its fields */
    unsigned recent_shift;                     /* takes a hash to its place in decoder->recent_frames */
    bool has_c_frames;          /* Native is C code, as in async-profiler; in the JDK it is a Java method */
    uint32_t type_mask;         /* the bits of a frame's type that are wanted */
    uint8_t types[QUICK_TYPES]; /* by key: the frame's type with C_FRAME, plus 1; or 0 */
};

bool frames_begin(struct frame_reader *reader, struct chunk_decoder *decoder, const struct jfr_type *frame);
/* Reads `length` frames, leaf first, into `run`, root first. */
void frames_read(struct frame_reader *reader, const uint8_t *at, size_t length, prof_id *run);
/* Adds the frames that were read to the digest's profile. `trace` is the type that holds them. */
void frames_describe(const struct frame_reader *reader, const struct jfr_type *trace);

#endif
