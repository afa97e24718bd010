/* A stored baseline, open for look-ups by file. Only the names are held in memory: an entry is read when it is wanted,
 * so that a lake of wide files costs no more than one of narrow files. docs/verify.md specifies the format. */
#ifndef CREAK_FILE_BASELINE_BASELINE_H
#define CREAK_FILE_BASELINE_BASELINE_H

#include "base/names.h"
#include "errors/error.h"
#include "io/input.h"

#include <creak/output.h>

#define BASELINE_START "creak baseline "
#define BASELINE_END "end "
enum { BASELINE_VERSION = 2 };

typedef struct baseline_line {
    char *name; /* from the root, or a full path */
    int64_t entry_start;
    size_t entry_size;
    uint64_t entry_hash;
} baseline_line;

/* Counted, and safe to share between threads once it has its root. */
typedef struct baseline {
    reference_count references;
    input file;                /* its origin is NULL in an empty baseline that is stored nowhere */
    LIST(baseline_line) lines; /* by name, without repeats */
    char *working_folder;      /* as it was at the start */
    /* A full path that is empty or ends in '/'; see file/baseline/root.h. At first it is the one that was saved, or
     * NULL in version 1. */
    char *root;
    uint64_t root_identity; /* as it was saved; 0 if it is not known */
    long version;
} baseline;

/* Reads the whole file once, to check it. With NULL for `path`, gives an empty baseline. */
creak_error *baseline_open(const char *path, baseline **out);
/* Both accept NULL. */
baseline *baseline_retain(baseline *stored);
void baseline_release(baseline *stored);

/* After names were changed. */
void baseline_sort(baseline *stored);
/* The first line whose name is not before `name`, which may be the end of the lines. */
size_t baseline_lower_bound(const baseline *stored, const char *name);
/* NULL if there is none. */
const baseline_line *baseline_line_named(const baseline *stored, const char *name);
/* The text for fingerprint_parse, in the form of the latest version. The caller frees it. */
creak_error *baseline_read_entry(const baseline *stored, const baseline_line *line, char **out);

/* Writes a baseline, a line at a time. The file is written atomically. */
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
