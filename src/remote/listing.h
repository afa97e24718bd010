/* The keys under a prefix, through ListObjectsV2. */
#ifndef CREAK_REMOTE_LISTING_H
#define CREAK_REMOTE_LISTING_H

#include "client.h"
#include "s3_xml.h"

/* Lists the keys of the client's bucket that start with `prefix`, page by page. They are sorted, and without the empty
 * objects that only mark a folder. `*status` is that of the last response, or 0. `out` is to be cleared either way.
 * Errors name `name`. */
creak_error *list_keys(const client *via, const char *prefix, const char *name, key_list *out, int *status);

typedef struct table_probe {
    char *log; /* the prefix under which a table would keep it */
    size_t folder_size;
    struct page_request *page;
} table_probe;

/* Looks for a table in the folders above a prefix, while that is listed. A zeroed one is empty. */
typedef struct table_search {
    table_probe *items;
    size_t count, capacity;
} table_search;

/* Does not wait. False without memory. */
bool table_search_start(table_search *search, const client *via, const creak_scan *scan, const char *prefix);
/* Tells the scan of any table. */
creak_error *table_search_finish(const table_search *search, const s3_url *source, creak_scan *scan);
void table_search_clear(table_search *search);

#endif
