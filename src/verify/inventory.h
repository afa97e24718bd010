/* An audit's use of a baseline as a whole: the entry of each file, the files that are gone or have moved, what is
 * forgotten, and the baseline that it saves. Only the calling thread uses it. */
#ifndef CREAK_VERIFY_INVENTORY_H
#define CREAK_VERIFY_INVENTORY_H

#include "file/baseline/baseline.h"
#include "file/baseline/fingerprint.h"
#include "reader/scan.h"

typedef struct move_key {
    uint64_t hash;
    size_t file;
    size_t taken; /* in the first of equal keys: how many of them are known to be of no more use */
} move_key;

/* A zeroed one is empty. */
typedef struct moves {
    LIST(move_key) keys;
    LIST(bool) is_found; /* for each file that is gone */
    bool is_sorted;
} moves;

typedef struct gone_file {
    char *path; /* as the scan would name it */
    size_t line;
} gone_file;

/* A zeroed one has no baseline. */
typedef struct inventory {
    baseline *stored;    /* owned */
    name_list forgotten; /* patterns */
    bool forgets_others;
    uint8_t *states; /* of each stored line; NULL before inventory_start */
    LIST(gone_file) gone;
    moves moves; /* numbered as `gone` */

    baseline_writer *writer; /* NULL unless one is saved */
    char *path;
    char replaced[CREAK_IDENTITY_SIZE]; /* the identity of what was at `path`, to tell if another run has saved since */
    name_list saved;                    /* the names that have a new line */
} inventory;

void inventory_clear(inventory *known);
/* Without a baseline so far, takes the one at `path`, or else an empty one. */
creak_error *inventory_save_to(inventory *known, creak_scan *scan, const char *path);
/* After the settings, and before the rest. */
creak_error *inventory_start(inventory *known, const creak_scan *scan);

/* The entry of a scan's file for audit_and_compare, which the caller frees. */
creak_error *inventory_entry(const inventory *known, const char *file, char **entry);

/* The entry that a file had under another name, which the caller frees; NULL if it has not moved. */
typedef struct former_entry {
    char *entry;
    bool is_intact;
} former_entry;

/* Takes the file's new entry, which may be NULL or empty. A file that was damaged as it moved keeps its former one. */
creak_error *inventory_update(inventory *known, const char *file, const char *entry, former_entry *former);

/* After the last file: whether one of `gone` has neither moved nor been forgotten. */
bool inventory_misses(const inventory *known, size_t index);
/* Adds the entries that no file has replaced, and puts the new baseline in its place. */
creak_error *inventory_commit(inventory *known, creak_scan *scan);

#endif
