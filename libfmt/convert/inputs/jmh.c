/* Gives the files of JMH's trials their operations, from the nearest result that names the trial. */
#include <dirent.h>
#include <sys/stat.h>

#include "build_config.h"

#include "convert/inputs/jmh_result.h"
#include "convert/inputs/steps.h"
#include "model/operations.h"

struct result {
    struct span folder; /* that it holds for, with all below it */
    bool is_beside;     /* it lies beside that folder, not in it */
    dev_t device;       /* these two are known if it lies beside */
    ino_t inode;
    trial_vec trials;
    bool shares_trials; /* with an earlier result, which frees them */
};

typedef VEC(struct result) result_vec;

bool jmh_is_result(const struct listed_input *file)
{
    return file->omission == OMIT_REFUSED && input_format_has(file, PROF_FORMAT_SCORES);
}

/* Returns whether the input is a result. A damaged one costs only the figures for each operation. */
static bool add_result(struct job *job, struct input_list *list, prof_input input, struct result result,
                       result_vec *results)
{
    struct job own;
    job_fork(&own, job);
    own.name = input.name;
    prof_source *source = HAVE_JSON ? source_open(&own, input, false) : NULL;
    bool is_result = false;
#if HAVE_JSON
    is_result = source && jmh_read_result(source, &list->names, &result.trials);
#endif
    source_close(source);
    bool is_sound = is_result && job_ok(&own);
    if (!job_ok(&own) && job_status(&own) != PROF_ERR_MEMORY) {
        if (is_result)
            job_warn(job, "%s; JMH's count of operations is not taken from it", own.error.message);
        job_recover(&own);
    }
    job_join(job, &own);
    if (!is_sound || !vec_push(job, results, result))
        vec_free(&result.trials);
    return is_result;
}

/* Hundreds of trials can be named, and all have the same result beside them. So it is read only once. */
static void add_result_beside(struct job *job, struct input_list *list, const char *path, struct span folder,
                              result_vec *results)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    for (size_t i = 0; i < results->count; i++) {
        struct result known = results->items[i];
        if (known.is_beside && known.device == status.st_dev && known.inode == status.st_ino) {
            known.folder = folder;
            known.shares_trials = true;
            vec_push(job, results, known);
            return;
        }
    }
    add_result(job, list, prof_input_path(path), (struct result){folder, true, status.st_dev, status.st_ino},
               results);
}

/* JMH's result lies beside the folders of its trials, so it is outside one that is named by itself. */
static void look_beside(struct job *job, struct input_list *list, const char *directory, result_vec *results)
{
    const char *parent = walk_join(job, list, directory, ".."), *own = walk_join(job, list, directory, "");
    DIR *folder = parent && own ? opendir(parent) : NULL;
    for (const struct dirent *entry; folder && job_ok(job) && (entry = readdir(folder));) {
        const char *path =
            span_ends(span_of(entry->d_name), ".json") ? walk_join(job, list, parent, entry->d_name) : NULL;
        if (path)
            add_result_beside(job, list, path, span_of(own), results);
    }
    if (folder)
        closedir(folder);
}

/* A folder's name can have escapes with '%' or with '_'. A trial's always has the latter. */
static bool is_trial(struct span folder, struct span name)
{
    size_t same = 0;
    while (same < MIN(folder.length, name.length) &&
           name.text[same] == (folder.text[same] == '%' ? '_' : folder.text[same]))
        same++;
    return same == folder.length && same == name.length;
}

static bool agree(const struct trial *a, const struct trial *b)
{
    return a->in_last_fork == b->in_last_fork && a->in_each_fork == b->in_each_fork &&
           a->duration == b->duration;
}

/* NULL if no result names the trial, or if two that are as near disagree. */
static const struct trial *find_trial(struct job *job, const struct listed_input *file,
                                      const result_vec *results, bool warn)
{
    const struct trial *found = NULL;
    bool disagree = false;
    size_t best = 0;
    for (const struct result *result = results->items; result < results->items + results->count; result++) {
        /* A deeper folder is nearer, and a result in a folder is nearer than one beside it. */
        size_t nearness = 2 * result->folder.length + 2 - result->is_beside;
        if (nearness < best || strncmp(file->input.name, result->folder.text, result->folder.length) != 0)
            continue;
        for (const struct trial *trial = result->trials.items;
             trial < result->trials.items + result->trials.count; trial++) {
            if (!is_trial(span_of(file->trial), trial->name))
                continue;
            disagree = found && nearness == best && (disagree || !agree(trial, found));
            found = trial;
            best = nearness;
        }
    }
    if (disagree && warn)
        job_warn(job,
                 "%.300s has several results, so its operations are not known; keep only that of this run "
                 "beside it",
                 file->trial);
    return disagree ? NULL : found;
}

void jmh_count_operations(struct job *job, struct input_list *list)
{
    struct listed_input *files = list->files.items, *end = files + list->files.count;
    result_vec results = {0};
    const char *searched = NULL;
    bool any = false;
    for (const struct listed_input *file = files; file < end; file++)
        any |= file->trial != NULL;
    for (struct listed_input *file = files; any && file < end && job_ok(job); file++) {
        if (jmh_is_result(file) && !file->place &&
            add_result(job, list, file->input, (struct result){folder_of(file)}, &results))
            file->omission = OMIT_RESULT;
        bool is_at_top = file->trial && folder_of(file).length <= strlen(file->directory) + 1;
        if (is_at_top && file->directory != searched)
            look_beside(job, list, searched = file->directory, &results);
    }
    const struct listed_input *last = NULL;
    for (struct listed_input *file = files; results.count && file < end; file++) {
        if (!file->trial || file->omission)
            continue;
        const struct trial *trial =
            find_trial(job, file, &results, !last || strcmp(last->trial, file->trial) != 0);
        if (trial) {
            file->operations = file->among_forks ? trial->in_each_fork : trial->in_last_fork;
            file->measured_for = trial->duration;
        }
        last = file;
    }
    for (size_t i = 0; i < results.count; i++)
        if (!results.items[i].shares_trials)
            vec_free(&results.items[i].trials);
    vec_free(&results);
}

void jmh_note_operations(const struct listed_input *file, prof_profile *profile)
{
    if (!file->operations)
        return;
    /* One fork can go without an event that the others have, and its operations count all the same. */
    const char *may_lack = file->among_forks && input_format_has(file, PROF_FORMAT_CHUNKED)
                               ? "alloc,lock,nativemem,nativelock"
                               : NULL;
    /* The profiler runs through all the iterations that are measured. */
    if (profile->header.duration > 0 && profile->header.duration < file->measured_for / 10 * 9)
        job_warn(
            &profile->job,
            "it is shorter than the measurement in JMH's result, which is of another run and is not used");
    else
        operations_note(profile, span_of(file->trial), span_of(file->source), file->operations, may_lack);
}
