/* Opening a file whose footer or envelope is damaged, so that everything above reads it as usual.
 *
 *     source --unframe.h--> bytes --envelope.h--> subfiles --+-- with a footer: its row groups, shifted --+
 *                                                            |                                            +--footer.h
 *                      schema_search.h --> a schema ---------+-- without: page_list.h (fit.h), layout.h --+
 *
 * The result is a creak_file whose metadata was parsed from a footer that exists only in memory. */
#ifndef CREAK_DAMAGE_RECOVER_RECOVER_H
#define CREAK_DAMAGE_RECOVER_RECOVER_H

#include "errors/report.h"
#include "file/file.h"

/* Is told how many of the input's bytes have been searched for pages. A zeroed one is told nothing. */
typedef struct page_list_progress {
    void (*tell)(void *self, int64_t offset, int64_t size);
    void *self;
} page_list_progress;

/* What a caller gives beside its options. */
typedef struct recovery_hints {
    creak_file *schema_file; /* holds a reference; may be NULL */
    page_list_progress progress;
} recovery_hints;

/* Each list is in file order. A zeroed one is empty. */
typedef struct recovery_findings {
    error_list losses; /* faults that cost rows, or leave the file's end unknown */
    error_list mended; /* faults that cost none */
    error_list notes;  /* warnings: where the schema came from */
} recovery_findings;

/* As file_open, but goes on where that finds the envelope or footer damaged. Where there is nothing to go on with, it
 * gives file_open's error, and why; or `schema-does-not-fit` for the hints' file. `found` is to be cleared anyway. */
creak_error *recover_open(origin *from, const options *limits, footer_supplier supplier, const recovery_hints *hints,
                          creak_file **out, recovery_findings *found);
void recovery_findings_clear(recovery_findings *found);

#endif
