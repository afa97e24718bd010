/* UTF-8 in bulk, by Keiser and Lemire's method: nearly every fault shows in the first twelve bits of two neighbouring
 * bytes, so three table look-ups, one for each four bits, give the faults that each allows, and their AND those that
 * are there. */
#include "format/encoding/avx2.h"

#ifdef __x86_64__

enum {
    LEAD_ALONE = 1,   /* a lead byte, then no continuation */
    STRAY = 2,        /* ASCII, then a continuation */
    OVERLONG_2 = 4,   /* C0 or C1, then a continuation */
    OVERLONG_3 = 8,   /* E0, then 80 to 9F */
    SURROGATE = 16,   /* ED, then A0 to BF */
    BAD_4_LOW = 32,   /* F0, or F5 and up, then 80 to 8F */
    BAD_4_HIGH = 64,  /* F4 and up, then 90 to BF */
    CONTINUED = -128, /* two continuations, which is right just where an earlier lead asks for it */
    ANY_LOW = LEAD_ALONE | STRAY | CONTINUED,
    PAST_F4 = ANY_LOW | BAD_4_LOW | BAD_4_HIGH,
    FOLLOWS = STRAY | OVERLONG_2 | CONTINUED,
};

/* clang-format off */
static const int8_t by_first_high[16] = {
    STRAY, STRAY, STRAY, STRAY, STRAY, STRAY, STRAY, STRAY,
    CONTINUED, CONTINUED, CONTINUED, CONTINUED,
    LEAD_ALONE | OVERLONG_2, LEAD_ALONE, LEAD_ALONE | OVERLONG_3 | SURROGATE, LEAD_ALONE | BAD_4_LOW | BAD_4_HIGH};
static const int8_t by_first_low[16] = {
    ANY_LOW | OVERLONG_2 | OVERLONG_3 | BAD_4_LOW, ANY_LOW | OVERLONG_2, ANY_LOW, ANY_LOW,
    ANY_LOW | BAD_4_HIGH, PAST_F4, PAST_F4, PAST_F4,
    PAST_F4, PAST_F4, PAST_F4, PAST_F4,
    PAST_F4, PAST_F4 | SURROGATE, PAST_F4, PAST_F4};
static const int8_t by_second_high[16] = {
    LEAD_ALONE, LEAD_ALONE, LEAD_ALONE, LEAD_ALONE, LEAD_ALONE, LEAD_ALONE, LEAD_ALONE, LEAD_ALONE,
    FOLLOWS | OVERLONG_3 | BAD_4_LOW, FOLLOWS | OVERLONG_3 | BAD_4_HIGH,
    FOLLOWS | SURROGATE | BAD_4_HIGH, FOLLOWS | SURROGATE | BAD_4_HIGH,
    LEAD_ALONE, LEAD_ALONE, LEAD_ALONE, LEAD_ALONE};
/* clang-format on */

enum { STEP = 128 };

AVX2 INLINE __m256i by_nibble(const int8_t *table, __m256i bytes, int shift) {
    __m256i nibbles = _mm256_and_si256(_mm256_srli_epi16(bytes, shift), _mm256_set1_epi8(15));
    return _mm256_shuffle_epi8(in_both_halves(_mm_loadu_si128((const void *)table)), nibbles);
}

/* Not zero where a byte of `bytes` cannot follow those before it, of which `earlier` holds the last. */
AVX2 INLINE __m256i find_faults(__m256i earlier, __m256i bytes) {
    __m256i middle = _mm256_permute2x128_si256(earlier, bytes, 0x21);
    __m256i first = _mm256_alignr_epi8(bytes, middle, 15);
    __m256i faults = _mm256_and_si256(by_nibble(by_first_high, first, 4), by_nibble(by_first_low, first, 0));
    faults = _mm256_and_si256(faults, by_nibble(by_second_high, bytes, 4));
    __m256i is_third = _mm256_subs_epu8(_mm256_alignr_epi8(bytes, middle, 14), _mm256_set1_epi8(0xe0 - 0x80));
    __m256i is_fourth = _mm256_subs_epu8(_mm256_alignr_epi8(bytes, middle, 13), _mm256_set1_epi8(0xf0 - 0x80));
    __m256i asked_for = _mm256_and_si256(_mm256_or_si256(is_third, is_fourth), _mm256_set1_epi8(CONTINUED));
    return _mm256_xor_si256(faults, asked_for);
}

AVX2 text_kind avx2_classify_text(creak_bytes bytes) {
    __m256i earlier = _mm256_setzero_si256();
    __m256i faults = earlier;
    int high_bits = 0;
    size_t at = 0;
    for (; bytes.size - at >= STEP; at += STEP) {
        __m256i parts[STEP / 32];
        __m256i any = earlier;
#pragma GCC unroll 4
        for (size_t k = 0; k < COUNT_OF(parts); k++)
            any = _mm256_or_si256(any, parts[k] = load256(bytes.data + at + k * 32));
        if (!_mm256_movemask_epi8(any))
            continue;
        high_bits = 1;
#pragma GCC unroll 4
        for (size_t k = 0; k < COUNT_OF(parts); earlier = parts[k++])
            faults = _mm256_or_si256(faults, find_faults(earlier, parts[k]));
    }
    /* At least one zero follows the text, which shows a character that is cut off. */
    for (; at <= bytes.size; at += 32) {
        __m256i part = _mm256_and_si256(load256(bytes.data + at), first_bytes(MIN(bytes.size - at, 32)));
        high_bits |= _mm256_movemask_epi8(part);
        faults = _mm256_or_si256(faults, find_faults(earlier, part));
        earlier = part;
    }
    return !is_zero(faults) ? TEXT_INVALID : high_bits ? TEXT_UTF8 : TEXT_ASCII;
}

#endif
