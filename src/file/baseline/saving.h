/* Writing a baseline, a line at a time. The file is written atomically. */
#ifndef CREAK_FILE_BASELINE_SAVING_H
#define CREAK_FILE_BASELINE_SAVING_H

#include "errors/error.h"

#include <creak/output.h>

typedef struct baseline_writer baseline_writer;

/* `*out` is to be freed also after a failure. */
creak_error *baseline_writer_open(const char *path, baseline_writer **out);
/* Discards what was not committed. Accepts NULL. */
void baseline_writer_free(baseline_writer *writer);

/* Before the first line. */
void baseline_writer_start(baseline_writer *writer, const char *root, uint64_t root_identity);
/* See output_lock. */
creak_error *baseline_writer_lock(baseline_writer *writer, bool *is_file);
creak_error *baseline_writer_add(baseline_writer *writer, const char *name, const char *entry);
creak_error *baseline_writer_commit(baseline_writer *writer);

#endif
