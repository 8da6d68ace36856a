/* Lists a directory depth first, by name. Links to directories are not followed, so there are no loops. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "convert/inputs/steps.h"

struct walk {
    struct job *job;
    const prof_options *options;
    struct input_list *list;
    const char *directory;
    struct stat output;        /* zeroed if there is none */
    struct stat output_folder; /* likewise */
    VEC(const char *) pending; /* the next is last */
};

static bool is_same(const struct stat *known, const struct stat *status)
{
    return known->st_nlink && status->st_dev == known->st_dev && status->st_ino == known->st_ino;
}

static void add_file(struct walk *walk, prof_input input, const struct stat *status, enum omission omission)
{
    struct listed_input file = {
        .input = input, .size = input.length, .directory = walk->directory, .omission = omission};
    if (status && S_ISREG(status->st_mode)) {
        file.regular = true;
        file.size = (uint64_t)status->st_size;
    }
    walk->list->holds_output |= omission == OMIT_TARGET;
    vec_push(walk->job, &walk->list->files, file);
}

static void fail_to_list(struct walk *walk, const char *path)
{
    if (walk->options->salvage && errno != ENOMEM && path != walk->directory) {
        add_file(walk, prof_input_path(path), NULL, OMIT_UNREADABLE);
        return;
    }
    const char *name = walk->job->name;
    walk->job->name = path;
    job_fail_errno(walk->job, "list");
    walk->job->name = name;
}

static int last_first(const void *a, const void *b)
{
    return text_compare_numbered(*(const char *const *)b, *(const char *const *)a);
}

const char *walk_join(struct job *job, struct input_list *list, const char *folder, const char *name)
{
    size_t length = strlen(folder);
    while (length && folder[length - 1] == '/')
        length--;
    char *path = arena_take(job, &list->names, length + strlen(name) + 2);
    if (path)
        memcpy(mempcpy(mempcpy(path, folder, length), "/", 1), name, strlen(name) + 1);
    return path;
}

static void open_folder(struct walk *walk, const char *path, const struct stat *status)
{
    walk->list->holds_output |= is_same(&walk->output_folder, status);
    DIR *folder = opendir(path);
    size_t first = walk->pending.count;
    for (const struct dirent *entry; folder && job_ok(walk->job) && (errno = 0, entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            vec_push(walk->job, &walk->pending, walk_join(walk->job, walk->list, path, entry->d_name));
    if (job_ok(walk->job) && (!folder || errno))
        fail_to_list(walk, path);
    if (folder)
        closedir(folder);
    if (job_ok(walk->job) && walk->pending.count > first)
        qsort(walk->pending.items + first, walk->pending.count - first, sizeof(char *), last_first);
}

static void visit(struct walk *walk, const char *path)
{
    struct stat status;
    bool exists = lstat(path, &status) == 0;
    if (strrchr(path, '/')[1] == '.')
        add_file(walk, prof_input_path(path), NULL, OMIT_HIDDEN);
    else if (!exists && errno != ENOENT)
        fail_to_list(walk, path);
    else if (exists && S_ISDIR(status.st_mode))
        open_folder(walk, path, &status);
    else if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        add_file(walk, prof_input_path(path), &status,
                 is_same(&walk->output, &status) ? OMIT_TARGET : OMIT_NOT);
    else
        add_file(walk, prof_input_path(path), NULL, OMIT_SPECIAL);
}

static void locate_output(struct walk *walk, const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *folder =
        slash ? arena_copy(walk->job, &walk->list->names, path, (size_t)(slash + 1 - path)) : ".";
    struct stat status;
    if (stat(path, &status) == 0)
        walk->output = status;
    if (folder && stat(folder, &status) == 0)
        walk->output_folder = status;
}

void walk_input(struct job *job, prof_input input, const prof_options *options, struct input_list *list)
{
    struct walk walk = {.job = job, .options = options, .list = list};
    struct stat status;
    bool exists = input.medium == PROF_PATH && stat(input.name, &status) == 0;
    if (!exists || !S_ISDIR(status.st_mode)) {
        input.name = input.name ? input.name : "input";
        add_file(&walk, input, exists ? &status : NULL, OMIT_NOT);
        return;
    }
    walk.directory = input.name;
    if (options->output)
        locate_output(&walk, options->output);
    open_folder(&walk, input.name, &status);
    while (walk.pending.count && job_ok(job))
        visit(&walk, walk.pending.items[--walk.pending.count]);
    vec_free(&walk.pending);
}
