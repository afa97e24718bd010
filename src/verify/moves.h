/* Recognising a file that is new to a baseline as one that is gone from it. A file that was damaged on its way is known
 * too, if its size is the same and so are its chunks, or its footer and modification time. */
#ifndef CREAK_VERIFY_MOVES_H
#define CREAK_VERIFY_MOVES_H

#include "file/baseline/fingerprint.h"

typedef struct move_key {
    uint64_t hash;
    size_t file;
    size_t taken; /* in the first of equal keys: how many of them are known to be of no more use */
} move_key;

/* A zeroed one is empty. */
typedef struct moves {
    LIST(move_key) keys;
    LIST(bool) is_found; /* for each file that is gone */
    bool is_sorted;
} moves;

void moves_clear(moves *gone);
/* Files are numbered from 0 as they are added. False without memory. */
bool moves_add(moves *gone, const fingerprint *print);
/* The number of the file that has become this one, or CREAK_UNKNOWN. Each is found once. */
int64_t moves_find(moves *gone, const fingerprint *print, bool *is_intact);

/* Whether two fingerprints are of the same bytes. */
bool have_same_bytes(const fingerprint *a, const fingerprint *b);

#endif
