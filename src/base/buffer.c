#include "base/buffer.h"

#include "base/cursor.h"
#include "base/system.h"

#include <creak/base.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* Blocks cut from runs of huge pages. A table that is kept in memory touches each byte once, and in pages of 4 KiB the
 * faults take longer than the decoding does.
 *
 *     arena   | block | hole | block | block | hole |  not yet cut, and so not resident  |
 *
 * Blocks are cut in order, and a hole is never filled: the buffer pool is what reuses memory. An arena goes with its
 * last block, and gives its holes back once they are half of it, so a block pins at most twice its size. */

typedef struct arena arena;

enum { MOST_OPEN_ARENAS = 64 };

/* The arenas that are being cut, one for each thread: two threads that fault on one huge page would each clear it.
 * A zeroed one is empty, and so is one whose blocks have all been given back. The caller has one lock for all calls. */
typedef struct arenas {
    arena *open[MOST_OPEN_ARENAS];
    size_t next_to_close;
} arenas;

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
    size_t touched; /* this and the next are the cutter's own */
    bool is_cold;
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

/* The block is not touched. NULL if there are no huge pages for it. */
static void *arena_cut(arenas *all, size_t size, arena **home) {
    size = whole_lines(size);
    arena *from = *home = size > LARGEST_SHARING ? arena_new(size) : open_arena(all, size);
    if (!from)
        return NULL;
    from->cut += size;
    from->live += size;
    return from->start + from->cut - size;
}

static int64_t microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Makes the block that was just cut resident, without the lock. A virtual machine may have given its free huge pages
 * back to its host, and then one takes longer to fault in than small pages do, which it keeps. Only the time tells. */
static void arena_touch(arena *home, const uint8_t *block_end) {
    enum { COLD_MICROSECONDS = 700 };
    for (; home->start + home->touched < block_end; home->touched += HUGE_PAGE_SIZE) {
        uint8_t *next = home->start + home->touched;
        size_t left = home->size - home->touched;
        if (home->is_cold) {
            system_fault_in(next, MIN(left, HUGE_PAGE_SIZE));
            continue;
        }
        int64_t before = microseconds();
        *(volatile uint8_t *)next = 0;
        if ((home->is_cold = microseconds() - before > COLD_MICROSECONDS))
            system_use_small_pages(next, left);
    }
}

static void arena_give_back(arena *home, void *block, size_t size) {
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

/* Buffers, and their pool. */

enum { ALIGNMENT = 64, SMALLEST_BITS = 6, LARGEST_BITS = 25, STEPS = 8 };
enum { CLASS_COUNT = (LARGEST_BITS - SMALLEST_BITS) * STEPS + 1 };
/* malloc keeps blocks this small for each thread, and needs no lock for them. */
enum { LARGEST_UNPOOLED = 768 };
#define MAX_IDLE_BYTES ((size_t)64 << 20)
/* A read that holds less is left to malloc, and so gets no larger. */
#define LEAST_HELD_FOR_ARENAS ((size_t)8 << 20)

/* AddressSanitizer sees an overrun or a use after release only in a buffer of the exact size that is really freed. */
#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define RECYCLE false
#endif
#elif defined(__SANITIZE_ADDRESS__)
#define RECYCLE false
#endif
#ifndef RECYCLE
#define RECYCLE true
#endif

struct buffer_pool {
    pthread_mutex_t lock;
    size_t users; /* the owner, and each buffer that is out */
    size_t out_bytes, idle_bytes, limit;
    creak_allocator allocator; /* zeroed for malloc and the arenas */
    arenas arenas;
    bool closed;
    pid_t process; /* that made it */
    buffer *idle[CLASS_COUNT];
};

/* Classes lie eight to a power of two, so at most a ninth of a buffer is waste. */
static size_t class_of(size_t size, size_t *capacity) {
    if (size <= (size_t)1 << SMALLEST_BITS) {
        *capacity = (size_t)1 << SMALLEST_BITS;
        return 0;
    }
    unsigned bits = 63 - (unsigned)__builtin_clzll(size - 1);
    size_t step = ((size_t)1 << bits) / STEPS;
    size_t steps = (size - ((size_t)1 << bits) + step - 1) / step;
    *capacity = ((size_t)1 << bits) + steps * step;
    return (bits - SMALLEST_BITS) * STEPS + steps;
}

buffer_pool *buffer_pool_new(void) {
    return buffer_pool_within(SIZE_MAX, (creak_allocator){0});
}

buffer_pool *buffer_pool_within(size_t limit, creak_allocator allocator) {
    buffer_pool *pool = malloc(sizeof *pool);
    if (pool)
        *pool = (buffer_pool){
            .lock = PTHREAD_MUTEX_INITIALIZER, .users = 1, .limit = limit, .allocator = allocator, .process = getpid()};
    return pool;
}

static void leave_and_unlock(buffer_pool *pool) {
    bool last = --pool->users == 0;
    pthread_mutex_unlock(&pool->lock);
    if (last) {
        pthread_mutex_destroy(&pool->lock);
        free(pool);
    }
}

/* The struct, room to align what follows it, and the bytes. */
static size_t block_size(size_t capacity) {
    return sizeof(buffer) + ALIGNMENT + capacity + BUFFER_SLACK;
}

/* Needs the lock. */
static void free_block(buffer_pool *pool, buffer *gone) {
    if (gone->home)
        arena_give_back(gone->home, gone, block_size(gone->capacity));
    else if (pool->allocator.release)
        pool->allocator.release(pool->allocator.self, gone, block_size(gone->capacity));
    else
        free(gone);
}

/* Needs the lock. The largest go first. */
static void free_idle(buffer_pool *pool, size_t kept_bytes) {
    for (size_t i = CLASS_COUNT; pool->idle_bytes > kept_bytes && i-- > 0;)
        while (pool->idle[i] && pool->idle_bytes > kept_bytes) {
            buffer *idle = pool->idle[i];
            pool->idle[i] = idle->next_idle;
            pool->idle_bytes -= idle->capacity;
            free_block(pool, idle);
        }
}

static size_t room_for_idle(const buffer_pool *pool) {
    return pool->closed || !RECYCLE ? 0 : MIN(MAX_IDLE_BYTES, pool->limit - MIN(pool->out_bytes, pool->limit));
}

void buffer_pool_free_idle(buffer_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    free_idle(pool, 0);
    pthread_mutex_unlock(&pool->lock);
}

void buffer_pool_close(buffer_pool *pool) {
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closed = true;
    free_idle(pool, 0);
    leave_and_unlock(pool);
}

static buffer *buffer_in(void *block, size_t capacity, buffer_pool *pool, arena *home) {
    buffer *made = block;
    if (!made)
        return NULL;
    uint8_t *after = (uint8_t *)(made + 1);
    *made =
        (buffer){.data = after + (0 - (uintptr_t)after) % ALIGNMENT, .capacity = capacity, .pool = pool, .home = home};
    atomic_init(&made->references, 1);
    return made;
}

/* Needs the lock. One that is a little too large still saves its page faults. */
static buffer *take_idle(buffer_pool *pool, size_t class) {
    for (size_t i = class; i < MIN(class + STEPS / 2, CLASS_COUNT); i++) {
        buffer *found = pool->idle[i];
        if (found) {
            pool->idle[i] = found->next_idle;
            pool->idle_bytes -= found->capacity;
            atomic_store_explicit(&found->references, 1, memory_order_relaxed);
            return found;
        }
    }
    return NULL;
}

static bool uses_arenas(const buffer_pool *pool) {
    return RECYCLE && !pool->allocator.allocate && pool->out_bytes >= LEAST_HELD_FOR_ARENAS &&
           pool->limit >= (size_t)ROOMY_LIMIT;
}

buffer *buffer_new(buffer_pool *pool, size_t size) {
    if (size >= SIZE_MAX / 2)
        return NULL;
    if (!pool || size <= LARGEST_UNPOOLED)
        return buffer_in(malloc(block_size(size)), size, NULL, NULL);
    size_t rounded, class = class_of(size, &rounded), capacity = RECYCLE && class < CLASS_COUNT ? rounded : size;
    pthread_mutex_lock(&pool->lock);
    buffer *found = take_idle(pool, class);
    pool->users++;
    pool->out_bytes += found ? found->capacity : capacity;
    free_idle(pool, room_for_idle(pool));
    arena *home = NULL;
    void *block = !found && uses_arenas(pool) ? arena_cut(&pool->arenas, block_size(capacity), &home) : NULL;
    pthread_mutex_unlock(&pool->lock);
    if (found)
        return found;

    if (home)
        arena_touch(home, (uint8_t *)block + block_size(capacity));
    if (!block)
        block = pool->allocator.allocate ? pool->allocator.allocate(pool->allocator.self, block_size(capacity))
                                         : malloc(block_size(capacity));
    if (!block) {
        pthread_mutex_lock(&pool->lock);
        pool->out_bytes -= capacity;
        leave_and_unlock(pool);
        return NULL;
    }
    return buffer_in(block, capacity, pool, home);
}

buffer *buffer_retain(buffer *shared) {
    if (shared)
        count_retain(&shared->references);
    return shared;
}

/* A child of fork() may free a batch that it inherited, though the thread that held the lock is gone. Its memory
 * then stays. */
static bool lock_unless_forked(buffer_pool *pool) {
    return pthread_mutex_trylock(&pool->lock) == 0 ||
           (pool->process == getpid() && pthread_mutex_lock(&pool->lock) == 0);
}

void buffer_release(buffer *shared) {
    if (!shared || !count_release(&shared->references))
        return;
    buffer_pool *pool = shared->pool;
    if (!pool)
        free(shared);
    if (!pool || !lock_unless_forked(pool))
        return;
    size_t capacity, class = class_of(shared->capacity, &capacity);
    pool->out_bytes -= shared->capacity;
    if (class < CLASS_COUNT && pool->idle_bytes + capacity <= room_for_idle(pool)) {
        shared->next_idle = pool->idle[class];
        pool->idle[class] = shared;
        pool->idle_bytes += capacity;
    } else {
        free_block(pool, shared);
    }
    leave_and_unlock(pool);
}

bool buffer_reserve(buffer_pool *pool, buffer **slot, size_t keep, size_t size) {
    buffer *old = *slot;
    if (old && old->capacity >= size && atomic_load_explicit(&old->references, memory_order_acquire) == 1)
        return true;
    /* Growth by half keeps repeated appends linear. */
    buffer *grown = buffer_new(pool, MAX(size, keep + keep / 2));
    if (!grown)
        return false;
    if (old && keep)
        memcpy(grown->data, old->data, keep);
    buffer_release(old);
    *slot = grown;
    return true;
}
