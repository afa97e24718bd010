/* Values and rows as text, JSON and CSV. These are pure functions of their arguments, so threads can share a batch. */
#ifndef CREAK_EXPORT_ROWS_FORMAT_H
#define CREAK_EXPORT_ROWS_FORMAT_H

#include "reader/variant/tree.h"

/* Where one thread's text goes. */
typedef struct printer {
    text *out;
    variant_tree *variants; /* holds those of the row */
    size_t most;            /* printing stops soon after `out` passes this length */
    bool keeps_zeros;       /* see `scalar` */
} printer;

void format_json(const printer *to, const creak_field *field, const array *values, int64_t slot);
/* A member's name as a JSON key, with its colon. */
void format_key(text *out, const creak_field *member);
/* The children of `group` as a JSON object. */
void format_members(const printer *to, const creak_field *group, const array *columns, int64_t slot);
/* A null is nothing, a flat value has no quotes, and a nested one is its JSON. */
void format_text(const printer *to, const creak_field *field, const array *values, int64_t slot);

/* How the rows of one read are printed. Set the first four members, and zero the rest. */
typedef struct line_format {
    const creak_field *schema;
    uint32_t style; /* CREAK_PRINT_ flags */
    char delimiter;
    creak_bytes null_text;

    text keys;        /* JSON: what comes before each column's value, end to end */
    size_t *key_ends; /* of each in `keys` */
    bool is_plain;    /* CSV: no number, date or hex text can need quotes */
} line_format;

/* False without memory. */
bool line_format_prepare(line_format *format);
void line_format_clear(line_format *format);

/* Both add one line, and return how many of its fields a spreadsheet would run as formulas. */
int64_t format_csv_header(const printer *to, const line_format *format);
int64_t format_line(const printer *to, const line_format *format, const array *columns, int64_t slot);

#endif
