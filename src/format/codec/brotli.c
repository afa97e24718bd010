#include "format/codec/job.h"

#if CREAK_WITH_BROTLI
#include <brotli/decode.h>

static bool ran_out_of_memory(const BrotliDecoderState *state) {
    BrotliDecoderErrorCode code = BrotliDecoderGetErrorCode(state);
    return code <= BROTLI_DECODER_ERROR_ALLOC_CONTEXT_MODES && code >= BROTLI_DECODER_ERROR_ALLOC_BLOCK_TYPE_TREES;
}

static bool decode_stream(codec_job *job, BrotliDecoderState *state) {
    codec_spill spill;
    creak_bytes in = job->compressed;
    while (job->produced <= job->size) {
        size_t room;
        uint8_t *out = job_room(job, &spill, &room);
        BrotliDecoderResult result =
            BrotliDecoderDecompressStream(state, &in.size, &in.data, &room, &out, &job->produced);
        if (result == BROTLI_DECODER_RESULT_SUCCESS)
            return in.size == 0 || job_fail(job, DATA_HAS_EXTRA);
        if (result == BROTLI_DECODER_RESULT_NEEDS_MORE_INPUT)
            return job_fail(job, DATA_ENDS_EARLY);
        if (result == BROTLI_DECODER_RESULT_ERROR)
            return ran_out_of_memory(state) ? FAIL_NO_MEMORY(job->problem) : job_fail(job, DATA_IS_CORRUPT);
    }
    return true;
}

bool run_brotli(codec_job *job) {
    BrotliDecoderState *state = BrotliDecoderCreateInstance(NULL, NULL, NULL);
    if (!state)
        return FAIL_NO_MEMORY(job->problem);
    bool well_formed = decode_stream(job, state);
    BrotliDecoderDestroyInstance(state);
    return well_formed;
}
#endif
