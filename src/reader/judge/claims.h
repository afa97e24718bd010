/* Comparing what page headers, statistics and a column index claim with the values that they describe. */
#ifndef CREAK_READER_JUDGE_CLAIMS_H
#define CREAK_READER_JUDGE_CLAIMS_H

#include "file/page/header.h"
#include "file/page_index.h"
#include "file/writer.h"
#include "format/statistics/summary.h"

/* What must have changed, if a false claim is to be put down to damage. */
typedef enum blame {
    BLAMES_NOTHING,  /* no values could make the claim true, or a known bug of the writer explains it */
    BLAMES_OUTLIERS, /* the values that lie outside a bound */
    BLAMES_VALUES,   /* any of them */
    BLAMES_LEVELS,
} blame;

/* A claim that is false. A zeroed one is none. */
typedef struct objection {
    creak_error *error;
    blame blame;
} objection;

/* Gives the one that blames more, or else the first, and frees the other. So a known bug hides no damage. */
objection graver_objection(objection first, objection second);

/* Breaches of the specification that make no claim false. */
typedef enum claim_oddity {
    ODD_BOUND_WIDTH,
    ODD_BOUND_NAN,
    ODD_BOUND_TEXT,
    ODD_BOUND_UNUSED,
    ODD_UNMARKED_NULL_PAGE,
    CLAIM_ODDITIES,
} claim_oddity;

/* A page or chunk, and what was found in it. */
typedef struct checked_part {
    const chunk *chunk;
    claim_scope scope;
    place where;
    const summary *found;
    const leaf *column;
    bounds_rules rules;
    bool is_total_order;   /* of floats, in which -0 is below +0 */
    const char *stated_in; /* such as "the column index" */
    bool has_dictionary;
    bool is_partial; /* some pages are missing from `found`, so it can only show that a bound excludes a value */
    void (*note_oddity)(void *listener, claim_oddity kind, const leaf *column, creak_error *warning); /* may be NULL */
    void *listener;
} checked_part;

/* Bounds count without `column_orders` too, since common readers use them then. */
checked_part claims_of_chunk(const chunk *in, const summary *found);
checked_part claims_of_page(const checked_part *whole, const page *decoded, const summary *found);

/* Compares as the column's ColumnOrder does. */
int bound_compare(const checked_part *checked, creak_bytes a, creak_bytes b);

/* Each gives the gravest objection. The first three look at levels alone, and the histogram's is none unless it blames
 * them. */
objection claims_check_header_nulls(const checked_part *checked, const page *decoded);
objection claims_check_nulls(const checked_part *checked, const statistics *claimed);
objection claims_check_histogram(const checked_part *checked);
objection claims_check_values(const checked_part *checked, const statistics *claimed);
objection claims_check_entry(const checked_part *checked, const page_summary *claimed);

/* Whether the chunk's bounds could be true, and exclude something from `least` to `greatest`. */
bool chunk_bounds_exclude(const checked_part *checked, creak_bytes least, creak_bytes greatest);
/* How many of an entry's two bounds are the extremes of `found`, or those cut short. */
int entry_ends_met(const checked_part *checked, const summary *found, const page_summary *claimed);

/* Appends a stored value to the text of `error`, which it consumes. A long one is cut. */
creak_error *error_with_value(creak_error *error, const leaf *column, creak_bytes value);

#endif
