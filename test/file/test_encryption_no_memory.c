/* OpenSSL has its own allocations, which the sweeps do not reach. A failed one must never be taken for a wrong tag. */
#include "base/text.h"
#include "support/expect.h"
#include "support/reading.h"

#include <dlfcn.h>
#include <openssl/crypto.h>
#include <stdlib.h>

static int64_t allocations, doomed = -1;

static void *allocate(size_t size, const char *file, int line) {
    (void)file, (void)line;
    return allocations++ == doomed ? NULL : malloc(size);
}

static void *reallocate(void *old, size_t size, const char *file, int line) {
    (void)file, (void)line;
    return realloc(old, size);
}

static void release(void *memory, const char *file, int line) {
    (void)file, (void)line;
    free(memory);
}

static int32_t reason_of_read(const char *path, int64_t failing_allocation) {
    creak_keys *keys;
    expect_ok(fixture_keys(&keys));
    creak_scan *scan = scan_of_path(NULL, path);
    creak_scan_set_keys(scan, keys);
    creak_scan_select(scan, "note");
    allocations = 0;
    doomed = failing_allocation;
    reading done = read_scan(scan);
    doomed = -1;
    int32_t reason = done.error ? creak_error_reason(done.error) : 0;
    reading_clear(&done);
    creak_scan_free(scan);
    creak_keys_free(keys);
    return reason;
}

static void a_failed_allocation_blames_neither_the_key_nor_the_file(void **state) {
    (void)state;
    static const char *const paths[] = {"testdata/encrypted/signed.parquet", "testdata/encrypted/ctr.parquet",
                                        "testdata/encrypted/footer-changed.parquet",
                                        "testdata/encrypted/signed-footer-changed.parquet"};
    void *library = dlopen("libcrypto.so.3", RTLD_LAZY);
    __typeof__(CRYPTO_set_mem_functions) *set_functions;
    void *symbol = library ? dlsym(library, "CRYPTO_set_mem_functions") : NULL;
    memcpy(&set_functions, &symbol, sizeof symbol);
    if (!symbol || !set_functions(allocate, reallocate, release))
        skip();
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        int32_t usual = reason_of_read(paths[i], -1); /* OpenSSL sets itself up in this one */
        reason_of_read(paths[i], -1);
        int64_t count = allocations, refusals = 0;
        for (int64_t failing = 0; failing < count; failing++) {
            int32_t reason = reason_of_read(paths[i], failing);
            refusals += reason == CREAK_REASON_OUT_OF_MEMORY;
            if (reason != CREAK_REASON_OUT_OF_MEMORY)
                assert_int_equal(reason, usual);
        }
        assert_true(refusals > 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_allocation_blames_neither_the_key_nor_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
