#include "damage/realign.h"

#include "damage/spliced.h"
#include "file/chunk.h"
#include "file/locate.h"
#include "file/page/doubt.h"
#include "format/crypto/module.h"

#include <stdlib.h>

enum {
    TAIL_SLACK = 64 << 10, /* what may lie between the last part and the footer, such as a copy of metadata */
    MOST_BITSET = 1 << 27, /* or the rest of a Bloom filter whose length the footer does not give */
    WIDEST_GAP = 4 << 10,  /* before the last part, if its offset is right */
    NEARBY = 64 << 10,     /* how far one chunk is sought that is not where the footer says */
    MOST_SPLICES = 16,
    MOST_GUESSES = 8,   /* at a part between two splices */
    LEAST_REPEAT = 512, /* bytes that are not alike by chance */
    REPEAT_SLACK = 64,  /* and those around them that may be */
    LEAST_PADDING = 32,
    COMPARE_BLOCK = 32 << 10,
};

/* A chunk, index or Bloom filter, where the footer puts it. All offsets here are the footer's, unless they are called
 * stored: stored = offset + shift. */
typedef struct part {
    int64_t start, size; /* the size of a Bloom filter may be 0, for unknown */
    int64_t values;      /* of a chunk; CREAK_UNKNOWN where pages are encrypted, and so do not show theirs */
    int64_t row_group;
    int32_t leaf;
    item_kind kind;     /* ITEM_PAGE for a chunk, and for an encrypted Bloom filter, which is framed as a page is */
    bool is_one_module; /* an encrypted index */
} part;

typedef struct aligner {
    const creak_file *file;
    LIST(part) parts; /* by offset, and then the footer */
    splice_list splices;
    budget memory;
    scanner scan;
    int64_t looks_left; /* bounds the time, whatever the footer claims */
    creak_error *error; /* of I/O or memory; nothing is read after it */
} aligner;

static void start_aligner(aligner *state, const creak_file *file) {
    *state = (aligner){.file = file, .memory.limit = file->limits.max_memory_bytes, .looks_left = file->input.size};
    scanner_start(&state->scan, &file->input, 0, file->metadata->footer_start, NULL, &state->memory);
    state->scan.headers_only = true;
    state->scan.finds_frames = file->metadata->encryption.is_used;
}

static void clear_aligner(aligner *state) {
    scanner_clear(&state->scan);
    free(state->parts.items);
    splices_clear(&state->splices);
}

static void run_out_of_memory(aligner *state) {
    error_keep_first(&state->error, error_no_memory(state->file->input.name));
}

static int compare_parts(const void *a, const void *b) {
    const part *left = a, *right = b;
    return left->start != right->start ? COMPARE(left->start, right->start) : COMPARE(left->size, right->size);
}

static void add_part(aligner *state, part added, bool is_encrypted) {
    if (!range_within(added.start, added.size, MAGIC_SIZE, INT64_MAX / 8) ||
        (added.size == 0 && added.kind != ITEM_BLOOM_FILTER))
        return;
    added.is_one_module = is_encrypted && (added.kind == ITEM_COLUMN_INDEX || added.kind == ITEM_OFFSET_INDEX);
    if (is_encrypted && !added.is_one_module) {
        added.kind = ITEM_PAGE;
        added.values = CREAK_UNKNOWN;
    }
    if (!LIST_PUSH(&state->parts, added))
        run_out_of_memory(state);
}

static void add_parts(aligner *state, const chunk *parsed, int32_t column) {
    const column_chunk *stored = &parsed->stored;
    const column_meta_data *meta = &stored->meta_data;
    const part owned[] = {
        {chunk_start(meta->dictionary_page_offset, meta->data_page_offset), meta->total_compressed_size,
         meta->num_values, parsed->row_group, column, ITEM_PAGE},
        {stored->column_index_offset, stored->column_index_length, 0, parsed->row_group, column, ITEM_COLUMN_INDEX},
        {stored->offset_index_offset, stored->offset_index_length, 0, parsed->row_group, column, ITEM_OFFSET_INDEX},
        {meta->bloom_filter_offset, meta->bloom_filter_length, 0, parsed->row_group, column, ITEM_BLOOM_FILTER},
    };
    for (size_t i = 0; i < COUNT_OF(owned) && stored->file_path.size == 0; i++)
        add_part(state, owned[i], HAS(stored, CHUNK_CRYPTO_METADATA));
}

/* Only its key shows where a chunk with hidden metadata lies, so its whole row group is treated as one part. */
static void merge_chunks(aligner *state, size_t first, int64_t group) {
    size_t kept = first;
    for (size_t i = first; i < state->parts.count; i++)
        if (state->parts.items[i].kind != ITEM_PAGE)
            state->parts.items[kept++] = state->parts.items[i];
    state->parts.count = kept;
    const row_group *stored = &state->file->metadata->groups[group].stored;
    add_part(state, (part){stored->file_offset, stored->total_compressed_size, 0, group, CREAK_UNKNOWN, ITEM_PAGE},
             true);
}

/* False if there are none. */
static bool list_parts(aligner *state) {
    const creak_metadata *metadata = state->file->metadata;
    if (state->file->splices.count)
        return false;
    for (int64_t group = 0; group < metadata->group_count && !state->error; group++) {
        int64_t count = MIN(metadata->groups[group].stored.columns.count, metadata->schema.leaf_count);
        size_t first = state->parts.count;
        bool has_hidden_chunk = false;
        for (int32_t column = 0; column < count; column++) {
            chunk parsed;
            creak_error *error = chunk_parse(state->file, group, column, &parsed);
            if (!error)
                add_parts(state, &parsed, column);
            has_hidden_chunk |=
                !error && HAS(&parsed.stored, CHUNK_CRYPTO_METADATA) && !HAS(&parsed.stored, CHUNK_META_DATA);
            error_keep_first(&state->error, error_only_io(error));
        }
        if (has_hidden_chunk)
            merge_chunks(state, first, group);
    }
    if (state->parts.count > 1)
        qsort(state->parts.items, state->parts.count, sizeof(part), compare_parts);
    return state->parts.count > 0 && !state->error;
}

static int64_t end_of(const part *listed) {
    return listed->start + listed->size;
}

/* The kind of what is stored at that offset: ITEM_END at the footer, and ITEM_GAP for anything incomplete. */
static item_kind look_at(aligner *state, int64_t stored, scanned_item *item) {
    *item = (scanned_item){.kind = ITEM_GAP};
    if (state->error || stored < MAGIC_SIZE || stored > state->scan.end || --state->looks_left < 0)
        return ITEM_GAP;
    state->scan.offset = stored;
    state->error = scanner_identify(&state->scan, item);
    return state->error || item->is_cut ? ITEM_GAP : item->kind;
}

/* How far a part's items lead on from `from`, at some shift. */
typedef struct chain {
    int64_t last, end; /* of the last item that lies within the part; both `from` if there is none */
    int64_t values, dictionary_header_size;
    bool last_has_crc;
} chain;

static bool has_module_at(aligner *state, int64_t stored, int64_t size) {
    creak_bytes length = {0};
    if (!state->error && size >= GCM_OVERHEAD && range_within(stored, size, MAGIC_SIZE, state->scan.end))
        state->error =
            scanner_peek(&state->scan, place_of_file(state->file->input.name), stored, MODULE_LENGTH_SIZE, &length);
    return length.size && module_size_at(length.data) == size;
}

static bool has_its_values(const part *listed, chain found) {
    return listed->values == CREAK_UNKNOWN || found.values == listed->values;
}

static chain follow(aligner *state, const part *listed, int64_t from, int64_t shift) {
    chain found = {.last = from, .end = from};
    if (listed->is_one_module && has_module_at(state, from + shift, listed->size))
        found.end = end_of(listed);
    scanned_item item;
    while ((found.end < end_of(listed) || found.end == listed->start) &&
           look_at(state, found.end + shift, &item) == listed->kind) {
        bool is_page = listed->kind == ITEM_PAGE;
        if (is_page && !page_is_data(&item.page) && found.end != listed->start && listed->values != CREAK_UNKNOWN)
            break;
        if (listed->size && item.size > end_of(listed) + found.dictionary_header_size - found.end)
            break;
        if (is_page && page_is_data(&item.page))
            found.values += item.page.entries;
        else if (is_page)
            found.dictionary_header_size = item.page.header_size; /* which parquet-mr once left out of the size */
        found.last_has_crc = is_page && page_has_crc(&item.page);
        found.last = found.end;
        found.end += item.size;
    }
    return found;
}

static bool fits(aligner *state, const part *listed, int64_t shift) {
    chain found = follow(state, listed, listed->start, shift);
    int64_t excess = listed->size ? found.end - end_of(listed) : 0;
    return found.end > listed->start && (excess == 0 || excess == found.dictionary_header_size) &&
           has_its_values(listed, found);
}

/* The last shift at which the part fits, with its start between two stored offsets. */
static bool find_shift(aligner *state, const part *listed, int64_t from, int64_t to, int64_t *shift) {
    bool is_found = false;
    for (int64_t stored = MAX(from, MAGIC_SIZE); stored <= to && !state->error; stored++) {
        state->scan.offset = stored;
        state->error = scanner_skip_gap(&state->scan);
        stored = state->scan.offset;
        if (stored <= to && fits(state, listed, stored - listed->start)) {
            *shift = stored - listed->start;
            is_found = true;
        }
    }
    return is_found;
}

/* Looks for D bytes that stand twice in a row, with their first copy starting between two offsets. Any byte of that
 * copy is a place to change from one shift to the other. Bytes that repeat for much longer are just a regular column.
 */
static bool find_repeat(aligner *state, int64_t from, int64_t to, int64_t distance, int64_t *stored) {
    const input *in = &state->file->input;
    uint8_t *block = distance >= LEAST_REPEAT ? malloc(2 * (size_t)COMPARE_BLOCK) : NULL;
    if (!block && distance >= LEAST_REPEAT)
        run_out_of_memory(state);
    int64_t end = MIN(to + distance + REPEAT_SLACK, in->size - distance), run = 0;
    bool is_found = false;
    for (int64_t at = MAX(from - REPEAT_SLACK, 0); block && at < end && !is_found && !state->error;
         at += COMPARE_BLOCK) {
        size_t size = (size_t)MIN(end - at, COMPARE_BLOCK);
        place where = place_of_file(in->name);
        if (!(state->error = fetch_part(in, PART_UNIDENTIFIED, where, at, block, size)))
            state->error = fetch_part(in, PART_UNIDENTIFIED, where, at + distance, block + COMPARE_BLOCK, size);
        for (size_t i = 0; i < size && !is_found && !state->error; i++) {
            bool is_alike = block[i] == block[COMPARE_BLOCK + i];
            is_found = !is_alike && run >= distance && run <= distance + distance / 4 + REPEAT_SLACK;
            *stored = at + (int64_t)i;
            run = is_alike ? run + 1 : 0;
        }
    }
    free(block);
    return is_found;
}

/* Whether stored bytes are padding: a long run of one byte, which does not continue the end of the page before it. */
static bool is_padding(aligner *state, int64_t stored, int64_t size) {
    uint8_t filler = 0;
    int64_t run = 0;
    for (int64_t at = MAX(stored - LEAST_PADDING, 0); at < stored + size && !state->error;) {
        creak_bytes bytes;
        state->error = scanner_peek(&state->scan, place_of_file(state->file->input.name), at,
                                    (size_t)MIN(stored + size - at, COMPARE_BLOCK), &bytes);
        for (size_t i = 0; i < bytes.size; i++, at++) {
            run = bytes.data[i] == filler ? run + 1 : 1;
            filler = bytes.data[i];
        }
    }
    return size >= LEAST_PADDING && run >= size && run < size + LEAST_PADDING / 4;
}

/* Two places whose shifts differ: parts up to `before` lie at the first, and those from `after` on at the second. */
typedef struct shift_change {
    ptrdiff_t before, after; /* indices of parts; -1 stands for the file's start, and the count for its footer */
    int64_t shift_before, shift_after;
} shift_change;

static int64_t start_of_part(const aligner *state, ptrdiff_t index, int64_t shift) {
    return (size_t)index < state->parts.count ? state->parts.items[index].start : state->scan.end - shift;
}

static bool starts_like_header(aligner *state, int64_t stored) {
    creak_bytes start = {0};
    if (!state->error && range_within(stored, 3, 0, state->scan.end))
        state->error = scanner_peek(&state->scan, place_of_file(state->file->input.name), stored, 3, &start);
    return start.size && header_starts_intact(start.data);
}

/* Follows the first shift for as long as it leads from item to item, which among pages of one size may be far past the
 * splice. An item is proven by another that starts where it ends; so the last is not. */
static chain follow_to_splice(aligner *state, shift_change span) {
    const part *parts = state->parts.items;
    chain found = {MAGIC_SIZE, MAGIC_SIZE, 0, 0, false};
    if (span.before >= 0)
        found = follow(state, &parts[span.before], parts[span.before].start, span.shift_before);
    scanned_item item;
    for (ptrdiff_t i = span.before + 1;; i++) {
        int64_t next = start_of_part(state, i, span.shift_after);
        while (found.end < next && look_at(state, found.end + span.shift_before, &item) == ITEM_CHUNK_METADATA)
            found = (chain){.last = found.end, .end = found.end + item.size};
        if ((size_t)i == state->parts.count || found.end != next)
            break;
        chain more = follow(state, &parts[i], next, span.shift_before);
        if (more.end == next)
            break;
        found = more;
    }
    if (look_at(state, found.end + span.shift_before, &item) != ITEM_GAP && item.kind != ITEM_END)
        found.last = found.end;
    return found;
}

/* Likewise backwards, at the second shift: the first offset from which items lead on to the parts after the splice. */
static int64_t first_after_splice(aligner *state, shift_change span) {
    ptrdiff_t first = span.after;
    while (first > 0 && fits(state, &state->parts.items[first - 1], span.shift_after))
        first--;
    int64_t next = start_of_part(state, first, span.shift_after);
    const part *cut = first > 0 ? &state->parts.items[first - 1] : NULL;
    if (!cut || cut->kind != ITEM_PAGE)
        return next;
    for (int64_t offset = MAX(cut->start, MAGIC_SIZE - span.shift_after); offset < end_of(cut) && !state->error;) {
        state->scan.offset = offset + span.shift_after;
        state->error = scanner_skip_gap(&state->scan);
        offset = state->scan.offset - span.shift_after;
        chain found = follow(state, cut, offset, span.shift_after);
        if (found.end == end_of(cut) && found.end > offset)
            return offset;
        offset = found.last + 1;
    }
    return next;
}

static creak_error *splice_error(const aligner *state, shift_change span, splice found, bool is_repeat) {
    const part *parts = state->parts.items, *hit = &parts[MAX(span.before, 0)];
    while (hit + 1 < parts + state->parts.count && end_of(hit) <= found.start)
        hit++;
    const creak_file *file = state->file;
    const char *column = hit->leaf == CREAK_UNKNOWN ? NULL : file->metadata->schema.leaves[hit->leaf].node->path;
    place where = {file->input.name, hit->row_group, column, CREAK_UNKNOWN, found.start, hit->leaf};
    int64_t change = span.shift_after - span.shift_before, size = change < 0 ? -change : change;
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

/* Narrows the splice down to pages. Where both shifts explain the same bytes, as they may among pages of one size,
 * those bytes are given up. */
static void add_splice(aligner *state, shift_change span) {
    int64_t change = span.shift_after - span.shift_before, stored;
    int64_t least = state->splices.count ? state->splices.items[state->splices.count - 1].end : MAGIC_SIZE;
    chain before = follow_to_splice(state, span);
    int64_t after = first_after_splice(state, span), dropped = MAX(-change, 0);
    /* A page with a CRC is checked by that. A page is also intact if padding follows it, or the start of a header. */
    bool is_next = before.end + dropped <= after;
    bool is_padded = before.end == after && change > 0 && is_padding(state, before.end + span.shift_before, change);
    int64_t proven =
        is_next && (before.last_has_crc || is_padded || starts_like_header(state, before.end + span.shift_before))
            ? before.end
            : before.last;
    splice found = {MIN(proven, after - dropped), MAX(after, proven + dropped), span.shift_after, NULL};
    bool is_repeat = find_repeat(state, MIN(found.start, before.last) + span.shift_before - change,
                                 MAX(found.end, before.end) + span.shift_before, change, &stored);
    if (is_repeat)
        found.start = found.end = stored - span.shift_before;
    found.start = MAX(found.start, least);
    found.end = MAX(found.end, found.start);
    found.error = splice_error(state, span, found, is_repeat);
    if (!error_is_loss(found.error) || !LIST_PUSH(&state->splices, found)) {
        creak_error_free(found.error);
        run_out_of_memory(state);
    }
}

/* Finds the last part that fits only at the first shift, and the first that fits only at the second. One that fits at
 * both says nothing: it has been repeated, or there is another of its size. */
static shift_change narrow(aligner *state, shift_change span) {
    shift_change inner = span;
    const part *parts = state->parts.items;
    for (ptrdiff_t i = span.after - 1; i > span.before && inner.before == span.before; i--)
        if (fits(state, &parts[i], span.shift_before) && !fits(state, &parts[i], span.shift_after))
            inner.before = i;
    for (ptrdiff_t i = span.before + 1; i < span.after && inner.after == span.after; i++)
        if (fits(state, &parts[i], span.shift_after) && !fits(state, &parts[i], span.shift_before))
            inner.after = i;
    return inner;
}

/* Only a chunk whose size no other has can be told from the others wherever it lies. */
static bool is_distinct(const aligner *state, const part *listed) {
    size_t alike = 0;
    for (size_t i = 0; i < state->parts.count; i++)
        alike += state->parts.items[i].size == listed->size && state->parts.items[i].values == listed->values;
    return listed->kind == ITEM_PAGE && alike == 1;
}

/* Two neighbours between the ends that lie at a third shift show that there is more than one splice. */
static void find_splices(aligner *state, shift_change span, int splits_left) {
    if (span.shift_before == span.shift_after)
        return;
    span = narrow(state, span);
    int64_t from = span.before < 0 ? 0 : end_of(&state->parts.items[span.before]) + span.shift_before;
    int64_t to = start_of_part(state, span.after, span.shift_after) + span.shift_after, shift;
    ptrdiff_t between = span.after - span.before - 1;
    for (ptrdiff_t guess = 0; splits_left > 1 && guess < MIN(between, MOST_GUESSES); guess++) {
        ptrdiff_t middle = span.before + 1 + (2 * guess + 1) * between / (2 * MIN(between, MOST_GUESSES));
        const part *listed = &state->parts.items[middle];
        if ((size_t)middle + 1 < state->parts.count && is_distinct(state, listed) &&
            find_shift(state, listed, from, to - listed->size, &shift) &&
            (fits(state, listed + 1, shift) || (middle > 0 && fits(state, listed - 1, shift)))) {
            find_splices(state, (shift_change){span.before, middle, span.shift_before, shift}, splits_left / 2);
            find_splices(state, (shift_change){middle, span.after, shift, span.shift_after}, splits_left / 2);
            return;
        }
    }
    add_splice(state, span);
}

/* Whether the last part is whole at the footer's offset, whatever size the footer gives it. */
static bool is_whole_in_place(aligner *state, const part *last) {
    if (last->is_one_module)
        return fits(state, last, 0);
    part unbounded = *last;
    unbounded.size = last->kind == ITEM_PAGE ? MAX(state->scan.end - last->start, 1) : 0;
    chain found = follow(state, &unbounded, last->start, 0);
    return found.end > last->start && has_its_values(last, found);
}

/* Whether nothing but what writers put there lies between a stored offset and the footer. */
static bool is_only_metadata(aligner *state, int64_t stored) {
    scanned_item item;
    item_kind kind;
    while ((kind = look_at(state, stored, &item)) != ITEM_END && kind != ITEM_GAP && kind != ITEM_PAGE)
        stored += item.size;
    return kind == ITEM_END;
}

/* The shift of the file's last parts, or 0. The footer is stored just after the last of them, give or take what it does
 * not mention, so the file's length suggests the shift, and the parts must bear it out. */
static int64_t final_shift(aligner *state) {
    const part *last = &state->parts.items[state->parts.count - 1];
    int64_t suggested = state->scan.end - end_of(last), shift;
    int64_t end_before = last > state->parts.items ? end_of(last - 1) : MAGIC_SIZE, gap = last->start - end_before;
    bool is_stray = suggested < 0 && gap > WIDEST_GAP && gap >= -suggested - TAIL_SLACK; /* its offset is wrong */
    if (suggested == 0 || is_stray || (suggested > 0 && is_only_metadata(state, end_of(last)) && fits(state, last, 0)))
        return 0;
    if (last->size && fits(state, last, suggested))
        return suggested;
    bool is_in_place = is_whole_in_place(state, last);
    int64_t latest = last->start + suggested;
    if (!is_in_place &&
        find_shift(state, last, latest - (last->size ? TAIL_SLACK : MOST_BITSET + TAIL_SLACK), latest, &shift))
        return shift;
    for (const part *earlier = last; !is_in_place && earlier > state->parts.items && last - earlier < MOST_GUESSES;)
        if (fits(state, --earlier, suggested) && !fits(state, earlier, 0))
            return suggested;
    /* What is left is a splice inside the last part, unless the footer has a wrong number. */
    if (suggested > 0)
        return (!is_in_place && !is_only_metadata(state, end_of(last))) ||
                       find_repeat(state, last->start - suggested, end_of(last), suggested, &shift)
                   ? suggested
                   : 0;
    return !is_in_place && gap <= WIDEST_GAP && end_before != state->scan.end ? suggested : 0;
}

/* Where no chunk shows its frames, as none of parquet-java's with version 2 pages may, a splice would take them all. */
static bool can_see_chunks(aligner *state, int64_t shift) {
    bool can_see = !state->scan.finds_frames;
    for (const part *each = state->parts.items; !can_see && each < state->parts.items + state->parts.count; each++)
        can_see = each->values == CREAK_UNKNOWN && (fits(state, each, 0) || fits(state, each, shift));
    return can_see;
}

creak_error *file_realign(creak_file **file) {
    if (metadata_is_rebuilt((*file)->metadata))
        return NULL;
    aligner state;
    start_aligner(&state, *file);
    int64_t shift = (*file)->metadata->unclaimed_tail && list_parts(&state) ? final_shift(&state) : 0;
    if (shift && can_see_chunks(&state, shift))
        find_splices(&state, (shift_change){-1, (ptrdiff_t)state.parts.count, 0, shift}, MOST_SPLICES);
    creak_error *error = state.error;
    if (!error && state.splices.count)
        error = error_only_io(file_reopen_spliced(file, &state.splices));
    clear_aligner(&state);
    return error;
}

static const part *chunk_named(const aligner *state, place where) {
    for (const part *each = state->parts.items; each < state->parts.items + state->parts.count; each++)
        if (each->kind == ITEM_PAGE && each->row_group == where.row_group && each->leaf == where.leaf)
            return each;
    return NULL;
}

/* The shift of a chunk that has moved by itself, or 0. It is sought only between the nearest parts that are in place.
 */
static int64_t own_shift(aligner *state, const part *moved) {
    int64_t from = moved->start - NEARBY, to = moved->start + NEARBY, shift = 0;
    const part *end = state->parts.items + state->parts.count;
    for (const part *before = moved; before > state->parts.items && end_of(--before) > from;)
        if (fits(state, before, 0))
            from = end_of(before);
    for (const part *after = moved + 1; after < end && after->start - moved->size < to; after++)
        if (fits(state, after, 0))
            to = after->start - moved->size;
    find_shift(state, moved, from, MIN(to, state->scan.end - moved->size), &shift);
    return shift;
}

creak_error *explain_by_shift(const creak_file *file, creak_error *error) {
    place where = error_place(error);
    int32_t reason = creak_error_reason(error);
    bool is_header = reason == CREAK_REASON_PAGE_HEADER_INVALID || reason == CREAK_REASON_PAGE_OUT_OF_BOUNDS;
    bool has_tail = file->metadata->unclaimed_tail != 0;
    if (!creak_error_is(error, CREAK_READ_INVALID) || where.leaf == CREAK_UNKNOWN || !(is_header || has_tail) ||
        metadata_is_rebuilt(file->metadata))
        return error;
    aligner state;
    start_aligner(&state, file);
    const part *failed = list_parts(&state) ? chunk_named(&state, where) : NULL;
    int64_t shift = failed && has_tail ? final_shift(&state) : 0;
    if (failed && !shift && is_header && where.offset == failed->start)
        shift = own_shift(&state, failed);
    int64_t size = shift < 0 ? -shift : shift;
    const char *unit = size == 1 ? "byte" : "bytes", *side = shift < 0 ? "earlier" : "later";
    if (shift && fits(&state, failed, shift)) {
        where.page = CREAK_UNKNOWN;
        creak_error *moved =
            ERROR_AT(place_at(where, failed->start), OFFSETS_SHIFTED,
                     "The footer puts the chunk at byte %" PRId64 ", but its pages start %" PRId64
                     " %s %s, at byte %" PRId64 ": bytes were %s before it, or its writer lost its position",
                     failed->start, size, unit, side, failed->start + shift, shift < 0 ? "lost" : "added");
        creak_error_free(error);
        error = moved;
    } else if (shift) {
        error = error_with_more(error,
                                "; the end of the data lies %" PRId64 " %s %s than the footer says, so bytes were %s",
                                size, unit, side, shift < 0 ? "lost" : "added");
    }
    error_keep_first(&state.error, error);
    clear_aligner(&state);
    return state.error;
}
