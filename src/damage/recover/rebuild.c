#include "damage/recover/rebuild.h"

#include "damage/recover/meaning.h"
#include "damage/recover/sample.h"

#include <stdlib.h>

creak_error *findings_add(error_list *findings, creak_error *finding, const char *file) {
    if (creak_error_reason(finding) != CREAK_REASON_OUT_OF_MEMORY && LIST_PUSH(findings, finding))
        return NULL;
    creak_error_free(finding);
    return error_no_memory(file);
}

static creak_error *add_first_row(page_sampler *sampler, const layout_choice *choice, text *out) {
    const schema *columns = sampler->taken->columns;
    for (int32_t i = 0; i < MIN(columns->leaf_count, COLUMNS_SHOWN); i++) {
        creak_error *error = sampler_take_first(sampler, choice->starts[i], &columns->leaves[i]);
        if (error)
            return error;
        text_add(out, i ? ", " : " (");
        if (sampler->count)
            text_add_sample(out, &columns->leaves[i], sampler->values[0]);
        else
            text_add(out, "null");
    }
    text_add(out, columns->leaf_count > COLUMNS_SHOWN ? ", ...)" : ")");
    return NULL;
}

static creak_error *list_choices(const rebuild_job *job, const page_list *taken, const ambiguity *doubt, text *out) {
    page_sampler sampler;
    sampler_start(&sampler, job->in, job->limits, taken);
    creak_error *error = NULL;
    text_add(out, "");
    for (int32_t i = 0; !error && i < MIN(doubt->choice_count, MOST_CHOICES); i++) {
        if (i == MOST_CHOICES / 2 && doubt->choice_count > MOST_CHOICES)
            text_format(out, ", %" PRId32 " more", doubt->choice_count - MOST_CHOICES);
        text_format(out, "%s%" PRId64, i ? ", " : "; the sizes that fit, each with its first row, are ",
                    doubt->choices[i].rows);
        error = add_first_row(&sampler, &doubt->choices[i], out);
    }
    sampler_clear(&sampler);
    return error || !out->failed ? error : error_no_memory(job->in->name);
}

/* Gives the loss, or else CREAK_IO. */
static creak_error *explain_ambiguity(const rebuild_job *job, const page_list *taken, place where, int64_t size,
                                      const ambiguity *doubt) {
    int64_t given = job->limits->row_group_rows;
    text choices = {0};
    creak_error *error = list_choices(job, taken, doubt, &choices);
    if (!error) {
        error = ERROR_AT(where, LAYOUT_AMBIGUOUS,
                         "The pages in the %" PRId64 " bytes at offset %" PRId64
                         " fit several layouts of row groups, which give different rows, and are left out",
                         size, where.offset);
        if (given)
            error = error_with_more(error, ", even with row groups of %" PRId64 " rows", given);
        error = error_with_more(error, "%s", choices.data);
        if (!given)
            error = error_with_hint(error, "row-group-rows", "chooses, if the writer's row groups had one size");
    }
    free(choices.data);
    return error;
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
    creak_error *loss = doubt ? explain_ambiguity(job, walk->taken, where, size, doubt)
                              : ERROR_AT(where, PAGES_UNPLACED,
                                         "The %" PRId64 " bytes at offset %" PRId64
                                         " are left out: pages there are damaged, missing or repeated, and without a "
                                         "footer nothing says which rows the others hold",
                                         size, where.offset);
    return creak_error_is(loss, CREAK_IO) ? loss : findings_add(job->losses, loss, job->in->name);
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
    for (size_t i = 0; i < trial.taken.pages.count; i++)
        job->has_damaged_page |= trial.taken.pages.items[i].is_damaged;
    trial_clear(&trial);
    return error;
}
