#include "io/archive.h"

#include "build_config.h"

#include <errno.h>
#include <locale.h>
#if HAVE_ARCHIVE
#include <archive.h>
#include <archive_entry.h>
#endif

#include "io/unpack.h"

static bool fail_unsupported(const struct members *members)
{
    return job_fail(members->from->job, PROF_ERR_UNSUPPORTED,
                    "this build cannot unpack %s files; unpack it first", members->decoder->name);
}

#if HAVE_ARCHIVE
static la_ssize_t lend_window(struct archive *library, void *user, const void **bytes)
{
    struct members *members = user;
    struct span window = source_peek(members->from, 1);
    *bytes = window.text;
    source_consume(members->from, members->lent = window.length);
    members->starved = !window.length;
    return window.length || job_ok(members->from->job) ? (la_ssize_t)window.length : ARCHIVE_FATAL;
}

static bool fail(const struct members *members)
{
    prof_source *from = members->from;
    const char *cause = archive_error_string(members->library), *name = members->decoder->name;
    /* libarchive reports some failed allocations as damage. */
    if (archive_errno(members->library) == ENOMEM || errno == ENOMEM)
        return job_fail_memory(from->job);
    return members->starved ? unpack_fail_cut(from, name)
                            : unpack_fail_damaged(from, name, cause ? cause : "it cannot be decoded");
}

/* Only what is needed is switched on: the rest would be linked too, or run as other programs. */
static bool open_library(struct members *members)
{
    const struct decoder *decoder = members->decoder = unpack_decoder_for(members->from);
    struct archive *library = members->library = archive_read_new();
    if (!library)
        return job_fail_memory(members->from->job);
    int code = decoder == &decoder_tar     ? archive_read_support_format_tar(library)
               : decoder == &decoder_zip   ? archive_read_support_format_zip_streamable(library)
               : decoder == &decoder_xz    ? archive_read_support_filter_xz(library)
               : decoder == &decoder_bzip2 ? archive_read_support_filter_bzip2(library)
                                           : archive_read_support_filter_lz4(library);
    if (code == ARCHIVE_WARN)
        return fail_unsupported(members);
    if (code != ARCHIVE_OK || (!decoder->is_archive && (archive_read_support_format_raw(library) ||
                                                        archive_read_support_format_empty(library))))
        return fail(members);
    if (archive_read_open(library, members, NULL, lend_window, NULL) != ARCHIVE_OK)
        return fail(members);
    /* The library passes on, as they are, bytes whose header it does not accept. */
    return decoder->is_archive || archive_filter_count(library) > 1 || fail(members);
}

/* Read from the front, a zip file can lose a damaged entry unseen. Its last record says how many there are.
 */
static void check_zip_end(struct members *members)
{
    enum { RECORD_SIZE = 22, COUNT_AT = 10, LONGEST_END = RECORD_SIZE + 0xFFFF, MANY = 0xFFFF };
    prof_source *from = members->from;
    from->at -= members->lent;
    struct span end;
    while ((end = source_peek(from, (size_t)2 * LONGEST_END)).length > LONGEST_END)
        source_consume(from, end.length - LONGEST_END);
    for (size_t size = RECORD_SIZE; size <= end.length; size++) {
        const uint8_t *record = (const uint8_t *)end.text + end.length - size;
        if (memcmp(record, "PK\5\6", 4) != 0)
            continue;
        size_t count = record[COUNT_AT] | (size_t)record[COUNT_AT + 1] << 8;
        if (count != MANY && count != members->count % (MANY + 1))
            unpack_fail_damaged(from, "zip", "it does not have the files that its directory lists");
        return;
    }
    unpack_fail_cut(from, "zip");
}

/* The library stops in silence at what it does not know, and a tar file can be cut between two members. */
static void check_end(struct members *members)
{
    prof_source *from = members->from;
    uint64_t used = (uint64_t)archive_filter_bytes(members->library, -1);
    if (members->decoder == &decoder_zip)
        check_zip_end(members);
    else if (members->decoder == &decoder_tar &&
             used == (uint64_t)archive_read_header_position(members->library))
        unpack_fail_cut(from, "tar");
    /* This also reaches the checksum of any compression around the archive. */
    source_skip(from, UINT64_MAX);
    if (!members->decoder->is_archive && used != source_offset(from))
        unpack_fail_damaged(from, members->decoder->name, "other bytes follow its end");
}

/* The library gives names in the locale's encoding, and none if they do not fit it. */
static int read_header(struct members *members, struct archive_entry **entry, struct member *member)
{
    locale_t utf8 = members->decoder->is_archive ? newlocale(LC_CTYPE_MASK, UTF8_LOCALE, (locale_t)0) : 0;
    locale_t before = uselocale(utf8);
    int code = archive_read_next_header(members->library, entry);
    const char *name = code == ARCHIVE_OK || code == ARCHIVE_WARN ? archive_entry_pathname(*entry) : NULL;
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    while (name && (name[0] == '/' || span_starts(span_of(name), "./") || span_starts(span_of(name), "../")))
        name = strchr(name, '/') + 1;
    member->name = name ? name : "?";
    member->hidden = member->name[0] == '.' || strstr(member->name, "/.");
    return code;
}

bool members_next(struct members *members, struct member *member)
{
    struct job *job = members->from->job;
    errno = 0;
    if (!members->library && !open_library(members))
        return false;
    for (struct archive_entry *entry; job_ok(job);) {
        int code = read_header(members, &entry, member);
        if (code == ARCHIVE_EOF) {
            check_end(members);
            break;
        }
        if ((code != ARCHIVE_OK && code != ARCHIVE_WARN) || errno == ENOMEM)
            return fail(members);
        members->count++;
        if (archive_entry_is_encrypted(entry))
            return job_fail(job, PROF_ERR_UNSUPPORTED, "this archive is encrypted; unpack it first");
        member->regular = archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry);
        if (archive_entry_filetype(entry) != AE_IFDIR)
            return true;
    }
    return false;
}

static size_t read_member(struct members *members, void *out, size_t size)
{
    errno = 0;
    la_ssize_t length = archive_read_data(members->library, out, size);
    return length < 0 ? fail(members) : (size_t)length;
}

void members_free(struct members *members)
{
    archive_read_free(members->library);
    *members = (struct members){0};
}
#else
bool members_next(struct members *members, struct member *member)
{
    members->decoder = unpack_decoder_for(members->from);
    return fail_unsupported(members);
}

static size_t read_member(struct members *members, void *out, size_t size)
{
    return 0;
}

void members_free(struct members *members)
{
    *members = (struct members){0};
}
#endif

static ptrdiff_t read_for_input(void *user, void *out, size_t size)
{
    struct members *members = user;
    const struct job *job = members->from ? members->from->job : NULL;
    size_t length = job && job_ok(job) ? read_member(members, out, size) : 0;
    if (job && job_ok(job))
        return (ptrdiff_t)length;
    errno = EIO;
    return -1;
}

prof_input members_input(struct members *members, const char *name)
{
    prof_input input = prof_input_callback(read_for_input, members);
    input.name = name;
    return input;
}

static bool next_visible_file(struct members *members)
{
    struct member member = {0};
    while (members_next(members, &member))
        if (member.regular && !member.hidden)
            return true;
    return false;
}

/* To the library, compressed bytes are an archive of one member too. */
static size_t decode_only_member(prof_source *from, void *state, uint8_t *out, size_t size)
{
    struct members *members = state;
    if (!members->from) {
        members->from = from;
        if (!next_visible_file(members))
            return 0;
    }
    size_t length = read_member(members, out, size);
    if (!length && job_ok(from->job) && next_visible_file(members))
        job_fail(from->job, PROF_ERR_UNSUPPORTED,
                 "this %s archive holds several files, where one is expected; unpack it first",
                 members->decoder->name);
    return length;
}

static void release(void *state)
{
    members_free(state);
}

static bool is_xz(struct span head)
{
    return span_starts(head, "\3757zXZ");
}

static bool is_bzip2(struct span head)
{
    return head.length >= 4 && span_starts(head, "BZh") &&
           (span_starts(span_from(head, 4), "1AY&SY") || span_starts(span_from(head, 4), "\x17rE8P\x90"));
}

static bool is_lz4(struct span head)
{
    return span_starts(head, "\x04\x22\x4D\x18");
}

static bool is_tar(struct span head)
{
    enum { MAGIC_AT = 257 };
    return head.length >= MAGIC_AT + 8 &&
           (memcmp(head.text + MAGIC_AT, "ustar", 6) == 0 || memcmp(head.text + MAGIC_AT, "ustar  ", 8) == 0);
}

static bool is_zip(struct span head)
{
    return span_starts(head, "PK\3\4");
}

#define DECODER(name, recognises, is_archive)                                                                \
    {                                                                                                        \
        name, recognises, sizeof(struct members), decode_only_member, release, is_archive                    \
    }
const struct decoder decoder_xz = DECODER("xz", is_xz, false);
const struct decoder decoder_bzip2 = DECODER("bzip2", is_bzip2, false);
const struct decoder decoder_lz4 = DECODER("LZ4", is_lz4, false);
const struct decoder decoder_tar = DECODER("tar", is_tar, true);
const struct decoder decoder_zip = DECODER("zip", is_zip, true);
