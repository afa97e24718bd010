#include "damage/recover/fit.h"

#include "format/codec/crc.h"
#include "format/encoding/levels.h"

#include <stdlib.h>

enum {
    MAX_KINDS = 1000, /* each page is tried as each kind */
    LEVEL_STEP = 4096,
};

static bool is_always_null(const leaf *column) {
    return column->node->annotation.kind == LOGICAL_UNKNOWN;
}

static int levels_key(const leaf *column) {
    return column->field->repetition_level << 8 | column->field->defined_level;
}

static int compare_kinds(const void *a, const void *b) {
    const leaf *left = *(const leaf *const *)a, *right = *(const leaf *const *)b;
    int order = COMPARE(levels_key(left), levels_key(right));
    order = order ? order : COMPARE(left->physical, right->physical);
    order = order ? order : COMPARE(left->width, right->width);
    return order ? order : COMPARE(is_always_null(left), is_always_null(right));
}

creak_error *column_kinds_find(const schema *columns, const char *file, column_kinds *out) {
    size_t count = (size_t)columns->leaf_count;
    *out = (column_kinds){.kind_of_leaf = malloc((count + 1) * sizeof *out->kind_of_leaf), .level_widths = 1};
    if (!out->kind_of_leaf || !LIST_RESERVE(&out->examples, count + 1))
        return error_no_memory(file);
    const leaf **sorted = out->examples.items;
    for (size_t i = 0; i < count; i++)
        sorted[i] = &columns->leaves[i];
    qsort(sorted, count, sizeof *sorted, compare_kinds);
    for (size_t i = 0; i < count; i++) {
        const leaf *column = sorted[i];
        if (i == 0 || compare_kinds(&sorted[out->examples.count - 1], &column) != 0)
            sorted[out->examples.count++] = column;
        out->kind_of_leaf[column - columns->leaves] = (int32_t)out->examples.count - 1;
        out->level_widths = MAX(out->level_widths, 1 + repetition_width(column));
    }
    if (out->examples.count <= MAX_KINDS)
        return NULL;
    return ERROR_AT(place_of_file(file), LIMIT_EXCEEDED,
                    "The schema has columns of %zu different types and nestings, and a footer is rebuilt for up to %d",
                    out->examples.count, MAX_KINDS);
}

void column_kinds_clear(column_kinds *kinds) {
    free(kinds->examples.items);
    free(kinds->kind_of_leaf);
    *kinds = (column_kinds){0};
}

void page_fitter_clear(page_fitter *fitter) {
    codec_workspace_clear(&fitter->workspace);
    values_clear(&fitter->decoder);
    buffer_release(fitter->decompressed);
    fitter->decompressed = NULL;
}

static bool stops_recovery(const fault *problem) {
    return problem->reason == CREAK_REASON_OUT_OF_MEMORY || problem->reason == CREAK_REASON_LIMIT_EXCEEDED;
}

/* Replaces `*bytes` if the codec turns them into exactly `size`. */
static bool try_codec(page_fitter *fitter, int32_t codec, size_t size, region *bytes, fault *problem) {
    creak_bytes compressed = region_bytes(*bytes);
    if (!codec_check_available(codec, problem) ||
        !codec_check_size(&fitter->workspace, codec, compressed, size, problem) ||
        !budget_raise(fitter->budget, &fitter->memory_mark, compressed.size + size, problem))
        return false;
    if (!buffer_reserve(NULL, &fitter->decompressed, 0, size))
        return FAIL_NO_MEMORY(problem);
    if (!codec_decompress(&fitter->workspace, codec, compressed, fitter->decompressed->data, size, problem))
        return false;
    *bytes = (region){fitter->decompressed->data, size, fitter->decompressed};
    return true;
}

/* Equal sizes do not show that a page is uncompressed, since a codec may gain nothing, so every codec is tried first.
 * LZ4 also reads a bare block, and comes after LZ4_RAW for that reason. Leaves `*codec` unknown if none fits. */
static bool decompress(page_fitter *fitter, size_t size, region *bytes, int32_t *codec, fault *problem) {
    int32_t latest = fitter->latest_codec == CODEC_LZ4 ? CODEC_UNCOMPRESSED : fitter->latest_codec;
    const int32_t order[] = {latest, CODEC_SNAPPY, CODEC_ZSTD, CODEC_GZIP, CODEC_LZ4_RAW, CODEC_LZ4, CODEC_BROTLI};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        if (order[i] == CODEC_UNCOMPRESSED || (i > 0 && order[i] == latest))
            continue;
        if (try_codec(fitter, order[i], size, bytes, problem)) {
            *codec = fitter->latest_codec = order[i];
            return true;
        }
        if (stops_recovery(problem))
            return false;
    }
    if (bytes->size == size)
        *codec = CODEC_UNCOMPRESSED;
    return true;
}

/* A packed run is padded, and a repeated one is not. fastparquet may add an empty packed run. */
static bool ends_here(const run_reader *runs) {
    creak_bytes rest = cursor_rest(&runs->in);
    return (runs->run.bytes || !runs->run.count) &&
           (rest.size == 0 || (rest.size == 1 && rest.data && *rest.data == 1));
}

static bool runs_fill(creak_bytes bytes, unsigned width, size_t count) {
    run_reader runs = runs_over(bytes, width);
    for (packed run; count > 0; count -= run.count)
        if (!runs_take(&runs, count, &run))
            return false;
    return ends_here(&runs);
}

typedef struct level_tally {
    size_t reaching; /* the levels that are at least the threshold */
    uint8_t first;
    bool fits;
} level_tally;

/* A repeated run costs the same at any length, so time follows the bytes and not what they claim. */
static level_tally tally_levels(level_bytes stored, uint8_t max_level, uint8_t threshold, size_t count) {
    if (max_level == 0)
        return (level_tally){threshold ? 0 : count, 0, stored.bytes.size == 0};
    const kernels *with = kernels_best();
    level_decoder levels;
    levels_start(&levels, with, stored.encoding, stored.bytes, max_level, "");
    run_reader *runs = &levels.runs;
    level_tally tally = {0};
    for (size_t done = 0, step; done < count; done += step) {
        uint8_t block[LEVEL_STEP + BUFFER_SLACK];
        fault unused;
        if (!levels.is_bit_packed && !runs->run.count && !runs_open_next(runs))
            return (level_tally){0};
        if (!levels.is_bit_packed && !runs->run.bytes && runs->run.count >= LEVEL_STEP && runs->value <= max_level) {
            step = packed_take(&runs->run, count - done).count;
            block[0] = (uint8_t)runs->value;
            tally.reaching += block[0] >= threshold ? step : 0;
        } else {
            step = MIN(count - done, LEVEL_STEP);
            if (!levels_decode(&levels, block, step, &unused))
                return (level_tally){0};
            tally.reaching += with->count_at_least(block, step, threshold);
        }
        tally.first = done ? tally.first : block[0];
    }
    tally.fits = levels.is_bit_packed || ends_here(runs);
    return tally;
}

/* What is left for the values of a page, if it has the levels of some leaf. */
typedef struct page_split {
    region values;
    size_t count;
    int32_t rows;
    bool fits, continues_row, starts_with_value;
} page_split;

static page_split split_levels(const page *found, page_body body, const creak_field *field) {
    size_t entries = (size_t)found->entries;
    fault unused;
    if (found->header.type == PAGE_DICTIONARY)
        return (page_split){body.values, entries, 0, true};
    if (found->header.type == PAGE_DATA && !body_take_levels(found, field, &body, &unused))
        return (page_split){0};
    level_tally repeated = tally_levels(body.repetition, field->repetition_level, 1, entries);
    level_tally defined =
        repeated.fits ? tally_levels(body.definition, field->defined_level, field->defined_level, entries) : repeated;
    return (page_split){body.values,  defined.reaching,    (int32_t)(entries - repeated.reaching),
                        defined.fits, repeated.first != 0, defined.first == field->defined_level};
}

static bool has_fitting_bounds(const page *found, const leaf *column) {
    const statistics *claims = page_statistics(found);
    size_t size = claims->max_value.size ? claims->max_value.size : claims->max.size;
    return column->physical >= PHYSICAL_BYTE_ARRAY || size == 0 || size == (size_t)column->width;
}

static int32_t encoding_of_values(const page *found) {
    return found->header.type == PAGE_DICTIONARY ? ENCODING_PLAIN : found->encoding;
}

/* Sets `problem->reason` only to stop recovery. */
static bool start_values(page_fitter *fitter, const page *found, const leaf *column, region bytes, size_t count,
                         fault *problem) {
    value_page values = {.encoding = encoding_of_values(found),
                         .physical = column->physical,
                         .width = (size_t)column->width,
                         .bytes = bytes,
                         .count = count,
                         .dictionary_size = INT32_MAX,
                         .max_memory = budget_room(fitter->budget, 0)};
    fault refusal;
    fitter->decoder.kernels = kernels_best();
    if (values_start(&fitter->decoder, &values, &refusal))
        return true;
    if (stops_recovery(&refusal))
        *problem = refusal;
    return false;
}

static bool values_fill(page_fitter *fitter, const page *found, const leaf *column, region bytes, size_t count,
                        fault *problem) {
    int32_t encoding = encoding_of_values(found);
    cursor in = cursor_over(region_bytes(bytes));
    bool is_boolean = column->physical == PHYSICAL_BOOLEAN;
    if (page_needs_dictionary(found)) {
        uint8_t width = 0;
        bool has_width = cursor_u8(&in, &width) && width <= MAX_INDEX_WIDTH;
        return (has_width || !count) && runs_fill(cursor_rest(&in), has_width ? width : 0, count);
    }
    uint32_t size;
    if (encoding == ENCODING_RLE && bytes.size)
        return is_boolean && cursor_u32(&in, &size) && size == cursor_left(&in) &&
               runs_fill(cursor_rest(&in), 1, count);
    /* fastparquet adds a byte to booleans that fill their last one. */
    if (encoding == ENCODING_PLAIN && is_boolean && bytes.size == count / 8 + 1)
        return count % 8 || bytes.data[count / 8] == 0;
    return start_values(fitter, found, column, bytes, count, problem) &&
           !(fitter->decoder.oddities & (ODDITY_LEFTOVER_BYTES | ODDITY_ZERO_PADDING));
}

static bool ends_in_padding(region bytes) {
    return bytes.size >= FASTPARQUET_PADDING && load_u64(bytes.data + bytes.size - FASTPARQUET_PADDING) == 0;
}

/* A read accepts zeros after the values, but here they must not let the page of another column pass: the levels of an
 * optional column take as few as four bytes, and small integers end in zeros. */
static uint8_t fit_values_before_zeros(page_fitter *fitter, const page *found, const page_split *split,
                                       const leaf *column, fault *problem) {
    enum { FEWER_THAN_LEVELS = 3, MOST_ZEROS = 64 };
    region bytes = split->values;
    bool is_plain = encoding_of_values(found) == ENCODING_PLAIN;
    bool could_be_wider = split->count && bytes.size % (4 * split->count) == 0 && column->width > 0;
    size_t most = is_plain && (!column->field->defined_level || could_be_wider) ? FEWER_THAN_LEVELS : MOST_ZEROS;
    for (size_t zeros = 0; zeros < most && bytes.size > 0 && bytes.data[--bytes.size] == 0 && !problem->reason; zeros++)
        if (values_fill(fitter, found, column, bytes, split->count, problem))
            return FITS_EXACTLY | FITS_PADDED;
    return 0;
}

static uint8_t fit_values(page_fitter *fitter, const page *found, const page_split *split, const leaf *column,
                          fault *problem) {
    region bytes = split->values;
    if (values_fill(fitter, found, column, bytes, split->count, problem))
        return FITS_EXACTLY | FITS_PADDED;
    if (!ends_in_padding(bytes))
        return 0;
    bytes.size -= FASTPARQUET_PADDING;
    return values_fill(fitter, found, column, bytes, split->count, problem) ? FITS_PADDED : 0;
}

static bool may_hold(const page *found, const page_split *split, const leaf *column) {
    return split->fits && !(is_always_null(column) && split->count) && has_fitting_bounds(found, column) &&
           (column->physical != PHYSICAL_FIXED_LEN_BYTE_ARRAY || column->width > 0);
}

typedef uint8_t values_fitter(page_fitter *fitter, const page *found, const page_split *split, const leaf *column,
                              fault *problem);

/* Gives the fits of all kinds, or-ed. */
static uint8_t fit_kinds_with(values_fitter *fit_one, page_fitter *fitter, const page *found, page_body body,
                              page_fit *out, uint8_t *fits, fault *problem) {
    const leaf *const *examples = fitter->kinds->examples.items;
    page_split split = {0};
    uint8_t any = 0;
    for (size_t kind = 0; kind < fitter->kinds->examples.count && !problem->reason; kind++) {
        const leaf *column = examples[kind];
        if (kind == 0 || levels_key(column) != levels_key(examples[kind - 1]))
            split = split_levels(found, body, column->field);
        uint8_t fit = may_hold(found, &split, column) ? fit_one(fitter, found, &split, column, problem) : 0;
        fits[kind] = fit && split.continues_row ? fit | CONTINUES_ROW : fit;
        if (fit)
            out->rows[repetition_width(column)] = split.rows;
        any |= fit;
    }
    return any;
}

static bool fit_each_kind(page_fitter *fitter, const page *found, page_body body, page_fit *out, uint8_t *fits,
                          fault *problem) {
    problem->reason = 0;
    if (!fit_kinds_with(fit_values, fitter, found, body, out, fits, problem))
        fit_kinds_with(fit_values_before_zeros, fitter, found, body, out, fits, problem);
    return !problem->reason;
}

/* Only the levels of a version 1 page say how many rows it has under a list. */
void page_fit_by_header(const column_kinds *kinds, const page *found, page_fit *out, uint8_t *fits) {
    out->is_damaged = true;
    out->codec = CODEC_UNKNOWN;
    for (size_t kind = 0; kind < kinds->examples.count; kind++) {
        int32_t width = repetition_width(kinds->examples.items[kind]);
        fits[kind] = width && found->header.type == PAGE_DATA ? 0 : FITS_EXACTLY | FITS_PADDED;
        out->rows[width] = width ? MAX(found->header.data_page_header_v2.num_rows, 0) : found->entries;
    }
}

/* Repair will flip the same bit, so the page is judged as it will then be. */
static creak_error *check_crc(const page *found, region stored, place where, page_fit *out) {
    out->checksum = kernels_best()->checksum(region_bytes(stored));
    out->is_verified = page_has_crc(found) && out->checksum == (uint32_t)found->header.crc;
    if (out->is_verified || !page_has_crc(found))
        return NULL;
    creak_error *mismatch = crc_check(region_bytes(stored), (uint32_t)found->header.crc, 0, where);
    int64_t byte;
    int32_t bit;
    out->is_damaged = !creak_error_flipped(mismatch, &byte, &bit);
    if (!out->is_damaged)
        stored.data[byte] ^= (uint8_t)(1 << bit);
    return error_only_io(mismatch);
}

static bool open_body(page_fitter *fitter, const page *found, region stored, page_body *body, page_fit *out,
                      fault *problem) {
    *body = (page_body){.repetition.encoding = ENCODING_RLE, .definition.encoding = ENCODING_RLE, .values = stored};
    bool is_compressed = found->header.type != PAGE_DATA_V2 || body_take_version_2_levels(found, body);
    /* Some writers give a column without lists repetition levels in version 2, which readers pass over. */
    if (fitter->kinds->level_widths == 1 && found->header.data_page_header_v2.num_rows == found->entries)
        body->repetition.bytes.size = 0;
    size_t size = (size_t)found->header.uncompressed_page_size - (stored.size - body->values.size);
    if (!is_compressed || body->values.size == 0) {
        out->is_damaged = body->values.size != size;
        return true;
    }
    if (!decompress(fitter, size, &body->values, &out->codec, problem))
        return false;
    out->is_damaged = out->codec == CODEC_UNKNOWN;
    if (size == 0 && !out->is_damaged) {
        out->empty_codec = out->codec;
        out->codec = CODEC_UNKNOWN;
    }
    out->ends_in_zeros = ends_in_padding(body->values);
    return true;
}

creak_error *page_fit_find(page_fitter *fitter, const page *found, region stored, place where, page_fit *out,
                           uint8_t *fits) {
    *out = (page_fit){.codec = CODEC_UNKNOWN};
    creak_error *error = check_crc(found, stored, where, out);
    if (error)
        return error;
    page_body body;
    fault problem;
    if ((!out->is_damaged && !open_body(fitter, found, stored, &body, out, &problem)) ||
        (!out->is_damaged && !fit_each_kind(fitter, found, body, out, fits, &problem)))
        return error_from_fault(where, &problem);
    if (out->is_damaged)
        page_fit_by_header(fitter->kinds, found, out, fits);
    else if (fitter->observer && !fitter->observer->see_page(fitter->observer->self, found, body, fits))
        return error_no_memory(where.file);
    return NULL;
}

creak_error *page_fit_open(page_fitter *fitter, const page *found, region stored, const leaf *column, place where,
                           opened_page *out) {
    page_fit fit = {0};
    page_body body;
    fault problem;
    if (!open_body(fitter, found, stored, &body, &fit, &problem))
        return error_from_fault(where, &problem);
    page_split split = fit.is_damaged ? (page_split){0} : split_levels(found, body, column->field);
    problem.reason = 0;
    if (may_hold(found, &split, column) && split.count &&
        start_values(fitter, found, column, split.values, split.count, &problem))
        *out = (opened_page){split.count, split.starts_with_value};
    return problem.reason ? error_from_fault(where, &problem) : NULL;
}
