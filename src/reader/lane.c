#include "reader/lane.h"

#include "reader/decode/pages_ahead.h"
#include "reader/selector.h"

#include <stdlib.h>

static void free_queue(queued_piece *first) {
    while (first) {
        queued_piece *queued = first;
        first = queued->next;
        piece_clear(&queued->piece);
        free(queued);
    }
}

void lane_free(lane *this_lane) {
    if (!this_lane)
        return;
    selector_free(this_lane->selector);
    for (track *each = this_lane->tracks; each < this_lane->tracks + this_lane->track_count; each++) {
        column_free(each->column);
        pages_ahead_free(each->plan.ahead);
        free_queue(each->first);
        piece_clear(&each->current);
        creak_error_free(each->refusal);
        free(each->plan.locations.pages);
    }
    free_queue(this_lane->spares);
    byte_ranges_release(&this_lane->announced, this_lane->file->file);
    free(this_lane->plan.wanted.items);
    creak_error_free(this_lane->error);
    buffer_release(this_lane->storage);
}

assembly lane_assembly(const lane *in, const projection *wanted, const array *const *chains, int64_t row) {
    assembly parts = {.projection = wanted,
                      .binding = &in->file->binding,
                      .chains = chains,
                      .pool = in->plan.pool,
                      .where = place_of_file(in->file->file->input.name),
                      .first_row = in->first_row + row};
    parts.where.row_group = in->row_group;
    return parts;
}
