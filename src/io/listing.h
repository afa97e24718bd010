/* Which of the files under a folder belong to a scan. The rules are the same on disk and in an object store. */
#ifndef CREAK_IO_LISTING_H
#define CREAK_IO_LISTING_H

#include "base/names.h"
#include "errors/report.h"

#include <creak/listing.h>

enum { SKIP_CAUSES = CREAK_SKIPPED_TOO_NEW + 1 };

/* A scan's patterns, and what its listings have met. A zeroed one is empty. */
typedef struct listing {
    name_list includes, excludes;
    name_list folders;         /* that were listed as sources; each ends in '/' */
    name_list folder_patterns; /* for each of those, the `pattern` that it was listed with, or "" */
    name_list unlisted;        /* the folders that could not be */
    name_list too_new;         /* the files that were left out for that */
    name_list tables;          /* the folders of those that were listed */
    const char *pattern;       /* while a source that is one is listed, its part below the folder; see pattern.h */
    int64_t skipped[SKIP_CAUSES];
    creak_error *table; /* `table-folder`, for the first table that a listing took files of */
} listing;

/* False without memory. `to` is zeroed, and is to be cleared in any case. */
bool listing_copy(listing *to, const listing *from);
void listing_clear(listing *rules);

/* Whether a scan without files has had sources all the same. */
static inline bool listing_has_sources(const listing *rules) {
    return rules->folders.count || rules->too_new.count;
}

/* Names are relative to `folder`, which is NULL for a file that is a source of its own. A name that ends in '/' stands
 * for a folder and all that it holds. */

/* Whether the name is neither hidden nor ruled out by a pattern. */
bool listing_allows(const listing *rules, const char *folder, const char *name);
/* Whether the listing of `folders.items[index]` would have taken a file of this name, had there been one. */
bool listing_would_take(const listing *rules, size_t index, const char *name);
/* Given all the names under a folder, marks the files that belong to the scan, and counts the others. It needs them
 * all, because some show that others are a table's metadata. False without memory. */
bool listing_choose(listing *rules, const char *folder, const char *const *names, size_t count, bool *chosen);

/* The folder in which a kind of table keeps its log, such as "_delta_log/"; NULL past the last. */
const char *table_mark(size_t index);
/* Whether a name is one of a table's log, where it is relative to the table's folder. */
bool name_proves_table(const char *name);
/* Given such a name, notes that `folder` is a table's. */
void listing_note_table(listing *rules, const char *folder, const char *name);
/* Whether a file, named as the scan would, lies in a table that a listing has met. */
bool listing_table_holds(const listing *rules, const char *path);

#endif
