#include "damage/spliced.h"

#include "damage/open.h"
#include "io/fetch.h"

#include <stdlib.h>

typedef struct view {
    creak_file *stored; /* holds a use */
    splice_list splices;
} view;

void splices_clear(splice_list *splices) {
    for (size_t i = 0; i < splices->count; i++)
        creak_error_free(splices->items[i].error);
    free(splices->items);
    *splices = (splice_list){0};
}

static creak_error *stat_view(void *handle, int64_t *file_size, char identity[CREAK_IDENTITY_SIZE]) {
    const view *self = handle;
    const input *stored = &self->stored->input;
    *file_size = stored->size - self->splices.items[self->splices.count - 1].shift;
    memcpy(identity, stored->identity, CREAK_IDENTITY_SIZE);
    return input_check_unchanged(stored);
}

/* Where the byte at `offset` is stored, or CREAK_UNKNOWN. Shortens `*length` to the bytes that are stored alike. */
static int64_t locate(const view *self, int64_t offset, int64_t *length) {
    int64_t shift = 0;
    for (const splice *next = self->splices.items; next < self->splices.items + self->splices.count; next++) {
        if (offset < next->end) {
            *length = MIN(*length, (offset < next->start ? next->start : next->end) - offset);
            if (offset >= next->start)
                return CREAK_UNKNOWN;
            break;
        }
        shift = next->shift;
    }
    return range_within(offset + shift, *length, 0, self->stored->input.size) ? offset + shift : CREAK_UNKNOWN;
}

static creak_error *read_view(void *handle, int64_t offset, void *bytes, size_t length, size_t *received) {
    const input *in = &((const view *)handle)->stored->input;
    int64_t size = (int64_t)length, stored = locate(handle, offset, &size);
    *received = (size_t)size;
    if (stored != CREAK_UNKNOWN)
        return fetch_part(in, PART_UNIDENTIFIED, place_of_file(in->name), stored, bytes, *received);
    memset(bytes, 0, *received);
    return NULL;
}

static void pass_on_hint(const view *self, int64_t offset, int64_t length,
                         void (*hint)(const input *, int64_t, int64_t)) {
    for (int64_t end = offset + length; offset < end; offset += length) {
        length = end - offset;
        int64_t stored = locate(self, offset, &length);
        if (stored != CREAK_UNKNOWN)
            hint(&self->stored->input, stored, length);
    }
}

static void will_read_view(void *handle, int64_t offset, int64_t length) {
    pass_on_hint(handle, offset, length, input_will_read);
}

static void done_reading_view(void *handle, int64_t offset, int64_t length) {
    pass_on_hint(handle, offset, length, input_done_reading);
}

static void interrupt_view(void *handle, bool is_interrupted) {
    input_interrupt(&((const view *)handle)->stored->input, is_interrupted);
}

static void traffic_of_view(void *handle, int64_t *requests, int64_t *bytes) {
    input_traffic(&((const view *)handle)->stored->input, requests, bytes);
}

static void release_view(void *handle) {
    view *self = handle;
    file_leave(self->stored);
    splices_clear(&self->splices);
    free(self);
}

static const creak_source view_source = {
    .size = sizeof(creak_source),
    .stat = stat_view,
    .read_at = read_view,
    .release = release_view,
    .will_read = will_read_view,
    .traffic = traffic_of_view,
    .done_reading = done_reading_view,
    .interrupt = interrupt_view,
};

creak_error *file_reopen_spliced(creak_file **file, splice_list *splices) {
    creak_file *stored = *file, *reopened;
    view *self = malloc(sizeof *self);
    creak_error *error = self ? file_enter(stored) : error_no_memory(stored->input.name);
    if (!self || error) {
        free(self);
        splices_clear(splices);
        return error;
    }
    *self = (view){stored, *splices};
    *splices = (splice_list){0};
    origin *source;
    if ((error = origin_of_source(stored->input.name, &view_source, self, &source)))
        return error;
    error = file_open(source, &stored->limits, (footer_supplier){.keys = stored->keys}, &reopened);
    origin_release(source);
    if (!error) {
        reopened->splices = self->splices;
        reopened->expected = stored->expected;
        reopened->change = creak_error_copy(stored->change);
        reopened->baseline_warning = creak_error_copy(stored->baseline_warning);
        creak_file_free(stored);
        *file = reopened;
    }
    return error;
}
