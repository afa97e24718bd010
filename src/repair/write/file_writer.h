/* Lays out a Parquet file: the chunks of each row group and then its Bloom filters, all column indexes, all offset
 * indexes, and the footer. The indexes and the footer are kept in memory until the end. */
#ifndef CREAK_REPAIR_WRITE_FILE_WRITER_H
#define CREAK_REPAIR_WRITE_FILE_WRITER_H

#include "base/list.h"
#include "errors/error.h"
#include "format/thrift/write.h"

#include <creak/output.h>

/* Set `output`, and zero the rest. After a failure nothing more is written, so only the end needs a check. */
typedef struct file_writer {
    creak_output *output;
    creak_error *failure;
    int64_t offset; /* of the next byte */
    text buffered;

    /* The current row group. */
    list_writer chunks;
    text bloom_filters;
    int64_t group_start, group_uncompressed_size;

    /* In these ColumnChunks, the offset of an index or a Bloom filter counts from the start of its section. */
    list_writer groups;
    LIST(int64_t) bloom_starts; /* of each row group's section */
    text column_indexes, offset_indexes;
    bool has_extras; /* some chunk has an index or a Bloom filter */
    int64_t rows;
} file_writer;

void file_writer_start(file_writer *writer);
void file_writer_clear(file_writer *writer);

void file_writer_put(file_writer *writer, creak_bytes bytes);
/* Fails the writer with `out-of-memory` unless `had_memory`. */
void file_writer_check_memory(file_writer *writer, bool had_memory);

/* What a chunk has besides its pages. Each may be empty. */
typedef struct chunk_extras {
    creak_bytes column_index, offset_index;
    creak_bytes bloom_filter; /* with its header */
} chunk_extras;

/* After the chunk's pages. `original` is as for thrift_write, in these three. */
void file_writer_add_chunk(file_writer *writer, column_chunk described, creak_bytes original, chunk_extras extras);
/* After its chunks. `described` gives the rows and the sort order. */
void file_writer_add_group(file_writer *writer, row_group described, creak_bytes original);
/* `described` gives all but the rows and the row groups. The output is not committed. */
void file_writer_finish(file_writer *writer, file_meta_data described, creak_bytes original);

#endif
