/* A log of thread dumps, say, can grow after it was converted. It is still that conversion's origin. */
#include <stdlib.h>

#include "convert/inputs/steps.h"
#include "io/source.h"

typedef VEC(uint64_t) length_vec;

static int compare_lengths(const void *first, const void *second)
{
    return COMPARE(*(const uint64_t *)first, *(const uint64_t *)second);
}

/* Reads the file once, and takes its fingerprint at each of the lengths, which are sorted. */
static void claim_beginnings(struct job *job, struct listed_input *file, const length_vec *lengths,
                             claim_table *origins)
{
    struct job own;
    job_fork(&own, job);
    own.name = file->input.name;
    prof_source *source = source_open(&own, file->input, false);
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_64bits_reset(&state);
    uint64_t done = 0;
    for (size_t i = 0; source && i < lengths->count && lengths->items[i] < file->contents.length; i++) {
        for (struct span window; done < lengths->items[i] && (window = source_peek(source, 1)).length;) {
            size_t step = (size_t)MIN(window.length, lengths->items[i] - done);
            XXH3_64bits_update(&state, window.text, step);
            source_consume(source, step);
            done += step;
        }
        claim(job, origins, XXH3_64bits_digest(&state), file);
    }
    source_close(source);
    survey_forget_fault(&own);
    job_join(job, &own);
}

void grown_claim_beginnings(struct job *job, struct input_list *list, claim_table *origins)
{
    struct listed_input *files = list->files.items, *end = files + list->files.count;
    length_vec lengths = {0};
    for (const struct listed_input *file = files; file < end; file++)
        if (!file->omission)
            vec_append(job, &lengths, file->contents.lengths.items, file->contents.lengths.count);
    if (lengths.count)
        qsort(lengths.items, lengths.count, sizeof *lengths.items, compare_lengths);
    for (struct listed_input *file = files; lengths.count && file < end && job_ok(job); file++)
        if (!file->omission && !input_is_stream(file) && lengths.items[0] < file->contents.length)
            claim_beginnings(job, file, &lengths, origins);
    vec_free(&lengths);
}
