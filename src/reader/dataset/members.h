/* The same group in two schemas: which members are the same, and how to say that two fields differ. */
#ifndef CREAK_READER_DATASET_MEMBERS_H
#define CREAK_READER_DATASET_MEMBERS_H

#include "format/schema/schema.h"

typedef struct member_pair {
    const creak_field *first, *later;
} member_pair;

/* The parts of lists and maps pair up by position, and other members by name; namesakes pair up in order. */
bool members_pair_by_position(const creak_field *group);
/* `pairs` has some members of `first`, in order, and gains those of `later` that pair with them. If it has all,
 * `*unpaired` is the first member that only `later` has, or NULL. False without memory. */
bool members_pair_up(const creak_field *first, const creak_field *later, member_pair *pairs, size_t count,
                     const creak_field **unpaired);

/* Whether one column can hold the values of both Variants. Either may lack `value` or `typed_value`, but what both
 * have must be shredded alike, since a null in a shredded object says that the field is absent. */
bool variants_agree(const creak_field *first, const creak_field *later);

/* `column-differs`, or `column-missing` if `later` is NULL. It is placed at `leaf_path` in `later_file`. */
creak_error *fields_differ(const creak_field *first, const char *first_file, const creak_field *later,
                           const char *later_file, const char *leaf_path);

#endif
