#include "format/codec/job.h"

#if CREAK_WITH_LZ4
#include <lz4.h>
#include <lz4frame.h>

#define FRAME_MAGIC 0x184d2204u
enum { LENGTH_CONTINUES = 15, LEAST_MATCH = 4 };

static bool take_length(cursor *in, size_t nibble, size_t *length) {
    *length = nibble;
    for (uint8_t more = nibble == LENGTH_CONTINUES ? 255 : 0; more == 255; *length += more)
        if (!cursor_u8(in, &more))
            return false;
    return true;
}

/* Adds up the sequences of a block: literals, then a match unless the block ends. */
static bool measure_block(creak_bytes block, size_t *size) {
    cursor in = cursor_over(block);
    uint8_t token;
    for (*size = 0; cursor_u8(&in, &token);) {
        size_t length;
        creak_bytes part;
        if (!take_length(&in, token >> 4, &length) || !cursor_take(&in, length, &part))
            return false;
        *size += length;
        if (cursor_left(&in) == 0)
            return true;
        if (!cursor_take(&in, 2, &part) || load_u16(part.data) > *size || !take_length(&in, token & 15, &length))
            return false;
        *size += length + LEAST_MATCH;
    }
    return false;
}

static bool decode_block(codec_job *job, creak_bytes block) {
    bool keeps = job->out && job->produced <= job->size;
    if (keeps) {
        int got = LZ4_decompress_safe((const char *)block.data, (char *)job->out + job->produced, (int)block.size,
                                      (int)(job->size - job->produced));
        if (got >= 0) {
            job->produced += (size_t)got;
            return true;
        }
    }
    /* The library does not say whether a block is corrupt or too long. */
    size_t size;
    if (!measure_block(block, &size))
        return false;
    job->produced += size;
    return !keeps || job->produced > job->size;
}

bool run_lz4_raw(codec_job *job) {
    return decode_block(job, job->compressed) || job_fail(job, DATA_IS_CORRUPT);
}

static bool take_big_endian(cursor *in, uint32_t *out) {
    if (!cursor_u32(in, out))
        return false;
    *out = __builtin_bswap32(*out);
    return true;
}

/* Hadoop's framing: a length of output, then as many blocks as it takes, each after its own length; and so on. */
static bool decode_hadoop(codec_job *job) {
    for (cursor in = cursor_over(job->compressed); cursor_left(&in) > 0;) {
        uint32_t length;
        if (!take_big_endian(&in, &length))
            return false;
        size_t goal = job->produced + length;
        /* For no output, Hadoop writes no block and Arrow C++ writes an empty one. */
        while (job->produced < goal || (length == 0 && cursor_left(&in) > 0)) {
            creak_bytes block;
            if (!take_big_endian(&in, &length) || !cursor_take(&in, length, &block) || !decode_block(job, block))
                return false;
        }
        if (job->produced != goal)
            return false;
    }
    return true;
}

static bool decode_frames(codec_job *job, LZ4F_dctx *context) {
    codec_spill spill;
    for (cursor in = cursor_over(job->compressed); job->produced <= job->size;) {
        size_t room, taken = cursor_left(&in);
        uint8_t *out = job_room(job, &spill, &room);
        size_t wanted = LZ4F_decompress(context, out, &room, in.at, &taken, NULL);
        if (LZ4F_isError(wanted))
            return strcmp(LZ4F_getErrorName(wanted), "ERROR_allocation_failed") == 0 ? FAIL_NO_MEMORY(job->problem)
                                                                                     : job_fail(job, DATA_IS_CORRUPT);
        job->produced += room;
        in.at += taken;
        if (cursor_left(&in) == 0 && (wanted == 0 || room == 0))
            return wanted == 0 || job_fail(job, DATA_ENDS_EARLY);
    }
    return true;
}

/* The deprecated codec has no mark of its framing. Most writers used Hadoop's or a bare block, and early versions of
 * the Rust one used LZ4's own frame format. */
bool run_lz4_legacy(codec_job *job) {
    if (decode_hadoop(job))
        return true;
    job->produced = 0;
    if (job->compressed.size < 4 || load_u32(job->compressed.data) != FRAME_MAGIC)
        return run_lz4_raw(job);
    LZ4F_dctx *context;
    if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)))
        return FAIL_NO_MEMORY(job->problem);
    bool well_formed = decode_frames(job, context);
    LZ4F_freeDecompressionContext(context);
    return well_formed;
}
#endif
