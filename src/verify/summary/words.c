/* What a summary says of verdicts and checks, and its form for a terminal. */
#include "verify/summary/summary.h"

enum { MOST_ERRORS = 5, MOST_WARNINGS = 3, MOST_BUGS = 3 };

const char *const skip_causes[SKIP_CAUSES] = {
    [CREAK_SKIPPED_HIDDEN] = "named _* or .*",
    [CREAK_SKIPPED_BY_PATTERN] = "by a pattern",
    [CREAK_SKIPPED_TABLE_METADATA] = "of table metadata",
    [CREAK_SKIPPED_TOO_NEW] = "below the minimum age",
};

size_t verdict_lines(const creak_summary *sum, verdict_line lines[VERDICTS + 1]) {
    const int64_t *files = sum->verdicts;
    const verdict_line all[VERDICTS + 1] = {
        {CREAK_VERDICT_DAMAGED, files[CREAK_VERDICT_DAMAGED] - sum->other_schemas, "rows are lost or changed"},
        {CREAK_VERDICT_DAMAGED, sum->other_schemas, "every row is intact, but the schema is not the expected one"},
        {CREAK_VERDICT_SUSPECT, files[CREAK_VERDICT_SUSPECT],
         "values disagree with the metadata or the baseline, and either may be wrong"},
        {CREAK_VERDICT_NOT_VERIFIED, files[CREAK_VERDICT_NOT_VERIFIED],
         "could not be read in full, but no damage was found"},
        {CREAK_VERDICT_MISLEADING, files[CREAK_VERDICT_MISLEADING],
         "the rows are right, but statistics or indexes are wrong"},
        {CREAK_VERDICT_OK, files[CREAK_VERDICT_OK], "every value decodes, and no error was found"},
    };
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i].files > 0)
            lines[count++] = all[i];
    return count;
}

static void note(check_lines *lines, int64_t count, int64_t all, const char *noun, const char *words) {
    if (count > 0)
        lines->items[lines->count++] = (check_line){count, all, noun, words};
}

/* The counters of claims say that a comparison was made, so only those of files without errors say that it passed. */
check_lines passed_checks(const creak_summary *sum) {
    const int64_t *counts = sum->counts, *ok = sum->counts_of_ok;
    check_lines passed = {0};
    note(&passed, counts[CREAK_COUNT_FILES_MATCHING_BASELINE], sum->files, "file",
         "matched the baseline, byte for byte");
    note(&passed, counts[CREAK_COUNT_FILES_MOVED], 0, "file", "had moved, and kept the old hashes");
    note(&passed, counts[CREAK_COUNT_PAGES_VERIFIED], 0, "page", "matched a checksum");
    note(&passed, counts[CREAK_COUNT_PAGES_AUTHENTICATED], 0, "page", "passed authentication");
    note(&passed, counts[CREAK_COUNT_FOOTERS_AUTHENTICATED], 0, "footer", "passed authentication");
    note(&passed, ok[CREAK_COUNT_STATISTICS_CHECKED], 0, "chunk", "had statistics that agree with the values");
    note(&passed, ok[CREAK_COUNT_PAGE_INDEXES_CHECKED], 0, "page index", "agreed with the pages");
    note(&passed, ok[CREAK_COUNT_BLOOM_FILTERS_CHECKED], 0, "Bloom filter", "contained every value");
    note(&passed, ok[CREAK_COUNT_SORT_ORDERS_CHECKED], 0, "row group", "followed the declared sort order");
    return passed;
}

check_lines open_checks(const creak_summary *sum) {
    const int64_t *counts = sum->counts, *ok = sum->counts_of_ok;
    int64_t pages = counts[CREAK_COUNT_PAGES_VERIFIED] + counts[CREAK_COUNT_PAGES_WITHOUT_CRC] +
                    counts[CREAK_COUNT_PAGES_UNCHECKED] + counts[CREAK_COUNT_PAGES_AUTHENTICATED];
    check_lines open = {0};
    note(&open, counts[CREAK_COUNT_FILES_NEW_TO_BASELINE], sum->files, "file", "had no entry in the baseline yet");
    note(&open, counts[CREAK_COUNT_PAGES_WITHOUT_CRC], pages, "page",
         counts[CREAK_COUNT_FILES_MATCHING_BASELINE]
             ? "had no checksum, so a change from before the baseline may go unseen"
             : "had no checksum, so a changed value may go unseen");
    note(&open, counts[CREAK_COUNT_PAGES_UNCHECKED], pages, "page", "had a checksum, and checksums are off");
    note(&open, counts[CREAK_COUNT_PAGES_SKIPPED], 0, "page", "next to damage could not be read");
    note(&open, counts[CREAK_COUNT_CHUNKS_NOT_READ] + counts[CREAK_COUNT_CHUNKS_PARTLY_READ], 0, "chunk",
         "could not be read to the end");
    note(&open, counts[CREAK_COUNT_GEO_BOUNDS_UNCHECKED], 0, "chunk",
         "had geospatial bounds, which are not compared with the values");
    int64_t vouched_for = MAX(ok[CREAK_COUNT_FILES_MATCHING_BASELINE], ok[CREAK_COUNT_FOOTERS_AUTHENTICATED]);
    note(&open, sum->verdicts[CREAK_VERDICT_OK] - vouched_for, 0, "footer",
         "agreed with the data, but footers have no checksum");
    return open;
}

typedef struct terminal {
    text *out;
    bool has_colour;
} terminal;

/* `colour` has the parameters of an SGR sequence. */
static void add_coloured(terminal to, const char *colour, const char *words) {
    if (to.has_colour)
        text_format(to.out, "\033[%sm%s\033[0m", colour, words);
    else
        text_add(to.out, words);
}

static void add_title(terminal to, const char *title) {
    add_coloured(to, "1", title);
}

/* Without separators, as the tool prints all numbers. */
static void add_count(text *out, int64_t count, const char *noun) {
    text_format(out, "%" PRId64 " %s%s", count, noun, plural_of(noun, count));
}

static void add_verdicts(terminal to, const creak_summary *sum) {
    static const char *const colours[VERDICTS] = {"32", "33", "33", "1;31", "1;31"};
    verdict_line lines[VERDICTS + 1];
    size_t count = verdict_lines(sum, lines);
    for (size_t i = 0; i < count; i++) {
        if (i == 0) {
            text_add(to.out, "\n");
            add_title(to, "Verdicts:");
            text_add(to.out, "\n");
        }
        text_add(to.out, "  ");
        add_count(to.out, lines[i].files, "file");
        text_add(to.out, " ");
        add_coloured(to, colours[lines[i].verdict], creak_verdict_name(lines[i].verdict));
        text_format(to.out, ": %s\n", lines[i].meaning);
    }
}

static void add_reasons(terminal to, const char *title, const file_counts *reasons, size_t most) {
    if (reasons->count == 0)
        return;
    add_title(to, title);
    for (size_t i = 0; i < reasons->count && i < most; i++) {
        text_format(to.out, "%s %s in ", i ? "," : "", reasons->items[i].name);
        add_count(to.out, reasons->items[i].files, "file");
    }
    if (reasons->count > most) {
        text_add(to.out, ", ");
        add_count(to.out, (int64_t)(reasons->count - most), "other reason");
    }
    text_add(to.out, "\n");
}

static void add_skipped(terminal to, const creak_summary *sum) {
    bool has_begun = false;
    for (size_t cause = 0; cause < SKIP_CAUSES; cause++) {
        if (sum->skipped[cause] == 0)
            continue;
        if (!has_begun)
            add_title(to, "Skipped files and folders:");
        text_format(to.out, "%s %" PRId64 " %s", has_begun ? "," : "", sum->skipped[cause], skip_causes[cause]);
        has_begun = true;
    }
    text_add(to.out, has_begun ? "\n" : "");
}

static void add_checks(terminal to, const char *title, check_lines lines) {
    if (lines.count == 0)
        return;
    add_title(to, title);
    for (const check_line *line = lines.items; line < lines.items + lines.count; line++) {
        text_add(to.out, "\n  ");
        if (line->all > 1)
            text_format(to.out, "%" PRId64 " of ", line->count);
        add_count(to.out, line->all > 1 ? line->all : line->count, line->noun);
        text_format(to.out, " %s", line->text);
    }
    text_add(to.out, "\n");
}

void add_summary_text(text *out, const creak_summary *sum, bool has_colour) {
    terminal to = {out, has_colour};
    add_verdicts(to, sum);
    add_reasons(to, "Errors:", &sum->errors, MOST_ERRORS);
    add_reasons(to, "Warnings:", &sum->warnings, MOST_WARNINGS);
    add_skipped(to, sum);
    add_checks(to, "Passed:", passed_checks(sum));
    add_checks(to, "Could not be checked:", open_checks(sum));
    for (size_t i = 0; i < MIN(sum->bugs.count, MOST_BUGS); i++) {
        add_title(to, "note:");
        text_format(out, " The known bug %s is in ", sum->bugs.items[i].name);
        add_count(out, sum->bugs.items[i].files, "file");
        text_format(out, ". %s\n", sum->bugs.items[i].advice);
    }
    if (sum->failing_codes && !sum->has_failing_error) {
        add_title(to, "note:");
        text_add(out, " The warnings fail this run, as was asked for.\n");
    }
}
