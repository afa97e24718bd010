#include "findings.h"
#include "format.h"
#include "grid.h"
#include "repair_note.h"
#include "report_file.h"

#include <creak/batches.h>
#include <inttypes.h>
#include <stdlib.h>

/* Rows for people: a table with every value whole, one that fits the terminal, or a record at a time. */

enum { WIDEST_NAME = 40 };

static bool is_number(const creak_field *column) {
    return creak_field_type(column) >= CREAK_TYPE_INT8 && creak_field_type(column) <= CREAK_TYPE_DECIMAL;
}

static bool add_row(grid *table, creak_rows *rows) {
    for (int32_t i = 0; (size_t)i < table->column_count; i++) {
        if (creak_rows_is_null(rows, i))
            grid_cell(table, bytes_of("null"), FAINT);
        else
            grid_cell(table, creak_rows_text(rows, i), NULL);
    }
    return !creak_rows_error(rows) && grid_end_row(table);
}

static creak_error *print_grid(session *run, creak_rows *rows) {
    const creak_field *schema = creak_rows_schema(rows), *column;
    grid table = {.out = &run->out, .column_count = (size_t)creak_field_child_count(schema), .indent = ""};
    table.most_width = has_flag(run, FLAG_FIT) ? output_width(&run->out) : 0;
    table.columns = calloc(table.column_count + 1, sizeof *table.columns);
    if (!table.columns)
        return no_memory();
    for (int32_t i = 0; (column = creak_field_child(schema, i)); i++)
        table.columns[i] = (grid_column){.title = creak_field_name(column), .to_right = is_number(column)};
    while (creak_rows_next(rows) && add_row(&table, rows))
        continue;
    grid_finish(&table);
    free(table.columns);
    if (table.left_out) {
        start_note(&run->messages);
        output_count(&run->messages, (int64_t)table.left_out, "column");
        output_text(&run->messages, " did not fit; see --columns and --vertical.\n");
    }
    return NULL;
}

/* Returns the columns that the name took. */
static size_t print_name(output *out, const creak_field *column) {
    size_t start = out->size;
    output_shortened(out, bytes_of(creak_field_name(column)), WIDEST_NAME);
    return out->size > start ? display_width((creak_bytes){(uint8_t *)out->data + start, out->size - start}) : 0;
}

static size_t widest_name(const creak_field *schema) {
    output scratch = {0};
    size_t widest = 0;
    for (int32_t i = 0; i < creak_field_child_count(schema); i++, scratch.size = 0) {
        size_t width = print_name(&scratch, creak_field_child(schema, i));
        widest = width > widest ? width : widest;
    }
    output_clear(&scratch);
    return widest;
}

static void print_record(output *out, creak_rows *rows, size_t name_width, size_t value_width) {
    const creak_field *column;
    for (int32_t i = 0; (column = creak_field_child(creak_rows_schema(rows), i)); i++) {
        size_t used = print_name(out, column);
        output_repeat(out, " ", (name_width > used ? name_width - used : 0) + 2);
        if (creak_rows_is_null(rows, i))
            output_coloured(out, FAINT, "null");
        else
            output_shortened(out, creak_rows_text(rows, i), value_width);
        output_text(out, "\n");
    }
}

static void print_records(session *run, creak_rows *rows) {
    output *out = &run->out;
    size_t names = widest_name(creak_rows_schema(rows)), line = output_width(out);
    size_t values = !has_flag(run, FLAG_FIT) ? SIZE_MAX : line > names + 10 ? line - names - 2 : 8;
    for (int64_t number = 1; output_drain(out) && creak_rows_next(rows); number++) {
        size_t start = out->size;
        output_colour(out, BOLD);
        output_format(out, "%s-- record %" PRId64, number > 1 ? "\n" : "", number);
        output_coloured(out, PLAIN, "\n");
        print_record(out, rows, names, values);
        if (creak_rows_error(rows))
            out->size = start;
    }
}

static creak_error *print_table(session *run, creak_rows *rows) {
    if (!has_flag(run, FLAG_VERTICAL))
        return print_grid(run, rows);
    print_records(run, rows);
    return NULL;
}

/* JSONL and CSV, which the library formats on all threads. */

static bool write_block(void *out, creak_bytes block) {
    return output_write(out, block);
}

static uint32_t style_if(const session *run, flag_id id, uint32_t style) {
    return has_flag(run, id) ? style : 0;
}

static creak_error *print_jsonl(session *run, creak_rows *rows) {
    uint32_t style = style_if(run, FLAG_FIXED_TIMES, CREAK_PRINT_FIXED_TIMES);
    creak_rows_print(rows, style, ',', NULL, write_block, &run->out);
    return NULL;
}

static creak_error *print_csv(session *run, creak_rows *rows) {
    const setting *given = setting_of(&run->given, FLAG_DELIMITER), *null = setting_of(&run->given, FLAG_NULL);
    const char *delimiter = !given ? "," : strcmp(given->text, "\\t") == 0 ? "\t" : given->text;
    if (strlen(delimiter) != 1)
        return usage_error("Flag --delimiter needs one ASCII character, or \\t for a tab, not '%s'", delimiter);
    const setting *escaped = setting_of(&run->given, FLAG_ESCAPE_FORMULAS);
    const setting *exact = setting_of(&run->given, FLAG_NO_ESCAPE_FORMULAS);
    if (escaped && exact)
        return usage_error("Flags --escape-formulas and --no-escape-formulas contradict each other");
    uint32_t style = CREAK_PRINT_CSV | (run->out.is_terminal ? CREAK_PRINT_FOR_TERMINAL : 0) |
                     style_if(run, FLAG_NO_HEADER, CREAK_PRINT_NO_HEADER) |
                     style_if(run, FLAG_NO_ESCAPE_FORMULAS, CREAK_PRINT_NO_ESCAPE_FORMULAS) |
                     style_if(run, FLAG_FIXED_TIMES, CREAK_PRINT_FIXED_TIMES);
    int64_t formulas = creak_rows_print(rows, style, *delimiter, null ? null->text : NULL, write_block, &run->out);
    if (formulas && !run->out.failure && !escaped && !exact) {
        start_note(&run->messages);
        output_text(&run->messages, "Put ' before ");
        output_count(&run->messages, formulas, "field");
        output_text(&run->messages,
                    " that a spreadsheet would run as a formula; --no-escape-formulas gives exact text.\n");
    }
    return NULL;
}

/* The command. */

/* In the order of the words of --format. */
enum { FORMAT_TABLE, FORMAT_JSONL, FORMAT_CSV, FORMAT_AVRO, FORMAT_NONE };

/* The report of a read holds all that its closing error says. */
static creak_report *print_all(session *run, const creak_scan *scan, row_format *format) {
    creak_rows *rows = creak_rows_open(scan);
    run->first_file = creak_scan_file_name(scan, 0);
    creak_error *refusal = creak_rows_schema(rows) ? format(run, rows) : NULL;
    creak_report *report = refusal ? report_of_error(refusal) : creak_rows_report(rows);
    creak_error_free(creak_rows_close(rows));
    return report;
}

static creak_error *print_nothing(session *run, creak_rows *rows) {
    (void)run;
    while (creak_rows_next(rows))
        continue;
    return NULL;
}

static bool holds_variant(const creak_field *field) {
    bool found = creak_field_type(field) == CREAK_TYPE_VARIANT;
    for (int32_t i = 0; i < creak_field_child_count(field) && !found; i++)
        found = holds_variant(creak_field_child(field, i));
    return found;
}

/* Batches cost nothing per row, but only rows rebuild and check a Variant. */
static creak_report *decode_all(session *run, const creak_scan *scan) {
    creak_batches *batches = creak_batches_open(scan);
    bool needs_rows = holds_variant(creak_batches_schema(batches));
    while (!needs_rows && creak_batches_next(batches))
        continue;
    creak_report *report = needs_rows ? NULL : creak_batches_report(batches);
    creak_error_free(creak_batches_close(batches));
    return needs_rows ? print_all(run, scan, print_nothing) : report;
}

/* A flag that the format would ignore is a mistake, such as --delimiter without --format csv. */
static creak_error *check_flags(const session *run, int64_t format) {
    static const struct {
        flag_id id;
        unsigned formats;
        const char *names;
    } needs[] = {
        {FLAG_FIT, 1 << FORMAT_TABLE, "table"},
        {FLAG_VERTICAL, 1 << FORMAT_TABLE, "table"},
        {FLAG_DELIMITER, 1 << FORMAT_CSV, "csv"},
        {FLAG_NULL, 1 << FORMAT_CSV, "csv"},
        {FLAG_NO_HEADER, 1 << FORMAT_CSV, "csv"},
        {FLAG_FIXED_TIMES, 1 << FORMAT_CSV | 1 << FORMAT_JSONL, "csv or jsonl"},
    };
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        if (has_flag(run, needs[i].id) && !(needs[i].formats >> format & 1))
            return usage_error("Flag --%s needs --format %s", flags[needs[i].id].name, needs[i].names);
    for (flag_id hint = FLAG_SCHEMA; hint <= FLAG_ROW_GROUP_ROWS; hint++)
        if (has_flag(run, hint) && !has_flag(run, FLAG_SALVAGE))
            return usage_error("Flag --%s needs --salvage", flags[hint].name);
    return NULL;
}

/* The caller frees `*scan`. */
static creak_report *read_all(session *run, creak_scan **scan) {
    static row_format *const formats[] = {print_table, print_jsonl, print_csv, print_avro};
    const setting *chosen = setting_of(&run->given, FLAG_FORMAT);
    bool is_for_people = run->out.is_terminal || has_flag(run, FLAG_FIT) || has_flag(run, FLAG_VERTICAL);
    int64_t format = chosen ? chosen->number : is_for_people ? FORMAT_TABLE : FORMAT_JSONL;
    if (format == FORMAT_AVRO && run->out.is_terminal)
        return report_of_error(usage_error("Avro is binary, and is not written to a terminal; redirect it to a file"));
    creak_error *error = check_flags(run, format);
    if (error || (error = session_start(run)) || (error = session_scan(run, 0, run->given.source_count, scan)))
        return report_of_error(error);
    return format == FORMAT_NONE ? decode_all(run, *scan) : print_all(run, *scan, formats[format]);
}

/* Whether a file was read without its footer, which alone says how many rows it had. */
static bool has_uncounted_loss(const creak_report *report) {
    const creak_error *error;
    int64_t first, count;
    for (int64_t i = 0; (error = creak_report_error(report, i)); i++)
        if (creak_error_is(error, CREAK_READ_INVALID) && !creak_error_lost_rows(error, &first, &count) &&
            creak_error_reason(error) != CREAK_REASON_BASELINE_MISMATCH)
            return true;
    return false;
}

static void print_salvage_summary(session *run, const creak_report *report) {
    output *out = &run->messages;
    int64_t files =
        creak_report_count(report, CREAK_COUNT_FILES_NOT_READ) - creak_report_count(report, CREAK_COUNT_FILES_PRUNED);
    start_note(out);
    output_text(out, "Salvaged ");
    output_count(out, creak_report_rows(report), "row");
    output_text(out, ", and lost ");
    output_count(out, creak_report_count(report, CREAK_COUNT_ROWS_LOST), "row");
    if (files > 0) {
        output_text(out, ", with ");
        output_count(out, files, "file");
        output_text(out, " not read");
    } else if (has_uncounted_loss(report)) {
        output_text(out, " that could be counted; without a footer, there may have been more");
    }
    output_text(out, ".\n");
    print_repair_notes(out, &run->given, report);
}

static void print_outcome(session *run, const creak_report *report) {
    const creak_error *error = creak_report_error(report, 0);
    bool salvaged = has_flag(run, FLAG_SALVAGE) && !creak_error_is(error, CREAK_CALLER_MISUSE);
    print_findings(&run->messages, report, true);
    if (error && salvaged)
        print_salvage_summary(run, report);
    else if (error)
        explain_error(run, error);
}

int run_cat(session *run) {
    if (report_file_open(run) != 0)
        return EXIT_CANNOT_WRITE;
    creak_scan *scan = NULL;
    creak_report *report = read_all(run, &scan);
    output_flush(&run->out);
    if (report) {
        print_outcome(run, report);
        print_costly_column(&run->messages, scan, 0, report);
    }
    creak_scan_free(scan);
    if (!report)
        return fail_with(run, no_memory());
    int status = creak_error_code(creak_report_error(report, 0));
    if (run->report_file && report_file_write(run, creak_report_json(report)) != 0)
        status = EXIT_CANNOT_WRITE;
    creak_report_free(report);
    return status;
}
