#include "analysis/prune.h"

#include "analysis/amount.h"
#include "analysis/call_tree.h"

#define NARROW_ROOT_NAME "[below_minwidth]"

struct pruning {
    prof_profile *profile;
    struct functions functions;
    double percent;
    bool from_leaf;
    size_t label_roots; /* these stay at the root, whichever way the rest is merged */
    uint32_t *cuts;     /* by stack: the depth of its first narrow frame, from 1; 0 if it has none */
    id_vec frames;
};

static void turn_frames(struct pruning *pruning)
{
    if (pruning->from_leaf && pruning->frames.count > pruning->label_roots)
        reverse_ids(pruning->frames.items + pruning->label_roots,
                    pruning->frames.count - pruning->label_roots);
}

/* Gives `turned` the kind's rows, in the same order, with their stacks turned over in `stacks`. */
static void turn_rows(struct pruning *pruning, const struct kind *kind, struct stacks *stacks,
                      struct kind *turned)
{
    struct job *job = &pruning->profile->job;
    if (!stacks_init(job, stacks) || !vec_append(job, &turned->rows, kind->rows.items, kind->rows.count))
        return;
    for (size_t i = 0; i < kind->rows.count; i++) {
        if (!stack_get_frames(job, &pruning->profile->stacks, kind->rows.items[i].stack, &pruning->frames))
            return;
        turn_frames(pruning);
        turned->rows.items[i].stack =
            stacks_add(job, stacks, pruning->frames.items, pruning->frames.count, false);
    }
}

/* `drawn` is the kind itself, or its rows with turned stacks. */
static void find_cuts(struct pruning *pruning, struct weight weight, const struct kind *drawn,
                      const struct call_tree *tree)
{
    struct job *job = &pruning->profile->job;
    int64_t *widths = mem_new(job, tree->leaves.count + 1, sizeof *widths);
    uint32_t *cuts = mem_new(job, tree->leaves.count, sizeof *cuts);
    struct call_boxes merged = {0};
    if (job_ok(job)) {
        for (size_t i = 0; i < drawn->rows.count; i++)
            widths[tree->numbers[drawn->rows.items[i].stack] + 1] +=
                magnitude_of(drawn->rows.items[i].values[weight.role]);
        for (size_t i = 0; i < tree->leaves.count; i++)
            widths[i + 1] += widths[i];
        call_boxes_merge(&merged, job, tree, &pruning->functions, widths, pruning->percent);
    }
    for (size_t i = 0; i < merged.boxes.count && job_ok(job); i++) {
        const struct call_box *box = &merged.boxes.items[i];
        for (uint32_t n = 0; call_box_is_narrow(&merged, box) && n < box->member_count; n++) {
            uint32_t node = merged.members.items[box->first_member + n];
            for (uint32_t stack = tree->nodes.items[node].first_stack;
                 stack < call_tree_end_stack(tree, node); stack++)
                cuts[stack] = box->depth;
        }
    }
    for (size_t i = 0; i < drawn->rows.count && job_ok(job); i++)
        pruning->cuts[weight.kind->rows.items[i].stack] = cuts[tree->numbers[drawn->rows.items[i].stack]];
    call_boxes_free(&merged);
    mem_free(widths);
    mem_free(cuts);
}

static bool cut_stack(prof_profile *profile, prof_sample *sample, void *user)
{
    struct pruning *pruning = user;
    size_t cut = pruning->cuts[sample->stack];
    if (!cut || !stack_depth(&profile->stacks, sample->stack))
        return true;
    if (!stack_get_frames(&profile->job, &profile->stacks, sample->stack, &pruning->frames))
        return false;
    turn_frames(pruning);
    pruning->frames.count = MAX(cut - 1, 1);
    if (cut == 1)
        pruning->frames.items[0] = model_named_frame(profile, span_of(NARROW_ROOT_NAME), PROF_FRAME_UNKNOWN);
    turn_frames(pruning);
    bool keeps_root = cut > 1 && !pruning->from_leaf;
    sample->stack = model_stack(profile, pruning->frames.items, pruning->frames.count,
                                keeps_root && stack_is_truncated(&profile->stacks, sample->stack));
    return true;
}

static void prune_kind(struct pruning *pruning, struct kind *kind, prof_column_role role, size_t frames)
{
    prof_profile *profile = pruning->profile;
    struct stacks turned_stacks = {0};
    struct kind turned = {0};
    struct call_tree tree = {0};
    const struct kind *drawn = pruning->from_leaf ? &turned : kind;
    if (pruning->from_leaf)
        turn_rows(pruning, kind, &turned_stacks, &turned);
    struct call_tree_source source = {pruning->from_leaf ? &turned_stacks : &profile->stacks, frames, &drawn,
                                      1};
    if (job_ok(&profile->job) && call_tree_build(&tree, &profile->job, source))
        find_cuts(pruning, (struct weight){kind, role}, drawn, &tree);
    call_tree_free(&tree);
    stacks_free(&turned_stacks);
    vec_free(&turned.rows);
    if (job_ok(&profile->job))
        model_edit_samples(profile, kind, cut_stack, pruning);
}

bool prune_narrow_frames(prof_profile *profile, const prof_options *options, struct weight chosen,
                         bool from_leaf)
{
    struct job *job = &profile->job;
    struct pruning pruning = {.profile = profile,
                              .percent = options->min_width,
                              .from_leaf = from_leaf,
                              .label_roots = count_label_roots(options),
                              .cuts = mem_new(job, profile->stacks.nodes.count, sizeof *pruning.cuts)};
    /* Pruning one kind can add a frame, which the kinds after it do not use. */
    size_t frames = profile->frames.count;
    functions_identify(&pruning.functions, job, profile, false);
    for (size_t i = 0; i < profile->kinds.count && job_ok(job); i++) {
        struct kind *kind = profile->kinds.items[i];
        prof_column_role usual = kind->columns[PROF_TOTAL].present ? PROF_TOTAL : PROF_COUNT;
        prune_kind(&pruning, kind, kind == chosen.kind ? chosen.role : usual, frames);
    }
    functions_free(&pruning.functions);
    vec_free(&pruning.frames);
    mem_free(pruning.cuts);
    return job_ok(job);
}
