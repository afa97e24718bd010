#include "reader/delivery.h"

#include "reader/assembly.h"
#include "reader/decode/convert.h"
#include "reader/decode/select.h"
#include "reader/variant/rebuild.h"

#include <stdlib.h>

enum { WARNED_OF_NULLS = 1 << 29, WARNED_OF_ROWS = 1 << 30 }; /* beside the caveats */

bool delivery_start(delivery *state) {
    size_t count = state->projection->leaves.count + 1;
    state->chains = calloc(count, sizeof *state->chains);
    state->slices = calloc(count, sizeof *state->slices);
    state->caveats_warned = calloc(count, sizeof *state->caveats_warned);
    state->checks_variants = state->ledger->salvages && field_holds_variant(&state->projection->columns);
    return state->chains && state->slices && state->caveats_warned;
}

void delivery_clear(delivery *state) {
    filter_memo_clear(&state->memo);
    free(state->chains);
    free(state->slices);
    free(state->caveats_warned);
}

void delivery_enter_file(delivery *state) {
    memset(state->caveats_warned, 0, state->projection->leaves.count * sizeof *state->caveats_warned);
    state->has_begun = false;
}

static lane *head(const delivery *state) {
    return state->schedule->head;
}

static const char *file_name(const delivery *state) {
    return state->ledger->file->input.name;
}

static bool stop_for_memory(delivery *state) {
    ledger_stop(state->ledger, error_no_memory(file_name(state)));
    return false;
}

static bool wants_every_row(const lane *this_lane) {
    const row_ranges *wanted = &this_lane->plan.wanted;
    return this_lane->rows == 0 || (wanted->items[0].start == 0 && wanted->items[0].end == this_lane->rows);
}

static void count_coverage(delivery *state, track *this_track) {
    ledger *record = state->ledger;
    const piece *latest = &this_track->current;
    ledger_count(record, CREAK_COUNT_PAGES_VERIFIED, latest->coverage.verified);
    ledger_count(record, CREAK_COUNT_PAGES_WITHOUT_CRC, latest->coverage.without_crc);
    ledger_count(record, CREAK_COUNT_PAGES_UNCHECKED, latest->coverage.unchecked);
    ledger_count(record, CREAK_COUNT_PAGES_AUTHENTICATED, latest->coverage.authenticated);
    ledger_count(record, CREAK_COUNT_PAGES_SKIPPED, latest->coverage.skipped);
    if (!this_track->has_begun) {
        ledger_count(record, CREAK_COUNT_CHUNKS_NOT_READ, -1);
        ledger_count(record, CREAK_COUNT_CHUNKS_PARTLY_READ, 1);
    }
    this_track->has_begun = true;
    this_track->is_flawed |= latest->is_lost || latest->coverage.skipped > 0;
    if (latest->is_last && !this_track->is_flawed && wants_every_row(head(state)))
        ledger_count(record, CREAK_COUNT_CHUNKS_PARTLY_READ, -1);
}

/* Each kind of warning is given once for each column of a file. */
static bool give_warnings(delivery *state, track *from) {
    unsigned *warned = &state->caveats_warned[from - head(state)->tracks];
    unsigned news = from->current.caveats & ~*warned;
    *warned |= news;
    while (news)
        if (!ledger_warn(state->ledger, caveat_take_warning(&from->plan.chunk, &news)))
            return stop_for_memory(state);
    creak_error *warning = from->current.warning;
    unsigned kind = creak_error_reason(warning) == CREAK_REASON_WRITER_ODDITY ? WARNED_OF_ROWS : WARNED_OF_NULLS;
    if (!warning || (*warned & kind))
        return true;
    *warned |= kind;
    from->current.warning = NULL;
    return ledger_warn(state->ledger, warning) || stop_for_memory(state);
}

/* From the first wanted row among these to the last; empty if there is none. */
static row_range wanted_among(const delivery *state, row_range rows) {
    const row_ranges *wanted = &head(state)->plan.wanted;
    size_t first = MIN(state->range, wanted->count), end;
    while (first > 0 && wanted->items[first - 1].end > rows.start)
        first--;
    while (first < wanted->count && wanted->items[first].end <= rows.start)
        first++;
    for (end = first; end < wanted->count && wanted->items[end].start < rows.end;)
        end++;
    return first == end
               ? (row_range){rows.start, rows.start}
               : (row_range){MAX(rows.start, wanted->items[first].start), MIN(rows.end, wanted->items[end - 1].end)};
}

/* Consumes the error, and returns whether the read goes on. Damage to rows of which none is wanted costs nothing. */
static bool report_loss(delivery *state, creak_error *error, row_range rows, bool has_doubt) {
    row_range lost = wanted_among(state, rows);
    if (state->ledger->salvages && rows.start < rows.end && lost.start == lost.end && !(error = error_only_io(error)))
        return true;
    const int64_t *total = &state->ledger->report->counts[CREAK_COUNT_ROWS_LOST];
    state->rows_unaccounted -= *total;
    bool goes_on = ledger_add_doubted_loss(state->ledger, error, head(state)->first_row + lost.start,
                                           lost.end - lost.start, has_doubt);
    state->rows_unaccounted += *total;
    return goes_on;
}

/* Returns whether the read goes on after the track's latest piece. */
static bool report_piece(delivery *state, track *this_track) {
    piece *latest = &this_track->current;
    creak_error *error = latest->error;
    latest->error = NULL;
    if (error && !report_loss(state, error, (row_range){latest->first_row, piece_end(latest)}, latest->has_doubt))
        return false;
    return !state->ledger->gave_up_file && give_warnings(state, this_track);
}

/* Coverage and errors are recorded here and in next_selection, and nowhere else, so they do not depend on how far
 * workers have run ahead. */
static bool next_piece(delivery *state, track *this_track) {
    piece *latest = &this_track->current;
    piece_clear(latest);
    if (this_track->refusal) {
        *latest = (piece){.rows = head(state)->rows, .is_lost = true, .is_last = true, .error = this_track->refusal};
        this_track->refusal = NULL;
    } else if (schedule_take(state->schedule, this_track, latest)) {
        count_coverage(state, this_track);
    } else {
        return stop_for_memory(state);
    }
    return report_piece(state, this_track);
}

/* It brings the next piece of each of the filter's tracks. */
static bool next_selection(delivery *state) {
    lane *in = head(state);
    selection *next = state->selection = schedule_take_selection(state->schedule);
    if (!next)
        return stop_for_memory(state);
    piece *brought = next->pieces;
    for (track *each = in->tracks; each < in->tracks + in->track_count; each++) {
        if (!each->is_operand)
            continue;
        piece_clear(&each->current);
        each->current = *brought;
        *brought++ = (piece){0};
        count_coverage(state, each);
        if (!report_piece(state, each))
            return false;
    }
    return !next->error || report_loss(state, creak_error_copy(next->error), next->rows, false);
}

/* Sets `*end` to where the shortest piece at the position ends, or the longest lost one. */
static bool line_up(delivery *state, int64_t *end, bool *is_lost) {
    lane *in = head(state);
    int64_t whole_end = *end;
    int64_t lost_end = MAX(state->position, state->lost_until);
    for (track *each = in->tracks; each < in->tracks + in->track_count; each++) {
        while (piece_end(&each->current) <= state->position)
            if (!next_piece(state, each))
                return false;
        if (each->current.is_lost)
            lost_end = MAX(lost_end, piece_end(&each->current));
        else
            whole_end = MIN(whole_end, piece_end(&each->current));
    }
    *is_lost = lost_end > state->position;
    *end = *is_lost ? MIN(lost_end, *end) : whole_end;
    return true;
}

/* The rows that a piece holds before the position. */
static int64_t rows_delivered(const delivery *state, const piece *from) {
    row_range before = {from->first_row, state->position};
    return state->selection ? selection_narrow(state->selection, &before, INT64_MAX) : before.end - before.start;
}

/* A piece is used as it is, unless another column's ended sooner. */
static bool cut_chains(delivery *state, int64_t rows) {
    lane *in = head(state);
    for (size_t i = 0; i < in->track_count; i++) {
        const piece *from = &in->tracks[i].current;
        if (state->selection && !in->tracks[i].is_delivered)
            continue;
        int64_t start = from->chain.length == rows ? 0 : rows_delivered(state, from);
        state->chains[i] = array_cut(&from->chain, (row_range){start, start + rows}, in->plan.pool, &state->slices[i]);
        if (!state->chains[i])
            return false;
    }
    return true;
}

/* Keeps the first `most` rows that match. */
static creak_error *apply_filter(delivery *state, const assembly *parts, int64_t most, array *columns) {
    array operands;
    creak_error *error = assemble(parts, &state->projection->filter_columns, columns->length, &operands);
    if (error)
        return error;
    row_ranges kept = {0};
    bool done = filter_evaluate(state->filter, &state->memo, operands.children, columns->length, &kept);
    array_clear(&operands);
    size_t count = 0;
    for (int64_t left = most; count < kept.count && left > 0; count++) {
        row_range *range = &kept.items[count];
        range->end = range->start + MIN(range->end - range->start, left);
        left -= range->end - range->start;
    }
    kept.count = count;
    if (done && !(count == 1 && kept.items[0].end - kept.items[0].start == columns->length)) {
        array selected = {0};
        done = count == 0 || array_select(columns, &kept, parts->pool, &selected);
        array_clear(columns);
        *columns = selected;
    }
    free(kept.items);
    return done ? NULL : error_no_memory(parts->where.file);
}

/* Of that many rows from the position on; in a lane with a selector, that many kept rows. */
static creak_error *build_columns(delivery *state, int64_t rows, int64_t most, array *out) {
    lane *in = head(state);
    assembly parts = lane_assembly(in, state->projection, state->chains, state->position);
    if (state->selection) {
        parts.kept = &state->selection->kept;
        parts.kept_base = in->first_row + state->selection->rows.start;
    }
    *out = (array){0};
    creak_error *error = cut_chains(state, rows) ? assemble(&parts, &state->projection->columns, rows, out)
                                                 : error_no_memory(parts.where.file);
    if (!error && state->checks_variants)
        error =
            variant_check_rows(&state->projection->columns, out, in->plan.options, parts.where, parts.first_row, NULL);
    if (!error && state->filter && !state->selection)
        error = apply_filter(state, &parts, most, out);
    if (error)
        array_clear(out);
    for (size_t i = 0; i < in->track_count; i++)
        array_clear(&state->slices[i]);
    return error;
}

/* Lets go of the pieces that are used up, so that their buffers return to the pool as soon as the caller is done. */
static void move_to(delivery *state, int64_t position) {
    lane *in = head(state);
    state->position = position;
    for (track *each = in->tracks; each < in->tracks + in->track_count; each++)
        if (piece_end(&each->current) <= position)
            piece_clear(&each->current);
}

static void lose_up_to(delivery *state, int64_t end) {
    state->rows_unaccounted -= end - state->position;
    move_to(state, end);
}

/* Delivers the rows up to `end`, which may come to none. Salvage closes in on a row that has a fault of its own,
 * such as a null key, by trying one row, and twice as many after each success; so the batch size does not decide what
 * is lost. Where two columns disagree on their nesting, one of them has its later values in the wrong rows. */
static bool deliver(delivery *state, int64_t end, int64_t most, batch *out) {
    lane *in = head(state);
    int64_t rows = MIN(end - state->position, state->filter ? state->stride : MIN(state->stride, most));
    rows = MIN(rows, in->file->binding.max_batch_rows);
    *out = (batch){.row_group = in->row_group, .first_row = in->first_row + state->position};
    creak_error *error = build_columns(state, rows, most, &out->columns);
    bool spoils_the_rest = creak_error_reason(error) == CREAK_REASON_NESTING_MISMATCH;
    row_range spoilt = {state->position, spoils_the_rest ? in->rows : state->position + rows};
    if (error && error_is_loss(error) && state->ledger->salvages && rows > 1) {
        creak_error_free(error);
        state->stride = 1;
    } else if (!error) {
        move_to(state, state->position + rows);
        state->stride = MIN(2 * state->stride, in->plan.options->batch_rows);
    } else if (report_loss(state, error, spoilt, false)) {
        state->lost_until = spoilt.end;
    }
    return out->columns.length > 0;
}

static void begin_lane(delivery *state) {
    lane *in = head(state);
    state->has_begun = true;
    state->range = 0;
    state->selection = NULL;
    state->position = state->lost_until = state->rows_unaccounted = 0;
    state->stride = in->plan.options->batch_rows;
    ledger_count(state->ledger, CREAK_COUNT_ROWS_PRUNED, in->pruned_rows);
    ledger_count(state->ledger, CREAK_COUNT_ROW_GROUPS_PRUNED, in->pruned_rows && in->plan.wanted.count == 0);
    if (in->error && !state->ledger->gave_up_file)
        report_loss(state, creak_error_copy(in->error), (row_range){0, in->rows}, false);
}

static bool lane_is_lost(const delivery *state) {
    return head(state)->error || state->ledger->gave_up_file;
}

/* After the last wanted row, tracks may still have faults to tell of. */
static void end_lane(delivery *state) {
    lane *in = head(state);
    state->has_begun = false;
    for (track *each = in->tracks; each < in->tracks + in->track_count; each++)
        while (!lane_is_lost(state) && !each->current.is_last &&
               (!in->selector || (each->has_begun && !each->is_operand)))
            if (!next_piece(state, each))
                return;
    /* Pruned rows that lie inside a listed loss count as lost, and not as both. */
    ledger_count(state->ledger, CREAK_COUNT_ROWS_PRUNED, -MIN(MAX(state->rows_unaccounted, 0), in->pruned_rows));
}

/* Where every track holds every wanted row. */
static bool next_of_all_rows(delivery *state, int64_t most, batch *out) {
    const row_ranges *wanted = &head(state)->plan.wanted;
    while (!state->ledger->failure && state->range < wanted->count) {
        row_range range = wanted->items[state->range];
        state->position = MAX(state->position, range.start);
        bool is_lost = true;
        if (state->position == range.end)
            state->range++;
        else if (!lane_is_lost(state) && !line_up(state, &range.end, &is_lost))
            continue;
        else if (is_lost)
            lose_up_to(state, range.end);
        else if (deliver(state, range.end, most, out))
            return true;
    }
    return false;
}

/* Where tracks hold only the kept rows. That is never under salvage, so the first fault ends the read. */
static bool next_of_kept_rows(delivery *state, int64_t most, batch *out) {
    lane *in = head(state);
    row_range rows = {state->position, in->rows};
    while (!state->selection || !selection_narrow(state->selection, &rows, 1)) {
        if ((state->selection && state->selection->is_last) || !next_selection(state))
            return false;
    }
    state->position = rows.start;
    rows.end = in->rows;
    bool is_lost;
    if (!line_up(state, &rows.end, &is_lost))
        return false;
    int64_t count = selection_narrow(state->selection, &rows, most);
    *out = (batch){.row_group = in->row_group, .first_row = in->first_row + rows.start};
    creak_error *error = build_columns(state, count, most, &out->columns);
    if (error)
        ledger_stop(state->ledger, error);
    move_to(state, rows.end);
    return !error;
}

bool delivery_next(delivery *state, int64_t most, batch *out) {
    if (!state->has_begun)
        begin_lane(state);
    bool has_selector = head(state)->selector && !lane_is_lost(state);
    if ((has_selector ? next_of_kept_rows : next_of_all_rows)(state, most, out))
        return true;
    if (!state->ledger->failure)
        end_lane(state);
    return false;
}
