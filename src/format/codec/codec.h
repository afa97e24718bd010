/* Decompression, from one span to another. */
#ifndef CREAK_FORMAT_CODEC_CODEC_H
#define CREAK_FORMAT_CODEC_CODEC_H

#include "errors/fault.h"

/* The state that one thread reuses from page to page. A zeroed one is ready. */
typedef struct codec_workspace {
    void *zstd, *inflate;
} codec_workspace;

void codec_workspace_clear(codec_workspace *workspace);

/* Fails with `codec-unsupported` or `codec-not-built`. */
bool codec_check_available(int32_t codec, fault *problem);

/* Refuses a `size` that `compressed` cannot hold, before memory is spent on it. Cheap for an ordinary page. The codec
 * is available, and is not UNCOMPRESSED. */
bool codec_check_size(codec_workspace *workspace, int32_t codec, creak_bytes compressed, size_t size, fault *problem);

/* Fills exactly `size` bytes. The codec is available, and is not UNCOMPRESSED. */
bool codec_decompress(codec_workspace *workspace, int32_t codec, creak_bytes compressed, uint8_t *out, size_t size,
                      fault *problem);

#endif
