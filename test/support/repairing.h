/* Repairs whose output goes to memory. */
#ifndef CREAK_TEST_REPAIRING_H
#define CREAK_TEST_REPAIRING_H

#include <creak/creak.h>

/* A file without a name, which `path` reaches. */
typedef struct memory_file {
    int descriptor;
    char path[32];
} memory_file;

memory_file memory_file_open(void);
/* Closes the file, and gives its bytes, which the caller frees. */
creak_bytes memory_file_take(memory_file file);

typedef struct repaired {
    creak_error *error;
    creak_report *report;
    creak_bytes output; /* means nothing unless the report names an output */
} repaired;

repaired repair_scan(const creak_scan *scan, uint32_t flags);
void repaired_clear(repaired *done);

/* A scan of bytes that outlive it, named "output". */
creak_scan *scan_of_output(creak_bytes output);
/* Audits the scan's file with a CRC required on every page. Gives the first error, or NULL. Frees the scan. */
creak_error *flaw_in_output(creak_scan *scan);

#endif
