/* The frames of a view: what each is called, which patterns it matches, and which frames labels add. */
#ifndef OPS_VIEW_FRAMES_H
#define OPS_VIEW_FRAMES_H

#include "model/copy.h"

enum pattern_role { INCLUDE, EXCLUDE, FOCUS, HIDE, PATTERN_ROLES };
/* A frame's matches are a bit for each pattern_role, and these. TESTED is always set, so 0 means unknown. */
enum { JVM_HIDDEN = 1 << PATTERN_ROLES, TESTED = JVM_HIDDEN << 1 };

struct shown_frame {
    prof_id frame; /* in the new profile */
    uint32_t matches;
};

/* The frames that a label set adds. */
struct label_frames {
    uint32_t first_root;   /* in `roots`, plus 1; 0 until known */
    uint32_t root_matches; /* of all its roots together */
    struct shown_frame class_leaf;
};

struct view_frames {
    struct copy *copy;
    struct job *job;
    const prof_options *options;
    bool moves_frames;
    size_t root_count; /* for each label set */
    struct pattern *patterns[PATTERN_ROLES], *java_method;
    struct matcher matcher;

    byte_vec name_matches;      /* by string of the new profile */
    uint8_t *hidden;            /* by old function; NULL unless those are dropped */
    struct shown_frame *frames; /* by old frame */
    struct label_frames *sets;  /* by old label set */
    id_vec roots;
    byte_vec name;
};

/* Fails through copy->to. Call view_frames_end afterwards in any case. */
void view_frames_begin(struct view_frames *frames, struct copy *copy, const prof_options *options,
                       bool moves_frames);
void view_frames_end(struct view_frames *frames);

struct shown_frame view_new_frame(struct view_frames *frames, prof_id old);
struct shown_frame view_named_frame(struct view_frames *frames, struct span name, prof_frame_type type);
const struct label_frames *view_label_frames(struct view_frames *frames, prof_id old_set);

static inline struct shown_frame view_frame(struct view_frames *frames, prof_id old)
{
    return frames->frames[old].matches ? frames->frames[old] : view_new_frame(frames, old);
}

static inline bool view_renames(const prof_options *options)
{
    return options->lines || options->bci || options->simple || options->dot;
}

/* Returns, for each function, whether the JVM hides it. The caller frees it. */
uint8_t *find_hidden_functions(struct job *job, const prof_profile *profile);

#endif
