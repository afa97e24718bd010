/* What some intact files agree on. */
#ifndef CREAK_DAMAGE_RECOVER_CONSENSUS_H
#define CREAK_DAMAGE_RECOVER_CONSENSUS_H

#include "damage/recover/candidate.h"

/* A zeroed one has asked no file. */
typedef struct consensus {
    schema_candidate agreed; /* has the first file's schema, and no description */
    char *first_path;
    int64_t intact;
    bool disagrees; /* on the schema */
} consensus;

/* A file on disk whose footer cannot be read is passed over. Fails only without memory, or if it is interrupted. */
creak_error *consensus_ask(consensus *files, const char *path, const options *limits);
void consensus_clear(consensus *files);

#endif
