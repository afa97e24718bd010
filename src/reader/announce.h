/* Telling a source which bytes a lane will read. */
#ifndef CREAK_READER_ANNOUNCE_H
#define CREAK_READER_ANNOUNCE_H

#include "reader/lane.h"

/* Announces the pages that hold its wanted rows and, for an audit, what its chunks' metadata points to. */
void lane_announce(lane *planned);

/* The part of its row group up to the last wanted row, from 0 to 1. */
double wanted_share(const column_plan *plan);
/* How many bytes from the chunk's start lane_announce deals with. Where a limit ends inside a chunk that has no index,
 * it can only estimate: the dictionary, and the wanted rows' share of the rest. */
int64_t announced_reach(const column_plan *plan);

#endif
