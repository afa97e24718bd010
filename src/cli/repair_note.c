#include "repair_note.h"

#include "findings.h"
#include "remote.h"

/* What a repair does about the error, as it reads after "To". NULL if it does nothing. */
static const char *benefit(const creak_error *error) {
    switch (creak_error_reason(error)) {
    case CREAK_REASON_AUTHENTICATION_FAILED: return NULL;
    case CREAK_REASON_CRC_ABSENT: return "add checksums";
    case CREAK_REASON_CRC_MISMATCH:
        return creak_error_flipped(error, NULL, NULL) ? "mend the bit" : "save the intact rows";
    case CREAK_REASON_STATISTICS_MISMATCH:
    case CREAK_REASON_NULL_COUNT_MISMATCH:
    case CREAK_REASON_TOTAL_ROWS_MISMATCH:
    case CREAK_REASON_PAGE_INDEX_INVALID:
    case CREAK_REASON_BLOOM_FILTER_INVALID:
    case CREAK_REASON_SORT_ORDER_MISMATCH: return "write the file with correct metadata";
    /* It has an offset only where a Parquet file starts inside the frames of an upload. */
    case CREAK_REASON_NOT_PARQUET: return creak_error_offset(error) != CREAK_UNKNOWN ? "remove the frames" : NULL;
    case CREAK_REASON_CHUNK_SCHEMA_MISMATCH:
    case CREAK_REASON_FILE_TRUNCATED:
    case CREAK_REASON_FILES_CONCATENATED:
    case CREAK_REASON_BAD_MAGIC:
    case CREAK_REASON_FOOTER_INVALID:
    case CREAK_REASON_SCHEMA_INVALID: return "save the intact rows";
    default:
        return creak_error_code(error) == CREAK_READ_INVALID && creak_error_row_group(error) != CREAK_UNKNOWN
                   ? "save the intact rows"
                   : NULL;
    }
}

/* As one word of a POSIX shell's, so that the command is safe to paste whatever the file is called. */
static void print_word(output *out, const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
    const char *quote = word[strspn(word, plain)] ? "'" : "";
    output_text(out, quote);
    while (*word) {
        size_t size = strcspn(word, "'");
        output_escaped(out, (creak_bytes){(const uint8_t *)word, size});
        output_text(out, word[size] ? "'\\''" : "");
        word += size + (word[size] != '\0');
    }
    output_text(out, quote);
}

static void print_flag(output *out, flag_id id, const setting *given) {
    if (!given)
        return;
    output_format(out, "--%s ", flags[id].name);
    print_word(out, is_url(given->text) ? "URL" : given->text); /* a URL may hold secrets */
    output_text(out, " ");
}

static void print_switch(output *out, const arguments *given, flag_id id) {
    if (setting_of(given, id))
        output_format(out, "--%s ", flags[id].name);
}

static void end_command(output *out, const char *file) {
    output_text(out, *file == '-' ? "./" : "");
    print_word(out, strcmp(file, INPUT_PATH) == 0 ? "-" : file);
    output_text(out, "\n");
}

/* Repeats the flags that decide which rows are saved. The command keeps the run's baseline whatever the error is:
 * without it, changed values would get new checksums. */
static void end_repair_command(output *out, const arguments *given, const char *file) {
    const setting *baseline = setting_of(given, FLAG_BASELINE);
    print_flag(out, FLAG_BASELINE, baseline ? baseline : setting_of(given, FLAG_SAVE_BASELINE));
    print_flag(out, FLAG_SCHEMA, setting_of(given, FLAG_SCHEMA));
    print_flag(out, FLAG_SCHEMA_FROM, setting_of(given, FLAG_SCHEMA_FROM));
    print_switch(out, given, FLAG_INFER_SCHEMA);
    print_flag(out, FLAG_ROW_GROUP_ROWS, setting_of(given, FLAG_ROW_GROUP_ROWS));
    print_switch(out, given, FLAG_TRUST_VALUES);
    end_command(out, file);
}

/* The output goes to the working folder, since the source's may be a table's, which must not hold the rows twice. */
static void print_command(output *out, const arguments *given, const char *file, const char *purpose) {
    start_note(out);
    output_format(out, "To %s, run: creak repair --output repaired.parquet ", purpose);
    end_repair_command(out, given, file);
}

/* The number of the error's hint at that flag, or CREAK_UNKNOWN. */
static int32_t hint_at(const creak_error *error, flag_id id) {
    const char *option;
    for (int32_t i = 0; creak_error_hint(error, i, &option, NULL); i++)
        if (strcmp(option, flags[id].name) == 0)
            return i;
    return CREAK_UNKNOWN;
}

static void print_columns_command(output *out, const arguments *given, const char *file, const char *columns) {
    start_note(out);
    output_text(out, "To save the columns that are complete, run: creak repair --output columns.parquet ");
    print_flag(out, FLAG_COLUMNS, &(setting){.text = columns});
    end_repair_command(out, given, file);
}

/* What the errors of one file say of a repair. */
typedef struct prospects {
    const char *file, *purpose, *complete_columns;
    bool lacks_schema, saves_nothing;
} prospects;

static void weigh(prospects *outlook, const creak_error *error) {
    enum { FIRST_PAGE = 4 };
    int32_t reason = creak_error_reason(error);
    const char *columns = creak_error_hint_value(error, hint_at(error, FLAG_COLUMNS));
    outlook->purpose = outlook->purpose ? outlook->purpose : benefit(error);
    outlook->complete_columns = columns ? columns : outlook->complete_columns;
    outlook->lacks_schema |= hint_at(error, FLAG_INFER_SCHEMA) != CREAK_UNKNOWN;
    outlook->saves_nothing |= hint_at(error, FLAG_SCHEMA) != CREAK_UNKNOWN ||
                              (reason == CREAK_REASON_LAYOUT_AMBIGUOUS && creak_error_offset(error) == FIRST_PAGE);
}

/* Takes the errors from `*next` on that are of one file. */
static prospects weigh_file(const creak_report *report, int64_t *next) {
    prospects outlook = {creak_error_file(creak_report_error(report, *next))};
    const creak_error *error;
    do
        weigh(&outlook, creak_report_error(report, (*next)++));
    while (outlook.file && (error = creak_report_error(report, *next)) && creak_error_file(error) &&
           strcmp(creak_error_file(error), outlook.file) == 0);
    outlook.saves_nothing |= outlook.complete_columns && creak_report_rows(report) == 0;
    return outlook;
}

static void print_other_ways(output *out, const arguments *given, const prospects *outlook) {
    if (outlook->file && outlook->complete_columns)
        print_columns_command(out, given, outlook->file, outlook->complete_columns);
    if (outlook->file && outlook->lacks_schema) {
        start_note(out);
        output_text(out, "To see which columns the pages suggest, run: creak inspect ");
        end_command(out, outlook->file);
    }
}

bool print_repair_command(output *out, const arguments *given, const creak_error *error) {
    prospects outlook = {creak_error_file(error)};
    weigh(&outlook, error);
    bool can_work = outlook.file && outlook.purpose && !outlook.saves_nothing;
    if (can_work)
        print_command(out, given, outlook.file, outlook.purpose);
    return can_work;
}

void print_repair_note(output *out, const arguments *given, const creak_error *error) {
    if (!print_repair_command(out, given, error) || creak_error_reason(error) != CREAK_REASON_FILE_TRUNCATED ||
        setting_of(given, FLAG_SCHEMA) || setting_of(given, FLAG_SCHEMA_FROM) || setting_of(given, FLAG_INFER_SCHEMA))
        return;
    start_note(out);
    output_text(out, "Unless an intact file of its table is near it, add --schema, --schema-from or --infer-schema.\n");
}

void print_repair_notes(output *out, const arguments *given, const creak_report *report) {
    bool is_suspect = creak_report_verdict(report) == CREAK_VERDICT_SUSPECT;
    for (int64_t next = 0; creak_report_error(report, next);) {
        prospects outlook = weigh_file(report, &next);
        if (outlook.file && outlook.purpose && !outlook.saves_nothing)
            print_command(out, given, outlook.file,
                          is_suspect ? "save the rows that agree with the metadata" : outlook.purpose);
        print_other_ways(out, given, &outlook);
    }
}

void print_notes_after_repair(output *out, const arguments *given, const creak_report *report) {
    for (int64_t next = 0; creak_report_error(report, next);) {
        prospects outlook = weigh_file(report, &next);
        print_other_ways(out, given, &outlook);
    }
}
