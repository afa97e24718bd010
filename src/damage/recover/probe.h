/* The pages of a file whose schema is unknown, or does not say how values are stored. They are listed as for a schema
 * that has a leaf of every nesting and storage, and each gets the traits of what it fits. */
#ifndef CREAK_DAMAGE_RECOVER_PROBE_H
#define CREAK_DAMAGE_RECOVER_PROBE_H

#include "damage/recover/page_list.h"
#include "damage/recover/traits.h"

enum { SET_SIZE = 64 };

/* Of flat columns. */
#define REQUIRED_NESTING BIT(0)
#define OPTIONAL_NESTING BIT(1)

typedef struct nesting {
    uint8_t repetition, definition;
    storage_set storages; /* that are tried with it */
} nesting;

typedef struct probed_page {
    traits traits;
    bool starts_chunk, continues_chunk; /* each for certain */
} probed_page;

/* What has the pages. */
typedef struct probe_target {
    const input *in;
    const subfile *file;
    const options *limits;
    page_list_progress progress;
} probe_target;

typedef struct probe {
    nesting nestings[SET_SIZE]; /* a page that fits several most likely has the first */
    int32_t widths[SET_SIZE];   /* of each storage, as in `leaf.width` */
    int32_t nesting_count, storage_count;

    page_list taken;
    probed_page *pages; /* for each of `taken` */
    text kept;          /* samples and paths */

    schema tried;
    LIST(struct tried_leaf) leaves;
} probe;

/* Starts with the nestings of up to three lists and three structs, and fixed widths of up to 32 bytes. */
void probe_init(probe *out);
/* Each gives a set of one, and has it tried; or is empty if there are too many. */
nesting_set probe_want_nesting(probe *of, int32_t repetition, int32_t definition, storage_set storages);
storage_set probe_want_width(probe *of, int32_t width);

/* Fails with CREAK_IO or a limit. */
creak_error *probe_run(probe *of, const probe_target *target);
/* Has chunks start where writers' habits say, too. False without memory. */
bool probe_trust_habits(probe *of);
void probe_clear(probe *of);

/* Empty if the file does not give it. */
thrift_list probe_path(const probe *of, const traits *column);

/* Whether the level just below that of a value is seen among the later elements of a list. */
static inline bool has_null_elements(const traits *column, const nesting *levels) {
    return levels->definition <= LEVELS_COUNTED && column->most_repeated[levels->definition - 1] == levels->repetition;
}

static inline int32_t storage_physical(int32_t storage) {
    return MIN(storage, PHYSICAL_FIXED_LEN_BYTE_ARRAY);
}

#endif
