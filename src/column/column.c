#include "column/column.h"

#include "column/caveats.h"
#include "column/chain_builder.h"
#include "column/recovery.h"

#include <stdlib.h>

enum { LINK_OVERHEAD = 1024 }; /* what an array and its buffers cost, however few their rows */

/* Rows that are lost to one fault, and to those that merely follow from it. */
typedef struct loss {
    bool is_pending;
    int64_t start, end;
    creak_error *error;
} loss;

struct column {
    const column_plan *plan;
    page_reader pages;
    chain_builder builder;
    recovery recovery;
    bool is_started, has_failed, lost_dictionary;
    int64_t row;      /* the rows that have begun in the levels taken so far */
    int64_t position; /* where the next piece may start */
    size_t range;     /* the first wanted range that ends after it */
    loss loss;
    creak_error *next_fault; /* met while looking for the end of a loss, and not yet dealt with */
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
        page_reader_clear(&reading->pages, reading->pages.at_end && !reading->has_failed);
    }
    recovery_clear(&reading->recovery);
    creak_error_free(reading->loss.error);
    creak_error_free(reading->next_fault);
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
    creak_error *error = page_reader_next(pages, first_wanted_row);
    if (!error && pages->is_open && pages->counts.first_row != CREAK_UNKNOWN)
        reading->row = pages->counts.first_row;
    return error;
}

/* Takes up to `rows` more rows from the open page, into the piece or into nothing. */
static creak_error *take_run(column *reading, size_t rows, bool keep, size_t *entries) {
    page_reader *pages = &reading->pages;
    level_run run = page_levels_take(&pages->levels, rows, keep ? chain_builder_room(&reading->builder) : SIZE_MAX);
    reading->row += (int64_t)run.rows;
    *entries = run.levels.count;
    fault problem;
    bool taken =
        *entries == 0 || (keep ? chain_builder_append(&reading->builder, &run, &problem)
                               : source_discard(&pages->source, level_run_values(&pages->levels, &run), &problem));
    if (!taken)
        return page_reader_fail(pages, &problem);
    if (!pages->levels.left)
        page_reader_close_page(pages);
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
        if (!pages->is_open && (pages->at_end || (arrived && (pages->is_whole_rows || reading->row == 0))))
            return NULL;
        size_t entries = 1;
        creak_error *error = pages->is_open ? take_run(reading, (size_t)MAX(end - reading->row, 0), keep, &entries)
                                            : open_next_page(reading, keep ? reading->row : end);
        if (error || (entries == 0 && pages->is_open))
            return error;
    }
}

/* Runs through the pages that are left, for their faults alone. */
static creak_error *drain(column *reading) {
    page_reader *pages = &reading->pages;
    creak_error *error = NULL;
    for (size_t entries; !error && (pages->is_open || !pages->at_end);)
        error = pages->is_open ? take_run(reading, SIZE_MAX, false, &entries) : page_reader_next(pages, 0);
    return error;
}

/* A page that is missing, doubled or miscounted shifts the rows after it, and shows only in the chunk's totals. So the
 * headers are added up first, unless an offset index guards each page or the walk would fetch the chunk twice. */
static creak_error *survey(column *reading) {
    const column_plan *plan = reading->plan;
    bool salvages = options_of(reading)->salvage;
    if (plan->group->tap || !(salvages || (plan->chunk.file->input.origin->is_local && !plan->locations.count)))
        return NULL;
    creak_error *error = recovery_survey(&reading->pages);
    if (!error || creak_error_is(error, CREAK_IO))
        return error;
    if (salvages)
        return recovery_follow_index(&reading->recovery, &reading->pages, error);
    creak_error *on_page = drain(reading); /* which may tell the page at fault */
    error_keep_first(&on_page, error);
    return on_page;
}

static creak_error *start(column *reading, codec_workspace *workspace) {
    const chunk *of = &reading->plan->chunk;
    reading->is_started = true;
    creak_error *error = page_reader_start(&reading->pages, reading->plan);
    reading->pages.loader.workspace = workspace;
    fault problem;
    if (!error && !(chain_builder_start(&reading->builder, &reading->pages.source, &problem) &&
                    codec_check_available(of->stored.meta_data.codec, &problem)))
        error = error_from_fault(chunk_place(of), &problem);
    return error ? error : survey(reading);
}

/* A chunk that is read to its last row is also read to its end, since a wrong count shows only there. */
static creak_error *fill(column *reading, row_range cell) {
    creak_error *error = NULL;
    if (cell.start < cell.end) {
        error = advance(reading, cell.start, cell.start, false);
        if (!error)
            error = advance(reading, cell.start, cell.end, true);
    }
    bool reached_end = cell.start < cell.end ? reading->row == total_rows(reading) : cell.end == total_rows(reading);
    bool wants_end = cell.start < cell.end || total_rows(reading) == 0 || reading->plan->group->tap;
    return !error && reached_end && wants_end ? drain(reading) : error;
}

/* Whether `error` tells nothing new after `first`. */
static bool follows_from(const column *reading, const creak_error *error, const creak_error *first) {
    int32_t reason = creak_error_reason(error);
    if (reason == CREAK_REASON_DICTIONARY_MISSING && reading->lost_dictionary)
        return true;
    if (reason == CREAK_REASON_VALUE_COUNT_MISMATCH || reason == CREAK_REASON_ROW_COUNT_MISMATCH)
        return reading->has_failed && reading->pages.reach != REACH_PAGE;
    return creak_error_is(error, CREAK_UNSUPPORTED) && reason == creak_error_reason(first);
}

/* Moves past the latest fault, and gives the rows that it costs. */
static creak_error *resume(column *reading, row_range *lost) {
    page_reader *pages = &reading->pages;
    int64_t first = pages->reach == REACH_PAGE ? pages->counts.first_row : pages->next_row;
    reading->lost_dictionary |= pages->reach == REACH_DICTIONARY || (pages->reach == REACH_HEADER && first == 0);
    bool cuts_last_row;
    creak_error *error = recovery_resume(&reading->recovery, pages, &cuts_last_row);
    bool is_placed = !error && pages->next_row != CREAK_UNKNOWN && !pages->at_end;
    lost->start = first == CREAK_UNKNOWN ? total_rows(reading) : MAX(first - cuts_last_row, 0);
    lost->end = is_placed ? pages->next_row : total_rows(reading);
    reading->row = lost->end;
    reading->has_failed = true;
    return error;
}

/* Turns a fault into the pending loss. An audit goes on looking for faults after the last row that can be placed. */
static creak_error *begin_loss(column *reading, creak_error *error) {
    page_reader *pages = &reading->pages;
    bool is_news = !follows_from(reading, error, NULL);
    reading->lost_dictionary |= creak_error_reason(error) == CREAK_REASON_DICTIONARY_MISSING;
    /* A wrong total shows at the chunk's end, and casts doubt on the rows that are not out yet. */
    int64_t doubted = pages->at_end && is_news ? reading->position : INT64_MAX;
    row_range lost, more = {0};
    creak_error *failure = resume(reading, &lost);
    while (!failure && !pages->at_end && (lost.end < total_rows(reading) || reading->plan->group->tap)) {
        creak_error *next = open_next_page(reading, 0);
        if (!next || !follows_from(reading, next, error)) {
            reading->next_fault = next;
            break;
        }
        creak_error_free(next);
        failure = resume(reading, &more);
        lost.end = MAX(lost.end, more.end);
    }
    if (failure || !is_news) {
        creak_error_free(error);
        error = NULL;
    }
    reading->loss =
        (loss){true, MAX(MIN(lost.start, doubted), reading->position), MAX(lost.end, reading->position), error};
    return failure;
}

static void give_loss(column *reading, piece *out) {
    *out = (piece){.first_row = reading->loss.start,
                   .rows = reading->loss.end - reading->loss.start,
                   .is_lost = true,
                   .error = reading->loss.error};
    reading->position = reading->loss.end;
    reading->loss = (loss){0};
}

static void give_up(column *reading, creak_error *error, piece *out) {
    array_clear(&out->chain);
    reading->has_failed = true;
    *out = (piece){.first_row = reading->position,
                   .rows = total_rows(reading) - reading->position,
                   .is_lost = true,
                   .is_last = true,
                   .error = error};
}

static void decode_piece(column *reading, piece *out) {
    row_range cell = next_cell(reading);
    creak_error *error = reading->next_fault ? reading->next_fault : fill(reading, cell);
    reading->next_fault = NULL;
    int64_t end = MIN(reading->row, cell.end);
    if (error && options_of(reading)->salvage && error_is_loss(error)) {
        error = begin_loss(reading, error);
        end = MIN(end, reading->loss.start);
    }
    fault problem;
    *out = (piece){.first_row = cell.start,
                   .rows = MAX(end - cell.start, 0),
                   .size = chain_builder_size(&reading->builder) + (size_t)reading->builder.link_count * LINK_OVERHEAD};
    if (!error && !chain_builder_finish(&reading->builder, (size_t)out->rows, &out->chain, &problem))
        error = error_from_fault(chunk_place(&reading->plan->chunk), &problem);
    if (error) {
        give_up(reading, error, out);
    } else if (out->rows) {
        reading->position = end;
    } else if (reading->loss.is_pending) {
        array_clear(&out->chain);
        give_loss(reading, out);
    }
}

static bool is_finished(column *reading) {
    row_range cell = next_cell(reading);
    bool audits_on = reading->plan->group->tap && (reading->pages.is_open || !reading->pages.at_end);
    return cell.start == cell.end && !reading->loss.is_pending && !reading->next_fault && !audits_on;
}

void column_next(column *reading, codec_workspace *workspace, piece *out) {
    *out = (piece){0};
    creak_error *error = reading->is_started ? NULL : start(reading, workspace);
    reading->pages.loader.workspace = workspace;
    if (error)
        give_up(reading, error, out);
    else if (reading->loss.is_pending)
        give_loss(reading, out);
    else
        decode_piece(reading, out);
    out->is_last = out->is_last || is_finished(reading);
    out->coverage = reading->pages.loader.coverage;
    reading->pages.loader.coverage = (page_coverage){0};
    out->caveats = reading->pages.source.caveats | calendar_caveat(reading->pages.plan, &out->chain);
}
