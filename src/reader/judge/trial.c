#include "reader/judge/trial.h"

#include <stdlib.h>

enum { ERROR_MEMORY = 512 }; /* roughly */

typedef enum witness { BY_HEADER, BY_INDEX, BY_ORDER, BY_CHUNK } witness;

/* A false claim. A writer's bug gives the same one for page after page, so a series of pages shares the first. */
typedef struct dispute {
    objection objection;
    witness witness;
    size_t first_page, pages;
    bool costs_rows;
} dispute;

typedef struct trial {
    trial_record record;
    page_reader *pages;
    ruling *ruling;
    const chunk_tap *tap;
    void *tap_state;
    creak_error *failure; /* that ends the trial */
    size_t memory_mark;

    summary page, all;
    LIST(dispute) disputes;
    bool lacks_crc, is_dictionary_verified;

    bool bloom_holds_dictionary; /* so that indices need no look */
    bool is_page_denied;
    kept_value denied;
    creak_error *denial; /* the first */

    int direction;          /* in which the values are declared to go: 1, -1, or 0 if that is not heard */
    kept_value latest;      /* the last value in that order */
    bool has_latest;        /* no fault lies between it and the next */
    bool is_latest_on_page; /* and not on the one before */
    creak_error *disorder;  /* in the current page */
    bool is_disorder_at_start;

    summary stray;           /* the extremes of the first page that its entry in the column index blames */
    uint32_t stray_dispute;  /* the first such dispute */
    bool misses_both_bounds; /* some such page does */
} trial;

static const chunk *chunk_of(const trial *self) {
    return self->record.whole.chunk;
}

static void require_memory(trial *self, bool has_memory) {
    if (!has_memory)
        error_keep_first(&self->failure, error_no_memory(chunk_place(chunk_of(self)).file));
}

/* Consumes the error. Consecutive rows that are lost to the same one are one loss. */
static void add_loss(trial *self, creak_error *error, fault_cost cost) {
    ruling *out = self->ruling;
    loss *last = out->losses.count ? &out->losses.items[out->losses.count - 1] : NULL;
    if (!error_is_loss(error)) {
        error_keep_first(&self->failure, error);
    } else if (last && errors_share_cause(last->error, error) && ranges_join(&last->cost.rows, cost.rows)) {
        last->cost.has_doubt |= cost.has_doubt;
        creak_error_free(error);
    } else if (!LIST_PUSH(&out->losses, (loss){error, cost, out->losses.count})) {
        creak_error_free(error);
        require_memory(self, false);
    }
}

/* Consumes a finding that costs no row. It may be NULL. A bad sector under an index is one, but every read cares. */
static void note_false_claim(trial *self, creak_error *error) {
    if (creak_error_reason(error) == CREAK_REASON_REMOTE_FAILED)
        error_keep_first(&self->failure, error);
    else if (creak_error_is(error, CREAK_IO))
        add_loss(self, error, (fault_cost){0});
    else if (error && self->tap)
        self->tap->note_false_claim(self->tap->self, chunk_of(self)->leaf, error);
    else
        creak_error_free(error);
}

/* Consumes the error, and gives whether there was one. */
static bool is_unreadable(trial *self, creak_error *error) {
    note_false_claim(self, error);
    return error != NULL;
}

static void read_side_data(trial *self) {
    trial_record *record = &self->record;
    record->lacks_locations =
        self->failure || is_unreadable(self, page_locations_read(chunk_of(self), &record->locations));
    record->lacks_summaries =
        self->failure || is_unreadable(self, page_summaries_read(chunk_of(self), NULL, &record->summaries));
    creak_error *error = self->failure ? NULL : bloom_locate(chunk_of(self), &record->bloom);
    /* The specification does not say how a boolean is hashed. */
    if (!error && record->bloom.blocks && chunk_of(self)->leaf->physical != PHYSICAL_BOOLEAN)
        error = bloom_load(chunk_of(self), &record->bloom);
    record->lacks_bloom = is_unreadable(self, error);
}

/* The position of the first value that is not in the filter, or the count. */
static size_t first_denied(const bloom_filter *filter, const value_run *run) {
    size_t i = 0;
    while (i < run->count && bloom_may_hold(filter, bloom_hash(run_value(run, i))))
        i++;
    return i;
}

static void ask_bloom(trial *self, const value_run *run) {
    size_t position = first_denied(&self->record.bloom, run);
    self->is_page_denied = position < run->count;
    require_memory(self, !self->is_page_denied || keep_value(&self->denied, run_value(run, position)));
}

static void check_order(trial *self, const value_run *run) {
    const checked_part *whole = &self->record.whole;
    sort_order order = whole->rules.order;
    creak_bytes before = kept_bytes(&self->latest);
    for (size_t i = 0; i < run->count; i++) {
        creak_bytes value = run_value(run, i);
        if (stored_is_nan(order, value))
            continue;
        if (self->has_latest && self->direction * stored_compare(order, before, value) > 0) {
            creak_error *error = ERROR_AT(page_place(whole->chunk, &self->pages->page), SORT_ORDER_MISMATCH,
                                          "The footer says that the row group is sorted by this column, %s, but ",
                                          self->direction > 0 ? "ascending" : "descending");
            error = error_with_more(error_with_value(error, whole->column, value), " follows ");
            self->disorder = error_with_value(error, whole->column, before);
            self->is_disorder_at_start = !self->is_latest_on_page;
            return;
        }
        before = value;
        self->has_latest = self->is_latest_on_page = true;
    }
    require_memory(self, before.data == self->latest.items || keep_value(&self->latest, before));
}

static void take_values(void *state, const value_run *run) {
    trial *self = state;
    require_memory(self, summary_take(&self->page, run));
    if (self->record.bloom.bits && !self->is_page_denied && !(run->indices && self->bloom_holds_dictionary))
        ask_bloom(self, run);
    if (self->direction && !self->disorder && !page_is_verified(self->pages))
        check_order(self, run);
}

static void hear_dictionary(trial *self) {
    const value_block *entries = &self->pages->loaded.dictionary->stored;
    value_run run = {entries, (size_t)chunk_of(self)->leaf->width, NULL, entries->count};
    self->record.whole.has_dictionary = true;
    self->ruling->dictionary_offset = self->pages->page.offset;
    self->is_dictionary_verified = page_is_verified(self->pages);
    self->bloom_holds_dictionary = self->record.bloom.bits && first_denied(&self->record.bloom, &run) == run.count;
    if (self->tap_state)
        self->tap->dictionary(self->tap_state, &self->pages->page);
}

static dispute *dispute_numbered(const trial *self, uint32_t number) {
    return &self->disputes.items[number - 1];
}

/* Consumes an objection to the next page, or to the chunk. Gives the number of its dispute if it blames the values. */
static uint32_t add_dispute(trial *self, objection found, witness by) {
    size_t next_page = self->ruling->pages.count;
    dispute *last = self->disputes.count ? dispute_numbered(self, (uint32_t)self->disputes.count) : NULL;
    if (!found.error)
        return 0;
    bool goes_on = last && by != BY_CHUNK && last->witness == by && last->first_page + last->pages == next_page &&
                   last->objection.blame == found.blame &&
                   creak_error_writer_bug(last->objection.error) == creak_error_writer_bug(found.error);
    if (goes_on) {
        last->pages++;
        creak_error_free(found.error);
    } else if (!LIST_PUSH(&self->disputes, (dispute){found, by, next_page, 1, false})) {
        creak_error_free(found.error);
        require_memory(self, false);
        return 0;
    }
    return found.blame == BLAMES_NOTHING ? 0 : (uint32_t)self->disputes.count;
}

static void note_stray(trial *self, uint32_t number, int ends_met) {
    self->misses_both_bounds |= ends_met == 0;
    if (self->stray_dispute)
        return;
    self->stray_dispute = number;
    self->stray.has_extremes = self->page.has_extremes;
    require_memory(self, keep_value(&self->stray.min, kept_bytes(&self->page.min)) &&
                             keep_value(&self->stray.max, kept_bytes(&self->page.max)));
}

/* One changed value can break every claim about its page, so only the gravest objection is kept. */
static void hear_claims(trial *self, const checked_part *checked, tried_page *tried) {
    trial_record *record = &self->record;
    const page *decoded = &self->pages->page;
    objection found = graver_objection(claims_check_values(checked, page_statistics(decoded)),
                                       claims_check_header_nulls(checked, decoded));
    witness by = BY_HEADER;
    int ends_met = 0;
    if (!record->is_out_of_step && decoded->number < record->summaries.count) {
        const page_summary *entry = &record->summaries.pages[decoded->number];
        objection to_entry = claims_check_entry(checked, entry);
        ends_met = entry_ends_met(checked, &self->page, entry);
        tried->fits_entry = ends_met == 2 && !to_entry.blame;
        record->has_false_entry |= to_entry.error != NULL;
        by = !found.error || to_entry.blame > found.blame ? BY_INDEX : BY_HEADER;
        found = graver_objection(found, to_entry);
    }
    bool blames_page_before = false;
    if (!found.blame && self->disorder) {
        found = graver_objection(found, (objection){creak_error_copy(self->disorder), BLAMES_VALUES});
        by = BY_ORDER;
        blames_page_before = self->is_disorder_at_start;
    }
    tried->dispute = add_dispute(self, found, by);
    if (by == BY_INDEX && tried->dispute)
        note_stray(self, tried->dispute, ends_met);
    if (blames_page_before)
        self->ruling->pages.items[self->ruling->pages.count - 1].dispute = tried->dispute;
}

static void hear_data_page(trial *self, const checked_part *checked) {
    const page *decoded = &self->pages->page;
    const page_counts *counts = &self->pages->counts;
    tried_page tried = {
        .offset = decoded->offset,
        .number = decoded->number,
        .first_row = counts->first_row,
        .rows = (int32_t)counts->rows,
        .starts_inside_row = counts->starts_inside_row,
        .is_verified = page_is_verified(self->pages),
        .is_indexed = encoding_is_indexed(decoded->encoding),
        .is_denied = self->is_page_denied,
        .is_outlier = self->page.has_extremes &&
                      chunk_bounds_exclude(checked, kept_bytes(&self->page.min), kept_bytes(&self->page.max)),
    };
    hear_claims(self, checked, &tried);
    require_memory(self, decoded->entries == 0 || LIST_PUSH(&self->ruling->pages, tried));
    self->lacks_crc |= !tried.is_verified;
    /* Values that may be damaged say nothing against the claims about the chunk. */
    if (tried.dispute && !(tried.is_verified && (!tried.is_indexed || self->is_dictionary_verified))) {
        self->record.whole.is_partial = true;
        self->has_latest = false;
        return;
    }
    if (tried.is_denied && !self->denial)
        self->denial =
            error_with_value(ERROR_AT(place_at(checked->where, self->record.bloom.offset), BLOOM_FILTER_INVALID,
                                      "The chunk's Bloom filter does not contain the value "),
                             checked->column, kept_bytes(&self->denied));
    summary_merge(&self->all, &self->page);
}

static void take_data_page(trial *self, bool is_sound) {
    trial_record *record = &self->record;
    const page *decoded = &self->pages->page;
    /* After pages that were passed over, its number may be a guess. */
    bool follows_last = decoded->number == record->data_pages;
    if (!follows_last)
        record->is_out_of_step |= decoded->number >= record->locations.count ||
                                  record->locations.pages[decoded->number].offset != decoded->offset;
    record->has_bad_page |= !is_sound || !follows_last;
    checked_part checked = claims_of_page(&record->whole, decoded, &self->page);
    checked.is_partial = !is_sound;
    judge_count(self->pages, &self->page);
    if (self->tap_state)
        require_memory(self,
                       self->tap->page(self->tap_state, &checked, decoded, is_sound ? &self->pages->counts : NULL));
    if (is_sound)
        hear_data_page(self, &checked);
    record->data_pages++;
    summary_reset(&self->page);
    creak_error_free(self->disorder);
    self->disorder = NULL;
    self->is_page_denied = self->is_latest_on_page = false;
}

static void walk(trial *self) {
    page_reader *pages = self->pages;
    while (!self->failure && !pages->at_end) {
        creak_error *error = page_reader_next(pages, 0);
        if (!error && pages->has_page)
            error = judge_bytes(pages, &self->record.whole, &(value_sink){take_values, self});
        if (pages->has_page && page_is_data(&pages->page))
            take_data_page(self, !error);
        else if (pages->has_page && !error)
            hear_dictionary(self);
        if (error) {
            self->has_latest = false;
            add_loss(self, error, pages->cost);
        }
        size_t size = self->ruling->pages.count * sizeof(tried_page) +
                      (self->ruling->losses.count + self->disputes.count) * ERROR_MEMORY;
        fault problem;
        if (!budget_raise(pages->plan->group->budget, &self->memory_mark, size, &problem))
            error_keep_first(&self->failure, error_from_fault(chunk_place(chunk_of(self)), &problem));
    }
    self->record.is_complete = !self->failure && !pages->has_failed;
}

/* A filter that lacks a value which the statistics name as well is at odds with those, whatever the pages hold. */
static bool bloom_denies_a_bound(const trial *self) {
    bounds claimed = bounds_current(&self->record.whole.rules, &chunk_of(self)->stored.meta_data.statistics);
    const creak_bytes ends[][2] = {{claimed.min, kept_bytes(&self->all.min)},
                                   {claimed.max, kept_bytes(&self->all.max)}};
    bool denies = false;
    for (size_t i = 0; i < COUNT_OF(ends) && self->all.has_extremes && claimed.has_min && claimed.has_max; i++)
        denies |= bytes_equal(ends[i][0], ends[i][1]) && !bloom_may_hold(&self->record.bloom, bloom_hash(ends[i][1]));
    return denies;
}

static void hear_chunk(trial *self) {
    checked_part *whole = &self->record.whole;
    const statistics *claimed = &whole->chunk->stored.meta_data.statistics;
    objection found = graver_objection(claims_check_values(whole, claimed), claims_check_nulls(whole, claimed));
    if (self->lacks_crc && !self->pages->loader.options->trusts_values)
        found = graver_objection(found, claims_check_histogram(whole));
    uint32_t by_statistics = add_dispute(self, found, BY_CHUNK), by_bloom = 0;
    if (self->denial)
        by_bloom = add_dispute(
            self,
            (objection){creak_error_copy(self->denial), bloom_denies_a_bound(self) ? BLAMES_NOTHING : BLAMES_VALUES},
            BY_CHUNK);
    for (size_t i = 0; i < self->ruling->pages.count; i++) {
        tried_page *each = &self->ruling->pages.items[i];
        if (!each->dispute && (found.blame != BLAMES_OUTLIERS || each->is_outlier))
            each->dispute = by_statistics;
        if (!each->dispute && each->is_denied)
            each->dispute = by_bloom;
    }
}

/* If the chunk failed with no page to blame, its pages are not those that its metadata describes. And an index of the
 * wrong length is one fault, whatever its entries then seem to say of the wrong pages. */
static void dismiss_the_index(trial *self) {
    self->stray_dispute = 0;
    for (size_t i = 0; i < self->ruling->pages.count; i++) {
        tried_page *each = &self->ruling->pages.items[i];
        if (each->dispute && dispute_numbered(self, each->dispute)->witness == BY_INDEX)
            each->dispute = 0;
    }
    for (size_t i = 0; i < self->disputes.count; i++) {
        dispute *each = &self->disputes.items[i];
        if (each->witness == BY_INDEX) {
            creak_error_free(each->objection.error);
            each->objection.error = NULL;
        }
    }
}

/* One changed number in the index would leave all else in order. A page that has moved comes with damage at the edges
 * of what moved, or fits the entry of another that does not, or misses both bounds in an index that has exact ones. */
static bool have_pages_moved(const trial *self) {
    const page_summaries *index = &self->record.summaries;
    bool has_moved = self->pages->has_failed;
    for (size_t i = 0; i < self->ruling->pages.count && !has_moved; i++) {
        const tried_page *each = &self->ruling->pages.items[i];
        has_moved = each->fits_entry
                        ? self->misses_both_bounds
                        : each->number < index->count && self->stray.has_extremes &&
                              i != dispute_numbered(self, self->stray_dispute)->first_page &&
                              entry_ends_met(&self->record.whole, &self->stray, &index->pages[each->number]) == 2;
    }
    return has_moved;
}

/* A wrong value in a page of indices may come from the dictionary, and then be in its other pages too. */
static uint32_t dispute_of_dictionary(const trial *self) {
    for (size_t i = 0; i < self->ruling->pages.count && !self->is_dictionary_verified; i++) {
        const tried_page *each = &self->ruling->pages.items[i];
        if (each->is_indexed && each->dispute &&
            dispute_numbered(self, each->dispute)->objection.blame != BLAMES_LEVELS)
            return each->dispute;
    }
    return 0;
}

static creak_error *error_of_series(const dispute *series) {
    size_t more = series->pages - 1;
    return more ? error_with_more(series->objection.error, "; likewise in %zu page%s right after it", more,
                                  more == 1 ? "" : "s")
                : series->objection.error;
}

static void lose_page(trial *self, const tried_page *lost, uint32_t number, bool is_vouched_for) {
    dispute *cause = dispute_numbered(self, number);
    if (!cause->costs_rows)
        cause->objection.error = error_against_values(error_of_series(cause), is_vouched_for);
    cause->costs_rows = self->record.whole.is_partial = true;
    row_range rows = {MAX(lost->first_row - lost->starts_inside_row, 0), lost->first_row + lost->rows};
    add_loss(self, creak_error_copy(cause->objection.error), (fault_cost){rows, false});
}

static void weigh(trial *self) {
    uint32_t of_dictionary = dispute_of_dictionary(self);
    uint32_t of_place = self->stray_dispute && have_pages_moved(self) ? self->stray_dispute : 0;
    for (size_t i = 0; i < self->ruling->pages.count; i++) {
        tried_page *each = &self->ruling->pages.items[i];
        uint32_t against_bytes = !each->is_verified && each->dispute ? each->dispute
                                 : each->is_indexed                  ? of_dictionary
                                                                     : 0;
        /* Among damage, a page outside the chunk's bounds may be another chunk's. */
        uint32_t against_place = each->fits_entry                              ? 0
                                 : each->is_outlier && self->pages->has_failed ? each->dispute
                                                                               : of_place;
        uint32_t against = self->pages->loader.options->trusts_values ? 0
                           : against_bytes                            ? against_bytes
                                                                      : against_place;
        each->is_kept = !against && each->first_row != CREAK_UNKNOWN;
        if (against && each->first_row != CREAK_UNKNOWN)
            lose_page(self, each, each->dispute ? each->dispute : against, each->is_verified && !against_bytes);
    }
}

static int compare_losses(const void *a, const void *b) {
    const loss *left = a, *right = b;
    int by_row = COMPARE(left->cost.rows.start, right->cost.rows.start);
    return by_row ? by_row : COMPARE(left->order, right->order);
}

static void give_ruling(trial *self) {
    trial_record *record = &self->record;
    record->whole.is_partial |= !record->is_complete;
    bool is_as_described = record->is_complete || record->has_bad_page;
    int64_t pages = record->is_complete ? record->data_pages : record->locations.count;
    if (!is_as_described || (pages && record->summaries.count != pages))
        dismiss_the_index(self);
    if (is_as_described)
        hear_chunk(self);
    weigh(self);
    for (size_t i = 0; i < self->disputes.count; i++) {
        dispute *each = &self->disputes.items[i];
        if (each->objection.error && !each->costs_rows) {
            note_false_claim(self, error_of_series(each));
            each->objection.error = NULL;
        }
    }
    if (self->ruling->losses.count > 1)
        qsort(self->ruling->losses.items, self->ruling->losses.count, sizeof(loss), compare_losses);
}

static void trial_clear(trial *self) {
    for (size_t i = 0; i < self->disputes.count; i++)
        creak_error_free(self->disputes.items[i].objection.error);
    free(self->disputes.items);
    creak_error_free(self->denial);
    free(self->denied.items);
    free(self->latest.items);
    summary_clear(&self->page);
    summary_clear(&self->all);
    summary_clear(&self->stray);
    free(self->record.locations.pages);
    page_summaries_clear(&self->record.summaries);
    free(self->record.bloom.bits);
}

static void open_trial(trial *self) {
    const chunk *tried = &self->pages->plan->chunk;
    checked_part *whole = &self->record.whole;
    *whole = claims_of_chunk(tried, &self->all);
    self->page.order = self->all.order = self->stray.order = whole->rules.order;
    bool descends = false;
    if (chunk_sort_key(tried, &descends) == 0 && whole->rules.order != SORT_NONE &&
        !self->pages->loader.options->trusts_values)
        self->direction = descends ? -1 : 1;
    read_side_data(self);
    if (!self->tap)
        return;
    whole->note_oddity = self->tap->note_oddity;
    whole->listener = self->tap->self;
    self->tap_state = self->tap->begin(self->tap->self, &self->record);
    require_memory(self, self->tap_state != NULL);
}

creak_error *trial_hold(page_reader *pages, creak_error *refusal, ruling *out) {
    trial self = {
        .record.ruling = out, .pages = pages, .ruling = out, .tap = pages->plan->group->tap, .failure = refusal};
    open_trial(&self);
    walk(&self);
    self.record.pages_end = pages->walker.scan.offset;
    if (!self.failure)
        give_ruling(&self);
    self.record.whole.is_partial |= self.failure != NULL;
    if (self.tap_state)
        self.tap->end(self.tap_state);
    trial_clear(&self);
    page_reader_rewind(pages);
    return self.failure;
}

void ruling_clear(ruling *ruled) {
    while (ruling_has_loss(ruled))
        creak_error_free(ruling_take_loss(ruled).error);
    free(ruled->losses.items);
    free(ruled->pages.items);
}

creak_error *ruling_next_page(ruling *ruled, page_reader *pages, int64_t first_wanted_row) {
    while (ruled->next_page < ruled->pages.count) {
        const tried_page *next = &ruled->pages.items[ruled->next_page++];
        if (!next->is_kept || (next->rows > 0 && next->first_row + next->rows <= first_wanted_row))
            continue;
        /* The trial may have ended after a second dictionary, which took the first with it. */
        creak_error *error = next->is_indexed && ruled->dictionary_offset && !pages->loaded.dictionary
                                 ? page_reader_revisit(pages, ruled->dictionary_offset, CREAK_DICTIONARY_PAGE, NULL)
                                 : NULL;
        page_counts counts = {next->first_row, next->rows, next->starts_inside_row};
        return error ? error : page_reader_revisit(pages, next->offset, next->number, &counts);
    }
    pages->at_end = true;
    return NULL;
}

bool ruling_continues_row(const ruling *ruled, int64_t row) {
    const tried_page *next = ruled->next_page < ruled->pages.count ? &ruled->pages.items[ruled->next_page] : NULL;
    return next && next->is_kept && next->first_row == row && next->starts_inside_row;
}
