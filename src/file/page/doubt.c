#include "file/page/doubt.h"

enum { SAMPLE_SIZE = 9 }; /* the page's last byte, and what follows */

static bool header_starts_intact(const uint8_t *start) {
    unsigned wrong_bits = (start[0] ^ 0x15U) << 16 | (start[1] & ~6U) << 8 | (start[2] ^ 0x15U);
    return (wrong_bits & (wrong_bits - 1)) == 0;
}

creak_error *damage_may_start_earlier(const creak_file *file, place where, int64_t offset, bool *out) {
    uint8_t sample[SAMPLE_SIZE];
    *out = false;
    if (file->input.size - offset < SAMPLE_SIZE - 1)
        return NULL; /* a trailer follows any page, unless the file was cut here and its footer rebuilt */
    if (file_missing_bytes(file, offset, offset + 1))
        return NULL; /* what is missing includes the page that it may have cut */
    creak_error *error = fetch_part(&file->input, PART_UNIDENTIFIED, where, offset - 1, sample, sizeof sample);
    if (error)
        return error;
    bool zeros_start_here = sample[0] != 0 && load_u64(sample + 1) == 0;
    /* Where bytes were dropped, the middle of a header may lie here, and look just like its start. */
    *out = file->metadata->unclaimed_tail == CREAK_UNKNOWN || !(zeros_start_here || header_starts_intact(sample + 1));
    return NULL;
}

static creak_error *is_recognised(const creak_file *file, int64_t offset, bool *out) {
    budget memory = {.limit = file->limits.max_memory_bytes};
    scanner scan;
    scanned_item item;
    scanner_start(&scan, &file->input, offset, file->metadata->footer_start, NULL, &memory);
    scan.headers_only = true;
    creak_error *error = scanner_identify(&scan, &item);
    scanner_clear(&scan);
    *out = item.kind != ITEM_GAP;
    return error;
}

/* The first thing that the footer puts at or after some offset. */
typedef struct neighbour {
    int64_t offset;
    chunk owner;
    const char *name; /* NULL for the chunk's own pages */
    int32_t reason;
} neighbour;

static bool parse_sound_chunk(const creak_file *file, int64_t group, int64_t column, chunk *out) {
    creak_error *error = group_check(file, group);
    if (!error && !(error = chunk_parse(file, group, (int32_t)column, out)))
        error = chunk_check(out);
    bool is_sound = !error;
    creak_error_free(error);
    return is_sound;
}

static void find_side_data(const creak_file *file, int64_t group, int64_t from, neighbour *nearest) {
    for (int32_t column = 0; column < file->metadata->schema.leaf_count; column++) {
        chunk owner;
        if (!parse_sound_chunk(file, group, column, &owner))
            continue;
        const neighbour parts[] = {
            {owner.stored.column_index_offset, owner, "column index", CREAK_REASON_PAGE_INDEX_INVALID},
            {owner.stored.offset_index_offset, owner, "offset index", CREAK_REASON_PAGE_INDEX_INVALID},
            {owner.stored.meta_data.bloom_filter_offset, owner, "Bloom filter", CREAK_REASON_BLOOM_FILTER_INVALID},
        };
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            if (parts[i].offset >= from && parts[i].offset < nearest->offset)
                *nearest = parts[i];
    }
}

/* Indexes and Bloom filters follow either their own row group or the last one, and then the first row group's lead. */
static bool find_neighbour(const chunk *ended, int64_t end, neighbour *out) {
    const creak_metadata *metadata = ended->file->metadata;
    const chunk_entry *next = chunk_starting_from(metadata, end);
    int64_t group = next ? group_of_entry(metadata, next) : CREAK_UNKNOWN;
    *out = (neighbour){.offset = next ? next->start : metadata->footer_start};
    if (out->offset > end && group != ended->row_group) {
        find_side_data(ended->file, ended->row_group, end, out);
        if (ended->row_group > 0)
            find_side_data(ended->file, 0, end, out);
    }
    return out->name ||
           (next && parse_sound_chunk(ended->file, group, next - metadata->groups[group].chunks, &out->owner));
}

static creak_error *check_header(const chunk *owner, int64_t offset, int64_t number) {
    walker walk;
    page found;
    bool done;
    walker_start(&walk, owner, NULL);
    walker_seek(&walk, offset, number, number ? CREAK_UNKNOWN : 0);
    walk.scan.headers_only = true;
    creak_error *error = walker_next(&walk, &found, &done);
    walker_clear(&walk);
    return creak_error_reason(error) == CREAK_REASON_PAGE_HEADER_INVALID ? error : error_only_io(error);
}

creak_error *damage_after_page(const walker *walk) {
    int64_t end = walk->scan.offset;
    creak_bytes next = scanner_held(&walk->scan, end);
    if (next.size >= HEADER_START_SIZE && header_starts_intact(next.data))
        return NULL;
    bool may_reach_back;
    creak_error *error = damage_may_start_earlier(walk->chunk->file, chunk_place(walk->chunk), end, &may_reach_back);
    return may_reach_back ? check_header(walk->chunk, end, walk->data_pages) : error;
}

static creak_error *check_neighbour(const neighbour *next) {
    if (next->name) {
        bool is_there;
        creak_error *error = is_recognised(next->owner.file, next->offset, &is_there);
        return error || is_there ? error
                                 : error_at(place_at(chunk_place(&next->owner), next->offset), next->reason,
                                            "The %s at byte %" PRId64 " does not parse", next->name, next->offset);
    }
    return check_header(&next->owner, next->owner.start, 0);
}

/* Writers also leave padding between chunks, so strange bytes count only if the next known part is damaged too. */
creak_error *damage_after_chunk(const chunk *ended, int64_t end) {
    bool is_harmless, may_reach_back = false;
    creak_error *error = is_recognised(ended->file, end, &is_harmless);
    if (!error && !is_harmless)
        error = damage_may_start_earlier(ended->file, chunk_place(ended), end, &may_reach_back);
    neighbour next;
    return may_reach_back && find_neighbour(ended, end, &next) ? check_neighbour(&next) : error;
}
