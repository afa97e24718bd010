/* Walking the runs of the RLE/bit-packing hybrid. */
#ifndef CREAK_FORMAT_ENCODING_RUNS_H
#define CREAK_FORMAT_ENCODING_RUNS_H

#include "errors/fault.h"
#include "format/encoding/packed.h"

typedef struct run_reader {
    cursor in;  /* what follows the current run */
    packed run; /* what is left of it; where `bytes` is NULL, it repeats `value` */
    uint32_t value;
} run_reader;

/* `width` is at most 32. */
static inline run_reader runs_over(creak_bytes bytes, unsigned width) {
    return (run_reader){.in = cursor_over(bytes), .run.width = width};
}

/* False, with nothing taken, unless a run with at least one value follows. */
INLINE bool runs_open_next(run_reader *reader) {
    cursor in = reader->in;
    if (UNLIKELY(in.at == in.end))
        return false;
    uint64_t header = *in.at; // NOLINT(clang-analyzer-core.NullDereference): only an empty cursor is NULL
    if (!UNLIKELY(header & 0x80))
        in.at++;
    else if (!cursor_varint(&in, &header) || header > UINT32_MAX)
        return false;
    unsigned width = reader->run.width;
    packed run = {in.at, 0, header / 2 * 8, width};
    size_t size = header / 2 * width;
    if (!(header & 1)) {
        size = (width + 7) / 8;
        run = (packed){NULL, 0, size <= cursor_left(&in) ? header / 2 : 0, width};
        reader->value = (uint32_t)(load_u32(in.at) & (((uint64_t)1 << size * 8) - 1));
    } else if (UNLIKELY(size > cursor_left(&in))) {
        /* fastparquet cuts the last run off after the last value. To lack a whole group of eight is damage. */
        run.count = size - cursor_left(&in) < width ? cursor_left(&in) * 8 / MAX(width, 1) : 0;
        size = cursor_left(&in);
    }
    if (UNLIKELY(!run.count))
        return false;
    reader->in.at = in.at + size;
    reader->run = run;
    return true;
}

/* The next values, at most `wanted`, that lie in one run. False where the runs end or break. */
INLINE bool runs_take(run_reader *reader, size_t wanted, packed *out) {
    if (!reader->run.count && !runs_open_next(reader))
        return false;
    *out = packed_take(&reader->run, wanted);
    return true;
}

/* Why a kernel refused some runs. */
typedef struct run_stop {
    size_t index;
    bool too_high; /* the value at `index` is `value`; otherwise there is none, and `rest` should have held it */
    uint32_t value;
    cursor rest;
    unsigned width;
} run_stop;

/* Finds the first value that is missing or not under `limit`, of which there must be one. */
COLD run_stop runs_find_stop(run_reader reader, size_t limit);
/* Explains a missing value. `before` values were read ahead of the reader, and `wanted` are needed in all. */
COLD void runs_explain_end(run_stop stop, int32_t reason, const char *what, size_t before, size_t wanted,
                           fault *problem);

#endif
