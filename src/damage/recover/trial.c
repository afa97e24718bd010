#include "damage/recover/trial.h"

#include "damage/recover/repeats.h"

/* A page that seems sound and has no place means damage or another table's schema. Such a schema fails about once in
 * each true row group, though it may fit parts of one, the more easily the fewer kinds of column it has. So damage is
 * believed only where whole row groups far outnumber these pages. The right columns in a rotated order fail just once,
 * at the start, and then pair the end of each row group with the start of the next. */
static bool is_damage_believable(const page_list *taken, const file_layout *layout) {
    enum { VARIED_KINDS = 3, GROUPS_PER_MISFIT = 2, GROUPS_PER_DEAD_END = 4, FACTOR_IF_ALIKE = 4 };
    int64_t needed = (taken->misfits * GROUPS_PER_MISFIT + layout->dead_ends * GROUPS_PER_DEAD_END) *
                     (taken->kinds.examples.count >= VARIED_KINDS ? 1 : FACTOR_IF_ALIKE);
    if (taken->has_proven_misfit || layout->whole_groups < needed)
        return false;
    return layout->dead_ends == 0 || taken->pages.items[layout->bounds.items[0]].start < layout->first_dead_end;
}

static creak_error *check_pages_fit(const input *in, const page_list *taken, const file_layout *layout) {
    if (is_damage_believable(taken, layout))
        return NULL;
    place where = place_at(place_of_file(in->name), taken->misfits ? taken->first_misfit : layout->first_dead_end);
    return ERROR_AT(where, SCHEMA_DOES_NOT_FIT, "The page at offset %" PRId64 " fits %s of the %" PRId32 " column%s",
                    where.offset, taken->misfits ? "none" : "no row group", taken->columns->leaf_count,
                    taken->columns->leaf_count == 1 ? "" : "s");
}

creak_error *trial_run(const input *in, const subfile *file, const options *limits, const schema_candidate *candidate,
                       page_list_progress progress, schema_trial *out) {
    *out = (schema_trial){0};
    creak_error *error = page_list_make(in, file, candidate->columns, limits, progress, NULL, &out->taken);
    if (error)
        return error;
    for (size_t i = 0; candidate->is_renamed && i < out->taken.pages.count; i++)
        out->taken.pages.items[i].leaf = ANY_LEAF;
    int64_t group_rows = limits->row_group_rows ? limits->row_group_rows : candidate->group_rows;
    if (!skip_repeated_pages(&out->taken) ||
        !layout_find(&out->taken, group_rows, candidate->stored.created_by, &out->layout))
        return error_no_memory(in->name);
    return candidate->standing == STANDING_OWN ? NULL : check_pages_fit(in, &out->taken, &out->layout);
}

void trial_clear(schema_trial *trial) {
    layout_clear(&trial->layout);
    page_list_clear(&trial->taken);
}
