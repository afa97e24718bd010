#include "costly_column.h"
#include "damage_map.h"
#include "findings.h"
#include "progress.h"
#include "repair_note.h"
#include "report_file.h"
#include "summary.h"

#include <creak/baseline.h>
#include <errno.h>
#include <stdlib.h>

typedef struct verification {
    session *run;
    creak_scan *scan;
    gate level;
    bool warnings_fail;
    progress line;
    totals sum;
    creak_error *worst; /* the first of the errors that lead to the worst verdict, apart from known bugs */
    int32_t worst_verdict;
} verification;

static void print_json(output *out, const creak_report *report) {
    char *json = creak_report_json(report);
    if (json)
        output_format(out, "%s\n", json);
    else
        output_fail(out, ENOMEM);
    free(json);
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
    bool passes =
        creak_report_verdict(report) == CREAK_VERDICT_OK && !(job->warnings_fail && creak_report_warning(report, 0));
    if (passes && has_flag(job->run, FLAG_QUIET))
        return;
    progress_erase(&job->line);
    if (has_flag(job->run, FLAG_JSON)) {
        print_json(out, report);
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
        totals_add(&job->sum, report);
        note_worst(job, report);
        *is_cut_short = job->run->out.failure;
        print_report(job, report, index_in_scan(job, report));
        *is_cut_short |= job->run->out.failure && job->line.files_done < job->line.files;
    }
    progress_erase(&job->line);
    return creak_audit_close(audit);
}

static void print_ending(const verification *job, int status) {
    output *out = &job->run->out;
    print_summary(out, &job->sum);
    print_known_bugs(out, &job->sum);
    if (job->worst)
        print_advice(out, job->worst);
    if (creak_error_reason(job->worst) == CREAK_REASON_NOT_PARQUET) {
        start_note(out);
        output_text(out, "To leave other files out, give --include '*.parquet' or --exclude.\n");
    }
    if (status && status != totals_status(&job->sum, job->level, false)) {
        start_note(out);
        output_format(out, "The warnings fail this run, because of %s.\n",
                      job->level == GATE_WARNING ? "--fail-on warning" : "--strict");
    }
}

static int verify_all(verification *job) {
    session *run = job->run;
    bool is_cut_short = false;
    creak_error *error = session_start(run);
    if (!error && !(error = session_scan_each(run, &job->scan)))
        error = audit_files(job, &is_cut_short);
    totals_finish(&job->sum, job->scan);
    int status = totals_status(&job->sum, job->level, job->warnings_fail);
    if (job->sum.files && !has_flag(run, FLAG_JSON))
        print_ending(job, status);
    output_flush(&run->out);
    bool cannot_save = creak_error_reason(error) == CREAK_REASON_WRITE_FAILED ||
                       creak_error_reason(error) == CREAK_REASON_OUTPUT_REFUSED;
    int own_status = fail_with(run, error);
    /* Status 0 means that every file passed, so a closed pipe is a failure while some are unread. */
    if (cannot_save || (!status && is_cut_short))
        return EXIT_CANNOT_WRITE;
    return status ? status : own_status;
}

int run_verify(session *run) {
    if (report_file_open(run) != 0)
        return EXIT_CANNOT_WRITE;
    const setting *level = setting_of(&run->given, FLAG_FAIL_ON);
    verification job = {
        .run = run, .level = level ? (gate)level->number : GATE_FIRST_ERROR, .line = progress_start(&run->messages)};
    job.warnings_fail = job.level == GATE_WARNING || has_flag(run, FLAG_STRICT);
    int status = verify_all(&job);
    creak_error_free(job.worst);
    creak_scan_free(job.scan);
    return report_file_write(run, totals_json(&job.sum, status)) != 0 ? EXIT_CANNOT_WRITE : status;
}
