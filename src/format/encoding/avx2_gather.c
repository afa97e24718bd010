/* Looking up dictionary entries. The gather instructions are no faster than loads, but stores are scarcer than loads,
 * so entries are joined into vectors before they are stored. */
#include "format/encoding/avx2.h"

#ifdef __x86_64__

/* Entry number indices[i] in every lane of its width. Indices have `size` bytes. */
AVX2 INLINE __m256i everywhere(size_t width, size_t size, const uint8_t *entries, const void *indices, size_t i) {
    const uint8_t *entry = entries + index_at(size, indices, i) * width;
    return width == 4 ? _mm256_set1_epi32((int32_t)load_u32(entry)) : _mm256_set1_epi64x((int64_t)load_u64(entry));
}

/* The 32 bytes of entries from indices[i] on. */
AVX2 INLINE __m256i join_entries(size_t width, size_t size, const uint8_t *entries, const void *indices, size_t i) {
    if (width == 16)
        return load_halves(entries + index_at(size, indices, i) * 16, entries + index_at(size, indices, i + 1) * 16);
    __m256i quarters[4];
#pragma GCC unroll 4
    for (size_t k = 0; k < 4; k++) {
        quarters[k] = everywhere(width, size, entries, indices, i + k * 8 / width);
        if (width == 4)
            quarters[k] =
                _mm256_blend_epi32(quarters[k], everywhere(width, size, entries, indices, i + 2 * k + 1), 0xaa);
    }
    return _mm256_blend_epi32(_mm256_blend_epi32(quarters[0], quarters[1], 0x0c),
                              _mm256_blend_epi32(quarters[2], quarters[3], 0xc0), 0xf0);
}

AVX2 INLINE void gather_width(size_t width, size_t size, const uint8_t *entries, const void *indices, size_t count,
                              uint8_t *out) {
    size_t i = 0;
    for (; i + 64 / width <= count; i += 64 / width) {
        prefetch_after(out + i * width);
        store256(out + i * width, join_entries(width, size, entries, indices, i));
        store256(out + i * width + 32, join_entries(width, size, entries, indices, i + 32 / width));
    }
    for (; i < count; i++)
        memcpy(out + i * width, entries + index_at(size, indices, i) * width, width);
}

static bool has_vector_width(size_t width) {
    return width == 4 || width == 8 || width == 16;
}

AVX2 INLINE void gather_by_loads(size_t width, size_t size, const uint8_t *entries, const void *indices, size_t count,
                                 uint8_t *out) {
    if (width == 4)
        gather_width(4, size, entries, indices, count, out);
    else if (width == 8)
        gather_width(8, size, entries, indices, count, out);
    else
        gather_width(16, size, entries, indices, count, out);
}

AVX2 void avx2_gather(const uint8_t *dictionary, size_t width, const uint32_t *indices, size_t count, uint8_t *out) {
    if (has_vector_width(width))
        gather_by_loads(width, sizeof *indices, dictionary, indices, count, out);
    else
        portable_gather(dictionary, width, indices, count, out);
}

/* Lane i of the result is lane order[i] of the first `vectors` of `table`, which are 1 or 2. */
AVX2 INLINE __m256i look_up(const __m256i *table, size_t vectors, __m256i order) {
    __m256i low = _mm256_permutevar8x32_epi32(table[0], order);
    if (vectors == 1)
        return low;
    __m256i is_high = _mm256_cmpgt_epi32(order, _mm256_set1_epi32(7));
    return _mm256_blendv_epi8(low, _mm256_permutevar8x32_epi32(table[1], order), is_high);
}

AVX2 INLINE void gather_from_registers(size_t width, size_t vectors, const uint8_t *entries, const uint8_t *indices,
                                       size_t count, uint8_t *out) {
    __m256i table[2] = {load256(entries), load256(entries + 32)};
    __m256i halves = _mm256_set1_epi64x((int64_t)1 << 32);
    __m256i to_pairs = _mm256_setr_epi8(0, -1, -1, -1, 0, -1, -1, -1, 1, -1, -1, -1, 1, -1, -1, -1, 2, -1, -1, -1, 2,
                                        -1, -1, -1, 3, -1, -1, -1, 3, -1, -1, -1);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i += 32 / width) {
        __m256i order = widen_bytes(indices + i);
        if (width == 8) {
            order = _mm256_shuffle_epi8(_mm256_set1_epi32((int32_t)load_u32(indices + i)), to_pairs);
            order = _mm256_or_si256(_mm256_add_epi32(order, order), halves);
        }
        prefetch_after(out + i * width);
        store256(out + i * width, look_up(table, vectors, order));
    }
}

AVX2 void avx2_gather_small(fixed_dictionary dictionary, const uint8_t *indices, size_t count, uint8_t *out) {
    size_t size = dictionary.count * dictionary.width;
    if (!has_vector_width(dictionary.width))
        portable_gather_small(dictionary, indices, count, out);
    else if (size > 64 || dictionary.width == 16)
        gather_by_loads(dictionary.width, sizeof *indices, dictionary.entries, indices, count, out);
    else if (dictionary.width == 4 && size <= 32)
        gather_from_registers(4, 1, dictionary.entries, indices, count, out);
    else if (dictionary.width == 4)
        gather_from_registers(4, 2, dictionary.entries, indices, count, out);
    else if (size <= 32)
        gather_from_registers(8, 1, dictionary.entries, indices, count, out);
    else
        gather_from_registers(8, 2, dictionary.entries, indices, count, out);
}

#endif
