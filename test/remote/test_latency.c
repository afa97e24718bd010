/* Whole reads: what is in flight at once, what is fetched, and what never waits. Nothing is timed. To see how many
 * requests go out before one is answered, the server leaves them all unanswered. */
#include "reader/scan.h"
#include "remote/support/counting.h"
#include "remote/support/rig.h"
#include "support/reading.h"
#include "support/repairing.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { GROUPS = 10, FOREVER_MS = 3600000 };

static const counting_shape medium = {.groups = GROUPS, .pages = 10, .page_rows = 1000};

static void serve(rig *test, counting_shape shape) {
    static served_object latest;
    served_object before = latest;
    server_put(test->server, latest = test->object = counting_file(shape));
    free((void *)before.bytes);
    rig_read_ahead(test, 64 << 20);
    expect_ok(creak_remote_set(test->remote, CREAK_REMOTE_STALL_TIMEOUT_MS, FOREVER_MS));
    expect_ok(creak_remote_set(test->remote, CREAK_REMOTE_MAX_REQUESTS, MAX_CONNECTIONS - 2));
}

static creak_scan *scan_of(rig *test, int files, int32_t threads) {
    creak_context *context;
    expect_ok(creak_context_new(threads, &context));
    creak_scan *scan = creak_scan_new(context);
    creak_context_free(context);
    for (int i = 0; i < files; i++)
        expect_ok(creak_remote_add(test->remote, scan, said("%s/%d", server_url(test->server), i)));
    return scan;
}

static int64_t first_byte(const char *head) {
    const char *range = strstr(head, "Range: bytes=") + strlen("Range: bytes=");
    return *range == '-' ? CREAK_UNKNOWN : strtoll(range, NULL, 10);
}

static step stall_always(const char *head) {
    (void)head;
    return (step){.action = STALL};
}

static step stall_after_opening(const char *head) {
    return (step){.action = first_byte(head) == CREAK_UNKNOWN ? SERVE : STALL};
}

static void *read_all(void *scan) {
    reading done = read_scan(scan);
    reading_clear(&done);
    return NULL;
}

static void *audit_all(void *scan) {
    creak_audit *audit = creak_audit_open(scan);
    for (creak_report *report; (report = creak_audit_next(audit));)
        creak_report_free(report);
    creak_error_free(creak_audit_close(audit));
    return NULL;
}

/* Frees the scan. */
static void expect_sent(rig *test, void *job(void *), creak_scan *scan, step choose(const char *), size_t requests) {
    server_decide(test->server, choose);
    pthread_t reader;
    assert_int_equal(pthread_create(&reader, NULL, job, scan), 0);
    server_await(test->server, requests);
    creak_remote_interrupt(test->remote, true);
    pthread_join(reader, NULL);
    creak_remote_interrupt(test->remote, false);
    creak_scan_free(scan);
}

static void one_thread_has_every_row_group_in_flight(void **state) {
    rig *test = *state;
    serve(test, medium);
    creak_scan *scan = scan_of(test, 1, 1);
    creak_scan_select(scan, "a");
    expect_sent(test, read_all, scan, stall_after_opening, 1 + GROUPS);
}

static void one_thread_opens_many_files_at_once(void **state) {
    rig *test = *state;
    serve(test, medium);
    expect_sent(test, read_all, scan_of(test, 20, 1), stall_always, 20);
    expect_sent(test, audit_all, scan_of(test, 20, 1), stall_always, 20);
}

static step stall_the_pages_of_later_files(const char *head) {
    return strstr(head, "GET /0 ") ? (step){.action = SERVE} : stall_after_opening(head);
}

/* The last bytes of each file are there already, so that it does not matter which arrive first. */
static creak_scan *scan_with_footers(rig *test, int files) {
    SCRIPT(test->server, {.action = SERVE});
    creak_scan *scan = scan_of(test, files, 1);
    for (int i = 0; i < files; i++)
        while (!origin_will_open(scan->files.items[i].origin, CREAK_NEED_END))
            usleep(200);
    return scan;
}

static void the_pages_of_later_files_are_in_flight_together(void **state) {
    rig *test = *state;
    serve(test, (counting_shape){.groups = 1, .pages = 10, .page_rows = 1000});
    expect_sent(test, read_all, scan_with_footers(test, 8), stall_always, 8);
    expect_sent(test, audit_all, scan_with_footers(test, 8), stall_always, 8);
}

static void the_indexes_of_every_row_group_are_in_flight_together(void **state) {
    rig *test = *state;
    serve(test, medium);
    creak_scan *scan = scan_of(test, 1, 1);
    creak_scan_where(scan, "b = 5");
    expect_sent(test, read_all, scan, stall_after_opening, GROUPS); /* the last one's came with the footer */
}

typedef struct cost {
    int64_t requests, bytes;
} cost;

/* Frees the scan. */
static cost cost_of(creak_scan *scan, const char *rows) {
    reading done = read_scan(scan);
    expect_ok(creak_error_copy(done.error));
    if (rows)
        assert_string_equal(done.rows, rows);
    cost spent = {creak_report_count(done.report, CREAK_COUNT_REQUESTS),
                  creak_report_count(done.report, CREAK_COUNT_BYTES_FETCHED)};
    reading_clear(&done);
    creak_scan_free(scan);
    return spent;
}

static void of_a_large_bloom_filter_only_the_header_and_one_block_are_fetched(void **state) {
    rig *test = *state;
    for (int hides_size = 0; hides_size <= 1; hides_size++) {
        serve(test,
              (counting_shape){GROUPS, 10, 100, .bloom_size = 256 << 10, .lucky = 3, .hides_bloom_size = hides_size});
        creak_scan *scan = scan_of(test, 1, 1);
        creak_scan_where(scan, "a = 3456");
        cost spent = cost_of(scan, "{3456,3456,3456}\n");
        assert_in_range(spent.requests, GROUPS, 3 * GROUPS + 4);
        assert_in_range(spent.bytes - TAIL, 0, 64 << 10); /* a read that was not foreseen would bring 8 KiB each */
    }
}

static void a_whole_read_fetches_each_byte_once_at_any_budget(void **state) {
    rig *test = *state;
    serve(test, medium);
    const int64_t budgets[] = {64 << 20, 600 << 10, 100 << 10};
    for (size_t i = 0; i < COUNT_OF(budgets); i++) {
        rig_read_ahead(test, budgets[i]);
        creak_scan *scan = scan_of(test, 2, i % 2 ? 1 : 3);
        creak_scan_where(scan, "a = 12345 or b = 12345");
        creak_scan_set(scan, CREAK_PRUNING, 0);
        cost spent = cost_of(scan, "{12345,12345,12345}\n{12345,12345,12345}\n");
        assert_in_range(spent.bytes, test->object.size * 19 / 10, test->object.size * 2);
        assert_true(i || spent.requests <= 4 + 2);
    }
}

static void a_limit_fetches_little_of_a_large_row_group_and_no_other_file(void **state) {
    rig *test = *state;
    const counting_shape shapes[] = {{1, 24, 16000}, {1, 8, 48000, .pages_vary = true}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        serve(test, shapes[i]);
        creak_scan *scan = scan_of(test, 3, 1);
        creak_scan_set(scan, CREAK_LIMIT, 2);
        SCRIPT(test->server, {.action = SERVE});
        cost spent = cost_of(scan, "{0,0,0}\n{1,1,1}\n");
        assert_in_range(spent.bytes, 0, test->object.size / (i ? 2 : 5));
        assert_int_equal(server_requests(test->server), spent.requests);
    }
    serve(test, medium);
    creak_scan *scan = scan_of(test, 3, 3);
    creak_scan_where(scan, "a >= 0");
    creak_scan_set(scan, CREAK_PRUNING, 0);
    creak_scan_set(scan, CREAK_LIMIT, 1);
    assert_in_range(cost_of(scan, "{0,0,0}\n").bytes - TAIL, 0, test->object.size / GROUPS);
}

static void a_missing_page_gives_the_rows_and_the_error_that_it_gives_in_memory(void **state) {
    rig *test = *state;
    const counting_shape shapes[] = {{2, 12, 8000, .missing_page = 1}, {2, 100, 500, .missing_page = 90}};
    for (size_t i = 0; i < 2 * COUNT_OF(shapes); i++) {
        serve(test, shapes[i / 2]);
        creak_scan *scans[] = {scan_of(test, 1, 2), creak_scan_new(NULL)};
        creak_scan_add_memory(scans[1], creak_scan_file_name(scans[0], 0), test->object.bytes, test->object.size);
        reading done[2];
        for (int k = 0; k < 2; k++) {
            creak_scan_set(scans[k], CREAK_LIMIT, i % 2 ? INT64_MAX : 9000);
            done[k] = read_scan(scans[k]);
            creak_scan_free(scans[k]);
        }
        assert_true(creak_error_is(done[0].error, CREAK_READ_INVALID));
        assert_string_equal(creak_error_message(done[0].error), creak_error_message(done[1].error));
        assert_string_equal(done[0].rows, done[1].rows);
        assert_string_equal(done[0].rows, "");
        assert_in_range(creak_report_count(done[0].report, CREAK_COUNT_BYTES_FETCHED), 0, test->object.size);
        reading_clear(&done[0]);
        reading_clear(&done[1]);
    }
}

static step fail_later_files_first(const char *head) {
    if (strstr(head, "GET /1 "))
        usleep(20000);
    return strstr(head, "GET /0 ") ? (step){.action = SERVE}
                                   : (step){ANSWER, .status = strstr(head, "GET /1 ") ? 410 : 404};
}

static void errors_come_in_the_order_of_the_files(void **state) {
    rig *test = *state;
    serve(test, (counting_shape){.groups = 2, .pages = 1, .page_rows = 1});
    server_decide(test->server, fail_later_files_first);
    creak_scan *scan = scan_of(test, 5, 2);
    reading done = read_scan(scan);
    assert_string_equal(done.rows, "{0,0,0}\n{1,1,1}\n");
    expect_borrowed_error(done.error, REMOTE_FAILED,
                          said("[%s/1] GET of the last 131072 bytes failed after 1 attempt: HTTP 410; check the URL",
                               server_url(test->server)));
    assert_int_equal(creak_error_errno(done.error), ENOENT);
    reading_clear(&done);
    creak_scan_free(scan);
}

/* Only the first row group of the first file is served; the rest stalls, or is to be retried in an hour. */
static step serve_the_first_row_group(const char *head) {
    if (strstr(head, "GET /0 ") && first_byte(head) < 240000)
        return (step){.action = SERVE};
    return first_byte(head) % 2 ? (step){ANSWER, .status = 503} : (step){.action = STALL};
}

static void neither_early_rows_nor_closing_wait_for_the_network(void **state) {
    rig *test = *state;
    serve(test, medium);
    expect_ok(creak_remote_set(test->remote, CREAK_REMOTE_RETRY_DELAY_MS, FOREVER_MS));
    alarm(60);
    for (int32_t threads = 1; threads <= 3; threads += 2) {
        server_decide(test->server, serve_the_first_row_group);
        creak_scan *scan = scan_of(test, 3, threads);
        creak_scan_select(scan, "a");
        creak_rows *rows = creak_rows_open(scan);
        for (int64_t row = 0; row < counting_group_rows(medium); row++)
            assert_true(creak_rows_next(rows));
        expect_ok(creak_rows_close(rows));
        creak_scan_free(scan);
    }
    alarm(0);
}

static void an_audit_closes_while_later_files_stall(void **state) {
    rig *test = *state;
    serve(test, (counting_shape){.groups = 1, .pages = 10, .page_rows = 1000});
    server_decide(test->server, stall_the_pages_of_later_files);
    creak_scan *scan = scan_of(test, 5, 3);
    alarm(60);
    creak_audit *audit = creak_audit_open(scan);
    creak_report *report = creak_audit_next(audit);
    assert_null(creak_report_error(report, 0));
    creak_report_free(report);
    expect_ok(creak_audit_close(audit));
    alarm(0);
    creak_scan_free(scan);
}

static step stall_after_the_first_page(const char *head) {
    return (step){.action = first_byte(head) > 100000 && first_byte(head) < 320000 ? STALL : SERVE};
}

/* A skip makes the read go by the offset index, so the first page is delivered while a worker waits for the second. The
 * file is the reader's own, and then one that was added open. */
static void closing_stops_a_worker_that_is_waiting(void **state) {
    rig *test = *state;
    serve(test, (counting_shape){.groups = 2, .pages = 4, .page_rows = 10000});
    rig_read_ahead(test, 512 << 10);
    creak_scan *scans[] = {scan_of(test, 1, 3), scan_of(test, 0, 3)};
    creak_file *file;
    expect_ok(creak_file_open(scans[0], 0, &file));
    creak_scan_add_file(scans[1], file);
    server_decide(test->server, stall_after_the_first_page);
    alarm(60);
    for (size_t i = 0; i < COUNT_OF(scans); i++) {
        creak_scan_select(scans[i], "a");
        creak_scan_select_row_group(scans[i], 0);
        creak_scan_set(scans[i], CREAK_SKIP, 1);
        creak_scan_set(scans[i], CREAK_BATCH_ROWS, 9000);
        creak_rows *rows = creak_rows_open(scans[i]);
        assert_true(creak_rows_next(rows));
        usleep(20000);
        expect_ok(creak_rows_close(rows));
    }
    alarm(0);
    SCRIPT(test->server, {.action = SERVE});
    creak_scan_set(scans[1], CREAK_SKIP, 39999);
    expect_rows(scans[1], "{39999}\n");
    creak_scan_free(scans[0]);
    creak_file_free(file);
}

static void a_repair_copies_what_it_has_examined_without_fetching_it_again(void **state) {
    rig *test = *state;
    serve(test, (counting_shape){.groups = 20, .pages = 2, .page_rows = 200, .bloom_size = 32 << 10, .lucky = -1});
    creak_scan *scan = scan_of(test, 1, 1);
    repaired done = repair_scan(scan, 0);
    expect_ok(creak_error_copy(done.error));
    assert_int_equal(creak_report_rows(done.report), 20 * 400);
    assert_in_range(server_requests(test->server), 2, 10);
    repaired_clear(&done);
    creak_scan_free(scan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(one_thread_has_every_row_group_in_flight),
        rig_test(one_thread_opens_many_files_at_once),
        rig_test(the_pages_of_later_files_are_in_flight_together),
        rig_test(the_indexes_of_every_row_group_are_in_flight_together),
        rig_test(of_a_large_bloom_filter_only_the_header_and_one_block_are_fetched),
        rig_test(a_whole_read_fetches_each_byte_once_at_any_budget),
        rig_test(a_limit_fetches_little_of_a_large_row_group_and_no_other_file),
        rig_test(a_missing_page_gives_the_rows_and_the_error_that_it_gives_in_memory),
        rig_test(errors_come_in_the_order_of_the_files),
        rig_test(neither_early_rows_nor_closing_wait_for_the_network),
        rig_test(an_audit_closes_while_later_files_stall),
        rig_test(closing_stops_a_worker_that_is_waiting),
        rig_test(a_repair_copies_what_it_has_examined_without_fetching_it_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
