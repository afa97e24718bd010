/* Holds what the skim found against what the interpreter parsed. */
#ifndef CREAK_TEST_SUPPORT_OUTLINE_H
#define CREAK_TEST_SUPPORT_OUTLINE_H

#include "format/thrift/parquet.h"
#include "format/thrift/skim.h"

static inline bool outline_describes(const chunk_outline *outline, const column_chunk *parsed) {
    const column_meta_data *meta = &parsed->meta_data;
    const int64_t numbers[OUTLINE_NUMBERS] = {
        meta->num_values,
        meta->total_compressed_size,
        meta->data_page_offset,
        meta->dictionary_page_offset,
        meta->bloom_filter_offset,
        meta->bloom_filter_length,
        parsed->offset_index_offset,
        parsed->offset_index_length,
        parsed->column_index_offset,
        parsed->column_index_length,
    };
    return memcmp(outline->numbers, numbers, sizeof numbers) == 0 &&
           outline->is_external == (parsed->file_path.size > 0);
}

#endif
