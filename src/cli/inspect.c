#include "outline.h"
#include "repair_note.h"
#include "session.h"

/* Returns the code of the first error. */
static int inspect_source(session *run, outline *text, int source) {
    creak_scan *scan;
    creak_error *error = session_scan(run, source, 1, &scan);
    bool has_patterns = has_flag(run, FLAG_INCLUDE) || has_flag(run, FLAG_EXCLUDE);
    if (creak_error_reason(error) == CREAK_REASON_NO_FILES && has_patterns && run->given.source_count > 1) {
        creak_error_free(error);
        return 0;
    }
    if (error)
        return fail_with(run, error);
    creak_inspection *inspection = creak_inspect_open(scan, text->pages);
    creak_scan_free(scan);
    bool as_json = has_flag(run, FLAG_JSON);
    int status = 0;
    creak_error *first_fault = NULL; /* of the current file */
    for (int32_t kind; output_drain(&run->out) && (kind = creak_inspect_next(inspection));) {
        if (!status)
            status = creak_error_code(creak_inspect_error(inspection));
        if (as_json)
            output_text(&run->out, creak_inspect_json(inspection));
        else
            outline_item(text, inspection, kind);
        if (!first_fault && !as_json)
            first_fault = creak_error_copy(creak_inspect_error(inspection));
        if (kind == CREAK_ITEM_END) {
            print_repair_command(text->messages, &run->given, first_fault);
            creak_error_free(first_fault);
            first_fault = NULL;
        }
    }
    creak_error_free(first_fault);
    outline_finish(text);
    output_clear(&text->summary.totals); /* of a file that was not finished */
    int own_status = fail_with(run, creak_inspect_close(inspection));
    return status ? status : own_status;
}

int run_inspect(session *run) {
    if (has_flag(run, FLAG_SUMMARY) && (has_flag(run, FLAG_JSON) || has_flag(run, FLAG_PAGES)))
        return fail_with(run, usage_error("Flag --summary cannot be combined with --json or --pages"));
    int status = fail_with(run, session_start(run));
    if (status)
        return status;
    outline text = {.out = &run->out,
                    .messages = &run->messages,
                    .pages = has_flag(run, FLAG_PAGES),
                    .summarizes = has_flag(run, FLAG_SUMMARY)};
    for (int source = 0; source < run->given.source_count && !run->out.failure; source++) {
        int source_status = inspect_source(run, &text, source);
        status = status ? status : source_status;
    }
    return status;
}
