/* Telling a source which bytes a lane will read. */
#ifndef CREAK_READER_ANNOUNCE_H
#define CREAK_READER_ANNOUNCE_H

#include "reader/lane.h"

/* Announces the pages that hold its wanted rows and, for an audit, what its chunks' metadata points to. */
void lane_announce(lane *planned);

#endif
