/* Comparing what statistics and a column index claim with the values that they describe. */
#ifndef CREAK_VERIFY_CLAIMS_H
#define CREAK_VERIFY_CLAIMS_H

#include "file/writer.h"
#include "format/statistics/summary.h"
#include "verify/collector.h"

/* A page or chunk, and what was found in it. */
typedef struct checked_part {
    finding_collector *collector; /* takes the warnings */
    const chunk *chunk;
    claim_scope scope;
    const leaf *column;
    const bounds_rules *rules;
    bool is_total_order; /* of floats, in which -0 is below +0 */
    place where;
    const char *source; /* of the claims, as it reads after "in" */
    const summary *found;
    bool has_dictionary;
    bool is_partial; /* some pages are missing from `found`, so it can only show that a bound excludes a value */
} checked_part;

/* As bounds_rules_of, but bounds count without `column_orders` too, since common readers use them then. */
bounds_rules audit_rules_of(const leaf *column);

/* Compares as the column's ColumnOrder does. */
int bound_compare(const checked_part *checked, creak_bytes a, creak_bytes b);

/* Of two findings, either of which may be NULL, gives the first that no writer's bug explains, or else the first, and
 * frees the other. So a known bug hides no damage. */
creak_error *worse_finding(creak_error *first, creak_error *second);

/* Each gives the worst claim that is false, or NULL. Counts that are not claimed are CREAK_UNKNOWN. */
creak_error *claims_check_statistics(const checked_part *checked, const statistics *claimed);
creak_error *claims_check_bounds(const checked_part *checked, bounds claimed, bool min_is_exact, bool max_is_exact);
creak_error *claims_check_counts(const checked_part *checked, int64_t nulls, int64_t nans);

/* Warns of wrong level histograms, which it takes off the front of the lists. An empty list claims nothing. */
void claims_check_histograms(const checked_part *checked, thrift_list *repetition, thrift_list *definition);

/* Appends a stored value to the text of `error`, which it consumes. A long one is cut. */
creak_error *error_with_value(creak_error *error, const leaf *column, creak_bytes value);

#endif
