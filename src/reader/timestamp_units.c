#include "reader/timestamp_units.h"

#include "format/schema/find.h"
#include "reader/reader.h"

#include <stdlib.h>

/* `leaves` starts as all that may need nanoseconds, and the first `found` of them are known to. */
typedef struct unit_search {
    const projection *wanted;
    retyped_leaves *leaves;
    size_t found;
    int64_t warnings_seen;
    bool is_filtered; /* by one of those leaves */
} unit_search;

static const leaf *leaf_at(const unit_search *search, size_t index) {
    return &search->wanted->schema->all.schema.leaves[search->leaves->items[index].leaf];
}

static bool filters_by_such_leaf(const projection *wanted) {
    const creak_field *field;
    for (int32_t i = 0; wanted->filter && (field = bound_filter_column(wanted->filter, i)); i++)
        if (node_may_need_nanos(field->node))
            return true;
    return false;
}

/* INT64_MAX where the footers cannot tell at which row the limit is reached. */
static int64_t rows_reached(const creak_scan *scan) {
    const options *with = &scan->options;
    bool takes_every_row = !scan->filter && !scan->row_groups.count && !scan->has_split && !with->salvage;
    return takes_every_row ? with->skip + MIN(with->limit, INT64_MAX - with->skip) : INT64_MAX;
}

/* Whether the footers of the files that the read will reach rule out nanoseconds. A lack of memory rules out nothing.
 */
static bool all_have_whole_micros(file_queue *files, creak_report *report) {
    const creak_metadata *first = file_queue_get(files, files->head)->file->metadata;
    int64_t rows_left = rows_reached(files->scan) - first->rows;
    size_t next = files->head + 1;
    if (!first->calendar.has_whole_micros || rows_left <= 0 || next == files->count)
        return first->calendar.has_whole_micros;
    file_queue later;
    bool are_whole = file_queue_start(&later, files->scan, files->order + next, files->count - next);
    while (are_whole && rows_left > 0 && later.head < later.count) {
        file_queue_look_ahead(&later);
        const creak_file *file = file_queue_get(&later, later.head)->file;
        are_whole = file && file->metadata->calendar.has_whole_micros;
        rows_left -= file ? file->metadata->rows : 0;
        file_queue_pop(&later, report);
    }
    file_queue_clear(&later, report);
    return are_whole;
}

static void add_quoted_path(text *out, const node *end) {
    if (end->parent->parent) {
        add_quoted_path(out, end->parent);
        text_put(out, '.');
    }
    text_put(out, '"');
    for (const char *at = end->name; *at; at++)
        text_add_bytes(out, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
    text_put(out, '"');
}

/* A name that two columns have cannot be selected, and then the trial keeps the columns of the read. */
static void select_leaves(const unit_search *search, creak_scan *trial) {
    field_finder finder = {.root = search->wanted->schema->all.schema.root};
    name_list paths = {0};
    creak_error *error = NULL;
    for (size_t i = 0; !error && i < search->leaves->count; i++) {
        text path = {0};
        add_quoted_path(&path, leaf_at(search, i)->node);
        error = names_take(&paths, text_finish(&path))
                    ? field_finder_find(&finder, paths.items[i], NULL, &(const creak_field *){NULL})
                    : error_no_memory(NULL);
    }
    field_finder_clear(&finder);
    if (!error) {
        names_clear(&trial->columns);
        names_clear(&trial->excluded);
        trial->columns = paths;
        trial->selects_nothing = false;
        return;
    }
    names_clear(&paths);
    trial->error = error_only_io(error);
}

/* A filter is not exact on digits that were dropped, so it may then neither prune nor end the trial at the limit. */
static creak_scan *trial_scan(const unit_search *search, int64_t rows_dropped) {
    creak_scan *trial = scan_copy(search->wanted->schema->scan);
    if (!scan_is_usable(trial))
        return trial;
    options *with = &trial->options;
    with->int96_micros = true;
    with->max_findings = INT64_MAX;
    with->pruning &= !search->is_filtered;
    with->limit = search->is_filtered ? INT64_MAX : with->limit + MIN(rows_dropped, INT64_MAX - with->limit);
    select_leaves(search, trial);
    return trial;
}

/* Returns whether any leaf has that path, or with NULL lies in a list. */
static bool mark_leaves(unit_search *search, const char *path, bool as_bytes) {
    bool is_known = false;
    for (size_t i = 0; i < search->leaves->count; i++) {
        const leaf *column = leaf_at(search, i);
        if (path ? strcmp(column->node->path, path) != 0 : column->field->repetition_level == 0)
            continue;
        is_known = true;
        search->leaves->items[i].as_bytes |= as_bytes && column->physical == PHYSICAL_INT96;
        if (i < search->found)
            continue;
        retyped_leaf *items = search->leaves->items, marked = items[i];
        items[i] = items[search->found];
        items[search->found++] = marked;
    }
    return is_known;
}

/* A warning has the path in its own file, where the inner names of a list may differ from the scan's. */
static void take_warnings(unit_search *search, const reader *trial) {
    for (const creak_error *warning; (warning = reader_warning(trial, search->warnings_seen));
         search->warnings_seen++) {
        int32_t reason = creak_error_reason(warning);
        bool as_bytes = reason == CREAK_REASON_TIMESTAMP_OVERFLOW;
        if ((as_bytes || reason == CREAK_REASON_NANOSECONDS_DROPPED) &&
            !mark_leaves(search, creak_error_column(warning), as_bytes))
            mark_leaves(search, NULL, as_bytes);
    }
}

/* The read will meet the same damage in its turn, unless it prunes what the trial could not. */
static creak_error *run_trial(unit_search *search, int64_t rows_dropped, creak_report *report) {
    creak_scan *scan = trial_scan(search, rows_dropped);
    reader *trial;
    creak_error *error = reader_open(scan, NULL, &trial);
    creak_scan_free(scan);
    for (bool goes_on = !error; goes_on && search->found < search->leaves->count;) {
        batch next;
        goes_on = reader_next(trial, &next);
        array_clear(&next.columns);
        take_warnings(search, trial);
    }
    if (!error) {
        creak_report *cost = reader_report(trial);
        error = cost ? creak_error_copy(reader_failure(trial)) : error_no_memory(NULL);
        report->counts[CREAK_COUNT_REQUESTS] += cost ? cost->counts[CREAK_COUNT_REQUESTS] : 0;
        report->counts[CREAK_COUNT_BYTES_FETCHED] += cost ? cost->counts[CREAK_COUNT_BYTES_FETCHED] : 0;
        creak_report_free(cost);
    }
    reader_close(trial);
    return search->is_filtered ? error : error_only_io(error);
}

creak_error *find_timestamp_units(const projection *wanted, file_queue *files, int64_t rows_dropped,
                                  creak_report *report, retyped_leaves *out) {
    const options *with = &wanted->schema->scan->options;
    const leaf *leaves = wanted->schema->all.schema.leaves;
    for (size_t i = 0; !with->int96_micros && i < wanted->leaves.count; i++)
        if (node_may_need_nanos(leaves[wanted->leaves.items[i]].node) &&
            !LIST_PUSH(out, (retyped_leaf){wanted->leaves.items[i]}))
            return error_no_memory(NULL);
    if (out->count == 0 || with->int96_nanos)
        return NULL;
    unit_search search = {wanted, out, .is_filtered = filters_by_such_leaf(wanted)};
    bool needs_trial = files->head < files->count && !all_have_whole_micros(files, report);
    creak_error *error = needs_trial ? run_trial(&search, rows_dropped, report) : NULL;
    out->count = search.found;
    return error;
}
