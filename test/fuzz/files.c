/* The targets that go through whole files. */
#include "fuzz/targets.h"

#include "damage/recover/infer.h"
#include "errors/reasons.h"
#include "file/chunk.h"
#include "reader/scan.h"
#include "support/outline.h"
#include "support/reading.h"
#include "support/render.h"
#include "support/repairing.h"

#include <creak/audit.h>
#include <creak/filter.h>
#include <creak/inspect.h>
#include <creak/rows.h>
#include <stdlib.h>

/* Low enough that a legal bomb is refused, or cut short, before it looks like a hang. */
enum { MAX_BYTES = 1 << 18, MAX_MEMORY = 4 << 20, MAX_VALUES = 1 << 16, MAX_ROWS = 150, FILLER_SIZE = 16 << 10 };

/* The bits of `mode`. With none set, checksums are off, so that mutations get past them. */
enum {
    CHECKS_CRC = 1,
    SALVAGES = 2,
    FILTERS = 4,
    SELECTS = 8,
    SKIPS = 16,
    AS_BINARY = 32,
    IN_NANOS = 64,
    EXPORTS = 128
};

typedef struct outcome {
    text rows;
    int64_t count;
    int32_t reason;
} outcome;

static creak_scan *empty_scan(uint8_t mode) {
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_set(scan, CREAK_CHECKSUMS, mode & CHECKS_CRC ? CREAK_CHECKSUMS_VERIFY : CREAK_CHECKSUMS_OFF);
    creak_scan_set(scan, CREAK_MAX_FOOTER_BYTES, MAX_BYTES);
    creak_scan_set(scan, CREAK_MAX_PAGE_BYTES, MAX_BYTES);
    creak_scan_set(scan, CREAK_MAX_MEMORY_BYTES, MAX_MEMORY);
    return scan;
}

static creak_scan *scan_of(creak_bytes file, uint8_t mode) {
    creak_scan *scan = empty_scan(mode);
    creak_scan_add_memory(scan, "input", file.data, file.size);
    return scan;
}

/* Runs let a few bytes hold billions of values, which take their time and are no fault. */
static bool is_bomb(const creak_file *file) {
    int64_t room = MAX_VALUES;
    for (int64_t group = 0; file && group < file->metadata->group_count; group++) {
        bool has_chunks = !reason_of(group_check(file, group));
        for (int32_t column = 0; has_chunks && column < file->metadata->groups[group].stored.columns.count; column++) {
            chunk parsed;
            if (reason_of(chunk_parse(file, group, column, &parsed)) || reason_of(chunk_check(&parsed)))
                continue;
            if (parsed.stored.meta_data.num_values > room)
                return true;
            room -= parsed.stored.meta_data.num_values;
        }
    }
    return false;
}

/* NULL if it does not open. */
static creak_file *opened(const creak_scan *scan) {
    creak_file *file = NULL;
    return reason_of(creak_file_open(scan, 0, &file)) ? NULL : file;
}

static void check_report(creak_report *report) {
    REQUIRE(report && creak_report_rows(report) >= 0);
    for (int64_t i = 0; creak_report_error(report, i); i++)
        require_well_formed(creak_report_error(report, i));
    for (int64_t i = 0; creak_report_warning(report, i); i++)
        require_well_formed(creak_report_warning(report, i));
    for (int32_t counter = 0; counter <= CREAK_COUNT_SORT_ORDERS_CHECKED; counter++)
        REQUIRE(creak_report_count(report, counter) >= 0);
    char *json = creak_report_json(report);
    REQUIRE(json);
    require_printable(bytes_of_text(json));
    free(json);
    creak_report_free(report);
}

/* The caller frees the rows. */
static outcome print_rows(const creak_scan *scan) {
    outcome found = {0};
    creak_rows *rows = creak_rows_open(scan);
    for (; found.count < MAX_ROWS && found.rows.size < MAX_BYTES && creak_rows_next(rows); found.count++) {
        creak_bytes json = creak_rows_json(rows, CREAK_WHOLE_ROW);
        text_add_bytes(&found.rows, json.data, json.size);
        int32_t columns = creak_field_child_count(creak_rows_schema(rows));
        if (columns)
            creak_rows_text(rows, (int32_t)(found.count % columns));
    }
    require_printable(bytes_in(&found.rows));
    check_report(creak_rows_report(rows));
    found.reason = reason_of(creak_rows_close(rows));
    return found;
}

/* Rendering touches every byte that a consumer would. */
static void export_batches(creak_scan *scan) {
    struct ArrowArrayStream stream;
    struct ArrowSchema layout;
    struct ArrowArray batch;
    creak_scan_set(scan, CREAK_LIMIT, MAX_ROWS);
    if (reason_of(creak_stream_open(scan, &stream, NULL)))
        return;
    FILE *nowhere = fopen("/dev/null", "w");
    REQUIRE(nowhere);
    if (stream.get_schema(&stream, &layout) == 0) {
        for (; stream.get_next(&stream, &batch) == 0 && batch.release; batch.release(&batch))
            render_rows(nowhere, &layout, &batch, (route){0});
        layout.release(&layout);
    }
    fclose(nowhere);
    stream.release(&stream);
}

/* Two ways to the same rows may meet different faults first, but cannot both succeed with different rows. */
static void require_agreement(outcome first, outcome second) {
    REQUIRE(first.reason || second.reason || bytes_equal(bytes_in(&first.rows), bytes_in(&second.rows)));
    free(first.rows.data);
    free(second.rows.data);
}

/* Some field, up to `depth` levels down. */
static const char *pick_path(const creak_field *field, unsigned choice, int depth) {
    for (; depth > 0 && creak_field_child_count(field); depth--)
        field = creak_field_child(field, (int32_t)(choice % (unsigned)creak_field_child_count(field)));
    return creak_field_path(field);
}

static void add_filter(creak_scan *scan, const char *column, knobs with) {
    int32_t comparison = CREAK_EQ + with.kind / 4 % 6;
    char word[] = {(char)('a' + with.count % 26), 'a', 'k', 0};
    switch (with.choice / 64) {
    case 0: creak_scan_where_i64(scan, column, comparison, with.count); break;
    case 1: creak_scan_where_string(scan, column, comparison, word); break;
    case 2: creak_scan_where_time(scan, column, comparison, (int64_t)with.count << 16, 0); break;
    default: creak_scan_where_null(scan, column, with.count & 1);
    }
}

static void set_options(creak_scan *scan, const creak_file *file, knobs with) {
    creak_scan_set(scan, CREAK_SALVAGE, !!(with.mode & SALVAGES));
    creak_scan_set(scan, CREAK_STRINGS_AS_BINARY, !!(with.mode & AS_BINARY));
    creak_scan_set(scan, CREAK_INT96_NANOS, !!(with.mode & IN_NANOS));
    creak_scan_set(scan, CREAK_SKIP, with.mode & SKIPS ? with.size % 1024 : 0);
    const creak_field *root = file ? creak_metadata_schema(creak_file_metadata(file)) : NULL;
    if (root && with.mode & SELECTS)
        creak_scan_select(scan, pick_path(root, with.size >> 8, 1 + with.size % 4));
    if (root && with.mode & FILTERS)
        add_filter(scan, pick_path(root, with.choice % 64, 2), with);
}

void fuzz_read(knobs with, creak_bytes file, int32_t encoding) {
    (void)encoding;
    creak_scan *scan = scan_of(file, with.mode);
    creak_file *open = opened(scan);
    if (!is_bomb(open)) {
        set_options(scan, open, with);
        outcome usual = print_rows(scan);
        creak_scan_set(scan, CREAK_STRINGS, with.kind % 4 % 3);
        creak_scan_set(scan, CREAK_BATCH_ROWS, with.step + 1);
        require_agreement(usual, print_rows(scan));
        if (with.mode & EXPORTS)
            export_batches(scan);
    }
    creak_file_free(open);
    creak_scan_free(scan);
}

static void inspect(const creak_scan *scan, bool pages) {
    creak_inspection *inspection = creak_inspect_open(scan, pages);
    for (int32_t item; (item = creak_inspect_next(inspection));) {
        creak_bytes json = bytes_of_text(creak_inspect_json(inspection));
        json.size -= item == CREAK_ITEM_END;
        require_printable(json);
        require_well_formed(creak_inspect_error(inspection));
    }
    REQUIRE(!reason_of(creak_inspect_close(inspection)));
}

/* Whether the audit found no error. */
static bool audit(const creak_scan *scan) {
    creak_audit *run = creak_audit_open(scan);
    creak_report *report = creak_audit_next(run);
    REQUIRE(!reason_of(creak_audit_close(run)) && report);
    bool clean = !creak_report_error(report, 0);
    check_report(report);
    return clean;
}

void fuzz_verify(knobs with, creak_bytes file, int32_t encoding) {
    (void)encoding;
    creak_scan *scan = scan_of(file, with.mode);
    creak_file *open = opened(scan);
    if (with.mode & EXPORTS)
        inspect(scan, true);
    if (!is_bomb(open)) {
        bool clean = audit(scan);
        creak_scan_set(scan, CREAK_SALVAGE, 1);
        creak_scan_set(scan, CREAK_BATCH_ROWS, UINT8_MAX + 1 - with.step);
        outcome salvaged = print_rows(scan);
        /* What verify passes, a read must not call damaged. */
        REQUIRE(!clean || !salvaged.reason || reason_code(salvaged.reason) == CREAK_UNSUPPORTED);
        free(salvaged.rows.data);
    }
    creak_file_free(open);
    creak_scan_free(scan);
}

/* Runs let a few bytes hold billions of values, also in a file whose footer is rebuilt. */
static bool recovers_to_bomb(const creak_scan *scan) {
    creak_file *file = NULL;
    recovery_findings found;
    reason_of(file_open_despite_damage(scan->files.items[0], &scan->options, (footer_supplier){0}, &scan->hints, &file,
                                       &found));
    bool is_too_large = is_bomb(file);
    recovery_findings_clear(&found);
    creak_file_free(file);
    return is_too_large;
}

static creak_bytes companion(unsigned choice) {
    static const char *const paths[] = {"testdata/datasets/old.parquet",        "testdata/datasets/new.parquet",
                                        "testdata/datasets/clash.parquet",      "testdata/corrupt/part-dropped.parquet",
                                        "testdata/variant/shredded.parquet",    "testdata/sound/nested-v1.parquet",
                                        "testdata/corrupt/is-xml-error.parquet"};
    static creak_bytes contents[COUNT_OF(paths)];
    creak_bytes *chosen = &contents[choice % COUNT_OF(paths)];
    if (!chosen->data)
        chosen->data = (const uint8_t *)file_contents(paths[choice % COUNT_OF(paths)], &chosen->size);
    return *chosen;
}

/* The file lies among two fixtures, or copies of itself, in folders whose keys some of them store. `count` chooses
 * those, and `kind` the folders and whether they are a union. */
void fuzz_many(knobs with, creak_bytes file, int32_t encoding) {
    (void)encoding;
    static const char *const names[] = {"k=1/id=2/a", "k=NULL/b", "id=x/k=07/c", "at=2024-01-31/place=%ff/d", "e"};
    creak_scan *alone = scan_of(file, with.mode), *scan = empty_scan(with.mode);
    creak_file *open = opened(alone);
    for (unsigned i = 0; i < 3; i++) {
        unsigned choice = with.count >> 2 * i;
        creak_bytes bytes = i == with.count % 3U || choice % 8 == 7 ? file : companion(choice);
        creak_scan_add_memory(scan, names[(with.kind / 2 + i) % COUNT_OF(names)], bytes.data, bytes.size);
    }
    creak_scan_set(scan, CREAK_HIVE, 1);
    creak_scan_set(scan, CREAK_UNION, with.kind & 1);
    if (with.choice & 1) {
        creak_scan_set_file_column(scan, "file");
        creak_scan_where(scan, with.choice & 2 ? "file <> 'e'" : "k IS NULL OR id IS NOT NULL");
    }
    if (!recovers_to_bomb(alone)) {
        set_options(scan, open, with);
        /* So that the later files are reached. */
        creak_scan_select_row_group(scan, 0);
        outcome usual = print_rows(scan);
        check_report(creak_scan_count(scan));
        creak_scan_set(scan, CREAK_BATCH_ROWS, with.step + 1);
        require_agreement(usual, print_rows(scan));
        if (with.mode & EXPORTS)
            export_batches(scan);
    }
    creak_file_free(open);
    creak_scan_free(scan);
    creak_scan_free(alone);
}

static void require_sound_output(const repaired *done) {
    for (int64_t i = 0; creak_report_mended(done->report, i); i++)
        require_well_formed(creak_report_mended(done->report, i));
    if (!creak_report_output(done->report)) {
        REQUIRE(creak_report_error(done->report, 0));
        return;
    }
    creak_error *flaw = flaw_in_output(scan_of_output(done->output));
    if (flaw)
        fprintf(stderr, "%s\n", creak_error_message(flaw));
    REQUIRE(!flaw);
    REQUIRE(creak_report_error(done->report, 0) || !creak_report_count(done->report, CREAK_COUNT_ROWS_LOST));
}

static void repair(const creak_scan *scan, knobs with) {
    if (!recovers_to_bomb(scan)) {
        repaired done = repair_scan(scan, with.mode & SALVAGES ? CREAK_REPAIR_TRUST_VALUES : 0);
        REQUIRE(!done.error || creak_error_is(done.error, CREAK_CALLER_MISUSE));
        if (!done.error) {
            require_sound_output(&done);
            check_report(done.report);
            done.report = NULL;
        }
        repaired_clear(&done);
    }
}

/* With SKIPS, the file's last `size` bytes are cut off, and with FILTERS too, the whole file gives the schema. */
void fuzz_repair(knobs with, creak_bytes file, int32_t encoding) {
    (void)encoding;
    creak_scan *whole = scan_of(file, with.mode);
    creak_file *open = opened(whole);
    creak_scan *scan =
        scan_of((creak_bytes){file.data, file.size - (with.mode & SKIPS ? with.size % (file.size + 1) : 0)}, 0);
    if (open && with.mode & FILTERS)
        creak_scan_set_schema_from(scan, open);
    if (open && with.mode & SELECTS)
        creak_scan_select(scan, pick_path(creak_metadata_schema(open->metadata), with.choice, 1));
    creak_scan_set(scan, CREAK_ROW_GROUP_ROWS, with.mode & IN_NANOS ? with.step : 0);
    repair(scan, with);
    creak_file_free(open);
    creak_scan_free(scan);
    creak_scan_free(whole);
}

static creak_bytes without_footer(creak_bytes file) {
    size_t footer = file.size >= 8 ? 8 + (size_t)load_u32(file.data + file.size - 8) : 0;
    return (creak_bytes){file.data, file.size - (footer <= file.size ? footer : 0)};
}

/* The file loses its footer. What is proposed for it must parse, and is then tried as a typed schema. */
void fuzz_infer(knobs with, creak_bytes file, int32_t encoding) {
    (void)encoding;
    creak_scan *scan = scan_of(without_footer(file), 0);
    creak_file *bare = NULL;
    schema_proposal proposal = {0};
    if (!reason_of(file_open_bare(scan->files.items[0].origin, &scan->options, &bare)))
        REQUIRE(reason_of(schema_propose(&bare->input, &scan->options, &proposal)) != CREAK_REASON_SCHEMA_SYNTAX);
    if (proposal.typed.data && with.mode & FILTERS)
        creak_scan_set_schema(scan, proposal.typed.data);
    creak_scan_set(scan, CREAK_INFER_SCHEMA, 1);
    REQUIRE(!creak_scan_error(scan));
    repair(scan, with);
    schema_proposal_clear(&proposal);
    creak_file_free(bare);
    creak_scan_free(scan);
}

/* A schema that parses is tried on a fixture without its footer, which `kind` chooses. */
void fuzz_schema(knobs with, creak_bytes typed, int32_t encoding) {
    (void)encoding;
    char *terminated = strndup((const char *)typed.data, typed.size);
    REQUIRE(terminated);
    creak_scan *scan = scan_of(without_footer(companion(with.kind)), 0);
    creak_scan_set_schema(scan, terminated);
    free(terminated);
    int32_t reason = reason_of(creak_error_copy(creak_scan_error(scan)));
    REQUIRE(!reason || reason == CREAK_REASON_SCHEMA_SYNTAX);
    if (!reason)
        repair(scan, with);
    creak_scan_free(scan);
}

/* No mutation can forge a tag. So if tags cover all that was read, each row is one that the fixtures were made with. */
static void require_true_rows(const creak_scan *scan) {
    static char *boards;
    if (!boards) {
        creak_scan *original = scan_of_path(NULL, "testdata/sound/boards-v1.parquet");
        outcome all = print_rows(original);
        REQUIRE((boards = text_finish(&all.rows)));
        creak_scan_free(original);
    }
    bool has_other_row = false;
    creak_rows *rows = creak_rows_open(scan);
    for (int count = 0; count < MAX_ROWS && creak_rows_next(rows); count++) {
        const char *json = (const char *)creak_rows_json(rows, CREAK_WHOLE_ROW).data;
        has_other_row |= strstr(json, "\"digest\"") && !strstr(boards, json);
    }
    creak_report *report = creak_rows_report(rows);
    int64_t without_tag = creak_report_count(report, CREAK_COUNT_PAGES_VERIFIED) +
                          creak_report_count(report, CREAK_COUNT_PAGES_WITHOUT_CRC) +
                          creak_report_count(report, CREAK_COUNT_PAGES_UNCHECKED);
    REQUIRE(!has_other_row || without_tag > 0 || !creak_report_count(report, CREAK_COUNT_FOOTERS_AUTHENTICATED));
    check_report(report);
    reason_of(creak_rows_close(rows));
}

void fuzz_encrypted(knobs with, creak_bytes file, int32_t encoding) {
    (void)encoding;
    static creak_keys *keys;
    REQUIRE(keys || !fixture_keys(&keys));
    creak_scan *scan = scan_of(file, with.mode);
    creak_scan_set_keys(scan, keys);
    creak_file *open = opened(scan);
    if (with.mode & EXPORTS)
        inspect(scan, true);
    if (open && !is_bomb(open)) {
        audit(scan);
        set_options(
            scan, open,
            (knobs){with.mode & (SALVAGES | FILTERS | SKIPS), with.kind, 0, with.choice, with.count, with.size % 64});
        require_true_rows(scan);
    }
    creak_file_free(open);
    creak_scan_free(scan);
}

static void compare_skim_with_table(chunk_skimmer *skimmer, creak_bytes footer, size_t start) {
    cursor parsed_to = cursor_over((creak_bytes){footer.data + start, footer.size - start});
    cursor skimmed_to = parsed_to;
    column_chunk parsed;
    chunk_outline outline;
    thrift_fault problem;
    bool skimmed = skim_column_chunk(skimmer, &skimmed_to, &outline, &problem);
    if (thrift_parse(&layout_column_chunk, &parsed_to, &parsed, &problem))
        REQUIRE(skimmed && skimmed_to.at == parsed_to.at && outline_describes(&outline, &parsed));
}

/* The footer gets a file around it, with room for the chunks of any seed. `size` is where a ColumnChunk may start. */
void fuzz_footer(knobs with, creak_bytes footer, int32_t encoding) {
    (void)encoding;
    chunk_skimmer skimmer = {0};
    /* Often enough for the skimmer to learn the shape, which the other chunks are then compared with. */
    for (int i = 0; i < MISSES_PER_LESSON; i++)
        compare_skim_with_table(&skimmer, footer, MIN(with.size, footer.size));
    static const uint8_t front[FILLER_SIZE] = "PAR1";
    text file = {0};
    text_add_bytes(&file, front, sizeof front);
    text_add_bytes(&file, footer.data, footer.size);
    text_add_bytes(&file, &(uint32_t){footer.size}, sizeof(uint32_t));
    text_add(&file, "PAR1");
    creak_scan *scan = scan_of(bytes_in(&file), with.mode);
    creak_file *open = opened(scan);
    for (int64_t i = 0; open && i < open->metadata->chunk_count; i++)
        compare_skim_with_table(&skimmer, footer, open->metadata->chunks[i].footer_offset);
    if (open) {
        inspect(scan, false);
        creak_scan_select_row_group(scan, 0);
        export_batches(scan);
    }
    creak_file_free(open);
    creak_scan_free(scan);
    free(file.data);
}

const char *const filtered_files[FILTERED_FILE_COUNT] = {
    "testdata/sound/boards-indexed.parquet", "testdata/sound/logical-plain.parquet",
    "testdata/sound/physical-dictionary.parquet", "testdata/sound/nested-indexed.parquet"};

/* On a sound file, pruning changes nothing. `kind` chooses the file. */
void fuzz_filter(knobs with, creak_bytes expression, int32_t encoding) {
    (void)encoding;
    char *terminated = strndup((const char *)expression.data, expression.size);
    REQUIRE(terminated);
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_path(scan, filtered_files[with.kind % FILTERED_FILE_COUNT]);
    creak_scan_where(scan, terminated);
    free(terminated);
    require_well_formed(creak_scan_error(scan));
    if (!creak_scan_error(scan)) {
        outcome pruned = print_rows(scan);
        creak_scan_set(scan, CREAK_PRUNING, 0);
        outcome complete = print_rows(scan);
        REQUIRE(pruned.reason == complete.reason);
        require_agreement(pruned, complete);
    }
    creak_scan_free(scan);
}
