#include "errors/report.h"
#include "io/disk.h"
#include "io/input.h"
#include "repair/copy.h"
#include "repair/flips.h"
#include "repair/folder.h"
#include "repair/footer.h"
#include "repair/opening.h"
#include "repair/outcome.h"
#include "verify/one_file.h"

#include <stdlib.h>
#include <unistd.h>

/* Files near a repair's source that state its size, offsets or checksums, and so would not fit the output. */

#define REGISTER_ANEW(how) \
    "has the source's size, so do not put the output in its place: " how ", and append the output's rows to the table"

/* What may lie in the source's folder or in one above it. */
static const struct table_mark {
    const char *name, *remedy;
} marks[] = {
    {"_delta_log", "The Delta log " REGISTER_ANEW("move the source away, run FSCK REPAIR TABLE")},
    {"metadata/version-hint.text", "The Iceberg table " REGISTER_ANEW("remove the source from the table")},
    {".hoodie", "The Hudi table " REGISTER_ANEW("remove the source from the table")},
    {"_metadata",
     "The summary has the source's offsets: if the output takes its place, delete the summary or write it anew"},
};

/* Leaves `path` as it was. */
static bool warn_if_there(creak_report *report, text *path, const char *name, const char *remedy, bool *is_there) {
    size_t size = path->size;
    text_add(path, name);
    if (path->failed)
        return false;
    *is_there = access(path->data, F_OK) == 0;
    creak_error *warning =
        *is_there ? ERROR_AT(place_of_file(report->file), DESCRIBED_ELSEWHERE, "%s (%s)", remedy, path->data) : NULL;
    text_end_at(path, path->data + size);
    bool has_memory =
        !warning || (error_is_loss(warning) && report_add(report, &report->warnings, creak_error_copy(warning)));
    creak_error_free(warning);
    return has_memory;
}

/* Adds a warning for each kind that a file on disk has, with what to do about it. False without memory. */
static bool warn_of_companions(creak_report *report, const origin *source) {
    char *real = origin_is_disk_file(source) ? realpath(source->name, NULL) : NULL;
    if (!real)
        return true;
    const char *name = strrchr(real, '/') + 1;
    text path = {0}, checksums = {0};
    text_add_bytes(&path, real, (size_t)(name - real));
    text_format(&checksums, ".%s.crc", name);
    bool is_there[COUNT_OF(marks)] = {0};
    bool has_memory = !checksums.failed && warn_if_there(report, &path, checksums.data,
                                                         "Spark and Hadoop compare the source with the checksums "
                                                         "beside it: if the output takes its place, delete them",
                                                         &(bool){false});
    for (size_t size = path.size; has_memory && size > 0; size--) {
        if (real[size - 1] != '/')
            continue;
        text_end_at(&path, path.data + size);
        for (size_t i = 0; has_memory && i < COUNT_OF(marks); i++)
            has_memory = is_there[i] || warn_if_there(report, &path, marks[i].name, marks[i].remedy, &is_there[i]);
    }
    free(real);
    free(path.data);
    free(checksums.data);
    return has_memory;
}

/* The repair of one file. */

/* Small row groups are examined together, up to either of these, so that threads have work. */
enum { EXAMINED_BYTES = 16 << 20, EXAMINED_CHUNKS = 1024 };

static int64_t groups_to_examine(const creak_metadata *metadata, int64_t first) {
    int64_t count = 0;
    for (int64_t bytes = 0, chunks = 0;
         first + count < metadata->group_count && bytes < EXAMINED_BYTES && chunks < EXAMINED_CHUNKS; count++) {
        const group_entry *group = &metadata->groups[first + count];
        chunks += metadata->schema.leaf_count + 1;
        for (int64_t i = 0; i < group->stored.columns.count; i++)
            bytes += MIN(group->chunks[i].size, EXAMINED_BYTES);
    }
    return count;
}

static creak_error *decide_rows(examination *exam) {
    repair_job *job = exam->job;
    error_list mended = {0};
    creak_error *error = examine_with_flips(exam, &mended);
    bool had_memory = outcome_take(job->report, &job->report->repair.mended, &mended);
    if (error)
        return error;
    return had_memory && outcome_add(job->report, exam) ? NULL : job_no_memory(job);
}

typedef struct copy_task {
    examination exam;
    thrift_list stored; /* starts with the next row group to be copied, in the footer */
    creak_error *error;
} copy_task;

static void copy_examined(void *self) {
    copy_task *task = self;
    repair_job *job = task->exam.job;
    for (int64_t i = 0; i < task->exam.group_count && !task->error; i++) {
        task->error = copy_group(job, &task->exam.groups[i], task->stored.bytes);
        error_keep_first(&task->error, creak_error_copy(job->writer.failure));
        thrift_fault cannot_happen;
        thrift_next_struct(&task->stored, &layout_row_group, &(row_group){0}, &cannot_happen);
    }
    examination_clear(&task->exam);
}

static creak_error *repair_groups(repair_job *job) {
    const creak_metadata *metadata = job->file->metadata;
    /* A remote source reads ahead in the order in which ranges are announced, which two readers at once would upset. */
    creak_context *context = job->file->input.origin->is_local ? job->scan->context : NULL;
    copy_task task = {.stored = metadata->stored.row_groups};
    job->report->counts[CREAK_COUNT_CHUNKS_NOT_READ] = metadata->chunk_count;
    creak_error *error = NULL;
    for (int64_t first = 0; first < metadata->group_count && !error;) {
        examination exam = {job, first, groups_to_examine(metadata, first)};
        first += exam.group_count;
        error = decide_rows(&exam);
        background_finish(&job->copying);
        error_keep_first(&error, creak_error_copy(task.error));
        if (error) {
            examination_clear(&exam);
        } else {
            task.exam = exam;
            background_start(&job->copying, first < metadata->group_count ? context : NULL, copy_examined, &task);
        }
    }
    error_keep_first(&error, task.error);
    job_tell_progress(job, metadata->rows);
    return error;
}

static creak_error *note_envelope(repair_job *job) {
    creak_report *found = audit_footer(job->file);
    bool is_noted = found && outcome_take(job->report, &job->report->repair.mended, &found->errors);
    creak_report_free(found);
    return is_noted ? NULL : job_no_memory(job);
}

static creak_error *commit(repair_job *job, const char *path) {
    write_footer(job);
    char *written = strdup(path);
    file_writer_check_memory(&job->writer,
                             written && warn_of_companions(job->report, job->scan->files.items[0].origin));
    creak_error *error = creak_error_copy(job->writer.failure);
    if (!error) {
        error = creak_output_commit(job->writer.output);
        job->writer.output = NULL;
    }
    job->report->repair.output = written;
    job->report->rows = job->writer.rows;
    return error;
}

static creak_error *run(repair_job *job, const char *path) {
    creak_error *error = open_source(job);
    if (error || (error = choose_columns(job)) || (error = note_envelope(job)))
        return error;
    flips_attach(job);
    file_writer_start(&job->writer);
    error = repair_groups(job);
    input_traffic(&job->file->input, &job->report->counts[CREAK_COUNT_REQUESTS],
                  &job->report->counts[CREAK_COUNT_BYTES_FETCHED]);
    if (error)
        return file_final_error(job->file, error);
    if ((error = input_check_unchanged(&job->file->input)))
        return error;
    bool is_all_lost = !job->writer.rows && (job->report->errors.count || job->file->metadata->rows);
    return is_all_lost ? NULL : commit(job, path);
}

/* Whether the error is the call's own, and not one for the report. */
static bool is_own_failure(const creak_error *error) {
    return !error_is_loss(error) || creak_error_reason(error) == CREAK_REASON_WRITE_FAILED;
}

/* Consumes an error that ended the repair. It has cost every row, so it stands alone in the report. */
static creak_error *report_instead(repair_job *job, creak_error *error) {
    creak_report *report = report_new(job->report->file, 1);
    if (report) {
        report->repair.is_repair = true;
        report->counts[CREAK_COUNT_FILES_NOT_READ] = 1;
    }
    if (!report)
        creak_error_free(error);
    error = report && report_add(report, &report->errors, error) ? NULL : job_no_memory(job);
    creak_report_free(job->report);
    job->report = report;
    return error;
}

static creak_error *check_arguments(const creak_scan *scan, const char *path, uint32_t flags) {
    creak_error *error = scan_check(scan);
    if (error)
        return error;
    if (flags & ~(uint32_t)(CREAK_REPAIR_FORCE | CREAK_REPAIR_TRUST_VALUES))
        return MISUSE(BAD_ARGUMENT, "The flags are %" PRIu32 ", which is not a combination of CREAK_REPAIR_ flags",
                      flags);
    if (!path || !*path)
        return MISUSE(BAD_ARGUMENT, "The path of a repair's output is NULL or empty");
    return scan->files.count ? NULL
                             : MISUSE(NO_FILES, "There is no file to repair: none was given, or the folder has none");
}

static creak_error *start(repair_job *job, const char *path, bool replaces) {
    const char *source = creak_scan_file_name(job->scan, 0);
    if (!(job->report = report_new(source, job->options.max_findings)))
        return error_no_memory(source);
    job->report->repair.is_repair = true;
    creak_error *error = creak_output_check_scan(path, job->scan);
    return error ? error
                 : creak_output_open(path, replaces ? CREAK_REPLACE_ANY : CREAK_REPLACE_NOTHING, &job->writer.output);
}

creak_error *creak_repair(const creak_scan *scan, const char *path, uint32_t flags, creak_progress *progress,
                          void *self, creak_report **report) {
    if (!report)
        return MISUSE(BAD_ARGUMENT, "The report argument of creak_repair is NULL");
    *report = NULL;
    creak_error *error = check_arguments(scan, path, flags);
    if (error)
        return error;
    if (repairs_into_folder(scan, path))
        return repair_folder(scan, path, flags, progress, self, report);
    repair_job job = {scan, scan->options, progress, self};
    job.options.trusts_values |= (flags & CREAK_REPAIR_TRUST_VALUES) != 0;
    job.options.checksums = CREAK_CHECKSUMS_VERIFY;
    if (!(error = start(&job, path, flags & CREAK_REPAIR_FORCE)))
        error = run(&job, path);
    if (error && !is_own_failure(error))
        error = report_instead(&job, error);
    creak_output_free(job.writer.output);
    file_writer_clear(&job.writer);
    free(job.kept_as);
    creak_file_free(job.file);
    flips_clear(&job.flips);
    if (error)
        creak_report_free(job.report);
    else
        *report = job.report;
    return error;
}
