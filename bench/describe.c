/* Prints a profile's number of distinct stacks, then each column's name and sum. Usage: describe INPUT */
#include <inttypes.h>
#include <profformat.h>
#include <stdio.h>
#include <stdlib.h>

static bool mark_stack(void *used, const prof_sample *sample)
{
    ((bool *)used)[sample->stack] = true;
    return true;
}

static bool describe(const prof_profile *profile)
{
    prof_info info = {.size = sizeof info};
    prof_get_info(profile, &info);
    bool *used = calloc(info.stacks, sizeof *used);
    if (!used)
        return false;
    for (size_t i = 0; i < info.kinds; i++)
        prof_each_sample(profile, i, mark_stack, used);
    size_t stacks = 0;
    for (size_t i = 0; i < info.stacks; i++)
        stacks += used[i];
    free(used);

    printf("%zu\n", stacks);
    prof_kind kind;
    for (size_t i = 0; prof_get_kind(profile, i, &kind); i++)
        for (int role = PROF_COUNT; role <= PROF_TOTAL; role++)
            if (kind.columns[role].name)
                printf("%s %" PRId64 "\n", kind.columns[role].name, kind.columns[role].sum);
    return true;
}

int main(int argc, char **argv)
{
    prof_context *context = argc == 2 ? prof_context_new() : NULL;
    if (!context)
        return 2;
    prof_input input = prof_input_path(argv[1]);
    prof_profile *profile;
    prof_error error = {.code = PROF_OK};
    bool done = prof_read(context, &input, 1, NULL, &profile, &error) == PROF_OK && describe(profile);
    if (!done)
        fprintf(stderr, "%s\n", error.code ? error.message : "out of memory");
    prof_profile_free(profile);
    prof_context_free(context);
    return !done;
}
