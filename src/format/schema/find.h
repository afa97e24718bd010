/* Finding many fields under one root. A few names are found by a search of their group, and more by a hash table. */
#ifndef CREAK_FORMAT_SCHEMA_FIND_H
#define CREAK_FORMAT_SCHEMA_FIND_H

#include "format/schema/schema.h"

/* Set `root` and zero the rest. It is for one thread. Without memory for its table it is only slower. */
typedef struct field_finder {
    const creak_field *root;
    size_t lookups;
    struct name_entry *entries; /* one for each field beneath the root */
    struct name_entry **buckets;
    size_t bucket_count;
} field_finder;

void field_finder_clear(field_finder *finder);

/* As field_find. */
creak_error *field_finder_find(field_finder *finder, const char *path, const char *file, const creak_field **out);
/* The first child of `group` that has this very name, or NULL. `group` is the root or lies beneath it. */
const creak_field *field_finder_child(field_finder *finder, const creak_field *group, const char *name);
/* `ambiguous-column` if the name of `field`, or of a group above it, is also that of another column; or NULL. */
creak_error *field_finder_check_unique(const field_finder *finder, const creak_field *field, const char *file);
/* How many children of its group have the name of `field`, if it is the first of them; otherwise 0. */
int32_t field_finder_count_namesakes(field_finder *finder, const creak_field *field);

#define NAMESAKE_SUFFIX "_%" PRId32
/* Numbers each field beneath `group` whose name an earlier member has, so that the name with NAMESAKE_SUFFIX is that of
 * no other member. False without memory. */
bool field_finder_number_namesakes(field_finder *finder, const creak_field *group);

#endif
