/* Puts the rows in order, and numbers the locations, functions and strings that they use. */
#include <stdatomic.h>

#include "core/parallel.h"
#include "formats/pprof/writer.h"

enum { STACKS_IN_PART = BUFFER_SIZE(32 << 10) };

static size_t count_rows(struct pprof_writer *writer, uint32_t *own)
{
    size_t total = 0;
    for (size_t k = 0; k < writer->profile->kinds.count; k++) {
        const struct kind *kind = writer->profile->kinds.items[k];
        for (const struct row *row = kind->rows.items; row < kind->rows.items + kind->rows.count; row++) {
            own[row->stack]++;
            writer->label_sets[row->labels].used = true;
        }
        total += kind->rows.count;
    }
    return total;
}

/*
 * Turns each stack's number of rows into the place of its first row. A stack's rows are followed by those of
 * the stacks below it. Since a parent's id is below its child's, two passes do without a walk of the tree.
 */
static void place_stacks(struct pprof_writer *writer, uint32_t *own, uint32_t *below)
{
    const struct stacks *stacks = &writer->profile->stacks;
    for (prof_id stack = (prof_id)stacks->nodes.count; stack-- > STACK_ROOTS;)
        below[stack_parent(stacks, stack)] += own[stack] + below[stack];
    uint32_t next_root = 0;
    for (prof_id stack = 0; stack < stacks->nodes.count; stack++) {
        /* Once a stack has its place, `below` is the place for its next child. */
        uint32_t *next = stack < STACK_ROOTS ? &next_root : &below[stack_parent(stacks, stack)];
        uint32_t rows = own[stack], all = rows + below[stack];
        writer->used_stacks[stack] = (rows ? HAS_ROWS : 0) | (all ? IS_USED : 0);
        writer->deepest = MAX(writer->deepest, rows ? stack_depth(stacks, stack) : 0);
        writer->all_depths += (uint64_t)rows * stack_depth(stacks, stack);
        own[stack] = *next;
        below[stack] = *next + rows;
        *next += all;
    }
}

bool pprof_order_rows(struct pprof_writer *writer)
{
    struct job *job = writer->job;
    const prof_profile *profile = writer->profile;
    size_t stacks = profile->stacks.nodes.count;
    uint32_t *places = mem_new(job, stacks, sizeof *places), *below = mem_new(job, stacks, sizeof *below);
    writer->used_stacks = mem_new(job, stacks, 1);
    writer->label_sets = mem_new(job, profile->label_sets.count, sizeof *writer->label_sets);
    size_t total = job_ok(job) ? count_rows(writer, places) : 0;
    if (total > UINT32_MAX)
        job_fail(job, PROF_ERR_LIMIT, "more than four billion distinct samples");
    if (job_ok(job))
        place_stacks(writer, places, below);
    mem_free(below);
    if (job_ok(job) && vec_reserve(job, &writer->rows, total)) {
        writer->rows.count = total;
        for (uint32_t k = 0; k < profile->kinds.count; k++) {
            const struct row *rows = profile->kinds.items[k]->rows.items;
            for (uint32_t i = 0, count = (uint32_t)profile->kinds.items[k]->rows.count; i < count; i++) {
                prefetch(&writer->rows.items[places[rows[MIN(i + 16, count - 1)].stack]]);
                writer->rows.items[places[rows[i].stack]++] = (struct row_ref){rows[i].stack, k, i};
            }
        }
    }
    mem_free(places);
    return job_ok(job);
}

static uint32_t chain_id(struct pprof_writer *writer, struct chain chain)
{
    uint32_t index = table_intern(writer->job, &writer->chains, &chain, sizeof chain);
    return no_location(writer) + (index == NO_ID ? 0 : index);
}

/* Joins each inlined frame to its caller's location, which can be in the stack's parent. */
static void find_chains(struct pprof_writer *writer)
{
    const struct stacks *stacks = &writer->profile->stacks;
    const prof_frame *frames = writer->profile->frames.items;
    uint32_t none = no_location(writer);
    writer->ended_locations = mem_resize(writer->job, NULL, stacks->frames.count + RUN_LENGTH, sizeof none);
    writer->last_locations = mem_resize(writer->job, NULL, stacks->nodes.count, sizeof none);
    for (prof_id stack = 0; stack < stacks->nodes.count && job_ok(writer->job); stack++) {
        uint32_t open = stack < STACK_ROOTS ? none : writer->last_locations[stack_parent(stacks, stack)];
        size_t length;
        const prof_id *run = stack_run(stacks, stack, &length);
        uint32_t *ended = writer->ended_locations + (run - stacks->frames.items);
        for (size_t i = 0; i < length && writer->used_stacks[stack]; i++) {
            bool joins = (frames[run[i]].flags & PROF_FRAME_IN_CALLER) && open != none;
            ended[i] = joins ? none : open;
            open = joins ? chain_id(writer, (struct chain){open, run[i]}) : run[i];
        }
        writer->last_locations[stack] = open;
    }
}

struct marking {
    const struct pprof_writer *writer;
    _Atomic uint8_t *marks; /* by location */
};

/* Looks first, since a store would take the cache line from the other threads. */
ALWAYS_INLINE void mark(_Atomic uint8_t *place)
{
    if (!atomic_load_explicit(place, memory_order_relaxed))
        atomic_store_explicit(place, true, memory_order_relaxed);
}

static void mark_locations(void *user, size_t part, unsigned seat, struct job *job)
{
    const struct pprof_writer *writer = ((const struct marking *)user)->writer;
    _Atomic uint8_t *marks = ((const struct marking *)user)->marks;
    const struct stacks *stacks = &writer->profile->stacks;
    size_t end = MIN((part + 1) * STACKS_IN_PART, stacks->nodes.count);
    for (prof_id stack = (prof_id)MAX(part * STACKS_IN_PART, STACK_ROOTS); stack < end; stack++) {
        if (!writer->used_stacks[stack])
            continue;
        /* Runs follow each other as their stacks do, so one loop takes all until the next unused one. */
        size_t length;
        const uint32_t *location = locations_of_run(writer, stack, &length);
        while (stack + 1 < end && writer->used_stacks[stack + 1])
            stack++;
        const uint32_t *last_run = locations_of_run(writer, stack, &length);
        for (const uint32_t *last = last_run + length; location < last; location++)
            mark(&marks[*location]);
    }
    for (size_t stack = part * STACKS_IN_PART; writer->last_locations && stack < end; stack++)
        if (writer->used_stacks[stack] & HAS_ROWS)
            mark(&marks[writer->last_locations[stack]]);
}

static void number_locations(struct pprof_writer *writer)
{
    struct job *job = writer->job;
    const prof_profile *profile = writer->profile;
    bool has_inlining = false;
    for (size_t i = 0; i < profile->frames.count; i++)
        has_inlining |= (profile->frames.items[i].flags & PROF_FRAME_IN_CALLER) != 0;
    chain_id(writer, (struct chain){NO_ID, NO_ID});
    if (has_inlining)
        find_chains(writer);
    size_t count = profile->frames.count + writer->chains.count;
    struct marking marking = {writer, mem_new(job, count, sizeof *marking.marks)};
    if (vec_extend(job, &writer->locations.numbers, count) &&
        parallel_for(job, parts_for(profile->stacks.nodes.count, STACKS_IN_PART), mark_locations, &marking))
        for (uint32_t id = 0; id < count; id++)
            if (marking.marks[id] && id != no_location(writer))
                number_of(job, &writer->locations, id);
    mem_free((void *)marking.marks);
}

static void number_functions(struct pprof_writer *writer)
{
    const prof_profile *profile = writer->profile;
    for (size_t i = 0; i < writer->locations.ids.count; i++) {
        for (uint32_t id = writer->locations.ids.items[i]; id != no_location(writer);) {
            struct chain chain = chain_of(writer, id);
            if (profile->frames.items[chain.frame].function)
                number_of(writer->job, &writer->functions, profile->frames.items[chain.frame].function);
            id = chain.outer;
        }
    }
    for (size_t i = 0; i < writer->functions.ids.count; i++) {
        const prof_function *function = &profile->functions.items[writer->functions.ids.items[i]];
        string_number(writer, function->name);
        string_number(writer, function->system_name);
        string_number(writer, file_of(function));
    }
}

static void encode_label(struct pprof_writer *writer, const prof_label *label)
{
    if (!vec_reserve(writer->job, &writer->labels, 6 * FIELD_HEAD_SIZE))
        return;
    /* pprof drops a 0 that has no unit, and takes the key for the unit where there is none. */
    bool needs_unit = !label->text && !label->unit && label->origin != PROF_LABEL_OWN;
    uint8_t *start = writer->labels.items + writer->labels.count;
    uint8_t *out = put_number_field(start + 2, LABEL_FIELD_KEY, (uint64_t)string_number(writer, label->key));
    out = put_number_field(out, LABEL_FIELD_TEXT, (uint64_t)string_number(writer, label->text));
    out = put_number_field(out, LABEL_FIELD_NUMBER, (uint64_t)label->number);
    out = put_number_field(out, LABEL_FIELD_UNIT,
                           (uint64_t)string_number(writer, needs_unit ? label->key : label->unit));
    writer->labels.count = (size_t)(close_record(start, SAMPLE_LABEL, out) - writer->labels.items);
}

static void encode_labels(struct pprof_writer *writer)
{
    for (prof_id set = 0; set < writer->profile->label_sets.count; set++) {
        struct label_bytes *bytes = &writer->label_sets[set];
        size_t count;
        const prof_label *labels = model_label_set(writer->profile, set, &count);
        bytes->start = writer->labels.count;
        for (size_t i = 0; i < count && bytes->used; i++)
            encode_label(writer, &labels[i]);
        bytes->length = writer->labels.count - bytes->start;
    }
}

bool pprof_number_what_is_used(struct pprof_writer *writer)
{
    if (vec_reserve(writer->job, &writer->labels, 1))
        encode_labels(writer);
    number_locations(writer);
    if (job_ok(writer->job))
        number_functions(writer);
    return job_ok(writer->job);
}
