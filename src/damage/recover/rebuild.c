#include "damage/recover/rebuild.h"

creak_error *findings_add(error_list *findings, creak_error *finding, const char *file) {
    if (creak_error_reason(finding) != CREAK_REASON_OUT_OF_MEMORY && LIST_PUSH(findings, finding))
        return NULL;
    creak_error_free(finding);
    return error_no_memory(file);
}

static creak_error *explain_ambiguity(place where, int64_t size, const ambiguity *doubt, int64_t group_rows) {
    creak_error *error = ERROR_AT(where, LAYOUT_AMBIGUOUS,
                                  "The pages in the %" PRId64 " bytes at offset %" PRId64
                                  " fit several layouts of row groups, which give different rows, and are left out",
                                  size, where.offset);
    if (group_rows)
        return error_with_more(error, ", even with --row-group-rows %" PRId64, group_rows);
    error = error_with_more(error, "; if the writer's row groups had one size, give it with --row-group-rows");
    for (int32_t i = 0; i < doubt->choice_count; i++)
        error = error_with_more(error, "%s%" PRId64, i ? ", " : " (sizes that fit include ", doubt->choices[i]);
    return doubt->choice_count ? error_with_more(error, ")") : error;
}

/* Walks the placed row groups, and reports what lies between them. */
typedef struct group_walk {
    rebuild_job *job;
    const page_list *taken;
    const file_layout *layout;
    uint32_t next_page;  /* after the last row group that was added */
    int64_t next_offset; /* likewise */
    size_t next_ambiguity, next_stretch;
} group_walk;

/* Whether no page is missing just before the one at `index`. */
static bool follows_on(group_walk *walk, uint32_t index) {
    const stretch *stretches = walk->taken->stretches.items;
    while (stretches[walk->next_stretch].end <= index)
        walk->next_stretch++;
    return stretches[walk->next_stretch].first < index || stretches[walk->next_stretch].starts_file;
}

static creak_error *report_left_out(group_walk *walk, uint32_t end_page, int64_t end_offset) {
    const ambiguity *doubt = NULL, *all = walk->layout->ambiguities.items;
    for (; walk->next_ambiguity < walk->layout->ambiguities.count && all[walk->next_ambiguity].first < end_page;
         walk->next_ambiguity++)
        doubt = doubt ? doubt : &all[walk->next_ambiguity];
    const rebuild_job *job = walk->job;
    place where = place_at(place_of_file(job->in->name), walk->next_offset);
    int64_t size = end_offset - walk->next_offset;
    creak_error *loss = doubt ? explain_ambiguity(where, size, doubt, job->limits->row_group_rows)
                              : ERROR_AT(where, PAGES_UNPLACED,
                                         "The %" PRId64 " bytes at offset %" PRId64
                                         " are left out: pages there are damaged, missing or repeated, and without a "
                                         "footer nothing says which rows the others hold",
                                         size, where.offset);
    return findings_add(job->losses, loss, job->in->name);
}

static creak_error *add_groups(rebuild_job *job, const subfile *file, const page_list *taken,
                               const file_layout *layout) {
    group_walk walk = {job, taken, layout, .next_offset = file->start + MAGIC_SIZE};
    const found_page *pages = taken->pages.items;
    creak_error *error = NULL;
    for (size_t i = 0; !error && i < layout->groups.count; i++) {
        const uint32_t *bounds = layout_bounds(layout, taken, i);
        uint32_t first = bounds[0], end = bounds[taken->columns->leaf_count];
        if (first != walk.next_page || !follows_on(&walk, first))
            error = report_left_out(&walk, first, pages[first].start);
        footer_add_placed_group(job->footer, taken, layout, i);
        job->pages += end - first;
        job->groups++;
        walk.next_page = end;
        walk.next_offset = pages[end - 1].end;
    }
    if (!error && walk.next_page < taken->pages.count)
        error = report_left_out(&walk, (uint32_t)taken->pages.count, pages[taken->pages.count - 1].end);
    return error;
}

creak_error *rebuild_subfile(rebuild_job *job, const subfile *file) {
    schema_trial trial;
    creak_error *error = trial_run(job->in, file, job->limits, job->candidate, job->progress, &trial);
    if (!error)
        error = add_groups(job, file, &trial.taken, &trial.layout);
    trial_clear(&trial);
    return error;
}
