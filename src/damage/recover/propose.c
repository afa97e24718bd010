#include "damage/recover/propose.h"

#include "damage/recover/meaning.h"
#include "damage/recover/page_traits.h"
#include "format/schema/annotation.h"

static bool is_text(const traits *column) {
    return !column->has_invalid_text && 2 * column->with_controls <= column->nonzero;
}

static void add_primitive(text *out, const probe *of, const traits *column) {
    static const char *const names[] = {"BOOLEAN", "INT", "BIGINT", "TIMESTAMP", "FLOAT", "DOUBLE", "BINARY"};
    int32_t storage = traits_likely_storage(column);
    if (storage >= PHYSICAL_FIXED_LEN_BYTE_ARRAY)
        text_format(out, "BINARY(%" PRId32 ")", of->widths[storage]);
    else
        text_add(out, storage == PHYSICAL_BYTE_ARRAY && is_text(column) ? "STRING" : names[storage]);
}

/* Whether the level is seen often, but never in the later element of a list that is `depth` lists deep. */
static bool is_outside_list(const traits *column, int32_t level, int32_t depth) {
    enum { MANY = 32 };
    return level < LEVELS_COUNTED && column->at_level[level] >= MANY && column->most_repeated[level] < depth;
}

/* Levels beyond those of plain lists come from structs, whose other fields are columns of their own here. Where levels
 * are fewer, it is nearly always the elements that are required, unless some of them are seen to be null. */
void propose_type(text *out, const probe *of, const traits *column) {
    const nesting *levels = &of->nestings[__builtin_ctzll(column->nestings)];
    int32_t lists = 0, structs = 0, spare = levels->definition - (2 * levels->repetition + 1);
    while (lists < levels->repetition || structs < spare) {
        bool is_struct = lists == levels->repetition ||
                         (structs < spare && is_outside_list(column, 2 * (lists + 1) + structs, lists + 1));
        text_add(out, is_struct ? "STRUCT<value " : "ARRAY<");
        ++*(is_struct ? &structs : &lists);
    }
    add_primitive(out, of, column);
    if (lists && spare < 0 && !has_null_elements(column, levels))
        text_add(out, " NOT NULL");
    for (int32_t i = 0; i < lists + structs; i++)
        text_put(out, '>');
}

static void add_hex(text *out, creak_bytes value) {
    enum { BYTES_SHOWN = 16 };
    text_add(out, "0x");
    for (size_t i = 0; i < MIN(value.size, BYTES_SHOWN); i++)
        text_format(out, "%02x", value.data[i]);
    text_add(out, value.size > BYTES_SHOWN ? "..." : "");
}

/* Deltas were read in one of two widths, and an integer's first bytes are its lowest. */
void propose_values(text *out, const probe *of, const traits *column) {
    int32_t storage = traits_likely_storage(column);
    node type = {.physical = storage_physical(storage), .type_length = of->widths[storage]};
    creak_field field = {.node = &type};
    field_set_primitive_type(&field);
    leaf shown = {&type, &field, type.physical, of->widths[storage]};
    const char *separator = "";
    creak_bytes value;
    for (size_t offset = column->samples; traits_next_sample(&of->kept, &offset, &value); separator = ", ") {
        text_add(out, separator);
        if (storage == PHYSICAL_BYTE_ARRAY ? is_text(column)
                                           : storage < PHYSICAL_BYTE_ARRAY && value.size >= (size_t)shown.width)
            text_add_sample(out, &shown, shown.width ? (creak_bytes){value.data, (size_t)shown.width} : value);
        else
            add_hex(out, value);
    }
}
