/* Damaged recordings and archives through the event cursor, and events that are built to pass a limit. */
#include "faults.h"

#include "../events/shop.h"
#include "../formats/jfr/builder.h"
#include "formats/pfz/block.h"

enum { SMALL_MEMORY = 32 << 20 };

static const char *const outputs[] = {"jsonl", "jfr", "pfz", "top"};
static const char *const paths[] = {SHOP_PATH, "tests/data/pfz/archive2.pfz"};

/* Fails the test unless there is an output or a clean error. Returns whether the file passed for whole. */
static bool convert_damaged(prof_buffer file, size_t at, const char *format, bool salvage)
{
    prof_input input = buffer_input(file);
    prof_buffer output = {0};
    prof_error error;
    size_t memory = context->memory_used;
    warnings[0] = '\0';
    prof_status status =
        prof_convert(context, &input, 1, prof_output_memory(&output),
                     OPTIONS(.events = "all", .format = format, .salvage = salvage), NULL, &error);
    bool clean = status == PROF_OK || (!output.data && status != PROF_ERR_IO && status != PROF_ERR_MEMORY &&
                                       status != PROF_ERR_USAGE && !strstr(error.message, "memory="));
    free(output.data);
    if (!clean || context->memory_used != memory)
        fail_msg("to %s, byte %zu: %s", format, at, clean ? "a leak" : error.message);
    return status == PROF_OK && !warnings[0];
}

/* The context keeps the rules that its first job parses, which would look like a leak. */
static void prepare(void)
{
    prof_context_set_limit(context, PROF_LIMIT_MEMORY, SMALL_MEMORY);
    output_of(SHOP, OPTIONS(.events = "all", .format = "jsonl"));
}

static void cut_at_every_byte(void **state)
{
    prepare();
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        prof_buffer file = load_file(paths[i]);
        for (size_t length = 0; length < file.length; length++) {
            bool between_chunks = i == 0 && length && strncmp((char *)file.data + length, "FLR", 3) == 0;
            assert_int_equal(
                convert_damaged((prof_buffer){file.data, length}, length, outputs[length % 4], false),
                between_chunks);
        }
    }
}

static void flip_every_byte(void **state)
{
    prepare();
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        prof_buffer file = load_file(paths[i]);
        uint8_t *bytes = file.data;
        for (size_t at = 0; at < file.length; at++) {
            uint8_t mask = at % 3 ? 0x81 : 0xFF;
            bytes[at] ^= mask;
            bool whole = convert_damaged(file, at, outputs[at % 4], at % 5 == 0);
            bytes[at] ^= mask;
            /* An archive has checksums. */
            assert_false(whole && i == 1);
        }
    }
}

/* With the checksums put right, the damage reaches the columns. */
static void flip_every_byte_inside_an_archive(void **state)
{
    prepare();
    prof_buffer file = load_file(paths[1]);
    uint8_t *block = (uint8_t *)file.data + PFZ_START_SIZE;
    for (struct block_head head; block_get_header(block, &head) && head.type != BLOCK_END;) {
        uint8_t *payload = block + BLOCK_HEADER_SIZE;
        for (size_t step = 0; step < 2 * (size_t)head.length; step++) {
            payload[step / 2] ^= 0x41;
            head.checksum = block_checksum(payload, head.length);
            block_put_header(&head, block);
            if (step % 2 == 0)
                convert_damaged(file, step / 2, outputs[step / 2 % 4], false);
        }
        block = payload + head.length;
    }
    assert_string_equal(all_events(buffer_input(file)), all_events(SHOP));
}

static void damage_is_named_leaves_no_file_and_can_be_salvaged(void **state)
{
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        prof_buffer file = load_file(paths[i]);
        char *second = i ? NULL : memmem((char *)file.data + 1, file.length - 1, "FLR", 3);
        memset(second ? second + 68 : (char *)file.data + file.length - 40, 0, 4);
        const char *input = save_file("damaged", file.data, file.length), *output = scratch_path("out/a.jfr");
        save_file("out/other", "", 0);
        struct run run = RUN("--events", "all", input, output);
        assert_int_equal(run.status, 1);
        assert_contains(run.messages, "damaged: byte ");
        assert_contains(run.messages, "--salvage keeps");
        assert_int_equal(count_entries(scratch_path("out")), 1);
        assert_contains(RUN("--events", "all", "--salvage", input, output).messages, "warning: ");
        assert_int_equal(count_lines(all_events(prof_input_path(output))), 6);
        remove(output);
    }
}

enum { NODE = FIRST_FREE, EVENT };

/* An event that refers to a chain of constants, each of whose fields refers to the next. */
static const char *chain(const char *fields, int length)
{
    struct chunk_builder *chunk = new_chunk();
    char text[100];
    declare(chunk, NODE, "a.Node", fields);
    snprintf(text, sizeof text, "first:%d*", NODE);
    declare(chunk, EVENT, "a.Event", text);
    add_event(chunk, EVENT, "1");
    char *entries = own(calloc((size_t)length, 20)), *end = entries;
    for (int key = 1; key <= length; key++) {
        end += sprintf(end, " %d", key);
        for (const char *field = fields; (field = strchr(field + 1, ':'));)
            end += sprintf(end, " %d", key + 1);
    }
    add_pool(chunk, NODE, length, entries + 1);
    prof_buffer file = join_chunks(chunk, NULL);
    return save_file("input", file.data, file.length);
}

static void constants_that_unfold_without_end(void **state)
{
    _Static_assert(NODE == 18, "the fields below name this type by its id");
    const char *cases[][2] = {{"left:18* right:18*", "--limit ratio="},
                              {"next:18*", "nested more than 1000 deep"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *input = chain(cases[i][0], i ? 2000 : 200);
        struct run run = measure(cases[i][0], (struct run){{"--events", "all", input, "-"}});
        assert_int_equal(run.status, 1);
        assert_contains(run.messages, cases[i][1]);
        /* A copy has each constant once, so it is not held to those limits. */
        prof_buffer archive = output_of(prof_input_path(input), OPTIONS(.events = "all", .format = "pfz"));
        prof_buffer cut = output_of(prof_input_path(input), OPTIONS(.events = "all", .format = "jfr"));
        assert_int_equal(output_of(buffer_input(archive), OPTIONS(.events = "all", .format = "jfr")).length,
                         cut.length);
    }
}

RUN_TESTS(TEST(cut_at_every_byte), TEST(flip_every_byte), TEST(flip_every_byte_inside_an_archive),
          TEST(damage_is_named_leaves_no_file_and_can_be_salvaged), TEST(constants_that_unfold_without_end))
