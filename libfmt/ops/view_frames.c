#include "ops/view_frames.h"

#include <inttypes.h>

#include "model/java_names.h"
#include "rules/java_patterns.h"

uint8_t *find_hidden_functions(struct job *job, const prof_profile *profile)
{
    uint8_t *hidden = mem_new(job, profile->functions.count, 1);
    struct pattern *pattern = java_hidden_pattern(job);
    struct matcher matcher = {0};
    for (size_t i = 0; i < profile->functions.count && job_ok(job); i++)
        hidden[i] =
            (profile->functions.items[i].flags & PROF_FUNCTION_HIDDEN) ||
            pattern_matches(job, &matcher, pattern, model_text(profile, profile->functions.items[i].name));
    matcher_free(&matcher);
    pattern_free(pattern);
    return hidden;
}

static struct shown_frame test_patterns(struct view_frames *frames, prof_id frame)
{
    prof_profile *to = frames->copy->to;
    char buffer[FRAME_NAME_SIZE];
    prof_id name = to->functions.items[to->frames.items[frame].function].name;
    if (!vec_extend(frames->job, &frames->name_matches, name + 1))
        return (struct shown_frame){frame, TESTED};
    uint8_t *matches = &frames->name_matches.items[name];
    /* Frames without a name are matched by what is shown for them, one by one. */
    if (!name || !*matches) {
        struct span text = model_frame_name(to, &to->frames.items[frame], buffer);
        *matches = TESTED;
        for (int role = 0; role < PATTERN_ROLES; role++)
            if (frames->patterns[role] &&
                pattern_matches(frames->job, &frames->matcher, frames->patterns[role], text))
                *matches |= 1 << role;
    }
    return (struct shown_frame){frame, *matches};
}

struct shown_frame view_named_frame(struct view_frames *frames, struct span name, prof_frame_type type)
{
    return test_patterns(frames, model_named_frame(frames->copy->to, name, type));
}

/* The length of the class in a Java method's name; 0 for any other name. */
static size_t class_length(struct view_frames *frames, struct span name, uint32_t flags)
{
    size_t length = frames->java_method ? java_class_length(name) : 0;
    bool is_java = length && ((flags & PROF_FUNCTION_JAVA) ||
                              pattern_matches(frames->job, &frames->matcher, frames->java_method, name));
    return is_java ? length : 0;
}

/* Puts in frames->name a name whose first `length` bytes are a class, as `simple` and `dot` want it. */
static void respell(struct view_frames *frames, struct span name, size_t length)
{
    size_t start = frames->options->simple ? java_package_length((struct span){name.text, length}) : 0;
    frames->name.count = 0;
    if (!bytes_add(frames->job, &frames->name, span_from(name, start)))
        return;
    for (size_t at = start; frames->options->dot && at < length; at++)
        if (name.text[at] == '/')
            frames->name.items[at - start] = '.';
}

static prof_id renamed_function(struct view_frames *frames, const prof_frame *old)
{
    const prof_options *options = frames->options;
    prof_profile *to = frames->copy->to;
    prof_id copied = copy_function(frames->copy, old->function);
    prof_function function = to->functions.items[copied];
    if (!function.name)
        return copied;
    struct span name = model_text(to, function.name);
    uint32_t flags = frames->copy->from->functions.items[old->function].flags;
    respell(frames, name, class_length(frames, name, flags));
    if (options->lines && old->line > 0)
        bytes_printf(frames->job, &frames->name, ":%" PRId64, old->line);
    else if (options->bci && old->bytecode_index)
        bytes_printf(frames->job, &frames->name, "@%" PRId32, old->bytecode_index);
    function.name = model_string(to, span_of_bytes(&frames->name));
    return model_function(to, function);
}

struct shown_frame view_new_frame(struct view_frames *frames, prof_id old)
{
    struct copy *copy = frames->copy;
    prof_frame frame = copy->from->frames.items[old];
    bool hidden = frames->hidden && frames->hidden[frame.function];
    frame.function = view_renames(frames->options) ? renamed_function(frames, &frame)
                                                   : copy_function(copy, frame.function);
    frame.mapping = copy_mapping(copy, frame.mapping);
    /* Its caller may no longer be the frame that it was inlined into. */
    if (frames->moves_frames)
        frame.flags &= (uint16_t)~PROF_FRAME_IN_CALLER;
    struct shown_frame shown = test_patterns(frames, model_frame(copy->to, frame));
    shown.matches |= hidden ? JVM_HIDDEN : 0;
    return frames->frames[old] = shown;
}

/* The value of a label, as the new profile would name it. Empty if the set lacks it. */
static struct span label_value(struct view_frames *frames, prof_id set, struct span key,
                               char buffer[DECIMAL_SIZE])
{
    const prof_profile *from = frames->copy->from;
    prof_profile *to = frames->copy->to;
    const prof_label *label = model_find_label(from, set, model_find_string(from, key));
    if (!label || !label->text)
        return label ? model_label_value(from, label, buffer) : span_of("");
    prof_id text = copy_string(frames->copy, label->text);
    if (to->intake.stable_names && (span_is(key, LABEL_CLASS) || span_is(key, LABEL_THREAD)))
        text = model_stable_name(to, text, span_is(key, LABEL_CLASS) ? NAME_CLASS : NAME_THREAD);
    return model_text(to, text);
}

static void add_root(struct view_frames *frames, struct label_frames *set, struct span name)
{
    struct shown_frame root = view_named_frame(frames, name, PROF_FRAME_UNKNOWN);
    set->root_matches |= root.matches;
    vec_push(frames->job, &frames->roots, root.frame);
}

static struct span thread_root(struct view_frames *frames, prof_id set)
{
    char buffers[2][DECIMAL_SIZE];
    struct span name = label_value(frames, set, span_of(LABEL_THREAD), buffers[0]);
    struct span id = label_value(frames, set, span_of(LABEL_THREAD_ID), buffers[1]);
    frames->name.count = 0;
    bytes_printf(frames->job, &frames->name, "[%s%s%s%s]", name.length || id.length ? name.text : "no_thread",
                 name.length && id.length ? " " : "", id.length ? "tid=" : "", id.text);
    return span_of_bytes(&frames->name);
}

const struct label_frames *view_label_frames(struct view_frames *frames, prof_id old_set)
{
    const prof_options *options = frames->options;
    struct label_frames *set = &frames->sets[old_set];
    char buffer[DECIMAL_SIZE];
    if (set->first_root)
        return set;
    set->first_root = (uint32_t)frames->roots.count + 1;
    const char *keys = options->roots;
    for (struct span key; list_next(&keys, &key);) {
        struct span value = label_value(frames, old_set, key, buffer);
        frames->name.count = 0;
        if (!value.length && bytes_printf(frames->job, &frames->name, "[no_%.*s]", SPAN_ARGS(key)))
            value = span_of_bytes(&frames->name);
        add_root(frames, set, value);
    }
    if (options->thread_roots)
        add_root(frames, set, thread_root(frames, old_set));
    struct span class_name = label_value(frames, old_set, span_of(LABEL_CLASS), buffer);
    if (class_name.length && !options->no_class) {
        respell(frames, class_name, options->simple ? class_name.length : 0);
        set->class_leaf = view_named_frame(frames, span_of_bytes(&frames->name), PROF_FRAME_INLINED);
    }
    return set;
}

void view_frames_begin(struct view_frames *frames, struct copy *copy, const prof_options *options,
                       bool moves_frames)
{
    struct job *job = &copy->to->job;
    const prof_profile *from = copy->from;
    *frames = (struct view_frames){
        .copy = copy,
        .job = job,
        .options = options,
        .moves_frames = moves_frames,
        .root_count = options->thread_roots,
        .java_method = options->simple || options->dot ? java_method_pattern(job) : NULL,
        .hidden = options->no_hidden ? find_hidden_functions(job, from) : NULL,
        .frames = mem_new(job, from->frames.count, sizeof *frames->frames),
        .sets = mem_new(job, from->label_sets.count, sizeof *frames->sets),
    };
    vec_reserve(job, &frames->roots, 1);
    const char *keys = options->roots;
    for (struct span key; list_next(&keys, &key);)
        frames->root_count++;
    const char *sources[PATTERN_ROLES] = {options->include, options->exclude, options->focus, options->hide};
    for (int role = 0; role < PATTERN_ROLES; role++)
        if (sources[role])
            frames->patterns[role] = pattern_new(job, sources[role], PATTERN_WHOLE | PATTERN_HOT, 0);
}

void view_frames_end(struct view_frames *frames)
{
    for (int role = 0; role < PATTERN_ROLES; role++)
        pattern_free(frames->patterns[role]);
    pattern_free(frames->java_method);
    matcher_free(&frames->matcher);
    mem_free(frames->hidden);
    mem_free(frames->frames);
    mem_free(frames->sets);
    vec_free(&frames->name_matches);
    vec_free(&frames->roots);
    vec_free(&frames->name);
}
