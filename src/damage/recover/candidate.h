/* A schema that a file may have had, with the rest of its footer but for the row groups. Every source of a schema gives
 * one, and trial.h tests it. */
#ifndef CREAK_DAMAGE_RECOVER_CANDIDATE_H
#define CREAK_DAMAGE_RECOVER_CANDIDATE_H

#include "file/metadata.h"
#include "format/thrift/write.h"

/* How much evidence it takes to refuse a schema. */
typedef enum schema_standing {
    STANDING_GUESSED, /* nobody vouches for it, so the pages must bear it out */
    STANDING_NAMED,   /* the caller vouches for it */
    STANDING_OWN,     /* the file states it, so a page that does not fit is damaged */
} schema_standing;

/* A zeroed one is none. */
typedef struct schema_candidate {
    const schema *columns; /* NULL if none was found */
    file_meta_data stored; /* but for its row groups and rows */
    schema_standing standing;
    int64_t group_rows;     /* of a full row group, if its source has settled that; otherwise 0 */
    int32_t untyped_leaves; /* the first so many may have lost a logical type */
    bool is_renamed;        /* its source has weighed the names that the file gives its chunks, and uses others */
    int32_t reason;         /* of the warning that names the source */
    text description;       /* continues "the schema came from"; or, without `columns`, says why there is none */

    creak_metadata *owner;  /* holds what the above point into, unless that outlives the candidate */
    list_writer key_values; /* likewise */
} schema_candidate;

/* Each sets `columns`, `stored` and `owner`. The second copies the model, which needs nothing but its schema. */
void candidate_of_footer(const creak_metadata *footer, schema_candidate *out);
creak_error *candidate_of_model(file_meta_data model, const input *in, const options *limits, schema_candidate *out);
void candidate_clear(schema_candidate *candidate);

/* Whether they have the same fields, with the same names, types and ids, in the same order. */
bool schemas_equal(const schema *first, const schema *second);

#endif
