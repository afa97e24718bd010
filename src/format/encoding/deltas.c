#include "format/encoding/deltas.h"

enum { BLOCK_MULTIPLE = 128, MINIBLOCK_MULTIPLE = 32, MAX_WIDTH = 64 };

typedef struct delta_header {
    uint64_t block_size, miniblocks, count, first;
} delta_header;

static bool read_header(cursor *in, delta_header *out) {
    return cursor_varint(in, &out->block_size) && cursor_varint(in, &out->miniblocks) &&
           cursor_varint(in, &out->count) && cursor_varint(in, &out->first);
}

static bool check_header(delta_header header, delta_stream stream, fault *problem) {
    if (!header.block_size || header.block_size % BLOCK_MULTIPLE || header.block_size > INT32_MAX)
        return FAIL(problem, VALUES_INVALID,
                    "Delta-encoded %s have a block size of %" PRIu64 ", not a positive 32-bit multiple of %d",
                    stream.name, header.block_size, BLOCK_MULTIPLE);
    if (!header.miniblocks || header.block_size / MINIBLOCK_MULTIPLE % header.miniblocks)
        return FAIL(problem, VALUES_INVALID,
                    "Delta-encoded %s have %" PRIu64 " miniblocks in a block of %" PRIu64
                    ", but each must hold a multiple of %d values",
                    stream.name, header.miniblocks, header.block_size, MINIBLOCK_MULTIPLE);
    if (header.count != stream.count)
        return FAIL(problem, VALUES_INVALID, "Delta-encoded %s number %" PRIu64 ", but the page has %zu values",
                    stream.name, header.count, stream.count);
    return true;
}

static bool fail_short(delta_stream stream, size_t done, fault *problem) {
    return FAIL(problem, VALUES_INVALID, "Delta-encoded %s end after %zu of %zu", stream.name, done, stream.count);
}

/* Miniblocks past the last value have no body, and their widths may be anything. */
static bool check_blocks(const delta_reader *reader, cursor *in, delta_stream stream, bool *wide, fault *problem) {
    size_t per_miniblock = reader->miniblock_size;
    for (size_t done = 1; done < stream.count;) {
        uint64_t min_delta;
        creak_bytes widths;
        if (!cursor_varint(in, &min_delta) || !cursor_take(in, reader->miniblocks, &widths))
            return fail_short(stream, done, problem);
        for (size_t i = 0; i < widths.size && done < stream.count; i++, done += per_miniblock) {
            unsigned width = widths.data[i];
            if (width > MAX_WIDTH)
                return FAIL(problem, VALUES_INVALID,
                            "Delta-encoded %s have a bit width of %u at value %zu; the type has %u bits", stream.name,
                            width, done, stream.type_width);
            /* DuckDB takes the deltas of INT32 values in 64 bits. Their low 32 bits give the right sums. */
            if (width > stream.type_width)
                *wide = true;
            if (MIN(per_miniblock, stream.count - done) * width > cursor_left(in) * 8)
                return fail_short(stream, done + cursor_left(in) * 8 / MAX(width, 1), problem);
            in->at += MIN(per_miniblock / 8 * width, cursor_left(in));
        }
    }
    return true;
}

static delta_reader reader_at_start(const uint8_t *start, cursor blocks, delta_header header) {
    return (delta_reader){.header = start,
                          .in = blocks,
                          .miniblock = {.bytes = start, .count = 1},
                          .min_delta = (uint64_t)zigzag_decode(header.first),
                          .miniblock_size = (uint32_t)(header.block_size / MAX(header.miniblocks, 1)),
                          .miniblocks = (uint32_t)header.miniblocks};
}

bool deltas_start(delta_reader *reader, cursor *in, delta_stream stream, bool *wide, fault *problem) {
    const uint8_t *start = in->at;
    delta_header header;
    if (!read_header(in, &header))
        return FAIL(problem, VALUES_INVALID, "Delta-encoded %s have no complete header in their %zu bytes", stream.name,
                    (size_t)(in->end - start));
    if (!check_header(header, stream, problem))
        return false;
    *reader = reader_at_start(start, *in, header);
    return check_blocks(reader, in, stream, wide, problem);
}

void deltas_rewind(delta_reader *reader) {
    cursor in = {reader->header, reader->in.end};
    delta_header header = {0};
    read_header(&in, &header);
    *reader = reader_at_start(reader->header, in, header);
}
