#include "blocks.h"

#include "spool.h"

#include <fcntl.h>
#include <unistd.h>

static void block_free(block_set *set, block *old) {
    network_stop(&old->request);
    *(old->bytes ? &set->in_memory : &set->on_disk) -= old->end - old->start;
    creak_error_free(old->request.error);
    free(old->bytes);
    free(old);
}

void blocks_clear(block_set *set) {
    for (size_t i = set->count; i-- > 0;)
        network_cancel(&set->items[i]->request);
    for (size_t i = 0; i < set->count; i++)
        block_free(set, set->items[i]);
    free(set->items);
    if (set->has_file)
        close(set->file);
    *set = (block_set){.target = set->target, .version = set->version};
}

size_t blocks_index_after(const block_set *set, int64_t offset) {
    size_t low = 0, high = set->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (set->items[middle]->end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

block *blocks_find(const block_set *set, int64_t offset) {
    size_t index = blocks_index_after(set, offset);
    return index < set->count && set->items[index]->start <= offset ? set->items[index] : NULL;
}

static bool on_take(request *asked, const uint8_t *bytes, size_t size) {
    memcpy(((block *)asked)->bytes + asked->received, bytes, size);
    return true;
}

block *blocks_add(block_set *set, int64_t start, int64_t end) {
    static const request_kind kind = {.take = on_take};
    block *added = RESERVE_ONE(set) ? malloc(sizeof *added) : NULL;
    uint8_t *bytes = added ? malloc((size_t)(end - start)) : NULL;
    if (!bytes) {
        free(added);
        return NULL;
    }
    *added = (block){.request = {.kind = &kind, .target = set->target, .has_version = true, .version = *set->version},
                     .start = start,
                     .end = end,
                     .bytes = bytes};
    size_t index = blocks_index_after(set, start);
    memmove(set->items + index + 1, set->items + index, (set->count++ - index) * sizeof *set->items);
    set->items[index] = added;
    set->in_memory += end - start;
    request_aim(&added->request, start, end - start);
    network_submit(&added->request);
    return added;
}

void blocks_remove(block_set *set, size_t index) {
    block *old = set->items[index];
    if (!old->bytes && !system_punch_hole(set->file, old->start, old->end - old->start))
        set->left_on_disk += old->end - old->start;
    block_free(set, old);
    memmove(set->items + index, set->items + index + 1, (--set->count - index) * sizeof *set->items);
}

static bool write_to_disk(block_set *set, const block *full) {
    int64_t size = full->end - full->start;
    if (full->request.error || set->cannot_write ||
        size > set->target->via->settings.max_spool_bytes - set->on_disk - set->left_on_disk)
        return false;
    if (!set->has_file)
        set->has_file = (set->file = temporary_file_open()) >= 0;
    set->cannot_write = !set->has_file || !temporary_file_write(set->file, full->start, full->bytes, (size_t)size);
    return !set->cannot_write;
}

void blocks_evict(block_set *set, size_t index) {
    block *full = set->items[index];
    if (!write_to_disk(set, full)) {
        blocks_remove(set, index);
        return;
    }
    free(full->bytes);
    full->bytes = NULL;
    set->in_memory -= full->end - full->start;
    set->on_disk += full->end - full->start;
}

/* What came before a failure is still good, so the error strikes at the first byte that is missing. */
creak_error *block_read(const block_set *set, block *from, int64_t offset, uint8_t *bytes, int64_t *length) {
    int64_t skipped = offset - from->start;
    *length = MIN(*length, from->end - offset);
    progress reached;
    creak_error *error = network_wait(&from->request, skipped + *length, &reached);
    if (error || reached.arrived < skipped + *length)
        return error ? error : creak_error_copy(from->request.error);
    if (!from->bytes)
        return temporary_file_read(set->file, offset, bytes, (size_t)*length);
    memcpy(bytes, from->bytes + skipped, (size_t)*length);
    return NULL;
}
