/* The fuzz targets. main.c gives them to libFuzzer, and test_replay.c runs them on seeds and past findings. */
#ifndef CREAK_TEST_FUZZ_TARGETS_H
#define CREAK_TEST_FUZZ_TARGETS_H

#include "base/text.h"

#include <creak/creak.h>
#include <stdio.h>

/* Every input starts with these, which choose options and never count as part of the data. */
typedef struct knobs {
    uint8_t mode, kind, step, choice;
    uint16_t count, size;
} knobs;

typedef struct target {
    const char *name;
    void (*run)(knobs with, creak_bytes data, int32_t encoding);
    int32_t encoding; /* of a value decoder; otherwise CREAK_UNKNOWN */
    bool takes_files;
} target;

/* Ends with one that has no name. */
extern const target targets[];

/* NULL if there is none. */
const target *target_named(const char *name);
void target_run(const target *which, creak_bytes input);

void fuzz_read(knobs with, creak_bytes file, int32_t encoding);
void fuzz_many(knobs with, creak_bytes file, int32_t encoding);
void fuzz_verify(knobs with, creak_bytes file, int32_t encoding);
void fuzz_repair(knobs with, creak_bytes file, int32_t encoding);
void fuzz_infer(knobs with, creak_bytes file, int32_t encoding);
void fuzz_schema(knobs with, creak_bytes typed, int32_t encoding);
void fuzz_encrypted(knobs with, creak_bytes file, int32_t encoding);
void fuzz_footer(knobs with, creak_bytes footer, int32_t encoding);
void fuzz_filter(knobs with, creak_bytes expression, int32_t encoding);
void fuzz_variant(knobs with, creak_bytes data, int32_t encoding);
void fuzz_baseline(knobs with, creak_bytes lines, int32_t encoding);
void fuzz_key_file(knobs with, creak_bytes lines, int32_t encoding);
void fuzz_aws_file(knobs with, creak_bytes lines, int32_t encoding);
void fuzz_s3_answer(knobs with, creak_bytes answer, int32_t encoding);
void fuzz_url(knobs with, creak_bytes given, int32_t encoding);
void fuzz_codec(knobs with, creak_bytes compressed, int32_t encoding);
void fuzz_levels(knobs with, creak_bytes bytes, int32_t encoding);
void fuzz_values(knobs with, creak_bytes bytes, int32_t encoding);

#define FUZZED_BASELINE_FOLDER "testdata/baseline/version-1"

/* What the filter target reads. */
enum { FILTERED_FILE_COUNT = 4 };
extern const char *const filtered_files[FILTERED_FILE_COUNT];

/* Gives `take` inputs for every target, most of them made from the files under testdata/. */
typedef void seed_taker(void *self, const target *which, creak_bytes input);
void seeds_make(seed_taker *take, void *self);

/* A broken promise is a finding, just as a crash is. */
#define REQUIRE(condition) ((condition) ? (void)0 : broken_promise(#condition, __FILE__, __LINE__))
_Noreturn void broken_promise(const char *condition, const char *file, int line);

/* One line of UTF-8. */
void require_printable(creak_bytes line);
/* Accepts NULL. Bytes in memory always arrive, so no error may be `io`. */
void require_well_formed(const creak_error *error);
/* Checks and frees an error, and returns its reason, or 0 for none. */
int32_t reason_of(creak_error *error);

/* `size` bytes and exactly BUFFER_SLACK more, that start with `bytes`. The caller frees them. */
uint8_t *padded(creak_bytes bytes, size_t size);

enum { PATH_SIZE = 32 };
/* The caller closes the file, which has no other name than `path`. */
FILE *file_of(creak_bytes contents, char path[PATH_SIZE]);

static inline creak_bytes bytes_in(const text *held) {
    return (creak_bytes){(const uint8_t *)held->data, held->size};
}

#endif
