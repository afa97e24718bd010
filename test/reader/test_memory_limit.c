/* One limit on memory, seen through the allocator that an embedder gives a context. */
#include "support/expect.h"
#include "support/reading.h"

#include <creak/memory.h>
#include <stdatomic.h>
#include <stdlib.h>

#define LARGE "testdata/sound/large-pages.parquet"
enum { ROWS = 8 * 2100, MIB = 1 << 20 };

static atomic_llong held, peak;

static void *counted_allocate(void *self, size_t size) {
    if (self)
        return NULL;
    long long now = atomic_fetch_add(&held, (long long)size) + (long long)size, most = peak;
    while (now > most && !atomic_compare_exchange_weak(&peak, &most, now))
        continue;
    return malloc(size);
}

static void counted_release(void *self, void *memory, size_t size) {
    (void)self;
    held -= (long long)size;
    free(memory);
}

static creak_context *counted_context(void *fails) {
    creak_context *context;
    expect_ok(creak_context_new(16, &context));
    expect_ok(creak_context_set_allocator(context, &(creak_allocator){counted_allocate, counted_release, fails}));
    peak = 0;
    return context;
}

static creak_scan *scan_of_blobs(creak_context *context) {
    creak_scan *scan = scan_of_path(context, LARGE);
    creak_scan_select(scan, "blob");
    return scan;
}

/* The readers take turns, so that each one's workers have the time to run ahead. */
static void read_in_turns(const creak_scan *scan, int readers) {
    creak_batches *batches[3];
    int64_t rows = 0;
    for (int i = 0; i < readers; i++)
        batches[i] = creak_batches_open(scan);
    for (int turn = 0; creak_batches_next(batches[turn % readers]); turn++)
        rows += creak_batches_rows(batches[turn % readers]);
    assert_int_equal(rows, ROWS * readers);
    for (int i = 0; i < readers; i++)
        expect_ok(creak_batches_close(batches[i]));
}

static void a_read_keeps_to_its_limit_and_leaves_nothing_behind(void **state) {
    (void)state;
    for (int64_t limit = 6 * MIB; limit <= 24 * MIB; limit *= 2) {
        creak_context *context = counted_context(NULL);
        creak_scan *scan = scan_of_blobs(context);
        creak_scan_set(scan, CREAK_MAX_MEMORY_BYTES, limit);
        read_in_turns(scan, 1);
        assert_in_range(peak, 2 * MIB, limit);
        assert_int_equal(held, 0);
        creak_scan_free(scan);
        creak_context_free(context);
    }
}

static void readers_share_the_limit_of_their_context(void **state) {
    (void)state;
    creak_context *context = counted_context(NULL);
    expect_ok(creak_context_set_memory_limit(context, 20 * MIB));
    creak_scan *scan = scan_of_blobs(context);
    read_in_turns(scan, 3);
    assert_in_range(peak, 6 * MIB, 20 * MIB);
    creak_context_free_idle(context);
    assert_int_equal(held, 0);
    creak_scan_free(scan);

    expect_ok(creak_context_set_memory_limit(context, MIB));
    creak_error *error = error_of_scan(scan_of_blobs(context));
    assert_int_equal(creak_error_reason(error), CREAK_REASON_LIMIT_EXCEEDED);
    creak_error_free(error);
    creak_context_free(context);
}

static void an_allocator_may_fail(void **state) {
    creak_context *context = counted_context(state);
    creak_error *error = error_of_scan(scan_of_blobs(context));
    assert_int_equal(creak_error_reason(error), CREAK_REASON_OUT_OF_MEMORY);
    creak_error_free(error);
    creak_context_free(context);
}

static void memory_is_set_before_the_first_scan(void **state) {
    (void)state;
    creak_context *context = counted_context(NULL);
    expect_error(creak_context_set_memory_limit(context, 0), BAD_ARGUMENT,
                 "A limit on memory needs a context, and a number of bytes above 0");
    expect_error(creak_context_set_allocator(context, &(creak_allocator){0}), BAD_ARGUMENT,
                 "An allocator needs a context, and both of its functions");
    creak_scan *scan = creak_scan_new(context);
    expect_error(creak_context_set_memory_limit(context, MIB), BAD_ARGUMENT,
                 "The memory of a context cannot be set while a scan uses it");
    creak_scan_free(scan);
    creak_context_free(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_read_keeps_to_its_limit_and_leaves_nothing_behind),
        cmocka_unit_test(readers_share_the_limit_of_their_context),
        cmocka_unit_test(an_allocator_may_fail),
        cmocka_unit_test(memory_is_set_before_the_first_scan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
