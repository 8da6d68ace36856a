/* Converts again and again in one process, and prints each call's seconds. Usage: calls INPUT OUTPUT COUNT */
#include <profformat.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    prof_context *context = argc == 4 ? prof_context_new() : NULL;
    if (!context)
        return 2;
    prof_context_set_threads(context, 0);
    prof_input input = prof_input_path(argv[1]);
    prof_options options = PROF_OPTIONS_INIT;
    options.replace = true;
    prof_error error;
    prof_status status = PROF_OK;
    for (long left = strtol(argv[3], NULL, 10); left > 0 && status == PROF_OK; left--) {
        double start = now();
        status = prof_convert(context, &input, 1, prof_output_path(argv[2]), &options, NULL, &error);
        printf("%.9f\n", now() - start);
    }
    if (status != PROF_OK)
        fprintf(stderr, "%s\n", error.message);
    prof_context_free(context);
    return status != PROF_OK;
}
