#include "base/options.h"

#include "base/cursor.h"

#define MIB ((int64_t)1 << 20)
#define RULE(option, member, limit_name, least, most, initial) \
    [(option)-CREAK_CHECKSUMS] = {#option, limit_name, offsetof(options, member), least, most, initial}

static const option_rule rules[] = {
    RULE(CREAK_CHECKSUMS, checksums, NULL, CREAK_CHECKSUMS_VERIFY, CREAK_CHECKSUMS_OFF, CREAK_CHECKSUMS_VERIFY),
    RULE(CREAK_SALVAGE, salvage, NULL, 0, 1, 0),
    RULE(CREAK_PRUNING, pruning, NULL, 0, 1, 1),
    RULE(CREAK_SKIP, skip, NULL, 0, INT64_MAX, 0),
    RULE(CREAK_LIMIT, limit, NULL, 0, INT64_MAX, INT64_MAX),
    RULE(CREAK_BATCH_ROWS, batch_rows, NULL, 1, 1 << 30, 20000),
    RULE(CREAK_STRINGS, strings, NULL, CREAK_STRINGS_OFFSETS, CREAK_STRINGS_DICTIONARY, CREAK_STRINGS_OFFSETS),
    RULE(CREAK_STRINGS_AS_BINARY, strings_as_binary, NULL, 0, 1, 0),
    RULE(CREAK_INT96_NANOS, int96_nanos, NULL, 0, 1, 0),
    RULE(CREAK_MAX_FOOTER_BYTES, max_footer_bytes, "max-footer-bytes", 1, INT64_MAX, 1024 * MIB),
    RULE(CREAK_MAX_PAGE_BYTES, max_page_bytes, "max-page-bytes", 1, 2047 * MIB, 2047 * MIB),
    RULE(CREAK_MAX_DEPTH, max_depth, "max-depth", 1, 255, 200),
    RULE(CREAK_MAX_MEMORY_BYTES, max_memory_bytes, "max-memory-bytes", 1, INT64_MAX, 8192 * MIB),
    RULE(CREAK_MAX_FINDINGS, max_findings, "max-findings", 1, INT64_MAX, 1000),
    RULE(CREAK_HIVE, hive, NULL, CREAK_HIVE_NONE, CREAK_HIVE_BELOW_SOURCE, CREAK_HIVE_BELOW_SOURCE),
    RULE(CREAK_UNION, unites, NULL, 0, CREAK_ALL_FOOTERS, 0),
    RULE(CREAK_BINARY_AS_STRINGS, binary_as_strings, NULL, 0, 1, 0),
    RULE(CREAK_TAIL, tail, NULL, 0, INT64_MAX, INT64_MAX),
    RULE(CREAK_KEY_VALUE_METADATA, key_values, NULL, 0, 1, 0),
    RULE(CREAK_ROW_GROUP_ROWS, row_group_rows, NULL, 0, INT64_MAX, 0),
    RULE(CREAK_TRUST_VALUES, trusts_values, NULL, 0, 1, 0),
    RULE(CREAK_INT96_MICROS, int96_micros, NULL, 0, 1, 0),
    RULE(CREAK_CALENDAR, calendar, NULL, CREAK_CALENDAR_AUTO, CREAK_CALENDAR_JULIAN, CREAK_CALENDAR_AUTO),
    RULE(CREAK_ALLOW_PLAINTEXT, allows_plaintext, NULL, 0, 1, 0),
    RULE(CREAK_IGNORE_TABLE_LOG, ignores_table_log, NULL, 0, 1, 0),
    RULE(CREAK_INFER_SCHEMA, infers_schema, NULL, 0, 1, 0),
};

const option_rule *option_rule_of(int32_t option) {
    return option >= CREAK_CHECKSUMS && (size_t)(option - CREAK_CHECKSUMS) < COUNT_OF(rules)
               ? &rules[option - CREAK_CHECKSUMS]
               : NULL;
}

int64_t *option_value(options *all, const option_rule *rule) {
    return (int64_t *)((char *)all + rule->offset);
}

options options_default(void) {
    options all = {0};
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        *option_value(&all, &rules[i]) = rules[i].initial;
    return all;
}
