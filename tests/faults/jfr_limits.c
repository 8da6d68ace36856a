/* Recordings built to pass a limit. */
#include "faults.h"

#include "../formats/jfr/builder.h"
#include "formats/jfr/jfr.h"

enum { SAMPLE = FIRST_FREE, THREAD, REFERENCES = 300, LEVELS = 100000 };

/* A chunk that is all metadata, from its count of strings on. */
static prof_buffer with_metadata(prof_buffer metadata)
{
    uint8_t head[JFR_HEADER_SIZE + 8] = {'F', 'L', 'R', 0, 0, 2};
    size_t event_size = sizeof head - JFR_HEADER_SIZE + metadata.length;
    const uint64_t fields[] = {JFR_HEADER_SIZE + event_size, 0, JFR_HEADER_SIZE, 1, 1, 1, 1};
    for (size_t i = 0; i < sizeof fields; i++)
        head[8 + i] = (uint8_t)(fields[i / 8] >> (56 - 8 * (i % 8)));
    for (size_t i = 0; i < 4; i++)
        head[JFR_HEADER_SIZE + i] = (uint8_t)((event_size >> 7 * i & 0x7F) | (i < 3 ? 0x80 : 0));
    return joined((prof_buffer){head, sizeof head}, metadata);
}

static void huge_counts(void **state)
{
    assert_refused("2^56 strings", with_metadata(text_buffer("\x80\x80\x80\x80\x80\x80\x80\x80\1")), NULL,
                   "the metadata is damaged");
    struct chunk_builder *chunk = new_chunk();
    add_pool(chunk, TRACE, 1, "9 0 72057594037927936");
    assert_refused("2^56 frames", join_chunks(chunk, NULL), NULL, "constant pools");
    chunk = new_chunk();
    add_pool(chunk, SYMBOL, INT32_MAX, "9 'a'");
    assert_refused("2^31 symbols", join_chunks(chunk, NULL), NULL, "constant pools");
}

static void deep_nesting(void **state)
{
    prof_buffer elements = repeated((prof_buffer){"\0\0\1", 3}, LEVELS);
    prof_buffer metadata = joined(joined(text_buffer("\1\3\1a"), elements), (prof_buffer){"\0\0\0", 3});
    assert_refused("100,000 levels of metadata", with_metadata(metadata), NULL, "the metadata is damaged");
    struct chunk_builder *chunk = new_chunk();
    char field[20];
    snprintf(field, sizeof field, "inner:%d", THREAD);
    declare(chunk, THREAD, "holds.Itself", field);
    add_pool(chunk, THREAD, 1, "1 1 1");
    assert_refused("a type that holds itself", join_chunks(chunk, NULL), NULL, "constant pools");
}

/* Each reference costs a few bytes in the file, and the whole value in time or memory. */
static void many_references_to_a_long_value(void **state)
{
    struct chunk_builder *chunk = new_chunk();
    char text[3000];
    declare(chunk, THREAD, "java.lang.Thread", "javaName:7");
    snprintf(text, sizeof text, "sampledThread:%d* stackTrace:%d*", THREAD, TRACE);
    declare(chunk, SAMPLE, "jdk.ExecutionSample", text);
    snprintf(text, sizeof text, "1 '%02000d'", 0);
    add_pool(chunk, STRING, 1, text);
    for (int thread = 1; thread <= REFERENCES; thread++) {
        snprintf(text, sizeof text, "%d x02 1", thread);
        add_pool(chunk, THREAD, 1, text);
        snprintf(text, sizeof text, "%d 1", thread);
        add_event(chunk, SAMPLE, text);
    }
    prof_input input = buffer_input(join_chunks(chunk, NULL));
    assert_int_equal(kind_named(read_profile(input, NULL), "cpu").columns[PROF_COUNT].sum, REFERENCES);
    prof_context_set_limit(context, PROF_LIMIT_RATIO, 10);
    assert_contains(read_error(input, NULL).message, "`limit` ratio=");
}

RUN_TESTS(TEST(huge_counts), TEST(deep_nesting), TEST(many_references_to_a_long_value))
