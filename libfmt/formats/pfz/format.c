#include "formats/jfr/jfr.h"
#include "formats/pfz/archive/archive.h"
#include "formats/pfz/block.h"
#include "formats/pfz/pfz.h"

static unsigned probe(const uint8_t *head, size_t length, bool whole)
{
    struct span text = {(const char *)head, length};
    /* The signature or the first block's mark will do, so a file with one of them damaged is still known. */
    bool has_block = length > PFZ_MAGIC_SIZE && span_starts(span_from(text, PFZ_MAGIC_SIZE + 1), BLOCK_MARK);
    return (has_block || span_starts(text, "\x89PFZ")) && !archive_starts(text) ? BID_MAGIC : 0;
}

static unsigned probe_archive(const uint8_t *head, size_t length, bool whole)
{
    return archive_starts((struct span){(const char *)head, length}) ? BID_MAGIC : 0;
}

static void report_loss(void *profile, const char *message)
{
    model_report_loss(profile, "%s", message);
}

/* An archive's samples are those of the recording that it unpacks to. */
static prof_status read_archive(prof_source *source, prof_profile *profile, const prof_options *options)
{
    prof_source *recording = archive_open(
        source, (struct archive_reading){options->strict, options->salvage, report_loss, profile});
    if (recording)
        jfr_read(recording, profile, options);
    archive_close(recording);
    return job_status(&profile->job);
}

static prof_status read_either(prof_source *source, prof_profile *profile, const prof_options *options)
{
    bool is_archive = archive_starts(source_peek(source, PFZ_START_SIZE + BLOCK_HEADER_SIZE));
    return (is_archive ? read_archive : pfz_read)(source, profile, options);
}

const prof_format format_pfz = {
    .name = "pfz",
    .description = "compact samples with their times and labels, or every event",
    .suffixes = "pfz",
    .holds = PROF_HOLDS_ALL,
    .flags = PROF_FORMAT_BINARY | PROF_FORMAT_ARCHIVE,
    .probe = probe,
    .read = read_either,
    .write = pfz_write,
};

/* No recorder writes this format. */
static bool is_our_own(prof_source *source)
{
    return true;
}

const prof_format format_pfz_archive = {
    .size = sizeof(prof_format),
    .name = "pfz-archive",
    .description = "a pfz file that has a recording's events",
    .flags = PROF_FORMAT_BINARY | PROF_FORMAT_CHUNKED,
    .probe = probe_archive,
    .read = read_archive,
    .replaceable = is_our_own,
};
