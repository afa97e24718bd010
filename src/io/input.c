#include "io/input.h"

#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static creak_error *stat_source(const input *in, int64_t *size, char identity[CREAK_IDENTITY_SIZE]) {
    place where = place_of_file(in->name);
    *size = CREAK_UNKNOWN;
    memset(identity, 0, CREAK_IDENTITY_SIZE);
    creak_error *error = in->origin->table.stat(in->handle, size, identity);
    if (error)
        return error_moved_to(error, where);
    if (*size < 0)
        return ERROR_AT(where, BAD_ARGUMENT, "The source gave a size of %" PRId64 ", which is negative", *size);
    if (!memchr(identity, 0, CREAK_IDENTITY_SIZE))
        return ERROR_AT(where, BAD_ARGUMENT, "The source gave an identity that does not end within its %d bytes",
                        CREAK_IDENTITY_SIZE);
    return NULL;
}

creak_error *input_open(origin *from, input *out) {
    *out = (input){.origin = from, .name = from->name, .handle = from->self};
    creak_error *error = from->table.open ? from->table.open(from->self, &out->handle) : NULL;
    if (error)
        return error_moved_to(error, place_of_file(from->name));
    origin_retain(from);
    const char *query = from->table.query ? from->table.query(from->self) : NULL;
    out->query_hash = query ? hash_bytes(bytes_of_text(query), 0) | 1 : 0;
    error = stat_source(out, &out->size, out->identity);
    if (error)
        input_close(out);
    return error;
}

void input_close(input *in) {
    if (in->origin->table.close)
        in->origin->table.close(in->handle);
    origin_release(in->origin);
}

static creak_error *changed(const input *in, const char *what, const char *before, const char *now) {
    creak_error *error =
        ERROR_AT(place_of_file(in->name), FILE_CHANGED,
                 "The file changed during the read: its %s was '%s', and is now '%s'", what, before, now);
    return error_with_identities(error, before, now);
}

creak_error *input_check_unchanged(const input *in) {
    int64_t size;
    char identity[CREAK_IDENTITY_SIZE];
    creak_error *error = stat_source(in, &size, identity);
    if (error)
        return error;
    if (identities_differ(in->identity, identity))
        return changed(in, "identity", in->identity, identity);
    if (size == in->size)
        return NULL;
    char before[32], now[32];
    snprintf(before, sizeof before, "%" PRId64 " bytes", in->size);
    snprintf(now, sizeof now, "%" PRId64 " bytes", size);
    return changed(in, "size", before, now);
}

static COLD creak_error *ended_early(const input *in, place where, size_t asked, size_t received) {
    creak_error *error = input_check_unchanged(in);
    if (creak_error_reason(error) == CREAK_REASON_FILE_CHANGED)
        return error;
    creak_error_free(error);
    return ERROR_AT(where, SHORT_READ,
                    "The source ended early: asked for %zu bytes at offset %" PRId64
                    " and received %zu, though its size is %" PRId64,
                    asked, where.offset, received, in->size);
}

creak_error *input_read(const input *in, place where, int64_t offset, void *bytes, size_t length) {
    where = place_at(where, offset);
    if (in->interrupt && __atomic_load_n(in->interrupt, __ATOMIC_RELAXED))
        return ERROR_AT(place_of_file(in->name), INTERRUPTED, "The read was interrupted");
    for (size_t done = 0; done < length;) {
        size_t asked = length - done, received = 0;
        creak_error *error =
            in->origin->table.read_at(in->handle, offset + (int64_t)done, (uint8_t *)bytes + done, asked, &received);
        if (error)
            return error_moved_to(error, where);
        if (received > asked)
            return ERROR_AT(place_of_file(in->name), BAD_ARGUMENT,
                            "The source claims to have read %zu bytes where %zu were asked", received, asked);
        if (!received)
            return ended_early(in, where, length, done);
        done += received;
    }
    if (in->patch.apply)
        in->patch.apply(in->patch.self, offset, bytes, length);
    if (in->observer.see)
        in->observer.see(in->observer.self, offset, (creak_bytes){bytes, length});
    return NULL;
}

void input_will_read(const input *in, int64_t offset, int64_t length) {
    if (in->origin->table.will_read && length > 0 && range_within(offset, length, 0, in->size))
        in->origin->table.will_read(in->handle, offset, length);
}

bool input_has_arrived(const input *in, int64_t offset, int64_t length) {
    return !in->origin->table.has_arrived || in->origin->table.has_arrived(in->handle, offset, length);
}

void input_done_reading(const input *in, int64_t offset, int64_t length) {
    if (in->origin->table.done_reading && length > 0 && range_within(offset, length, 0, in->size))
        in->origin->table.done_reading(in->handle, offset, length);
}

void input_interrupt(const input *in, bool is_interrupted) {
    if (in->origin->table.interrupt)
        in->origin->table.interrupt(in->handle, is_interrupted);
}

void input_traffic(const input *in, int64_t *requests, int64_t *bytes) {
    *requests = *bytes = 0;
    if (in->origin->table.traffic)
        in->origin->table.traffic(in->handle, requests, bytes);
}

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
