#include "model/stack_map.h"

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

struct hashed_run *stack_map_add(struct stack_map *map, prof_id stack)
{
    if (map->count == LOOKUP_BATCH)
        add_waiting(map);
    prefetch(&map->hashes[stack_parent(map->from, stack)]);
    prefetch(&map->stacks[stack_parent(map->from, stack)]);
    struct hashed_run *run = &map->runs[map->count];
    map->waiting[map->count++] = stack;
    size_t length;
    const prof_id *old = stack_run(map->from, stack, &length), *frames = map->frames;
    run_fill(run, old, length);
    if (!frames)
        return run;
#pragma GCC unroll 16
    for (size_t i = 0; i < RUN_LENGTH; i++)
        run->frames[i] = (frames[run->frames[i]] - 1) & -(prof_id)(i < length);
    return run;
}

void stack_map_end(struct stack_map *map)
{
    add_waiting(map);
    mem_free(map->hashes);
}

void stack_map_all(struct stack_map *map)
{
    stack_map_begin(map);
    for (prof_id stack = STACK_ROOTS; stack < map->from->nodes.count && job_ok(map->job); stack++)
        stack_map_add(map, stack);
    stack_map_end(map);
}
