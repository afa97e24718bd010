/* Writes the pages of one column chunk, each with a CRC, and makes its metadata and indexes from their facts. */
#ifndef CREAK_REPAIR_WRITE_CHUNK_WRITER_H
#define CREAK_REPAIR_WRITE_CHUNK_WRITER_H

#include "format/thrift/write.h"
#include "repair/write/file_writer.h"
#include "repair/write/page_facts.h"

typedef struct chunk_statistics {
    const leaf *column;
    bounds_rules rules;
    page_facts all;
    bool lacks_bounds;     /* some value that is not NaN has none */
    bool has_page_of_nans; /* and of no other value */
    bool rises, falls;     /* from some page's bound to the next one's */
    kept_value last_min, last_max;
    list_writer null_pages, min_values, max_values, null_counts, nan_counts;
    bool out_of_memory;
} chunk_statistics;

/* The ColumnOrder that the column is written with. */
static inline int32_t written_order(const leaf *column) {
    return column->order == ORDER_ABSENT ? ORDER_TYPE_DEFINED : column->order;
}

enum { PAGE_TYPES = PAGE_DATA_V2 + 1, ENCODINGS = ENCODING_ALP + 1 };

typedef struct chunk_writer {
    file_writer *file;
    const leaf *column;
    int64_t start, first_data_offset; /* the latter is 0 until there is a data page */
    int64_t uncompressed_size, rows;
    int32_t pages[PAGE_TYPES][ENCODINGS];
    bool has_split_row; /* which rules out the indexes */
    chunk_statistics statistics;
    list_writer locations;
    text header;
} chunk_writer;

void chunk_writer_start(chunk_writer *writer, file_writer *file, const leaf *column);
void chunk_writer_clear(chunk_writer *writer);

/* `header` gives the page's type, sizes and encodings, which are known ones. Its counts come from `facts`, which is
 * NULL for a dictionary page. Gives the CRC of the payload. */
uint32_t chunk_writer_add_page(chunk_writer *writer, page_header header, creak_bytes payload, const page_facts *facts);

/* `source` is the chunk that the pages came from, and `original` its bytes. It gives the codec, and the fields that are
 * unknown. `bloom_filter` may be empty. */
void chunk_writer_finish(chunk_writer *writer, const column_chunk *source, creak_bytes original,
                         creak_bytes bloom_filter);

#endif
