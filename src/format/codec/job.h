/* One run of a decompressor, and what the codecs' adapters share. */
#ifndef CREAK_FORMAT_CODEC_JOB_H
#define CREAK_FORMAT_CODEC_JOB_H

#include "format/codec/codec.h"

typedef struct codec_job {
    codec_workspace *workspace;
    int32_t codec;
    creak_bytes compressed;
    uint8_t *out;    /* NULL to count the bytes without keeping them */
    size_t size;     /* the bytes that are wanted */
    size_t produced; /* an adapter may stop as soon as this passes `size` */
    fault *problem;
} codec_job;

/* Where a streaming decoder puts what is only counted. */
typedef struct codec_spill {
    uint8_t bytes[16384];
} codec_spill;

/* Room for the next bytes, never empty: the rest of the output, or else `spill`. */
static inline uint8_t *job_room(const codec_job *job, codec_spill *spill, size_t *room) {
    bool kept = job->out && job->produced < job->size;
    *room = kept ? job->size - job->produced : sizeof spill->bytes;
    return kept ? job->out + job->produced : spill->bytes;
}

/* Sets the fault, and returns false. `why` continues "... do not decompress: ". */
COLD bool job_fail(const codec_job *job, const char *why);

#define DATA_IS_CORRUPT "they are corrupt"
#define DATA_ENDS_EARLY "they end too soon"
#define DATA_HAS_EXTRA "other bytes follow the end of the stream"
#define DATA_FAILS_CHECKSUM "the codec's own checksum fails"

/* The adapters. Each returns true with `produced` set if the data is well formed as far as it went. */
bool run_snappy(codec_job *job);
bool run_gzip(codec_job *job);
bool run_zstd(codec_job *job);
bool run_brotli(codec_job *job);
bool run_lz4_raw(codec_job *job);
bool run_lz4_legacy(codec_job *job);

/* The length that the data gives for itself; false if it gives none. */
bool stated_size_snappy(creak_bytes compressed, size_t *size);

#endif
