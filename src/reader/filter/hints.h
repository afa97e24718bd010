/* Advice on the slips that people often make in a filter. Each function consumes an error, and returns it with a hint
 * added if one fits. */
#ifndef CREAK_READER_FILTER_HINTS_H
#define CREAK_READER_FILTER_HINTS_H

#include "errors/error.h"
#include "reader/filter/token.h"

/* For a syntax error at `found`, which follows `previous`. `is_after_column` says that `previous` started a
 * condition. */
creak_error *hint_for_syntax(creak_error *error, token previous, token found, bool is_after_column);
/* For a text that was refused as a date or timestamp. */
creak_error *hint_for_instant(creak_error *error, creak_bytes text);

#endif
