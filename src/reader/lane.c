#include "reader/lane.h"

#include <stdlib.h>

void lane_free(lane *of) {
    if (!of)
        return;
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
