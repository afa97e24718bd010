/* A stretch is a piece of the file that lies at one shift. The first is at 0, and the file's length gives the last.
 * Each is followed for as long as the footer's parts fit. Between them lie runs, pages that each start where the one
 * before ends, and a run is a stretch too if one shift alone explains all of it. What is in no stretch is missing. */
#include "damage/realign.h"

#include "damage/parts.h"
#include "damage/spliced.h"
#include "format/thrift/thrift.h"

#include <stdlib.h>

enum {
    TAIL_SLACK = 64 << 10,      /* what may lie between the last part and the footer, such as a copy of metadata */
    MOST_BITSET = 1 << 27,      /* or the rest of a Bloom filter whose length the footer does not give */
    WIDEST_GAP = 4 << 10,       /* before the last part, if its offset is right */
    NEARBY = 64 << 10,          /* how far one chunk is sought that is not where the footer says */
    CHUNK_BEFORE_METADATA = 12, /* bytes: a file offset, and two marks of fields */
    LEAST_COPY_END = 4,         /* bytes: more than the zeros that end its structs */
    MOST_SPLICES = 64,
    MOST_GUESSES = 8, /* at a part that bears the last shift out */
};

/* Its offsets are stored ones. */
typedef struct stored_page {
    int64_t offset, end;
    int64_t run_start;
} stored_page;

typedef struct stretch {
    int64_t shift, start;
    item_chain end;     /* its last item, which is not proven until another starts where it ends */
    int64_t passed;     /* the end, or that of the part which contradicts the shift */
    size_t first, next; /* the parts between these fit */
} stretch;

typedef struct aligner {
    part_finder *finder;
    LIST(stored_page) pages;
    splice_list splices;
    int64_t footer_start; /* as it was written */
} aligner;

/* Where a run breaks, the next may start inside its last page, which has then lost bytes. */
static void list_pages(aligner *state) {
    part_finder *finder = state->finder;
    size_t most = (size_t)finder->memory.limit / sizeof(stored_page) / 2;
    int64_t run_start = MAGIC_SIZE, searched = MAGIC_SIZE;
    scanned_item item;
    for (int64_t at = run_start; at < finder->scan.end && state->pages.count < most && !finder->error;) {
        item_kind kind = look_at(finder, at, &item);
        if (kind == ITEM_GAP) {
            at = run_start = next_known(finder, searched);
            searched = at + 1;
            continue;
        }
        if (kind == ITEM_PAGE && !LIST_PUSH(&state->pages, (stored_page){at, at + item.size, run_start}))
            part_finder_no_memory(finder);
        searched = at + 1;
        at += item.size;
    }
}

/* The index of the first page that is stored at or after an offset. */
static size_t page_from(const aligner *state, int64_t stored) {
    size_t low = 0;
    for (size_t high = state->pages.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (state->pages.items[middle].offset < stored)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The page that ends at the offset, or NULL. */
static const stored_page *page_ending_at(const aligner *state, int64_t stored) {
    size_t next = page_from(state, stored);
    return next > 0 && state->pages.items[next - 1].end == stored ? &state->pages.items[next - 1] : NULL;
}

static void extend_forward(part_finder *finder, stretch *found) {
    for (; found->next < finder->parts.count; found->next++) {
        const part *next = &finder->parts.items[found->next];
        item_chain more = part_follow(finder, next, next->start, found->shift);
        if (more.is_contradicted) {
            found->end.is_contradicted = true;
            found->passed = end_of(next);
            return;
        }
        if (more.end > next->start)
            found->end = more;
        found->passed = found->end.end;
        if (!more.is_complete)
            return;
    }
}

/* The last pages of a chunk that does not fit are its own only if their run starts inside it. */
static void extend_backward(aligner *state, stretch *found) {
    const part *parts = state->finder->parts.items;
    while (found->first > 0 && part_fits(state->finder, &parts[found->first - 1], found->shift))
        found->start = parts[--found->first].start;
    const part *cut = found->first > 0 ? &parts[found->first - 1] : NULL;
    const stored_page *last = cut ? page_ending_at(state, end_of(cut) + found->shift) : NULL;
    int64_t start = last ? last->run_start - found->shift : 0;
    if (last && start > cut->start && part_follow(state->finder, cut, start, found->shift).is_complete)
        found->start = start;
}

/* The stretch around the start of a part, or of the footer for an index past the last. */
static stretch stretch_at(aligner *state, size_t index, int64_t shift) {
    part_finder *finder = state->finder;
    int64_t start = index < finder->parts.count ? finder->parts.items[index].start : finder->scan.end - shift;
    stretch found = {shift, start, {start, start}, start, index, index};
    extend_forward(finder, &found);
    extend_backward(state, &found);
    return found;
}

/* Pages that follow each other, by their indices. */
typedef struct run {
    size_t first, next;
} run;

/* The last pages of one chunk and the first of the next may well add up to a chunk's size and values. So a stretch is
 * borne out only by two whole parts, or by one that starts with a dictionary. */
static bool is_borne_out(part_finder *finder, const stretch *found) {
    scanned_item first;
    return found->next - found->first > 1 ||
           (look_at(finder, finder->parts.items[found->first].start + found->shift, &first) == ITEM_PAGE &&
            first.page.number == CREAK_DICTIONARY_PAGE);
}

/* Counts the placings of the run in which this part is the first that it holds whole; `*out` is the latest. Only that
 * part's place in the run is open, so all parts together take as many tries as there are pages. */
static int count_placings(aligner *state, run pages, size_t index, stretch *out) {
    part_finder *finder = state->finder;
    const part *whole = &finder->parts.items[index];
    const stored_page *first = &state->pages.items[pages.first], *last = &state->pages.items[pages.next - 1];
    int64_t lead = index > 0 ? whole->start - whole[-1].start : 1;
    int count = 0;
    for (const stored_page *at = first; at <= last && at->offset - first->offset < lead && count < 2; at++) {
        int64_t shift = at->offset - whole->start;
        if (--finder->looks_left < 0 || end_of(whole) + shift > last->end ||
            !page_ending_at(state, end_of(whole) + shift) || !part_fits(finder, whole, shift))
            continue;
        stretch found = stretch_at(state, index, shift);
        /* The run's last pages may be those of a chunk whose entry is lost. */
        bool has_end =
            found.end.end + shift >= last->offset || (finder->lacks_parts && found.next == finder->parts.count);
        if (found.start + shift <= first->offset && has_end) {
            *out = found;
            count++;
        }
    }
    return count;
}

static bool place_run(aligner *state, run pages, stretch *out) {
    part_finder *finder = state->finder;
    int count = 0;
    for (size_t i = 0; i < finder->parts.count && count < 2 && finder->looks_left > 0; i++)
        if (finder->parts.items[i].kind == ITEM_PAGE)
            count += count_placings(state, pages, i, out);
    return count == 1 && is_borne_out(finder, out) && finder->looks_left > 0;
}

/* The end of what is known to lie before the splice. A page with a CRC is checked by that. A page is also intact if
 * padding follows it, or an item that may: within a chunk, a page. What only starts like a header may be the middle of
 * one. */
static int64_t proven_end(part_finder *finder, const stretch *before, const stretch *after) {
    item_chain end = before->end;
    int64_t change = after->shift - before->shift, stored = end.end + before->shift;
    bool has_room = end.end + MAX(-change, 0) <= after->start;
    if (end.is_contradicted || end.last_has_crc)
        return has_room && end.last_has_crc ? end.end : end.last;
    scanned_item item;
    item_kind next = look_at(finder, stored, &item);
    if (end.is_complete ? next != ITEM_GAP && next != ITEM_END : next == ITEM_PAGE)
        return end.end;
    return end.end == after->start && change > 0 && is_padding(finder, stored, change) ? end.end : end.last;
}

/* Whether the pages around a stored offset are of one size, and the change is a whole number of them. Such a splice
 * breaks no run, so it need not be where a run breaks. */
static bool leaves_no_seam(const aligner *state, int64_t stored, int64_t change) {
    size_t middle = page_from(state, stored);
    for (size_t i = MAX(middle, 3) - 2; i < MIN(middle + 2, state->pages.count); i++) {
        const stored_page *each = &state->pages.items[i];
        int64_t size = each->end - each->offset;
        if (each[-1].end == each->offset && each->offset - each[-1].offset == size && change % size == 0)
            return true;
    }
    return false;
}

/* Widens the splice to the nearest part on each side that the other side's shift does not explain too. */
static void widen(part_finder *finder, const stretch *before, const stretch *after, splice *found) {
    const part *parts = finder->parts.items;
    int64_t dropped = MAX(before->shift - after->shift, 0);
    size_t low = MIN(before->next, after->first), high = MAX(before->next, after->first);
    while (low > 0 && part_fits(finder, &parts[low - 1], after->shift))
        low--;
    while (high < finder->parts.count && part_fits(finder, &parts[high], before->shift))
        high++;
    found->start = MIN(found->start, (low > 0 ? parts[low - 1].start : 0) - dropped);
    found->end = MAX(found->end, end_of(&parts[MIN(high, finder->parts.count - 1)]) + dropped);
}

/* It names the part that the splice starts in, or the one that shows it by not fitting. */
static creak_error *splice_error(const part_finder *finder, const stretch *before, splice found, int64_t change,
                                 bool is_repeat) {
    const part *hit = finder->parts.items + (before->end.is_contradicted && !is_repeat ? before->next : 0);
    while (hit + 1 < finder->parts.items + finder->parts.count && end_of(hit) <= found.start)
        hit++;
    const creak_file *file = finder->file;
    const char *column = hit->leaf == CREAK_UNKNOWN ? NULL : file->metadata->schema.leaves[hit->leaf].node->path;
    place where = {file->input.name, hit->row_group, column, CREAK_UNKNOWN, found.start, hit->leaf};
    int64_t size = change < 0 ? -change : change;
    creak_error *error = ERROR_AT(where, OFFSETS_SHIFTED, "%" PRId64 " byte%s %s", size, size == 1 ? " is" : "s are",
                                  change < 0  ? "missing"
                                  : is_repeat ? "repeated"
                                              : "added");
    error = found.start == found.end
                ? error_with_more(error, " at byte %" PRId64, found.start)
                : error_with_more(error, " between bytes %" PRId64 " and %" PRId64, found.start, found.end);
    return error_with_more(error, ", so all that follows lies %s than the footer says",
                           change < 0 ? "earlier" : "later");
}

/* Where both shifts explain the same bytes, as they may among pages of one size, those bytes are given up. */
static void add_splice(aligner *state, const stretch *before, const stretch *after) {
    part_finder *finder = state->finder;
    int64_t change = after->shift - before->shift, dropped = MAX(-change, 0), stored;
    if (change == 0)
        return;
    int64_t proven = proven_end(finder, before, after);
    splice found = {MIN(proven, after->start - dropped), MAX(after->start, proven + dropped), after->shift, NULL};
    if (before->end.is_contradicted)
        found.end = MAX(found.end, before->passed);
    if (after->start + after->shift <= before->end.last + before->shift) /* both claim its last item */
        found.end = MAX(found.end, before->end.end + dropped);
    scanned_item item;
    bool is_seam = proven == after->start && change > 0 && look_at(finder, proven + before->shift, &item) == ITEM_GAP;
    if (!is_seam &&
        (before->next > after->first + 1 || leaves_no_seam(state, before->end.end + before->shift, change) ||
         leaves_no_seam(state, after->start + after->shift, change)))
        widen(finder, before, after, &found);
    bool is_repeat = find_repeat(finder, MIN(found.start, before->end.last) + before->shift - change,
                                 MAX(found.end, before->passed) + before->shift, change, &stored);
    if (is_repeat)
        found.start = found.end = stored - before->shift;
    found.start =
        MAX(found.start, state->splices.count ? state->splices.items[state->splices.count - 1].end : MAGIC_SIZE);
    found.start = MIN(found.start, state->footer_start);
    found.end = MIN(MAX(found.end, found.start), state->footer_start);
    found.error = splice_error(finder, before, found, change, is_repeat);
    if (!error_is_loss(found.error) || !LIST_PUSH(&state->splices, found)) {
        creak_error_free(found.error);
        part_finder_no_memory(finder);
    }
}

static void find_splices(aligner *state, int64_t last_shift) {
    list_pages(state);
    state->footer_start = state->finder->scan.end - last_shift;
    stretch before = stretch_at(state, 0, 0), last = stretch_at(state, state->finder->parts.count, last_shift), found;
    if (state->finder->lacks_parts) /* which may be the last, so that the file's length tells no shift */
        last = (stretch){last_shift, state->footer_start, .first = last.next, .next = last.next};
    size_t end = page_from(state, last.start + last.shift);
    for (run pages = {0}; state->splices.count + 1 < MOST_SPLICES;) {
        pages.first = MAX(pages.next, page_from(state, before.passed + before.shift));
        if (pages.first >= end)
            break;
        const stored_page *all = state->pages.items;
        for (pages.next = pages.first; pages.next < end && all[pages.next].run_start == all[pages.first].run_start;)
            pages.next++;
        if (place_run(state, pages, &found) && found.end.end > before.end.end && found.start < last.start) {
            add_splice(state, &before, &found);
            before = found;
        }
    }
    add_splice(state, &before, &last);
}

/* Follows what writers put between the last part and the footer, and says whether it leads to the footer. Moves
 * `*reach` to the end of each item that the footer would mention, or to its start for an open Bloom filter. */
static bool leads_to_footer(part_finder *finder, int64_t stored, int64_t *reach) {
    bool is_open = finder->parts.items[finder->parts.count - 1].size == 0;
    scanned_item item;
    item_kind kind;
    for (*reach = stored; (kind = look_at(finder, stored, &item)) != ITEM_END; stored += item.size) {
        if (kind == ITEM_GAP || kind == ITEM_PAGE)
            return false;
        if (kind != ITEM_CHUNK_METADATA)
            *reach = is_open ? stored : stored + item.size;
    }
    return true;
}

/* The size of the last chunk's copy of its metadata, if nothing but the end of that follows the chunk; or 0. */
static int64_t size_of_cut_copy(part_finder *finder, const part *last) {
    const creak_metadata *footer = finder->file->metadata;
    int64_t room = finder->scan.end - end_of(last);
    if (last->kind != ITEM_PAGE || last->values == CREAK_UNKNOWN || room < LEAST_COPY_END)
        return 0;
    const uint8_t *entry = footer->footer.data + footer->groups[last->row_group].chunks[last->leaf].footer_offset;
    cursor in = {entry, footer->footer.data + footer->footer.size};
    bool is_cut =
        thrift_parse(&layout_column_chunk, &in, &(column_chunk){0}, &(thrift_fault){0}) && room < in.at - entry &&
        bytes_equal(stored_bytes(finder, end_of(last), (size_t)room), (creak_bytes){in.at - room, (size_t)room});
    return is_cut ? in.at - entry : 0;
}

/* The shift that the file's length suggests for its last part. A search finds a ColumnChunk only by its metadata. */
static int64_t suggested_shift(part_finder *finder, const part *last) {
    int64_t reach, end = finder->scan.end, stored = end - TAIL_SLACK - (last->size ? 0 : MOST_BITSET);
    for (; (stored = next_known(finder, stored)) < end; stored++)
        for (int64_t start = stored - CHUNK_BEFORE_METADATA; start <= stored; start++)
            if (leads_to_footer(finder, start, &reach))
                return reach - end_of(last);
    return end - end_of(last) - size_of_cut_copy(finder, last);
}

/* Whether the last chunk, and all that follows it, is where the footer says. Going forward, one read serves many. */
static bool ends_in_place(part_finder *finder) {
    size_t after = finder->parts.count;
    while (after > 0 && finder->parts.items[after - 1].kind != ITEM_PAGE)
        after--;
    bool fits = after > 0;
    for (size_t i = after - fits; fits && i < finder->parts.count; i++)
        fits = part_fits(finder, &finder->parts.items[i], 0);
    return fits;
}

/* The last part may be whole at the footer's offset, whatever size the footer gives it. */
static item_chain follow_in_place(part_finder *finder, const part *last) {
    item_chain found = part_follow(finder, last, last->start, 0);
    if (found.is_complete || last->is_one_module)
        return found;
    part unbounded = *last;
    unbounded.size = last->kind == ITEM_PAGE ? MAX(finder->scan.end - last->start, 1) : 0;
    found = part_follow(finder, &unbounded, last->start, 0);
    found.is_complete = found.end > last->start && (last->values == CREAK_UNKNOWN || found.values == last->values);
    return found;
}

static bool has_gap_before(part_finder *finder, const part *last) {
    for (const part *each = finder->parts.items; each < last; each++) {
        item_chain found = part_follow(finder, each, each->start, 0);
        if (!found.is_complete && !found.is_contradicted)
            return true;
    }
    return false;
}

/* Among pages of one size, the last part seems to be in place after a shift by whole pages. What follows it is then its
 * own end, unless that is damaged too; and the added bytes are a repeat, or a gap in an earlier part. */
static bool is_in_place_by_chance(part_finder *finder, const part *last, item_chain here, int64_t shift) {
    scanned_item item;
    int64_t unused;
    item_kind next = look_at(finder, here.end, &item);
    if (next == ITEM_PAGE ? page_needs_dictionary(&item.page)
                          : next == ITEM_GAP && look_at(finder, next_known(finder, here.end), &item) == ITEM_PAGE)
        return true;
    return find_repeat(finder, (next == ITEM_PAGE ? last->start : here.last) - shift, here.end, shift, &unused) ||
           (shift > 0 && has_gap_before(finder, last));
}

/* The shift of the file's last parts, or 0. The parts must bear out what the file's length suggests. */
static int64_t final_shift(part_finder *finder) {
    const part *first = finder->parts.items, *last = first + finder->parts.count - 1;
    int64_t room = finder->scan.end - end_of(last), unused;
    int64_t end_before = last > first ? end_of(last - 1) : MAGIC_SIZE, gap = last->start - end_before;
    bool is_apart = gap > WIDEST_GAP || (gap > 0 && end_before == finder->scan.end);
    bool is_stray = room < 0 && is_apart && gap >= -room - TAIL_SLACK; /* its offset is wrong */
    bool is_spare = room > 0 && (finder->lacks_parts || (leads_to_footer(finder, end_of(last), &unused) ||
                                                         is_padding(finder, end_of(last), MIN(room, WIDEST_GAP))));
    if (room == 0 || is_stray || (is_spare && ends_in_place(finder)))
        return 0;
    int64_t shift = suggested_shift(finder, last);
    /* A copy of metadata follows its chunk at once. */
    if (shift == 0 || (shift != room && last->size) || part_fits(finder, last, shift))
        return shift;
    item_chain here = follow_in_place(finder, last);
    if (here.is_complete && (last->kind == ITEM_PAGE || ends_in_place(finder)))
        return is_in_place_by_chance(finder, last, here, shift) ? shift : 0;
    for (const part *earlier = last; earlier > first && last - earlier < MOST_GUESSES;)
        if (part_fits(finder, --earlier, shift) && !part_fits(finder, earlier, 0))
            return shift;
    /* What is left is a splice inside the last part, unless the footer has a wrong number. */
    return shift > 0 || gap <= WIDEST_GAP ? shift : 0;
}

/* Where no chunk shows its frames, as none of parquet-java's with version 2 pages may, a splice would take them all. */
static bool can_see_chunks(part_finder *finder, int64_t shift) {
    bool can_see = !finder->scan.finds_frames;
    for (const part *each = finder->parts.items; !can_see && each < finder->parts.items + finder->parts.count; each++)
        can_see = each->values == CREAK_UNKNOWN && (part_fits(finder, each, 0) || part_fits(finder, each, shift));
    return can_see;
}

creak_error *claim_tail(const input *in, const options *limits, creak_metadata *footer) {
    if (footer->unclaimed_tail <= 0)
        return NULL;
    budget memory = {.limit = limits->max_memory_bytes};
    scanner scan;
    scanner_start(&scan, in, footer->reach.end, footer->footer_start, NULL, &memory);
    scan.headers_only = true;
    scanned_item item;
    creak_error *error;
    while (!(error = scanner_identify(&scan, &item)) && !item.is_cut &&
           item.kind == (scan.offset == footer->reach.open_bloom ? ITEM_BLOOM_FILTER : ITEM_CHUNK_METADATA))
        scan.offset += item.size;
    if (scan.offset == scan.end) {
        footer->reach.end = scan.end;
        footer->unclaimed_tail = 0;
    }
    scanner_clear(&scan);
    return error;
}

static bool lies_as_stored(const creak_file *file) {
    return !file->splices.count && !metadata_is_rebuilt(file->metadata);
}

/* `out` is to be cleared anyway. */
static creak_error *list_splices(const creak_file *file, splice_list *out) {
    *out = (splice_list){0};
    if (!lies_as_stored(file) || file->metadata->unclaimed_tail == 0)
        return NULL;
    part_finder finder;
    aligner state = {&finder};
    int64_t shift = part_finder_start(&finder, file) ? final_shift(&finder) : 0;
    if (shift && can_see_chunks(&finder, shift))
        find_splices(&state, shift);
    free(state.pages.items);
    *out = state.splices;
    return part_finder_finish(&finder);
}

creak_error *file_realign(creak_file **file) {
    splice_list splices;
    creak_error *error = list_splices(*file, &splices);
    if (!error && splices.count)
        error = file_reopen_spliced(file, &splices);
    splices_clear(&splices);
    return error;
}

creak_error *file_check_alignment(const creak_file *file) {
    splice_list splices;
    creak_error *error = list_splices(file, &splices);
    if (!error && splices.count)
        error = creak_error_copy(splices.items[0].error);
    splices_clear(&splices);
    return error;
}

static const part *chunk_named(const part_finder *finder, place where) {
    for (const part *each = finder->parts.items; each < finder->parts.items + finder->parts.count; each++)
        if (each->kind == ITEM_PAGE && each->row_group == where.row_group && each->leaf == where.leaf)
            return each;
    return NULL;
}

/* The shift of a chunk that has moved by itself, or 0. It is sought only between the nearest parts that are in place.
 */
static int64_t own_shift(part_finder *finder, const part *moved) {
    int64_t from = moved->start - NEARBY, to = moved->start + NEARBY, shift = 0;
    const part *end = finder->parts.items + finder->parts.count;
    for (const part *before = moved; before > finder->parts.items && end_of(--before) > from;)
        if (part_fits(finder, before, 0))
            from = end_of(before);
    for (const part *after = moved + 1; after < end && after->start - moved->size < to; after++)
        if (part_fits(finder, after, 0))
            to = after->start - moved->size;
    to = MIN(to, finder->scan.end - moved->size);
    for (int64_t stored = from; stored <= to && (stored = next_known(finder, stored)) <= to; stored++)
        if (part_fits(finder, moved, stored - moved->start))
            shift = stored - moved->start;
    return shift;
}

creak_error *explain_by_shift(const creak_file *file, creak_error *error) {
    place where = error_place(error);
    int32_t reason = creak_error_reason(error);
    bool is_header = reason == CREAK_REASON_PAGE_HEADER_INVALID || reason == CREAK_REASON_PAGE_OUT_OF_BOUNDS;
    if (!is_header || where.leaf == CREAK_UNKNOWN || !lies_as_stored(file))
        return error;
    part_finder finder;
    const part *failed = part_finder_start(&finder, file) ? chunk_named(&finder, where) : NULL;
    int64_t shift = failed && where.offset == failed->start ? own_shift(&finder, failed) : 0;
    if (shift) {
        int64_t size = shift < 0 ? -shift : shift;
        where.page = CREAK_UNKNOWN;
        creak_error *first = error; /* from which `where` borrows */
        error = ERROR_AT(where, OFFSETS_SHIFTED,
                         "The footer puts the chunk at byte %" PRId64 ", but its pages start %" PRId64
                         " byte%s %s, at byte %" PRId64 ": bytes were %s before it, or its writer lost its position",
                         failed->start, size, size == 1 ? "" : "s", shift < 0 ? "earlier" : "later",
                         failed->start + shift, shift < 0 ? "lost" : "added");
        creak_error_free(first);
    }
    error_keep_first(&finder.error, error);
    return part_finder_finish(&finder);
}
