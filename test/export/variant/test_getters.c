#include "export/rows/opening.h"

/* {"a": [7], "b": "x"} */
static creak_variant open_sample(void) {
    creak_variant value;
    expect_ok(creak_variant_open(LITERAL("\1\2\0\1\2ab"), LITERAL("\2\2\0\1\0\6\10\3\1\0\2\x0c\7\5x"), &value));
    return value;
}

static void objects_and_arrays_are_walked(void **state) {
    (void)state;
    creak_variant object = open_sample();
    creak_variant a = creak_variant_get(object, "a");
    creak_variant b = creak_variant_get(object, "b");
    assert_int_equal(creak_variant_length(object), 2);
    assert_int_equal(creak_variant_length(a), 1);
    assert_int_equal(creak_variant_i64(creak_variant_at(a, 0)), 7);
    expect_bytes(creak_variant_string(b), "x");
    expect_bytes(creak_variant_bytes(creak_variant_at(object, 1)), "x");
    expect_bytes(creak_variant_key(object, 1), "b");
    assert_int_equal(creak_variant_tag(creak_variant_get(object, "ab")), CREAK_VARIANT_ABSENT);
    expect_text(creak_variant_json(a), "[7]");
    expect_ok(creak_variant_close(object));
}

static void each_shredded_type_has_its_tag_and_getter(void **state) {
    (void)state;
    creak_rows *rows = first_row_of("variant/typed");
    creak_variant all = creak_rows_variant(rows, 1);
    for (int32_t tag = CREAK_VARIANT_BOOLEAN; tag <= CREAK_VARIANT_UUID; tag++)
        assert_int_equal(creak_variant_tag(creak_variant_at(all, tag - CREAK_VARIANT_BOOLEAN)), tag);
    int32_t scale, nanos;
    assert_true(creak_variant_bool(creak_variant_get(all, "a_bool")));
    assert_int_equal(creak_variant_i64(creak_variant_get(all, "c_int16")), -1600);
    assert_true(creak_variant_f64(creak_variant_get(all, "m_float")) == 0.1F);
    expect_bytes(creak_variant_decimal(creak_variant_get(all, "g_decimal4"), &scale), "\x2e\xfb\xff\xff");
    assert_int_equal(scale, 2);
    assert_int_equal(creak_variant_decimal(creak_variant_get(all, "h_decimal8"), NULL).size, 8);
    assert_int_equal(creak_variant_date(creak_variant_get(all, "j_date")), 19782);
    assert_int_equal(creak_variant_timestamp(creak_variant_get(all, "k_timestamp"), &nanos), 1);
    assert_int_equal(nanos, 500000000);
    assert_int_equal(creak_variant_time(creak_variant_get(all, "p_time"), &nanos), 3723);
    assert_int_equal(nanos, 4000);
    expect_bytes(creak_variant_bytes(creak_variant_get(all, "n_binary")), "\0\xff");
    assert_int_equal(creak_variant_uuid(creak_variant_get(all, "s_uuid")).data[15], 15);
    expect_text(creak_variant_json(all),
                "{\"a_bool\":true,\"b_int8\":-8,\"c_int16\":-1600,\"d_int32\":-320000,\"e_int64\":-6400000000,"
                "\"f_double\":0.1,\"g_decimal4\":-12.34,\"h_decimal8\":12345678.9012,"
                "\"i_decimal16\":-100000000000000000000000000000.0,\"j_date\":\"2024-02-29\","
                "\"k_timestamp\":\"1970-01-01T00:00:01.500Z\",\"l_ntz\":\"1969-12-31T23:59:59.999999\",\"m_float\":0.1,"
                "\"n_binary\":\"0x00ff\",\"o_string\":\"é\",\"p_time\":\"01:02:03.000004\","
                "\"q_nanos\":\"1970-01-01T00:00:00.000000001Z\",\"r_nanos_ntz\":\"1970-01-01T00:00:00.000000002\","
                "\"s_uuid\":\"00010203-0405-0607-0809-0a0b0c0d0e0f\"}");
    expect_ok(creak_rows_close(rows));
}

#define expect_misuse(call, reason, message)                               \
    do {                                                                   \
        creak_variant object = open_sample();                              \
        assert_false(call);                                                \
        assert_int_equal(creak_variant_tag(object), CREAK_VARIANT_ABSENT); \
        expect_error(creak_variant_close(object), reason, message);        \
    } while (0)

static void getters_refuse_the_wrong_tag(void **state) {
    (void)state;
    expect_misuse(creak_variant_i64(creak_variant_get(object, "b")), VARIANT_WRONG_TAG,
                  "creak_variant_i64 cannot read a Variant whose tag is STRING");
    expect_misuse(creak_variant_bool(object), VARIANT_WRONG_TAG,
                  "creak_variant_bool cannot read a Variant whose tag is OBJECT");
    expect_misuse(creak_variant_key(creak_variant_get(object, "a"), 0).size, VARIANT_WRONG_TAG,
                  "creak_variant_key cannot read a Variant whose tag is ARRAY");
    expect_misuse(creak_variant_length(creak_variant_get(object, "b")), VARIANT_WRONG_TAG,
                  "creak_variant_length cannot read a Variant whose tag is STRING");
    expect_misuse(creak_variant_timestamp(creak_variant_get(object, "c"), NULL), VARIANT_WRONG_TAG,
                  "creak_variant_timestamp cannot read a Variant whose tag is ABSENT");
    expect_misuse(creak_variant_json(creak_variant_get(object, "c")).size, VARIANT_WRONG_TAG,
                  "creak_variant_json cannot read a Variant whose tag is ABSENT");
}

static void bad_arguments_are_refused(void **state) {
    (void)state;
    expect_misuse(creak_variant_tag(creak_variant_at(object, 2)), INDEX_OUT_OF_RANGE,
                  "Index 2 is out of range: the Variant OBJECT has length 2");
    expect_misuse(creak_variant_key(object, -1).size, INDEX_OUT_OF_RANGE,
                  "Index -1 is out of range: the Variant OBJECT has length 2");
    expect_misuse(creak_variant_tag(creak_variant_get(object, NULL)), BAD_ARGUMENT,
                  "The key given to creak_variant_get is NULL");
    creak_variant value;
    expect_error(creak_variant_open(LITERAL(""), LITERAL(""), NULL), BAD_ARGUMENT,
                 "The result of creak_variant_open is NULL");
    expect_error(creak_variant_open((creak_bytes){NULL, 3}, LITERAL(""), &value), BAD_ARGUMENT,
                 "The bytes given to creak_variant_open are NULL");
    assert_false(creak_variant_f64(creak_variant_at(creak_variant_get(value, "a"), 0)) != 0);
    expect_error(creak_variant_close(value), BAD_ARGUMENT,
                 "creak_variant_close was given a value that creak_variant_open did not make");
}

static void a_row_keeps_the_misuse_of_its_variants(void **state) {
    (void)state;
    creak_rows *rows = rows_with("variant/shredded", CREAK_BATCH_ROWS, 1);
    assert_true(creak_rows_next(rows));
    creak_variant id = creak_variant_get(creak_rows_variant(rows, 1), "id");
    expect_error(creak_variant_close(id), BAD_ARGUMENT,
                 "creak_variant_close was given a value that creak_variant_open did not make");
    assert_int_equal(creak_variant_i64(id), 1);
    assert_true(creak_rows_next(rows));
    assert_int_equal(creak_variant_i64(id), 0);
    assert_false(creak_rows_next(rows));
    expect_error(creak_rows_close(rows), STALE_HANDLE,
                 "[testdata/variant/shredded.parquet] A Variant was used after the reader left its row");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_and_arrays_are_walked),
        cmocka_unit_test(each_shredded_type_has_its_tag_and_getter),
        cmocka_unit_test(getters_refuse_the_wrong_tag),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(a_row_keeps_the_misuse_of_its_variants),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
