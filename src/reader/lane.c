#include "reader/lane.h"

#include "reader/selector.h"

#include <stdlib.h>

void lane_free(lane *of) {
    if (!of)
        return;
    selector_free(of->selector);
    for (track *each = of->tracks; each < of->tracks + of->track_count; each++) {
        column_free(each->column);
        while (each->first) {
            queued_piece *queued = each->first;
            each->first = queued->next;
            piece_clear(&queued->piece);
            free(queued);
        }
        piece_clear(&each->current);
        creak_error_free(each->refusal);
        free(each->plan.locations.pages);
    }
    byte_ranges_release(&of->announced, of->file->file);
    free(of->plan.wanted.items);
    creak_error_free(of->error);
    free(of);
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
