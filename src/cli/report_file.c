#include "report_file.h"

#include "findings.h"
#include "input.h"

#include <stdlib.h>

static int give_up(session *run, creak_error *error) {
    creak_output_free(run->report_file);
    run->report_file = NULL;
    fail_with(run, error);
    return EXIT_CANNOT_WRITE;
}

/* The value of any other flag may name a file that is read, such as a list of files or of keys. */
static creak_error *protect_arguments(const arguments *given, creak_output *report) {
    creak_error *error = NULL;
    for (int i = 0; i < given->source_count && !error; i++)
        error = creak_output_protect(report, strcmp(given->sources[i], "-") == 0 ? INPUT_PATH : given->sources[i]);
    for (const setting *each = given->settings; each < given->settings + given->setting_count && !error; each++) {
        const char *placeholder = flags[each->id].placeholder;
        if (each->id != FLAG_REPORT && placeholder && (!strcmp(placeholder, "PATH") || !strcmp(placeholder, "FILE")))
            error = creak_output_protect(report, each->text);
    }
    return error;
}

int report_file_open(session *run) {
    const setting *path = setting_of(&run->given, FLAG_REPORT);
    if (!path)
        return 0;
    creak_error *error = creak_output_open(path->text, CREAK_REPLACE_TEXT, &run->report_file);
    const setting *saved = setting_of(&run->given, FLAG_SAVE_BASELINE);
    if (!error && saved && strcmp(saved->text, path->text) == 0)
        error = creak_error_new(CREAK_REASON_OUTPUT_REFUSED, path->text,
                                "Nothing was written: the baseline goes there too");
    if (!error)
        error = protect_arguments(&run->given, run->report_file);
    return error ? give_up(run, error) : 0;
}

void report_file_protect(session *run, const creak_scan *scan) {
    const char *name;
    for (int64_t i = 0; run->report_file && (name = creak_scan_file_name(scan, i)); i++)
        creak_error_free(creak_output_protect(run->report_file, name));
}

/* One write, so that a log that several runs append to keeps whole lines. Overwrites the NUL of `line`. */
static creak_error *write_line(creak_output *file, char *line) {
    size_t size = strlen(line);
    line[size] = '\n';
    return creak_output_write(file, line, size + 1);
}

int report_file_write(session *run, char *json) {
    if (!run->report_file) {
        free(json);
        return 0;
    }
    output_flush(&run->out); /* the report may go to the same place, and comes last */
    output_flush(&run->messages);
    creak_error *error = json ? write_line(run->report_file, json) : no_memory();
    free(json);
    if (!error) {
        error = creak_output_commit(run->report_file);
        run->report_file = NULL;
    }
    return error ? give_up(run, error) : 0;
}
