/*
 * A stack is its parent plus a short run of frames (model/stacks.h). What a view makes of a parent is worked
 * out once and remembered, so the cost follows the number of runs, however deep the stacks are.
 */
#include "ops/view.h"

#include "ops/select.h"
#include "ops/view_frames.h"

/* How far the view has come in an old stack, going from its root. */
struct progress {
    uint32_t matches; /* of all frames so far; 0 until known */
    uint32_t kept;    /* frames that are neither hidden nor above the focus, the skipped ones included */
    prof_id last_run; /* the nearest stack, itself or an ancestor, whose run has such a frame */
};

/* What an old stack became, below certain roots and above a certain leaf. */
struct result {
    prof_id old, roots, leaf;
    prof_id stack; /* plus 1; 0 until known */
};

struct view {
    struct view_frames frames;
    struct job *job;
    const prof_options *options;
    const struct stacks *old;
    struct stacks *new;
    bool is_asked_for, class_leaf;
    size_t skipped_roots, skip; /* how the option `skip` divides between added roots and the stack's own */
    uint32_t matches_seen;
    struct progress *progress; /* by old stack */
    prof_id *plain_results;    /* by old stack, for those that labels add nothing to */
    TABLE(struct result) results;
    id_vec path, new_frames;
};

static bool moves_frames(const prof_options *options)
{
    return options->no_hidden || options->mark_truncated || options->thread_roots || options->reverse ||
           options->roots || options->focus || options->hide || options->skip || options->depth;
}

bool view_is_asked_for(const prof_options *options)
{
    return view_renames(options) || moves_frames(options) || options->include || options->exclude;
}

bool view_defeats_idle_rules(const prof_options *options)
{
    return options->lines || options->bci || options->simple || options->reverse || options->focus ||
           options->hide || options->skip || options->depth || options->min_width > 0;
}

void view_drop_needless_options(struct job *job, const prof_profile *profile, prof_options *options)
{
    uint8_t *hidden = options->no_hidden ? find_hidden_functions(job, profile) : NULL;
    options->no_hidden = hidden && memchr(hidden, true, profile->functions.count);
    mem_free(hidden);
    bool truncated = false;
    for (size_t k = 0; options->mark_truncated && k < profile->kinds.count; k++)
        for (size_t i = 0; !truncated && i < profile->kinds.items[k]->rows.count; i++)
            truncated = stack_is_truncated(&profile->stacks, profile->kinds.items[k]->rows.items[i].stack);
    options->mark_truncated = truncated;
}

/* Takes one more frame. If the view shows it, appends it to `shown` and returns 1. */
static size_t advance(const struct view *view, struct progress *progress, struct shown_frame frame,
                      prof_id *shown)
{
    progress->matches |= frame.matches;
    if ((view->options->focus && !(progress->matches & 1 << FOCUS)) ||
        (frame.matches & (1 << HIDE | JVM_HIDDEN)))
        return 0;
    *shown = frame.frame;
    return progress->kept++ >= view->skip;
}

/* Gives the frames that are shown of an old stack's own run. Its parent's progress must be known. */
static size_t show_run(struct view *view, prof_id stack, prof_id shown[RUN_LENGTH])
{
    struct progress progress = {TESTED};
    size_t length, count = 0;
    if (stack >= STACK_ROOTS)
        progress = view->progress[stack_parent(view->old, stack)];
    uint32_t kept_before = progress.kept;
    if (stack == STACK_EMPTY_TRUNCATED && view->options->mark_truncated)
        count = advance(view, &progress,
                        view_named_frame(&view->frames, span_of(TRUNCATED_NAME), PROF_FRAME_UNKNOWN), shown);
    const prof_id *run = stack_run(view->old, stack, &length);
    for (size_t i = 0; i < length; i++)
        count += advance(view, &progress, view_frame(&view->frames, run[i]), shown + count);
    progress.last_run = progress.kept > kept_before ? stack : progress.last_run;
    view->progress[stack] = progress;
    return count;
}

static struct progress progress_of(struct view *view, prof_id stack)
{
    prof_id shown[RUN_LENGTH];
    view->path.count = 0;
    for (prof_id at = stack;
         !view->progress[at].matches && vec_push(view->job, &view->path, at) && at >= STACK_ROOTS;)
        at = stack_parent(view->old, at);
    while (view->path.count)
        show_run(view, view->path.items[--view->path.count], shown);
    return view->progress[stack];
}

/* Where the result is remembered. The place holds until the next call. */
static prof_id *result_of(struct view *view, struct result key)
{
    if (!view->frames.root_count && !key.leaf)
        return &view->plain_results[key.old];
    uint32_t index = table_intern(view->job, &view->results, &key, offsetof(struct result, stack));
    /* After a failure, any place will do. */
    return index == NO_ID ? &view->plain_results[key.old] : &view->results.items[index].stack;
}

/* The new stack, for a view that keeps the root end of stacks in place. */
static prof_id extend_parents(struct view *view, prof_id old, prof_id roots)
{
    prof_id stack = roots, shown[RUN_LENGTH];
    view->path.count = 0;
    for (prof_id at = old;; at = stack_parent(view->old, at)) {
        prof_id known = *result_of(view, (struct result){at, roots});
        stack = known ? known - 1 : stack;
        if (known || !vec_push(view->job, &view->path, at) || at < STACK_ROOTS)
            break;
    }
    while (view->path.count) {
        prof_id at = view->path.items[--view->path.count];
        stack = stacks_extend(view->job, view->new, stack, shown, show_run(view, at, shown));
        *result_of(view, (struct result){at, roots}) = stack + 1;
    }
    return stack;
}

/* Fills new_frames with `count` frames, leaf first: those of `tail`, then the old stack's. */
static void list_from_leaf(struct view *view, prof_id old, const prof_id *tail, size_t tail_count,
                           size_t count)
{
    id_vec *frames = &view->new_frames;
    prof_id shown[RUN_LENGTH];
    frames->count = 0;
    if (!vec_reserve(view->job, frames, count))
        return;
    while (tail_count && frames->count < count)
        frames->items[frames->count++] = tail[--tail_count];
    for (; frames->count < count; old = stack_parent(view->old, old)) {
        old = view->progress[old].last_run;
        for (size_t left = show_run(view, old, shown); left && frames->count < count;)
            frames->items[frames->count++] = shown[--left];
    }
}

/* Roots from labels stay outermost, whatever is cut or turned below them. */
static prof_id build_stack(struct view *view, prof_id old, const prof_id *root_frames,
                           struct shown_frame placeholder, struct shown_frame leaf)
{
    const prof_options *options = view->options;
    struct progress progress = view->progress[old];
    prof_id tail[2];
    size_t tail_count = placeholder.frame ? advance(view, &progress, placeholder, tail) : 0;
    tail_count += leaf.frame ? advance(view, &progress, leaf, tail + tail_count) : 0;
    size_t all = progress.kept - MIN(progress.kept, view->skip),
           count = options->depth ? MIN(all, options->depth) : all;

    /* Once its root end is gone or marked, a stack no longer starts with a false root. */
    bool truncated = stack_is_truncated(view->old, old) && !options->mark_truncated && !options->reverse &&
                     !options->focus && !view->skip && count == all;
    prof_id roots = model_stack(view->frames.copy->to, root_frames + view->skipped_roots,
                                view->frames.root_count - view->skipped_roots, truncated);
    if (!options->depth && !options->reverse)
        return stacks_extend(view->job, view->new, extend_parents(view, old, roots), tail, tail_count);

    prof_id *result = result_of(view, (struct result){old, roots, leaf.frame});
    if (!*result) {
        list_from_leaf(view, old, tail, tail_count, count);
        if (!options->reverse)
            reverse_ids(view->new_frames.items, view->new_frames.count);
        *result =
            stacks_extend(view->job, view->new, roots, view->new_frames.items, view->new_frames.count) + 1;
    }
    return *result - 1;
}

bool view_stack(struct view *view, const struct row *row, bool has_class, prof_id *stack)
{
    const prof_options *options = view->options;
    const struct label_frames *labels = view_label_frames(&view->frames, row->labels);
    struct shown_frame none = {0}, class_frame = has_class ? labels->class_leaf : none;
    struct shown_frame leaf = view->class_leaf ? class_frame : none;
    bool is_empty = !stack_depth(view->old, row->stack) &&
                    !(options->mark_truncated && stack_is_truncated(view->old, row->stack));
    if (!view->is_asked_for && !(leaf.frame && is_empty)) {
        *stack = stacks_extend(view->job, view->new, copy_stack(view->frames.copy, row->stack), &leaf.frame,
                               leaf.frame != 0);
        return job_ok(view->job);
    }
    /* Patterns see an empty stack under the name that writers give it. It needs a frame only beside others.
     */
    struct shown_frame placeholder =
        is_empty ? view_named_frame(&view->frames, span_of(NO_STACK_NAME), PROF_FRAME_UNKNOWN) : none;
    uint32_t own = progress_of(view, row->stack).matches | placeholder.matches | leaf.matches;
    uint32_t matches = own | class_frame.matches | labels->root_matches;
    view->matches_seen |= matches;
    if (!job_ok(view->job) || (options->include && !(matches & 1 << INCLUDE)) || (matches & 1 << EXCLUDE) ||
        (options->focus && !(own & 1 << FOCUS)))
        return false;
    *stack = build_stack(view, row->stack, view->frames.roots.items + labels->first_root - 1,
                         leaf.frame || view->frames.root_count ? placeholder : none, leaf);
    return true;
}

struct view *view_new(struct copy *copy, const prof_options *options, bool class_leaf)
{
    struct job *job = &copy->to->job;
    const prof_profile *from = copy->from;
    struct view *view = mem_new(job, 1, sizeof *view);
    if (!view)
        return NULL;
    *view = (struct view){
        .job = job,
        .options = options,
        .old = &from->stacks,
        .new = &copy->to->stacks,
        .is_asked_for = view_is_asked_for(options),
        .class_leaf = class_leaf,
        .progress = mem_new(job, from->stacks.nodes.count, sizeof *view->progress),
        .plain_results = mem_new(job, from->stacks.nodes.count, sizeof *view->plain_results),
    };
    view_frames_begin(&view->frames, copy, options, moves_frames(options));
    view->skipped_roots = MIN(options->skip, view->frames.root_count);
    view->skip = options->skip - view->skipped_roots;
    /* Stacks that start from their leaves share no parents, so each one's frames are spelled out. */
    if (options->depth || options->reverse)
        model_may_spell_out(job, from, options->depth ? options->depth : SIZE_MAX);
    return view;
}

void view_report(const struct view *view)
{
    const prof_options *options = view->options;
    const prof_profile *from = view->frames.copy->from;
    const char *names[PATTERN_ROLES] = {"include", "exclude", "focus", "hide"};
    const char *sources[PATTERN_ROLES] = {options->include, options->exclude, options->focus, options->hide};
    for (int role = 0; role < PATTERN_ROLES && view->matches_seen; role++) {
        if (!sources[role] || (view->matches_seen & 1u << role))
            continue;
#define NO_MATCH                                                                                             \
    "`%s` '%.200s' matches no frame; a pattern must match a whole name, so it may need .* at its ends"
        if (role == INCLUDE || role == FOCUS)
            job_fail(view->job, PROF_ERR_EMPTY, NO_MATCH, names[role], sources[role]);
        else
            job_warn(view->job, NO_MATCH, names[role], sources[role]);
    }
    const char *keys = options->roots;
    for (struct span key; list_next(&keys, &key);)
        if (!profile_has_label(from, key))
            job_warn(view->job, "no sample has the label '%.*s'", SPAN_ARGS(key));
    if (options->thread_roots && !profile_has_label(from, span_of(LABEL_THREAD)) &&
        !profile_has_label(from, span_of(LABEL_THREAD_ID)))
        job_warn(view->job, "no sample has a thread");
}

void view_free(struct view *view)
{
    if (!view)
        return;
    view_frames_end(&view->frames);
    mem_free(view->progress);
    mem_free(view->plain_results);
    table_free(&view->results);
    vec_free(&view->path);
    vec_free(&view->new_frames);
    mem_free(view);
}
