#include "io/input.h"

#include "base/cursor.h"

#include <stdlib.h>

/* The whole members that the caller's table has, and NULL for the rest. */
static creak_source complete_table(const creak_source *table) {
    creak_source complete = {0};
    memcpy(&complete, table, MIN(table->size, sizeof complete) / sizeof(void *) * sizeof(void *));
    return complete;
}

/* NULL without memory. */
static origin *origin_allocate(const char *name, creak_source table, void *self) {
    size_t name_size = strlen(name) + 1;
    origin *from = malloc(sizeof *from + name_size);
    if (from)
        *from = (origin){.references = 1, .name = memcpy(from + 1, name, name_size), .table = table, .self = self};
    return from;
}

static creak_error *origin_new(const char *name, creak_source table, void *self, origin **out) {
    if (!name)
        return MISUSE(BAD_ARGUMENT, "The name of a source is NULL");
    if (!table.stat || !table.read_at)
        return ERROR_AT(place_of_file(name), BAD_ARGUMENT, "The source's table of %zu bytes has no '%s' callback",
                        table.size, table.stat ? "read_at" : "stat");
    *out = origin_allocate(name, table, self);
    return *out ? NULL : error_no_memory(name);
}

creak_error *origin_of_source(const char *name, const creak_source *table, void *self, origin **out) {
    if (!table)
        return ERROR_AT(place_of_file(name), BAD_ARGUMENT, "The table of a source is NULL");
    creak_source complete = complete_table(table);
    creak_error *error = origin_new(name, complete, self, out);
    if (error && complete.release)
        complete.release(self);
    return error;
}

static creak_error *fail_to_open(void *error, void **handle) {
    (void)handle;
    return creak_error_copy(error);
}

static void release_error(void *error) {
    creak_error_free(error);
}

creak_error *origin_of_failure(creak_error *error, origin **out) {
    const char *name = creak_error_file(error);
    *out = origin_allocate(name, (creak_source){.open = fail_to_open, .release = release_error}, error);
    if (*out)
        return NULL;
    creak_error *failure = error_no_memory(name);
    creak_error_free(error);
    return failure;
}

origin *origin_retain(origin *from) {
    count_retain(&from->references);
    return from;
}

int64_t origin_read_ahead(const origin *from) {
    return from->table.read_ahead ? from->table.read_ahead(from->self) : 0;
}

bool origin_will_open(const origin *from, int32_t need) {
    return from->table.will_open && from->table.will_open(from->self, need);
}

void origin_release(origin *from) {
    if (!from || !count_release(&from->references))
        return;
    if (from->table.release)
        from->table.release(from->self);
    free(from);
}
