/* The repair of many files into a folder. An audit tells which need one, and workers repair those side by side. */
#ifndef CREAK_REPAIR_FOLDER_H
#define CREAK_REPAIR_FOLDER_H

#include "reader/scan.h"

#include <creak/repair.h>

/* Whether `path` is to be a folder: it is one or ends in '/', or the scan has a folder or several files. */
bool repairs_into_folder(const creak_scan *scan, const char *path);
/* As creak_repair, whose arguments have been checked. */
creak_error *repair_folder(const creak_scan *scan, const char *path, uint32_t flags, creak_progress *progress,
                           void *self, creak_report **report);

#endif
