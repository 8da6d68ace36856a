/*
 * Other converters do not say what a file was made from. Where such a file may have been made from its
 * neighbours, the user has to choose.
 */
#include "convert/inputs/steps.h"

enum { NANOSECONDS_IN_MILLISECOND = 1000000 };

static bool counts(const struct listed_input *file)
{
    return file->directory && file->format && !file->omission && *file->contents.kinds;
}

static bool has_unknown_origins(const struct listed_input *file)
{
    return counts(file) && file->convertible && !file->contents.made_from.count;
}

static void refuse(struct job *job, const struct listed_input *file, const struct listed_input *other)
{
    job->name = file->input.name;
    if (file->format == other->format)
        job_fail(job, PROF_ERR_FORMAT,
                 "it and %.300s may come from the same recording, so samples could count twice; "
                 "`input_format` cannot tell the two apart, so move one away or name the files to merge",
                 other->input.name);
    else
        job_fail(job, PROF_ERR_FORMAT,
                 "may have been made from %.300s or its like, so samples could count twice; choose with "
                 "`input_format=%s` or `input_format=%s`, or name the files to merge",
                 other->input.name, other->format->name, file->format->name);
}

/* The files of one format, and the time that they cover. Recordings and conversions are separate groups. */
struct group {
    const struct listed_input *first;
    int64_t start, end;
    const struct listed_input *from_recording; /* one that we made from a recording, or NULL */
};

static bool is_in(const struct listed_input *file, const struct group *group)
{
    return file->format == group->first->format && file->convertible == group->first->convertible;
}

static void add_to_group(struct group *group, const struct listed_input *file)
{
    const struct contents *contents = &file->contents;
    if (contents->start) {
        group->start = MIN(group->start, contents->start);
        group->end = MAX(group->end, contents->end);
    }
    for (size_t i = 0; i < contents->made_from.count; i++)
        if (contents->made_from.items[i].size)
            group->from_recording = file;
}

/* Only a time outside that of the files in other formats shows that a file was not made from them. */
static void check_formats(struct job *job, const struct listed_input *files, size_t count)
{
    VEC(struct group) groups = {0};
    for (const struct listed_input *file = files; file < files + count; file++) {
        if (!counts(file))
            continue;
        size_t at = 0;
        while (at < groups.count && !is_in(file, &groups.items[at]))
            at++;
        if (at < groups.count || vec_push(job, &groups, (struct group){file, INT64_MAX, INT64_MIN}))
            add_to_group(&groups.items[at], file);
    }
    for (const struct listed_input *file = files; file < files + count; file++) {
        int64_t start = file->contents.start;
        for (size_t at = 0; at < groups.count && has_unknown_origins(file) && job_ok(job); at++) {
            const struct group *group = &groups.items[at];
            if (!is_in(file, group) && (!start || (start >= group->start && start <= group->end)))
                refuse(job, file, group->first);
            else if (!start && group->from_recording)
                refuse(job, file, group->from_recording);
        }
    }
    vec_free(&groups);
}

/*
 * A conversion keeps its input's start, and a merge the earliest one. Profilers that a timer sets off also
 * share a start, but that is a round number.
 */
static void check_starts(struct job *job, struct listed_input *files, size_t count)
{
    claim_table starts = {0};
    for (struct listed_input *file = files; file < files + count && job_ok(job); file++) {
        int64_t start = file->contents.start;
        const char *kinds = counts(file) && start % NANOSECONDS_IN_MILLISECOND ? file->contents.kinds : NULL;
        for (struct span kind; list_next(&kinds, &kind);) {
            const struct claim *first = claim(job, &starts, hash_span(kind, (uint64_t)start), file);
            if (first && first->file != file && has_unknown_origins(file))
                refuse(job, file, first->file);
            else if (first && first->file != file && has_unknown_origins(first->file))
                refuse(job, first->file, file);
        }
    }
    table_free(&starts);
}

void unmarked_check(struct job *job, struct input_list *list)
{
    struct listed_input *files = list->files.items;
    for (size_t first = 0, end = 0; first < list->files.count && job_ok(job); first = end) {
        while (end < list->files.count && files[end].directory == files[first].directory)
            end++;
        check_formats(job, files + first, end - first);
        check_starts(job, files + first, end - first);
    }
}
