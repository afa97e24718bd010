#include "format/schema/warnings.h"

#include "format/schema/annotation.h"

/* The first of the fields that share a name gets the warning. */
static creak_error *duplicate_warning(schema_review *review, const creak_field *field) {
    int32_t count = field_finder_count_namesakes(&review->finder, field);
    if (count < 2)
        return NULL;
    return ERROR_AT(node_place(field->node, review->file), DUPLICATE_NAME,
                    "%" PRId32 " columns have this name, so it cannot select one. In JSON the later ones get a number",
                    count);
}

static bool add_warning(creak_report *report, creak_error *warning) {
    if (creak_error_reason(warning) != CREAK_REASON_OUT_OF_MEMORY)
        return !warning || report_add(report, &report->warnings, warning);
    creak_error_free(warning);
    return false;
}

static bool is_beneath(const leaf *column, const creak_field *group) {
    return column && column->field->first_leaf >= group->first_leaf &&
           column->field->first_leaf < group->first_leaf + group->leaf_count;
}

bool schema_warn(schema_review *review, const leaf *column, creak_report *report) {
    bool added = true;
    for (const creak_field *field = column->field; field->parent && !is_beneath(review->previous, field);
         field = field->parent) {
        /* A bare repeated node is two fields: a list and its element. */
        if (field->node == field->parent->node)
            continue;
        added = added && add_warning(report, annotation_warning(field->node, review->file)) &&
                add_warning(report, repetition_warning(field->node, review->file)) &&
                add_warning(report, duplicate_warning(review, field));
    }
    review->previous = column;
    return added;
}
