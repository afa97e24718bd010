/* The cursor over all files, and the punctuation that joins the items of a file into one JSON object. */
#include "errors/report.h"
#include "inspect/file_walk.h"

#include <creak/inspect.h>
#include <stdlib.h>

/* The lists of a file's object, in their order. */
enum { IN_PROPERTIES, IN_LOOSE_PAGES, IN_ROW_GROUPS };

struct creak_inspection {
    creak_scan *scan;
    creak_error *failure;
    bool pages;
    int64_t files_begun;
    file_walk walk;
    int32_t kind;
    facts facts;
    creak_report *faults; /* of this file */
    text piece;
    int section, open_lists;
    bool list_is_empty;
};

creak_inspection *creak_inspect_open(const creak_scan *scan, bool pages) {
    static const creak_inspection unallocated;
    creak_inspection *inspection = calloc(1, sizeof *inspection);
    if (!inspection)
        return (creak_inspection *)&unallocated;
    inspection->pages = pages;
    inspection->failure = scan_check(scan);
    inspection->scan = inspection->failure ? creak_scan_new(NULL) : scan_copy(scan);
    error_keep_first(&inspection->failure, scan_check(inspection->scan));
    if (!inspection->failure && scan->files.count == 0)
        inspection->failure = MISUSE(NO_FILES, "There is no file to inspect: none was given, or the folder has none");
    return inspection;
}

static void open_list(creak_inspection *inspection, const char *name) {
    text_format(&inspection->piece, ", \"%s\": [", name);
    inspection->open_lists++;
    inspection->list_is_empty = true;
}

static void move_to(creak_inspection *inspection, int section, int open_lists) {
    for (; inspection->open_lists > open_lists; inspection->open_lists--) {
        text_add(&inspection->piece, "]}");
        inspection->list_is_empty = false;
    }
    while (inspection->section < section) {
        inspection->section++;
        if (inspection->section == IN_LOOSE_PAGES && !inspection->pages)
            continue;
        text_add(&inspection->piece, "]");
        inspection->open_lists--;
        open_list(inspection, inspection->section == IN_LOOSE_PAGES ? "loose_pages" : "row_groups");
    }
}

/* Adds the item as an element at that depth. With `inner_list`, it stays open for the items inside it. */
static void add_element(creak_inspection *inspection, int section, int open_lists, const char *inner_list) {
    move_to(inspection, section, open_lists);
    text_add(&inspection->piece, inspection->list_is_empty ? "{" : ", {");
    text_add_bytes(&inspection->piece, inspection->facts.json.data, inspection->facts.json.size);
    inspection->list_is_empty = false;
    if (inner_list)
        open_list(inspection, inner_list);
    else
        text_add(&inspection->piece, "}");
}

static void add_end(creak_inspection *inspection) {
    move_to(inspection, IN_ROW_GROUPS, 1);
    text_add(&inspection->piece, "]");
    text_add_findings(&inspection->piece, "errors", &inspection->faults->errors);
    text_format(&inspection->piece, ", \"errors_dropped\": %" PRId64 "}\n",
                inspection->faults->counts[CREAK_COUNT_FINDINGS_DROPPED]);
}

static void make_piece(creak_inspection *inspection) {
    inspection->piece.size = 0;
    text_add(&inspection->piece, "");
    switch (inspection->kind) {
    case CREAK_ITEM_FILE:
        inspection->section = IN_PROPERTIES;
        inspection->open_lists = 0;
        inspection->list_is_empty = true;
        add_element(inspection, IN_PROPERTIES, 0, "properties");
        break;
    case CREAK_ITEM_PROPERTY: add_element(inspection, IN_PROPERTIES, 1, NULL); break;
    case CREAK_ITEM_ROW_GROUP: add_element(inspection, IN_ROW_GROUPS, 1, "chunks"); break;
    case CREAK_ITEM_CHUNK: add_element(inspection, IN_ROW_GROUPS, 2, inspection->pages ? "pages" : NULL); break;
    case CREAK_ITEM_PAGE:
        add_element(inspection, MAX(inspection->section, IN_LOOSE_PAGES), inspection->open_lists, NULL);
        break;
    case CREAK_ITEM_END: add_end(inspection); break;
    default: break;
    }
}

/* False after the last file, and without memory. */
static bool begin_file(creak_inspection *inspection) {
    file_walk_clear(&inspection->walk);
    creak_report_free(inspection->faults);
    inspection->faults = NULL;
    if (!creak_scan_file_name(inspection->scan, inspection->files_begun))
        return false;
    if (!(inspection->faults = report_new(NULL, inspection->scan->options.max_findings))) {
        inspection->failure = error_no_memory(NULL);
        return false;
    }
    file_walk_start(&inspection->walk, inspection->scan, inspection->files_begun++, inspection->pages);
    return true;
}

int32_t creak_inspect_next(creak_inspection *inspection) {
    if (!inspection || !inspection->scan || inspection->failure)
        return 0;
    if ((inspection->kind == 0 || inspection->kind == CREAK_ITEM_END) && !begin_file(inspection))
        return inspection->kind = 0;
    facts_reset(&inspection->facts);
    inspection->kind = file_walk_next(&inspection->walk, &inspection->facts);
    creak_report *faults = inspection->faults;
    const creak_error *error = inspection->walk.error;
    bool noted = !error || report_add(faults, &faults->errors, creak_error_copy(error));
    make_piece(inspection);
    if (noted && !facts_failed(&inspection->facts) && !inspection->piece.failed)
        return inspection->kind;
    inspection->failure = error_no_memory(NULL);
    return inspection->kind = 0;
}

creak_error *creak_inspect_close(creak_inspection *inspection) {
    if (!inspection)
        return MISUSE(BAD_ARGUMENT, "The inspection is NULL");
    if (!inspection->scan)
        return error_no_memory(NULL);
    creak_error *failure = inspection->failure;
    file_walk_clear(&inspection->walk);
    creak_report_free(inspection->faults);
    facts_clear(&inspection->facts);
    free(inspection->piece.data);
    creak_scan_free(inspection->scan);
    free(inspection);
    return failure;
}

static bool has_item(const creak_inspection *inspection) {
    return inspection && inspection->kind != 0;
}

static const fact *fact_named(const creak_inspection *inspection, const char *name) {
    return has_item(inspection) && name ? facts_find(&inspection->facts, name) : NULL;
}

const char *creak_inspect_text(const creak_inspection *inspection, const char *name) {
    const fact *found = fact_named(inspection, name);
    return found ? inspection->facts.texts.data + found->text_start : NULL;
}

int64_t creak_inspect_number(const creak_inspection *inspection, const char *name) {
    const fact *found = fact_named(inspection, name);
    return found ? found->number : CREAK_UNKNOWN;
}

const creak_field *creak_inspect_field(const creak_inspection *inspection) {
    return has_item(inspection) ? inspection->walk.field : NULL;
}

const creak_error *creak_inspect_error(const creak_inspection *inspection) {
    return has_item(inspection) ? inspection->walk.error : NULL;
}

const char *creak_inspect_json(const creak_inspection *inspection) {
    return has_item(inspection) ? inspection->piece.data : "";
}
