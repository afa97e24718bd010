/* A baseline names its files relative to a root that it does not store, so that the lake may move. The root is worked
 * out again from the sources of each scan. */
#ifndef CREAK_FILE_BASELINE_ROOT_H
#define CREAK_FILE_BASELINE_ROOT_H

#include "file/baseline/baseline.h"

/* A URL as it is, or else the absolute path without "." and "..", which keeps a '/' at its end. Links are not followed,
 * since a listing names what it finds through them. NULL without memory. */
char *baseline_full_path(const baseline *stored, const char *name);

/* The root is the deepest folder that holds all the listed `folders` and the `files`. Where the baseline knows more of
 * the files from a folder above that, the sources are only part of the lake, and the root is that folder. False without
 * memory. */
bool baseline_find_root(baseline *stored, const name_list *folders, const char *const *files, size_t file_count);

/* What the baseline calls a scan's file or folder: its path from the root, or its full path if it lies outside. NULL
 * without memory. */
char *baseline_name_for(const baseline *stored, const char *name);

#endif
