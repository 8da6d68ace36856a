/* Reads the inputs' chunks ahead on other threads, and hands them over in order, with their chosen events. */
#ifndef EVENTS_LOAD_H
#define EVENTS_LOAD_H

#include "core/pipeline.h"
#include "events/choice.h"
#include "jfr/copy.h"
#include "jfr/reader.h"
#include "jfr/split.h"

/* The inputs, each as the bytes of a JFR recording. */
struct recordings {
    /* Closes the one before, and names the job after the next. NULL at the end, or after a failure. */
    prof_source *(*next)(struct recordings *recordings, struct job *job);
    void (*release)(struct recordings *recordings);
};

struct chosen_event {
    const uint8_t *fields; /* which have been checked to be whole */
    uint32_t length;
    uint32_t type; /* its index in the chunk */
};

struct loaded_chunk {
    struct chunk chunk;
    struct chunk_reader jfr;
    struct chunk_origin origin;
    const char *input_name;
    size_t input_number;
    uint64_t input_size;  /* the bytes that it took in the input */
    VEC(uint64_t) counts; /* of the events, by the index of their type; 0 unless it is chosen */
    byte_vec chosen;      /* by the same index */
    bool has_other_types; /* some of its events are of types that are not chosen */
    VEC(struct chosen_event) events;
};

/* The caller sets the first six members, and zeroes the rest. It may not move afterwards. */
struct chunk_loader {
    struct job *job;
    struct recordings *recordings;
    const struct type_choice *choice;
    bool strict, salvage;
    bool only_counts; /* no events are listed, and no pools are loaded */

    struct pipeline *pipeline;
    struct splitter splitter;
    const char *reading_name;
    size_t inputs_opened;
    bool ended;
    size_t chunks_ahead;
    uint64_t bytes_ahead;
    prof_error damage; /* when salvaging: what was wrong with the last chunk */
    prof_error later;  /* a failure that was met ahead of the chunks that are still to be handed over */
    struct loaded_chunk *current;
};

/* The chunk holds until the next call. NULL at the end, or after a failure. */
struct loaded_chunk *loader_next(struct chunk_loader *loader);
void loader_free(struct chunk_loader *loader);

#endif
