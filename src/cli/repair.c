#include "findings.h"
#include "progress.h"
#include "repair_note.h"
#include "report_file.h"

#include <creak/repair.h>
#include <inttypes.h>

enum { RANGES_SHOWN = 10 };

static creak_error *repair_source(session *run, creak_report **report) {
    const setting *path = setting_of(&run->given, FLAG_OUTPUT);
    if (!path)
        return usage_error("Give repair the path of the new file or folder, with --output");
    creak_scan *scan = NULL;
    creak_error *error = session_start(run);
    if (error || (error = session_scan(run, 0, run->given.source_count, &scan)))
        return error;
    uint32_t how = has_flag(run, FLAG_FORCE) ? CREAK_REPAIR_FORCE : 0;
    progress line = progress_start(&run->messages);
    line.files = 1;
    error = creak_repair(scan, path->text, how, progress_update, &line, report);
    progress_erase(&line);
    creak_scan_free(scan);
    return error;
}

static const char *kind_of_fault(const creak_error *mended) {
    switch (creak_error_reason(mended)) {
    case CREAK_REASON_CRC_MISMATCH: return "flipped bit";
    case CREAK_REASON_STATISTICS_MISMATCH:
    case CREAK_REASON_NULL_COUNT_MISMATCH:
    case CREAK_REASON_TOTAL_ROWS_MISMATCH:
    case CREAK_REASON_SORT_ORDER_MISMATCH: return "metadata error";
    case CREAK_REASON_PAGE_INDEX_INVALID: return "bad page index";
    case CREAK_REASON_BLOOM_FILTER_INVALID: return "bad Bloom filter";
    default: return "layout fault";
    }
}

static void print_mended_total(output *out, const creak_report *report) {
    struct tally {
        const char *kind;
        int64_t count;
    } tallies[5] = {0};
    const creak_error *mended;
    for (int64_t i = 0; (mended = creak_report_mended(report, i)); i++) {
        struct tally *tally = tallies;
        while (tally->kind && strcmp(tally->kind, kind_of_fault(mended)) != 0)
            tally++;
        *tally = (struct tally){kind_of_fault(mended), tally->count + 1};
    }
    for (size_t i = 0; i < COUNT_OF(tallies) && tallies[i].kind; i++) {
        output_text(out, i                                                          ? ", "
                         : creak_report_count(report, CREAK_COUNT_FINDINGS_DROPPED) ? "Mended at least "
                                                                                    : "Mended ");
        output_count(out, tallies[i].count, tallies[i].kind);
    }
    output_text(out, tallies[0].kind ? ".\n" : "");
}

static void print_lost_rows(output *out, const creak_report *report) {
    output_text(out, "Lost ");
    output_count(out, creak_report_count(report, CREAK_COUNT_ROWS_LOST), "row");
    int64_t index = 0;
    for (int64_t first, rows; creak_report_lost_range(report, index, &first, &rows); index++) {
        if (index < RANGES_SHOWN)
            output_format(out, "%s%" PRId64, index ? ", " : " of the source: ", first);
        if (index < RANGES_SHOWN && rows > 1)
            output_format(out, " to %" PRId64, first + rows - 1);
    }
    if (index > RANGES_SHOWN)
        output_format(out, ", and %" PRId64 " more ranges, which --report lists", index - RANGES_SHOWN);
    output_text(out, ".\n");
}

static bool is_end_unknown(const creak_report *report) {
    const creak_error *error;
    for (int64_t i = 0; (error = creak_report_error(report, i)); i++)
        if (creak_error_row_group(error) == CREAK_UNKNOWN)
            return true;
    return false;
}

static void print_closing_words(output *out, const creak_report *report) {
    const char *path = creak_report_output(report);
    if (!path) {
        output_text(out, "No row was saved, so nothing was written.\n");
        return;
    }
    output_text(out, "Saved ");
    output_count(out, creak_report_rows(report), "row");
    output_text(out, " in ");
    output_escaped(out, bytes_of(path));
    output_text(out, ", with a checksum on every page.\n");
    print_mended_total(out, report);
    if (creak_report_count(report, CREAK_COUNT_ROWS_LOST) > 0)
        print_lost_rows(out, report);
    if (is_end_unknown(report))
        output_text(out, "The source may have had more rows, of which no trace is left.\n");
    else if (!creak_report_error(report, 0))
        output_text(out, "No row was lost.\n");
    if (creak_report_count(report, CREAK_COUNT_PAGES_WITHOUT_CRC) > 0)
        output_text(out, "The source had pages without a checksum, so the new checksums detect only later changes.\n");
}

static void print_all_findings(output *out, const creak_report *report) {
    const creak_error *mended;
    for (int64_t i = 0; (mended = creak_report_mended(report, i)); i++)
        print_mended(out, mended);
    print_findings(out, report, true);
}

typedef enum file_outcome { SAVED_WHOLE, SAVED_IN_PART, NOT_SAVED, OUTCOMES } file_outcome;

static file_outcome outcome_of(const creak_report *report) {
    return !creak_report_output(report) ? NOT_SAVED : creak_report_error(report, 0) ? SAVED_IN_PART : SAVED_WHOLE;
}

static void print_loss_of_file(output *out, const creak_report *part) {
    int64_t lost = creak_report_count(part, CREAK_COUNT_ROWS_LOST);
    output_text(out, "  ");
    output_escaped(out, bytes_of(creak_report_file(part)));
    output_text(out, ": ");
    if (outcome_of(part) == NOT_SAVED) {
        output_text(out, creak_reason_name(creak_error_reason(creak_report_error(part, 0))));
    } else {
        output_count(out, creak_report_rows(part), "row");
        output_text(out, " saved");
        if (lost > 0)
            output_format(out, ", %" PRId64 " lost", lost);
        output_text(out, is_end_unknown(part) ? ", and it may have had more" : "");
    }
    output_text(out, "\n");
}

static void print_folder_summary(output *out, const creak_report *report) {
    static const char *const words[OUTCOMES] = {" came back whole.\n", " came back in part:\n",
                                                " could not be saved:\n"};
    int64_t counts[OUTCOMES] = {0}, sound = creak_report_count(report, CREAK_COUNT_FILES_LEFT_ALONE), index = 0;
    for (creak_report *part; (part = creak_report_part(report, index)); creak_report_free(part), index++) {
        print_all_findings(out, part);
        counts[outcome_of(part)]++;
    }
    output_text(out, "Of ");
    output_count(out, sound + index, "file");
    output_format(out, ", %" PRId64 " needed no repair.\n", sound);
    if (creak_report_output(report)) {
        output_text(out, "Saved ");
        output_count(out, creak_report_rows(report), "row");
        output_text(out, " under ");
        output_escaped(out, bytes_of(creak_report_output(report)));
        output_text(out, ", with a checksum on every page.\n");
        print_mended_total(out, report);
    } else {
        output_text(out, "Nothing was written.\n");
    }
    for (file_outcome kind = SAVED_WHOLE; kind < OUTCOMES; kind++) {
        if (counts[kind] == 0)
            continue;
        output_count(out, counts[kind], "file");
        output_text(out, words[kind]);
        index = 0;
        for (creak_report *part; kind != SAVED_WHOLE && (part = creak_report_part(report, index++));
             creak_report_free(part))
            if (outcome_of(part) == kind)
                print_loss_of_file(out, part);
    }
}

static void print_force_note(session *run, const creak_error *error) {
    if (creak_error_reason(error) == CREAK_REASON_OUTPUT_REFUSED && !has_flag(run, FLAG_FORCE)) {
        start_note(&run->messages);
        output_text(&run->messages, "--force replaces a file, but never the source.\n");
    }
}

static void print_outcome(session *run, const creak_report *report) {
    const creak_error *first = creak_report_error(report, 0);
    if (!creak_report_file(report)) {
        print_folder_summary(&run->messages, report);
        print_force_note(run, first);
        return;
    }
    print_all_findings(&run->messages, report);
    /* The advice on damage is to repair it, and no key helps here. */
    if (first && !creak_error_is(first, CREAK_READ_INVALID) && creak_error_reason(first) != CREAK_REASON_ENCRYPTED)
        explain_error(run, first);
    print_closing_words(&run->messages, report);
    print_notes_after_repair(&run->messages, &run->given, report);
}

/* Gives the status. */
static int print_failure(session *run, const creak_error *error) {
    int status = fail_with(run, creak_error_copy(error));
    print_force_note(run, error);
    return creak_error_reason(error) == CREAK_REASON_WRITE_FAILED ? EXIT_CANNOT_WRITE : status;
}

int run_repair(session *run) {
    if (report_file_open(run) != 0)
        return EXIT_CANNOT_WRITE;
    creak_report *report = NULL;
    creak_error *error = repair_source(run, &report);
    int status = error ? print_failure(run, error) : creak_error_code(creak_report_error(report, 0));
    if (error)
        report = report_of_error(error);
    else
        print_outcome(run, report);
    if (run->report_file && report_file_write(run, creak_report_json(report)) != 0)
        status = EXIT_CANNOT_WRITE;
    creak_report_free(report);
    return status;
}
