/* JSONL and CSV, which the library formats on all threads. */
#include "findings.h"
#include "format.h"

static bool write_block(void *out, creak_bytes block) {
    return output_write(out, block);
}

static uint32_t style_if(const session *run, flag_id id, uint32_t style) {
    return has_flag(run, id) ? style : 0;
}

creak_error *print_jsonl(session *run, creak_rows *rows) {
    uint32_t style = style_if(run, FLAG_FIXED_TIMES, CREAK_PRINT_FIXED_TIMES);
    creak_rows_print(rows, style, ',', NULL, write_block, &run->out);
    return NULL;
}

creak_error *print_csv(session *run, creak_rows *rows) {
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
