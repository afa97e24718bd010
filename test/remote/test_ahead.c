/* What is requested ahead, what is kept and where, and how waiting ends. */
#include "remote/support/rig.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGE_SIZE = 4 << 20, BUDGET = 512 << 10, BLOCK = 32 << 10, GUESS = 8 << 10 };

static input open_large(rig *test, int64_t budget) {
    static uint32_t noise[LARGE_SIZE / 4];
    for (uint32_t i = 0; i < COUNT_OF(noise); i++)
        noise[i] = i * 2654435761U;
    test->object.bytes = noise;
    test->object.size = LARGE_SIZE;
    server_put(test->server, test->object);
    rig_read_ahead(test, budget);
    return rig_opened(test);
}

static int64_t bytes_after_opening(const input *in) {
    int64_t requests, bytes;
    input_traffic(in, &requests, &bytes);
    return bytes - TAIL;
}

/* Any read sends what was announced, and this one waits for nothing. */
static void read_the_tail(rig *test, const input *in) {
    expect_ok(rig_read(test, in, in->size - 8, 8));
}

/* Gives the network thread time to send what it should not. */
static void expect_requests(rig *test, size_t requests) {
    server_await(test->server, requests);
    usleep(10000);
    assert_int_equal(server_requests(test->server), requests);
}

static void neighbours_are_merged_and_distant_ranges_are_not(void **state) {
    rig *test = *state;
    input in = open_large(test, 64 << 20);
    const int64_t ranges[][2] = {{4, 50000}, {50004, 70000}, {128000, 150000}, {300000, 100}, {900000, 100}};
    for (size_t i = COUNT_OF(ranges); i-- > 0;)
        input_will_read(&in, ranges[i][0], ranges[i][1]);
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        expect_ok(rig_read(test, &in, ranges[i][0], ranges[i][1]));
    expect_traffic(&in, 3, TAIL + 300096 + 100);
    input_close(&in);
}

static void requests_in_flight_are_bounded_by_the_option_and_not_by_threads(void **state) {
    rig *test = *state;
    expect_ok(creak_remote_set(test->remote, CREAK_REMOTE_MAX_REQUESTS, 10));
    input in = open_large(test, BUDGET);
    SCRIPT(test->server, {.action = STALL});
    input_will_read(&in, 0, LARGE_SIZE);
    read_the_tail(test, &in);
    expect_requests(test, 10);
    SCRIPT(test->server, {.action = SERVE});
    expect_ok(rig_read(test, &in, 15 * BLOCK, 10)); /* one that is waited for does not queue */
    input_close(&in);                               /* nor does this wait for the rest */
}

static void no_more_is_fetched_ahead_than_the_budget_until_ranges_are_released(void **state) {
    rig *test = *state;
    input in = open_large(test, BUDGET), next = rig_opened(test);
    SCRIPT(test->server, {.action = SERVE});
    for (int64_t at = 0; at < 20 * BLOCK; at += BLOCK)
        input_will_read(&in, at, BLOCK);
    input_will_read(&next, 0, LARGE_SIZE);
    read_the_tail(test, &in);
    expect_requests(test, BUDGET / BLOCK);
    expect_ok(rig_read(test, &in, 0, 6 * BLOCK));
    input_done_reading(&in, 0, 6 * BLOCK);
    read_the_tail(test, &in);
    expect_requests(test, 20 + 2); /* the next file gets what is left */
    input_close(&in);
    input_close(&next);
}

/* As a reader does with a row group: each chunk is walked alone, and then all are read side by side. */
static void walk_and_read(rig *test, const input *in, int64_t chunks, int64_t size) {
    for (int64_t i = 0; i < chunks; i++)
        input_will_read(in, i * size, size);
    for (int64_t at = 0; at < chunks * size; at += 10000)
        expect_ok(rig_read(test, in, at, 1));
    for (int64_t at = 0; at < size; at += 5000)
        for (int64_t i = 0; i < chunks; i++)
            expect_ok(rig_read(test, in, i * size + at, 5000));
    input_done_reading(in, 0, chunks * size);
}

static void a_row_group_is_fetched_once_even_if_it_is_larger_than_the_budget(void **state) {
    rig *test = *state;
    const int64_t shapes[][2] = {{4, 100000}, {2, 1000000}, {100, 20000}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        input in = open_large(test, BUDGET);
        walk_and_read(test, &in, shapes[i][0], shapes[i][1]);
        assert_in_range(bytes_after_opening(&in), shapes[i][0] * shapes[i][1] * 9 / 10, shapes[i][0] * shapes[i][1]);
        input_close(&in);
    }
}

static void without_room_on_disk_it_is_fetched_again_but_not_for_each_read(void **state) {
    rig *test = *state;
    const char *chosen = getenv("TMPDIR"), *before = said("%s", chosen ? chosen : "/tmp");
    for (int has_folder = 0; has_folder <= 1; has_folder++) {
        setenv("TMPDIR", has_folder ? before : "absent", 1);
        expect_ok(creak_remote_set(test->remote, CREAK_REMOTE_MAX_SPOOL_BYTES, has_folder ? 0 : INT64_MAX));
        input in = open_large(test, BUDGET);
        walk_and_read(test, &in, 8, 250000);
        assert_in_range(bytes_after_opening(&in), 3000000, 6000000);
        input_close(&in);
    }
}

static void a_range_of_two_readers_lasts_until_both_are_done(void **state) {
    rig *test = *state;
    input in = open_large(test, BUDGET);
    input_will_read(&in, 1000, 100);
    input_will_read(&in, 1000, 100);
    for (int i = 0; i < 2; i++) {
        expect_ok(rig_read(test, &in, 1000, 100));
        input_done_reading(&in, 1000, 100);
    }
    expect_traffic(&in, 2, TAIL + 100);
    expect_ok(rig_read(test, &in, 1000, 100));
    expect_traffic(&in, 3, TAIL + 100 + GUESS);
    input_close(&in);
}

static void reads_that_nobody_announced_bring_more_only_if_they_follow_on(void **state) {
    rig *test = *state;
    input in = open_large(test, 64 << 20);
    for (int64_t at = 0; at < 4000000; at += 1000000) /* as the headers of large pages are read */
        expect_ok(rig_read(test, &in, at, 256));
    expect_traffic(&in, 5, TAIL + 4 * GUESS);
    input_close(&in);
    const int64_t budgets[][2] = {{64 << 20, 9}, {BUDGET, LARGE_SIZE / BLOCK}};
    for (size_t i = 0; i < COUNT_OF(budgets); i++) {
        in = open_large(test, budgets[i][0]);
        SCRIPT(test->server, {.action = SERVE});
        for (int64_t at = 0; at < LARGE_SIZE; at += 4096)
            expect_ok(rig_read(test, &in, at, 4096));
        assert_in_range(server_requests(test->server), 1, budgets[i][1]);
        assert_int_equal(bytes_after_opening(&in), LARGE_SIZE - TAIL);
        input_close(&in);
    }
}

static step fail_the_second_range(const char *head) {
    return strstr(head, "bytes=100000-") ? (step){ANSWER, .status = 404} : (step){.action = SERVE};
}

static void a_failure_ahead_strikes_only_the_read_that_reaches_it(void **state) {
    rig *test = *state;
    input in = open_large(test, BUDGET);
    server_decide(test->server, fail_the_second_range);
    for (int64_t at = 0; at < 300000; at += 100000)
        input_will_read(&in, at, 100);
    expect_ok(rig_read(test, &in, 0, 100));
    for (int i = 0; i < 2; i++)
        expect_error(
            rig_read(test, &in, 100000, 10), REMOTE_FAILED,
            said("[%s] GET of bytes 100000-100099 failed after 1 attempt: HTTP 404; check the URL", test->url));
    expect_ok(rig_read(test, &in, 200000, 100));
    assert_int_equal(server_requests(test->server), 3);
    input_close(&in);
}

static void a_file_that_is_only_expected_does_not_bring_a_large_body(void **state) {
    rig *test = *state;
    input in = open_large(test, BUDGET), again;
    SCRIPT(test->server, {.action = IGNORE_RANGE});
    origin_will_open(in.origin, CREAK_NEED_FOOTER);
    origin_will_open(in.origin, CREAK_NEED_FOOTER);
    expect_requests(test, 2);
    expect_ok(input_open(in.origin, &again));
    expect_ok(rig_read(test, &again, 0, LARGE_SIZE));
    assert_int_equal(bytes_after_opening(&again), LARGE_SIZE - TAIL);
    input_close(&again);
    SCRIPT(test->server, {.action = STALL}, {.action = SERVE});
    origin_will_open(in.origin, CREAK_NEED_FOOTER);
    server_await(test->server, 1);
    origin_will_open(in.origin, CREAK_NEED_NOTHING);
    expect_ok(input_open(in.origin, &again));
    input_close(&again);
    input_close(&in);
}

static void *interrupt_at_the_first_request(void *self) {
    rig *test = self;
    while (!server_requests(test->server))
        usleep(1000);
    creak_remote_interrupt(test->remote, true);
    return NULL;
}

static void an_interrupt_ends_every_kind_of_wait(void **state) {
    rig *test = *state;
    expect_ok(creak_remote_set(test->remote, CREAK_REMOTE_RETRY_DELAY_MS, 3600000));
    expect_ok(creak_remote_set(test->remote, CREAK_REMOTE_STALL_TIMEOUT_MS, 3600000));
    input in = rig_opened(test);
    const char *urls[] = {test->url, test->url, "s3://b/a", "s3://b/t/"};
    for (size_t i = 0; i < COUNT_OF(urls); i++) {
        SCRIPT(test->server, i % 2 ? (step){.action = STALL} : (step){ANSWER, .status = 503});
        pthread_t other;
        assert_int_equal(pthread_create(&other, NULL, interrupt_at_the_first_request, test), 0);
        creak_error *error = i ? rig_try(test, urls[i]) : rig_read(test, &in, 0, 10);
        pthread_join(other, NULL);
        expect_error(error, INTERRUPTED, said("[%s] The read was interrupted", urls[i]));
        creak_remote_interrupt(test->remote, false);
    }
    SCRIPT(test->server, {.action = SERVE});
    expect_ok(rig_read(test, &in, 0, 10));
    input_close(&in);
}

static void a_child_process_makes_its_own_requests(void **state) {
#ifdef __SANITIZE_THREAD__
    skip(); /* it allows no new thread after a fork() among threads */
#endif
    rig *test = *state;
    input in = open_large(test, BUDGET);
    SCRIPT(test->server, {.action = STALL}, {.action = SERVE});
    input_will_read(&in, 0, 10);
    read_the_tail(test, &in);
    expect_requests(test, 1);
    pid_t child = fork();
    if (child == 0) {
        uint8_t bytes[10];
        bool fails =
            strstr(creak_error_message(input_read(&in, place_of_file(in.name), 0, bytes, 10)), "before fork()");
        _exit(fails && !input_read(&in, place_of_file(in.name), 100000, bytes, 10) ? 0 : 1);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    expect_ok(rig_read(test, &in, 100000, 10));
    input_close(&in);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(neighbours_are_merged_and_distant_ranges_are_not),
        rig_test(requests_in_flight_are_bounded_by_the_option_and_not_by_threads),
        rig_test(no_more_is_fetched_ahead_than_the_budget_until_ranges_are_released),
        rig_test(a_row_group_is_fetched_once_even_if_it_is_larger_than_the_budget),
        rig_test(without_room_on_disk_it_is_fetched_again_but_not_for_each_read),
        rig_test(a_range_of_two_readers_lasts_until_both_are_done),
        rig_test(reads_that_nobody_announced_bring_more_only_if_they_follow_on),
        rig_test(a_failure_ahead_strikes_only_the_read_that_reaches_it),
        rig_test(a_file_that_is_only_expected_does_not_bring_a_large_body),
        rig_test(an_interrupt_ends_every_kind_of_wait),
        rig_test(a_child_process_makes_its_own_requests),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
