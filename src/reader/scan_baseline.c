/* Giving a scan its baseline. */
#include "file/baseline/root.h"
#include "reader/scan.h"

#include <creak/baseline.h>
#include <stdlib.h>

/* A baseline that is kept in the lake's own folder is not one of the lake's files. False without memory. */
static bool leave_out(creak_scan *scan, const baseline *stored, const char *path) {
    char *own = baseline_full_path(stored, path);
    bool has_memory = own;
    size_t kept = 0;
    for (size_t i = 0; i < scan->files.count; i++) {
        scan_file file = scan->files.items[i];
        const char *slash = strrchr(file.origin->name, '/');
        bool may_be = has_memory && slash && !file.open && strcmp(slash, strrchr(own, '/')) == 0;
        char *full = may_be ? baseline_full_path(stored, file.origin->name) : NULL;
        has_memory &= full || !may_be;
        if (full && strcmp(full, own) == 0 && scan->listing.folders.count)
            origin_release(file.origin);
        else
            scan->files.items[kept++] = file;
        free(full);
    }
    scan->files.count = kept;
    free(own);
    return has_memory;
}

static bool find_root(const creak_scan *scan, baseline *stored) {
    const name_list *too_new = &scan->listing.too_new;
    size_t count = scan->files.count + too_new->count;
    const char **names = malloc((count + 1) * sizeof *names);
    for (size_t i = 0; names && i < count; i++)
        names[i] = i < too_new->count ? too_new->items[i] : scan->files.items[i - too_new->count].origin->name;
    bool has_memory = names && baseline_find_root(stored, &scan->listing.folders, names, count);
    free(names);
    return has_memory;
}

creak_error *scan_open_baseline(creak_scan *scan, const char *path, baseline **out) {
    *out = NULL;
    if (scan->files.count == 0 && !listing_has_sources(&scan->listing))
        return MISUSE(NO_FILES,
                      "There is no file to compare with the baseline, which is set after the files are added");
    baseline *stored;
    creak_error *error = baseline_open(path, &stored);
    if (!error && ((path && !leave_out(scan, stored, path)) || !find_root(scan, stored)))
        error = error_no_memory(path);
    if (error)
        baseline_release(stored);
    else
        *out = stored;
    return error;
}

void creak_scan_set_baseline(creak_scan *scan, const char *path) {
    if (!scan_is_usable(scan))
        return;
    baseline_release(scan->options.baseline);
    scan->options.baseline = NULL;
    scan->error = path ? scan_open_baseline(scan, path, &scan->options.baseline)
                       : MISUSE(BAD_ARGUMENT, "The baseline's path is NULL");
}
