/* The targets for the text files that creak reads: baselines and key files. */
#include "fuzz/targets.h"

#include <inttypes.h>
#include <isa-l/crc64.h>
#include <stdlib.h>

/* The input is all but the last line, which is added with a true hash so that the rest gets parsed. */
void fuzz_baseline(knobs with, creak_bytes lines, int32_t encoding) {
    (void)with, (void)encoding;
    text stored = {0};
    text_add_bytes(&stored, lines.data, lines.size);
    text_format(&stored, "end %016" PRIx64 "\n", crc64_ecma_refl(0, lines.data, lines.size));
    char path[PATH_SIZE];
    FILE *file = file_of(bytes_in(&stored), path);
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_path(scan, FUZZED_BASELINE_FOLDER "/lake");
    creak_scan_set_baseline(scan, path);
    creak_audit *audit = creak_audit_open(scan);
    for (creak_report *report; (report = creak_audit_next(audit)); creak_report_free(report))
        for (int64_t i = 0; creak_report_error(report, i); i++)
            require_well_formed(creak_report_error(report, i));
    reason_of(creak_audit_close(audit));
    creak_scan_free(scan);
    fclose(file);
    free(stored.data);
}

void fuzz_key_file(knobs with, creak_bytes lines, int32_t encoding) {
    (void)with, (void)encoding;
    char path[PATH_SIZE];
    FILE *file = file_of(lines, path);
    creak_keys *keys;
    REQUIRE(!creak_keys_new(&keys));
    int32_t reason = reason_of(creak_keys_add_file(keys, path));
    REQUIRE(reason == 0 || reason == CREAK_REASON_KEY_FILE_INVALID);
    creak_keys_free(keys);
    fclose(file);
}
