#include "reader/decode/pages_ahead.h"

#include <stdlib.h>

/* Under these sizes, handing a page to another thread costs about what it saves. */
enum { LEAST_CHUNK_SIZE = 2 << 20, LEAST_PAGE_SIZE = 32 << 10 };
enum { MOST_PAGES = 32 };

typedef struct early_page {
    struct early_page *next;
    walker walk;
    body_loader loader;
    page page;
    page_body body;
    bool is_loading, is_sound;
} early_page;

struct pages_ahead {
    const chunk *chunk;
    const options *options;
    buffer_pool *pool;
    page_helpers helpers;
    early_page *lent; /* the decoding thread's: its body is being decoded */

    /* Under the lock. */
    pthread_cond_t loaded;
    early_page *first;
    int32_t count;
    size_t bytes, values_offset;
    int64_t next_offset, next_number; /* of the header to go on from; the first is CREAK_UNKNOWN if there is none */
    bool is_walking;
};

pages_ahead *pages_ahead_new(const chunk *in, const options *with, buffer_pool *pool, page_helpers helpers) {
    /* A source that fetches in the background is ahead already, and expects its ranges to be read in order. */
    if (in->stored.meta_data.total_uncompressed_size < LEAST_CHUNK_SIZE || origin_read_ahead(in->file->input.origin))
        return NULL;
    pages_ahead *ahead = malloc(sizeof *ahead);
    if (ahead)
        *ahead = (pages_ahead){.chunk = in,
                               .options = with,
                               .pool = pool,
                               .helpers = helpers,
                               .loaded = PTHREAD_COND_INITIALIZER,
                               .next_offset = CREAK_UNKNOWN};
    return ahead;
}

static void free_pages(early_page *first) {
    while (first) {
        early_page *gone = first;
        first = gone->next;
        body_loader_clear(&gone->loader);
        walker_clear(&gone->walk);
        free(gone);
    }
}

void pages_ahead_free(pages_ahead *ahead) {
    if (!ahead)
        return;
    free_pages(ahead->lent);
    free_pages(ahead->first);
    pthread_cond_destroy(&ahead->loaded);
    free(ahead);
}

static size_t size_of(const page *stored) {
    return (size_t)stored->header.compressed_page_size + (size_t)stored->header.uncompressed_page_size;
}

static bool has_page_to_load(const pages_ahead *ahead) {
    return !ahead->is_walking && ahead->next_offset != CREAK_UNKNOWN &&
           ahead->next_offset < ahead->chunk->start + ahead->chunk->size &&
           ahead->count < MIN(ahead->helpers.threads + 1, MOST_PAGES) && ahead->bytes < ahead->helpers.most_bytes;
}

static void call_for_help(const pages_ahead *ahead) {
    for (size_t i = 0; has_page_to_load(ahead) && i < COUNT_OF(ahead->helpers.idle); i++)
        pthread_cond_signal(ahead->helpers.idle[i]);
}

/* `walk` has just given the page. */
static void go_on_after(pages_ahead *ahead, const walker *walk, const page *latest) {
    bool is_small = page_is_data(latest) && latest->header.uncompressed_page_size < LEAST_PAGE_SIZE;
    ahead->next_offset = is_small ? CREAK_UNKNOWN : page_end(latest);
    ahead->next_number = walk->data_pages;
}

/* NULL if no data page is there. */
static early_page *read_header(const pages_ahead *ahead, int64_t offset, int64_t number) {
    early_page *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    walker_start(&made->walk, ahead->chunk, ahead->pool);
    walker_seek(&made->walk, offset, number, CREAK_UNKNOWN);
    made->walk.scan.headers_only = true;
    bool done;
    creak_error *error = walker_next(&made->walk, &made->page, &done);
    if (!error && !done && page_is_data(&made->page))
        return made;
    creak_error_free(error);
    free_pages(made);
    return NULL;
}

bool pages_ahead_help(pages_ahead *ahead, codec_workspace *workspace) {
    if (!has_page_to_load(ahead))
        return false;
    int64_t offset = ahead->next_offset, number = ahead->next_number;
    ahead->is_walking = true;
    pthread_mutex_unlock(ahead->helpers.lock);
    early_page *early = read_header(ahead, offset, number);
    pthread_mutex_lock(ahead->helpers.lock);
    ahead->is_walking = false;
    if (ahead->next_offset != offset) { /* the decoding thread came first */
        free_pages(early);
        return true;
    }
    if (!early) {
        ahead->next_offset = CREAK_UNKNOWN;
        return true;
    }

    early->is_loading = true;
    early->loader = (body_loader){.options = ahead->options,
                                  .budget = &early->walk.memory,
                                  .workspace = workspace,
                                  .values_offset = ahead->values_offset};
    early->next = ahead->first;
    ahead->first = early;
    ahead->count++;
    ahead->bytes += size_of(&early->page);
    go_on_after(ahead, &early->walk, &early->page);
    call_for_help(ahead);
    pthread_mutex_unlock(ahead->helpers.lock);
    creak_error *error = body_load(&early->loader, &early->walk, &early->page, &early->body);
    creak_error_free(error);
    pthread_mutex_lock(ahead->helpers.lock);
    early->is_loading = false;
    early->is_sound = !error;
    pthread_cond_signal(&ahead->loaded);
    return true;
}

static early_page *unlink_page(pages_ahead *ahead, early_page **link) {
    early_page *taken = *link;
    *link = taken->next;
    taken->next = NULL;
    ahead->count--;
    ahead->bytes -= size_of(&taken->page);
    return taken;
}

/* Drops the pages that the decoding thread has passed, and takes the one at `offset`, which may still be loading. */
static early_page *take_page(pages_ahead *ahead, int64_t offset) {
    early_page *found = NULL;
    for (early_page **link = &ahead->first; *link;) {
        if ((*link)->page.offset == offset && !found)
            found = unlink_page(ahead, link);
        else if ((*link)->page.offset <= offset && !(*link)->is_loading)
            free_pages(unlink_page(ahead, link));
        else
            link = &(*link)->next;
    }
    return found;
}

creak_error *pages_ahead_load(pages_ahead *ahead, body_loader *loader, walker *walk, const page *this_page,
                              page_body *out) {
    if (!ahead)
        return body_load(loader, walk, this_page, out);
    free_pages(ahead->lent);
    pthread_mutex_lock(ahead->helpers.lock);
    ahead->values_offset = loader->values_offset;
    early_page *early = ahead->lent = take_page(ahead, this_page->offset);
    if (!early)
        go_on_after(ahead, walk, this_page);
    call_for_help(ahead);
    while (early && early->is_loading)
        if (!pages_ahead_help(ahead, loader->workspace))
            pthread_cond_wait(&ahead->loaded, ahead->helpers.lock);
    pthread_mutex_unlock(ahead->helpers.lock);

    fault problem;
    if (!early || !early->is_sound ||
        !budget_raise(loader->budget, &loader->memory_mark, early->loader.memory_mark, &problem))
        return body_load(loader, walk, this_page, out);
    coverage_add(&loader->coverage, early->loader.coverage);
    loader->values_offset = early->loader.values_offset;
    walk->scan.headers_only = true;
    *out = early->body;
    return NULL;
}
