/* A program that follows the user docs, and so must keep working. */
#define _POSIX_C_SOURCE 200809L // NOLINT
#include <creak/creak.h>
#include <creak/remote.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TRIPS "testdata/sound/trips.parquet"
#define FLIPPED "testdata/corrupt/flipped-bit.parquet"
#define EXPECT(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))

static char folder[] = "/tmp/creak-client-XXXXXX", path[64];
static unsigned char trips[8192];
static size_t trips_size;

static void fail(const char *condition, int line) {
    fprintf(stderr, "client_1_1.c:%d: %s\n", line, condition);
    exit(1);
}

static bool has_reason(const creak_error *error, const char *reason) {
    return error && strcmp(creak_reason_name(creak_error_reason(error)), reason) == 0;
}

static void expect_reason(creak_error *error, const char *reason) {
    EXPECT(has_reason(error, reason));
    creak_error_free(error);
}

static creak_scan *scan_of(const char *source) {
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_path(scan, source);
    return scan;
}

/* Frees the scan. */
static int64_t count(creak_scan *scan) {
    creak_report *report = creak_scan_count(scan);
    int64_t rows = creak_report_error(report, 0) ? -1 : creak_report_rows(report);
    creak_report_free(report);
    creak_scan_free(scan);
    return rows;
}

static bool append(void *text, creak_bytes lines) {
    strncat(text, (const char *)lines.data, lines.size < 100 ? lines.size : 100);
    return true;
}

static void print_a_data_set(void) {
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_memory(scan, "run=0/day=1/a", trips, trips_size);
    creak_scan_add_memory(scan, "run=0/day=2/b", trips, trips_size);
    creak_scan_set(scan, CREAK_HIVE, 1);
    creak_scan_set(scan, CREAK_UNION, 1);
    creak_scan_set(scan, CREAK_TAIL, 1);
    creak_scan_set_hive_base(scan, "run=0");
    creak_scan_set_file_column(scan, "file");
    creak_scan_set_row_column(scan, "row");
    const char *const excluded[] = {"fare", "year", "started", "stops"};
    for (int i = 0; i < 4; i++)
        creak_scan_exclude_column(scan, excluded[i]);
    creak_scan_where(scan, "day = 2 AND id < 3 AND category LIKE 'f%'");
    char text[256] = "";
    creak_rows *rows = creak_rows_open(scan);
    EXPECT(creak_rows_print(rows, CREAK_PRINT_CSV, ';', "NA", append, text) == 0 && !creak_rows_close(rows));
    EXPECT(strcmp(text, "id;category;day;file;row\r\n2;ferry;2;run=0/day=2/b;1\r\n") == 0);
    creak_scan_free(scan);
}

static void choose_files(void) {
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_include_files(scan, "*.parquet");
    creak_scan_exclude_files(scan, "old*");
    const char *const names[] = {"a.parquet", "old.parquet", "README", "_SUCCESS"};
    bool chosen[4];
    creak_scan_choose_files(scan, "lake", names, 4, chosen);
    EXPECT(chosen[0] && !chosen[1] && !chosen[2] && !chosen[3]);
    EXPECT(creak_scan_skipped(scan, CREAK_SKIPPED_HIDDEN) == 1);
    creak_scan_add_path(scan, "testdata/sound/trip?.parquet");
    EXPECT(count(scan) == 60);
}

static void mend_a_bit(void) {
    creak_scan *scan = scan_of(FLIPPED);
    creak_report *report;
    EXPECT(!creak_repair(scan, path, 0, NULL, NULL, &report));
    EXPECT(creak_report_rows(report) == 60 && strcmp(creak_report_output(report), path) == 0);
    EXPECT(has_reason(creak_report_mended(report, 0), "crc-mismatch") && !creak_report_error(report, 0));
    creak_report_free(report);
    expect_reason(creak_repair(scan, path, 0, NULL, NULL, &report), "output-refused");
    creak_scan_free(scan);
}

static void recover_a_cut_file(void) {
    creak_scan *sound = scan_of(TRIPS), *scan = creak_scan_new(NULL);
    creak_file *file;
    EXPECT(!creak_file_open(sound, 0, &file));
    creak_scan_add_memory(scan, "cut", trips, 2700);
    creak_scan_set_schema_from(scan, file);
    creak_scan_set(scan, CREAK_ROW_GROUP_ROWS, 20);
    creak_report *report;
    int64_t first_row, rows;
    EXPECT(!creak_repair(scan, path, CREAK_REPAIR_FORCE, NULL, NULL, &report));
    EXPECT(creak_report_lost_range(report, 0, &first_row, &rows) && first_row == 40);
    EXPECT(count(scan_of(path)) == 40);
    creak_report_free(report);
    creak_file_free(file);
    creak_scan_free(scan);
    creak_scan_free(sound);
}

static void write_a_file(void) {
    creak_output *output;
    expect_reason(creak_output_open(path, CREAK_REPLACE_TEXT, &output), "output-refused");
    EXPECT(!creak_output_open(path, CREAK_REPLACE_ANY, &output) && !creak_output_protect(output, TRIPS));
    EXPECT(!creak_output_write(output, trips, trips_size) && !creak_output_commit(output));
    EXPECT(count(scan_of(path)) == 60);
}

static int32_t verdict_under(const char *baseline) {
    creak_scan *scan = scan_of(path);
    creak_audit *audit = creak_audit_open(scan);
    creak_audit_require_same_schema(audit);
    creak_audit_save_baseline(audit, baseline);
    creak_report *report = creak_audit_next(audit);
    int32_t verdict = creak_report_verdict(report);
    creak_report_free(report);
    EXPECT(!creak_audit_next(audit) && !creak_audit_close(audit));
    creak_scan_free(scan);
    return verdict;
}

static void keep_a_baseline(void) {
    char baseline[80];
    snprintf(baseline, sizeof baseline, "%s/baseline", folder);
    EXPECT(verdict_under(baseline) == CREAK_VERDICT_OK);
    FILE *file = fopen(path, "r+b");
    EXPECT(file && fseek(file, 1666, SEEK_SET) == 0 && fputc(~trips[1666], file) != EOF && fclose(file) == 0);
    EXPECT(strcmp(creak_verdict_name(verdict_under(baseline)), "damaged") == 0);

    creak_scan *scan = scan_of(path);
    creak_scan_set_baseline(scan, baseline);
    creak_rows *rows = creak_rows_open(scan);
    while (creak_rows_next(rows))
        continue;
    expect_reason(creak_rows_close(rows), "baseline-mismatch");
    creak_scan_free(scan);
    EXPECT(remove(baseline) == 0);
}

static void read_with_keys(void) {
    creak_keys *keys;
    EXPECT(!creak_keys_new(&keys) && !creak_keys_add_file(keys, "testdata/encrypted/keys"));
    creak_scan *scan = scan_of("testdata/encrypted/page-changed-flat.parquet");
    creak_scan_set_keys(scan, keys);
    creak_keys_free(keys);
    creak_batches *batches = creak_batches_open(scan);
    while (creak_batches_next(batches))
        continue;
    creak_error *error = creak_batches_close(batches);
    EXPECT(creak_error_advice(error) && !creak_error_writer_bug(error) && creak_error_row(error) == CREAK_UNKNOWN);
    expect_reason(error, "authentication-failed");
    creak_scan_free(scan);
}

static void interrupt(void) {
    volatile int flag = 1;
    creak_scan *scan = scan_of(TRIPS);
    creak_scan_set_interrupt(scan, &flag);
    expect_reason(creak_rows_close(creak_rows_open(scan)), "interrupted");
    creak_scan_free(scan);

    creak_remote *remote;
    EXPECT(!creak_remote_new(&remote) && !creak_remote_set(remote, CREAK_REMOTE_MAX_REQUESTS, 4));
    creak_remote_interrupt(remote, true);
    creak_remote_free(remote);
}

int main(void) {
    FILE *file = fopen(TRIPS, "rb");
    EXPECT(file && (trips_size = fread(trips, 1, sizeof trips, file)) > 0 && fclose(file) == 0 && mkdtemp(folder));
    snprintf(path, sizeof path, "%s/out.parquet", folder);
    print_a_data_set();
    choose_files();
    mend_a_bit();
    recover_a_cut_file();
    write_a_file();
    keep_a_baseline();
    read_with_keys();
    interrupt();
    return remove(path) || rmdir(folder);
}
