/* The frames of stack traces. They get their ids as they are read, and their names afterwards. */
#ifndef FORMATS_JFR_FRAMES_H
#define FORMATS_JFR_FRAMES_H

#include "formats/jfr/decoder.h"

/* Added to a frame's type. */
enum { C_FRAME = 16 };
/* Stands for a type that has to be looked up. It is not 0, so that no frame has the key of an empty place. */
enum { NO_SMALL_TYPE = 0xFF };

/* What is wanted of a chunk's frames, and where they have it. */
struct frame_layout {
    const struct jfr_type *frame;
    size_t method, line, bytecode_index, type; /* the indexes of its fields */
    size_t key_varints;                        /* those that a frame is known by; 0 for an odd layout */
    bool has_c_frames;           /* Native is C code, as in async-profiler; in the JDK it is a Java method */
    uint32_t type_mask;          /* the bits of a frame's type that are wanted */
    const uint8_t *pooled_types; /* by entry in their pool; NULL if frames have no key for their type */
    uint8_t small_types[256];    /* by a key of one byte: what is wanted of the type, plus 1 */
};

/* One thread's frames, with ids of its own. Starts out zeroed, and keeps its memory from chunk to chunk. */
struct frame_reader {
    bool in_use;
    struct chunk_reader jfr;
    struct frame_layout layout;
    TABLE(struct frame_key) frames; /* by id, less 1 */
    struct known_table known; /* by up to 11 bytes of a frame's wanted fields, and a byte for its type */
    id_vec chunk_ids;         /* by id, less 1: the id that all threads agree on */
    prof_id *runs;            /* the frames of the decoded chunk's stacks */

    /* The last few frames. A key's `id` is where in `runs` its id goes. */
    struct recent_frame {
        struct known key;
        const uint8_t *bytes;
        size_t key_size;
    } recent[64];
    size_t recent_count;
    uint64_t missed; /* a bit for each that was not at its first place in `known`; the lowest is the last's */
};

struct frame_layout frames_layout(struct chunk_decoder *decoder, const struct jfr_type *frame);
/* Fills the run of each of the decoded chunk's stacks from its bytes, and lists the decoder's frames. */
void frames_read(struct chunk_decoder *decoder, const struct frame_layout *layout);
/* Adds the frames that were read to the decoded chunk's profile. */
void frames_describe(struct chunk_decoder *decoder, const struct frame_layout *layout);
void frame_reader_free(struct frame_reader *reader);

#endif
