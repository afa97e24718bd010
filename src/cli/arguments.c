#include "arguments.h"

#include <creak/error.h>
#include <creak/output.h>
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The lists that --files-from names. A name is any bytes, so a list is not decoded. A line is a name, and nothing is
 * guessed. */

/* Adds the bytes of a file, or of standard input for "-", and a NUL. `what` names it in an error. */
static creak_error *read_whole_file(const char *path, const char *what, output *bytes) {
    FILE *list = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    char block[BUFSIZ];
    for (size_t size; list && (size = fread(block, 1, sizeof block, list)) > 0;)
        output_bytes(bytes, block, size);
    output_bytes(bytes, "", 1);
    int failure = !list || ferror(list) ? errno : bytes->failure;
    if (list && list != stdin)
        fclose(list);
    snprintf(block, sizeof block, "Cannot read %s: %s", what, strerror(failure));
    if (failure)
        return creak_error_new(CREAK_REASON_OPEN_FAILED, path, block);
    if (strncmp(bytes->data, "\xff\xfe", 2) != 0 && strncmp(bytes->data, "\xfe\xff", 2) != 0)
        return NULL;
    snprintf(block, sizeof block, "Cannot read %s, which is in UTF-16; save it as UTF-8, or use iconv -f UTF-16", what);
    return creak_error_new(CREAK_REASON_BAD_ARGUMENT, path, block);
}

/* Appends each name in the list at `path` to `names`, with a NUL after it, and adds their number to `*count`. "-" is
 * standard input. */
static creak_error *read_file_list(const char *path, output *names, int *count) {
    output bytes = {0};
    creak_error *error = read_whole_file(path, "the list of files", &bytes);
    char *at = bytes.data, *end = error ? at : at + bytes.size - 1;
    for (size_t size; !error && at < end && *count < INT_MAX; at += size + 1) {
        size = strcspn(at, "\r\n");
        at[size] = '\0';
        char *name = strncmp(at, "\xef\xbb\xbf", 3) == 0 ? at + 3 : at;
        if (name[strspn(name, " \t")]) {
            output_bytes(names, name, strlen(name) + 1);
            ++*count;
        }
    }
    output_clear(&bytes);
    return !error && names->failure ? no_memory() : error;
}

/* The command line. */

enum { FIRST_FLAG = 256, MOST_SECONDS = 1000000 };

creak_error *usage_error(const char *format, ...) {
    char text[512];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    return creak_error_new(CREAK_REASON_BAD_ARGUMENT, NULL, text);
}

creak_error *no_memory(void) {
    return creak_error_new(CREAK_REASON_OUT_OF_MEMORY, NULL, "Out of memory");
}

const setting *setting_of(const arguments *given, flag_id id) {
    for (int i = given->setting_count; i-- > 0;) {
        if (given->settings[i].id == id)
            return &given->settings[i];
    }
    return NULL;
}

/* The power of two that "K", "kB" or "KiB" and their like stand for, or -1. */
static int suffix_shift(const char *suffix) {
    static const char letters[] = "KkMmGgTt";
    const char *letter = strchr(letters, *suffix);
    if (!*suffix)
        return 0;
    if (!letter || (suffix[1] && strcasecmp(suffix + 1, "B") != 0 && strcasecmp(suffix + 1, "iB") != 0))
        return -1;
    return (int)(letter - letters) / 2 * 10 + 10;
}

creak_error *parse_number(flag_id id, flag_value kind, const char *text, int64_t *out) {
    char *suffix;
    errno = 0;
    long long number = strtoll(text, &suffix, 10);
    int shift = kind == VALUE_SIZE || !*suffix ? suffix_shift(suffix) : -1;
    if (*text < '0' || *text > '9' || shift < 0)
        return usage_error("Flag --%s needs %s, not '%s'", flags[id].name,
                           kind == VALUE_SIZE ? "a size such as 4096 or 64M" : "a whole number from 0 up", text);
    if (errno == ERANGE || number > INT64_MAX >> shift)
        return usage_error("Flag --%s needs a number under 2^63, not '%s'", flags[id].name, text);
    *out = number << shift;
    return NULL;
}

static creak_error *parse_seconds(setting *given) {
    char *end;
    double seconds = strtod(given->text, &end);
    if (end == given->text || *end || !(seconds >= 0 && seconds <= MOST_SECONDS))
        return usage_error("Flag --%s needs seconds from 0 to %d, not '%s'", flags[given->id].name, MOST_SECONDS,
                           given->text);
    given->number = (int64_t)(seconds * 1000);
    return NULL;
}

static creak_error *parse_choice(setting *given) {
    const flag *given_flag = &flags[given->id];
    for (const char *word = given_flag->placeholder; *word; given->number++) {
        size_t size = strcspn(word, "|");
        if (strlen(given->text) == size && strncmp(given->text, word, size) == 0)
            return NULL;
        word += size + (word[size] == '|');
    }
    return usage_error("Flag --%s needs one of %s, not '%s'", given_flag->name, given_flag->placeholder, given->text);
}

static creak_error *parse_value(setting *given) {
    flag_value kind = flags[given->id].value;
    if (kind == VALUE_NUMBER || kind == VALUE_SIZE)
        return parse_number(given->id, kind, given->text, &given->number);
    if (kind == VALUE_SECONDS)
        return parse_seconds(given);
    given->number = kind == VALUE_ON;
    return kind == VALUE_CHOICE ? parse_choice(given) : NULL;
}

static flag_id flag_of(int result) {
    return result == 'h' ? FLAG_HELP : result == 'n' ? FLAG_LIMIT : (flag_id)(result - FIRST_FLAG);
}

/* A flag's value is left out, since it may be a URL with a secret in it. */
static creak_error *refused_flag(int result, const char *word) {
    if (optopt >= FIRST_FLAG || result == ':')
        return usage_error("Flag --%s %s", flags[flag_of(optopt)].name,
                           result == ':' ? "needs a value" : "takes no value");
    if (optopt)
        return usage_error("There is no flag -%c", optopt);
    return usage_error("There is no flag %.*s", (int)strcspn(word, "="), word);
}

static creak_error *gather_sources(arguments *given, const char *command, char **words, int word_count) {
    int count = word_count;
    creak_error *error = NULL;
    for (const setting *each = given->settings; each < given->settings + given->setting_count && !error; each++)
        error = each->id == FLAG_FILES_FROM ? read_file_list(each->text, &given->listed, &count) : NULL;
    if (!error && count == 0)
        error = setting_of(given, FLAG_FILES_FROM)
                    ? creak_error_new(CREAK_REASON_NO_FILES, setting_of(given, FLAG_FILES_FROM)->text,
                                      "The list names no file")
                    : usage_error("Give %s at least one file, folder or URL", command);
    if (error || !(given->sources = calloc((size_t)count + 1, sizeof *given->sources)))
        return error ? error : no_memory();
    for (; given->source_count < word_count; given->source_count++)
        given->sources[given->source_count] = words[given->source_count];
    for (const char *name = given->listed.data; given->source_count < count; name += strlen(name) + 1)
        given->sources[given->source_count++] = name;
    return NULL;
}

const char *input_path(const char *name) {
    return strcmp(name, "-") == 0 ? INPUT_PATH : name;
}

/* NULL if the setting names no file. */
static const char *file_of(const setting *given) {
    switch (flags[given->id].value) {
    case VALUE_INPUT: return input_path(given->text);
    case VALUE_OUTPUT: return given->text;
    default: return given->id == FLAG_SCHEMA && *given->text == '@' ? input_path(given->text + 1) : NULL;
    }
}

static creak_error *check_output(const arguments *given, const setting *written) {
    creak_error *error = NULL;
    for (int i = 0; i < given->source_count && !error; i++)
        error = creak_output_check(written->text, input_path(given->sources[i]));
    for (const setting *each = given->settings; each < given->settings + given->setting_count && !error; each++) {
        bool is_update = written->id == FLAG_SAVE_BASELINE && each->id == FLAG_BASELINE;
        if (each->id != written->id && !is_update && file_of(each))
            error = creak_output_check(written->text, file_of(each));
    }
    return error;
}

creak_error *check_outputs(const arguments *given, const creak_scan *scan) {
    creak_error *error = NULL;
    for (flag_id id = 0; id < FLAG_COUNT && !error; id++) {
        const setting *written = flags[id].value == VALUE_OUTPUT ? setting_of(given, id) : NULL;
        /* A baseline may be kept in the lake's folder, which the audit allows for. */
        if (written && !(scan && id == FLAG_SAVE_BASELINE))
            error = scan ? creak_output_check_scan(written->text, scan) : check_output(given, written);
    }
    return error;
}

void arguments_clear(arguments *given) {
    free(given->settings);
    free(given->sources);
    output_clear(&given->listed);
    output_clear(&given->schema);
}

/* Once for all scans, since the file may be a pipe. */
static creak_error *gather_schema(arguments *given) {
    const setting *typed = setting_of(given, FLAG_SCHEMA);
    if (!!typed + !!setting_of(given, FLAG_SCHEMA_FROM) + !!setting_of(given, FLAG_INFER_SCHEMA) > 1)
        return usage_error("Give only one of --schema, --schema-from and --infer-schema");
    if (!typed)
        return NULL;
    if (*typed->text != '@') {
        output_bytes(&given->schema, typed->text, strlen(typed->text) + 1);
        return given->schema.failure ? no_memory() : NULL;
    }
    creak_error *error = read_whole_file(typed->text + 1, "the schema", &given->schema);
    if (error || strlen(given->schema.data) + 1 == given->schema.size)
        return error;
    return creak_error_new(CREAK_REASON_SCHEMA_SYNTAX, typed->text + 1,
                           "The schema is not text in UTF-8; a Parquet file is named with --schema-from");
}

creak_error *arguments_parse(int command, int count, char **words, arguments *out) {
    struct option known[FLAG_COUNT + 1] = {{0}};
    for (int i = 0; i < FLAG_COUNT; i++)
        known[i] = (struct option){flags[i].name, flags[i].placeholder != NULL, NULL, FIRST_FLAG + i};
    *out = (arguments){.settings = calloc((size_t)count, sizeof *out->settings)};
    if (!out->settings)
        return no_memory();
    for (int result; (result = getopt_long(count, words, ":hn:", known, NULL)) != -1;) {
        if (result == '?' || result == ':')
            return refused_flag(result, words[optind - 1]);
        setting *given = &out->settings[out->setting_count++];
        *given = (setting){.id = flag_of(result), .text = optarg};
        if (given->id == FLAG_HELP)
            return NULL;
        if (!(flags[given->id].commands & command))
            return usage_error("Flag --%s does not apply to %s", flags[given->id].name, words[0]);
        creak_error *error = parse_value(given);
        if (error)
            return error;
    }
    creak_error *error = gather_schema(out);
    return error ? error : gather_sources(out, words[0], words + optind, count - optind);
}
