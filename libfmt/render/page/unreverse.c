/* The page turns stacks itself: it needs callers first for its table, and they pack far better that way. */
#include "model/copy.h"
#include "render/page/html.h"

struct turning {
    struct copy copy;
    size_t kept;
    id_vec frames;
};

static bool turn_row(void *user, const struct row *row, prof_id *stack, prof_id *labels)
{
    struct turning *turning = user;
    struct copy *copy = &turning->copy;
    if (!stack_get_frames(&copy->to->job, &copy->from->stacks, row->stack, &turning->frames))
        return false;
    prof_id *frames = turning->frames.items;
    size_t depth = turning->frames.count;
    if (depth > turning->kept)
        reverse_ids(frames + turning->kept, depth - turning->kept);
    for (size_t i = 0; i < depth; i++)
        frames[i] = copy_frame(copy, frames[i]);
    *stack = model_stack(copy->to, frames, depth, false);
    *labels = copy_labels(copy, row->labels);
    return true;
}

prof_profile *html_unreverse(struct job *job, const prof_profile *profile, size_t kept)
{
    prof_profile *result = model_new(job, INTAKE_EVERYTHING);
    if (!result)
        return NULL;
    struct turning turning = {.kept = kept};
    if (copy_begin(&turning.copy, profile, result))
        copy_header(&turning.copy);
    for (size_t i = 0; i < profile->kinds.count && job_ok(&result->job); i++) {
        struct kind *kind = copy_kind(&turning.copy, profile->kinds.items[i]);
        if (kind)
            copy_samples(&turning.copy, profile->kinds.items[i], kind,
                         (struct sample_edits){.place = turn_row, .user = &turning});
    }
    copy_end(&turning.copy);
    vec_free(&turning.frames);
    job_join(job, &result->job);
    if (job_ok(job))
        return result;
    prof_profile_free(result);
    return NULL;
}
