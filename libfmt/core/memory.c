#include "core/memory.h"

#include "core/context.h"
#include "core/system.h"

#ifdef __has_feature
#define HAS_FEATURE __has_feature
#else
#define HAS_FEATURE(name) 0
#endif

struct block_header {
    _Alignas(max_align_t) prof_context *context;
    size_t size;
};

#if !SYSTEM_MAPS_BLOCKS || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) ||                  \
    HAS_FEATURE(address_sanitizer) || HAS_FEATURE(thread_sanitizer)
#define ONLY_MALLOC true
#else
#define ONLY_MALLOC false
#endif

/*
 * Large blocks are mapped directly: they grow without a copy, go back to the system when freed, and have huge
 * pages. Middling ones share the context's heap, unless there is too little in all to fill a huge page.
 */
enum { SMALLEST_MAPPED = HUGE_PAGE, SMALLEST_IN_HEAP = 16 << 10, LARGEST_PAGE = 64 << 10 };

static size_t mapped_length(size_t size)
{
    if (ONLY_MALLOC || size < SMALLEST_MAPPED)
        return 0;
    /* A table of 2^n bytes and a header should not take a huge page for its last few. */
    size_t length = sizeof(struct block_header) + size;
    size_t page = length % HUGE_PAGE < length / 32 ? LARGEST_PAGE : HUGE_PAGE;
    return (length + page - 1) / page * page;
}

static bool belongs_in_heap(prof_context *context, size_t size)
{
    return !ONLY_MALLOC && size >= SMALLEST_IN_HEAP && size < SMALLEST_MAPPED &&
           atomic_load(&context->memory_used) >= HUGE_PAGE;
}

static void release(struct block_header *header)
{
    if (mapped_length(header->size))
        system_unmap(header, mapped_length(header->size));
    else if (heap_holds(&header->context->heap, header))
        heap_give_back(&header->context->heap, header, sizeof *header + header->size);
    else
        free(header);
}

static struct block_header *obtain(prof_context *context, size_t size, bool zeroed)
{
    size_t length = sizeof(struct block_header) + size;
    if (mapped_length(size))
        return system_map(NULL, 0, mapped_length(size));
    void *block = belongs_in_heap(context, size) ? heap_take(&context->heap, length) : NULL;
    if (block)
        return zeroed ? memset(block, 0, length) : block;
    return zeroed ? calloc(1, length) : malloc(length);
}

static struct block_header *resize(struct block_header *old, size_t size)
{
    struct heap *heap = &old->context->heap;
    size_t old_length = mapped_length(old->size), length = mapped_length(size);
    if (old_length && length)
        return system_map(old, old_length, length);
    if (!old_length && !length) {
        if (!heap_holds(heap, old) && !belongs_in_heap(old->context, size))
            return realloc(old, sizeof *old + size);
        if (heap_holds(heap, old) && heap_extend(heap, old, sizeof *old + old->size, sizeof *old + size))
            return old;
    }
    struct block_header *block = obtain(old->context, size, false);
    if (block) {
        memcpy(block, old, sizeof *old + MIN(size, old->size));
        release(old);
    }
    return block;
}

static void *allocate(struct job *job, void *block, size_t count, size_t item_size, bool zeroed)
{
    struct block_header *old = block ? (struct block_header *)block - 1 : NULL;
    prof_context *context = old ? old->context : job->context;
    size_t old_size = old ? old->size : 0, size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > PTRDIFF_MAX / 2) {
        job_fail_memory(job);
        return NULL;
    }
    size_t growth = size - old_size; /* wraps when shrinking, which the counter undoes */
    struct block_header *header = NULL;
    if (job_within(job, PROF_LIMIT_MEMORY, atomic_fetch_add(&context->memory_used, growth) + growth))
        header = old ? resize(old, size) : obtain(context, size, zeroed);
    if (!header) {
        atomic_fetch_sub(&context->memory_used, growth);
        job_fail_memory(job);
        return NULL;
    }
    *header = (struct block_header){context, size};
    return header + 1;
}

/*
 * Zeroed blocks are tables, which are read before they are written. That would cost two faults for each fresh
 * page, of which the second interrupts every other thread. So mapped ones get their pages now, unless huge.
 */
void *mem_new(struct job *job, size_t count, size_t size)
{
    void *block = allocate(job, NULL, count, size, true);
    if (block && mapped_length(count * size) && count * size <= 64 << 20)
        system_provide_pages(block, count * size);
    return block;
}

void *mem_resize(struct job *job, void *block, size_t count, size_t size)
{
    return allocate(job, block, count, size, false);
}

void mem_free(void *block)
{
    if (!block)
        return;
    struct block_header *header = (struct block_header *)block - 1;
    atomic_fetch_sub(&header->context->memory_used, header->size);
    release(header);
}

bool vec_grow(struct job *job, void *items_address, size_t *capacity, size_t count, size_t extra, size_t size)
{
    if (extra > PTRDIFF_MAX / 2)
        return job_fail_memory(job);
    void *items;
    memcpy(&items, items_address, sizeof items);
    size_t wanted = MAX(count + extra, *capacity + *capacity / (items ? 2 : 8) + 16);
    items = mem_resize(job, items, wanted, size);
    if (!items)
        return false;
    memcpy(items_address, &items, sizeof items);
    *capacity = wanted;
    return true;
}

void vec_rest_items(void *items_address, size_t *count, size_t *capacity, size_t size)
{
    void *items, *none = NULL;
    memcpy(&items, items_address, sizeof items);
    if (items && *capacity * size >= WORTH_RESTING) {
        mem_free(items);
        memcpy(items_address, &none, sizeof none);
        *capacity = *count;
    }
    *count = 0;
}

struct arena_block {
    struct arena_block *previous;
    char bytes[];
};

char *arena_take(struct job *job, struct arena *arena, size_t size)
{
    if (!arena->last || size > arena->size - arena->used) {
        size_t block_size = MAX(size, MIN(arena->size * 2 + 4096, (size_t)64 << 10));
        struct arena_block *block = mem_resize(job, NULL, 1, sizeof *block + block_size);
        if (!block)
            return NULL;
        block->previous = arena->last;
        *arena = (struct arena){block, 0, block_size};
    }
    arena->used += size;
    return arena->last->bytes + arena->used - size;
}

char *arena_copy(struct job *job, struct arena *arena, const void *text, size_t length)
{
    char *copy = arena_take(job, arena, length + 1);
    if (!copy)
        return NULL;
    if (length)
        memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

void arena_free(struct arena *arena)
{
    while (arena->last) {
        struct arena_block *previous = arena->last->previous;
        mem_free(arena->last);
        arena->last = previous;
    }
    *arena = (struct arena){0};
}
