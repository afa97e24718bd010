/* Finding the leaves of a scan's schema in one file. */
#ifndef CREAK_READER_DATASET_MATCH_H
#define CREAK_READER_DATASET_MATCH_H

#include "reader/dataset/union.h"

typedef enum match_rule {
    MATCH_NOTHING, /* the leaf is not read from the file */
    MATCH_STORAGE, /* the file stores it in the same way, though it may be required where the scan's is optional */
    MATCH_VALUES,  /* the file lacks it, or has a type whose values the scan's type holds */
} match_rule;

/* A leaf's chain has a link for each field from its column down to it. Where the file has only some of them, the rest
 * are null, and `leaf` is another one that has those links: it gives the lengths of lists and the nulls of groups. */
typedef struct leaf_match {
    int32_t leaf;  /* in the file; -1 if `links` is 0 */
    int32_t links; /* that the file has, or ALL_LINKS */
} leaf_match;

enum { ALL_LINKS = INT32_MAX };

typedef struct schema_matcher {
    const schema_union *scan;
    const int32_t *needed; /* the scan's leaves that are read, in order */
    size_t needed_count;
    const uint8_t *rules; /* at the index of each of those, a match_rule; MATCH_NOTHING only for a column */
    const options *with;
    const bool
        *is_delivered; /* for each of the scan's nodes, whether all that a file has in it is asked for; or NULL */
    const char *file;

    leaf_match *matches;         /* one for each of the scan's leaves, which is set unless its rule is MATCH_NOTHING */
    const creak_field *left_out; /* set to the first field that only the file has, in such a group */
} schema_matcher;

/* The inner names of lists and maps do not matter. Fails with `column-missing` or `column-differs`. */
creak_error *schema_match_file(schema_matcher *job, const schema *stored);

#endif
