/* Whether a finding is news, or merely follows from another. Nothing else decides that. */
#ifndef CREAK_READER_CONSEQUENCES_H
#define CREAK_READER_CONSEQUENCES_H

#include "base/ranges.h"
#include "file/metadata.h"

/* As a read goes on: whether `error`, which costs `rows`, adds nothing to the one that was listed just before it. */
bool error_follows_from(const creak_error *latest, const creak_error *error, row_range rows);

typedef struct finding {
    creak_error *error;
    int32_t leaf;    /* CREAK_UNKNOWN if it names no column */
    int64_t repeats; /* later findings that were merged into it */
} finding;

/* Once an audit has all its errors, in file order: frees those that follow from others, and leaves NULL in their place.
 * `is_capped` if the read found more than it kept. False without memory. */
bool drop_consequences(const creak_metadata *metadata, finding *all, size_t count, bool is_capped);

#endif
