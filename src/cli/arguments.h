/* A command's arguments, parsed. */
#ifndef CREAK_CLI_ARGUMENTS_H
#define CREAK_CLI_ARGUMENTS_H

#include "flags.h"
#include "output.h"

#include <creak/scan.h>

#define INPUT_PATH "/dev/stdin" /* what the source "-" stands for */

typedef struct setting {
    flag_id id;
    const char *text;
    int64_t number;
} setting;

typedef struct arguments {
    setting *settings; /* in the order given */
    int setting_count;
    const char **sources; /* those of the command line, and then those of --files-from */
    int source_count;
    output listed; /* holds the latter */
    output schema; /* the text of --schema or of its file, with a NUL; otherwise empty */
} arguments;

/* `words[0]` is the command's name. Fails with `bad-argument`, or `open-failed` for a list of files. The result is to
 * be cleared in any case. */
creak_error *arguments_parse(int command, int count, char **words, arguments *out);
void arguments_clear(arguments *given);

/* The last that was given, or NULL. */
const setting *setting_of(const arguments *given, flag_id id);

/* The path of a source or of a VALUE_INPUT, where "-" is standard input. */
const char *input_path(const char *name);
/* `output-refused` if a VALUE_OUTPUT is a file of `scan`; or, for NULL, one that another argument names. */
creak_error *check_outputs(const arguments *given, const creak_scan *scan);

/* Parses `text` as a VALUE_NUMBER or VALUE_SIZE of the flag. */
creak_error *parse_number(flag_id id, flag_value kind, const char *text, int64_t *out);

/* A `bad-argument`. */
__attribute__((format(printf, 1, 2))) creak_error *usage_error(const char *format, ...);
creak_error *no_memory(void);

#endif
