#include "ops/view.h"

#include <inttypes.h>

#include "ops/select.h"

enum pattern_role { INCLUDE, EXCLUDE, FOCUS, HIDE, PATTERN_ROLES };
/* A frame's marks: a bit for each pattern that matches it, and these. */
enum { JVM_HIDDEN = 1 << PATTERN_ROLES, KNOWN = JVM_HIDDEN << 1 };
enum { STACK_DROPPED = 1 };

struct marked_frame {
    prof_id frame; /* in the new profile */
    uint32_t marks;
};

/* The frames that a label set adds. */
struct label_frames {
    uint32_t first_root; /* in view->roots, plus 1; 0 until known */
    struct marked_frame class_leaf;
};

struct view {
    struct copy *copy;
    struct job *job;
    const prof_options *options;
    bool class_leaf, renames, reshapes, java_is_marked;
    size_t root_count;
    struct pattern *patterns[PATTERN_ROLES];
    struct matcher matcher;
    uint32_t marks_seen;

    byte_vec name_marks;         /* by string of the new profile */
    uint8_t *hidden;             /* by old function; NULL unless those are dropped */
    struct marked_frame *frames; /* by old frame */
    uint32_t *stacks; /* by old stack, where labels add nothing: STACK_DROPPED, or the new id plus 2 */
    struct label_frames *sets; /* by old label set */
    VEC(struct marked_frame) roots, body;
    id_vec old_frames, new_frames;
    byte_vec name;
};

static bool asks_to_rename(const prof_options *options)
{
    return options->lines || options->bci || options->simple || options->dot;
}

static bool asks_to_reshape(const prof_options *options)
{
    return options->no_hidden || options->mark_truncated || options->thread_roots || options->reverse ||
           options->roots || options->focus || options->hide || options->skip || options->depth;
}

bool view_is_asked_for(const prof_options *options)
{
    return asks_to_rename(options) || asks_to_reshape(options) || options->include || options->exclude;
}

bool view_defeats_idle_rules(const prof_options *options)
{
    return options->lines || options->bci || options->simple || options->reverse || options->focus ||
           options->hide || options->skip || options->depth || options->min_width > 0;
}

/* What the JVM hides, for inputs that do not mark it: async-profiler's recordings, pprof and text. */
static const char usually_hidden[] =
    "(?:.*\\$\\$Lambda[^(]*|java.lang.invoke.(?:LambdaForm\\$[A-Z]*MH.*|\\w+\\$Holder|VarHandleGuards))\\.[a-"
    "zA-Z]\\w*|"
    "java.lang.(?:Thread.runWith|VirtualThread\\$VThreadContinuation\\$1.run)|"
    "java.security.AccessController.executePrivileged|"
    "jdk.internal.(?:reflect.Direct\\w+HandleAccessor.invokeImpl|vm.Continuation.enter0?)";

/* Returns, for each function, whether it is hidden. The caller frees it. */
static uint8_t *find_hidden(struct job *job, const prof_profile *profile)
{
    uint8_t *hidden = mem_new(job, profile->functions.count, 1);
    struct pattern *pattern = pattern_new(job, usually_hidden, PATTERN_WHOLE | PATTERN_HOT, 0);
    struct matcher matcher = {0};
    for (size_t i = 0; i < profile->functions.count && job_ok(job); i++)
        hidden[i] =
            (profile->functions.items[i].flags & PROF_FUNCTION_HIDDEN) ||
            pattern_matches(job, &matcher, pattern, model_text(profile, profile->functions.items[i].name));
    matcher_free(&matcher);
    pattern_free(pattern);
    return hidden;
}

void view_drop_moot(struct job *job, const prof_profile *profile, prof_options *options)
{
    uint8_t *hidden = options->no_hidden ? find_hidden(job, profile) : NULL;
    options->no_hidden = hidden && memchr(hidden, true, profile->functions.count);
    mem_free(hidden);
    bool truncated = false;
    for (size_t k = 0; options->mark_truncated && k < profile->kinds.count; k++)
        for (size_t i = 0; !truncated && i < profile->kinds.items[k]->rows.count; i++)
            truncated = stack_is_truncated(&profile->stacks, profile->kinds.items[k]->rows.items[i].stack);
    options->mark_truncated = truncated;
}

static struct marked_frame mark(struct view *view, prof_id frame)
{
    prof_profile *to = view->copy->to;
    char buffer[FRAME_NAME_SIZE];
    prof_id name = to->functions.items[to->frames.items[frame].function].name;
    if (!vec_extend(view->job, &view->name_marks, name + 1))
        return (struct marked_frame){frame, KNOWN};
    /* Frames without a name are matched by what is shown for them, one by one. */
    if (!name || !view->name_marks.items[name]) {
        struct span text = model_frame_name(to, &to->frames.items[frame], buffer);
        view->name_marks.items[name] = KNOWN;
        for (int role = 0; role < PATTERN_ROLES; role++)
            if (view->patterns[role] &&
                pattern_matches(view->job, &view->matcher, view->patterns[role], text))
                view->name_marks.items[name] |= 1 << role;
    }
    return (struct marked_frame){frame, view->name_marks.items[name]};
}

static struct marked_frame named_frame(struct view *view, struct span name, prof_frame_type type)
{
    return mark(view, model_named_frame(view->copy->to, name, type));
}

/* The length of the class in a Java method's name, or 0. Text formats do not say which names are Java's. */
static size_t class_length(const struct view *view, struct span name, uint32_t flags)
{
    const char *dot = memrchr(name.text, '.', name.length);
    /* Beside marked methods, a name with dots alone is more likely C, as in "memcpy.part.0". */
    bool is_java = (flags & PROF_FUNCTION_JAVA) ||
                   (dot && name.text[0] != '/' && !strpbrk(name.text, " :`(*") && !span_ends(name, ".so") &&
                    !span_has(name, ".so.") && (!view->java_is_marked || span_has(name, "/")));
    return is_java && dot ? (size_t)(dot - name.text) : 0;
}

static bool is_package_separator(struct span class_name, size_t at)
{
    /* A separator before a digit starts a hidden class's tail. */
    return (class_name.text[at] == '/' || class_name.text[at] == '.') && at + 1 < class_name.length &&
           (class_name.text[at + 1] < '0' || class_name.text[at + 1] > '9');
}

/* Appends a name whose first `length` bytes are a class, as --simple and --dot want it. */
static void add_java_name(struct view *view, struct span name, size_t length)
{
    struct span class_name = {name.text, length};
    size_t start = 0;
    for (size_t at = 0; view->options->simple && at < length; at++)
        start = is_package_separator(class_name, at) ? at + 1 : start;
    view->name.count = 0;
    if (!bytes_add(view->job, &view->name, span_from(name, start)))
        return;
    for (size_t at = start; view->options->dot && at < length; at++)
        if (name.text[at] == '/')
            view->name.items[at - start] = '.';
}

static prof_id renamed_function(struct view *view, const prof_frame *old)
{
    prof_profile *to = view->copy->to;
    prof_id copied = copy_function(view->copy, old->function);
    prof_function function = to->functions.items[copied];
    if (!function.name)
        return copied;
    struct span name = model_text(to, function.name);
    add_java_name(view, name,
                  class_length(view, name, view->copy->from->functions.items[old->function].flags));
    if (view->options->lines && old->line > 0)
        bytes_printf(view->job, &view->name, ":%" PRId64, old->line);
    else if (view->options->bci && old->bytecode_index)
        bytes_printf(view->job, &view->name, "@%" PRId32, old->bytecode_index);
    function.name = model_string(to, span_of_bytes(&view->name));
    return model_function(to, function);
}

static struct marked_frame view_frame(struct view *view, prof_id id)
{
    struct copy *copy = view->copy;
    prof_frame frame = copy->from->frames.items[id];
    bool hidden = view->hidden && view->hidden[frame.function];
    frame.function = view->renames ? renamed_function(view, &frame) : copy_function(copy, frame.function);
    frame.mapping = copy_mapping(copy, frame.mapping);
    /* Its caller may no longer be the frame that it was inlined into. */
    if (view->reshapes)
        frame.flags &= (uint16_t)~PROF_FRAME_IN_CALLER;
    struct marked_frame marked = mark(view, model_frame(copy->to, frame));
    marked.marks |= hidden ? JVM_HIDDEN : 0;
    return view->frames[id] = marked;
}

/* The value of a label, as the new profile would name it. Empty if the set lacks it. */
static struct span label_value(struct view *view, prof_id set, struct span key, char buffer[DECIMAL_SIZE])
{
    const prof_profile *from = view->copy->from;
    prof_profile *to = view->copy->to;
    const prof_label *label = model_find_label(from, set, model_find_string(from, key));
    if (!label || !label->text)
        return label ? model_label_value(from, label, buffer) : span_of("");
    prof_id text = copy_string(view->copy, label->text);
    if (to->intake.stable_names && (span_is(key, LABEL_CLASS) || span_is(key, LABEL_THREAD)))
        text = model_stable_name(to, text, span_is(key, LABEL_CLASS) ? NAME_CLASS : NAME_THREAD);
    return model_text(to, text);
}

static struct marked_frame thread_root(struct view *view, prof_id set)
{
    char buffers[2][DECIMAL_SIZE];
    struct span name = label_value(view, set, span_of(LABEL_THREAD), buffers[0]);
    struct span id = label_value(view, set, span_of(LABEL_THREAD_ID), buffers[1]);
    view->name.count = 0;
    bytes_printf(view->job, &view->name, "[%s%s%s%s]", name.length || id.length ? name.text : "no_thread",
                 name.length && id.length ? " " : "", id.length ? "tid=" : "", id.text);
    return named_frame(view, span_of_bytes(&view->name), PROF_FRAME_UNKNOWN);
}

static struct marked_frame label_root(struct view *view, prof_id set, struct span key)
{
    char buffer[DECIMAL_SIZE];
    struct span value = label_value(view, set, key, buffer);
    view->name.count = 0;
    if (!value.length && bytes_printf(view->job, &view->name, "[no_%.*s]", SPAN_ARGS(key)))
        value = span_of_bytes(&view->name);
    return named_frame(view, value, PROF_FRAME_UNKNOWN);
}

static const struct label_frames *frames_of_labels(struct view *view, prof_id set)
{
    struct label_frames *found = &view->sets[set];
    if (found->first_root)
        return found;
    found->first_root = (uint32_t)view->roots.count + 1;
    const char *keys = view->options->roots;
    for (struct span key; list_next(&keys, &key);)
        vec_push(view->job, &view->roots, label_root(view, set, key));
    if (view->options->thread_roots)
        vec_push(view->job, &view->roots, thread_root(view, set));
    char buffer[DECIMAL_SIZE];
    struct span class_name = label_value(view, set, span_of(LABEL_CLASS), buffer);
    if (class_name.length && !view->options->no_class) {
        add_java_name(view, class_name, view->options->simple ? class_name.length : 0);
        found->class_leaf = named_frame(view, span_of_bytes(&view->name), PROF_FRAME_INLINED);
    }
    return found;
}

/* Fills view->body with the stack's frames, between its truncation mark and its class. Returns their marks.
 */
static uint32_t gather_body(struct view *view, prof_id stack, struct marked_frame leaf)
{
    const struct stacks *stacks = &view->copy->from->stacks;
    view->body.count = 0;
    if (!stack_get_frames(view->job, stacks, stack, &view->old_frames) ||
        !vec_reserve(view->job, &view->body, view->old_frames.count + 2))
        return 0;
    struct marked_frame *body = view->body.items;
    size_t count = 0;
    if (view->options->mark_truncated && stack_is_truncated(stacks, stack))
        body[count++] = named_frame(view, span_of(TRUNCATED_NAME), PROF_FRAME_UNKNOWN);
    else if (!view->old_frames.count && (leaf.frame || view->root_count))
        body[count++] = named_frame(view, span_of(NO_STACK_NAME), PROF_FRAME_UNKNOWN);
    for (size_t i = 0; i < view->old_frames.count; i++) {
        prof_id old = view->old_frames.items[i];
        body[count++] = view->frames[old].marks ? view->frames[old] : view_frame(view, old);
    }
    if (leaf.frame)
        body[count++] = leaf;
    view->body.count = count;
    uint32_t marks = 0;
    for (size_t i = 0; i < count; i++)
        marks |= body[i].marks;
    return marks;
}

/* Roots from labels stay outermost, whatever is cut or turned below them. */
static prof_id reshape(struct view *view, const struct marked_frame *roots, bool truncated)
{
    const prof_options *options = view->options;
    const struct marked_frame *body = view->body.items;
    view->new_frames.count = 0;
    if (!vec_reserve(view->job, &view->new_frames, view->root_count + view->body.count))
        return STACK_EMPTY;
    size_t start = 0, skipped_roots = MIN(options->skip, view->root_count),
           root_count = view->root_count - skipped_roots;
    while (options->focus && !(body[start].marks & 1 << FOCUS))
        start++;
    prof_id *frames = view->new_frames.items, *kept = frames + root_count;
    size_t count = 0;
    for (size_t i = start; i < view->body.count; i++)
        if (!(body[i].marks & (1 << HIDE | JVM_HIDDEN)))
            kept[count++] = body[i].frame;
    size_t cut = MIN(options->skip - skipped_roots, count);
    if (options->depth && count - cut > options->depth)
        cut = count - options->depth;
    frames += cut;
    kept += cut;
    count -= cut;
    for (size_t i = 0; i < root_count; i++)
        frames[i] = roots[skipped_roots + i].frame;
    if (options->reverse)
        reverse_ids(kept, count);
    /* Below a root of ours, or once its root end is gone, a stack no longer starts with a false root. */
    truncated &= !options->mark_truncated && !options->reverse && !options->focus && !cut;
    return model_stack(view->copy->to, frames, root_count + count, truncated);
}

static bool passes(struct view *view, uint32_t marks)
{
    view->marks_seen |= marks;
    return (!view->options->include || (marks & 1 << INCLUDE)) && !(marks & 1 << EXCLUDE);
}

bool view_stack(struct view *view, const struct row *row, bool has_class, prof_id *stack)
{
    const struct label_frames *labels = frames_of_labels(view, row->labels);
    struct marked_frame class_frame = has_class ? labels->class_leaf : (struct marked_frame){0};
    struct marked_frame leaf = view->class_leaf ? class_frame : (struct marked_frame){0};
    if (!job_ok(view->job))
        return false;
    if (!view_is_asked_for(view->options) &&
        (!leaf.frame || stack_depth(&view->copy->from->stacks, row->stack))) {
        *stack = copy_stack(view->copy, row->stack);
        *stack =
            leaf.frame ? stacks_add_leaf(view->job, &view->copy->to->stacks, *stack, leaf.frame) : *stack;
        return true;
    }
    uint32_t unshared = 0,
             *known = class_frame.frame || view->root_count ? &unshared : &view->stacks[row->stack];
    if (!*known) {
        const struct marked_frame *roots = view->roots.items + labels->first_root - 1;
        uint32_t body_marks = gather_body(view, row->stack, leaf), marks = body_marks | class_frame.marks;
        for (size_t i = 0; i < view->root_count; i++)
            marks |= roots[i].marks;
        bool keep =
            passes(view, marks) && (!view->options->focus || (body_marks & 1 << FOCUS)) && job_ok(view->job);
        *known = keep ? reshape(view, roots, stack_is_truncated(&view->copy->from->stacks, row->stack)) + 2
                      : STACK_DROPPED;
    }
    *stack = *known - 2;
    return *known != STACK_DROPPED;
}

struct view *view_new(struct copy *copy, const prof_options *options, bool class_leaf)
{
    struct job *job = &copy->to->job;
    const prof_profile *from = copy->from;
    struct view *view = mem_new(job, 1, sizeof *view);
    if (!view)
        return NULL;
    *view = (struct view){
        .copy = copy,
        .job = job,
        .options = options,
        .class_leaf = class_leaf,
        .renames = asks_to_rename(options),
        .reshapes = asks_to_reshape(options),
        .root_count = options->thread_roots,
        .hidden = options->no_hidden ? find_hidden(job, from) : NULL,
        .frames = mem_new(job, from->frames.count, sizeof *view->frames),
        .stacks = mem_new(job, from->stacks.nodes.count, sizeof *view->stacks),
        .sets = mem_new(job, from->label_sets.count, sizeof *view->sets),
    };
    vec_reserve(job, &view->roots, 1);
    const char *keys = options->roots;
    for (struct span key; list_next(&keys, &key);)
        view->root_count++;
    for (size_t i = 0; i < from->functions.count; i++)
        view->java_is_marked |= from->functions.items[i].flags & PROF_FUNCTION_JAVA;
    const char *sources[PATTERN_ROLES] = {options->include, options->exclude, options->focus, options->hide};
    for (int role = 0; role < PATTERN_ROLES; role++)
        if (sources[role])
            view->patterns[role] = pattern_new(job, sources[role], PATTERN_WHOLE | PATTERN_HOT, 0);
    return view;
}

void view_report(const struct view *view)
{
    const prof_options *options = view->options;
    const char *flags[PATTERN_ROLES] = {"--include", "--exclude", "--focus", "--hide"};
    const char *sources[PATTERN_ROLES] = {options->include, options->exclude, options->focus, options->hide};
    for (int role = 0; role < PATTERN_ROLES && view->marks_seen; role++) {
        if (!sources[role] || (view->marks_seen & 1u << role))
            continue;
#define NO_MATCH                                                                                             \
    "%s '%.200s' matches no frame; a pattern must match a whole name, so it may need .* at its ends"
        if (role == INCLUDE || role == FOCUS)
            job_fail(view->job, PROF_ERR_EMPTY, NO_MATCH, flags[role], sources[role]);
        else
            job_warn(view->job, NO_MATCH, flags[role], sources[role]);
    }
    const char *keys = options->roots;
    for (struct span key; list_next(&keys, &key);)
        if (!profile_has_label(view->copy->from, key))
            job_warn(view->job, "no sample has the label '%.*s'", SPAN_ARGS(key));
    if (options->thread_roots && !profile_has_label(view->copy->from, span_of(LABEL_THREAD)) &&
        !profile_has_label(view->copy->from, span_of(LABEL_THREAD_ID)))
        job_warn(view->job, "no sample has a thread");
}

void view_free(struct view *view)
{
    if (!view)
        return;
    for (int role = 0; role < PATTERN_ROLES; role++)
        pattern_free(view->patterns[role]);
    matcher_free(&view->matcher);
    void *blocks[] = {view->frames,
                      view->hidden,
                      view->stacks,
                      view->sets,
                      view->roots.items,
                      view->body.items,
                      view->old_frames.items,
                      view->name.items,
                      view->name_marks.items,
                      view->new_frames.items,
                      view};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        mem_free(blocks[i]);
}
