#include "file/writer.h"

#include "support/expect.h"

/* A chunk of a flat column, with only what the table of writers looks at. */
typedef struct sample {
    creak_metadata metadata;
    creak_file file;
    node node;
    creak_field field;
    leaf leaf;
    chunk chunk;
} sample;

static const chunk *chunk_by(sample *room, const char *created_by, int32_t physical, int32_t logical) {
    *room = (sample){.metadata.stored.created_by = bytes_of_text(created_by),
                     .file.metadata = &room->metadata,
                     .node.annotation.kind = logical,
                     .leaf = {.node = &room->node, .field = &room->field, .physical = physical},
                     .chunk = {.file = &room->file, .leaf = &room->leaf}};
    return &room->chunk;
}

#define CHUNK(created_by, physical, logical) chunk_by(&(sample){0}, created_by, PHYSICAL_##physical, LOGICAL_##logical)

static const char *name_of(const writer_bug *bug) {
    return bug ? bug->name : "none";
}

#define expect_bug(found, name) assert_string_equal(name_of(found), name)
#define expect_bounds_bug(written, name) expect_bug(chunk_writer_bug(written, BUG_CHUNK_BOUNDS), name)

static void a_bug_holds_for_its_versions_and_columns(void **state) {
    (void)state;
    expect_bounds_bug(CHUNK("parquet-mr version 1.9.0 (build 38262e2c)", BYTE_ARRAY, STRING), "java-signed-bytes");
    expect_bounds_bug(CHUNK("parquet-mr", BYTE_ARRAY, STRING), "java-signed-bytes");
    expect_bounds_bug(CHUNK("parquet-mr version 1.9.0", INT64, NONE), "none");
    expect_bounds_bug(CHUNK("parquet-mr version 1.10.0", BYTE_ARRAY, STRING), "none");
    expect_bounds_bug(CHUNK("parquet-mr version 99999999999999999999.0", BYTE_ARRAY, STRING), "none");
    expect_bounds_bug(CHUNK("parquet-cpp version 1.2.0", BYTE_ARRAY, STRING), "arrow-signed-bytes");
    expect_bounds_bug(CHUNK("parquet-cpp version 1.5.1-SNAPSHOT", BYTE_ARRAY, STRING), "none");
    expect_bounds_bug(CHUNK("parquet-cpp version 1.5.1-SNAPSHOT", BYTE_ARRAY, DECIMAL), "arrow-decimal-bounds");
    expect_bounds_bug(CHUNK("parquet-cpp-arrow version 4.0.0", BYTE_ARRAY, DECIMAL), "none");
    expect_bounds_bug(CHUNK("", BYTE_ARRAY, STRING), "none");
}

static void a_bug_explains_only_its_own_symptom(void **state) {
    (void)state;
    const int64_t nat = INT64_MIN, zero = 0;
    creak_bytes stored_nat = {(const uint8_t *)&nat, sizeof nat}, stored_zero = {(const uint8_t *)&zero, sizeof zero};
    const chunk *times = CHUNK("fastparquet-python version 2025.12.0 (build 0)", INT64, TIMESTAMP);
    expect_bug(bug_behind_bounds(times, CLAIM_ON_CHUNK, stored_nat, false), "fastparquet-nat");
    expect_bug(bug_behind_bounds(times, CLAIM_ON_CHUNK, stored_zero, false), "none");

    const chunk *floats = CHUNK("Polars", DOUBLE, NONE);
    expect_bug(bug_behind_bounds(floats, CLAIM_ON_CHUNK, stored_zero, true), "polars-nan-pages");
    expect_bug(bug_behind_bounds(floats, CLAIM_ON_CHUNK, stored_zero, false), "none");
    expect_bug(bug_behind_bounds(floats, CLAIM_ON_PAGE, stored_zero, true), "none");

    sample words;
    chunk_by(&words, "Polars", PHYSICAL_BYTE_ARRAY, LOGICAL_STRING);
    expect_bug(bug_behind_null_count(&words.chunk, CLAIM_ON_PAGE, 20, 2), "none");
    words.chunk.stored.meta_data.present = 1U << COLUMN_DICTIONARY_PAGE_OFFSET;
    expect_bug(bug_behind_null_count(&words.chunk, CLAIM_ON_PAGE, 20, 2), "polars-dictionary-nulls");
    expect_bug(bug_behind_null_count(&words.chunk, CLAIM_ON_CHUNK, 1, 2), "none");
}

static void a_finding_carries_its_bug(void **state) {
    (void)state;
    const writer_bug *bug = chunk_writer_bug(CHUNK("parquet-cpp version 1.5.1", BYTE_ARRAY, DECIMAL), BUG_PAGE_BOUNDS);
    creak_error *error = error_with_writer_bug(ERROR_AT(place_of_file("f"), STATISTICS_MISMATCH, "False"), NULL);
    assert_null(creak_error_writer_bug(error));
    assert_string_equal(creak_error_advice(error), creak_reason_advice(CREAK_REASON_STATISTICS_MISMATCH));
    error = error_with_more(error_with_writer_bug(error, bug), "; twice");
    assert_string_equal(
        creak_error_message(error),
        "[f] False; a known bug of Arrow C++ before 4.0.0, which misorders decimals in byte arrays; twice");
    assert_string_equal(creak_error_writer_bug(error), "arrow-decimal-bounds");
    assert_string_equal(creak_error_advice(error), bug->advice);
    creak_error_free(error);
    assert_null(error_with_writer_bug(NULL, bug));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bug_holds_for_its_versions_and_columns),
        cmocka_unit_test(a_bug_explains_only_its_own_symptom),
        cmocka_unit_test(a_finding_carries_its_bug),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
