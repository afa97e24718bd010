#include "format/codec/codec.h"

#include "format/codec/job.h"
#include "format/thrift/parquet.h"

#include <stdlib.h>
#include <zstd.h>

/* A declared size over both is accepted once a trial has decompressed an eighth of it. That bounds what a lie can cost,
 * and adds little to an honest page. */
enum { TRUSTED_SIZE = 32 << 20, TRUSTED_RATIO = 16, PROVED_SHARE = 8 };

typedef struct method {
    bool (*run)(codec_job *job); /* NULL if this build lacks the codec */
    size_t most_ratio;           /* the format cannot expand further than this */
    const char *package;
} method;

#if CREAK_WITH_LZ4
#define IF_LZ4(run) run
#else
#define IF_LZ4(run) NULL
#endif
#if CREAK_WITH_BROTLI
#define IF_BROTLI(run) run
#else
#define IF_BROTLI(run) NULL
#endif

static const method methods[] = {
    [CODEC_SNAPPY] = {run_snappy, 22, NULL},                            /* 64 bytes from a copy of 3 */
    [CODEC_GZIP] = {run_gzip, 1032, NULL},                              /* 258 bytes from 2 bits */
    [CODEC_BROTLI] = {IF_BROTLI(run_brotli), 1 << 24, "libbrotli-dev"}, /* a whole meta-block */
    [CODEC_LZ4] = {IF_LZ4(run_lz4_legacy), 255, "liblz4-dev"},          /* each further byte of a length */
    [CODEC_ZSTD] = {run_zstd, 1 << 15, NULL},                           /* 128 KiB from a run-length block of 4 */
    [CODEC_LZ4_RAW] = {IF_LZ4(run_lz4_raw), 255, "liblz4-dev"},
};

void codec_workspace_clear(codec_workspace *workspace) {
    ZSTD_freeDCtx(workspace->zstd);
    free(workspace->inflate);
    *workspace = (codec_workspace){0};
}

bool codec_check_available(int32_t codec, fault *problem) {
    if (codec == CODEC_UNCOMPRESSED)
        return true;
    if (codec == CODEC_LZO)
        return FAIL(problem, CODEC_UNSUPPORTED, "The chunk is compressed with LZO (codec 3), which is not supported");
    if (codec < 0 || (size_t)codec >= COUNT_OF(methods))
        return FAIL(problem, CODEC_UNSUPPORTED,
                    "The chunk is compressed with codec %" PRId32 ", and only 0 to %zu are known", codec,
                    COUNT_OF(methods) - 1);
    if (!methods[codec].run)
        return FAIL(problem, CODEC_NOT_BUILT,
                    "The chunk is compressed with %s, which was left out of this build; install %s and build again",
                    codec_name(codec), methods[codec].package);
    return true;
}

bool job_fail(const codec_job *job, const char *why) {
    return FAIL(job->problem, DECOMPRESSION_FAILED, "The page's %zu bytes of %s data do not decompress: %s",
                job->compressed.size, codec_name(job->codec), why);
}

static bool check_stated_size(const codec_job *job) {
    size_t stated;
    if (job->codec != CODEC_SNAPPY || !stated_size_snappy(job->compressed, &stated) || stated == job->size)
        return true;
    return FAIL(job->problem, DECOMPRESSION_FAILED,
                "The page's SNAPPY data says that it decompresses to %zu bytes, but the page header calls for %zu",
                stated, job->size);
}

static bool check_produced(const codec_job *job) {
    if (job->produced > job->size)
        return FAIL(job->problem, DECOMPRESSION_FAILED,
                    "The page's %s data decompresses to more than the %zu bytes that the page header calls for",
                    codec_name(job->codec), job->size);
    if (job->produced < job->size)
        return FAIL(job->problem, DECOMPRESSION_FAILED,
                    "The page's %s data decompresses to %zu bytes, but the page header calls for %zu",
                    codec_name(job->codec), job->produced, job->size);
    return true;
}

bool codec_check_size(codec_workspace *workspace, int32_t codec, creak_bytes compressed, size_t size, fault *problem) {
    codec_job job = {workspace, codec, compressed, NULL, size, 0, problem};
    if (!check_stated_size(&job))
        return false;
    if (size > compressed.size * methods[codec].most_ratio)
        return FAIL(problem, DECOMPRESSION_FAILED,
                    "The page's %zu bytes of %s data cannot decompress to the %zu that the page header calls for",
                    compressed.size, codec_name(codec), size);
    if (size <= TRUSTED_SIZE || size <= compressed.size * TRUSTED_RATIO)
        return true;
    job.size = size / PROVED_SHARE;
    if (!methods[codec].run(&job))
        return false;
    job.size = size;
    return job.produced > size / PROVED_SHARE || check_produced(&job);
}

bool codec_decompress(codec_workspace *workspace, int32_t codec, creak_bytes compressed, uint8_t *out, size_t size,
                      fault *problem) {
    codec_job job = {workspace, codec, compressed, out, size, 0, problem};
    return (compressed.size == 0 || methods[codec].run(&job)) && check_produced(&job);
}
