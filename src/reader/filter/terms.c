#include "reader/filter/terms.h"

#include <stdlib.h>

static creak_bytes keep(creak_bytes bytes, uint8_t *room) {
    if (bytes.size)
        memcpy(room, bytes.data, bytes.size);
    room[bytes.size] = '\0';
    return (creak_bytes){room, bytes.size};
}

bool filter_append(creak_filter **filter, term added) {
    size_t size;
    if (__builtin_add_overflow(sizeof **filter + added.column.size + 2, added.value.bytes.size, &size))
        return false;
    creak_filter *grown = malloc(size);
    if (!grown)
        return false;
    creak_filter *before = *filter;
    atomic_init(&grown->references, 1);
    grown->before = before;
    grown->count = before ? before->count + 1 : 1;
    grown->open_groups = (before ? before->open_groups : 0) + (added.kind == TERM_BEGIN) - (added.kind == TERM_END);
    grown->last = added;
    grown->last.value.bytes = keep(added.value.bytes, grown->storage + added.column.size + 1);
    if (added.column.data)
        grown->last.column = keep(added.column, grown->storage);
    else if (before)
        grown->last.column = before->last.column;
    *filter = grown;
    return true;
}

creak_filter *filter_retain(const creak_filter *filter) {
    creak_filter *shared = (creak_filter *)filter;
    if (shared)
        count_retain(&shared->references);
    return shared;
}

void filter_release(creak_filter *filter) {
    while (filter && count_release(&filter->references)) {
        creak_filter *before = filter->before;
        free(filter);
        filter = before;
    }
}
