/* Bounded reading of untrusted bytes, and arithmetic that reports overflow. */
#ifndef CREAK_BASE_CURSOR_H
#define CREAK_BASE_CURSOR_H

#include <creak/base.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Parquet's values are copied into Arrow buffers unswapped");
_Static_assert(sizeof(size_t) == 8, "sizes of pages and batches are multiplied without a check");

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COLD __attribute__((cold))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

static inline uint16_t load_u16(const void *bytes) {
    uint16_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline uint32_t load_u32(const void *bytes) {
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline uint64_t load_u64(const void *bytes) {
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline bool checked_add(int64_t a, int64_t b, int64_t *sum) {
    return !__builtin_add_overflow(a, b, sum);
}

/* Whether [offset, offset + length) lies inside [start, end), for any offset and length. */
static inline bool range_within(int64_t offset, int64_t length, int64_t start, int64_t end) {
    return offset >= start && offset <= end && length >= 0 && length <= end - offset;
}

static inline int64_t zigzag_decode(uint64_t value) {
    return (int64_t)((value >> 1) ^ (0 - (value & 1)));
}

static inline bool bytes_equal(creak_bytes a, creak_bytes b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline creak_bytes bytes_of_text(const char *text) {
    return (creak_bytes){(const uint8_t *)text, strlen(text)};
}

typedef struct cursor {
    const uint8_t *at;
    const uint8_t *end;
} cursor;

static inline cursor cursor_over(creak_bytes bytes) {
    return (cursor){bytes.data, bytes.size ? bytes.data + bytes.size : bytes.data};
}

static inline size_t cursor_left(const cursor *in) {
    return (size_t)(in->end - in->at);
}

static inline creak_bytes cursor_rest(const cursor *in) {
    return (creak_bytes){in->at, cursor_left(in)};
}

/* Each reader returns false when the bytes run out. */
static inline bool cursor_take(cursor *in, uint64_t size, creak_bytes *out) {
    if (UNLIKELY(size > cursor_left(in)))
        return false;
    *out = (creak_bytes){in->at, size};
    if (size)
        in->at += size;
    return true;
}

static inline bool cursor_u8(cursor *in, uint8_t *out) {
    if (UNLIKELY(in->at == in->end))
        return false;
    *out = *in->at++;
    return true;
}

static inline bool cursor_u32(cursor *in, uint32_t *out) {
    if (UNLIKELY(cursor_left(in) < 4))
        return false;
    *out = load_u32(in->at);
    in->at += 4;
    return true;
}

/* ULEB128; also false past ten bytes. */
static inline bool cursor_varint(cursor *in, uint64_t *out) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && in->at != in->end; shift += 7) {
        uint8_t byte = *in->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            *out = value;
            return true;
        }
    }
    return false;
}

/* The last such byte, or NULL. */
static inline const uint8_t *bytes_last(creak_bytes bytes, uint8_t wanted) {
    while (bytes.size > 0)
        if (bytes.data[--bytes.size] == wanted)
            return bytes.data + bytes.size;
    return NULL;
}

/* Zeroes a secret, which memset may leave in memory that is not read again. */
static inline void wipe(void *secret, size_t size) {
    for (volatile uint8_t *at = secret; size > 0; size--)
        *at++ = 0;
}

#endif
