/* Cuts and changes a small file of each format at every byte. */
#include "faults.h"

enum { SMALL_MEMORY = 32 << 20, SMALL_FILE = 2100 };

/* Fails the test unless the file gives a valid profile or a clean error. Returns whether it passed for whole.
 */
static bool read_damaged(const struct example *example, prof_buffer file, size_t at,
                         const prof_options *options)
{
    prof_input input = buffer_input(file);
    prof_profile *profile;
    prof_error error;
    size_t memory = context->memory_used;
    warnings[0] = '\0';
    prof_status status = prof_read(context, &input, 1, options, &profile, &error);
    bool clean = status == PROF_OK ? prof_validate(profile, &error) == PROF_OK
                                   : status != PROF_ERR_IO && status != PROF_ERR_MEMORY &&
                                         status != PROF_ERR_USAGE && !strstr(error.message, "memory=");
    prof_profile_free(profile);
    if (!clean || context->memory_used != memory)
        fail_msg("%s, byte %zu: %s", example->name, at, clean ? "a leak" : error.message);
    return status == PROF_OK && !warnings[0];
}

/* Formats that say where they end. */
static bool shows_a_cut(const prof_format *format)
{
    return format->flags & PROF_FORMAT_ARCHIVE;
}

static void cut_at_every_byte(void **state)
{
    for (const struct example *example = small_examples(SMALL_FILE); example->format; example++) {
        const char *name = example->format->name;
        for (size_t length = 0; length < example->bytes.length; length++) {
            prof_buffer cut = {example->bytes.data, length};
            bool whole = read_damaged(example, cut, length, NULL);
            whole |= read_damaged(example, cut, length, OPTIONS(.input_format = name, .salvage = true));
            if (whole && shows_a_cut(example->format))
                fail_msg("%s passes for whole when cut to %zu bytes", example->name, length);
        }
    }
}

static void only_a_cut_between_chunks_passes(void **state)
{
    for (const struct example *example = small_examples(SMALL_FILE); example->format; example++) {
        prof_buffer two = repeated(example->bytes, 2);
        size_t first = example->bytes.length;
        for (size_t length = first; strcmp(example->format->name, "jfr") == 0 && length < two.length;
             length++) {
            prof_buffer cut = {two.data, length};
            assert_int_equal(read_damaged(example, cut, length, NULL), length == first);
            assert_int_equal(warnings[0] != '\0', length != first);
            assert_int_equal(read_damaged(example, cut, length, OPTIONS(.strict = true)), length == first);
            assert_string_equal(warnings, "");
        }
    }
}

static void flip_every_byte(void **state)
{
    static const uint8_t masks[] = {0xFF, 0x01, 0x80};
    prof_context_set_limit(context, PROF_LIMIT_MEMORY, SMALL_MEMORY);
    for (const struct example *example = small_examples(SMALL_FILE); example->format; example++) {
        uint8_t *bytes = example->bytes.data;
        for (size_t at = 0; at < example->bytes.length; at++) {
            for (size_t i = 0; i < COUNT_OF(masks); i++) {
                bytes[at] ^= masks[i];
                read_damaged(example, example->bytes, at,
                             OPTIONS(.input_format = i ? example->format->name : NULL, .salvage = i == 2));
                bytes[at] ^= masks[i];
            }
        }
    }
}

/* Whichever count, length or id is there, it must not size an allocation. */
static void a_huge_number_at_every_byte(void **state)
{
    prof_context_set_limit(context, PROF_LIMIT_MEMORY, SMALL_MEMORY);
    for (const struct example *example = small_examples(SMALL_FILE); example->format; example++) {
        prof_buffer file = repeated(example->bytes, 1);
        const char *huge = example->format->flags & PROF_FORMAT_BINARY ? "\xFF\xFF\xFF\xFF\x07" : "999999999";
        for (size_t at = 0; at < file.length; at++) {
            memcpy(file.data, example->bytes.data, file.length);
            memcpy((char *)file.data + at, huge, MIN(strlen(huge), file.length - at));
            read_damaged(example, file, at, OPTIONS(.input_format = example->format->name));
        }
    }
}

RUN_TESTS(TEST(cut_at_every_byte), TEST(only_a_cut_between_chunks_passes), TEST(flip_every_byte),
          TEST(a_huge_number_at_every_byte))
