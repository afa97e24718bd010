#include "report_file.h"

#include "findings.h"

#include <stdlib.h>

static int give_up(session *run, creak_error *error) {
    creak_output_free(run->report_file);
    run->report_file = NULL;
    fail_with(run, error);
    return EXIT_CANNOT_WRITE;
}

int report_file_open(session *run) {
    const setting *path = setting_of(&run->given, FLAG_REPORT);
    if (!path)
        return 0;
    creak_error *error = creak_output_open(path->text, CREAK_REPLACE_TEXT, &run->report_file);
    return error ? give_up(run, error) : 0;
}

/* One write, so that a log that several runs append to keeps whole lines. Overwrites the NUL of `line`. */
static creak_error *write_line(creak_output *file, char *line) {
    size_t size = strlen(line);
    line[size] = '\n';
    return creak_output_write(file, line, size + 1);
}

int report_file_write(session *run, char *json) {
    if (!run->report_file || run->is_output_refused) {
        free(json);
        return run->is_output_refused ? EXIT_CANNOT_WRITE : 0;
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
