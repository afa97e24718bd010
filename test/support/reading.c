#include "support/reading.h"

#include "support/expect.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void render_stream(FILE *out, struct ArrowArrayStream *stream, route only) {
    struct ArrowSchema schema;
    if (stream->get_schema(stream, &schema) != 0)
        return;
    struct ArrowArray batch;
    while (stream->get_next(stream, &batch) == 0 && batch.release) {
        render_rows(out, &schema, &batch, only);
        batch.release(&batch);
    }
    schema.release(&schema);
}

reading read_scan_along(const creak_scan *scan, route only) {
    reading done = {0};
    size_t size;
    FILE *out = open_memstream(&done.rows, &size);
    assert_non_null(out);
    struct ArrowArrayStream stream;
    creak_stream *handle;
    done.error = creak_stream_open(scan, &stream, &handle);
    if (!done.error) {
        render_stream(out, &stream, only);
        done.error = creak_stream_copy_error(handle);
        done.report = creak_stream_report(handle);
        stream.release(&stream);
        creak_stream_free(handle);
    }
    assert_int_equal(fclose(out), 0);
    return done;
}

reading read_scan(const creak_scan *scan) {
    return read_scan_along(scan, (route){0});
}

reading audit_scan(const creak_scan *scan) {
    creak_audit *audit = creak_audit_open(scan);
    reading done = {.report = creak_audit_next(audit)};
    done.error = creak_audit_close(audit);
    if (!done.error)
        done.error = creak_error_copy(creak_report_error(done.report, 0));
    return done;
}

void reading_clear(reading *done) {
    free(done->rows);
    creak_error_free(done->error);
    creak_report_free(done->report);
    *done = (reading){0};
}

const creak_error *reading_error(const reading *done, int64_t index) {
    return done->report ? creak_report_error(done->report, index) : index == 0 ? done->error : NULL;
}

creak_error *error_of_scan(creak_scan *scan) {
    reading done = read_scan(scan);
    creak_error *error = creak_error_copy(done.error);
    reading_clear(&done);
    creak_scan_free(scan);
    return error;
}

void expect_rows(creak_scan *scan, const char *rows) {
    reading done = read_scan(scan);
    expect_ok(creak_error_copy(done.error));
    assert_string_equal(done.rows, rows);
    reading_clear(&done);
    creak_scan_free(scan);
}

creak_error *fixture_keys(creak_keys **out) {
    creak_error *error = creak_keys_new(out);
    /* The manifests' tests run inside testdata/. */
    return error ? error
                 : creak_keys_add_file(*out,
                                       access("testdata", F_OK) == 0 ? "testdata/encrypted/keys" : "encrypted/keys");
}

creak_scan *scan_of_path(creak_context *context, const char *path) {
    creak_scan *scan = creak_scan_new(context);
    creak_scan_add_path(scan, path);
    creak_keys *keys = NULL;
    if (strstr(path, "encrypted/"))
        expect_ok(fixture_keys(&keys));
    creak_scan_set_keys(scan, keys);
    creak_keys_free(keys);
    return scan;
}

creak_scan *scan_with_option(const char *path, int32_t option, int64_t value) {
    creak_scan *scan = scan_of_path(NULL, path);
    creak_scan_set(scan, option, value);
    return scan;
}

creak_scan *salvaging_stored_values(creak_scan *scan) {
    creak_scan_set(scan, CREAK_SALVAGE, 1);
    creak_scan_set(scan, CREAK_CALENDAR, CREAK_CALENDAR_STORED);
    creak_scan_set(scan, CREAK_INT96_MICROS, 1);
    return scan;
}

char *file_contents(const char *path, size_t *size) {
    FILE *in = fopen(path, "rb");
    if (!in)
        fail_msg("Cannot open %s", path);
    assert_int_equal(fseek(in, 0, SEEK_END), 0);
    size_t length = (size_t)ftell(in);
    rewind(in);
    char *bytes = calloc(length + 1, 1);
    assert_non_null(bytes);
    assert_int_equal(fread(bytes, 1, length, in), length);
    assert_int_equal(fclose(in), 0);
    if (size)
        *size = length;
    return bytes;
}

const char *line_start(const char *text, int64_t line) {
    for (; line > 0 && *text; line--)
        text = strchr(text, '\n') + 1;
    return text;
}
