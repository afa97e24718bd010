#include "findings.h"
#include "session.h"

#include <creak/dataset.h>
#include <inttypes.h>

/* A count that an error cut short is not printed, since a script would mistake it for the total. */
int run_count(session *run) {
    creak_scan *scan = NULL;
    creak_error *error = session_start(run);
    if (error || (error = session_scan(run, 0, run->given.source_count, &scan)))
        return fail_with(run, error);
    creak_report *report = creak_scan_count(scan);
    creak_scan_free(scan);
    if (!report)
        return fail_with(run, no_memory());
    print_findings(&run->messages, report, true);
    const creak_error *failure = creak_report_error(report, 0);
    if (failure)
        explain_error(run, failure);
    else
        output_format(&run->out, "%" PRId64 "\n", creak_report_rows(report));
    int status = creak_error_code(failure);
    creak_report_free(report);
    return status;
}
