#include "repair_note.h"

#include "findings.h"
#include "input.h"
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
    output_format(out, "%s%s", quote, *word == '-' && word[1] ? "./" : "");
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

/* The output goes to the working folder, since the source's may be a table's, which must not hold the rows twice. The
 * command keeps the run's baseline whatever the error is: without it, changed values would get new checksums. */
static void print_command(output *out, const arguments *given, const creak_error *error, const char *purpose) {
    const char *file = creak_error_file(error);
    if (!file || !purpose)
        return;
    start_note(out);
    output_format(out, "To %s, run: creak repair --output repaired.parquet ", purpose);
    const setting *baseline = setting_of(given, FLAG_BASELINE);
    print_flag(out, FLAG_BASELINE, baseline ? baseline : setting_of(given, FLAG_SAVE_BASELINE));
    print_flag(out, FLAG_SCHEMA_FROM, setting_of(given, FLAG_SCHEMA_FROM));
    print_flag(out, FLAG_ROW_GROUP_ROWS, setting_of(given, FLAG_ROW_GROUP_ROWS));
    print_word(out, strcmp(file, INPUT_PATH) == 0 ? "-" : file);
    output_text(out, "\n");
}

void print_repair_note(output *out, const arguments *given, const creak_error *error) {
    print_command(out, given, error, benefit(error));
}

void print_repair_notes(output *out, const arguments *given, const creak_report *report) {
    const char *noted = NULL;
    const creak_error *error;
    for (int64_t i = 0; (error = creak_report_error(report, i)); i++) {
        const char *file = creak_error_file(error);
        if (file && benefit(error) && !(noted && strcmp(noted, file) == 0)) {
            bool is_suspect = creak_report_verdict(report) == CREAK_VERDICT_SUSPECT;
            print_command(out, given, error,
                          is_suspect ? "save the rows that agree with the metadata" : benefit(error));
            noted = file;
        }
    }
}
