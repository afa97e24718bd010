#include "format/codec/job.h"

#include <zstd.h>
#include <zstd_errors.h>

/* The library's own texts change between releases. */
static bool fail_with(const codec_job *job, size_t result) {
    switch (ZSTD_getErrorCode(result)) {
    case ZSTD_error_memory_allocation: return FAIL_NO_MEMORY(job->problem);
    case ZSTD_error_prefix_unknown: return job_fail(job, "they do not start with a frame header");
    case ZSTD_error_checksum_wrong: return job_fail(job, DATA_FAILS_CHECKSUM);
    default: return job_fail(job, DATA_IS_CORRUPT);
    }
}

/* Counting allocates the window that the frame asks for, so that is kept in proportion to what is to be counted. */
static int most_window_log(size_t size) {
    enum { USUAL = 23, MOST = 27 }; /* levels up to 19, and level 22 */
    int log = USUAL;
    while (log < MOST && ((size_t)1 << log) / 8 < size)
        log++;
    return log;
}

static bool count_frames(codec_job *job, ZSTD_DCtx *context) {
    codec_spill spill;
    ZSTD_inBuffer in = {job->compressed.data, job->compressed.size, 0};
    ZSTD_DCtx_reset(context, ZSTD_reset_session_only);
    ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax, most_window_log(job->size));
    while (job->produced <= job->size) {
        ZSTD_outBuffer out = {spill.bytes, sizeof spill.bytes, 0};
        size_t result = ZSTD_decompressStream(context, &out, &in);
        if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge) {
            /* The frame's own word has to do. */
            unsigned long long stated = ZSTD_getFrameContentSize(in.src, in.size);
            bool alone = ZSTD_findFrameCompressedSize(in.src, in.size) == in.size;
            job->produced = alone && stated < ZSTD_CONTENTSIZE_ERROR ? stated : job->size + 1;
            break;
        }
        if (ZSTD_isError(result))
            return fail_with(job, result);
        job->produced += out.pos;
        if (in.pos == in.size && (result == 0 || out.pos < out.size))
            return result == 0 || job_fail(job, DATA_ENDS_EARLY);
    }
    return true;
}

bool run_zstd(codec_job *job) {
    if (!job->workspace->zstd)
        job->workspace->zstd = ZSTD_createDCtx();
    ZSTD_DCtx *context = job->workspace->zstd;
    if (!context)
        return FAIL_NO_MEMORY(job->problem);
    if (!job->out)
        return count_frames(job, context);
    size_t result = ZSTD_decompressDCtx(context, job->out, job->size, job->compressed.data, job->compressed.size);
    /* Output that does not fit may be sound and too long, or corrupt: counting tells which. */
    if (ZSTD_getErrorCode(result) == ZSTD_error_dstSize_tooSmall)
        return count_frames(job, context) && (job->produced > job->size || job_fail(job, DATA_IS_CORRUPT));
    if (ZSTD_isError(result))
        return fail_with(job, result);
    job->produced = result;
    return true;
}
