/* ISA-L multiplies 16 bytes at a time unless it has AVX-512. Zen 3 and Alder Lake can do 32, which is twice as fast. */
#include "format/encoding/avx2.h"

#ifdef __x86_64__
#include <isa-l/crc.h>

enum { LANES = 8, STRIDE = LANES * sizeof(__m256i) };

/* x^(8 * STRIDE + 32) and x^(8 * STRIDE - 32) modulo the polynomial, reflected in 33 bits. A product with them moves
 * the low and the high half of 16 bytes forward by STRIDE without changing the CRC. */
#define MOVE_LOW 0x11542778a
#define MOVE_HIGH 0x1322d1430

/* Folds `size` bytes, a positive multiple of STRIDE, into STRIDE bytes with the same CRC, which ISA-L finishes. */
__attribute__((target("avx2,bmi,bmi2,popcnt,vpclmulqdq"))) static uint32_t fold(const uint8_t *data, size_t size) {
    __m256i move = _mm256_setr_epi64x(MOVE_LOW, MOVE_HIGH, MOVE_LOW, MOVE_HIGH);
    __m256i lanes[LANES];
    memcpy(lanes, data, STRIDE);
    lanes[0] = _mm256_xor_si256(lanes[0], _mm256_setr_epi64x(UINT32_MAX, 0, 0, 0)); /* the CRC's initial value */
    for (size_t at = STRIDE; at < size; at += STRIDE) {
#pragma GCC unroll 8
        for (size_t i = 0; i < LANES; i++) {
            __m256i moved = _mm256_xor_si256(_mm256_clmulepi64_epi128(lanes[i], move, 0x00),
                                             _mm256_clmulepi64_epi128(lanes[i], move, 0x11));
            lanes[i] = _mm256_xor_si256(moved, load256(data + at + i * sizeof *lanes));
        }
    }
    uint8_t folded[STRIDE];
    memcpy(folded, lanes, STRIDE);
    _mm256_zeroupper();
    return crc32_gzip_refl(UINT32_MAX, folded, STRIDE); /* ISA-L inverts this to 0 */
}

uint32_t avx2_checksum(creak_bytes bytes) {
    if (bytes.size / STRIDE < 4 || !__builtin_cpu_supports("vpclmulqdq") || __builtin_cpu_supports("avx512f"))
        return portable_checksum(bytes);
    size_t rest = bytes.size % STRIDE, whole = bytes.size - rest;
    return crc32_gzip_refl(fold(bytes.data, whole), bytes.data + whole, rest);
}
#endif
