#include "inspect/describe.h"

#include "format/thrift/thrift.h"
#include "reader/decode/scalar.h"

#include <stdio.h>

enum { PROPERTY_VALUE = 2 };

static void add_member(text *out, const char *before, const char *value) {
    text_add(out, before);
    if (value)
        text_add_json(out, bytes_of_text(value));
    else
        text_add(out, "null");
}

static void add_children(text *out, const creak_field *parent) {
    text_add(out, "[");
    for (int32_t i = 0; i < parent->child_count; i++) {
        const creak_field *field = &parent->children[i];
        add_member(out, i ? ", {\"name\": " : "{\"name\": ", field->name);
        add_member(out, ", \"path\": ", creak_field_path(field));
        add_member(out, ", \"type\": ", type_name(field->type));
        text_add(out, field->nullable ? ", \"nullable\": true" : ", \"nullable\": false");
        add_member(out, ", \"physical_type\": ", creak_field_physical_type(field));
        add_member(out, ", \"logical_type\": ", creak_field_logical_type(field));
        if (creak_field_physical_type(field) && field->node->physical == PHYSICAL_FIXED_LEN_BYTE_ARRAY)
            text_format(out, ", \"type_length\": %" PRId32, field->node->type_length);
        if (field->node->has_field_id)
            text_format(out, ", \"field_id\": %" PRId32, field->node->field_id);
        text_add(out, ", \"children\": ");
        add_children(out, field);
        text_add(out, "}");
    }
    text_add(out, "]");
}

static const char *schema_source_name(const creak_error *note) {
    switch (creak_error_reason(note)) {
    case CREAK_REASON_SCHEMA_FROM_FOOTER: return "footer";
    case CREAK_REASON_SCHEMA_FROM_FILE: return "file";
    case CREAK_REASON_SCHEMA_FROM_NEIGHBOURS: return "neighbours";
    case CREAK_REASON_SCHEMA_TYPED: return "text";
    case CREAK_REASON_SCHEMA_INFERRED: return "pages";
    default: return NULL;
    }
}

void describe_file(facts *out, const file_outline *outline) {
    const creak_field *root = outline->schema->root;
    fact_string(out, "file", outline->name);
    fact_known_number(out, "size", outline->size);
    fact_known_number(out, "footer_size", outline->footer_size);
    fact_number(out, "version", HAS(outline->footer, FOOTER_VERSION), outline->footer->version);
    fact_bytes(out, "created_by", HAS(outline->footer, FOOTER_CREATED_BY), outline->footer->created_by);
    fact_known_number(out, "rows", outline->rows);
    fact_number(out, "footer_rows", !outline->is_rebuilt && HAS(outline->footer, FOOTER_NUM_ROWS),
                outline->footer->num_rows);
    fact_known_number(out, "row_group_count", outline->row_groups);
    fact_number(out, "column_count", root != NULL, outline->schema->leaf_count);
    fact_string(out, "schema_from", schema_source_name(outline->schema_note));
    if (root)
        add_children(fact_json_only(out, "schema"), root);
    else
        fact_string(out, "schema", NULL);
    const schema_proposal *proposal = outline->proposal;
    if (!proposal->lines.count)
        return;
    fact_string(out, "proposed_schema", proposal->is_settled ? proposal->typed.data : NULL);
    fact_lines(out, "proposed_columns", &proposal->lines);
    fact_number(out, "proposed_row_group_rows", proposal->group_rows, proposal->group_rows);
}

void describe_property(facts *out, const key_value *property) {
    fact_bytes(out, "key", true, property->key);
    fact_bytes(out, "value", HAS(property, PROPERTY_VALUE), property->value);
}

static void describe_sorting(facts *out, const schema *columns, thrift_list sorting) {
    sorting_column key;
    thrift_fault unused;
    fact_list_start(out, "sorted_by");
    while (sorting.count > 0 && thrift_next_struct(&sorting, &layout_sorting_column, &key, &unused)) {
        char room[24];
        bool exists = key.column_idx >= 0 && key.column_idx < columns->leaf_count;
        const char *path = exists ? columns->leaves[key.column_idx].node->path : NULL;
        fact_list_add(out, enum_name(path, key.column_idx, room), key.descending ? " DESC" : "");
    }
    fact_list_end(out);
}

void describe_row_group(facts *out, const creak_metadata *metadata, int64_t index) {
    const group_entry *group = &metadata->groups[index];
    int64_t size = 0;
    bool fits = true;
    for (int64_t i = 0; i < group->stored.columns.count && fits; i++)
        fits = checked_add(size, group->chunks[i].size, &size);
    fact_number(out, "row_group", true, index);
    fact_number(out, "first_row", true, group->first_row);
    fact_number(out, "rows", true, group->stored.num_rows);
    fact_number(out, "size", fits, size);
    describe_sorting(out, &metadata->schema, group->stored.sorting_columns);
}

/* The deprecated bounds are shown only where there are no others. */
static void describe_statistics(facts *out, const leaf *column, const statistics *claims) {
    bool has_min = HAS(claims, STATISTICS_MIN_VALUE), has_max = HAS(claims, STATISTICS_MAX_VALUE);
    bool deprecated = !has_min && !has_max && (HAS(claims, STATISTICS_MIN) || HAS(claims, STATISTICS_MAX));
    fact_number(out, "nulls", HAS(claims, STATISTICS_NULL_COUNT), claims->null_count);
    fact_number(out, "nans", HAS(claims, STATISTICS_NAN_COUNT), claims->nan_count);
    fact_number(out, "distinct", HAS(claims, STATISTICS_DISTINCT_COUNT), claims->distinct_count);
    fact_stored(out, "min", deprecated ? HAS(claims, STATISTICS_MIN) : has_min, column,
                deprecated ? claims->min : claims->min_value);
    fact_stored(out, "max", deprecated ? HAS(claims, STATISTICS_MAX) : has_max, column,
                deprecated ? claims->max : claims->max_value);
    fact_flag(out, "min_is_exact", claims->is_min_value_exact);
    fact_flag(out, "max_is_exact", claims->is_max_value_exact);
    fact_flag(out, "bounds_are_deprecated", deprecated);
}

void describe_chunk(facts *out, const chunk *parsed) {
    const column_chunk *stored = &parsed->stored;
    const column_meta_data *meta = &stored->meta_data;
    bool has_meta = HAS(stored, CHUNK_META_DATA) && !(chunk_entry_of(parsed)->is_cut && parsed->size == 0);
    char room[24];
    fact_string(out, "column", parsed->leaf->node->path);
    fact_string(out, "codec", has_meta ? enum_name(codec_name(meta->codec), meta->codec, room) : NULL);
    fact_list_start(out, "encodings");
    for (thrift_list encodings = meta->encodings; encodings.count > 0;) {
        int32_t encoding = (int32_t)thrift_next_integer(&encodings);
        fact_list_add(out, enum_name(encoding_name(encoding), encoding, room), "");
    }
    fact_list_end(out);
    fact_number(out, "offset", has_meta && parsed->start != 0, parsed->start);
    fact_number(out, "size", has_meta, meta->total_compressed_size);
    fact_number(out, "uncompressed_size", has_meta, meta->total_uncompressed_size);
    fact_number(out, "values", has_meta && !chunk_entry_of(parsed)->is_cut, meta->num_values);
    describe_statistics(out, parsed->leaf, &meta->statistics);
    fact_number(out, "dictionary_page_offset", HAS(meta, COLUMN_DICTIONARY_PAGE_OFFSET), meta->dictionary_page_offset);
    fact_number(out, "data_page_offset", has_meta, meta->data_page_offset);
    fact_number(out, "column_index_offset", HAS(stored, CHUNK_COLUMN_INDEX_OFFSET), stored->column_index_offset);
    fact_number(out, "offset_index_offset", HAS(stored, CHUNK_OFFSET_INDEX_OFFSET), stored->offset_index_offset);
    fact_number(out, "bloom_filter_offset", HAS(meta, COLUMN_BLOOM_FILTER_OFFSET), meta->bloom_filter_offset);
    fact_bytes(out, "stored_in", HAS(stored, CHUNK_FILE_PATH) && stored->file_path.size, stored->file_path);
    fact_flag(out, "cut", chunk_entry_of(parsed)->is_cut);
    fact_flag(out, "encrypted", HAS(stored, CHUNK_CRYPTO_METADATA));
}

static bool is_indexed(const page *found, const page_locations *locations) {
    return page_is_data(found) && found->number < locations->count &&
           locations->pages[found->number].offset == found->offset;
}

/* The header of a version 1 page under a list does not give its rows. */
static int64_t rows_of(const chunk *in, const page *found, const page_locations *locations) {
    if (!in || !page_is_data(found))
        return found->header.type == PAGE_DATA_V2 ? found->header.data_page_header_v2.num_rows : CREAK_UNKNOWN;
    int64_t declared = page_declared_rows(in, found);
    if (declared != CREAK_UNKNOWN || !is_indexed(found, locations))
        return declared;
    const page_location *here = &locations->pages[found->number];
    return (found->number + 1 < locations->count ? here[1].first_row_index : in->rows) - here->first_row_index;
}

/* From the column index where there is one, as that is what filters trust; otherwise from the header. */
static statistics statistics_of(const page *found, const page_indexes *indexes) {
    if (!is_indexed(found, &indexes->locations) || found->number >= indexes->summaries.count)
        return *page_statistics(found);
    const page_summary *summary = &indexes->summaries.pages[found->number];
    return (statistics){
        .present = (summary->is_null_page ? 0 : 1U << STATISTICS_MIN_VALUE | 1U << STATISTICS_MAX_VALUE) |
                   (summary->null_count == CREAK_UNKNOWN ? 0 : 1U << STATISTICS_NULL_COUNT) |
                   (summary->nan_count == CREAK_UNKNOWN ? 0 : 1U << STATISTICS_NAN_COUNT),
        .min_value = summary->min,
        .max_value = summary->max,
        .null_count = summary->null_count,
        .nan_count = summary->nan_count,
    };
}

void describe_page(facts *out, const chunk *in, const page *found, const page_indexes *indexes) {
    static const char *const types[] = {"DATA_PAGE", "INDEX_PAGE", "DICTIONARY_PAGE", "DATA_PAGE_V2"};
    const page_header *header = &found->header;
    bool has_values = found->number != CREAK_UNKNOWN, is_known = header->type >= 0 && header->type <= PAGE_DATA_V2;
    char room[24];
    if (found->number == CREAK_DICTIONARY_PAGE)
        fact_string(out, "page", "dictionary");
    else
        fact_number(out, "page", in && has_values, found->number);
    fact_string(out, "type", enum_name(is_known ? types[header->type] : NULL, header->type, room));
    fact_string(out, "encoding", has_values ? enum_name(encoding_name(found->encoding), found->encoding, room) : NULL);
    fact_number(out, "offset", true, found->offset);
    fact_number(out, "header_size", true, found->header_size);
    fact_number(out, "size", true, header->compressed_page_size);
    fact_number(out, "uncompressed_size", true, header->uncompressed_page_size);
    fact_number(out, "values", has_values, found->entries);
    fact_known_number(out, "rows", rows_of(in, found, &indexes->locations));
    snprintf(room, sizeof room, "%" PRIx32, (uint32_t)header->crc);
    fact_string(out, "crc", HAS(header, HEADER_CRC) ? room : NULL);
    statistics bounds = in ? statistics_of(found, indexes) : (statistics){0};
    describe_statistics(out, in ? in->leaf : NULL, &bounds);
}
