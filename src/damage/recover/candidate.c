#include "damage/recover/candidate.h"

#include "damage/recover/footer.h"

#include <stdlib.h>

void candidate_of_footer(const creak_metadata *footer, schema_candidate *out) {
    out->owner = creak_metadata_copy(footer);
    out->columns = &footer->schema;
    out->stored = footer->stored;
}

creak_error *candidate_of_model(file_meta_data model, const input *in, const options *limits, schema_candidate *out) {
    creak_metadata *footer;
    creak_error *error = footer_finish(&(footer_builder){0}, model, NO_ORIGINAL, in, limits, &footer);
    if (error)
        return error;
    candidate_of_footer(footer, out);
    creak_metadata_free(footer);
    return NULL;
}

void candidate_clear(schema_candidate *candidate) {
    free(candidate->description.data);
    creak_metadata_free(candidate->owner);
    list_writer_clear(&candidate->key_values);
    *candidate = (schema_candidate){0};
}

static bool annotations_equal(const annotation *a, const annotation *b) {
    return a->kind == b->kind && a->ignored == b->ignored && a->is_signed == b->is_signed && a->is_utc == b->is_utc &&
           a->bit_width == b->bit_width && a->precision == b->precision && a->scale == b->scale && a->unit == b->unit;
}

static bool nodes_equal(const node *a, const node *b) {
    return bytes_equal(a->stored_name, b->stored_name) && a->repetition == b->repetition &&
           a->physical == b->physical && a->child_count == b->child_count && a->field_id == b->field_id &&
           (a->physical != PHYSICAL_FIXED_LEN_BYTE_ARRAY || a->type_length == b->type_length) &&
           annotations_equal(&a->annotation, &b->annotation);
}

/* Writers give the root names of their own. */
bool schemas_equal(const schema *first, const schema *second) {
    const node *a = first->root->node, *b = second->root->node;
    bool equal = a->descendants == b->descendants;
    for (int32_t i = 1; equal && i <= a->descendants; i++)
        equal = nodes_equal(a + i, b + i);
    return equal;
}
