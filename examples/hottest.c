/* Prints the ten functions in which most samples end. Usage: hottest INPUT */
#include <inttypes.h>
#include <profformat.h>
#include <stdio.h>
#include <stdlib.h>

struct entry {
    prof_id name;
    int64_t weight;
};

struct tally {
    const prof_profile *profile;
    prof_column_role role;
    struct entry *by_name; /* ids are dense, so an array serves as a map */
};

static bool add_to_leaf(void *user, const prof_sample *sample)
{
    const struct tally *tally = user;
    prof_id leaf = 0;
    prof_get_stack(tally->profile, sample->stack, &leaf, 1);
    prof_id function = prof_get_frame(tally->profile, leaf).function;
    prof_id name = prof_get_function(tally->profile, function).name;
    tally->by_name[name].name = name;
    tally->by_name[name].weight += sample->values[tally->role];
    return true;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return (a->weight < b->weight) - (a->weight > b->weight);
}

static bool print_hottest(const prof_profile *profile, size_t kind, prof_column_role role)
{
    prof_info info = {.size = sizeof info};
    prof_get_info(profile, &info);
    struct entry *entries = calloc(info.strings, sizeof *entries);
    if (!entries)
        return false;
    prof_each_sample(profile, kind, add_to_leaf, &(struct tally){profile, role, entries});
    qsort(entries, info.strings, sizeof *entries, heaviest_first);
    for (size_t i = 0; i < 10 && i < info.strings && entries[i].weight > 0; i++)
        printf("%12" PRId64 "  %s\n", entries[i].weight, prof_get_string(profile, entries[i].name, NULL));
    free(entries);
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: hottest INPUT\n", stderr);
        return 2;
    }
    /* Only each stack's leaf is needed, and only what collapsed text would hold. */
    prof_options options = PROF_OPTIONS_INIT;
    options.format = "collapsed";
    options.depth = 1;

    prof_context *context = prof_context_new();
    prof_input input = prof_input_path(argv[1]);
    prof_profile *profile = NULL;
    prof_error error = {.code = PROF_OK};
    size_t kind;
    prof_column_role role;
    bool done = context && prof_read(context, &input, 1, &options, &profile, &error) == PROF_OK &&
                prof_choose_weight(profile, &options, &kind, &role, &error) == PROF_OK &&
                print_hottest(profile, kind, role);
    if (!done)
        fprintf(stderr, "%s\n", error.code ? error.message : "out of memory");
    prof_profile_free(profile);
    prof_context_free(context);
    return !done;
}
