#include "base/buffer.h"
#include "base/list.h"
#include "support/expect.h"

#include <string.h>

static void buffers_are_aligned_and_outlive_their_pool(void **state) {
    (void)state;
    static const size_t sizes[] = {0, 1, 64, 65, 4097, 160000, 1 << 25, (1 << 25) + 1};
    enum { COUNT = sizeof sizes / sizeof *sizes };
    buffer_pool *pool = buffer_pool_new();
    buffer *held[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        buffer_release(buffer_new(pool, sizes[i]));
        held[i] = buffer_new(pool, sizes[i]);
        assert_int_equal((uintptr_t)held[i]->data % 64, 0);
        assert_in_range(held[i]->capacity, sizes[i], sizes[i] + sizes[i] / 4 + 64);
    }
    buffer_pool_close(pool);
    for (size_t i = 0; i < COUNT; i++) {
        held[i]->data[held[i]->capacity + BUFFER_SLACK - 1] = 1;
        buffer_release(held[i]);
    }
}

/* Enough is held for arenas to be cut, and the buffers go in an order that leaves holes beside those that stay. */
static void a_buffer_keeps_its_bytes_while_its_neighbours_go(void **state) {
    (void)state;
    enum { COUNT = 400 };
    buffer_pool *pool = buffer_pool_new();
    buffer *held[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        held[i] = buffer_new(pool, i == COUNT / 2 ? 9 << 20 : 1000 + i * i * 7 % 300000);
        memset(held[i]->data, (int)(i % 255 + 1), held[i]->capacity + BUFFER_SLACK);
    }
    buffer_pool_close(pool);
    for (size_t step = 0; step < COUNT; step++) {
        size_t i = step * 7 % COUNT;
        for (size_t at = 0; at < held[i]->capacity; at += 1000)
            assert_int_equal(held[i]->data[at], i % 255 + 1);
        assert_int_equal(held[i]->data[held[i]->capacity + BUFFER_SLACK - 1], i % 255 + 1);
        buffer_release(held[i]);
    }
}

static void a_shared_buffer_is_never_reused(void **state) {
    (void)state;
    buffer *slot = buffer_new(NULL, 100);
    memcpy(slot->data, "kept", 5);
    buffer *first = slot;
    assert_true(buffer_reserve(NULL, &slot, 5, 50));
    assert_ptr_equal(slot, first);
    buffer_retain(first);
    assert_true(buffer_reserve(NULL, &slot, 5, 50));
    assert_ptr_not_equal(slot, first);
    assert_string_equal((char *)slot->data, "kept");
    buffer_release(first);
    buffer_release(slot);
}

static void sizes_that_overflow_are_refused(void **state) {
    (void)state;
    assert_null(buffer_new(NULL, SIZE_MAX - 8));
    LIST(int64_t) numbers = {0};
    assert_false(LIST_RESERVE(&numbers, SIZE_MAX / 4));
    assert_int_equal(numbers.capacity, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buffers_are_aligned_and_outlive_their_pool),
        cmocka_unit_test(a_buffer_keeps_its_bytes_while_its_neighbours_go),
        cmocka_unit_test(a_shared_buffer_is_never_reused),
        cmocka_unit_test(sizes_that_overflow_are_refused),
    };
    return cmocka_run_group_tests_name("buffers", tests, NULL, NULL);
}
