/* The files of a read, in order. The head is the one being delivered; workers open and bind a few after it. A file's
 * error waits in its slot, so errors come in the same order at any number of threads. */
#ifndef CREAK_READER_FILE_QUEUE_H
#define CREAK_READER_FILE_QUEUE_H

#include "reader/context.h"
#include "reader/index_prefetch.h"

typedef enum slot_state { SLOT_EMPTY, SLOT_OPENING, SLOT_READY } slot_state;

/* It stays in the queue until its last lane is freed. */
typedef struct queued_file {
    slot_state state;           /* under the context's lock; the rest is the delivering thread's once it is ready */
    creak_file *file;           /* NULL if it did not open */
    creak_error *error;         /* of opening or binding it */
    recovery_findings recovery; /* under salvage, if its footer or envelope is damaged */
    file_binding binding;
    int64_t requests_before, bytes_before; /* what the source had cost other readers */
    bool is_given_up;                      /* its other rows are lost, so its lanes need no tracks */
    bool is_shared;                        /* it was added open */
    index_prefetch index_prefetch;
} queued_file;

/* A position is an index into `order`. */
typedef struct file_queue {
    task_owner tasks;
    const creak_scan *scan;
    const size_t *order; /* the indices in the scan of the files to read */
    size_t count;
    const projection *projection; /* NULL while files are only opened */
    queued_file *slots;           /* a ring */
    size_t slot_count;
    size_t worker_slots; /* how many of them workers may fill */
    bool has_background_sources;
    pthread_cond_t file_opened;
    size_t largest_footer; /* in memory, of the files so far */
    bool has_workers;
    bool is_short_of_descriptors; /* so files are opened one at a time */

    /* Written by the delivering thread, under the context's lock. */
    size_t head;
    size_t offered; /* workers may open the files before this position */
    size_t hinted;  /* the sources before this position have heard that they will be opened */
} file_queue;

/* All calls come from the delivering thread. The arguments are borrowed. False without memory. */
bool file_queue_start(file_queue *queue, const creak_scan *scan, const size_t *order, size_t count);
/* Closes every file, and adds their traffic to `report`. No lane may be left. Accepts a zeroed or cleared queue. */
void file_queue_clear(file_queue *queue, creak_report *report);

/* Binds the head, which is open, and from now on each file as it is opened. */
void file_queue_bind(file_queue *queue, const projection *wanted);
/* Lets the workers open the files after the head. Sources that fetch in the background are told of many more, and each
 * is opened here once that takes no waiting. */
void file_queue_look_ahead(file_queue *queue);

/* The source's origin_read_ahead, or 0 past the last. */
int64_t file_queue_read_ahead(const file_queue *queue, size_t position);
/* The file of such a source, if it is open; or NULL. */
queued_file *file_queue_opened_early(const file_queue *queue, size_t position);

/* Whether the file at that position may be opened now. The head always may. */
bool file_queue_may_open(const file_queue *queue, size_t position);
/* Such a file, once this thread or a worker has opened it; or NULL if it must wait until it is the head. No later
 * file has lanes. */
queued_file *file_queue_get(file_queue *queue, size_t position);
/* Closes the head, which was got, and adds its traffic to `report`. */
void file_queue_pop(file_queue *queue, creak_report *report);

void queued_file_add_traffic(const queued_file *slot, creak_report *report);

#endif
