"""The enums and structs of parquet.thrift."""

from __future__ import annotations

from enum import IntEnum

Type = IntEnum("Type", "BOOLEAN INT32 INT64 INT96 FLOAT DOUBLE BYTE_ARRAY FIXED_LEN_BYTE_ARRAY", start=0)
Repetition = IntEnum("Repetition", "REQUIRED OPTIONAL REPEATED", start=0)
Codec = IntEnum("Codec", "UNCOMPRESSED SNAPPY GZIP LZO BROTLI LZ4 ZSTD LZ4_RAW", start=0)
PageType = IntEnum("PageType", "DATA_PAGE INDEX_PAGE DICTIONARY_PAGE DATA_PAGE_V2", start=0)
Encoding = IntEnum(
    "Encoding",
    "PLAIN GROUP_VAR_INT PLAIN_DICTIONARY RLE BIT_PACKED DELTA_BINARY_PACKED DELTA_LENGTH_BYTE_ARRAY DELTA_BYTE_ARRAY "
    "RLE_DICTIONARY BYTE_STREAM_SPLIT ALP",
    start=0,
)
Converted = IntEnum(
    "Converted",
    "UTF8 MAP MAP_KEY_VALUE LIST ENUM DECIMAL DATE TIME_MILLIS TIME_MICROS TIMESTAMP_MILLIS TIMESTAMP_MICROS "
    "UINT_8 UINT_16 UINT_32 UINT_64 INT_8 INT_16 INT_32 INT_64 JSON BSON INTERVAL",
    start=0,
)

# Fields are "name:type" in the order of their ids. "-" is an id that is not used, and a bare name an empty struct.
_FIELDS = {
    "Empty": "",
    "FileMetaData": "version:i32 schema:[SchemaElement] num_rows:i64 row_groups:[RowGroup] "
    "key_value_metadata:[KeyValue] created_by:binary column_orders:[ColumnOrder] "
    "encryption_algorithm:EncryptionAlgorithm footer_signing_key_metadata:binary",
    "SchemaElement": "type:i32 type_length:i32 repetition_type:i32 name:binary num_children:i32 converted_type:i32 "
    "scale:i32 precision:i32 field_id:i32 logicalType:LogicalType",
    "LogicalType": "STRING MAP LIST ENUM DECIMAL:DecimalType DATE TIME:TimeType TIMESTAMP:TimeType - INTEGER:IntType "
    "UNKNOWN JSON BSON UUID FLOAT16 VARIANT:VariantType GEOMETRY:GeoType GEOGRAPHY:GeoType FILE",
    "DecimalType": "scale:i32 precision:i32",
    "TimeType": "isAdjustedToUTC:bool unit:TimeUnit",
    "TimeUnit": "MILLIS MICROS NANOS",
    "IntType": "bitWidth:i8 isSigned:bool",
    "VariantType": "specification_version:i8",
    "GeoType": "crs:binary algorithm:i32",
    "KeyValue": "key:binary value:binary",
    "ColumnOrder": "TYPE_ORDER IEEE_754_TOTAL_ORDER INT96_TIMESTAMP_ORDER",
    "EncryptionAlgorithm": "AES_GCM_V1:AesGcmV1 AES_GCM_CTR_V1:AesGcmV1",
    "AesGcmV1": "aad_prefix:binary aad_file_unique:binary supply_aad_prefix:bool",
    "FileCryptoMetaData": "encryption_algorithm:EncryptionAlgorithm key_metadata:binary",
    "ColumnCryptoMetaData": "ENCRYPTION_WITH_FOOTER_KEY ENCRYPTION_WITH_COLUMN_KEY:EncryptionWithColumnKey",
    "EncryptionWithColumnKey": "path_in_schema:[binary] key_metadata:binary",
    "RowGroup": "columns:[ColumnChunk] total_byte_size:i64 num_rows:i64 sorting_columns:[SortingColumn] "
    "file_offset:i64 total_compressed_size:i64 ordinal:i16",
    "SortingColumn": "column_idx:i32 descending:bool nulls_first:bool",
    "ColumnChunk": "file_path:binary file_offset:i64 meta_data:ColumnMetaData offset_index_offset:i64 "
    "offset_index_length:i32 column_index_offset:i64 column_index_length:i32 crypto_metadata:ColumnCryptoMetaData "
    "encrypted_column_metadata:binary",
    "ColumnMetaData": "type:i32 encodings:[i32] path_in_schema:[binary] codec:i32 num_values:i64 "
    "total_uncompressed_size:i64 total_compressed_size:i64 key_value_metadata:[KeyValue] data_page_offset:i64 "
    "index_page_offset:i64 dictionary_page_offset:i64 statistics:Statistics encoding_stats:[PageEncodingStats] "
    "bloom_filter_offset:i64 bloom_filter_length:i32 size_statistics:SizeStatistics",
    "Statistics": "max:binary min:binary null_count:i64 distinct_count:i64 max_value:binary min_value:binary "
    "is_max_value_exact:bool is_min_value_exact:bool nan_count:i64",
    "SizeStatistics": "unencoded_byte_array_data_bytes:i64 repetition_level_histogram:[i64] "
    "definition_level_histogram:[i64]",
    "PageEncodingStats": "page_type:i32 encoding:i32 count:i32",
    "PageHeader": "type:i32 uncompressed_page_size:i32 compressed_page_size:i32 crc:i32 "
    "data_page_header:DataPageHeader index_page_header dictionary_page_header:DictionaryPageHeader "
    "data_page_header_v2:DataPageHeaderV2",
    "DataPageHeader": "num_values:i32 encoding:i32 definition_level_encoding:i32 repetition_level_encoding:i32 "
    "statistics:Statistics",
    "DictionaryPageHeader": "num_values:i32 encoding:i32 is_sorted:bool",
    "DataPageHeaderV2": "num_values:i32 num_nulls:i32 num_rows:i32 encoding:i32 definition_levels_byte_length:i32 "
    "repetition_levels_byte_length:i32 is_compressed:bool statistics:Statistics",
    "OffsetIndex": "page_locations:[PageLocation] unencoded_byte_array_data_bytes:[i64]",
    "PageLocation": "offset:i64 compressed_page_size:i32 first_row_index:i64",
    "ColumnIndex": "null_pages:[bool] min_values:[binary] max_values:[binary] boundary_order:i32 null_counts:[i64] "
    "repetition_level_histograms:[i64] definition_level_histograms:[i64] nan_counts:[i64]",
    "BloomFilterHeader": "numBytes:i32 algorithm:BloomChoice hash:BloomChoice compression:BloomChoice",
    "BloomChoice": "STANDARD",
}

# For each struct and field name, the field's id and type.
STRUCTS = {
    struct: {
        field.partition(":")[0]: (number, field.partition(":")[2] or "Empty")
        for number, field in enumerate(fields.split(), 1)
        if field != "-"
    }
    for struct, fields in _FIELDS.items()
}
