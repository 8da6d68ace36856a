/* Dumps as text. Each dialect takes the lines that are its own, so a file may mix them with anything else. */
#ifndef FORMATS_THREAD_DUMP_TEXT_H
#define FORMATS_THREAD_DUMP_TEXT_H

#include "formats/thread_dump/log.h"
#include "formats/thread_dump/thread_dump.h"

#define HOTSPOT_START "Full thread dump"
#define GO_PROFILE_START "goroutine profile: total "

struct dump_file {
    prof_source *source;
    const prof_options *options;
    uint64_t bad_lines, first_bad_line; /* frames that are left out */
};

/* The state of reading what one process wrote. */
struct dump_text {
    struct dump_file *file;
    struct dump dump;
    enum { IN_NO_THREAD, IN_HOTSPOT_THREAD, IN_JAVACORE_THREAD, IN_GOROUTINE } inside;
    bool is_cut; /* if the input ended here, it would end within a dump */

    struct hotspot_state {
        struct timestamp date_above;
        size_t margin; /* the width of what a logger puts before each line of this dump */
        bool in_dump;  /* of the form that has a closing line */
        bool after_blank;
        int64_t threads_to_come; /* where the dump has said how many it has */
        bool bare_frames;        /* without "at" */
        bool has_vm_state;       /* jstack -F gives the JVM's state, in which any waiting thread is BLOCKED */
        bool carrying;           /* a virtual thread, whose frames come after the carrier's */
        size_t carrier_frames;   /* known once they have ended */
        byte_vec header;         /* one that is not yet whole */
        unsigned header_lines;
    } hotspot;

    struct javacore_state {
        bool in_current_thread_section;
        uint64_t current_thread; /* a hash of its header */
    } javacore;

    struct go_state {
        bool in_profile; /* the form with counts */
        byte_vec call;   /* the function whose place the next line should give */
    } go;
};

/* Ends the thread at hand, if any. */
void dump_text_end_thread(struct dump_text *text);
/* Ends the dump at hand, and reports it if it is cut short. */
void dump_text_end_dump(struct dump_text *text);

/* These return whether the line was their own. */
bool javacore_take_line(struct dump_text *text, struct span line);
bool go_take_line(struct dump_text *text, const struct log_line *line);
/* Takes all other lines. */
void hotspot_take_line(struct dump_text *text, const struct log_line *whole);
/* Puts the last touches to a thread of that dialect. */
void hotspot_finish_thread(struct dump_text *text);

/* For the probe */
bool hotspot_is_header(struct span line);
bool go_has_header(struct span text);

#endif
