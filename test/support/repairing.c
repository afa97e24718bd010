#include "support/repairing.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

memory_file memory_file_open(void) {
    memory_file file = {memfd_create("output", MFD_CLOEXEC)};
    snprintf(file.path, sizeof file.path, "/dev/fd/%d", file.descriptor);
    return file;
}

creak_bytes memory_file_take(memory_file file) {
    off_t size = lseek(file.descriptor, 0, SEEK_END);
    uint8_t *bytes = size < 0 ? NULL : malloc((size_t)size + 1);
    if (!bytes || pread(file.descriptor, bytes, (size_t)size, 0) != size)
        abort();
    close(file.descriptor);
    return (creak_bytes){bytes, (size_t)size};
}

repaired repair_scan(const creak_scan *scan, uint32_t flags) {
    memory_file file = memory_file_open();
    repaired done;
    done.error = creak_repair(scan, file.path, flags, NULL, NULL, &done.report);
    done.output = memory_file_take(file);
    return done;
}

void repaired_clear(repaired *done) {
    creak_error_free(done->error);
    creak_report_free(done->report);
    free((void *)done->output.data);
}

creak_scan *scan_of_output(creak_bytes output) {
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_memory(scan, "output", output.data, output.size);
    return scan;
}

creak_error *flaw_in_output(creak_scan *scan) {
    creak_scan_set(scan, CREAK_CHECKSUMS, CREAK_CHECKSUMS_REQUIRE);
    creak_audit *audit = creak_audit_open(scan);
    creak_report *report = creak_audit_next(audit);
    creak_error *error = creak_audit_close(audit);
    if (!error)
        error = creak_error_copy(creak_report_error(report, 0));
    creak_report_free(report);
    creak_scan_free(scan);
    return error;
}
