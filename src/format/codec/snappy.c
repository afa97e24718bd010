#include "format/codec/job.h"
#include "format/encoding/kernels.h"

#include <snappy-c.h>

bool stated_size_snappy(creak_bytes compressed, size_t *size) {
    return snappy_uncompressed_length((const char *)compressed.data, compressed.size, size) == SNAPPY_OK;
}

/* snappy-c has the last word on a page that a faster decoder refuses. */
static bool expand(creak_bytes compressed, uint8_t *out, size_t size) {
    return kernels_best()->expand_snappy(compressed, out, size) ||
           portable_kernels.expand_snappy(compressed, out, size);
}

bool run_snappy(codec_job *job) {
    const char *data = (const char *)job->compressed.data;
    if (!stated_size_snappy(job->compressed, &job->produced))
        return job_fail(job, "they do not start with a length");
    bool is_sound = job->out && job->produced <= job->size
                        ? expand(job->compressed, job->out, job->produced)
                        : snappy_validate_compressed_buffer(data, job->compressed.size) == SNAPPY_OK;
    return is_sound || job_fail(job, DATA_IS_CORRUPT);
}
