#include "ops/inputs/inputs.h"

#include <sys/stat.h>

bool inputs_list(struct job *job, const prof_input *inputs, size_t count, const prof_options *options,
                 struct input_list *list)
{
    *list = (struct input_list){0};
    for (size_t i = 0; i < count; i++) {
        struct listed_input file = {inputs[i], inputs[i].name, inputs[i].length};
        struct stat status;
        if (inputs[i].medium == PROF_PATH && stat(inputs[i].name, &status) == 0)
            file.size = (uint64_t)status.st_size;
        vec_push(job, &list->files, file);
    }
    return job_ok(job) && (count || job_fail(job, PROF_ERR_USAGE, "no input"));
}

void inputs_free(struct input_list *list)
{
    vec_free(&list->files);
    arena_free(&list->names);
}
