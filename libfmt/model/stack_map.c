#include "model/stack_map.h"

#include "core/parallel.h"

enum { STACKS_IN_PART = 512, PARTS_FOR_THREAD = 8 };

bool stack_map_begin(struct stack_map *map)
{
    map->hashes = mem_resize(map->job, NULL, map->from->nodes.count, sizeof *map->hashes);
    for (prof_id root = 0; root < STACK_ROOTS; root++) {
        map->stacks[root] = MAX(map->stacks[root], STACK_EMPTY + 1);
        if (map->hashes)
            map->hashes[root] = map->to->nodes.items[map->stacks[root] - 1].hash;
    }
    return job_ok(map->job);
}

static void add_waiting(struct stack_map *map)
{
    for (size_t i = 0; i < map->count; i++) {
        prof_id parent = stack_parent(map->from, map->waiting[i]);
        run_hash(map->job, &map->runs[i], map->hashes[parent]);
        map->hashes[map->waiting[i]] = map->runs[i].hash;
        map->runs[i].parent = MAX(map->stacks[parent], 1) - 1;
    }
    stacks_expect(map->to, map->runs, map->count);
    for (size_t i = 0; i < map->count && job_ok(map->job); i++) {
        map->runs[i].parent = map->stacks[stack_parent(map->from, map->waiting[i])] - 1;
        map->stacks[map->waiting[i]] = stacks_add_hashed(map->job, map->to, &map->runs[i]) + 1;
    }
    map->count = 0;
}

ALWAYS_INLINE void translate_run(const struct stack_map *map, prof_id stack, struct hashed_run *run)
{
    size_t length;
    const prof_id *old = stack_run(map->from, stack, &length), *frames = map->frames;
    run_fill(run, old, length);
    if (!frames)
        return;
#pragma GCC unroll 16
    for (size_t i = 0; i < RUN_LENGTH; i++)
        run->frames[i] = (frames[run->frames[i]] - 1) & -(prof_id)(i < length);
}

struct hashed_run *stack_map_add(struct stack_map *map, prof_id stack)
{
    if (map->count == LOOKUP_BATCH)
        add_waiting(map);
    prefetch(&map->hashes[stack_parent(map->from, stack)]);
    prefetch(&map->stacks[stack_parent(map->from, stack)]);
    struct hashed_run *run = &map->runs[map->count];
    map->waiting[map->count++] = stack;
    translate_run(map, stack, run);
    return run;
}

void stack_map_end(struct stack_map *map)
{
    add_waiting(map);
    mem_free(map->hashes);
}

/* Stacks that follow each other. Threads share all the work on them but the adding of those that are new. */
struct block {
    const struct stack_map *map;
    prof_id first;
    size_t count;
    struct hashed_run *runs;
    /* Kept apart from the runs, so that the steps on one thread touch little memory. */
    struct guess {
        prof_id stack, parent;
    } * guesses;
};

/* Runs follow each other as their stacks do, so one plain loop translates the frames of many. */
static void translate_part(void *user, size_t part, unsigned seat, struct job *job)
{
    const struct block *block = user;
    const struct stacks *from = block->map->from;
    const prof_id *new_frames = block->map->frames;
    prof_id translated[(LOOKUP_BATCH + 1) * RUN_LENGTH] = {0};
    size_t end = block->first + MIN((part + 1) * STACKS_IN_PART, block->count), length;
    for (size_t first = block->first + part * STACKS_IN_PART; first < end; first += LOOKUP_BATCH) {
        size_t last = MIN(first + LOOKUP_BATCH, end) - 1;
        const prof_id *old = stack_run(from, (prof_id)first, &length);
        const prof_id *last_run = stack_run(from, (prof_id)last, &length);
        size_t count = new_frames ? (size_t)(last_run - old) + length : 0;
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            translated[i] = new_frames[old[i]] - 1;
        for (size_t stack = first; stack <= last; stack++) {
            struct hashed_run *run = &block->runs[stack - block->first];
            size_t offset = (size_t)(stack_run(from, (prof_id)stack, &length) - old);
            run_fill(run, (new_frames ? translated : old) + offset, length);
            block->map->hashes[stack] = hash_of_run(job, run);
        }
    }
}

static void guess_part(void *user, size_t part, unsigned seat, struct job *job)
{
    const struct block *block = user;
    const struct stacks *to = block->map->to;
    size_t end = MIN((part + 1) * STACKS_IN_PART, block->count);
    for (size_t first = part * STACKS_IN_PART; first < end; first += LOOKUP_BATCH) {
        size_t count = MIN(end - first, LOOKUP_BATCH);
        for (size_t i = first; i < first + count; i++) {
            block->runs[i].hash = block->map->hashes[block->first + i];
            block->runs[i].parent = STACK_EMPTY;
        }
        stacks_expect(to, block->runs + first, count);
        for (size_t i = first; i < first + count; i++) {
            prof_id guess = stacks_guess(to, &block->runs[i]);
            block->guesses[i] = (struct guess){guess, guess ? stack_parent(to, guess) : NO_ID};
        }
    }
}

static void add_block(const struct block *block)
{
    enum { AHEAD = 16 };
    const struct stack_map *map = block->map;
    for (size_t i = 0; i < block->count && job_ok(map->job); i++) {
        prof_id stack = block->first + (prof_id)i, parent = map->stacks[stack_parent(map->from, stack)] - 1;
        if (i + AHEAD < block->count && !block->guesses[i + AHEAD].stack) {
            index_prefetch(&map->to->index, map->hashes[stack + AHEAD]);
            prefetch(&map->to->nodes.items[MAX(map->stacks[stack_parent(map->from, stack + AHEAD)], 1) - 1]);
        }
        if (block->guesses[i].parent == parent) {
            map->stacks[stack] = block->guesses[i].stack + 1;
        } else {
            block->runs[i].parent = parent;
            map->stacks[stack] = stacks_add_hashed(map->job, map->to, &block->runs[i]) + 1;
        }
    }
}

void stack_map_all(struct stack_map *map)
{
    struct job *job = map->job;
    size_t total = map->from->nodes.count;
    size_t most = MIN(STACKS_IN_PART * (job->threads > 1 ? PARTS_FOR_THREAD * job->threads : 1), total);
    struct block block = {map, STACK_ROOTS, 0, mem_resize(job, NULL, most, sizeof *block.runs),
                          mem_resize(job, NULL, most, sizeof *block.guesses)};
    for (stack_map_begin(map); block.first < total && job_ok(job); block.first += (prof_id)block.count) {
        block.count = MIN(total - block.first, most);
        if (!parallel_for(job, parts_for(block.count, STACKS_IN_PART), translate_part, &block))
            break;
        for (prof_id stack = block.first; stack < block.first + block.count; stack++)
            map->hashes[stack] =
                join_hashes(job, map->hashes[stack], map->hashes[stack_parent(map->from, stack)]);
        if (parallel_for(job, parts_for(block.count, STACKS_IN_PART), guess_part, &block))
            add_block(&block);
    }
    mem_free(block.guesses);
    mem_free(block.runs);
    stack_map_end(map);
}
