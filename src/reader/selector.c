#include "reader/selector.h"

#include "reader/assembly.h"
#include "reader/decode/select.h"

#include <stdlib.h>

enum { SELECTION_OVERHEAD = 1024 };

/* One of the filter's tracks. */
typedef struct operand {
    const track *track;
    column *column;
    piece latest;
    array slice; /* of `latest`, where another operand's piece ends sooner */
} operand;

/* Calls `mark` for each track that gives values or levels to a field beneath `group`. */
static void mark_tracks(lane *in, const creak_field *group, void (*mark)(track *, const leaf_binding *)) {
    for (const creak_field *field = group->children; field < group->children + group->child_count; field++) {
        const leaf_binding *bound = field->leaf_count ? &in->file->binding.leaves[field->first_leaf] : NULL;
        if (bound && bound->links > 0)
            mark(&in->tracks[bound->track], bound);
        mark_tracks(in, field, mark);
    }
}

/* The filter can test a dictionary's entries only as they are stored, and not widened. */
static void mark_operand(track *marked, const leaf_binding *bound) {
    marked->is_operand = true;
    marked->plan.may_defer_lookup &= bound->kind != BOUND_TO_NARROWER_CHUNK;
}

static void mark_delivered(track *marked, const leaf_binding *bound) {
    (void)bound;
    marked->is_delivered = true;
}

bool selector_attach(lane *to, const projection *wanted) {
    selector *made = to->selector = malloc(sizeof *made);
    if (!made)
        return false;
    *made = (selector){.lane = to, .projection = wanted, .chains = calloc(to->track_count + 1, sizeof *made->chains)};
    for (size_t i = 0; i < to->track_count; i++)
        to->tracks[i].plan.may_defer_lookup = true;
    mark_tracks(to, &wanted->filter_columns, mark_operand);
    mark_tracks(to, &wanted->columns, mark_delivered);
    for (const track *each = to->tracks; each < to->tracks + to->track_count; each++) {
        if (each->is_operand && !LIST_PUSH(&made->operands, (operand){.track = each}))
            return false;
    }
    return made->chains != NULL;
}

int64_t selection_narrow(const selection *chosen, row_range *rows, int64_t most) {
    row_range among = {rows->start - chosen->rows.start, rows->end - chosen->rows.start};
    int64_t count = 0;
    for (size_t i = 0; i < chosen->kept.count && count < most; i++) {
        int64_t start = MAX(chosen->kept.items[i].start, among.start);
        int64_t taken = MIN(MIN(chosen->kept.items[i].end, among.end) - start, most - count);
        if (taken <= 0)
            continue;
        if (count == 0)
            rows->start = chosen->rows.start + start;
        rows->end = chosen->rows.start + start + taken;
        count += taken;
    }
    return count;
}

void selection_free(selection *done) {
    for (size_t i = 0; i < done->piece_count; i++)
        piece_clear(&done->pieces[i]);
    free(done->kept.items);
    creak_error_free(done->error);
    free(done);
}

void selector_free(selector *task) {
    if (!task)
        return;
    for (selection *next; task->first; task->first = next) {
        next = task->first->next;
        selection_free(task->first);
    }
    for (size_t i = 0; i < task->operands.count; i++) {
        column_free(task->operands.items[i].column);
        piece_clear(&task->operands.items[i].latest);
    }
    filter_memo_clear(&task->memo);
    free(task->operands.items);
    free(task->chains);
    free(task);
}

/* Decodes the next piece, and hands `facts` all of it but its chain. False without memory. */
static bool refill(operand *from, codec_workspace *workspace, piece *facts) {
    if (!from->column && !(from->column = column_new(&from->track->plan)))
        return false;
    column_next(from->column, workspace, facts);
    array_clear(&from->latest.chain);
    from->latest = (piece){.first_row = facts->first_row,
                           .rows = facts->rows,
                           .chain = facts->chain,
                           .size = facts->size,
                           .is_last = facts->is_last};
    facts->chain = (array){0};
    if (facts->is_last) {
        column_free(from->column);
        from->column = NULL;
    }
    return true;
}

/* The wanted rows that come next, as many as a batch may have. */
static row_range next_wanted_rows(selector *task) {
    const lane *in = task->lane;
    const row_ranges *wanted = &in->plan.wanted;
    while (task->range < wanted->count && wanted->items[task->range].end <= task->position)
        task->range++;
    if (task->range == wanted->count)
        return (row_range){task->position, task->position};
    row_range range = wanted->items[task->range];
    range.start = MAX(range.start, task->position);
    int64_t most = MIN(in->plan.options->batch_rows, in->file->binding.max_batch_rows);
    return (row_range){range.start, range.start + MIN(range.end - range.start, most)};
}

/* Sets the selection's rows to the next that every operand has. False without memory. */
static bool line_up(selector *task, codec_workspace *workspace, selection *out) {
    row_range rows = next_wanted_rows(task);
    bool has_refilled = false, has_failed = false;
    for (size_t i = 0; i < task->operands.count && !has_failed; i++) {
        operand *each = &task->operands.items[i];
        bool is_used_up = !each->latest.is_last && piece_end(&each->latest) <= task->position;
        if (is_used_up && !refill(each, workspace, &out->pieces[i]))
            return false;
        has_refilled |= is_used_up;
        has_failed = out->pieces[i].is_lost;
        rows.end = has_failed ? rows.start : MAX(rows.start, MIN(rows.end, piece_end(&each->latest)));
    }
    out->rows = rows;
    out->is_last = has_failed || (!has_refilled && rows.start == rows.end);
    return true;
}

static size_t track_index(const selector *task, const operand *of_track) {
    return (size_t)(of_track->track - task->lane->tracks);
}

static bool cut_operands(selector *task, row_range rows) {
    for (size_t i = 0; i < task->operands.count; i++) {
        operand *each = &task->operands.items[i];
        row_range inside = {rows.start - each->latest.first_row, rows.end - each->latest.first_row};
        const array *chain = array_cut(&each->latest.chain, inside, task->lane->plan.pool, &each->slice);
        task->chains[track_index(task, each)] = chain;
        if (!chain)
            return false;
    }
    return true;
}

static bool keep_operand_rows(const selector *task, selection *out) {
    for (size_t i = 0; i < task->operands.count; i++) {
        const operand *each = &task->operands.items[i];
        piece *kept = &out->pieces[i];
        kept->first_row = out->rows.start;
        kept->rows = out->rows.end - out->rows.start;
        if (!each->track->is_delivered)
            continue;
        if (!chain_select(task->chains[track_index(task, each)], &out->kept, &each->track->plan, &kept->chain))
            return false;
        out->size += selected_size(each->latest.size, each->latest.rows, kept->chain.length);
    }
    return true;
}

static creak_error *select_rows(selector *task, selection *out) {
    const lane *in = task->lane;
    assembly parts = lane_assembly(in, task->projection, task->chains, out->rows.start);
    int64_t rows = out->rows.end - out->rows.start;
    array values = {0};
    creak_error *error = cut_operands(task, out->rows)
                             ? assemble(&parts, &task->projection->filter_columns, rows, &values)
                             : error_no_memory(parts.where.file);
    if (!error && !(filter_evaluate(task->projection->filter, &task->memo, values.children, rows, &out->kept) &&
                    (out->kept.count == 0 || keep_operand_rows(task, out))))
        error = error_no_memory(parts.where.file);
    array_clear(&values);
    for (size_t i = 0; i < task->operands.count; i++)
        array_clear(&task->operands.items[i].slice);
    return error;
}

selection *selector_next(selector *task, codec_workspace *workspace) {
    selection *out = calloc(1, sizeof *out + task->operands.count * sizeof(piece));
    if (!out)
        return NULL;
    out->piece_count = task->operands.count;
    if (!line_up(task, workspace, out)) {
        selection_free(out);
        return NULL;
    }
    if (out->rows.start < out->rows.end) {
        task->position = out->rows.end;
        out->error = select_rows(task, out);
    }
    if (out->error) {
        out->is_last = true;
        out->kept.count = 0;
    }
    out->size += SELECTION_OVERHEAD + out->kept.capacity * sizeof(row_range);
    return out;
}
