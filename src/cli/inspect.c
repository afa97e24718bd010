/* `creak inspect`: the items of an inspection, as text or JSON. */
#include "findings.h"
#include "grid.h"
#include "output.h"
#include "repair_note.h"
#include "session.h"

#include <creak/inspect.h>
#include <inttypes.h>
#include <stdio.h>

/* `inspect --summary`: a line for each column of a file, which adds up its chunks. */

/* A zeroed one is empty. */
typedef struct column_summary {
    output totals; /* a column_total for each leaf, in the file's order */
    size_t next;   /* where the search for a chunk's column starts */
    bool has_chunks;
} column_summary;

static const char *const summed_facts[] = {"values", "nulls", "size", "uncompressed_size"};

typedef struct column_total {
    const creak_field *leaf;
    int64_t chunks;
    int64_t sums[COUNT_OF(summed_facts)]; /* CREAK_UNKNOWN unless every chunk gives one */
    char codec[24];
} column_total;

static column_total *totals_of(const column_summary *summary, size_t *count) {
    *count = summary->totals.size / sizeof(column_total);
    return (column_total *)summary->totals.data;
}

/* Takes the schema of a file, and then each of its chunks. */
static void column_summary_start(column_summary *summary, const creak_field *root) {
    if (creak_field_physical_type(root))
        output_bytes(&summary->totals, &(column_total){.leaf = root}, sizeof(column_total));
    for (int32_t i = 0; i < creak_field_child_count(root); i++)
        column_summary_start(summary, creak_field_child(root, i));
}

static void add_chunk(column_total *total, const creak_inspection *chunk) {
    for (size_t i = 0; i < COUNT_OF(summed_facts); i++) {
        int64_t more = creak_inspect_number(chunk, summed_facts[i]), *sum = &total->sums[i];
        if (more < 0 || *sum < 0 || __builtin_add_overflow(*sum, more, sum))
            *sum = CREAK_UNKNOWN;
    }
    const char *codec = creak_inspect_text(chunk, "codec");
    codec = codec ? codec : "";
    bool agrees = total->chunks++ == 0 || strcmp(codec, total->codec) == 0;
    snprintf(total->codec, sizeof total->codec, "%s", agrees ? codec : "several");
}

static void column_summary_add(column_summary *summary, const creak_inspection *chunk) {
    size_t count;
    column_total *totals = totals_of(summary, &count);
    summary->has_chunks = true;
    for (size_t tried = 0; tried < count; tried++) {
        column_total *total = &totals[summary->next++ % count];
        if (total->leaf == creak_inspect_field(chunk)) {
            add_chunk(total, chunk);
            return;
        }
    }
}

static void add_line(grid *table, const column_total *total) {
    const char *logical = creak_field_logical_type(total->leaf);
    grid_cell(table, bytes_of(creak_field_path(total->leaf)), NULL);
    grid_cell(table, bytes_of(logical ? logical : creak_field_physical_type(total->leaf)), NULL);
    grid_cell(table, bytes_of(total->codec), NULL);
    for (size_t i = 0; i < COUNT_OF(summed_facts); i++) {
        char number[24] = "";
        if (total->sums[i] >= 0)
            snprintf(number, sizeof number, "%" PRId64, total->sums[i]);
        grid_cell(table, bytes_of(number), NULL);
    }
    grid_end_row(table);
}

/* Prints the table while the schema is still valid, and leaves the summary empty. */
static void column_summary_finish(column_summary *summary, output *out) {
    grid_column columns[] = {
        {"column"}, {"type"}, {"codec"}, {"values", true}, {"nulls", true}, {"size", true}, {"uncompressed", true}};
    grid table = {.out = out, .columns = columns, .column_count = COUNT_OF(columns), .indent = "  "};
    size_t count;
    const column_total *totals = totals_of(summary, &count);
    output_fail(out, summary->totals.failure);
    if (count) {
        output_text(out, "\n");
        for (const column_total *total = totals; total < totals + count; total++)
            if (total->chunks || !summary->has_chunks)
                add_line(&table, total);
        grid_finish(&table);
    }
    output_clear(&summary->totals);
    *summary = (column_summary){0};
}

/* The outline, which shows each item. */

enum { MOST_OUTLINE_COLUMNS = 12 };

/* Set the first four members, and zero the rest. */
typedef struct outline {
    output *out, *messages;
    bool pages, summarizes;
    bool has_begun;
    int32_t listed; /* the kind of item that the table lists, or 0 if there is none */
    grid table;
    grid_column columns[MOST_OUTLINE_COLUMNS];
    column_summary summary;
} outline;

enum { WIDEST_BOUND = 32, WIDEST_PROPERTY = 60 };

typedef struct shown_fact {
    const char *name, *title;
    bool is_number;
    size_t widest;      /* 0 for no limit */
    const char *absent; /* what stands in for it */
} shown_fact;

static const shown_fact property_facts[] = {
    {"key", "property", false, 0, ""},
    {"value", "value", false, WIDEST_PROPERTY, ""},
    {0},
};

static const shown_fact chunk_facts[] = {
    {"column", "column", false, 0, ""},
    {"codec", "codec", false, 0, ""},
    {"offset", "offset", true, 0, ""},
    {"size", "size", true, 0, ""},
    {"uncompressed_size", "uncompressed", true, 0, ""},
    {"values", "values", true, 0, ""},
    {"nulls", "nulls", true, 0, ""},
    {"min", "min", false, WIDEST_BOUND, ""},
    {"max", "max", false, WIDEST_BOUND, ""},
    {"encodings", "encodings", false, 0, ""},
    {0},
};

static const shown_fact page_facts[] = {
    {"page", "page", true, 0, ""},           {"type", "type", false, 0, ""},
    {"encoding", "encoding", false, 0, ""},  {"offset", "offset", true, 0, ""},
    {"size", "size", true, 0, ""},           {"uncompressed_size", "uncompressed", true, 0, ""},
    {"values", "values", true, 0, ""},       {"rows", "rows", true, 0, ""},
    {"crc", "crc", false, 0, "none"},        {"min", "min", false, WIDEST_BOUND, ""},
    {"max", "max", false, WIDEST_BOUND, ""}, {0},
};

/* Prints what is held back, and then the messages that belong to it. */
static void outline_finish(outline *page) {
    if (page->listed)
        grid_finish(&page->table);
    page->listed = 0;
    if (page->messages->size) {
        output_flush(page->out);
        output_flush(page->messages);
    }
}

static void add_value(output *out, const creak_inspection *item, const shown_fact *shown) {
    const char *text = creak_inspect_text(item, shown->name);
    output_shortened(out, bytes_of(text ? text : shown->absent), shown->widest ? shown->widest : SIZE_MAX);
}

/* What a chunk has or is, in words. */
static void add_notes(output *out, const creak_inspection *item) {
    static const struct {
        const char *name, *words;
    } notes[] = {
        {"column_index_offset", "column index"},        {"offset_index_offset", "offset index"},
        {"bloom_filter_offset", "Bloom filter"},        {"encrypted", "encrypted"},
        {"bounds_are_deprecated", "deprecated bounds"}, {"cut", "cut off"},
    };
    for (size_t i = 0; i < COUNT_OF(notes); i++) {
        if (creak_inspect_number(item, notes[i].name) > 0)
            output_format(out, "%s%s", out->size ? ", " : "", notes[i].words);
    }
    if (creak_inspect_text(item, "stored_in"))
        output_format(out, "%sstored in %s", out->size ? ", " : "", creak_inspect_text(item, "stored_in"));
}

static void start_table(outline *page, int32_t kind, const shown_fact *shown, const char *indent) {
    outline_finish(page);
    size_t count = 0;
    for (; shown[count].name; count++)
        page->columns[count] = (grid_column){.title = shown[count].title, .to_right = shown[count].is_number};
    if (kind == CREAK_ITEM_CHUNK)
        page->columns[count++] = (grid_column){.title = "notes"};
    page->table = (grid){.out = page->out, .columns = page->columns, .column_count = count, .indent = indent};
    page->listed = kind;
}

static void add_row(outline *page, const creak_inspection *item, int32_t kind, const shown_fact *shown,
                    const char *indent) {
    if (page->listed != kind) {
        start_table(page, kind, shown, indent);
        if (!creak_inspect_field(item))
            output_text(page->out, "\n");
    }
    output value = {0};
    for (size_t i = 0; i < page->table.column_count; i++) {
        value.size = 0;
        if (shown[i].name)
            add_value(&value, item, &shown[i]);
        else
            add_notes(&value, item);
        grid_cell(&page->table, output_held(&value), NULL);
    }
    output_fail(page->out, value.failure);
    output_clear(&value);
    grid_end_row(&page->table);
}

/* Above its pages, a chunk is a sentence rather than a row. */
static void print_chunk_heading(output *out, const creak_inspection *item) {
    output_text(out, "\n  ");
    output_coloured(out, BOLD, creak_inspect_text(item, "column"));
    const char *separator = ": ";
    for (const shown_fact *shown = chunk_facts + 1; shown->name; shown++) {
        if (!creak_inspect_text(item, shown->name))
            continue;
        output_format(out, "%s%s ", separator, shown->title);
        add_value(out, item, shown);
        separator = ", ";
    }
    output notes = {0};
    add_notes(&notes, item);
    output_text(out, notes.size ? "; " : "");
    output_bytes(out, notes.data, notes.size);
    output_text(out, "\n");
    output_clear(&notes);
}

static const char *group_name(int32_t type) {
    return type == CREAK_TYPE_LIST ? "list" : (type == CREAK_TYPE_MAP ? "map" : "struct");
}

static void add_field_rows(grid *table, const creak_field *parent, size_t depth) {
    const creak_field *field;
    for (int32_t i = 0; (field = creak_field_child(parent, i)); i++) {
        const char *physical = creak_field_physical_type(field), *logical = creak_field_logical_type(field);
        output text = {0};
        output_repeat(&text, "  ", depth);
        output_text(&text, creak_field_name(field));
        grid_cell(table, output_held(&text), NULL);
        text.size = 0;
        if (creak_field_type(field) == CREAK_TYPE_FIXED_BINARY)
            output_format(&text, "%s(%" PRId32 ")", physical, creak_field_width(field));
        else
            output_text(&text, physical ? physical : group_name(creak_field_type(field)));
        grid_cell(table, bytes_of(creak_field_is_nullable(field) ? "optional" : "required"), NULL);
        grid_cell(table, output_held(&text), NULL);
        grid_cell(table, bytes_of(logical ? logical : ""), NULL);
        output_fail(table->out, text.failure);
        output_clear(&text);
        grid_end_row(table);
        add_field_rows(table, field, depth + 1);
    }
}

static void print_schema(output *out, const creak_field *root) {
    grid_column columns[] = {{.title = "field"}, {.title = "repetition"}, {.title = "type"}, {.title = "logical type"}};
    grid table = {.out = out, .columns = columns, .column_count = COUNT_OF(columns), .indent = "  "};
    output_text(out, "\n");
    add_field_rows(&table, root, 0);
    grid_finish(&table);
}

/* Prints the count, if it is known, after `*separator`, which becomes a comma. */
static void print_amount(output *out, const creak_inspection *item, const char *name, const char *noun,
                         const char **separator) {
    if (!creak_inspect_text(item, name))
        return;
    output_text(out, *separator);
    output_count(out, creak_inspect_number(item, name), noun);
    *separator = ", ";
}

static void print_file(output *out, const creak_inspection *item) {
    const char *separator = ": ";
    output_coloured(out, BOLD, creak_inspect_text(item, "file"));
    print_amount(out, item, "rows", "row", &separator);
    print_amount(out, item, "row_group_count", "row group", &separator);
    print_amount(out, item, "column_count", "column", &separator);
    print_amount(out, item, "size", "byte", &separator);
    if (creak_inspect_text(item, "footer_size"))
        output_format(out, " (footer %s)", creak_inspect_text(item, "footer_size"));
    output_text(out, "\n");
    const char *version = creak_inspect_text(item, "version"), *writer = creak_inspect_text(item, "created_by");
    if (version)
        output_format(out, "Format version %s%s%s\n", version, writer ? ", written by " : "", writer ? writer : "");
    const char *source = creak_inspect_text(item, "schema_from");
    if (source)
        output_format(out, "The row groups were found from the pages, with the schema %s\n",
                      strcmp(source, "footer") == 0  ? "in what is left of the footer"
                      : strcmp(source, "text") == 0  ? "from --schema"
                      : strcmp(source, "pages") == 0 ? "that they suggest"
                      : strcmp(source, "file") == 0  ? "and the writer's name from --schema-from"
                                                     : "and the writer's name from the files beside it");
}

/* All of it is a schema, whose comments hold the rest. */
static void print_proposal(output *out, const creak_inspection *item) {
    const char *columns = creak_inspect_text(item, "proposed_columns");
    const char *rows = creak_inspect_text(item, "proposed_row_group_rows");
    if (!columns)
        return;
    bool is_settled = creak_inspect_text(item, "proposed_schema");
    output_format(out, "\n-- The pages %s",
                  is_settled ? "suggest these columns" : "fit more columns too, but no fewer than these");
    if (rows)
        output_format(out, ", with --row-group-rows %s", rows);
    output_text(out, ".\n-- Correct their names and types in a file, and give it as --schema @FILE.\n");
    output_text(out, columns);
}

static void print_row_group(output *out, const creak_inspection *item) {
    const char *separator = ": ", *order = creak_inspect_text(item, "sorted_by");
    output_text(out, "\n");
    output_colour(out, BOLD);
    output_format(out, "Row group %s", creak_inspect_text(item, "row_group"));
    output_colour(out, PLAIN);
    print_amount(out, item, "rows", "row", &separator);
    output_format(out, " from row %s", creak_inspect_text(item, "first_row"));
    print_amount(out, item, "size", "byte", &separator);
    output_format(out, "%s%s\n", *order ? ", sorted by " : "", order);
}

static void outline_item(outline *page, const creak_inspection *inspection, int32_t kind) {
    if (kind == CREAK_ITEM_FAULT) {
        print_error(page->messages, creak_inspect_error(inspection));
    } else if (page->summarizes && kind != CREAK_ITEM_FILE && kind != CREAK_ITEM_END) {
        if (kind == CREAK_ITEM_CHUNK)
            column_summary_add(&page->summary, inspection);
    } else if (kind == CREAK_ITEM_PROPERTY) {
        add_row(page, inspection, kind, property_facts, "  ");
    } else if (kind == CREAK_ITEM_PAGE) {
        add_row(page, inspection, kind, page_facts, "    ");
    } else if (kind == CREAK_ITEM_CHUNK && !page->pages) {
        add_row(page, inspection, kind, chunk_facts, "  ");
    } else {
        column_summary_finish(&page->summary, page->out);
        outline_finish(page);
        if (kind == CREAK_ITEM_FILE) {
            output_text(page->out, page->has_begun ? "\n" : "");
            page->has_begun = true;
            print_file(page->out, inspection);
            if (page->summarizes)
                column_summary_start(&page->summary, creak_inspect_field(inspection));
            else if (creak_inspect_field(inspection))
                print_schema(page->out, creak_inspect_field(inspection));
            print_proposal(page->out, inspection);
        } else if (kind == CREAK_ITEM_ROW_GROUP) {
            print_row_group(page->out, inspection);
        } else if (kind == CREAK_ITEM_CHUNK) {
            print_chunk_heading(page->out, inspection);
        }
    }
}

/* The command. */

/* Returns the code of the first error. */
static int inspect_source(session *run, outline *text, int source) {
    creak_scan *scan;
    creak_error *error = session_scan(run, source, 1, &scan);
    bool has_patterns = has_flag(run, FLAG_INCLUDE) || has_flag(run, FLAG_EXCLUDE);
    if (creak_error_reason(error) == CREAK_REASON_NO_FILES && has_patterns && run->given.source_count > 1) {
        creak_error_free(error);
        return 0;
    }
    if (error)
        return fail_with(run, error);
    creak_inspection *inspection = creak_inspect_open(scan, text->pages);
    creak_scan_free(scan);
    bool as_json = has_flag(run, FLAG_JSON);
    int status = 0;
    creak_error *first_fault = NULL; /* of the current file */
    for (int32_t kind; output_drain(&run->out) && (kind = creak_inspect_next(inspection));) {
        if (!status)
            status = creak_error_code(creak_inspect_error(inspection));
        if (as_json)
            output_text(&run->out, creak_inspect_json(inspection));
        else
            outline_item(text, inspection, kind);
        if (!first_fault && !as_json)
            first_fault = creak_error_copy(creak_inspect_error(inspection));
        if (kind == CREAK_ITEM_END) {
            print_repair_command(text->messages, &run->given, first_fault);
            creak_error_free(first_fault);
            first_fault = NULL;
        }
    }
    creak_error_free(first_fault);
    outline_finish(text);
    output_clear(&text->summary.totals); /* of a file that was not finished */
    int own_status = fail_with(run, creak_inspect_close(inspection));
    return status ? status : own_status;
}

int run_inspect(session *run) {
    if (has_flag(run, FLAG_SUMMARY) && (has_flag(run, FLAG_JSON) || has_flag(run, FLAG_PAGES)))
        return fail_with(run, usage_error("Flag --summary cannot be combined with --json or --pages"));
    int status = fail_with(run, session_start(run));
    if (status)
        return status;
    outline text = {.out = &run->out,
                    .messages = &run->messages,
                    .pages = has_flag(run, FLAG_PAGES),
                    .summarizes = has_flag(run, FLAG_SUMMARY)};
    for (int source = 0; source < run->given.source_count && !run->out.failure; source++) {
        int source_status = inspect_source(run, &text, source);
        status = status ? status : source_status;
    }
    return status;
}
