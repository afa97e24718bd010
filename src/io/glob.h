/* The patterns of creak_scan_include_files and creak_scan_exclude_files, which are written as in .gitignore. */
#ifndef CREAK_IO_GLOB_H
#define CREAK_IO_GLOB_H

#include <creak/base.h>

/* Whether `pattern` matches whole parts of `path`: the last ones, or with `or_folder` any. A leading '/' ties it to
 * the start of the path, a trailing one makes it match all under a folder, and a part "**" matches any folders. */
bool glob_matches(const char *pattern, const char *path, bool or_folder);

#endif
