/* Finds, from their summaries, the files of a directory whose samples are in other inputs too. */
#include <stdlib.h>

#include "convert/inputs/steps.h"

enum { MILLISECOND = 1000000 };

struct overlap {
    struct job *job;
    VEC(struct listed_input *) files; /* those with samples */
    claim_table claims;
};

static uint64_t hash_pair(const struct overlap *overlap, uint64_t a, uint64_t b)
{
    uint64_t pair[] = {a, b};
    return XXH3_64bits_withSeed(pair, sizeof pair, overlap->job->seed);
}

/* Starts a step: forgets the claims and the files that are omitted. */
static size_t files_left(struct overlap *overlap)
{
    size_t kept = 0;
    for (size_t i = 0; i < overlap->files.count; i++)
        if (!overlap->files.items[i]->omission)
            overlap->files.items[kept++] = overlap->files.items[i];
    table_free(&overlap->claims);
    return overlap->files.count = job_ok(overlap->job) ? kept : 0;
}

/* A cut copy, or an earlier dump of a recording that went on, starts with the same bytes at the same time. */
static void find_cut_copies(struct overlap *overlap)
{
    for (size_t i = 0, count = files_left(overlap); i < count; i++) {
        struct listed_input *file = overlap->files.items[i];
        if (file->convertible || !file->summary.start || !file->content || file->summary.rows.count)
            continue;
        uint64_t key = hash_pair(overlap, file->head, (uint64_t)file->summary.start);
        struct claim *held = claim(overlap->job, &overlap->claims, key, file);
        if (held)
            contest(held, file, file->summary.weight > held->file->summary.weight, OMIT_PART);
    }
}

static void find_repeated_polls(struct overlap *overlap)
{
    struct polls polls = {0};
    size_t count = files_left(overlap);
    for (size_t i = 0; i < count; i++) {
        const struct summary *summary = &overlap->files.items[i]->summary;
        vec_append(overlap->job, &polls.rows, summary->rows.items, summary->rows.count);
        polls_add(overlap->job, &polls, summary->start);
    }
    if (job_ok(overlap->job) && polls_mark_repeats(overlap->job, &polls))
        for (size_t i = 0; i < count; i++)
            if (polls.list.items[i].repeat && polls.list.items[i].rows && overlap->files.items[i]->directory)
                overlap->files.items[i]->omission = OMIT_PART;
    polls_free(&polls);
}

static bool may_be_output(const struct listed_input *file)
{
    return file->directory && file->convertible && !file->omission;
}

/* A conversion keeps its input's start, and a merge the earliest of them. */
static void find_outputs_of_recordings(struct overlap *overlap)
{
    size_t count = files_left(overlap);
    for (size_t i = 0; i < count; i++) {
        struct listed_input *file = overlap->files.items[i];
        if (!file->convertible && file->summary.start)
            claim(overlap->job, &overlap->claims, (uint64_t)file->summary.start, file);
    }
    for (size_t i = 0; i < count; i++) {
        struct listed_input *file = overlap->files.items[i];
        if (may_be_output(file) && claimant(overlap->job, &overlap->claims, (uint64_t)file->summary.start))
            file->omission = OMIT_OUTPUT;
    }
}

static int oldest_first(const void *first, const void *second)
{
    const struct listed_input *a = *(struct listed_input *const *)first,
                              *b = *(struct listed_input *const *)second;
    return a->modified != b->modified ? COMPARE(a->modified, b->modified) : COMPARE(a, b);
}

static int richest_first(const void *first, const void *second)
{
    const struct listed_input *a = *(struct listed_input *const *)first,
                              *b = *(struct listed_input *const *)second;
    int a_rank = 2 * may_be_output(a) + !a->summary.start, b_rank = 2 * may_be_output(b) + !b->summary.start;
    return a_rank != b_rank ? COMPARE(a_rank, b_rank) : oldest_first(first, second);
}

static size_t sort_files_left(struct overlap *overlap, int (*order)(const void *, const void *))
{
    if (files_left(overlap))
        qsort(overlap->files.items, overlap->files.count, sizeof(void *), order);
    return overlap->files.count;
}

static int most_pieces_first(const void *first, const void *second)
{
    const struct listed_input *a = *(struct listed_input *const *)first,
                              *b = *(struct listed_input *const *)second;
    int order = COMPARE(!b->directory, !a->directory);
    order = order ? order : COMPARE(b->summary.pieces.count, a->summary.pieces.count);
    return order ? order : COMPARE(a, b);
}

/* Dumps of one recording, and files joined from others, share chunks. */
static void find_shared_pieces(struct overlap *overlap)
{
    struct job *job = overlap->job;
    for (size_t i = 0, count = sort_files_left(overlap, most_pieces_first); i < count && job_ok(job); i++) {
        struct listed_input *file = overlap->files.items[i];
        const struct listed_input *other = NULL;
        size_t shared = 0;
        for (size_t n = 0; n < file->summary.pieces.count; n++) {
            const struct claim *held = claim(job, &overlap->claims, file->summary.pieces.items[n], file);
            if (held && held->file != file) {
                other = held->file;
                shared++;
            }
        }
        if (!other || !file->directory)
            continue;
        if (shared == file->summary.pieces.count) {
            file->omission = OMIT_PART;
        } else {
            job->name = file->input.name;
            job_fail(job, PROF_ERR_FORMAT,
                     "shares some chunks with %.300s, so samples would count twice; move one away, or name "
                     "the files to merge",
                     other->input.name);
        }
    }
}

static void find_conversions(struct overlap *overlap)
{
    for (size_t i = 0, count = sort_files_left(overlap, richest_first); i < count; i++) {
        struct listed_input *file = overlap->files.items[i];
        const struct summary *summary = &file->summary;
        for (int role = PROF_COUNT; role <= PROF_TOTAL && !file->omission && job_ok(overlap->job); role++) {
            uint64_t mark = summary->marks[role];
            const struct claim *held = mark ? claim(overlap->job, &overlap->claims, mark, file) : NULL;
            if (held && held->file != file && may_be_output(file) &&
                (!summary->start || summary->start == held->file->summary.start) &&
                (summary->varied || file->format != held->file->format))
                file->omission = OMIT_OTHER_FORM;
        }
    }
}

/* What a merge of some files would have as its summary. */
struct tally {
    uint64_t folder; /* a hash, or 0 for all folders */
    size_t files;
    int64_t start;
    uint64_t duration, marks[2];
};

static void tally_add(struct tally *tally, const struct summary *summary)
{
    tally->files++;
    if (summary->start && (!tally->start || summary->start < tally->start))
        tally->start = summary->start;
    tally->duration += (uint64_t)summary->duration;
    for (int role = PROF_COUNT; role <= PROF_TOTAL; role++)
        tally->marks[role] += summary->marks[role];
}

/* `included` says that the tally counts this summary too. */
static bool is_merge_of(const struct summary *summary, const struct tally *tally, bool included)
{
    if (tally->files < 2u + included || (summary->start && summary->start != tally->start))
        return false;
    /* Filters leave the duration as it is. Round ones can add up by chance. */
    if (summary->start % MILLISECOND && summary->duration &&
        (uint64_t)summary->duration * (1u + included) == tally->duration)
        return true;
    uint64_t mark = summary->marks[summary->marks[PROF_COUNT] ? PROF_COUNT : PROF_TOTAL];
    for (int role = PROF_COUNT; summary->varied && role <= PROF_TOTAL; role++)
        if (mark == tally->marks[role] - (included ? summary->marks[role] : 0))
            return true;
    return false;
}

/* A merge is the sum of the files that are older than it, in its own folder or in all. */
static void find_merges(struct overlap *overlap)
{
    struct job *job = overlap->job;
    TABLE(struct tally) folders = {0};
    struct tally all = {0};
    size_t count = sort_files_left(overlap, oldest_first);
    for (size_t i = 0; i < count; i++) {
        struct listed_input *file = overlap->files.items[i];
        struct tally empty = {.folder = hash_span(folder_of(file), job->seed)};
        uint32_t id = table_intern(job, &folders, &empty, sizeof empty.folder);
        if (id == NO_ID)
            break;
        if (may_be_output(file) && (is_merge_of(&file->summary, &all, false) ||
                                    is_merge_of(&file->summary, &folders.items[id], false))) {
            file->omission = OMIT_OUTPUT;
        } else {
            tally_add(&all, &file->summary);
            tally_add(&folders.items[id], &file->summary);
        }
    }
    table_free(&folders);
    /* Copying a directory loses the order of its files. */
    for (size_t i = 0; i < count; i++) {
        struct listed_input *file = overlap->files.items[i];
        if (may_be_output(file) && is_merge_of(&file->summary, &all, true)) {
            file->omission = OMIT_OUTPUT;
            break;
        }
    }
}

/* app.collapsed beside app.jfr, made with options that change its stacks. */
static void find_namesakes(struct overlap *overlap)
{
    struct job *job = overlap->job;
    size_t count = files_left(overlap);
    for (size_t i = 0; i < count; i++)
        if (!overlap->files.items[i]->convertible)
            claim(job, &overlap->claims, hash_span(stem_of(overlap->files.items[i]), job->seed),
                  overlap->files.items[i]);
    for (size_t i = 0; i < count; i++) {
        struct listed_input *file = overlap->files.items[i];
        if (may_be_output(file) && !file->summary.start &&
            claimant(job, &overlap->claims, hash_span(stem_of(file), job->seed)))
            file->omission = OMIT_OTHER_FORM;
    }
}

static void fail_unclear(struct job *job, const struct listed_input *file, const struct listed_input *other)
{
    job->name = file->input.name;
    if (file->format == other->format)
        job_fail(job, PROF_ERR_FORMAT,
                 "may have been made from %.300s, so samples could count twice; --input-format cannot tell "
                 "the two "
                 "apart, so move one away or name the files to merge",
                 other->input.name);
    else
        job_fail(job, PROF_ERR_FORMAT,
                 "may have been made from %.300s or its like, so samples could count twice; choose with "
                 "--input-format %s or --input-format %s, or name the files to merge",
                 other->input.name, other->format->name, file->format->name);
}

/* The files of one format in one directory. */
struct family {
    const struct listed_input *first;
    int64_t start, end;
};

static bool is_of(const struct listed_input *file, const struct family *family)
{
    return file->format == family->first->format && file->convertible == family->first->convertible;
}

static void check_formats(struct job *job, struct listed_input *const *files, size_t count)
{
    VEC(struct family) families = {0};
    for (size_t i = 0; i < count && job_ok(job); i++) {
        const struct summary *summary = &files[i]->summary;
        size_t at = 0;
        while (at < families.count && !is_of(files[i], &families.items[at]))
            at++;
        if (!files[i]->format || (at == families.count &&
                                  !vec_push(job, &families, (struct family){files[i], INT64_MAX, INT64_MIN})))
            continue;
        int64_t end;
        if (summary->start && !__builtin_add_overflow(summary->start, summary->duration, &end)) {
            families.items[at].start = MIN(families.items[at].start, summary->start);
            families.items[at].end = MAX(families.items[at].end, end);
        }
    }
    for (size_t i = 0; i < count; i++) {
        int64_t start = files[i]->summary.start;
        for (size_t at = 0; at < families.count && may_be_output(files[i]); at++) {
            const struct family *family = &families.items[at];
            if (!is_of(files[i], family) && (!start || (start >= family->start && start <= family->end)))
                fail_unclear(job, files[i], family->first);
        }
    }
    vec_free(&families);
}

/* Processes can start in the same instant. Lasting just as long too, or a merge's multiple, is no chance. */
static void check_starts(struct overlap *overlap, struct listed_input *file)
{
    int64_t start = file->summary.start;
    const struct claim *held = may_be_output(file) && start % MILLISECOND
                                   ? claim(overlap->job, &overlap->claims, (uint64_t)start, file)
                                   : NULL;
    if (!held || held->file == file)
        return;
    double ours = (double)file->summary.duration, theirs = (double)held->file->summary.duration;
    if (ours == theirs || ours > 1.5 * theirs)
        fail_unclear(overlap->job, file, held->file);
    else if (theirs > 1.5 * ours)
        fail_unclear(overlap->job, held->file, file);
}

static int in_listed_order(const void *a, const void *b)
{
    return COMPARE(*(struct listed_input *const *)a, *(struct listed_input *const *)b);
}

static void check_the_rest(struct overlap *overlap)
{
    size_t count = sort_files_left(overlap, in_listed_order);
    struct listed_input **files = overlap->files.items;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && files[end]->directory == files[first]->directory)
            check_starts(overlap, files[end++]);
        check_formats(overlap->job, files + first, end - first);
    }
}

void overlap_find(struct job *job, struct input_list *list)
{
    struct overlap overlap = {.job = job};
    for (size_t i = 0; i < list->files.count; i++)
        if (list->files.items[i].summary.weight)
            vec_push(job, &overlap.files, &list->files.items[i]);
    find_cut_copies(&overlap);
    find_shared_pieces(&overlap);
    find_repeated_polls(&overlap);
    find_outputs_of_recordings(&overlap);
    find_conversions(&overlap);
    find_merges(&overlap);
    find_namesakes(&overlap);
    check_the_rest(&overlap);
    table_free(&overlap.claims);
    vec_free(&overlap.files);
}
