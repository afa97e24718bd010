/* From a page's header to its levels and values: read, check the CRC, decrypt, decompress, and split. */
#ifndef CREAK_FILE_PAGE_BODY_H
#define CREAK_FILE_PAGE_BODY_H

#include "file/page/budget.h"
#include "file/page/walker.h"
#include "format/codec/codec.h"

typedef struct page_coverage {
    int64_t verified, without_crc, unchecked, skipped, authenticated;
} page_coverage;

static inline void coverage_add(page_coverage *total, page_coverage more) {
    total->verified += more.verified;
    total->without_crc += more.without_crc;
    total->unchecked += more.unchecked;
    total->skipped += more.skipped;
    total->authenticated += more.authenticated;
}

typedef struct level_bytes {
    creak_bytes bytes; /* without a length prefix */
    int32_t encoding;  /* RLE or BIT_PACKED */
} level_bytes;

/* Borrowed until the loader's next page. A dictionary page has only values. */
typedef struct page_body {
    level_bytes repetition, definition;
    region values;
    /* What the file stores, for signs of lost sectors: the end of the payload that a codec or a cipher has made, which
     * may be none of it, and whether the payload ends in eight zeros. */
    creak_bytes coded;
    bool ends_in_zeros;
} page_body;

/* Set the first three members, and zero the rest. */
typedef struct body_loader {
    const options *options;
    budget *budget;
    codec_workspace *workspace; /* of the thread that is calling */
    page_coverage coverage;     /* added to, and never reset */
    buffer *decrypted, *decompressed;
    size_t values_offset; /* in the latest page, and so likely in the next */
    size_t memory_mark;
} body_loader;

/* Loads the page that `walk` has just given. */
creak_error *body_load(body_loader *loader, walker *walk, const page *this_page, page_body *out);
void body_loader_clear(body_loader *loader);

/* Both move the levels from the front of `body->values` to their own members. In version 1 that follows decompression.
 * In version 2 it comes first, and the result says whether the values are compressed. */
bool body_take_levels(const page *checked, const creak_field *field, page_body *body, fault *problem);
bool body_take_version_2_levels(const page *checked, page_body *body);

#endif
