/* A page header, and what it must say of itself wherever it lies. */
#ifndef CREAK_FILE_PAGE_HEADER_H
#define CREAK_FILE_PAGE_HEADER_H

#include "errors/fault.h"
#include "format/thrift/parquet.h"

#include <creak/error.h>

/* A page whose header has parsed and passed header_check. Its statistics borrow from the scanner until the next page.
 */
typedef struct page {
    page_header header;
    int64_t offset; /* of the header */
    int32_t header_size;
    int64_t number;   /* among the data pages, or CREAK_DICTIONARY_PAGE; for another type, CREAK_UNKNOWN */
    int32_t entries;  /* its num_values, whatever its type */
    int32_t encoding; /* likewise */
    bool has_tag;     /* it is encrypted, and a tag covers all of its payload */
    /* As thrift.h has it. The start of one header and the end of another often parse as one, with such a field. */
    bool has_stray_field;
} page;

static inline bool page_is_data(const page *checked) {
    return checked->number >= 0;
}

static inline int64_t page_payload(const page *checked) {
    return checked->offset + checked->header_size;
}

static inline int64_t page_end(const page *checked) {
    return page_payload(checked) + checked->header.compressed_page_size;
}

static inline bool page_has_crc(const page *checked) {
    return HAS(&checked->header, HEADER_CRC);
}

/* Whether a change to its payload would be noticed. */
static inline bool page_is_vouched_for(const page *checked) {
    return page_has_crc(checked) || checked->has_tag;
}

/* The bytes of levels that lead its payload without compression: 0 unless it is of version 2. */
static inline size_t page_v2_levels_size(const page *checked) {
    const data_page_header_v2 *details = &checked->header.data_page_header_v2;
    return checked->header.type == PAGE_DATA_V2
               ? (size_t)details->repetition_levels_byte_length + (size_t)details->definition_levels_byte_length
               : 0;
}

static inline bool page_needs_dictionary(const page *checked) {
    return page_is_data(checked) && encoding_is_indexed(checked->encoding);
}

/* Those in a data page's header, of either version. */
static inline const statistics *page_statistics(const page *checked) {
    const page_header *header = &checked->header;
    return header->type == PAGE_DATA_V2 ? &header->data_page_header_v2.statistics
                                        : &header->data_page_header.statistics;
}

/* Checks `parsed->header`, and fills in `entries`, `encoding` and `number`, which is 0 for any data page. */
bool header_check(page *parsed, fault *problem);

#endif
