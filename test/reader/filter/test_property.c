/* Random filters give the same rows with pruning, without it, and by SQL's truth tables on values from the getters. */
#include "support/expect.h"
#include "support/filtering.h"
#include "support/reading.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 120, MOST_COLUMNS = 32, FILTERS = 400 };

/* Ordered so that AND is the least, and OR the greatest. */
enum { NO, UNKNOWN, YES };

/* Values are ordered by `number`, and then by `bytes`. */
typedef struct cell {
    bool is_null;
    long double number;
    uint8_t bytes[32];
    size_t size;
    char literal[96];
} cell;

typedef struct table {
    char path[64];
    int columns;
    char names[MOST_COLUMNS][16];
    cell cells[MOST_COLUMNS][ROWS];
    unsigned short seed[3];
} table;

static void keep_bytes(cell *into, creak_bytes bytes) {
    memcpy(into->bytes, bytes.data, bytes.size);
    into->size = bytes.size;
}

static void read_order(creak_rows *rows, int column, int32_t type, cell *into) {
    int32_t nanos = 0;
    if (type == CREAK_TYPE_DECIMAL) {
        creak_bytes unscaled = creak_rows_decimal(rows, column);
        for (; into->size < unscaled.size; into->size++)
            into->bytes[into->size] = unscaled.data[unscaled.size - 1 - into->size] ^ (into->size ? 0 : 0x80);
    } else if (type == CREAK_TYPE_TIME || type == CREAK_TYPE_TIMESTAMP) {
        into->number = (type == CREAK_TYPE_TIME ? creak_rows_time : creak_rows_timestamp)(rows, column, &nanos) * 1e9L;
        into->number += nanos;
    } else if (type >= CREAK_TYPE_STRING) {
        keep_bytes(into, (type == CREAK_TYPE_UUID ? creak_rows_uuid : creak_rows_bytes)(rows, column));
    } else if (type >= CREAK_TYPE_FLOAT16) {
        into->number = type == CREAK_TYPE_DATE ? creak_rows_date(rows, column) : creak_rows_f64(rows, column);
    } else if (type == CREAK_TYPE_UINT64) {
        into->number = creak_rows_u64(rows, column);
    } else {
        into->number = type == CREAK_TYPE_BOOLEAN ? creak_rows_bool(rows, column) : creak_rows_i64(rows, column);
    }
}

static void read_cell(creak_rows *rows, int column, cell *into) {
    *into = (cell){.is_null = creak_rows_is_null(rows, column)};
    if (into->is_null)
        return;
    int32_t type = creak_field_type(creak_field_child(creak_rows_schema(rows), column));
    read_order(rows, column, type, into);
    if (type < CREAK_TYPE_STRING || type == CREAK_TYPE_UUID) {
        const char *quote = type >= CREAK_TYPE_DATE ? "'" : "";
        snprintf(into->literal, sizeof into->literal, "%s%s%s", quote, creak_rows_text(rows, column).data, quote);
        return;
    }
    char digits[2 * sizeof into->bytes + 1] = "";
    for (size_t i = 0; i < into->size; i++)
        snprintf(digits + 2 * i, 3, "%02x", into->bytes[i]);
    snprintf(into->literal, sizeof into->literal, "X'%s'", digits);
}

static void read_table(table *into) {
    creak_scan *scan = scan_of_path(NULL, into->path);
    creak_rows *rows = creak_rows_open(scan);
    for (const creak_field *field; (field = creak_field_child(creak_rows_schema(rows), into->columns));) {
        const creak_field *inner = creak_field_child(field, 0);
        snprintf(into->names[into->columns], sizeof *into->names, "%s", creak_field_path(inner ? inner : field));
        creak_scan_select(scan, into->names[into->columns++]);
    }
    expect_ok(creak_rows_close(rows));
    rows = creak_rows_open(scan);
    for (int row = 0; creak_rows_next(rows); row++) {
        for (int column = 0; column < into->columns; column++)
            read_cell(rows, column, &into->cells[column][row]);
    }
    expect_ok(creak_rows_close(rows));
    creak_scan_free(scan);
}

static int pick(table *this_table, int choices) {
    return (int)(nrand48(this_table->seed) % choices);
}

static int truth_of(const cell *a, int comparison, const cell *b) {
    if (a->is_null || b->is_null)
        return UNKNOWN;
    int by_bytes = memcmp(a->bytes, b->bytes, sizeof a->bytes);
    by_bytes = by_bytes ? by_bytes : (int)a->size - (int)b->size;
    bool less = a->number < b->number || by_bytes<0, greater = a->number> b->number || by_bytes > 0;
    bool equal = (a->number == b->number || (isnan(a->number) && isnan(b->number))) && by_bytes == 0;
    const bool results[] = {equal, !equal, less, less || equal, greater, greater || equal};
    return results[comparison] ? YES : NO;
}

static void make_test(table *this_table, int column, text *out, int *truths) {
    static const char *const comparisons[] = {"=", "!=", "<", "<=", ">", ">=", "IN (", "IS NULL"};
    enum { IN = 6, IS_NULL };
    const cell *cells = this_table->cells[column];
    int comparison = pick(this_table, 8);
    text_format(out, "%s %s", this_table->names[column], comparisons[comparison]);
    for (int row = 0; row < ROWS; row++)
        truths[row] = comparison == IS_NULL && cells[row].is_null ? YES : NO;
    for (int left = comparison == IN ? 1 + pick(this_table, 4) : comparison != IS_NULL; left-- > 0;) {
        const cell *value = &cells[pick(this_table, ROWS)];
        while (value->is_null)
            value = &cells[pick(this_table, ROWS)];
        text_format(out, " %s%s", value->literal, left ? "," : comparison == IN ? ")" : "");
        for (int row = 0; row < ROWS; row++)
            truths[row] = MAX(truths[row], truth_of(&cells[row], comparison == IN ? 0 : comparison, value));
    }
}

/* Neighbours often share a column, so that their tests are merged. */
static void make_filter(table *this_table, int depth, int column, text *out, int *truths) {
    enum { NOT, AND, OR };
    int kind = depth ? pick(this_table, 4) : OR + 1;
    if (kind > OR) {
        make_test(this_table, pick(this_table, 2) ? column : pick(this_table, this_table->columns), out, truths);
        return;
    }
    int others[ROWS] = {0};
    text_add(out, kind == NOT ? "NOT (" : "(");
    make_filter(this_table, depth - 1, column, out, truths);
    if (kind != NOT) {
        text_add(out, kind == AND ? " AND " : " OR ");
        make_filter(this_table, depth - 1, column, out, others);
    }
    text_add(out, ")");
    for (int row = 0; row < ROWS; row++)
        truths[row] = kind == NOT   ? YES - truths[row]
                      : kind == AND ? MIN(truths[row], others[row])
                                    : MAX(truths[row], others[row]);
}

static int64_t expect_kept(table *this_table, const char *filter, bool pruning, const char *rows) {
    creak_scan *scan = scan_of_path(NULL, this_table->path);
    creak_scan_select(scan, "row");
    creak_scan_where(scan, filter);
    creak_scan_set(scan, CREAK_PRUNING, pruning);
    creak_scan_set(scan, CREAK_STRINGS, pick(this_table, 3));
    creak_scan_set(scan, CREAK_BATCH_ROWS, 1 + pick(this_table, 130));
    kept found = read_kept(scan);
    expect_ok(found.error);
    if (strcmp(found.values, rows) != 0)
        fail_msg("%s, pruning %d: %s\nkept %s\n not %s", this_table->path, pruning, filter, found.values, rows);
    return found.rows_pruned;
}

static void filters_agree(void **state) {
    const char *seed = getenv("CREAK_TEST_SEED");
    table *this_table = test_calloc(1, sizeof *this_table);
    this_table->seed[1] = seed ? (unsigned short)strtoul(seed, NULL, 10) : 1;
    snprintf(this_table->path, sizeof this_table->path, "testdata/filters/%s.parquet", (const char *)*state);
    read_table(this_table);
    int filters_that_pruned = 0;
    for (int i = 0; i < FILTERS; i++) {
        text filter = {0}, rows = {0};
        int truths[ROWS];
        make_filter(this_table, pick(this_table, 4), pick(this_table, this_table->columns), &filter, truths);
        text_add(&rows, "|");
        for (int row = 0; row < ROWS; row++) {
            if (truths[row] == YES)
                text_format(&rows, "%d|", row);
        }
        assert_int_equal(expect_kept(this_table, filter.data, false, rows.data), 0);
        filters_that_pruned += expect_kept(this_table, filter.data, true, rows.data) > 0;
        free(filter.data);
        free(rows.data);
    }
    test_free(this_table);
    assert_in_range(filters_that_pruned, FILTERS / 20, FILTERS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(filters_agree, "pyarrow"),
        cmocka_unit_test_prestate(filters_agree, "duckdb"),
        cmocka_unit_test_prestate(filters_agree, "polars"),
        cmocka_unit_test_prestate(filters_agree, "int96"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
