#include "repair/write/chunk_statistics.h"

#include <stdlib.h>

enum { STATISTICS_IS_MAX_VALUE_EXACT = 7, STATISTICS_IS_MIN_VALUE_EXACT };

void chunk_statistics_start(chunk_statistics *chunk, const leaf *column) {
    leaf ordered = *column;
    ordered.order = written_order(column);
    *chunk = (chunk_statistics){.column = column, .rules = bounds_rules_of(&ordered)};
    chunk->lacks_bounds = !chunk->rules.current;
}

void chunk_statistics_clear(chunk_statistics *chunk) {
    page_facts_clear(&chunk->all);
    free(chunk->last_min.items);
    free(chunk->last_max.items);
    list_writer_clear(&chunk->null_pages);
    list_writer_clear(&chunk->min_values);
    list_writer_clear(&chunk->max_values);
    list_writer_clear(&chunk->null_counts);
    list_writer_clear(&chunk->nan_counts);
}

/* `side` is -1 for the minimum, and 1 for the maximum. */
static void add_bound(chunk_statistics *chunk, int side, const stored_bound *page, stored_bound *all,
                      kept_value *last) {
    creak_bytes bound = kept_bytes(&page->value);
    bool is_first = !chunk->all.has_bounds;
    int step = is_first ? 0 : total_compare(chunk->rules.order, bound, kept_bytes(last));
    chunk->rises |= step > 0;
    chunk->falls |= step < 0;
    chunk->out_of_memory |= !keep_value(last, bound);
    if (is_first || side * total_compare(chunk->rules.order, bound, kept_bytes(&all->value)) > 0) {
        chunk->out_of_memory |= !keep_value(&all->value, bound);
        all->is_exact = page->is_exact;
    }
}

void chunk_statistics_add(chunk_statistics *chunk, const page_facts *page) {
    chunk->all.entries += page->entries;
    chunk->all.values += page->values;
    chunk->all.nans += page->nans;
    chunk->all.string_bytes += page->string_bytes;
    chunk->lacks_bounds |= !page->has_bounds && page->values > page->nans;
    chunk->has_page_of_nans |= page->nans && page->values == page->nans;
    if (page->has_bounds && !chunk->out_of_memory) {
        add_bound(chunk, -1, &page->min, &chunk->all.min, &chunk->last_min);
        add_bound(chunk, 1, &page->max, &chunk->all.max, &chunk->last_max);
        chunk->all.has_bounds = true;
    }
    list_add_bool(&chunk->null_pages, page->values == 0);
    list_add_binary(&chunk->min_values, kept_bytes(&page->min.value));
    list_add_binary(&chunk->max_values, kept_bytes(&page->max.value));
    list_add_integer(&chunk->null_counts, page->entries - page->values);
    list_add_integer(&chunk->nan_counts, page->nans);
}

/* Bounds leave NaNs out. A reader that ranks NaN above all numbers, and does not know nan_count, would prune those rows
 * away; so some writers give no bounds beside a NaN, and none are added where they gave none. */
static bool has_safe_bounds(const chunk_statistics *chunk, const statistics *source) {
    bool had_bounds = HAS(source, STATISTICS_MAX_VALUE) || HAS(source, STATISTICS_MAX);
    return chunk->all.has_bounds && !chunk->lacks_bounds && (!chunk->all.nans || had_bounds);
}

bool chunk_statistics_describe(const chunk_statistics *chunk, const column_meta_data *source, column_meta_data *out) {
    const page_facts *all = &chunk->all;
    statistics *said = &out->statistics;
    out->num_values = all->entries;
    *said = (statistics){
        .null_count = all->entries - all->values,
        .nan_count = all->nans,
        .is_min_value_exact = all->min.is_exact,
        .is_max_value_exact = all->max.is_exact,
    };
    said->min = said->min_value = kept_bytes(&all->min.value);
    said->max = said->max_value = kept_bytes(&all->max.value);
    MARK(out, COLUMN_STATISTICS);
    MARK(said, STATISTICS_NULL_COUNT);
    if (sort_is_floating(chunk->rules.order))
        MARK(said, STATISTICS_NAN_COUNT);
    if (has_safe_bounds(chunk, &source->statistics)) {
        said->present |= 1U << STATISTICS_MIN_VALUE | 1U << STATISTICS_MAX_VALUE | 1U << STATISTICS_IS_MIN_VALUE_EXACT |
                         1U << STATISTICS_IS_MAX_VALUE_EXACT;
        if (chunk->rules.deprecated && HAS(&source->statistics, STATISTICS_MAX))
            said->present |= 1U << STATISTICS_MIN | 1U << STATISTICS_MAX;
    }
    if (chunk->column->physical == PHYSICAL_BYTE_ARRAY) {
        out->size_statistics.unencoded_byte_array_data_bytes = all->string_bytes;
        MARK(&out->size_statistics, SIZES_UNENCODED_BYTES);
        MARK(out, COLUMN_SIZE_STATISTICS);
    }
    return !chunk->out_of_memory;
}

void chunk_statistics_write_index(const chunk_statistics *chunk, text *out) {
    bool hides_nans = chunk->all.nans && (chunk->has_page_of_nans || chunk->column->order != ORDER_IEEE_754_TOTAL);
    if (chunk->lacks_bounds || hides_nans)
        return;
    column_index index = {
        .null_pages = list_written(&chunk->null_pages, out),
        .min_values = list_written(&chunk->min_values, out),
        .max_values = list_written(&chunk->max_values, out),
        .boundary_order = !chunk->falls   ? BOUNDARY_ASCENDING
                          : !chunk->rises ? BOUNDARY_DESCENDING
                                          : BOUNDARY_UNORDERED,
        .null_counts = list_written(&chunk->null_counts, out),
        .nan_counts = list_written(&chunk->nan_counts, out),
    };
    MARK(&index, INDEX_NULL_COUNTS);
    if (sort_is_floating(chunk->rules.order))
        MARK(&index, INDEX_NAN_COUNTS);
    thrift_write(out, &layout_column_index, &index, NO_ORIGINAL);
}
