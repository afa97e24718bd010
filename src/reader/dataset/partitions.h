/* Hive's partitions: folders named key=value, with both parts percent-encoded. A `path` here is a file's name, or the
 * end of it; its last part is the file itself, and holds no key. */
#ifndef CREAK_READER_DATASET_PARTITIONS_H
#define CREAK_READER_DATASET_PARTITIONS_H

#include "base/list.h"
#include "base/text.h"

typedef struct partition_key {
    char *name;
    size_t name_size;
    /* Of the values so far, other than nulls. */
    bool has_value, all_integers, all_dates, all_text, has_leading_zero;
    bool keeps_zeros; /* set by the caller: a value with a leading zero is then no integer */
    bool is_filtered; /* set by the caller: files were chosen by its values */
} partition_key;

/* In the order in which they were first met. */
typedef LIST(partition_key) partition_keys;

/* Takes in the keys and values of one file. False without memory. */
bool partition_keys_add(partition_keys *keys, const char *path);
void partition_keys_clear(partition_keys *keys);

/* CREAK_TYPE_INT64, DATE, STRING or BINARY: the first that holds all its values. */
int32_t partition_key_type(const partition_key *key);

typedef enum partition_presence { PARTITION_ABSENT, PARTITION_NULL, PARTITION_PRESENT } partition_presence;

/* Adds a present value to `out`, which is empty, as Arrow lays it out. `path` was given to partition_keys_add. Of
 * several folders with the key, the innermost counts. */
partition_presence partition_value(const partition_key *key, const char *path, text *out);

#endif
