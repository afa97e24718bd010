#include "damage/recover/partial_footer.h"

#include "format/thrift/thrift.h"
#include "io/fetch.h"

#include <stdlib.h>

typedef struct chunk_lister {
    partial_footer *out;
    bool failed; /* for lack of memory */
} chunk_lister;

static bool list_chunks(void *self, cursor *in, int64_t count, thrift_fault *problem) {
    chunk_lister *lister = self;
    for (int64_t i = 0; i < count; i++) {
        const uint8_t *start = in->at;
        column_chunk unused;
        if (!thrift_parse(&layout_column_chunk, in, &unused, problem))
            return false;
        lister->failed = lister->failed || !LIST_PUSH(&lister->out->chunks, start);
    }
    return true;
}

static bool list_groups(void *self, cursor *in, int64_t count, thrift_fault *problem) {
    thrift_visitor visitor = {offsetof(row_group, columns), list_chunks, self};
    row_group unused;
    for (int64_t i = 0; i < count; i++)
        if (!thrift_parse_visiting(&layout_row_group, in, &unused, &visitor, problem))
            return false;
    return true;
}

/* Zeros parse, as the ends of structs and as the bytes of a name. So a field of a damaged footer is trusted only if
 * the parser kept its place up to a later one, or to the end. */
static void keep_believed_fields(partial_footer *footer, bool kept_place) {
    file_meta_data *stored = &footer->stored;
    uint32_t believed = stored->present;
    if (!kept_place && believed)
        believed &= ~(1U << (31 - __builtin_clz(believed))) | 1U << FOOTER_NUM_ROWS;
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
    *out = (partial_footer){0};
    creak_error *error =
        start < end ? footer_fetch(in, start, start + MIN(end - start, limits->max_footer_bytes), &out->bytes) : NULL;
    if (!out->bytes.data)
        return error;
    chunk_lister lister = {out};
    thrift_visitor visitor = {offsetof(file_meta_data, row_groups), list_groups, &lister};
    cursor rest = cursor_over(out->bytes);
    thrift_fault problem;
    bool parsed = thrift_parse_visiting(&layout_file_meta_data, &rest, &out->stored, &visitor, &problem);
    if (lister.failed)
        return error_no_memory(in->name);
    out->is_cut = parsed ? cursor_left(&rest) < TRAILER_SIZE : problem.ran_out;
    keep_believed_fields(out, out->is_cut || cursor_left(&rest) == 0);
    return HAS(&out->stored, FOOTER_SCHEMA) ? error_only_io(schema_build(&out->stored, limits, in->name, &out->schema))
                                            : NULL;
}

void partial_footer_clear(partial_footer *footer) {
    schema_clear(&footer->schema);
    free(footer->chunks.items);
    free((void *)footer->bytes.data);
    *footer = (partial_footer){0};
}
