/* The columns that a read delivers and filters on, and the leaves of the scan's schema that they need. */
#ifndef CREAK_READER_PROJECTION_H
#define CREAK_READER_PROJECTION_H

#include "errors/report.h"
#include "reader/scan_schema.h"

typedef struct projection {
    const scan_schema *schema;
    const bound_filter *filter;          /* may be NULL */
    creak_field columns, filter_columns; /* roots; their fields keep the scan's leaf numbers and levels */
    creak_field *fields;                 /* all that lie beneath the two */
    int32_t *links;                      /* for each of them, its place in the chains of its leaves */
    size_t field_count;
    bool *is_excluded;     /* for each node of the scan's schema; NULL if none is */
    bool *is_delivered;    /* for each node: the output has it, with all its members but those that are excluded */
    bool *is_needed;       /* for each leaf */
    LIST(int32_t) leaves;  /* those that are needed, in order */
    error_list unreadable; /* why each column is left out that an audit cannot read */
} projection;

/* The projection borrows from its arguments, and is cleared by the caller after a failure too. */
creak_error *projection_build(const scan_schema *columns, const bound_filter *filter, projection *out);
void projection_clear(projection *wanted);

#endif
