#include "reader/judge/judge.h"

#include "base/zeros.h"
#include "file/page/doubt.h"

enum {
    SUSPECT_TAIL = 4 << 10, /* more than writers leave before a footer */
    EDGE_ZEROS = 8,         /* fewer may lie beside a lost sector by chance */
    LONGEST_CODED_ZEROS = 4 << 10,
};

static const chunk *chunk_of(const page_reader *pages) {
    return &pages->plan->chunk;
}

/* The damage that follows the latest page, if that puts the page in doubt. Looking past the chunk costs a read, which a
 * plain read spends only on a page that ends in zeros, or in a file whose length does not fit its footer. */
static creak_error *find_doubt(const page_reader *pages, bool spares_no_read) {
    const chunk_break *gap = page_reader_break_after(pages);
    if (gap)
        return gap->casts_doubt ? creak_error_copy(gap->error) : NULL;
    /* Without an offset index, the header check has been to the next page. After the last one there may be padding. */
    const walker *walk = &pages->walker;
    int64_t listed = pages->plan->locations.count;
    bool is_padded = page_end(&pages->page) < walk->scan.end;
    if (is_padded &&
        (listed ? walk->data_pages < listed : walk->entries != chunk_of(pages)->stored.meta_data.num_values))
        return listed ? damage_after_page(walk) : NULL;
    int64_t tail = chunk_of(pages)->file->metadata->unclaimed_tail;
    bool is_worth_a_read = spares_no_read || is_padded || tail < 0 || tail >= SUSPECT_TAIL || pages->body.ends_in_zeros;
    return is_worth_a_read ? damage_after_chunk(chunk_of(pages), page_end(&pages->page)) : NULL;
}

/* A compressor that meets zeros among bytes that it cannot compress may pass over up to 4 KiB of them. But those start
 * and end anywhere, and lost sectors start and end on a sector's edge. gzip can store anything, and has a checksum. */
static creak_error *find_zeros_in_coded(const page_reader *pages) {
    creak_bytes coded = pages->body.coded;
    if (chunk_of(pages)->stored.meta_data.codec == CODEC_GZIP)
        return NULL;
    int64_t offset = page_end(&pages->page) - (int64_t)coded.size;
    for (zero_run run = {0}; next_zeroed_sector(coded, offset, &run);) {
        int64_t start = offset + (int64_t)run.start, end = start + (int64_t)run.size;
        bool starts_on_edge = run.start == 0 || (SECTOR_SIZE - start % SECTOR_SIZE) % SECTOR_SIZE < EDGE_ZEROS;
        bool ends_on_edge = run.start + run.size == coded.size || end % SECTOR_SIZE < EDGE_ZEROS;
        if ((starts_on_edge && ends_on_edge) || run.size >= LONGEST_CODED_ZEROS)
            return ERROR_AT(page_place(chunk_of(pages), &pages->page), PAGE_ZEROED,
                            "The page has %zu zeros in a row from byte %" PRId64 ", which its codec would not write",
                            run.size, start);
    }
    return NULL;
}

static bool is_blank(const value_run *entries, size_t index) {
    creak_bytes entry = run_value(entries, index);
    return entries->width ? is_all_zeros(entry) : entry.size == 0;
}

/* Writers repeat an entry now and then, but not for the length of a sector. */
static creak_error *find_zeros_in_dictionary(const page_reader *pages) {
    const value_block *stored = &pages->loaded.dictionary->stored;
    value_run entries = {stored, (size_t)chunk_of(pages)->leaf->width, NULL, stored->count};
    size_t least = MAX(SECTOR_SIZE / (entries.width ? entries.width : sizeof(uint32_t)), 3) - 1;
    for (size_t at = least - 1; at < entries.count; at += least) {
        size_t start = at, end = at;
        while (end < entries.count && is_blank(&entries, end))
            end++;
        while (end > at && start > 0 && is_blank(&entries, start - 1))
            start--;
        if (end - start >= least)
            return ERROR_AT(page_place(chunk_of(pages), &pages->page), PAGE_ZEROED,
                            "The dictionary's entries %zu to %zu are nothing but zeros", start, end - 1);
    }
    return NULL;
}

/* Zeros are ordinary among values that are not compressed, unless the bounds exclude 0. */
static creak_error *find_zeros_in_values(const page_reader *pages, const checked_part *whole) {
    static const uint8_t zeros[SECTOR_SIZE / 2];
    const page *latest = &pages->page;
    creak_bytes zero = {zeros, (size_t)whole->column->width};
    if (latest->encoding != ENCODING_PLAIN || zero.size == 0 || zero.size > sizeof zeros ||
        whole->column->physical == PHYSICAL_BOOLEAN)
        return NULL;
    creak_bytes values = {pages->body.values.data, (size_t)pages->counts.values * zero.size};
    int64_t offset = page_end(latest) - (int64_t)pages->body.values.size;
    zero_run run = {0};
    if (values.size < SECTOR_SIZE || values.size > pages->body.values.size ||
        !chunk_bounds_exclude(whole, zero, zero) || !next_zeroed_sector(values, offset, &run) ||
        chunk_writer_bug(whole->chunk, BUG_CHUNK_BOUNDS | BUG_CHUNK_BOUNDS_BESIDE_NAN))
        return NULL;
    return ERROR_AT(page_place(whole->chunk, latest), PAGE_ZEROED,
                    "The page has %zu zeros in a row from byte %" PRId64 ", and the chunk's bounds exclude 0", run.size,
                    offset + (int64_t)run.start);
}

static creak_error *find_zeros(const page_reader *pages, const checked_part *whole) {
    if (pages->loader.options->trusts_values)
        return NULL;
    creak_error *error = pages->body.coded.size       ? find_zeros_in_coded(pages)
                         : page_is_data(&pages->page) ? find_zeros_in_values(pages, whole)
                                                      : find_zeros_in_dictionary(pages);
    return error ? error_with_hint(error, "trust-values", "reads the page all the same") : NULL;
}

static creak_error *decode_values(page_reader *pages, const value_sink *sink) {
    fault problem;
    if (!page_values_discard(&pages->loaded, (size_t)pages->counts.values, sink, &problem))
        return page_reader_fail(pages, &problem);
    values_finish(&pages->loaded.decoder);
    pages->counts.oddities |= pages->loaded.decoder.oddities;
    return NULL;
}

/* A page whose rows will not be delivered is still decoded, since a fault of its own says more. */
creak_error *judge_bytes(page_reader *pages, const checked_part *whole, const value_sink *sink) {
    creak_error *doubt = NULL, *zeros = NULL, *own = NULL;
    if (!page_is_verified(pages) && !(doubt = find_doubt(pages, sink != NULL)))
        zeros = find_zeros(pages, whole);
    if (zeros)
        return page_reader_reject(pages, zeros, false);
    if (page_is_data(&pages->page) && (sink || doubt || !pages->is_open))
        own = decode_values(pages, sink);
    if (own || !doubt) {
        creak_error_free(doubt);
        return own;
    }
    return page_reader_reject(pages, doubt, !creak_error_is(doubt, CREAK_IO));
}

void judge_count(const page_reader *pages, summary *found) {
    found->entries = pages->page.entries;
    found->slots = pages->counts.slots;
    found->values = pages->counts.values;
    found->rows = pages->counts.rows;
}

creak_error *error_against_values(creak_error *error, bool is_verified) {
    error = error_with_more(error, is_verified ? "; the page seems to lie in another's place, which its CRC cannot show"
                                               : "; with no CRC to tell which is right, the values may be damaged");
    /* The advice for a false claim is to ignore it. */
    error =
        error_with_cause(error, NULL, "The values may be damaged. Compare the file with another copy, or restore it.");
    return error_with_hint(error, "trust-values", "keeps the rows");
}

static creak_error *check_nulls(page_judge *judge, page_reader *pages) {
    summary counted = {0};
    judge_count(pages, &counted);
    summary_merge(&judge->counted, &counted);
    judge->lacks_crc |= !page_is_verified(pages);
    objection found = {0};
    if (!page_is_verified(pages)) {
        checked_part checked = claims_of_page(&judge->whole, &pages->page, &counted);
        found = claims_check_header_nulls(&checked, &pages->page);
    }
    const column_meta_data *meta = &chunk_of(pages)->stored.meta_data;
    if (judge->lacks_crc && judge->counted.entries == meta->num_values) {
        found = graver_objection(found, claims_check_nulls(&judge->whole, &meta->statistics));
        found = graver_objection(found, claims_check_histogram(&judge->whole));
    }
    if (found.blame != BLAMES_NOTHING)
        return page_reader_reject(pages, error_against_values(found.error, false), false);
    creak_error_free(found.error);
    return NULL;
}

static creak_error *check_v2_rows(const page_reader *pages) {
    int32_t claimed = pages->page.header.data_page_header_v2.num_rows;
    if (pages->page.header.type != PAGE_DATA_V2 || claimed == pages->counts.rows)
        return NULL;
    creak_error *warning =
        ERROR_AT(page_place(chunk_of(pages), &pages->page), WRITER_ODDITY,
                 "The version 2 page header gives %" PRId32 " rows, and the levels, which are trusted, have %" PRId64,
                 claimed, pages->counts.rows);
    return error_with_writer_bug(warning, chunk_writer_bug(chunk_of(pages), BUG_V2_NUM_ROWS | BUG_ROW_SPANS_PAGES));
}

creak_error *judge_next_page(page_judge *judge, page_reader *pages, int64_t first_wanted_row) {
    if (!judge->whole.chunk)
        judge->whole = claims_of_chunk(chunk_of(pages), &judge->counted);
    creak_error *error;
    do {
        if (!(error = page_reader_next(pages, first_wanted_row)) && pages->has_page)
            error = judge_bytes(pages, &judge->whole, NULL);
    } while (!error && !pages->is_open && !pages->at_end);
    if (!pages->is_open)
        return error;
    if (!judge->warning)
        judge->warning = check_v2_rows(pages);
    return pages->loader.options->trusts_values ? NULL : check_nulls(judge, pages);
}
