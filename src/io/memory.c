#include "io/input.h"

#include <stdlib.h>
#include <string.h>

/* Memory has no identity: the same address may hold another file tomorrow. */
static creak_error *stat_memory(void *handle, int64_t *file_size, char identity[CREAK_IDENTITY_SIZE]) {
    (void)identity;
    *file_size = (int64_t)((const creak_bytes *)handle)->size;
    return NULL;
}

static creak_error *read_memory(void *handle, int64_t offset, void *bytes, size_t length, size_t *received) {
    memcpy(bytes, ((const creak_bytes *)handle)->data + offset, length);
    *received = length;
    return NULL;
}

creak_error *origin_of_memory(const char *name, const void *bytes, size_t size, origin **out) {
    static const creak_source table = {
        .size = sizeof table, .stat = stat_memory, .read_at = read_memory, .release = free};
    if (!bytes && size)
        return ERROR_AT(place_of_file(name), BAD_ARGUMENT, "The memory of %zu bytes is NULL", size);
    creak_bytes *memory = malloc(sizeof *memory);
    if (!memory)
        return error_no_memory(name);
    *memory = (creak_bytes){bytes, size};
    creak_error *error = origin_of_source(name, &table, memory, out);
    if (!error)
        (*out)->is_local = true;
    return error;
}
