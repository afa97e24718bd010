#include "summary.h"

#include "findings.h"

#include <inttypes.h>

enum { MOST_ERRORS = 5, MOST_WARNINGS = 3, MOST_BUGS = 3 };

static const struct {
    const char *colour, *meaning;
} verdicts[VERDICTS] = {
    [CREAK_VERDICT_OK] = {GREEN, "every value decodes, and no error was found"},
    [CREAK_VERDICT_MISLEADING] = {YELLOW, "the rows are right, but statistics or indexes are wrong"},
    [CREAK_VERDICT_NOT_VERIFIED] = {YELLOW, "could not be read in full, but no damage was found"},
    [CREAK_VERDICT_SUSPECT] = {RED, "values and metadata disagree, and either may be wrong"},
    [CREAK_VERDICT_DAMAGED] = {RED, "rows are lost or changed"},
};

static void print_unless_zero(output *out, int64_t count, const char *noun) {
    if (count > 0) {
        output_text(out, ", ");
        output_count(out, count, noun);
    }
}

void print_verdict(output *out, const creak_report *report) {
    int64_t errors = 0, warnings = 0;
    while (creak_report_error(report, errors))
        errors++;
    while (creak_report_warning(report, warnings))
        warnings++;
    int32_t verdict = creak_report_verdict(report);
    int64_t lost = creak_report_count(report, CREAK_COUNT_ROWS_LOST);
    output_escaped(out, bytes_of(creak_report_file(report)));
    output_text(out, ": ");
    output_coloured(out, verdicts[verdict].colour, creak_verdict_name(verdict));
    print_unless_zero(out, errors, "error");
    print_unless_zero(out, warnings, "warning");
    print_unless_zero(out, creak_report_rows(report), verdict > CREAK_VERDICT_MISLEADING ? "readable row" : "row");
    print_unless_zero(out, lost, "lost row");
    output_text(out, "\n");
}

/* Its title is printed before its first line, so one without lines is left out. */
typedef struct section {
    output *out;
    const char *title; /* NULL once it is printed */
} section;

static void start_line(section *under) {
    if (under->title) {
        output_coloured(under->out, BOLD, under->title);
        output_text(under->out, "\n");
        under->title = NULL;
    }
    output_text(under->out, "  ");
}

/* Prints "  12 nouns text", or "  12 of 40 nouns text" if `all` is over 1; and nothing for a count of 0. */
static void print_line(section *under, int64_t count, int64_t all, const char *noun, const char *text) {
    if (count <= 0)
        return;
    start_line(under);
    if (all > 1)
        output_format(under->out, "%" PRId64 " of ", count);
    output_count(under->out, all > 1 ? all : count, noun);
    output_format(under->out, " %s\n", text);
}

static void print_verdicts(output *out, const totals *sum) {
    section files = {out, "Verdicts:"};
    for (int32_t verdict = VERDICTS; verdict-- > 0;) {
        if (sum->verdicts[verdict] == 0)
            continue;
        start_line(&files);
        output_count(out, sum->verdicts[verdict], "file");
        output_text(out, " ");
        output_coloured(out, verdicts[verdict].colour, creak_verdict_name(verdict));
        output_format(out, ": %s\n", verdicts[verdict].meaning);
    }
}

static void print_reasons(output *out, const char *title, const file_counts *reasons, size_t most) {
    if (reasons->count == 0)
        return;
    output_coloured(out, BOLD, title);
    for (size_t i = 0; i < reasons->count && i < most; i++) {
        output_format(out, "%s %s in ", i ? "," : "", reasons->items[i].name);
        output_count(out, reasons->items[i].files, "file");
    }
    print_unless_zero(out, (int64_t)reasons->count - (int64_t)most, "other reason");
    output_text(out, "\n");
}

static void print_skipped(output *out, const totals *sum) {
    static const char *const causes[SKIP_CAUSES] = {
        [CREAK_SKIPPED_HIDDEN] = "named _* or .*",
        [CREAK_SKIPPED_BY_PATTERN] = "by --include or --exclude",
        [CREAK_SKIPPED_TABLE_METADATA] = "of table metadata",
    };
    bool has_begun = false;
    for (size_t cause = 0; cause < SKIP_CAUSES; cause++) {
        if (sum->skipped[cause] == 0)
            continue;
        output_coloured(out, has_begun ? PLAIN : BOLD, has_begun ? "," : "Skipped files and folders:");
        output_format(out, " %" PRId64 " %s", sum->skipped[cause], causes[cause]);
        has_begun = true;
    }
    output_text(out, has_begun ? "\n" : "");
}

/* The counters of claims say that a comparison was made, so only those of files without errors say that it passed. */
static void print_passed(output *out, const totals *sum) {
    const int64_t *ok = sum->counts_of_ok;
    section passed = {out, "Passed:"};
    print_line(&passed, sum->counts[CREAK_COUNT_FILES_MATCHING_BASELINE], sum->files, "file",
               "matched the baseline, byte for byte");
    print_line(&passed, sum->counts[CREAK_COUNT_PAGES_VERIFIED], 0, "page", "matched a checksum");
    print_line(&passed, sum->counts[CREAK_COUNT_PAGES_AUTHENTICATED], 0, "page", "passed authentication");
    print_line(&passed, sum->counts[CREAK_COUNT_FOOTERS_AUTHENTICATED], 0, "footer", "passed authentication");
    print_line(&passed, ok[CREAK_COUNT_STATISTICS_CHECKED], 0, "chunk", "had statistics that agree with the values");
    print_line(&passed, ok[CREAK_COUNT_PAGE_INDEXES_CHECKED], 0, "page index", "agreed with the pages");
    print_line(&passed, ok[CREAK_COUNT_BLOOM_FILTERS_CHECKED], 0, "Bloom filter", "contained every value");
    print_line(&passed, ok[CREAK_COUNT_SORT_ORDERS_CHECKED], 0, "row group", "followed the declared sort order");
}

static void print_unchecked(output *out, const totals *sum) {
    const int64_t *counts = sum->counts;
    int64_t pages = counts[CREAK_COUNT_PAGES_VERIFIED] + counts[CREAK_COUNT_PAGES_WITHOUT_CRC] +
                    counts[CREAK_COUNT_PAGES_UNCHECKED] + counts[CREAK_COUNT_PAGES_AUTHENTICATED];
    bool has_baseline = counts[CREAK_COUNT_FILES_MATCHING_BASELINE] > 0;
    section open = {out, "Could not be checked:"};
    print_line(&open, counts[CREAK_COUNT_FILES_NEW_TO_BASELINE], sum->files, "file",
               "had no entry in the baseline yet");
    print_line(&open, counts[CREAK_COUNT_PAGES_WITHOUT_CRC], pages, "page",
               has_baseline ? "had no checksum, so a change from before the baseline may go unseen"
                            : "had no checksum, so a changed value may go unseen");
    print_line(&open, counts[CREAK_COUNT_PAGES_UNCHECKED], pages, "page", "had a checksum, and checksums are off");
    print_line(&open, counts[CREAK_COUNT_PAGES_SKIPPED], 0, "page", "next to damage could not be read");
    print_line(&open, counts[CREAK_COUNT_CHUNKS_NOT_READ] + counts[CREAK_COUNT_CHUNKS_PARTLY_READ], 0, "chunk",
               "could not be read to the end");
    const int64_t *ok = sum->counts_of_ok;
    int64_t matching = ok[CREAK_COUNT_FILES_MATCHING_BASELINE], authenticated = ok[CREAK_COUNT_FOOTERS_AUTHENTICATED];
    int64_t footers_vouched_for = matching > authenticated ? matching : authenticated;
    print_line(&open, sum->verdicts[CREAK_VERDICT_OK] - footers_vouched_for, 0, "footer",
               "agreed with the data, but footers have no checksum");
}

void print_summary(output *out, const totals *sum) {
    output_text(out, "\n");
    print_verdicts(out, sum);
    print_reasons(out, "Errors:", &sum->errors, MOST_ERRORS);
    print_reasons(out, "Warnings:", &sum->warnings, MOST_WARNINGS);
    print_skipped(out, sum);
    print_passed(out, sum);
    print_unchecked(out, sum);
}

void print_known_bugs(output *out, const totals *sum) {
    for (const file_count *bug = sum->bugs.items; bug < sum->bugs.items + sum->bugs.count; bug++) {
        if (bug == sum->bugs.items + MOST_BUGS)
            break;
        start_note(out);
        output_format(out, "The known bug %s is in ", bug->name);
        output_count(out, bug->files, "file");
        output_format(out, ". %s\n", bug->advice);
    }
}
