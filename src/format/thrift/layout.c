/* parquet.thrift as tables. A field is required here only if reading needs it: writers omit some that the
 * specification requires, such as ColumnChunk.file_offset and ColumnMetaData.encodings. */
#include "format/thrift/layout.h"

#define SCALAR(owner, type, member) \
    { WIRE_##type, 0, offsetof(owner, member), #member, NULL }
#define LIST_OF(owner, type, member) \
    { WIRE_LIST, WIRE_##type, offsetof(owner, member), #member, NULL }
#define STRUCT(owner, type, member) \
    { WIRE_STRUCT, 0, offsetof(owner, member), #member, &layout_##type }
#define FIELDS(owner, table) table, COUNT_OF(table), sizeof(owner)
#define WIRE_BOOL WIRE_TRUE
#define ID(id) (1U << (id))

const thrift_layout layout_union = {"a union", NULL, 0, sizeof(thrift_union), 0, true};

static const thrift_field decimal_type_fields[] = {
    [1] = SCALAR(struct decimal_type, I32, scale),
    [2] = SCALAR(struct decimal_type, I32, precision),
};
static const thrift_layout layout_decimal_type = {"DecimalType", FIELDS(struct decimal_type, decimal_type_fields),
                                                  ID(1) | ID(2), false};

static const thrift_field time_type_fields[] = {
    [1] = SCALAR(struct time_type, BOOL, is_adjusted_to_utc),
    [2] = STRUCT(struct time_type, union, unit),
};
static const thrift_layout layout_time_type = {"TimeType", FIELDS(struct time_type, time_type_fields), ID(1) | ID(2),
                                               false};

static const thrift_field int_type_fields[] = {
    [1] = SCALAR(struct int_type, I8, bit_width),
    [2] = SCALAR(struct int_type, BOOL, is_signed),
};
static const thrift_layout layout_int_type = {"IntType", FIELDS(struct int_type, int_type_fields), ID(1) | ID(2),
                                              false};

static const thrift_field variant_type_fields[] = {
    [1] = SCALAR(struct variant_type, I8, specification_version),
};
static const thrift_layout layout_variant_type = {"VariantType", FIELDS(struct variant_type, variant_type_fields), 0,
                                                  false};

static const thrift_field logical_type_fields[] = {
    [5] = STRUCT(logical_type, decimal_type, decimal),  [7] = STRUCT(logical_type, time_type, time),
    [8] = STRUCT(logical_type, time_type, time),        [10] = STRUCT(logical_type, int_type, integer),
    [16] = STRUCT(logical_type, variant_type, variant),
};
static const thrift_layout layout_logical_type = {"LogicalType", FIELDS(logical_type, logical_type_fields), 0, true};

static const thrift_field schema_element_fields[] = {
    [1] = SCALAR(schema_element, I32, type),
    [2] = SCALAR(schema_element, I32, type_length),
    /* fastparquet's has_nulls='infer' writes a bool: false for REQUIRED, and true for OPTIONAL. */
    [3] = {WIRE_I32, WIRE_TRUE, offsetof(schema_element, repetition_type), "repetition_type", NULL},
    [4] = SCALAR(schema_element, BINARY, name),
    [5] = SCALAR(schema_element, I32, num_children),
    [6] = SCALAR(schema_element, I32, converted_type),
    [7] = SCALAR(schema_element, I32, scale),
    [8] = SCALAR(schema_element, I32, precision),
    [9] = SCALAR(schema_element, I32, field_id),
    [10] = STRUCT(schema_element, logical_type, logical_type),
};
const thrift_layout layout_schema_element = {"SchemaElement", FIELDS(schema_element, schema_element_fields), ID(4),
                                             false};

static const thrift_field statistics_fields[] = {
    [1] = SCALAR(statistics, BINARY, max),
    [2] = SCALAR(statistics, BINARY, min),
    [3] = SCALAR(statistics, I64, null_count),
    [4] = SCALAR(statistics, I64, distinct_count),
    [5] = SCALAR(statistics, BINARY, max_value),
    [6] = SCALAR(statistics, BINARY, min_value),
    [7] = SCALAR(statistics, BOOL, is_max_value_exact),
    [8] = SCALAR(statistics, BOOL, is_min_value_exact),
    [9] = SCALAR(statistics, I64, nan_count),
};
static const thrift_layout layout_statistics = {"Statistics", FIELDS(statistics, statistics_fields), 0, false};

static const thrift_field size_statistics_fields[] = {
    [1] = SCALAR(size_statistics, I64, unencoded_byte_array_data_bytes),
    [2] = LIST_OF(size_statistics, I64, repetition_level_histogram),
    [3] = LIST_OF(size_statistics, I64, definition_level_histogram),
};
static const thrift_layout layout_size_statistics = {"SizeStatistics", FIELDS(size_statistics, size_statistics_fields),
                                                     0, false};

static const thrift_layout layout_geospatial_statistics = {"GeospatialStatistics", NULL, 0, sizeof(uint32_t), 0, false};

static const thrift_field page_encoding_stats_fields[] = {
    [1] = SCALAR(page_encoding_stats, I32, page_type),
    [2] = SCALAR(page_encoding_stats, I32, encoding),
    [3] = SCALAR(page_encoding_stats, I32, count),
};
const thrift_layout layout_page_encoding_stats = {
    "PageEncodingStats", FIELDS(page_encoding_stats, page_encoding_stats_fields), ID(1) | ID(2) | ID(3), false};

static const thrift_field column_meta_data_fields[] = {
    [1] = SCALAR(column_meta_data, I32, type),
    [2] = LIST_OF(column_meta_data, I32, encodings),
    [3] = LIST_OF(column_meta_data, BINARY, path_in_schema),
    [4] = SCALAR(column_meta_data, I32, codec),
    [5] = SCALAR(column_meta_data, I64, num_values),
    [6] = SCALAR(column_meta_data, I64, total_uncompressed_size),
    [7] = SCALAR(column_meta_data, I64, total_compressed_size),
    [9] = SCALAR(column_meta_data, I64, data_page_offset),
    [10] = SCALAR(column_meta_data, I64, index_page_offset),
    [11] = SCALAR(column_meta_data, I64, dictionary_page_offset),
    [12] = STRUCT(column_meta_data, statistics, statistics),
    [13] = LIST_OF(column_meta_data, STRUCT, encoding_stats),
    [14] = SCALAR(column_meta_data, I64, bloom_filter_offset),
    [15] = SCALAR(column_meta_data, I32, bloom_filter_length),
    [16] = STRUCT(column_meta_data, size_statistics, size_statistics),
    [17] = STRUCT(column_meta_data, geospatial_statistics, geospatial_statistics),
};
const thrift_layout layout_column_meta_data = {"ColumnMetaData", FIELDS(column_meta_data, column_meta_data_fields),
                                               ID(1) | ID(4) | ID(5) | ID(7) | ID(9), false};

static const thrift_field column_key_fields[] = {
    [2] = SCALAR(struct column_key, BINARY, key_metadata),
};
static const thrift_layout layout_column_key = {"EncryptionWithColumnKey", FIELDS(struct column_key, column_key_fields),
                                                0, false};

static const thrift_field column_crypto_fields[] = {
    [2] = STRUCT(column_crypto_meta_data, column_key, column_key),
};
static const thrift_layout layout_column_crypto = {"ColumnCryptoMetaData",
                                                   FIELDS(column_crypto_meta_data, column_crypto_fields), 0, true};

static const thrift_field aes_parameters_fields[] = {
    [1] = SCALAR(struct aes_parameters, BINARY, aad_prefix),
    [2] = SCALAR(struct aes_parameters, BINARY, aad_file_unique),
    [3] = SCALAR(struct aes_parameters, BOOL, supply_aad_prefix),
};
static const thrift_layout layout_aes_parameters = {"AesGcmV1", FIELDS(struct aes_parameters, aes_parameters_fields), 0,
                                                    false};

static const thrift_field algorithm_fields[] = {
    [1] = STRUCT(encryption_algorithm, aes_parameters, parameters),
    [2] = STRUCT(encryption_algorithm, aes_parameters, parameters),
};
static const thrift_layout layout_algorithm = {"EncryptionAlgorithm", FIELDS(encryption_algorithm, algorithm_fields), 0,
                                               true};

static const thrift_field file_crypto_fields[] = {
    [1] = STRUCT(file_crypto_meta_data, algorithm, encryption_algorithm),
    [2] = SCALAR(file_crypto_meta_data, BINARY, key_metadata),
};
const thrift_layout layout_file_crypto_meta_data = {"FileCryptoMetaData",
                                                    FIELDS(file_crypto_meta_data, file_crypto_fields), ID(1), false};

static const thrift_field column_chunk_fields[] = {
    [1] = SCALAR(column_chunk, BINARY, file_path),
    [2] = SCALAR(column_chunk, I64, file_offset),
    [3] = STRUCT(column_chunk, column_meta_data, meta_data),
    [4] = SCALAR(column_chunk, I64, offset_index_offset),
    [5] = SCALAR(column_chunk, I32, offset_index_length),
    [6] = SCALAR(column_chunk, I64, column_index_offset),
    [7] = SCALAR(column_chunk, I32, column_index_length),
    [8] = STRUCT(column_chunk, column_crypto, crypto_metadata),
    [9] = SCALAR(column_chunk, BINARY, encrypted_column_metadata),
};
const thrift_layout layout_column_chunk = {"ColumnChunk", FIELDS(column_chunk, column_chunk_fields), 0, false};

static const thrift_field sorting_column_fields[] = {
    [1] = SCALAR(sorting_column, I32, column_idx),
    [2] = SCALAR(sorting_column, BOOL, descending),
    [3] = SCALAR(sorting_column, BOOL, nulls_first),
};
const thrift_layout layout_sorting_column = {"SortingColumn", FIELDS(sorting_column, sorting_column_fields),
                                             ID(1) | ID(2) | ID(3), false};

static const thrift_field row_group_fields[] = {
    [1] = LIST_OF(row_group, STRUCT, columns), [2] = SCALAR(row_group, I64, total_byte_size),
    [3] = SCALAR(row_group, I64, num_rows),    [4] = LIST_OF(row_group, STRUCT, sorting_columns),
    [5] = SCALAR(row_group, I64, file_offset), [6] = SCALAR(row_group, I64, total_compressed_size),
    [7] = SCALAR(row_group, I16, ordinal),
};
const thrift_layout layout_row_group = {"RowGroup", FIELDS(row_group, row_group_fields), ID(1) | ID(3), false};

static const thrift_field key_value_fields[] = {
    [1] = SCALAR(key_value, BINARY, key),
    [2] = SCALAR(key_value, BINARY, value),
};
const thrift_layout layout_key_value = {"KeyValue", FIELDS(key_value, key_value_fields), ID(1), false};

static const thrift_field file_meta_data_fields[] = {
    [1] = SCALAR(file_meta_data, I32, version),
    [2] = LIST_OF(file_meta_data, STRUCT, schema),
    [3] = SCALAR(file_meta_data, I64, num_rows),
    [4] = LIST_OF(file_meta_data, STRUCT, row_groups),
    [5] = LIST_OF(file_meta_data, STRUCT, key_value_metadata),
    [6] = SCALAR(file_meta_data, BINARY, created_by),
    [7] = LIST_OF(file_meta_data, STRUCT, column_orders),
    [8] = STRUCT(file_meta_data, algorithm, encryption_algorithm),
    [9] = SCALAR(file_meta_data, BINARY, footer_signing_key_metadata),
};
const thrift_layout layout_file_meta_data = {"FileMetaData", FIELDS(file_meta_data, file_meta_data_fields),
                                             ID(1) | ID(2) | ID(3) | ID(4), false};

static const thrift_field data_page_header_fields[] = {
    [1] = SCALAR(data_page_header, I32, num_values),
    [2] = SCALAR(data_page_header, I32, encoding),
    [3] = SCALAR(data_page_header, I32, definition_level_encoding),
    [4] = SCALAR(data_page_header, I32, repetition_level_encoding),
    [5] = STRUCT(data_page_header, statistics, statistics),
};
static const thrift_layout layout_data_page_header = {
    "DataPageHeader", FIELDS(data_page_header, data_page_header_fields), ID(1) | ID(2) | ID(3) | ID(4), false};

static const thrift_field dictionary_page_header_fields[] = {
    [1] = SCALAR(dictionary_page_header, I32, num_values),
    [2] = SCALAR(dictionary_page_header, I32, encoding),
    [3] = SCALAR(dictionary_page_header, BOOL, is_sorted),
};
static const thrift_layout layout_dictionary_page_header = {
    "DictionaryPageHeader", FIELDS(dictionary_page_header, dictionary_page_header_fields), ID(1) | ID(2), false};

static const thrift_field data_page_header_v2_fields[] = {
    [1] = SCALAR(data_page_header_v2, I32, num_values),
    [2] = SCALAR(data_page_header_v2, I32, num_nulls),
    [3] = SCALAR(data_page_header_v2, I32, num_rows),
    [4] = SCALAR(data_page_header_v2, I32, encoding),
    [5] = SCALAR(data_page_header_v2, I32, definition_levels_byte_length),
    [6] = SCALAR(data_page_header_v2, I32, repetition_levels_byte_length),
    [7] = SCALAR(data_page_header_v2, BOOL, is_compressed),
    [8] = STRUCT(data_page_header_v2, statistics, statistics),
};
static const thrift_layout layout_data_page_header_v2 = {"DataPageHeaderV2",
                                                         FIELDS(data_page_header_v2, data_page_header_v2_fields),
                                                         ID(1) | ID(2) | ID(3) | ID(4) | ID(5) | ID(6), false};

static const thrift_field page_header_fields[] = {
    [1] = SCALAR(page_header, I32, type),
    [2] = SCALAR(page_header, I32, uncompressed_page_size),
    [3] = SCALAR(page_header, I32, compressed_page_size),
    [4] = SCALAR(page_header, I32, crc),
    [5] = STRUCT(page_header, data_page_header, data_page_header),
    [7] = STRUCT(page_header, dictionary_page_header, dictionary_page_header),
    [8] = STRUCT(page_header, data_page_header_v2, data_page_header_v2),
};
const thrift_layout layout_page_header = {"PageHeader", FIELDS(page_header, page_header_fields), ID(1) | ID(2) | ID(3),
                                          false};

static const thrift_field page_location_fields[] = {
    [1] = SCALAR(page_location, I64, offset),
    [2] = SCALAR(page_location, I32, compressed_page_size),
    [3] = SCALAR(page_location, I64, first_row_index),
};
const thrift_layout layout_page_location = {"PageLocation", FIELDS(page_location, page_location_fields),
                                            ID(1) | ID(2) | ID(3), false};

static const thrift_field offset_index_fields[] = {
    [1] = LIST_OF(offset_index, STRUCT, page_locations),
    [2] = LIST_OF(offset_index, I64, unencoded_byte_array_data_bytes),
};
const thrift_layout layout_offset_index = {"OffsetIndex", FIELDS(offset_index, offset_index_fields), ID(1), false};

static const thrift_field column_index_fields[] = {
    [1] = LIST_OF(column_index, BOOL, null_pages),
    [2] = LIST_OF(column_index, BINARY, min_values),
    [3] = LIST_OF(column_index, BINARY, max_values),
    [4] = SCALAR(column_index, I32, boundary_order),
    [5] = LIST_OF(column_index, I64, null_counts),
    [6] = LIST_OF(column_index, I64, repetition_level_histograms),
    [7] = LIST_OF(column_index, I64, definition_level_histograms),
    [8] = LIST_OF(column_index, I64, nan_counts),
};
const thrift_layout layout_column_index = {"ColumnIndex", FIELDS(column_index, column_index_fields),
                                           ID(1) | ID(2) | ID(3) | ID(4), false};

static const thrift_field bloom_filter_header_fields[] = {
    [1] = SCALAR(bloom_filter_header, I32, num_bytes),
    [2] = STRUCT(bloom_filter_header, union, algorithm),
    [3] = STRUCT(bloom_filter_header, union, hash),
    [4] = STRUCT(bloom_filter_header, union, compression),
};
const thrift_layout layout_bloom_filter_header = {
    "BloomFilterHeader", FIELDS(bloom_filter_header, bloom_filter_header_fields), ID(1) | ID(2) | ID(3) | ID(4), false};
