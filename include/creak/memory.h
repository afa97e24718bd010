/* The memory of a context: one limit for all of its readers, and where their buffers come from. */
#ifndef CREAK_MEMORY_H
#define CREAK_MEMORY_H

#include <creak/scan.h>

CREAK_BEGIN_DECLS

/* For the buffers of pages and batches, other than the smallest. Any thread may call either function, until the context
 * and the last batch are freed. `allocate` gives memory that is aligned as by malloc, or NULL. */
typedef struct creak_allocator {
    void *(*allocate)(void *self, size_t size);
    void (*release)(void *self, void *memory, size_t size);
    void *self;
} creak_allocator;

/* Both come before the context's first scan, or fail with `bad-argument`. The limit is CREAK_MAX_MEMORY_BYTES for all
 * of the context's readers together, and for its idle buffers. `*allocator` is copied. */
CREAK_API CREAK_MUST_USE creak_error *creak_context_set_memory_limit(creak_context *context, int64_t bytes);
CREAK_API CREAK_MUST_USE creak_error *creak_context_set_allocator(creak_context *context,
                                                                  const creak_allocator *allocator);
/* Frees the buffers that wait to be reused, of which there are up to 64 MiB. Safe while readers run. */
CREAK_API void creak_context_free_idle(creak_context *context);

CREAK_END_DECLS

#endif
