#include "damage/recover/page_list.h"

#include "base/zeros.h"
#include "damage/recover/stated_chunks.h"
#include "file/page/scanner.h"
#include "format/thrift/wire.h"

#include <stdlib.h>

enum {
    EDGE_SIZE = 8,    /* the bytes at the start of a gap that show a struct */
    LEAST_ZEROS = 16, /* among pages: fewer may be a small number, and the ends of the structs around it */
    MOST_SEAMS = 2,
};

/* How much a pass had found at some time. */
typedef struct page_list_mark {
    size_t stretches, offset_indexes, column_indexes, bloom_filters;
    int64_t misfits, indexed_end;
    bool has_proven_misfit, is_set;
} page_list_mark;

typedef struct page_lister {
    page_list *out;
    const subfile *file;
    budget memory;
    size_t memory_mark;
    scanner scan;
    page_fitter fitter;
    uint8_t *fits, *dictionary_fits; /* of the latest pages of the two types */
    page dictionary;
    page_fit dictionary_fit;
    bool has_dictionary;  /* that waits for its first data page */
    bool at_chunk_start;  /* something that lies between chunks was passed */
    bool in_stretch;      /* the next page continues the last stretch */
    bool in_foreign_file; /* one that a binary value holds, into which a gap has led */
    bool is_done;
    page_list_mark latest_gap;
    int64_t unpadded_pages, padded_pages;
    int64_t misfit_end, foreign_footer_end; /* of the latest of each */
    chunk_namer names;
} page_lister;

static place place_in(const page_lister *pass, int64_t offset) {
    return place_at(place_of_file(pass->scan.input->name), offset);
}

static stretch *last_stretch(const page_lister *pass) {
    return &pass->out->stretches.items[pass->out->stretches.count - 1];
}

static void drop_pages_from(page_lister *pass, uint32_t first) {
    page_list *out = pass->out;
    out->pages.count = last_stretch(pass)->end = first;
    out->fits.count = first * out->kinds.examples.count;
    out->rows_before.count = (first + (size_t)1) * (size_t)out->kinds.level_widths;
}

static void end_stretch(page_lister *pass, stretch_end ending) {
    if (pass->in_stretch && (pass->has_dictionary || ending != ENDS_ANYWHERE))
        last_stretch(pass)->ending = pass->has_dictionary && pass->dictionary.entries ? ENDS_BEFORE_PAGE : ending;
    pass->in_stretch = pass->has_dictionary = false;
}

static creak_error *add_page(page_lister *pass, const found_page *found, const page_fit *fit) {
    page_list *out = pass->out;
    size_t kinds = out->kinds.examples.count, widths = (size_t)out->kinds.level_widths;
    uint32_t index = (uint32_t)out->pages.count;
    fault problem;
    size_t memory = 2 * (out->pages.count + 1) * (sizeof *found + kinds + widths * sizeof(int64_t));
    if (!budget_raise(&pass->memory, &pass->memory_mark, index < INT32_MAX ? memory : INT64_MAX / 2, &problem))
        return error_from_fault(place_in(pass, found->start), &problem);
    bool starts_file = index == 0 && !out->stretches.count && !pass->at_chunk_start;
    if ((!pass->in_stretch && !LIST_PUSH(&out->stretches, (stretch){index, index, starts_file, ENDS_ANYWHERE})) ||
        !LIST_PUSH(&out->pages, *found) || !LIST_RESERVE(&out->fits, out->fits.count + kinds) ||
        !LIST_RESERVE(&out->rows_before, out->rows_before.count + widths))
        return error_no_memory(pass->scan.input->name);
    memcpy(out->fits.items + out->fits.count, pass->fits, kinds);
    out->fits.count += kinds;
    for (size_t width = 0; width < widths; width++, out->rows_before.count++)
        out->rows_before.items[out->rows_before.count] =
            out->rows_before.items[out->rows_before.count - widths] + fit->rows[width];
    last_stretch(pass)->end = index + 1;
    last_stretch(pass)->ending = ENDS_ANYWHERE;
    pass->in_stretch = true;
    pass->at_chunk_start = false;
    return NULL;
}

/* The dictionary of an empty chunk belongs to no data page. */
static void join_dictionary(page_lister *pass, found_page *found) {
    const page *dictionary = &pass->dictionary;
    const page_fit *fit = &pass->dictionary_fit;
    found->starts_chunk = true;
    if (!dictionary->entries && !found->needs_dictionary)
        return;
    found->start = dictionary->offset;
    found->uncompressed_size += dictionary->header_size + dictionary->header.uncompressed_page_size;
    found->checksum ^= fit->checksum << 1;
    found->needs_dictionary = false;
    found->is_damaged |= fit->is_damaged;
    found->is_verified &= fit->is_verified;
    bool codecs_differ = found->codec != CODEC_UNKNOWN && fit->codec != CODEC_UNKNOWN && found->codec != fit->codec;
    found->codec = (int16_t)MAX(found->codec, fit->codec);
    found->empty_codec = (int16_t)MAX(found->empty_codec, fit->empty_codec);
    for (size_t kind = 0; kind < pass->out->kinds.examples.count; kind++)
        pass->fits[kind] &= codecs_differ ? 0 : pass->dictionary_fits[kind] | CONTINUES_ROW;
}

static void note_habits(page_lister *pass, const page *header, const page_fit *fit) {
    bool is_version_1 = header->header.type == PAGE_DATA;
    pass->out->has_bare_headers &=
        is_version_1 && !page_has_crc(header) && !HAS(&header->header.data_page_header, DATA_PAGE_STATISTICS);
    if (is_version_1 && !fit->is_damaged)
        ++*(fit->ends_in_zeros ? &pass->padded_pages : &pass->unpadded_pages);
}

static creak_error *take_data_page(page_lister *pass, const page *header, const page_fit *fit) {
    page_list *out = pass->out;
    found_page found = {.start = header->offset,
                        .data_start = header->offset,
                        .end = page_end(header),
                        .uncompressed_size = (int64_t)header->header_size + header->header.uncompressed_page_size,
                        .data_size = header->header.uncompressed_page_size,
                        .entries = header->entries,
                        .encoding = header->encoding,
                        .codec = (int16_t)fit->codec,
                        .empty_codec = (int16_t)fit->empty_codec,
                        .leaf = ANY_LEAF,
                        .checksum = fit->checksum,
                        .starts_chunk = pass->at_chunk_start && pass->in_stretch,
                        .needs_dictionary = page_needs_dictionary(header),
                        .is_damaged = fit->is_damaged,
                        .is_verified = fit->is_verified};
    note_habits(pass, header, fit);
    if (pass->has_dictionary)
        join_dictionary(pass, &found);
    pass->has_dictionary = false;
    bool fits_any = false, may_begin_row = false;
    for (size_t kind = 0; kind < out->kinds.examples.count; kind++) {
        fits_any |= pass->fits[kind] & FITS_PADDED;
        may_begin_row |= (pass->fits[kind] & (FITS_PADDED | CONTINUES_ROW)) == FITS_PADDED;
    }
    out->splits_rows |= fits_any && !may_begin_row;
    if (fits_any)
        return add_page(pass, &found, fit);
    if (!found.is_damaged && !out->misfits++)
        out->first_misfit = found.start;
    pass->misfit_end = found.is_damaged || found.is_verified ? CREAK_UNKNOWN : found.end;
    out->has_proven_misfit |= found.is_verified;
    end_stretch(pass, ENDS_BEFORE_PAGE);
    pass->at_chunk_start = true;
    return NULL;
}

/* A page over a limit is placed by its header, and the reader names the limit. */
static creak_error *fit_page(page_lister *pass, const page *found, page_fit *fit, uint8_t *fits) {
    place where = place_in(pass, found->offset);
    size_t size = (size_t)found->header.compressed_page_size;
    region stored;
    fault unused;
    if (MAX((int64_t)size, found->header.uncompressed_page_size) <= pass->fitter.limits->max_page_bytes &&
        budget_raise(&pass->memory, &pass->fitter.memory_mark, size, &unused)) {
        creak_error *error = scanner_payload(&pass->scan, where, found, 0, &stored);
        if (error || !(error = page_fit_find(&pass->fitter, found, stored, where, fit, fits)) ||
            (error = error_only_io(error)))
            return error;
    }
    *fit = (page_fit){0};
    page_fit_by_header(&pass->out->kinds, found, fit, fits);
    return NULL;
}

static creak_error *take_page(page_lister *pass, const page *found) {
    bool is_dictionary = !page_is_data(found);
    if (pass->in_foreign_file || (!is_dictionary && found->entries == 0))
        return NULL;
    page_fit fit = {0};
    creak_error *error = fit_page(pass, found, &fit, is_dictionary ? pass->dictionary_fits : pass->fits);
    if (error || !is_dictionary)
        return error ? error : take_data_page(pass, found, &fit);
    /* A dictionary with entries is followed by data, so pages are missing. */
    if (pass->has_dictionary && pass->dictionary.entries) {
        end_stretch(pass, ENDS_BEFORE_PAGE);
        pass->at_chunk_start = true;
    }
    pass->dictionary = *found;
    pass->dictionary_fit = fit;
    pass->has_dictionary = true;
    return NULL;
}

/* After the field's mark: a column index has a list of bools, and an offset index one of structs that start with an
 * i64. */
static bool begins_index(cursor in) {
    enum { FIELD_I64 = 0x16 };
    uint8_t head, element;
    uint64_t count;
    if (!cursor_u8(&in, &head) || (head >> 4 == 15 && !cursor_varint(&in, &count)) || !cursor_u8(&in, &element))
        return cursor_left(&in) == 0;
    return (head & 15) == WIRE_STRUCT ? element == FIELD_I64 : (head & 15) <= WIRE_FALSE && element <= WIRE_FALSE;
}

/* Whether a gap begins as a page header, chunk metadata, Bloom filter or index does, as far as its bytes go before the
 * file ends or turns to zeros. Noise passes about once in 10,000 times. */
static bool begins_struct(creak_bytes start) {
    enum { FIELD_I32 = 0x15, FIELD_LIST = 0x19, FIELD_STRUCT = 0x1c, SECOND_FIELD_I64 = 0x26 };
    bool may_turn_to_zeros = start.size == EDGE_SIZE;
    while (may_turn_to_zeros && start.size > 0 && start.data[start.size - 1] == 0)
        start.size--;
    cursor in = cursor_over(start);
    uint8_t first, next, inner;
    uint64_t number;
    if (!cursor_u8(&in, &first) || (first != FIELD_I32 && first != FIELD_LIST && first != SECOND_FIELD_I64))
        return false;
    if (first == FIELD_LIST)
        return begins_index(in);
    if (!cursor_varint(&in, &number) || !cursor_u8(&in, &next))
        return start.size < EDGE_SIZE;
    if (next == FIELD_STRUCT)
        return !cursor_u8(&in, &inner) || inner == (first == FIELD_I32 ? FIELD_STRUCT : FIELD_I32);
    if (first == FIELD_I32 && next == FIELD_LIST)
        return !cursor_u8(&in, &inner) || (inner & 15) == WIRE_I32 || (inner & 15) == WIRE_STRUCT;
    return first == FIELD_I32 && next == FIELD_I32;
}

/* The middle of a header begins as a header does, with numbers, but ends too soon and not for want of bytes. */
static creak_error *check_header_is_cut(page_lister *pass, const scanned_item *gap, bool *is_cut) {
    enum { FIELD_I32 = 0x15, BYTES_TRIED = 256 };
    creak_bytes start;
    creak_error *error = scanner_peek(&pass->scan, place_in(pass, gap->offset), gap->offset,
                                      (size_t)MIN(gap->size, BYTES_TRIED), &start);
    while (start.size > 0 && start.data[start.size - 1] == 0)
        start.size--;
    cursor in = cursor_over(start);
    uint8_t first, next;
    uint64_t number;
    page_header header;
    thrift_fault problem;
    if (cursor_u8(&in, &first) && cursor_varint(&in, &number) && cursor_u8(&in, &next) && next == FIELD_I32) {
        in = cursor_over(start);
        *is_cut = !thrift_parse(&layout_page_header, &in, &header, &problem) && problem.ran_out;
    }
    return error;
}

/* Damage that covers a header may have begun in the page before, which can still decode. Without a CRC, that page is
 * kept only if the damage visibly begins after it. */
static creak_error *take_gap(page_lister *pass, const scanned_item *gap) {
    page_list *out = pass->out;
    const found_page *last = pass->in_stretch ? &out->pages.items[out->pages.count - 1] : NULL;
    stretch_end ending = gap->offset == pass->file->footer_start ? ENDS_DATA : ENDS_ANYWHERE;
    if (last && last->end == gap->offset && !last->is_verified) {
        creak_bytes edge;
        size_t telling = ending == ENDS_DATA ? EDGE_SIZE : LEAST_ZEROS, size = MIN((size_t)gap->size, telling);
        creak_error *error = scanner_peek(&pass->scan, place_in(pass, gap->offset), gap->offset - 1, 1 + size, &edge);
        if (error)
            return error;
        creak_bytes start = {edge.data + 1, MIN(size, EDGE_SIZE)};
        bool ends_file = gap->offset + gap->size == pass->scan.end;
        bool begins_zeros = edge.data[0] != 0 && size == telling && is_all_zeros((creak_bytes){start.data, size});
        /* An append begins with a header where the footer began. Elsewhere, bytes that were lost or added can put the
         * middle of a header there, which looks much the same. */
        bool is_cut_struct = (ends_file || ending == ENDS_DATA) && begins_struct(start);
        if (is_cut_struct && ending != ENDS_DATA && (error = check_header_is_cut(pass, gap, &is_cut_struct)))
            return error;
        if (!begins_zeros && !is_cut_struct) {
            drop_pages_from(pass, (uint32_t)out->pages.count - 1);
            ending = ENDS_BEFORE_PAGE;
        }
    }
    out->misfits -= gap->offset == pass->misfit_end; /* the damage explains it */
    end_stretch(pass, ending);
    pass->latest_gap = (page_list_mark){
        out->stretches.count, out->offset_indexes.count, out->column_indexes.count, out->bloom_filters.count,
        out->misfits,         out->indexed_end,          out->has_proven_misfit,    true};
    pass->at_chunk_start |= gap->offset + gap->size != pass->file->start + MAGIC_SIZE;
    return NULL;
}

/* Before a footer, a page that runs past the end has a damaged header, and hides the pages after it. */
static creak_error *take_cut_page(page_lister *pass, const page *cut) {
    end_stretch(pass, ENDS_BEFORE_PAGE);
    pass->at_chunk_start = true;
    if (pass->file->footer_start == CREAK_UNKNOWN)
        return NULL;
    pass->scan.offset = page_payload(cut);
    return scanner_skip_gap(&pass->scan);
}

/* A footer that is not this file's shows that the pages and indexes since the last gap were not either. */
static void take_foreign_footer(page_lister *pass, const scanned_item *footer) {
    page_list *out = pass->out;
    const page_list_mark *mark = &pass->latest_gap;
    end_stretch(pass, ENDS_ANYWHERE);
    if (mark->is_set) {
        if (out->stretches.count > mark->stretches)
            drop_pages_from(pass, out->stretches.items[mark->stretches].first);
        out->stretches.count = mark->stretches;
        out->offset_indexes.count = mark->offset_indexes;
        out->column_indexes.count = mark->column_indexes;
        out->bloom_filters.count = mark->bloom_filters;
        out->indexed_end = mark->indexed_end;
        out->misfits = mark->misfits;
        out->has_proven_misfit = mark->has_proven_misfit;
    }
    pass->latest_gap.is_set = false;
    pass->in_foreign_file = false;
    pass->foreign_footer_end = footer->offset + footer->size;
    pass->at_chunk_start = true;
}

/* A writer with fields of its own puts them in many headers. In one or two, they show where bytes were spliced. */
static bool is_seam(const subfile *file, const scanned_item *item) {
    int64_t alike = item->kind == ITEM_PAGE             ? file->stray_headers
                    : item->kind == ITEM_CHUNK_METADATA ? file->stray_copies
                                                        : 0;
    return item->has_stray_field && alike > 0 && alike <= MOST_SEAMS && 2 * alike < file->pages;
}

/* Its size cannot be believed, so it is a gap up to whatever is found next. */
static creak_error *turn_into_gap(page_lister *pass, scanned_item *seam) {
    int64_t offset = seam->offset;
    pass->scan.offset = offset + 1;
    creak_error *error = scanner_skip_gap(&pass->scan);
    *seam = (scanned_item){.kind = ITEM_GAP, .offset = offset, .size = pass->scan.offset - offset};
    return error;
}

static creak_error *take_item(page_lister *pass, const scanned_item *item) {
    const subfile *file = pass->file;
    const page_observer *observer = pass->fitter.observer;
    bool had_memory;
    bool is_past_data = file->footer_start != CREAK_UNKNOWN && item->offset >= file->footer_start;
    bool runs_into_footer = file->footer_start != CREAK_UNKNOWN && item->offset + item->size > file->footer_start;
    pass->is_done = item->kind == ITEM_END || is_past_data;
    if (is_past_data && (file->partial.starts_soundly || item->kind != ITEM_GAP)) {
        end_stretch(pass, item->offset == file->footer_start ? ENDS_DATA : ENDS_ANYWHERE);
        return NULL;
    }
    switch (item->kind) {
    case ITEM_PAGE:
        return item->is_cut || runs_into_footer ? take_cut_page(pass, &item->page) : take_page(pass, &item->page);
    case ITEM_GAP: return take_gap(pass, item);
    case ITEM_END: end_stretch(pass, ENDS_ANYWHERE); return NULL;
    case ITEM_FOOTER: take_foreign_footer(pass, item); return NULL;
    case ITEM_MAGIC:
        pass->in_foreign_file = item->offset != file->start && item->offset != pass->foreign_footer_end;
        pass->at_chunk_start |= item->offset != file->start;
        end_stretch(pass, ENDS_ANYWHERE);
        return NULL;
    case ITEM_CHUNK_METADATA:
        take_chunk_copy(&pass->names, item);
        had_memory = !observer || observer->see_copy(observer->self, &item->chunk.meta_data, item->offset);
        break;
    default:
        /* Every writer puts its page indexes after the last row group. */
        if (pass->in_stretch && item->kind != ITEM_BLOOM_FILTER)
            last_stretch(pass)->ending = ENDS_DATA;
        had_memory = pass->in_foreign_file || take_side_part(pass->out, item);
    }
    pass->at_chunk_start |= pass->in_stretch;
    return had_memory ? NULL : error_no_memory(pass->scan.input->name);
}

static creak_error *take_items(page_lister *pass, page_list_progress progress) {
    page_list *out = pass->out;
    size_t kinds = out->kinds.examples.count, widths = (size_t)out->kinds.level_widths;
    pass->fits = malloc(2 * kinds);
    if (!pass->fits || !LIST_RESERVE(&out->rows_before, widths))
        return error_no_memory(pass->scan.input->name);
    pass->dictionary_fits = pass->fits + kinds;
    memset(out->rows_before.items, 0, widths * sizeof(int64_t));
    out->rows_before.count = widths;
    creak_error *error = NULL;
    while (!error && !pass->is_done) {
        scanned_item item;
        error = scanner_next(&pass->scan, &item);
        if (!error && is_seam(pass->file, &item))
            error = turn_into_gap(pass, &item);
        if (!error)
            error = take_item(pass, &item);
        if (progress.tell)
            progress.tell(progress.self, MIN(pass->scan.offset, pass->file->end), pass->scan.input->size);
    }
    return error;
}

creak_error *page_list_make(const input *in, const subfile *file, const schema *columns, const options *limits,
                            page_list_progress progress, const page_observer *observer, page_list *out) {
    *out = (page_list){.columns = columns, .file = file, .has_bare_headers = true};
    creak_error *error = column_kinds_find(columns, in->name, &out->kinds);
    if (error || columns->leaf_count == 0)
        return error;
    page_lister pass = {.out = out,
                        .file = file,
                        .memory.limit = limits->max_memory_bytes,
                        .misfit_end = CREAK_UNKNOWN,
                        .names.taken = out};
    pass.fitter = (page_fitter){.kinds = &out->kinds, .limits = limits, .budget = &pass.memory, .observer = observer};
    buffer_pool *pool = buffer_pool_new();
    scanner_start(&pass.scan, in, file->start, file->end, pool, &pass.memory);
    error = pool ? take_items(&pass, progress) : error_no_memory(in->name);
    if (!error)
        mark_stated_chunks(out);
    out->good_fit = pass.padded_pages && !pass.unpadded_pages ? FITS_PADDED : FITS_EXACTLY;
    scanner_clear(&pass.scan);
    page_fitter_clear(&pass.fitter);
    if (pool)
        buffer_pool_close(pool);
    free(pass.fits);
    return error;
}

void page_list_clear(page_list *taken) {
    column_kinds_clear(&taken->kinds);
    free(taken->pages.items);
    free(taken->fits.items);
    free(taken->rows_before.items);
    free(taken->stretches.items);
    free(taken->offset_indexes.items);
    free(taken->column_indexes.items);
    free(taken->bloom_filters.items);
    *taken = (page_list){0};
}
