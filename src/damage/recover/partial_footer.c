#include "damage/recover/partial_footer.h"

#include "format/thrift/thrift.h"
#include "io/fetch.h"

#include <stdlib.h>

enum { FIELD_I32 = 0x15, FIELD_LIST = 0x19, SECOND_FIELD_BINARY = 0x28, CREDIT_PER_BYTE = 4 };

static const uint8_t *end_of(const partial_footer *footer) {
    return footer->bytes.data + footer->bytes.size;
}

column_meta_data partial_footer_chunk(const partial_footer *footer, size_t index) {
    column_meta_data meta;
    thrift_fault cannot_happen; /* it has parsed once */
    (void)thrift_parse(&layout_column_meta_data, &(cursor){footer->chunks.items[index], end_of(footer)}, &meta,
                       &cannot_happen);
    return meta;
}

/* Finds them by their first bytes, a type and a list, so that damage hides only those that it touches. A false start is
 * paid for from a credit, which keeps the time linear. Gives the end of the last; NULL without memory. */
static const uint8_t *list_chunks(partial_footer *footer) {
    const uint8_t *at = footer->bytes.data, *last_end = at;
    for (int64_t credit = CREDIT_PER_BYTE * (int64_t)footer->bytes.size; end_of(footer) - at > 2 && credit > 0; at++) {
        if (at[0] != FIELD_I32 || at[1] > 2 * PHYSICAL_FIXED_LEN_BYTE_ARRAY || at[2] != FIELD_LIST)
            continue;
        cursor in = {at, end_of(footer)};
        column_meta_data meta;
        thrift_fault unused;
        bool is_chunk = thrift_parse(&layout_column_meta_data, &in, &meta, &unused) && meta.path_in_schema.count > 0;
        credit -= in.at - at;
        if (is_chunk && !LIST_PUSH(&footer->chunks, at))
            return NULL;
        if (is_chunk)
            at = (last_end = in.at) - 1;
    }
    return last_end;
}

/* The fields after the row groups begin somewhere after the last chunk, and end with the footer. Each place is tried by
 * putting the first four fields of an empty footer in front of it. False without memory. */
static bool find_last_fields(partial_footer *footer, const uint8_t *last_chunk_end) {
    static const uint8_t empty[] = {0x15, 2, 0x19, 0x0c, 0x16, 0, 0x19, 0x0c};
    size_t size = (size_t)(end_of(footer) - last_chunk_end);
    uint8_t *copy = footer->last_fields = malloc(sizeof empty + size);
    if (!copy)
        return false;
    memcpy(copy + sizeof empty, last_chunk_end, size);
    int64_t credit = CREDIT_PER_BYTE * (int64_t)size;
    for (size_t i = 1; i < size && credit > 0; i++) {
        if (last_chunk_end[i - 1] != 0 || (last_chunk_end[i] != FIELD_LIST && last_chunk_end[i] != SECOND_FIELD_BINARY))
            continue;
        cursor in = {memcpy(copy + i, empty, sizeof empty), copy + sizeof empty + size};
        file_meta_data found;
        thrift_fault unused;
        bool parsed = thrift_parse(&layout_file_meta_data, &in, &found, &unused);
        credit -= in.at - (copy + i);
        if (!parsed || cursor_left(&in) || !HAS(&found, FOOTER_CREATED_BY))
            continue;
        footer->stored.key_value_metadata = found.key_value_metadata;
        footer->stored.created_by = found.created_by;
        footer->stored.column_orders = found.column_orders;
        footer->stored.present |= found.present & ~0U << FOOTER_KEY_VALUE_METADATA;
        break;
    }
    return true;
}

/* Zeros parse, as the ends of structs and as the bytes of a name. So a field of a damaged footer is trusted only if
 * the parser kept its place up to a later one, or to the end. A count of rows needs only not to be 0. */
static void keep_believed_fields(partial_footer *footer, bool kept_place) {
    file_meta_data *stored = &footer->stored;
    uint32_t believed = stored->present;
    if (!kept_place && believed)
        believed &= ~(1U << (31 - __builtin_clz(believed))) | (unsigned)(stored->num_rows != 0) << FOOTER_NUM_ROWS;
    if (!HAS(stored, FOOTER_NUM_ROWS) && !kept_place)
        believed = 0;
    stored->present = believed;
    if (!HAS(stored, FOOTER_KEY_VALUE_METADATA))
        stored->key_value_metadata = (thrift_list){0};
    if (!HAS(stored, FOOTER_CREATED_BY))
        stored->created_by = (creak_bytes){0};
    if (!HAS(stored, FOOTER_COLUMN_ORDERS))
        stored->column_orders = (thrift_list){0};
}

creak_error *footer_fetch(const input *in, int64_t start, int64_t end, creak_bytes *out) {
    size_t size = (size_t)(end - start);
    uint8_t *bytes = malloc(size);
    creak_error *error =
        bytes ? fetch_part(in, PART_FOOTER, place_of_file(in->name), start, bytes, size) : error_no_memory(in->name);
    if (error)
        free(bytes);
    *out = error ? (creak_bytes){0} : (creak_bytes){bytes, size};
    return error;
}

creak_error *partial_footer_read(const input *in, int64_t start, int64_t end, const options *limits,
                                 partial_footer *out) {
    *out = (partial_footer){.start = start};
    creak_error *error =
        start < end ? footer_fetch(in, start, start + MIN(end - start, limits->max_footer_bytes), &out->bytes) : NULL;
    if (!out->bytes.data)
        return error;
    cursor rest = cursor_over(out->bytes);
    thrift_fault problem;
    bool parsed = thrift_parse(&layout_file_meta_data, &rest, &out->stored, &problem);
    out->is_cut = parsed ? cursor_left(&rest) < TRAILER_SIZE : problem.ran_out;
    keep_believed_fields(out, out->is_cut || cursor_left(&rest) == 0);
    const uint8_t *last_chunk_end = list_chunks(out);
    if (!last_chunk_end || (!HAS(&out->stored, FOOTER_CREATED_BY) && !find_last_fields(out, last_chunk_end)))
        return error_no_memory(in->name);
    if (HAS(&out->stored, FOOTER_SCHEMA))
        error = error_only_io(schema_build(&out->stored, limits, in->name, &out->schema));
    out->starts_soundly = out->schema.root;
    return error;
}

void partial_footer_clear(partial_footer *footer) {
    schema_clear(&footer->schema);
    list_writer_clear(&footer->mended_elements);
    free(footer->last_fields);
    free(footer->chunks.items);
    free((void *)footer->bytes.data);
    *footer = (partial_footer){0};
}
