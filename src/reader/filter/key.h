/* Keys put every value of a column in one form, bytes that sort as the values do. A string is its own key. Any other
 * value is an integer: a float's rank, a decimal's unscaled value, a count of days or of a time's units. */
#ifndef CREAK_READER_FILTER_KEY_H
#define CREAK_READER_FILTER_KEY_H

#include "base/cursor.h"

__extension__ typedef __int128 int128;

enum { KEY_SIZE = 33 };

/* Big-endian, with the sign bit inverted. It has a byte more than the widest decimal, so literals can lie beyond all.
 */
typedef struct number_key {
    uint8_t bytes[KEY_SIZE];
} number_key;

static inline creak_bytes key_bytes(const number_key *key) {
    return (creak_bytes){key->bytes, KEY_SIZE};
}

number_key key_of_integer(int128 value);
/* From two's complement of 1 to 32 bytes. */
number_key key_of_big_endian(creak_bytes value);
number_key key_of_little_endian(creak_bytes value);
/* Rounds down `number` times 10^`scale`, and sets `*is_exact` if that changed nothing. `number` is spelt in decimal or
 * as an infinity. One that no column could hold gives a key beyond every value. */
number_key key_of_text(const char *number, int32_t scale, bool *is_exact);

number_key key_after(number_key key);
/* The value of a number's key, clamped to +-2^118. */
int128 key_to_integer(creak_bytes key);

#endif
