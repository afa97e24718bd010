/* Keeps the schedule supplied with lanes. For a source that fetches in the background, lanes are planned, and so their
 * bytes announced, as far ahead as the source wants, whatever the number of threads. They wait here until those bytes
 * have arrived, so that no thread blocks on a later row group while an earlier one could be delivered. */
#ifndef CREAK_READER_PREFETCH_H
#define CREAK_READER_PREFETCH_H

#include "reader/planner.h"
#include "reader/schedule.h"

/* A zeroed one is empty. All calls come from the delivering thread. */
typedef struct prefetch {
    lane *first, *last; /* planned, and not in the schedule yet */
    size_t weight;      /* their number, and that of their tracks */
    int64_t waiting_bytes;
    int64_t planned_bytes; /* since the read began */
} prefetch;

/* Afterwards the schedule is empty only if the head of the file queue has no more lanes. False without memory. */
bool prefetch_fill(prefetch *ahead, planner *plan, schedule *work);
/* Frees the lanes of that file, which are the first, here and in the schedule; with NULL, all lanes. It does not wait
 * for the network, unless another reader shares the file. */
void prefetch_drop(prefetch *ahead, schedule *work, const queued_file *file);

#endif
