#include "format/encoding/levels.h"

#include "base/zeros.h"
#include "format/thrift/parquet.h"

#include <stdio.h>

void levels_start(level_decoder *decoder, const kernels *with, int32_t encoding, creak_bytes bytes, uint8_t max_level,
                  const char *kind) {
    unsigned width = 32 - (unsigned)__builtin_clz(max_level);
    *decoder = (level_decoder){.kernels = with,
                               .kind = kind,
                               .runs = runs_over(bytes, width),
                               .max_level = max_level,
                               .is_bit_packed = encoding == ENCODING_BIT_PACKED};
}

bool levels_skip_constant(level_decoder *decoder, size_t count, uint8_t *level) {
    if (decoder->is_bit_packed || !count)
        return false;
    run_reader runs = decoder->runs;
    uint32_t first = 0;
    packed run;
    for (size_t done = 0; done < count; done += run.count) {
        if (!runs_take(&runs, count - done, &run) || run.bytes || (done && runs.value != first))
            return false;
        first = runs.value;
    }
    if (first > decoder->max_level)
        return false;
    decoder->runs = runs;
    decoder->next += count;
    *level = (uint8_t)first;
    return true;
}

bool levels_fill(creak_bytes bytes, uint8_t max_level, size_t count) {
    enum { GROUP = 8, EMPTY_RUN = 1 };
    run_reader runs = runs_over(bytes, max_level ? 32 - (unsigned)__builtin_clz(max_level) : 0);
    for (packed run; count > 0 && bytes.size > 0; count -= run.count)
        if (!runs_take(&runs, count, &run))
            return false;
    creak_bytes rest = cursor_rest(&runs.in);
    return (max_level || runs.run.count < GROUP) && (is_all_zeros(rest) || (rest.size == 1 && *rest.data == EMPTY_RUN));
}

COLD static bool explain(const level_decoder *decoder, run_stop stop, size_t count, fault *problem) {
    if (stop.too_high)
        return FAIL(problem, LEVELS_INVALID, "%s level of entry %zu is %" PRIu32 ", over the maximum of %u",
                    decoder->kind, decoder->next + stop.index, stop.value, decoder->max_level);
    char what[32];
    snprintf(what, sizeof what, "%s levels", decoder->kind);
    runs_explain_end(stop, CREAK_REASON_LEVELS_INVALID, what, decoder->next, decoder->next + count, problem);
    return false;
}

/* The deprecated encoding packs from the most significant bit down. */
static bool decode_bit_packed(level_decoder *decoder, uint8_t *out, size_t count, fault *problem) {
    creak_bytes bytes = cursor_rest(&decoder->runs.in);
    unsigned width = decoder->runs.run.width;
    size_t left = bytes.size * 8 / width - decoder->next;
    if (count > left)
        return explain(decoder, (run_stop){.index = left}, count, problem);
    for (size_t i = 0; i < count; i++) {
        size_t bit = (decoder->next + i) * width;
        unsigned pair = __builtin_bswap16(load_u16(bytes.data + bit / 8));
        out[i] = (uint8_t)((pair >> (16 - width - bit % 8)) & ((1U << width) - 1));
        if (out[i] > decoder->max_level)
            return explain(decoder, (run_stop){.index = i, .too_high = true, .value = out[i]}, count, problem);
    }
    return true;
}

static bool decode_runs(level_decoder *decoder, uint8_t *out, size_t count, fault *problem) {
    run_reader before = decoder->runs;
    size_t limit = (size_t)decoder->max_level + 1;
    return decoder->kernels->unpack_levels(&decoder->runs, limit, out, count) ||
           explain(decoder, runs_find_stop(before, limit), count, problem);
}

bool levels_decode(level_decoder *decoder, uint8_t *out, size_t count, fault *problem) {
    if (!(decoder->is_bit_packed ? decode_bit_packed : decode_runs)(decoder, out, count, problem))
        return false;
    decoder->next += count;
    return true;
}
