/* The forms of a test that evaluation and Bloom filters need. */
#include "file/bloom.h"
#include "reader/filter/condition.h"

static bool narrow(test *this_test, const filter_column *column) {
    int128 bias = column->field->type == CREAK_TYPE_UINT64 ? INT64_MIN : 0;
    this_test->narrow_starts_inside = this_test->passing.starts_inside;
    for (size_t i = 0; i < this_test->passing.count; i++) {
        int128 cut = key_to_integer(this_test->passing.cuts[i]) + bias;
        if (cut <= INT64_MIN)
            this_test->narrow_starts_inside = !this_test->narrow_starts_inside;
        else if (cut <= INT64_MAX && !LIST_PUSH(&this_test->narrow_cuts, (int64_t)cut))
            return false;
    }
    return true;
}

bool test_span_is_single(const test *this_test, const filter_column *column, size_t cut) {
    creak_bytes from = this_test->passing.cuts[cut], to = this_test->passing.cuts[cut + 1];
    if (column->keys == KEYS_OF_BYTES)
        return to.size == from.size + 1 && to.data[from.size] == 0 && memcmp(from.data, to.data, from.size) == 0;
    number_key next = key_after(*(const number_key *)from.data);
    return bytes_equal(key_bytes(&next), to);
}

/* A timestamp of twelve bytes is not stored as it is delivered. A decimal of varying length can be stored in too many
 * ways, and so can NaN. */
static bool can_be_hashed(const test *this_test, const filter_column *column) {
    const leaf *stored = column->leaf;
    if (stored->physical == PHYSICAL_BOOLEAN || node_is_wide_timestamp(stored->node) ||
        (column->keys == KEYS_OF_NUMBERS && (stored->width <= 0 || stored->width >= KEY_SIZE)))
        return false;
    number_key nan = key_of_integer(NAN_RANK);
    if (sort_is_floating(sort_order_of(stored)) && key_set_has(&this_test->passing, key_bytes(&nan)))
        return false;
    bool is_all_single = !this_test->passing.starts_inside && this_test->passing.count % 2 == 0;
    for (size_t i = 0; is_all_single && i < this_test->passing.count; i += 2)
        is_all_single = test_span_is_single(this_test, column, i);
    return is_all_single;
}

static bool add_hash(test *this_test, creak_bytes stored) {
    return LIST_PUSH(&this_test->hashes, bloom_hash(stored));
}

static bool add_hash_of_bits(test *this_test, uint64_t bits, size_t width) {
    return add_hash(this_test, (creak_bytes){(const uint8_t *)&bits, width});
}

/* A key that the column cannot hold is cut to its width, which at worst keeps a chunk that could have gone. */
static bool add_hashes(test *this_test, const filter_column *column, creak_bytes key) {
    if (column->keys == KEYS_OF_BYTES)
        return add_hash(this_test, key);
    size_t width = (size_t)column->leaf->width;
    sort_order order = sort_order_of(column->leaf);
    if (order == SORT_DECIMAL)
        return add_hash(this_test, (creak_bytes){key.data + KEY_SIZE - width, width});
    int128 value = key_to_integer(key);
    if (sort_is_floating(order)) {
        uint64_t sign = UINT64_C(1) << (8 * width - 1);
        return (value < 0 || add_hash_of_bits(this_test, (uint64_t)value, width)) &&
               (value > 0 || add_hash_of_bits(this_test, (uint64_t)-value | sign, width));
    }
    /* Some writers sign-extend a narrow unsigned value, so that 200 in 8 bits is stored as -56. */
    int32_t bits = 8 * column->field->width;
    if (order == SORT_UINT32 && bits < 32 && value >> (bits - 1) == 1 &&
        !add_hash_of_bits(this_test, (uint64_t)(value - (1 << bits)), width))
        return false;
    return add_hash_of_bits(this_test, (uint64_t)value, width);
}

bool test_prepare(test *this_test, const filter_column *column) {
    if (column->keys == KEYS_NONE)
        return true;
    bool ok = column->keys != KEYS_OF_NUMBERS || narrow(this_test, column);
    if (!can_be_hashed(this_test, column))
        return ok;
    for (size_t i = 0; ok && i < this_test->passing.count; i += 2)
        ok = add_hashes(this_test, column, this_test->passing.cuts[i]);
    return ok;
}
