/* The search for a schema among the files of the same table, on disk. It looks in these places, in order:
 *
 *     the file's folder
 *     `_common_metadata` and `_metadata`, there and above each `key=value` folder
 *     the other partitions, from the nearest level up
 *     for a file under `_temporary`, where Hadoop's writers work: all those for the folder that it was to be moved to,
 *     and then the tasks that finished
 *
 * Each place is read once, however many damaged files ask, and what it gives does not depend on which asks first. */
#ifndef CREAK_DAMAGE_RECOVER_NEIGHBOURS_H
#define CREAK_DAMAGE_RECOVER_NEIGHBOURS_H

#include "damage/recover/candidate.h"

/* What has been read so far. A scan shares one with its copies, on any threads. */
typedef struct neighbourhood neighbourhood;

/* NULL without memory. */
neighbourhood *neighbourhood_new(void);
neighbourhood *neighbourhood_retain(neighbourhood *known);
void neighbourhood_release(neighbourhood *known);

/* Looks from the place numbered `*next` on, and moves past the first that has intact files. `out`, which is zeroed,
 * gets a description then, and their schema if they agree; it borrows from `known`. Fails as consensus_ask does. */
creak_error *neighbours_ask(neighbourhood *known, const origin *file, const options *limits, size_t *next,
                            schema_candidate *out);

#endif
