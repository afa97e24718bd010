#include "base/text.h"
#include "format/crypto/keys.h"
#include "support/expect.h"
#include "support/scratch.h"

#include <stdlib.h>

#define HEX "000102030405060708090a0B0c0D0e0F"
#define TEXT(string) bytes_of_text(string)

static creak_error *load(creak_bytes contents, creak_keys **keys) {
    put_file("keys", contents.data, contents.size);
    expect_ok(creak_keys_new(keys));
    return creak_keys_add_file(*keys, "keys");
}

static void a_key_file_reads_as_people_save_it(void **state) {
    (void)state;
    creak_keys *keys;
    expect_ok(load(TEXT("\xef\xbb\xbf"
                        "a=" HEX "\r\n\r\n  # a comment\r\tname with = \t=  " HEX HEX " \na = " HEX),
                   &keys));
    assert_int_equal(keys_named(keys, TEXT("a"))->size, 16);
    assert_memory_equal(keys_named(keys, TEXT("name with ="))->bytes + 26, "\12\13\14\15\16\17", 6);
    assert_null(keys_named(keys, TEXT("name")));
    creak_keys_free(keys);
}

static void expect_refusal(creak_bytes contents, const char *message) {
    creak_keys *keys;
    expect_error(load(contents, &keys), KEY_FILE_INVALID, message);
    creak_keys_free(keys);
}

static void a_fault_is_named_by_its_line_alone(void **state) {
    (void)state;
    expect_refusal(TEXT("\r\n" HEX), "[keys] Line 2 of the key file is not of the form NAME = HEX");
    expect_refusal(TEXT(" = " HEX), "[keys] Line 1 of the key file is not of the form NAME = HEX");
    expect_refusal(TEXT(HEX " = name"),
                   "[keys] Line 1 of the key file has characters other than hexadecimal digits after its '='");
    expect_refusal(TEXT("a = " HEX "0"),
                   "[keys] Line 1 of the key file has a key that is not of 32, 48 or 64 hexadecimal digits");
    expect_refusal(TEXT("a = " HEX "\na = " HEX HEX),
                   "[keys] Line 2 of the key file gives a second key to an earlier name");
    expect_refusal((creak_bytes){(const uint8_t *)"\xff\xfek\0=\0", 6},
                   "[keys] Line 1 of the key file has a NUL byte: save the file as UTF-8");
    expect_refusal(TEXT("# nothing\n"), "[keys] The key file has no key");
    creak_keys *keys;
    expect_ok(creak_keys_new(&keys));
    expect_error(creak_keys_add_file(keys, "/dev/zero"), KEY_FILE_INVALID,
                 "[/dev/zero] The key file is over the limit of 1048576 bytes");
    expect_error(creak_keys_add_file(keys, "absent"), OPEN_FAILED,
                 "[absent] Cannot read the key file: No such file or directory");
    expect_error(creak_keys_add_file(keys, "."), READ_FAILED, "[.] Cannot read the key file: Is a directory");
    creak_keys_free(keys);
}

static creak_error *give_short_key(void *self, creak_bytes metadata, uint8_t key[CREAK_MAX_KEY_SIZE], size_t *size) {
    (void)self, (void)metadata;
    key[0] = 1;
    *size = 1;
    return NULL;
}

static void count_release(void *count) {
    ++*(int *)count;
}

static void misuse_is_refused(void **state) {
    (void)state;
    static const char *const absent = "The keys, or what is to be added to them, is NULL";
    static const char *const shared = "The keys were given to a scan, and can no longer be changed";
    creak_bytes key = TEXT("sixteen byte key");
    creak_keys *keys;
    int releases = 0;
    expect_error(creak_keys_new(NULL), BAD_ARGUMENT, "The result of creak_keys_new is NULL");
    expect_ok(creak_keys_new(&keys));
    expect_error(creak_keys_add(NULL, TEXT("a"), key), BAD_ARGUMENT, absent);
    expect_error(creak_keys_add_file(keys, NULL), BAD_ARGUMENT, "The keys or the path of creak_keys_add_file is NULL");
    expect_error(creak_keys_add(keys, TEXT("a"), TEXT("short")), BAD_ARGUMENT,
                 "The key has 5 bytes, and must have 16, 24 or 32");
    expect_ok(creak_keys_set_callback(keys, give_short_key, &releases, count_release));
    expect_ok(creak_keys_set_callback(keys, give_short_key, &releases, count_release));
    creak_keys_free(keys_share(keys));
    expect_error(creak_keys_add(keys, TEXT("a"), key), BAD_ARGUMENT, shared);
    expect_error(creak_keys_set_aad_prefix(keys, key), BAD_ARGUMENT, shared);
    expect_error(creak_keys_set_callback(keys, give_short_key, &releases, count_release), BAD_ARGUMENT, shared);
    expect_error(keys_ask(keys, TEXT("a"), &(const aes_key *){0}), BAD_ARGUMENT,
                 "The key has 1 bytes, and must have 16, 24 or 32");
    creak_keys_free(keys);
    assert_int_equal(releases, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_key_file_reads_as_people_save_it),
        scratch_test(a_fault_is_named_by_its_line_alone),
        cmocka_unit_test(misuse_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
