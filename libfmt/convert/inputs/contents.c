#include "convert/inputs/contents.h"

#include <stdlib.h>

/* Hashes by the frames' names, so that equal stacks of two profiles get the same number. */
static uint64_t *hash_stacks(prof_profile *profile)
{
    const struct stacks *stacks = &profile->stacks;
    uint64_t *hashes = mem_new(&profile->job, stacks->nodes.count, sizeof *hashes);
    for (prof_id stack = STACK_ROOTS; stack < stacks->nodes.count && job_ok(&profile->job); stack++) {
        size_t length;
        const prof_id *run = stack_run(stacks, stack, &length);
        hashes[stack] = hashes[stack_parent(stacks, stack)] ^ profile->job.seed;
        for (size_t i = 0; i < length; i++) {
            char buffer[FRAME_NAME_SIZE];
            struct span name = model_frame_name(profile, &profile->frames.items[run[i]], buffer);
            hashes[stack] = XXH3_64bits_withSeed(name.text, name.length, hashes[stack]);
        }
    }
    return hashes;
}

static void note_poll(struct contents *contents, prof_profile *profile, const struct kind *kind)
{
    uint64_t *hashes = hash_stacks(profile);
    for (size_t i = 0; i < kind->rows.count && job_ok(&profile->job); i++) {
        const struct row *row = &kind->rows.items[i];
        vec_push(&profile->job, &contents->poll,
                 (struct poll_row){hashes[row->stack], row->values[PROF_COUNT]});
    }
    mem_free(hashes);
}

static void note_facts(struct contents *contents, prof_profile *profile)
{
    for (size_t i = 0; i < profile->facts.count; i++) {
        const struct fact *fact = &profile->facts.items[i];
        contents->filtered |= fact->type == FACT_FILTERED;
        contents->merged |= fact->type == FACT_MERGED;
        if (fact->type == FACT_LENGTH)
            vec_push(&profile->job, &contents->lengths, (uint64_t)fact->values[0]);
        if (fact->type != FACT_ORIGIN)
            continue;
        struct origin origin = {strtoull(model_text(profile, fact->subject).text, NULL, 16), fact->values[0],
                                fact->values[1]};
        origin_vec *origins = fact->claimed ? &contents->chunks : &contents->made_from;
        vec_push(&profile->job, origins, origin);
    }
}

void contents_note(struct contents *contents, prof_profile *profile, bool is_poll)
{
    const struct header *header = &profile->header;
    contents->fingerprint = profile->fingerprint;
    contents->length = profile->length;
    contents->start = header->start;
    contents->end = MAX(header->end, saturating_add(header->start, header->duration));
    note_facts(contents, profile);
    for (size_t i = 0; i < profile->kinds.count; i++) {
        const struct kind *kind = profile->kinds.items[i];
        if (!kind->rows.count)
            continue;
        list_append(contents->kinds, sizeof contents->kinds, model_text(profile, kind->name));
        if (!kind->times.count)
            list_append(contents->untimed_kinds, sizeof contents->untimed_kinds,
                        model_text(profile, kind->name));
        if (is_poll)
            note_poll(contents, profile, kind);
    }
}

void contents_free(struct contents *contents)
{
    vec_free(&contents->chunks);
    vec_free(&contents->made_from);
    vec_free(&contents->lengths);
    vec_free(&contents->poll);
    *contents = (struct contents){0};
}
