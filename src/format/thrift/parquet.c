#include "format/thrift/parquet.h"

#include "base/cursor.h"

#define NAME_IN(names, number) ((number) >= 0 && (size_t)(number) < COUNT_OF(names) ? (names)[number] : NULL)

const char *physical_type_name(int32_t type) {
    static const char *const names[] = {"BOOLEAN", "INT32",  "INT64",      "INT96",
                                        "FLOAT",   "DOUBLE", "BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY"};
    return NAME_IN(names, type);
}

const char *encoding_name(int32_t encoding) {
    static const char *const names[] = {
        [ENCODING_PLAIN] = "PLAIN",
        [ENCODING_PLAIN_DICTIONARY] = "PLAIN_DICTIONARY",
        [ENCODING_RLE] = "RLE",
        [ENCODING_BIT_PACKED] = "BIT_PACKED",
        [ENCODING_DELTA_BINARY_PACKED] = "DELTA_BINARY_PACKED",
        [ENCODING_DELTA_LENGTH_BYTE_ARRAY] = "DELTA_LENGTH_BYTE_ARRAY",
        [ENCODING_DELTA_BYTE_ARRAY] = "DELTA_BYTE_ARRAY",
        [ENCODING_RLE_DICTIONARY] = "RLE_DICTIONARY",
        [ENCODING_BYTE_STREAM_SPLIT] = "BYTE_STREAM_SPLIT",
        [ENCODING_ALP] = "ALP",
    };
    return NAME_IN(names, encoding);
}

const char *codec_name(int32_t codec) {
    static const char *const names[] = {"UNCOMPRESSED", "SNAPPY", "GZIP", "LZO", "BROTLI", "LZ4", "ZSTD", "LZ4_RAW"};
    return NAME_IN(names, codec);
}
