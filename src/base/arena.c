#include "base/arena.h"

#include "base/system.h"

#include <pthread.h>
#include <stdlib.h>

#define ARENA_SIZE (16 * HUGE_PAGE_SIZE)
/* A larger block has an arena to itself. */
#define LARGEST_SHARING (ARENA_SIZE / 4)

/* It lies at the start of the block that was given back. */
typedef struct hole {
    size_t size;
    struct hole *next;
} hole;

struct arena {
    uint8_t *start;
    size_t size, cut, live;
    hole *holes;   /* that are still resident */
    arena **place; /* among the open ones, or NULL */
    pthread_t cutter;
};

static size_t whole_lines(size_t size) {
    return (size + 63) / 64 * 64;
}

static arena *arena_new(size_t size) {
    arena *made = malloc(sizeof *made);
    uint8_t *start = made ? system_map_huge(size) : NULL;
    if (!start) {
        free(made);
        return NULL;
    }
    *made = (arena){.start = start, .size = size, .cutter = pthread_self()};
    return made;
}

static arena **place_of_thread(arenas *all) {
    arena **vacant = NULL;
    for (arena **place = all->open; place < all->open + MOST_OPEN_ARENAS; place++) {
        if (*place && pthread_equal((*place)->cutter, pthread_self()))
            return place;
        if (!*place && !vacant)
            vacant = place;
    }
    return vacant ? vacant : &all->open[all->next_to_close++ % MOST_OPEN_ARENAS];
}

static arena *open_arena(arenas *all, size_t size) {
    arena **place = place_of_thread(all), *old = *place;
    if (old && pthread_equal(old->cutter, pthread_self()) && old->size - old->cut >= size)
        return old;
    if (old)
        old->place = NULL;
    if ((*place = arena_new(ARENA_SIZE)))
        (*place)->place = place;
    return *place;
}

void *arena_cut(arenas *all, size_t size, arena **home) {
    size = whole_lines(size);
    arena *from = *home = size > LARGEST_SHARING ? arena_new(size) : open_arena(all, size);
    if (!from)
        return NULL;
    from->cut += size;
    from->live += size;
    return from->start + from->cut - size;
}

void arena_give_back(arena *home, void *block, size_t size) {
    size = whole_lines(size);
    home->live -= size;
    if (home->live == 0) {
        if (home->place)
            *home->place = NULL;
        munmap(home->start, home->size);
        free(home);
        return;
    }
    *(hole *)block = (hole){size, home->holes};
    home->holes = block;
    while (home->holes && home->live < home->cut / 2) {
        hole *gone = home->holes;
        home->holes = gone->next;
        system_discard((uint8_t *)gone, gone->size);
    }
}
