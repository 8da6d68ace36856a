/* The frames of stack traces. They get their ids as they are read, and their names afterwards. */
#ifndef FORMATS_JFR_FRAMES_H
#define FORMATS_JFR_FRAMES_H

#include "formats/jfr/decoder.h"

/* Added to a frame's type. */
enum { C_FRAME = 16 };

struct frame_reader {
    struct chunk_decoder *decoder;
    const struct jfr_type *frame;
    size_t method, line, bytecode_index, type; /* the indexes of its fields */
    size_t key_varints;                        /* those that a frame is known by; 0 for an odd layout */
    bool has_c_frames;  /* Native is C code, as in async-profiler; in the JDK it is a Java method */
    uint32_t type_mask; /* the bits of a frame's type that are wanted */
    uint8_t types[256]; /* by a key of one byte: the frame's type with C_FRAME, plus 1; or 0 */
    uint64_t ends[256]; /* by a mask of eight bits: their positions from 1, a byte for each */
    uint8_t end_counts[256];

    /* Frames are looked up side by side. A key's `frame` is where its id goes among the stacks' frames. */
    struct waiting_frame {
        struct known_frame key;
        const uint8_t *bytes;
        uint32_t hash, key_size;
    } waiting[128];
    size_t waiting_count;
};

bool frames_begin(struct frame_reader *reader, struct chunk_decoder *decoder, const struct jfr_type *frame);
/* Reads the `length` frames up to `end`, leaf first, for the run of the decoded chunk's newest stack. */
void frames_read(struct frame_reader *reader, const uint8_t *at, const uint8_t *end, size_t length);
/* Completes the runs. */
void frames_finish(struct frame_reader *reader);
/* Adds the frames that were read to the decoded chunk's profile. */
void frames_describe(const struct frame_reader *reader);

#endif
