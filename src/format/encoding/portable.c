/* The kernels in plain C, which define what the vector ones must do. */
#include "format/encoding/portable.h"

#include "base/bits.h"
#include "base/utf8.h"

#include <isa-l/crc.h>
#include <snappy-c.h>

enum { SHORT_COPY = 32 };

/* Calls `function`, whose first argument is a width in bytes, with that width as a constant where it is common. */
#define WITH_CONSTANT_WIDTH(function, width, ...) \
    ((width) == 4    ? function(4, __VA_ARGS__)   \
     : (width) == 8  ? function(8, __VA_ARGS__)   \
     : (width) == 16 ? function(16, __VA_ARGS__)  \
     : (width) == 1  ? function(1, __VA_ARGS__)   \
     : (width) == 2  ? function(2, __VA_ARGS__)   \
                     : function(width, __VA_ARGS__))

static size_t count_at_least(const uint8_t *levels, size_t count, uint8_t level) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += levels[i] >= level;
    return found;
}

static size_t find_zero(const uint8_t *levels, size_t count, size_t skip, size_t *zeros) {
    size_t seen = 0;
    size_t at = 0;
    for (; at < count && seen + !levels[at] <= skip; at++)
        seen += !levels[at];
    *zeros = seen;
    return at;
}

size_t portable_find_impossible(level_span levels, uint8_t previous, const uint8_t *needed, uint8_t max_repetition) {
    (void)max_repetition;
    for (size_t i = 0; levels.repetition && i < levels.count; i++) {
        if (MIN(previous, levels.definition[i]) < needed[levels.repetition[i]])
            return i;
        previous = levels.definition[i];
    }
    return levels.count;
}

static inline bool obeys(level_span levels, size_t index, slot_rule rule) {
    bool starts = !levels.repetition || levels.repetition[index] <= rule.repetition;
    return (levels.definition[index] >= rule.definition) & starts;
}

static size_t append_validity(level_span levels, slot_rule slot, uint8_t defined, uint8_t *bitmap, size_t start,
                              size_t *set) {
    size_t end = start;
    size_t valid = 0;
    unsigned byte = start % 8 ? bitmap[start / 8] & ((1U << start % 8) - 1) : 0;
    for (size_t i = 0; i < levels.count; i++) {
        unsigned is_slot = obeys(levels, i, slot);
        unsigned bit = is_slot & (levels.definition[i] >= defined);
        byte |= bit << end % 8;
        bitmap[end / 8] = (uint8_t)byte;
        valid += bit;
        end += is_slot;
        byte = end % 8 ? byte : 0;
    }
    bitmap[end / 8] = (uint8_t)byte;
    *set = valid;
    return end - start;
}

static size_t append_offsets(level_span levels, slot_rule slot, slot_rule item, int32_t *offsets, int32_t *items) {
    size_t slots = 0;
    uint32_t before = (uint32_t)*items;
    for (size_t i = 0; i < levels.count; i++) {
        offsets[slots] = (int32_t)before;
        slots += obeys(levels, i, slot);
        before += obeys(levels, i, item);
    }
    *items = (int32_t)before;
    return slots;
}

/* Once no null is left, the remaining values are in place. */
INLINE void spread_width(size_t width, uint8_t *data, size_t slots, size_t values, const uint8_t *validity,
                         size_t start) {
    for (size_t to = 0, from = slots - values; to < from; to++) {
        bool valid = bit_get(validity, start + to);
        if (width <= sizeof(uint64_t)) {
            uint64_t value = load_u64(data + from * width) & (0 - (uint64_t)valid);
            memcpy(data + to * width, &value, MIN(width, sizeof value));
        } else if (valid) {
            memcpy(data + to * width, data + from * width, width);
        } else {
            memset(data + to * width, 0, width);
        }
        from += valid;
    }
}

void portable_spread(uint8_t *data, size_t width, size_t slots, size_t values, const uint8_t *validity, size_t start) {
    WITH_CONSTANT_WIDTH(spread_width, width, data, slots, values, validity, start);
}

static void spread_ends(int32_t *ends, size_t slots, size_t values, const uint8_t *validity, size_t start) {
    int32_t end = ends[-1];
    for (size_t to = 0, from = slots - values; to < from; to++) {
        bool valid = bit_get(validity, start + to);
        int32_t next = ends[from];
        ends[to] = end = valid ? next : end;
        from += valid;
    }
}

INLINE void gather_width(size_t width, size_t size, const uint8_t *dictionary, const void *indices, size_t count,
                         uint8_t *out) {
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        prefetch_after(out + i * width);
#pragma GCC unroll 4
        for (size_t k = 0; k < 4; k++)
            memcpy(out + (i + k) * width, dictionary + index_at(size, indices, i + k) * width, width);
    }
    for (; i < count; i++)
        memcpy(out + i * width, dictionary + index_at(size, indices, i) * width, width);
}

void portable_gather(const uint8_t *dictionary, size_t width, const uint32_t *indices, size_t count, uint8_t *out) {
    WITH_CONSTANT_WIDTH(gather_width, width, sizeof *indices, dictionary, indices, count, out);
}

void portable_gather_small(fixed_dictionary dictionary, const uint8_t *indices, size_t count, uint8_t *out) {
    WITH_CONSTANT_WIDTH(gather_width, dictionary.width, sizeof *indices, dictionary.entries, indices, count, out);
}

/* A copy of a fixed size is a few instructions, and what it overshoots is overwritten or slack. */
INLINE int32_t append_string(uint8_t *data, int32_t end, creak_bytes string) {
    if (string.size <= SHORT_COPY)
        memcpy(data + end, string.data, SHORT_COPY);
    else
        memcpy(data + end, string.data, string.size);
    return end + (int32_t)string.size;
}

static void copy_strings(const value_block *strings, uint8_t *data, int32_t start, int32_t *ends) {
    value_block block = *strings;
    for (size_t i = 0; i < block.count; i++)
        ends[i] = start = append_string(data, start, block_string(&block, i));
}

static int32_t gather_strings(const value_block *dictionary, const uint32_t *indices, size_t count, uint8_t *data,
                              int32_t start, int32_t *ends) {
    value_block block = *dictionary;
    for (size_t i = 0; i < count; i++)
        ends[i] = start = append_string(data, start, block_string(&block, indices[i]));
    return start;
}

static void make_views(const value_block *strings, int32_t buffer_index, int32_t offset, uint8_t *views) {
    for (size_t i = 0; i < strings->count; i++) {
        creak_bytes string = block_string(strings, i);
        uint32_t view[VIEW_SIZE / sizeof(uint32_t)] = {(uint32_t)string.size};
        if (string.size <= VIEW_INLINE_SIZE) {
            memcpy(view + 1, string.data, string.size);
        } else {
            view[1] = load_u32(string.data);
            view[2] = (uint32_t)buffer_index;
            view[3] = (uint32_t)offset + strings->starts[i];
        }
        memcpy(views + i * VIEW_SIZE, view, VIEW_SIZE);
    }
}

/* Writes the low `size` bytes of each value. */
INLINE bool unpack(size_t size, run_reader *runs, size_t limit, uint8_t *out, size_t count) {
    run_reader reader = *runs;
    packed run;
    for (size_t done = 0; done < count; done += run.count) {
        if (!runs_take(&reader, count - done, &run))
            return false;
        uint32_t highest = run.bytes ? 0 : reader.value;
        for (size_t i = 0; !run.bytes && i < run.count; i++)
            memcpy(out + (done + i) * size, &highest, size);
        for (size_t i = 0; run.bytes && i < run.count; i++) {
            uint32_t value = (uint32_t)packed_narrow(run, i);
            memcpy(out + (done + i) * size, &value, size);
            highest = MAX(highest, value);
        }
        if (highest >= limit)
            return false;
    }
    *runs = reader;
    return true;
}

static bool unpack_levels(run_reader *runs, size_t limit, uint8_t *out, size_t count) {
    return unpack(1, runs, limit, out, count);
}

bool portable_unpack_indices(run_reader *runs, size_t limit, uint32_t *out, size_t count) {
    return unpack(sizeof *out, runs, limit, (uint8_t *)out, count);
}

INLINE void sum_deltas(size_t size, delta_reader *deltas, uint8_t *out, size_t count) {
    for (size_t done = 0; done < count;) {
        packed part = deltas_take(deltas, count - done);
        deltas->last = sum_miniblock(size, part, deltas->min_delta, deltas->last, out + done * size);
        done += part.count;
    }
}

static void sum_deltas32(delta_reader *deltas, uint8_t *out, size_t count) {
    sum_deltas(sizeof(uint32_t), deltas, out, count);
}

static void sum_deltas64(delta_reader *deltas, uint8_t *out, size_t count) {
    sum_deltas(sizeof(uint64_t), deltas, out, count);
}

INLINE void join_width(size_t width, const uint8_t *streams, size_t stride, uint8_t *out, size_t count) {
    for (size_t i = 0; i < count; i++)
#pragma GCC unroll 8
        for (size_t k = 0; k < width; k++)
            out[i * width + k] = streams[k * stride + i];
}

void portable_join_streams(const uint8_t *streams, size_t stride, size_t width, uint8_t *out, size_t count) {
    WITH_CONSTANT_WIDTH(join_width, width, streams, stride, out, count);
}

bool portable_summarize_lengths(const uint32_t *prefixes, const uint32_t *suffixes, size_t count,
                                length_summary *summary) {
    length_summary sum = *summary;
    for (size_t i = 0; i < count; i++) {
        if (prefixes[i] > sum.last || suffixes[i] > INT32_MAX - prefixes[i])
            return false;
        sum.suffix_bytes += suffixes[i];
        sum.last = prefixes[i] + suffixes[i];
        sum.shortest = MIN(sum.shortest, sum.last);
        sum.longest = MAX(sum.longest, sum.last);
    }
    *summary = sum;
    return true;
}

static size_t join_prefixes(const prefixed_strings *strings, uint8_t *out, uint32_t *ends) {
    const uint8_t *previous = strings->previous;
    size_t used = 0;
    uint32_t end = 0;
    for (size_t i = 0; i < strings->count; i++) {
        uint32_t prefix = strings->prefixes[i];
        uint32_t suffix = strings->suffixes[i];
        memcpy(out + end, previous, prefix);
        memcpy(out + end + prefix, strings->bytes + used, suffix);
        previous = out + end;
        used += suffix;
        ends[i] = end += prefix + suffix;
    }
    return used;
}

static text_kind classify_text(creak_bytes bytes) {
    size_t ascii = 0;
    while (bytes.size - ascii >= 8 && !(load_u64(bytes.data + ascii) & 0x8080808080808080))
        ascii += 8;
    while (ascii < bytes.size && bytes.data[ascii] < 0x80)
        ascii++;
    if (ascii == bytes.size)
        return TEXT_ASCII;
    creak_bytes rest = {bytes.data + ascii, bytes.size - ascii};
    return utf8_valid_prefix(rest) == rest.size ? TEXT_UTF8 : TEXT_INVALID;
}

uint32_t portable_checksum(creak_bytes bytes) {
    return bytes.size ? crc32_gzip_refl(0, bytes.data, bytes.size) : 0;
}

static bool expand_snappy(creak_bytes compressed, uint8_t *out, size_t size) {
    return snappy_uncompress((const char *)compressed.data, compressed.size, (char *)out, &size) == SNAPPY_OK;
}

const kernels portable_kernels = {
    .count_at_least = count_at_least,
    .find_zero = find_zero,
    .find_impossible = portable_find_impossible,
    .append_validity = append_validity,
    .append_offsets = append_offsets,
    .spread = portable_spread,
    .spread_ends = spread_ends,
    .gather = portable_gather,
    .copy_strings = copy_strings,
    .gather_strings = gather_strings,
    .make_views = make_views,
    .unpack_levels = unpack_levels,
    .unpack_indices = portable_unpack_indices,
    .gather_small = portable_gather_small,
    .sum_deltas32 = sum_deltas32,
    .sum_deltas64 = sum_deltas64,
    .join_streams = portable_join_streams,
    .summarize_lengths = portable_summarize_lengths,
    .join_prefixes = join_prefixes,
    .classify_text = classify_text,
    .checksum = portable_checksum,
    .expand_snappy = expand_snappy,
};
