#include "support/expect.h"
#include "support/reading.h"

#include <creak/creak.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define TRIPS "testdata/sound/trips.parquet"
#define FLIPPED "testdata/corrupt/flipped-bit.parquet"

static creak_scan *scan_of(const char *path) {
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_path(scan, path);
    return scan;
}

/* Frees the scan. */
static creak_stream *open_scan(creak_scan *scan, struct ArrowArrayStream *stream) {
    creak_stream *handle;
    expect_ok(creak_stream_open(scan, stream, &handle));
    creak_scan_free(scan);
    return handle;
}

static void expect_batches(struct ArrowArrayStream *stream, int64_t wanted_rows, int wanted_status) {
    struct ArrowArray batch;
    int64_t rows = 0;
    int status;
    while ((status = stream->get_next(stream, &batch)) == 0 && batch.release) {
        rows += batch.length;
        batch.release(&batch);
    }
    assert_int_equal(rows, wanted_rows);
    assert_int_equal(status, wanted_status);
}

static void expect_outcome(creak_stream *handle, int32_t reason, int64_t rows) {
    creak_error *error = creak_stream_copy_error(handle);
    creak_report *report = creak_stream_report(handle);
    assert_int_equal(creak_error_reason(error), reason);
    assert_int_equal(creak_report_rows(report), rows);
    assert_string_equal(creak_error_message(creak_report_error(report, 0)), creak_error_message(error));
    creak_report_free(report);
    creak_error_free(error);
}

static void reads_a_path_to_its_end(void **state) {
    (void)state;
    struct ArrowArrayStream stream;
    expect_ok(creak_arrow_open(TRIPS, &stream));
    expect_batches(&stream, 60, 0);
    expect_batches(&stream, 0, 0);
    assert_null(stream.get_last_error(&stream));
    stream.release(&stream);
    assert_null(stream.release);
}

static void the_typed_error_outlives_the_stream(void **state) {
    (void)state;
    struct ArrowArrayStream stream;
    creak_stream *handle = open_scan(scan_of(FLIPPED), &stream);
    expect_outcome(handle, 0, 0);
    expect_batches(&stream, 20, EINVAL);
    expect_batches(&stream, 0, EINVAL);
    expect_outcome(handle, CREAK_REASON_CRC_MISMATCH, 20);
    creak_error *error = creak_stream_copy_error(handle);
    assert_string_equal(stream.get_last_error(&stream), creak_error_message(error));
    creak_error_free(error);
    stream.release(&stream);
    expect_outcome(handle, CREAK_REASON_CRC_MISMATCH, 20);
    creak_stream_free(handle);
}

static void salvage_goes_on_past_a_loss(void **state) {
    (void)state;
    struct ArrowArrayStream stream;
    creak_scan *scan = scan_of(FLIPPED);
    creak_scan_set(scan, CREAK_SALVAGE, 1);
    creak_stream *handle = open_scan(scan, &stream);
    expect_batches(&stream, 50, 0);
    expect_outcome(handle, CREAK_REASON_CRC_MISMATCH, 50);
    stream.release(&stream);
    expect_outcome(handle, CREAK_REASON_CRC_MISMATCH, 50);
    creak_stream_free(handle);
}

static creak_error *refuse(void *self, int64_t *size, char identity[CREAK_IDENTITY_SIZE]) {
    (void)size, (void)identity;
    return creak_error_new(*(const int32_t *)self, NULL, "Refused");
}

static creak_error *read_nothing(void *self, int64_t offset, void *bytes, size_t length, size_t *received) {
    (void)self, (void)offset, (void)bytes, (void)length;
    *received = 0;
    return NULL;
}

static void each_code_has_an_errno(void **state) {
    (void)state;
    static const creak_source refusing = {.size = sizeof refusing, .stat = refuse, .read_at = read_nothing};
    int32_t cases[][2] = {
        {CREAK_REASON_BAD_ARGUMENT, EINVAL},   {CREAK_REASON_READ_FAILED, EIO},    {CREAK_REASON_OUT_OF_MEMORY, ENOMEM},
        {CREAK_REASON_STALE_IDENTITY, ESTALE}, {CREAK_REASON_NOT_PARQUET, EINVAL}, {CREAK_REASON_ENCRYPTED, ENOSYS},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct ArrowArrayStream stream;
        creak_scan *scan = scan_of(TRIPS);
        creak_scan_add_source(scan, "second", &refusing, &cases[i][0]);
        creak_stream_free(open_scan(scan, &stream));
        expect_batches(&stream, 60, cases[i][1]);
        assert_string_equal(stream.get_last_error(&stream), "[second] Refused");
        stream.release(&stream);
    }
}

/* Gives its argument if the rows only ever grew. */
static void *watch(void *handle) {
    int64_t rows = 0, before = 0;
    while (before <= rows && rows < 60) {
        creak_report *report = creak_stream_report(handle);
        before = rows;
        rows = creak_report_rows(report);
        creak_report_free(report);
    }
    return rows == 60 ? handle : NULL;
}

static void another_thread_may_watch(void **state) {
    (void)state;
    struct ArrowArrayStream stream;
    creak_scan *scan = scan_of(TRIPS);
    creak_scan_set(scan, CREAK_BATCH_ROWS, 1);
    creak_stream *handle = open_scan(scan, &stream);
    pthread_t watcher;
    assert_int_equal(pthread_create(&watcher, NULL, watch, handle), 0);
    expect_batches(&stream, 60, 0);
    stream.release(&stream);
    void *result;
    pthread_join(watcher, &result);
    assert_ptr_equal(result, handle);
    creak_stream_free(handle);
}

static void a_failed_open_leaves_nothing(void **state) {
    (void)state;
    struct ArrowArrayStream stream;
    memset(&stream, 1, sizeof stream);
    expect_error(creak_arrow_open(NULL, &stream), BAD_ARGUMENT, "The path is NULL");
    assert_null(stream.release);
    creak_stream *handle = (creak_stream *)&stream;
    expect_error(creak_stream_open(NULL, NULL, &handle), BAD_ARGUMENT, "The result of creak_stream_open is NULL");
    assert_null(handle);
}

static void null_arguments(void **state) {
    (void)state;
    struct ArrowArrayStream stream;
    creak_stream *handle = open_scan(scan_of(TRIPS), &stream);
    assert_int_equal(stream.get_schema(&stream, NULL), EINVAL);
    expect_error(creak_stream_copy_error(handle), BAD_ARGUMENT, "The result of get_schema is NULL");
    assert_int_equal(stream.get_next(&stream, NULL), EINVAL);
    expect_error(creak_stream_copy_error(handle), BAD_ARGUMENT, "The result of get_next is NULL");
    stream.release(&stream);
    creak_stream_free(handle);

    expect_error(creak_stream_copy_error(NULL), BAD_ARGUMENT, "The stream is NULL");
    assert_null(creak_stream_report(NULL));
    creak_stream_free(NULL);
}

static void a_consumer_learns_what_each_file_stored(void **state) {
    (void)state;
    size_t size;
    char *clash = file_contents("testdata/datasets/clash.parquet", &size);
    creak_scan *scan = scan_of("testdata/datasets/old.parquet");
    creak_scan_add_memory(scan, "small=1/k=2/clash", clash, size);
    creak_scan_select(scan, "small");
    creak_scan_set(scan, CREAK_HIVE, CREAK_HIVE_ALL);
    creak_scan_set(scan, CREAK_UNION, CREAK_ALL_FOOTERS);
    creak_scan_set(scan, CREAK_KEY_VALUE_METADATA, 1);
    creak_scan_where(scan, "k = 2");
    struct ArrowArrayStream stream;
    creak_stream *handle = open_scan(scan, &stream);
    assert_int_equal(creak_stream_file(handle), CREAK_UNKNOWN);
    assert_string_equal(creak_stream_partition_key(handle, 0), "k");
    assert_null(creak_stream_partition_key(handle, 1));
    creak_bytes absent = creak_stream_key_value(handle, 0, "geo"), geo = creak_stream_key_value(handle, 1, "geo");
    assert_true(absent.data && absent.size == 0 && geo.size == 2 && memcmp(geo.data, "{}", 2) == 0);
    assert_null(creak_stream_key_value(handle, 2, "geo").data);
    expect_batches(&stream, 1, 0);
    assert_int_equal(creak_stream_file(handle), 1);
    stream.release(&stream);
    assert_null(creak_stream_key_value(handle, 1, "geo").data);
    assert_null(creak_stream_partition_key(handle, 0));
    creak_stream_free(handle);
    free(clash);
}

static void strings_are_large_where_that_is_asked_for_in_time(void **state) {
    (void)state;
    creak_scan *scan = scan_of("testdata/datasets/old.parquet");
    creak_scan_select(scan, "stops");
    creak_scan_select(scan, "gone");
    struct ArrowArrayStream stream;
    struct ArrowSchema layout;
    struct ArrowArray batch;
    creak_stream *handle = open_scan(scan, &stream);
    creak_stream_use_large_strings(handle, "stops");
    assert_int_equal(stream.get_schema(&stream, &layout), 0);
    creak_stream_use_large_strings(handle, "gone");
    assert_int_equal(stream.get_next(&stream, &batch), 0);
    assert_string_equal(layout.children[0]->children[0]->children[0]->format, "U");
    assert_string_equal(layout.children[1]->format, "u");
    assert_memory_equal(batch.children[0]->children[0]->children[0]->buffers[1], ((int64_t[]){0, 1, 1}), 24);
    assert_memory_equal(batch.children[1]->buffers[1], ((int32_t[]){0, 1}), 8);
    batch.release(&batch);
    layout.release(&layout);
    stream.release(&stream);
    creak_stream_free(handle);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_a_path_to_its_end),
        cmocka_unit_test(the_typed_error_outlives_the_stream),
        cmocka_unit_test(salvage_goes_on_past_a_loss),
        cmocka_unit_test(each_code_has_an_errno),
        cmocka_unit_test(another_thread_may_watch),
        cmocka_unit_test(a_failed_open_leaves_nothing),
        cmocka_unit_test(null_arguments),
        cmocka_unit_test(a_consumer_learns_what_each_file_stored),
        cmocka_unit_test(strings_are_large_where_that_is_asked_for_in_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
