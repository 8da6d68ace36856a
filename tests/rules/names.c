#include "support.h"

struct spelling {
    const char *recorded, *stable;
};

static const char *stable_name(const char *key, const char *recorded, const char *wanted_key)
{
    prof_profile *profile = own_profile(prof_profile_new(context)), *stable;
    prof_label label = {.key = prof_add_string(profile, key, strlen(key)),
                        .text = prof_add_string(profile, recorded, strlen(recorded))};
    prof_id frame = prof_add_named_frame(profile, *key ? "f" : recorded);
    prof_sample sample = {
        prof_add_stack(profile, &frame, 1, false), *key ? prof_add_labels(profile, &label, 1) : 0, {1}};
    prof_add_sample(profile, prof_add_kind(profile, "cpu", NULL, 0), &sample, NULL);
    assert_int_equal(
        prof_filter(profile, OPTIONS(.names = PROF_NAMES_STABLE, .labels = wanted_key), &stable, NULL),
        PROF_OK);
    prof_get_rows(own_profile(stable), 0, 0, 1, &sample.stack, &sample.labels, NULL, NULL);
    prof_get_stack(stable, sample.stack, &frame, 1);
    prof_get_labels(stable, sample.labels, &label, 1);
    return prof_get_string(
        stable, *key ? label.text : prof_get_function(stable, prof_get_frame(stable, frame).function).name,
        NULL);
}

static void check(const char *key, const char *wanted_key, const struct spelling *spellings)
{
    for (; spellings->recorded; spellings++) {
        const char *expected = spellings->stable ? spellings->stable : spellings->recorded;
        assert_string_equal(stable_name(key, spellings->recorded, wanted_key), expected);
        assert_string_equal(stable_name(key, expected, wanted_key), expected);
    }
}

static void every_spelling_of_a_lambda_is_one_name(void **state)
{
    static const char *const classes[] = {"p.q.C$$Lambda$14/605293351",
                                          "p/q/C$$Lambda$14/605293351",
                                          "p.q.C$$Lambda$14+0x0000000800c01200/1234567",
                                          "p/q/C$$Lambda$14.0x0000000800c01200",
                                          "p/q/C$$Lambda$14+0x0000000800c01200",
                                          "p.q.C$$Lambda+0x00007f3a10004a00/99",
                                          "p/q/C$$Lambda.0x00007f3a10004a00",
                                          "p.q.C$$Lambda/0x00007f3a10004a00",
                                          "p.q.C$$Lambda/0x800000012",
                                          "p/q/C$$Lambda$14/0x0000000800c01200",
                                          "p/q/C$$Lambda$7.605293351",
                                          "p/q/C$$Lambda$7",
                                          "p.q.C$$Lambda0/0x0",
                                          "p.q.C$$Lambda$0/0"};
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++) {
        char name[100];
        snprintf(name, sizeof name, "%s.add", classes[i]);
        assert_string_equal(stable_name("", name, NULL), "p/q/C$$Lambda.add");
        snprintf(name, sizeof name, "%s[]", classes[i]);
        for (char *slash; (slash = strchr(name, '/'));)
            *slash = '.';
        assert_string_equal(stable_name("class", name, NULL), "p.q.C$$Lambda[]");
    }
}

static void generated_classes_lose_their_numbers(void **state)
{
    check(
        "", NULL,
        (const struct spelling[]){
            {"java.lang.invoke.LambdaForm$MH/0x00007f3a10004a00.invoke",
             "java/lang/invoke/LambdaForm$MH.invoke"},
            {"java.lang.invoke.LambdaForm$DMH+0x0000000800c01200/12.invoke",
             "java/lang/invoke/LambdaForm$DMH.invoke"},
            {"java/lang/invoke/LambdaForm$BMH.0x0000000800c01200.invoke",
             "java/lang/invoke/LambdaForm$BMH.invoke"},
            {"java.lang.invoke.LambdaForm$MH.invoke", "java/lang/invoke/LambdaForm$MH.invoke"},
            {"p.C$$InjectedInvoker/0x0000000800c01200.invoke_V", "p/C$$InjectedInvoker.invoke_V"},
            {"p.C$$InjectedInvoker/1831932724.invoke_V", "p/C$$InjectedInvoker.invoke_V"},
            {"p.Hidden+0x0000000800c01200/1831932724.run", "p/Hidden.run"},
            {"p/Hidden+0x0000000800c01200.run", "p/Hidden.run"},
            {"com/sun/proxy/$Proxy12.call", "jdk/proxy/$Proxy.call"},
            {"jdk/proxy2/$Proxy7.call", "jdk/proxy/$Proxy.call"},
            {"p/$Proxy3.call", "p/$Proxy.call"},
            {"sun/reflect/GeneratedMethodAccessor31.invoke",
             "jdk/internal/reflect/GeneratedMethodAccessor.invoke"},
            {"jdk/internal/reflect/GeneratedSerializationConstructorAccessor2.newInstance",
             "jdk/internal/reflect/GeneratedSerializationConstructorAccessor.newInstance"},
            {"p/C$$EnhancerBySpringCGLIB$$9a3f00c1.get", "p/C$$EnhancerBySpringCGLIB.get"},
            {"s/GeneratedClass$GeneratedIteratorForCodegenStage12.hashAgg_doConsume_0$",
             "s/GeneratedClass$GeneratedIteratorForCodegenStage12.hashAgg_doConsume$"},
            {"s/GeneratedClass$SpecificUnsafeProjection.writeFields_0_1$",
             "s/GeneratedClass$SpecificUnsafeProjection.writeFields$"},
            {"s/GeneratedClass$G$hashAgg_FastHashMap_1.close",
             "s/GeneratedClass$G$hashAgg_FastHashMap.close"},
            {"/tmp/liblz4-java-8162419284627361523.so", "liblz4-java.so"},
            {"/tmp/libzstd-jni-1.5.7-68162419284627361523.so", "libzstd-jni-1.5.7.so"},
            {"/tmp/snappy-1.1.10-0b1c2d3e-aaaa-4bbb-8ccc-0123456789ab-libsnappyjava.so",
             "snappy-1.1.10-libsnappyjava.so"},
            {"libnetty_transport_native_epoll_x86_648162419284627361523.so",
             "libnetty_transport_native_epoll_x86.so"},
            {"libasyncProfiler-linux-x64-505ccc919be50bc1b47e8f236295f.so", "libasyncProfiler-linux-x64.so"},
            {0}});
}

static void names_that_are_stable_stay(void **state)
{
    check("", NULL,
          (const struct spelling[]){{"p/C.lambda$run$0"},
                                    {"p/C$$anon$1.next"},
                                    {"p/C$$anonfun$2.apply"},
                                    {"p/C$1.run"},
                                    {"p/Table_2.get_1"},
                                    {"/usr/lib/libz.so.1.2.13"},
                                    {"libc.so+0x123456789a"},
                                    {"I2C/C2I adapters(0xbbebbeaa)"},
                                    {"example.com/a/123456.F"},
                                    {"p.C$$Lambda.run"},
                                    {"java/lang/invoke/LambdaForm$Name.type"},
                                    {"java/util/List.sort"},
                                    {0}});
}

static void threads_lose_what_is_false_and_pools_their_counters(void **state)
{
    check("thread", NULL,
          (const struct spelling[]){{"Executor task launch worker for task 3.0 in stage 17.0 (TID 912)",
                                     "Executor task launch worker"},
                                    {"DestroyJavaVM", "main"},
                                    {"pool-1-thread-2"},
                                    {0}});
    check("thread", "pool",
          (const struct spelling[]){{"pool-1-thread-22", "pool-thread"},
                                    {"rpc-boss-3-1", "rpc-boss"},
                                    {"GC Thread#11", "GC Thread"},
                                    {"C2 CompilerThread0", "C2 CompilerThread"},
                                    {"G1 Conc#0", "G1 Conc"},
                                    {"Map -> Sink (2/8)#0", "Map -> Sink"},
                                    {"Container: c7681a84-86fe-4679-ab5d-959f1706eb9b", "Container"},
                                    {"s3a-upload"},
                                    {"42"},
                                    {0}});
}

static void a_long_name_does_not_exhaust_the_rules(void **state)
{
    static const char *const units[] = {"a", "0", "a.", "A/0", "a-1", ".so"};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        char name[2048] = "", *end = name;
        while (end - name < 2000)
            end = stpcpy(end, units[i]);
        stpcpy(end, ".sort(0x0/00000)");
        assert_string_equal(stable_name("", name, NULL), name);
    }
}

static void a_users_rules_follow_the_built_in_ones(void **state)
{
    const char *rules =
        "names:\n  - {contains: Stage1, match: 'Stage1(\\$\\$Lambda)\\.', replace: 'First$1.'}\n";
    assert_int_equal(prof_context_add_rules(context, text_input(rules), NULL), PROF_OK);
    assert_string_equal(stable_name("", "Stage1$$Lambda$3/77.run", NULL), "First$$Lambda.run");
}

static void a_mistake_in_rules_is_reported_with_its_line(void **state)
{
    static const struct {
        const char *yaml, *part;
        int line;
    } mistakes[] = {
        {"names:\n  - {match: f, replace: g}\n  - {match: '(', replace: x}\n", "bad pattern", 3},
        {"names:\n  - match: a\n    replce: x\n", "unknown key 'replce'", 3},
        {"names:\n  - {match: a, replace: $2}\n", "group", 2},
        {"\nidle:\n  - waiting: a\n", "needs 'frame'", 3},
        {"events:\n  - {event: E, kind: new, total: size}\n", "unit", 2},
        {"colours: []\n", "unknown key", 1},
        {"names:\n\t- a\n", "", 2},
    };
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
        prof_error error;
        assert_int_not_equal(prof_context_add_rules(context, text_input(mistakes[i].yaml), &error), PROF_OK);
        assert_contains(error.message, mistakes[i].part);
        assert_int_equal(error.line, mistakes[i].line);
    }
    assert_string_equal(stable_name("", "f", NULL), "f");
}

static prof_buffer written_with_name(const char *name, const char *format)
{
    prof_profile *profile = own_profile(prof_profile_new(context));
    prof_id frames[] = {prof_add_named_frame(profile, "main"), prof_add_named_frame(profile, name)};
    prof_sample sample = {prof_add_stack(profile, frames, 2, false), 0, {2}};
    prof_add_sample(profile, prof_add_kind(profile, "cpu", NULL, 0), &sample, NULL);
    return write_profile(profile, OPTIONS(.format = format));
}

/* Those that spell names out. */
static const char *const plain_formats[] = {"pprof", "otlp", "jfr", "json", "top"};

static void only_collapsed_text_replaces_a_semicolon(void **state)
{
    const char *name = "fill<[u8; 16]>";
    assert_string_equal(written_with_name(name, "collapsed").data, "main;fill<[u8| 16]> 2\n");
    for (size_t i = 0; i < sizeof plain_formats / sizeof *plain_formats; i++) {
        prof_buffer file = written_with_name(name, plain_formats[i]);
        assert_non_null(memmem(file.data, file.length, name, strlen(name)));
    }
}

static void a_bad_byte_in_a_name_reaches_no_output(void **state)
{
    for (size_t i = 0; i < sizeof plain_formats / sizeof *plain_formats; i++) {
        prof_buffer file = convert(text_input("main;caf\xE9 2\n"), OPTIONS(.format = plain_formats[i]));
        assert_null(memmem(file.data, file.length, "caf\xE9", 4));
        assert_true(memmem(file.data, file.length, "café", 5));
        if (prof_context_find_format(context, plain_formats[i])->read)
            assert_string_equal(collapse(buffer_input(file), NULL), "main;café 2\n");
    }
}

RUN_TESTS(TEST(every_spelling_of_a_lambda_is_one_name), TEST(generated_classes_lose_their_numbers),
          TEST(names_that_are_stable_stay), TEST(threads_lose_what_is_false_and_pools_their_counters),
          TEST(a_long_name_does_not_exhaust_the_rules), TEST(a_users_rules_follow_the_built_in_ones),
          TEST(a_mistake_in_rules_is_reported_with_its_line), TEST(only_collapsed_text_replaces_a_semicolon),
          TEST(a_bad_byte_in_a_name_reaches_no_output))
