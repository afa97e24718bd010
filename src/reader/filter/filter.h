/* What a reader needs of a filter: its columns, the rows that may match, and the rows that do. */
#ifndef CREAK_READER_FILTER_FILTER_H
#define CREAK_READER_FILTER_FILTER_H

#include "base/ranges.h"
#include "file/byte_ranges.h"
#include "reader/arrays/array.h"

/* An immutable, counted predicate that names its columns. */
typedef struct creak_filter creak_filter;

/* Both accept NULL. */
creak_filter *filter_retain(const creak_filter *filter);
void filter_release(creak_filter *filter);

/* A predicate whose columns and literals are resolved against a scan's schema, from which it borrows. */
typedef struct bound_filter bound_filter;

creak_error *filter_bind(const creak_filter *filter, const schema *against, const options *with, const char *file,
                         bound_filter **out);
/* The same, with each test of a column that the schema lacks taken as true. The result is false only for rows that the
 * whole predicate rejects, whatever those columns hold. */
creak_error *filter_bind_known(const creak_filter *filter, const schema *known, const options *with,
                               bound_filter **out);
void bound_filter_free(bound_filter *filter);

/* The distinct fields that it reads, none of them inside a list or map; NULL past the last. */
const creak_field *bound_filter_column(const bound_filter *filter, int32_t index);

/* What one file has for each of the filter's columns. */
typedef struct filter_binding {
    int32_t count;
    int32_t *leaves;  /* the leaf whose statistics apply to it, or -1 */
    array *constants; /* its one value throughout the file, or an empty array */
} filter_binding;

/* Adds to `out`, which is empty, the rows of a row group that statistics, Bloom filters and the page index do not rule
 * out. Metadata that is damaged rules nothing out, so this
 * fails only with CREAK_IO. */
creak_error *filter_prune(const bound_filter *filter, const creak_file *file, int64_t group,
                          const filter_binding *binding, row_ranges *out);

/* What filter_prune will read. */
typedef struct filter_needs {
    byte_ranges ranges;
    bool may_read;          /* the headers of Bloom filters whose size the footer does not give */
    bool lacks_bloom_sizes; /* there were such headers, and they were not read */
} filter_needs;

/* Adds to `needs` for one row group, and returns whether pages of it may be ruled out. It never fails. */
bool filter_foresee(const bound_filter *filter, const creak_file *file, int64_t group, const filter_binding *binding,
                    filter_needs *needs);

struct tested_entries;
/* What one filter has found of dictionaries' entries, so that it tests each once. A zeroed one is empty. */
typedef LIST(struct tested_entries) filter_memo;
void filter_memo_clear(filter_memo *memo);

/* Adds to `out`, which is empty, the rows for which the predicate is true. `columns` has an array of `rows` slots for
 * each of the filter's columns, as selecting it would deliver it or as a dictionary of such values. `memo` may be NULL.
 * False without memory. */
bool filter_evaluate(const bound_filter *filter, filter_memo *memo, const array *columns, int64_t rows,
                     row_ranges *out);

#endif
