#include "examples.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "io/source.h"
#include "model/model.h"

#define START_TIME 1700000000000000000

static prof_id example_frame(prof_profile *profile, size_t number)
{
    static const char *const names[] = {"java/lang/Thread.run", "app/Job$$Lambda$14/0x0000000800c01200.run",
                                        "app/Größe.get", "memcpy", "do_syscall_64"};
    static const uint16_t types[] = {PROF_FRAME_INTERPRETED, PROF_FRAME_JIT, PROF_FRAME_INLINED,
                                     PROF_FRAME_NATIVE, PROF_FRAME_KERNEL};
    size_t sort = number % COUNT_OF(names);
    char name[80];
    snprintf(name, sizeof name, "%s%.0zu", names[sort], number / COUNT_OF(names));
    prof_function function = {.name = model_cstring(profile, name)};
    prof_frame frame = {.type = types[sort]};
    if (frame.type < PROF_FRAME_NATIVE) {
        function.flags = PROF_FUNCTION_JAVA | (frame.type == PROF_FRAME_JIT ? PROF_FUNCTION_HIDDEN : 0);
        function.signature = model_cstring(profile, "()V");
        frame.line = frame.bytecode_index = 10 + (int32_t)sort;
    } else {
        function.library = model_cstring(profile, "libc.so");
        function.file = model_cstring(profile, "a.c");
        frame.address = 0x1000 + number;
        frame.mapping = prof_add_mapping(
            profile, &(prof_mapping){.start = 0x1000, .limit = 0x900000, .file = function.library});
    }
    frame.function = prof_add_function(profile, &function);
    return prof_add_frame(profile, &frame);
}

prof_profile *example_profile(prof_context *context, size_t stacks)
{
    prof_profile *profile = prof_profile_new(context);
    if (!profile)
        return NULL;
    const size_t kinds[] = {prof_add_kind(profile, "cpu", "nanoseconds", 1000),
                            prof_add_kind(profile, "alloc", "bytes", 0),
                            prof_add_kind(profile, "lock", "nanoseconds", 0)};
    prof_set_time(profile, START_TIME, 1000000 * (int64_t)(stacks + 1));
    prof_add_comment(profile, "an example");
    for (size_t i = 0; i < stacks; i++) {
        size_t kind = i % 4 ? i % 4 - 1 : 0, depth = i % 7 == 1 ? 20 : 2 + i % 3;
        prof_id frames[20];
        for (size_t level = 0; level < depth; level++)
            frames[level] = example_frame(profile, level + 1 < depth ? level % 3 : i);
        const prof_label labels[] = {
            model_text_label(profile, LABEL_THREAD, span_of(i % 2 ? "main" : "pool-1"), PROF_LABEL_RECORDED),
            model_number_label(profile, LABEL_THREAD_ID, 40 + (int64_t)(i % 2), PROF_LABEL_DETAIL),
            model_text_label(profile, kind ? LABEL_CLASS : LABEL_STATE, span_of(kind ? "int[]" : "RUNNABLE"),
                             PROF_LABEL_RECORDED)};
        prof_sample sample = {prof_add_stack(profile, frames, depth, depth == COUNT_OF(frames)),
                              prof_add_labels(profile, labels, COUNT_OF(labels)),
                              {1, kind ? 24 * (int64_t)i : 1000},
                              START_TIME + 1000000 * (int64_t)i};
        prof_add_sample(profile, kinds[kind], &sample, NULL);
    }
    return profile;
}

static void add_as(prof_context *context, struct examples *examples, const char *name, prof_buffer bytes,
                   const char *input_format)
{
    prof_input input = prof_input_memory(bytes.data, bytes.length);
    prof_options strict = {.size = sizeof strict, .input_format = input_format, .strict = true};
    prof_profile *profile;
    if (prof_read(context, &input, 1, &strict, &profile, NULL) != PROF_OK)
        return;
    prof_buffer copy = {malloc(bytes.length + 1), bytes.length};
    struct example *items = reallocarray(examples->items, examples->count + 1, sizeof *items);
    if (!items || !copy.data)
        abort();
    memcpy(copy.data, bytes.data, bytes.length);
    examples->items = items;
    items[examples->count++] = (struct example){prof_context_find_format(context, profile->format),
                                                input_format, strdup(name), copy};
    prof_profile_free(profile);
}

static void add_if_read(prof_context *context, struct examples *examples, const char *name, prof_buffer bytes)
{
    add_as(context, examples, name, bytes, NULL);
    const prof_format *format;
    for (size_t i = 0; (format = prof_context_format(context, i)); i++)
        if (format->read && !format->probe)
            add_as(context, examples, name, bytes, format->name);
}

static int smaller_first(const void *first, const void *second)
{
    const struct example *a = first, *b = second;
    return a->bytes.length != b->bytes.length ? COMPARE(a->bytes.length, b->bytes.length)
                                              : strcmp(a->name, b->name);
}

struct examples examples_collect(prof_context *context, size_t largest)
{
    struct examples examples = {0};
    prof_profile *profile = example_profile(context, 5);
    const prof_format *format;
    for (size_t i = 0; (format = prof_context_format(context, i)); i++) {
        prof_buffer bytes = {0};
        prof_options options = {.size = sizeof options, .format = format->name};
        if (format->read && prof_write(profile, prof_output_memory(&bytes), &options, NULL) == PROF_OK)
            add_if_read(context, &examples, format->name, bytes);
        free(bytes.data);
    }
    prof_profile_free(profile);

    glob_t found = {0};
    glob("tests/{data,faults/data}/{*,*/*,*/*/*}", GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct job job;
        job_init(&job, context, NULL);
        prof_source *source = source_open(&job, prof_input_path(found.gl_pathv[i]), false);
        struct span file = source ? source_peek(source, largest + 1) : span_of("");
        if (file.length <= largest && job_ok(&job))
            add_if_read(context, &examples, found.gl_pathv[i], (prof_buffer){(void *)file.text, file.length});
        source_close(source);
    }
    globfree(&found);
    if (examples.count)
        qsort(examples.items, examples.count, sizeof *examples.items, smaller_first);
    return examples;
}

const struct example *examples_find(const struct examples *examples, const prof_format *format)
{
    for (size_t i = 0; i < examples->count; i++)
        if (examples->items[i].format == format)
            return &examples->items[i];
    return NULL;
}

void examples_free(struct examples *examples)
{
    for (size_t i = 0; i < examples->count; i++) {
        free(examples->items[i].name);
        free(examples->items[i].bytes.data);
    }
    free(examples->items);
}
