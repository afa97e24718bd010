#include "reader/planner.h"

#include "reader/selector.h"

#include "file/changes.h"
#include "file/writer.h"
#include "reader/announce.h"

#include <stdlib.h>

/* Below both of these, waking a worker costs more than the row group does, unless the workers are busy opening files.
 */
enum { SMALL_GROUP_BYTES = 64 << 10, SMALL_GROUP_VALUES = 64 << 10 };
/* Row groups whose indexes are announced at once: at first in a read that may end at any row, and otherwise. */
enum { FIRST_INDEX_PREFETCH = 8, MOST_INDEX_PREFETCH = 4096 };
#define MOST_PIECES_SIZE (2.0 * (1 << 30))

/* Always a byte of the file, so that even a row group with wild offsets falls in some split, and fails there. */
static int64_t middle_byte(const creak_metadata *metadata, const group_entry *group) {
    int64_t last = metadata->file_size - 1;
    int64_t start = last;
    int64_t size = 0;
    for (int64_t i = 0; i < group->stored.columns.count; i++)
        if (group->chunks[i].size > 0) {
            start = MIN(start, MAX(group->chunks[i].start, 0));
            size += MIN(group->chunks[i].size, last - size);
        }
    return start + MIN(size / 2, last - start);
}

/* The next row group that the scan chooses and does not skip whole, or CREAK_UNKNOWN. */
static int64_t next_group(planner *plan) {
    const creak_scan *scan = plan->scan;
    const creak_metadata *metadata = plan->current->file->metadata;
    int64_t choices = scan->row_groups.count ? (int64_t)scan->row_groups.count : metadata->group_count;
    while (plan->next_choice < choices && plan->rows_to_plan > 0) {
        int64_t number = scan->row_groups.count ? scan->row_groups.items[plan->next_choice] : plan->next_choice;
        plan->next_choice++;
        const group_entry *group = &metadata->groups[number];
        int64_t middle = scan->has_split ? middle_byte(metadata, group) : 0;
        if (scan->has_split && (middle < scan->split_start || middle >= scan->split_end))
            continue;
        if (plan->rows_to_skip == 0 || plan->rows_to_skip < group->stored.num_rows)
            return number;
        plan->rows_to_skip -= group->stored.num_rows;
    }
    return CREAK_UNKNOWN;
}

/* A limit bounds the plan only where every planned row is delivered. */
static row_range chosen_rows(planner *plan, int64_t rows) {
    row_range chosen = {plan->rows_to_skip, rows};
    plan->rows_to_skip = 0;
    if (!plan->filter && !plan->scan->options.salvage) {
        chosen.end = chosen.start + MIN(rows - chosen.start, plan->rows_to_plan);
        plan->rows_to_plan -= chosen.end - chosen.start;
    }
    return chosen;
}

static creak_error *prune(const planner *plan, lane *this_lane, row_range chosen) {
    row_ranges possible = {0};
    creak_error *error = filter_prune(plan->filter, plan->current->file, this_lane->row_group,
                                      &plan->current->binding.filter, &possible);
    if (error) {
        free(possible.items);
        return error;
    }
    size_t kept = 0;
    this_lane->pruned_rows = chosen.end - chosen.start;
    for (size_t i = 0; i < possible.count; i++) {
        row_range range = {MAX(possible.items[i].start, chosen.start), possible.items[i].end};
        if (range.start < range.end) {
            possible.items[kept++] = range;
            this_lane->pruned_rows -= range.end - range.start;
        }
    }
    possible.count = kept;
    free(this_lane->plan.wanted.items);
    this_lane->plan.wanted = possible;
    return NULL;
}

static creak_error *plan_track(const planner *plan, lane *this_lane, const track_binding *bound, track *out) {
    *out = (track){.plan = {.group = &this_lane->plan, .output = &bound->output}};
    chunk *parsed = &out->plan.chunk;
    creak_error *error = chunk_parse(plan->current->file, this_lane->row_group, bound->leaf, parsed);
    if (!error)
        error = chunk_open(parsed);
    if (!error)
        error = chunk_compare_with_baseline(parsed);
    if (error && plan->scan->options.salvage) {
        out->refusal = error;
        out->is_finished = true;
        return NULL;
    }
    /* A read of only the first rows uses the index too, in place of a check of every header in the chunk. */
    const row_range *first = this_lane->plan.wanted.items;
    bool seeks = this_lane->pruned_rows ||
                 (plan->scan->options.pruning && this_lane->rows && first->end - first->start < this_lane->rows);
    /* Without a sound offset index, pages are passed over by their headers. Salvage tries all of a chunk. */
    return error || !seeks || plan->scan->options.salvage || chunk_writer_bug(parsed, BUG_OFFSET_INDEX)
               ? error
               : error_only_io(page_locations_read(parsed, &out->plan.locations));
}

/* Metadata does not bound what dictionaries, shared prefixes and lists expand to; only the size of a piece does. */
static double most_piece_size(const column_plan *plan) {
    if (plan->chunk.leaf->physical == PHYSICAL_BYTE_ARRAY || plan->chunk.leaf->field->repetition_level > 0)
        return 2.0 * FULL_PIECE_SIZE;
    return (double)MIN(plan->chunk.rows, plan->group->options->batch_rows) *
           MAX(creak_field_width(plan->output), VIEW_SIZE);
}

/* The worst case for memory counts only so far, or a wide table of strings would never get threads. */
static void weigh(const planner *plan, lane *this_lane) {
    double stored = 0, expanded = 0, pieces = 0;
    for (const track *each = this_lane->tracks; each < this_lane->tracks + this_lane->track_count; each++) {
        if (each->refusal)
            continue;
        stored += (double)each->plan.chunk.size;
        expanded += (double)each->plan.chunk.stored.meta_data.total_uncompressed_size;
        pieces += most_piece_size(&each->plan);
    }
    double values = (double)this_lane->rows * (double)this_lane->track_count;
    this_lane->is_small = stored < SMALL_GROUP_BYTES && values < SMALL_GROUP_VALUES;
    this_lane->is_serial = this_lane->is_small && !plan->files->has_workers;
    double most = stored + 2 * expanded + MIN(pieces, MOST_PIECES_SIZE);
    this_lane->most_memory = (int64_t)MAX(MIN(most, 0x1p62), 0);
}

/* Where no chunk is read, the first one's metadata is all that can contradict the row group's count. */
static creak_error *check_row_count(const creak_file *file, int64_t group) {
    if (file->metadata->schema.leaf_count == 0)
        return NULL;
    chunk first;
    creak_error *error = chunk_parse(file, group, 0, &first);
    if (!error)
        error = chunk_check(&first);
    int32_t reason = creak_error_reason(error);
    return reason == CREAK_REASON_VALUE_COUNT_MISMATCH || reason == CREAK_REASON_ROW_COUNT_MISMATCH
               ? error
               : error_only_io(error);
}

/* Without pruning every row is to be checked, and what salvage finds to be whole must not depend on a filter. */
static bool decodes_only_kept_rows(const planner *plan) {
    return plan->filter && plan->scan->options.pruning && !plan->scan->options.salvage;
}

static creak_error *plan_lane(const planner *plan, lane *this_lane, row_range chosen) {
    if (!ranges_add(&this_lane->plan.wanted, chosen.start, chosen.end))
        return error_no_memory(plan->current->file->input.name);
    if (plan->current->is_given_up)
        return NULL;
    creak_error *error = group_check(plan->current->file, this_lane->row_group);
    if (!error && plan->filter && plan->scan->options.pruning && this_lane->rows)
        error = prune(plan, this_lane, chosen);
    if (this_lane->rows && this_lane->plan.wanted.count == 0)
        return error;
    const file_binding *binding = &plan->current->binding;
    if (!error && binding->track_count == 0)
        error = check_row_count(plan->current->file, this_lane->row_group);
    while (!error && this_lane->track_count < binding->track_count) {
        size_t index = this_lane->track_count++;
        error = plan_track(plan, this_lane, &binding->tracks[index], &this_lane->tracks[index]);
    }
    if (error)
        return error;
    if (decodes_only_kept_rows(plan) && this_lane->rows && !selector_attach(this_lane, plan->files->projection))
        return error_no_memory(plan->current->file->input.name);
    lane_announce(this_lane);
    weigh(plan, this_lane);
    return NULL;
}

static void move_to_file(planner *plan, size_t position) {
    plan->position = position;
    plan->current = NULL;
    plan->next_choice = 0;
}

void planner_catch_up(planner *plan) {
    if (plan->position < plan->files->head)
        move_to_file(plan, plan->files->head);
}

int64_t planner_read_ahead(const planner *plan) {
    return plan->rows_to_plan > 0 ? file_queue_read_ahead(plan->files, plan->position) : 0;
}

bool planner_may_end_early(const planner *plan) {
    return plan->scan->options.limit != INT64_MAX && (plan->filter || plan->scan->options.salvage);
}

/* Announces what pruning needs from that row group on, and returns whether it can go on without waiting. */
static bool foresee(const planner *plan, queued_file *file, int64_t choice, bool may_wait) {
    if (!plan->filter || !plan->scan->options.pruning || file->error || file->is_given_up ||
        !origin_read_ahead(file->file->input.origin))
        return true;
    index_prefetch_job job = {plan->scan, plan->filter, file->file, &file->binding};
    index_prefetch_cover(&file->index_prefetch, job, choice,
                         planner_may_end_early(plan) ? MAX(choice, FIRST_INDEX_PREFETCH) : MOST_INDEX_PREFETCH);
    return index_prefetch_is_ready(&file->index_prefetch, job, may_wait);
}

void planner_foresee_files(const planner *plan) {
    if (!plan->filter)
        return;
    int64_t bytes = 0, most_bytes = planner_read_ahead(plan) / 2;
    for (size_t position = plan->position; position < plan->files->hinted && bytes < most_bytes; position++) {
        queued_file *file = file_queue_opened_early(plan->files, position);
        if (file && (position != plan->position || !plan->current))
            foresee(plan, file, 0, false);
        bytes += file ? file->index_prefetch.announced.bytes : 0;
    }
}

static int64_t next_group_of_any_file(planner *plan, bool may_wait) {
    while (plan->rows_to_plan > 0 && (plan->current || file_queue_may_open(plan->files, plan->position))) {
        if (!plan->current && !(plan->current = file_queue_get(plan->files, plan->position)))
            break;
        if (!foresee(plan, plan->current, plan->next_choice, may_wait && plan->position == plan->files->head))
            break;
        int64_t number = plan->current->error ? CREAK_UNKNOWN : next_group(plan);
        if (number != CREAK_UNKNOWN)
            return number;
        if (plan->current->file)
            byte_ranges_release(&plan->current->index_prefetch.announced, plan->current->file);
        move_to_file(plan, plan->position + 1);
    }
    return CREAK_UNKNOWN;
}

bool planner_next(planner *plan, bool may_wait, lane **out) {
    *out = NULL;
    int64_t number = next_group_of_any_file(plan, may_wait);
    if (number == CREAK_UNKNOWN)
        return true;
    buffer *storage = buffer_new(plan->pool, sizeof(lane) + plan->current->binding.track_count * sizeof(track));
    if (!storage)
        return false;
    lane *made = *out = (lane *)storage->data;
    const group_entry *group = &plan->current->file->metadata->groups[number];
    const options *with = &plan->scan->options;
    *made = (lane){
        .storage = storage,
        .file = plan->current,
        .row_group = number,
        .is_serial = true,
        .first_row = group->first_row,
        .rows = group->stored.num_rows,
        .plan =
            {.options = with, .kernels = kernels_best(), .pool = plan->pool, .tap = plan->tap, .budget = &made->budget},
        .budget.limit = with->max_memory_bytes,
    };
    made->error = plan_lane(plan, made, chosen_rows(plan, made->rows));
    return true;
}
