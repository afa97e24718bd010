/* Hive's partitions: folders named key=value, with both parts percent-encoded. A `path` here is a file's name, or the
 * end of it; its last part is the file itself, and holds no key. */
#ifndef CREAK_READER_DATASET_PARTITIONS_H
#define CREAK_READER_DATASET_PARTITIONS_H

#include "base/list.h"
#include "format/schema/schema.h"

typedef struct partition_key {
    char *name;
    size_t name_size;
    /* Of the values so far, other than Hive's null. The first four leave out NULL too. */
    bool has_value, all_plain_integers, all_two_digits, all_dates, all_text;
    const char *latest_path;
    creak_bytes latest_value;
} partition_key;

/* In the order in which they were first met. */
typedef LIST(partition_key) partition_keys;

static inline creak_bytes partition_key_name(const partition_key *key) {
    return (creak_bytes){(const uint8_t *)key->name, key->name_size};
}

/* Takes in the keys and values of one file, and borrows the path. Sets `*repeated` to the name of any key that has two
 * values in it. False without memory. */
bool partition_keys_add(partition_keys *keys, const char *path, const char **repeated);
void partition_keys_clear(partition_keys *keys);

/* CREAK_TYPE_INT64, DATE, STRING or BINARY: the first that holds all its values, and keeps them apart. */
int32_t partition_key_type(const partition_key *key);

/* The types that a key may be said to have, and the one that a word names in any case, or 0. */
#define PARTITION_TYPES "STRING, BINARY, BOOLEAN, INT8 to INT64, UINT8 to UINT64, FLOAT, DOUBLE, DATE or TIMESTAMP"
int32_t partition_type_named(const char *word);

typedef enum partition_presence {
    PARTITION_ABSENT,
    PARTITION_NULL,
    PARTITION_PRESENT,
    PARTITION_MISFIT, /* the folder's name is no value of the type */
} partition_presence;

/* Adds a present value to `out`, which is empty, as Arrow lays out the type of `field`; or the text of a misfit. Of
 * several folders with the key, the innermost counts. */
partition_presence partition_value(creak_bytes key, const char *path, const creak_field *field, text *out);

#endif
