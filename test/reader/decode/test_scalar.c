#include "file/metadata.h"
#include "format/text/calendar.h"
#include "format/text/digits.h"
#include "reader/decode/scalar.h"
#include "support/expect.h"

#include <creak/file.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void times_follow_iso_8601(void **state) {
    (void)state;
    static const struct {
        int64_t value;
        int32_t type;
        int16_t scale;
        const char *expected;
    } cases[] = {
        {19782, CREAK_TYPE_DATE, 0, "2024-02-29"},
        {-719528, CREAK_TYPE_DATE, 0, "0000-01-01"},
        {-719529, CREAK_TYPE_DATE, 0, "-0001-12-31"},
        {2932897, CREAK_TYPE_DATE, 0, "+10000-01-01"},
        {INT32_MAX, CREAK_TYPE_DATE, 0, "+5881580-07-11"},
        {INT32_MIN, CREAK_TYPE_DATE, 0, "-5877641-06-23"},
        {0, CREAK_TYPE_TIME, 3, "00:00:00"},
        {86399999000, CREAK_TYPE_TIME, 6, "23:59:59.999"},
        {86400000, CREAK_TYPE_TIME, 3, "24:00:00"},
        {-1000, CREAK_TYPE_TIME, 3, "-00:00:01"},
        {INT64_MIN, CREAK_TYPE_TIME, 9, "-2562047:47:16.854775808"},
        {-1, CREAK_TYPE_TIMESTAMP, 6, "1969-12-31T23:59:59.999999Z"},
        {INT64_MIN, CREAK_TYPE_TIMESTAMP, 3, "-292275055-05-16T16:47:04.192Z"},
        {INT64_MAX, CREAK_TYPE_TIMESTAMP, 3, "+292278994-08-17T07:12:55.807Z"},
        {INT64_MIN, CREAK_TYPE_TIMESTAMP, 9, "1677-09-21T00:12:43.145224192Z"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        text out = {0};
        text_add_scalar(&out, (scalar){{(const uint8_t *)&cases[i].value, 8}, cases[i].type, cases[i].scale, true});
        assert_string_equal(out.data, cases[i].expected);
        free(out.data);
    }
    char made[SCALAR_ROOM];
    *put_interval(put_interval(made, UINT32_MAX, UINT32_MAX, UINT32_MAX), 0, 0, 0) = '\0';
    assert_string_equal(made, "P4294967295M4294967295DT4294967.295SP0M0DT0S");
}

/* The calendar repeats every 400 years, and this covers each day of them at some time of day. */
static void the_c_library_agrees_on_a_whole_cycle(void **state) {
    (void)state;
    char made[SCALAR_ROOM];
    for (time_t second = -6400000000; second < 6400000000; second += 86399) {
        struct tm parts;
        char expected[32];
        strftime(expected, sizeof expected, "%Y-%m-%dT%H:%M:%S", gmtime_r(&second, &parts));
        *put_timestamp(made, second * 1000, 3, 0, false) = '\0';
        assert_string_equal(made, expected);
    }
}

static void long_binaries_are_whole(void **state) {
    (void)state;
    uint8_t bytes[300];
    char expected[2 * sizeof bytes + 3] = "0x";
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (uint8_t)(7 * i);
        snprintf(expected + 2 + 2 * i, 3, "%02x", bytes[i]);
    }
    text out = {0};
    text_add_scalar(&out, (scalar){.bytes = {bytes, sizeof bytes}, .type = CREAK_TYPE_BINARY});
    assert_string_equal(out.data, expected);
    free(out.data);
}

#define STORED(literal) \
    { (const uint8_t *)(literal), sizeof(literal) - 1 }

static void any_stored_bytes_can_be_shown(void **state) {
    (void)state;
    static const struct {
        const char *column;
        creak_bytes stored;
        const char *json;
    } cases[] = {
        {"flag", STORED("\1"), "true"},
        {"i8", STORED("\xfe\xff\xff\xff"), "-2"},
        {"i8", STORED("\0\1\0\0"), "256"},
        {"u32", STORED("\xff\xff\xff\xff"), "4294967295"},
        {"i64", STORED("\1\2"), "\"0x0102\""},
        {"f16", STORED("\0\x7e"), "\"NaN\""},
        {"price", STORED("\x39\x30\0\0"), "123.45"},
        {"huge", STORED("\xff\x85"), "-12.3"},
        {"huge", STORED(""), "\"0x\""},
        {"legacy", STORED("\xe8\3\0\0\0\0\0\0\x8c\x3d\x25\0"), "\"1970-01-01T00:00:00.000001\""},
        {"legacy", STORED("\1\0\0\0\0\0\0\0\x8c\x3d\x25\0"), "\"1970-01-01T00:00:00.000000001\""},
        {"legacy", STORED("\1\0\0\0\0\0\0\0\0\0\0\0"), "\"0x010000000000000000000000\""},
        {"text", STORED("a\n"), "\"a\\n\""},
        {"text", STORED("a\xc3"), "\"0x61c3\""},
        {"nothing", STORED("\1\0\0\0"), "\"0x01000000\""},
    };
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_path(scan, "testdata/rows/flat.parquet");
    creak_file *file;
    expect_ok(creak_file_open(scan, 0, &file));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const creak_field *field;
        expect_ok(field_find(creak_metadata_schema(creak_file_metadata(file)), cases[i].column, NULL, &field));
        text out = {0};
        text_add_stored(&out, &creak_file_metadata(file)->schema.leaves[field->first_leaf], cases[i].stored, true);
        assert_string_equal(out.data, cases[i].json);
        free(out.data);
    }
    creak_file_free(file);
    creak_scan_free(scan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_follow_iso_8601),
        cmocka_unit_test(the_c_library_agrees_on_a_whole_cycle),
        cmocka_unit_test(long_binaries_are_whole),
        cmocka_unit_test(any_stored_bytes_can_be_shown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
