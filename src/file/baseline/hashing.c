#include "file/baseline/hashing.h"

#include "io/fetch.h"

#include <isa-l/crc64.h>
#include <pthread.h>
#include <stdlib.h>

enum { BLOCK_SIZE = 256 << 10 };

uint64_t hash_continue(uint64_t hash, creak_bytes more) {
    return more.size ? crc64_ecma_refl(hash, more.data, more.size) : hash;
}

static creak_error *add_range(uint64_t *hash, const input *in, place where, int64_t start, int64_t size) {
    if (size <= 0)
        return NULL;
    uint8_t *block = malloc((size_t)MIN(size, BLOCK_SIZE));
    creak_error *error = block ? NULL : error_no_memory(in->name);
    if (size > BLOCK_SIZE)
        input_will_read(in, start, size);
    for (int64_t done = 0, step; block && !error && done < size; done += step) {
        step = MIN(size - done, BLOCK_SIZE);
        error = fetch_part(in, PART_UNIDENTIFIED, where, start + done, block, (size_t)step);
        *hash = hash_continue(*hash, (creak_bytes){block, error ? 0 : (size_t)step});
    }
    if (size > BLOCK_SIZE)
        input_done_reading(in, start, size);
    free(block);
    return error;
}

creak_error *hash_of_range(const input *in, place where, int64_t start, int64_t size, uint64_t *out) {
    *out = 0;
    return add_range(out, in, where, start, size);
}

creak_error *hash_of_footer(const input *in, const fingerprint *layout, uint64_t *out) {
    int64_t size = MIN(layout->footer_size, in->size);
    return hash_of_range(in, place_of_file(in->name), in->size - size, size, out);
}

static int compare_starts(const void *left, const void *right) {
    const hashed_chunk *a = *(const hashed_chunk *const *)left, *b = *(const hashed_chunk *const *)right;
    return COMPARE(a->start, b->start);
}

/* NULL without memory. */
static const hashed_chunk **sorted_by_start(const fingerprint *layout) {
    const hashed_chunk **sorted = malloc((layout->chunks.count + 1) * sizeof(hashed_chunk *));
    for (size_t i = 0; sorted && i < layout->chunks.count; i++)
        sorted[i] = &layout->chunks.items[i];
    if (sorted)
        qsort(sorted, layout->chunks.count, sizeof(hashed_chunk *), compare_starts);
    return sorted;
}

creak_error *hash_of_rest(const input *in, const fingerprint *layout, uint64_t *out) {
    const hashed_chunk **sorted = sorted_by_start(layout);
    if (!sorted)
        return error_no_memory(in->name);
    *out = 0;
    creak_error *error = NULL;
    int64_t at = 0;
    for (size_t i = 0; !error && i <= layout->chunks.count; i++) {
        bool is_last = i == layout->chunks.count;
        int64_t end = is_last ? layout->size - layout->footer_size : sorted[i]->start;
        error = add_range(out, in, place_of_file(in->name), at, end - at);
        at = is_last ? at : MAX(at, end + sorted[i]->size);
    }
    free(sorted);
    return error;
}

typedef struct chunk_progress {
    pthread_mutex_t lock;
    int64_t done;  /* bytes from the chunk's start */
    uint64_t hash; /* of those */
} chunk_progress;

struct chunk_hasher {
    input *in;
    const fingerprint *layout;
    const hashed_chunk **by_start;
    chunk_progress progress[]; /* for each of the layout's chunks */
};

/* Takes the bytes that continue what is done, if there are any. */
static void advance(chunk_progress *progress, const hashed_chunk *part, int64_t offset, creak_bytes read) {
    int64_t next = part->start + progress->done;
    int64_t size = MIN(offset + (int64_t)read.size, part->start + part->size) - next;
    if (next < offset || size <= 0)
        return;
    progress->hash = hash_continue(progress->hash, (creak_bytes){read.data + (next - offset), (size_t)size});
    progress->done += size;
}

static void observe(void *self, int64_t offset, creak_bytes read) {
    chunk_hasher *hasher = self;
    size_t count = hasher->layout->chunks.count, first = 0;
    for (size_t end = count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (hasher->by_start[middle]->start + hasher->by_start[middle]->size <= offset)
            first = middle + 1;
        else
            end = middle;
    }
    for (; first < count && hasher->by_start[first]->start < offset + (int64_t)read.size; first++) {
        const hashed_chunk *part = hasher->by_start[first];
        chunk_progress *progress = &hasher->progress[part - hasher->layout->chunks.items];
        pthread_mutex_lock(&progress->lock);
        advance(progress, part, offset, read);
        pthread_mutex_unlock(&progress->lock);
    }
}

chunk_hasher *chunk_hasher_new(input *in, const fingerprint *layout) {
    chunk_hasher *hasher = malloc(sizeof *hasher + layout->chunks.count * sizeof(chunk_progress));
    const hashed_chunk **by_start = hasher ? sorted_by_start(layout) : NULL;
    if (!by_start) {
        free(hasher);
        return NULL;
    }
    *hasher = (chunk_hasher){in, layout, by_start};
    for (size_t i = 0; i < layout->chunks.count; i++)
        hasher->progress[i] = (chunk_progress){.lock = PTHREAD_MUTEX_INITIALIZER};
    in->observer = (read_observer){observe, hasher};
    return hasher;
}

void chunk_hasher_free(chunk_hasher *hasher) {
    if (!hasher)
        return;
    hasher->in->observer = (read_observer){0};
    for (size_t i = 0; i < hasher->layout->chunks.count; i++)
        pthread_mutex_destroy(&hasher->progress[i].lock);
    free(hasher->by_start);
    free(hasher);
}

creak_error *chunk_hasher_finish(chunk_hasher *hasher, size_t index, uint64_t *out, bool *has_read) {
    const hashed_chunk *part = &hasher->layout->chunks.items[index];
    const chunk_progress *progress = &hasher->progress[index];
    *out = progress->hash;
    if (progress->done == part->size)
        return NULL;
    *has_read = true;
    hasher->in->observer = (read_observer){0};
    return add_range(out, hasher->in, place_of_file(hasher->in->name), part->start + progress->done,
                     part->size - progress->done);
}
