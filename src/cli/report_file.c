#include "report_file.h"

#include "findings.h"

#include <stdlib.h>

static creak_error *open_output(const session *run, flag_id id, creak_output **file) {
    const setting *path = setting_of(&run->given, id);
    return path ? creak_output_open(path->text, CREAK_REPLACE_TEXT, file) : NULL;
}

int report_file_open(session *run) {
    creak_error *error = open_output(run, FLAG_REPORT, &run->report_file);
    error = error ? error : open_output(run, FLAG_JUNIT, &run->junit_file);
    error = error ? error : open_output(run, FLAG_HTML, &run->html_file);
    return fail_with(run, error) ? EXIT_CANNOT_WRITE : 0;
}

/* One write, so that a log that several runs append to keeps whole lines. Consumes `text`, and ends it with a newline.
 */
static creak_error *write_output(session *run, creak_output **file, char *text) {
    output_flush(&run->out); /* the report may go to the same place, and comes last */
    output_flush(&run->messages);
    if (!text)
        return no_memory();
    size_t size = strlen(text);
    text[size] = '\n';
    creak_error *error = creak_output_write(*file, text, size + 1);
    free(text);
    if (!error) {
        error = creak_output_commit(*file);
        *file = NULL;
    }
    return error;
}

int report_file_write(session *run, char *json) {
    if (!run->report_file || run->is_output_refused) {
        free(json);
        return run->is_output_refused ? EXIT_CANNOT_WRITE : 0;
    }
    return fail_with(run, write_output(run, &run->report_file, json)) ? EXIT_CANNOT_WRITE : 0;
}

/* The JSON comes last, so that its status tells of a failure to write the others. */
int report_file_write_summary(session *run, creak_summary *summary) {
    creak_output **files[] = {&run->html_file, &run->junit_file, &run->report_file};
    static const int32_t formats[] = {CREAK_SUMMARY_HTML, CREAK_SUMMARY_JUNIT, CREAK_SUMMARY_JSON};
    bool has_failed = run->is_output_refused;
    for (size_t i = 0; i < COUNT_OF(files) && !run->is_output_refused; i++) {
        creak_error *error = *files[i] ? write_output(run, files[i], creak_summary_format(summary, formats[i])) : NULL;
        creak_summary_set_failure(summary, error);
        has_failed |= fail_with(run, error) != 0;
    }
    return has_failed ? EXIT_CANNOT_WRITE : 0;
}
