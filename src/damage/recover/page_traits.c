#include "damage/recover/page_traits.h"

#include "format/encoding/levels.h"

enum {
    STEP = 1024,         /* values, or bytes of them */
    VALUES_PER_BYTE = 8, /* that are looked at, at most */
    VALUE_BYTES = 64,    /* and their mean size, since shared prefixes can make a page of any size */
    SAMPLES_KEPT = 3,
    SAMPLE_SIZE = 32,
};

/* A block of levels, or none if the greatest is 0. */
static level_decoder levels_of(level_bytes stored, uint8_t greatest) {
    level_decoder levels = {0};
    if (greatest)
        levels_start(&levels, kernels_best(), stored.encoding, stored.bytes, greatest, "");
    return levels;
}

static bool skip_constant(level_decoder *levels, size_t count, uint8_t *level) {
    *level = 0;
    return !levels->max_level || levels_skip_constant(levels, count, level);
}

static void count_entries(traits *of, uint8_t repeated, uint8_t defined, uint8_t definition, int64_t count) {
    of->rows += repeated ? 0 : count;
    of->values += defined == definition ? count : 0;
    if (defined < LEVELS_COUNTED) {
        of->at_level[defined] += count;
        of->most_repeated[defined] = MAX(of->most_repeated[defined], repeated);
    }
}

/* The stride doubles while both levels stay the same. */
void traits_see_levels(traits *of, const page *found, uint8_t repetition, uint8_t definition, page_body *body) {
    creak_field field = {.repetition_level = repetition, .defined_level = definition};
    fault cannot_happen; /* the page fits */
    if (found->header.type == PAGE_DATA)
        (void)body_take_levels(found, &field, body, &cannot_happen);
    level_decoder levels[2] = {levels_of(body->repetition, repetition), levels_of(body->definition, definition)};
    of->entries = found->entries;
    for (size_t left = (size_t)found->entries, stride = STEP; left > 0;) {
        uint8_t blocks[2][STEP + BUFFER_SLACK];
        level_decoder ahead[2] = {levels[0], levels[1]};
        size_t count = MIN(stride, left);
        if (skip_constant(&ahead[0], count, blocks[0]) && skip_constant(&ahead[1], count, blocks[1])) {
            memcpy(levels, ahead, sizeof levels);
            count_entries(of, blocks[0][0], blocks[1][0], definition, (int64_t)count);
            stride = 2 * count;
        } else {
            count = MIN(stride = STEP, left);
            for (size_t i = 0; i < 2; i++)
                if (!levels[i].max_level || !levels_decode(&levels[i], blocks[i], count, &cannot_happen))
                    memset(blocks[i], 0, count);
            for (size_t i = 0; i < count; i++)
                count_entries(of, blocks[0][i], blocks[1][i], definition, 1);
        }
        left -= count;
    }
}

/* One reading of a page's values. Samples have their size and 1 in a byte before them, and a 0 follows the last. */
typedef struct reading {
    traits seen;
    uint8_t samples[SAMPLES_KEPT * (1 + SAMPLE_SIZE) + 1];
    size_t samples_size, sample_count, bytes_seen;
    size_t bytes, zero_bytes; /* of its first strings */
    bool is_wide;             /* its deltas have more bits than the type */
    bool lacks_memory;
} reading;

static void see_value(reading *out, creak_bytes value, int32_t storage) {
    out->bytes_seen += value.size;
    if (out->sample_count < SAMPLES_KEPT) {
        size_t size = MIN(value.size, SAMPLE_SIZE);
        out->samples[out->samples_size] = (uint8_t)(size + 1);
        memcpy(out->samples + out->samples_size + 1, value.data, size);
        out->samples_size += 1 + size;
        out->sample_count++;
    }
    for (size_t i = 0; storage == PHYSICAL_BYTE_ARRAY && i < value.size && out->bytes < STEP; i++, out->bytes++)
        out->zero_bytes += !value.data[i];
    if (storage == PHYSICAL_BYTE_ARRAY)
        traits_see_string(&out->seen, value);
    else if (storage != PHYSICAL_BOOLEAN)
        traits_see_fixed(&out->seen, value);
}

/* Gives how many it took, or 0 if they do not decode. */
static size_t see_block(reading *out, value_decoder *decoder, int32_t storage, size_t count, fault *problem) {
    size_t width = decoder->page.width;
    uint8_t fixed[STEP + BUFFER_SLACK];
    value_block strings;
    if (storage == PHYSICAL_BYTE_ARRAY) {
        count = values_decode_strings(decoder, MIN(count, STEP), &strings, problem) ? strings.count : 0;
        for (size_t i = 0; i < count; i++)
            see_value(out, block_string(&strings, i), storage);
        return count;
    }
    count = MIN(count, STEP / width);
    if (!count || !values_decode_fixed(decoder, fixed, count, problem))
        return 0;
    for (size_t i = 0; i < count; i++)
        see_value(out, (creak_bytes){fixed + i * width, width}, storage);
    return count;
}

static reading read_as(const traits *of, const stored_values *values, int32_t storage, value_decoder *decoder) {
    bool is_dictionary = !page_is_data(values->found);
    value_page stored = {.encoding = is_dictionary ? ENCODING_PLAIN : values->found->encoding,
                         .physical = MIN(storage, PHYSICAL_FIXED_LEN_BYTE_ARRAY),
                         .width = (size_t)values->widths[storage],
                         .bytes = values->bytes,
                         .count = (size_t)(is_dictionary ? values->found->entries : of->values),
                         .max_memory = SIZE_MAX}; /* fitting the page took as much */
    reading out = {.seen = *of};
    fault problem = {0};
    size_t most = storage == PHYSICAL_BOOLEAN ? SAMPLES_KEPT : STEP + VALUES_PER_BYTE * values->bytes.size;
    size_t left = values_start(decoder, &stored, &problem) ? MIN(stored.count, most) : 0;
    for (size_t taken; left > 0 && out.bytes_seen < VALUE_BYTES * most &&
                       (taken = see_block(&out, decoder, storage, left, &problem));)
        left -= taken;
    out.is_wide = decoder->oddities & ODDITY_WIDE_DELTAS;
    out.lacks_memory = problem.reason == CREAK_REASON_OUT_OF_MEMORY;
    return out;
}

/* A few small integers can pass for strings, which are then mostly zeros. */
static bool are_surely_strings(const reading *strings) {
    return strings->seen.has_strings && 2 * strings->zero_bytes < strings->bytes;
}

/* Deltas fit both widths, and give the same numbers unless those of an INT32 wrap. Then 64 bits drift far away. */
static reading read_deltas(const traits *of, const stored_values *values, value_decoder *decoder) {
    reading wide = read_as(of, values, PHYSICAL_INT64, decoder);
    const number_span *span = &wide.seen.integers;
    if (wide.lacks_memory || (span->least >= INT32_MIN && span->most <= INT32_MAX))
        return wide;
    reading narrow = read_as(of, values, PHYSICAL_INT32, decoder);
    bool wraps = !narrow.is_wide && span->first == narrow.seen.integers.first && span->descends &&
                 span->most - span->least > UINT32_MAX;
    narrow.seen.needs_32_bits = true;
    return wraps ? narrow : wide;
}

static reading read_likeliest(const traits *of, const stored_values *values, value_decoder *decoder) {
    storage_set numbers = values->storages & NUMBER_STORAGES;
    if (values->storages & STORAGE(BYTE_ARRAY)) {
        reading strings = read_as(of, values, PHYSICAL_BYTE_ARRAY, decoder);
        strings.seen.storages &= ~NUMBER_STORAGES;
        if (!numbers || strings.lacks_memory || are_surely_strings(&strings))
            return strings;
    }
    if (values->found->encoding == ENCODING_DELTA_BINARY_PACKED && page_is_data(values->found))
        return read_deltas(of, values, decoder);
    return read_as(of, values, __builtin_ctzll(numbers ? numbers : values->storages), decoder);
}

bool traits_see_values(traits *of, const stored_values *values, value_decoder *decoder, text *kept) {
    if (!values->storages || !(page_is_data(values->found) ? of->values : values->found->entries))
        return true;
    reading chosen = read_likeliest(of, values, decoder);
    *of = chosen.seen;
    of->samples = chosen.sample_count ? kept->size : 0;
    text_add_bytes(kept, chosen.samples, chosen.samples_size + 1);
    return !chosen.lacks_memory && !kept->failed;
}

bool traits_next_sample(const text *kept, size_t *offset, creak_bytes *out) {
    const uint8_t *at = (const uint8_t *)kept->data + *offset;
    if (!*at)
        return false;
    *out = (creak_bytes){at + 1, *at - 1U};
    *offset += *at;
    return true;
}
