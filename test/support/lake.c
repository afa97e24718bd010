#include "support/lake.h"

#include "support/expect.h"
#include "support/reading.h"
#include "support/scratch.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void put_fixture(const char *path, const char *fixture) {
    char name[256];
    size_t size;
    snprintf(name, sizeof name, "testdata/%s", fixture);
    char *bytes = file_contents(name, &size);
    put_file(path, bytes, size);
    free(bytes);
}

void flip_bit(const char *path, int64_t offset, int bit) {
    struct stat facts;
    uint8_t byte;
    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    assert_int_equal(fstat(descriptor, &facts), 0);
    offset += offset < 0 ? facts.st_size : 0;
    assert_int_equal(pread(descriptor, &byte, 1, offset), 1);
    byte ^= (uint8_t)(1 << bit);
    assert_int_equal(pwrite(descriptor, &byte, 1, offset), 1);
    assert_int_equal(futimens(descriptor, (struct timespec[]){facts.st_atim, facts.st_mtim}), 0);
    close(descriptor);
}

static void append(char *out, size_t size, const char *before, const char *word) {
    size_t used = strlen(out);
    snprintf(out + used, size - used, "%s%s", before, word);
}

creak_error *audit_lake(lake_audit how, char *out, size_t size) {
    creak_context *context;
    creak_error *error = creak_context_new(how.threads ? how.threads : 1, &context);
    *out = '\0';
    if (error)
        return error;
    creak_scan *scan = creak_scan_new(context);
    creak_scan_set(scan, CREAK_SALVAGE, 1);
    if (how.exclude)
        creak_scan_exclude_files(scan, how.exclude);
    creak_scan_add_path(scan, how.source);
    if (how.baseline)
        creak_scan_set_baseline(scan, how.baseline);
    creak_audit *audit = creak_audit_open(scan);
    creak_scan_free(scan);
    creak_context_free(context);
    if (how.save_to)
        creak_audit_save_baseline(audit, how.save_to);
    if (how.forget)
        creak_audit_forget(audit, how.forget);
    if (how.forgets_others)
        creak_audit_forget_others(audit);
    for (creak_report *report; (report = creak_audit_next(audit)); creak_report_free(report)) {
        append(out, size, *out ? " " : "", creak_report_file(report));
        append(out, size, ":", creak_verdict_name(creak_report_verdict(report)));
        for (int64_t i = 0; creak_report_error(report, i); i++)
            append(out, size, ",", creak_reason_name(creak_error_reason(creak_report_error(report, i))));
        for (int64_t i = 0; creak_report_warning(report, i); i++)
            append(out, size, ",", creak_reason_name(creak_error_reason(creak_report_warning(report, i))));
    }
    return creak_audit_close(audit);
}
