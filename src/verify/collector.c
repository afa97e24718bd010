#include "verify/collector.h"

#include "format/statistics/bounds.h"

#include <stdlib.h>

bool collector_start(finding_collector *collector, const creak_file *file, int64_t max_findings) {
    *collector = (finding_collector){.file = file, .max_findings = max_findings, .lock = PTHREAD_MUTEX_INITIALIZER};
    collector->groups = calloc((size_t)file->metadata->group_count + 1, sizeof *collector->groups);
    return collector->groups != NULL;
}

static void truncate_findings(finding_list *list, size_t count) {
    for (; list->kept.count > count; list->dropped++)
        creak_error_free(list->kept.items[--list->kept.count].error);
}

void collector_clear(finding_collector *collector) {
    truncate_findings(&collector->errors, 0);
    truncate_findings(&collector->gaps, 0);
    for (size_t i = 0; i < WARNING_KINDS; i++)
        creak_error_free(collector->warnings[i].error);
    free(collector->errors.kept.items);
    free(collector->gaps.kept.items);
    free(collector->extents.items);
    free(collector->pages.items);
    free(collector->groups);
    pthread_mutex_destroy(&collector->lock);
}

enum { KEY_PARTS = 4 };

/* What concerns no row group comes before them all, unless it lies at some offset, as the footer does. What concerns a
 * whole chunk comes after its pages. */
static void key_of(const finding *found, int64_t key[KEY_PARTS]) {
    place where = error_place(found->error);
    key[0] = where.row_group == CREAK_UNKNOWN && where.offset > 0 ? INT64_MAX : where.row_group;
    key[1] = found->leaf;
    key[2] = where.page == CREAK_UNKNOWN ? INT64_MAX : where.page;
    key[3] = where.offset;
}

static int compare_findings(const void *a, const void *b) {
    const finding *left = a, *right = b;
    int64_t left_key[KEY_PARTS], right_key[KEY_PARTS];
    key_of(left, left_key);
    key_of(right, right_key);
    for (size_t i = 0; i < KEY_PARTS; i++)
        if (left_key[i] != right_key[i])
            return COMPARE(left_key[i], right_key[i]);
    return strcmp(creak_error_message(left->error), creak_error_message(right->error));
}

void findings_sort(finding_list *list) {
    if (list->kept.count > 1)
        qsort(list->kept.items, list->kept.count, sizeof(finding), compare_findings);
}

static bool is_out_of_memory(const creak_error *error) {
    return creak_error_reason(error) == CREAK_REASON_OUT_OF_MEMORY;
}

bool findings_push(finding_list *list, finding found) {
    if (!is_out_of_memory(found.error) && LIST_PUSH(&list->kept, found))
        return true;
    creak_error_free(found.error);
    return false;
}

static finding finding_of(const finding_collector *collector, const leaf *column, creak_error *error) {
    return (finding){error, column ? (int32_t)(column - collector->file->metadata->schema.leaves) : CREAK_UNKNOWN, 0};
}

static void add_capped(finding_collector *collector, finding_list *list, finding found) {
    int64_t offset = error_place(found.error).offset;
    /* The read has reported the bytes that a splice took, whatever should have been there. */
    if (file_missing_bytes(collector->file, offset, offset + 1))
        found.error = error_only_io(found.error);
    if (!found.error)
        return;
    pthread_mutex_lock(&collector->lock);
    collector->evidence |= list == &collector->errors ? error_evidence(found.error) : 0;
    collector->out_of_memory |= !findings_push(list, found);
    if ((int64_t)list->kept.count / 2 > collector->max_findings) {
        findings_sort(list);
        truncate_findings(list, (size_t)collector->max_findings);
    }
    pthread_mutex_unlock(&collector->lock);
}

void collect_error(finding_collector *collector, const leaf *column, creak_error *error) {
    add_capped(collector, &collector->errors, finding_of(collector, column, error));
}

void collect_gap(finding_collector *collector, creak_error *error) {
    add_capped(collector, &collector->gaps, finding_of(collector, NULL, error));
}

void collect_warning(finding_collector *collector, warning_kind kind, const leaf *column, creak_error *error) {
    finding found = finding_of(collector, column, error), *first = &collector->warnings[kind];
    pthread_mutex_lock(&collector->lock);
    collector->out_of_memory |= is_out_of_memory(error);
    found.repeats = first->repeats += first->error != NULL;
    if (!first->error || compare_findings(&found, first) < 0) {
        error = first->error;
        *first = found;
    }
    pthread_mutex_unlock(&collector->lock);
    creak_error_free(error);
}

void collect_count(finding_collector *collector, int32_t counter, int64_t more) {
    pthread_mutex_lock(&collector->lock);
    collector->counts[counter] += more;
    pthread_mutex_unlock(&collector->lock);
}

void collector_no_memory(finding_collector *collector) {
    pthread_mutex_lock(&collector->lock);
    collector->out_of_memory = true;
    pthread_mutex_unlock(&collector->lock);
}

void collect_extents(finding_collector *collector, const extent *parts, size_t count, bool is_all) {
    pthread_mutex_lock(&collector->lock);
    for (size_t i = 0; i < count; i++)
        if (parts[i].end > parts[i].start)
            collector->out_of_memory |= !LIST_PUSH(&collector->extents, parts[i]);
    collector->chunks_mapped += is_all;
    pthread_mutex_unlock(&collector->lock);
}

void collect_page(finding_collector *collector, page_extent part) {
    pthread_mutex_lock(&collector->lock);
    collector->out_of_memory |= collector->pages.count < MOST_PAGES_NOTED && !LIST_PUSH(&collector->pages, part);
    pthread_mutex_unlock(&collector->lock);
}

void collect_group_size(finding_collector *collector, const chunk *audited) {
    pthread_mutex_lock(&collector->lock);
    collector->groups[audited->row_group].chunks++;
    collector->groups[audited->row_group].uncompressed_size +=
        (uint64_t)audited->stored.meta_data.total_uncompressed_size;
    pthread_mutex_unlock(&collector->lock);
}
