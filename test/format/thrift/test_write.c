/* Structs to bytes, compared with bytes that are written out by hand. */
#include "support/expect.h"

#include "format/thrift/write.h"

#include <stdlib.h>

#define BYTES(literal) ((creak_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

static void parse(const thrift_layout *layout, creak_bytes bytes, void *out) {
    cursor in = cursor_over(bytes);
    thrift_fault problem;
    if (!thrift_parse(layout, &in, out, &problem))
        fail_msg("%s", problem.text);
}

static void expect_written(const thrift_layout *layout, const void *value, creak_bytes original, creak_bytes wanted) {
    text out = {0};
    thrift_write(&out, layout, value, original);
    assert_int_equal(out.size, wanted.size);
    assert_memory_equal(out.data, wanted.data, wanted.size);
    free(out.data);
}

static void required_fields_need_no_mark(void **state) {
    (void)state;
    page_location location = {.offset = 100, .compressed_page_size = 30, .first_row_index = -2};
    expect_written(&layout_page_location, &location, NO_ORIGINAL, BYTES("\x16\xc8\x01\x15\x3c\x16\x03\0"));
    row_group group = {.num_rows = 1, .file_offset = 9, .ordinal = 2};
    MARK(&group, GROUP_ORDINAL);
    expect_written(&layout_row_group, &group, NO_ORIGINAL, BYTES("\x19\x0c\x16\x00\x16\x02\x44\x04\0"));
}

static void unions_keep_their_member(void **state) {
    (void)state;
    const creak_bytes elements[] = {
        BYTES("\x15\x02\x38\x02id\x6c\xac\x13\x10\x12\0\0\0"), /* INT(16, false) */
        BYTES("\x48\x01t\x6c\x8c\x11\x1c\x2c\0\0\0\0\0"),      /* TIMESTAMP(true, MICROS) */
        BYTES("\x48\x01g\x6c\x0c\x22\x18\x03"
              "crs\0\0\0"), /* GEOMETRY, whose contents have no table */
    };
    for (size_t i = 0; i < COUNT_OF(elements); i++) {
        schema_element element;
        parse(&layout_schema_element, elements[i], &element);
        expect_written(&layout_schema_element, &element, elements[i], elements[i]);
    }
    expect_written(&layout_union, &(thrift_union){.kind = ORDER_TYPE_DEFINED}, NO_ORIGINAL, BYTES("\x1c\0\0"));
}

static void unknown_fields_are_kept_at_any_depth(void **state) {
    (void)state;
    creak_bytes original = BYTES("\x15\x04\x15\x02\x15\x02\x3c\0\x1c\x15\x02\x15\x00\x71\0\x08\xff\xff\x01\x01y\0");
    page_header header;
    parse(&layout_page_header, original, &header);
    header.crc = -1;
    MARK(&header, HEADER_CRC);
    expect_written(&layout_page_header, &header, original,
                   BYTES("\x15\x04\x15\x02\x15\x02\x15\x01\x2c\0\x1c\x15\x02\x15\x00\x71\0\x08\xff\xff\x01\x01y\0"));
}

static void lists_are_parsed_as_they_were_written(void **state) {
    (void)state;
    list_writer nulls = {0}, bounds = {0}, counts = {0};
    for (int i = 0; i < 20; i++) {
        list_add_bool(&nulls, i % 2);
        list_add_binary(&bounds, (creak_bytes){(const uint8_t *)"abc", (size_t)i % 4});
        list_add_integer(&counts, INT64_MIN + i);
    }
    text out = {0};
    column_index index = {.null_pages = list_written(&nulls, &out), .null_counts = list_written(&counts, &out)};
    index.min_values = index.max_values = list_written(&bounds, &out);
    MARK(&index, INDEX_NULL_COUNTS);
    thrift_write(&out, &layout_column_index, &index, NO_ORIGINAL);
    parse(&layout_column_index, text_bytes(&out), &index);
    assert_int_equal(index.null_pages.count, 20);
    for (int i = 0; i < 20; i++) {
        assert_int_equal(thrift_next_bool(&index.null_pages), i % 2);
        assert_int_equal(thrift_next_binary(&index.max_values).size, i % 4);
        assert_int_equal(thrift_next_integer(&index.null_counts), INT64_MIN + i);
    }
    free(out.data);
    list_writer_clear(&nulls);
    list_writer_clear(&bounds);
    list_writer_clear(&counts);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(required_fields_need_no_mark),
        cmocka_unit_test(unions_keep_their_member),
        cmocka_unit_test(unknown_fields_are_kept_at_any_depth),
        cmocka_unit_test(lists_are_parsed_as_they_were_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
