/* Who owns what in Arrow's streams. tests/python holds the values to what pyarrow, Polars and DuckDB see. */
#include "profformat_arrow.h"
#include "support.h"

#define RECORDING "examples/recording.jfr"

enum sort { SAMPLES, STACKS, RANKING, EVENTS, TYPES, SORTS };

static prof_status make_table(prof_context *own_context, const prof_profile *profile, enum sort sort,
                              prof_table **table)
{
    prof_input input = prof_input_path(RECORDING);
    prof_ranking *ranking;
    prof_status status;
    *table = NULL;
    switch (sort) {
    case SAMPLES:
        return prof_table_of_samples(profile, table, NULL);
    case STACKS:
        return prof_table_of_stacks(profile, table, NULL);
    case RANKING:
        status = prof_top(profile, NULL, &ranking, NULL);
        status = status == PROF_OK ? prof_table_of_ranking(profile, NULL, ranking, table, NULL) : status;
        prof_ranking_free(ranking);
        return status;
    default:
        return prof_table_of_events(own_context, &input, 1,
                                    OPTIONS(.events = sort == EVENTS ? "jdk.ExecutionSample" : NULL), table,
                                    NULL);
    }
}

static prof_profile *read_recording(prof_context *own_context)
{
    prof_input input = prof_input_path(RECORDING);
    prof_profile *profile;
    assert_int_equal(prof_read(own_context, &input, 1, NULL, &profile, NULL), PROF_OK);
    return profile;
}

/* Under a sanitizer, this also shows that nothing leaks or is freed twice. */
static void everything_can_be_released_in_any_order(void **state)
{
    for (uint64_t seed = 0; seed < 60; seed++) {
        prof_context *own_context = prof_context_new();
        prof_profile *profile = read_recording(own_context);
        prof_table *table;
        struct ArrowArrayStream stream;
        struct ArrowSchema schema;
        struct ArrowArray array, end;
        assert_int_equal(make_table(own_context, profile, seed % SORTS, &table), PROF_OK);
        assert_true(prof_table_stream(table, &stream));
        assert_int_equal(stream.get_schema(&stream, &schema), 0);
        assert_int_equal(stream.get_next(&stream, &array), 0);
        assert_int_equal(stream.get_next(&stream, &end), 0);
        assert_null(end.release);
        assert_true(array.length > 0 && array.length == (int64_t)prof_table_rows(table));
        assert_int_equal(array.n_children, schema.n_children);
        assert_string_equal(schema.children[1]->name, prof_table_column(table, 1, NULL));

        /* A consumer may keep one column, and release the rest. */
        struct ArrowArray column = *array.children[1];
        array.children[1]->release = NULL;
        uint8_t first_byte = *(const uint8_t *)column.buffers[1];

        uint64_t random = seed;
        for (unsigned done = 0; done != 127;) {
            uint64_t step = random_below(&random, 7);
            if (done & 1u << step)
                continue;
            done |= 1u << step;
            if (step == 0)
                prof_context_free(own_context);
            else if (step == 1)
                prof_profile_free(profile);
            else if (step == 2)
                prof_table_free(table);
            else if (step == 3)
                stream.release(&stream);
            else if (step == 4)
                schema.release(&schema);
            else if (step == 5 && array.release)
                array.release(&array);
            else if (step == 6 && column.release)
                column.release(&column);
            if (column.release)
                assert_int_equal(*(const uint8_t *)column.buffers[1], first_byte);
        }
        assert_true(!stream.release && !schema.release && !array.release && !column.release);
    }
}

static void the_memory_limit_gives_an_error_and_no_table(void **state)
{
    const prof_profile *profile = own_profile(read_recording(context));
    for (enum sort sort = 0; sort < SORTS; sort++) {
        prof_table *table = NULL;
        for (uint64_t limit = 1 << 12; !table; limit += limit / 128) {
            prof_context_set_limit(context, PROF_LIMIT_MEMORY, limit);
            prof_status status = make_table(context, profile, sort, &table);
            assert_int_equal(status, table ? PROF_OK : PROF_ERR_LIMIT);
        }
        prof_table_free(table);
    }
}

static bool cancel(void *user, prof_stage stage, uint64_t done, uint64_t total)
{
    return false;
}

static void making_a_table_can_be_cancelled(void **state)
{
    const prof_profile *profile = own_profile(read_recording(context));
    prof_table *table;
    prof_context_on_progress(context, cancel, NULL);
    assert_int_equal(make_table(context, profile, SAMPLES, &table), PROF_ERR_CANCELLED);
    assert_int_equal(make_table(context, profile, STACKS, &table), PROF_ERR_CANCELLED);
    assert_int_equal(make_table(context, profile, EVENTS, &table), PROF_ERR_CANCELLED);
    assert_null(table);
}

RUN_TESTS(TEST(everything_can_be_released_in_any_order), TEST(the_memory_limit_gives_an_error_and_no_table),
          TEST(making_a_table_can_be_cancelled))
