/* What the page shows is tested in a browser, by tests/interop/test_page.py. The SVG and the Firefox
 * Profiler's format have tests beside it. */
#include "support.h"

#define START INT64_C(1700000000000000000)

static const char *const formats[] = {"html", "svg", "firefox"};

static const char *page_of(const char *collapsed, const prof_options *options)
{
    return convert(text_input(collapsed), options).data;
}

/* The page without its data, which must be base64 and nothing else. */
static char *without_data(const char *page)
{
    char *copy = own(strdup(page)), *data = strstr(copy, "id=\"data\">");
    assert_non_null(data);
    data += strlen("id=\"data\">");
    char *end = data + strspn(data, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/");
    assert_memory_equal(data, "H4sI", 4);
    assert_memory_equal(end, "</script>", strlen("</script>"));
    memmove(data, end, strlen(end) + 1);
    return copy;
}

static void no_text_of_the_user_is_outside_the_data(void **state)
{
    const char *plain = page_of("main;work 1\n", OPTIONS(.format = "html"));
    const char *odd = page_of("main;blk\x01x 1\nmain;match\\ 1\n</script><!--;\"'caf\xe9 2\n",
                              OPTIONS(.format = "html", .title = "</title><script>", .highlight = "'\\"));
    assert_string_not_equal(plain, odd);
    assert_string_equal(without_data(plain), without_data(odd));
}

static prof_buffer page_without(const char *secret, const prof_options *options)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    char labels[64];
    snprintf(labels, sizeof labels, "pool=%s", secret);
    prof_sample hidden = {add_stack(profile, secret), add_labels(profile, labels), {1}};
    prof_sample shown = {add_stack(profile, "main;work"), 0, {99}};
    assert_int_equal(prof_add_sample(profile, prof_add_kind(profile, "cpu", NULL, 0), &shown, NULL), PROF_OK);
    size_t kind = prof_add_kind(profile, options->kinds ? "wall" : "cpu", NULL, 0);
    assert_int_equal(prof_add_sample(profile, kind, &hidden, NULL), PROF_OK);
    return convert(buffer_input(write_profile(profile, OPTIONS(.format = "pprof"))), options);
}

static void what_was_left_out_leaves_no_trace(void **state)
{
    for (size_t f = 0; f < sizeof formats / sizeof *formats; f++) {
        const prof_options *ways[] = {OPTIONS(.format = formats[f], .exclude = "secret.*"),
                                      OPTIONS(.format = formats[f], .kinds = "cpu"),
                                      OPTIONS(.format = formats[f], .include = "work")};
        for (size_t i = 0; i < 3; i++)
            assert_string_equal(page_without("secret", ways[i]).data,
                                page_without("secretAndMore", ways[i]).data);
    }
}

static void nothing_ends_the_script_early_or_loads_from_elsewhere(void **state)
{
    const char *page = without_data(page_of("main 1\n", OPTIONS(.format = "html")));
    size_t ends = 0;
    for (const char *at = page; (at = strcasestr(at, "</script")); at++)
        ends++;
    assert_int_equal(ends, 2);
    assert_null(strstr(page, "<!--"));
    assert_null(strstr(page, " src="));
    assert_contains(page, "default-src 'none'");
}

/* Stacks that follow a fixed call graph, as those of programs do. Some are truncated or empty. */
static prof_profile *random_profile(size_t samples)
{
    enum { FUNCTIONS = 500, DEEPEST = 70 };
    prof_profile *profile = own_profile(prof_profile_new(context));
    prof_id functions[FUNCTIONS], frames[DEEPEST];
    for (size_t i = 0; i < FUNCTIONS; i++) {
        char name[32];
        snprintf(name, sizeof name, "function%zu", i);
        functions[i] = prof_add_named_frame(profile, name);
    }
    size_t kinds[] = {prof_add_kind(profile, "cpu", "nanoseconds", 1000),
                      prof_add_kind(profile, "exception", NULL, 0)};
    prof_id labels[] = {0, add_labels(profile, "pool=a"), add_labels(profile, "pool=b,source=c")};
    uint64_t seed = 6;
    for (size_t i = 0; i < samples; i++) {
        size_t depth = random_below(&seed, DEEPEST), kind = i % 10 == 0;
        for (size_t level = 0, at = 0; level < depth;
             level++, at = (at * 7 + 1 + !random_below(&seed, 8)) % FUNCTIONS)
            frames[level] = functions[at];
        prof_sample sample = {prof_add_stack(profile, frames, depth, i % 7 == 0),
                              labels[i % 3],
                              {1, kind ? 0 : 1000},
                              kind ? 0 : START + (int64_t)random_below(&seed, 60000000000)};
        assert_int_equal(prof_add_sample(profile, kinds[kind], &sample, NULL), PROF_OK);
    }
    return profile;
}

static void the_page_is_small_and_the_same_on_any_threads(void **state)
{
    const prof_profile *profile = random_profile(40000);
    prof_buffer one = write_profile(profile, OPTIONS(.format = "html"));
    prof_context_set_threads(context, 4);
    prof_buffer several = write_profile(profile, OPTIONS(.format = "html"));
    assert_int_equal(one.length, several.length);
    assert_memory_equal(one.data, several.data, one.length);
    assert_true(one.length * 10 < write_profile(profile, OPTIONS(.format = "collapsed")).length);
}

static void reversed_stacks_take_no_more_room(void **state)
{
    const prof_profile *profile = random_profile(5000);
    size_t lengths[2];
    for (int reverse = 0; reverse < 2; reverse++) {
        const prof_options *options = OPTIONS(.format = "html", .roots = "pool", .reverse = reverse);
        prof_profile *viewed;
        assert_int_equal(prof_filter(profile, options, &viewed, NULL), PROF_OK);
        lengths[reverse] = write_profile(own_profile(viewed), options).length;
    }
    assert_true(lengths[1] < lengths[0] + lengths[0] / 20);
}

static void times_at_the_ends_of_their_range_are_taken(void **state)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    size_t cpu = prof_add_kind(profile, "cpu", NULL, 0);
    const int64_t times[] = {INT64_MAX, INT64_MIN, 1};
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(
            prof_add_sample(profile, cpu, &(prof_sample){add_stack(profile, "a"), 0, {1}, times[i]}, NULL),
            PROF_OK);
    assert_contains(without_data(write_profile(profile, OPTIONS(.format = "html")).data), "</html>");
    assert_contains(write_profile(profile, OPTIONS(.format = "firefox")).data, "\"weight\":[1,1,1]");
}

static void the_other_pictures_are_the_same_on_any_threads(void **state)
{
    const prof_profile *profile = random_profile(3000);
    for (size_t f = 1; f < sizeof formats / sizeof *formats; f++) {
        prof_context_set_threads(context, 1);
        const char *one = write_profile(profile, OPTIONS(.format = formats[f])).data;
        prof_context_set_threads(context, 4);
        assert_string_equal(one, write_profile(profile, OPTIONS(.format = formats[f])).data);
        assert_contains(one, "[truncated]");
    }
}

static void endpoints_are_the_same_whichever_other_labels_are_read(void **state)
{
    prof_input trouble = prof_input_path("tests/render/page/trouble.jfr.zst");
    prof_buffer all = convert(trouble, OPTIONS(.format = "pfz", .labels = "all"));
    const prof_options *by_endpoint = OPTIONS(.kinds = "io", .roots = "endpoint");
    assert_string_equal(collapse(buffer_input(all), by_endpoint), collapse(trouble, by_endpoint));
}

RUN_TESTS(TEST(endpoints_are_the_same_whichever_other_labels_are_read),
          TEST(the_other_pictures_are_the_same_on_any_threads), TEST(what_was_left_out_leaves_no_trace),
          TEST(no_text_of_the_user_is_outside_the_data),
          TEST(nothing_ends_the_script_early_or_loads_from_elsewhere),
          TEST(the_page_is_small_and_the_same_on_any_threads), TEST(reversed_stacks_take_no_more_room),
          TEST(times_at_the_ends_of_their_range_are_taken))
