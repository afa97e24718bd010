#include "ahead.h"

#include <pthread.h>

enum {
    MAX_BLOCK = 4 << 20,   /* long enough to hide a store's latency, and short enough to use many connections */
    BLOCKS_IN_BUDGET = 16, /* so that a small budget still keeps several requests in flight */
    FIRST_GUESS = 8 << 10, /* what a small read that nobody announced brings */
    MIN_BLOCK = 32 << 10,
    SMALL_GAP = 8 << 10, /* unwanted bytes that are always fetched to spare a request */
    NEARBY = 64 << 10,   /* a read this close after a block follows on from it */
    MAX_BLOCKS = 4096,   /* bounds the bookkeeping where ranges are tiny */
};

typedef struct range {
    int64_t start, end;
    int users; /* 0 once it is released; it stays until the list is swept */
} range;

struct ahead_group {
    atomic_long references;
    pthread_mutex_t lock; /* of the group and all of its members */
    ring members;         /* in the order in which they were opened */
};

struct read_ahead {
    ahead_group *group;
    ring link;
    int64_t budget, block_size, end;
    block_set blocks;
    struct {
        range *items; /* ascending, without overlaps */
        size_t count, capacity;
    } ranges;
    size_t live_count;
    int64_t live_bytes;
    int64_t frontier; /* all announced bytes before it were requested */
};

ahead_group *ahead_group_new(void) {
    ahead_group *group = malloc(sizeof *group);
    if (group) {
        *group = (ahead_group){.references = 1, .lock = PTHREAD_MUTEX_INITIALIZER};
        ring_start(&group->members);
    }
    return group;
}

ahead_group *ahead_group_retain(ahead_group *group) {
    atomic_fetch_add(&group->references, 1);
    return group;
}

void ahead_group_release(ahead_group *group) {
    if (!group || atomic_fetch_sub(&group->references, 1) > 1)
        return;
    pthread_mutex_destroy(&group->lock);
    free(group);
}

static int64_t held_by_all(const ahead_group *group) {
    int64_t held = 0;
    for (const read_ahead *each = RING_FIRST(read_ahead, &group->members); each;
         each = RING_NEXT(read_ahead, &group->members, each))
        held += each->blocks.in_memory;
    return held;
}

read_ahead *read_ahead_new(ahead_group *group, resource *target, const version *opened, int64_t end) {
    read_ahead *ahead = malloc(sizeof *ahead);
    if (!ahead)
        return NULL;
    int64_t budget = target->via->settings.read_ahead_bytes;
    *ahead = (read_ahead){.group = group,
                          .budget = budget,
                          .block_size = MIN(MAX(budget / BLOCKS_IN_BUDGET, MIN(budget, MIN_BLOCK)), MAX_BLOCK),
                          .end = end,
                          .blocks = {.target = target, .version = opened},
                          .frontier = end};
    pthread_mutex_lock(&group->lock);
    ring_append(&group->members, &ahead->link);
    pthread_mutex_unlock(&group->lock);
    return ahead;
}

void read_ahead_free(read_ahead *ahead) {
    if (!ahead)
        return;
    pthread_mutex_lock(&ahead->group->lock);
    ring_remove(&ahead->link);
    pthread_mutex_unlock(&ahead->group->lock);
    blocks_clear(&ahead->blocks);
    free(ahead->ranges.items);
    free(ahead);
}

/* The index of the first range that ends after `offset`, or the count. */
static size_t range_index_after(const read_ahead *ahead, int64_t offset) {
    size_t low = 0, high = ahead->ranges.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ahead->ranges.items[middle].end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The first range that is not released, and has bytes from `start` up to `end`; or NULL. */
static range *live_range(const read_ahead *ahead, int64_t start, int64_t end) {
    for (size_t i = range_index_after(ahead, start); i < ahead->ranges.count && ahead->ranges.items[i].start < end; i++)
        if (ahead->ranges.items[i].users)
            return &ahead->ranges.items[i];
    return NULL;
}

static bool is_needed(const read_ahead *ahead, const block *held) {
    return live_range(ahead, held->start, held->end);
}

/* It replaces the released ranges in its way, and no other is. Without memory, its bytes are fetched when read. */
static void insert_range(read_ahead *ahead, range added) {
    if (added.start >= added.end || !RESERVE_ONE(&ahead->ranges))
        return;
    range *all = ahead->ranges.items;
    size_t first = range_index_after(ahead, added.start), last = first;
    while (last < ahead->ranges.count && all[last].start < added.end)
        last++;
    memmove(all + first + 1, all + last, (ahead->ranges.count - last) * sizeof *all);
    all[first] = added;
    ahead->ranges.count = ahead->ranges.count + 1 - (last - first);
    ahead->live_count++;
    ahead->live_bytes += added.end - added.start;
    ahead->frontier = MIN(ahead->frontier, added.start);
}

void read_ahead_announce(read_ahead *ahead, int64_t offset, int64_t length) {
    int64_t end = ahead->budget ? MIN(offset + length, ahead->end) : offset;
    pthread_mutex_lock(&ahead->group->lock);
    while (offset < end) {
        range *met = live_range(ahead, offset, end), before = {offset, met ? met->start : end, 1};
        offset = met ? met->end : end;
        if (met)
            met->users++;
        insert_range(ahead, before);
    }
    pthread_mutex_unlock(&ahead->group->lock);
}

static void sweep_ranges(read_ahead *ahead) {
    size_t kept = 0;
    for (size_t i = 0; i < ahead->ranges.count; i++)
        if (ahead->ranges.items[i].users)
            ahead->ranges.items[kept++] = ahead->ranges.items[i];
    ahead->ranges.count = kept;
}

static void remove_unneeded(read_ahead *ahead, int64_t start, int64_t end) {
    block_set *set = &ahead->blocks;
    for (size_t i = blocks_index_after(set, start); i < set->count && set->items[i]->start < end;)
        if (set->items[i]->readers || is_needed(ahead, set->items[i]))
            i++;
        else
            blocks_remove(set, i);
}

void read_ahead_release(read_ahead *ahead, int64_t offset, int64_t length) {
    int64_t end = offset + length, freed_start = offset, freed_end = end;
    pthread_mutex_lock(&ahead->group->lock);
    for (size_t i = range_index_after(ahead, offset); i < ahead->ranges.count && ahead->ranges.items[i].start < end;
         i++) {
        range *each = &ahead->ranges.items[i];
        if (each->users && --each->users == 0) {
            freed_start = MIN(freed_start, each->start);
            freed_end = MAX(freed_end, each->end);
            ahead->live_count--;
            ahead->live_bytes -= each->end - each->start;
        }
    }
    if (ahead->live_count <= ahead->ranges.count / 2)
        sweep_ranges(ahead);
    remove_unneeded(ahead, freed_start, freed_end);
    pthread_mutex_unlock(&ahead->group->lock);
}

/* Which blocks may give up their memory. Each level includes those before it. */
typedef enum eviction { EVICT_UNNEEDED, EVICT_READ, EVICT_ANY } eviction;

static eviction level_of(const read_ahead *ahead, const block *held) {
    return !held->last_read ? EVICT_ANY : is_needed(ahead, held) ? EVICT_READ : EVICT_UNNEEDED;
}

/* The lowest level goes first; within it the least recently read, or the furthest ahead. The count if none may go. */
static size_t choose_victim(const read_ahead *ahead, eviction most) {
    const block_set *set = &ahead->blocks;
    size_t victim = set->count;
    for (size_t i = 0; i < set->count; i++) {
        block *each = set->items[i];
        eviction level = level_of(ahead, each);
        if (!each->bytes || each->readers || level > most)
            continue;
        bool is_better = victim == set->count || level < most || each->last_read <= set->items[victim]->last_read;
        if (is_better && network_progress(&each->request).has_ended) {
            victim = i;
            most = level;
        }
    }
    return victim;
}

static bool make_room(read_ahead *ahead, int64_t size, int64_t budget, eviction most) {
    block_set *set = &ahead->blocks;
    while (set->in_memory + size > budget || set->count >= MAX_BLOCKS) {
        size_t victim = choose_victim(ahead, most);
        if (victim == set->count)
            return false;
        if (is_needed(ahead, set->items[victim]) && set->count < MAX_BLOCKS)
            blocks_evict(set, victim);
        else
            blocks_remove(set, victim);
    }
    return true;
}

/* The first offset from `offset` on that no block holds. `*next_start` is where a block begins again. */
static int64_t first_missing(const read_ahead *ahead, int64_t offset, int64_t *next_start) {
    const block_set *set = &ahead->blocks;
    size_t index = blocks_index_after(set, offset);
    for (; index < set->count && set->items[index]->start <= offset; index++)
        offset = set->items[index]->end;
    *next_start = index < set->count ? set->items[index]->start : ahead->end;
    return offset;
}

/* Where a request that starts at `start`, inside `first`, ends once it has taken in the ranges beside it, up to
 * `limit`. A gap is crossed if it is small, or wastes at most a fifth of the request. */
static int64_t merged_end(const read_ahead *ahead, const range *first, int64_t start, int64_t limit) {
    int64_t end = MIN(first->end, limit), wanted = end - start;
    for (const range *next; end < limit && (next = live_range(ahead, end, limit));) {
        int64_t next_end = MIN(next->end, limit);
        wanted += next_end - next->start;
        if (next->start - end > SMALL_GAP && next_end - start - wanted > wanted / 4)
            break;
        end = next_end;
    }
    return end;
}

/* Requests announced bytes in file order, while the object holds no more than `budget`. */
static void request_announced(read_ahead *ahead, int64_t budget, eviction most) {
    for (const range *next; (next = live_range(ahead, ahead->frontier, ahead->end));) {
        int64_t limit, start = first_missing(ahead, MAX(next->start, ahead->frontier), &limit);
        ahead->frontier = start;
        if (start >= next->end)
            continue;
        int64_t end = merged_end(ahead, next, start, MIN(limit, start + ahead->block_size));
        if (!make_room(ahead, end - start, budget, most) || !blocks_add(&ahead->blocks, start, end))
            return;
        ahead->frontier = end;
    }
    ahead->frontier = ahead->end;
}

/* Objects that nobody is reading get what is left of the budget, in the order in which they were opened. */
static void request_for_others(ahead_group *group, const read_ahead *current) {
    int64_t held = CREAK_UNKNOWN;
    for (read_ahead *each = RING_FIRST(read_ahead, &group->members); each;
         each = RING_NEXT(read_ahead, &group->members, each)) {
        if (each == current || each->frontier >= each->end)
            continue;
        int64_t of_others = (held == CREAK_UNKNOWN ? held_by_all(group) : held) - each->blocks.in_memory;
        request_announced(each, each->budget - of_others, EVICT_UNNEEDED);
        if (each->frontier < each->end)
            return;
        held = of_others + each->blocks.in_memory;
    }
}

/* A backlog of a few blocks will fit once a row group is released. A large one means that the row group itself does not
 * fit, and then what was read makes way. */
static void request_all_announced(read_ahead *current) {
    bool is_overfull = current->live_bytes - current->blocks.on_disk > current->budget + current->budget / 2;
    request_announced(current, current->budget,
                      is_overfull && !current->blocks.cannot_write ? EVICT_READ : EVICT_UNNEEDED);
    request_for_others(current->group, current);
}

void read_ahead_start(read_ahead *ahead) {
    pthread_mutex_lock(&ahead->group->lock);
    request_for_others(ahead->group, NULL);
    pthread_mutex_unlock(&ahead->group->lock);
}

static bool has_ended(const block_set *set, int64_t start, int64_t end) {
    for (size_t i = blocks_index_after(set, start); start < end; start = set->items[i++]->end) {
        block *each = i < set->count ? set->items[i] : NULL;
        if (!each || each->start > start)
            return false;
        progress reached = network_progress(&each->request);
        if (!reached.has_ended && each->start + reached.arrived < end)
            return false;
    }
    return true;
}

bool read_ahead_has_arrived(read_ahead *ahead, int64_t offset, int64_t length) {
    int64_t end = MIN(offset + length, ahead->end);
    bool has_arrived = true;
    pthread_mutex_lock(&ahead->group->lock);
    for (const range *next; has_arrived && offset < end && (next = live_range(ahead, offset, end)); offset = next->end)
        has_arrived = has_ended(&ahead->blocks, MAX(next->start, offset), MIN(next->end, end));
    if (!has_arrived)
        request_for_others(ahead->group, NULL);
    pthread_mutex_unlock(&ahead->group->lock);
    return has_arrived;
}

/* How far to fetch for a read that nobody announced: four times as far as the block that it follows on from, and a good
 * part of the budget once blocks have reached their full size. */
static int64_t guessed_reach(const read_ahead *ahead, int64_t offset) {
    const block_set *set = &ahead->blocks;
    const block *holder = blocks_find(set, offset);
    int64_t start = holder ? holder->start : offset;
    size_t index = blocks_index_after(set, start);
    const block *before = index ? set->items[index - 1] : NULL;
    bool follows_on = before && before->last_read && start - before->end <= NEARBY && !is_needed(ahead, before);
    int64_t size = follows_on ? before->end - before->start : 0;
    if (size >= ahead->block_size)
        return ahead->budget / 4;
    return holder ? 0 : MIN(MAX(4 * size, FIRST_GUESS), ahead->block_size);
}

/* How far to fetch inside an announced range. Without a disk, bytes that lose their place must be fetched again, so
 * each range gets only its share. */
static int64_t announced_reach(const read_ahead *ahead) {
    const block_set *set = &ahead->blocks;
    bool has_disk =
        !set->cannot_write && set->on_disk + set->left_on_disk < set->target->via->settings.max_spool_bytes - MAX_BLOCK;
    return ahead->budget / (has_disk ? 4 : 2 * (int64_t)MAX(ahead->live_count, 2));
}

/* Gives the block that holds `offset`, with one more reader, and requests what is missing after it. That block is
 * requested even if the budget is spent on others that are still on their way. NULL without memory. */
static block *request_around(read_ahead *ahead, int64_t offset, int64_t length) {
    block_set *set = &ahead->blocks;
    const range *within = live_range(ahead, offset, offset + 1);
    int64_t reach = within ? announced_reach(ahead) : guessed_reach(ahead, offset);
    int64_t last = within ? within->end : MIN(ahead->end, reach > length ? INT64_MAX : offset + length);
    int64_t size = ahead->budget ? MIN(MAX(length, reach), ahead->block_size) : length;
    int64_t limit, start = first_missing(ahead, offset, &limit);
    if (start == offset) {
        int64_t end = MIN(MIN(start + size, limit), last);
        make_room(ahead, end - start, ahead->budget, EVICT_ANY);
        if (!blocks_add(set, start, end))
            return NULL;
    }
    block *holder = blocks_find(set, offset);
    holder->readers++;
    holder->last_read = ++set->clock;
    int64_t wanted_end = MIN(offset + MAX(MIN(length, ahead->budget / 2), reach), last);
    while ((start = first_missing(ahead, start, &limit)) < wanted_end) {
        int64_t end = MIN(MIN(start + size, limit), last);
        if (!make_room(ahead, end - start, ahead->budget, within ? EVICT_ANY : EVICT_UNNEEDED) ||
            !blocks_add(set, start, end))
            break;
        start = end;
    }
    return holder;
}

creak_error *read_ahead_read(read_ahead *ahead, int64_t offset, uint8_t *bytes, int64_t *length) {
    pthread_mutex_lock(&ahead->group->lock);
    request_all_announced(ahead);
    block *from = request_around(ahead, offset, *length);
    pthread_mutex_unlock(&ahead->group->lock);
    if (!from)
        return remote_no_memory(NULL);

    creak_error *error = block_read(&ahead->blocks, from, offset, bytes, length);
    pthread_mutex_lock(&ahead->group->lock);
    from->readers--;
    /* A block that failed stays for the other ranges in it, so that each does not wait through the retries again. */
    if (error || !ahead->budget)
        remove_unneeded(ahead, offset, offset + 1);
    pthread_mutex_unlock(&ahead->group->lock);
    return error;
}
