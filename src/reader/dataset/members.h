/* The same group in two schemas: which members are the same, and how to say that two fields differ. */
#ifndef CREAK_READER_DATASET_MEMBERS_H
#define CREAK_READER_DATASET_MEMBERS_H

#include "format/schema/schema.h"

/* The parts of lists and maps pair up by position, and other members by name; namesakes pair up in order. */
typedef struct member_pairs {
    const creak_field *first, *later;
    int32_t *partners; /* an index or -1 for each member of `first`, then of `later`; NULL if they pair by position */
} member_pairs;

/* False without memory. */
bool member_pairs_find(const creak_field *first, const creak_field *later, member_pairs *out);
void member_pairs_clear(member_pairs *pairs);
/* The partner in one group of the other group's member at `index`, or NULL. */
const creak_field *partner_in_later(const member_pairs *pairs, int32_t index);
const creak_field *partner_in_first(const member_pairs *pairs, int32_t index);

/* Whether one column can hold the values of both Variants. Either may lack `value` or `typed_value`, but what both
 * have must be shredded alike, since a null in a shredded object says that the field is absent. */
bool variants_agree(const creak_field *first, const creak_field *later);

/* `column-differs`, or `column-missing` if `later` is NULL. It is placed at `leaf_path` in `later_file`. */
creak_error *fields_differ(const creak_field *first, const char *first_file, const creak_field *later,
                           const char *later_file, const char *leaf_path);

#endif
