#include "core/heap.h"

/* The unused end of the heap goes back to the system once it is this large. */
enum { GRAIN = 256, MOST_SPARE = 4 * HUGE_PAGE };

struct hole {
    struct hole *next;
    size_t size;
};

static size_t round_up(size_t size, size_t step)
{
    return (size + step - 1) / step * step;
}

/* Takes bytes from the start of the hole that `link` points to. */
static void *cut(struct heap *heap, struct hole **link, size_t size)
{
    struct hole *hole = *link, rest = {hole->next, hole->size - size};
    char *end = (char *)hole + size;
    *link = rest.size ? (struct hole *)end : rest.next;
    if (rest.size)
        **link = rest;
    if (end > heap->used_up_to)
        heap->used_up_to = end;
    return hole;
}

void *heap_take(struct heap *heap, size_t size)
{
    size = round_up(size, GRAIN);
    pthread_mutex_lock(&heap->lock);
    if (!heap->start && (heap->holes = system_map(NULL, 0, HEAP_SIZE))) {
        *heap->holes = (struct hole){NULL, HEAP_SIZE};
        heap->start = heap->used_up_to = (char *)heap->holes;
    }
    struct hole **link = &heap->holes;
    while (*link && (*link)->size < size)
        link = &(*link)->next;
    void *block = *link ? cut(heap, link, size) : NULL;
    pthread_mutex_unlock(&heap->lock);
    return block;
}

bool heap_extend(struct heap *heap, void *block, size_t size, size_t new_size)
{
    if (new_size <= size)
        return false;
    char *end = (char *)block + round_up(size, GRAIN);
    size_t extra = round_up(new_size, GRAIN) - round_up(size, GRAIN);
    pthread_mutex_lock(&heap->lock);
    struct hole **link = &heap->holes;
    while (*link && (char *)*link < end)
        link = &(*link)->next;
    bool grew = !extra || ((char *)*link == end && (*link)->size >= extra && cut(heap, link, extra));
    pthread_mutex_unlock(&heap->lock);
    return grew;
}

static void join_to_next(struct hole *hole)
{
    if ((char *)hole + hole->size == (char *)hole->next)
        *hole = (struct hole){hole->next->next, hole->size + hole->next->size};
}

static void trim(struct heap *heap, const struct hole *last)
{
    char *start = heap->start;
    size_t offset = (size_t)((const char *)last - start), used = (size_t)(heap->used_up_to - start);
    size_t kept = round_up(offset + sizeof *last, HUGE_PAGE);
    if (offset + last->size == HEAP_SIZE && used >= kept + MOST_SPARE) {
        system_drop_pages(start + kept, round_up(used, HUGE_PAGE) - kept);
        heap->used_up_to = start + kept;
    }
}

void heap_give_back(struct heap *heap, void *block, size_t size)
{
    struct hole *hole = block, *before = NULL, **link = &heap->holes;
    pthread_mutex_lock(&heap->lock);
    for (; *link && *link < hole; link = &before->next)
        before = *link;
    *hole = (struct hole){*link, round_up(size, GRAIN)};
    *link = hole;
    join_to_next(hole);
    if (before)
        join_to_next(before);
    trim(heap, before && before->next != hole ? before : hole);
    pthread_mutex_unlock(&heap->lock);
}

void heap_close(struct heap *heap)
{
    if (heap->start)
        system_unmap(heap->start, HEAP_SIZE);
    pthread_mutex_destroy(&heap->lock);
}
