#include "format/statistics/bounds.h"

sort_order sort_order_of(const leaf *column) {
    const annotation *said = &column->node->annotation;
    if (said->ignored)
        return SORT_NONE;
    switch (said->kind) {
    case LOGICAL_INTERVAL:
    case LOGICAL_GEOMETRY:
    case LOGICAL_GEOGRAPHY:
    case LOGICAL_UNKNOWN: return SORT_NONE;
    case LOGICAL_FLOAT16: return SORT_FLOAT16;
    case LOGICAL_TIMESTAMP: return column->physical == PHYSICAL_INT64 ? SORT_INT64 : SORT_SIGNED96;
    default: break;
    }
    bool is_unsigned = said->kind == LOGICAL_INTEGER && !said->is_signed;
    switch (column->physical) {
    case PHYSICAL_INT32: return is_unsigned ? SORT_UINT32 : SORT_INT32;
    case PHYSICAL_INT64: return is_unsigned ? SORT_UINT64 : SORT_INT64;
    case PHYSICAL_INT96: return SORT_INT96;
    case PHYSICAL_FLOAT: return SORT_FLOAT;
    case PHYSICAL_DOUBLE: return SORT_DOUBLE;
    default: return said->kind == LOGICAL_DECIMAL ? SORT_DECIMAL : SORT_BYTES;
    }
}

int64_t stored_float_rank(sort_order order, creak_bytes value) {
    if (order == SORT_FLOAT16)
        return rank_of_float16(load_u16(value.data));
    return order == SORT_FLOAT ? rank_of_float(load_u32(value.data)) : rank_of_double(load_u64(value.data));
}

bool stored_is_nan(sort_order order, creak_bytes value) {
    return sort_is_floating(order) && stored_float_rank(order, value) == NAN_RANK;
}

static bool is_negative(creak_bytes decimal) {
    return decimal.size && decimal.data[0] & 0x80;
}

static int compare_decimals(creak_bytes a, creak_bytes b) {
    if (is_negative(a) != is_negative(b))
        return is_negative(a) ? -1 : 1;
    uint8_t sign = is_negative(a) ? 0xff : 0;
    for (size_t left = MAX(a.size, b.size); left > 0; left--) {
        uint8_t of_a = left > a.size ? sign : a.data[a.size - left];
        uint8_t of_b = left > b.size ? sign : b.data[b.size - left];
        if (of_a != of_b)
            return COMPARE(of_a, of_b);
    }
    return 0;
}

static int compare_twelve_bytes(const uint8_t *a, const uint8_t *b, uint64_t sign_of_low) {
    int by_high = COMPARE((int32_t)load_u32(a + 8), (int32_t)load_u32(b + 8));
    return by_high ? by_high : COMPARE(load_u64(a) ^ sign_of_low, load_u64(b) ^ sign_of_low);
}

int stored_compare(sort_order order, creak_bytes a, creak_bytes b) {
    switch (order) {
    case SORT_INT32: return COMPARE((int32_t)load_u32(a.data), (int32_t)load_u32(b.data));
    case SORT_INT64: return COMPARE((int64_t)load_u64(a.data), (int64_t)load_u64(b.data));
    case SORT_UINT32: return COMPARE(load_u32(a.data), load_u32(b.data));
    case SORT_UINT64: return COMPARE(load_u64(a.data), load_u64(b.data));
    case SORT_FLOAT16:
    case SORT_FLOAT:
    case SORT_DOUBLE: return COMPARE(stored_float_rank(order, a), stored_float_rank(order, b));
    case SORT_INT96: return compare_twelve_bytes(a.data, b.data, UINT64_C(1) << 63);
    case SORT_SIGNED96: return compare_twelve_bytes(a.data, b.data, 0);
    case SORT_DECIMAL: return compare_decimals(a, b);
    default: return bytes_compare(a, b);
    }
}

bounds_rules bounds_rules_of(const leaf *column) {
    sort_order order = sort_order_of(column);
    bool is_defined = order != SORT_NONE;
    switch (column->order) {
    case ORDER_ABSENT:
    case ORDER_TYPE_DEFINED: is_defined &= order != SORT_INT96; break;
    case ORDER_IEEE_754_TOTAL: is_defined = sort_is_floating(order); break;
    case ORDER_INT96_TIMESTAMP: is_defined = order == SORT_INT96; break;
    default: is_defined = false;
    }
    is_defined &= !column->node->annotation.unknown_kind;
    bool is_signed = order == SORT_INT32 || order == SORT_INT64 || order == SORT_FLOAT || order == SORT_DOUBLE ||
                     column->physical == PHYSICAL_BOOLEAN;
    /* Writers shorten the bounds of fixed-length binaries as they do those of strings. */
    bool may_be_cut = order == SORT_BYTES && column->physical != PHYSICAL_BOOLEAN;
    return (bounds_rules){
        .order = order,
        .width = may_be_cut ? 0 : column->width,
        .current = is_defined && column->order != ORDER_ABSENT,
        .deprecated = is_defined && is_signed,
    };
}

static bool is_usable(const bounds_rules *rules, creak_bytes end, bounds *out) {
    if (rules->width ? end.size != (size_t)rules->width : rules->order == SORT_DECIMAL && end.size == 0) {
        out->is_malformed = true;
        return false;
    }
    bool is_nan = stored_is_nan(rules->order, end);
    out->has_nan |= is_nan;
    return !is_nan;
}

static bounds sift(const bounds_rules *rules, bounds given) {
    bounds out = {.min = given.min, .max = given.max};
    out.has_min = given.has_min && is_usable(rules, given.min, &out);
    out.has_max = given.has_max && is_usable(rules, given.max, &out);
    out.is_inverted = out.has_min && out.has_max && stored_compare(rules->order, out.min, out.max) > 0;
    return out;
}

bounds bounds_current(const bounds_rules *rules, const statistics *stated) {
    return sift(rules, (bounds){.min = stated->min_value,
                                .max = stated->max_value,
                                .has_min = rules->current && HAS(stated, STATISTICS_MIN_VALUE),
                                .has_max = rules->current && HAS(stated, STATISTICS_MAX_VALUE)});
}

bounds bounds_deprecated(const bounds_rules *rules, const statistics *stated) {
    return sift(rules, (bounds){.min = stated->min,
                                .max = stated->max,
                                .has_min = rules->deprecated && HAS(stated, STATISTICS_MIN),
                                .has_max = rules->deprecated && HAS(stated, STATISTICS_MAX)});
}

bounds bounds_of_page(const bounds_rules *rules, bool is_null_page, creak_bytes min, creak_bytes max) {
    bool is_defined = rules->current && !is_null_page;
    return sift(rules, (bounds){.min = min, .max = max, .has_min = is_defined, .has_max = is_defined});
}
