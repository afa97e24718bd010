#include "verify/footer_checks.h"

#include "base/zeros.h"
#include "format/statistics/bounds.h"
#include "format/thrift/thrift.h"
#include "io/fetch.h"

#include <stdlib.h>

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
