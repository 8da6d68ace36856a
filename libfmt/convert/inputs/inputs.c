#include <stdio.h>

#include "convert/inputs/steps.h"

enum { NAMES_SHOWN = 3 };

static const char *const reasons[OMISSIONS] = {
    [OMIT_HIDDEN] = "hidden",
    [OMIT_SPECIAL] = "not a regular file",
    [OMIT_UNREADABLE] = "cannot be opened",
    [OMIT_EMPTY] = "empty",
    [OMIT_NO_PROFILE] = "not a profile",
    [OMIT_REFUSED] = "a format that is not read; name such a file to learn what to do",
    [OMIT_OTHER_FORMAT] = "not the format that was asked for",
    [OMIT_COPY] = "a copy of another input",
    [OMIT_OTHER_FORM] = "another input in another form",
    [OMIT_PART] = "all of its samples are in another input",
    [OMIT_OUTPUT] = "made from other inputs by an earlier run",
    [OMIT_TARGET] = "the output",
};

static void tell_of_omissions(struct job *job, const struct input_list *list, enum omission omission)
{
    char names[700] = "", more[40] = "";
    size_t count = 0;
    for (size_t i = 0; i < list->files.count; i++)
        if (list->files.items[i].omission == omission && ++count <= NAMES_SHOWN)
            list_append(names, sizeof names, span_of(list->files.items[i].input.name));
    if (count > NAMES_SHOWN)
        snprintf(more, sizeof more, " and %zu more", count - NAMES_SHOWN);
    if (count && reasons[omission])
        job_warn(job, "passed over %s%s (%s)", names, more, reasons[omission]);
}

void inputs_free_file(struct listed_input *file)
{
    contents_free(&file->contents);
    vec_free(&file->chunks_elsewhere);
    prof_profile_free(file->profile);
    mem_free(file->bytes);
    mem_free(file->place);
}

/* Returns whether that changed the `source` of a file that is left. */
static bool remove_omitted(struct job *job, struct input_list *list)
{
    for (enum omission omission = OMIT_NOT + 1; omission < OMISSIONS && job_ok(job); omission++)
        tell_of_omissions(job, list, omission);
    size_t kept = 0;
    for (size_t i = 0; i < list->files.count; i++) {
        if (list->files.items[i].omission)
            inputs_free_file(&list->files.items[i]);
        else
            list->files.items[kept++] = list->files.items[i];
    }
    list->files.count = kept;
    return kept && job_ok(job) && sources_name(job, list);
}

/* Where there is nothing else, reading a refused file tells the user what to do. */
static void keep_a_refusal_if_alone(struct input_list *list)
{
    struct listed_input *refused = NULL;
    for (size_t i = 0; i < list->files.count; i++) {
        if (!list->files.items[i].omission)
            return;
        if (!refused && list->files.items[i].omission == OMIT_REFUSED)
            refused = &list->files.items[i];
    }
    if (refused)
        refused->omission = OMIT_NOT;
}

static bool has_found_files(const struct input_list *list)
{
    for (size_t i = 0; i < list->files.count; i++)
        if (list->files.items[i].directory)
            return true;
    return false;
}

bool inputs_list(struct job *job, const prof_input *inputs, size_t count, const prof_options *options,
                 struct input_list *list)
{
    *list = (struct input_list){0};
    if (!count)
        return job_fail(job, PROF_ERR_USAGE, "no input");
    for (size_t i = 0; i < count && job_ok(job); i++)
        walk_input(job, inputs[i], options, list);
    archives_expand(job, options, list);
    if (job_ok(job) && has_found_files(list)) {
        survey_formats(job, options, list);
        conventions_apply(job, list);
        jmh_count_operations(job, list);
        keep_a_refusal_if_alone(list);
    }
    remove_omitted(job, list);
    if (!list->files.count)
        job_fail(job, PROF_ERR_EMPTY, "%.500s: no profile%s%.100s is in it%s", inputs[0].name,
                 options->input_format ? " in the format " : "",
                 options->input_format ? options->input_format : "", count > 1 ? " or the other inputs" : "");
    return job_ok(job);
}

bool inputs_have_format(struct job *job, const prof_input *inputs, size_t count, const char *output,
                        const prof_format *format)
{
    const prof_options options = {.size = sizeof options, .output = output, .salvage = true};
    struct input_list list = {0};
    for (size_t i = 0; i < count && job_ok(job); i++)
        walk_input(job, inputs[i], &options, &list);
    survey_formats(job, &options, &list);
    bool found = false;
    for (size_t i = 0; i < list.files.count; i++)
        found |= list.files.items[i].format == format && !list.files.items[i].omission;
    inputs_free(&list);
    return found;
}

bool inputs_may_go_on(const prof_options *options, prof_status failure)
{
    if (failure == PROF_ERR_EMPTY || failure == PROF_ERR_TRUNCATED)
        return !options->strict;
    return options->salvage &&
           (failure == PROF_ERR_CORRUPT || failure == PROF_ERR_FORMAT || failure == PROF_ERR_UNSUPPORTED);
}

bool inputs_drop_repeats(struct job *job, struct input_list *list, bool sources_matter)
{
    repeats_find(job, list);
    unmarked_check(job, list);
    bool right = true;
    for (size_t i = 0; i < list->files.count; i++) {
        const struct listed_input *file = &list->files.items[i];
        right &= file->omission ? !file->in_merge : !file->held_back && !file->chunks_elsewhere.count;
    }
    bool renamed = remove_omitted(job, list);
    return right && list->files.count > 1 && !(renamed && sources_matter);
}

void inputs_free(struct input_list *list)
{
    for (size_t i = 0; i < list->files.count; i++)
        inputs_free_file(&list->files.items[i]);
    archives_close(list);
    source_close_ahead(&list->stream);
    vec_free(&list->files);
    arena_free(&list->names);
}
