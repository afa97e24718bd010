#include "inspect/file_walk.h"

#include "format/schema/find.h"
#include "format/thrift/thrift.h"
#include "io/fetch.h"

#include <creak/inspect.h>
#include <stdlib.h>

/* Fails only with CREAK_IO, since opening the file has reported its damage. `out` is to be cleared anyway. */
static creak_error *unopened_file_read(origin *from, const options *limits, unopened_file *out) {
    *out = (unopened_file){0};
    creak_error *error = file_open_bare(from, limits, &out->bare);
    if (!out->bare || out->bare->input.size < TRAILER_SIZE)
        return error_only_io(error);
    const input *in = &out->bare->input;
    uint8_t trailer[TRAILER_SIZE];
    int64_t end = in->size - TRAILER_SIZE;
    error = fetch_part(in, PART_ENVELOPE, place_of_file(in->name), end, trailer, sizeof trailer);
    if (error || memcmp(trailer + TRAILER_SIZE - MAGIC_SIZE, "PAR1", MAGIC_SIZE) != 0)
        return error_only_io(error);
    out->footer_size = load_u32(trailer);
    if (out->footer_size > MIN(end, limits->max_footer_bytes))
        return NULL;
    return error_only_io(partial_footer_read(in, end - out->footer_size, end, limits, &out->footer));
}

static void unopened_file_clear(unopened_file *file) {
    partial_footer_clear(&file->footer);
    creak_file_free(file->bare);
    *file = (unopened_file){0};
}

static walk_step open_file, next_property, next_loose_page, next_open_fault, next_row_group, next_chunk, next_page,
    end_file;

/* Consumes the error, which may be NULL, and returns whether there was one. */
static bool note_fault(file_walk *walk, creak_error *error) {
    if (error)
        walk->waiting[walk->waiting[0] != NULL] = walk->file ? file_final_error(walk->file, error) : error;
    return error != NULL;
}

static creak_error *choose_leaves(file_walk *walk) {
    const schema *columns = &walk->file->metadata->schema;
    size_t count = (size_t)columns->leaf_count;
    if (!(walk->wanted = malloc(count + 1)))
        return error_no_memory(creak_file_name(walk->file));
    memset(walk->wanted, walk->scan->columns.count == 0, count);
    field_finder finder = {.root = columns->root};
    creak_error *error = NULL;
    for (size_t i = 0; !error && i < walk->scan->columns.count; i++) {
        const creak_field *field;
        error = field_finder_find(&finder, walk->scan->columns.items[i], creak_file_name(walk->file), &field);
        if (!error)
            memset(walk->wanted + field->first_leaf, true, (size_t)field->leaf_count);
    }
    field_finder_clear(&finder);
    return error;
}

static file_outline outline_of_unopened(file_walk *walk, const char *name) {
    const unopened_file *left = &walk->unopened;
    creak_error *error = NULL;
    if (creak_error_is(walk->open_error, CREAK_READ_INVALID) || creak_error_is(walk->open_error, CREAK_UNSUPPORTED))
        error =
            unopened_file_read(walk->scan->files.items[walk->file_index].origin, &walk->scan->options, &walk->unopened);
    note_fault(walk, error);
    return (file_outline){.name = name,
                          .size = left->bare ? left->bare->input.size : CREAK_UNKNOWN,
                          .footer_size = left->footer_size ? left->footer_size : CREAK_UNKNOWN,
                          .rows = CREAK_UNKNOWN,
                          .row_groups = CREAK_UNKNOWN,
                          .footer = &left->footer.stored,
                          .schema = &left->footer.schema};
}

static file_outline outline_of_open(const file_walk *walk, const char *name) {
    const creak_metadata *metadata = walk->file->metadata;
    bool is_rebuilt = metadata_is_rebuilt(metadata);
    return (file_outline){.name = name,
                          .size = metadata->file_size,
                          .footer_size = is_rebuilt
                                             ? CREAK_UNKNOWN
                                             : (int64_t)MAX(metadata->footer.size, metadata->encryption.stored.size),
                          .rows = metadata->rows,
                          .row_groups = metadata->group_count,
                          .footer = &metadata->stored,
                          .schema = &metadata->schema,
                          .is_rebuilt = is_rebuilt,
                          .schema_note = walk->found.notes.count ? walk->found.notes.items[0] : NULL};
}

static creak_error *enter_file(file_walk *walk) {
    const creak_scan *scan = walk->scan;
    scan_file source = scan->files.items[walk->file_index];
    creak_error *error = source.open ? file_enter(source.open) : NULL;
    if (error)
        return error;
    creak_file *file;
    error = file_open_despite_damage(source, &scan->options, scan->supplier, &scan->hints, &file, &walk->found);
    if (!error && !(error = file_enter(file)))
        walk->file = file;
    creak_file_free(file);
    if (source.open)
        file_leave(source.open);
    return error;
}

static void start_loose_pages(file_walk *walk) {
    const creak_file *file = walk->file ? walk->file : walk->unopened.bare;
    if (!walk->pages || !file || (walk->file && walk->found.losses.count == 0))
        return;
    walk->memory.limit = walk->scan->options.max_memory_bytes;
    scanner_start(&walk->loose_pages, &file->input, 0, file->input.size, NULL, &walk->memory);
    walk->loose_pages.headers_only = true;
}

static void propose_schema(file_walk *walk, const file_outline *outline, schema_proposal *out) {
    const creak_file *file = walk->file ? walk->file : walk->unopened.bare;
    bool is_wanted = walk->file ? creak_error_reason(outline->schema_note) == CREAK_REASON_SCHEMA_INFERRED
                                : !outline->schema->root && creak_error_is(walk->open_error, CREAK_READ_INVALID);
    creak_error *error = file && is_wanted ? schema_propose(&file->input, &walk->scan->options, out) : NULL;
    if (creak_error_reason(error) == creak_error_reason(walk->open_error))
        creak_error_free(error);
    else
        walk->proposal_error = error;
}

static int32_t open_file(file_walk *walk, facts *out) {
    const char *name = creak_scan_file_name(walk->scan, walk->file_index);
    walk->open_error = enter_file(walk);
    file_outline outline = walk->file ? outline_of_open(walk, name) : outline_of_unopened(walk, name);
    schema_proposal proposal = {0};
    propose_schema(walk, &outline, &proposal);
    outline.proposal = &proposal;
    describe_file(out, &outline);
    schema_proposal_clear(&proposal);
    walk->field = outline.schema->root;
    walk->properties = outline.footer->key_value_metadata;
    if (!HAS(outline.footer, FOOTER_KEY_VALUE_METADATA))
        walk->properties.count = 0;
    start_loose_pages(walk);
    walk->step = next_property;
    return CREAK_ITEM_FILE;
}

/* Readers never need a property, so one that does not parse is no fault of the file. */
static int32_t next_property(file_walk *walk, facts *out) {
    key_value property;
    thrift_fault unused;
    if (walk->properties.count > 0 && thrift_next_struct(&walk->properties, &layout_key_value, &property, &unused)) {
        describe_property(out, &property);
        return CREAK_ITEM_PROPERTY;
    }
    walk->step = next_loose_page;
    return 0;
}

static int32_t next_loose_page(file_walk *walk, facts *out) {
    scanner *scan = &walk->loose_pages;
    const chunk_entry *placed =
        walk->file && scan->input ? chunk_starting_at(walk->file->metadata, scan->offset) : NULL;
    if (placed) {
        scan->offset += placed->size;
        return 0;
    }
    scanned_item item = {.kind = ITEM_END};
    if ((scan->input && note_fault(walk, scanner_next(scan, &item))) || item.kind == ITEM_END) {
        walk->step = next_open_fault;
        return 0;
    }
    if (item.kind != ITEM_PAGE || item.is_cut)
        return 0;
    describe_page(out, NULL, &item.page, &walk->indexes);
    return CREAK_ITEM_PAGE;
}

static int32_t next_open_fault(file_walk *walk, facts *out) {
    (void)out;
    const error_list *mended = &walk->found.mended, *losses = &walk->found.losses;
    size_t next = walk->findings_done++;
    if (next < mended->count + losses->count) {
        note_fault(walk,
                   creak_error_copy(next < mended->count ? mended->items[next] : losses->items[next - mended->count]));
        return 0;
    }
    next -= mended->count + losses->count;
    if (walk->file && next < walk->file->splices.count) {
        note_fault(walk, creak_error_copy(walk->file->splices.items[next].error));
        return 0;
    }
    walk->step = note_fault(walk, walk->file ? choose_leaves(walk) : walk->open_error) ? end_file : next_row_group;
    note_fault(walk, walk->proposal_error);
    walk->open_error = walk->proposal_error = NULL;
    return 0;
}

static int32_t next_row_group(file_walk *walk, facts *out) {
    const creak_metadata *metadata = walk->file->metadata;
    size_t chosen = walk->scan->row_groups.count, position = walk->groups_done++;
    walk->step = end_file;
    if (position == (chosen ? chosen : (size_t)metadata->group_count))
        return 0;
    walk->row_group = chosen ? walk->scan->row_groups.items[position] : (int64_t)position;
    if (walk->row_group >= metadata->group_count) {
        note_fault(walk, ERROR_AT(place_of_file(creak_file_name(walk->file)), INDEX_OUT_OF_RANGE,
                                  "There is no row group %" PRId64 ": the file has %" PRId64, walk->row_group,
                                  metadata->group_count));
        return 0;
    }
    describe_row_group(out, metadata, walk->row_group);
    walk->next_leaf = 0;
    walk->step = note_fault(walk, group_check(walk->file, walk->row_group)) ? next_row_group : next_chunk;
    return CREAK_ITEM_ROW_GROUP;
}

static void start_pages(file_walk *walk) {
    page_indexes *indexes = &walk->indexes;
    note_fault(walk, page_locations_read(&walk->chunk, &indexes->locations));
    note_fault(walk, page_summaries_read(&walk->chunk, &indexes->locations, &indexes->summaries));
    walker_start(&walk->walker, &walk->chunk, NULL);
    walk->walker.scan.headers_only = true;
    walk->step = next_page;
}

static void finish_pages(file_walk *walk) {
    walker_clear(&walk->walker);
    free(walk->indexes.locations.pages);
    page_summaries_clear(&walk->indexes.summaries);
    walk->indexes = (page_indexes){0};
    walk->step = next_chunk;
}

static int32_t next_chunk(file_walk *walk, facts *out) {
    int32_t index = walk->next_leaf++;
    if (index == walk->file->metadata->schema.leaf_count) {
        walk->step = next_row_group;
        return 0;
    }
    if (!walk->wanted[index] || note_fault(walk, chunk_parse(walk->file, walk->row_group, index, &walk->chunk)))
        return 0;
    creak_error *error = chunk_open(&walk->chunk);
    describe_chunk(out, &walk->chunk);
    walk->field = walk->chunk.leaf->field;
    /* That a chunk is encrypted or lies in another file is a fact of it, and stops only the listing of its pages. */
    if (!walk->pages && creak_error_is(error, CREAK_UNSUPPORTED) && creak_error_reason(error) != CREAK_REASON_KEY_WRONG)
        creak_error_free(error);
    else if (!note_fault(walk, error) && walk->pages &&
             !(chunk_entry_of(&walk->chunk)->is_cut && walk->chunk.size == 0))
        start_pages(walk);
    return CREAK_ITEM_CHUNK;
}

static int32_t next_page(file_walk *walk, facts *out) {
    page found;
    bool done = false;
    if (note_fault(walk, walker_next(&walk->walker, &found, &done)) || done) {
        finish_pages(walk);
        return 0;
    }
    describe_page(out, &walk->chunk, &found, &walk->indexes);
    walk->field = walk->chunk.leaf->field;
    return CREAK_ITEM_PAGE;
}

static int32_t end_file(file_walk *walk, facts *out) {
    (void)walk, (void)out;
    return CREAK_ITEM_END;
}

void file_walk_start(file_walk *walk, const creak_scan *scan, int64_t file_index, bool pages) {
    *walk = (file_walk){.scan = scan, .file_index = file_index, .pages = pages, .step = open_file};
}

int32_t file_walk_next(file_walk *walk, facts *out) {
    creak_error_free(walk->error);
    walk->error = NULL;
    walk->field = NULL;
    while (!walk->waiting[0]) {
        int32_t kind = walk->step(walk, out);
        if (kind)
            return kind;
    }
    walk->error = walk->waiting[0];
    walk->waiting[0] = walk->waiting[1];
    walk->waiting[1] = NULL;
    return CREAK_ITEM_FAULT;
}

void file_walk_clear(file_walk *walk) {
    if (walk->step == next_page)
        finish_pages(walk);
    creak_error_free(walk->error);
    creak_error_free(walk->waiting[0]);
    creak_error_free(walk->waiting[1]);
    creak_error_free(walk->open_error);
    creak_error_free(walk->proposal_error);
    scanner_clear(&walk->loose_pages);
    unopened_file_clear(&walk->unopened);
    recovery_findings_clear(&walk->found);
    free(walk->wanted);
    if (walk->file)
        file_leave(walk->file);
    *walk = (file_walk){0};
}
