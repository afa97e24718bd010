#include "damage/recover/stated_chunks.h"

#include "file/chunk.h"
#include "file/locate.h"

enum { LEAF_SEARCHES = 16 }; /* through all leaves, for a path that is not the next one's; and one for each stretch */

void page_list_mark_chunk(page_list *taken, uint32_t first, uint32_t end) {
    found_page *pages = taken->pages.items;
    pages[first].starts_chunk = true;
    for (uint32_t i = first + 1; i < end; i++)
        pages[i].continues_chunk = true;
    if (end < taken->pages.count)
        pages[end].starts_chunk = true;
}

/* The first page that ends after `offset`. */
static uint32_t page_at(const page_list *taken, int64_t offset) {
    uint32_t low = 0;
    for (uint32_t high = (uint32_t)taken->pages.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (taken->pages.items[middle].end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Gives the leaf to the pages of a chunk, if they begin and end where its ColumnMetaData says; and then the first. */
static found_page *name_pages(page_list *out, int64_t start, int64_t size, int32_t column) {
    found_page *pages = out->pages.items;
    uint32_t first = page_at(out, start), count = (uint32_t)out->pages.count;
    if (first == count || pages[first].start != start || pages[first].is_described)
        return NULL;
    uint32_t last = first;
    while (last + 1 < count && pages[last].end - start < size && !pages[last + 1].is_described)
        last++;
    for (size_t i = first; i <= last; i++)
        pages[i].is_described = true;
    if (pages[last].end - start != size)
        return NULL;
    page_list_mark_chunk(out, first, last + 1);
    for (size_t i = first; i <= last; i++)
        pages[i].leaf = column;
    return &pages[first];
}

/* How many bytes of the dotted paths differ; SIZE_MAX if their lengths do. */
static size_t path_distance(thrift_list path, const node *column) {
    cursor in = cursor_over(bytes_of_text(column->path));
    size_t distance = 0;
    while (path.count > 0) {
        creak_bytes name = thrift_next_binary(&path), expected;
        if (!cursor_take(&in, name.size + (path.count > 0), &expected))
            return SIZE_MAX;
        for (size_t i = 0; i < name.size; i++)
            distance += name.data[i] != expected.data[i];
    }
    return cursor_left(&in) ? SIZE_MAX : distance;
}

static bool describes(const column_meta_data *meta, const leaf *column) {
    return meta->type == column->physical &&
           (path_names(meta->path_in_schema, column->node) || path_distance(meta->path_in_schema, column->node) == 0);
}

/* Whether one changed byte explains it. A type of the same width is believed, since the pages would not refute it. */
static bool nearly_describes(const column_meta_data *meta, const leaf *column) {
    size_t distance = path_distance(meta->path_in_schema, column->node);
    int32_t low = MIN(meta->type, column->physical), high = MAX(meta->type, column->physical);
    bool may_be_as_wide = (low == PHYSICAL_INT32 && high == PHYSICAL_FLOAT) ||
                          (low == PHYSICAL_INT64 && high == PHYSICAL_DOUBLE) || high == PHYSICAL_FIXED_LEN_BYTE_ARRAY;
    return low == high ? distance == 1 : distance == 0 && !may_be_as_wide;
}

static int32_t leaf_described(chunk_namer *names, const column_meta_data *meta) {
    const schema *columns = names->taken->columns;
    int32_t column = names->next_leaf % columns->leaf_count;
    if (!describes(meta, &columns->leaves[column])) {
        if (names->leaf_searches++ >= LEAF_SEARCHES + names->taken->stretches.count)
            return NO_LEAF;
        for (column = 0; column < columns->leaf_count && !describes(meta, &columns->leaves[column]);)
            column++;
    }
    names->next_leaf = column + 1;
    return column < columns->leaf_count ? column : NO_LEAF;
}

/* A copy lies just after its chunk. That holds where its offsets do not, after bytes were lost or added. */
void take_chunk_copy(chunk_namer *names, const scanned_item *copy) {
    const column_meta_data *meta = &copy->chunk.meta_data;
    int32_t column = meta->path_in_schema.count ? leaf_described(names, meta) : ANY_LEAF;
    if (meta->total_compressed_size > 0)
        name_pages(names->taken, copy->offset - meta->total_compressed_size, meta->total_compressed_size, column);
}

/* Negative if it overflows. */
static int64_t start_of_entry(const page_list *taken, const column_meta_data *meta) {
    int64_t start = chunk_start(meta->dictionary_page_offset, meta->data_page_offset);
    return checked_add(start, taken->file->start, &start) ? start : -1;
}

/* Pages of one size still match their neighbours' offsets after bytes were dropped or added, and only the end shows
 * that. Gives the offset up to which the footer's entries are believed. */
static int64_t end_of_belief(const page_list *taken) {
    const partial_footer *footer = &taken->file->partial;
    const stretch *first = taken->stretches.items;
    if (!taken->pages.count || !footer->chunks.count || taken->has_moved_pages)
        return 0;
    column_meta_data last = partial_footer_chunk(footer, footer->chunks.count - 1);
    int64_t start = start_of_entry(taken, &last), end = taken->pages.items[taken->pages.count - 1].end;
    int order = start < 0 ? 1 : COMPARE(last.total_compressed_size, end - start);
    if (order == 0 && first[taken->stretches.count - 1].ending != ENDS_BEFORE_PAGE)
        return end;
    bool is_whole = taken->stretches.count == 1 && first->ending == ENDS_DATA;
    if (is_whole && (order > 0 || HAS(&footer->stored, FOOTER_CREATED_BY)))
        return 0;
    return first->starts_file && first->end > 0 ? taken->pages.items[first->end - 1].end : 0;
}

/* An entry whose offsets are damaged names no pages, and is passed over. */
static void take_footer_entries(page_list *taken) {
    const partial_footer *footer = &taken->file->partial;
    chunk_namer names = {taken};
    int64_t end = end_of_belief(taken);
    for (size_t i = 0; i < footer->chunks.count; i++) {
        column_meta_data meta = partial_footer_chunk(footer, i);
        int32_t expected = names.next_leaf % taken->columns->leaf_count, column = leaf_described(&names, &meta);
        if (column == NO_LEAF) {
            column = nearly_describes(&meta, &taken->columns->leaves[expected]) ? ANY_LEAF : NO_LEAF;
            names.next_leaf = expected + 1;
        }
        int64_t start = start_of_entry(taken, &meta);
        found_page *first = start < end ? name_pages(taken, start, meta.total_compressed_size, column) : NULL;
        if (first && column >= 0)
            first->footer_entry = (uint32_t)i + 1;
    }
}

/* Places it if each of its pages is there, with the size that it gives. */
static void place_offset_index(page_list *taken, thrift_list locations, side_part *part) {
    part->is_placed = locations.count > 0;
    for (uint32_t i = 0; locations.count > 0; i++) {
        page_location stated;
        thrift_fault unused;
        part->is_placed &= thrift_next_struct(&locations, &layout_page_location, &stated, &unused) &&
                           checked_add(stated.offset, taken->file->start, &stated.offset) &&
                           checked_add(stated.offset, stated.compressed_page_size, &taken->indexed_end);
        if (!part->is_placed)
            continue;
        part->first = i ? part->first : page_at(taken, stated.offset);
        const found_page *found = part->first + i < taken->pages.count ? &taken->pages.items[part->first + i] : NULL;
        part->is_placed = found && found->data_start == stated.offset && found->end == taken->indexed_end;
    }
}

bool take_side_part(page_list *taken, const scanned_item *item) {
    side_part part = {item->offset, item->size};
    if (item->kind == ITEM_BLOOM_FILTER) {
        int64_t bits = item->bloom_filter.num_bytes;
        return item->is_cut || LIST_PUSH(&taken->bloom_filters, (side_part){item->offset + item->size - bits, bits});
    }
    if (item->kind == ITEM_COLUMN_INDEX) {
        part.pages = (uint32_t)item->column_index.null_pages.count;
        return LIST_PUSH(&taken->column_indexes, part);
    }
    part.pages = (uint32_t)item->offset_index.page_locations.count;
    place_offset_index(taken, item->offset_index.page_locations, &part);
    return LIST_PUSH(&taken->offset_indexes, part);
}

static int64_t size_of_page(const page_list *taken, uint32_t index) {
    return taken->pages.items[index].end - taken->pages.items[index].start;
}

/* Up to the last chunk that matches its index and has a page of another size than the one before, which a shift by
 * whole pages would have moved. */
static uint32_t count_pages_in_place(const page_list *taken) {
    const side_part *parts = taken->offset_indexes.items;
    uint32_t next = 0, in_place = 0;
    for (size_t i = 0; i < taken->offset_indexes.count && parts[i].is_placed && parts[i].first == next; i++) {
        next += parts[i].pages;
        if (next > 1 && size_of_page(taken, next - 1) != size_of_page(taken, next - 2))
            in_place = next;
    }
    return in_place;
}

/* They are believed if the last ends with the last page, so that no page has moved. A chunk may lack its column index,
 * so those pair off with them only if there are as many. */
static void take_offset_indexes(page_list *taken) {
    side_part *parts = taken->offset_indexes.items, *twins = taken->column_indexes.items;
    size_t count = taken->offset_indexes.count;
    if (!count)
        return;
    const side_part *last = &parts[count - 1];
    bool hold = last->is_placed && last->first + last->pages == taken->pages.count;
    bool are_pairs = hold && taken->column_indexes.count == count;
    taken->has_moved_pages =
        !hold && taken->stretches.count == 1 &&
        (!last->is_placed || taken->file->footer_start != CREAK_UNKNOWN || taken->column_indexes.count <= count);
    taken->pages_in_place = count_pages_in_place(taken);
    uint32_t next = 0;
    for (size_t i = 0; i < count; i++) {
        parts[i].is_placed &= hold && parts[i].first >= next;
        if (parts[i].is_placed)
            page_list_mark_chunk(taken, parts[i].first, next = parts[i].first + parts[i].pages);
        are_pairs = are_pairs && twins[i].pages == parts[i].pages;
    }
    for (size_t i = 0; are_pairs && i < count; i++) {
        twins[i].first = parts[i].first;
        twins[i].is_placed = parts[i].is_placed;
    }
}

void doubt_moved_pages(page_list *taken) {
    if (!taken->has_moved_pages || !taken->pages.count)
        return;
    /* Indexes that end early may have been cut short or damaged, unless they run up to the footer. */
    const side_part *last = &taken->offset_indexes.items[taken->offset_indexes.count - 1];
    int64_t end = taken->pages.items[taken->pages.count - 1].end;
    if (taken->indexed_end == end ||
        (taken->indexed_end < end && last->offset + last->size != taken->file->footer_start))
        return;
    taken->stretches.items->end = MIN(taken->stretches.items->end, taken->pages_in_place);
    taken->stretches.items->ending = ENDS_BEFORE_PAGE;
}

void mark_stated_chunks(page_list *taken) {
    take_offset_indexes(taken);
    take_footer_entries(taken);
}
