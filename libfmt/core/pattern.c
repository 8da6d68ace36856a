#include "core/pattern.h"

#include <stdatomic.h>
#include <stdlib.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "core/parallel.h"

enum { STEP_LIMIT = 1000000, HEAP_LIMIT_KIB = 64 << 10, MAX_GROUPS = 16, TEXTS_IN_PART = BUFFER_SIZE(4096) };

struct pattern {
    pcre2_code *code;
    bool compiled; /* to machine code */
    char source[];
};

struct pattern *pattern_new(struct job *job, const char *source, unsigned flags, uint64_t line)
{
    struct pattern *pattern = mem_new(job, 1, sizeof *pattern + strlen(source) + 1);
    if (!pattern)
        return NULL;
    memcpy(pattern->source, source, strlen(source));
    uint32_t options = PCRE2_UTF | PCRE2_DOTALL | PCRE2_NEVER_BACKSLASH_C |
                       (flags & PATTERN_WHOLE ? PCRE2_ANCHORED | PCRE2_ENDANCHORED : 0);
    int code;
    PCRE2_SIZE offset;
    pattern->code = pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED, options, &code, &offset, NULL);
    if (pattern->code) {
        size_t compiled_size = 0;
        if (flags & PATTERN_HOT)
            pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE);
        pcre2_pattern_info(pattern->code, PCRE2_INFO_JITSIZE, &compiled_size);
        pattern->compiled = compiled_size;
        return pattern;
    }
    PCRE2_UCHAR cause[160];
    pcre2_get_error_message(code, cause, sizeof cause);
    job_fail_line(job, code == PCRE2_ERROR_HEAP_FAILED ? PROF_ERR_MEMORY : PROF_ERR_USAGE, line,
                  "bad pattern '%.200s': %s, at character %zu", source, (const char *)cause, offset + 1);
    mem_free(pattern);
    return NULL;
}

void pattern_free(struct pattern *pattern)
{
    if (pattern)
        pcre2_code_free(pattern->code);
    mem_free(pattern);
}

static bool matcher_ready(struct job *job, struct matcher *matcher)
{
    if (matcher->data)
        return true;
    if (!matcher->limits)
        matcher->limits = pcre2_match_context_create(NULL);
    if (matcher->limits) {
        pcre2_set_match_limit(matcher->limits, STEP_LIMIT);
        pcre2_set_heap_limit(matcher->limits, HEAP_LIMIT_KIB);
        matcher->data = pcre2_match_data_create(MAX_GROUPS, NULL);
    }
    return matcher->data || job_fail_memory(job);
}

static bool fail_match(struct job *job, const struct pattern *pattern, struct span text, int code)
{
    PCRE2_UCHAR cause[160];
    pcre2_get_error_message(code, cause, sizeof cause);
    return job_fail(job, code == PCRE2_ERROR_NOMEMORY ? PROF_ERR_MEMORY : PROF_ERR_LIMIT,
                    "the pattern '%.200s' gave up on '%.*s': %s", pattern->source, SPAN_ARGS(text),
                    (const char *)cause);
}

bool pattern_matches(struct job *job, struct matcher *matcher, const struct pattern *pattern,
                     struct span text)
{
    if (!job_ok(job) || !matcher_ready(job, matcher))
        return false;
    PCRE2_SPTR subject = (PCRE2_SPTR)text.text;
    /* pcre2_match spends longer on checking a name's UTF-8 than the compiled code does on matching it. */
    int code = (pattern->compiled && span_is_ascii(text) ? pcre2_jit_match : pcre2_match)(
        pattern->code, subject, text.length, 0, 0, matcher->data, matcher->limits);
    if (code == PCRE2_ERROR_JIT_STACKLIMIT)
        code =
            pcre2_match(pattern->code, subject, text.length, 0, PCRE2_NO_JIT, matcher->data, matcher->limits);
    return code >= 0 || (code != PCRE2_ERROR_NOMATCH && fail_match(job, pattern, text, code));
}

struct marking {
    const struct pattern *pattern;
    const struct span *texts;
    size_t count;
    bool *marks;
    atomic_bool any;
};

static void mark_part(void *user, size_t part, unsigned seat, struct job *job)
{
    struct marking *marking = user;
    struct matcher matcher = {0};
    bool any = false;
    for (size_t i = part * TEXTS_IN_PART; i < MIN((part + 1) * TEXTS_IN_PART, marking->count); i++)
        if (marking->texts[i].text && !marking->marks[i] &&
            pattern_matches(job, &matcher, marking->pattern, marking->texts[i]))
            any = marking->marks[i] = true;
    if (any)
        marking->any = true;
    matcher_free(&matcher);
}

bool pattern_mark(struct job *job, const struct pattern *pattern, const struct span *texts, size_t count,
                  bool *marks)
{
    struct marking marking = {pattern, texts, count, marks};
    return parallel_for(job, parts_for(count, TEXTS_IN_PART), mark_part, &marking) && marking.any;
}

bool pattern_replace(struct job *job, struct matcher *matcher, const struct pattern *pattern,
                     struct span text, const char *replacement, byte_vec *out)
{
    const uint32_t options =
        PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_OVERFLOW_LENGTH | PCRE2_SUBSTITUTE_UNSET_EMPTY;
    out->count = 0;
    for (PCRE2_SIZE room = text.length + 64;
         job_ok(job) && matcher_ready(job, matcher) && vec_reserve(job, out, room);) {
        PCRE2_SIZE length = room;
        int code = pcre2_substitute(pattern->code, (PCRE2_SPTR)text.text, text.length, 0, options,
                                    matcher->data, matcher->limits, (PCRE2_SPTR)replacement,
                                    PCRE2_ZERO_TERMINATED, out->items, &length);
        if (code >= 0) {
            out->count = length;
            return code > 0;
        }
        if (code != PCRE2_ERROR_NOMEMORY || length == PCRE2_UNSET || length <= room)
            return fail_match(job, pattern, text, code);
        if (!job_within(job, PROF_LIMIT_STRING, length))
            break;
        room = length;
    }
    return false;
}

bool pattern_takes_replacement(const struct pattern *pattern, const char *replacement)
{
    uint32_t groups;
    pcre2_pattern_info(pattern->code, PCRE2_INFO_CAPTURECOUNT, &groups);
    for (const char *at = strchr(replacement, '$'); at; at = strchr(at, '$')) {
        if (at[1] == '$') {
            at += 2;
            continue;
        }
        bool braced = at[1] == '{';
        at += 1 + braced;
        size_t digits = strspn(at, "0123456789");
        if (!digits || strtoul(at, NULL, 10) > groups || (braced && at[digits] != '}'))
            return false;
    }
    return groups < MAX_GROUPS;
}

void matcher_free(struct matcher *matcher)
{
    pcre2_match_data_free(matcher->data);
    pcre2_match_context_free(matcher->limits);
    *matcher = (struct matcher){0};
}
