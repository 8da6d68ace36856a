#include "faults.h"

#include <dirent.h>

enum { LARGEST_EXAMPLE = 8 << 10 };

const struct example *small_examples(size_t largest)
{
    struct examples all = examples_collect(context, LARGEST_EXAMPLE);
    struct example *chosen = own(calloc(all.count + 1, sizeof *chosen)), *next = chosen;
    for (const struct example *example = all.items; example < all.items + all.count; example++)
        if (example->bytes.length <= largest || example == examples_find(&all, example->format))
            *next++ = (struct example){example->format, example->input_format, own(strdup(example->name)),
                                       repeated(example->bytes, 1)};
    const prof_format *format;
    for (size_t i = 0; (format = prof_context_format(context, i)); i++)
        if (format->read && format->description && !examples_find(&all, format))
            print_message("not tested: tests/data has no small file in the format %s\n", format->name);
    examples_free(&all);
    warnings[0] = '\0';
    return chosen;
}

const struct example *example_of_each_format(void)
{
    return small_examples(0);
}

prof_buffer example_file(const char *format, size_t stacks)
{
    return write_profile(own_profile(example_profile(context, stacks)), OPTIONS(.format = format));
}

prof_buffer own_buffer(prof_buffer buffer)
{
    own(buffer.data);
    return buffer;
}

prof_buffer text_buffer(const char *text)
{
    return (prof_buffer){(void *)text, strlen(text)};
}

prof_buffer joined(prof_buffer first, prof_buffer second)
{
    prof_buffer both = {own(malloc(first.length + second.length + 1)), first.length + second.length};
    memcpy(mempcpy(both.data, first.data, first.length), second.data, second.length);
    return both;
}

prof_buffer repeated(prof_buffer part, size_t times)
{
    prof_buffer all = {own(calloc(part.length * times + 1, 1)), part.length * times};
    for (size_t i = 0; i < times; i++)
        memcpy((char *)all.data + i * part.length, part.data, part.length);
    return all;
}

bool same_bytes(prof_buffer a, prof_buffer b)
{
    return a.length == b.length && (!a.length || memcmp(a.data, b.data, a.length) == 0);
}

size_t count_entries(const char *directory)
{
    DIR *listing = opendir(directory);
    size_t count = 0;
    while (listing && readdir(listing))
        count++;
    assert_true(listing && closedir(listing) == 0);
    return count - 2;
}

struct run measure(const char *what, struct run run)
{
    run.memory_cap = MEMORY_CAP;
    run = run_to_end(run);
    print_message("%s: %.2f s, %.2f s of CPU time, %ld MiB: %s", what, run.seconds, run.cpu_seconds,
                  run.peak_kib >> 10, run.status ? strrchr(run.messages, ':') + 2 : "converted\n");
    /* The wall clock would depend on what else the machine runs. */
    assert_true(run.cpu_seconds < CPU_SECONDS);
    assert_int_equal(run.signal, 0);
    return run;
}

void assert_refused(const char *what, prof_buffer file, const char *format, const char *cause)
{
    const char *path = save_file("input", file.data, file.length);
    struct run run =
        measure(what, (struct run){{"-j2", path, "-", format ? "--input-format" : NULL, format}});
    assert_int_equal(run.status, 1);
    assert_contains(run.messages, cause);
}
