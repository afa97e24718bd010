/* Adding up reports, and the one rule for an audit's status. */
#include "verify/summary/summary.h"

#include <stdlib.h>
#include <time.h>

enum { CANNOT_WRITE = 1 };

creak_summary *creak_summary_new(int32_t fail_on, int64_t max_listed) {
    bool is_level = fail_on >= CREAK_FAIL_ON_DAMAGED && fail_on <= CREAK_FAIL_ON_WARNING;
    creak_summary *sum = is_level ? calloc(1, sizeof *sum) : NULL;
    if (sum) {
        sum->fail_on = fail_on;
        sum->max_listed = max_listed;
    }
    return sum;
}

static void file_counts_clear(file_counts *counts) {
    for (size_t i = 0; i < counts->count; i++) {
        free(counts->items[i].name);
        free(counts->items[i].advice);
    }
    free(counts->items);
}

void creak_summary_free(creak_summary *sum) {
    if (!sum)
        return;
    for (worst_files *each = sum->listed; each < sum->listed + VERDICTS; each++) {
        names_clear(&each->json);
        for (size_t i = 0; i < each->shown.count; i++) {
            free(each->shown.items[i].folder);
            free(each->shown.items[i].full);
            free(each->shown.items[i].brief);
        }
        free(each->shown.items);
    }
    file_counts_clear(&sum->errors);
    file_counts_clear(&sum->warnings);
    file_counts_clear(&sum->bugs);
    creak_error_free(sum->failure);
    free(sum->test_cases.data);
    free(sum->place);
    free(sum);
}

static bool goes_before(const file_count *a, const file_count *b) {
    return a->files != b->files ? a->files > b->files : strcmp(a->name, b->name) < 0;
}

static void count_file(creak_summary *sum, file_counts *counts, const char *name, const char *advice) {
    if (!name)
        return;
    size_t at = 0;
    while (at < counts->count && strcmp(counts->items[at].name, name) != 0)
        at++;
    if (at == counts->count) {
        file_count fresh = {strdup(name), strdup(advice ? advice : "")};
        if (!fresh.name || !fresh.advice || !LIST_PUSH(counts, fresh)) {
            free(fresh.name);
            free(fresh.advice);
            sum->out_of_memory = true;
            return;
        }
    }
    file_count counted = counts->items[at];
    counted.files += counted.last_file != sum->files;
    counted.last_file = sum->files;
    for (; at > 0 && goes_before(&counted, &counts->items[at - 1]); at--)
        counts->items[at] = counts->items[at - 1];
    counts->items[at] = counted;
}

/* Where the caller does not know an error's own verdict, it is the worst that the file's allows. */
static int32_t verdict_of(const creak_finding *error, const creak_result *result) {
    if (error->verdict != CREAK_UNKNOWN)
        return error->verdict;
    if (error->code != CREAK_READ_INVALID && error->code != CREAK_SCHEMA_INCOMPATIBLE)
        return CREAK_VERDICT_NOT_VERIFIED;
    return result->verdict == CREAK_VERDICT_NOT_VERIFIED ? CREAK_VERDICT_MISLEADING : result->verdict;
}

const creak_finding *decisive_finding(const creak_result *result) {
    for (size_t i = 0; i < result->error_count; i++)
        if (verdict_of(&result->errors[i], result) == result->verdict)
            return &result->errors[i];
    return result->error_count ? result->errors : result->warning_count ? result->warnings : NULL;
}

static bool verdict_fails(int32_t verdict, int32_t fail_on) {
    return verdict == CREAK_VERDICT_DAMAGED || verdict == CREAK_VERDICT_NOT_VERIFIED ||
           (verdict == CREAK_VERDICT_SUSPECT && fail_on >= CREAK_FAIL_ON_SUSPECT) ||
           (verdict == CREAK_VERDICT_MISLEADING && fail_on >= CREAK_FAIL_ON_MISLEADING);
}

/* The codes of the errors that fail at that level, as a set of 1 << code. */
static uint32_t failing_codes(const creak_result *result, int32_t fail_on) {
    uint32_t codes = 0;
    bool lists_worst = false;
    for (size_t i = 0; i < result->error_count; i++) {
        int32_t verdict = verdict_of(&result->errors[i], result), code = result->errors[i].code;
        if (verdict_fails(verdict, fail_on))
            codes |= 1U << (code >= CREAK_CALLER_MISUSE && code <= CREAK_UNSUPPORTED ? code : CREAK_READ_INVALID);
        lists_worst |= verdict == result->verdict;
    }
    if (!lists_worst && verdict_fails(result->verdict, fail_on)) /* it is past CREAK_MAX_FINDINGS */
        codes |= 1U << (result->verdict == CREAK_VERDICT_NOT_VERIFIED ? CREAK_IO : CREAK_READ_INVALID);
    return codes;
}

int32_t creak_summary_status(const creak_summary *sum) {
    static const int32_t worst_first[] = {CREAK_READ_INVALID,   CREAK_SCHEMA_INCOMPATIBLE, CREAK_IO,
                                          CREAK_STALE_METADATA, CREAK_CALLER_MISUSE,       CREAK_UNSUPPORTED};
    if (!sum)
        return CREAK_CALLER_MISUSE;
    int32_t reason = creak_error_reason(sum->failure);
    if (reason == CREAK_REASON_WRITE_FAILED || reason == CREAK_REASON_OUTPUT_REFUSED)
        return CANNOT_WRITE;
    uint32_t codes =
        sum->failing_codes | 1U << creak_error_code(sum->failure) | (uint32_t)sum->out_of_memory << CREAK_IO;
    for (size_t i = 0; i < COUNT_OF(worst_first); i++)
        if (codes & 1U << worst_first[i])
            return worst_first[i];
    return 0;
}

/* False without memory. */
static bool widen_place(creak_summary *sum, const char *name) {
    if (!sum->place)
        return (sum->place = strdup(name));
    size_t shared = 0;
    while (name[shared] && name[shared] == sum->place[shared])
        shared++;
    sum->place[shared] = '\0';
    sum->place[folder_size_of(sum->place)] = '\0';
    return true;
}

/* Footers give the counts of rows, so a sum can be of any size. */
static void add_to(int64_t *total, int64_t more) {
    if (!checked_add(*total, MAX(more, 0), total))
        *total = INT64_MAX;
}

static void count_result(creak_summary *sum, const creak_result *result) {
    sum->files++;
    sum->verdicts[result->verdict]++;
    add_to(&sum->rows, result->rows);
    for (size_t i = 0; i < COUNTER_COUNT; i++) {
        add_to(&sum->counts[i], result_count(result, i));
        add_to(&sum->counts_of_ok[i], result->verdict == CREAK_VERDICT_OK ? result_count(result, i) : 0);
    }
    for (size_t i = 0; i < result->error_count; i++) {
        const creak_finding *error = &result->errors[i];
        count_file(sum, &sum->errors, error->reason, NULL);
        /* A bug's advice does not hold for a file that has something worse. */
        if (verdict_of(error, result) == result->verdict)
            count_file(sum, &sum->bugs, error->writer_bug, error->advice);
    }
    for (size_t i = 0; i < result->warning_count; i++)
        count_file(sum, &sum->warnings, result->warnings[i].reason, NULL);
    uint32_t damage = failing_codes(result, CREAK_FAIL_ON_DAMAGED);
    sum->other_schemas += damage == 1U << CREAK_SCHEMA_INCOMPATIBLE && !result_count(result, CREAK_COUNT_ROWS_LOST) &&
                          !result_count(result, CREAK_COUNT_FILES_NOT_READ);
}

static void take(creak_summary *sum, const creak_result *result, const creak_error *first) {
    uint32_t codes = failing_codes(result, sum->fail_on);
    sum->has_failing_error |= codes != 0;
    if (sum->fail_on == CREAK_FAIL_ON_WARNING && result->warning_count)
        codes |= 1U << CREAK_READ_INVALID;
    sum->failing_codes |= codes;
    sum->out_of_memory |= !widen_place(sum, result->file) || !json_take(sum, result, first) ||
                          !junit_take(sum, result, codes) || !page_take(sum, result);
    count_result(sum, result);
}

void creak_summary_add_result(creak_summary *sum, const creak_result *result) {
    if (sum && result && result->file && creak_verdict_name(result->verdict))
        take(sum, result, NULL);
}

/* The message borrows from `messages`. False without memory. */
static bool describe(const creak_error *error, int32_t verdict, name_list *messages, creak_finding *out) {
    if (!names_take(messages, error_message_with_flags(error)))
        return false;
    *out = (creak_finding){creak_error_code(error),
                           verdict,
                           creak_reason_name(creak_error_reason(error)),
                           messages->items[messages->count - 1],
                           creak_error_advice(error),
                           creak_error_writer_bug(error)};
    creak_error_lost_rows(error, &out->first_lost_row, &out->lost_rows);
    return true;
}

void creak_summary_add(creak_summary *sum, const creak_report *report) {
    if (!sum || !report || !report->is_audit)
        return;
    size_t errors = report->errors.count, warnings = report->warnings.count;
    creak_finding *found = calloc(errors + warnings + 1, sizeof *found);
    name_list messages = {0};
    bool has_memory = found;
    for (size_t i = 0; has_memory && i < errors + warnings; i++)
        has_memory = describe(i < errors ? report->errors.items[i] : report->warnings.items[i - errors],
                              creak_report_error_verdict(report, (int64_t)i), &messages, &found[i]);
    if (has_memory)
        take(sum,
             &(creak_result){report->file, creak_report_verdict(report), report->rows, report->counts, found,
                             found + errors, COUNTER_COUNT, errors, warnings, report->picture},
             creak_report_error(report, 0));
    sum->out_of_memory |= !has_memory;
    names_clear(&messages);
    free(found);
}

void creak_summary_set_skipped(creak_summary *sum, int32_t cause, int64_t count) {
    if (sum && cause >= 0 && cause < SKIP_CAUSES)
        sum->skipped[cause] = MAX(count, 0);
}

void creak_summary_set_time(creak_summary *sum, int64_t started, int64_t milliseconds) {
    struct tm parts;
    if (!sum)
        return;
    if (!gmtime_r(&(time_t){(time_t)started}, &parts) || !strftime(sum->started, TIME_SIZE, "%FT%T+00:00", &parts))
        sum->started[0] = '\0';
    sum->milliseconds = MAX(milliseconds, 0);
}

void creak_summary_set_failure(creak_summary *sum, const creak_error *failure) {
    if (sum)
        error_keep_first(&sum->failure, creak_error_copy(failure));
}

char *creak_summary_format(const creak_summary *sum, int32_t format) {
    text out = {0};
    switch (sum && !sum->out_of_memory ? format : CREAK_UNKNOWN) {
    case CREAK_SUMMARY_TEXT:
    case CREAK_SUMMARY_COLOURED_TEXT: add_summary_text(&out, sum, format == CREAK_SUMMARY_COLOURED_TEXT); break;
    case CREAK_SUMMARY_JSON: add_summary_json(&out, sum); break;
    case CREAK_SUMMARY_JUNIT: add_summary_junit(&out, sum); break;
    case CREAK_SUMMARY_HTML: add_summary_page(&out, sum); break;
    default: return NULL;
    }
    return text_finish(&out);
}
