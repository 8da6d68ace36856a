/* Files that are taken for profiles, and are recognised only to say what to do instead. */
#include "formats/yourkit/yourkit.h"
#include "io/protobuf.h"

/* A row of the table. `test` is an expression on `text`, the start of the file. */
#define REFUSAL(id, format_name, bid, test, ...)                                                             \
    static unsigned probe_##id(const uint8_t *head, size_t length, bool whole)                               \
    {                                                                                                        \
        struct span text = {(const char *)head, length};                                                     \
        return (test) ? (bid) : 0;                                                                           \
    }                                                                                                        \
    const prof_format format_##id = {                                                                        \
        .size = sizeof(prof_format), .name = (format_name), .probe = probe_##id, .refusal = __VA_ARGS__}

/* The magic number may hold NULs. */
#define STARTS(magic) span_has_prefix(text, (struct span){magic, sizeof(magic) - 1})

/* Below any reader that finds its structure in the same bytes. */
enum { BID_LIKELY = BID_STRUCTURE - 2 };

/* Whether the first kilobytes have this text. */
static bool opens_with(struct span text, const char *part)
{
    return span_has((struct span){text.text, MIN(text.length, 4096)}, part);
}

/* We write Firefox profiles and pictures too, and those may be replaced. */
static bool is_our_own(prof_source *source)
{
    return opens_with(source_peek(source, 4096), "libprofformat");
}

static bool is_yourkit_list(struct span text)
{
    const uint8_t *head = (const uint8_t *)text.text;
    return yourkit_csv_view(head, text.length) == YOURKIT_LIST ||
           yourkit_xml_view(head, text.length) == YOURKIT_LIST;
}

/* A series of packets, each field 1, that name their sequence in field 10. */
static bool is_perfetto(struct span text)
{
    enum { PACKET = 1, SEQUENCE_ID = 10, PACKETS_PROBED = 8 };
    struct cursor trace = cursor_over(text.text, text.length);
    struct field packet, field;
    for (int i = 0; i < PACKETS_PROBED && field_next(&trace, &packet) && packet.number == PACKET; i++) {
        bool has_sequence = false;
        while (field_next(&packet.bytes, &field))
            has_sequence |= field.number == SEQUENCE_ID && field.type == WIRE_VARINT;
        if (packet.bytes.failed || has_sequence)
            return !packet.bytes.failed;
    }
    return false;
}

/* Python's marshal format: a dictionary whose first key is a tuple of three. The top bit is a flag. */
static bool is_cprofile(struct span text)
{
    return text.length > 3 && (text.text[0] & 0x7F) == '{' && (text.text[1] & 0x7F) == ')' &&
           text.text[2] == 3;
}

static bool is_callgrind(struct span text)
{
    return STARTS("# callgrind format") || ((STARTS("events: ") || opens_with(text, "\nevents: ")) &&
                                            (opens_with(text, "\ncmd: ") || opens_with(text, "\nfn=")));
}

static bool is_flame_graph(struct span text)
{
    return span_starts(span_trim(text), "<") && opens_with(text, "<svg") && !opens_with(text, "<html") &&
           (span_has(text, "Flame Graph") || span_has(text, "Flame graph") ||
            span_has(text, "id=\"frames\""));
}

/* ---- Java and Android ---- */

REFUSAL(heap_dump, "hprof", BID_MAGIC, STARTS("JAVA PROFILE "),
        "a Java heap dump, which holds objects but no samples; for who allocates them, record with JFR and "
        "use `kinds=alloc`");

REFUSAL(art_binary_profile, "art-binary-profile", BID_MAGIC, STARTS("pro\0") || STARTS("prm\0"),
        "a binary ART profile, which lists methods but has no samples; profman --dump-only prints it, and a "
        "method trace (am profile start) has the times");

REFUSAL(async_profiler_page, "async-profiler-page", BID_LIKELY,
        span_starts(span_trim(text), "<!DOCTYPE html>") &&
            (span_has(text, "const cpool = [") || span_has(text, "function f(level,") ||
             span_has(text, "function treeView(")),
        "one of async-profiler's pages that is not read; record with its output jfr or collapsed");

REFUSAL(yourkit_list, "yourkit-list", BID_STRUCTURE, is_yourkit_list(text),
        "a flat YourKit list, which has no stacks; export the call tree instead: " YOURKIT_EXPORT);

/* Known only by its suffix. */
const prof_format format_yourkit_snapshot = {
    .size = sizeof(prof_format),
    .name = "yourkit-snapshot",
    .suffixes = "snapshot",
    .refusal =
        "a YourKit snapshot, whose layout is not public; export its call tree and convert "
        "that: " YOURKIT_EXPORT " (newer releases: YOURKIT/bin/profiler.sh -export SNAPSHOT DIRECTORY)",
};

REFUSAL(simpleperf_text, "simpleperf-text", BID_LIKELY,
        STARTS("meta_info:") && opens_with(text, "event_type: "),
        "the text of simpleperf report-sample, which is not read; run that with --protobuf --show-callchain");

REFUSAL(perfetto, "perfetto", BID_STRUCTURE + 1, is_perfetto(text),
        "a Perfetto trace, which is not read; its heap profiles become pprof with: traceconv profile FILE, "
        "and its CPU samples with: traceconv profile --perf FILE");

/* ---- Native code ---- */

REFUSAL(perf_data, "perf-data", BID_MAGIC, STARTS("PERFILE2") || STARTS("2ELIFREP"),
        "a raw perf.data file, which has addresses but no names; on the machine that recorded it, run: "
        "perf script -i FILE | prof-convert - OUTPUT (on Android: simpleperf report-sample --protobuf "
        "--show-callchain -i FILE -o OUTPUT)");

REFUSAL(callgrind, "callgrind", BID_LIKELY, is_callgrind(text),
        "callgrind's text, which has callers and callees but no stacks; view it in KCachegrind, or record "
        "stacks with: perf record -g");

REFUSAL(jmh_result, "jmh-result", BID_STRUCTURE,
        span_starts(span_trim(text), "[") && opens_with(text, "\"jmhVersion\""),
        "JMH's result, which has scores but no stacks; run JMH with -prof async or -prof jfr, and name the "
        "folder that has the trials and this file",
        .flags = PROF_FORMAT_SCORES);

REFUSAL(massif, "massif", BID_LIKELY, STARTS("desc: ") && opens_with(text, "\ntime_unit: "),
        "massif's snapshots of the heap, which are not read; ms_print shows them, or record with heaptrack "
        "and convert the stacks of: heaptrack_print -f FILE -F stacks.txt");

REFUSAL(jemalloc, "jemalloc", BID_STRUCTURE, STARTS("heap_v2/"),
        "a jemalloc heap profile, which has addresses but no names; convert the output of: "
        "jeprof --collapsed PROGRAM FILE");

REFUSAL(
    heaptrack, "heaptrack", BID_LIKELY,
    STARTS("v ") && text.length > 2 && is_digit(text.text[2]) && opens_with(text, "\nX ") &&
        opens_with(text, "\nI "),
    "heaptrack's own data, which is not read; convert the stacks of: heaptrack_print -f FILE -F stacks.txt");

/* ---- Other runtimes ---- */

REFUSAL(cprofile, "cprofile", BID_LIKELY, is_cprofile(text),
        "Python's cProfile statistics, which have callers and callees but no stacks; record stacks with: "
        "py-spy record --format raw");

REFUSAL(memray, "memray", BID_MAGIC, STARTS("memray\0"),
        "a memray capture, which is not read; convert the output of: memray transform speedscope FILE");

REFUSAL(go_trace, "go-trace", BID_MAGIC,
        STARTS("go 1.") && memmem(text.text, MIN(text.length, 16), " trace", 7),
        "a Go execution trace, which is not read; convert the output of: go tool trace -pprof=sync FILE "
        "(or sched, syscall, net)");

REFUSAL(v8_snapshot, "v8-heap-snapshot", BID_LIKELY, STARTS("{\"snapshot\":{\"meta\":"),
        "a V8 heap snapshot, which holds objects but no stacks; for who allocates them, record with: "
        "node --heap-prof");

REFUSAL(firefox_profile, "firefox-profile", BID_LIKELY,
        span_starts(span_trim(text), "{") && span_has(text, "\"meta\"") && span_has(text, "\"interval\"") &&
            (span_has(text, "\"stackwalk\"") || span_has(text, "\"preprocessedProfileVersion\"")),
        "a Firefox Profiler profile, which is not read; view it at profiler.firefox.com, or record native "
        "code with: perf record -g",
        .replaceable = is_our_own);

/* ---- Pictures and packing ---- */

REFUSAL(flame_graph_svg, "flame-graph-svg", BID_LIKELY, is_flame_graph(text),
        "a flame graph's picture, which lacks its narrow frames; convert the collapsed stacks or the "
        "recording that it was drawn from",
        .replaceable = is_our_own);

REFUSAL(xz, "xz", BID_MAGIC, STARTS("\3757zXZ\0"),
        "compressed with xz, which is not unpacked here; pipe it through xz -dc, and give - as the input");

REFUSAL(
    bzip2, "bzip2", BID_MAGIC,
    STARTS("BZh") && text.length >= 10 && span_starts(span_from(text, 4), "1AY&SY"),
    "compressed with bzip2, which is not unpacked here; pipe it through bzip2 -dc, and give - as the input");
