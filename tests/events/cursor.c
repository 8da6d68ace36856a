/* The event cursor, through the public calls. */
#include "shop.h"

#include "core/context.h"

static prof_events *events;

static void open_events(prof_input input, const prof_options *options)
{
    static prof_input borrowed;
    borrowed = input;
    assert_int_equal(prof_events_open(context, &borrowed, 1, options, &events, NULL), PROF_OK);
}

static prof_value next_event(void)
{
    prof_value event;
    assert_true(prof_events_next(events, &event));
    return event;
}

static size_t count_and_close(void)
{
    size_t count = 0;
    for (prof_value event; prof_events_next(events, &event);)
        count++;
    assert_int_equal(prof_events_close(events, NULL), PROF_OK);
    return count;
}

static size_t count_events(const prof_options *options)
{
    open_events(SHOP, options);
    return count_and_close();
}

static prof_value field(prof_value value, const char *path, prof_sort sort)
{
    prof_value found = prof_value_field(events, &value, path);
    assert_non_null(found.type);
    assert_int_equal(found.sort, sort);
    return found;
}

static const char *text(prof_value value)
{
    return prof_value_text(events, &value, NULL);
}

static void types_have_fields_labels_and_units(void **state)
{
    open_events(SHOP, OPTIONS(.events = "shop.*"));
    const prof_type *order = next_event().type;
    assert_string_equal(order->name, "shop.Order");
    assert_ptr_equal(prof_events_type(events, 0), order);
    assert_string_equal(prof_events_type(events, 1)->name, "shop.Odd");
    assert_null(prof_events_type(events, 2));
    char fields[400] = "";
    for (const prof_field *at = order->fields; at < order->fields + order->field_count; at++)
        snprintf(fields + strlen(fields), 60, "%s:%s:%s ", at->name, at->label, at->unit);
    assert_string_equal(fields,
                        "startTime::nanoseconds duration::nanoseconds eventThread:: stackTrace:: type:: "
                        "price:Price: share::fraction box:: wait::nanoseconds ");
    assert_string_equal(order->fields[7].type->fields[1].unit, "bytes");
    assert_int_equal(count_and_close(), 3);
}

static void numbers_and_times(void **state)
{
    open_events(SHOP, OPTIONS(.events = "Order"));
    prof_value order = next_event();
    assert_int_equal(field(order, "startTime", PROF_SORT_TIME).integer, SHOP_START + 200000000);
    assert_int_equal(field(order, "duration", PROF_SORT_DURATION).integer, 1500000);
    assert_int_equal(field(order, "wait", PROF_SORT_DURATION).integer, 5000000);
    assert_int_equal(field(order, "box.width", PROF_SORT_INTEGER).integer, -3);
    assert_true(field(order, "share", PROF_SORT_REAL).real == 0.1f);
    assert_null(prof_value_field(events, &order, "box.height").type);
    order = next_event();
    field(order, "wait", PROF_SORT_NULL);
    field(order, "stackTrace.truncated", PROF_SORT_NULL);
    assert_int_equal(prof_events_chunk(events), 1);
    assert_int_equal(field(next_event(), "wait", PROF_SORT_DURATION).integer, INT64_MAX);
    assert_int_equal(prof_events_chunk(events), 2);
    assert_int_equal(count_and_close(), 0);
}

static void threads_and_stacks_are_resolved(void **state)
{
    open_events(SHOP, OPTIONS(.events = "Order"));
    prof_value order = next_event(), frames = field(order, "stackTrace.frames", PROF_SORT_ARRAY), parts[3];
    assert_string_equal(text(field(order, "eventThread.group.parent.name", PROF_SORT_TEXT)), "system");
    assert_string_equal(text(field(order, "stackTrace", PROF_SORT_STRUCT)), "shop.Cart.main;shop.Cart.total");
    assert_int_equal(prof_value_parts(events, &frames, parts, 1), 1);
    assert_int_equal(prof_value_parts(events, &frames, parts, 3), 2);
    assert_int_equal(field(parts[0], "lineNumber", PROF_SORT_INTEGER).integer, 20);
    assert_string_equal(text(field(parts[0], "method.type.name", PROF_SORT_TEXT)), "shop/Cart");
    assert_string_equal(text(field(parts[1], "type", PROF_SORT_TEXT)), "Interpreted");
    assert_ptr_equal(field(parts[0], "method.type", PROF_SORT_STRUCT).place,
                     field(parts[1], "method.type", PROF_SORT_STRUCT).place);
    assert_string_equal(text(field(next_event(), "eventThread", PROF_SORT_STRUCT)), "#31");
    count_and_close();
}

static void strings_in_every_encoding(void **state)
{
    open_events(SHOP, OPTIONS(.events = "Odd"));
    prof_value odd = next_event(), notes = field(odd, "notes", PROF_SORT_ARRAY), parts[6];
    assert_int_equal(prof_value_parts(events, &notes, parts, 6), 6);
    const char *expected[] = {"", "", "pooled", "🔥", "é", ""};
    for (size_t i = 0, length; i < 6; i++) {
        assert_int_equal(parts[i].sort, i ? PROF_SORT_TEXT : PROF_SORT_NULL);
        assert_string_equal(prof_value_text(events, &parts[i], &length), expected[i]);
        assert_int_equal(length, i == 5 ? 1 : strlen(expected[i]));
    }
    assert_string_equal(text(field(odd, "huge", PROF_SORT_UNSIGNED)), "18446744073709551615");
    assert_string_equal(text(field(odd, "link.next.next.name", PROF_SORT_TEXT)), "first");
    count_and_close();
}

static void types_are_chosen_by_names_and_globs(void **state)
{
    assert_int_equal(count_events(OPTIONS(.keep_secrets = true)), 38);
    assert_int_equal(count_events(NULL), 37);
    assert_int_equal(count_events(OPTIONS(.events = "Order,jdk.Exec*")), 34);
    assert_int_equal(count_events(OPTIONS(.events = "-jdk.*")), 4);
    assert_int_equal(count_events(OPTIONS(.events = "shop.O??,Order,-Order")), 1);
    assert_string_equal(warnings, "");
    assert_int_equal(count_events(OPTIONS(.events = "Odd,Oder")), 1);
    assert_contains(warnings, "no event type matches Oder");
    assert_contains(refusal_of(SHOP, OPTIONS(.events = "Oder", .format = "jsonl"), PROF_ERR_EMPTY), "Oder");
}

static void a_window_takes_the_events_that_reach_into_it(void **state)
{
    assert_int_equal(count_events(OPTIONS(.events = "Order", .from = "1s", .to = "1.5s")), 1);
    assert_int_equal(count_events(OPTIONS(.events = "Order", .from = "1.2s", .to = "1.5s")), 0);
    assert_int_equal(count_events(OPTIONS(.events = "Order", .from = "-500ms")), 1);
    assert_int_equal(count_events(OPTIONS(.events = "Order", .to = "2023-11-14T22:13:20.5Z")), 1);
}

static void conditions_take_fields_and_paths(void **state)
{
    assert_int_equal(count_events(OPTIONS(.where = (const char *[]){"thread=main", NULL})), 33);
    assert_int_equal(count_events(OPTIONS(.where = (const char *[]){"box.size=2048", "type=pool.*", NULL})),
                     1);
    /* Or a secret could be guessed letter by letter. */
    assert_int_equal(count_events(OPTIONS(.where = (const char *[]){"jvmArguments=.*canary.*", NULL})), 0);
    const prof_options *mistyped =
        OPTIONS(.events = "all", .format = "jsonl", .where = (const char *[]){"prize=2.0", NULL});
    assert_contains(refusal_of(SHOP, mistyped, PROF_ERR_EMPTY), "has a field 'prize'");
}

static void a_cursor_can_be_closed_early_and_outlive_its_context(void **state)
{
    prof_context *brief = prof_context_new();
    prof_context_set_threads(brief, 3);
    prof_input input = prof_input_path("tests/data/jfr/asprof-multichunk.jfr.zst");
    assert_int_equal(prof_events_open(brief, &input, 1, NULL, &events, NULL), PROF_OK);
    prof_context_free(brief);
    assert_true(field(next_event(), "startTime", PROF_SORT_TIME).integer > SHOP_START);
    assert_int_equal(prof_events_close(events, NULL), PROF_OK);
}

/* Each copy is moved by a day, so that it counts. */
static void memory_follows_a_chunk_and_not_the_file(void **state)
{
    enum { COPIES = 300, START_AT = 32 };
    prof_buffer shop = load_file(SHOP_PATH);
    uint8_t *file = own(malloc(COPIES * shop.length));
    size_t first_size = ((uint8_t *)shop.data)[14] << 8 | ((uint8_t *)shop.data)[15], early = 0, count = 0;
    for (size_t i = 0; i < COPIES; i++) {
        uint8_t *copy = memcpy(file + i * first_size, shop.data, first_size);
        memcpy(copy + START_AT, &(uint64_t){htobe64(SHOP_START + i * 86400000000000)}, sizeof(uint64_t));
    }
    open_events(prof_input_memory(file, COPIES * first_size), OPTIONS(.events = "Odd"));
    for (prof_value event; prof_events_next(events, &event); count++) {
        text(event);
        early = count == 5 ? context->memory_used : early;
        assert_true(count < 5 || context->memory_used < early + 200 * count);
    }
    assert_int_equal(count + count_and_close(), COPIES);
}

static void what_has_no_events_is_refused(void **state)
{
    const prof_options *options = OPTIONS(.events = "all", .format = "jsonl");
    assert_contains(refusal_of(text_input("a;b 1\n"), options, PROF_ERR_UNSUPPORTED), "has only samples");
    assert_contains(refusal_of(prof_input_path("tests/data/pfz/version1.pfz"), options, PROF_ERR_UNSUPPORTED),
                    "has only samples");
    assert_contains(refusal_of(SHOP, OPTIONS(.events = "all", .format = "pprof"), PROF_ERR_USAGE),
                    "events can be written as");
    assert_contains(
        refusal_of(SHOP, OPTIONS(.events = "all", .format = "jfr", .exclude = "x"), PROF_ERR_USAGE),
        "`exclude` is for samples");
}

RUN_TESTS(TEST(types_have_fields_labels_and_units), TEST(numbers_and_times),
          TEST(threads_and_stacks_are_resolved), TEST(strings_in_every_encoding),
          TEST(types_are_chosen_by_names_and_globs), TEST(a_window_takes_the_events_that_reach_into_it),
          TEST(conditions_take_fields_and_paths), TEST(a_cursor_can_be_closed_early_and_outlive_its_context),
          TEST(memory_follows_a_chunk_and_not_the_file), TEST(what_has_no_events_is_refused))
