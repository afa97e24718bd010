#include "base/text.h"
#include "support/expect.h"
#include "support/manifest.h"
#include "support/reading.h"

#include <creak/inspect.h>
#include <stdlib.h>

/* Frees the scan. */
static creak_inspection *inspect_scan(creak_scan *scan, bool pages) {
    creak_inspection *inspection = creak_inspect_open(scan, pages);
    creak_scan_free(scan);
    return inspection;
}

static creak_inspection *inspect(const char *path, bool pages) {
    return inspect_scan(scan_of_path(NULL, path), pages);
}

static void skip_to(creak_inspection *inspection, int32_t wanted) {
    for (int32_t kind; (kind = creak_inspect_next(inspection)) != wanted;)
        assert_int_not_equal(kind, 0);
}

/* `names` and `expected` have a space after each; a fact that is absent is "-". */
static void expect_facts(const creak_inspection *item, const char *names, const char *expected) {
    text found = {0};
    for (char name[40]; *names; names += strlen(name) + 1) {
        *(char *)mempcpy(name, names, strcspn(names, " ")) = '\0';
        const char *value = creak_inspect_text(item, name);
        text_format(&found, "%s ", value ? value : "-");
    }
    assert_string_equal(found.data, expected);
    free(found.data);
}

/* A letter for each item: File, Key and value, Row group, Chunk, page, ! for a fault, and End. Closes it. */
static void expect_items(creak_inspection *inspection, const char *expected) {
    text found = {0};
    for (int32_t kind; (kind = creak_inspect_next(inspection));)
        text_add_bytes(&found, &" FKRCp!E"[kind], 1);
    assert_string_equal(found.data, expected);
    assert_int_equal(creak_inspect_next(inspection), 0);
    expect_ok(creak_inspect_close(inspection));
    free(found.data);
}

static void facts_are_as_people_write_them(void **state) {
    (void)state;
    creak_inspection *item = inspect("tool/annotated.parquet", true);
    skip_to(item, CREAK_ITEM_FILE);
    expect_facts(item, "file size rows footer_rows row_group_count column_count version nonsense ",
                 "tool/annotated.parquet 1153 2 2 1 4 2 - ");
    assert_int_equal(creak_inspect_number(item, "size"), 1153);
    assert_int_equal(creak_inspect_number(item, "file"), CREAK_UNKNOWN);
    assert_int_equal(creak_field_child_count(creak_inspect_field(item)), 4);
    assert_non_null(strstr(creak_inspect_json(item), "\"logical_type\": \"DATE\", \"field_id\": 7, \"children\": []"));
    skip_to(item, CREAK_ITEM_PROPERTY);
    expect_facts(item, "key value ", "origin mill\\x1b[1m ");
    assert_string_equal(creak_inspect_json(item), "{\"key\": \"origin\", \"value\": \"mill\\u001b[1m\"}");
    skip_to(item, CREAK_ITEM_ROW_GROUP);
    expect_facts(item, "row_group first_row rows size sorted_by ", "0 0 2 421 day DESC,price ");
    skip_to(item, CREAK_ITEM_CHUNK);
    expect_facts(item, "column codec offset values nulls nans min max min_is_exact encrypted ",
                 "day ZSTD 4 2 0 - 2024-02-29 2024-03-01 true false ");
    skip_to(item, CREAK_ITEM_CHUNK);
    assert_non_null(strstr(creak_inspect_json(item), "\"min\": -1.50, \"max\": 20.25"));
    skip_to(item, CREAK_ITEM_PAGE);
    expect_facts(item, "page type offset values rows crc ", "dictionary DICTIONARY_PAGE 92 2 - - ");
    skip_to(item, CREAK_ITEM_PAGE);
    expect_facts(item, "page type encoding rows min ", "0 DATA_PAGE_V2 RLE_DICTIONARY 2 -1.50 ");
    assert_string_equal(creak_field_name(creak_inspect_field(item)), "price");
    assert_null(creak_inspect_error(item));
    expect_ok(creak_inspect_close(item));
}

static void it_keeps_to_the_selection(void **state) {
    (void)state;
    expect_items(inspect("sound/trips.parquet", false), "FRCCCCCCRCCCCCCRCCCCCCE");
    creak_scan *scan = scan_of_path(NULL, "sound/trips.parquet");
    creak_scan_select(scan, "stops");
    creak_scan_select(scan, "category");
    creak_scan_select_row_group(scan, 2);
    creak_scan_select_row_group(scan, 3);
    creak_scan_add_path(scan, "tool/growing.parquet");
    expect_items(creak_inspect_open(scan, true), "FRCpppCpp!EF!E");
    creak_inspection *item = inspect_scan(scan, false);
    skip_to(item, CREAK_ITEM_FAULT);
    expect_borrowed_error(creak_inspect_error(item), INDEX_OUT_OF_RANGE,
                          "[sound/trips.parquet] There is no row group 3: the file has 3");
    skip_to(item, CREAK_ITEM_FAULT);
    expect_borrowed_error(creak_inspect_error(item), UNKNOWN_COLUMN,
                          "[tool/growing.parquet] No column is named 'stops'; the file has 'n'");
    expect_ok(creak_inspect_close(item));
}

static void it_goes_on_past_faults(void **state) {
    (void)state;
    expect_items(inspect("corrupt/chunk-lacks-metadata.parquet", false), "F!RCCCCCCCRCCCCCCCE");
    expect_items(inspect("corrupt/row-group-lacks-a-chunk.parquet", false), "F!RCCCCCCCRCCCCCCCE");
    expect_items(inspect("corrupt/column-encrypted.parquet", false), "FRCCCCCCCRCCCCCCCE");
    expect_items(inspect("missing", true), "F!E");
    expect_items(inspect("corrupt/is-html-page.parquet", true), "F!E");
    expect_items(inspect("corrupt/cut-inside-a-page.parquet", false), "F!E");
}

static void a_file_without_a_footer_shows_what_is_left(void **state) {
    (void)state;
    size_t size;
    char *bytes = file_contents("sound/trips.parquet", &size);
    /* The first chunk's two pages end at 214. */
    for (size_t cut = 213; cut <= 215; cut++) {
        creak_scan *scan = creak_scan_new(NULL);
        creak_scan_add_memory(scan, "cut", bytes, cut);
        expect_items(inspect_scan(scan, true), cut < 214 ? "Fp!E" : "Fpp!E");
    }
    free(bytes);
    creak_inspection *item = inspect("corrupt/footer-lacks-row-groups.parquet", false);
    skip_to(item, CREAK_ITEM_FILE);
    expect_facts(item, "created_by column_count rows footer_rows schema_from ", "creak testdata 7 36 - footer ");
    assert_string_equal(creak_field_name(creak_field_child(creak_inspect_field(item), 0)), "id");
    expect_ok(creak_inspect_close(item));
}

static void a_cut_file_shows_the_row_groups_that_were_found(void **state) {
    (void)state;
    char *bytes = file_contents("sound/trips.parquet", NULL);
    creak_scan *sibling = scan_of_path(NULL, "sound/trips.parquet"), *scan = creak_scan_new(NULL);
    creak_file *file;
    expect_ok(creak_file_open(sibling, 0, &file));
    creak_scan_set_schema_from(scan, file);
    /* This is inside the second page of the third column of row group 1. */
    creak_scan_add_memory(scan, "cut", bytes, 1600);
    expect_items(creak_inspect_open(scan, false), "F!RCCCCCCRCCCCCCE");
    creak_inspection *item = inspect_scan(scan, true);
    skip_to(item, CREAK_ITEM_FILE);
    expect_facts(item, "size footer_size rows row_group_count schema_from ", "1600 - 40 2 file ");
    skip_to(item, CREAK_ITEM_ROW_GROUP);
    skip_to(item, CREAK_ITEM_ROW_GROUP);
    const char *expected[] = {"id 20 false ", "category 20 false ", "fare - true ", "year - true "};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        skip_to(item, CREAK_ITEM_CHUNK);
        expect_facts(item, "column values cut ", expected[i]);
    }
    expect_ok(creak_inspect_close(item));
    creak_file_free(file);
    creak_scan_free(sibling);
    free(bytes);
}

static void a_file_that_is_open_is_shared(void **state) {
    (void)state;
    creak_scan *paths = scan_of_path(NULL, "tool/growing.parquet"), *scan = creak_scan_new(NULL);
    creak_file *file;
    expect_ok(creak_file_open(paths, 0, &file));
    creak_scan_add_file(scan, file);
    expect_items(creak_inspect_open(scan, true), "FRCpE");
    creak_file_close(file);
    expect_items(inspect_scan(scan, true), "F!E");
    creak_file_free(file);
    creak_scan_free(paths);
}

static void misuse_is_kept_for_close(void **state) {
    (void)state;
    creak_inspection *item = inspect_scan(creak_scan_new(NULL), false);
    assert_int_equal(creak_inspect_next(item), 0);
    assert_true(!creak_inspect_text(item, "file") && !creak_inspect_field(item) && !creak_inspect_error(item));
    assert_string_equal(creak_inspect_json(item), "");
    expect_error(creak_inspect_close(item), NO_FILES,
                 "There is no file to inspect: none was given, or the folder has none");
    expect_error(creak_inspect_close(creak_inspect_open(NULL, false)), BAD_ARGUMENT, "The scan is NULL");
    assert_int_equal(creak_inspect_next(NULL), 0);
    assert_int_equal(creak_inspect_number(NULL, NULL), CREAK_UNKNOWN);
    expect_error(creak_inspect_close(NULL), BAD_ARGUMENT, "The inspection is NULL");
}

/* Moves past one JSON value, or gives NULL. */
static const char *after_json(const char *at) {
    at += strspn(at, " ");
    if (*at == '"') {
        for (at++; *at != '"'; at += *at == '\\' ? 2 : 1) {
            if ((unsigned char)*at < ' ')
                return NULL;
        }
        return at + 1;
    }
    if (*at != '{' && *at != '[') {
        size_t size = strspn(at, "0123456789.+-eEtrufalsn");
        return size ? at + size : NULL;
    }
    char end = *at == '{' ? '}' : ']';
    if (at[1] == end)
        return at + 2;
    do {
        at = after_json(at + 1);
        if (at && end == '}')
            at = *at == ':' ? after_json(at + 1) : NULL;
    } while (at && *at == ',');
    return at && *at == end ? at + 1 : NULL;
}

/* The pages of a file that reads must account for each chunk's values, and none may be a fault. */
static void expect_whole(const char *path, bool pages, bool is_sound) {
    creak_inspection *item = inspect(path, pages);
    text json = {0};
    int64_t values = 0;
    for (int32_t kind; (kind = creak_inspect_next(item));) {
        text_add(&json, creak_inspect_json(item));
        if (!is_sound)
            continue;
        expect_ok(creak_error_copy(creak_inspect_error(item)));
        if (kind == CREAK_ITEM_CHUNK && pages)
            values += creak_inspect_number(item, "values");
        else if (kind == CREAK_ITEM_PAGE && creak_inspect_number(item, "page") >= 0)
            values -= creak_inspect_number(item, "values");
    }
    expect_ok(creak_inspect_close(item));
    assert_int_equal(values, 0);
    const char *end = json.data ? after_json(json.data) : NULL;
    if (!end || strcmp(end, "\n") != 0)
        fail_msg("%s gives no line of JSON: %s", path, json.data);
    free(json.data);
}

static void every_fixture_gives_a_line_of_json(void **state) {
    const corpus *all = *state;
    for (size_t i = 0; i < all->fixtures.count; i++) {
        line_span fixture = all->fixtures.items[i];
        expect_whole(fixture_path(fixture), false, fixture_is_ok(fixture, "verify"));
        expect_whole(fixture_path(fixture), true, fixture_is_ok(fixture, "verify"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(facts_are_as_people_write_them),
        cmocka_unit_test(it_keeps_to_the_selection),
        cmocka_unit_test(it_goes_on_past_faults),
        cmocka_unit_test(a_file_without_a_footer_shows_what_is_left),
        cmocka_unit_test(a_cut_file_shows_the_row_groups_that_were_found),
        cmocka_unit_test(a_file_that_is_open_is_shared),
        cmocka_unit_test(misuse_is_kept_for_close),
        cmocka_unit_test(every_fixture_gives_a_line_of_json),
    };
    return cmocka_run_group_tests(tests, corpus_load, corpus_free);
}
