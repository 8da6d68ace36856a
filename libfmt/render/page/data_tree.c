/*
 * The stacks of all kinds as one tree. The page merges siblings of one name, so their order and how much they
 * share decide only the size.
 */
#include "core/pipeline.h"
#include "model/idle.h"
#include "render/page/html.h"

/* A node's frame is nearly always one that lately followed its parent's, and then takes a few bits. */
enum { RECENT_CALLEES = 8 };

struct tree {
    struct page *page;
    struct job *job;
    prof_id (*recent)[RECENT_CALLEES]; /* by frame, the latest first */
    id_vec path;                       /* the root, which is frame 0, and the stack that is being visited */
    size_t shared, written;            /* of the path last written: how much is still there, and its length */
    uint64_t nodes;
    byte_vec shapes, frames;
    uint8_t *wanted, *idle; /* by the profile's stack */
};

ALWAYS_INLINE void extend_path(struct tree *tree, prof_id frame)
{
    size_t at = tree->path.count++;
    if (at < tree->shared && tree->path.items[at] != frame)
        tree->shared = at;
    tree->path.items[at] = frame;
}

/* The mark of a truncated stack goes just below the roots that labels gave it. */
static void follow(struct tree *tree, struct stack_visit visit)
{
    const prof_profile *profile = tree->page->profile;
    size_t length, roots = tree->page->label_roots;
    const prof_id *run = stack_run(&profile->stacks, visit.stack, &length);
    size_t above = stack_depth(&profile->stacks, visit.stack) - length;
    bool truncated = stack_is_truncated(&profile->stacks, visit.stack);
    prof_id added = (prof_id)profile->frames.count;
    tree->path.count = 1 + above + (truncated && above > roots);
    if (!vec_reserve(tree->job, &tree->path, RUN_LENGTH + 1))
        return;
    for (size_t i = 0; i < length; i++) {
        if (truncated && above + i == roots)
            extend_path(tree, added + FRAME_TRUNCATED);
        extend_path(tree, run[i]);
    }
    if (!length)
        extend_path(tree, added + (truncated ? FRAME_TRUNCATED : FRAME_NO_STACK));
}

/* Its place among the recent callees, or their number plus the frame. Moves it to their front. */
ALWAYS_INLINE uint32_t frame_code(prof_id recent[RECENT_CALLEES], prof_id frame)
{
    prof_id moved = frame;
    for (uint32_t place = 0; place < RECENT_CALLEES; place++) {
        prof_id found = recent[place];
        recent[place] = moved;
        if (found == frame)
            return place;
        moved = found;
    }
    return RECENT_CALLEES + frame;
}

static void add_stack(struct tree *tree, prof_id stack)
{
    struct job *job = tree->job;
    const prof_id *path = tree->path.items;
    size_t length = tree->path.count, shared = MIN(tree->shared, length - 1);
    if (!bytes_add_varint(job, &tree->shapes, tree->written - shared) ||
        !bytes_add_varint(job, &tree->shapes, length - shared) ||
        !vec_reserve(job, &tree->frames, (length - shared) * VARINT_SIZE))
        return;
    uint8_t *out = tree->frames.items + tree->frames.count;
    for (size_t i = shared; i < length; i++)
        out = put_varint(out, frame_code(tree->recent[path[i - 1]], path[i]));
    tree->frames.count = (size_t)(out - tree->frames.items);
    tree->nodes += length - shared;
    tree->shared = tree->written = length;
    tree->page->stack_numbers[stack] = tree->page->stacks++;
}

static void encode_tree(struct tree *tree)
{
    struct job *job = tree->job;
    const prof_profile *profile = tree->page->profile;
    visit_vec visits = {0};
    if (vec_extend(job, &tree->path, 1))
        stacks_walk(job, &profile->stacks, tree->wanted, &(struct visit_order){profile->frames.count},
                    &visits);
    for (size_t i = 0; i < visits.count && job_ok(job); i++) {
        visits_look_ahead(&profile->stacks, visits.items + i, visits.count - i);
        follow(tree, visits.items[i]);
        if (visits.items[i].ends && job_ok(job))
            add_stack(tree, visits.items[i].stack);
    }
    vec_free(&visits);
}

/* Encoding the tree and finding the idle stacks take about as long, and fill separate fields. */
struct task {
    struct tree *tree;
    bool finds_idle;
};

static void work(void *user, void *argument, struct job *job)
{
    const struct task *task = argument;
    if (task->finds_idle) {
        task->tree->idle = idle_stacks(job, task->tree->page->profile);
    } else {
        task->tree->job = job;
        encode_tree(task->tree);
    }
}

static void release(void *argument)
{
}

static void run_tasks(struct job *job, struct tree *tree)
{
    static const struct pipeline_steps steps = {sizeof(struct task), work, NULL, release};
    struct pipeline *pipeline = pipeline_new(job, job->threads, &steps, NULL);
    struct task *task;
    for (int i = 0; i < 2 && pipeline && (task = pipeline_take(pipeline, 0)); i++) {
        *task = (struct task){tree, i == 1};
        pipeline_submit(pipeline);
    }
    pipeline_free(pipeline);
}

static void write_idle(const struct tree *tree)
{
    struct page *page = tree->page;
    char *idle = job_ok(page->job) ? mem_new(page->job, page->stacks, 1) : NULL;
    if (!idle)
        return;
    for (size_t stack = 0; stack < page->profile->stacks.nodes.count; stack++)
        if (tree->wanted[stack] && tree->idle[stack])
            idle[page->stack_numbers[stack]] = true;
    page_text(page, (struct span){idle, page->stacks});
    mem_free(idle);
}

void html_write_tree(struct page *page)
{
    struct job *job = page->job;
    const prof_profile *profile = page->profile;
    struct tree tree = {
        .page = page,
        .wanted = mem_new(job, profile->stacks.nodes.count, 1),
        .recent = mem_new(job, profile->frames.count + ADDED_FRAMES, sizeof *tree.recent),
        .shared = 1,
        .written = 1,
        .nodes = 1,
    };
    page->stack_numbers = mem_new(job, profile->stacks.nodes.count, sizeof *page->stack_numbers);
    for (size_t k = 0; tree.wanted && k < profile->kinds.count; k++)
        for (size_t i = 0; i < profile->kinds.items[k]->rows.count; i++)
            tree.wanted[profile->kinds.items[k]->rows.items[i].stack] = true;
    if (job_ok(job))
        run_tasks(job, &tree);
    page_number(page, page->stacks);
    page_number(page, tree.nodes);
    page_text(page, span_of_bytes(&tree.shapes));
    page_text(page, span_of_bytes(&tree.frames));
    write_idle(&tree);
    vec_free(&tree.path);
    vec_free(&tree.shapes);
    vec_free(&tree.frames);
    mem_free(tree.recent);
    mem_free(tree.wanted);
    mem_free(tree.idle);
}
