#include "damage/parts.h"

#include "file/chunk.h"
#include "file/locate.h"

#include <stdlib.h>

enum {
    LEAST_REPEAT = 512, /* bytes that are not alike by chance */
    REPEAT_SLACK = 64,  /* and those around them that may be */
    LEAST_PADDING = 32,
    COMPARE_BLOCK = 32 << 10,
};

void part_finder_no_memory(part_finder *finder) {
    error_keep_first(&finder->error, error_no_memory(finder->file->input.name));
}

static int compare_parts(const void *a, const void *b) {
    const part *left = a, *right = b;
    return left->start != right->start ? COMPARE(left->start, right->start) : COMPARE(left->size, right->size);
}

static void add_part(part_finder *finder, part added, bool is_encrypted) {
    if (!range_within(added.start, added.size, MAGIC_SIZE, INT64_MAX / 8) ||
        (added.size == 0 && added.kind != ITEM_BLOOM_FILTER))
        return;
    added.is_one_module = is_encrypted && (added.kind == ITEM_COLUMN_INDEX || added.kind == ITEM_OFFSET_INDEX);
    if (is_encrypted && !added.is_one_module) {
        added.kind = ITEM_PAGE;
        added.values = CREAK_UNKNOWN;
    }
    if (!LIST_PUSH(&finder->parts, added))
        part_finder_no_memory(finder);
}

static void add_parts(part_finder *finder, const chunk *parsed, int32_t column) {
    const column_chunk *stored = &parsed->stored;
    const column_meta_data *meta = &stored->meta_data;
    bounds_rules rules = bounds_rules_of(parsed->leaf);
    const part owned[] = {
        {chunk_start(meta->dictionary_page_offset, meta->data_page_offset), meta->total_compressed_size,
         meta->num_values, parsed->row_group, column, ITEM_PAGE, false, bounds_current(&rules, &meta->statistics)},
        {stored->column_index_offset, stored->column_index_length, 0, parsed->row_group, column, ITEM_COLUMN_INDEX},
        {stored->offset_index_offset, stored->offset_index_length, 0, parsed->row_group, column, ITEM_OFFSET_INDEX},
        {meta->bloom_filter_offset, meta->bloom_filter_length, 0, parsed->row_group, column, ITEM_BLOOM_FILTER},
    };
    for (size_t i = 0; i < COUNT_OF(owned) && stored->file_path.size == 0; i++)
        add_part(finder, owned[i], HAS(stored, CHUNK_CRYPTO_METADATA));
}

/* Only its key shows where a chunk with hidden metadata lies, so its whole row group is treated as one part. */
static void merge_chunks(part_finder *finder, size_t first, int64_t group) {
    size_t kept = first;
    for (size_t i = first; i < finder->parts.count; i++)
        if (finder->parts.items[i].kind != ITEM_PAGE)
            finder->parts.items[kept++] = finder->parts.items[i];
    finder->parts.count = kept;
    const row_group *stored = &finder->file->metadata->groups[group].stored;
    add_part(finder, (part){stored->file_offset, stored->total_compressed_size, 0, group, CREAK_UNKNOWN, ITEM_PAGE},
             true);
}

bool part_finder_start(part_finder *finder, const creak_file *file) {
    const creak_metadata *metadata = file->metadata;
    *finder =
        (part_finder){.file = file, .memory.limit = file->limits.max_memory_bytes, .looks_left = file->input.size};
    scanner_start(&finder->scan, &file->input, 0, metadata->footer_start, NULL, &finder->memory);
    finder->scan.headers_only = true;
    finder->scan.finds_frames = metadata->encryption.is_used;
    for (int64_t group = 0; group < metadata->group_count && !finder->error; group++) {
        int64_t count = MIN(metadata->groups[group].stored.columns.count, metadata->schema.leaf_count);
        size_t first = finder->parts.count;
        finder->lacks_parts |= count < metadata->schema.leaf_count;
        bool has_hidden_chunk = false;
        for (int32_t column = 0; column < count; column++) {
            chunk parsed;
            creak_error *error = chunk_parse(finder->file, group, column, &parsed);
            if (!error)
                add_parts(finder, &parsed, column);
            finder->lacks_parts |= error != NULL;
            has_hidden_chunk |=
                !error && HAS(&parsed.stored, CHUNK_CRYPTO_METADATA) && !HAS(&parsed.stored, CHUNK_META_DATA);
            error_keep_first(&finder->error, error_only_io(error));
        }
        if (has_hidden_chunk)
            merge_chunks(finder, first, group);
    }
    if (finder->parts.count > 1)
        qsort(finder->parts.items, finder->parts.count, sizeof(part), compare_parts);
    return finder->parts.count > 0 && !finder->error;
}

creak_error *part_finder_finish(part_finder *finder) {
    scanner_clear(&finder->scan);
    free(finder->parts.items);
    return finder->error;
}

item_kind look_at(part_finder *finder, int64_t stored, scanned_item *item) {
    *item = (scanned_item){.kind = ITEM_GAP};
    if (finder->error || stored < MAGIC_SIZE || stored > finder->scan.end || --finder->looks_left < 0)
        return ITEM_GAP;
    finder->scan.offset = stored;
    finder->error = scanner_identify(&finder->scan, item);
    return finder->error || item->is_cut ? ITEM_GAP : item->kind;
}

int64_t next_known(part_finder *finder, int64_t stored) {
    finder->scan.offset = MIN(MAX(stored, MAGIC_SIZE), finder->scan.end);
    if (!finder->error)
        finder->error = scanner_skip_gap(&finder->scan);
    return finder->error ? finder->scan.end : finder->scan.offset;
}

creak_bytes stored_bytes(part_finder *finder, int64_t stored, size_t size) {
    creak_bytes bytes = {0};
    if (!finder->error && range_within(stored, (int64_t)size, 0, finder->scan.end))
        finder->error = scanner_peek(&finder->scan, place_of_file(finder->file->input.name), stored, size, &bytes);
    return bytes;
}

/* Bounds of text may have been shortened, and so tell only where they have no value in common. */
static bool is_within_bounds(const part_finder *finder, const part *listed, const page *found) {
    const bounds *all = &listed->stated;
    if (!all->has_min || !all->has_max || all->has_nan || all->is_inverted)
        return true;
    bounds_rules rules = bounds_rules_of(&finder->file->metadata->schema.leaves[listed->leaf]);
    bounds own = bounds_current(&rules, page_statistics(found));
    if (!own.has_min || !own.has_max || own.has_nan)
        return !own.is_malformed;
    bool is_exact = rules.width && rules.width <= (int32_t)sizeof(int64_t);
    return stored_compare(rules.order, is_exact ? own.min : own.max, all->min) >= 0 &&
           stored_compare(rules.order, is_exact ? own.max : own.min, all->max) <= 0;
}

static bool can_belong(const part_finder *finder, const part *listed, int64_t offset, const scanned_item *item) {
    if (item->kind != listed->kind)
        return false;
    if (item->kind != ITEM_PAGE || listed->values == CREAK_UNKNOWN)
        return true;
    return page_is_data(&item->page) ? is_within_bounds(finder, listed, &item->page) : offset == listed->start;
}

static item_chain follow_module(part_finder *finder, const part *listed, int64_t shift) {
    creak_bytes length = stored_bytes(finder, listed->start + shift, MODULE_LENGTH_SIZE);
    bool is_there = length.size && module_size_at(length.data) == listed->size &&
                    range_within(listed->start + shift, listed->size, MAGIC_SIZE, finder->scan.end);
    return (item_chain){listed->start, is_there ? end_of(listed) : listed->start, .is_complete = is_there};
}

item_chain part_follow(part_finder *finder, const part *listed, int64_t from, int64_t shift) {
    if (listed->is_one_module)
        return follow_module(finder, listed, shift);
    item_chain found = {.last = from, .end = from};
    int64_t leeway = 0; /* parquet-mr once left the dictionary's header out of the size */
    for (scanned_item item; found.end < end_of(listed) || found.end == listed->start;) {
        item_kind kind = look_at(finder, found.end + shift, &item);
        if (kind == ITEM_GAP)
            return found;
        if (!can_belong(finder, listed, found.end, &item) ||
            (listed->size && item.size > end_of(listed) + leeway - found.end)) {
            /* An item that leads nowhere may be the damaged one. */
            found.is_contradicted = kind == ITEM_END || look_at(finder, item.offset + item.size, &item) != ITEM_GAP;
            return found;
        }
        if (kind == ITEM_PAGE && page_is_data(&item.page))
            found.values += item.page.entries;
        else if (kind == ITEM_PAGE)
            leeway = item.page.header_size;
        found.last_has_crc = kind == ITEM_PAGE && page_has_crc(&item.page);
        found.last = found.end;
        found.end += item.size;
    }
    bool has_its_values = listed->values == CREAK_UNKNOWN ||
                          (from == listed->start ? found.values == listed->values : found.values <= listed->values);
    found.is_complete =
        has_its_values && (!listed->size || found.end == end_of(listed) || found.end == end_of(listed) + leeway);
    found.is_contradicted = !found.is_complete;
    return found;
}

bool part_fits(part_finder *finder, const part *listed, int64_t shift) {
    return part_follow(finder, listed, listed->start, shift).is_complete;
}

bool find_repeat(part_finder *finder, int64_t from, int64_t to, int64_t distance, int64_t *stored) {
    const input *in = &finder->file->input;
    uint8_t *block = distance >= LEAST_REPEAT ? malloc(2 * (size_t)COMPARE_BLOCK) : NULL;
    if (!block && distance >= LEAST_REPEAT)
        part_finder_no_memory(finder);
    int64_t end = MIN(to + distance + REPEAT_SLACK, in->size - distance), alike = 0;
    bool is_found = false;
    for (int64_t at = MAX(from - REPEAT_SLACK, 0); block && at < end && !is_found && !finder->error;
         at += COMPARE_BLOCK) {
        size_t size = (size_t)MIN(end - at, COMPARE_BLOCK);
        place where = place_of_file(in->name);
        if (!(finder->error = fetch_part(in, PART_UNIDENTIFIED, where, at, block, size)))
            finder->error = fetch_part(in, PART_UNIDENTIFIED, where, at + distance, block + COMPARE_BLOCK, size);
        for (size_t i = 0; i < size && !is_found && !finder->error; i++) {
            bool is_alike = block[i] == block[COMPARE_BLOCK + i];
            is_found = !is_alike && alike >= distance && alike <= distance + distance / 4 + REPEAT_SLACK;
            *stored = at + (int64_t)i;
            alike = is_alike ? alike + 1 : 0;
        }
    }
    free(block);
    return is_found;
}

bool is_padding(part_finder *finder, int64_t stored, int64_t size) {
    uint8_t filler = 0;
    int64_t alike = 0;
    creak_bytes bytes = {.size = 1};
    for (int64_t at = MAX(stored - LEAST_PADDING, 0); at < stored + size && bytes.size;) {
        bytes = stored_bytes(finder, at, (size_t)MIN(stored + size - at, COMPARE_BLOCK));
        for (size_t i = 0; i < bytes.size; i++, at++) {
            alike = bytes.data[i] == filler ? alike + 1 : 1;
            filler = bytes.data[i];
        }
    }
    return size >= LEAST_PADDING && alike >= size && alike < size + LEAST_PADDING / 4;
}
