/* A schema from the pages alone.
 *
 * The chunks of a row group have equal rows, and so, mostly, have the row groups. So the file starts with a run of
 * equal chunks, and what is to be found is their period:
 *
 *     chunks    BIGINT  STRING  DOUBLE | BIGINT  STRING  DOUBLE | BIGINT  (cut)
 *     values    0..999                 | 1000..1999             | 2000..
 *
 * Three columns, six and seven all fit these types. Too many would join values of different rows, so a period is passed
 * over only if it pairs chunks that cannot be of one column, or if most of its pairs are unlike (traits.h). Too few
 * would stack different columns, so the shortest period that is left needs evidence of its own: the names that some
 * writers put after each chunk, numbers that count on, a pattern that comes again, a last row group that is shorter, or
 * a size that writers give row groups. Without any, the file is refused.
 *
 * Where pages have no dictionary, the rows of a chunk are in doubt too. The most that fit are weighed in the same way
 * against any fewer. */
#ifndef CREAK_DAMAGE_RECOVER_INFER_H
#define CREAK_DAMAGE_RECOVER_INFER_H

#include "base/names.h"
#include "damage/recover/candidate.h"
#include "damage/recover/probe.h"

/* A zeroed one is none. */
typedef struct schema_proposal {
    text typed;         /* as typed.h parses it */
    name_list lines;    /* the same with a line for each column, and a few of its values as a comment; raw text */
    int64_t group_rows; /* as in the candidate */
    bool is_settled;    /* otherwise these are the fewest columns that fit, and the table may have more */
} schema_proposal;

/* Reads each page once. Fails with CREAK_IO, a limit or `schema-not-inferred`. `proposal` may be NULL; it and `out` are
 * to be cleared anyway. */
creak_error *candidate_by_inference(const probe_target *target, schema_candidate *out, schema_proposal *proposal);
/* Only the proposal, which is none for a file without pages. `schema-not-inferred` may come with one. */
creak_error *schema_propose(const input *in, const options *limits, schema_proposal *out);
void schema_proposal_clear(schema_proposal *proposal);

#endif
