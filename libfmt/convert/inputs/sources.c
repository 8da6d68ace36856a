/* The values of the `source` label: each path, less the folders and the end that all of them share. */
#include "convert/inputs/steps.h"

static struct span path_of(const struct listed_input *file, bool by_folder)
{
    struct span folder = folder_of(file);
    return by_folder && file->named_by_folder && folder.length > 1
               ? (struct span){folder.text, folder.length - 1}
               : span_of(file->input.name);
}

static bool has_several_folders(const struct input_list *list)
{
    for (size_t i = 1; i < list->files.count; i++)
        if (!span_equal(folder_of(&list->files.items[0]), folder_of(&list->files.items[i])))
            return true;
    return false;
}

/* Narrows `shared` to its start up to a slash, as far as `path` has that too. */
static void keep_shared_start(struct span *shared, struct span path)
{
    size_t length = 0;
    for (size_t at = 0; at < MIN(shared->length, path.length) && shared->text[at] == path.text[at]; at++)
        length = path.text[at] == '/' ? at + 1 : length;
    shared->length = length;
}

static void keep_shared_end(struct span *shared, struct span path)
{
    size_t length = 0;
    for (size_t back = 1; back <= MIN(shared->length, path.length) &&
                          shared->text[shared->length - back] == path.text[path.length - back];
         back++)
        length = path.text[path.length - back] == '/' && back < path.length ? back : length;
    *shared = span_from(*shared, shared->length - length);
}

bool sources_name(struct job *job, struct input_list *list)
{
    struct listed_input *files = list->files.items;
    bool by_folder = has_several_folders(list);
    struct span start = path_of(&files[0], by_folder), end = start;
    for (size_t i = 0; i < list->files.count; i++)
        keep_shared_start(&start, path_of(&files[i], by_folder));
    for (size_t i = 0; i < list->files.count; i++)
        keep_shared_end(&end, span_from(path_of(&files[i], by_folder), start.length));

    claim_table taken = {0};
    byte_vec name = {0};
    bool changed = false;
    for (size_t i = 0; i < list->files.count && job_ok(job); i++) {
        struct span path = span_from(path_of(&files[i], by_folder), start.length);
        path.length -= end.length;
        name.count = 0;
        bytes_add(job, &name, path);
        const struct claim *first = claim(job, &taken, hash_span(path, job->seed), &files[i]);
        if (first && first->file != &files[i] && !files[i].named_by_folder)
            bytes_printf(job, &name, " #%zu", i + 1);
        changed |= !files[i].source || !span_is(span_of_bytes(&name), files[i].source);
        files[i].source = arena_copy(job, &list->names, span_of_bytes(&name).text, name.count);
    }
    vec_free(&name);
    table_free(&taken);
    return changed;
}
