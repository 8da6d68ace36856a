/* Finds the inputs, and the chunks of inputs, whose samples are in other inputs too. */
#include <stdlib.h>

#include "convert/inputs/steps.h"

static void find_copies(struct job *job, struct input_list *list)
{
    claim_table files = {0};
    for (size_t i = 0; i < list->files.count && job_ok(job); i++) {
        struct listed_input *file = &list->files.items[i];
        struct claim *first =
            file->contents.fingerprint ? claim(job, &files, file->contents.fingerprint, file) : NULL;
        if (first)
            contest(first, file, false, OMIT_COPY);
    }
    table_free(&files);
}

static void find_repeated_polls(struct job *job, struct input_list *list)
{
    struct polls polls = {0};
    for (size_t i = 0; i < list->files.count; i++) {
        const struct contents *contents = &list->files.items[i].contents;
        if (!list->files.items[i].omission)
            vec_append(job, &polls.rows, contents->poll.items, contents->poll.count);
        polls_add(job, &polls, contents->start);
    }
    if (job_ok(job) && polls_mark_repeats(job, &polls))
        for (size_t i = 0; i < list->files.count; i++)
            if (polls.list.items[i].repeat && polls.list.items[i].rows && list->files.items[i].directory)
                list->files.items[i].omission = OMIT_PART;
    polls_free(&polls);
}

typedef VEC(struct listed_input *) file_vec;

static file_vec files_left(struct job *job, struct input_list *list, int (*order)(const void *, const void *))
{
    file_vec files = {0};
    for (size_t i = 0; i < list->files.count; i++)
        if (!list->files.items[i].omission)
            vec_push(job, &files, &list->files.items[i]);
    if (files.count)
        qsort(files.items, files.count, sizeof(void *), order);
    return files;
}

static int detail_of(const struct listed_input *file)
{
    return file->format ? __builtin_popcount(file->format->holds) : 0;
}

/* Of our own files that share an origin, the first in this order counts. */
static int most_faithful_first(const void *first, const void *second)
{
    const struct listed_input *a = *(struct listed_input *const *)first,
                              *b = *(struct listed_input *const *)second;
    const int orders[] = {
        COMPARE(a->directory != NULL, b->directory != NULL),
        COMPARE(a->contents.filtered, b->contents.filtered),
        COMPARE(a->contents.merged, b->contents.merged),
        COMPARE(b->contents.made_from.count, a->contents.made_from.count),
        COMPARE(detail_of(b), detail_of(a)),
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return COMPARE(a, b);
}

static void claim_all(struct job *job, claim_table *claims, const origin_vec *origins,
                      struct listed_input *file)
{
    for (size_t i = 0; i < origins->count; i++)
        claim(job, claims, origins->items[i].fingerprint, file);
}

static const struct listed_input *holder_of_an_origin(const struct job *job, const claim_table *claims,
                                                      const struct listed_input *file)
{
    for (size_t i = 0; i < file->contents.made_from.count; i++) {
        const struct listed_input *holder =
            claimant(job, claims, file->contents.made_from.items[i].fingerprint);
        if (holder && holder != file)
            return holder;
    }
    return NULL;
}

static void settle_shared_origin(struct job *job, struct listed_input *file, const struct listed_input *other)
{
    /* Two filters can keep the same samples or different ones, and the files do not tell which. */
    bool both_filtered = file->contents.filtered && other->contents.filtered;
    if (!file->directory && !both_filtered)
        job_warn(job, "%s has samples that are in %s too; both count, since they were named",
                 file->input.name, other->input.name);
    else if (file->directory && !both_filtered)
        file->omission = OMIT_OUTPUT;
    else if (file->directory)
        job_fail(job, PROF_ERR_FORMAT,
                 "%.300s and %.300s each hold a part of the same profile, so samples could count twice; move "
                 "one away, or name the files to merge",
                 other->input.name, file->input.name);
}

/* A file that we wrote gives way to any of its origins, and to a more faithful file that has one of them. */
static void find_our_outputs(struct job *job, struct input_list *list)
{
    file_vec files = files_left(job, list, most_faithful_first);
    claim_table origins = {0};
    for (size_t i = 0; i < files.count; i++) {
        struct listed_input *file = files.items[i];
        claim_all(job, &origins, &file->contents.chunks, file);
        if (file->contents.fingerprint)
            claim(job, &origins, file->contents.fingerprint, file);
    }
    grown_claim_beginnings(job, list, &origins);
    for (size_t i = 0; i < files.count && job_ok(job); i++) {
        struct listed_input *file = files.items[i];
        const struct listed_input *other = holder_of_an_origin(job, &origins, file);
        if (other)
            settle_shared_origin(job, file, other);
        if (!file->omission)
            claim_all(job, &origins, &file->contents.made_from, file);
    }
    table_free(&origins);
    vec_free(&files);
}

/* A stream cannot be read again without its chunks. After it, the longer dump makes the shorter needless. */
static int streams_then_longest_first(const void *first, const void *second)
{
    const struct listed_input *a = *(struct listed_input *const *)first,
                              *b = *(struct listed_input *const *)second;
    int order = COMPARE(input_is_stream(b), input_is_stream(a));
    order = order ? order : COMPARE(b->contents.chunks.count, a->contents.chunks.count);
    return order ? order : COMPARE(a, b);
}

struct chunk_holder {
    struct origin chunk;
    const struct listed_input *file;
};

/* Each chunk is taken from one file. If a copy was made while it grew, that is the file with more of it. */
static void find_shared_chunks(struct job *job, struct input_list *list)
{
    file_vec files = files_left(job, list, streams_then_longest_first);
    TABLE(struct chunk_holder) holders = {0};
    for (size_t i = 0; i < files.count; i++) {
        const origin_vec *chunks = &files.items[i]->contents.chunks;
        for (size_t n = 0; n < chunks->count; n++) {
            struct chunk_holder rival = {chunks->items[n], files.items[i]};
            uint32_t id = table_intern(job, &holders, &rival, sizeof rival.chunk.fingerprint);
            if (id != NO_ID && rival.chunk.size > holders.items[id].chunk.size &&
                !input_is_stream(holders.items[id].file))
                holders.items[id] = rival;
        }
    }
    for (size_t i = 0; i < files.count && job_ok(job); i++) {
        struct listed_input *file = files.items[i];
        const origin_vec *chunks = &file->contents.chunks;
        for (size_t n = 0; n < chunks->count; n++) {
            const struct origin *chunk = &chunks->items[n];
            const struct chunk_holder *holder =
                &holders.items[table_find(job, &holders, &chunk->fingerprint, sizeof chunk->fingerprint)];
            if (holder->file != file)
                vec_push(job, &file->chunks_elsewhere, *chunk);
            if (chunk->cut && holder->chunk.cut && chunk->cut != holder->chunk.cut)
                job_fail(job, PROF_ERR_UNSUPPORTED,
                         "%.300s and %.300s are cuts of the same recording, so samples could count twice; "
                         "name one of them, or " CUT_ONCE,
                         holder->file->input.name, file->input.name);
            if (chunk->size > holder->chunk.size)
                job_fail(job, PROF_ERR_UNSUPPORTED,
                         "%.300s has only the start of a chunk that %.300s has more of; save it to a file, "
                         "and merge that",
                         holder->file->input.name, file->input.name);
        }
        if (chunks->count && file->chunks_elsewhere.count == chunks->count)
            file->omission = OMIT_PART;
    }
    table_free(&holders);
    vec_free(&files);
}

void repeats_find(struct job *job, struct input_list *list)
{
    find_copies(job, list);
    find_repeated_polls(job, list);
    find_our_outputs(job, list);
    find_shared_chunks(job, list);
}
