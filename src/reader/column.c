#include "reader/column.h"

#include "reader/decode/chain_builder.h"
#include "reader/decode/select.h"
#include "reader/judge/trial.h"

#include <stdlib.h>

enum {
    LINK_OVERHEAD = 1024,    /* what an array and its buffers cost, however few their rows */
    MOST_ROWS_BRIDGED = 256, /* between kept rows; to decode that many costs about as much as to stop and start */
};

struct column {
    const column_plan *plan;
    page_reader pages;
    page_judge judge; /* of a plain read */
    ruling ruling;    /* under salvage */
    chain_builder builder;
    bool is_started;
    int64_t row;      /* the rows that have begun in the levels taken so far */
    int64_t position; /* where the next piece may start */
    size_t range;     /* the first wanted range that ends after it */
};

column *column_new(const column_plan *plan) {
    column *reading = calloc(1, sizeof *reading);
    if (reading)
        reading->plan = plan;
    return reading;
}

void column_free(column *reading) {
    if (!reading)
        return;
    if (reading->is_started) {
        chain_builder_clear(&reading->builder);
        page_reader_clear(&reading->pages);
    }
    ruling_clear(&reading->ruling);
    creak_error_free(reading->judge.warning);
    free(reading);
}

static const options *options_of(const column *reading) {
    return reading->plan->group->options;
}

static int64_t total_rows(const column *reading) {
    return reading->plan->chunk.rows;
}

/* The rows of the next piece. When no more are wanted, it is empty and lies where the last wanted row ends. */
static row_range next_cell(column *reading) {
    const row_ranges *wanted = &reading->plan->group->wanted;
    while (reading->range < wanted->count && wanted->items[reading->range].end <= reading->position)
        reading->range++;
    if (reading->range == wanted->count)
        return (row_range){reading->position, reading->position};
    row_range range = wanted->items[reading->range];
    int64_t first = MAX(range.start, reading->position);
    int64_t size = options_of(reading)->batch_rows;
    return (row_range){first, first + MIN(size - (first - range.start) % size, range.end - first)};
}

static creak_error *open_next_page(column *reading, int64_t first_wanted_row) {
    page_reader *pages = &reading->pages;
    creak_error *error = options_of(reading)->salvage ? ruling_next_page(&reading->ruling, pages, first_wanted_row)
                                                      : judge_next_page(&reading->judge, pages, first_wanted_row);
    if (pages->is_open)
        reading->row = pages->counts.first_row;
    return error;
}

/* Whether the latest row may go on in a page that has not been opened. */
static bool row_may_go_on(const column *reading) {
    return options_of(reading)->salvage ? ruling_continues_row(&reading->ruling, reading->row)
                                        : reading->row > 0 && !pages_hold_whole_rows(&reading->pages);
}

/* Takes up to `rows` more rows from the open page, into the piece or into nothing. */
static creak_error *take_run(column *reading, size_t rows, bool keep, size_t *entries) {
    page_reader *pages = &reading->pages;
    level_run run = page_levels_take(&pages->levels, rows, keep ? chain_builder_room(&reading->builder) : SIZE_MAX);
    reading->row += (int64_t)run.rows;
    *entries = run.levels.count;
    fault problem;
    bool taken = *entries == 0 ||
                 (keep ? chain_builder_append(&reading->builder, &run, &problem)
                       : page_values_discard(&pages->loaded, level_run_values(&pages->levels, &run), NULL, &problem));
    if (!taken)
        return page_reader_fail(pages, &problem);
    pages->is_open = pages->levels.left > 0;
    return NULL;
}

/* Takes levels until the next one would begin row `end`, or a piece that is kept is full. Where rows may span pages,
 * only the next page can tell that a row is over. */
static creak_error *advance(column *reading, int64_t first, int64_t end, bool keep) {
    page_reader *pages = &reading->pages;
    for (;;) {
        if (keep && reading->row > first && chain_builder_is_full(&reading->builder))
            end = reading->row;
        bool arrived = reading->row >= end;
        if (!pages->is_open && (pages->at_end || (arrived && !row_may_go_on(reading))))
            return NULL;
        size_t entries = 1;
        creak_error *error = pages->is_open ? take_run(reading, (size_t)MAX(end - reading->row, 0), keep, &entries)
                                            : open_next_page(reading, keep ? reading->row : end);
        if (error || (entries == 0 && pages->is_open))
            return error;
    }
}

/* Runs through the pages that are left, for their faults alone. Those that end before `first_wanted_row` are passed
 * over. */
static creak_error *drain(column *reading, int64_t first_wanted_row) {
    page_reader *pages = &reading->pages;
    creak_error *error = NULL;
    for (size_t entries; !error && (pages->is_open || !pages->at_end);)
        error =
            pages->is_open ? take_run(reading, SIZE_MAX, false, &entries) : open_next_page(reading, first_wanted_row);
    return error;
}

static creak_error *start(column *reading, codec_workspace *workspace) {
    reading->is_started = true;
    bool salvages = options_of(reading)->salvage;
    creak_error *error = page_reader_start(&reading->pages, reading->plan, workspace, salvages);
    if (salvages)
        error = trial_hold(&reading->pages, error, &reading->ruling);
    fault problem;
    if (!error && !chain_builder_start(&reading->builder, &reading->pages.loaded, &problem))
        error = error_from_fault(chunk_place(&reading->plan->chunk), &problem);
    return error;
}

/* A chunk that is read to its last row is also read to its end, since some faults show only there. A trial has been
 * there already. */
static bool wants_end(const column *reading) {
    const row_ranges *wanted = &reading->plan->group->wanted;
    return !options_of(reading)->salvage &&
           (wanted->count == 0 || wanted->items[wanted->count - 1].end == total_rows(reading));
}

static creak_error *fill(column *reading, row_range cell) {
    creak_error *error = NULL;
    if (cell.start < cell.end) {
        error = advance(reading, cell.start, cell.start, false);
        if (!error)
            error = advance(reading, cell.start, cell.end, true);
    }
    bool is_past_wanted = cell.start == cell.end || reading->row == total_rows(reading);
    return !error && is_past_wanted && wants_end(reading) ? drain(reading, 0) : error;
}

static void give_loss(column *reading, piece *out) {
    loss next = ruling_take_loss(&reading->ruling);
    row_range rows = {MAX(next.cost.rows.start, reading->position), MAX(next.cost.rows.end, reading->position)};
    *out = (piece){.first_row = rows.start,
                   .rows = rows.end - rows.start,
                   .is_lost = true,
                   .has_doubt = next.cost.has_doubt,
                   .error = next.error};
    reading->position = rows.end;
}

static void give_up(column *reading, creak_error *error, piece *out) {
    array_clear(&out->chain);
    *out = (piece){.first_row = reading->position,
                   .rows = total_rows(reading) - reading->position,
                   .is_lost = true,
                   .is_last = true,
                   .error = error};
}

static size_t piece_size(const column *reading) {
    return chain_builder_size(&reading->builder) + (size_t)reading->builder.link_count * LINK_OVERHEAD;
}

static void decode_piece(column *reading, row_range cell, piece *out) {
    if (reading->plan->chunk.leaf->field->repetition_level == 0)
        leaf_builder_expect(&reading->builder.leaf, (size_t)(cell.end - cell.start));
    creak_error *error = fill(reading, cell);
    int64_t end = MIN(cell.end, reading->row);
    fault problem;
    *out = (piece){.first_row = cell.start, .rows = MAX(end - cell.start, 0), .size = piece_size(reading)};
    if (!error && !chain_builder_finish(&reading->builder, (size_t)out->rows, &out->chain, &problem))
        error = error_from_fault(chunk_place(&reading->plan->chunk), &problem);
    if (error)
        give_up(reading, error, out);
    else if (out->rows)
        reading->position = end;
}

/* An audit looks at a batch only for what no trial of one chunk can see: how the leaves of a group agree, the keys of
 * maps, Variants, and the order of rows. */
static bool needs_values(const column *reading) {
    const chunk *in = &reading->plan->chunk;
    bool is_needed = !options_of(reading)->is_audit || chunk_sort_key(in, NULL) != CREAK_UNKNOWN;
    for (const creak_field *field = in->leaf->field; field->parent; field = field->parent)
        is_needed |= field->leaf_count > 1 || field->type == CREAK_TYPE_MAP || field->type == CREAK_TYPE_VARIANT;
    return is_needed;
}

static void next_piece(column *reading, piece *out) {
    row_range cell = next_cell(reading);
    int64_t kept_end = MIN(ruling_next_lost_row(&reading->ruling), total_rows(reading));
    if (ruling_has_loss(&reading->ruling) && (kept_end <= cell.start || cell.start == cell.end)) {
        give_loss(reading, out);
    } else if (needs_values(reading)) {
        decode_piece(reading, (row_range){cell.start, MIN(cell.end, kept_end)}, out);
    } else {
        int64_t rows = kept_end - cell.start;
        *out = (piece){.first_row = cell.start, .rows = rows, .chain = {LAYOUT_NULL, 0, rows, rows}};
        reading->position = kept_end;
    }
}

static bool is_finished(column *reading) {
    row_range cell = next_cell(reading);
    return cell.start == cell.end && !ruling_has_loss(&reading->ruling) &&
           (reading->pages.at_end || !wants_end(reading));
}

/* Adds what is known of the pages that were met since the piece before. */
static void add_findings(column *reading, piece *out) {
    out->coverage = reading->pages.loader.coverage;
    reading->pages.loader.coverage = (page_coverage){0};
    /* It waits for the chunk's end, so that the batch size does not decide the order of warnings. */
    if (out->is_last) {
        out->warning = reading->judge.warning;
        reading->judge.warning = NULL;
    }
    out->caveats = reading->pages.loaded.caveats;
}

static creak_error *resume(column *reading, codec_workspace *workspace, piece *out) {
    *out = (piece){0};
    creak_error *error = reading->is_started ? NULL : start(reading, workspace);
    reading->pages.loader.workspace = workspace;
    return error;
}

void column_next(column *reading, codec_workspace *workspace, piece *out) {
    creak_error *error = resume(reading, workspace, out);
    if (error)
        give_up(reading, error, out);
    else
        next_piece(reading, out);
    out->is_last = out->is_last || is_finished(reading);
    add_findings(reading, out);
}

/* The making of a piece of kept rows. They are decoded in spans, each with the short gaps between its ranges. */
typedef struct kept_rows {
    int64_t base;
    const row_range *next, *end; /* that are still to be decoded; they count from `base` */
    int64_t decoded;             /* the rows in the builder */
    row_ranges slots;            /* the kept ones among those; it has room for one for each range */
} kept_rows;

/* A gap is bridged only inside the open page, so that no page is opened for one. */
static int64_t end_of_span(const column *reading, const kept_rows *kept) {
    const page_reader *pages = &reading->pages;
    int64_t page_end = pages->is_open ? pages->counts.first_row + pages->counts.rows - kept->base : 0;
    const row_range *last = kept->next;
    while (last + 1 < kept->end && last[1].start < page_end && last[1].start - last->end <= MOST_ROWS_BRIDGED)
        last++;
    return kept->base + last->end;
}

/* Decodes the next span, and sets `*is_full` if the piece ended before the span did. */
static creak_error *decode_span(column *reading, kept_rows *kept, int64_t piece_start, bool *is_full) {
    int64_t start = MAX(kept->base + kept->next->start, piece_start);
    creak_error *error = advance(reading, start, start, false);
    int64_t end = end_of_span(reading, kept);
    if (error || (error = advance(reading, piece_start, end, true)))
        return error;
    *is_full = reading->row < end;
    end = reading->position = MIN(end, reading->row);
    int64_t to_slot = kept->decoded - start;
    row_range *slots = kept->slots.items + kept->slots.count;
    const row_range *range = kept->next;
    for (int64_t base = kept->base; range < kept->end && base + range->start < end; range++)
        *slots++ = (row_range){MAX(base + range->start, start) + to_slot, MIN(base + range->end, end) + to_slot};
    kept->slots.count += (size_t)(range - kept->next);
    kept->next = range;
    kept->decoded += end - start;
    return NULL;
}

static creak_error *finish_kept_rows(column *reading, const kept_rows *kept, piece *out) {
    size_t size = piece_size(reading);
    array decoded = {0};
    fault problem;
    bool is_made = chain_builder_finish(&reading->builder, (size_t)kept->decoded, &decoded, &problem) &&
                   (chain_select(&decoded, &kept->slots, reading->plan, &out->chain) || FAIL_NO_MEMORY(&problem));
    array_clear(&decoded);
    out->rows = reading->position - out->first_row;
    out->size = selected_size(size, kept->decoded, out->chain.length);
    return is_made ? NULL : error_from_fault(chunk_place(&reading->plan->chunk), &problem);
}

static creak_error *decode_kept_rows(column *reading, int64_t base, const row_ranges *ranges, piece *out) {
    kept_rows kept = {.base = base, .next = ranges->items, .end = ranges->items + ranges->count};
    while (base + kept.next->end <= reading->position)
        kept.next++;
    out->first_row = reading->position = MAX(base + kept.next->start, reading->position);
    if (!LIST_RESERVE(&kept.slots, ranges->count))
        return error_no_memory(chunk_place(&reading->plan->chunk).file);
    creak_error *error = NULL;
    for (bool is_full = false; !error && !is_full && kept.next < kept.end;)
        error = decode_span(reading, &kept, out->first_row, &is_full);
    if (!error)
        error = finish_kept_rows(reading, &kept, out);
    free(kept.slots.items);
    return error;
}

void column_next_kept(column *reading, codec_workspace *workspace, int64_t base, const row_ranges *kept, piece *out) {
    creak_error *error = resume(reading, workspace, out);
    if (!error && kept->count)
        error = decode_kept_rows(reading, base, kept, out);
    out->is_last = kept->count == 0 || reading->position == total_rows(reading);
    if (!error && out->is_last && wants_end(reading))
        error = drain(reading, total_rows(reading));
    if (error)
        give_up(reading, error, out);
    add_findings(reading, out);
}
