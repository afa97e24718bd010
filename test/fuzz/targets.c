#include "fuzz/targets.h"

#include "base/buffer.h"
#include "base/utf8.h"
#include "format/thrift/parquet.h"

#include <stdlib.h>

const target targets[] = {
    {"read", fuzz_read, CREAK_UNKNOWN, true},
    {"many", fuzz_many, CREAK_UNKNOWN, true},
    {"verify", fuzz_verify, CREAK_UNKNOWN, true},
    {"repair", fuzz_repair, CREAK_UNKNOWN, true},
    {"encrypted", fuzz_encrypted, CREAK_UNKNOWN, true},
    {"infer", fuzz_infer, CREAK_UNKNOWN, true},
    {"schema", fuzz_schema, CREAK_UNKNOWN, false},
    {"footer", fuzz_footer, CREAK_UNKNOWN, false},
    {"filter", fuzz_filter, CREAK_UNKNOWN, false},
    {"variant", fuzz_variant, CREAK_UNKNOWN, false},
    {"baseline", fuzz_baseline, CREAK_UNKNOWN, false},
    {"key-file", fuzz_key_file, CREAK_UNKNOWN, false},
#if CREAK_WITH_CURL
    {"aws-file", fuzz_aws_file, CREAK_UNKNOWN, false},
    {"s3-answer", fuzz_s3_answer, CREAK_UNKNOWN, false},
    {"url", fuzz_url, CREAK_UNKNOWN, false},
#endif
    {"codec", fuzz_codec, CREAK_UNKNOWN, false},
    {"levels", fuzz_levels, CREAK_UNKNOWN, false},
    {"plain", fuzz_values, ENCODING_PLAIN, false},
    {"rle", fuzz_values, ENCODING_RLE, false},
    {"dictionary", fuzz_values, ENCODING_RLE_DICTIONARY, false},
    {"delta-binary-packed", fuzz_values, ENCODING_DELTA_BINARY_PACKED, false},
    {"delta-length-byte-array", fuzz_values, ENCODING_DELTA_LENGTH_BYTE_ARRAY, false},
    {"delta-byte-array", fuzz_values, ENCODING_DELTA_BYTE_ARRAY, false},
    {"byte-stream-split", fuzz_values, ENCODING_BYTE_STREAM_SPLIT, false},
    {"alp", fuzz_values, ENCODING_ALP, false},
    {0},
};

const target *target_named(const char *name) {
    for (const target *which = targets; which->name; which++)
        if (strcmp(which->name, name) == 0)
            return which;
    return NULL;
}

void target_run(const target *which, creak_bytes input) {
    knobs with;
    if (input.size < sizeof with)
        return;
    memcpy(&with, input.data, sizeof with);
    which->run(with, (creak_bytes){input.data + sizeof with, input.size - sizeof with}, which->encoding);
}

void broken_promise(const char *condition, const char *file, int line) {
    fprintf(stderr, "%s:%d: broken promise: %s\n", file, line, condition);
    abort();
}

void require_printable(creak_bytes line) {
    REQUIRE(utf8_valid_prefix(line) == line.size);
    for (size_t i = 0; i < line.size; i++)
        REQUIRE(line.data[i] >= ' ' && line.data[i] != 0x7f);
}

void require_well_formed(const creak_error *error) {
    if (!error)
        return;
    REQUIRE(creak_reason_name(creak_error_reason(error)) && !creak_error_is(error, CREAK_IO));
    require_printable(bytes_of_text(creak_error_message(error)));
}

int32_t reason_of(creak_error *error) {
    require_well_formed(error);
    int32_t reason = error ? creak_error_reason(error) : 0;
    creak_error_free(error);
    return reason;
}

uint8_t *padded(creak_bytes bytes, size_t size) {
    uint8_t *made = malloc(size + BUFFER_SLACK);
    REQUIRE(made);
    if (bytes.size)
        memcpy(made, bytes.data, bytes.size);
    memset(made + bytes.size, 0xa5, size + BUFFER_SLACK - bytes.size);
    return made;
}

FILE *file_of(creak_bytes contents, char path[PATH_SIZE]) {
    FILE *file = tmpfile();
    REQUIRE(file && fwrite(contents.data, 1, contents.size, file) == contents.size && fflush(file) == 0);
    snprintf(path, PATH_SIZE, "/proc/self/fd/%d", fileno(file));
    return file;
}
