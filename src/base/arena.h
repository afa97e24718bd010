/* Blocks cut from runs of huge pages. A table that is kept in memory touches each byte once, and in pages of 4 KiB the
 * faults take longer than the decoding does.
 *
 *     arena   | block | hole | block | block | hole |  not yet cut, and so not resident  |
 *
 * Blocks are cut in order, and a hole is never filled: the buffer pool is what reuses memory. An arena goes with its
 * last block, and gives its holes back once they are half of it, so a block pins at most twice its size. */
#ifndef CREAK_BASE_ARENA_H
#define CREAK_BASE_ARENA_H

#include <creak/base.h>

typedef struct arena arena;

enum { MOST_OPEN_ARENAS = 64 };

/* The arenas that are being cut, one for each thread: two threads that fault on one huge page would each clear it.
 * A zeroed one is empty, and so is one whose blocks have all been given back. The caller has one lock for all calls. */
typedef struct arenas {
    arena *open[MOST_OPEN_ARENAS];
    size_t next_to_close;
} arenas;

/* The block is not touched. NULL if there are no huge pages for it. */
void *arena_cut(arenas *all, size_t size, arena **home);
void arena_give_back(arena *home, void *block, size_t size);

#endif
