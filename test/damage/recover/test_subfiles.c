/* What lies around the pages: other files, frames, and the sources of a schema. */
#include "damage/recover/salvaging.h"

#include "format/thrift/write.h"
#include "support/scratch.h"

#include <creak/inspect.h>

#define CUT "file-truncated "
#define JOINED "files-concatenated "

static void add(text *out, const sample *whole, size_t size) {
    text_add_bytes(out, whole->bytes, size);
}

static void add_zeros(text *out, size_t count) {
    while (count--)
        text_add_bytes(out, "", 1);
}

/* Empties `bytes`. */
static void expect_of(text *bytes, const sample *sibling, const char *truth, const char *expected) {
    expect_salvage(salvaging(bytes->data, bytes->size, sibling), truth, expected);
    free(text_finish(bytes));
}

static void joined_files_give_all_their_rows(void **state) {
    (void)state;
    sample trips = sample_load("testdata/sound/trips.parquet");
    text bytes = {0}, thrice = {0};
    text_format(&thrice, "%s%s%s", trips.rows, trips.rows, trips.rows);
    for (int i = 0; i < 3; i++) {
        add(&bytes, &trips, trips.size);
        add_zeros(&bytes, i == 0 ? 100 : 0);
    }
    /* The later files have lost their page indexes, and keep their statistics. */
    creak_scan *scan = salvaging(bytes.data, bytes.size, NULL);
    creak_scan_where(scan, "id = 45");
    reading done = read_and_free(scan);
    assert_int_equal(creak_report_rows(done.report), 3);
    assert_int_equal(creak_report_count(done.report, CREAK_COUNT_ROW_GROUPS_PRUNED), 6);
    reading_clear(&done);
    expect_of(&bytes, NULL, thrice.data, "0-179 " JOINED);

    add(&bytes, &trips, trips.size);
    add(&bytes, &trips, chunk_offset(&trips, 2, 0));
    expect_of(&bytes, NULL, thrice.data, "0-99 " CUT "schema-from-footer ");
    add(&bytes, &trips, trips.size);
    add_zeros(&bytes, 70000);
    expect_of(&bytes, NULL, trips.rows, "0-59 " CUT);
    text_add(&bytes, "HTTP/1.1 200 OK\r\n\r\n");
    add(&bytes, &trips, trips.size);
    expect_of(&bytes, NULL, trips.rows, "0-59 offsets-shifted ");
    free(thrice.data);
    sample_clear(&trips);
}

static void an_unfinished_copy_in_front_is_not_read_twice(void **state) {
    (void)state;
    sample trips = sample_load("testdata/sound/trips.parquet"), v1 = sample_load("testdata/sound/boards-v1.parquet"),
           v2 = sample_load("testdata/sound/boards-v2.parquet");
    text bytes = {0}, twice = {0};
    add(&bytes, &trips, 3000);
    add(&bytes, &trips, trips.size);
    expect_of(&bytes, NULL, trips.rows, "0-59 offsets-shifted ");
    text_format(&twice, "%s%s", v1.rows, v1.rows);
    add(&bytes, &v1, chunk_offset(&v1, 1, 0) + 30);
    add(&bytes, &v2, v2.size);
    expect_of(&bytes, NULL, twice.data, "0-17 36-71 offsets-shifted schema-from-footer ");
    add(&bytes, &trips, 3000);
    add(&bytes, &v2, v2.size);
    expect_of(&bytes, NULL, v2.rows, "0-35 offsets-shifted schema-does-not-fit ");
    add(&bytes, &v2, v2.size);
    add(&bytes, &trips, trips.size - 50);
    expect_of(&bytes, NULL, v2.rows, "0-35 " CUT "schema-does-not-fit ");
    add(&bytes, &v2, v2.size);
    add(&bytes, &trips, trips.size);
    expect_of(&bytes, &trips, trips.rows, "0-59 " JOINED "schema-does-not-fit ");
    free(twice.data);
    sample_clear(&trips), sample_clear(&v1), sample_clear(&v2);
}

static void a_file_in_a_value_is_not_taken_for_rows(void **state) {
    (void)state;
    sample outer = sample_load("testdata/sound/parquet-in-a-value.parquet");
    const char *inner = memmem(outer.bytes + 4, outer.size - 4, "PAR1", 4);
    size_t inner_end = (size_t)(inner - outer.bytes) + load_u32(inner - 4);
    for (size_t size = 5; size <= outer.data_end; size++) {
        /* A cut in its trailer cannot be told from a file that follows an unfinished one. */
        if (size > inner_end - 8 && size < inner_end)
            continue;
        reading done = read_and_free(salvaging(outer.bytes, size, &outer));
        assert_true(!done.rows || strncmp(done.rows, outer.rows, strlen(done.rows)) == 0);
        reading_clear(&done);
    }
    /* The first page's header is lost; and then also the magic number of the file that it holds. */
    for (size_t lost = 8; lost <= 8 + (size_t)(inner - outer.bytes); lost += (size_t)(inner - outer.bytes) - 8) {
        memset(outer.bytes + 4, 0xff, lost);
        expect_salvage(salvaging(outer.bytes, outer.data_end, &outer), outer.rows,
                       "1-1 footer-invalid pages-unplaced schema-from-file ");
    }
    sample_clear(&outer);
}

static void add_frames(text *out, const char *bytes, size_t size, const char *extension) {
    for (size_t at = 0, frame = 0; at < size; at += frame) {
        frame = MIN(size - at, at < 1000 ? 500U : 777U);
        text_format(out, "%zX%s\r\n", frame, extension);
        text_add_bytes(out, bytes + at, frame);
        text_add(out, "\r\n");
    }
    text_format(out, "0%s\r\nx-amz-checksum-crc32:AAAAAA==\r\n\r\n", extension);
}

static void the_frames_of_an_upload_are_taken_off(void **state) {
    (void)state;
    sample trips = sample_load("testdata/sound/trips.parquet");
    text bytes = {0};
    add_frames(&bytes, trips.bytes, trips.size, "");
    expect_of(&bytes, NULL, trips.rows, "0-59 not-parquet ");
    add_frames(&bytes, trips.bytes, trips.size, ";chunk-signature=00");
    bytes.size = chunk_offset(&trips, 1, 1) + 100;
    expect_of(&bytes, &trips, trips.rows, "0-19 not-parquet " CUT CUT "schema-from-file ");
    /* A byte is missing from the fourth frame, so what follows it is not trusted. */
    add_frames(&bytes, trips.bytes, trips.size, "");
    memmove(bytes.data + 2000, bytes.data + 2001, --bytes.size - 2000);
    expect_of(&bytes, &trips, trips.rows, "0-19 not-parquet " CUT CUT "schema-from-file ");
    sample_clear(&trips);
}

static void a_damaged_header_before_a_damaged_footer_hides_no_later_page(void **state) {
    (void)state;
    sample six = sample_load("testdata/recovery/six-groups.parquet");
    /* A header whose page would end far past the file's end. */
    const char header[] = "\x15\0\x15\x80\x80\x7e\x15\x80\x80\x7e\x2c\x15\6\x15\0\x15\6\x15\6\0";
    memcpy(six.bytes + chunk_offset(&six, 2, 2), header, sizeof header);
    memset(six.bytes + six.data_end, 0, 10);
    expect_salvage(salvaging(six.bytes, six.size, &six), six.rows,
                   "0-11 18-35 footer-invalid pages-unplaced " CUT "schema-from-footer ");
    memset(six.bytes, 0xff, 4);
    expect_salvage(salvaging(six.bytes, chunk_offset(&six, 2, 0), &six), six.rows,
                   "0-11 not-parquet schema-from-file ");
    sample_clear(&six);
}

static creak_scan *salvaging_path(const char *path) {
    return scan_with_option(path, CREAK_SALVAGE, 1);
}

static void expect_properties(creak_scan *scan, const char *expected) {
    text found = {0};
    text_add(&found, "");
    creak_inspection *item = creak_inspect_open(scan, false);
    for (int32_t kind; (kind = creak_inspect_next(item));)
        if (kind == CREAK_ITEM_PROPERTY)
            text_format(&found, "%s=%s ", creak_inspect_text(item, "key"), creak_inspect_text(item, "value"));
    expect_ok(creak_inspect_close(item));
    assert_string_equal(found.data, expected);
    free(found.data);
    creak_scan_free(scan);
}

static void neighbours_give_what_they_agree_on(void **state) {
    (void)state;
    const char *part = "testdata/recovery/table/part-1.parquet";
    reading done = read_and_free(salvaging_path("testdata/recovery/table/part-?.parquet"));
    assert_int_equal(creak_report_rows(done.report), 12);
    expect_borrowed_error(creak_report_warning(done.report, 0), SCHEMA_FROM_NEIGHBOURS,
                          "[testdata/recovery/table/part-1.parquet] A footer was rebuilt for 2 row groups in 4 data "
                          "pages; the schema came from 2 intact files beside it, which agree, such as "
                          "'testdata/recovery/table/part-0.parquet'");
    reading_clear(&done);
    expect_properties(scan_of_path(NULL, part), "table=words ");
}

#define NO_FOOTER                                                                                                   \
    "[cut] The file is truncated, or is still being written: it starts as Parquet, but its 1402 bytes end with no " \
    "footer or magic number; its pages cannot be read without its schema, and "

static void neighbours_must_be_there_agree_and_fit(void **state) {
    (void)state;
    sample six = sample_load("testdata/recovery/six-groups.parquet"),
           pair = sample_load("testdata/recovery/alike.parquet");
    put_file("cut", six.bytes, 1402);
    put_file("_hidden", six.bytes, six.size);
    put_text("notes.txt", "no Parquet");
    expect_error(error_of_scan(salvaging_path("cut")), FILE_TRUNCATED, NO_FOOTER "no intact file is near it" GIVE_ONE);
    put_file("other", pair.bytes, pair.size);
    expect_error(error_of_scan(salvaging_path("cut")), FILE_TRUNCATED,
                 NO_FOOTER "they do not bear out that of the one intact file beside it, 'other'. The page at offset 86 "
                           "fits none of the 2 columns" GIVE_ONE);
    put_file("same", six.bytes, six.size);
    expect_error(error_of_scan(salvaging_path("cut")), FILE_TRUNCATED,
                 NO_FOOTER "the files beside it disagree on theirs" GIVE_ONE);
    put_file("other", six.bytes, six.size);
    expect_salvage(salvaging_path("cut"), six.rows, "0-32 " CUT CUT "schema-from-neighbours ");
    sample_clear(&six), sample_clear(&pair);
}

static void expect_schema_from(const char *cut, const char *source) {
    reading done = read_and_free(salvaging_path(cut));
    assert_int_equal(creak_report_rows(done.report), 33);
    const char *message = creak_error_message(creak_report_warning(done.report, 0));
    if (!strstr(message, source))
        fail_msg("Expected %s in: %s", source, message);
    reading_clear(&done);
}

static void the_search_widens_from_the_nearest_place(void **state) {
    (void)state;
    sample six = sample_load("testdata/recovery/six-groups.parquet"),
           pair = sample_load("testdata/recovery/alike.parquet");
    const char *cut = "t/_temporary/0/_temporary/attempt_7/year=2/day=2/cut";
    static const char *const sources[] = {"t/_temporary/0/task_3/year=9/day=9/a",
                                          "t/year=1/day=5/a",
                                          "t/year=2/day=1/a",
                                          "t/_metadata",
                                          "t/year=2/day=2/a",
                                          "t/_temporary/0/_temporary/attempt_7/year=2/day=3/a",
                                          "t/_temporary/0/_temporary/attempt_7/year=2/_common_metadata",
                                          "t/_temporary/0/_temporary/attempt_7/year=2/day=2/a"};
    put_file(cut, six.bytes, 1402);
    put_file("t/elsewhere/a", six.bytes, six.size);
    put_file("a", six.bytes, six.size);
    expect_salvage(salvaging_path(cut), "", CUT);
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        put_file(sources[i], six.bytes, six.size);
        expect_schema_from(cut, sources[i]);
    }
    /* A place whose schema does not fit is passed. */
    put_file(sources[COUNT_OF(sources) - 1], pair.bytes, pair.size);
    expect_schema_from(cut, "_common_metadata");
    sample_clear(&six), sample_clear(&pair);
}

static void a_folder_is_searched_once_for_a_scan(void **state) {
    (void)state;
    sample six = sample_load("testdata/recovery/six-groups.parquet");
    for (int i = 0; i < 250; i++) {
        char path[32];
        snprintf(path, sizeof path, "t/%03d", i);
        put_file(path, six.bytes, i == 110 ? six.size : chunk_offset(&six, 1, 0));
    }
    creak_scan *scan = salvaging_path("t/?[45]9");
    for (int i = 0; i < 2; i++) {
        reading done = read_scan(scan);
        assert_int_equal(creak_report_rows(done.report), 5 * 6);
        reading_clear(&done);
        put_text("t/110", "gone");
    }
    creak_scan_free(scan);
    sample_clear(&six);
}

static void a_cut_footer_keeps_its_own_fields(void **state) {
    (void)state;
    sample first = sample_load("testdata/recovery/table/part-0.parquet"),
           last = sample_load("testdata/recovery/table/part-2.parquet");
    expect_properties(salvaging(first.bytes, first.size - 15, &last), "table=words part=0 ");
    expect_properties(salvaging(first.bytes, first.size - 40, NULL), "");
    reading done = read_and_free(salvaging(first.bytes, first.size - 40, &last));
    expect_borrowed_error(creak_report_warning(done.report, 0), SCHEMA_FROM_FOOTER,
                          "[cut] A footer was rebuilt for 2 row groups in 4 data pages; the schema came from what is "
                          "left of the footer, and the key-value metadata from "
                          "'testdata/recovery/table/part-2.parquet'");
    reading_clear(&done);
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_set_schema_from(scan, NULL);
    expect_error(error_of_scan(scan), BAD_ARGUMENT, "The file with the schema is NULL");
    sample_clear(&first), sample_clear(&last);
}

/* Without its indexes, and as if the chunk at `start` had been `more` bytes longer. */
static void add_stretched_chunk(list_writer *chunks, column_chunk entry, int64_t start, int64_t more) {
    column_meta_data *meta = &entry.meta_data;
    meta->total_compressed_size += meta->data_page_offset == start ? more : 0;
    meta->data_page_offset += meta->data_page_offset > start ? more : 0;
    meta->dictionary_page_offset += meta->dictionary_page_offset > start ? more : 0;
    for (int field = CHUNK_OFFSET_INDEX_OFFSET; field <= CHUNK_COLUMN_INDEX_LENGTH; field++)
        UNMARK(&entry, field);
    list_add_struct(chunks, &layout_column_chunk, &entry, NO_ORIGINAL);
}

static void petabytes_that_are_missing_are_not_searched(void **state) {
    (void)state;
    sample trips = sample_load("testdata/sound/trips.parquet");
    file_meta_data footer = trips.file->metadata->stored;
    text bytes = {0};
    list_writer groups = {0};
    for (int64_t i = 0; i < trips.file->metadata->group_count; i++) {
        row_group group = trips.file->metadata->groups[i].stored;
        list_writer chunks = {0};
        for (column_chunk entry; group.columns.count > 0;) {
            assert_true(thrift_next_struct(&group.columns, &layout_column_chunk, &entry, &(thrift_fault){0}));
            add_stretched_chunk(&chunks, entry, (int64_t)chunk_offset(&trips, 1, 2), INT64_C(1) << 52);
        }
        group.columns = list_written(&chunks, &bytes);
        list_add_struct(&groups, &layout_row_group, &group, NO_ORIGINAL);
        list_writer_clear(&chunks);
    }
    footer.row_groups = list_written(&groups, &bytes);
    add(&bytes, &trips, trips.data_end);
    thrift_write(&bytes, &layout_file_meta_data, &footer, NO_ORIGINAL);
    text_add_bytes(&bytes, &(uint32_t){(uint32_t)(bytes.size - trips.data_end)}, sizeof(uint32_t));
    text_add(&bytes, "PAR1");
    expect_of(&bytes, NULL, trips.rows, "0-19 40-59 offsets-shifted ");
    list_writer_clear(&groups);
    sample_clear(&trips);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(joined_files_give_all_their_rows),
        cmocka_unit_test(an_unfinished_copy_in_front_is_not_read_twice),
        cmocka_unit_test(a_file_in_a_value_is_not_taken_for_rows),
        cmocka_unit_test(the_frames_of_an_upload_are_taken_off),
        cmocka_unit_test(a_damaged_header_before_a_damaged_footer_hides_no_later_page),
        cmocka_unit_test(neighbours_give_what_they_agree_on),
        scratch_test(neighbours_must_be_there_agree_and_fit),
        scratch_test(the_search_widens_from_the_nearest_place),
        scratch_test(a_folder_is_searched_once_for_a_scan),
        cmocka_unit_test(a_cut_footer_keeps_its_own_fields),
        cmocka_unit_test(petabytes_that_are_missing_are_not_searched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
