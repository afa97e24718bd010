#include "repair/write/page_facts.h"

#include "base/utf8.h"

#include <stdlib.h>

enum { LONGEST_BOUND = 256 };

/* A bound must be a valid value of its logical type, which the start of a JSON text or a decimal is not. */
static bool may_be_shortened(const leaf *column) {
    int32_t kind = column->node->annotation.kind;
    return column->physical == PHYSICAL_BYTE_ARRAY && (kind == LOGICAL_NONE || kind == LOGICAL_STRING);
}

/* Makes a prefix sort after every value that starts with it. False if no byte of it can be raised. */
static bool raise_prefix(kept_value *prefix, bool is_text) {
    for (; prefix->count > 0; prefix->count--) {
        uint8_t *last = &prefix->items[prefix->count - 1];
        if (*last == UINT8_MAX)
            continue;
        ++*last;
        if (!is_text || utf8_valid_prefix(kept_bytes(prefix)) == prefix->count)
            return true;
    }
    return false;
}

/* Clears `*is_usable` if the extreme gives no bound. False without memory. */
static bool take_bound(const leaf *column, creak_bytes extreme, bool is_max, stored_bound *out, bool *is_usable) {
    bool is_text = column->node->annotation.kind == LOGICAL_STRING;
    out->is_exact = extreme.size <= LONGEST_BOUND;
    extreme.size = MIN(extreme.size, LONGEST_BOUND);
    if (!out->is_exact && is_text)
        extreme.size = utf8_valid_prefix(extreme);
    if (!keep_value(&out->value, extreme))
        return false;
    *is_usable &= out->is_exact || (may_be_shortened(column) && (!is_max || raise_prefix(&out->value, is_text)));
    /* Outside total order, the specification wants a minimum of zero as -0, and a maximum as +0. */
    sort_order order = sort_order_of(column);
    if (sort_is_floating(order) && column->order != ORDER_IEEE_754_TOTAL && stored_float_rank(order, extreme) == 0)
        out->value.items[extreme.size - 1] = is_max ? 0 : 0x80;
    return true;
}

bool page_facts_take(const leaf *column, const summary *found, bool starts_inside_row, page_facts *out) {
    *out = (page_facts){
        .entries = found->entries,
        .values = found->values,
        .rows = found->rows,
        .nans = found->nans,
        .string_bytes = found->string_bytes,
        .starts_inside_row = starts_inside_row,
        .has_bounds = found->has_extremes,
    };
    return !found->has_extremes || (take_bound(column, kept_bytes(&found->min), false, &out->min, &out->has_bounds) &&
                                    take_bound(column, kept_bytes(&found->max), true, &out->max, &out->has_bounds));
}

void page_facts_clear(page_facts *facts) {
    free(facts->min.value.items);
    free(facts->max.value.items);
    *facts = (page_facts){0};
}
