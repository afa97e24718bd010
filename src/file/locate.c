#include "file/locate.h"

#include "format/crypto/module.h"
#include "format/thrift/skim.h"

#include <stdlib.h>

enum {
    LEAST_CHUNK_SIZE = 16 /* of a real ColumnChunk; only a guess at how many are to come depends on it */
};

typedef struct locator {
    const creak_metadata *metadata;
    const options *limits;
    LIST(group_entry) groups;
    LIST(chunk_entry) chunks;
    int64_t groups_declared, placed_count;
    int64_t chunks_end;  /* the greatest so far */
    bool disordered;     /* some chunk starts before `chunks_end` */
    bool has_stray_part; /* a chunk, index or Bloom filter lies outside the data */
    data_reach reach;
    chunk_skimmer skimmer;
    fault refusal; /* has a reason if the pass stopped for something other than the footer's syntax */
} locator;

chunk_fit chunk_fit_of(int64_t dictionary_offset, int64_t data_offset, int64_t size, int64_t footer_start) {
    int64_t start = chunk_start(dictionary_offset, data_offset);
    if (!range_within(start, size, MAGIC_SIZE, footer_start) || data_offset < 0)
        return CHUNK_OUTSIDE_DATA;
    /* A chunk that has only a dictionary may put its data offset at its end. */
    return dictionary_offset >= start + size || data_offset > start + size ? CHUNK_DICTIONARY_OUTSIDE : CHUNK_FITS;
}

static inline void reach_to(locator *pass, int64_t offset, int64_t length) {
    if (offset != 0 && range_within(offset, length, MAGIC_SIZE, pass->metadata->footer_start))
        pass->reach.end = MAX(pass->reach.end, offset + length);
    else
        pass->has_stray_part |= offset != 0;
}

static void place_chunk(locator *pass, const int64_t said[OUTLINE_NUMBERS], chunk_entry *entry) {
    reach_to(pass, said[OUTLINE_OFFSET_INDEX_OFFSET], said[OUTLINE_OFFSET_INDEX_LENGTH]);
    reach_to(pass, said[OUTLINE_COLUMN_INDEX_OFFSET], said[OUTLINE_COLUMN_INDEX_LENGTH]);
    reach_to(pass, said[OUTLINE_BLOOM_FILTER_OFFSET], said[OUTLINE_BLOOM_FILTER_LENGTH]);
    if (said[OUTLINE_BLOOM_FILTER_LENGTH] == 0)
        pass->reach.open_bloom = MAX(pass->reach.open_bloom, said[OUTLINE_BLOOM_FILTER_OFFSET]);
    int64_t start = chunk_start(said[OUTLINE_DICTIONARY_PAGE_OFFSET], said[OUTLINE_DATA_PAGE_OFFSET]);
    int64_t size = said[OUTLINE_TOTAL_COMPRESSED_SIZE];
    if (chunk_is_void(start, size, said[OUTLINE_NUM_VALUES]))
        return;
    if (chunk_fit_of(said[OUTLINE_DICTIONARY_PAGE_OFFSET], said[OUTLINE_DATA_PAGE_OFFSET], size,
                     pass->metadata->footer_start)) {
        pass->has_stray_part = true;
        return;
    }
    entry->start = start;
    entry->size = size;
    pass->placed_count += size > 0;
    pass->disordered |= start < pass->chunks_end;
    pass->chunks_end = MAX(pass->chunks_end, start + size);
    pass->reach.last_chunk = MAX(pass->reach.last_chunk, start);
}

static bool within_memory(locator *pass, size_t more_groups, size_t more_chunks) {
    int64_t bytes = (int64_t)((pass->groups.count + more_groups) * sizeof(group_entry) +
                              (pass->chunks.count + more_chunks) * sizeof(chunk_entry));
    return bytes <= pass->limits->max_memory_bytes ||
           FAIL_LIMIT(&pass->refusal, "The memory needed to list the footer's chunks", bytes,
                      pass->limits->max_memory_bytes, CREAK_MAX_MEMORY_BYTES);
}

static bool visit_chunks(void *self, cursor *in, int64_t count, thrift_fault *problem) {
    locator *pass = self;
    if (!within_memory(pass, 0, (size_t)count))
        return false;
    size_t expected = MIN((size_t)count * (size_t)pass->groups_declared, cursor_left(in) / LEAST_CHUNK_SIZE);
    if (pass->groups.count == 0 && !LIST_RESERVE(&pass->chunks, expected))
        return FAIL_NO_MEMORY(&pass->refusal);
    for (int64_t i = 0; i < count; i++) {
        if (pass->chunks.count == pass->chunks.capacity && !LIST_RESERVE(&pass->chunks, pass->chunks.count + 1))
            return FAIL_NO_MEMORY(&pass->refusal);
        chunk_entry *entry = &pass->chunks.items[pass->chunks.count];
        *entry = (chunk_entry){.footer_offset = (uint32_t)(in->at - pass->metadata->footer.data)};
        chunk_outline outline;
        if (!skim_column_chunk(&pass->skimmer, in, &outline, problem))
            return false;
        if (!outline.is_external)
            place_chunk(pass, outline.numbers, entry);
        pass->chunks.count++;
    }
    return true;
}

static bool visit_groups(void *self, cursor *in, int64_t count, thrift_fault *problem) {
    locator *pass = self;
    pass->groups_declared = count;
    thrift_visitor visitor = {offsetof(row_group, columns), visit_chunks, pass};
    for (int64_t i = 0; i < count; i++) {
        group_entry entry = {0};
        if (!thrift_parse_visiting(&layout_row_group, in, &entry.stored, &visitor, problem) ||
            !within_memory(pass, 1, 0))
            return false;
        if (!LIST_PUSH(&pass->groups, entry))
            return FAIL_NO_MEMORY(&pass->refusal);
    }
    return true;
}

static int compare_starts(const void *a, const void *b) {
    const chunk_entry *left = *(chunk_entry *const *)a, *right = *(chunk_entry *const *)b;
    if (left->start != right->start)
        return left->start < right->start ? -1 : 1;
    return left < right ? -1 : left > right;
}

/* Both chunks of a pair are marked, as nothing says which of them is wrong. False without memory. */
static bool sort_and_mark_overlaps(creak_metadata *metadata) {
    chunk_entry **sorted = malloc((size_t)metadata->chunk_count * sizeof *sorted), *farthest = NULL;
    if (!sorted)
        return false;
    size_t count = 0;
    for (int64_t i = 0; i < metadata->chunk_count; i++)
        if (metadata->chunks[i].size > 0)
            sorted[count++] = &metadata->chunks[i];
    qsort(sorted, count, sizeof *sorted, compare_starts);
    for (size_t i = 0; i < count; i++) {
        chunk_entry *entry = sorted[i];
        int64_t end = farthest ? farthest->start + farthest->size : 0;
        if (farthest && entry->start < end) {
            entry->overlaps = (uint32_t)(farthest - metadata->chunks + 1) & INT32_MAX;
            if (!farthest->overlaps)
                farthest->overlaps = (uint32_t)(entry - metadata->chunks + 1) & INT32_MAX;
        }
        if (entry->start + entry->size > end)
            farthest = entry;
    }
    metadata->by_start = sorted;
    metadata->memory += (size_t)metadata->chunk_count * sizeof *sorted;
    return true;
}

static creak_error *count_rows(creak_metadata *metadata, place where) {
    int64_t first_chunk = 0;
    for (where.row_group = 0; where.row_group < metadata->group_count; where.row_group++) {
        group_entry *group = &metadata->groups[where.row_group];
        group->first_row = metadata->rows;
        group->chunks = metadata->chunks ? metadata->chunks + first_chunk : NULL;
        first_chunk += group->stored.columns.count;
        if (group->stored.num_rows < 0 || !checked_add(group->first_row, group->stored.num_rows, &metadata->rows))
            return ERROR_AT(where, FOOTER_INVALID,
                            "The footer gives the row group %" PRId64 " rows, where 0 to %" PRId64 " are possible",
                            group->stored.num_rows, INT64_MAX - group->first_row);
    }
    return NULL;
}

/* A wrong total and spare bytes each occur in sound files. Together they mean that the list of row groups ended early,
 * which would lose rows unnoticed. */
static creak_error *check_nothing_cut(const creak_metadata *metadata, place where) {
    size_t spare = metadata->footer_spare;
    if (spare == 0 || metadata->rows == metadata->stored.num_rows)
        return NULL;
    return ERROR_AT(where, FOOTER_INVALID,
                    "The footer is corrupt: it ends %zu bytes before its length says, and its row groups hold %" PRId64
                    " of its %" PRId64 " rows",
                    spare, metadata->rows, metadata->stored.num_rows);
}

creak_error *locate_chunks(creak_metadata *metadata, const char *file, const options *limits) {
    locator pass = {.metadata = metadata, .limits = limits, .reach.end = MAGIC_SIZE};
    thrift_visitor visitor = {offsetof(file_meta_data, row_groups), visit_groups, &pass};
    cursor in = cursor_over(metadata->footer);
    thrift_fault problem;
    bool parsed = thrift_parse_visiting(&layout_file_meta_data, &in, &metadata->stored, &visitor, &problem);
    metadata->groups = pass.groups.items;
    metadata->group_count = (int64_t)pass.groups.count;
    metadata->chunks = pass.chunks.items;
    metadata->chunk_count = (int64_t)pass.chunks.count;
    metadata->memory += pass.groups.capacity * sizeof(group_entry) + pass.chunks.capacity * sizeof(chunk_entry);
    bool is_signed = cursor_left(&in) == SIGNATURE_SIZE && HAS(&metadata->stored, FOOTER_ENCRYPTION_ALGORITHM);
    metadata->footer_spare = is_signed ? 0 : cursor_left(&in);
    metadata->reach = pass.reach;
    metadata->reach.end = MAX(pass.reach.end, pass.chunks_end);

    place where = place_at(place_of_file(file), metadata->footer_start + (in.at - metadata->footer.data));
    if (pass.refusal.reason)
        return error_from_fault(place_of_file(file), &pass.refusal);
    if (!parsed)
        return ERROR_AT(where, FOOTER_INVALID, "The footer does not parse at byte %td of its %zu: %s",
                        in.at - metadata->footer.data, metadata->footer.size, problem.text);
    metadata->placed_count = pass.placed_count;
    metadata->unclaimed_tail = pass.has_stray_part ? CREAK_UNKNOWN : metadata->footer_start - metadata->reach.end;
    if ((pass.disordered || pass.placed_count < metadata->chunk_count) && !sort_and_mark_overlaps(metadata))
        return error_no_memory(file);
    creak_error *error = count_rows(metadata, place_at(where, metadata->footer_start));
    return error ? error : check_nothing_cut(metadata, where);
}
