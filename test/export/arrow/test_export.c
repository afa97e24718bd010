#include "base/text.h"
#include "support/expect.h"

#include <creak/creak.h>
#include <stdlib.h>

enum { POINT, NOTE, TAGS, BARE, NOTHING };

static struct ArrowArrayStream open_types(int64_t strings, const char *column) {
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_path(scan, "testdata/arrow/types.parquet");
    creak_scan_set(scan, CREAK_STRINGS, strings);
    if (column)
        creak_scan_select(scan, column);
    struct ArrowArrayStream stream;
    expect_ok(creak_stream_open(scan, &stream, NULL));
    creak_scan_free(scan);
    return stream;
}

static struct ArrowSchema schema_of(int64_t strings, const char *column) {
    struct ArrowArrayStream stream = open_types(strings, column);
    struct ArrowSchema schema;
    assert_int_equal(stream.get_schema(&stream, &schema), 0);
    stream.release(&stream);
    return schema;
}

static struct ArrowArray first_batch(int64_t strings) {
    struct ArrowArrayStream stream = open_types(strings, NULL);
    struct ArrowArray batch;
    assert_int_equal(stream.get_next(&stream, &batch), 0);
    stream.release(&stream);
    assert_int_equal(batch.length, 2);
    return batch;
}

static void describe_metadata(text *out, const char *metadata) {
    const uint8_t *at = (const uint8_t *)metadata + 4;
    for (uint32_t i = 0; i < 2 * load_u32((const uint8_t *)metadata); i++) {
        text_format(out, i % 2 ? "=%.*s]" : "[%.*s", (int)load_u32(at), (const char *)at + 4);
        at += 4 + load_u32(at);
    }
}

/* name?:format[key=value](children), where the question mark says nullable. */
static void describe(text *out, const struct ArrowSchema *schema) {
    text_format(out, "%s%s:%s", schema->name, schema->flags == ARROW_FLAG_NULLABLE ? "?" : "", schema->format);
    if (schema->dictionary)
        text_format(out, "->%s", schema->dictionary->format);
    if (schema->metadata)
        describe_metadata(out, schema->metadata);
    for (int64_t i = 0; i < schema->n_children; i++) {
        text_add(out, i ? " " : "(");
        describe(out, schema->children[i]);
    }
    text_add(out, schema->n_children ? ")" : "");
}

/* Releases the schema. */
static void expect_schema(struct ArrowSchema schema, const char *wanted) {
    text said = {0};
    describe(&said, &schema);
    assert_string_equal(said.data, wanted);
    free(said.data);
    schema.release(&schema);
    assert_null(schema.release);
}

#define EXTENSION(name) "[ARROW:extension:name=" name "][ARROW:extension:metadata=]"

static void maps_every_type(void **state) {
    (void)state;
    expect_schema(schema_of(CREAK_STRINGS_OFFSETS, NULL),
                  ":+s(point?:+s(x:i[PARQUET:field_id=7] name:u) note?:u" EXTENSION(
                      "arrow.json") " tags?:+m(pairs:+s(key:u value?:b)) bare:+l[PARQUET:field_id=8](bare:l) nothing?:n"
                                    " id?:w:16[PARQUET:field_id=2147483647]" EXTENSION(
                                        "arrow.uuid") " span?:w:12 code?:w:3 blob?:z half?:e f32?:f f64?:g i8?:c "
                                                      "i16?:s u8?:C u16?:S u32?:I u64?:L"
                                                      " price?:d:9,2 huge?:d:50,3,256 day?:tdD clock?:ttm fine?:ttn "
                                                      "instant?:tsu:UTC local?:tsm:"
                                                      " any?:+s(metadata:z value:z))");
}

static void strings_follow_the_option(void **state) {
    (void)state;
    expect_schema(schema_of(CREAK_STRINGS_VIEW, "note"), ":+s(note?:vu" EXTENSION("arrow.json") ")");
    expect_schema(schema_of(CREAK_STRINGS_VIEW, "blob"), ":+s(blob?:vz)");
    expect_schema(schema_of(CREAK_STRINGS_DICTIONARY, "note"), ":+s(note?:i->u)");
    expect_schema(schema_of(CREAK_STRINGS_DICTIONARY, "blob"), ":+s(blob?:i->z)");
}

static void a_selected_part_keeps_its_nulls(void **state) {
    (void)state;
    expect_schema(schema_of(CREAK_STRINGS_OFFSETS, "point.name"), ":+s(point.name?:u)");
    expect_schema(schema_of(CREAK_STRINGS_OFFSETS, "tags"), ":+s(tags?:+m(pairs:+s(key:u value?:b)))");
}

static void only_nullable_fields_have_validity(void **state) {
    (void)state;
    struct ArrowArray batch = first_batch(CREAK_STRINGS_OFFSETS);
    const struct ArrowArray *point = batch.children[POINT], *nothing = batch.children[NOTHING];
    assert_int_equal(point->null_count, 2);
    assert_int_equal(*(const uint8_t *)point->buffers[0] & 3, 0);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(point->children[i]->null_count, 0);
        assert_null(point->children[i]->buffers[0]);
    }
    assert_non_null(point->children[1]->buffers[2]);
    assert_int_equal(nothing->null_count, 2);
    assert_int_equal(nothing->n_buffers, 0);
    batch.release(&batch);
}

static void views_come_with_the_sizes_of_their_buffers(void **state) {
    (void)state;
    static const char wanted[] = "\"too long to lie inside a view\"";
    struct ArrowArray batch = first_batch(CREAK_STRINGS_VIEW);
    const struct ArrowArray *note = batch.children[NOTE];
    const int32_t *view = note->buffers[1];
    const int64_t *sizes = note->buffers[note->n_buffers - 1];
    assert_in_range(view[2], 0, note->n_buffers - 4);
    assert_true(view[3] + view[0] <= sizes[view[2]]);
    assert_memory_equal((const char *)note->buffers[2 + view[2]] + view[3], wanted, sizeof wanted - 1);
    batch.release(&batch);
}

static void every_index_without_validity_has_an_entry(void **state) {
    (void)state;
    struct ArrowArray batch = first_batch(CREAK_STRINGS_DICTIONARY);
    const struct ArrowArray *name = batch.children[POINT]->children[1];
    assert_int_equal(((const int32_t *)name->buffers[1])[0], 0);
    assert_int_equal(name->dictionary->length, 1);
    assert_int_equal(((const int32_t *)name->dictionary->buffers[1])[1], 0);
    batch.release(&batch);
}

static void a_child_may_be_moved_out(void **state) {
    (void)state;
    struct ArrowArray batch = first_batch(CREAK_STRINGS_DICTIONARY);
    struct ArrowArray bare = *batch.children[BARE], entries = *batch.children[NOTE]->dictionary;
    batch.children[BARE]->release = batch.children[NOTE]->dictionary->release = NULL;
    batch.release(&batch);
    assert_null(batch.release);
    assert_memory_equal(bare.children[0]->buffers[1], ((int64_t[]){1, 2}), 2 * sizeof(int64_t));
    assert_memory_equal(entries.buffers[2], "\"too long", 9);
    bare.release(&bare);
    entries.release(&entries);

    struct ArrowSchema schema = schema_of(CREAK_STRINGS_DICTIONARY, NULL), tags = *schema.children[TAGS];
    schema.children[TAGS]->release = NULL;
    schema.release(&schema);
    expect_schema(tags, "tags?:+m(pairs:+s(key:i->u value?:b))");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(maps_every_type),
        cmocka_unit_test(strings_follow_the_option),
        cmocka_unit_test(a_selected_part_keeps_its_nulls),
        cmocka_unit_test(only_nullable_fields_have_validity),
        cmocka_unit_test(views_come_with_the_sizes_of_their_buffers),
        cmocka_unit_test(every_index_without_validity_has_an_entry),
        cmocka_unit_test(a_child_may_be_moved_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
