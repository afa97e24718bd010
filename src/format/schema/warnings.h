/* What a read says of the schema of the columns that it touches, where their values may not be what was meant. */
#ifndef CREAK_FORMAT_SCHEMA_WARNINGS_H
#define CREAK_FORMAT_SCHEMA_WARNINGS_H

#include "errors/report.h"
#include "format/schema/find.h"

/* Set `finder.root`, to the root of the file's schema, and `file`, and zero the rest. Clear the finder afterwards. */
typedef struct schema_review {
    field_finder finder;
    const char *file;
    const leaf *previous; /* whose groups have been looked at */
} schema_review;

/* Adds warnings on a leaf and the groups above it to the report. False without memory. */
bool schema_warn(schema_review *review, const leaf *column, creak_report *report);

#endif
