/* Small encoders and seeded samples, for the tests of src/encoding. */
#ifndef CREAK_TEST_ENCODERS_H
#define CREAK_TEST_ENCODERS_H

#include "base/text.h"
#include "errors/error.h"
#include "format/encoding/values.h"
#include "format/thrift/parquet.h"
#include "support/expect.h"

/* The same sequence in every run. */
uint64_t sample_bits(unsigned width);
size_t sample_under(size_t limit);

/* `size` random bytes and exactly BUFFER_SLACK more, so that a sanitizer sees any step further. */
void *scrap(size_t size);
void *scrap_copy(const void *bytes, size_t size);
/* Moves `bytes` into a scrap. */
region scrap_of(text *bytes);
/* Frees every scrap; fits cmocka's teardown. */
int scraps_free(void **state);

/* Values under `limit`, in stretches that repeat and stretches that do not. */
uint64_t *sample_runs(size_t count, uint64_t limit);
/* Values whose deltas need up to `width` bits. */
uint64_t *sample_walk(size_t count, unsigned width);
/* UTF-8 strings of at most `longest` bytes that often start like the one before. */
creak_bytes *sample_strings(size_t count, size_t longest, bool ascii);

/* Padding is random wherever the format allows that. */
void put_fixed(text *out, uint64_t value, size_t size);
void put_varint(text *out, uint64_t value);
void put_packed(text *out, const uint64_t *values, size_t count, size_t padded_count, unsigned width);
void put_runs(text *out, const uint64_t *values, size_t count, unsigned width);

typedef struct delta_layout {
    size_t block_size, miniblocks;
    unsigned type_width;
} delta_layout;
void put_deltas(text *out, const uint64_t *values, size_t count, delta_layout layout);
/* In PLAIN, DELTA_LENGTH_BYTE_ARRAY or DELTA_BYTE_ARRAY. */
void put_strings(text *out, int32_t encoding, const creak_bytes *strings, size_t count);

/* Runs cmocka's `tests` once with the portable kernels in `tested`, and once with the best. */
extern const kernels *tested;
int run_with_each_table(const struct CMUnitTest *tests, size_t count);

#define expect_fault(problem, reason, detail) \
    expect_error(error_from_fault(place_of_file(NULL), problem), reason, detail)

#endif
