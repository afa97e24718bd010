#include "repair/copy.h"

#include "file/bloom.h"
#include "file/page/body.h"
#include "file/page_index.h"
#include "format/encoding/levels.h"
#include "format/encoding/values.h"
#include "reader/context.h"
#include "repair/write/chunk_writer.h"
#include "repair/write/page_builder.h"

#include <stdlib.h>

/* Decodes a page, and encodes again the rows of it that are kept. */

/* Set the first five members, and zero the rest. It has a walker of its own, since decoders overwrite their input. */
typedef struct recoder {
    const examined_chunk *found;
    const options *options;
    chunk_writer *writer;
    bloom_filter *bloom;   /* which gains the values, if its bits are loaded */
    bool writes_version_1; /* whatever the version of the source's pages */

    bool is_started;
    walker walk;
    budget memory;
    codec_workspace workspace;
    body_loader loader;
    value_decoder values, dictionary_decoder;
    value_block dictionary;
    buffer *dictionary_page, *fixed_entries, *fixed_values;
} recoder;

enum { BLOCK = 1024 }; /* entries that are decoded at a time */

static const leaf *column_of(const recoder *coder) {
    return coder->found->chunk.leaf;
}

static bool start_values(recoder *coder, value_decoder *decoder, int32_t encoding, region bytes, int64_t count,
                         fault *problem) {
    decoder->kernels = kernels_best();
    value_page described = {
        .encoding = encoding,
        .physical = column_of(coder)->physical,
        .width = (size_t)column_of(coder)->width,
        .bytes = bytes,
        .count = (size_t)count,
        .dictionary_size = coder->dictionary.count,
        .max_memory = (size_t)coder->options->max_memory_bytes,
    };
    return values_start(decoder, &described, problem);
}

/* Some of the next `count` values, or all where they are PLAIN. Those of a fixed width are put in `*room`. */
static bool decode_values(size_t width, value_decoder *decoder, size_t count, buffer **room, value_block *out,
                          fault *problem) {
    if (!width)
        return values_decode_strings(decoder, count, out, problem);
    if (!buffer_reserve(NULL, room, 0, count * width))
        return FAIL_NO_MEMORY(problem);
    *out = (value_block){.count = count, .data = (*room)->data};
    return values_decode_fixed(decoder, (*room)->data, count, problem);
}

static creak_error *start(recoder *coder) {
    coder->is_started = true;
    coder->memory.limit = coder->options->max_memory_bytes;
    coder->loader = (body_loader){.options = coder->options, .budget = &coder->memory, .workspace = &coder->workspace};
    page dictionary;
    page_body body;
    creak_error *error = examined_chunk_walk(coder->found, NULL, &coder->walk, &dictionary);
    if (error || !coder->found->has_dictionary || dictionary.entries == 0 ||
        (error = body_load(&coder->loader, &coder->walk, &dictionary, &body)))
        return error;
    coder->dictionary_page = buffer_retain(body.values.owner);
    fault problem;
    bool is_decoded =
        start_values(coder, &coder->dictionary_decoder, ENCODING_PLAIN, body.values, dictionary.entries, &problem) &&
        decode_values((size_t)column_of(coder)->width, &coder->dictionary_decoder, (size_t)dictionary.entries,
                      &coder->fixed_entries, &coder->dictionary, &problem);
    return is_decoded ? NULL : error_from_fault(page_place(&coder->found->chunk, &dictionary), &problem);
}

static void recoder_clear(recoder *coder) {
    if (!coder->is_started)
        return;
    values_clear(&coder->values);
    values_clear(&coder->dictionary_decoder);
    buffer_release(coder->dictionary_page);
    buffer_release(coder->fixed_entries);
    buffer_release(coder->fixed_values);
    body_loader_clear(&coder->loader);
    codec_workspace_clear(&coder->workspace);
    walker_clear(&coder->walk);
}

/* One page on its way from its decoders to a builder. */
typedef struct page_transfer {
    recoder *coder;
    bool is_indexed;
    level_decoder repetition, definition;
    size_t values_left;
    int64_t row; /* of the latest entry */
    row_ranges lost;
    page_builder builder;
} page_transfer;

static void add_to_bloom_filter(const recoder *coder, value_run run) {
    for (size_t i = 0; i < run.count && coder->bloom->bits; i++) {
        uint64_t hash = bloom_hash(run_value(&run, i));
        bloom_block_add(coder->bloom->bits + bloom_block_of(hash, coder->bloom->blocks) * BLOOM_BLOCK_SIZE, hash);
    }
}

/* `count` is at most BLOCK. */
static bool transfer_values(page_transfer *transfer, size_t count, bool is_kept, fault *problem) {
    recoder *coder = transfer->coder;
    size_t width = (size_t)column_of(coder)->width;
    if (count > transfer->values_left)
        return FAIL(problem, FILE_CHANGED, "The file changed during the read: the page has more values than before");
    transfer->values_left -= count;
    if (transfer->is_indexed && count) {
        uint32_t indices[BLOCK + BUFFER_SLACK];
        if (!values_decode_indices(&coder->values, indices, count, problem))
            return false;
        page_builder_add_indices(&transfer->builder, indices, is_kept ? count : 0);
        add_to_bloom_filter(coder, (value_run){&coder->dictionary, width, indices, is_kept ? count : 0});
        return true;
    }
    for (value_block block; count > 0; count -= block.count) {
        if (!decode_values(width, &coder->values, count, &coder->fixed_values, &block, problem))
            return false;
        if (!is_kept)
            continue;
        page_builder_add_values(&transfer->builder, &block);
        add_to_bloom_filter(coder, (value_run){&block, width, NULL, block.count});
    }
    return true;
}

static void write_built_page(page_transfer *transfer) {
    chunk_writer *writer = transfer->coder->writer;
    if (!transfer->builder.entries)
        return;
    built_page built;
    bool is_built = page_builder_finish(&transfer->builder, &built);
    file_writer_check_memory(writer->file, is_built);
    if (is_built)
        chunk_writer_add_page(writer, built.header, text_bytes(&built.payload), &built.facts);
    built_page_clear(&built);
}

static bool is_lost(page_transfer *transfer) {
    row_ranges *lost = &transfer->lost;
    for (; lost->count && lost->items->end <= transfer->row; lost->count--)
        lost->items++;
    return lost->count && lost->items->start <= transfer->row;
}

/* DuckDB gives a null ARRAY further entries, which continue a list that is not there. Gives the count without them. */
static size_t drop_repeated_null_lists(const creak_field *leaf_field, uint8_t *repetition, uint8_t *definition,
                                       size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const creak_field *element = leaf_field;
        while (repetition[i] && element->parent->repetition_level >= repetition[i])
            element = element->parent;
        if (!repetition[i] || definition[i] >= element->slot_level) {
            repetition[kept] = repetition[i];
            definition[kept++] = definition[i];
        }
    }
    return kept;
}

/* Takes the next `count` entries, a row at a time. */
static bool transfer_block(page_transfer *transfer, size_t count, fault *problem) {
    const creak_field *field = column_of(transfer->coder)->field;
    uint8_t repetition[BLOCK + BUFFER_SLACK] = {0}, definition[BLOCK + BUFFER_SLACK] = {0};
    if ((field->repetition_level && !levels_decode(&transfer->repetition, repetition, count, problem)) ||
        (field->defined_level && !levels_decode(&transfer->definition, definition, count, problem)))
        return false;
    if (field->repetition_level)
        count = drop_repeated_null_lists(field, repetition, definition, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t values = 0;
        do
            values += definition[end++] == field->defined_level;
        while (end < count && repetition[end]);
        transfer->row += !repetition[first];
        if (!repetition[first] && page_builder_is_full(&transfer->builder))
            write_built_page(transfer);
        bool is_kept = !is_lost(transfer);
        page_builder_add_levels(&transfer->builder, repetition + first, definition + first, is_kept ? end - first : 0);
        if (!transfer_values(transfer, values, is_kept, problem))
            return false;
    }
    return true;
}

static bool transfer_page(page_transfer *transfer, const page *stored, const page_body *body, fault *problem) {
    recoder *coder = transfer->coder;
    const creak_field *field = column_of(coder)->field;
    if (field->repetition_level)
        levels_start(&transfer->repetition, kernels_best(), body->repetition.encoding, body->repetition.bytes,
                     field->repetition_level, "Repetition");
    if (field->defined_level)
        levels_start(&transfer->definition, kernels_best(), body->definition.encoding, body->definition.bytes,
                     field->defined_level, "Definition");
    bool is_going =
        start_values(coder, &coder->values, stored->encoding, body->values, (int64_t)transfer->values_left, problem);
    for (size_t done = 0; is_going && done < (size_t)stored->entries; done += BLOCK)
        is_going = transfer_block(transfer, MIN((size_t)stored->entries - done, BLOCK), problem);
    if (is_going)
        write_built_page(transfer);
    return is_going;
}

/* `lost` are ascending ranges of the row group, none of which ends before the page. May write several pages. */
static creak_error *recode_page(recoder *coder, const examined_page *source, row_ranges lost) {
    page stored;
    page_body body;
    creak_error *error = coder->is_started ? NULL : start(coder);
    if (error || (error = found_page_read(source, &coder->walk, &stored)) ||
        (error = body_load(&coder->loader, &coder->walk, &stored, &body)))
        return error;
    page_transfer transfer = {
        .coder = coder,
        .is_indexed = source->is_indexed,
        .values_left = (size_t)source->facts.values,
        .row = source->rows.start - !source->facts.starts_inside_row,
        .lost = lost,
        .builder = {column_of(coder), coder->found->chunk.stored.meta_data.codec,
                    source->is_version_2 && !coder->writes_version_1 ? PAGE_DATA_V2 : PAGE_DATA,
                    source->is_indexed ? stored.encoding : ENCODING_PLAIN, &coder->dictionary},
    };
    fault problem;
    bool is_done = transfer_page(&transfer, &stored, &body, &problem);
    page_builder_clear(&transfer.builder);
    return is_done ? NULL : error_from_fault(page_place(&coder->found->chunk, &stored), &problem);
}

/* The copy of a row group, page by page. */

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
