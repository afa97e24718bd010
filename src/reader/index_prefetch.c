#include "reader/index_prefetch.h"

#include "file/chunk.h"

/* Once pages are ruled out, every chunk that is read needs its offset index. */
static void add_offset_indexes(index_prefetch_job job, int64_t group, byte_ranges *out) {
    for (size_t i = 0; i < job.binding->track_count; i++) {
        chunk parsed;
        creak_error *error = chunk_parse(job.file, group, job.binding->tracks[i].leaf, &parsed);
        if (!error)
            byte_ranges_add(out, job.file, parsed.stored.offset_index_offset, parsed.stored.offset_index_length);
        creak_error_free(error);
    }
}

/* Looks at the row groups from `first` on, until `end` or a quarter of what the source wants announced. */
static void announce(index_prefetch *known, index_prefetch_job job, int64_t end, bool may_read) {
    const creak_scan *scan = job.scan;
    filter_needs needs = {.may_read = may_read};
    int64_t most_bytes = origin_read_ahead(job.file->input.origin) / 4;
    for (known->end = known->first; known->end < end && needs.ranges.bytes <= most_bytes; known->end++) {
        int64_t group = scan->row_groups.count ? scan->row_groups.items[known->end] : known->end;
        if (filter_foresee(job.filter, job.file, group, &job.binding->filter, &needs))
            add_offset_indexes(job, group, &needs.ranges);
    }
    byte_ranges_announce(&needs.ranges, job.file);
    byte_ranges_release(&known->announced, job.file); /* only now, so that what both lists have is kept */
    known->announced = needs.ranges;
    known->lacks_bloom_sizes = needs.lacks_bloom_sizes;
}

void index_prefetch_cover(index_prefetch *known, index_prefetch_job job, int64_t choice, int64_t most) {
    int64_t choices =
        job.scan->row_groups.count ? (int64_t)job.scan->row_groups.count : job.file->metadata->group_count;
    if (choice < known->end || choice >= choices)
        return;
    known->first = choice;
    announce(known, job, choice + MIN(most, choices - choice), false);
}

bool index_prefetch_is_ready(index_prefetch *known, index_prefetch_job job, bool may_wait) {
    if (known->lacks_bloom_sizes && (may_wait || byte_ranges_have_arrived(&known->announced, job.file)))
        announce(known, job, known->end, true);
    return may_wait || byte_ranges_have_arrived(&known->announced, job.file);
}
