#include "repair/folder.h"

#include "io/disk.h"
#include "reader/background.h"

#include <creak/output.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each keeps some row groups in memory, and has the workers' help. */
enum { MOST_AT_ONCE = 8 };

/* A zeroed one is idle. */
typedef struct file_repair {
    background_task task;
    const creak_scan *all;
    scan_file source;
    uint32_t flags;
    char *path;
    creak_error *error;
    creak_report *report;
} file_repair;

typedef struct folder_repair {
    const creak_scan *scan;
    const char *folder;
    uint32_t flags;
    size_t root_size;       /* of the start that all names share */
    name_list made_folders; /* in the order of their making */
    file_repair ring[MOST_AT_ONCE];
    size_t started;
    creak_report *report;
} folder_repair;

bool repairs_into_folder(const creak_scan *scan, const char *path) {
    struct stat status;
    return scan->files.count != 1 || scan->listing.folders.count || (*path && path[strlen(path) - 1] == '/') ||
           (stat(path, &status) == 0 && S_ISDIR(status.st_mode));
}

static size_t shared_size(const char *first, size_t size, const char *other) {
    size_t same = 0;
    while (same < size && first[same] == other[same])
        same++;
    return same;
}

/* The deepest folder that holds every source. */
static size_t size_of_root(const creak_scan *scan) {
    const char *first = creak_scan_file_name(scan, 0);
    size_t size = strlen(first);
    for (size_t i = 0; i < scan->listing.folders.count; i++)
        size = shared_size(first, size, scan->listing.folders.items[i]);
    for (size_t i = 0; i < scan->files.count; i++)
        size = shared_size(first, size, scan->files.items[i].origin->name);
    while (size > 0 && first[size - 1] != '/')
        size--;
    return size;
}

/* Makes each folder before a '/' of the path, which is left as it was. */
static creak_error *make_folders(folder_repair *run, char *path) {
    creak_error *error = NULL;
    for (char *end = path; !error && (end = strchr(end + 1, '/'));) {
        *end = '\0';
        if (mkdir(path, 0777) == 0)
            error = names_add(&run->made_folders, path) ? NULL : error_no_memory(path);
        else if (errno != EEXIST && errno != EISDIR)
            error = system_error(path, CREAK_REASON_WRITE_FAILED, "make the folder", errno);
        *end = '/';
    }
    return error;
}

/* With a '/' at its end. NULL if there is no such folder or no memory, and errno says which. */
static char *real_folder(const char *path) {
    text name = {0}, out = {0};
    text_format(&name, "%s/", path);
    char *real = name.failed ? NULL : realpath(name.data, NULL);
    int cause = name.failed || real ? ENOMEM : errno;
    if (real)
        text_format(&out, "%s/", strcmp(real, "/") == 0 ? "" : real);
    char *found = real ? text_finish(&out) : NULL;
    free(name.data);
    free(real);
    errno = cause;
    return found;
}

/* A read of the source would find the saved rows twice, unless the folder is hidden or excluded. */
static creak_error *check_outside_sources(const folder_repair *run) {
    const listing *rules = &run->scan->listing;
    char *output = real_folder(run->folder);
    creak_error *error = output ? NULL : system_error(run->folder, CREAK_REASON_WRITE_FAILED, "use the folder", errno);
    for (size_t i = 0; output && !error && i < rules->folders.count; i++) {
        char *source = real_folder(rules->folders.items[i]);
        if (!source && errno == ENOMEM)
            error = error_no_memory(run->folder);
        else if (source && strncmp(source, output, strlen(source)) == 0 &&
                 (!output[strlen(source)] || listing_allows(rules, rules->folders.items[i], output + strlen(source))))
            error = ERROR_AT(place_of_file(run->folder), OUTPUT_REFUSED,
                             "The output lies in the source '%s', which would then hold rows twice; choose a folder "
                             "outside it, or one whose name starts with '_'",
                             rules->folders.items[i]);
        free(source);
    }
    free(output);
    return error;
}

static creak_error *start_folder(folder_repair *run) {
    text path = {0};
    text_format(&path, "%s/", run->folder);
    creak_error *error = path.failed ? error_no_memory(run->folder) : make_folders(run, path.data);
    free(path.data);
    return error ? error : check_outside_sources(run);
}

static void repair_file(void *self) {
    file_repair *job = self;
    creak_scan alone = *job->all; /* borrows all that it has */
    alone.files.items = &job->source;
    alone.files.count = 1;
    alone.listing.folders.count = 0;
    job->error = creak_repair(&alone, job->path, job->flags, NULL, NULL, &job->report);
}

/* Consumes `part`. False without memory. */
static bool add_part(creak_report *sum, creak_report *part) {
    if (!part || !LIST_PUSH(&sum->repair.parts, part)) {
        creak_report_free(part);
        return false;
    }
    sum->rows += part->rows;
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        if (!checked_add(sum->counts[i], part->counts[i], &sum->counts[i]))
            sum->counts[i] = INT64_MAX;
    return report_add_copies(sum, &sum->errors, &part->errors) &&
           report_add_copies(sum, &sum->warnings, &part->warnings) &&
           report_add_copies(sum, &sum->repair.mended, &part->repair.mended);
}

static creak_report *report_not_saved(const char *name, const creak_error *error) {
    creak_report *report = report_new(name, 1);
    if (report && report_add(report, &report->errors, creak_error_copy(error))) {
        report->repair.is_repair = true;
        report->counts[CREAK_COUNT_FILES_NOT_READ] = 1;
        return report;
    }
    creak_report_free(report);
    return NULL;
}

/* An output that is refused costs only its own file. Any other failure would meet the next one too. */
static creak_error *finish_file(folder_repair *run, file_repair *job) {
    background_finish(&job->task);
    creak_error *error = job->error;
    int32_t reason = creak_error_reason(error);
    if (reason == CREAK_REASON_OUTPUT_REFUSED || reason == CREAK_REASON_UNKNOWN_COLUMN ||
        reason == CREAK_REASON_FILE_MISSING) {
        job->report = report_not_saved(job->source.origin ? job->source.origin->name : creak_error_file(error), error);
        creak_error_free(error);
        error = NULL;
    }
    if (job->all && !error && !add_part(run->report, job->report))
        error = error_no_memory(NULL);
    free(job->path);
    *job = (file_repair){0};
    return error;
}

static bool leaves_its_folder(const char *name) {
    return strncmp(name, "../", 3) == 0 || strstr(name, "/../");
}

static creak_error *choose_path(folder_repair *run, file_repair *job) {
    const char *name = job->source.origin->name, *relative = name + run->root_size;
    if (leaves_its_folder(relative))
        return ERROR_AT(place_of_file(name), OUTPUT_REFUSED,
                        "The name has '..' below the folder that holds all sources, so it has no place in the output");
    text path = {0};
    text_format(&path, "%s%s%s", run->folder, run->folder[strlen(run->folder) - 1] == '/' ? "" : "/", relative);
    if (!(job->path = text_finish(&path)))
        return error_no_memory(name);
    struct stat status;
    if (stat(job->path, &status) != 0)
        return make_folders(run, job->path);
    if (S_ISDIR(status.st_mode))
        return ERROR_AT(place_of_file(job->path), OUTPUT_REFUSED, "A folder is where the file would be written");
    return run->flags & CREAK_REPAIR_FORCE ? creak_output_check_scan(job->path, run->scan) : NULL;
}

/* `source` is NULL for a file that only the baseline knows. A source that is not local is read by the calling thread.
 */
static creak_error *start_file(folder_repair *run, const scan_file *source, const creak_report *audit) {
    file_repair *job = &run->ring[run->started++ % MOST_AT_ONCE];
    creak_error *error = finish_file(run, job);
    if (error)
        return error;
    *job = (file_repair){.all = run->scan, .source = source ? *source : (scan_file){0}, .flags = run->flags};
    job->error = source ? choose_path(run, job) : creak_error_copy(creak_report_error(audit, 0));
    if (source && !job->error)
        background_start(&job->task, source->origin->is_local ? run->scan->context : NULL, repair_file, job);
    return NULL;
}

/* The audit leaves out its own baseline, and adds the files that are gone at its end. */
static const scan_file *find_source(const creak_scan *scan, size_t *next, const char *name) {
    while (*next < scan->files.count)
        if (strcmp(scan->files.items[(*next)++].origin->name, name) == 0)
            return &scan->files.items[*next - 1];
    return NULL;
}

static creak_error *repair_files(folder_repair *run, creak_progress *progress, void *self) {
    creak_scan settings = *run->scan;
    if (settings.options.checksums == CREAK_CHECKSUMS_OFF)
        settings.options.checksums = CREAK_CHECKSUMS_VERIFY;
    settings.options.trusts_values |= (run->flags & CREAK_REPAIR_TRUST_VALUES) != 0;
    creak_audit *audit = creak_audit_open(&settings);
    creak_audit_set_progress(audit, progress, self);
    creak_error *error = NULL;
    size_t next = 0;
    for (creak_report *found; !error && (found = creak_audit_next(audit)); creak_report_free(found)) {
        const scan_file *source = find_source(run->scan, &next, found->file);
        if (creak_report_verdict(found) == CREAK_VERDICT_OK)
            run->report->counts[CREAK_COUNT_FILES_LEFT_ALONE]++;
        else
            error = start_file(run, source, found);
    }
    error_keep_first(&error, creak_audit_close(audit));
    for (size_t i = 0; i < MOST_AT_ONCE; i++)
        error_keep_first(&error, finish_file(run, &run->ring[(run->started + i) % MOST_AT_ONCE]));
    return error;
}

creak_error *repair_folder(const creak_scan *scan, const char *path, uint32_t flags, creak_progress *progress,
                           void *self, creak_report **report) {
    folder_repair run = {scan, path, flags, size_of_root(scan), .report = report_new(NULL, scan->options.max_findings)};
    if (!run.report)
        return error_no_memory(path);
    run.report->repair = (repair_outcome){.is_repair = true, .is_of_folder = true};
    creak_error *error = start_folder(&run);
    error = error ? error : repair_files(&run, progress, self);
    bool has_output = false;
    for (size_t i = 0; i < run.report->repair.parts.count; i++)
        has_output |= run.report->repair.parts.items[i]->repair.output != NULL;
    if (!error && has_output && !(run.report->repair.output = strdup(path)))
        error = error_no_memory(path);
    /* Only those that are still empty go. */
    for (size_t i = run.made_folders.count; i-- > 0;)
        rmdir(run.made_folders.items[i]);
    names_clear(&run.made_folders);
    if (error)
        creak_report_free(run.report);
    else
        *report = run.report;
    return error;
}
