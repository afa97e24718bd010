/* Counts that a file gives twice, compared as pages are read. A changed level still decodes, and moves every later
 * value of its page by a row; without a CRC, only these counts can show it. They never fail a read, because writers get
 * them wrong as well. */
#ifndef CREAK_READER_DECODE_STATED_COUNTS_H
#define CREAK_READER_DECODE_STATED_COUNTS_H

#include "reader/decode/tap.h"

/* What the levels of a chunk's pages have come to. A zeroed one is ready. */
typedef struct level_totals {
    int64_t entries, slots, values;
    bool lacks_crc; /* on some page */
} level_totals;

/* Adds a page that has been opened, and gives a warning if it contradicts its header or, being the last of them all,
 * the chunk's metadata. `is_verified` if its CRC or its tag has passed. */
creak_error *check_null_counts(level_totals *totals, const chunk *in, const page *opened, const page_counts *counts,
                               bool is_verified);
/* A warning if the page is of version 2 and its num_rows is wrong. */
creak_error *check_v2_rows(const chunk *in, const page *opened, const page_counts *counts);

#endif
