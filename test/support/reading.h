/* Whole reads and audits through the public API, with everything that came of them. */
#ifndef CREAK_TEST_READING_H
#define CREAK_TEST_READING_H

#include "support/render.h"

#include <creak/creak.h>

typedef struct reading {
    char *rows;           /* a line each; NULL in an audit */
    creak_error *error;   /* the first */
    creak_report *report; /* NULL if the reader did not open */
} reading;

/* Through the Arrow stream. */
reading read_scan(const creak_scan *scan);
reading read_scan_along(const creak_scan *scan, route only);
/* Of the scan's first file. */
reading audit_scan(const creak_scan *scan);
void reading_clear(reading *done);

/* The errors of the report, or else the one that prevented a report; NULL past the last. */
const creak_error *reading_error(const reading *done, int64_t index);

/* Each frees the scan. The first gives the read's first error; the second asserts that there is none, and the rows. */
creak_error *error_of_scan(creak_scan *scan);
void expect_rows(creak_scan *scan, const char *rows);

/* The keys of testdata/encrypted/. `*out` is to be freed also after a failure. */
creak_error *fixture_keys(creak_keys **out);

/* `context` may be NULL. A path in a folder named "encrypted" gets those keys. */
creak_scan *scan_of_path(creak_context *context, const char *path);
/* The same on the calling thread, with one option set. */
creak_scan *scan_with_option(const char *path, int32_t option, int64_t value);

/* Makes the scan refuse no timestamp that an audit accepts, and returns it. */
creak_scan *salvaging_stored_values(creak_scan *scan);

/* A whole file, with a NUL after it. The caller frees it. `size` may be NULL. */
char *file_contents(const char *path, size_t *size);

/* The start of a line, counted from 0, or the end of the text. */
const char *line_start(const char *text, int64_t line);

#endif
