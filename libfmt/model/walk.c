#include "model/walk.h"

static prof_id family_of(const struct stacks *stacks, prof_id stack)
{
    prof_id parent = stack_parent(stacks, stack);
    return parent < STACK_ROOTS ? STACK_EMPTY : parent;
}

/* Groups the visits by parent: those below stack s are [first[s], first[s + 1]). */
static struct stack_visit *group_visits(struct job *job, const struct stacks *stacks, const uint8_t *wanted,
                                        uint32_t *first)
{
    prof_id count = (prof_id)stacks->nodes.count;
    for (prof_id stack = count; stack-- > 0;)
        first[family_of(stacks, stack)] += (wanted[stack] != 0) + (stack >= STACK_ROOTS && first[stack]);
    for (prof_id stack = 1; stack <= count; stack++)
        first[stack] += first[stack - 1];
    struct stack_visit *grouped = mem_resize(job, NULL, first[count], sizeof *grouped);
    /* Filling from the back turns each group's end into its start, before the group's owner is reached. */
    uint32_t *end = mem_resize(job, NULL, count, sizeof *end);
    if (grouped && end) {
        memcpy(end, first, count * sizeof *end);
        for (prof_id stack = count; stack-- > 0;) {
            uint32_t *next = &first[family_of(stacks, stack)];
            if (stack >= STACK_ROOTS && first[stack] < end[stack])
                grouped[--*next] = (struct stack_visit){stack, false};
            if (wanted[stack])
                grouped[--*next] = (struct stack_visit){stack, true};
        }
    }
    mem_free(end);
    return grouped;
}

struct keyed {
    uint64_t key;
    struct stack_visit visit;
};

struct sorter {
    const struct stacks *stacks;
    const struct visit_order *order;
    unsigned bits; /* of a rank */
    struct keyed *items, *spare;
};

/* The ranks of as many of a visit's frames as fit, from the one at `place`. */
static uint64_t key_of(const struct sorter *sorter, struct stack_visit visit, size_t place)
{
    size_t length;
    const prof_id *run = stack_run(sorter->stacks, visit.stack, &length);
    uint64_t key = 0;
    for (size_t i = place; i < place + 63 / sorter->bits; i++) {
        uint64_t token = i < length ? (uint64_t)run[i] * 2 + (!visit.ends || i + 1 < length) : 0;
        key = key << sorter->bits |
              (i >= length ? 0 : 1 + (sorter->order->ranks ? sorter->order->ranks[token] : token));
    }
    return key | (uint64_t)stack_is_truncated(sorter->stacks, visit.stack) << 63;
}

static void sort_by_key(struct keyed *items, struct keyed *spare, size_t count)
{
    if (count > 12) {
        sort_by_key(items, spare, count / 2);
        sort_by_key(items + count / 2, spare, count - count / 2);
        memcpy(spare, items, count / 2 * sizeof *items);
        const struct keyed *left = spare, *right = items + count / 2, *end = items + count;
        while (left < spare + count / 2 && right < end) {
            bool from_right = right->key < left->key;
            *items++ = *(from_right ? right : left);
            right += from_right;
            left += !from_right;
        }
        memcpy(items, left, (size_t)(spare + count / 2 - left) * sizeof *items);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        struct keyed item = items[i];
        size_t at = i;
        for (; at && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

/* Comparing the runs themselves would wait for memory at each step. */
static void sort_visits(const struct sorter *sorter, struct stack_visit *visits, struct keyed *items,
                        size_t count, size_t place)
{
    for (size_t i = 0; i < count; i++) {
        visits_look_ahead(sorter->stacks, visits + i, count - i);
        items[i] = (struct keyed){key_of(sorter, visits[i], place), visits[i]};
    }
    sort_by_key(items, sorter->spare, count);
    for (size_t i = 0; i < count; i++)
        visits[i] = items[i].visit;
    place += 63 / sorter->bits;
    for (size_t first = 0, end; place < RUN_LENGTH && first < count; first = end) {
        for (end = first + 1; end < count && items[end].key == items[first].key;)
            end++;
        if (end - first > 1)
            sort_visits(sorter, visits + first, items + first, end - first, place);
    }
}

static void sort_families(struct job *job, const struct stacks *stacks, struct stack_visit *grouped,
                          const uint32_t *first, const struct visit_order *order)
{
    size_t count = stacks->nodes.count, largest = 0, fetched = 0;
    for (size_t stack = 0; stack < count; stack++)
        largest = MAX(largest, first[stack + 1] - first[stack]);
    struct sorter sorter = {stacks, order, 64 - (unsigned)__builtin_clzll(2 * order->frames + 1),
                            mem_resize(job, NULL, largest, sizeof *sorter.items),
                            mem_resize(job, NULL, largest / 2, sizeof *sorter.spare)};
    for (size_t stack = 0; stack < count && job_ok(job); stack++) {
        size_t size = first[stack + 1] - first[stack];
        for (; fetched < MIN(first[stack] + 32, first[count]); fetched++)
            visits_look_ahead(stacks, grouped + fetched, first[count] - fetched);
        if (size > 1)
            sort_visits(&sorter, grouped + first[stack], sorter.items, size, 0);
        if (size > 1 && order->amend)
            order->amend(grouped + first[stack], size, order->user);
    }
    mem_free(sorter.items);
    mem_free(sorter.spare);
}

bool stacks_walk(struct job *job, const struct stacks *stacks, const uint8_t *wanted,
                 const struct visit_order *order, visit_vec *visits)
{
    size_t count = stacks->nodes.count;
    uint32_t *first = mem_new(job, count + 1, sizeof *first);
    struct stack_visit *grouped = first ? group_visits(job, stacks, wanted, first) : NULL;
    VEC(struct range { uint32_t at, end; }) open = {0};
    visits->count = 0;
    if (grouped && job_ok(job) && vec_reserve(job, visits, first[count])) {
        if (order)
            sort_families(job, stacks, grouped, first, order);
        vec_push(job, &open, (struct range){first[STACK_EMPTY], first[STACK_EMPTY + 1]});
    }
    while (open.count && job_ok(job)) {
        struct range *range = &open.items[open.count - 1];
        if (range->at == range->end) {
            open.count--;
            continue;
        }
        struct stack_visit visit = grouped[range->at++];
        visits->items[visits->count++] = visit;
        if (!visit.ends)
            vec_push(job, &open, (struct range){first[visit.stack], first[visit.stack + 1]});
    }
    vec_free(&open);
    mem_free(grouped);
    mem_free(first);
    return job_ok(job);
}
