#include "damage/recover/recover.h"

#include "damage/recover/chunk_schema.h"
#include "damage/recover/footer_doubt.h"
#include "damage/recover/rebuild.h"
#include "damage/recover/schema_search.h"

#include <stdlib.h>

void recovery_findings_clear(recovery_findings *found) {
    error_list_clear(&found->losses);
    error_list_clear(&found->mended);
    error_list_clear(&found->notes);
    *found = (recovery_findings){0};
}

typedef struct recovery {
    const input *in;
    const options *limits;
    const recovery_hints *hints;
    const creak_error *cause; /* why the file did not open */
    recovery_findings *found;
    subfile_list files;
    const creak_metadata *first_whole; /* of the subfiles; it gives the schema if there is one */
    schema_candidate candidate;
    size_t next_place; /* among the neighbours */
    footer_builder footer;
    rebuild_job job;
    bool has_unknown_end;
} recovery;

static place place_of_subfile(const recovery *run, const subfile *file) {
    return place_at(place_of_file(run->in->name), file->start);
}

static creak_error *lose_subfile(recovery *run, const subfile *file) {
    creak_error *loss =
        ERROR_AT(place_of_subfile(run, file), SCHEMA_DOES_NOT_FIT,
                 "The Parquet file of %" PRId64 " bytes at offset %" PRId64
                 " has a different schema from the one that is read, and is left out; cut it out to read it",
                 file->end - file->start, file->start);
    return findings_add(&run->found->losses, loss, run->in->name);
}

static creak_error *add_whole_subfile(recovery *run, const subfile *file) {
    if (!schemas_equal(&file->whole->schema, &run->first_whole->schema))
        return lose_subfile(run, file);
    footer_add_groups_of(&run->footer, file->whole, file->start);
    return NULL;
}

/* No row is lost if what is left of its footer gives as many as were found. */
static creak_error *add_footerless_subfile(recovery *run, const subfile *file) {
    bool is_copy = false;
    creak_error *error = NULL;
    if (file + 1 < run->files.items + run->files.count)
        error = subfile_is_start_of(run->in, file, file + 1, &is_copy);
    if (error || is_copy)
        return error;
    int64_t rows_before = run->footer.rows;
    const schema *own = &file->partial.schema;
    if (run->first_whole && own->root && !schemas_equal(own, run->candidate.columns))
        return lose_subfile(run, file);
    error = rebuild_subfile(&run->job, file);
    run->has_unknown_end |=
        !HAS(&file->partial.stored, FOOTER_NUM_ROWS) || file->partial.stored.num_rows != run->footer.rows - rows_before;
    if (!run->first_whole || creak_error_reason(error) != CREAK_REASON_SCHEMA_DOES_NOT_FIT)
        return error;
    creak_error_free(error);
    return lose_subfile(run, file);
}

/* Consumes `refusal`. */
static creak_error *name_other_sources(const recovery *run, creak_error *refusal) {
    refusal = error_with_hint(refusal, "schema", "takes the columns with their types");
    refusal = error_with_hint(refusal, "schema-from", "takes them from a file of the same table");
    return run->limits->infers_schema ? refusal : error_with_hint(refusal, "infer-schema", "finds them from the pages");
}

static creak_error *give_up(const recovery *run, const char *why, const creak_error *objection) {
    const char *source =
        run->candidate.description.size ? run->candidate.description.data : "no intact file is near it";
    creak_error *error = error_with_more(creak_error_copy(run->cause),
                                         "; its pages cannot be read without its schema, and %s%s", why, source);
    return name_other_sources(run, objection ? error_with_more(error, ". %s", error_detail(objection)) : error);
}

/* The first sound footer; among joined files of several tables, the first of the table that the caller names. */
static const creak_metadata *find_first_whole(const recovery *run) {
    const creak_file *named = run->hints->schema_file;
    const creak_metadata *first = NULL;
    for (const subfile *each = run->files.items; each < run->files.items + run->files.count; each++) {
        if (each->whole && (!named || schemas_equal(&each->whole->schema, &named->metadata->schema)))
            return each->whole;
        first = first ? first : each->whole;
    }
    return first;
}

/* Consumes `misfit`. A caller who named no schema gets the error that the file itself gave. */
static creak_error *refuse_schema(const recovery *run, creak_error *misfit) {
    if (!run->candidate.description.size)
        return misfit;
    if (run->candidate.standing == STANDING_NAMED)
        return name_other_sources(
            run, error_with_more(misfit, "; the schema came from %s", run->candidate.description.data));
    creak_error *error = give_up(run, "they do not bear out that of ", misfit);
    creak_error_free(misfit);
    return error;
}

static creak_error *choose_schema(recovery *run) {
    run->first_whole = find_first_whole(run);
    creak_error *error = NULL;
    if (run->first_whole) {
        candidate_of_footer(run->first_whole, &run->candidate);
        run->candidate.standing = STANDING_NAMED;
    } else {
        error = candidate_find(run->in, run->files.items, run->hints, run->limits, &run->next_place, &run->candidate);
    }
    run->job = (rebuild_job){
        .in = run->in,
        .limits = run->limits,
        .candidate = &run->candidate,
        .progress = run->hints->progress,
        .footer = &run->footer,
        .losses = &run->found->losses,
    };
    if (creak_error_reason(error) == CREAK_REASON_SCHEMA_DOES_NOT_FIT)
        return refuse_schema(run, error);
    if (error || !run->candidate.columns)
        return error ? error : give_up(run, "", NULL);
    return run->first_whole || run->candidate.columns->leaf_count ? NULL : creak_error_copy(run->cause);
}

static creak_error *add_subfiles(recovery *run) {
    creak_error *error = NULL;
    for (const subfile *each = run->files.items; !error && each < run->files.items + run->files.count; each++)
        error = each->whole ? add_whole_subfile(run, each) : add_footerless_subfile(run, each);
    return creak_error_reason(error) == CREAK_REASON_SCHEMA_DOES_NOT_FIT ? refuse_schema(run, error) : error;
}

/* Where the nearest neighbours fail, the next are asked. It is the nearest whose failure is told. */
static creak_error *add_with_some_schema(recovery *run) {
    creak_error *refusal = NULL, *error;
    while (((error = choose_schema(run)) || (error = add_subfiles(run))) && creak_error_is(error, CREAK_READ_INVALID)) {
        error_keep_first(&refusal, error);
        if (run->candidate.reason != CREAK_REASON_SCHEMA_FROM_NEIGHBOURS || run->job.groups || run->found->losses.count)
            return refusal;
        candidate_clear(&run->candidate);
        run->has_unknown_end = false;
    }
    creak_error_free(refusal);
    return error;
}

static creak_error *note_schema_source(recovery *run) {
    const rebuild_job *job = &run->job;
    if (run->first_whole && job->groups == 0)
        return NULL;
    creak_error *note = error_at(
        place_of_file(run->in->name), run->first_whole ? CREAK_REASON_SCHEMA_FROM_FOOTER : run->candidate.reason,
        "A footer was rebuilt for %" PRId64 " row group%s in %" PRId64 " data page%s; the schema came from %s",
        job->groups, job->groups == 1 ? "" : "s", job->pages, job->pages == 1 ? "" : "s",
        run->first_whole ? "the footer of the file that is joined to them" : run->candidate.description.data);
    return findings_add(&run->found->notes, note, run->in->name);
}

/* The file's own error comes first among the losses, as it does where nothing is recovered. */
static creak_error *add_cause(recovery *run) {
    recovery_findings *found = run->found;
    error_list *list = run->has_unknown_end ? &found->losses : &found->mended;
    creak_error *error = findings_add(list, creak_error_copy(run->cause), run->in->name);
    if (!error && list == &found->losses) {
        creak_error *cause = list->items[list->count - 1];
        memmove(list->items + 1, list->items, (list->count - 1) * sizeof *list->items);
        list->items[0] = cause;
    }
    return error;
}

static creak_error *rebuild_footer(recovery *run, creak_metadata **out) {
    const subfile *first = run->files.items;
    if (run->files.count == 0 || (run->files.count == 1 && !first->whole && !first->has_pages))
        return creak_error_copy(run->cause);
    creak_error *error;
    if ((error = add_with_some_schema(run)) || (error = note_schema_source(run)) || (error = add_cause(run)))
        return error;
    const creak_metadata *whole = run->first_whole;
    if (whole && run->files.count == 1 && first->start == 0) {
        *out = creak_metadata_copy(whole);
        return NULL;
    }
    return footer_finish(&run->footer, run->candidate.stored, whole ? whole->footer : NO_ORIGINAL, run->in, run->limits,
                         out);
}

static void recovery_clear(recovery *run) {
    footer_builder_clear(&run->footer);
    candidate_clear(&run->candidate);
    subfiles_clear(&run->files);
}

creak_error *recover_footer(creak_file *file, const recovery_hints *hints, const creak_error *cause,
                            recovery_findings *found) {
    recovery run = {&file->input, &file->limits, hints, cause, found};
    creak_error *error = subfiles_find(run.in, run.limits, &run.files);
    if (!error)
        error = rebuild_footer(&run, &file->metadata);
    recovery_clear(&run);
    return error;
}

/* The pages must give every row that the footer counts; and where a page raised the doubt, they must all be sound. */
static bool is_footer_to_blame(const recovery *run) {
    return !run->found->losses.count && !run->footer.cut_chunks.count &&
           !(run->job.has_damaged_page && creak_error_page(run->cause) != CREAK_UNKNOWN);
}

/* Leaves `*out` NULL unless the footer is to blame, or has no row to offer. */
static creak_error *rebuild_doubted(recovery *run, const creak_metadata *own, creak_metadata **out) {
    if (!LIST_PUSH(&run->files, (subfile){.end = run->in->size, .footer_start = own->footer_start, .has_pages = true}))
        return error_no_memory(run->in->name);
    partial_footer *partial = &run->files.items->partial;
    creak_error *error =
        partial_footer_read(run->in, own->footer_start, run->in->size - TRAILER_SIZE, run->limits, partial);
    partial->is_cut = false;
    if (error || (error = mend_schema_by_chunks(partial, run->in, 0, run->limits)) ||
        (error = rebuild_footer(run, out)) || own->rows == 0 || is_footer_to_blame(run))
        return error_only_io(error);
    creak_metadata_free(*out);
    *out = NULL;
    return NULL;
}

creak_error *reconsider_footer(creak_file *file, const recovery_hints *hints, recovery_findings *found) {
    creak_error *doubt = find_footer_doubt(file, hints->schema_file), *error = NULL;
    recovery_findings anew = {0};
    creak_metadata *rebuilt = NULL;
    if (creak_error_is(doubt, CREAK_READ_INVALID)) {
        recovery run = {&file->input, &file->limits, hints, doubt, &anew};
        error = rebuild_doubted(&run, file->metadata, &rebuilt);
        recovery_clear(&run);
    }
    error_keep_first(&error, error_only_io(doubt));
    if (rebuilt) {
        creak_metadata_free(file->metadata);
        file->metadata = rebuilt;
        recovery_findings_clear(found);
        *found = anew;
        return error;
    }
    creak_metadata_free(rebuilt);
    recovery_findings_clear(&anew);
    return error ? error : check_same_meaning(&file->metadata->schema, file->input.name, hints);
}
