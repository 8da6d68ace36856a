/* Usage: convert INPUT OUTPUT */
#include <profformat.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    prof_context *context = argc == 3 ? prof_context_new() : NULL;
    prof_error error = {.code = PROF_ERR_USAGE, .message = "usage: convert INPUT OUTPUT"};
    prof_input input = prof_input_path(argv[1]);
    bool done = context && !prof_convert(context, &input, 1, prof_output_path(argv[2]), NULL, NULL, &error);
    if (!done)
        fprintf(stderr, "%s\n", error.message);
    prof_context_free(context);
    return !done;
}
