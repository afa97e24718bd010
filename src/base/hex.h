/* Hexadecimal digits, and the %XX of URLs, folders and baselines. */
#ifndef CREAK_BASE_HEX_H
#define CREAK_BASE_HEX_H

#include <creak/base.h>

/* -1 if it is no digit. */
static inline int hex_digit(uint8_t letter) {
    int lower = letter | 0x20;
    return letter >= '0' && letter <= '9' ? letter - '0' : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

/* Writes a byte for each two digits, perhaps over them. False unless they are pairs of digits. */
static inline bool hex_decode(creak_bytes digits, uint8_t *out) {
    for (size_t i = 0; i < digits.size / 2; i++) {
        int high = hex_digit(digits.data[2 * i]), low = hex_digit(digits.data[2 * i + 1]);
        if (high < 0 || low < 0)
            return false;
        out[i] = (uint8_t)(high * 16 + low);
    }
    return digits.size % 2 == 0;
}

/* Takes one byte off `encoded`, which is not empty. A '%' without two digits after it stands for itself. */
static inline uint8_t percent_take(creak_bytes *encoded) {
    uint8_t byte = encoded->data[0];
    size_t size = byte == '%' && encoded->size >= 3 && hex_decode((creak_bytes){encoded->data + 1, 2}, &byte) ? 3 : 1;
    *encoded = (creak_bytes){encoded->data + size, encoded->size - size};
    return byte;
}

#endif
