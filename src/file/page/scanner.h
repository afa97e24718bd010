/* The one scanner of pages: an input and a range of it go in, and headers come out. It needs no footer.
 *
 * Pages form a chain, since each header gives the size of its payload. Between chunks, writers put other things, which
 * the scanner knows by their Thrift. Bytes that are none of these are a gap, which ends at the next thing that it
 * knows:
 *
 *     file   | PAR1 | header payload | header payload | 0 0 0 0 ...ayload | header payload | ColumnMetaData | ...
 *     items    MAGIC  PAGE             PAGE             GAP                 PAGE             CHUNK_METADATA
 *
 * A gap is searched once, front to back, so time is linear in the bytes. A header that is found there is only likely to
 * belong: a binary value may hold a whole Parquet file. Callers decide, by counts that must add up. */
#ifndef CREAK_FILE_PAGE_SCANNER_H
#define CREAK_FILE_PAGE_SCANNER_H

#include "base/buffer.h"
#include "file/page/budget.h"
#include "file/page/header.h"
#include "format/crypto/module.h"
#include "io/fetch.h"

typedef struct scanner {
    const input *input;
    buffer_pool *pool;   /* may be NULL */
    budget *budget;      /* is charged for long headers before they are read */
    int64_t offset, end; /* of the next item, and of the range; the caller may set `offset` at any time */
    int64_t horizon;     /* nothing from here on is read ahead; at first the end */
    bool headers_only;   /* payloads will not be asked for, so little is read ahead unless pages are small */

    region window; /* file bytes from `window_offset` on; holds a reference */
    int64_t window_offset;
    buffer *header_owner; /* holds the latest header's bytes once the window has moved on */
    int64_t pages_seen, bytes_seen;
    int64_t search_credit; /* bytes that false starts in gaps may still cost */
    size_t memory_mark;

    /* In an encrypted file, also takes two modules in a row for a data page, whose header is then left empty. */
    bool finds_frames;

    /* For a range that is one encrypted chunk; see encrypted.h. Then the only items are data pages and gaps. */
    const cipher *cipher;                   /* otherwise NULL */
    int64_t next_number, authenticated_end; /* of the page after the latest header that authenticated */
} scanner;

/* The range lies within the input. */
void scanner_start(scanner *scan, const input *in, int64_t start, int64_t end, buffer_pool *pool, budget *memory);
void scanner_clear(scanner *scan);

typedef enum item_kind {
    ITEM_END,
    ITEM_PAGE,
    ITEM_CHUNK_METADATA, /* a copy of the footer's entry, which some writers put after a chunk's pages */
    ITEM_BLOOM_FILTER,
    ITEM_COLUMN_INDEX,
    ITEM_OFFSET_INDEX,
    ITEM_FOOTER, /* a FileMetaData, with the four bytes of its length if they follow */
    ITEM_MAGIC,  /* PAR1 */
    ITEM_GAP,
} item_kind;

/* What it points to, such as statistics, is borrowed from the scanner until the next item. */
typedef struct scanned_item {
    item_kind kind;
    int64_t offset, size; /* never past the end of the range */
    bool is_cut;          /* a page, Bloom filter or footer that would end after the range does */
    bool is_zeros;        /* a gap of nothing else */
    bool has_stray_field; /* as thrift.h has it */
    union {
        page page;          /* the `number` of a data page is 0, unless it is encrypted */
        column_chunk chunk; /* only `meta_data` is set where the copy is a bare ColumnMetaData */
        bloom_filter_header bloom_filter;
        file_meta_data footer; /* only its numbers may be used */
        column_index column_index;
        offset_index offset_index;
    };
} scanned_item;

/* Gives the item at `offset` and moves past it. Fails only with CREAK_IO.
 *
 * A page that is followed by a gap, or is cut, may be shorter than its header says, and hide the start of the next. To
 * look inside it, set `offset` to its payload and call scanner_skip_gap. Time stays linear. */
creak_error *scanner_next(scanner *scan, scanned_item *out);
/* The same without moving, and without a search: a gap has the size 0. */
creak_error *scanner_identify(scanner *scan, scanned_item *out);
/* Moves `offset` on to the next page, chunk metadata, Bloom filter or footer, which may be where it is, or to `end`. */
creak_error *scanner_skip_gap(scanner *scan);

/* For a caller that knows a page to be at `offset`: parses and checks its header, which ends by `limit`, and does not
 * move. Fails with `page-header-invalid` at `where`. Sets all of `out`, as scanner_next does. */
creak_error *scanner_header(scanner *scan, place where, int64_t limit, page *out);

/* The stored bytes of the latest page, which is not cut, with BUFFER_SLACK after them; borrowed until the next item. If
 * they have to be read, the byte at `aligned_at` lands on a 64-byte boundary. */
creak_error *scanner_payload(scanner *scan, place where, const page *latest, size_t aligned_at, region *out);

/* A few bytes of the file as they are, borrowed until the next call. `out` is empty on failure. */
creak_error *scanner_peek(scanner *scan, place where, int64_t offset, size_t size, creak_bytes *out);

/* The bytes from `offset` on that have been read already, if any. It leaves what is borrowed valid. */
creak_bytes scanner_held(const scanner *scan, int64_t offset);

/* A second scanner at the same place, which shares the bytes that the first is about to read. On failure there is
 * nothing to clear. */
creak_error *scanner_fork(scanner *from, place where, scanner *out);

/* How many bytes to leave before a page so that its byte `aligned_at` is aligned. */
static inline size_t padding_to_align(size_t aligned_at) {
    return (0 - aligned_at) % 64;
}

#endif
