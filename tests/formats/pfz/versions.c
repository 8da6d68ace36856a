/* The files in tests/data/pfz stand for those that users have kept. They are never written anew. */
#include "models.h"

static prof_id string(prof_profile *profile, const char *text)
{
    return model_cstring(profile, text);
}

static void add_header(prof_profile *p)
{
    p->header = (struct header){
        .producer = string(p, "profiler 1.0"),
        .start = 1700000000000000000,
        .end = 1700000003000000000,
        .duration = 5000000000,
        .period_type = string(p, "cpu"),
        .period_unit = string(p, "milliseconds"),
        .period = 10,
        .drop_frames = string(p, "drop.*"),
        .keep_frames = string(p, "keep.*"),
        .doc_url = string(p, "https://example.com/"),
        .default_column = string(p, "cpu"),
        .other_events = 7,
        .inputs = 2,
    };
    prof_add_comment(p, "first");
    model_comment(p, (struct span){"zweite Größe\0🔥", 19});
}

static void add_frames(prof_profile *p, prof_id frames[4])
{
    model_mapping(p, (prof_mapping){0x400000, 0x500000, 0, string(p, "/bin/app"), string(p, "ab12"), 15});
    prof_id kernel = model_mapping(
        p, (prof_mapping){0xFFFFFFFF81000000, 0xFFFFFFFF82000000, 0x1000, string(p, "vmlinux"), 0, 1});
    prof_id java = model_function(p, (prof_function){.name = string(p, "app/Main.run"),
                                                     .signature = string(p, "(I)V"),
                                                     .flags = PROF_FUNCTION_JAVA | PROF_FUNCTION_HIDDEN});
    prof_id native = model_function(p, (prof_function){string(p, "io::read"), string(p, "_ZN2io4readEv"), 0,
                                                       string(p, "io.cc"), string(p, "libio.so"), 0, 40});
    frames[0] = model_frame(
        p, (prof_frame){.function = java, .line = 12, .bytecode_index = -1, .type = PROF_FRAME_JIT});
    frames[1] =
        model_frame(p, (prof_frame){0x401000, 44, 3, native, 1, 0, PROF_FRAME_CPP, PROF_FRAME_FOLDED});
    frames[2] =
        model_frame(p, (prof_frame){0x401000, 47, 9, native, 1, 0, PROF_FRAME_INLINED, PROF_FRAME_IN_CALLER});
    frames[3] = model_frame(
        p, (prof_frame){.address = 0xFFFFFFFF81000010, .mapping = kernel, .type = PROF_FRAME_KERNEL});
}

static prof_profile *what_it_holds(void)
{
    prof_profile *p = own_profile(prof_profile_new(context));
    prof_id frames[4], deep[40];
    add_header(p);
    add_frames(p, frames);
    for (size_t i = 0; i < COUNT_OF(deep); i++)
        deep[i] = frames[i % 2];
    prof_id stacks[] = {model_stack(p, frames, 4, false), model_stack(p, deep, 40, true),
                        model_stack(p, (prof_id[]){frames[0], frames[3]}, 2, false)};
    prof_label labels[] = {
        model_text_label(p, "thread", span_of("main"), PROF_LABEL_RECORDED),
        model_number_label(p, "span_id", INT64_MIN, PROF_LABEL_DETAIL),
        {.key = string(p, "size"), .unit = string(p, "bytes"), .number = 64},
    };
    prof_id sets[] = {model_labels(p, labels, 3), model_labels(p, labels, 1)};

    struct kind *cpu = model_kind(p, span_of("cpu"), "nanoseconds");
    cpu->period = 10000000;
    for (int64_t i = 0; i < 200; i++) {
        int64_t count = 1 + i % 2, time = p->header.start + i * 10000000 + i * i % 7 * 3001000;
        model_add(
            p, cpu,
            (prof_sample){stacks[i % 3], sets[i % 5 == 0], {count, count * cpu->period + (i == 9)}, time});
    }
    struct kind *energy = model_kind(p, span_of("energy"), "joules");
    model_drop_column(p, energy, PROF_COUNT);
    energy->mixed_rates = true;
    energy->columns[PROF_TOTAL].scale = 2;
    energy->columns[PROF_TOTAL].position = 3;
    model_add(p, energy, (prof_sample){stacks[0], 0, {0, -125}});
    model_add(p, energy, (prof_sample){stacks[2], sets[1], {0, 0}});
    model_add(p, energy, (prof_sample){STACK_EMPTY, 0, {0, 90000000000000001}});
    model_kind(p, span_of("exception"), NULL);
    return p;
}

static void a_version_1_file_gives_its_exact_contents(void **state)
{
    const prof_profile *kept =
        read_profile(prof_input_path("tests/data/pfz/version1.pfz"), OPTIONS(.strict = true));
    assert_same_text(describe(what_it_holds(), EVERYTHING), describe(kept, EVERYTHING), "version 1", 0);
    assert_string_equal(warnings, "");
}

static prof_profile *what_version_2_holds(void)
{
    prof_profile *p = what_it_holds();
    int64_t start = p->header.start;
    struct kind *lock = model_kind(p, span_of("lock"), "nanoseconds");
    for (int64_t i = 1; i <= 20; i++)
        model_add_span(p, lock, (prof_sample){STACK_EMPTY, 0, {1, i * i * 1001}, start + i},
                       i == 3 ? 5 : i * i * 1001);
    for (int64_t i = 0; i < 3; i++)
        model_add_point(p, string(p, TRACK_GC_PAUSE), 0,
                        (struct track_point){start + i * 1000, 70 + i, 0, string(p, "System.gc()")});
    model_add_point(p, string(p, TRACK_CPUS), string(p, "worker-1"), (struct track_point){start, 0, 8});
    model_add_fact(p, FACT_THRESHOLD, span_of("lock"), span_of(""), 1000, 0);
    return p;
}

static void a_version_2_file_gives_its_exact_contents(void **state)
{
    const prof_profile *kept =
        read_profile(prof_input_path("tests/data/pfz/version2.pfz"), OPTIONS(.strict = true));
    assert_same_text(describe(what_version_2_holds(), EVERYTHING), describe(kept, EVERYTHING), "version 2",
                     0);
    assert_string_equal(warnings, "");
}

RUN_TESTS(TEST(a_version_1_file_gives_its_exact_contents), TEST(a_version_2_file_gives_its_exact_contents))
