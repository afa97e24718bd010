#include "harness/workloads.h"

#include "base/cursor.h"
#include "support/expect.h"

#include <stdlib.h>

static void filter_by_calls(creak_scan *scan) {
    creak_scan_select_row_group(scan, 1);
    creak_scan_where_begin(scan, CREAK_WHERE_ANY);
    creak_scan_where_i64(scan, "id", CREAK_LT, 23);
    creak_scan_where_string(scan, "category", CREAK_EQ, "bus");
    creak_scan_where_null(scan, "fare", true);
    creak_scan_where_f64(scan, "fare", CREAK_GT, 30.5);
    creak_scan_where_end(scan);
}

static void add_other_sources(creak_scan *scan) {
    creak_scan_add_path(scan, "testdata/sound/empty-group.parquet");
    creak_scan_set(scan, CREAK_LIMIT, 2);
    creak_scan_add_memory(scan, "never reached", "", 0);
}

/* Its columns do not line up with those of the trips, so they are matched by name. */
static void add_another_schema(creak_scan *scan) {
    creak_scan_add_path(scan, "testdata/sound/boards-v1.parquet");
}

static void add_a_folder(creak_scan *scan) {
    creak_scan_add_path(scan, "testdata/make");
}

static void unite_partitions(creak_scan *scan) {
    static char bytes[1 << 13]; /* not allocated, since the sweep counts blocks */
    static size_t size;
    if (!size) {
        FILE *file = fopen("testdata/datasets/new.parquet", "rb");
        size = fread(bytes, 1, sizeof bytes, file);
        assert_int_equal(fclose(file), 0);
    }
    creak_scan_add_memory(scan, "base/day=2024-01-31/city=a%20b/new", bytes, size);
    creak_scan_add_path(scan, "testdata/datasets/ol?.parquet");
    creak_scan_set_hive_base(scan, "base");
    creak_scan_set_hive_type(scan, "day", "TIMESTAMP");
    creak_scan_set_file_column(scan, "file");
    creak_scan_set_row_column(scan, "row");
    creak_scan_exclude_column(scan, "place.x");
    creak_scan_set(scan, CREAK_HIVE, 1);
    creak_scan_set(scan, CREAK_UNION, 1);
}

static void unite_with_wider(creak_scan *scan) {
    creak_scan_add_path(scan, "testdata/datasets/new.parquet");
    creak_scan_set(scan, CREAK_UNION, 1);
}

static void take_the_tail(creak_scan *scan) {
    creak_scan_set(scan, CREAK_TAIL, 1);
    creak_scan_set(scan, CREAK_KEY_VALUE_METADATA, 1);
}

static creak_error *give_any_key(void *self, creak_bytes metadata, uint8_t key[CREAK_MAX_KEY_SIZE], size_t *size) {
    (void)self, (void)metadata;
    for (*size = 0; *size < 24; ++*size)
        key[*size] = (uint8_t)*size;
    return NULL;
}

/* The callback is for the keys that the file lacks, and gives a wrong one. */
static creak_error *add_keys(creak_scan *scan, const char *path) {
    creak_keys *keys = NULL;
    creak_error *error = strstr(path, "encrypted/") ? fixture_keys(&keys) : NULL;
    if (keys && !error && strstr(path, "prefix"))
        error = creak_keys_set_aad_prefix(keys, (creak_bytes){(const uint8_t *)"lake/boards", 11});
    if (keys && !error)
        error = creak_keys_set_callback(keys, give_any_key, NULL, NULL);
    creak_scan_set_keys(scan, keys);
    creak_keys_free(keys);
    return error;
}

static void add_a_part_without_a_footer(creak_scan *scan) {
    creak_scan_add_path(scan, "testdata/recovery/table/part-1.parquet");
}

static void add_a_part_of_a_killed_job(creak_scan *scan) {
    creak_scan_add_path(scan, "testdata/recovery/job/_temporary/0/attempt/day=2/a.parquet");
}

static void infer_the_schema(creak_scan *scan) {
    creak_scan_set(scan, CREAK_INFER_SCHEMA, 1);
}

static void type_the_schema(creak_scan *scan) {
    creak_scan_set_schema(scan, "id BIGINT, tags ARRAY<INT NOT NULL>");
}

static void type_a_wrong_schema(creak_scan *scan) {
    creak_scan_set_schema(scan, "id BIGINT, tags STRING[]");
}

const workload workloads[] = {
    {.path = "corrupt/one-group-cut.parquet", .salvage = true, .arrange = infer_the_schema},
    {.path = "corrupt/one-group-cut.parquet", .salvage = true, .arrange = type_the_schema},
    {.path = "corrupt/one-group-cut.parquet", .salvage = true, .arrange = type_a_wrong_schema},
    {.path = "corrupt/one-group-cut.parquet", .way = BY_INSPECTION},
    {.path = "corrupt/is-plain-text.parquet", .salvage = true, .arrange = add_a_part_of_a_killed_job},
    {.path = "corrupt/append-failed-by-pandas.parquet", .salvage = true, .select = "id"},
    {.path = "corrupt/append-failed.parquet", .salvage = true, .select = "id"},
    {.path = "corrupt/footer-cut-after-filters.parquet", .salvage = true, .select = "a"},
    {.path = "corrupt/footer-cut-and-layout-open.parquet", .salvage = true},
    {.path = "corrupt/chunk-78-bytes-short.parquet", .salvage = true, .select = "id"},
    {.path = "corrupt/is-plain-text.parquet", .salvage = true, .arrange = add_a_part_without_a_footer},
    {.path = "corrupt/upload-framing-kept.parquet", .salvage = true, .select = "id"},
    {.path = "corrupt/two-files-joined.parquet", .salvage = true},
    {.path = "corrupt/two-unlike-files-joined.parquet", .salvage = true, .select = "id"},
    {.path = "corrupt/footer-cut-and-sector-lost.parquet", .salvage = true, .select = "id"},
    {.path = "corrupt/footer-cut-and-sector-lost.parquet", .salvage = true, .select = "word"},
    {.path = "datasets/old.parquet",
     .where = "city IS NULL OR city > 'a' OR added = TRUE",
     .arrange = unite_partitions},
    {.path = "sound/trips.parquet", .select = "id", .where = "id > 55", .arrange = take_the_tail},
    {.path = "datasets/clash.parquet", .where = "small > 0", .way = BY_BATCHES, .arrange = take_the_tail},
    {.path = "datasets/old.parquet", .arrange = unite_with_wider},
    {.path = "sound/trips.parquet"},
    {.path = "sound/busy.parquet", .threads = 3, .skip = 16990, .limit = 20},
    {.path = "sound/trips.parquet", .way = BY_ROWS},
    {.path = "sound/trips.parquet", .way = BY_BATCHES, .select = "stops", .skip = 25},
    {.path = "sound/trips.parquet", .way = BY_AUDIT},
    {.path = "sound/trips.parquet", .where = "id > 33 AND (category IN ('bus', 'tram') OR fare IS NULL)"},
    {.path = "sound/trips.parquet", .where = "(category LIKE 'b_s%' OR fare = -1) IS NOT TRUE"},
    {.path = "sound/trips.parquet", .where = "id IN (3, 9, 10)", .strings = CREAK_STRINGS_VIEW},
    {.path = "sound/trips.parquet", .where = "id < 15", .select = "stops", .strings = CREAK_STRINGS_VIEW},
    {.path = "sound/by-duckdb.parquet", .where = "category = 'oak'", .strings = CREAK_STRINGS_DICTIONARY},
    {.path = "sound/by-duckdb.parquet", .way = BY_AUDIT, .threads = 3},
    {.path = "sound/nested-v2.parquet", .select = "points", .strings = CREAK_STRINGS_VIEW},
    {.path = "sound/nested-rows-span-pages.parquet", .way = BY_ROWS, .select = "lookup"},
    {.path = "variant/shredded.parquet", .way = BY_ROWS},
    {.path = "sound/logical-dictionary.parquet", .select = "d30"},
    {.path = "sound/physical-dictionary.parquet", .select = "flag"},
    {.path = "sound/physical-dictionary-fallback.parquet", .select = "text", .strings = CREAK_STRINGS_DICTIONARY},
    {.path = "sound/delta-byte-array-v2.parquet", .skip = 100},
    {.path = "sound/byte-stream-split-v2.parquet", .select = "d11"},
    {.path = "sound/alp-v1.parquet"},
    {.path = "sound/codec-gzip-v1.parquet", .copies = 2},
    {.path = "sound/codec-zstd-v2.parquet"},
#if CREAK_WITH_CRYPTO
    {.path = "encrypted/columns.parquet", .select = "note", .copies = 2, .caches_footers = true},
    {.path = "encrypted/ctr.parquet", .select = "note", .limit = 1},
    {.path = "encrypted/indexes.parquet", .where = "id = 44"},
    {.path = "encrypted/signing-key-missing.parquet", .select = "id", .limit = 1},
    {.path = "encrypted/column-key-missing.parquet", .select = "note"},
    {.path = "encrypted/prefix-stored.parquet", .select = "id", .limit = 1},
    {.path = "encrypted/footer-changed.parquet"},
    {.path = "encrypted/signed-footer-changed.parquet"},
    {.path = "encrypted/header-changed-flat.parquet", .salvage = true, .select = "id"},
#endif
#if CREAK_WITH_LZ4
    {.path = "sound/codec-lz4-frame.parquet"},
#endif
#if CREAK_WITH_BROTLI
    {.path = "sound/codec-brotli-v1.parquet"},
#endif
    {.path = "audit/bloom-denies-dictionary-entry.parquet", .way = BY_AUDIT},
    {.path = "evidence/all-pages-swapped.parquet", .way = BY_AUDIT},
    {.path = "evidence/denied.parquet", .way = BY_AUDIT},
    {.path = "evidence/out-of-order.parquet", .way = BY_AUDIT},
    {.path = "evidence/nulls-of-chunk.parquet"},
    {.path = "evidence/zeros-in-dictionary.parquet"},
    {.path = "audit/chunk-bookkeeping-wrong.parquet", .way = BY_AUDIT},
    {.path = "audit/index-minimum-too-high.parquet", .way = BY_AUDIT},
    {.path = "audit/legacy-type-differs.parquet"},
    {.path = "audit/sorted-wrongly.parquet", .way = BY_AUDIT},
    {.path = "audit/two-chunks-share-a-filter.parquet", .way = BY_AUDIT},
    {.path = "audit/joined-before-bloom-without-length.parquet", .way = BY_AUDIT},
    {.path = "audit/chunks-out-of-order.parquet", .way = BY_AUDIT},
    {.path = "audit/path-in-one-name.parquet", .way = BY_AUDIT},
    {.path = "tolerated/gap-before-footer.parquet", .way = BY_AUDIT},
    {.path = "tolerated/long-page-header.parquet", .select = "note"},
    {.path = "corrupt/flipped-bit.parquet", .select = "fare"},
    {.path = "corrupt/flipped-bit.parquet", .salvage = true},
    {.path = "corrupt/flipped-bit.parquet", .way = BY_AUDIT},
    {.path = "corrupt/header-overwritten-flat.parquet", .salvage = true, .select = "id"},
    {.path = "corrupt/header-overwritten-list-indexed.parquet", .salvage = true, .way = BY_ROWS, .select = "tags"},
    {.path = "corrupt/two-headers-overwritten.parquet", .salvage = true, .select = "id"},
    {.path = "corrupt/version-2-page-starts-inside-a-row.parquet", .salvage = true, .select = "tags"},
    {.path = "corrupt/flipped-bit-in-list-v1.parquet", .salvage = true, .select = "tags"},
    {.path = "corrupt/doubt-on-dictionary.parquet", .salvage = true, .select = "category"},
    {.path = "corrupt/doubt-before-index.parquet", .salvage = true, .select = "tags"},
    {.path = "corrupt/part-repeated.parquet", .salvage = true, .select = "note"},
    {.path = "corrupt/two-parts-dropped.parquet", .way = BY_AUDIT},
    {.path = "corrupt/chunk-lies-later.parquet", .select = "tags"},
    {.path = "corrupt/page-count-wrong-indexed.parquet", .salvage = true, .select = "id"},
    {.path = "corrupt/three-flipped-bits.parquet", .salvage = true, .threads = 3},
    {.path = "corrupt/chunk-lies-later.parquet", .select = "tags"},
    {.path = "corrupt/chunk-names-another-column.parquet", .select = "note"},
    {.path = "corrupt/chunks-share-bytes.parquet"},
    {.path = "corrupt/zstd-claims-less.parquet", .select = "note"},
    {.path = "corrupt/two-files-joined.parquet"},
    {.path = "corrupt/footer-zeroed.parquet"},
    {.path = "corrupt/end-magic-wrong.parquet"},
    {.path = "corrupt/newline-appended.parquet"},
    {.path = "corrupt/is-xml-error.parquet", .salvage = true, .copies = 2},
    {.path = "corrupt/zstd-long-page-claims-less.parquet"},
    {.path = "corrupt/row-group-lacks-chunks.parquet"},
    {.path = "corrupt/fixed-width-zero.parquet", .way = BY_AUDIT},
    {.path = "corrupt/page-count-and-index-wrong.parquet", .salvage = true, .select = "id"},
    {.path = "corrupt/cut-inside-the-footer.parquet", .way = BY_INSPECTION},
    {.path = "corrupt/footer-lacks-row-groups.parquet", .way = BY_INSPECTION},
    {.path = "sound/trips.parquet", .way = BY_INSPECTION, .select = "category"},
    {.path = "sound/trips.parquet", .select = "id", .arrange = filter_by_calls},
    {.path = "sound/trips.parquet", .select = "id", .copies = 2, .caches_footers = true},
    {.path = "sound/nested-v1.parquet", .way = BY_ROWS, .select = "outer", .where = "outer.id > 50"},
    {.path = "sound/physical-v1.parquet", .select = "flag", .where = "single > 1.25"},
    {.path = "sound/logical-plain.parquet",
     .select = "nothing",
     .where = "uuid = '00010203-0405-0607-0809-0a0b0c0d0e0f'"},
    {.path = "sound/int96-nanos.parquet", .where = "value > '1970-01-01'"},
    {.path = "sound/empty-group.parquet", .select = "none", .arrange = add_other_sources},
    {.path = "sound/long-footer.parquet", .limit = 1},
    {.path = "sound/trips.parquet", .select = "category", .arrange = add_another_schema},
    {.path = "sound/trips.parquet", .limit = 1, .arrange = add_a_folder},
    {0},
};

static bool is_due(faulty_file *file) {
    bool due = file->until_fault-- == 0;
    file->fired |= due;
    return due;
}

static creak_error *faulty_stat(void *handle, int64_t *size, char identity[CREAK_IDENTITY_SIZE]) {
    faulty_file *file = handle;
    *size = (int64_t)file->bytes.size;
    snprintf(identity, CREAK_IDENTITY_SIZE, "one");
    return file->fault == STAT_FAILS && is_due(file) ? creak_error_new(CREAK_REASON_READ_FAILED, NULL, "No") : NULL;
}

static creak_error *faulty_read(void *handle, int64_t offset, void *bytes, size_t length, size_t *received) {
    faulty_file *file = handle;
    *received = 0;
    if (file->fault != STAT_FAILS && is_due(file))
        return file->fault == READ_FAILS ? creak_error_new(CREAK_REASON_READ_FAILED, NULL, "No") : NULL;
    if (!range_within(offset, (int64_t)length, 0, (int64_t)file->bytes.size))
        abort();
    memcpy(bytes, file->bytes.data + offset, *received = length);
    return NULL;
}

static reading read_by_rows(const creak_scan *scan) {
    reading done = {0};
    size_t size;
    FILE *out = open_memstream(&done.rows, &size);
    creak_rows *rows = creak_rows_open(scan);
    while (creak_rows_next(rows)) {
        if (creak_field_child_count(creak_field_child(creak_rows_schema(rows), 0)) && !creak_rows_is_null(rows, 0))
            creak_rows_enter(rows, 0);
        creak_bytes json = creak_rows_json(rows, CREAK_WHOLE_ROW);
        if (!creak_rows_error(rows))
            fprintf(out, "%s\n", json.data);
    }
    done.report = creak_rows_report(rows);
    done.error = creak_rows_close(rows);
    assert_int_equal(fclose(out), 0);
    return done;
}

static reading read_by_batches(const creak_scan *scan) {
    reading done = {0};
    size_t size;
    FILE *out = open_memstream(&done.rows, &size);
    creak_batches *batches = creak_batches_open(scan);
    struct ArrowSchema schema;
    struct ArrowArray array;
    while (creak_batches_next(batches) && creak_batches_export(batches, &schema, &array)) {
        render_rows(out, &schema, &array, (route){0});
        array.release(&array);
        schema.release(&schema);
    }
    done.report = creak_batches_report(batches);
    done.error = creak_batches_close(batches);
    assert_int_equal(fclose(out), 0);
    return done;
}

static reading inspect(const creak_scan *scan) {
    reading done = {0};
    size_t size;
    FILE *out = open_memstream(&done.rows, &size);
    creak_inspection *items = creak_inspect_open(scan, true);
    while (creak_inspect_next(items)) {
        const creak_error *fault = creak_inspect_error(items);
        if (!done.error || creak_error_is(fault, CREAK_IO)) {
            creak_error_free(done.error);
            done.error = creak_error_copy(fault);
        }
        if (!done.error && creak_inspect_field(items))
            fprintf(out, "%s\n", creak_field_name(creak_inspect_field(items)));
    }
    creak_error *failure = creak_inspect_close(items);
    creak_error_free(failure ? done.error : NULL);
    done.error = failure ? failure : done.error;
    assert_int_equal(fclose(out), 0);
    return done;
}

reading workload_run(const workload *work, faulty_file *file) {
    static const creak_source source = {.size = sizeof source, .stat = faulty_stat, .read_at = faulty_read};
    static reading (*const ways[])(const creak_scan *) = {read_scan, read_by_rows, read_by_batches, audit_scan,
                                                          inspect};
    creak_context *context = NULL;
    creak_error *error = work->threads ? creak_context_new(work->threads, &context) : NULL;
    creak_cache *cache = NULL;
    if (!error && work->caches_footers)
        error = creak_cache_new(1 << 20, &cache);
    if (error) {
        creak_context_free(context);
        return (reading){.error = error};
    }
    creak_scan *scan = creak_scan_new(context);
    for (int32_t copy = 0; copy < MAX(work->copies, 1); copy++)
        creak_scan_add_source(scan, work->path, &source, file);
    if (work->select)
        creak_scan_select(scan, work->select);
    if (work->where)
        creak_scan_where(scan, work->where);
    creak_scan_set(scan, CREAK_STRINGS, work->strings);
    creak_scan_set(scan, CREAK_SKIP, work->skip);
    creak_scan_set(scan, CREAK_LIMIT, work->limit ? work->limit : INT64_MAX);
    creak_scan_set(scan, CREAK_SALVAGE, work->salvage);
    if (cache)
        creak_scan_set_metadata_source(scan, creak_cache_supply, cache);
    if (work->arrange)
        work->arrange(scan);
    error = add_keys(scan, work->path);
    reading done = error ? (reading){.error = error} : ways[work->way](scan);
    creak_scan_free(scan);
    creak_cache_free(cache);
    creak_context_free(context);
    return done;
}
