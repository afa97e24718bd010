/* A baseline names its files relative to a root. The lake may move, so the root is worked out again from the sources
 * of each scan, and the one that was saved is only a candidate. */
#ifndef CREAK_FILE_BASELINE_ROOT_H
#define CREAK_FILE_BASELINE_ROOT_H

#include "file/baseline/baseline.h"

/* A URL as it is, or else the absolute path without "." and "..", which keeps a '/' at its end. Links are not followed,
 * since a listing names what it finds through them. NULL without memory. */
char *baseline_full_path(const baseline *stored, const char *name);

/* Of the saved root and the folders that hold all the listed `folders` and the `files`, takes the one from which the
 * baseline knows the most of the files. If the listed folders lie above that, the root moves up, and the names change
 * with it. False without memory. */
bool baseline_find_root(baseline *stored, const name_list *folders, const char *const *files, size_t file_count);

/* What the baseline calls a scan's file or folder: its path from the root, or its full path if it lies outside. NULL
 * without memory. */
char *baseline_name_for(const baseline *stored, const char *name);

/* What a line of `stored` is called from another root. NULL without memory. */
char *baseline_rename(const baseline *stored, const char *name, const char *root);

/* A hash of a folder's device and inode; 0 if it is not on disk. */
uint64_t folder_identity(const char *path);
/* Whether the root is known to be another folder than when the baseline was saved, as a mount point is without its file
 * system. */
bool baseline_root_is_another(const baseline *stored);

#endif
