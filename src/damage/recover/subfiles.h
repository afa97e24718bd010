/* The Parquet files that a source holds, when it does not end as exactly one: zeros or other bytes may follow it,
 * another file may precede it, and its footer may be damaged or missing. They are found by following the pages from the
 * front, since a search from the back would take a file inside a binary value for the source's own. */
#ifndef CREAK_DAMAGE_RECOVER_SUBFILES_H
#define CREAK_DAMAGE_RECOVER_SUBFILES_H

#include "damage/recover/partial_footer.h"

typedef struct subfile {
    int64_t start, end;                         /* its own offsets count from `start` */
    int64_t footer_start;                       /* in the source, or CREAK_UNKNOWN */
    creak_metadata *whole;                      /* its footer, if that is sound */
    partial_footer partial;                     /* otherwise */
    int64_t pages, stray_headers, stray_copies; /* the last two have a stray field */
    bool has_pages;
} subfile;

typedef LIST(subfile) subfile_list;

/* Reads headers and footers only. Bytes that hold neither a page nor a magic number are left out. Fails only with
 * CREAK_IO; `out` is to be cleared anyway. */
creak_error *subfiles_find(const input *in, const options *limits, subfile_list *out);
void subfiles_clear(subfile_list *files);

/* Whether `first` is an unfinished copy of `second`, as an upload that was begun again leaves. */
creak_error *subfile_is_start_of(const input *in, const subfile *first, const subfile *second, bool *is_start);

#endif
