#include "damage/recover/footer_doubt.h"

#include "damage/recover/candidate.h"
#include "file/page/body.h"
#include "format/schema/typed.h"

static bool differ_by_one_bit(const creak_metadata *own, const creak_metadata *named) {
    creak_bytes expected = named->stored.schema.bytes;
    const uint8_t *found = own->stored.schema.bytes.data;
    if (!found || expected.size > (size_t)(own->footer.data + own->footer.size - found))
        return false;
    int bits = 0;
    for (size_t i = 0; i < expected.size && bits < 2; i++)
        bits += __builtin_popcount(found[i] ^ expected.data[i]);
    return bits == 1;
}

static int64_t sum_of(thrift_list histogram) {
    uint64_t sum = 0;
    while (histogram.count > 0)
        sum += (uint64_t)thrift_next_integer(&histogram);
    return (int64_t)sum;
}

static creak_error *check_headers(const chunk *parsed) {
    walker walk;
    walker_start(&walk, parsed, NULL);
    walk.scan.headers_only = true;
    creak_error *error = NULL;
    page next;
    for (bool done = false; !error && !done;)
        error = walker_next(&walk, &next, &done);
    walker_clear(&walk);
    return error;
}

/* Only a failure to decompress the first page counts. */
static creak_error *check_codec(const chunk *parsed) {
    if (!codec_check_available(parsed->stored.meta_data.codec, &(fault){0}))
        return NULL;
    walker walk;
    walker_start(&walk, parsed, NULL);
    codec_workspace workspace = {0};
    body_loader loader = {&parsed->file->limits, &walk.memory, &workspace};
    page first;
    bool done;
    creak_error *error = walker_next(&walk, &first, &done);
    if (!error && !done)
        error = body_load(&loader, &walk, &first, &(page_body){0});
    body_loader_clear(&loader);
    codec_workspace_clear(&workspace);
    walker_clear(&walk);
    return creak_error_reason(error) == CREAK_REASON_DECOMPRESSION_FAILED ? error : error_only_io(error);
}

typedef struct footer_check {
    const creak_file *file;
    chunk first; /* whose codec the others are compared with */
    bool has_mixed_codecs;
} footer_check;

/* The pages are asked only where the footer says something that is rare in a sound file. */
static creak_error *check_pages(footer_check *check, const chunk *parsed, bool lacks_bytes) {
    const column_meta_data *meta = &parsed->stored.meta_data;
    int64_t counted = sum_of(meta->size_statistics.repetition_level_histogram);
    creak_error *error = lacks_bytes || (counted && counted != meta->num_values) ? check_headers(parsed) : NULL;
    if (!check->first.file)
        check->first = *parsed;
    if (error || meta->codec == check->first.stored.meta_data.codec)
        return error;
    error = check->has_mixed_codecs ? NULL : check_codec(&check->first);
    check->has_mixed_codecs = true;
    return error ? error : check_codec(parsed);
}

static creak_error *check_group(footer_check *check, int64_t group) {
    const group_entry *entry = &check->file->metadata->groups[group];
    creak_error *error = group_check(check->file, group);
    int64_t unclaimed = entry->stored.total_compressed_size;
    for (int64_t i = 0; i < entry->stored.columns.count && unclaimed > 0; i++)
        unclaimed -= entry->chunks[i].size;
    for (int32_t i = 0; !error && i < entry->stored.columns.count; i++) {
        chunk parsed;
        if (!(error = chunk_parse(check->file, group, i, &parsed)) && !(error = chunk_check(&parsed)))
            error = check_pages(check, &parsed, unclaimed > 0);
    }
    return error;
}

creak_error *find_footer_doubt(const creak_file *file, const creak_file *named) {
    const creak_metadata *own = file->metadata;
    footer_check check = {file};
    creak_error *doubt = NULL;
    for (int64_t group = 0; !doubt && group < own->group_count; group++)
        doubt = check_group(&check, group);
    if (doubt || !named || schemas_equal(&own->schema, &named->metadata->schema) ||
        !differ_by_one_bit(own, named->metadata))
        return doubt;
    return ERROR_AT(place_at(place_of_file(file->input.name), own->footer_start), SCHEMA_INVALID,
                    "The footer's schema differs by one bit from that of '%s'", creak_file_name(named));
}

/* `out` is the first page, or the end. */
static creak_error *find_page(const input *in, int64_t start, int64_t end, const options *limits, scanned_item *out) {
    budget memory = {.limit = limits->max_memory_bytes};
    scanner scan;
    scanner_start(&scan, in, start, end, NULL, &memory);
    scan.headers_only = true;
    creak_error *error;
    do
        error = scanner_next(&scan, out);
    while (!error && out->kind != ITEM_END && out->kind != ITEM_PAGE);
    scanner_clear(&scan);
    return error;
}

creak_error *find_omitted_group(const input *in, const creak_metadata *footer, const options *limits) {
    for (int64_t start = MAGIC_SIZE; footer->stored.num_rows > footer->rows && start < footer->footer_start;) {
        const chunk_entry *next = chunk_starting_from(footer, start);
        int64_t end = next ? next->start : footer->footer_start;
        scanned_item item = {.kind = ITEM_END};
        creak_error *error = start < end ? find_page(in, start, end, limits, &item) : NULL;
        if (error)
            return error;
        if (item.kind == ITEM_PAGE)
            return ERROR_AT(place_at(place_of_file(in->name), item.offset), FOOTER_INVALID,
                            "The footer omits a row group: those that it lists hold %" PRId64 " of its %" PRId64
                            " rows, and none has the page at byte %" PRId64,
                            footer->rows, footer->stored.num_rows, item.offset);
        start = next ? end + next->size : end;
    }
    return NULL;
}

static const char *type_of(const leaf *column) {
    return column->node->logical_name ? column->node->logical_name : physical_type_name(column->physical);
}

/* Writers differ on whether they mark text, and the width and zone of a number, and none of that changes a value. */
static bool has_scale(const leaf *column) {
    int32_t type = column->field->type;
    return type == CREAK_TYPE_DECIMAL || (type >= CREAK_TYPE_DATE && type <= CREAK_TYPE_TIMESTAMP);
}

/* A typed schema leaves open how a decimal is stored, and perhaps the unit of a time. */
static bool means_otherwise(const leaf *found, const leaf *expected) {
    const annotation *type = &expected->node->annotation;
    bool is_unit_open = (type->kind == LOGICAL_TIME || type->kind == LOGICAL_TIMESTAMP) && !unit_is_known(type->unit);
    if ((found->physical != expected->physical && type->kind != LOGICAL_DECIMAL) ||
        !(has_scale(found) || has_scale(expected)))
        return false;
    return found->field->type != expected->field->type ||
           (!is_unit_open && found->field->scale != expected->field->scale);
}

static creak_error *compare_meanings(const schema *own, const char *file, const schema *named) {
    for (int32_t i = 0; i < MIN(own->leaf_count, named->leaf_count); i++) {
        const leaf *found = &own->leaves[i], *expected = &named->leaves[i];
        if (means_otherwise(found, expected) && strcmp(found->node->path, expected->node->path) == 0)
            return ERROR_AT(node_place(found->node, file), SCHEMA_DOES_NOT_FIT,
                            "The column is %s in the file's own footer, and %s in the schema that was named; name none "
                            "to use the file's own",
                            type_of(found), type_of(expected));
    }
    return NULL;
}

creak_error *check_same_meaning(const schema *own, const char *file, const recovery_hints *hints) {
    if (!hints->typed_schema)
        return hints->schema_file ? compare_meanings(own, file, &hints->schema_file->metadata->schema) : NULL;
    schema typed;
    creak_error *error = typed_schema_parse(bytes_of_text(hints->typed_schema), &typed);
    if (error)
        return error_moved_to(error, place_of_file(file));
    error = compare_meanings(own, file, &typed);
    schema_clear(&typed);
    return error;
}
