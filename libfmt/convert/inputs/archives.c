/*
 * Lists an archive as a directory. Nothing is unpacked to disk: its profiles are held in memory while there
 * is room, and the rest are unpacked again when their turn comes.
 */
#include "convert/inputs/steps.h"
#include "io/unpack.h"

enum { MOST_BYTES_HELD = 128 << 20 };

/* Enough to tell a member's format, even if it is compressed in large blocks. */
enum { MEMBER_HEAD = 1 << 20 };

/* What each further entry counts against the limits, as its header does in a tar file. */
enum { MEMBER_COST = 512 };

/* Where to find a member that is not held. */
struct place_in_archive {
    struct source_opener opener;
    struct input_list *list;
    prof_input archive;
    size_t entry; /* from 1 */
};

void archives_close(struct input_list *list)
{
    members_free(&list->members);
    source_close_ahead(&list->archive);
}

static prof_source *open_in_archive(struct source_opener *opener, struct job *job, bool salvage)
{
    const struct place_in_archive *place = (struct place_in_archive *)opener;
    struct input_list *list = place->list;
    struct members *members = &list->members;
    if (!members->from || members->count >= place->entry || list->archive_input.name != place->archive.name ||
        list->archive_input.data != place->archive.data) {
        archives_close(list);
        list->archive_input = place->archive;
        if (source_open_ahead(&list->archive, job, place->archive, true))
            members->from = list->archive.source;
    }
    for (struct member member;
         members->from && members->count < place->entry && members_next(members, &member);)
        continue;
    if (members->from && members->count == place->entry)
        return source_open(job, members_input(members, job->name), salvage);
    job_join(job, &list->archive.job);
    job_fail(job, PROF_ERR_IO, "its archive changed while it was read");
    archives_close(list);
    return NULL;
}

struct listing {
    const prof_options *options;
    struct input_list *list;
    size_t room; /* for more members to be held */

    /* Of the archive that is being listed: */
    const struct listed_input *archive;
    struct members members;
    size_t visible;    /* files so far that are not hidden */
    uint64_t unpacked; /* by all of its members, with their own compression undone */
};

static ptrdiff_t read_source(void *user, void *buffer, size_t size)
{
    return (ptrdiff_t)prof_source_read(user, buffer, size);
}

/* Reads to the end of a member. The limits on unpacking hold for the sum of all members. */
static void count_unpacked(struct listing *listing, struct job *job, prof_input member)
{
    prof_source *archive = listing->members.from, *source = source_open(job, member, false);
    for (size_t length; source && (length = source_peek(source, 1).length);) {
        source_consume(source, length);
        listing->unpacked += length;
        if (!source_within_limits(archive, listing->unpacked))
            break;
    }
    source_close(source);
    survey_forget_fault(job);
}

/* Takes the bytes of a member that has been read to its end. */
static void hold(struct listing *listing, struct job *job, struct listed_input *file, struct span bytes)
{
    file->bytes = mem_resize(job, NULL, bytes.length, 1);
    if (!file->bytes)
        return;
    const char *name = file->input.name;
    file->input = prof_input_memory(memcpy(file->bytes, bytes.text, bytes.length), bytes.length);
    file->input.name = name;
    listing->room -= MIN(listing->room, bytes.length);
}

static void note_place(struct listing *listing, struct job *job, struct listed_input *file)
{
    file->place = mem_new(job, 1, sizeof *file->place);
    if (!file->place)
        return;
    *file->place = (struct place_in_archive){
        {open_in_archive}, listing->list, listing->archive->input, listing->members.count};
    file->input = source_input_by(&file->place->opener, file->input.name);
}

static void examine_member(struct listing *listing, struct job *job, struct listed_input *file)
{
    prof_source *source = source_open_as_it_is(job, members_input(&listing->members, file->input.name));
    if (!source)
        return;
    struct span bytes = source_peek(source, MEMBER_HEAD);
    file->size = bytes.length;
    survey_file(job, listing->options, file, prof_input_memory(bytes.text, bytes.length));
    /* The first may turn out to be the only one, which is read whatever it is. */
    if (!file->omission || jmh_is_result(file) || listing->visible == 1) {
        bytes = source_peek(source, input_is_stream(listing->archive) ? SIZE_MAX : listing->room);
        if (source->ended && job_ok(job))
            hold(listing, job, file, bytes);
        else
            note_place(listing, job, file);
        count_unpacked(listing, job, file->bytes ? file->input : prof_input_callback(read_source, source));
    } else {
        /* Skipping what is packed in a zip file can cost as much as reading it. */
        while (job_ok(job) &&
               source_within_limits(listing->members.from, listing->unpacked + source->fetched) &&
               source_skip(source, MEMBER_HEAD))
            continue;
        listing->unpacked += source->fetched;
    }
    file->size = source->fetched;
    source_close(source);
}

static void add_member(struct listing *listing, struct job *job, const struct member *member)
{
    const struct listed_input *archive = listing->archive;
    struct listed_input file = {
        .input = prof_input_path(walk_join(job, listing->list, archive->input.name, member->name)),
        .directory = archive->directory ? archive->directory : archive->input.name,
        .omission = member->hidden    ? OMIT_HIDDEN
                    : member->regular ? OMIT_NOT
                                      : OMIT_SPECIAL,
        .regular = true,
        .surveyed = true,
    };
    struct job own, *archive_job = listing->members.from->job;
    job_fork(&own, job);
    own.name = file.input.name;
    listing->visible += !file.omission;
    if (job_ok(job) && !file.omission)
        examine_member(listing, &own, &file);
    /* What fails the archive fails its member too, but says more. */
    if (!job_ok(archive_job))
        job_recover(&own);
    job_join(job, &own);
    if (!job_ok(archive_job) || !vec_push(job, &listing->list->files, file))
        inputs_free_file(&file);
}

static int by_name(const void *a, const void *b)
{
    return text_compare_numbered(((const struct listed_input *)a)->input.name,
                                 ((const struct listed_input *)b)->input.name);
}

/* Members come in a directory's order, unless that would mean going back and forth in the archive. */
static void sort_members(struct listed_input *files, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (files[i].place && !files[i].omission)
            return;
    qsort(files, count, sizeof *files, by_name);
}

/* An archive of one file is only a way to compress that file. */
static void stand_for_the_archive(struct listing *listing, size_t first)
{
    struct input_list *list = listing->list;
    size_t only = first;
    while (list->files.items[only].omission == OMIT_HIDDEN ||
           list->files.items[only].omission == OMIT_SPECIAL)
        only++;
    struct listed_input *file = &list->files.items[first];
    *file = list->files.items[only];
    list->files.count = first + 1;
    if (listing->archive->directory)
        return;
    file->input.name = listing->archive->input.name;
    file->directory = NULL;
    file->omission = OMIT_NOT;
}

static void list_members(struct listing *listing, struct job *job, const struct listed_input *archive,
                         struct opened_source *opened)
{
    struct input_list *list = listing->list;
    size_t first = list->files.count;
    *listing = (struct listing){listing->options, list, listing->room, archive, {.from = opened->source}};
    for (struct member member; job_ok(job) && members_next(&listing->members, &member);) {
        listing->unpacked += list->files.count > first ? MEMBER_COST : 0;
        if (source_within_limits(opened->source, listing->unpacked) &&
            job_progress(job, PROF_READING, source_packed_offset(opened->source), archive->size))
            add_member(listing, job, &member);
    }
    members_free(&listing->members);
    bool whole = job_ok(&opened->job), others = list->files.count > first || archive->directory;
    if (others && inputs_may_go_on(listing->options, job_status(&opened->job))) {
        job_warn(job, "%s; the rest of this archive is left out", opened->job.error.message);
        job_recover(&opened->job);
    }
    job_join(job, &opened->job);
    if (job_ok(job) && whole && listing->visible == 1)
        stand_for_the_archive(listing, first);
    else if (list->files.count > first)
        sort_members(list->files.items + first, list->files.count - first);
}

/* Not every file is looked into: a name such as app.jfr says enough, and a directory can be full of jars. */
static bool may_be_archive(const prof_context *context, const struct listed_input *file, size_t streams)
{
    struct span name = span_of(file->input.name);
    if (file->omission)
        return false;
    if (file->directory)
        return span_has(base_name_of(file), ".tar.") || span_ends(name, ".tar") || span_ends(name, ".tgz") ||
               span_ends(name, ".tbz2") || span_ends(name, ".txz") || span_ends(name, ".zip");
    /* One program may fill several pipes in turn, and would wait for ever if we only began the first. */
    return input_is_stream(file) ? streams == 1 : !prof_context_find_format(context, file->input.name);
}

void archives_expand(struct job *job, const prof_options *options, struct input_list *list)
{
    __typeof__(list->files) files = list->files;
    memset(&list->files, 0, sizeof list->files);
    size_t streams = 0;
    for (size_t i = 0; i < files.count; i++)
        streams += input_is_stream(&files.items[i]) && !files.items[i].omission;
    struct listing listing = {options, list, MIN(MOST_BYTES_HELD, job_limit(job, PROF_LIMIT_MEMORY) / 8)};
    for (struct listed_input *file = files.items; file < files.items + files.count && job_ok(job); file++) {
        struct opened_source own = {0}, *opened = input_is_stream(file) ? &list->stream : &own;
        bool look = may_be_archive(job->context, file, streams);
        if (look && source_open_ahead(opened, job, file->input, options->salvage)) {
            list_members(&listing, job, file, opened);
            source_close_ahead(opened);
            continue;
        }
        if (look && input_is_stream(file))
            file->input = source_input_by(&opened->opener, file->input.name);
        source_close_ahead(&own);
        vec_push(job, &list->files, *file);
    }
    vec_free(&files);
}
