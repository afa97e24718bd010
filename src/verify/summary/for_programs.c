/* A summary as JSON, whose field names are part of the API, and as JUnit's XML. */
#include "verify/summary/summary.h"

enum { MOST_IN_A_CASE = 10, LONGEST_TEXT = 8192 };

bool json_take(creak_summary *sum, const creak_result *result, const creak_error *first) {
    name_list *listed = &sum->listed[result->verdict].json;
    if (result->verdict == CREAK_VERDICT_OK || (int64_t)listed->count >= sum->max_listed)
        return true;
    text out = {0};
    text_add_file(&out, "{\"file\": ", result->file);
    text_format(&out, ", \"verdict\": \"%s\", \"error\": ", creak_verdict_name(result->verdict));
    if (first)
        text_add_finding(&out, first);
    text_add(&out, first ? "}" : "null}");
    return names_take(listed, text_finish(&out));
}

static void add_member(text *out, const char *name, int64_t value) {
    text_add(out, out->size && out->data[out->size - 1] == '{' ? "" : ", ");
    text_add_json(out, bytes_of_text(name));
    text_format(out, ": %" PRId64, value);
}

static void add_file_counts(text *out, const char *name, const file_counts *counts) {
    text_format(out, ", \"%s\": {", name);
    for (size_t i = 0; i < counts->count; i++)
        add_member(out, counts->items[i].name, counts->items[i].files);
    text_add(out, "}");
}

/* Not with %f, which follows the locale. */
static void add_seconds(text *out, const creak_summary *sum) {
    text_format(out, "%" PRId64 ".%03" PRId64, sum->milliseconds / 1000, sum->milliseconds % 1000);
}

static void add_not_ok(text *out, const creak_summary *sum) {
    int64_t count = 0;
    text_add(out, ", \"not_ok\": [");
    for (int32_t verdict = VERDICTS; verdict-- > 0;)
        for (size_t i = 0; i < sum->listed[verdict].json.count && count < sum->max_listed; i++)
            text_format(out, "%s%s", count++ ? ", " : "", sum->listed[verdict].json.items[i]);
    text_add(out, "]");
}

void add_summary_json(text *out, const creak_summary *sum) {
    static const char *const causes[SKIP_CAUSES] = {"hidden", "by_pattern", "table_metadata", "too_new"};
    static const int32_t counters[] = {
        CREAK_COUNT_PAGES_VERIFIED, CREAK_COUNT_PAGES_WITHOUT_CRC,       CREAK_COUNT_PAGES_AUTHENTICATED,
        CREAK_COUNT_ROWS_LOST,      CREAK_COUNT_FILES_MATCHING_BASELINE, CREAK_COUNT_FILES_NEW_TO_BASELINE,
        CREAK_COUNT_FILES_MOVED};
    text_add(out, "{");
    add_member(out, "status", creak_summary_status(sum));
    add_member(out, "files", sum->files);
    add_member(out, "rows", sum->rows);
    add_member(out, "bytes", sum->counts[CREAK_COUNT_FILE_BYTES]);
    text_format(out, ", \"version\": \"%s\", \"started\": ", creak_version());
    text_format(out, *sum->started ? "\"%s\", \"seconds\": " : "null%s, \"seconds\": ", sum->started);
    add_seconds(out, sum);
    text_add(out, ", \"verdicts\": {");
    for (int32_t verdict = 0; verdict < VERDICTS; verdict++)
        add_member(out, creak_verdict_name(verdict), sum->verdicts[verdict]);
    text_add(out, "}");
    add_file_counts(out, "reasons", &sum->errors);
    add_file_counts(out, "warning_reasons", &sum->warnings);
    add_file_counts(out, "writer_bugs", &sum->bugs);
    text_add(out, ", \"skipped\": {");
    for (size_t cause = 0; cause < SKIP_CAUSES; cause++)
        add_member(out, causes[cause], sum->skipped[cause]);
    text_add(out, "}, \"coverage\": {");
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        add_member(out, counter_names[counters[i]], sum->counts[counters[i]]);
    text_add(out, "}");
    add_not_ok(out, sum);
    text_add(out, "}");
}

static void add_attribute(text *out, const char *name, const char *value, size_t most) {
    text_format(out, " %s=\"", name);
    text_add_markup(out, value, most);
    text_add(out, "\"");
}

static void add_messages(text *out, const char *kind, const creak_finding *findings, size_t count) {
    for (size_t i = 0; i < MIN(count, MOST_IN_A_CASE); i++) {
        text_format(out, "%s: ", kind);
        text_add_markup(out, findings[i].message, LONGEST_TEXT);
        text_add(out, "\n");
    }
    if (count > MOST_IN_A_CASE)
        text_format(out, "and %zu more\n", count - MOST_IN_A_CASE);
}

/* In JUnit a test that ran and is wrong has a `failure`, and one that could not run has an `error`. */
bool junit_take(creak_summary *sum, const creak_result *result, uint32_t failing_codes) {
    text *out = &sum->test_cases;
    const creak_finding *decisive = decisive_finding(result);
    bool has_failed = failing_codes & (1U << CREAK_READ_INVALID | 1U << CREAK_SCHEMA_INCOMPATIBLE);
    const char *element = has_failed ? "failure" : failing_codes ? "error" : decisive ? "system-out" : NULL;
    sum->failed_cases += has_failed;
    sum->unverified_cases += failing_codes && !has_failed;
    text_add(out, "<testcase classname=\"creak.verify\"");
    add_attribute(out, "name", result->file, SIZE_MAX);
    if (!element) {
        text_add(out, "/>\n");
        return !out->failed;
    }
    text_format(out, "><%s", element);
    if (failing_codes) {
        add_attribute(out, "type", creak_verdict_name(result->verdict), LONGEST_TEXT);
        add_attribute(out, "message", decisive ? decisive->message : NULL, LONGEST_TEXT);
    }
    text_add(out, ">");
    add_messages(out, "error", result->errors, result->error_count);
    add_messages(out, "warning", result->warnings, result->warning_count);
    text_add_markup(out, decisive ? decisive->advice : NULL, LONGEST_TEXT);
    text_format(out, "</%s></testcase>\n", element);
    return !out->failed;
}

/* An audit that failed has a case of its own, or CI would show no test that fails. */
void add_summary_junit(text *out, const creak_summary *sum) {
    bool has_failed = sum->failure != NULL;
    text_format(out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"creak verify\" "
                "tests=\"%" PRId64 "\" failures=\"%" PRId64 "\" errors=\"%" PRId64 "\" skipped=\"0\" time=\"",
                sum->files + has_failed, sum->failed_cases, sum->unverified_cases + has_failed);
    add_seconds(out, sum);
    text_add(out, "\"");
    if (*sum->started)
        add_attribute(out, "timestamp", sum->started, TIME_SIZE);
    text_add(out, ">\n");
    text_add_bytes(out, sum->test_cases.data, sum->test_cases.size);
    if (has_failed) {
        text_add(out, "<testcase classname=\"creak.verify\" name=\"the audit itself\"><error");
        add_attribute(out, "type", creak_reason_name(creak_error_reason(sum->failure)), LONGEST_TEXT);
        add_attribute(out, "message", creak_error_message(sum->failure), LONGEST_TEXT);
        text_add(out, "/></testcase>\n");
    }
    text_add(out, "</testsuite>\n</testsuites>");
}
