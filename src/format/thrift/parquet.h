/* The structs and enums of parquet.thrift, as far as they are used. Member names are the specification's.
 *
 * Every struct starts with `present`, whose bit N is set if field N was there: test it with HAS. An absent field is
 * zero. Strings and lists point into the bytes that were parsed. Enums stay raw, so that an unknown value is refused
 * only where it is needed. */
#ifndef CREAK_FORMAT_THRIFT_PARQUET_H
#define CREAK_FORMAT_THRIFT_PARQUET_H

#include <creak/base.h>

#define HAS(parsed, field_id) (((parsed)->present >> (field_id)) & 1)

enum physical_type {
    PHYSICAL_BOOLEAN,
    PHYSICAL_INT32,
    PHYSICAL_INT64,
    PHYSICAL_INT96,
    PHYSICAL_FLOAT,
    PHYSICAL_DOUBLE,
    PHYSICAL_BYTE_ARRAY,
    PHYSICAL_FIXED_LEN_BYTE_ARRAY,
};

enum repetition { REPETITION_REQUIRED, REPETITION_OPTIONAL, REPETITION_REPEATED };

enum encoding {
    ENCODING_PLAIN,
    ENCODING_PLAIN_DICTIONARY = 2,
    ENCODING_RLE,
    ENCODING_BIT_PACKED,
    ENCODING_DELTA_BINARY_PACKED,
    ENCODING_DELTA_LENGTH_BYTE_ARRAY,
    ENCODING_DELTA_BYTE_ARRAY,
    ENCODING_RLE_DICTIONARY,
    ENCODING_BYTE_STREAM_SPLIT,
    ENCODING_ALP,
};

/* Whether a data page in that encoding holds indices into a dictionary. */
static inline bool encoding_is_indexed(int64_t encoding) {
    return encoding == ENCODING_RLE_DICTIONARY || encoding == ENCODING_PLAIN_DICTIONARY;
}

enum codec {
    CODEC_UNCOMPRESSED,
    CODEC_SNAPPY,
    CODEC_GZIP,
    CODEC_LZO,
    CODEC_BROTLI,
    CODEC_LZ4,
    CODEC_ZSTD,
    CODEC_LZ4_RAW,
};

enum page_type { PAGE_DATA, PAGE_INDEX, PAGE_DICTIONARY, PAGE_DATA_V2 };

enum boundary_order { BOUNDARY_UNORDERED, BOUNDARY_ASCENDING, BOUNDARY_DESCENDING };

/* The members of the unions LogicalType, TimeUnit and ColumnOrder, by field id. 0 is none. */
enum logical_kind {
    LOGICAL_NONE,
    LOGICAL_STRING,
    LOGICAL_MAP,
    LOGICAL_LIST,
    LOGICAL_ENUM,
    LOGICAL_DECIMAL,
    LOGICAL_DATE,
    LOGICAL_TIME,
    LOGICAL_TIMESTAMP,
    LOGICAL_INTERVAL, /* reserved in the union; it comes from the converted type */
    LOGICAL_INTEGER,
    LOGICAL_UNKNOWN,
    LOGICAL_JSON,
    LOGICAL_BSON,
    LOGICAL_UUID,
    LOGICAL_FLOAT16,
    LOGICAL_VARIANT,
    LOGICAL_GEOMETRY,
    LOGICAL_GEOGRAPHY,
    LOGICAL_FILE,
};
enum time_unit { UNIT_MILLIS = 1, UNIT_MICROS, UNIT_NANOS };
enum column_order { ORDER_ABSENT, ORDER_TYPE_DEFINED, ORDER_IEEE_754_TOTAL, ORDER_INT96_TIMESTAMP };

/* The specification's names, or NULL for an unknown number. */
const char *physical_type_name(int32_t type);
const char *encoding_name(int32_t encoding);
const char *codec_name(int32_t codec);

/* A list whose extent is known and whose elements are parsed as they are taken; see thrift.h. */
typedef struct thrift_list {
    creak_bytes bytes;
    int64_t count;
    uint8_t element_type;
} thrift_list;

/* A union of structs whose contents do not matter. */
typedef struct thrift_union {
    uint32_t present;
    int32_t kind; /* the member's field id, also of one that is unknown; 0 if there is none */
} thrift_union;

typedef struct logical_type {
    uint32_t present;
    int32_t kind; /* as in thrift_union */
    struct decimal_type {
        uint32_t present;
        int32_t scale, precision;
    } decimal;
    struct time_type {
        uint32_t present;
        bool is_adjusted_to_utc;
        thrift_union unit;
    } time; /* TIME and TIMESTAMP */
    struct int_type {
        uint32_t present;
        int8_t bit_width;
        bool is_signed;
    } integer;
    struct variant_type {
        uint32_t present;
        int8_t specification_version;
    } variant;
} logical_type;

enum {
    ELEMENT_TYPE = 1,
    ELEMENT_TYPE_LENGTH,
    ELEMENT_REPETITION_TYPE,
    ELEMENT_NUM_CHILDREN = 5,
    ELEMENT_CONVERTED_TYPE,
    ELEMENT_SCALE,
    ELEMENT_PRECISION,
    ELEMENT_FIELD_ID,
    ELEMENT_LOGICAL_TYPE,
};
typedef struct schema_element {
    uint32_t present;
    int32_t type, type_length, repetition_type, num_children, converted_type, scale, precision, field_id;
    creak_bytes name;
    logical_type logical_type;
} schema_element;

enum {
    STATISTICS_MAX = 1,
    STATISTICS_MIN,
    STATISTICS_NULL_COUNT,
    STATISTICS_DISTINCT_COUNT,
    STATISTICS_MAX_VALUE,
    STATISTICS_MIN_VALUE,
    STATISTICS_NAN_COUNT = 9,
};
typedef struct statistics {
    uint32_t present;
    bool is_max_value_exact, is_min_value_exact;
    creak_bytes max, min, max_value, min_value;
    int64_t null_count, distinct_count, nan_count;
} statistics;

enum { SIZES_UNENCODED_BYTES = 1 };
typedef struct size_statistics {
    uint32_t present;
    int64_t unencoded_byte_array_data_bytes;
    thrift_list repetition_level_histogram, definition_level_histogram;
} size_statistics;

typedef struct page_encoding_stats {
    uint32_t present;
    int32_t page_type, encoding, count;
} page_encoding_stats;

enum {
    COLUMN_INDEX_PAGE_OFFSET = 10,
    COLUMN_DICTIONARY_PAGE_OFFSET,
    COLUMN_STATISTICS,
    COLUMN_ENCODING_STATS,
    COLUMN_BLOOM_FILTER_OFFSET,
    COLUMN_BLOOM_FILTER_LENGTH,
    COLUMN_SIZE_STATISTICS,
    COLUMN_GEOSPATIAL_STATISTICS,
};
typedef struct column_meta_data {
    uint32_t present;
    int32_t type, codec, bloom_filter_length;
    thrift_list encodings, path_in_schema, encoding_stats;
    int64_t num_values, total_uncompressed_size, total_compressed_size;
    int64_t data_page_offset, index_page_offset, dictionary_page_offset, bloom_filter_offset;
    statistics statistics;
    size_statistics size_statistics;
    uint32_t geospatial_statistics; /* a struct of which no field is read */
} column_meta_data;

enum { CRYPTO_WITH_FOOTER_KEY = 1, CRYPTO_WITH_COLUMN_KEY };
typedef struct column_crypto_meta_data {
    uint32_t present;
    int32_t kind; /* as in thrift_union */
    struct column_key {
        uint32_t present;
        creak_bytes key_metadata;
    } column_key;
} column_crypto_meta_data;

enum { ALGORITHM_AES_GCM_V1 = 1, ALGORITHM_AES_GCM_CTR_V1 };
typedef struct encryption_algorithm {
    uint32_t present;
    int32_t kind; /* as in thrift_union */
    struct aes_parameters {
        uint32_t present;
        bool supply_aad_prefix;
        creak_bytes aad_prefix, aad_file_unique;
    } parameters; /* of either algorithm */
} encryption_algorithm;

typedef struct file_crypto_meta_data {
    uint32_t present;
    encryption_algorithm encryption_algorithm;
    creak_bytes key_metadata;
} file_crypto_meta_data;

enum {
    CHUNK_FILE_PATH = 1,
    CHUNK_META_DATA = 3,
    CHUNK_OFFSET_INDEX_OFFSET,
    CHUNK_OFFSET_INDEX_LENGTH,
    CHUNK_COLUMN_INDEX_OFFSET,
    CHUNK_COLUMN_INDEX_LENGTH,
    CHUNK_CRYPTO_METADATA,
    CHUNK_ENCRYPTED_COLUMN_METADATA,
};
typedef struct column_chunk {
    uint32_t present;
    int32_t offset_index_length, column_index_length;
    creak_bytes file_path, encrypted_column_metadata;
    int64_t file_offset, offset_index_offset, column_index_offset;
    column_crypto_meta_data crypto_metadata;
    column_meta_data meta_data;
} column_chunk;

typedef struct sorting_column {
    uint32_t present;
    int32_t column_idx;
    bool descending, nulls_first;
} sorting_column;

enum { GROUP_SORTING_COLUMNS = 4, GROUP_FILE_OFFSET, GROUP_TOTAL_COMPRESSED_SIZE, GROUP_ORDINAL };
typedef struct row_group {
    uint32_t present;
    int16_t ordinal;
    thrift_list columns, sorting_columns;
    int64_t total_byte_size, num_rows, file_offset, total_compressed_size;
} row_group;

typedef struct key_value {
    uint32_t present;
    creak_bytes key, value;
} key_value;

enum {
    FOOTER_VERSION = 1,
    FOOTER_SCHEMA,
    FOOTER_NUM_ROWS,
    FOOTER_KEY_VALUE_METADATA = 5,
    FOOTER_CREATED_BY,
    FOOTER_COLUMN_ORDERS,
    FOOTER_ENCRYPTION_ALGORITHM,
};
typedef struct file_meta_data {
    uint32_t present;
    int32_t version;
    int64_t num_rows;
    thrift_list schema, row_groups, key_value_metadata, column_orders;
    creak_bytes created_by;
    encryption_algorithm encryption_algorithm;
    creak_bytes footer_signing_key_metadata;
} file_meta_data;

enum { DATA_PAGE_STATISTICS = 5 };
typedef struct data_page_header {
    uint32_t present;
    int32_t num_values, encoding, definition_level_encoding, repetition_level_encoding;
    statistics statistics;
} data_page_header;

typedef struct dictionary_page_header {
    uint32_t present;
    int32_t num_values, encoding;
    bool is_sorted;
} dictionary_page_header;

enum { V2_IS_COMPRESSED = 7 };
typedef struct data_page_header_v2 {
    uint32_t present;
    int32_t num_values, num_nulls, num_rows, encoding, definition_levels_byte_length, repetition_levels_byte_length;
    bool is_compressed; /* true is meant when it is absent */
    statistics statistics;
} data_page_header_v2;

enum { HEADER_CRC = 4, HEADER_DATA_PAGE, HEADER_DICTIONARY_PAGE = 7, HEADER_DATA_PAGE_V2 };
typedef struct page_header {
    uint32_t present;
    int32_t type, uncompressed_page_size, compressed_page_size, crc;
    data_page_header data_page_header;
    dictionary_page_header dictionary_page_header;
    data_page_header_v2 data_page_header_v2;
} page_header;

typedef struct page_location {
    uint32_t present;
    int32_t compressed_page_size;
    int64_t offset, first_row_index;
} page_location;

typedef struct offset_index {
    uint32_t present;
    thrift_list page_locations, unencoded_byte_array_data_bytes;
} offset_index;

enum { INDEX_NULL_COUNTS = 5, INDEX_NAN_COUNTS = 8 };
typedef struct column_index {
    uint32_t present;
    int32_t boundary_order;
    thrift_list null_pages, min_values, max_values, null_counts, nan_counts;
    thrift_list repetition_level_histograms, definition_level_histograms;
} column_index;

typedef struct bloom_filter_header {
    uint32_t present;
    int32_t num_bytes;
    thrift_union algorithm, hash, compression;
} bloom_filter_header;

#endif
