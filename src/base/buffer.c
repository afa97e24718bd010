#include "base/buffer.h"

#include "base/cursor.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { ALIGNMENT = 64, SMALLEST_BITS = 6, LARGEST_BITS = 25, STEPS = 4 };
enum { CLASS_COUNT = (LARGEST_BITS - SMALLEST_BITS) * STEPS + 1 };
/* malloc keeps blocks this small for each thread, and needs no lock for them. */
enum { LARGEST_UNPOOLED = 768 };
#define MAX_IDLE_BYTES ((size_t)64 << 20)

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
    size_t idle_bytes;
    bool closed;
    pid_t process; /* that made it */
    buffer *idle[CLASS_COUNT];
};

/* Classes lie four to a power of two, so at most a fifth of a buffer is waste. */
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
    buffer_pool *pool = malloc(sizeof *pool);
    if (pool)
        *pool = (buffer_pool){.lock = PTHREAD_MUTEX_INITIALIZER, .users = 1, .process = getpid()};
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

void buffer_pool_close(buffer_pool *pool) {
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closed = true;
    for (size_t i = 0; i < CLASS_COUNT; i++)
        while (pool->idle[i]) {
            buffer *idle = pool->idle[i];
            pool->idle[i] = idle->next_idle;
            free(idle);
        }
    leave_and_unlock(pool);
}

static buffer *allocate(size_t capacity) {
    buffer *made = capacity < SIZE_MAX / 2 ? malloc(sizeof *made + ALIGNMENT + capacity + BUFFER_SLACK) : NULL;
    if (!made)
        return NULL;
    uint8_t *after = (uint8_t *)(made + 1);
    made->data = after + (ALIGNMENT - (uintptr_t)after % ALIGNMENT);
    made->capacity = capacity;
    made->pool = NULL;
    atomic_init(&made->references, 1);
    return made;
}

buffer *buffer_new(buffer_pool *pool, size_t size) {
    if (!RECYCLE || !pool || size <= LARGEST_UNPOOLED || size > (size_t)1 << LARGEST_BITS)
        return allocate(size);
    size_t capacity;
    size_t class = class_of(size, &capacity);
    pthread_mutex_lock(&pool->lock);
    buffer *found = pool->idle[class];
    if (found) {
        pool->idle[class] = found->next_idle;
        pool->idle_bytes -= capacity;
        atomic_store_explicit(&found->references, 1, memory_order_relaxed);
    } else {
        found = allocate(capacity);
    }
    if (found) {
        found->pool = pool;
        pool->users++;
    }
    pthread_mutex_unlock(&pool->lock);
    return found;
}

buffer *buffer_retain(buffer *shared) {
    if (shared)
        count_retain(&shared->references);
    return shared;
}

/* A child of fork() may free a batch that it inherited, though the thread that held the lock is gone. */
static bool lock_unless_forked(buffer_pool *pool) {
    return pthread_mutex_trylock(&pool->lock) == 0 ||
           (pool->process == getpid() && pthread_mutex_lock(&pool->lock) == 0);
}

void buffer_release(buffer *shared) {
    if (!shared || !count_release(&shared->references))
        return;
    buffer_pool *pool = shared->pool;
    size_t capacity;
    size_t class = class_of(shared->capacity, &capacity);
    if (!pool || !lock_unless_forked(pool)) {
        free(shared);
        return;
    }
    bool keep = !pool->closed && pool->idle_bytes + capacity <= MAX_IDLE_BYTES;
    if (keep) {
        shared->next_idle = pool->idle[class];
        pool->idle[class] = shared;
        pool->idle_bytes += capacity;
    }
    leave_and_unlock(pool);
    if (!keep)
        free(shared);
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
