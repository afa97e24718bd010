#include "format/codec/crc.h"

#include "base/zeros.h"
#include "format/encoding/kernels.h"

#define POLYNOMIAL 0xedb88320u /* reflected */

enum {
    /* Of all damage to a page of n bytes, 8n in 2^32 leaves the same CRC as some single flip. */
    SEARCHED_PAGE_BYTES = 32 << 20, /* 1 in 16; past this a match says too little */
    CERTAIN_PAGE_BYTES = 512 << 10, /* 1 in 1024; past this the message gives the odds */
    LONG_ZERO_RUN = 64,
};

/* Undoes the shifting of one zero byte through the CRC register. */
static uint32_t unshift_byte(uint32_t crc) {
    for (int bit = 0; bit < 8; bit++)
        crc = crc >> 31 ? (crc ^ POLYNOMIAL) << 1 | 1 : crc << 1;
    return crc;
}

static bool is_one_bit(uint32_t bits) {
    return (bits & (bits - 1)) == 0;
}

/* A CRC is linear, so `difference` is the CRC of the damage alone. Run backwards, a byte a step, the register of a
 * single flip comes to hold just that bit when it reaches the flipped byte. */
static bool find_flip(uint32_t difference, size_t size, size_t *byte, int *bit) {
    uint32_t unshifted[256];
    for (uint32_t top = 0; top < COUNT_OF(unshifted); top++)
        unshifted[top] = unshift_byte(top << 24);
    while (size-- > 0) {
        difference = difference << 8 ^ unshifted[difference >> 24];
        if (difference < 256 && is_one_bit(difference)) {
            *byte = size;
            *bit = __builtin_ctz(difference);
            return true;
        }
    }
    return false;
}

static creak_error *with_flip(creak_error *error, int64_t offset, int bit, size_t page_size) {
    error =
        error_with_more(error, "; consistent with one flipped bit: bit %d of the byte at offset %" PRId64, bit, offset);
    if (page_size > CERTAIN_PAGE_BYTES)
        error = error_with_more(error, " (in a page this large, other damage looks like that 1 time in %zu)",
                                ((size_t)1 << 29) / page_size);
    return creak_error_reason(error) == CREAK_REASON_CRC_MISMATCH ? error_with_flip(error, offset, bit) : error;
}

COLD static creak_error *explained(creak_error *error, creak_bytes payload, uint32_t difference, int64_t offset) {
    /* The header stores the CRC zigzag-encoded, where a flip of the lowest bit inverts all 32. */
    if (is_one_bit(difference) || difference == UINT32_MAX)
        return error_with_more(error, "; consistent with one flipped bit in the CRC that the page header stores");
    size_t byte;
    int bit;
    if (payload.size <= SEARCHED_PAGE_BYTES && find_flip(difference, payload.size, &byte, &bit))
        return with_flip(error, offset + (int64_t)byte, bit, payload.size);
    zero_run zeros = longest_zero_run(payload);
    if (zeros.size < LONG_ZERO_RUN)
        return error;
    return error_with_more(error, "; %zu of the page's %zu bytes are a run of zeros, from offset %" PRId64, zeros.size,
                           payload.size, offset + (int64_t)zeros.start);
}

creak_error *crc_check(creak_bytes payload, uint32_t expected, int64_t payload_offset, place where) {
    uint32_t computed = kernels_best()->checksum(payload);
    if (computed == expected)
        return NULL;
    creak_error *error =
        ERROR_AT(where, CRC_MISMATCH, "CRC mismatch: expected %" PRIx32 " but computed %" PRIx32, expected, computed);
    return explained(error, payload, computed ^ expected, payload_offset);
}
