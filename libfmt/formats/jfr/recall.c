/*
 * Every chunk names its frames anew, and most were in an earlier chunk too. The fold knows those by a hash of
 * 96 bits that the decoder has made of all that describes them, and so need not look up their names.
 */
#include "formats/jfr/fold.h"
#include "model/copy.h"

enum { AHEAD = 16 };

static void expect(const struct fold *fold, const struct decoded_chunk *decoded, size_t frame, uint64_t seed)
{
    if (frame < decoded->frame_keys.count)
        prefetch(&fold->known_frames
                      .places[known_hash(decoded->frame_keys.items[frame], seed) & fold->known_frames.mask]);
}

void fold_recall_frames(struct fold *fold, const struct decoded_chunk *decoded, struct copy *copy)
{
    uint64_t seed = fold->profile->job.seed;
    fold->new_frames.count = 0;
    for (prof_id frame = 1; frame < decoded->frame_keys.count; frame++) {
        struct known key = decoded->frame_keys.items[frame];
        if (fold->known_frames.places) {
            expect(fold, decoded, frame + AHEAD, seed);
            copy->frames[frame] = known_place(&fold->known_frames, key, known_hash(key, seed))->id;
        }
        if (!copy->frames[frame])
            vec_push(&fold->profile->job, &fold->new_frames, frame);
    }
}

void fold_remember_frames(struct fold *fold, const struct decoded_chunk *decoded, const struct copy *copy)
{
    struct job *job = &fold->profile->job;
    const id_vec *frames = &fold->new_frames;
    if (!(fold->known_frames.places || known_reset(job, &fold->known_frames, 0)) ||
        !known_reserve(job, &fold->known_frames, frames->count))
        return;
    for (size_t i = 0; i < frames->count; i++) {
        struct known key = decoded->frame_keys.items[frames->items[i]];
        expect(fold, decoded, frames->items[MIN(i + AHEAD, frames->count - 1)], job->seed);
        struct known *place = known_place(&fold->known_frames, key, known_hash(key, job->seed));
        key.id = copy->frames[frames->items[i]];
        if (key.id && !place->id) {
            *place = key;
            fold->known_frames.count++;
        }
    }
}
