#include "core/heap.h"

#include "core/job.h"

enum { GRAIN = 256 };
/* Smaller blocks come and go too often to ask the system for their pages each time. */
enum { WORTH_DROPPING = 256 << 10 };

struct hole {
    struct hole *next;
    size_t size;
};

static size_t round_up(size_t size, size_t step)
{
    return (size + step - 1) / step * step;
}

/* Takes bytes from the start of the hole that `link` points to. */
static void *cut(struct hole **link, size_t size)
{
    struct hole *hole = *link, rest = {hole->next, hole->size - size};
    char *end = (char *)hole + size;
    *link = rest.size ? (struct hole *)end : rest.next;
    if (rest.size)
        **link = rest;
    return hole;
}

void *heap_take(struct heap *heap, size_t size)
{
    size = round_up(size, GRAIN);
    pthread_mutex_lock(&heap->lock);
    if (!heap->start && (heap->holes = system_map(NULL, 0, HEAP_SIZE))) {
        *heap->holes = (struct hole){NULL, HEAP_SIZE};
        heap->start = (char *)heap->holes;
    }
    struct hole **link = &heap->holes;
    while (*link && (*link)->size < size)
        link = &(*link)->next;
    void *block = *link ? cut(link, size) : NULL;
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
    bool grew = !extra || ((char *)*link == end && (*link)->size >= extra && cut(link, extra));
    pthread_mutex_unlock(&heap->lock);
    return grew;
}

static void join_to_next(struct hole *hole)
{
    if ((char *)hole + hole->size == (char *)hole->next)
        *hole = (struct hole){hole->next->next, hole->size + hole->next->size};
}

/* Gives the system the huge pages that lie wholly in a hole, now that it has gained a block. */
static void drop_pages(char *heap, const struct hole *hole, const void *block, size_t size)
{
    size_t hole_at = (size_t)((const char *)hole - heap), block_at = (size_t)((const char *)block - heap);
    size_t start = MAX(round_up(hole_at + sizeof *hole, HUGE_PAGE), block_at / HUGE_PAGE * HUGE_PAGE);
    size_t end = MIN((hole_at + hole->size) / HUGE_PAGE * HUGE_PAGE, round_up(block_at + size, HUGE_PAGE));
    if (start < end)
        system_drop_pages(heap + start, end - start);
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
    if (size >= WORTH_DROPPING)
        drop_pages(heap->start, before && before->next != hole ? before : hole, block, size);
    pthread_mutex_unlock(&heap->lock);
}

void heap_close(struct heap *heap)
{
    if (heap->start)
        system_unmap(heap->start, HEAP_SIZE);
    pthread_mutex_destroy(&heap->lock);
}
