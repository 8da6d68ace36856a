/* The formats before the protobuf one. Most hold only addresses, so they are recognised and left to pprof. */
#include "formats/pprof/pprof.h"

/* A gperftools CPU profile starts with the words 0, 3, a version, the period and 0. */
static bool is_cpu_profile(struct cursor cursor, size_t word_size, bool big_endian)
{
    uint64_t words[5];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] =
            big_endian ? cursor_big_endian(&cursor, word_size) : cursor_little_endian(&cursor, word_size);
    return !cursor.failed && !words[0] && words[1] == 3 && words[2] <= 1 && words[3] && !words[4];
}

static bool is_text_profile(struct span text)
{
    static const char *const starts[] = {
        "heap profile: ", "--- contentionz ", "--- mutex:", "--- contention:", "--- threadz ", "--- heapz "};
    text = span_trim(text);
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (span_starts(text, starts[i]))
            return true;
    /* Go's "goroutine profile: total 7" */
    const char *space = memchr(text.text, ' ', MIN(text.length, 200));
    return space && !memchr(text.text, '\n', (size_t)(space - text.text)) &&
           span_starts(span_from(text, (size_t)(space - text.text)), " profile: total ");
}

static unsigned probe_legacy(const uint8_t *head, size_t length, bool whole)
{
    bool found = is_text_profile((struct span){(const char *)head, length});
    for (size_t word_size = 4; word_size <= 8; word_size *= 2)
        found |= is_cpu_profile(cursor_over(head, length), word_size, false) ||
                 is_cpu_profile(cursor_over(head, length), word_size, true);
    return found ? BID_STRUCTURE : 0;
}

const prof_format format_pprof_legacy = {
    .name = "pprof-legacy",
    .probe = probe_legacy,
    .refusal = "a gperftools or legacy pprof profile, which is not read; convert it first with: "
               "pprof -proto -output profile.pb.gz [PROGRAM] FILE",
};
