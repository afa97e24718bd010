/* The structs of format/thrift/parquet.h to bytes of Thrift's compact protocol, by the tables that also parse them.
 *
 * Bytes are appended to a `text`, so running out of memory shows in its `failed` and needs one check at the end. */
#ifndef CREAK_FORMAT_THRIFT_WRITE_H
#define CREAK_FORMAT_THRIFT_WRITE_H

#include "base/text.h"
#include "format/thrift/thrift.h"

/* Marks a field as present, and as absent. Those that the specification requires are written without a mark. */
#define MARK(value, field_id) ((value)->present |= 1U << (field_id))
#define UNMARK(value, field_id) ((value)->present &= ~(1U << (field_id)))

#define NO_ORIGINAL ((creak_bytes){0})

static inline creak_bytes text_bytes(const text *written) {
    return (creak_bytes){(const uint8_t *)written->data, written->size};
}

/* ULEB128. */
void write_varint(text *out, uint64_t value);

/* Appends `value`, which is of the layout's type. `original` starts with the struct that it was parsed from, or is
 * NO_ORIGINAL. The fields there that the layout does not know are kept, in the structs nested in it too. */
void thrift_write(text *out, const thrift_layout *layout, const void *value, creak_bytes original);

/* The elements of a list. A zeroed one is empty, and list_writer_clear ends it. */
typedef struct list_writer {
    text bytes;
    int64_t count;
} list_writer;

void list_add_struct(list_writer *list, const thrift_layout *layout, const void *value, creak_bytes original);
void list_add_integer(list_writer *list, int64_t value);
void list_add_bool(list_writer *list, bool value);
void list_add_binary(list_writer *list, creak_bytes value);

/* The list as a member of a struct that is about to be written to `out`, which fails if the list did. It borrows the
 * writer's bytes. */
thrift_list list_written(const list_writer *list, text *out);
/* Leaves the list empty, and ready for more. */
void list_writer_clear(list_writer *list);

#endif
