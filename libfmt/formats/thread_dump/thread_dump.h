/* Thread dumps. Each thread with frames, in each dump, is one wall-clock sample. */
#ifndef FORMATS_THREAD_DUMP_THREAD_DUMP_H
#define FORMATS_THREAD_DUMP_THREAD_DUMP_H

#include "formats/common/java.h"
#include "io/timestamp.h"

/* The dump that is being read. Start with {.profile = profile}; fill in each thread and end it. */
struct dump {
    prof_profile *profile;
    struct timestamp stamp; /* counts only if it has a date */
    struct dump_thread {
        prof_id name, state, wait_reason; /* strings */
        int64_t id;                       /* 0 if unknown */
        int64_t copies;                   /* how many threads this stands for; 0 is 1 */
        bool truncated;
    } thread;
    id_vec frames; /* the thread's, leaf first */

    VEC(struct dump_sample {
        prof_sample sample;
        bool is_carrier;
    })
    samples;
    bool lists_virtual_threads;
    uint64_t without_frames; /* threads, in all dumps so far */

    /* Most frames come again and again. */
    TABLE(struct known_frame {
        struct span text;
        prof_id frame;
    })
    known_frames;
    struct arena known_text;
};

/* A frame as StackTraceElement or the JVM prints it. 0 if the text is none. */
prof_id dump_frame(struct dump *dump, struct span text);
void dump_add_frame(struct dump *dump, prof_id frame);
/* The name of the function in the thread's frame at this index, or "". */
struct span dump_frame_name(const struct dump *dump, size_t index);
void dump_end_thread(struct dump *dump);
/* Adds the dump's samples to the profile, and makes ready for the next dump. */
void dump_end(struct dump *dump);
void dump_free(struct dump *dump);
void dump_note_left_out(prof_profile *profile, uint64_t without_frames);

#endif
