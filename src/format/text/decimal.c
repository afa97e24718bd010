#include "format/text/number.h"

#include "format/text/wide.h"

enum { DECIMAL_BYTES = 32, LIMB_DIGITS = 19 };

static void load_magnitude(creak_bytes value, bool negative, wide *out) {
    out->count = DECIMAL_BYTES / 8;
    memset(out->limbs, negative ? 0xff : 0, DECIMAL_BYTES);
    memcpy(out->limbs, value.data, value.size);
    bool carry = true;
    for (size_t i = 0; negative && i < out->count; i++) {
        out->limbs[i] = ~out->limbs[i] + carry;
        carry = carry && !out->limbs[i];
    }
    wide_trim(out);
}

/* Leaves `number` undefined. Recurses once for each 19 digits. */
static char *put_wide(char *at, wide *number, int least) {
    if (number->count <= 1 && least <= LIMB_DIGITS)
        return put_number(at, number->count ? number->limbs[0] : 0, MAX(least, 1));
    uint64_t low = wide_divide(number, UINT64_C(10000000000000000000));
    return put_number(put_wide(at, number, least - LIMB_DIGITS), low, LIMB_DIGITS);
}

char *put_decimal(char *at, creak_bytes unscaled, int32_t scale) {
    bool negative = unscaled.data[unscaled.size - 1] >> 7;
    wide magnitude;
    load_magnitude(unscaled, negative, &magnitude);
    char *end = put_wide(put_sign(at, negative), &magnitude, scale + 1);
    if (!scale)
        return end;
    memmove(end - scale + 1, end - scale, (size_t)scale);
    end[-scale] = '.';
    return end + 1;
}
