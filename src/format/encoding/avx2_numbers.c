/* Unpacking runs and deltas, and joining byte streams. */
#include "format/encoding/avx2.h"

#ifdef __x86_64__

/* The widest integer that 32 bits hold wherever it starts in a byte. */
enum { LANE_WIDTH = 25 };

/* Unpacks 32 integers of at most 8 bits. They take whole bytes, so the same shuffles serve the next 32.
 *
 * Even and odd integers each get the two bytes around them, and a multiplication shifts them into the upper one. */
typedef struct byte_unpacker {
    __m256i shuffles[2], factors[2], mask;
} byte_unpacker;

AVX2 INLINE byte_unpacker byte_unpacker_for(unsigned width, size_t bit) {
    byte_unpacker made = {.mask = _mm256_set1_epi8((char)((1U << width) - 1))};
    __m256i evens = in_both_halves(_mm_setr_epi16(0, 2, 4, 6, 8, 10, 12, 14));
    __m256i halved_factors = in_both_halves(_mm_setr_epi8(-128, 64, 32, 16, 8, 4, 2, 1, 0, 0, 0, 0, 0, 0, 0, 0));
#pragma GCC unroll 2
    for (unsigned odd = 0; odd < 2; odd++) {
        __m256i bits = _mm256_add_epi16(_mm256_mullo_epi16(evens, _mm256_set1_epi16((short)width)),
                                        _mm256_set1_epi16((short)(bit % 8 + odd * width)));
        __m256i first_byte = _mm256_mullo_epi16(_mm256_srli_epi16(bits, 3), _mm256_set1_epi16(0x0101));
        made.shuffles[odd] = _mm256_add_epi16(first_byte, _mm256_set1_epi16(0x0100));
        __m256i shift = _mm256_or_si256(_mm256_and_si256(bits, _mm256_set1_epi16(7)), _mm256_set1_epi16(0x0800));
        made.factors[odd] = _mm256_slli_epi16(_mm256_shuffle_epi8(halved_factors, shift), 1);
    }
    return made;
}

AVX2 INLINE __m256i unpack_bytes(const byte_unpacker *how, const uint8_t *from, size_t width) {
    __m256i bytes = load_halves(from, from + 2 * width);
    __m256i even = _mm256_mullo_epi16(_mm256_shuffle_epi8(bytes, how->shuffles[0]), how->factors[0]);
    __m256i odd = _mm256_mullo_epi16(_mm256_shuffle_epi8(bytes, how->shuffles[1]), how->factors[1]);
    __m256i both = _mm256_or_si256(_mm256_srli_epi16(even, 8), _mm256_and_si256(odd, _mm256_set1_epi16(-256)));
    return _mm256_and_si256(both, how->mask);
}

/* Writes 64 at a time. Most runs are shorter, so that their lengths cost no mispredicted branch. */
AVX2 INLINE void write_bytes(const byte_unpacker *how, packed run, uint32_t repeated, uint8_t *out) {
    const uint8_t *end = out + run.count;
    if (!run.bytes) {
        __m256i fill = _mm256_set1_epi8((char)repeated);
        do {
            store256(out, fill);
            store256(out + 32, fill);
        } while ((out += 64) < end);
        return;
    }
    const uint8_t *from = run.bytes + run.bit / 8;
    do {
        store256(out, unpack_bytes(how, from, run.width));
        store256(out + 32, unpack_bytes(how, from + 4 * run.width, run.width));
        from += 8 * run.width;
    } while ((out += 64) < end);
}

/* Whether `count` integers of 1 or 4 bytes are all under `limit`. */
AVX2 INLINE bool all_under(size_t size, const uint8_t *values, size_t count, size_t limit) {
    if (!limit || limit >> size * 8)
        return limit || !count;
    __m256i allowed = size == 1 ? _mm256_set1_epi8((char)(limit - 1)) : _mm256_set1_epi32((int32_t)(limit - 1));
    size_t whole = count * size / 32 * 32;
    __m256i next = _mm256_and_si256(load256(values + whole), first_bytes(count * size - whole));
    __m256i highest = size == 1 ? _mm256_max_epu8(allowed, next) : _mm256_max_epu32(allowed, next);
#pragma GCC unroll 4
    for (size_t at = 0; at < whole; at += 32) {
        next = load256(values + at);
        highest = size == 1 ? _mm256_max_epu8(highest, next) : _mm256_max_epu32(highest, next);
    }
    return is_zero(_mm256_xor_si256(highest, allowed));
}

AVX2 bool avx2_unpack_levels(run_reader *runs, size_t limit, uint8_t *out, size_t count) {
    run_reader reader = *runs;
    size_t done = 0;
    packed run;
    /* Only a run that an earlier call began may start inside a byte. */
    if (reader.run.count && count) {
        run = packed_take(&reader.run, count);
        byte_unpacker shifted = byte_unpacker_for(run.width, run.bit);
        write_bytes(&shifted, run, reader.value, out);
        done = run.count;
    }
    byte_unpacker how = byte_unpacker_for(reader.run.width, 0);
    for (; done < count; done += run.count) {
        if (!runs_open_next(&reader))
            return false;
        run = packed_take(&reader.run, count - done);
        write_bytes(&how, run, reader.value, out + done);
    }
    *runs = reader;
    return all_under(1, out, count, limit);
}

/* Unpacks 8 integers of at most LANE_WIDTH bits, which likewise take whole bytes. */
typedef struct lane_unpacker {
    __m256i shuffle, shifts, mask;
    const uint8_t *low, *high; /* where the next four and the four after them start */
    size_t stride;
} lane_unpacker;

AVX2 INLINE lane_unpacker lane_unpacker_for(packed from) {
    size_t middle = from.bit + 4 * from.width;
    __m256i starts = _mm256_setr_m128i(_mm_set1_epi32((int)(from.bit % 8)), _mm_set1_epi32((int)(middle % 8)));
    __m256i steps = _mm256_mullo_epi16(_mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3), _mm256_set1_epi32((int)from.width));
    __m256i bits = _mm256_add_epi32(starts, steps);
    __m256i to_all_bytes = in_both_halves(_mm_setr_epi32(0, 0x04040404, 0x08080808, 0x0c0c0c0c));
    __m256i first_byte = _mm256_shuffle_epi8(_mm256_srli_epi32(bits, 3), to_all_bytes);
    return (lane_unpacker){.shuffle = _mm256_add_epi32(first_byte, _mm256_set1_epi32(0x03020100)),
                           .shifts = _mm256_and_si256(bits, _mm256_set1_epi32(7)),
                           .mask = _mm256_set1_epi32((1 << from.width) - 1),
                           .low = from.bytes + from.bit / 8,
                           .high = from.bytes + middle / 8,
                           .stride = from.width};
}

AVX2 INLINE __m256i unpack_lanes(lane_unpacker *how) {
    __m256i lanes = _mm256_shuffle_epi8(load_halves(how->low, how->high), how->shuffle);
    how->low += how->stride;
    how->high += how->stride;
    return _mm256_and_si256(_mm256_srlv_epi32(lanes, how->shifts), how->mask);
}

AVX2 static bool unpack_through_bytes(run_reader *runs, size_t limit, uint32_t *out, size_t count) {
    uint8_t bytes[SMALL_INDEX_STEP + BUFFER_SLACK];
    for (size_t done = 0; done < count; done += SMALL_INDEX_STEP) {
        size_t step = MIN(SMALL_INDEX_STEP, count - done);
        if (!avx2_unpack_levels(runs, limit, bytes, step))
            return false;
#pragma GCC unroll 4
        for (size_t i = 0; i < step; i += 8)
            store256(out + done + i, widen_bytes(bytes + i));
    }
    return true;
}

AVX2 bool avx2_unpack_indices(run_reader *runs, size_t limit, uint32_t *out, size_t count) {
    if (runs->run.width <= SMALL_INDEX_WIDTH)
        return unpack_through_bytes(runs, limit, out, count);
    if (runs->run.width > LANE_WIDTH)
        return portable_unpack_indices(runs, limit, out, count);
    run_reader reader = *runs;
    packed run;
    for (size_t done = 0; done < count; done += run.count) {
        if (!runs_take(&reader, count - done, &run))
            return false;
        if (run.bytes) {
            lane_unpacker how = lane_unpacker_for(run);
            for (size_t i = 0; i < run.count; i += 8)
                store256(out + done + i, unpack_lanes(&how));
        } else {
            for (size_t i = 0; i < run.count; i += 8)
                store256(out + done + i, _mm256_set1_epi32((int32_t)reader.value));
        }
    }
    *runs = reader;
    return all_under(sizeof *out, (const uint8_t *)out, count, limit);
}

AVX2 INLINE __m256i running_sums(__m256i lanes) {
    lanes = _mm256_add_epi32(lanes, _mm256_slli_epi64(lanes, 32));
    lanes = _mm256_add_epi32(lanes, _mm256_slli_si256(_mm256_shuffle_epi32(lanes, 0x55), 8));
    __m256i totals = _mm256_shuffle_epi32(lanes, 0xff);
    return _mm256_add_epi32(lanes, _mm256_permute2x128_si256(totals, totals, 0x08));
}

AVX2 INLINE uint64_t sum_lanes32(packed deltas, uint64_t min_delta, uint64_t last, uint8_t *out) {
    lane_unpacker how = lane_unpacker_for(deltas);
    __m256i least = _mm256_set1_epi32((int32_t)min_delta);
    __m256i base = _mm256_set1_epi32((int32_t)last);
    for (size_t i = 0; i < deltas.count; i += 8) {
        __m256i sums = running_sums(_mm256_add_epi32(unpack_lanes(&how), least));
        store256(out + i * 4, _mm256_add_epi32(base, sums));
        base = _mm256_add_epi32(base, _mm256_permutevar8x32_epi32(sums, _mm256_set1_epi32(7)));
    }
    return load_u32(out + (deltas.count - 1) * 4);
}

/* Eight packed deltas add up within 32 bits. The minimum delta may not, so its multiples are added afterwards. */
AVX2 INLINE uint64_t sum_lanes64(packed deltas, uint64_t min_delta, uint64_t last, uint8_t *out) {
    lane_unpacker how = lane_unpacker_for(deltas);
    __m256i base = _mm256_setr_epi64x((int64_t)(last + min_delta), (int64_t)(last + 2 * min_delta),
                                      (int64_t)(last + 3 * min_delta), (int64_t)(last + 4 * min_delta));
    __m256i four_least = _mm256_set1_epi64x((int64_t)(4 * min_delta));
    for (size_t i = 0; i < deltas.count; i += 8) {
        __m256i sums = running_sums(unpack_lanes(&how));
        __m256i high = _mm256_cvtepu32_epi64(_mm256_extracti128_si256(sums, 1));
        store256(out + i * 8, _mm256_add_epi64(base, _mm256_cvtepu32_epi64(_mm256_castsi256_si128(sums))));
        base = _mm256_add_epi64(base, four_least);
        store256(out + i * 8 + 32, _mm256_add_epi64(base, high));
        base = _mm256_add_epi64(base, _mm256_add_epi64(four_least, _mm256_permute4x64_epi64(high, 0xff)));
    }
    return load_u64(out + (deltas.count - 1) * 8);
}

AVX2 INLINE void sum_deltas(size_t size, delta_reader *deltas, uint8_t *out, size_t count) {
    delta_reader reader = *deltas;
    while (count) {
        packed part = deltas_take(&reader, count);
        if (part.width > LANE_WIDTH)
            reader.last = sum_miniblock(size, part, reader.min_delta, reader.last, out);
        else if (size == 4)
            reader.last = sum_lanes32(part, reader.min_delta, reader.last, out);
        else
            reader.last = sum_lanes64(part, reader.min_delta, reader.last, out);
        out += part.count * size;
        count -= part.count;
    }
    *deltas = reader;
}

AVX2 void avx2_sum_deltas32(delta_reader *deltas, uint8_t *out, size_t count) {
    sum_deltas(4, deltas, out, count);
}

AVX2 void avx2_sum_deltas64(delta_reader *deltas, uint8_t *out, size_t count) {
    sum_deltas(8, deltas, out, count);
}

enum { MAX_JOINED_WIDTH = 16 };

/* Interleaving the first half of the rows with the second, once for each halving of `width`, transposes them. Each
 * half of a vector does so for 16 values. */
AVX2 INLINE void join_32_values(size_t width, const uint8_t *streams, size_t stride, uint8_t *out) {
    __m256i rows[MAX_JOINED_WIDTH];
    __m256i mixed[MAX_JOINED_WIDTH];
#pragma GCC unroll 16
    for (size_t k = 0; k < width; k++)
        rows[k] = load256(streams + k * stride);
#pragma GCC unroll 4
    for (int round = 0; round < __builtin_ctzll(width); round++) {
#pragma GCC unroll 8
        for (size_t k = 0; k < width / 2; k++) {
            mixed[2 * k] = _mm256_unpacklo_epi8(rows[k], rows[k + width / 2]);
            mixed[2 * k + 1] = _mm256_unpackhi_epi8(rows[k], rows[k + width / 2]);
        }
#pragma GCC unroll 16
        for (size_t k = 0; k < width; k++)
            rows[k] = mixed[k];
    }
#pragma GCC unroll 8
    for (size_t k = 0; k < width; k += 2)
        store256(out + k * 16, _mm256_permute2x128_si256(rows[k], rows[k + 1], 0x20));
#pragma GCC unroll 8
    for (size_t k = 0; k < width; k += 2)
        store256(out + (width + k) * 16, _mm256_permute2x128_si256(rows[k], rows[k + 1], 0x31));
}

/* Returns how many values it joined. */
AVX2 INLINE size_t join_most(size_t width, const uint8_t *streams, size_t stride, uint8_t *out, size_t count) {
    size_t done = 0;
    for (; done + 32 <= count; done += 32)
        join_32_values(width, streams + done, stride, out + done * width);
    return done;
}

AVX2 void avx2_join_streams(const uint8_t *streams, size_t stride, size_t width, uint8_t *out, size_t count) {
    size_t done = width == 2    ? join_most(2, streams, stride, out, count)
                  : width == 4  ? join_most(4, streams, stride, out, count)
                  : width == 8  ? join_most(8, streams, stride, out, count)
                  : width == 16 ? join_most(16, streams, stride, out, count)
                                : 0;
    portable_join_streams(streams + done, stride, width, out + done * width, count - done);
}

#endif
