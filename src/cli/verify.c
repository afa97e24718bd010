#include "findings.h"
#include "output.h"
#include "progress.h"
#include "repair_note.h"
#include "report_file.h"

#include <creak/baseline.h>
#include <creak/file.h>
#include <creak/listing.h>
#include <creak/report.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_LINES = 20, MOST_CELLS = 100, FEWEST_CELLS = 10, WIDEST_NAME = 30, TICK = 10 };

/* The marks of the damage map, in rising order of weight. */
enum { CLEAN, WARNED, UNREAD, DAMAGED };
static const struct {
    const char *sign, *colour, *meaning;
} marks[] = {
    [CLEAN] = {".", GREEN, "nothing found"},
    [WARNED] = {"!", YELLOW, "warning"},
    [UNREAD] = {"?", YELLOW, "not readable"},
    [DAMAGED] = {"X", RED, "damaged"},
};

typedef struct map {
    const creak_report *report;
    int64_t row_groups, groups_a_cell;
    bool damaged_only;
    const char *columns[MOST_LINES];
    int64_t column_count; /* also of those that did not fit */
} map;

static void mark_cell(const map *this_map, const creak_error *finding, const char *column, uint8_t mark,
                      uint8_t *cells) {
    int64_t row_group = creak_error_row_group(finding);
    const char *place = creak_error_column(finding);
    if (row_group < 0 || row_group >= this_map->row_groups || (place && strcmp(place, column) != 0))
        return;
    uint8_t *cell = &cells[row_group / this_map->groups_a_cell];
    *cell = mark > *cell ? mark : *cell;
}

/* Returns whether an error marks any. One that names no column marks its row group in all. */
static bool mark_cells(const map *this_map, const char *column, uint8_t cells[MOST_CELLS]) {
    memset(cells, CLEAN, MOST_CELLS);
    const creak_error *finding;
    for (int64_t i = 0; (finding = creak_report_error(this_map->report, i)); i++)
        mark_cell(this_map, finding, column, creak_error_is(finding, CREAK_READ_INVALID) ? DAMAGED : UNREAD, cells);
    for (int64_t i = 0; (finding = creak_report_warning(this_map->report, i)); i++)
        mark_cell(this_map, finding, column, WARNED, cells);
    return memchr(cells, DAMAGED, MOST_CELLS) || memchr(cells, UNREAD, MOST_CELLS);
}

static void choose_columns(map *into, const creak_field *field) {
    const creak_field *child;
    for (int32_t i = 0; (child = creak_field_child(field, i)); i++)
        choose_columns(into, child);
    uint8_t cells[MOST_CELLS];
    if (!creak_field_physical_type(field) || (into->damaged_only && !mark_cells(into, creak_field_path(field), cells)))
        return;
    if (into->column_count < MOST_LINES)
        into->columns[into->column_count] = creak_field_path(field);
    into->column_count++;
}

/* Pads it to `width`, and returns its own. With NULL for `out` it only measures. */
static size_t print_label(output *out, const char *label, size_t width) {
    output name = {0};
    output_shortened(&name, bytes_of(label), WIDEST_NAME);
    size_t own_width = display_width(output_held(&name));
    if (out) {
        output_text(out, "  ");
        output_bytes(out, name.data, name.size);
        output_repeat(out, " ", own_width < width ? width - own_width + 2 : 2);
    }
    output_clear(&name);
    return own_width;
}

static void print_legend(output *out, const map *this_map) {
    for (size_t mark = COUNT_OF(marks); mark-- > 0;) {
        output_text(out, "  ");
        output_coloured(out, marks[mark].colour, marks[mark].sign);
        output_format(out, " %s", marks[mark].meaning);
    }
    output_text(out, "\n");
    if (this_map->groups_a_cell > 1)
        output_format(out, "  Each mark stands for %" PRId64 " row groups.\n", this_map->groups_a_cell);
    if (this_map->column_count > MOST_LINES)
        output_format(out, "  The first %d of %" PRId64 " columns with errors are shown.\n", MOST_LINES,
                      this_map->column_count);
    else if (this_map->damaged_only)
        output_text(out, "  Only columns with errors are shown.\n");
}

static void draw(output *out, const map *this_map) {
    static const char heading[] = "row group";
    int64_t cell_count = (this_map->row_groups - 1) / this_map->groups_a_cell + 1;
    int64_t lines = this_map->column_count < MOST_LINES ? this_map->column_count : MOST_LINES;
    size_t width = strlen(heading);
    for (int64_t line = 0; line < lines; line++) {
        size_t own_width = print_label(NULL, this_map->columns[line], 0);
        width = own_width > width ? own_width : width;
    }
    output_text(out, "\n");
    print_label(out, heading, width);
    for (int64_t cell = 0; cell == 0 || cell + TICK <= cell_count; cell += TICK)
        output_format(out, "%-*" PRId64, cell + 2 * TICK <= cell_count ? TICK : 0, cell * this_map->groups_a_cell);
    output_text(out, "\n");
    for (int64_t line = 0; line < lines; line++) {
        uint8_t cells[MOST_CELLS];
        mark_cells(this_map, this_map->columns[line], cells);
        print_label(out, this_map->columns[line], width);
        for (int64_t cell = 0; cell < cell_count; cell++)
            output_coloured(out, marks[cells[cell]].colour, marks[cells[cell]].sign);
        output_text(out, "\n");
    }
    print_legend(out, this_map);
    output_text(out, "\n");
}

static bool has_error_in_a_row_group(const creak_report *report) {
    const creak_error *error;
    for (int64_t i = 0; (error = creak_report_error(report, i)); i++) {
        if (creak_error_row_group(error) >= 0)
            return true;
    }
    return false;
}

/* Draws the findings of a scan's file as columns by row groups, to fit the terminal. Draws nothing unless an error lies
 * in a row group. */
static void print_damage_map(output *out, const creak_scan *scan, int64_t file_index, const creak_report *report) {
    creak_file *file = NULL;
    if (has_error_in_a_row_group(report))
        creak_error_free(creak_file_open(scan, file_index, &file));
    const creak_metadata *metadata = creak_file_metadata(file);
    map plan = {.report = report, .row_groups = creak_metadata_row_groups(metadata)};
    if (plan.row_groups > 0) {
        int64_t room = (int64_t)output_width(out) - WIDEST_NAME - 5;
        int64_t cells = room < FEWEST_CELLS ? FEWEST_CELLS : (room > MOST_CELLS ? MOST_CELLS : room);
        plan.groups_a_cell = (plan.row_groups - 1) / cells + 1;
        choose_columns(&plan, creak_metadata_schema(metadata));
        if (plan.column_count > MOST_LINES) {
            plan.column_count = 0;
            plan.damaged_only = true;
            choose_columns(&plan, creak_metadata_schema(metadata));
        }
        draw(out, &plan);
    }
    creak_file_free(file);
}

/* The command. */

enum { DEFAULT_MAX_FINDINGS = 1000 };

typedef struct verification {
    session *run;
    creak_scan *scan;
    int32_t fail_on;
    progress line;
    creak_summary *summary;
    creak_error *worst; /* the first of the errors that lead to the worst verdict, apart from known bugs */
    int32_t worst_verdict;
} verification;

/* Consumes `text`, which is NULL if there was no memory for it. */
static void print_made(output *out, char *text, const char *end) {
    if (text)
        output_format(out, "%s%s", text, end);
    else
        output_fail(out, ENOMEM);
    free(text);
}

static void print_unless_zero(output *out, int64_t count, const char *noun) {
    if (count > 0) {
        output_text(out, ", ");
        output_count(out, count, noun);
    }
}

static void print_verdict(output *out, const creak_report *report) {
    int64_t errors = 0, warnings = 0;
    while (creak_report_error(report, errors))
        errors++;
    while (creak_report_warning(report, warnings))
        warnings++;
    int32_t verdict = creak_report_verdict(report);
    const char *colour = verdict == CREAK_VERDICT_OK ? GREEN : verdict < CREAK_VERDICT_SUSPECT ? YELLOW : RED;
    output_escaped(out, bytes_of(creak_report_file(report)));
    output_text(out, ": ");
    output_coloured(out, colour, creak_verdict_name(verdict));
    print_unless_zero(out, errors, "error");
    print_unless_zero(out, warnings, "warning");
    print_unless_zero(out, creak_report_rows(report), verdict > CREAK_VERDICT_MISLEADING ? "readable row" : "row");
    print_unless_zero(out, creak_report_count(report, CREAK_COUNT_ROWS_LOST), "lost row");
    output_text(out, "\n");
}

static void note_worst(verification *job, const creak_report *report) {
    const creak_error *error;
    for (int64_t i = 0; (error = creak_report_error(report, i)); i++) {
        if (creak_report_error_verdict(report, i) <= job->worst_verdict || creak_error_writer_bug(error))
            continue;
        creak_error_free(job->worst);
        job->worst = creak_error_copy(error);
        job->worst_verdict = creak_report_error_verdict(report, i);
    }
}

/* The audit leaves out its own baseline, and adds the files that are gone. Those get an index past the last. */
static int64_t index_in_scan(verification *job, const creak_report *report) {
    const char *name;
    while ((name = creak_scan_file_name(job->scan, job->line.files_done)) &&
           strcmp(name, creak_report_file(report)) != 0)
        job->line.files_done++;
    return job->line.files_done++;
}

static void print_report(verification *job, const creak_report *report, int64_t index) {
    output *out = &job->run->out;
    bool passes = creak_report_verdict(report) == CREAK_VERDICT_OK &&
                  !(job->fail_on == CREAK_FAIL_ON_WARNING && creak_report_warning(report, 0));
    if (passes && has_flag(job->run, FLAG_QUIET))
        return;
    progress_erase(&job->line);
    if (has_flag(job->run, FLAG_JSON)) {
        print_made(out, creak_report_json(report), "\n");
    } else {
        print_findings(out, report, false);
        if (out->is_terminal)
            print_damage_map(out, job->scan, index, report);
        print_verdict(out, report);
        print_costly_column(out, job->scan, index, report);
        print_repair_notes(out, &job->run->given, report);
    }
    output_flush(out);
}

static creak_audit *open_audit(const verification *job) {
    const arguments *given = &job->run->given;
    creak_audit *audit = creak_audit_open(job->scan);
    if (has_flag(job->run, FLAG_SAME_SCHEMA))
        creak_audit_require_same_schema(audit);
    if (has_flag(job->run, FLAG_SAVE_BASELINE))
        creak_audit_save_baseline(audit, setting_of(given, FLAG_SAVE_BASELINE)->text);
    for (const setting *each = given->settings; each < given->settings + given->setting_count; each++)
        if (each->id == FLAG_FORGET)
            creak_audit_forget(audit, each->text);
    return audit;
}

/* `*is_cut_short` is set if the output failed before the last file. */
static creak_error *audit_files(verification *job, bool *is_cut_short) {
    creak_audit *audit = open_audit(job);
    creak_audit_set_progress(audit, progress_update, &job->line);
    while (creak_scan_file_name(job->scan, job->line.files))
        job->line.files++;
    for (creak_report *report; !*is_cut_short && (report = creak_audit_next(audit)); creak_report_free(report)) {
        creak_summary_add(job->summary, report);
        note_worst(job, report);
        *is_cut_short = job->run->out.failure;
        print_report(job, report, index_in_scan(job, report));
        *is_cut_short |= job->run->out.failure && job->line.files_done < job->line.files;
    }
    progress_erase(&job->line);
    return creak_audit_close(audit);
}

static void print_ending(const verification *job) {
    output *out = &job->run->out;
    int32_t format = out->has_colour ? CREAK_SUMMARY_COLOURED_TEXT : CREAK_SUMMARY_TEXT;
    print_made(out, creak_summary_format(job->summary, format), "");
    if (job->worst)
        print_advice(out, job->worst);
    if (creak_error_reason(job->worst) == CREAK_REASON_BASELINE_MISMATCH && has_flag(job->run, FLAG_FORGET)) {
        start_note(out);
        output_text(out,
                    "No pattern accepts such a change. If it was deliberate, give --forget the file's full name.\n");
    }
    if (creak_error_reason(job->worst) == CREAK_REASON_NOT_PARQUET) {
        start_note(out);
        output_text(out, "To leave other files out, give --include '*.parquet' or --exclude.\n");
    }
}

static void verify_all(verification *job) {
    session *run = job->run;
    time_t started = time(NULL);
    int64_t start = now_ms();
    bool is_cut_short = false;
    creak_error *error = session_start(run);
    if (!error && !(error = session_scan_each(run, &job->scan)))
        error = audit_files(job, &is_cut_short);
    creak_summary_set_time(job->summary, started, now_ms() - start);
    for (int32_t cause = 0; job->scan && creak_scan_skipped(job->scan, cause) != CREAK_UNKNOWN; cause++)
        creak_summary_set_skipped(job->summary, cause, creak_scan_skipped(job->scan, cause));
    if ((job->line.files_done || !error) && !has_flag(run, FLAG_JSON))
        print_ending(job);
    output_flush(&run->out);
    creak_summary_set_failure(job->summary, error);
    fail_with(run, error);
    /* Status 0 means that every file passed, so a closed pipe is a failure while some are unread. */
    if (is_cut_short && creak_summary_status(job->summary) == 0) {
        error = creak_error_new(CREAK_REASON_WRITE_FAILED, NULL, "The output failed before the last file");
        creak_summary_set_failure(job->summary, error);
        creak_error_free(error);
    }
}

static int32_t fail_on(const session *run) {
    const setting *level = setting_of(&run->given, FLAG_FAIL_ON);
    if (has_flag(run, FLAG_STRICT))
        return CREAK_FAIL_ON_WARNING;
    return level ? (int32_t)level->number : CREAK_FAIL_ON_MISLEADING;
}

int run_verify(session *run) {
    if (report_file_open(run) != 0)
        return EXIT_CANNOT_WRITE;
    const setting *most = setting_of(&run->given, FLAG_MAX_FINDINGS);
    verification job = {.run = run, .fail_on = fail_on(run), .line = progress_start(&run->messages)};
    if (!(job.summary = creak_summary_new(job.fail_on, most ? most->number : DEFAULT_MAX_FINDINGS)))
        return fail_with(run, no_memory());
    verify_all(&job);
    int status = report_file_write_summary(run, job.summary) ? EXIT_CANNOT_WRITE : creak_summary_status(job.summary);
    creak_summary_free(job.summary);
    creak_error_free(job.worst);
    creak_scan_free(job.scan);
    return status;
}
