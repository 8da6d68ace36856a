/* What the tests of events share. tests/data/events/make_shop.py says what shop.jfr holds. */
#ifndef TESTS_EVENTS_SHOP_H
#define TESTS_EVENTS_SHOP_H

#include "support.h"

#define SHOP_PATH "tests/data/events/shop.jfr"
#define SHOP prof_input_path(SHOP_PATH)
#define SHOP_START 1700000000000000000
#define EVERYTHING .events = "all", .keep_secrets = true

static inline size_t count_lines(const char *text)
{
    size_t lines = 0;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

static inline bool holds_text(prof_buffer file, const char *text)
{
    return memmem(file.data, file.length, text, strlen(text));
}

/* Every event as JSON Lines. */
static inline const char *all_events(prof_input input)
{
    return output_of(input, OPTIONS(EVERYTHING, .format = "jsonl", .lines = true, .strict = true)).data;
}

/* The output, or else the error's message. */
static inline const char *outcome_of(const prof_input *inputs, size_t count, const prof_options *options,
                                     prof_status expected)
{
    prof_buffer output = {0};
    prof_error error = {0};
    prof_status status =
        prof_convert(context, inputs, count, prof_output_memory(&output), options, NULL, &error);
    own(output.data);
    if (status != expected)
        fail_msg("status %d, not %d: %s", status, expected, error.message);
    if (status != PROF_OK)
        assert_null(output.data);
    return own(status == PROF_OK ? strndup(output.data ? output.data : "", output.length)
                                 : strdup(error.message));
}

static inline const char *refusal_of(prof_input input, const prof_options *options, prof_status expected)
{
    return outcome_of(&input, 1, options, expected);
}

#endif
