/*
 * Does one of prof-convert's jobs again and again in one process, and prints each call's seconds.
 * Usage: calls COUNT [FLAGS] INPUT... OUTPUT
 */
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "command.h"

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static prof_status call(const struct command *command, const prof_input *inputs, size_t count,
                        prof_error *error)
{
    const prof_options *options = command->options;
    prof_output output = prof_output_path(command->files[count]);
    if (!command->compares)
        return prof_convert(command->context, inputs, count, output, options, NULL, error);
    prof_profile *diff;
    prof_status status = prof_read_diff(command->context, inputs, 1, count, options, &diff, error);
    if (status == PROF_OK)
        status = prof_write(diff, output, options, error);
    prof_profile_free(diff);
    return status;
}

int main(int argc, char **argv)
{
    static struct command command;
    command.context = argc > 3 ? prof_context_new() : NULL;
    command.options = command.context ? prof_options_new(command.context) : NULL;
    if (!command.options)
        return EXIT_BAD_USAGE;
    prof_context_set_threads(command.context, 0);
    long left = strtol(argv[1], NULL, 10);
    parse_arguments(&command, argc - 1, argv + 1);
    prof_input *inputs = command.file_count > 1 ? calloc(command.file_count, sizeof *inputs) : NULL;
    if (!inputs)
        return EXIT_BAD_USAGE;
    size_t count = command.file_count - 1;
    for (size_t i = 0; i < count; i++)
        inputs[i] = prof_input_path(command.files[i]);
    if (!command.options->format)
        command.options->format = command.files[count];

    prof_error error;
    prof_status status = PROF_OK;
    for (; left > 0 && status == PROF_OK; left--) {
        unlink(command.files[count]);
        double start = now();
        status = call(&command, inputs, count, &error);
        printf("%.9f\n", now() - start);
    }
    free(inputs);
    prof_context_free(command.context);
    return status == PROF_OK ? EXIT_DONE : (int)report_error(&error);
}
