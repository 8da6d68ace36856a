/* Allocation that counts against the memory limit, and growable arrays. A failure fails the job. */
#ifndef CORE_MEMORY_H
#define CORE_MEMORY_H

#include "core/job.h"
#include "core/portable.h"

/* Zeroed. Never NULL on success, even for no items. */
void *mem_new(struct job *job, size_t count, size_t size);
/* Like realloc: on failure the old block stays. */
void *mem_resize(struct job *job, void *block, size_t count, size_t size);
void mem_free(void *block);

#define VEC(...)                                                                                             \
    struct {                                                                                                 \
        __VA_ARGS__ *items;                                                                                  \
        size_t count, capacity;                                                                              \
    }

typedef VEC(uint8_t) byte_vec;
typedef VEC(prof_id) id_vec;

bool vec_grow(struct job *job, void *items_address, size_t *capacity, size_t count, size_t extra,
              size_t size);

/* Lets the macros below be statements as well as conditions. */
static inline bool vec_result(bool ok)
{
    return ok;
}

/* Makes room for `extra` more items. These macros evaluate `vec` several times. */
#define vec_reserve(job, vec, extra)                                                                         \
    vec_result(((vec)->items && (vec)->capacity - (vec)->count >= (size_t)(extra)) ||                        \
               vec_grow(job, &(vec)->items, &(vec)->capacity, (vec)->count, extra, sizeof *(vec)->items))
#define vec_push(job, vec, ...)                                                                              \
    vec_result(vec_reserve(job, vec, 1) && ((vec)->items[(vec)->count] = (__VA_ARGS__), ++(vec)->count))
#define vec_append(job, vec, from, n)                                                                        \
    vec_result(!(n) || (vec_reserve(job, vec, n) &&                                                          \
                        (memcpy((vec)->items + (vec)->count, from, (n) * sizeof *(vec)->items),              \
                         (vec)->count += (n))))
/* Grows to at least `n` items, the new ones zeroed. */
#define vec_extend(job, vec, n)                                                                              \
    vec_result((vec)->count >= (size_t)(n) ||                                                                \
               (vec_reserve(job, vec, (n) - (vec)->count) &&                                                 \
                (memset((vec)->items + (vec)->count, 0, ((n) - (vec)->count) * sizeof *(vec)->items),        \
                 (vec)->count = (n))))
#define vec_free(vec) (mem_free((vec)->items), (vec)->items = NULL, (vec)->count = (vec)->capacity = 0)
/*
 * Empties an array that will be filled again later. If it is large, its memory serves others meanwhile, and
 * it comes back at the size that it needed. Until then `items` is NULL and `capacity` only notes that size,
 * so code that tests `capacity` itself must call vec_reserve first.
 */
#define vec_rest(vec) vec_rest_items(&(vec)->items, &(vec)->count, &(vec)->capacity, sizeof *(vec)->items)
void vec_rest_items(void *items_address, size_t *count, size_t *capacity, size_t size);
enum { WORTH_RESTING = BUFFER_SIZE(128 << 10) };

/* Small allocations that never move and are freed together. */
struct arena {
    struct arena_block *last;
    size_t used, size;
};

/* Not zeroed, and not aligned. */
char *arena_take(struct job *job, struct arena *arena, size_t size);
/* A copy that ends with a NUL. */
char *arena_copy(struct job *job, struct arena *arena, const void *text, size_t length);
void arena_free(struct arena *arena);

#endif
