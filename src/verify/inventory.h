/* An audit's use of a baseline as a whole: which entries its files have taken, which files are gone, and the baseline
 * that it saves. Only the calling thread uses it. */
#ifndef CREAK_VERIFY_INVENTORY_H
#define CREAK_VERIFY_INVENTORY_H

#include "file/baseline/baseline.h"
#include "file/baseline/saving.h"
#include "reader/scan.h"

/* A zeroed one has no baseline. */
typedef struct inventory {
    baseline *stored;        /* owned */
    baseline_writer *writer; /* NULL unless one is saved */
    name_list forgotten;     /* patterns */
    uint8_t *states;         /* of each stored line; NULL before inventory_start */
    name_list missing;       /* as the scan would name them; filled by inventory_find_missing */
} inventory;

void inventory_clear(inventory *known);
/* Without a baseline so far, takes the one at `path`, or else an empty one. */
creak_error *inventory_save_to(inventory *known, creak_scan *scan, const char *path);
/* After the settings, and before the rest. */
creak_error *inventory_start(inventory *known);

/* The entry of a scan's file, which the caller frees: empty if it has none, and NULL if there is no baseline. */
creak_error *inventory_take(inventory *known, const char *file, char **entry);
/* Saves `entry` for the file, if a baseline is saved and it is not NULL or empty. */
creak_error *inventory_save(inventory *known, const char *file, const char *entry);

/* After the last file was taken. */
creak_error *inventory_find_missing(inventory *known, const creak_scan *scan);
/* Adds the entries that no file has replaced, and puts the new baseline in its place. */
creak_error *inventory_commit(inventory *known);

#endif
