#include "repair/copy.h"

#include "file/page_index.h"
#include "reader/context.h"
#include "repair/recode.h"

#include <stdlib.h>

typedef enum page_action { DROPPED, COPIED, RECODED } page_action;

typedef struct chunk_copy {
    const examined_chunk *found;
    walker walk;
    chunk_writer writer;
    recoder coder;
    bloom_filter bloom;
    uint8_t *bloom_bytes; /* with its header */
} chunk_copy;

/* Takes the ranges that end before the page off `*lost`. */
static page_action choose_action(const chunk_copy *copy, const examined_page *source, row_ranges *lost) {
    for (; lost->count && lost->items->end <= source->rows.start; lost->count--)
        lost->items++;
    if (lost->count && lost->items->start < source->rows.end)
        return lost->items->start <= source->rows.start && lost->items->end >= source->rows.end ? DROPPED : RECODED;
    bool changes_version = source->is_version_2 && copy->coder.writes_version_1;
    return source->is_portable && !changes_version && !copy->bloom.bits ? COPIED : RECODED;
}

/* A version 2 page must begin a row, and some writers' do not. Version 1 has no such rule. */
static bool splits_rows(const examined_chunk *found) {
    bool is_split = false;
    for (size_t i = 0; i < found->pages.count; i++)
        is_split |= found->pages.items[i].facts.starts_inside_row;
    return is_split;
}

static bool needs_dictionary(const chunk_copy *copy, row_ranges lost) {
    const examined_chunk *found = copy->found;
    for (size_t i = 0; i < found->pages.count && found->has_dictionary; i++)
        if (found->pages.items[i].is_indexed && choose_action(copy, &found->pages.items[i], &lost) != DROPPED)
            return true;
    return false;
}

/* A filter is still true when rows are dropped. One that lacks a value has all values added again, and one that does
 * not parse is left out. */
static creak_error *load_bloom_filter(chunk_copy *copy) {
    const chunk *source = &copy->found->chunk;
    bloom_filter *filter = &copy->bloom;
    creak_error *error = bloom_locate(source, filter);
    side_data part = {PART_BLOOM_BITSET, "Bloom filter", CREAK_REASON_BLOOM_FILTER_INVALID, filter->offset,
                      filter->size};
    if (!error && filter->size)
        error = side_data_read(source, part, &copy->bloom_bytes);
    if (copy->bloom_bytes && filter->blocks && copy->found->has_false_bloom_filter)
        filter->bits = copy->bloom_bytes + filter->size - filter->blocks * BLOOM_BLOCK_SIZE;
    return error_only_io(error);
}

/* The page is read a second time here, so its CRC is compared again. */
static creak_error *copy_page(chunk_copy *copy, const page *stored, const page_facts *facts) {
    region payload;
    creak_error *error = walker_payload(&copy->walk, stored, 0, &payload);
    if (error)
        return error;
    bool is_as_before =
        facts ? page_is_data(stored) && stored->entries == facts->entries : stored->number == CREAK_DICTIONARY_PAGE;
    uint32_t crc =
        is_as_before ? chunk_writer_add_page(&copy->writer, stored->header, region_bytes(payload), facts) : 0;
    if (is_as_before && (!page_has_crc(stored) || crc == (uint32_t)stored->header.crc))
        return NULL;
    return ERROR_AT(page_place(&copy->found->chunk, stored), FILE_CHANGED,
                    "The file changed during the read: the page is not as it was when it was checked");
}

static creak_error *write_pages(chunk_copy *copy, buffer_pool *pool, row_ranges lost) {
    const examined_chunk *found = copy->found;
    page stored;
    creak_error *error = examined_chunk_walk(found, pool, &copy->walk, &stored);
    if (!error && !(error = load_bloom_filter(copy)) && needs_dictionary(copy, lost))
        error = copy_page(copy, &stored, NULL);
    for (size_t i = 0; i < found->pages.count && !error && !copy->writer.file->failure; i++) {
        const examined_page *source = &found->pages.items[i];
        page_action action = choose_action(copy, source, &lost);
        if (action == RECODED)
            error = recode_page(&copy->coder, source, lost);
        else if (action == COPIED && !(error = found_page_read(source, &copy->walk, &stored)))
            error = copy_page(copy, &stored, &source->facts);
    }
    return error;
}

static creak_error *copy_chunk(repair_job *job, const found_group *group, int32_t column) {
    const examined_chunk *found = &group->chunks[column];
    chunk_copy copy = {.found = found};
    copy.coder = (recoder){found, &job->options, &copy.writer, &copy.bloom, splits_rows(found)};
    chunk_writer_start(&copy.writer, &job->writer, found->chunk.leaf);
    creak_error *error = write_pages(&copy, job->scan->context ? job->scan->context->pool : NULL, group->lost);
    const creak_metadata *metadata = job->file->metadata;
    size_t at = metadata->groups[group->number].chunks[column].footer_offset;
    if (!error)
        chunk_writer_finish(&copy.writer, &found->chunk.stored,
                            (creak_bytes){metadata->footer.data + at, metadata->footer.size - at},
                            (creak_bytes){copy.bloom_bytes, copy.bloom_bytes ? (size_t)copy.bloom.size : 0});
    free(copy.bloom_bytes);
    recoder_clear(&copy.coder);
    chunk_writer_clear(&copy.writer);
    walker_clear(&copy.walk);
    return error;
}

/* What is left of sorted rows is sorted, by the keys that come before the first one that is left out. */
static void keep_sort_order(const repair_job *job, thrift_list declared, list_writer *out) {
    while (declared.count > 0) {
        creak_bytes original = declared.bytes;
        sorting_column key;
        thrift_fault problem;
        if (!thrift_next_struct(&declared, &layout_sorting_column, &key, &problem) || key.column_idx < 0 ||
            key.column_idx >= job_schema(job)->leaf_count ||
            (key.column_idx = job->kept_as[key.column_idx]) == CREAK_UNKNOWN)
            return;
        list_add_struct(out, &layout_sorting_column, &key, original);
    }
}

static void finish_group(repair_job *job, const found_group *group, int64_t rows, creak_bytes original) {
    list_writer order = {0};
    if (!group->has_false_order)
        keep_sort_order(job, job->file->metadata->groups[group->number].stored.sorting_columns, &order);
    row_group described = {.num_rows = rows, .sorting_columns = list_written(&order, &job->writer.groups.bytes)};
    if (order.count)
        MARK(&described, GROUP_SORTING_COLUMNS);
    file_writer_add_group(&job->writer, described, original);
    list_writer_clear(&order);
}

creak_error *copy_group(repair_job *job, const found_group *group, creak_bytes original) {
    int64_t rows = group->rows;
    for (size_t i = 0; i < group->lost.count; i++)
        rows -= group->lost.items[i].end - group->lost.items[i].start;
    if (rows == 0)
        return NULL;
    int32_t columns = job_schema(job)->leaf_count;
    creak_error *error = NULL;
    for (int32_t i = 0; i < columns && !error && !job->writer.failure; i++)
        error = job->kept_as[i] == CREAK_UNKNOWN ? NULL : copy_chunk(job, group, i);
    if (!error)
        finish_group(job, group, rows, original);
    return error;
}
