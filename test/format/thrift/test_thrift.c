/* The interpreter on bytes that are written out by hand. */
#include "support/expect.h"

#include "format/thrift/thrift.h"

#define BYTES(literal) ((creak_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})
/* A PageLocation's three required fields: 100, 30 and -2. */
#define LOCATION "\x16\xc8\x01\x15\x3c\x16\x03"

static void parse(const thrift_layout *layout, creak_bytes bytes, void *out) {
    cursor in = cursor_over(bytes);
    thrift_fault problem;
    if (!thrift_parse(layout, &in, out, &problem))
        fail_msg("%s", problem.text);
    assert_int_equal(cursor_left(&in), 0);
}

static void refuse(const thrift_layout *layout, creak_bytes bytes, bool ran_out, const char *message) {
    union {
        page_header header;
        column_chunk chunk;
    } out;
    cursor in = cursor_over(bytes);
    thrift_fault problem;
    assert_false(thrift_parse(layout, &in, &out, &problem));
    assert_string_equal(problem.text, message);
    assert_int_equal(problem.ran_out, ran_out);
}

static void scalars_and_nested_structs_are_filled_in(void **state) {
    (void)state;
    schema_element element;
    parse(&layout_schema_element, BYTES("\x15\x02\x38\x02id\x6c\xac\x13\x10\x12\0\0\0"), &element);
    assert_int_equal(element.present, 1 << ELEMENT_TYPE | 1 << 4 | 1 << ELEMENT_LOGICAL_TYPE);
    assert_int_equal(element.type, PHYSICAL_INT32);
    assert_true(bytes_equal(element.name, BYTES("id")));
    assert_int_equal(element.logical_type.kind, LOGICAL_INTEGER);
    assert_int_equal(element.logical_type.integer.bit_width, 16);
    assert_false(element.logical_type.integer.is_signed);
    assert_int_equal(element.num_children, 0);
}

static const char with_unknown_fields[] =
    LOCATION "\x11\x12\x13\x7f\x14\x01\x17"
             "12345678\x18\x01x\x1d"
             "0123456789abcdef"
             "\x19\x21\x01\x02\x1a\x15\x02\x1b\x01\x81\x01k\x01\x1b\x00\x1c\x19\x1c\0\0" /* list, set, maps, struct */
             "\x08\xff\xff\x01\x01y"                                                     /* the extension field */
             "\x08\x02\x01z"                                                             /* field 1 as a string */
             "\0";

static void unknown_fields_of_every_type_are_skipped(void **state) {
    (void)state;
    page_location location;
    parse(&layout_page_location, BYTES(with_unknown_fields), &location);
    assert_int_equal(location.offset, 100);
    assert_int_equal(location.compressed_page_size, 30);
    assert_int_equal(location.first_row_index, -2);
}

static void every_cut_runs_out(void **state) {
    (void)state;
    for (size_t size = 0; size < sizeof with_unknown_fields - 1; size++) {
        cursor in = cursor_over((creak_bytes){(const uint8_t *)with_unknown_fields, size});
        page_location location;
        thrift_fault problem;
        assert_false(thrift_parse(&layout_page_location, &in, &location, &problem));
        assert_true(problem.ran_out);
    }
}

static void a_union_is_its_first_struct(void **state) {
    (void)state;
    thrift_union choice;
    parse(&layout_union, BYTES("\x15\x02\x0c\x01\0\x0c\xc8\x01\0\x1c\0\0"), &choice);
    assert_int_equal(choice.kind, 100);
    parse(&layout_union, BYTES("\0"), &choice);
    assert_int_equal(choice.kind, 0);
}

static void lists_are_taken_an_element_at_a_time(void **state) {
    (void)state;
    column_index index;
    parse(&layout_column_index,
          BYTES("\x19\x32\x01\x02\0\x19\x28\0\x01z\x19\0\x15\0\x19\xf6\x02\x01\x80\x01\x19\x18\0\0"), &index);
    assert_true(thrift_next_bool(&index.null_pages));
    assert_false(thrift_next_bool(&index.null_pages));
    assert_false(thrift_next_bool(&index.null_pages));
    assert_int_equal(index.null_pages.count, 0);
    assert_int_equal(thrift_next_binary(&index.min_values).size, 0);
    assert_true(bytes_equal(thrift_next_binary(&index.min_values), BYTES("z")));
    assert_int_equal(index.max_values.count, 0); /* of element type 0 */
    assert_int_equal(thrift_next_integer(&index.null_counts), -1);
    assert_int_equal(thrift_next_integer(&index.null_counts), 64);
    assert_false(HAS(&index, 6)); /* of strings, where numbers belong */
}

static void a_list_goes_on_after_an_element_that_lacks_a_field(void **state) {
    (void)state;
    offset_index index;
    page_location location;
    thrift_fault problem;
    parse(&layout_offset_index, BYTES("\x19\x2c\x16\x02\0" LOCATION "\0\0"), &index);
    assert_false(thrift_next_struct(&index.page_locations, &layout_page_location, &location, &problem));
    assert_string_equal(problem.text, "the required field PageLocation.compressed_page_size is missing");
    assert_true(thrift_next_struct(&index.page_locations, &layout_page_location, &location, &problem));
    assert_int_equal(location.offset, 100);
}

static void faults_name_their_field(void **state) {
    (void)state;
    refuse(&layout_page_header, BYTES("\x15\x80"), true, "the bytes end inside PageHeader.type");
    refuse(&layout_page_header, BYTES("\x16\0\x15\0\x15\0\0"), false, "the required field PageHeader.type is missing");
    refuse(&layout_page_header, BYTES("\x5c\0"), false, "the required field DataPageHeader.num_values is missing");
    refuse(&layout_page_header, BYTES("\x15\x80\x80\x80\x80\x10\0"), false,
           "a number is too large for its type in PageHeader.type");
    refuse(&layout_row_group, BYTES("\x74\x80\x80\x04\0"), false,
           "a number is too large for its type in RowGroup.ordinal");
    refuse(&layout_page_location, BYTES("\x16\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01\0"), false,
           "a number is too large for its type in PageLocation.offset");
    refuse(&layout_page_header, BYTES("\x15\0\x05\x02\0\0"), false, "there is more than one PageHeader.type");
    refuse(&layout_page_header, BYTES("\x1e\0"), false, "there is an unknown wire type in PageHeader");
    refuse(&layout_page_header, BYTES("\x10"), false, "there is an unknown wire type in PageHeader");
    refuse(&layout_offset_index, BYTES("\x19\x1c\x1f\0\0"), false,
           "there is an unknown wire type in OffsetIndex.page_locations");
    refuse(&layout_offset_index, BYTES("\x19\xfc\xff\xff\xff\xff\x0f\0\0"), true,
           "the bytes end inside OffsetIndex.page_locations");
}

static void nesting_is_bounded(void **state) {
    (void)state;
    uint8_t bytes[2 * 65 + 1] = {0};
    thrift_union choice;
    memset(bytes, 0x1c, 64);
    parse(&layout_union, (creak_bytes){bytes, 2 * 64 + 1}, &choice);
    bytes[64] = 0x1c;
    refuse(&layout_union, (creak_bytes){bytes, sizeof bytes}, false, "values nest more than 64 deep in a union");
}

static void enums_have_the_names_of_the_specification(void **state) {
    (void)state;
    assert_string_equal(physical_type_name(PHYSICAL_FIXED_LEN_BYTE_ARRAY), "FIXED_LEN_BYTE_ARRAY");
    assert_string_equal(encoding_name(ENCODING_ALP), "ALP");
    assert_string_equal(codec_name(CODEC_LZ4_RAW), "LZ4_RAW");
    assert_null(physical_type_name(-1));
    assert_null(encoding_name(1));
    assert_null(codec_name(8));
}

static bool has_stray_field(creak_bytes bytes) {
    cursor in = cursor_over(bytes);
    thrift_fault problem = {.has_stray_field = true};
    assert_true(thrift_parse(&layout_page_location, &in, &(page_location){0}, &problem));
    return problem.has_stray_field;
}

static void the_next_field_of_a_later_version_is_not_stray(void **state) {
    (void)state;
    assert_false(has_stray_field(BYTES("\x16\2\x15\2\x16\2\0")));
    assert_false(has_stray_field(BYTES("\x16\2\x15\2\x16\2\x15\2\0")));
    assert_true(has_stray_field(BYTES("\x16\2\x15\2\x16\2\x95\2\0")));
    assert_true(has_stray_field(BYTES("\x16\2\x15\2\x16\2\x08\2\0\0"))); /* field 1, of another type */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_and_nested_structs_are_filled_in),
        cmocka_unit_test(unknown_fields_of_every_type_are_skipped),
        cmocka_unit_test(the_next_field_of_a_later_version_is_not_stray),
        cmocka_unit_test(every_cut_runs_out),
        cmocka_unit_test(a_union_is_its_first_struct),
        cmocka_unit_test(lists_are_taken_an_element_at_a_time),
        cmocka_unit_test(a_list_goes_on_after_an_element_that_lacks_a_field),
        cmocka_unit_test(faults_name_their_field),
        cmocka_unit_test(nesting_is_bounded),
        cmocka_unit_test(enums_have_the_names_of_the_specification),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
