#include "verify/footer_checks.h"

#include "base/zeros.h"
#include "file/encryption.h"
#include "file/writer.h"
#include "format/schema/annotation.h"
#include "format/statistics/bounds.h"
#include "format/thrift/thrift.h"
#include "io/fetch.h"

#include <stdlib.h>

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

enum { GAP_SAMPLE = 1 << 20 };

static int compare_extents(const void *a, const void *b) {
    const extent *left = a, *right = b;
    if (left->start != right->start)
        return COMPARE(left->start, right->start);
    if (left->group != right->group)
        return COMPARE(left->group, right->group);
    return left->leaf != right->leaf ? COMPARE(left->leaf, right->leaf) : strcmp(left->name, right->name);
}

/* Older writers put a copy of a chunk's metadata, in either form, after its pages. */
static bool is_metadata_copy(creak_bytes bytes) {
    column_chunk copy;
    thrift_fault problem;
    cursor in = cursor_over(bytes);
    while (cursor_left(&in)) {
        cursor start = in;
        if (thrift_parse(&layout_column_meta_data, &in, &copy.meta_data, &problem))
            continue;
        in = start;
        if (!thrift_parse(&layout_column_chunk, &in, &copy, &problem) || !HAS(&copy, CHUNK_META_DATA))
            return false;
    }
    return true;
}

static void judge_gap(finding_collector *collector, int64_t start, int64_t end) {
    const input *in = &collector->file->input;
    place where = place_at(place_of_file(in->name), start);
    size_t size = (size_t)MIN(end - start, GAP_SAMPLE);
    uint8_t *bytes = malloc(size);
    creak_error *error =
        bytes ? fetch_part(in, PART_UNIDENTIFIED, where, start, bytes, size) : error_no_memory(in->name);
    creak_bytes sample = {bytes, size};
    bool is_all = (int64_t)size == end - start;
    if (error)
        collect_error(collector, NULL, error);
    else if (!is_all || !is_metadata_copy(sample))
        collect_gap(collector,
                    ERROR_AT(where, UNEXPLAINED_BYTES,
                             "The %" PRId64 " bytes at offset %" PRId64 " are not referred to by any metadata%s",
                             end - start, start,
                             is_all && longest_zero_run(sample).size == size ? ", and are zeros" : ""));
    free(bytes);
}

static void report_overlap(finding_collector *collector, const extent *part, const extent *other) {
    const leaf *leaves = collector->file->metadata->schema.leaves;
    place where = {collector->file->input.name,
                   part->group,
                   leaves[part->leaf].node->path,
                   CREAK_UNKNOWN,
                   part->start,
                   part->leaf};
    collect_error(collector, &leaves[part->leaf],
                  ERROR_AT(where, CHUNK_OVERLAP,
                           "The %s, of %" PRId64 " bytes at offset %" PRId64 ", overlaps the %s of row group %" PRId64
                           ", column '%s', of %" PRId64 " bytes at offset %" PRId64,
                           part->name, part->end - part->start, part->start, other->name, other->group,
                           leaves[other->leaf].node->path, other->end - other->start, other->start));
}

void byte_map_check(finding_collector *collector) {
    const creak_metadata *metadata = collector->file->metadata;
    if (collector->extents.count > 1)
        qsort(collector->extents.items, collector->extents.count, sizeof(extent), compare_extents);
    /* A gap may be the place of something whose metadata is at fault or lost. */
    bool gaps_tell = collector->chunks_mapped == metadata->chunk_count && !metadata_is_rebuilt(metadata);
    const extent *farthest = NULL, *blamed = NULL;
    int64_t end = MAGIC_SIZE;
    for (size_t i = 0; i < collector->extents.count; i++) {
        const extent *part = &collector->extents.items[i];
        if (part->start > end && gaps_tell)
            judge_gap(collector, end, part->start);
        if (farthest && part->start < end && farthest != blamed) {
            report_overlap(collector, part, farthest);
            blamed = farthest;
        }
        if (part->end > end) {
            farthest = part;
            end = part->end;
        }
    }
    if (end < metadata->footer_start && gaps_tell)
        judge_gap(collector, end, metadata->footer_start);
}
