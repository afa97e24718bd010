#include "verify/footer_checks.h"

#include "file/encryption.h"
#include "file/writer.h"
#include "format/schema/annotation.h"
#include "io/fetch.h"

static creak_error *check_first_magic(const input *in, const char *magic) {
    place where = place_at(place_of_file(in->name), 0);
    uint8_t first[MAGIC_SIZE];
    creak_error *error = fetch_part(in, PART_ENVELOPE, where, 0, first, sizeof first);
    if (error || memcmp(first, magic, MAGIC_SIZE) == 0)
        return error;
    return ERROR_AT(
        where, BAD_MAGIC,
        "Invalid magic number at start: the file starts with %02x %02x %02x %02x and not with '%s' (50 41 52 %02x)",
        first[0], first[1], first[2], first[3], magic, magic[3]);
}

static void check_number(finding_collector *collector, warning_kind kind, place where, const char *name,
                         int64_t claimed, int64_t found) {
    if (claimed != found)
        collect_warning(collector, kind, NULL,
                        ERROR_AT(where, BOOKKEEPING_MISMATCH,
                                 "The row group's %s is %" PRId64 ", and should be %" PRId64, name, claimed, found));
}

static void check_group(finding_collector *collector, place where) {
    const group_entry *group = &collector->file->metadata->groups[where.row_group];
    const row_group *stored = &group->stored;
    const group_sums *sums = &collector->groups[where.row_group];
    if (HAS(stored, GROUP_ORDINAL) && where.row_group <= INT16_MAX)
        check_number(collector, WARN_GROUP_ORDINAL, where, "ordinal", stored->ordinal, where.row_group);
    if (sums->chunks != stored->columns.count)
        return;
    int64_t start = INT64_MAX, size = 0;
    for (int64_t i = 0; i < stored->columns.count; i++) {
        start = group->chunks[i].size ? MIN(start, group->chunks[i].start) : start;
        size += group->chunks[i].size;
        /* The footer alone does not locate a chunk that has a key of its own. */
        if (group->chunks[i].size == 0 && collector->file->metadata->encryption.is_used)
            return;
    }
    check_number(collector, WARN_GROUP_SIZE, where, "total_byte_size", stored->total_byte_size,
                 (int64_t)sums->uncompressed_size);
    if (HAS(stored, GROUP_TOTAL_COMPRESSED_SIZE))
        check_number(collector, WARN_GROUP_COMPRESSED_SIZE, where, "total_compressed_size",
                     stored->total_compressed_size, size);
    if (HAS(stored, GROUP_FILE_OFFSET) && size > 0 && stored->num_rows > 0)
        check_number(collector, WARN_GROUP_OFFSET, where, "file_offset", stored->file_offset, start);
}

/* The schema's depth bounds the recursion. */
static void check_map_keys(finding_collector *collector, const creak_field *field) {
    const creak_field *entries = field->parent, *map = entries ? entries->parent : NULL;
    if (map && map->type == CREAK_TYPE_MAP && field == entries->children && field->leaf_count &&
        field->node->repetition == REPETITION_OPTIONAL) {
        place where = place_of_file(collector->file->input.name);
        where.column = field->node->path;
        collect_warning(collector, WARN_OPTIONAL_KEY, &collector->file->metadata->schema.leaves[field->first_leaf],
                        ERROR_AT(where, WRITER_ODDITY, "The map's key is optional, which some readers refuse"));
    }
    for (int32_t i = 0; i < field->child_count; i++)
        check_map_keys(collector, &field->children[i]);
}

static void check_legacy_types(finding_collector *collector) {
    const schema *columns = &collector->file->metadata->schema;
    for (const leaf *column = columns->leaves; column < columns->leaves + columns->leaf_count; column++) {
        creak_error *warning = type_conflict_warning(column->node, collector->file->input.name);
        if (!warning)
            warning =
                error_with_writer_bug(repetition_warning(column->node, collector->file->input.name),
                                      file_writer_bug(collector->file->metadata->stored.created_by, BUG_NO_REPETITION));
        if (warning)
            collect_warning(collector, WARN_LEGACY_TYPE, column, warning);
    }
}

static void count_geospatial_bounds(finding_collector *collector) {
    const creak_metadata *metadata = collector->file->metadata;
    for (int32_t i = 0; i < metadata->schema.leaf_count; i++) {
        int32_t kind = metadata->schema.leaves[i].node->annotation.kind;
        for (int64_t group = 0;
             (kind == LOGICAL_GEOMETRY || kind == LOGICAL_GEOGRAPHY) && group < metadata->group_count; group++) {
            chunk parsed;
            creak_error *error = group_check(collector->file, group); /* the read reports both */
            if (!error && !(error = chunk_parse(collector->file, group, i, &parsed)))
                collect_count(collector, CREAK_COUNT_GEO_BOUNDS_UNCHECKED,
                              HAS(&parsed.stored.meta_data, COLUMN_GEOSPATIAL_STATISTICS));
            creak_error_free(error);
        }
    }
}

static void check_footer(finding_collector *collector, place where) {
    const creak_metadata *metadata = collector->file->metadata;
    const file_meta_data *stored = &metadata->stored;
    if (stored->num_rows != metadata->rows)
        collect_error(
            collector, NULL,
            error_with_writer_bug(ERROR_AT(where, TOTAL_ROWS_MISMATCH,
                                           "The footer's total is %" PRId64 " rows, but its row groups have %" PRId64,
                                           stored->num_rows, metadata->rows),
                                  file_writer_bug(stored->created_by, BUG_TOTAL_ROWS)));
    if (stored->column_orders.count && stored->column_orders.count != metadata->schema.leaf_count)
        collect_error(collector, NULL,
                      ERROR_AT(where, FOOTER_INVALID,
                               "The footer has %" PRId64 " column orders for %" PRId32 " columns",
                               stored->column_orders.count, metadata->schema.leaf_count));
    if (metadata->footer_spare)
        collect_warning(collector, WARN_FOOTER_SPARE, NULL,
                        ERROR_AT(place_at(where, metadata->file_size - TRAILER_SIZE - (int64_t)metadata->footer_spare),
                                 UNEXPLAINED_BYTES, "The last %zu bytes of the footer are not part of its metadata",
                                 metadata->footer_spare));
}

void footer_check(finding_collector *collector) {
    const creak_metadata *metadata = collector->file->metadata;
    place where = place_at(place_of_file(collector->file->input.name), metadata->footer_start);
    collect_error(collector, NULL, check_first_magic(&collector->file->input, metadata_magic(metadata)));
    if (collector->file->has_unchecked_signature)
        collect_warning(collector, WARN_SIGNATURE, NULL, unchecked_signature_warning(collector->file));
    check_footer(collector, where);
    check_map_keys(collector, metadata->schema.root);
    check_legacy_types(collector);
    count_geospatial_bounds(collector);
    for (where.row_group = 0; where.row_group < metadata->group_count; where.row_group++)
        check_group(collector, where);
}
