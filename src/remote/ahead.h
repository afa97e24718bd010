/* Read-ahead: decides which blocks of an object to request, and which to keep, within a budget of memory.
 *
 * Announced ranges are merged with their neighbours, cut into blocks, and requested in file order while the budget
 * lasts. That happens at the next read, when a whole batch of them is known. A block stays until its ranges are
 * released, because a reader walks a chunk's headers before it reads its pages; if the budget is needed sooner, the
 * block moves to disk. A read that nobody announced brings some more bytes along, and more each time that the next
 * read follows on. */
#ifndef CREAK_REMOTE_AHEAD_H
#define CREAK_REMOTE_AHEAD_H

#include "blocks.h"

/* The objects of one creak_remote. Those that are not being read yet get only what the others leave of the budget.
 * Counted. */
typedef struct ahead_group ahead_group;

/* NULL without memory. */
ahead_group *ahead_group_new(void);
ahead_group *ahead_group_retain(ahead_group *group);
/* Accepts NULL. */
void ahead_group_release(ahead_group *group);

/* Safe to share between threads. */
typedef struct read_ahead read_ahead;

/* Borrows its arguments, and fetches nothing from `end` on. NULL without memory. */
read_ahead *read_ahead_new(ahead_group *group, resource *target, const version *opened, int64_t end);
/* Accepts NULL. */
void read_ahead_free(read_ahead *ahead);

/* A range lasts until it is released as often as announcements have touched it. */
void read_ahead_announce(read_ahead *ahead, int64_t offset, int64_t length);
/* Releases each announced range that this one touches. */
void read_ahead_release(read_ahead *ahead, int64_t offset, int64_t length);
/* Requests what was announced, as far as the group's budget allows. */
void read_ahead_start(read_ahead *ahead);
/* Whether the announced parts of the range can be read without waiting. If not, it does the same. */
bool read_ahead_has_arrived(read_ahead *ahead, int64_t offset, int64_t length);
/* Fills the first `*length` bytes, which it may shorten. */
creak_error *read_ahead_read(read_ahead *ahead, int64_t offset, uint8_t *bytes, int64_t *length);

#endif
