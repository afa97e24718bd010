/* Each allocation fails in turn while a folder is listed and its footers are cached. Nothing leaks. */
#include "harness/inject.h"
#include "support/expect.h"
#include "support/scratch.h"
#include "support/tables.h"

#include <creak/creak.h>
#include <errno.h>
#include <stdlib.h>

static creak_error *open_both_files(void) {
    creak_cache *cache;
    creak_error *error = creak_cache_new(1 << 20, &cache);
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_set_metadata_source(scan, creak_cache_supply, cache);
    creak_scan_add_path(scan, "t");
    creak_scan_add_memory(scan, "m", NULL, 0);
    for (int64_t i = 0; !error && i < 2; i++) {
        creak_file *file = NULL;
        error = creak_file_open(scan, i, &file);
        assert_true(error || creak_metadata_rows(creak_file_metadata(file)) == 2);
        creak_file_free(file);
    }
    creak_scan_free(scan);
    creak_cache_free(cache);
    return error;
}

static void sweep(creak_error *run(void), int32_t reason) {
    for (int64_t failing = 0;; failing++) {
        inject_start(failing, false);
        creak_error *error = run();
        bool fired = inject_stop();
        assert_int_equal(creak_error_reason(error), fired ? CREAK_REASON_OUT_OF_MEMORY : reason);
        creak_error_free(error);
        assert_int_equal(inject_live_blocks(), 0);
        if (!fired)
            break;
    }
}

static void every_failed_allocation_is_reported(void **state) {
    (void)state;
    put_table("t/a", "first");
    put_table("t/more/b", "first");
    sweep(open_both_files, 0);
}

/* Of the folder t/k=1, with one column selected. */
static creak_error *read_column(const char *column) {
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_path(scan, "t/k=1");
    creak_scan_select(scan, column);
    struct ArrowArrayStream stream;
    creak_stream *handle;
    creak_error *error = creak_stream_open(scan, &stream, &handle);
    creak_scan_free(scan);
    if (error)
        return error;
    creak_stream_use_large_strings(handle, column);
    for (struct ArrowArray batch; stream.get_next(&stream, &batch) == 0 && batch.release;)
        batch.release(&batch);
    error = creak_stream_copy_error(handle);
    creak_stream_free(handle); /* first, or else the release would take a report */
    stream.release(&stream);
    return error;
}

static creak_error *read_names(void) {
    return read_column("name");
}

static creak_error *read_key(void) {
    return read_column("k");
}

static void so_is_each_in_a_read_of_a_partition(void **state) {
    (void)state;
    put_table("t/k=1/a", "first");
    sweep(read_names, 0);
    sweep(read_key, CREAK_REASON_UNKNOWN_COLUMN);
    put_text("t/metadata/v1.metadata.json", "");
    sweep(read_names, CREAK_REASON_TABLE_FOLDER);
}

static creak_error *leave_new_files_within_a_limit(void) {
    creak_context *context;
    creak_error *error = creak_context_new(1, &context);
    if (!error)
        error = creak_context_set_memory_limit(context, 64 << 20);
    creak_scan *scan = creak_scan_new(context);
    creak_scan_add_path(scan, "t/a");
    creak_scan_set(scan, CREAK_MAX_MEMORY_BYTES, 32 << 20);
    if (!error)
        error = creak_batches_close(creak_batches_open(scan));
    creak_scan_apply_min_age(scan, INT32_MAX);
    if (!error)
        error = creak_error_copy(creak_scan_error(scan));
    creak_scan_free(scan);
    creak_context_free(context);
    return error;
}

static void so_is_each_under_limits_of_memory_and_age(void **state) {
    (void)state;
    put_table("t/a", "first");
    sweep(leave_new_files_within_a_limit, 0);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker gives these names
char *__real_realpath(const char *path, char *out);
char *__wrap_realpath(const char *path, char *out);

/* It may allocate inside the C library, where no failure can be injected, so this allocation stands for those. */
char *__wrap_realpath(const char *path, char *out) {
    void *room = malloc(1);
    char *resolved = room ? __real_realpath(path, out) : NULL;
    int number = room ? errno : ENOMEM;
    free(room);
    errno = number;
    return resolved;
}
// NOLINTEND(bugprone-reserved-identifier)

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(every_failed_allocation_is_reported),
                                       scratch_test(so_is_each_in_a_read_of_a_partition),
                                       scratch_test(so_is_each_under_limits_of_memory_and_age)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
