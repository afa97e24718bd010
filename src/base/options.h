/* The values of a scan's options, which <creak/scan.h> explains. */
#ifndef CREAK_BASE_OPTIONS_H
#define CREAK_BASE_OPTIONS_H

#include <creak/scan.h>

typedef struct options {
    int64_t checksums, salvage, pruning, skip, limit, batch_rows, strings, strings_as_binary, int96_nanos;
    int64_t max_footer_bytes, max_page_bytes, max_depth, max_memory_bytes, max_findings;
    int64_t hive, ignores_table_log, unites, binary_as_strings, tail, key_values, row_group_rows, trusts_values;
    int64_t int96_micros, calendar, allows_plaintext, infers_schema;
    bool is_audit; /* no caller takes the rows, so values are decoded for a batch only where a check needs them */
    struct baseline *baseline;     /* may be NULL; the scan holds the reference, and only opening a file uses it */
    const volatile int *interrupt; /* may be NULL */
} options;

typedef struct option_rule {
    const char *name;       /* of the C constant */
    const char *limit_name; /* as a hint names it; NULL unless it is a limit */
    size_t offset;
    int64_t least, most, initial;
} option_rule;

options options_default(void);
/* NULL for an unknown option. */
const option_rule *option_rule_of(int32_t option);
int64_t *option_value(options *all, const option_rule *rule);

#endif
