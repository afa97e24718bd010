/* A footer for a file whose own is damaged or missing, so that everything above reads it as usual.
 *
 *     bytes --subfiles.h--> subfiles --+-- with a footer: its row groups, shifted --+
 *                                      |                                            +--footer.h
 *     schema_search.h --> a schema ----+-- without: trial.h ----------------------+
 *
 * The result is metadata that was parsed from a footer which exists only in memory. */
#ifndef CREAK_DAMAGE_RECOVER_RECOVER_H
#define CREAK_DAMAGE_RECOVER_RECOVER_H

#include "damage/recover/neighbours.h"
#include "errors/report.h"
#include "file/file.h"

/* Is told how many of the input's bytes have been searched for pages. A zeroed one is told nothing. */
typedef struct page_list_progress {
    void (*tell)(void *self, int64_t offset, int64_t size);
    void *self;
} page_list_progress;

/* What a caller gives beside its options. */
typedef struct recovery_hints {
    creak_file *schema_file;   /* holds a reference; may be NULL */
    char *typed_schema;        /* owned; may be NULL, and is if there is a file */
    neighbourhood *neighbours; /* holds a reference */
    page_list_progress progress;
} recovery_hints;

/* Whether the caller expects a file without a footer, and has said where its schema is to come from. */
static inline bool has_schema_source(const recovery_hints *hints, const options *limits) {
    return hints->schema_file || hints->typed_schema || limits->infers_schema;
}

/* Each list is in file order. A zeroed one is empty. */
typedef struct recovery_findings {
    error_list losses; /* faults that cost rows, or leave the file's end unknown */
    error_list mended; /* faults that cost none */
    error_list notes;  /* warnings: where the schema came from */
} recovery_findings;

/* Sets the metadata of a bare file, which did not open because of `cause`. Where there is nothing to go on with, it
 * gives that error, and why; or `schema-does-not-fit` for the hints' file. */
creak_error *recover_footer(creak_file *file, const recovery_hints *hints, const creak_error *cause,
                            recovery_findings *found);
/* For a file that opened, that nobody else uses yet, and of which nothing has been found. If its footer contradicts
 * itself, its pages or the hints' schema, and the pages give all of its rows, replaces the metadata. Fails with
 * CREAK_IO, or with `schema-does-not-fit` if the footer stands and gives a column another meaning than the hints do. */
creak_error *reconsider_footer(creak_file *file, const recovery_hints *hints, recovery_findings *found);
void recovery_findings_clear(recovery_findings *found);

#endif
