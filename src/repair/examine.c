#include "repair/examine.h"

#include "reader/decode/page_values.h"
#include "verify/one_file.h"

#include <stdlib.h>

static void *begin_chunk(void *self, const chunk *begun) {
    examination *exam = self;
    found_group *group = &exam->groups[begun->row_group - exam->first_group];
    examined_chunk *found = &group->chunks[begun->leaf - begun->file->metadata->schema.leaves];
    /* The reader may have made this file, and would free it. It is open, so entering it cannot fail. */
    creak_error_free(file_enter((creak_file *)begun->file));
    found->chunk = *begun;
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
    found->dictionary_has_crc = page_has_crc(decoded);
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

static bool has_false_nulls(const page *decoded, const summary *found) {
    const statistics *said = page_statistics(decoded);
    return HAS(said, STATISTICS_NULL_COUNT) && !summary_allows_nulls(found, said->null_count);
}

static bool see_page(void *state, audited_page audited) {
    examined_chunk *found = state;
    const page_counts *counts = audited.counts;
    found->has_false_bloom_filter |= audited.is_denied;
    if (counts->first_row == CREAK_UNKNOWN || audited.page->entries == 0)
        return true;
    examined_page seen = {
        .offset = audited.page->offset,
        .number = audited.page->number,
        .rows = {counts->first_row - counts->starts_inside_row, counts->first_row + counts->rows},
        .has_crc = page_has_crc(audited.page),
        .is_indexed = encoding_is_indexed(audited.page->encoding),
        .is_version_2 = audited.page->header.type == PAGE_DATA_V2,
        .is_portable = is_portable(found, audited.page, counts),
        .has_false_nulls = has_false_nulls(audited.page, audited.found),
        .disagrees = audited.disagrees,
    };
    if (page_facts_take(found->chunk.leaf, audited.found, counts->starts_inside_row, &seen.facts) &&
        LIST_PUSH(&found->pages, seen))
        return true;
    page_facts_clear(&seen.facts);
    return false;
}

bool group_lose_rows(found_group *group, row_range rows) {
    rows = (row_range){MAX(rows.start, 0), MIN(rows.end, group->rows)};
    return rows.start >= rows.end || LIST_PUSH(&group->lost, rows);
}

/* The rows from the latest whole one up to `end` are lost. */
static bool lose_up_to(examination *exam, int64_t end) {
    bool is_noted = true;
    for (int64_t i = 0; i < exam->group_count && exam->next_row < end; i++) {
        found_group *group = &exam->groups[i];
        is_noted &= group_lose_rows(group, (row_range){exam->next_row - group->first_row, end - group->first_row});
    }
    return is_noted;
}

static bool see_rows(void *self, int64_t first_row, int64_t rows) {
    examination *exam = self;
    bool is_noted = lose_up_to(exam, first_row);
    exam->next_row = first_row + rows;
    job_tell_progress(exam->job, first_row);
    return is_noted;
}

/* An audit leaves out a column whose type cannot be read, and calls the rows of the others whole. */
static bool lose_rows_without_pages(found_group *group, const examined_chunk *found) {
    int64_t covered = 0;
    bool is_noted = true;
    for (size_t i = 0; i < found->pages.count; i++) {
        is_noted &= group_lose_rows(group, (row_range){covered, found->pages.items[i].rows.start});
        covered = found->pages.items[i].rows.end;
    }
    return group_lose_rows(group, (row_range){covered, group->rows}) && is_noted;
}

static bool lose_the_rest(examination *exam) {
    const found_group *last = &exam->groups[exam->group_count - 1];
    bool is_noted = lose_up_to(exam, last->first_row + last->rows);
    for (found_group *group = exam->groups; group <= last; group++)
        for (int32_t i = 0; i < job_schema(exam->job)->leaf_count; i++)
            is_noted &= exam->job->kept_as[i] == CREAK_UNKNOWN || lose_rows_without_pages(group, &group->chunks[i]);
    return is_noted;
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
    exam->next_row = exam->groups[0].first_row;
    return true;
}

/* Reads with the settings under which the output is to verify. */
static creak_scan *scan_of_groups(const examination *exam) {
    const repair_job *job = exam->job;
    creak_scan *scan = scan_of_file(job->scan, job->file);
    creak_scan_set(scan, CREAK_SALVAGE, 1);
    creak_scan_set(scan, CREAK_STRINGS, CREAK_STRINGS_VIEW);
    creak_scan_set(scan, CREAK_CHECKSUMS, CREAK_CHECKSUMS_VERIFY);
    creak_scan_set(scan, CREAK_STRINGS_AS_BINARY, 0);
    creak_scan_set(scan, CREAK_INT96_NANOS, 0);
    creak_scan_set(scan, CREAK_MAX_FINDINGS, INT32_MAX);
    for (size_t i = 0; i < job->scan->columns.count; i++)
        creak_scan_select(scan, job->scan->columns.items[i]);
    for (int64_t i = 0; i < exam->group_count; i++)
        creak_scan_select_row_group(scan, exam->first_group + i);
    if (scan_is_usable(scan))
        scan->options.refuses_misread_variants = true;
    return scan;
}

static creak_error *final_error(const creak_report *report) {
    for (size_t i = 0; i < report->errors.count; i++) {
        const creak_error *error = report->errors.items[i];
        int32_t reason = creak_error_reason(error);
        if (report->counts[CREAK_COUNT_FILES_NOT_READ] || !error_is_loss(error) ||
            reason == CREAK_REASON_FILE_CHANGED || reason == CREAK_REASON_REMOTE_FAILED ||
            reason == CREAK_REASON_ENCRYPTED)
            return creak_error_copy(error);
    }
    return NULL;
}

creak_error *examine(examination *exam) {
    examination_clear(exam);
    if (!start_groups(exam))
        return job_no_memory(exam->job);
    creak_scan *scan = scan_of_groups(exam);
    exam->report = audit_selection(scan, exam->job->file,
                                   &(audit_observer){exam, begin_chunk, see_dictionary, see_page, see_rows});
    creak_scan_free(scan);
    return exam->report && lose_the_rest(exam) ? final_error(exam->report) : job_no_memory(exam->job);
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

static int compare_starts(const void *a, const void *b) {
    return COMPARE(((const row_range *)a)->start, ((const row_range *)b)->start);
}

void examination_settle(examination *exam) {
    for (int64_t i = 0; i < exam->group_count; i++) {
        row_ranges *lost = &exam->groups[i].lost;
        size_t count = lost->count;
        if (count)
            qsort(lost->items, count, sizeof *lost->items, compare_starts);
        lost->count = 0;
        for (size_t next = 0; next < count; next++)
            (void)ranges_add(lost, lost->items[next].start, lost->items[next].end); /* in place, so it has room */
    }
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
