/* Sanitizers keep the library from using its heap, so this tries it directly. */
#include "support.h"

#include "core/context.h"

enum { BLOCKS = 40 };

struct block {
    uint8_t *bytes;
    size_t size;
};

static void check_bytes(struct block block, uint8_t mark)
{
    for (size_t at = 0; at < block.size; at += 211)
        assert_int_equal(block.bytes[at], mark);
    assert_int_equal(block.bytes[block.size - 1], mark);
}

static void blocks_keep_their_bytes_and_the_heap_ends_whole(void **state)
{
    struct heap heap = {.lock = PTHREAD_MUTEX_INITIALIZER};
    struct block blocks[BLOCKS] = {0};
    uint64_t random = 1;
    size_t extended = 0;
    for (size_t step = 0; step < 2000; step++) {
        uint8_t mark = (uint8_t)random_below(&random, BLOCKS);
        struct block *block = &blocks[mark];
        size_t size = 1 + random_below(&random, random_below(&random, 4) ? 20000 : HUGE_PAGE);
        if (!block->bytes) {
            *block = (struct block){heap_take(&heap, size), size};
            assert_true(heap_holds(&heap, block->bytes));
        } else {
            check_bytes(*block, mark + 1);
            if (heap_extend(&heap, block->bytes, block->size, size)) {
                block->size = size;
                extended++;
            } else {
                heap_give_back(&heap, block->bytes, block->size);
                block->bytes = NULL;
            }
        }
        if (block->bytes)
            memset(block->bytes, mark + 1, block->size);
    }
    assert_true(extended > 10);
    for (size_t i = 0; i < BLOCKS; i++)
        if (blocks[i].bytes)
            heap_give_back(&heap, blocks[i].bytes, blocks[i].size);
    assert_non_null(heap_take(&heap, HEAP_SIZE));
    assert_null(heap_take(&heap, 1));
    assert_false(heap_holds(&heap, blocks));
    heap_close(&heap);
}

static void a_vector_keeps_its_items_from_malloc_to_the_heap_to_a_mapping(void **state)
{
    struct job job;
    job_init(&job, context, NULL);
    id_vec first = {0}, second = {0};
    for (prof_id i = 0; i < 2000000; i++)
        assert_true(vec_push(&job, &first, i) && (i % 8 || vec_push(&job, &second, i)));
    uint8_t *zeroed = mem_new(&job, 500000, 1);
    check_bytes((struct block){zeroed, 500000}, 0);
    for (prof_id i = 0; i < first.count; i++)
        assert_true(first.items[i] == i && second.items[i / 8] == i / 8 * 8);
    vec_rest(&second);
    assert_true(vec_push(&job, &second, 7) && second.count == 1 && second.capacity >= first.count / 8);
    mem_free(zeroed);
    vec_free(&first);
    vec_free(&second);
}

RUN_TESTS(TEST(blocks_keep_their_bytes_and_the_heap_ends_whole),
          TEST(a_vector_keeps_its_items_from_malloc_to_the_heap_to_a_mapping))
