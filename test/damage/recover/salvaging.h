/* Salvaging damaged copies of a sound fixture. */
#ifndef CREAK_TEST_DAMAGE_RECOVER_SALVAGING_H
#define CREAK_TEST_DAMAGE_RECOVER_SALVAGING_H

#include "base/text.h"
#include "file/file.h"
#include "support/expect.h"
#include "support/reading.h"

#include <stdlib.h>

typedef struct sample {
    char *bytes, *rows;
    size_t size, data_end;
    creak_file *file;
} sample;

static inline sample sample_load(const char *path) {
    sample loaded = {0};
    loaded.bytes = file_contents(path, &loaded.size);
    creak_scan *scan = scan_of_path(NULL, path);
    expect_ok(creak_file_open(scan, 0, &loaded.file));
    reading whole = read_scan(scan);
    expect_ok(creak_error_copy(whole.error));
    loaded.rows = strdup(whole.rows);
    reading_clear(&whole);
    creak_scan_free(scan);
    const creak_metadata *metadata = loaded.file->metadata;
    for (int64_t i = 0; i < metadata->chunk_count; i++)
        loaded.data_end = MAX(loaded.data_end, (size_t)(metadata->chunks[i].start + metadata->chunks[i].size));
    return loaded;
}

static inline void sample_clear(sample *loaded) {
    creak_file_free(loaded->file);
    free(loaded->bytes);
    free(loaded->rows);
}

static inline size_t chunk_offset(const sample *loaded, int group, int column) {
    return (size_t)loaded->file->metadata->groups[group].chunks[column].start;
}

/* `sibling` may be NULL. */
static inline creak_scan *salvaging(const void *bytes, size_t size, const sample *sibling) {
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_memory(scan, "cut", bytes, size);
    creak_scan_set(scan, CREAK_SALVAGE, 1);
    if (sibling)
        creak_scan_set_schema_from(scan, sibling->file);
    return scan;
}

/* Frees the scan. */
static inline reading read_and_free(creak_scan *scan) {
    reading done = read_scan(scan);
    creak_scan_free(scan);
    return done;
}

/* The numbers of the rows in `truth`, as ranges such as "0-5 12-17 ", and then the reasons of errors and warnings. */
static inline void expect_outcome(const reading *done, const char *truth, const char *expected) {
    text found = {0};
    text_add(&found, "");
    int64_t number = 0, first = -1;
    for (const char *row = done->rows ? done->rows : ""; *row || first >= 0; number++, truth = line_start(truth, 1)) {
        if (*row && !*truth)
            fail_msg("A wrong row: %s", row);
        bool is_next = *row && strncmp(row, truth, (size_t)(line_start(row, 1) - row)) == 0;
        if (!is_next && first >= 0)
            text_format(&found, "%" PRId64 "-%" PRId64 " ", first, number - 1);
        first = !is_next ? -1 : first < 0 ? number : first;
        row = line_start(row, is_next);
    }
    for (int64_t i = 0; reading_error(done, i); i++)
        text_format(&found, "%s ", creak_reason_name(creak_error_reason(reading_error(done, i))));
    for (int64_t i = 0; creak_report_warning(done->report, i); i++)
        text_format(&found, "%s ", creak_reason_name(creak_error_reason(creak_report_warning(done->report, i))));
    assert_string_equal(found.data, expected);
    free(found.data);
}

/* Frees the scan. */
static inline void expect_salvage(creak_scan *scan, const char *truth, const char *expected) {
    reading done = read_and_free(scan);
    expect_outcome(&done, truth, expected);
    reading_clear(&done);
}

#define GIVE_ONE                                                                                                     \
    "; creak_scan_set_schema takes the columns with their types; creak_scan_set_schema_from takes them from a file " \
    "of "                                                                                                            \
    "the same table; CREAK_INFER_SCHEMA finds them from the pages"

#endif
