#include "inspect/tour.h"

#include "format/thrift.h"

#include <creak/inspect.h>
#include <stdlib.h>

static tour_step open_file, next_property, next_loose_page, next_row_group, next_chunk, next_page, end_file;

/* Consumes the error, which may be NULL, and returns whether there was one. */
static bool note_fault(tour *walk, creak_error *error) {
    if (error)
        walk->waiting[walk->waiting[0] != NULL] = walk->file ? file_verdict(walk->file, error) : error;
    return error != NULL;
}

static creak_error *choose_leaves(tour *walk) {
    const schema *columns = &walk->file->metadata->schema;
    size_t count = (size_t)columns->leaf_count;
    if (!(walk->wanted = malloc(count + 1)))
        return error_no_memory(creak_file_name(walk->file));
    memset(walk->wanted, walk->scan->columns.count == 0, count);
    for (size_t i = 0; i < walk->scan->columns.count; i++) {
        const creak_field *field;
        creak_error *error =
            field_find(columns->root, walk->scan->columns.items[i], creak_file_name(walk->file), &field);
        if (error)
            return error;
        memset(walk->wanted + field->first_leaf, true, (size_t)field->leaf_count);
    }
    return NULL;
}

static file_outline outline_of_remains(tour *walk, const char *name) {
    remains *left = &walk->remains;
    if (creak_error_is(walk->refusal, CREAK_READ_INVALID) || creak_error_is(walk->refusal, CREAK_UNSUPPORTED))
        remains_gather(walk->scan->files.items[walk->file_index].origin, &walk->scan->options, left);
    return (file_outline){.name = name,
                          .size = left->input.origin ? left->input.size : CREAK_UNKNOWN,
                          .footer_size = left->footer_size ? left->footer_size : CREAK_UNKNOWN,
                          .rows = CREAK_UNKNOWN,
                          .row_groups = CREAK_UNKNOWN,
                          .footer = &left->footer,
                          .schema = &left->schema};
}

static file_outline outline_of(const creak_metadata *metadata, const char *name) {
    return (file_outline){.name = name,
                          .size = metadata->file_size,
                          .footer_size = (int64_t)metadata->footer.size,
                          .rows = metadata->rows,
                          .row_groups = metadata->group_count,
                          .footer = &metadata->stored,
                          .schema = &metadata->schema};
}

static creak_error *enter_file(tour *walk) {
    creak_file *open = walk->scan->files.items[walk->file_index].open, *file = NULL;
    creak_error *error = open ? NULL : creak_file_open(walk->scan, walk->file_index, &file);
    if (!error && !(error = file_enter(open ? open : file)))
        walk->file = open ? open : file;
    creak_file_free(file);
    return error;
}

static int32_t open_file(tour *walk, facts *out) {
    const char *name = creak_scan_file_name(walk->scan, walk->file_index);
    walk->refusal = enter_file(walk);
    file_outline outline = walk->file ? outline_of(walk->file->metadata, name) : outline_of_remains(walk, name);
    describe_file(out, &outline);
    walk->field = outline.schema->root;
    walk->properties = outline.footer->key_value_metadata;
    if (!HAS(outline.footer, FOOTER_KEY_VALUE_METADATA))
        walk->properties.count = 0;
    walk->step = next_property;
    return CREAK_ITEM_FILE;
}

/* Readers never need a property, so one that does not parse is no fault of the file. */
static int32_t next_property(tour *walk, facts *out) {
    key_value property;
    thrift_fault unused;
    if (walk->properties.count > 0 && thrift_next_struct(&walk->properties, &layout_key_value, &property, &unused)) {
        describe_property(out, &property);
        return CREAK_ITEM_PROPERTY;
    }
    if (walk->file)
        walk->step = note_fault(walk, choose_leaves(walk)) ? end_file : next_row_group;
    else
        walk->step = next_loose_page;
    return 0;
}

static int32_t next_loose_page(tour *walk, facts *out) {
    page found;
    if (walk->pages && remains_next_page(&walk->remains, &found)) {
        describe_page(out, NULL, &found, &walk->indexes);
        return CREAK_ITEM_PAGE;
    }
    note_fault(walk, walk->refusal);
    note_fault(walk, walk->remains.failure);
    walk->refusal = walk->remains.failure = NULL;
    walk->step = end_file;
    return 0;
}

static int32_t next_row_group(tour *walk, facts *out) {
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

static void start_pages(tour *walk) {
    page_indexes *indexes = &walk->indexes;
    note_fault(walk, page_locations_read(&walk->chunk, &indexes->locations));
    note_fault(walk, page_summaries_read(&walk->chunk, &indexes->locations, &indexes->summaries));
    walker_start(&walk->walker, &walk->chunk, NULL);
    walk->walker.scan.headers_only = true;
    walk->step = next_page;
}

static void finish_pages(tour *walk) {
    walker_clear(&walk->walker);
    free(walk->indexes.locations.pages);
    page_summaries_clear(&walk->indexes.summaries);
    walk->indexes = (page_indexes){0};
    walk->step = next_chunk;
}

static int32_t next_chunk(tour *walk, facts *out) {
    int32_t index = walk->next_leaf++;
    if (index == walk->file->metadata->schema.leaf_count) {
        walk->step = next_row_group;
        return 0;
    }
    if (!walk->wanted[index] || note_fault(walk, chunk_parse(walk->file, walk->row_group, index, &walk->chunk)))
        return 0;
    describe_chunk(out, &walk->chunk);
    walk->field = walk->chunk.leaf->field;
    creak_error *error = chunk_check(&walk->chunk);
    /* That a chunk is encrypted or lies in another file is a fact of it, and stops only the listing of its pages. */
    if (!walk->pages && creak_error_is(error, CREAK_UNSUPPORTED))
        creak_error_free(error);
    else if (!note_fault(walk, error) && walk->pages)
        start_pages(walk);
    return CREAK_ITEM_CHUNK;
}

static int32_t next_page(tour *walk, facts *out) {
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

static int32_t end_file(tour *walk, facts *out) {
    (void)walk, (void)out;
    return CREAK_ITEM_END;
}

void tour_start(tour *walk, const creak_scan *scan, int64_t file_index, bool pages) {
    *walk = (tour){.scan = scan, .file_index = file_index, .pages = pages, .step = open_file};
}

int32_t tour_next(tour *walk, facts *out) {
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

void tour_clear(tour *walk) {
    if (walk->step == next_page)
        finish_pages(walk);
    creak_error_free(walk->error);
    creak_error_free(walk->waiting[0]);
    creak_error_free(walk->waiting[1]);
    creak_error_free(walk->refusal);
    remains_clear(&walk->remains);
    free(walk->wanted);
    if (walk->file)
        file_leave(walk->file);
    *walk = (tour){0};
}
