/* Doubly linked lists. An item has a `ring link`, and a list is a ring that runs through its items and its head. */
#ifndef CREAK_REMOTE_RING_H
#define CREAK_REMOTE_RING_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ring {
    struct ring *previous, *next;
} ring;

static inline void ring_start(ring *head) {
    head->previous = head->next = head;
}

static inline bool ring_is_empty(const ring *head) {
    return head->next == head;
}

static inline void ring_append(ring *head, ring *link) {
    *link = (ring){head->previous, head};
    head->previous = head->previous->next = link;
}

static inline void ring_remove(ring *link) {
    link->previous->next = link->next;
    link->next->previous = link->previous;
}

static inline void ring_remove_first(ring *head) {
    head->next = head->next->next;
    head->next->previous = head;
}

/* Leaves `from` empty. */
static inline void ring_append_all(ring *head, ring *from) {
    if (ring_is_empty(from))
        return;
    from->next->previous = head->previous;
    head->previous->next = from->next;
    from->previous->next = head;
    head->previous = from->previous;
    ring_start(from);
}

static inline void *ring_item_after(const ring *head, const ring *link, size_t link_offset) {
    return link->next == head ? NULL : (char *)link->next - link_offset;
}

/* NULL past the last item. */
#define RING_FIRST(type, head) ((type *)ring_item_after(head, head, offsetof(type, link)))
#define RING_NEXT(type, head, item) ((type *)ring_item_after(head, &(item)->link, offsetof(type, link)))

#endif
