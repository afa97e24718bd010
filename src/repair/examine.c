#include "repair/examine.h"

#include "reader/judge/trial.h"
#include "verify/one_file.h"

#include <stdlib.h>

static void *begin_chunk(void *self, const trial_record *trial) {
    const chunk *begun = trial->whole.chunk;
    examination *exam = self;
    found_group *group = &exam->groups[begun->row_group - exam->first_group];
    examined_chunk *found = &group->chunks[begun->leaf - begun->file->metadata->schema.leaves];
    /* The reader may have made this file, and would free it. It is open, so entering it cannot fail. */
    creak_error_free(file_enter((creak_file *)begun->file));
    found->chunk = *begun;
    found->trial = trial;
    /* A remote source keeps what is announced, so the copy need not fetch it again. */
    const column_meta_data *meta = &begun->stored.meta_data;
    input_will_read(&begun->file->input, begun->start, begun->size);
    input_will_read(&begun->file->input, meta->bloom_filter_offset, meta->bloom_filter_length);
    return found;
}

static void see_dictionary(void *state, const page *decoded) {
    examined_chunk *found = state;
    found->has_dictionary = true;
    found->dictionary_offset = decoded->offset;
}

static bool is_portable(const examined_chunk *found, const page *decoded, const page_counts *counts) {
    const creak_field *field = found->chunk.leaf->field;
    const data_page_header *details = &decoded->header.data_page_header;
    bool has_old_levels = decoded->header.type == PAGE_DATA &&
                          ((field->defined_level && details->definition_level_encoding != ENCODING_RLE) ||
                           (field->repetition_level && details->repetition_level_encoding != ENCODING_RLE));
    bool lacks_dictionary = encoding_is_indexed(decoded->encoding) && !found->has_dictionary;
    return !has_old_levels && !lacks_dictionary &&
           !(counts->oddities & (ODDITY_WIDE_DELTAS | ODDITY_REPEATED_NULL_LIST));
}

static bool see_page(void *state, const checked_part *checked, const page *decoded, const page_counts *counts) {
    examined_chunk *found = state;
    if (!counts || counts->first_row == CREAK_UNKNOWN || decoded->entries == 0)
        return true;
    examined_page seen = {
        .offset = decoded->offset,
        .number = decoded->number,
        .rows = {counts->first_row - counts->starts_inside_row, counts->first_row + counts->rows},
        .is_indexed = encoding_is_indexed(decoded->encoding),
        .is_version_2 = decoded->header.type == PAGE_DATA_V2,
        .is_portable = is_portable(found, decoded, counts),
    };
    if (page_facts_take(found->chunk.leaf, checked->found, counts->starts_inside_row, &seen.facts) &&
        LIST_PUSH(&found->pages, seen))
        return true;
    page_facts_clear(&seen.facts);
    return false;
}

/* A Bloom filter that could not be read has not been checked. */
static void end_chunk(void *state) {
    examined_chunk *found = state;
    const ruling *ruled = found->trial->ruling;
    found->has_false_bloom_filter = found->trial->lacks_bloom;
    for (size_t i = 0, next = 0; i < ruled->pages.count; i++) {
        const tried_page *tried = &ruled->pages.items[i];
        found->has_false_bloom_filter |= tried->is_denied;
        if (next < found->pages.count && found->pages.items[next].offset == tried->offset)
            found->pages.items[next++].is_contradicted = tried->dispute != 0;
    }
    found->trial = NULL;
}

static bool tell_progress(void *self, int64_t rows_done, int64_t rows) {
    (void)rows;
    job_tell_progress(self, rows_done);
    return true;
}

/* Gives each row group its part of what the audit found. False without memory. */
static bool share_out(examination *exam) {
    const row_range *next = exam->lost.items;
    size_t left = exam->lost.count;
    for (found_group *group = exam->groups; group < exam->groups + exam->group_count; group++) {
        for (; left > 0 && next->start < group->first_row + group->rows; next++, left--) {
            int64_t end = next->end - group->first_row;
            if (!ranges_add(&group->lost, MAX(next->start - group->first_row, 0), MIN(end, group->rows)))
                return false;
            if (end > group->rows)
                break;
        }
    }
    for (size_t i = 0; i < exam->report->errors.count; i++) {
        const creak_error *error = exam->report->errors.items[i];
        found_group *group = examined_group(exam, error);
        if (group && creak_error_reason(error) == CREAK_REASON_SORT_ORDER_MISMATCH &&
            creak_error_page(error) == CREAK_UNKNOWN)
            group->has_false_order = true;
    }
    return true;
}

static bool start_groups(examination *exam) {
    const creak_metadata *metadata = exam->job->file->metadata;
    if (!(exam->groups = calloc((size_t)exam->group_count, sizeof *exam->groups)))
        return false;
    for (int64_t i = 0; i < exam->group_count; i++) {
        const group_entry *entry = &metadata->groups[exam->first_group + i];
        exam->groups[i] = (found_group){exam->first_group + i, entry->first_row, entry->stored.num_rows};
        if (!(exam->groups[i].chunks = calloc((size_t)metadata->schema.leaf_count + 1, sizeof(examined_chunk))))
            return false;
    }
    return true;
}

/* Reads with the settings under which the output is to verify. */
static creak_scan *scan_of_groups(const examination *exam) {
    const repair_job *job = exam->job;
    creak_scan *scan = scan_of_file(job->scan, job->file);
    creak_scan_set(scan, CREAK_SALVAGE, 1);
    creak_scan_set(scan, CREAK_TRUST_VALUES, job->options.trusts_values);
    creak_scan_set(scan, CREAK_STRINGS, CREAK_STRINGS_VIEW);
    creak_scan_set(scan, CREAK_CHECKSUMS, CREAK_CHECKSUMS_VERIFY);
    creak_scan_set(scan, CREAK_STRINGS_AS_BINARY, 0);
    creak_scan_set(scan, CREAK_INT96_NANOS, 0);
    creak_scan_set(scan, CREAK_MAX_FINDINGS, INT32_MAX);
    for (size_t i = 0; i < job->scan->columns.count; i++)
        creak_scan_select(scan, job->scan->columns.items[i]);
    for (int64_t i = 0; i < exam->group_count; i++)
        creak_scan_select_row_group(scan, exam->first_group + i);
    return scan;
}

static creak_error *final_error(const creak_report *report) {
    for (size_t i = 0; i < report->errors.count; i++) {
        const creak_error *error = report->errors.items[i];
        int32_t reason = creak_error_reason(error);
        if (report->counts[CREAK_COUNT_FILES_NOT_READ] || !error_is_loss(error) ||
            reason == CREAK_REASON_FILE_CHANGED || reason == CREAK_REASON_REMOTE_FAILED)
            return creak_error_copy(error);
    }
    return NULL;
}

creak_error *examine(examination *exam) {
    examination_clear(exam);
    if (!start_groups(exam))
        return job_no_memory(exam->job);
    creak_scan *scan = scan_of_groups(exam);
    file_audit audit = {.file.open = exam->job->file, .progress = tell_progress, .self = exam->job};
    exam->report = audit_selection(&audit, scan, &(chunk_tap){exam, begin_chunk, see_dictionary, see_page, end_chunk},
                                   &exam->lost);
    creak_scan_free(scan);
    return exam->report && share_out(exam) ? final_error(exam->report) : job_no_memory(exam->job);
}

static void found_chunk_clear(examined_chunk *found) {
    for (size_t i = 0; i < found->pages.count; i++)
        page_facts_clear(&found->pages.items[i].facts);
    free(found->pages.items);
    if (!found->chunk.file)
        return;
    const column_meta_data *meta = &found->chunk.stored.meta_data;
    input_done_reading(&found->chunk.file->input, found->chunk.start, found->chunk.size);
    input_done_reading(&found->chunk.file->input, meta->bloom_filter_offset, meta->bloom_filter_length);
    file_leave((creak_file *)found->chunk.file);
}

void examination_clear(examination *exam) {
    for (int64_t i = 0; exam->groups && i < exam->group_count; i++) {
        found_group *group = &exam->groups[i];
        for (int32_t column = 0; group->chunks && column < job_schema(exam->job)->leaf_count; column++)
            found_chunk_clear(&group->chunks[column]);
        free(group->chunks);
        free(group->lost.items);
    }
    free(exam->groups);
    free(exam->lost.items);
    creak_report_free(exam->report);
    *exam = (examination){exam->job, exam->first_group, exam->group_count};
}

found_group *examined_group(const examination *exam, const creak_error *error) {
    int64_t index = creak_error_row_group(error) - exam->first_group;
    return index >= 0 && index < exam->group_count ? &exam->groups[index] : NULL;
}

examined_chunk *examined_chunk_of(const examination *exam, const creak_error *error) {
    found_group *group = examined_group(exam, error);
    int32_t column = error_place(error).leaf;
    return group && column != CREAK_UNKNOWN && group->chunks[column].chunk.file ? &group->chunks[column] : NULL;
}

static creak_error *read_page_at(walker *walk, int64_t offset, int64_t number, page *out) {
    bool is_done;
    *out = (page){0};
    walker_seek(walk, offset, number, CREAK_UNKNOWN);
    return walker_next(walk, out, &is_done);
}

creak_error *examined_chunk_walk(const examined_chunk *found, buffer_pool *pool, walker *walk, page *first) {
    walker_start(walk, &found->chunk, pool);
    return found->has_dictionary ? read_page_at(walk, found->dictionary_offset, 0, first) : NULL;
}

creak_error *found_page_read(const examined_page *found, walker *walk, page *out) {
    return read_page_at(walk, found->offset, found->number, out);
}
