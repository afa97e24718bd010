/* Short ways to open a reader and to check what it gives. */
#ifndef CREAK_TEST_EXPORT_ROWS_OPENING_H
#define CREAK_TEST_EXPORT_ROWS_OPENING_H

#include "support/expect.h"

#include <creak/creak.h>
#include <stdio.h>
#include <string.h>

#define LITERAL(text) ((creak_bytes){(const uint8_t *)(text), sizeof(text) - 1})

#define expect_bytes(found, literal)                              \
    do {                                                          \
        creak_bytes bytes_ = (found);                             \
        assert_int_equal(bytes_.size, sizeof(literal) - 1);       \
        assert_memory_equal(bytes_.data, (literal), bytes_.size); \
    } while (0)

#define expect_text(found, expected) assert_string_equal((const char *)(found).data, expected)

/* `name` is under testdata/, without its ending. */
static inline creak_scan *scan_of_fixture(const char *name) {
    char path[100];
    snprintf(path, sizeof path, "testdata/%s.parquet", name);
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_path(scan, path);
    return scan;
}

/* Consumes the scan. */
static inline creak_rows *rows_of_scan(creak_scan *scan) {
    creak_rows *rows = creak_rows_open(scan);
    creak_scan_free(scan);
    return rows;
}

static inline creak_rows *rows_with(const char *name, int32_t option, int64_t value) {
    creak_scan *scan = scan_of_fixture(name);
    creak_scan_set(scan, option, value);
    return rows_of_scan(scan);
}

static inline creak_rows *first_row_of(const char *name) {
    creak_rows *rows = rows_of_scan(scan_of_fixture(name));
    assert_true(creak_rows_next(rows));
    return rows;
}

/* Asserts the rest of the rows, which `expected` lists up to a NULL, and closes the reader. */
static inline void expect_json_rows(creak_rows *rows, const char *const *expected) {
    for (; *expected; expected++) {
        assert_true(creak_rows_next(rows));
        expect_text(creak_rows_json(rows, CREAK_WHOLE_ROW), *expected);
    }
    assert_false(creak_rows_next(rows));
    expect_ok(creak_rows_close(rows));
}

#endif
