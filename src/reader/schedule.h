/* Which thread decodes what, and when. A task advances one track by one piece, or a selector by one selection, and
 * never waits for another. The order of tasks has no effect on the pieces, so a read gives the same at any number of
 * threads.
 *
 * Workers touch a lane only once the most that it can need is reserved, under the limits of both the read and the
 * context. The head does not wait for that: without room it is read by the caller alone, in one order, so that the
 * limit strikes at the same place. */
#ifndef CREAK_READER_SCHEDULE_H
#define CREAK_READER_SCHEDULE_H

#include "reader/context.h"
#include "reader/selector.h"

typedef struct schedule {
    task_owner tasks;
    creak_context *context;
    buffer_pool *pool;
    pthread_cond_t task_ended;
    codec_workspace workspace; /* of the delivering thread */
    bool has_workers;
    lane *head, *tail; /* the head is being delivered, and the rest read ahead */
    int32_t lane_count;
    int64_t memory_limit, reserved; /* the second is for the queues and the lanes that are admitted */
} schedule;

/* All calls come from the delivering thread. The context is borrowed. False without memory. */
bool schedule_start(schedule *work, creak_context *context, int64_t memory_limit);
/* No lane is left. */
void schedule_clear(schedule *work);

bool schedule_has_room(const schedule *work);
/* Takes over the lane. */
void schedule_add(schedule *work, lane *next);
/* Starts no more tasks for the first lanes, which are of that file; with NULL, for any lane. */
void schedule_cancel(schedule *work, const queued_file *file);
/* Frees the head, once its tasks have ended. */
void schedule_drop_head(schedule *work);

/* The next piece of a track of the head, whose last piece has not been taken. False without memory. */
bool schedule_take(schedule *work, track *from, piece *out);
/* Likewise the head's next selection, which stays the lane's. The one before is freed, so every piece that follows that
 * one has been taken. NULL without memory. */
selection *schedule_take_selection(schedule *work);

#endif
