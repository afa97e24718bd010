#include "repair/write/file_writer.h"

#include <stdlib.h>

enum {
    BUFFER_SIZE = 256 << 10,
    LARGE_WRITE = 64 << 10, /* costs less as a call of its own than as a copy */
};

void file_writer_check_memory(file_writer *writer, bool had_memory) {
    if (!had_memory && !writer->failure)
        writer->failure = error_no_memory(NULL);
}

static void write_through(file_writer *writer, creak_bytes bytes) {
    if (!writer->failure)
        writer->failure = creak_output_write(writer->output, bytes.data, bytes.size);
}

static void flush(file_writer *writer) {
    file_writer_check_memory(writer, !writer->buffered.failed);
    write_through(writer, text_bytes(&writer->buffered));
    writer->buffered.size = 0;
}

void file_writer_put(file_writer *writer, creak_bytes bytes) {
    writer->offset += (int64_t)bytes.size;
    if (bytes.size >= LARGE_WRITE || writer->buffered.size + bytes.size > BUFFER_SIZE)
        flush(writer);
    if (bytes.size >= LARGE_WRITE)
        write_through(writer, bytes);
    else
        text_add_bytes(&writer->buffered, bytes.data, bytes.size);
}

static void put_text(file_writer *writer, const text *bytes) {
    file_writer_check_memory(writer, !bytes->failed);
    file_writer_put(writer, text_bytes(bytes));
}

void file_writer_start(file_writer *writer) {
    file_writer_put(writer, bytes_of_text("PAR1"));
    writer->group_start = writer->offset;
}

void file_writer_clear(file_writer *writer) {
    creak_error_free(writer->failure);
    free(writer->buffered.data);
    list_writer_clear(&writer->chunks);
    free(writer->bloom_filters.data);
    list_writer_clear(&writer->groups);
    free(writer->bloom_starts.items);
    free(writer->column_indexes.data);
    free(writer->offset_indexes.data);
}

/* Gives the bits of the two fields for `present`, of which the length's follows the offset's. */
static uint32_t add_to_section(text *section, creak_bytes part, int offset_id, int64_t *offset, int32_t *length) {
    *offset = (int64_t)section->size;
    *length = (int32_t)part.size;
    text_add_bytes(section, part.data, part.size);
    return part.size ? 3U << offset_id : 0;
}

void file_writer_add_chunk(file_writer *writer, column_chunk described, creak_bytes original, chunk_extras extras) {
    column_meta_data *meta = &described.meta_data;
    described.present |= add_to_section(&writer->column_indexes, extras.column_index, CHUNK_COLUMN_INDEX_OFFSET,
                                        &described.column_index_offset, &described.column_index_length);
    described.present |= add_to_section(&writer->offset_indexes, extras.offset_index, CHUNK_OFFSET_INDEX_OFFSET,
                                        &described.offset_index_offset, &described.offset_index_length);
    meta->present |= add_to_section(&writer->bloom_filters, extras.bloom_filter, COLUMN_BLOOM_FILTER_OFFSET,
                                    &meta->bloom_filter_offset, &meta->bloom_filter_length);
    writer->has_extras |= extras.offset_index.size || extras.column_index.size || extras.bloom_filter.size;
    MARK(&described, CHUNK_META_DATA);
    list_add_struct(&writer->chunks, &layout_column_chunk, &described, original);
    writer->group_uncompressed_size += meta->total_uncompressed_size;
}

void file_writer_add_group(file_writer *writer, row_group described, creak_bytes original) {
    described.columns = list_written(&writer->chunks, &writer->groups.bytes);
    described.total_byte_size = writer->group_uncompressed_size;
    described.file_offset = writer->group_start;
    described.total_compressed_size = writer->offset - writer->group_start;
    described.ordinal = (int16_t)writer->groups.count;
    MARK(&described, GROUP_FILE_OFFSET);
    MARK(&described, GROUP_TOTAL_COMPRESSED_SIZE);
    if (writer->groups.count <= INT16_MAX)
        MARK(&described, GROUP_ORDINAL);
    list_add_struct(&writer->groups, &layout_row_group, &described, original);
    list_writer_clear(&writer->chunks);
    file_writer_check_memory(writer, !writer->groups.bytes.failed && LIST_PUSH(&writer->bloom_starts, writer->offset));
    put_text(writer, &writer->bloom_filters);
    writer->bloom_filters.size = 0;
    writer->rows += described.num_rows;
    writer->group_start = writer->offset;
    writer->group_uncompressed_size = 0;
}

typedef struct section_starts {
    int64_t column_indexes, offset_indexes, bloom_filters;
} section_starts;

/* Adds the first of `groups`, which this file wrote, with offsets that count from the start of the file. */
static void add_placed_group(list_writer *placed, thrift_list *groups, section_starts starts) {
    thrift_fault cannot_happen;
    creak_bytes written_group = groups->bytes;
    row_group group;
    thrift_next_struct(groups, &layout_row_group, &group, &cannot_happen);
    list_writer chunks = {0};
    while (group.columns.count > 0) {
        creak_bytes written_chunk = group.columns.bytes;
        column_chunk described;
        thrift_next_struct(&group.columns, &layout_column_chunk, &described, &cannot_happen);
        described.column_index_offset += starts.column_indexes;
        described.offset_index_offset += starts.offset_indexes;
        described.meta_data.bloom_filter_offset += starts.bloom_filters;
        list_add_struct(&chunks, &layout_column_chunk, &described, written_chunk);
    }
    group.columns = list_written(&chunks, &placed->bytes);
    list_add_struct(placed, &layout_row_group, &group, written_group);
    list_writer_clear(&chunks);
}

void file_writer_finish(file_writer *writer, file_meta_data described, creak_bytes original) {
    section_starts starts = {.column_indexes = writer->offset};
    put_text(writer, &writer->column_indexes);
    starts.offset_indexes = writer->offset;
    put_text(writer, &writer->offset_indexes);

    text footer = {0};
    list_writer placed = {0};
    thrift_list groups = list_written(&writer->groups, &footer);
    while (writer->has_extras && groups.count > 0 && !writer->failure) {
        starts.bloom_filters = writer->bloom_starts.items[placed.count];
        add_placed_group(&placed, &groups, starts);
    }
    described.num_rows = writer->rows;
    described.row_groups = writer->has_extras ? list_written(&placed, &footer) : groups;
    thrift_write(&footer, &layout_file_meta_data, &described, original);
    footer.failed |= footer.size > INT32_MAX;
    text_add_bytes(&footer, &(uint32_t){(uint32_t)footer.size}, sizeof(uint32_t));
    text_add(&footer, "PAR1");
    put_text(writer, &footer);
    flush(writer);
    list_writer_clear(&placed);
    free(footer.data);
}
