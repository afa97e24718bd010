/* Prints all rows of a read. Batches are cut into slices, which any thread may format, and which the calling thread
 * writes in order. Slices are sized to stay in the cache, and only a few exist at once. */
#include "export/rows/cursor.h"
#include "export/rows/format.h"
#include "reader/context.h"
#include "reader/variant/rebuild.h"

#include <stdlib.h>

enum { FIRST_SLICE_ROWS = 64, WANTED_SLICE_BYTES = 192 << 10, MOST_SLICE_BYTES = 4 << 20, SLICES_PER_THREAD = 6 };

typedef struct shared_batch {
    batch batch;
    int64_t users; /* its slices, and the cutting; counted by the calling thread */
} shared_batch;

typedef struct slice {
    shared_batch *from;
    int64_t start, next, end; /* `lines` holds the rows from `start` to before `next` */
    text lines;
    variant_tree variants;
    int64_t formulas;
    creak_error *error; /* of row `next` */
    bool is_done;       /* under the context's lock */
} slice;

typedef struct printing {
    task_owner tasks;
    creak_context *context;
    position *at;
    line_format format;
    bool has_variants, knows_row_numbers;
    creak_text_sink *sink;
    void *self;

    /* A ring. Each count includes the one before it; the last two are under the context's lock. */
    slice *slices;
    size_t capacity;
    size_t written, taken, cut;
    pthread_cond_t slice_done;

    shared_batch *cutting; /* NULL between batches */
    int64_t cut_rows;      /* of that batch */
    int64_t slice_rows;
    int64_t formulas;
} printing;

static printer printer_for(const printing *job, slice *part) {
    return (printer){&part->lines, &part->variants, part->lines.size + store_longest_text(&job->at->store),
                     job->format.style & CREAK_PRINT_FIXED_TIMES};
}

static creak_error *rebuild_variants(const printing *job, slice *part) {
    const batch *from = &part->from->batch;
    place where = place_of_file(from->file);
    where.row_group = from->row_group;
    int64_t row = job->knows_row_numbers ? from->first_row + part->next : CREAK_UNKNOWN;
    return variant_rebuild_row(&part->variants, job->format.schema, &from->columns, part->next, where, row);
}

/* Stops early at an error, and where the rows turn out far longer than those before them. */
static void format_slice(const printing *job, slice *part) {
    const batch *from = &part->from->batch;
    part->start = part->next;
    part->lines.size = 0;
    for (; part->next < part->end && part->lines.size < MOST_SLICE_BYTES; part->next++) {
        if (job->has_variants && (part->error = rebuild_variants(job, part)))
            return;
        size_t start = part->lines.size;
        printer to = printer_for(job, part);
        part->formulas += format_line(&to, &job->format, from->columns.children, part->next);
        if (UNLIKELY(part->lines.failed || part->lines.size > to.most)) {
            part->error = text_refusal(&part->lines, start, &part->variants.limits, from->file);
            part->lines.size = start;
            return;
        }
    }
}

static bool format_next_slice(task_owner *self, codec_workspace *unused) {
    (void)unused;
    printing *job = (printing *)self;
    if (job->taken == job->cut)
        return false;
    slice *part = &job->slices[job->taken++ % job->capacity];
    pthread_mutex_unlock(&job->context->lock);
    format_slice(job, part);
    pthread_mutex_lock(&job->context->lock);
    part->is_done = true;
    pthread_cond_signal(&job->slice_done);
    return true;
}

static void release_batch(shared_batch *shared) {
    if (shared && --shared->users == 0) {
        array_clear(&shared->batch.columns);
        free(shared);
    }
}

/* The reader's failure is recorded later, after the rows that came before it. */
static bool fetch_batch(printing *job) {
    batch next;
    if (!reader_next(job->at->read, &next))
        return false;
    job->cut_rows = 0;
    if ((job->cutting = malloc(sizeof *job->cutting))) {
        *job->cutting = (shared_batch){next, 1};
        return true;
    }
    reader_stop(job->at->read, error_no_memory(next.file));
    array_clear(&next.columns);
    return false;
}

/* False once there are no more rows. */
static bool cut_slice(printing *job) {
    if (!job->cutting && !fetch_batch(job))
        return false;
    slice *part = &job->slices[job->cut % job->capacity];
    part->from = job->cutting;
    part->from->users++;
    part->next = job->cut_rows;
    part->end = job->cut_rows = MIN(job->cut_rows + job->slice_rows, part->from->batch.columns.length);
    if (part->end == part->from->batch.columns.length) {
        release_batch(job->cutting);
        job->cutting = NULL;
    }
    pthread_mutex_lock(&job->context->lock);
    part->is_done = false;
    if (++job->cut == 2 && job->capacity > 1) /* a few rows start no thread */
        context_add_tasks(job->context, &job->tasks);
    pthread_cond_signal(&job->context->has_work);
    pthread_mutex_unlock(&job->context->lock);
    return true;
}

static slice *wait_for_oldest(printing *job) {
    slice *part = &job->slices[job->written % job->capacity];
    pthread_mutex_lock(&job->context->lock);
    while (!part->is_done)
        if (!format_next_slice(&job->tasks, NULL))
            pthread_cond_wait(&job->slice_done, &job->context->lock);
    pthread_mutex_unlock(&job->context->lock);
    return part;
}

static bool write_lines(printing *job, slice *part) {
    job->formulas += part->formulas;
    part->formulas = 0;
    return !part->lines.size || job->sink(job->self, (creak_bytes){(uint8_t *)part->lines.data, part->lines.size});
}

static bool write_slice(printing *job, slice *part) {
    for (;; format_slice(job, part)) {
        if (!write_lines(job, part))
            return false;
        if (part->error) {
            reader_stop(job->at->read, part->error);
            job->at->store.error = creak_error_copy(reader_failure(job->at->read));
            part->error = NULL;
            return false;
        }
        if (part->next == part->end)
            break;
    }
    int64_t rows = part->end - part->start;
    job->slice_rows =
        MIN(2 * MAX(job->slice_rows, rows), rows * WANTED_SLICE_BYTES / (int64_t)(part->lines.size + 1) + 1);
    job->slice_rows = MIN(job->slice_rows, WANTED_SLICE_BYTES);
    if (part->lines.capacity > MOST_SLICE_BYTES)
        free(text_finish(&part->lines));
    release_batch(part->from);
    job->written++;
    return true;
}

static bool write_header(printing *job) {
    if ((job->format.style & (CREAK_PRINT_CSV | CREAK_PRINT_NO_HEADER)) != CREAK_PRINT_CSV)
        return true;
    printer to = printer_for(job, job->slices);
    job->slices->formulas = format_csv_header(&to, &job->format);
    if (to.out->failed)
        job->at->store.error = error_no_memory(job->at->store.file);
    return !to.out->failed && write_lines(job, job->slices);
}

/* A bad Variant stops the read, so no batch is fetched past one that may hold it. The error and the coverage would
 * otherwise depend on the threads. */
static bool may_cut(const printing *job) {
    size_t waiting = job->cut - job->written;
    return waiting < (job->has_variants && !job->cutting ? 1 : job->capacity);
}

static void write_rows(printing *job) {
    for (bool has_more = true;;) {
        while (has_more && may_cut(job))
            has_more = cut_slice(job);
        if (job->written == job->cut)
            break;
        if (!write_slice(job, wait_for_oldest(job)))
            return;
    }
    job->at->store.error = creak_error_copy(reader_failure(job->at->read));
}

/* Returns how many rows were read and not written. */
static int64_t stop(printing *job) {
    int64_t unwritten = job->cutting ? job->cutting->batch.columns.length - job->cut_rows : 0;
    release_batch(job->cutting);
    for (bool is_first = true; job->written < job->cut; job->written++, is_first = false) {
        slice *part = wait_for_oldest(job);
        unwritten += part->end - (is_first ? part->next : part->start);
        creak_error_free(part->error);
        release_batch(part->from);
    }
    pthread_mutex_lock(&job->context->lock);
    if (job->cut >= 2 && job->capacity > 1)
        context_remove_tasks(job->context, &job->tasks);
    pthread_mutex_unlock(&job->context->lock);
    for (size_t i = 0; job->slices && i < job->capacity; i++) {
        free(job->slices[i].lines.data);
        tree_clear(&job->slices[i].variants);
    }
    free(job->slices);
    line_format_clear(&job->format);
    pthread_cond_destroy(&job->slice_done);
    return unwritten;
}

static bool start(printing *job) {
    job->capacity = job->context->threads > 1 ? (size_t)job->context->threads * SLICES_PER_THREAD : 1;
    job->slices = calloc(job->capacity, sizeof *job->slices);
    for (size_t i = 0; job->slices && i < job->capacity; i++)
        job->slices[i].variants.limits = job->at->store.tree.limits;
    if (job->slices && line_format_prepare(&job->format))
        return true;
    job->at->store.error = error_no_memory(job->at->store.file);
    return false;
}

static const char *find_misuse(const creak_rows *rows, const line_format *format, creak_text_sink *sink) {
    const char special[] = {'"', '\r', '\n', format->delimiter, '\0'};
    if (rows->is_entered || rows->state != STATE_BEFORE_FIRST || !sink ||
        format->style >= 2 * CREAK_PRINT_NO_ESCAPE_FORMULAS)
        return "creak_rows_print needs a reader that has not moved, CREAK_PRINT_ flags and a sink";
    if (strchr("\"\r\n", format->delimiter) || (uint8_t)format->delimiter > 127)
        return "The delimiter must be an ASCII character other than a quote or a line break";
    if (strpbrk((const char *)format->null_text.data, special))
        return "The text for null must not contain the delimiter, a quote or a line break";
    return NULL;
}

int64_t creak_rows_print(creak_rows *rows, uint32_t style, char delimiter, const char *null_text, creak_text_sink *sink,
                         void *self) {
    if (!rows || !rows->at || rows->at->store.error)
        return 0;
    creak_context alone = {.threads = 1, .lock = PTHREAD_MUTEX_INITIALIZER, .has_work = PTHREAD_COND_INITIALIZER};
    printing job = {.tasks = {format_next_slice},
                    .context = rows->at->context ? rows->at->context : &alone,
                    .at = rows->at,
                    .format = {rows->group, style, delimiter, bytes_of_text(null_text ? null_text : "")},
                    .has_variants = field_holds_variant(rows->group),
                    .knows_row_numbers = cursor_knows_row_numbers(rows),
                    .sink = sink,
                    .self = self,
                    .slice_done = PTHREAD_COND_INITIALIZER,
                    .slice_rows = FIRST_SLICE_ROWS};
    const char *misuse = find_misuse(rows, &job.format, sink);
    if (misuse) {
        rows->at->store.error = MISUSE(BAD_ARGUMENT, "%s", misuse);
        return 0;
    }
    if (start(&job) && write_header(&job))
        write_rows(&job);
    rows->end = stop(&job); /* which the report leaves out, as it does the rest of a batch */
    rows->slot = -1;
    rows->state = STATE_PAST_LAST;
    return job.formulas;
}
