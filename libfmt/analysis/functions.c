#include "analysis/functions.h"

#include <stdlib.h>

#include "model/sides.h"

prof_id functions_find(const struct functions *functions, const struct job *job, struct span name)
{
    return table_find_text(&functions->list, name, hash_bytes(name.text, name.length, job->seed));
}

prof_id functions_add(struct functions *functions, struct job *job, struct span name)
{
    uint32_t hash = hash_bytes(name.text, name.length, job->seed);
    prof_id id = table_find_text(&functions->list, name, hash);
    if (id != NO_ID)
        return id;
    struct function function = {name, name.length};
    id = table_add_text(job, &functions->list, &function, hash, &functions->text);
    return id == NO_ID ? 0 : id;
}

static prof_id file_of(const prof_profile *profile, size_t frame)
{
    return profile->functions.items[profile->frames.items[frame].function].file;
}

/* Returns whether some name is in several files. */
static bool name_frames(struct functions *functions, struct job *job, bool by_signature)
{
    const prof_profile *profile = functions->profile;
    byte_vec name = {0};
    bool has_namesakes = false;
    for (size_t id = 1; id < profile->frames.count && job_ok(job); id++) {
        const prof_frame *frame = &profile->frames.items[id];
        char buffer[FRAME_NAME_SIZE];
        name.count = 0;
        bytes_add(job, &name, model_frame_name(profile, frame, buffer));
        if (by_signature)
            bytes_add(job, &name, model_text(profile, profile->functions.items[frame->function].signature));
        functions->of_frame[id] = functions_add(functions, job, span_of_bytes(&name));
        prof_id file = file_of(profile, id), *known = &functions->list.items[functions->of_frame[id]].file;
        has_namesakes |= file && *known && *known != file;
        *known = *known ? *known : file;
    }
    vec_free(&name);
    return has_namesakes;
}

/*
 * Two paths need not be two files: a comparison's sides are often built in different folders, or bundled
 * under different names. They are known to be two only if one input has both. So each input gets a bit, as
 * far as there are bits, and each path gets the bits of the inputs that use it.
 */
typedef uint64_t input_set;
enum { BITS_OF_A_SIDE = 32, MOST_PATH_PARTS = 8 };

struct namesake {
    prof_id name, frame;
    struct span path;
    input_set inputs; /* of the path */
};

static void find_inputs_of_stacks(struct job *job, const prof_profile *profile, input_set *by_stack)
{
    prof_id base = diff_key(profile), source = model_find_string(profile, span_of(LABEL_SOURCE));
    uint32_t *numbers = mem_new(job, profile->strings.count * SIDES, sizeof *numbers), counts[SIDES] = {0};
    for (size_t k = 0; numbers && k < profile->kinds.count; k++) {
        for (size_t i = 0; i < profile->kinds.items[k]->rows.count; i++) {
            const struct row *row = &profile->kinds.items[k]->rows.items[i];
            const prof_label *label = model_find_label(profile, row->labels, source);
            enum side side = diff_side(profile, base, row);
            uint32_t *number = &numbers[(label ? label->text : 0) * (size_t)SIDES + side];
            *number = *number ? *number : ++counts[side];
            by_stack[row->stack] |= UINT64_C(1) << (side * BITS_OF_A_SIDE + MIN(*number, BITS_OF_A_SIDE) - 1);
        }
    }
    mem_free(numbers);
}

static void find_inputs_of_frames(struct job *job, const prof_profile *profile, input_set *by_frame)
{
    const struct stacks *stacks = &profile->stacks;
    input_set *by_stack = mem_new(job, stacks->nodes.count, sizeof *by_stack);
    if (!by_stack)
        return;
    find_inputs_of_stacks(job, profile, by_stack);
    for (prof_id stack = (prof_id)stacks->nodes.count; stack-- > STACK_ROOTS;) {
        size_t length;
        const prof_id *run = stack_run(stacks, stack, &length);
        for (size_t i = 0; i < length; i++)
            by_frame[run[i]] |= by_stack[stack];
        by_stack[stack_parent(stacks, stack)] |= by_stack[stack];
    }
    mem_free(by_stack);
}

/* The last `parts` parts of a path. */
static struct span path_tail(struct span path, size_t parts)
{
    size_t start = path.length + 1;
    for (size_t i = 0; i < parts && start; i++) {
        const char *slash = parts < MOST_PATH_PARTS ? memrchr(path.text, '/', start - 1) : NULL;
        start = slash ? (size_t)(slash - path.text) + 1 : 0;
    }
    return span_from(path, MIN(start, path.length));
}

/* Paths are compared from their ends, so that those with one tail come together. */
static int by_name_then_path(const void *first, const void *second)
{
    const struct namesake *a = first, *b = second;
    int order = COMPARE(a->name, b->name);
    for (size_t parts = 1; !order && a->path.text != b->path.text && parts <= MOST_PATH_PARTS; parts++)
        order = span_compare(path_tail(a->path, parts), path_tail(b->path, parts));
    return order;
}

static bool some_input_has_two(const struct namesake *group, size_t count)
{
    /* The last bit of a side is shared by all further inputs, so it proves nothing. */
    const input_set own_bits =
        ~(UINT64_C(1) << (BITS_OF_A_SIDE - 1) | UINT64_C(1) << (2 * BITS_OF_A_SIDE - 1));
    input_set seen = 0;
    for (size_t i = 0; i < count; i++) {
        if (i && group[i].path.text == group[i - 1].path.text)
            continue;
        if (seen & group[i].inputs & own_bits)
            return true;
        seen |= group[i].inputs;
    }
    return false;
}

static void add_file_to_name(struct functions *functions, struct job *job, const struct namesake *group,
                             size_t count, size_t parts)
{
    struct span plain = function_name(functions, group->name), tail = path_tail(group->path, parts);
    byte_vec name = {0};
    bytes_add(job, &name, plain);
    bytes_printf(job, &name, " (%.*s)", (int)tail.length, tail.text);
    prof_id id = job_ok(job) ? functions_add(functions, job, span_of_bytes(&name)) : 0;
    vec_free(&name);
    if (!id)
        return;
    functions->list.items[id].plain_length = plain.length;
    functions->list.items[id].file = file_of(functions->profile, group->frame);
    for (size_t i = 0; i < count; i++)
        functions->of_frame[group[i].frame] = id;
}

/* The list is split into groups that share a name and the last `parts` parts of their paths. */
static void tell_apart(struct functions *functions, struct job *job, const struct namesake *list,
                       size_t count, size_t parts)
{
    for (size_t first = 0, end; first < count && job_ok(job); first = end) {
        struct span tail = path_tail(list[first].path, parts);
        end = first + 1;
        while (end < count && list[end].name == list[first].name &&
               span_equal(path_tail(list[end].path, parts), tail))
            end++;
        if (parts < MOST_PATH_PARTS && some_input_has_two(list + first, end - first))
            tell_apart(functions, job, list + first, end - first, parts + 1);
        else if (parts)
            add_file_to_name(functions, job, list + first, end - first, parts);
    }
}

/* A Go name has its package, so it is one function. Go gives it the file of whatever was first seen inlined
 * in it. */
static bool is_go(struct span path)
{
    return span_ends(path, ".go");
}

static void separate_namesakes(struct functions *functions, struct job *job)
{
    const prof_profile *profile = functions->profile;
    input_set *by_frame = mem_new(job, profile->frames.count, sizeof *by_frame);
    input_set *by_file = mem_new(job, profile->strings.count, sizeof *by_file);
    VEC(struct namesake) list = {0};
    input_set all = 0, with_files = 0;
    if (job_ok(job))
        find_inputs_of_frames(job, profile, by_frame);
    for (size_t frame = 1; frame < profile->frames.count && job_ok(job); frame++) {
        by_file[file_of(profile, frame)] |= by_frame[frame];
        all |= by_frame[frame];
        with_files |= file_of(profile, frame) ? by_frame[frame] : 0;
    }
    /* If an input names no files, its functions could not be matched with those of the others. */
    for (prof_id frame = 1; with_files == all && frame < profile->frames.count && job_ok(job); frame++) {
        prof_id file = file_of(profile, frame);
        if (file && by_frame[frame] && !is_go(model_text(profile, file)))
            vec_push(job, &list,
                     (struct namesake){functions->of_frame[frame], frame, model_text(profile, file),
                                       by_file[file]});
    }
    if (list.count)
        qsort(list.items, list.count, sizeof *list.items, by_name_then_path);
    tell_apart(functions, job, list.items, list.count, 0);
    vec_free(&list);
    mem_free(by_frame);
    mem_free(by_file);
}

bool functions_identify(struct functions *functions, struct job *job, const prof_profile *profile,
                        bool by_signature)
{
    *functions =
        (struct functions){profile, .of_frame = mem_new(job, profile->frames.count, sizeof(prof_id))};
    functions_add(functions, job, span_of(""));
    if (job_ok(job) && name_frames(functions, job, by_signature) && job_ok(job))
        separate_namesakes(functions, job);
    functions->no_stack = job_ok(job) ? functions_add(functions, job, span_of(NO_STACK_NAME)) : 0;
    return job_ok(job);
}

void functions_free(struct functions *functions)
{
    table_free(&functions->list);
    mem_free(functions->of_frame);
    arena_free(&functions->text);
}
