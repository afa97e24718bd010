#include "repair/flips.h"

#include "base/zeros.h"
#include "format/encoding/kernels.h"
#include "io/fetch.h"

#include <stdlib.h>

enum { CRC_WITHIN = 32 }; /* the CRC is a header's fourth field, and so lies in this many of its first bytes */

/* The index of the first flip at or after an offset. */
static size_t flip_from(const flip_list *flips, int64_t offset) {
    size_t low = 0;
    for (size_t high = flips->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (flips->items[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void flip_back(void *self, int64_t offset, uint8_t *bytes, size_t size) {
    const flip_list *flips = self;
    for (size_t i = flip_from(flips, offset); i < flips->count && flips->items[i].offset - offset < (int64_t)size; i++)
        bytes[flips->items[i].offset - offset] ^= flips->items[i].mask;
}

void flips_attach(repair_job *job) {
    job->file->input.patch = (read_patch){flip_back, &job->flips};
}

void flips_clear(flip_list *flips) {
    for (size_t i = 0; i < flips->count; i++)
        creak_error_free(flips->items[i].mismatch);
    free(flips->items);
    *flips = (flip_list){0};
}

static uint32_t zigzag_encode(uint32_t value) {
    return value << 1 ^ (0 - (value >> 31));
}

/* Finds the bit, if one bit of the varint in the header is all that differs from the payload's CRC. */
static creak_error *locate_in_header(const chunk *in, const page *bad, creak_bytes payload, flip *out) {
    uint32_t stored = zigzag_encode((uint32_t)bad->header.crc);
    uint32_t difference = stored ^ zigzag_encode(kernels_best()->checksum(payload));
    if (__builtin_popcount(difference) != 1)
        return NULL;
    uint8_t header[CRC_WITHIN];
    size_t size = MIN((size_t)bad->header_size, sizeof header);
    creak_error *error = fetch_part(&in->file->input, PART_PAGE_HEADER, page_place(in, bad), bad->offset, header, size);
    unsigned bit = (unsigned)__builtin_ctz(difference);
    for (size_t at = 1; at < size && !error && !out->mask; at++) {
        cursor rest = cursor_over((creak_bytes){header + at, size - at});
        uint64_t number;
        if (cursor_varint(&rest, &number) && number == stored && header + at + bit / 7 < rest.at)
            *out = (flip){NULL, bad->offset + (int64_t)(at + bit / 7), (uint8_t)(1U << bit % 7)};
    }
    return error;
}

/* By chance, a lost sector can leave the same CRC as one flip does. No compressor writes a sector of zeros. */
static bool has_lost_sector(const chunk *in, const page *bad, creak_bytes payload) {
    const data_page_header_v2 *details = &bad->header.data_page_header_v2;
    bool is_compressed =
        in->stored.meta_data.codec != CODEC_UNCOMPRESSED && (!HAS(details, V2_IS_COMPRESSED) || details->is_compressed);
    return is_compressed && longest_zero_run(payload).size >= SECTOR_SIZE;
}

/* Leaves `out->mask` 0 if no one bit explains the mismatch. */
static creak_error *locate(const examined_chunk *found, const creak_error *mismatch, flip *out) {
    walker walk;
    page bad;
    region payload = {0};
    examined_page named = {.offset = creak_error_offset(mismatch), .number = MAX(creak_error_page(mismatch), 0)};
    creak_error *error = examined_chunk_walk(found, NULL, &walk, &bad);
    if (!error && !(error = found_page_read(&named, &walk, &bad)))
        error = walker_payload(&walk, &bad, 0, &payload);
    int32_t bit;
    if (!error && !creak_error_flipped(mismatch, &out->offset, &bit))
        error = locate_in_header(&found->chunk, &bad, region_bytes(payload), out);
    else if (!error && !has_lost_sector(&found->chunk, &bad, region_bytes(payload)))
        out->mask = (uint8_t)(1U << bit);
    walker_clear(&walk);
    return error_only_io(error);
}

static bool was_tried(const flip_list *flips, const creak_error *mismatch) {
    size_t next = flip_from(flips, creak_error_offset(mismatch));
    return next < flips->count && creak_error_offset(flips->items[next].mismatch) == creak_error_offset(mismatch);
}

static int compare_flips(const void *a, const void *b) {
    return COMPARE(((const flip *)a)->offset, ((const flip *)b)->offset);
}

static creak_error *add_flips(examination *exam) {
    flip_list *flips = &exam->job->flips, fresh = {0};
    creak_error *error = NULL;
    for (size_t i = 0; i < exam->report->errors.count && !error; i++) {
        creak_error *mismatch = exam->report->errors.items[i];
        const examined_chunk *found = examined_chunk_of(exam, mismatch);
        flip located = {0};
        if (found && creak_error_reason(mismatch) == CREAK_REASON_CRC_MISMATCH && !was_tried(flips, mismatch))
            error = locate(found, mismatch, &located);
        located.mismatch = mismatch;
        if (!error && located.mask && !LIST_PUSH(&fresh, located))
            error = job_no_memory(exam->job);
    }
    if (!error && fresh.count) {
        background_finish(&exam->job->copying);
        error = LIST_RESERVE(flips, flips->count + fresh.count) ? NULL : job_no_memory(exam->job);
        for (flip *each = fresh.items; !error && each < fresh.items + fresh.count; each++)
            flips->items[flips->count++] = (flip){creak_error_copy(each->mismatch), each->offset, each->mask};
        if (!error)
            qsort(flips->items, flips->count, sizeof(flip), compare_flips);
    }
    free(fresh.items);
    return error;
}

static int compare_with_page(const void *offset, const void *listed) {
    return COMPARE(*(const int64_t *)offset, ((const examined_page *)listed)->offset);
}

static bool has_mended(const examination *exam, const flip *tried) {
    const examined_chunk *found = examined_chunk_of(exam, tried->mismatch);
    if (!found || creak_error_page(tried->mismatch) != CREAK_DICTIONARY_PAGE) {
        int64_t offset = creak_error_offset(tried->mismatch);
        const examined_page *mended =
            found && found->pages.count
                ? bsearch(&offset, found->pages.items, found->pages.count, sizeof *mended, compare_with_page)
                : NULL;
        return mended && !mended->is_contradicted;
    }
    for (size_t i = 0; i < found->pages.count; i++)
        if (found->pages.items[i].is_contradicted && found->pages.items[i].is_indexed)
            return false;
    return found->has_dictionary;
}

/* Gives whether there was any. */
static bool undo_wrong_flips(examination *exam) {
    flip_list *flips = &exam->job->flips;
    bool is_any_wrong = false;
    for (size_t i = 0; i < flips->count; i++) {
        flip *each = &flips->items[i];
        if (each->mask && !has_mended(exam, each)) {
            each->mask = 0;
            is_any_wrong = true;
        }
    }
    return is_any_wrong;
}

/* A page is tried once and undone once at most, so the loop ends. */
creak_error *examine_with_flips(examination *exam, error_list *mended) {
    flip_list *flips = &exam->job->flips;
    if (flips->count) {
        background_finish(&exam->job->copying);
        flips_clear(flips);
    }
    for (bool has_changed = true; has_changed;) {
        size_t tried_before = flips->count;
        creak_error *error = examine(exam);
        if (error || (error = add_flips(exam)))
            return error;
        has_changed = flips->count > tried_before || undo_wrong_flips(exam);
    }
    error_list *left = &exam->report->errors;
    for (size_t i = 0; i < left->count; i++)
        if (creak_error_flipped(left->items[i], NULL, NULL))
            left->items[i] = error_with_more(left->items[i], ", but flipping it back leaves signs of other damage");
    for (size_t i = 0; i < flips->count; i++) {
        const flip *each = &flips->items[i];
        if (!each->mask)
            continue;
        if (!LIST_RESERVE(mended, mended->count + 1))
            return job_no_memory(exam->job);
        mended->items[mended->count++] = error_with_lost_rows(creak_error_copy(each->mismatch), 0, CREAK_UNKNOWN);
    }
    return NULL;
}
