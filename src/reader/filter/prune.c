/* Ruling out rows of a row group: by the footer alone first, and only then by what has to be read. */
#include "file/bloom.h"
#include "format/schema/types.h"
#include "reader/decode/instants.h"
#include "reader/filter/zone.h"

#include <stdlib.h>

/* What is known of one of the filter's columns. Each part is read at most once. */
typedef struct evidence {
    bool is_sound; /* it is a leaf whose chunk passed its checks */
    chunk chunk;
    filter_column column; /* with this file's leaf, which may be narrower than the scan's */
    calendar calendar;
    zone whole;
    bool sought_bloom, sought_pages;
    bloom_filter bloom;
    page_locations locations;
    page_summaries summaries;
    zone *pages; /* NULL without a page index that can be used */
} evidence;

typedef struct pruner {
    const bound_filter *filter;
    const creak_file *file;
    const filter_sources *sources;
    int64_t rows;
    evidence *columns;
    bool may_read;
    creak_error *error;
} pruner;

/* Damage rules nothing out, and is left for the read or an audit to report. Returns whether there was no error. */
static bool succeeded(pruner *job, creak_error *error) {
    bool ok = error == NULL;
    error_keep_first(&job->error, error_only_io(error));
    return ok;
}

static void need_memory(pruner *job, bool had_it) {
    if (!had_it)
        error_keep_first(&job->error, error_no_memory(job->file->input.name));
}

/* Bounds are stored numbers, which say nothing where the calendar moves some of the values between them. */
static void forget_moved_bounds(const evidence *known, zone *rows) {
    const bounds *ends = &rows->limits;
    if (known->calendar != CALENDAR_GREGORIAN &&
        !(ends->has_min && instant_is_plain(known->chunk.leaf, known->calendar, ends->min) && ends->has_max &&
          instant_is_plain(known->chunk.leaf, known->calendar, ends->max)))
        rows->limits = (bounds){0};
}

/* The hashes are of values as the scan's own leaf stores them. */
static bool bloom_can_deny(const evidence *known, const test *asked) {
    bool is_as_stored = known->calendar == CALENDAR_GREGORIAN || known->whole.limits.has_min;
    return asked->hashes.count && is_as_stored &&
           fields_have_same_storage(known->column.field, known->chunk.leaf->field) &&
           !(asked->passes_null && known->whole.may_hold_null);
}

static bool bloom_denies(pruner *job, evidence *known, const test *this_test) {
    if (!bloom_can_deny(known, this_test))
        return false;
    if (!known->sought_bloom)
        succeeded(job, bloom_locate(&known->chunk, &known->bloom));
    known->sought_bloom = true;
    bool may_hold = true;
    return known->bloom.blocks &&
           succeeded(job, bloom_may_hold_any(&known->chunk, &known->bloom, this_test->hashes.items,
                                             this_test->hashes.count, &may_hold)) &&
           !may_hold;
}

static bool has_page_zones(pruner *job, evidence *known) {
    const chunk *this_chunk = &known->chunk;
    if (!known->sought_pages && this_chunk->stored.column_index_length &&
        succeeded(job, page_locations_read(this_chunk, &known->locations)) && known->locations.count &&
        succeeded(job, page_summaries_read(this_chunk, &known->locations, &known->summaries)))
        need_memory(job, zones_of_pages(this_chunk, &known->locations, &known->summaries, &known->pages));
    for (int64_t i = 0; !known->sought_pages && known->pages && i < known->locations.count; i++)
        forget_moved_bounds(known, &known->pages[i]);
    known->sought_pages = true;
    return known->pages != NULL;
}

static bool constant_passes(pruner *job, const test *asked) {
    bound_filter alone = *job->filter;
    alone.root = (condition){.kind = CONDITION_TEST, .test = *asked};
    row_ranges kept = {0};
    need_memory(job, filter_evaluate(&alone, NULL, job->sources->constants, 1, &kept));
    free(kept.items);
    return kept.count > 0;
}

static void rows_of_test(pruner *job, const test *this_test, row_ranges *out) {
    if (job->sources->constants[this_test->column].length && !constant_passes(job, this_test))
        return;
    evidence *known = &job->columns[this_test->column];
    const filter_column *column = &known->column;
    possible_results whole = known->is_sound ? zone_possible_results(&known->whole, this_test, column)
                                             : (possible_results){.may_pass = true};
    bool looks_closer = job->may_read && whole.may_fail;
    if (!whole.may_pass || (looks_closer && bloom_denies(job, known, this_test)))
        return;
    if (!looks_closer || job->error || !has_page_zones(job, known)) {
        need_memory(job, ranges_add(out, 0, job->rows));
        return;
    }
    for (int64_t i = 0; i < known->locations.count; i++) {
        if (zone_possible_results(&known->pages[i], this_test, column).may_pass)
            need_memory(job, ranges_add(out, known->locations.pages[i].first_row_index,
                                        page_rows_end(&known->chunk, &known->locations, i)));
    }
}

static bool intersect(const row_ranges *a, const row_ranges *b, row_ranges *out) {
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        row_range of_a = a->items[i], of_b = b->items[j];
        if (!ranges_add(out, MAX(of_a.start, of_b.start), MIN(of_a.end, of_b.end)))
            return false;
        i += of_a.end <= of_b.end;
        j += of_b.end <= of_a.end;
    }
    return true;
}

static bool unite(const row_ranges *a, const row_ranges *b, row_ranges *out) {
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        bool from_a = j == b->count || (i < a->count && a->items[i].start <= b->items[j].start);
        row_range next = from_a ? a->items[i++] : b->items[j++];
        if (!ranges_add(out, next.start, next.end))
            return false;
    }
    return true;
}

static void rows_of(pruner *job, const condition *this_condition, row_ranges *out) {
    if (this_condition->kind == CONDITION_TEST) {
        rows_of_test(job, &this_condition->test, out);
        return;
    }
    bool needs_all = this_condition->kind == CONDITION_ALL;
    need_memory(job, ranges_add(out, 0, needs_all ? job->rows : 0));
    for (size_t i = 0; i < this_condition->parts.count && !job->error; i++) {
        bool has_all = out->count && out->items[0].end - out->items[0].start == job->rows;
        if (needs_all ? out->count == 0 : has_all)
            return;
        row_ranges before = *out, part = {0};
        *out = (row_ranges){0};
        rows_of(job, &this_condition->parts.items[i], &part);
        need_memory(job, (needs_all ? intersect : unite)(&before, &part, out));
        free(before.items);
        free(part.items);
    }
}

static void open_chunks(pruner *job, int64_t group) {
    if (!succeeded(job, group_check(job->file, group)))
        return;
    for (size_t i = 0; i < job->filter->columns.count; i++) {
        const filter_column *column = &job->filter->columns.items[i];
        evidence *known = &job->columns[i];
        known->is_sound = job->sources->leaves[i] >= 0 && !column->is_all_null &&
                          succeeded(job, chunk_parse(job->file, group, job->sources->leaves[i], &known->chunk)) &&
                          succeeded(job, chunk_open(&known->chunk));
        if (!known->is_sound)
            continue;
        known->calendar = calendar_of(job->file->metadata->calendar, known->chunk.leaf, job->filter->calendar);
        known->whole = zone_of_chunk(&known->chunk);
        forget_moved_bounds(known, &known->whole);
        known->column = *column;
        known->column.leaf = known->chunk.leaf;
    }
}

/* Returns whether a page index may rule out rows. */
static bool foresee(const pruner *job, const condition *part, filter_needs *needs) {
    bool uses_index = false;
    if (part->kind != CONDITION_TEST) {
        for (size_t i = 0; i < part->parts.count; i++)
            uses_index |= foresee(job, &part->parts.items[i], needs);
        return uses_index;
    }
    const test *asked = &part->test;
    const evidence *known = &job->columns[asked->column];
    possible_results whole =
        known->is_sound ? zone_possible_results(&known->whole, asked, &known->column) : (possible_results){0};
    if (!whole.may_pass || !whole.may_fail)
        return false;
    if (bloom_can_deny(known, asked))
        needs->lacks_bloom_sizes |=
            !bloom_foresee(&known->chunk, asked->hashes.items, asked->hashes.count, needs->may_read, &needs->ranges);
    const column_chunk *stored = &known->chunk.stored;
    if (!stored->column_index_length)
        return false;
    byte_ranges_add(&needs->ranges, job->file, stored->column_index_offset, stored->column_index_length);
    byte_ranges_add(&needs->ranges, job->file, stored->offset_index_offset, stored->offset_index_length);
    return true;
}

bool filter_foresee(const bound_filter *filter, const creak_file *file, int64_t group, const filter_sources *sources,
                    filter_needs *needs) {
    pruner job = {
        .filter = filter, .file = file, .sources = sources, .rows = file->metadata->groups[group].stored.num_rows};
    job.columns = calloc(filter->columns.count + 1, sizeof *job.columns);
    if (!job.columns)
        return false;
    open_chunks(&job, group);
    row_ranges possible = {0};
    rows_of(&job, &filter->root, &possible);
    bool uses_index = possible.count && foresee(&job, &filter->root, needs);
    free(possible.items);
    free(job.columns);
    creak_error_free(job.error);
    return uses_index;
}

creak_error *filter_prune(const bound_filter *filter, const creak_file *file, int64_t group,
                          const filter_sources *sources, row_ranges *out) {
    pruner job = {
        .filter = filter, .file = file, .sources = sources, .rows = file->metadata->groups[group].stored.num_rows};
    job.columns = calloc(filter->columns.count + 1, sizeof *job.columns);
    if (!job.columns)
        return error_no_memory(file->input.name);
    open_chunks(&job, group);
    rows_of(&job, &filter->root, out);
    if (out->count && !job.error) {
        out->count = 0;
        job.may_read = true;
        rows_of(&job, &filter->root, out);
    }
    for (size_t i = 0; i < filter->columns.count; i++) {
        free(job.columns[i].bloom.bits);
        free(job.columns[i].locations.pages);
        free(job.columns[i].pages);
        page_summaries_clear(&job.columns[i].summaries);
    }
    free(job.columns);
    return job.error;
}
