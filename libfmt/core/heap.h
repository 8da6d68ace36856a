/*
 * Memory on huge pages, for blocks that are too small to have such pages to themselves. With malloc's small
 * pages, faults and misses of the TLB are a fifth of a conversion.
 */
#ifndef CORE_HEAP_H
#define CORE_HEAP_H

#include <pthread.h>
#include <stdatomic.h>

#include "core/system.h"

enum { HEAP_SIZE = 64 * HUGE_PAGE };

/* Starts out zeroed, but for its lock, and maps its memory on first use. Any thread may use it. */
struct heap {
    pthread_mutex_t lock;
    _Atomic(char *) start;
    struct hole *holes; /* in the order of their addresses */
};

/* Not zeroed. NULL if there is no room. */
void *heap_take(struct heap *heap, size_t size);
/* Grows a block where it is. Returns false if what follows it is in use, or if it would not grow. */
bool heap_extend(struct heap *heap, void *block, size_t size, size_t new_size);
void heap_give_back(struct heap *heap, void *block, size_t size);
void heap_close(struct heap *heap);

static inline bool heap_holds(struct heap *heap, const void *block)
{
    char *start = atomic_load(&heap->start);
    return start && (uintptr_t)block - (uintptr_t)start < HEAP_SIZE;
}

#endif
