#include "damage/recover/footer.h"

#include "file/locate.h"
#include "file/path_in_schema.h"

#include <stdlib.h>

static void add_row_group(footer_builder *footer, row_group group, list_writer *chunks, creak_bytes original) {
    group.columns = list_written(chunks, &footer->groups.bytes);
    footer->chunk_count += (size_t)chunks->count;
    list_add_struct(&footer->groups, &layout_row_group, &group, original);
    list_writer_clear(chunks);
    if (!checked_add(footer->rows, group.num_rows, &footer->rows))
        footer->rows = INT64_MAX; /* which parsing refuses */
}

/* Gives the set of encodings, a bit each. The codec stays as it is unless the pages show another. */
static uint32_t add_up_pages(const found_page *first, const found_page *end, column_meta_data *meta) {
    uint32_t encodings = 1U << ENCODING_RLE;
    int32_t codec = CODEC_UNKNOWN, empty_codec = CODEC_UNCOMPRESSED;
    for (const found_page *each = first; each < end; each++) {
        meta->num_values += each->entries;
        meta->total_uncompressed_size += each->uncompressed_size;
        codec = MAX(codec, each->codec);
        empty_codec = MAX(empty_codec, each->empty_codec);
        encodings |= encoding_name(each->encoding) ? 1U << each->encoding : 0;
    }
    codec = codec == CODEC_UNKNOWN && empty_codec ? empty_codec : codec;
    /* Both kinds of LZ4 read a bare block. */
    if (codec != CODEC_UNKNOWN && !(codec == CODEC_LZ4_RAW && meta->codec == CODEC_LZ4))
        meta->codec = codec;
    if (first == end)
        return 0;
    meta->data_page_offset = first->data_start;
    meta->total_compressed_size = end[-1].end - first->start;
    if (first->start == first->data_start)
        return encodings;
    meta->dictionary_page_offset = first->start;
    MARK(meta, COLUMN_DICTIONARY_PAGE_OFFSET);
    return encodings | 1U << ENCODING_PLAIN;
}

/* The placed index of just these pages, or NULL. Those that are placed are in order, if the file is honest. */
static const side_part *find_index(const side_part_list *parts, size_t *next, const uint32_t bounds[2]) {
    while (*next < parts->count && (!parts->items[*next].is_placed || parts->items[*next].first < bounds[0]))
        ++*next;
    const side_part *part = *next < parts->count ? &parts->items[*next] : NULL;
    return part && part->first == bounds[0] && part->pages == bounds[1] - bounds[0] ? part : NULL;
}

/* With its page indexes, a chunk's pages are held to what their writer said of them. An offset index counts from the
 * start of its own file. */
static void add_indexes(footer_builder *footer, const page_list *taken, const uint32_t bounds[2], column_chunk *entry) {
    const side_part *offsets = find_index(&taken->offset_indexes, &footer->next_offset_index, bounds);
    const side_part *summaries = find_index(&taken->column_indexes, &footer->next_column_index, bounds);
    if (!offsets || !summaries || taken->file->start != 0)
        return;
    entry->offset_index_offset = offsets->offset;
    entry->offset_index_length = (int32_t)offsets->size;
    entry->column_index_offset = summaries->offset;
    entry->column_index_length = (int32_t)summaries->size;
    for (int field = CHUNK_OFFSET_INDEX_OFFSET; field <= CHUNK_COLUMN_INDEX_LENGTH; field++)
        MARK(entry, field);
}

/* Those of the old footer still hold, if its entry agrees with the pages. Without the writer's name they are left out,
 * since its bugs would pass for damage. */
static void add_statistics(const partial_footer *old, column_meta_data stated, column_meta_data *meta) {
    if (HAS(&old->stored, FOOTER_CREATED_BY) && stated.num_values == meta->num_values &&
        stated.total_compressed_size == meta->total_compressed_size) {
        meta->statistics = stated.statistics;
        meta->present |= stated.present & 1U << COLUMN_STATISTICS;
    }
}

static int64_t add_placed_chunk(list_writer *chunks, const page_list *taken, int32_t column, const uint32_t bounds[2],
                                column_chunk entry) {
    const leaf *described = &taken->columns->leaves[column];
    entry.meta_data.type = described->physical;
    column_meta_data *meta = &entry.meta_data;
    uint32_t number = bounds[0] < bounds[1] ? taken->pages.items[bounds[0]].footer_entry : 0;
    column_meta_data stated = number ? partial_footer_chunk(&taken->file->partial, number - 1) : (column_meta_data){0};
    meta->codec = stated.codec;
    uint32_t used = add_up_pages(taken->pages.items + bounds[0], taken->pages.items + bounds[1], meta);
    add_statistics(&taken->file->partial, stated, meta);
    list_writer encodings = {0}, path = {0};
    for (; used; used &= used - 1)
        list_add_integer(&encodings, __builtin_ctz(used));
    list_add_path(&path, described->node);
    meta->encodings = list_written(&encodings, &chunks->bytes);
    meta->path_in_schema = list_written(&path, &chunks->bytes);
    MARK(&entry, CHUNK_META_DATA);
    list_add_struct(chunks, &layout_column_chunk, &entry, NO_ORIGINAL);
    list_writer_clear(&encodings);
    list_writer_clear(&path);
    return meta->total_uncompressed_size;
}

void footer_add_placed_group(footer_builder *footer, const page_list *taken, const file_layout *layout, size_t group) {
    const placed_group *placed = &layout->groups.items[group];
    const uint32_t *bounds = layout_bounds(layout, taken, group);
    int32_t leaves = taken->columns->leaf_count;
    row_group stored = {.num_rows = placed->rows};
    list_writer chunks = {0};
    for (int32_t i = 0; i < leaves; i++) {
        int64_t rows = page_list_rows_before(taken, bounds[i + 1], i) - page_list_rows_before(taken, bounds[i], i);
        bool may_go_on = placed->may_lack_end_of_row && bounds[i + 1] == bounds[leaves] &&
                         repetition_width(&taken->columns->leaves[i]) > 0;
        /* A chunk that is cut claims at least one entry for each row that it lacks. */
        int64_t missing = MAX(placed->rows - rows, may_go_on);
        if (missing && !LIST_PUSH(&footer->cut_chunks, footer->chunk_count + (size_t)i))
            chunks.bytes.failed = true;
        column_chunk entry = {.meta_data.num_values = missing};
        add_indexes(footer, taken, bounds + i, &entry);
        stored.total_byte_size += add_placed_chunk(&chunks, taken, i, bounds + i, entry);
    }
    add_row_group(footer, stored, &chunks, NO_ORIGINAL);
}

/* Writers put 0 for an offset that they do not have. */
static void shift_offset(int64_t *offset, int64_t shift) {
    if (*offset > 0 && !checked_add(*offset, shift, offset))
        *offset = INT64_MAX;
}

static void add_shifted_chunk(list_writer *chunks, thrift_list *entries, int64_t shift) {
    creak_bytes original = entries->bytes;
    column_chunk entry;
    thrift_fault unused;
    if (!thrift_next_struct(entries, &layout_column_chunk, &entry, &unused)) {
        list_add_struct(chunks, &layout_column_chunk, &(column_chunk){0}, NO_ORIGINAL);
        return;
    }
    column_meta_data *meta = &entry.meta_data;
    int64_t *offsets[] = {&entry.file_offset, &meta->data_page_offset, &meta->dictionary_page_offset,
                          &meta->index_page_offset, &meta->bloom_filter_offset};
    for (size_t i = 0; i < COUNT_OF(offsets); i++)
        shift_offset(offsets[i], shift);
    for (int field = CHUNK_OFFSET_INDEX_OFFSET; shift && field <= CHUNK_COLUMN_INDEX_LENGTH; field++)
        UNMARK(&entry, field);
    list_add_struct(chunks, &layout_column_chunk, &entry, original);
}

void footer_add_groups_of(footer_builder *footer, const creak_metadata *whole, int64_t shift) {
    for (thrift_list groups = whole->stored.row_groups; groups.count > 0;) {
        creak_bytes original = groups.bytes;
        row_group group;
        thrift_fault cannot_happen; /* it has parsed once */
        (void)thrift_next_struct(&groups, &layout_row_group, &group, &cannot_happen);
        list_writer chunks = {0};
        for (thrift_list entries = group.columns; entries.count > 0;)
            add_shifted_chunk(&chunks, &entries, shift);
        shift_offset(&group.file_offset, shift);
        UNMARK(&group, GROUP_ORDINAL);
        add_row_group(footer, group, &chunks, original);
    }
}

creak_error *footer_finish(footer_builder *footer, file_meta_data model, creak_bytes original, const input *in,
                           const options *limits, creak_metadata **out) {
    text bytes = {0};
    model.num_rows = footer->rows;
    model.row_groups = list_written(&footer->groups, &bytes);
    thrift_write(&bytes, &layout_file_meta_data, &model, original);
    size_t size = bytes.size;
    char *owned = text_finish(&bytes);
    if (!owned)
        return error_no_memory(in->name);
    creak_error *error = metadata_parse(in, (creak_bytes){(const uint8_t *)owned, size}, in->size, limits, out);
    for (size_t i = 0; !error && i < footer->cut_chunks.count; i++)
        (*out)->chunks[footer->cut_chunks.items[i]].is_cut = true;
    return error;
}

void footer_builder_clear(footer_builder *footer) {
    list_writer_clear(&footer->groups);
    free(footer->cut_chunks.items);
    *footer = (footer_builder){0};
}
