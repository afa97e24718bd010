/* Files and folders on disk. */
#include "io/disk.h"
#include "io/folder.h"
#include "support/expect.h"
#include "support/scratch.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void expect_listing(const char *path, const char *expected) {
    origin_list files = {0};
    listing rules = {0};
    expect_ok(origins_of_path(path, &rules, false, &files));
    listing_clear(&rules);
    text names = {0};
    for (size_t i = 0; i < files.count; i++) {
        text_format(&names, "%s%s", i ? " " : "", files.items[i]->name);
        origin_release(files.items[i]);
    }
    assert_string_equal(names.data ? names.data : "", expected);
    free(names.data);
    free(files.items);
}

static creak_error *open_path(const char *path, input *out) {
    origin *from;
    expect_ok(origin_of_disk_file(path, &from));
    creak_error *error = input_open(from, out);
    origin_release(from);
    return error;
}

static void folders_are_recursive_and_sorted_by_the_bytes_of_whole_paths(void **state) {
    (void)state;
    const char *paths[] = {"t/b", "t/a/z", "t/a.x", "t/B", "t/\xc3\xa9", "t/a/y/deep", "t/10", "t/9", "t/a0"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        put_text(paths[i], "");
    expect_listing("t", "t/10 t/9 t/B t/a.x t/a/y/deep t/a/z t/a0 t/b t/\xc3\xa9");
    expect_listing("t/a/", "t/a/y/deep t/a/z");
}

static void hidden_names_are_skipped_unless_they_are_asked_for(void **state) {
    (void)state;
    const char *paths[] = {"t/_SUCCESS", "t/.a.crc", "t/_temporary/0/part", "t/.git/x", "t/year=1/part_0"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        put_text(paths[i], "");
    expect_listing("t", "t/year=1/part_0");
    expect_listing("t/_temporary", "t/_temporary/0/part");
    expect_listing("t/_SUCCESS", "t/_SUCCESS");
    assert_int_equal(mkdir("empty", 0700), 0);
    expect_listing("empty", "");
}

static void links_are_followed_and_each_folder_is_listed_once(void **state) {
    (void)state;
    put_text("t/2024/part", "");
    put_text("elsewhere/part", "");
    const char *links[][2] = {{"..", "t/2024/loop"},     {"2024", "t/latest"},   {"../elsewhere", "t/more"},
                              {"2024/part", "t/single"}, {"gone", "t/dangling"}, {"self", "t/self"}};
    for (size_t i = 0; i < COUNT_OF(links); i++)
        assert_int_equal(symlink(links[i][0], links[i][1]), 0);
    expect_listing("t", "t/2024/part t/dangling t/more/part t/self t/single");
}

static void a_folder_that_cannot_be_listed_adds_nothing(void **state) {
    (void)state;
    put_text("t/a", "");
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &before), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, before.rlim_max}), 0);
    origin_list files = {0};
    listing rules = {0};
    creak_error *error = origins_of_path("t", &rules, false, &files);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &before), 0);
    expect_error(error, OPEN_FAILED, "[t] Cannot list the folder: Too many open files");
    expect_error(origins_of_path(NULL, &rules, false, &files), BAD_ARGUMENT, "The path is NULL");
    expect_error(origins_of_path("gs://key:secret@lake/trips", &rules, false, &files), BAD_URL,
                 "A gs:// URL is not a path; creak reads http://, https:// and s3:// through libcreak-remote, and its "
                 "Python package reads other URLs through fsspec");
    expect_error(origins_of_path("My-FS.2://key:secret@lake/trips?token=1", &rules, false, &files), BAD_URL,
                 "A My-FS.2:// URL is not a path; creak reads http://, https:// and s3:// through libcreak-remote, and "
                 "its Python package reads other URLs through fsspec");
    assert_int_equal(files.count, 0);
}

static void what_is_not_a_regular_file_fails_at_open_without_blocking(void **state) {
    (void)state;
    input in;
    expect_listing("absent", "absent");
    expect_error(open_path("absent", &in), OPEN_FAILED, "[absent] Cannot open the file: No such file or directory");
    assert_int_equal(mkfifo("fifo", 0600), 0);
    expect_error(
        open_path("fifo", &in), OPEN_FAILED,
        "[fifo] Cannot open the file: it is a pipe, and Parquet is read from its end; save it to a regular file");
    expect_error(open_path("/dev/null", &in), OPEN_FAILED,
                 "[/dev/null] Cannot open the file: it is a terminal or device, and Parquet is read from its end; save "
                 "it to a regular file");
    expect_error(open_path(".", &in), OPEN_FAILED, "[.] Cannot open the file: it has become a folder");
    expect_error(system_error("f", CREAK_REASON_OPEN_FAILED, "open", ENOMEM), OUT_OF_MEMORY, "[f] Out of memory");
}

static void the_identity_is_device_inode_size_and_mtime(void **state) {
    (void)state;
    put_text("f", "0123456789");
    assert_int_equal(utimensat(AT_FDCWD, "f", (struct timespec[]){{1, 0}, {1700000000, 42}}, 0), 0);
    struct stat facts;
    assert_int_equal(stat("f", &facts), 0);
    char expected[CREAK_IDENTITY_SIZE];
    snprintf(expected, sizeof expected, "device %ju, inode %ju, size 10, mtime 1700000000.000000042",
             (uintmax_t)facts.st_dev, (uintmax_t)facts.st_ino);
    input in;
    expect_ok(open_path("f", &in));
    assert_string_equal(in.identity, expected);
    input_close(&in);
}

static void a_file_replaced_by_rename_is_still_read_whole(void **state) {
    (void)state;
    put_text("f", "0123456789");
    put_text("new", "abc");
    input in;
    expect_ok(open_path("f", &in));
    assert_int_equal(rename("new", "f"), 0);
    char bytes[5] = {0};
    expect_ok(input_read(&in, place_of_file("f"), 6, bytes, 4));
    assert_string_equal(bytes, "6789");
    expect_ok(input_check_unchanged(&in));
    input_close(&in);
}

static void offsets_past_4_gb_are_read(void **state) {
    (void)state;
    int64_t far = (int64_t)5 << 30;
    int descriptor = open("sparse", O_WRONLY | O_CREAT, 0600);
    assert_int_equal(pwrite(descriptor, "end", 3, far), 3);
    close(descriptor);
    input in;
    expect_ok(open_path("sparse", &in));
    assert_int_equal(in.size, far + 3);
    char bytes[4] = {0};
    expect_ok(input_read(&in, place_of_file("sparse"), far, bytes, 3));
    assert_string_equal(bytes, "end");
    input_close(&in);
}

static void errors_of_the_system_give_the_range(void **state) {
    (void)state;
    put_text("f", "0123456789");
    int descriptor = open("f", O_RDONLY); /* the lowest that is free, which the input gets next */
    close(descriptor);
    input in;
    expect_ok(open_path("f", &in));
    assert_int_equal(close(descriptor), 0);
    char bytes[4];
    expect_error(input_read(&in, place_of_file("f"), 2, bytes, 4), READ_FAILED,
                 "[f] Cannot read 4 bytes at offset 2: Bad file descriptor");
    expect_error(input_check_unchanged(&in), READ_FAILED, "[f] Cannot get the file's size: Bad file descriptor");
    input_close(&in);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(folders_are_recursive_and_sorted_by_the_bytes_of_whole_paths),
        scratch_test(hidden_names_are_skipped_unless_they_are_asked_for),
        scratch_test(links_are_followed_and_each_folder_is_listed_once),
        scratch_test(a_folder_that_cannot_be_listed_adds_nothing),
        scratch_test(what_is_not_a_regular_file_fails_at_open_without_blocking),
        scratch_test(the_identity_is_device_inode_size_and_mtime),
        scratch_test(a_file_replaced_by_rename_is_still_read_whole),
        scratch_test(offsets_past_4_gb_are_read),
        scratch_test(errors_of_the_system_give_the_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
