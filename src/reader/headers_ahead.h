/* Under a limit a chunk is read only in part, and yet all of its headers are added up before any row is delivered. Each
 * header says where the next one is, so over a network that would take a round trip for each page of each column. */
#ifndef CREAK_READER_HEADERS_AHEAD_H
#define CREAK_READER_HEADERS_AHEAD_H

#include "reader/lane.h"

bool has_headers_to_fetch(const lane *planned);
/* Walks all of the lane's chunks side by side, and leaves their headers and wanted pages announced. It also asks for
 * the places where the next few headers are likely to be. It waits for the network, and leaves any fault to the read.
 */
void fetch_headers(lane *planned);

#endif
