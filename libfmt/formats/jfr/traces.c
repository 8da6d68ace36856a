/* Gives the sums their stacks. Only the traces that a wanted sample has are read. */
#include "formats/jfr/frames.h"
#include "formats/jfr/runs.h"

/* The type of the traces that the wanted events have, or NULL. Notes which bindings have them. */
static const struct jfr_type *type_of_traces(struct chunk_decoder *decoder)
{
    const struct jfr_type *type = NULL;
    for (size_t i = 0; i < decoder->decoded->groups.count; i++) {
        struct event_group *group = &decoder->decoded->groups.items[i];
        const struct binding *binding = &decoder->bindings.items[i / VARIANTS];
        const struct jfr_field *field =
            binding->stack == NO_FIELD ? NULL : &binding->type->fields[binding->stack];
        group->has_traces = group->seen && group->wanted && field && field->pooled &&
                            chunk_pool(&decoder->chunk, field->type)->count;
        /* The tables of frames and runs hold for one layout. */
        if (group->has_traces && type && type != field->type)
            reader_fail(&decoder->jfr, decoder->chunk.bytes.items,
                        "the metadata has two types of stack trace");
        type = group->has_traces ? field->type : type;
    }
    return type;
}

/* Marks the entries in use. Until they are read, a sum's stack is the index of its entry plus 1, or 0. */
static void find_traces(struct chunk_decoder *decoder, const struct jfr_type *type)
{
    struct decoded_chunk *decoded = decoder->decoded;
    const jfr_pool *pool = chunk_pool(&decoder->chunk, type);
    for (size_t first = 0; first < decoded->sums.count; first += LOOKUP_BATCH) {
        struct stack_sum *sums = decoded->sums.items + first;
        size_t count = MIN(decoded->sums.count - first, LOOKUP_BATCH);
        const struct pool_entry *entries[LOOKUP_BATCH];
        pool_find_many(&decoder->jfr, type, &sums->stack_key, sizeof *sums, count, entries);
        for (size_t i = 0; i < count; i++) {
            if (entries[i] &&
                decoded->groups.items[decoded->contexts.items[sums[i].context].group].has_traces) {
                sums[i].stack = (uint32_t)(entries[i] - pool->items) + 1;
                decoder->trace_stacks.items[entries[i] - pool->items] = true;
            }
        }
    }
}

/* Gives a frame to each method that an event names beside its stack. */
static void add_leaves(struct chunk_decoder *decoder)
{
    for (size_t i = 0; i < decoder->leaves.count; i++) {
        struct added_leaf leaf = decoder->leaves.items[i];
        if (vec_push(decoder->jfr.job, &decoder->frames, (struct frame_key){.method = leaf.method}))
            decoder->decoded->contexts.items[leaf.context].leaf = (prof_id)decoder->frames.count;
    }
}

static void leave_out_repeats(struct decoded_chunk *decoded)
{
    const prof_profile *names = decoded->names;
    bool any = false;
    for (size_t i = 0; i < decoded->groups.count; i++)
        any |= decoded->groups.items[i].has_traces && decoded->groups.items[i].rule->unless_leaf;
    for (size_t i = 0; any && i < decoded->sums.count; i++) {
        struct stack_sum *sum = &decoded->sums.items[i];
        const struct event_group *group = &decoded->groups.items[decoded->contexts.items[sum->context].group];
        prof_id function = group->rule->unless_leaf && !group->described ? decoded_leaf(decoded, sum) : 0;
        if (function &&
            span_is(model_text(names, names->functions.items[function].name), group->rule->unless_leaf))
            sum->stack = NO_ID;
    }
}

bool traces_resolve(struct chunk_decoder *decoder)
{
    struct job *job = decoder->jfr.job;
    struct decoded_chunk *decoded = decoder->decoded;
    const struct jfr_type *type = type_of_traces(decoder);
    /* decoded_rest may have freed the stacks' frames, and stacks_append would not notice. */
    if (!stacks_make_room(job, &decoded->names->stacks) || !type)
        return job_ok(job);
    size_t frames = field_named(type, "frames");
    if (frames == NO_FIELD || !type->fields[frames].array || type->fields[frames].pooled)
        return job_fail_at(job, PROF_ERR_UNSUPPORTED, decoder->chunk.offset,
                           "this chunk's stack traces have no array of frames");
    struct frame_layout layout = frames_layout(decoder, type->fields[frames].type);
    decoder->trace_stacks.count = 0;
    if (!vec_extend(job, &decoder->trace_stacks, chunk_pool(&decoder->chunk, type)->count))
        return false;
    find_traces(decoder, type);
    runs_find(decoder, type, frames);
    frames_read(decoder, &layout);
    for (struct stack_sum *sum = decoded->sums.items; sum < decoded->sums.items + decoded->sums.count; sum++)
        sum->stack = sum->stack ? decoder->trace_stacks.items[sum->stack - 1] : STACK_EMPTY;
    add_leaves(decoder);
    frames_describe(decoder, &layout);
    if (job_ok(job) && job_ok(&decoded->names->job))
        leave_out_repeats(decoded);
    return job_ok(job);
}
