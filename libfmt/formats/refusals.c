/* Files that are taken for profiles, and are recognised only to say what to do instead. */
#include "formats/yourkit/yourkit.h"

#define REFUSAL(id, format_name, advice, ...)                                                                \
    const prof_format format_##id = {.name = (format_name), .refusal = (advice), __VA_ARGS__}

static unsigned probe_art_binary(const uint8_t *head, size_t length, bool whole)
{
    return length >= 4 && (memcmp(head, "pro", 4) == 0 || memcmp(head, "prm", 4) == 0) ? BID_MAGIC : 0;
}

static unsigned probe_heap_dump(const uint8_t *head, size_t length, bool whole)
{
    return span_starts((struct span){(const char *)head, length}, "JAVA PROFILE ") ? BID_MAGIC : 0;
}

static unsigned probe_xz(const uint8_t *head, size_t length, bool whole)
{
    return length >= 6 && memcmp(head, "\3757zXZ", 6) == 0 ? BID_MAGIC : 0;
}

static unsigned probe_bzip2(const uint8_t *head, size_t length, bool whole)
{
    return length >= 10 && memcmp(head, "BZh", 3) == 0 && memcmp(head + 4, "1AY&SY", 6) == 0 ? BID_MAGIC : 0;
}

static unsigned probe_yourkit_list(const uint8_t *head, size_t length, bool whole)
{
    bool list =
        yourkit_csv_view(head, length) == YOURKIT_LIST || yourkit_xml_view(head, length) == YOURKIT_LIST;
    return list ? BID_STRUCTURE : 0;
}

/* Bids below any reader of these pages. */
static unsigned probe_page(const uint8_t *head, size_t length, bool whole)
{
    struct span text = span_trim((struct span){(const char *)head, length});
    bool page = span_starts(text, "<!DOCTYPE html>") &&
                (span_has(text, "const cpool = [") || span_has(text, "function f(level,") ||
                 span_has(text, "function treeView("));
    return page ? BID_STRUCTURE - 1 : 0;
}

REFUSAL(art_binary_profile, "art-binary-profile",
        "a binary ART profile, which lists methods but has no samples; profman --dump-only prints it, and a "
        "method trace (am profile start) has the times",
        .probe = probe_art_binary);

REFUSAL(heap_dump, "hprof",
        "a Java heap dump, which holds objects but no samples; for who allocates them, record with JFR and "
        "use --alloc",
        .probe = probe_heap_dump);

REFUSAL(xz, "xz",
        "compressed with xz, which is not unpacked here; pipe it through xz -dc, and give - as the input",
        .probe = probe_xz);

REFUSAL(
    bzip2, "bzip2",
    "compressed with bzip2, which is not unpacked here; pipe it through bzip2 -dc, and give - as the input",
    .probe = probe_bzip2);

REFUSAL(yourkit_list, "yourkit-list",
        "a flat YourKit list, which has no stacks; export the call tree instead: " YOURKIT_EXPORT,
        .probe = probe_yourkit_list);

REFUSAL(
    yourkit_snapshot, "yourkit-snapshot",
    "a YourKit snapshot, whose layout is not public; export its call tree and convert that: " YOURKIT_EXPORT
    " (newer releases: YOURKIT/bin/profiler.sh -export SNAPSHOT DIRECTORY)",
    .suffixes = "snapshot");

REFUSAL(async_profiler_page, "async-profiler-page",
        "one of async-profiler's pages that is not read; record with its output jfr or collapsed",
        .probe = probe_page);
