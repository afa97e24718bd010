/* The header check of a chunk: before any row is delivered, its headers are walked and added up, to learn where their
 * chain breaks and which rows lie between the breaks. Nothing checksums a header, and a page does not say which rows it
 * has, so a page gets row numbers only if the counts add up. The result depends on the file alone.
 *
 * Say that a chunk of 6000 rows has six pages of 1000, and that zeros cover the headers of pages 1 and 4:
 *
 *     bytes   | page 0 | 0 0 0 ...  | page 2 | page 3 | 0 0 0 ...  | page 5 |
 *                       ^ break A    ^ A resumes       ^ break B    ^ B resumes
 *     rows     0        1000         2000              4000         5000     6000
 *              --> from the start    --> by the size of A           <-- from the end
 *
 * 1. The walk reads page 0, and fails at the next header. That is break A, at row 1000.
 * 2. If the chunk has an offset index, it says where each page starts and with which row, and that settles everything.
 * 3. Otherwise the scanner searches for the next header. The walk goes on from page 2, to break B, and from page 5.
 * 4. Page 5 ends with the chunk, so its first row is 6000 - 1000. The breaks share the 2000 rows that no header gave.
 *    One break would take them all. Several can be told apart only where the writer cut pages evenly: each page has
 *    1000 rows, and each break has the bytes of one page. If not, pages 2 and 3 have no place, and are lost as well.
 * 5. Page 0 and page 3 end where damage is. Unless they have a CRC, they are in doubt: see file/page/doubt.h.
 *
 * The page reader then walks the chunk again, and jumps over each break. A sound chunk has none. */
#ifndef CREAK_READER_DECODE_CHUNK_HEADERS_H
#define CREAK_READER_DECODE_CHUNK_HEADERS_H

#include "reader/decode/page_levels.h"

/* Bytes of a chunk that give no rows: a lost header and what follows it, or a page that cannot be counted. */
typedef struct chunk_break {
    creak_error *error;
    int64_t offset;      /* where the walk meets it */
    bool casts_doubt;    /* on the page that ends there, if that has no CRC */
    bool has_dictionary; /* it holds a dictionary page, or may: pages after it cannot use an earlier one */
    bool starts_a_row;   /* for certain, so that the row before it is complete */
    row_range lost;      /* the rows that begin in it; if the pages after it have no place, theirs too */
    /* Where the walk goes on. `resume_row` is CREAK_UNKNOWN for pages without a place. */
    int64_t resume_offset, resume_number, resume_row;

    /* What the rows are worked out from. The first three are CREAK_UNKNOWN where nothing says. */
    int64_t rows, pages;
    int64_t stated_rows;             /* by a version 2 header */
    int64_t rows_after, pages_after; /* up to the next break */
} chunk_break;

/* A zeroed one is that of a sound chunk. */
typedef struct chunk_headers {
    LIST(chunk_break) breaks; /* in the order of the walk */
    creak_error *miscount;    /* the pages do not add up and none is to blame, so that no row has a place */
    bool v2_rows_are_true;    /* as far as is known, each version 2 header gives its page's rows */
} chunk_headers;

/* What a header check works with; it leaves them as they were. Without `levels`, which is for a read that stops at its
 * first fault, only headers are read, and the header check ends at the first break. */
typedef struct header_tools {
    walker *walker; /* at the chunk's start */
    body_loader *loader;
    page_levels *levels;
} header_tools;

/* Fails only for what ends the whole chunk: CREAK_IO, or the memory limit. */
creak_error *check_chunk_headers(header_tools tools, chunk_headers *out);
void chunk_headers_clear(chunk_headers *result);

#endif
