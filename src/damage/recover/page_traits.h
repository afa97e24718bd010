/* From the bytes of a page to its traits. Time follows the bytes, and not the count that they claim. */
#ifndef CREAK_DAMAGE_RECOVER_PAGE_TRAITS_H
#define CREAK_DAMAGE_RECOVER_PAGE_TRAITS_H

#include "damage/recover/fit.h"
#include "damage/recover/traits.h"

/* For a data page that fits those greatest levels. Leaves `body->values` at its values. */
void traits_see_levels(traits *of, const page *found, uint8_t repetition, uint8_t definition, page_body *body);

typedef struct stored_values {
    const page *found; /* a dictionary, or a page without one whose levels were seen */
    region bytes;
    storage_set storages;  /* that they fill exactly */
    const int32_t *widths; /* of each storage */
} stored_values;

/* Rules out the storages that the values disprove, and adds a few of them to `kept`. False without memory. */
bool traits_see_values(traits *of, const stored_values *values, value_decoder *decoder, text *kept);

/* Steps through those few, from `*offset = of->samples` on. A long one is cut short. */
bool traits_next_sample(const text *kept, size_t *offset, creak_bytes *out);

#endif
