/* From levels to validity, offsets and null slots. Levels are compared 32 at a time, into a bit each. */
#include "format/encoding/avx2.h"

#ifdef __x86_64__

enum { STEP = 32 };

/* The bits of a step at `at` that lie before `count`. */
AVX2 INLINE uint32_t in_range(size_t at, size_t count) {
    return _bzhi_u32(UINT32_MAX, (unsigned)MIN(count - at, STEP));
}

AVX2 INLINE uint32_t at_least(__m256i values, __m256i bounds) {
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_max_epu8(values, bounds), values));
}

AVX2 INLINE __m256i each_byte(uint8_t value) {
    return _mm256_set1_epi8((char)value);
}

AVX2 INLINE unsigned ones(uint64_t bits) {
    return (unsigned)_mm_popcnt_u64(bits);
}

AVX2 INLINE uint32_t obeying(level_span levels, size_t at, slot_rule rule) {
    uint32_t found = at_least(load256(levels.definition + at), each_byte(rule.definition));
    if (levels.repetition)
        found &= at_least(each_byte(rule.repetition), load256(levels.repetition + at));
    return found & in_range(at, levels.count);
}

/* Byte i counts the set bits before bit i, of the low eight. */
AVX2 INLINE uint64_t ranks(uint64_t bits) {
    return _pdep_u64(bits, EACH_BYTE) * (EACH_BYTE << 8);
}

AVX2 size_t avx2_count_at_least(const uint8_t *levels, size_t count, uint8_t level) {
    size_t found = 0;
    size_t at = 0;
    for (; at + STEP < count; at += STEP)
        found += ones(at_least(load256(levels + at), each_byte(level)));
    return found + ones(at_least(load256(levels + at), each_byte(level)) & in_range(at, count));
}

AVX2 size_t avx2_find_zero(const uint8_t *levels, size_t count, size_t skip, size_t *zeros) {
    size_t seen = 0;
    for (size_t at = 0; at < count; at += STEP) {
        uint32_t found = at_least(_mm256_setzero_si256(), load256(levels + at)) & in_range(at, count);
        if (seen + ones(found) > skip) {
            *zeros = skip;
            return at + _tzcnt_u32(_pdep_u32(1U << (skip - seen), found));
        }
        seen += ones(found);
    }
    *zeros = seen;
    return count;
}

AVX2 size_t avx2_find_impossible(level_span levels, uint8_t previous, const uint8_t *needed, uint8_t max_repetition) {
    if (max_repetition >= sizeof(__m128i) || !levels.repetition || !levels.count)
        return portable_find_impossible(levels, previous, needed, max_repetition);
    if (MIN(previous, levels.definition[0]) < needed[levels.repetition[0]])
        return 0;
    __m256i table = load_halves(needed, needed);
    for (size_t at = 1; at < levels.count; at += STEP) {
        __m256i lower = _mm256_min_epu8(load256(levels.definition + at), load256(levels.definition + at - 1));
        uint32_t wrong = ~at_least(lower, _mm256_shuffle_epi8(table, load256(levels.repetition + at)));
        if (UNLIKELY(wrong))
            return MIN(at + _tzcnt_u32(wrong), levels.count);
    }
    return levels.count;
}

AVX2 size_t avx2_append_validity(level_span levels, slot_rule slot, uint8_t defined, uint8_t *bitmap, size_t start,
                                 size_t *set) {
    size_t end = start;
    size_t valid = 0;
    uint64_t pending = _bzhi_u32(bitmap[start / 8], start % 8);
    for (size_t at = 0; at < levels.count; at += STEP) {
        uint32_t slots = obeying(levels, at, slot);
        uint64_t bits = _pext_u32(at_least(load256(levels.definition + at), each_byte(defined)), slots);
        pending |= bits << end % 8;
        memcpy(bitmap + end / 8, &pending, sizeof pending);
        pending >>= (end % 8 + ones(slots)) / 8 * 8;
        end += ones(slots);
        valid += ones(bits);
    }
    bitmap[end / 8] = (uint8_t)pending;
    *set = valid;
    return end - start;
}

AVX2 size_t avx2_append_offsets(level_span levels, slot_rule slot, slot_rule item, int32_t *offsets, int32_t *items) {
    int32_t *out = offsets;
    uint32_t before = (uint32_t)*items;
    for (size_t at = 0; at < levels.count; at += STEP) {
        uint32_t slots = obeying(levels, at, slot);
        uint32_t members = obeying(levels, at, item);
        __m256i base = _mm256_set1_epi32((int32_t)before);
        before += ones(members);
        uint64_t earlier = 0;
#pragma GCC unroll 4
        for (unsigned part = 0; part < STEP; part += 8, slots >>= 8, members >>= 8) {
            uint64_t kept = _pext_u64(ranks(members) + earlier, _pdep_u64(slots, EACH_BYTE) * 0xff);
            store256(out, _mm256_add_epi32(base, _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((int64_t)kept))));
            out += ones(slots & 0xff);
            earlier += ones(members & 0xff) * EACH_BYTE;
        }
    }
    *items = (int32_t)before;
    return (size_t)(out - offsets);
}

AVX2 INLINE unsigned eight_bits(const uint8_t *bitmap, size_t start) {
    return (load_u16(bitmap + start / 8) >> start % 8) & 0xff;
}

/* For each of eight lanes: in the low bits the set bits before its own, and in the sign its own. */
AVX2 INLINE __m256i spreading(unsigned bits) {
    return _mm256_cvtepi8_epi32(_mm_cvtsi64_si128((int64_t)(ranks(bits) | _pdep_u64(bits, EACH_BYTE << 7))));
}

AVX2 INLINE void spread_lanes(uint8_t *to, const uint8_t *from, __m256i order) {
    store256(to, _mm256_and_si256(_mm256_permutevar8x32_epi32(load256(from), order), _mm256_srai_epi32(order, 31)));
}

/* A store never reaches a value that is still to be moved, since those lie past all slots that are done. */
AVX2 static void spread4(uint8_t *data, size_t slots, size_t values, const uint8_t *validity, size_t start) {
    for (size_t to = 0, from = slots - values; to < MIN(from, slots); to += 8) {
        unsigned bits = eight_bits(validity, start + to);
        spread_lanes(data + to * 4, data + from * 4, spreading(bits));
        from += ones(bits);
    }
}

AVX2 static void spread8(uint8_t *data, size_t slots, size_t values, const uint8_t *validity, size_t start) {
    __m256i orders[16];
    for (unsigned bits = 0; bits < COUNT_OF(orders); bits++)
        orders[bits] = spreading(_pdep_u32(bits, 0x55) * 3);
    for (size_t to = 0, from = slots - values; to < MIN(from, slots); to += 8) {
        unsigned bits = eight_bits(validity, start + to);
        spread_lanes(data + to * 8, data + from * 8, orders[bits & 15]);
        spread_lanes(data + (to + 4) * 8, data + (from + ones(bits & 15)) * 8, orders[bits >> 4]);
        from += ones(bits);
    }
}

AVX2 static void spread16(uint8_t *data, size_t slots, size_t values, const uint8_t *validity, size_t start) {
    static const int64_t masks[4][4] = {{0, 0, 0, 0}, {-1, -1, 0, 0}, {0, 0, -1, -1}, {-1, -1, -1, -1}};
    for (size_t to = 0, from = slots - values; to < MIN(from, slots); to += 4) {
        unsigned bits = eight_bits(validity, start + to) & 15;
        const uint8_t *first = data + from * 16, *third = first + ones(bits & 3) * 16;
        __m256i low = _mm256_and_si256(load_halves(first, first + (bits & 1) * 16), load256(masks[bits & 3]));
        __m256i high = _mm256_and_si256(load_halves(third, third + (bits & 4) * 4), load256(masks[bits >> 2]));
        store256(data + to * 16, low);
        store256(data + to * 16 + 32, high);
        from += ones(bits);
    }
}

AVX2 void avx2_spread(uint8_t *data, size_t width, size_t slots, size_t values, const uint8_t *validity, size_t start) {
    if (width == 4)
        spread4(data, slots, values, validity, start);
    else if (width == 8)
        spread8(data, slots, values, validity, start);
    else if (width == 16)
        spread16(data, slots, values, validity, start);
    else
        portable_spread(data, width, slots, values, validity, start);
}

AVX2 void avx2_spread_ends(int32_t *ends, size_t slots, size_t values, const uint8_t *validity, size_t start) {
    size_t from = slots - values;
    /* A null takes the end just before the next value's, so the first value needs one too. */
    if (from)
        ends[from - 1] = ends[-1];
    for (size_t to = 0; to < MIN(from, slots); to += 8) {
        unsigned bits = eight_bits(validity, start + to);
        __m256i order = spreading(bits);
        __m256i own = _mm256_permutevar8x32_epi32(load256(ends + from), order);
        __m256i repeated = _mm256_permutevar8x32_epi32(load256(ends + from - 1), order);
        store256(ends + to, _mm256_blendv_epi8(repeated, own, _mm256_srai_epi32(order, 31)));
        from += ones(bits);
    }
}

#endif
