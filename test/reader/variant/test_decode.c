#include "base/text.h"
#include "export/rows/opening.h"

#include <stdlib.h>

#define NO_KEYS "\1\0\0"
#define KEYS_BAB "\x11\3\0\1\2\3bab" /* claims to be sorted and unique */
#define PAIR(metadata, value)                              \
    {(const uint8_t *)(metadata), sizeof(metadata) - 1}, { \
        (const uint8_t *)(value), sizeof(value) - 1        \
    }

static const struct {
    creak_bytes metadata, value;
    int32_t tag;
    const char *json;
} sound[] = {
    {PAIR(NO_KEYS, "\0"), CREAK_VARIANT_NULL, "null"},
    {PAIR("\1\0", "\4"), CREAK_VARIANT_BOOLEAN, "true"},
    {PAIR("\x21\0\0", "\10"), CREAK_VARIANT_BOOLEAN, "false"},
    {PAIR(NO_KEYS, "\x0c\xff"), CREAK_VARIANT_INT8, "-1"},
    {PAIR(NO_KEYS, "\x10\0\x80"), CREAK_VARIANT_INT16, "-32768"},
    {PAIR(NO_KEYS, "\x14\0\0\1\0"), CREAK_VARIANT_INT32, "65536"},
    {PAIR(NO_KEYS, "\x18\0\0\0\0\1\0\0\0"), CREAK_VARIANT_INT64, "4294967296"},
    {PAIR(NO_KEYS, "\x1c\0\0\0\0\0\0\xf8\x3f"), CREAK_VARIANT_DOUBLE, "1.5"},
    {PAIR(NO_KEYS, "\x20\2\xff\xff\xff\xff"), CREAK_VARIANT_DECIMAL4, "-0.01"},
    {PAIR(NO_KEYS, "\x24\0\5\0\0\0\0\0\0\0"), CREAK_VARIANT_DECIMAL8, "5"},
    {PAIR(NO_KEYS, "\x28\1\0\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0"), CREAK_VARIANT_DECIMAL16, "1844674407370955161.6"},
    {PAIR(NO_KEYS, "\x2c\1\0\0\0"), CREAK_VARIANT_DATE, "\"1970-01-02\""},
    {PAIR(NO_KEYS, "\x30\1\0\0\0\0\0\0\0"), CREAK_VARIANT_TIMESTAMP, "\"1970-01-01T00:00:00.000001Z\""},
    {PAIR(NO_KEYS, "\x34\1\0\0\0\0\0\0\0"), CREAK_VARIANT_TIMESTAMP_NTZ, "\"1970-01-01T00:00:00.000001\""},
    {PAIR(NO_KEYS, "\x38\0\0\x80\x7f"), CREAK_VARIANT_FLOAT, "\"Infinity\""},
    {PAIR(NO_KEYS, "\x3c\1\0\0\0\xff"), CREAK_VARIANT_BINARY, "\"0xff\""},
    {PAIR(NO_KEYS, "\x40\2\0\0\0\n\""), CREAK_VARIANT_STRING, "\"\\n\\\"\""},
    {PAIR(NO_KEYS, "\1"), CREAK_VARIANT_STRING, "\"\""},
    {PAIR(NO_KEYS, "\x44\1\0\0\0\0\0\0\0"), CREAK_VARIANT_TIME, "\"00:00:00.000001\""},
    {PAIR(NO_KEYS, "\x48\1\0\0\0\0\0\0\0"), CREAK_VARIANT_TIMESTAMP_NANOS, "\"1970-01-01T00:00:00.000000001Z\""},
    {PAIR(NO_KEYS, "\x4c\1\0\0\0\0\0\0\0"), CREAK_VARIANT_TIMESTAMP_NANOS_NTZ, "\"1970-01-01T00:00:00.000000001\""},
    {PAIR(NO_KEYS, "\x50ghijklmnopqrstuv"), CREAK_VARIANT_UUID, "\"6768696a-6b6c-6d6e-6f70-717273747576\""},
    {PAIR(NO_KEYS, "\2\0\0"), CREAK_VARIANT_OBJECT, "{}"},
    {PAIR(NO_KEYS, "\3\2\0\1\4\0\3\0\0"), CREAK_VARIANT_ARRAY, "[null,[]]"},
    /* The widest sizes, with the reserved bits set. */
    {PAIR(NO_KEYS, "\xfb\1\0\0\0\0\0\0\1\0\0\4"), CREAK_VARIANT_ARRAY, "[true]"},
    {PAIR("\xc1\1\0\0\0\0\0\0\0\1\0\0\0k", "\xfe\1\0\0\0\0\0\0\0\0\0\0\0\1\0\0\0\4"), CREAK_VARIANT_OBJECT,
     "{\"k\":true}"},
    /* Keys out of order; and values out of order, with a replaced one between them. */
    {PAIR(KEYS_BAB, "\2\2\0\1\0\1\2\4\10"), CREAK_VARIANT_OBJECT, "{\"a\":false,\"b\":true}"},
    {PAIR(KEYS_BAB, "\2\2\1\2\2\0\3\4\0\10"), CREAK_VARIANT_OBJECT, "{\"a\":false,\"b\":true}"},
};

static void each_type_and_size_decodes(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(sound); i++) {
        creak_variant value;
        expect_ok(creak_variant_open(sound[i].metadata, sound[i].value, &value));
        assert_int_equal(creak_variant_tag(value), sound[i].tag);
        expect_text(creak_variant_json(value), sound[i].json);
        expect_ok(creak_variant_close(value));
    }
}

static void each_fault_is_named(void **state) {
    (void)state;
    static const struct {
        creak_bytes metadata, value;
        const char *message;
    } cases[] = {
        {PAIR("", "\0"), "The Variant's metadata is empty"},
        {PAIR("\0\0\0", "\0"), "The Variant's metadata has version 0, and versions start at 1"},
        {PAIR("\x41\0", "\0"), "The Variant's metadata has 2 bytes, and its header needs 3"},
        {PAIR("\xc1\xff\xff\xff\xff", "\0"),
         "The Variant's metadata has 5 bytes, too few for the offsets of 4294967295 keys"},
        {PAIR("\1\1\0\2k", "\0"), "The Variant's keys run from offset 0 to 2, not from 0 to 1"},
        {PAIR("\1\1\1\1k", "\0"), "The Variant's keys run from offset 1 to 1, not from 0 to 1"},
        {PAIR("\1\2\0\7\2kl", "\0"), "The Variant's key 0 runs from offset 0 to 7, in 2 bytes"},
        {PAIR("\1\3\0\2\1\2kl", "\0"), "The Variant's key 1 runs from offset 2 to 1, in 2 bytes"},
        {PAIR("\1\2\0\1\2é", "\0"), "The Variant's key 0 is not UTF-8"},
        {PAIR(NO_KEYS, ""), "The Variant's value is empty"},
        {PAIR(NO_KEYS, "\x14\0"), "A Variant INT32 needs 4 more bytes, and has 1"},
        {PAIR(NO_KEYS, "\x0c\0\0"), "A Variant INT8 takes 2 bytes, and its value has 3"},
        {PAIR(NO_KEYS, "\x40\xff\xff\xff\xff"), "A Variant STRING needs 4294967295 more bytes, and has 0"},
        {PAIR(NO_KEYS, "\x09k\xc3"), "A Variant string is not UTF-8 at byte 1 of 2"},
        {PAIR(NO_KEYS, "\x20\x27\0\0\0\0"), "A Variant decimal has scale 39, over 38"},
        {PAIR(NO_KEYS, "\x13\xff\xff\xff\xff"), "A Variant ARRAY needs 4294967296 more bytes, and has 0"},
        {PAIR(NO_KEYS, "\3\1\1\1\0"), "Value 0 of a Variant ARRAY starts at offset 1 of 1 bytes"},
        {PAIR(NO_KEYS, "\3\2\0\0\1\0"), "Offset 1 of a Variant ARRAY is 0, and the values before it take 1 bytes"},
        {PAIR(NO_KEYS, "\3\1\0\2\0\0"), "Offset 1 of a Variant ARRAY is 2, and the values before it take 1 bytes"},
        {PAIR(NO_KEYS, "\3\1\0\1\x0c\0"), "A Variant INT8 needs 1 more bytes, and has 0"},
        {PAIR(KEYS_BAB, "\2\1\0\0\4\5xyz"), "The 2 bytes at offset 2 of a Variant OBJECT belong to no value"},
        {PAIR(KEYS_BAB, "\2\1\3\0\1\0"), "A Variant object uses key 3, and its metadata has 3"},
        {PAIR(KEYS_BAB, "\2\3\0\1\2\0\1\2\3\0\0\0"), "A Variant object has the key 'b' twice"},
        {PAIR(KEYS_BAB, "\2\2\1\0\1\0\2\x0c\0"),
         "Value 0 of a Variant OBJECT starts at offset 1, inside another that ends at 2"},
        {PAIR(KEYS_BAB, "\2\3\1\0\2\1\0\0\2\0\0"),
         "Value 2 of a Variant OBJECT starts at offset 0, inside another that ends at 1"},
    };
    creak_variant value;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_error(creak_variant_open(cases[i].metadata, cases[i].value, &value), VARIANT_INVALID, cases[i].message);
        assert_int_equal(creak_variant_tag(value), CREAK_VARIANT_ABSENT);
    }
    expect_error(creak_variant_open(LITERAL("\2\0\0"), LITERAL("\0"), &value), VERSION_UNSUPPORTED,
                 "The Variant's metadata has version 2; only 1 is known");
    expect_error(creak_variant_open(LITERAL(NO_KEYS), LITERAL("\x54"), &value), TYPE_UNSUPPORTED,
                 "A Variant has primitive type 21; 0 to 20 are known");
}

/* In a buffer of exactly its size, so that the sanitizers see any stray read. */
static bool decodes(creak_bytes metadata, creak_bytes value, size_t size, size_t flipped_bit) {
    uint8_t *copy = malloc(MAX(size, 1));
    memcpy(copy, value.data, size);
    if (flipped_bit < 8 * size)
        copy[flipped_bit / 8] ^= 1 << flipped_bit % 8;
    creak_variant decoded;
    creak_error *error = creak_variant_open(metadata, (creak_bytes){copy, size}, &decoded);
    bool opened = !error;
    if (opened) {
        assert_true(creak_variant_json(decoded).size > 0);
        expect_ok(creak_variant_close(decoded));
    } else {
        assert_in_set(creak_error_code(error), ((LargestIntegralType[]){CREAK_READ_INVALID, CREAK_UNSUPPORTED}), 2);
    }
    creak_error_free(error);
    free(copy);
    return opened;
}

static void every_cut_is_refused_and_no_flip_does_harm(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(sound); i++) {
        for (size_t size = 0; size < sound[i].value.size; size++)
            assert_false(decodes(sound[i].metadata, sound[i].value, size, SIZE_MAX));
        for (size_t bit = 0; bit < 8 * sound[i].value.size; bit++)
            decodes(sound[i].metadata, sound[i].value, sound[i].value.size, bit);
    }
}

/* Arrays within arrays, whose `copies` elements all start at the same byte. */
static creak_error *open_nest(size_t depth, uint8_t copies) {
    text nest = {0};
    for (size_t level = depth; level--;) {
        uint16_t inner_size = level * (4 + 2 * copies) + 1;
        text_add_bytes(&nest, (uint8_t[]){7, copies}, 2);
        text_add_bytes(&nest, (uint16_t[2]){0}, 2 * copies);
        text_add_bytes(&nest, &inner_size, 2);
    }
    text_add_bytes(&nest, "", 1);
    creak_variant value;
    creak_error *error = creak_variant_open(LITERAL(NO_KEYS), (creak_bytes){(uint8_t *)nest.data, nest.size}, &value);
    if (!error)
        error = creak_variant_close(value);
    free(nest.data);
    return error;
}

static void depth_and_expansion_are_bounded(void **state) {
    (void)state;
    expect_ok(open_nest(255, 1));
    expect_error(open_nest(5000, 1), LIMIT_EXCEEDED,
                 "The depth of a Variant is 256, over the limit of 255; CREAK_MAX_DEPTH is at its highest");
    expect_error(open_nest(200, 2), VARIANT_INVALID,
                 "Offset 1 of a Variant ARRAY is 0, and the values before it take 1 bytes");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_type_and_size_decodes),
        cmocka_unit_test(each_fault_is_named),
        cmocka_unit_test(every_cut_is_refused_and_no_flip_does_harm),
        cmocka_unit_test(depth_and_expansion_are_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
