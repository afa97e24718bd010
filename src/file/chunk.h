/* One column chunk's metadata, and the checks on it that cost nothing per value. */
#ifndef CREAK_FILE_CHUNK_H
#define CREAK_FILE_CHUNK_H

#include "file/file.h"
#include "format/crypto/module.h"
#include "format/thrift/thrift.h"

/* Borrows from its file. */
typedef struct chunk {
    const creak_file *file;
    const leaf *leaf;
    int64_t row_group, rows;
    int64_t start, size; /* of its pages */
    column_chunk stored;
    cipher cipher; /* has a key once chunk_open has decrypted the chunk */
} chunk;

/* Names the file, row group and column. */
place chunk_place(const chunk *this_chunk);
/* The same with the offset of its entry in the footer, for a fault in its metadata. */
place chunk_entry_place(const chunk *this_chunk);

/* Whether the row group has one chunk for each leaf. */
creak_error *group_check(const creak_file *file, int64_t group);

/* The ColumnChunk of one of `metadata->chunks`, unchecked. */
bool chunk_entry_parse(const creak_metadata *metadata, const chunk_entry *entry, column_chunk *out,
                       thrift_fault *problem);
/* Parses the chunk of a leaf, after group_check. Fails only if the ColumnChunk is missing or does not parse. */
creak_error *chunk_parse(const creak_file *file, int64_t group, int32_t column, chunk *out);
/* Checks it against its leaf, the file's bounds, its neighbours and the row count, and refuses one that is encrypted or
 * stored elsewhere. The codec is left to the walker. */
creak_error *chunk_check(const chunk *parsed);
/* The same for a chunk that is to be read: if it is encrypted, its key is first found and its metadata decrypted. */
creak_error *chunk_open(chunk *parsed);

/* Whether a path_in_schema has exactly the names that lead to the node. */
bool path_names(thrift_list path, const node *column);

/* Its place among the first MOST_SORT_KEYS columns by which its row group is declared to be sorted, or CREAK_UNKNOWN.
 * A leaf under a list is no key. `descends` may be NULL. */
enum { MOST_SORT_KEYS = 64 };
int64_t chunk_sort_key(const chunk *this_chunk, bool *descends);

const chunk_entry *chunk_entry_of(const chunk *this_chunk);
/* The row group of one of `metadata->chunks`. */
int64_t group_of_entry(const creak_metadata *metadata, const chunk_entry *entry);

/* The first chunk of the file that starts at or after `offset`, and the one that starts just there; or NULL. */
const chunk_entry *chunk_starting_from(const creak_metadata *metadata, int64_t offset);
const chunk_entry *chunk_starting_at(const creak_metadata *metadata, int64_t offset);

#endif
