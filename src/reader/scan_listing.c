/* The calls on a scan that say which of the files that are listed belong to it. */
#include "io/disk.h"
#include "reader/scan.h"

#include <limits.h>

static void add_pattern(creak_scan *scan, name_list *patterns, const char *pattern) {
    if (!pattern || !*pattern || strlen(pattern) >= PATH_MAX)
        scan->error = MISUSE(BAD_ARGUMENT, "The pattern is %s", !pattern ? "NULL" : *pattern ? "too long" : "empty");
    else if (!names_add(patterns, pattern))
        scan->error = error_no_memory(NULL);
}

void creak_scan_include_files(creak_scan *scan, const char *pattern) {
    if (scan_is_usable(scan))
        add_pattern(scan, &scan->listing.includes, pattern);
}

void creak_scan_exclude_files(creak_scan *scan, const char *pattern) {
    if (scan_is_usable(scan))
        add_pattern(scan, &scan->listing.excludes, pattern);
}

void creak_scan_choose_files(creak_scan *scan, const char *folder, const char *const *names, size_t count,
                             bool *chosen) {
    creak_scan_choose_matches(scan, folder, NULL, names, count, chosen);
}

void creak_scan_choose_matches(creak_scan *scan, const char *folder, const char *pattern, const char *const *names,
                               size_t count, bool *chosen) {
    bool has_null = count && (!names || !chosen);
    for (size_t i = 0; !has_null && i < count; i++)
        has_null = !names[i];
    if (scan_is_usable(scan) && has_null)
        scan->error = MISUSE(BAD_ARGUMENT, "A name or the result of creak_scan_choose_files is NULL");
    if (scan_is_usable(scan)) {
        scan->listing.pattern = pattern;
        if (!listing_choose(&scan->listing, folder, names, count, chosen))
            scan->error = error_no_memory(folder);
        scan->listing.pattern = NULL;
    }
    if (!scan_is_usable(scan) && chosen)
        memset(chosen, 0, count);
}

const char *creak_scan_table_mark(const creak_scan *scan, int32_t index) {
    return scan_is_usable(scan) && !scan->options.ignores_table_log && index >= 0 ? table_mark((size_t)index) : NULL;
}

void creak_scan_note_table(creak_scan *scan, const char *folder, const char *name) {
    if (scan_is_usable(scan) && (!folder || !name))
        scan->error = MISUSE(BAD_ARGUMENT, "The folder or the name of creak_scan_note_table is NULL");
    if (scan_is_usable(scan))
        listing_note_table(&scan->listing, folder, name);
}

void creak_scan_apply_min_age(creak_scan *scan, int64_t milliseconds) {
    if (!scan_is_usable(scan))
        return;
    size_t kept = 0;
    for (size_t i = 0; i < scan->files.count; i++) {
        scan_file file = scan->files.items[i];
        if (file.open || !was_modified_within(file.origin, milliseconds)) {
            scan->files.items[kept++] = file;
            continue;
        }
        if (!names_add(&scan->listing.too_new, file.origin->name))
            error_keep_first(&scan->error, error_no_memory(NULL));
        scan->listing.skipped[CREAK_SKIPPED_TOO_NEW]++;
        origin_release(file.origin);
    }
    scan->files.count = kept;
}

int64_t creak_scan_skipped(const creak_scan *scan, int32_t cause) {
    return scan && cause >= 0 && cause < SKIP_CAUSES ? scan->listing.skipped[cause] : CREAK_UNKNOWN;
}
