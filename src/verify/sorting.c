#include "verify/sorting.h"

#include "format/statistics/bounds.h"
#include "format/thrift/thrift.h"
#include "reader/decode/scalar.h"

#include <stdlib.h>

/* What a comparison gives where writers may differ: on NaNs, on the two zeros, and on what a batch has rounded. */
enum { UNDECIDED = 2 };

struct sort_key {
    const leaf *column;
    const creak_field *field; /* in the batches */
    sort_order order;
    bool descending, nulls_first;
    const array *values, *previous_values;
};

/* The field of a leaf that lies under structs alone, or NULL. The schema's depth bounds the recursion. */
static const creak_field *output_field(const creak_field *root, const creak_field *field) {
    if (!field->parent)
        return root;
    const creak_field *parent = output_field(root, field->parent);
    for (int32_t i = 0; parent && i < parent->child_count; i++)
        if (parent->children[i].node == field->node)
            return &parent->children[i];
    return NULL;
}

static const array *array_of(const creak_field *field, const array *columns) {
    return field->parent ? &array_of(field->parent, columns)->children[field - field->parent->children] : columns;
}

static place group_place(const sort_check *check) {
    place where = place_of_file(check->collector->file->input.name);
    where.row_group = check->group;
    return where;
}

/* False for a column that cannot be compared, which also leaves the later ones undecided. */
static bool add_key(sort_check *check, thrift_list *declared) {
    const schema *columns = &check->collector->file->metadata->schema;
    sorting_column claimed;
    thrift_fault problem;
    creak_error *error = NULL;
    if (!thrift_next_struct(declared, &layout_sorting_column, &claimed, &problem))
        error = ERROR_AT(group_place(check), SORT_ORDER_MISMATCH, "The row group's sort order does not parse: %s",
                         problem.text);
    else if (claimed.column_idx < 0 || claimed.column_idx >= columns->leaf_count)
        error = ERROR_AT(group_place(check), SORT_ORDER_MISMATCH,
                         "The footer says that the row group is sorted by column %" PRId32 ", but there are %" PRId32,
                         claimed.column_idx, columns->leaf_count);
    collect_error(check->collector, NULL, error);
    if (error)
        return false;
    const leaf *column = &columns->leaves[claimed.column_idx];
    sort_key key = {.column = column,
                    .order = sort_order_of(column),
                    .descending = claimed.descending,
                    .nulls_first = claimed.nulls_first};
    if (column->field->repetition_level > 0 || key.order == SORT_NONE ||
        !(key.field = output_field(check->root, column->field)))
        return false;
    if (LIST_PUSH(&check->keys, key))
        return true;
    collector_no_memory(check->collector);
    return false;
}

static void start_group(sort_check *check, int64_t group) {
    check->group = group;
    check->keys.count = 0;
    array_clear(&check->previous);
    thrift_list declared = check->collector->file->metadata->groups[group].stored.sorting_columns;
    while (declared.count > 0 && check->keys.count < MOST_SORT_KEYS && add_key(check, &declared))
        ;
    if (check->keys.count)
        collect_count(check->collector, CREAK_COUNT_SORT_ORDERS_CHECKED, 1);
}

static int compare_little_endian(creak_bytes a, creak_bytes b, bool is_signed) {
    uint64_t sign = is_signed ? UINT64_C(1) << 63 : 0;
    if (a.size == 8)
        return COMPARE(load_u64(a.data) ^ sign, load_u64(b.data) ^ sign);
    for (size_t i = a.size; i-- > 0; sign = 0)
        if (a.data[i] != b.data[i])
            return COMPARE(a.data[i] ^ sign >> 56, b.data[i] ^ sign >> 56);
    return 0;
}

static int compare_values(const sort_key *key, const array *of_a, int64_t row_a, const array *of_b, int64_t row_b) {
    if (of_a->layout == LAYOUT_BITS)
        return bit_get(of_a->values.data, (size_t)row_a) - bit_get(of_b->values.data, (size_t)row_b);
    creak_bytes a = array_bytes(of_a, row_a), b = array_bytes(of_b, row_b);
    if (key->order == SORT_BYTES) {
        int by_bytes = bytes_compare(a, b);
        return COMPARE(by_bytes, 0);
    }
    if (sort_is_floating(key->order)) {
        if (bytes_equal(a, b))
            return 0;
        bool has_nan = stored_is_nan(key->order, a) || stored_is_nan(key->order, b);
        int by_value = has_nan ? 0 : stored_compare(key->order, a, b);
        return by_value ? by_value : UNDECIDED;
    }
    int by_value = compare_little_endian(a, b, key->order != SORT_UINT32 && key->order != SORT_UINT64);
    return by_value == 0 && node_may_need_nanos(key->column->node) ? UNDECIDED : by_value;
}

/* 1 if the row belongs before the one that it follows. */
static int compare_with_last(const sort_key *key, const array *before, int64_t row_before, int64_t row) {
    bool was_null = array_is_null(before, row_before), is_null = array_is_null(key->values, row);
    if (was_null || is_null)
        return key->nulls_first ? is_null - was_null : was_null - is_null;
    int order = compare_values(key, before, row_before, key->values, row);
    return key->descending && order != UNDECIDED ? -order : order;
}

static void add_slot(text *out, const sort_key *key, const array *values, int64_t row) {
    if (array_is_null(values, row))
        text_add(out, "null");
    else
        text_add_scalar_json(out, scalar_at(key->field, values, row));
}

static void report(sort_check *check, const sort_key *key, const array *before, int64_t row_before, int64_t row,
                   int64_t first_row) {
    text earlier = {0}, later = {0};
    add_slot(&earlier, key, before, row_before);
    add_slot(&later, key, key->values, row);
    place where = group_place(check);
    where.column = key->column->node->path;
    where.leaf = (int32_t)(key->column - check->collector->file->metadata->schema.leaves);
    if (earlier.failed || later.failed)
        collector_no_memory(check->collector);
    else
        collect_error(
            check->collector, key->column,
            error_with_row(
                ERROR_AT(
                    where, SORT_ORDER_MISMATCH,
                    "The footer says that the row group is sorted by this column, %s with nulls %s, but in row %" PRId64
                    " of the file %.80s follows %.80s",
                    key->descending ? "descending" : "ascending", key->nulls_first ? "first" : "last", first_row + row,
                    later.data, earlier.data),
                first_row + row));
    free(earlier.data);
    free(later.data);
    check->keys.count = 0;
}

static void check_row(sort_check *check, const batch *next, int64_t row) {
    for (size_t i = 0; i < check->keys.count; i++) {
        const sort_key *key = &check->keys.items[i];
        const array *before = row ? key->values : key->previous_values;
        int64_t row_before = (row ? row : check->previous.length) - 1;
        int order = compare_with_last(key, before, row_before, row);
        if (order == 1)
            report(check, key, before, row_before, row, next->first_row);
        if (order != 0)
            return;
    }
}

/* Rows that were lost do not matter: what is left of a sorted run is sorted. */
void sorting_check(sort_check *check, batch *next) {
    if (next->row_group != check->group)
        start_group(check, next->row_group);
    for (size_t i = 0; i < check->keys.count; i++) {
        sort_key *key = &check->keys.items[i];
        key->previous_values = key->values;
        key->values = array_of(key->field, &next->columns);
    }
    for (int64_t row = check->previous.length ? 0 : 1; row < next->columns.length && check->keys.count; row++)
        check_row(check, next, row);
    array_clear(&check->previous);
    check->previous = next->columns;
    if (!check->keys.count)
        array_clear(&check->previous);
}

void sorting_clear(sort_check *check) {
    array_clear(&check->previous);
    free(check->keys.items);
}
