#include "profiles.h"

#define assert_lacks(text, part) assert_null(strstr(text, part))
#define IDLE                                                                                                 \
    "java/lang/Thread.run;java/util/concurrent/ThreadPoolExecutor.runWorker;java/util/concurrent/"           \
    "ThreadPoolExecutor.getTask;java/util/concurrent/LinkedBlockingQueue.take;java/util/concurrent/locks/"   \
    "LockSupport.park"

static prof_profile *empty_profile(void)
{
    return own_profile(prof_profile_new(context));
}

/* The weight of the lines that hold the frame, or that end with it. */
static int64_t weight_in(const char *lines, const char *frame, bool as_leaf)
{
    int64_t sum = 0;
    char *rest = own(strdup(lines));
    for (char *line; *(line = strsep(&rest, "\n"));) {
        char *frames = strsep(&line, " ");
        bool found = false;
        while (frames)
            found |= strcmp(strsep(&frames, ";"), frame) == 0 && (!as_leaf || !frames);
        sum += found ? strtoll(line, NULL, 10) : 0;
    }
    return sum;
}

static void self_and_total_are_those_of_a_plain_count(void **state)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        uint64_t random = seed;
        const char *base = random_lines(&random, 40), *changed = random_lines(&random, 40);
        prof_ranking *top;
        assert_int_equal(prof_top(seed % 2 ? diff_of(base, changed) : profile_of(changed), NULL, &top, NULL),
                         PROF_OK);
        int64_t sum = 0;
        for (const prof_ranked *item = top->items; item < top->items + top->count; item++) {
            assert_int_equal(item->self, weight_in(changed, item->name, true));
            assert_int_equal(item->total, weight_in(changed, item->name, false));
            assert_int_equal(item->base_self, seed % 2 ? weight_in(base, item->name, true) : 0);
            assert_int_equal(item->base_total, seed % 2 ? weight_in(base, item->name, false) : 0);
            assert_true(seed % 2 || item == top->items || item[-1].self >= item->self);
            sum += item->self;
        }
        assert_int_equal(sum, top->whole);
        prof_ranking_free(top);
    }
}

static void a_small_report_reads_so(void **state)
{
    prof_profile *profile =
        add_lines(empty_profile(), "cpu", 1000000, "pool=worker",
                  "run;loop;parse;parse;copy 3000\nrun;loop;parse 1000\nrun;loop;write;copy 1000");
    add_lines(profile, "lock", 500, NULL, "run;loop 3");
    prof_set_time(profile, 1700000000000000000, 5000000000);
    assert_string_equal(TEXT_OF(profile, "top"),
                        "2023-11-14 22:13:20 UTC to 22:13:25 UTC, 5 s\n"
                        "\n"
                        "         count         total  kind\n"
                        "         5,000           5 s  cpu  (shown)\n"
                        "             3        1.5 us  lock\n"
                        "\n"
                        "Busiest thread pools\n"
                        "     total  share  pool\n"
                        "       5 s 100.0%  worker\n"
                        "\n"
                        "Top functions by self cpu\n"
                        "      self  share  total  function\n"
                        "       4 s  80.0%  80.0%  copy\n"
                        "       1 s  20.0%  80.0%  parse\n"
                        "\n"
                        "Top functions by total cpu; (+N) stands for N more frames that only pass through\n"
                        "     total  share   self  function\n"
                        "       5 s 100.0%      -  loop (+1)\n"
                        "       4 s  80.0%  80.0%  copy\n"
                        "       4 s  80.0%  20.0%  parse\n"
                        "       1 s  20.0%      -  write\n");
}

static void chains_fold_across_shared_helpers_and_recursion(void **state)
{
    const char *text = TEXT_OF(
        profile_of("a;glue;b;glue;even;odd;even;odd;x 30\na;glue;b;glue;even;odd;y 30\nz;glue;w 40"), "top");
    assert_contains(text, "60.0%      -  odd (+3)\n");
    assert_contains(text, "100.0%      -  glue\n");
    assert_lacks(text, "  even");
    assert_contains(TEXT_OF(profile_of("a;b;B$$Lambda.run;x 5\na;b;B$$Lambda.run;y 5"), "top"), "  b (+2)\n");
}

static void idle_threads_are_set_aside_in_a_wall_profile(void **state)
{
    prof_profile *wall = add_lines(empty_profile(), "wall", 1000000, "pool=p", IDLE " 900\nrun;work 100");
    const char *text = TEXT_OF(wall, "top");
    assert_contains(text, "have 90.0% of the wall time. What follows is of the other 100 ms");
    assert_contains(text, "100 ms 100.0%  90.0%  p\n");
    assert_lacks(text, "park");
    assert_contains(TEXT_OF(wall, "top", .keep_idle = true),
                    "90.0%  java/util/concurrent/locks/LockSupport.park");
    assert_contains(TEXT_OF(profile_of(IDLE " 9"), "top"), "LockSupport.park");
    assert_contains(TEXT_OF(add_lines(empty_profile(), "wall", 1, NULL, IDLE " 9"), "top"), "have 100.0% of");
}

static void a_view_does_not_turn_idle_threads_into_work(void **state)
{
    prof_options *options = OPTIONS(.format = "top", .as_kind = "wall", .depth = 1, .simple = true);
    const char *text = convert(text_input(IDLE " 900\nrun;work 100\n"), options).data;
    assert_contains(text, "have 90.0% of the wall time");
    assert_contains(text, "100.0%  work\n");
}

static void a_pattern_has_callers_and_callees(void **state)
{
    prof_profile *profile =
        profile_of("a;map.get;map.hash;key 30\nb;map.get;key;map.get;key 20\nb;map.put 10\nc 40");
    const char *text = TEXT_OF(profile, "top", .peek = "map\\..*");
    assert_contains(text, "3 matching functions: 60.0% of cpu in total, 10.0% self\n");
    assert_contains(text, "caller\n        30  30.0%  a\n        30  30.0%  b\n        20  20.0%  key\n\n");
    assert_contains(text, "callee\n        50  50.0%  key\n\n");
    prof_error error;
    prof_buffer buffer;
    assert_int_equal(
        prof_write(profile, prof_output_memory(&buffer), OPTIONS(.format = "top", .peek = "map"), &error),
        PROF_ERR_EMPTY);
    assert_contains(error.message, "matches no function");
}

static void it_says_how_far_to_trust_the_profile(void **state)
{
    prof_profile *profile = profile_of("a;stale_jmethodID;b;stale_jmethodID 36\n[unknown_Java] 4\n 6\na 34");
    prof_id frame = prof_add_named_frame(profile, "a");
    prof_add_sample(profile, 0,
                    &(prof_sample){.stack = prof_add_stack(profile, &frame, 1, true), .values = {20}}, NULL);
    prof_add_comment(profile, "12 samples were lost");
    const char *text = TEXT_OF(profile, "top");
    assert_contains(text, "- Truncated stacks: 20.0% of cpu. ");
    assert_contains(text, "unknown frame: 10.0% of cpu. ");
    assert_contains(text, "stale method: 36.0% of cpu. ");
    assert_contains(text, "- 12 samples were lost\n");
    assert_contains(text, "a share of 10% by 9 points");
    assert_contains(TEXT_OF(profile, "json"), "\"truncated\": 20, \"unknown\": 10, \"stale\": 36}");
}

static void lines_fit_and_names_stay_text(void **state)
{
    prof_profile *profile =
        profile_of("org/example/some/rather/deep/folder/Class.method 9\n"
                   "a\033[2J\xC2\x9B\"\\\a 5\n"
                   "std::vector<std::basic_string<char, std::char_traits<char>>>::push_back 3");
    prof_add_comment(profile, "\033]0;title\a");
    const char *text = TEXT_OF(profile, "top", .width = 60);
    assert_contains(text, "  o/e/s/r/d/f/Class.method\n");
    assert_contains(text, "  std::vector<s\xE2\x80\xA6"
                          "s<char>>>::push_back\n");
    for (size_t column = 0; *text; text++) {
        column = *text == '\n' ? 0 : column + ((*text & 0xC0) != 0x80);
        assert_in_range(column, 0, 60);
        assert_true(*text == '\n' || ((uint8_t)*text >= ' ' && (uint8_t)*text != 0x9B));
    }
    assert_contains(TEXT_OF(profile, "top", .color = true), "\033[1mTop functions");
    assert_contains(TEXT_OF(profile, "json"), "\"a\\u001b[2J\\u009b\\\"\\\\\\u0007\"");
}

/* Executors that draw from one mix of functions, with `planted` more samples of another in the second. */
static prof_profile *executors(uint64_t seed, int count, int planted)
{
    prof_profile *profile = empty_profile();
    for (int executor = 1; executor <= count; executor++) {
        char labels[40], lines[1000], *end = lines;
        int counts[10] = {0};
        for (int i = 0; i < 1000; i++)
            counts[random_below(&seed, random_below(&seed, 10) + 1)]++;
        for (int i = 0; i < 10; i++)
            end += sprintf(end, "task;f%d %d\n", i, counts[i]);
        sprintf(end, IDLE " %d\ntask;planted %d", 20000 * executor, executor == 2 ? planted : 0);
        sprintf(labels, "source=exec-%d", executor);
        add_lines(profile, "wall", 10000000, labels, lines);
    }
    return profile;
}

static void only_a_source_unlike_the_rest_is_pointed_out(void **state)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        int count = 3 + (int)seed % 6;
        const char *text = TEXT_OF(executors(seed, count, 0), "top");
        assert_contains(text, "No source stands out");
        text = TEXT_OF(executors(seed, count, 250), "top");
        assert_contains(
            text,
            "- One source, exec-2, is unlike the rest: planted has 20.0% of it, and 0.0% of the median");
        assert_lacks(strstr(text, "unlike the rest:") + 1, "unlike the rest:");
        assert_contains(text, "  20.0%      -      -");
    }
    assert_lacks(TEXT_OF(executors(0, 2, 900), "top"), "unlike");
}

static void a_source_with_more_of_the_same_work_is_pointed_out(void **state)
{
    prof_profile *profile = add_lines(empty_profile(), "cpu", 0, "source=a", "f 500\ng 500");
    add_lines(profile, "cpu", 0, "source=b", "f 1500\ng 1500");
    add_lines(profile, "cpu", 0, "source=c", "f 490\ng 500");
    assert_contains(TEXT_OF(profile, "top"), "b, is unlike the rest: it weighs 3 times as much");
}

static void add_method(prof_profile *profile, const char *name, const char *signature, int64_t count)
{
    prof_function function = {.name = prof_add_string(profile, name, strlen(name)),
                              .signature = prof_add_string(profile, signature, strlen(signature))};
    prof_id frame = prof_add_frame(profile, &(prof_frame){.function = prof_add_function(profile, &function)});
    prof_sample sample = {.stack = prof_add_stack(profile, &frame, 1, false), .values = {count}};
    assert_int_equal(prof_add_sample(profile, prof_add_kind(profile, "cpu", NULL, 0), &sample, NULL),
                     PROF_OK);
}

static void the_hot_set_becomes_baseline_rules(void **state)
{
    prof_profile *profile = empty_profile();
    add_method(profile, "com.app.Feed.load", "(ILjava/lang/String;)V", 40);
    add_method(profile, "com/app/Feed$1.<init>", "([[J)[La/B;", 20);
    add_method(profile, "memcpy", "()L;", 12);
    add_method(profile, "a/B$$Lambda.0x0123.run", "()V", 11);
    add_method(profile, "a/B.c(La/D|)Z", "", 9);
    add_method(profile, "com.app.Feed.load", "()V", 8);
    assert_string_equal(TEXT_OF(profile, "baseline"), "HLcom/app/Feed;->load(ILjava/lang/String;)V\n"
                                                      "HLcom/app/Feed$1;-><init>([[J)[La/B;\n"
                                                      "HLa/B;->c(La/D;)Z\n");
    assert_contains(warnings, "no rule for 2 of the 5 hot functions, such as 'memcpy");
    prof_error error;
    prof_buffer buffer;
    assert_int_equal(
        prof_write(profile_of("a/B.c 1"), prof_output_memory(&buffer), OPTIONS(.format = "baseline"), &error),
        PROF_ERR_UNSUPPORTED);
    assert_contains(error.message, "need Java methods with descriptors");
}

static void running_out_of_memory_is_an_error(void **state)
{
    prof_profile *profiles[] = {executors(1, 3, 300),
                                diff_of("task;a;b 900\ntask;c 90", "task;a;b 90\ntask;c 900")};
    static const char *const formats[] = {"top", "json", "baseline", "collapsed", "markdown"};
    for (size_t i = 0; i < 10; i++) {
        prof_options *options = OPTIONS(.format = formats[i / 2], .peek = "task", .top_k = 80, .depth = 2);
        prof_status status = PROF_ERR_LIMIT;
        for (uint64_t limit = 0; status == PROF_ERR_LIMIT || status == PROF_ERR_MEMORY;
             limit += 256 + limit / 200) {
            prof_buffer buffer = {0};
            prof_context_set_limit(context, PROF_LIMIT_MEMORY, limit);
            status = prof_write(profiles[i % 2], prof_output_memory(&buffer), options, NULL);
            free(buffer.data);
        }
        assert_int_equal(status, i / 2 == 2 ? PROF_ERR_UNSUPPORTED : PROF_OK);
    }
}

RUN_TESTS(TEST(self_and_total_are_those_of_a_plain_count), TEST(a_small_report_reads_so),
          TEST(chains_fold_across_shared_helpers_and_recursion),
          TEST(idle_threads_are_set_aside_in_a_wall_profile),
          TEST(a_view_does_not_turn_idle_threads_into_work), TEST(a_pattern_has_callers_and_callees),
          TEST(it_says_how_far_to_trust_the_profile), TEST(lines_fit_and_names_stay_text),
          TEST(only_a_source_unlike_the_rest_is_pointed_out),
          TEST(a_source_with_more_of_the_same_work_is_pointed_out), TEST(the_hot_set_becomes_baseline_rules),
          TEST(running_out_of_memory_is_an_error))
