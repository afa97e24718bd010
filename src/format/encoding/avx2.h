/* The kernels for x86-64 with AVX2 and BMI2. They are built without compiler flags, and chosen at run time. */
#ifndef CREAK_FORMAT_ENCODING_AVX2_H
#define CREAK_FORMAT_ENCODING_AVX2_H

#include "format/encoding/portable.h"

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

#define EACH_BYTE UINT64_C(0x0101010101010101)

AVX2 INLINE __m256i load256(const void *from) {
    return _mm256_loadu_si256(from);
}

AVX2 INLINE void store256(void *to, __m256i value) {
    _mm256_storeu_si256(to, value);
}

AVX2 INLINE __m256i load_halves(const void *low, const void *high) {
    return _mm256_inserti128_si256(_mm256_castsi128_si256(_mm_loadu_si128(low)), _mm_loadu_si128(high), 1);
}

AVX2 INLINE __m256i in_both_halves(__m128i half) {
    return _mm256_broadcastsi128_si256(half);
}

/* Eight bytes as 32-bit lanes. */
AVX2 INLINE __m256i widen_bytes(const uint8_t *bytes) {
    return _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)bytes));
}

/* All ones in the first `count` bytes, of at most 32. */
AVX2 INLINE __m256i first_bytes(size_t count) {
    __m256i positions = _mm256_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                         22, 23, 24, 25, 26, 27, 28, 29, 30, 31);
    return _mm256_cmpgt_epi8(_mm256_set1_epi8((char)count), positions);
}

AVX2 INLINE bool is_zero(__m256i bits) {
    return _mm256_testz_si256(bits, bits);
}

/* avx2_checksum.c */
uint32_t avx2_checksum(creak_bytes bytes);

/* avx2_gather.c */
void avx2_gather(const uint8_t *dictionary, size_t width, const uint32_t *indices, size_t count, uint8_t *out);
void avx2_gather_small(fixed_dictionary dictionary, const uint8_t *indices, size_t count, uint8_t *out);

/* avx2_levels.c */
size_t avx2_count_at_least(const uint8_t *levels, size_t count, uint8_t level);
size_t avx2_find_zero(const uint8_t *levels, size_t count, size_t skip, size_t *zeros);
size_t avx2_find_impossible(level_span levels, uint8_t previous, const uint8_t *needed, uint8_t max_repetition);
size_t avx2_append_validity(level_span levels, slot_rule slot, uint8_t defined, uint8_t *bitmap, size_t start,
                            size_t *set);
size_t avx2_append_offsets(level_span levels, slot_rule slot, slot_rule item, int32_t *offsets, int32_t *items);
void avx2_spread(uint8_t *data, size_t width, size_t slots, size_t values, const uint8_t *validity, size_t start);
void avx2_spread_ends(int32_t *ends, size_t slots, size_t values, const uint8_t *validity, size_t start);

/* avx2_numbers.c */
bool avx2_unpack_levels(run_reader *runs, size_t limit, uint8_t *out, size_t count);
bool avx2_unpack_indices(run_reader *runs, size_t limit, uint32_t *out, size_t count);
void avx2_sum_deltas32(delta_reader *deltas, uint8_t *out, size_t count);
void avx2_sum_deltas64(delta_reader *deltas, uint8_t *out, size_t count);
void avx2_join_streams(const uint8_t *streams, size_t stride, size_t width, uint8_t *out, size_t count);

/* avx2_snappy.c */
bool avx2_expand_snappy(creak_bytes compressed, uint8_t *out, size_t size);

/* avx2_strings.c */
void avx2_copy_strings(const value_block *strings, uint8_t *data, int32_t start, int32_t *ends);
int32_t avx2_gather_strings(const value_block *dictionary, const uint32_t *indices, size_t count, uint8_t *data,
                            int32_t start, int32_t *ends);
void avx2_make_views(const value_block *strings, int32_t buffer_index, int32_t offset, uint8_t *views);
bool avx2_summarize_lengths(const uint32_t *prefixes, const uint32_t *suffixes, size_t count, length_summary *summary);
size_t avx2_join_prefixes(const prefixed_strings *strings, uint8_t *out, uint32_t *ends);

/* avx2_text.c */
text_kind avx2_classify_text(creak_bytes bytes);

#endif
#endif
