/* Views work run by run. These tests hold them to the plain way, frame by frame, and to a cost that is
 * linear. */
#include <time.h>

#include "model/model.h"
#include "support.h"

enum { DEEPEST = 70, STACKS = 25, CHAIN = 60000 };

/* Each frame is one letter. */
static void show_plainly(const char *stack, char root, const prof_options *options, char *line)
{
    char shown[DEEPEST + 2];
    size_t count = 0, skip = options->skip;
    const char *start = options->focus ? strchr(stack, *options->focus) : stack;
    *line = '\0';
    if (!start)
        return;
    if (options->roots && !skip)
        line += sprintf(line, "%c;", root);
    skip -= options->roots && skip;
    for (; *start; start++)
        if (!(options->hide && strchr(options->hide + 1, *start)))
            shown[count++] = *start;
    size_t first =
        MAX(MIN(skip, count), options->depth && count > options->depth ? count - options->depth : 0);
    for (size_t i = first; i < count; i++)
        line += sprintf(line, "%c;", shown[options->reverse ? count - 1 - (i - first) : i]);
    memcpy(line - (first < count || (options->roots && !options->skip)), " 1\n", sizeof " 1\n");
}

static void each_view_equals_the_plain_way(void **state)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        uint64_t random = seed;
        prof_options options = PROF_OPTIONS_INIT;
        options.skip = random_below(&random, 2) ? (uint32_t)random_below(&random, 40) : 0;
        options.depth = random_below(&random, 2) ? (uint32_t)random_below(&random, 40) : 0;
        options.reverse = !random_below(&random, 3);
        options.focus = random_below(&random, 3) ? NULL : "e";
        options.hide = (const char *[]){NULL, "[b]", "[abcd]"}[random_below(&random, 3)];
        options.roots = random_below(&random, 2) ? "thread" : NULL;

        prof_profile *profile = own_profile(prof_profile_new(context));
        char stack[DEEPEST + 1] = "e", expected[STACKS * (2 * DEEPEST + 8)] = "";
        for (int i = 0; i < STACKS; i++) {
            /* It shares some of its root end with the one before. */
            size_t depth = i ? 1 + random_below(&random, DEEPEST) : 1;
            for (size_t at = i ? random_below(&random, strlen(stack) + 1) : 1; at < depth; at++)
                stack[at] = "aaabbbcccddde"[random_below(&random, 13)];
            stack[depth] = '\0';
            prof_id frames[DEEPEST];
            for (size_t at = 0; at < depth; at++)
                frames[at] = prof_add_named_frame(profile, (char[]){stack[at], '\0'});
            prof_sample sample = {prof_add_stack(profile, frames, depth, false),
                                  add_labels(profile, i % 2 ? "thread=x" : "thread=y"),
                                  {1}};
            prof_add_sample(profile, prof_add_kind(profile, "cpu", NULL, 0), &sample, NULL);
            show_plainly(stack, i % 2 ? 'x' : 'y', &options, strchr(expected, '\0'));
        }
        prof_input input = buffer_input(write_profile(profile, OPTIONS(.format = "pfz")));
        assert_string_equal(collapse(input, &options),
                            collapse(text_input(expected), OPTIONS(.input_format = "collapsed")));
    }
}

/* One chain of calls, with a sample at every depth. */
static prof_profile *deep_chain(void)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    size_t kind = prof_add_kind(profile, "cpu", NULL, 0);
    prof_sample sample = {.labels = add_labels(profile, "thread=main"), .values = {1}};
    for (int depth = 0; depth < CHAIN; depth++) {
        char name[16];
        snprintf(name, sizeof name, "f%d", depth);
        sample.stack = stacks_add_leaf(&profile->job, &profile->stacks, sample.stack,
                                       prof_add_named_frame(profile, name));
        prof_add_sample(profile, kind, &sample, NULL);
    }
    return profile;
}

static double seconds_to_filter(const prof_profile *profile, const prof_options *options,
                                prof_status expected)
{
    prof_profile *filtered;
    clock_t start = clock();
    assert_int_equal(prof_filter(profile, options, &filtered, NULL), expected);
    prof_profile_free(filtered);
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

/* Spelling out each stack would take a thousand times as long as a plain copy. */
static void views_of_a_deep_chain_cost_about_a_copy(void **state)
{
    const prof_profile *chain = deep_chain();
    const prof_options *views[] = {
        OPTIONS(.skip = 1),      OPTIONS(.hide = "f1.*"),
        OPTIONS(.focus = "f7"),  OPTIONS(.roots = "thread"),
        OPTIONS(.depth = 5),     OPTIONS(.depth = 5, .hide = "f.{2,}", .reverse = true),
        OPTIONS(.include = "f9")};
    double allowed = 30 * seconds_to_filter(chain, NULL, PROF_OK) + 0.1;
    for (size_t i = 0; i < COUNT_OF(views); i++)
        assert_true(seconds_to_filter(chain, views[i], PROF_OK) < allowed);
    /* Turned over, no two of its stacks share a frame: there would be 1.8 billion. */
    assert_true(seconds_to_filter(chain, OPTIONS(.reverse = true), PROF_ERR_LIMIT) < allowed);
}

static void the_empty_stack_is_matched_by_its_name(void **state)
{
    prof_input input = text_input("a;b 1\n 5\n");
    assert_string_equal(collapse(input, OPTIONS(.exclude = "\\[no_stack\\]")), "a;b 1\n");
    assert_string_equal(collapse(input, OPTIONS(.include = ".no_stack.")), "[no_stack] 5\n");
    assert_string_equal(collapse(input, OPTIONS(.focus = ".no_stack.")), "[no_stack] 5\n");
}

static void only_java_names_lose_their_packages(void **state)
{
    const char *others[] = {"inflate_fast.part.0",
                            "foo.cold",
                            "libc.so.6",
                            "runtime.gcBgMarkWorker.func1",
                            "net/http.HandlerFunc.ServeHTTP",
                            "github.com/a/b.(*T).Run",
                            "encoding/json.Marshal",
                            "main.Server.Run",
                            "main.Serve.func1",
                            "std::vector<a.B>::at",
                            "/usr/lib/Foo.so",
                            "run (app/Main.py)",
                            "src/components/Header.js:12"};
    const char *java[][2] = {{"java/util/Map.get", "Map.get"},
                             {"java.util.Map$Entry.<init>", "Map$Entry.<init>"},
                             {"scala/math/package$.max", "package$.max"},
                             {"a.B$$Lambda$1+0x0007f/123.run", "B$$Lambda$1+0x0007f/123.run"}};
    char line[100], expected[100];
    for (size_t i = 0; i < COUNT_OF(others) + COUNT_OF(java); i++) {
        snprintf(line, sizeof line, "m;%s 1\n", i < COUNT_OF(java) ? java[i][0] : others[i - COUNT_OF(java)]);
        snprintf(expected, sizeof expected, "m;%s 1\n",
                 i < COUNT_OF(java) ? java[i][1] : others[i - COUNT_OF(java)]);
        assert_string_equal(collapse(text_input(line), OPTIONS(.simple = true)), expected);
    }
}

static void a_java_method_has_one_name_in_a_merge_and_a_comparison(void **state)
{
    prof_input inputs[] = {text_input("java/lang/Thread.run;a/B.c 1\n"),
                           text_input("java.lang.Thread.run;a.B.c 2\n")};
    const prof_options *options = OPTIONS(.format = "collapsed");
    prof_profile *profile;
    assert_int_equal(prof_read(context, inputs, 2, options, &profile, NULL), PROF_OK);
    assert_string_equal(write_profile(own_profile(profile), options).data, "java.lang.Thread.run;a.B.c 3\n");
    assert_int_equal(prof_read_diff(context, inputs, 1, 2, options, &profile, NULL), PROF_OK);
    assert_string_equal(write_profile(own_profile(profile), options).data,
                        "java.lang.Thread.run;a.B.c 2 2\n");
}

RUN_TESTS(TEST(each_view_equals_the_plain_way), TEST(views_of_a_deep_chain_cost_about_a_copy),
          TEST(the_empty_stack_is_matched_by_its_name), TEST(only_java_names_lose_their_packages),
          TEST(a_java_method_has_one_name_in_a_merge_and_a_comparison))
