/* Copying strings and putting them together. A copy has a fixed size that most strings fit, since a loop over each
 * string's own length would be mispredicted; what it overshoots is overwritten or slack. */
#include "format/encoding/avx2.h"

#ifdef __x86_64__

enum { LONG_COPY = 160 };

/* `step` is 16 or a multiple of 32. */
AVX2 INLINE void copy_string(size_t step, uint8_t *to, creak_bytes string) {
    prefetch_after(to);
    if (step == 16)
        memcpy(to, string.data, 16);
#pragma GCC unroll 8
    for (size_t at = 0; at + 32 <= step; at += 32)
        store256(to + at, load256(string.data + at));
    if (UNLIKELY(string.size > step))
        for (size_t at = step; at < string.size; at += 32)
            store256(to + at, load256(string.data + at));
}

/* Copies strings `first` to `last`, each of which has `step` bytes to read and write. Returns the last end. */
AVX2 INLINE int32_t copy_range(size_t step, value_block strings, size_t first, size_t last, uint8_t *data,
                               int32_t start, int32_t *ends) {
    size_t end = (size_t)start;
    for (size_t i = first; i < last; i++) {
        creak_bytes string = block_string(&strings, i);
        copy_string(step, data + end, string);
        end += string.size;
        ends[i] = (int32_t)end;
    }
    return (int32_t)end;
}

AVX2 static void copy_adjacent(value_block strings, uint8_t *data, int32_t start, int32_t *ends) {
    memcpy(data + start, strings.data + strings.starts[0], block_string_bytes(&strings));
    uint32_t shift = (uint32_t)start - strings.starts[0];
    size_t i = 0;
    for (; i + 8 <= strings.count; i += 8)
        store256(ends + i, _mm256_add_epi32(load256(strings.starts + i + 1), _mm256_set1_epi32((int32_t)shift)));
    for (; i < strings.count; i++)
        ends[i] = (int32_t)(strings.starts[i + 1] + shift);
}

/* How many of the strings start at least `size` bytes of strings before the end. */
static size_t count_before_last(value_block strings, size_t size) {
    size_t count = strings.count;
    for (size_t behind = 0; count && behind < size;)
        behind += block_string(&strings, --count).size;
    return count;
}

AVX2 void avx2_copy_strings(const value_block *strings, uint8_t *data, int32_t start, int32_t *ends) {
    size_t count = strings->count;
    size_t size = block_string_bytes(strings);
    if (!strings->gap) {
        copy_adjacent(*strings, data, start, ends);
    } else if (size <= count * 16) {
        copy_range(32, *strings, 0, count, data, start, ends);
    } else {
        size_t roomy = size > count * 56 ? count_before_last(*strings, LONG_COPY) : 0;
        start = copy_range(LONG_COPY, *strings, 0, roomy, data, start, ends);
        copy_range(64, *strings, roomy, count, data, start, ends);
    }
}

AVX2 INLINE int32_t gather_range(size_t step, value_block dictionary, const uint32_t *indices, size_t count,
                                 uint8_t *data, int32_t start, int32_t *ends) {
    size_t end = (size_t)start;
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i++) {
        creak_bytes string = block_string(&dictionary, indices[i]);
        copy_string(step, data + end, string);
        end += string.size;
        ends[i] = (int32_t)end;
    }
    return (int32_t)end;
}

AVX2 int32_t avx2_gather_strings(const value_block *dictionary, const uint32_t *indices, size_t count, uint8_t *data,
                                 int32_t start, int32_t *ends) {
    size_t size = block_string_bytes(dictionary);
    if (size <= dictionary->count * 8)
        return gather_range(16, *dictionary, indices, count, data, start, ends);
    if (size <= dictionary->count * 16)
        return gather_range(32, *dictionary, indices, count, data, start, ends);
    return gather_range(64, *dictionary, indices, count, data, start, ends);
}

/* The views of strings k and k + 4 of eight, with k a constant. `frame` has all of them but their text, and the low
 * byte of each lane of `kept` is how much text a view holds. */
AVX2 INLINE void store_two_views(size_t k, const uint8_t *data, const uint32_t *starts, __m256i frame, __m256i kept,
                                 uint8_t *views) {
    __m256i positions = in_both_halves(_mm_setr_epi8(127, 127, 127, 127, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
    __m256i is_text = _mm256_cmpgt_epi8(_mm256_shuffle_epi8(kept, _mm256_set1_epi8((char)(4 * k))), positions);
    __m256i text = _mm256_slli_si256(load_halves(data + starts[k], data + starts[k + 4]), 4);
    __m256i both = _mm256_or_si256(frame, _mm256_and_si256(text, is_text));
    _mm256_storeu2_m128i((void *)(views + (k + 4) * VIEW_SIZE), (void *)(views + k * VIEW_SIZE), both);
}

/* Eight at a time, without a branch on their lengths. */
AVX2 void avx2_make_views(const value_block *strings, int32_t buffer_index, int32_t offset, uint8_t *views) {
    value_block block = *strings;
    __m256i gap = _mm256_set1_epi32((int32_t)block.gap), zero = _mm256_setzero_si256();
    for (; block.count >= 8; block.count -= 8, block.starts += 8, views += 8 * VIEW_SIZE) {
        __m256i starts = load256(block.starts);
        __m256i sizes = _mm256_sub_epi32(_mm256_sub_epi32(load256(block.starts + 1), starts), gap);
        __m256i is_long = _mm256_cmpgt_epi32(sizes, _mm256_set1_epi32(VIEW_INLINE_SIZE));
        __m256i kept = _mm256_blendv_epi8(sizes, _mm256_set1_epi32(4), is_long);
        __m256i buffers = _mm256_and_si256(is_long, _mm256_set1_epi32(buffer_index));
        __m256i offsets = _mm256_and_si256(is_long, _mm256_add_epi32(starts, _mm256_set1_epi32(offset)));
        __m256i fronts[] = {_mm256_unpacklo_epi32(sizes, zero), _mm256_unpackhi_epi32(sizes, zero)};
        __m256i backs[] = {_mm256_unpacklo_epi32(buffers, offsets), _mm256_unpackhi_epi32(buffers, offsets)};
        prefetch_after(views);
        prefetch_after(views + 64);
#pragma GCC unroll 4
        for (size_t k = 0; k < 8; k += 2)
            prefetch_after(block.data + block.starts[k]);
        store_two_views(0, block.data, block.starts, _mm256_unpacklo_epi64(fronts[0], backs[0]), kept, views);
        store_two_views(1, block.data, block.starts, _mm256_unpackhi_epi64(fronts[0], backs[0]), kept, views);
        store_two_views(2, block.data, block.starts, _mm256_unpacklo_epi64(fronts[1], backs[1]), kept, views);
        store_two_views(3, block.data, block.starts, _mm256_unpackhi_epi64(fronts[1], backs[1]), kept, views);
    }
    portable_kernels.make_views(&block, buffer_index, offset, views);
}

AVX2 bool avx2_summarize_lengths(const uint32_t *prefixes, const uint32_t *suffixes, size_t count,
                                 length_summary *summary) {
    /* The first few go one by one, so that every vector has a string before it. */
    size_t head = count ? (count - 1) % 8 + 1 : 0;
    if (!portable_summarize_lengths(prefixes, suffixes, head, summary))
        return false;
    __m256i wrong = _mm256_setzero_si256();
    __m256i totals = _mm256_setzero_si256();
    __m256i shortest = _mm256_set1_epi32((int32_t)summary->shortest);
    __m256i longest = _mm256_set1_epi32((int32_t)summary->longest);
    for (size_t i = head; i < count; i += 8) {
        __m256i prefix = load256(prefixes + i);
        __m256i suffix = load256(suffixes + i);
        __m256i length = _mm256_add_epi32(prefix, suffix);
        __m256i before = _mm256_add_epi32(load256(prefixes + i - 1), load256(suffixes + i - 1));
        __m256i negative = _mm256_or_si256(_mm256_or_si256(prefix, suffix), length);
        wrong = _mm256_or_si256(wrong, _mm256_or_si256(negative, _mm256_cmpgt_epi32(prefix, before)));
        __m256i evens = _mm256_blend_epi32(suffix, _mm256_setzero_si256(), 0xaa);
        totals = _mm256_add_epi64(totals, _mm256_add_epi64(evens, _mm256_srli_epi64(suffix, 32)));
        shortest = _mm256_min_epu32(shortest, length);
        longest = _mm256_max_epu32(longest, length);
    }
    uint32_t least[8];
    uint32_t most[8];
    uint64_t sums[4];
    store256(least, shortest);
    store256(most, longest);
    store256(sums, totals);
    for (size_t lane = 0; lane < 8; lane++) {
        summary->shortest = MIN(summary->shortest, least[lane]);
        summary->longest = MAX(summary->longest, most[lane]);
    }
    summary->suffix_bytes += sums[0] + sums[1] + sums[2] + sums[3];
    if (count)
        summary->last = prefixes[count - 1] + suffixes[count - 1];
    return !_mm256_movemask_ps(_mm256_castsi256_ps(wrong));
}

/* The start of the previous string stays in `vectors` registers: to load it from where it was just stored in pieces
 * would stall. A prefix is made of earlier suffixes, so `suffix - prefix` lies inside the page. */
AVX2 INLINE size_t join_in_registers(size_t vectors, prefixed_strings strings, uint8_t *out, uint32_t *ends) {
    /* 64 bytes of all ones, then 64 of zeros. */
    static const uint64_t window[16] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX,
                                        UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    size_t held = vectors * 32;
    __m256i head[2] = {load256(strings.previous), load256(strings.previous + 32)};
    const uint8_t *suffix = strings.bytes;
    size_t end = 0;
    for (size_t i = 0; i < strings.count; i++) {
        size_t prefix = strings.prefixes[i];
        size_t size = prefix + strings.suffixes[i];
        const uint8_t *kept = (const uint8_t *)window + 64 - MIN(prefix, 64);
#pragma GCC unroll 2
        for (size_t k = 0; k < vectors; k++) {
            head[k] = _mm256_blendv_epi8(load256(suffix - prefix + k * 32), head[k], load256(kept + k * 32));
            store256(out + end + k * 32, head[k]);
        }
        if (UNLIKELY(size > held)) {
            size_t own = MAX(prefix, held);
            memcpy(out + end + held, strings.previous + held, own - held);
            memcpy(out + end + own, suffix + (own - prefix), size - own);
        }
        strings.previous = out + end;
        suffix += size - prefix;
        end += size;
        ends[i] = (uint32_t)end;
    }
    return (size_t)(suffix - strings.bytes);
}

AVX2 size_t avx2_join_prefixes(const prefixed_strings *strings, uint8_t *out, uint32_t *ends) {
    return strings->longest <= 32 ? join_in_registers(1, *strings, out, ends)
                                  : join_in_registers(2, *strings, out, ends);
}

#endif
