/* The harness as a plain program, which any compiler builds. Run it in the project's root. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "examples.h"
#include "fuzz.h"
#include "io/source.h"
#include "wrappers.h"

enum { LARGEST_SEED = 12 << 10 };

static const char usage[] =
    "usage: fuzz-tool targets\n"
    "       fuzz-tool seed TARGET DIRECTORY [FILE...]  write seeds, or make them of files\n"
    "       fuzz-tool replay TARGET INPUT...           run inputs, with every writer\n"
    "       fuzz-tool file TARGET INPUT                print the file that an input stands for\n";

struct seeding {
    struct job job;
    const char *target, *directory;
    unsigned count;
};

static void save_seed(struct seeding *seeding, unsigned flags, struct span file)
{
    if (file.length > LARGEST_SEED)
        return;
    char path[4096];
    snprintf(path, sizeof path, "%s/seed-%u", seeding->directory, seeding->count);
    struct control control = {(uint8_t)flags, (uint8_t)seeding->count++, 0};
    FILE *seed = fopen(path, "wb");
    require(seed && fwrite(&control, sizeof control, 1, seed) &&
                fwrite(file.text, 1, file.length, seed) == file.length && fclose(seed) == 0,
            "cannot write %s", path);
}

static void seed_from(struct seeding *seeding, prof_input input)
{
    job_recover(&seeding->job);
    prof_source *source = source_open(&seeding->job, input, false);
    struct span file = source ? source_peek_all(source) : span_of("");
    save_seed(seeding, 0, file);
    const struct loose_form *form = loose_form_of(format_of_target(seeding->target));
    byte_vec loose = {0};
    if (form) {
        form->loosen(&seeding->job, file, &loose);
        save_seed(seeding, CONTROL_LOOSE, span_of_bytes(&loose));
    }
    vec_free(&loose);
    source_close(source);
}

static void seed_detection(struct seeding *seeding, const struct examples *examples)
{
    for (size_t i = 0; i < examples->count; i++) {
        const struct example *example = &examples->items[i];
        if (example == examples_find(examples, example->format))
            save_seed(seeding, CONTROL_LOOSE, (struct span){example->bytes.data, example->bytes.length});
    }
    for (size_t i = 0; i < wrapper_count; i++) {
        prof_buffer wrapped = wrappers[i].wrap((prof_buffer){"a;b 1\n", 6});
        save_seed(seeding, 0, (struct span){wrapped.data, wrapped.length});
        free(wrapped.data);
    }
}

/* Deep stacks with a common root take paths of their own, and mutation does not come upon them. */
static void seed_shared_roots(struct seeding *seeding)
{
    enum { STACKS = 40 };
    prof_profile *profile = example_profile(seeding->job.context, STACKS);
    prof_options options = {.size = sizeof options, .format = format_of_target(seeding->target)};
    prof_buffer bytes = {0};
    require(profile, "no example");
    if (prof_write(profile, prof_output_memory(&bytes), &options, NULL) == PROF_OK)
        seed_from(seeding, prof_input_memory(bytes.data, bytes.length));
    free(bytes.data);
    prof_profile_free(profile);
}

static void seed_archive(struct seeding *seeding, prof_input recording)
{
    prof_options options = {.size = sizeof options, .format = "pfz", .events = "all", .keep_secrets = true};
    prof_buffer bytes = {0};
    if (prof_convert(seeding->job.context, &recording, 1, prof_output_memory(&bytes), &options, NULL, NULL) ==
        PROF_OK)
        seed_from(seeding, prof_input_memory(bytes.data, bytes.length));
    free(bytes.data);
}

static void seed_target(struct seeding *seeding)
{
    struct examples examples = examples_collect(seeding->job.context, LARGEST_SEED);
    glob_t tables = {0};
    save_seed(seeding, 0, span_of("\n")); /* a fuzzer needs at least one */
    if (strcmp(seeding->target, "detect") == 0)
        seed_detection(seeding, &examples);
    if (strcmp(seeding->target, "rules") == 0)
        glob("schemas/*.yaml", 0, NULL, &tables);
    for (size_t i = 0; i < tables.gl_pathc; i++)
        seed_from(seeding, prof_input_path(tables.gl_pathv[i]));
    for (size_t i = 0; i < examples.count; i++) {
        const struct example *example = &examples.items[i];
        prof_input input = prof_input_memory(example->bytes.data, example->bytes.length);
        if (strcmp(example->format->name, format_of_target(seeding->target)) == 0)
            seed_from(seeding, input);
        if (strcmp(example->format->name, "jfr") == 0 && strcmp(seeding->target, "pfz-archive") == 0)
            seed_archive(seeding, input);
    }
    seed_shared_roots(seeding);
    globfree(&tables);
    examples_free(&examples);
}

static void list_targets(const prof_context *context)
{
    const prof_format *format;
    for (size_t i = 0; (format = prof_context_format(context, i)); i++)
        if (format->read)
            puts(format->name);
    puts("events\ndetect\nrules");
}

static void run_input(struct job *job, const char *path, bool print)
{
    static char bytes[1 << 20];
    FILE *stream = fopen(path, "rb");
    require(stream, "cannot open %s", path);
    struct span input = {bytes, fread(bytes, 1, sizeof bytes, stream)};
    fclose(stream);
    byte_vec file = {0};
    if (print) {
        harness_file(job, input, &file);
        fwrite(span_of_bytes(&file).text, 1, file.count, stdout);
    } else {
        fprintf(stderr, "%s\n", path);
        harness_run(input, true);
    }
    vec_free(&file);
}

int main(int argc, char **argv)
{
    prof_context *context = prof_context_new();
    struct seeding seeding = {0};
    job_init(&seeding.job, context, NULL);
    const char *verb = argc > 3 && harness_open(argv[2]) ? argv[1] : "";
    int status = EXIT_SUCCESS;
    if (argc == 2 && strcmp(argv[1], "targets") == 0) {
        list_targets(context);
    } else if (strcmp(verb, "seed") == 0) {
        seeding.target = argv[2];
        seeding.directory = argv[3];
        for (int i = 4; i < argc; i++)
            seed_from(&seeding, prof_input_path(argv[i]));
        if (argc == 4)
            seed_target(&seeding);
    } else if (strcmp(verb, "replay") == 0 || strcmp(verb, "file") == 0) {
        for (int i = 3; i < argc; i++)
            run_input(&seeding.job, argv[i], strcmp(verb, "file") == 0);
    } else {
        fputs(usage, stderr);
        status = 2;
    }
    prof_context_free(context);
    return status;
}
