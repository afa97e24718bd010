#include "session.h"

#include "findings.h"
#include "remote.h"
#include "repair_note.h"

#include <creak/baseline.h>
#include <creak/dataset.h>
#include <creak/file.h>
#include <creak/filter.h>
#include <creak/listing.h>
#include <creak/scan.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Standard input and other pipes as sources. */

enum { BLOCK_SIZE = 64 * 1024 };

typedef struct pipe_copy {
    int descriptor;
    int64_t size;
} pipe_copy;

static bool is_pipe(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && (S_ISFIFO(facts.st_mode) || S_ISSOCK(facts.st_mode));
}

static creak_error *stat_copy(void *copy, int64_t *file_size, char identity[CREAK_IDENTITY_SIZE]) {
    (void)identity;
    *file_size = ((pipe_copy *)copy)->size;
    return NULL;
}

static creak_error *read_copy(void *copy, int64_t offset, void *bytes, size_t length, size_t *received) {
    ssize_t count = pread(((pipe_copy *)copy)->descriptor, bytes, length, offset);
    *received = count < 0 ? 0 : (size_t)count;
    return count < 0 ? creak_error_new(CREAK_REASON_READ_FAILED, NULL, strerror(errno)) : NULL;
}

static void release_copy(void *copy) {
    if (((pipe_copy *)copy)->descriptor >= 0)
        close(((pipe_copy *)copy)->descriptor);
    free(copy);
}

/* Returns an errno, or 0. */
static int copy_all(int from, pipe_copy *to) {
    output file = {.descriptor = to->descriptor};
    char block[BLOCK_SIZE];
    for (ssize_t size; !file.failure && (size = read(from, block, sizeof block)) != 0;) {
        if (size > 0 && output_write(&file, (creak_bytes){(uint8_t *)block, (size_t)size}))
            to->size += size;
        else if (size < 0 && errno != EINTR)
            output_fail(&file, errno);
    }
    return file.failure;
}

static int copy_pipe(const char *path, const char *folder, pipe_copy *to) {
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/creak-XXXXXX", folder);
    if ((to->descriptor = mkostemp(name, O_CLOEXEC)) < 0)
        return errno;
    unlink(name);
    if (strcmp(path, INPUT_PATH) == 0) { /* may be a socket, which cannot be opened by name, and may be named twice */
        int number = copy_all(STDIN_FILENO, to);
        return number || dup2(to->descriptor, STDIN_FILENO) >= 0 ? number : errno;
    }
    int from = open(path, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return errno;
    int number = copy_all(from, to);
    close(from);
    return number;
}

/* Parquet is read from its end, so the pipe is first copied to a temporary file without a name. */
static creak_error *add_pipe(creak_scan *scan, const char *path) {
    static const creak_source table = {
        .size = sizeof table, .stat = stat_copy, .read_at = read_copy, .release = release_copy};
    pipe_copy *copy = calloc(1, sizeof *copy);
    if (!copy)
        return no_memory();
    const char *chosen = getenv("TMPDIR"), *folder = chosen && *chosen ? chosen : "/tmp";
    int number = copy_pipe(path, folder, copy);
    if (!number) {
        creak_scan_add_source(scan, path, &table, copy);
        return NULL;
    }
    release_copy(copy);
    char text[PATH_MAX];
    snprintf(text, sizeof text, "Cannot copy the pipe to a file in %s: %s", folder, strerror(number));
    return creak_error_new(CREAK_REASON_READ_FAILED, path, text);
}

/* The session, and its scans. */

/* The size of the first item of a list, in which a comma between double quotes separates nothing. */
static size_t item_size(const char *list) {
    size_t size = 0;
    for (bool quoted = false; list[size] && (quoted || list[size] != ','); size++)
        quoted ^= list[size] == '"';
    return size;
}

static creak_error *select_item(creak_scan *scan, flag_id id, const char *item) {
    if (id == FLAG_COLUMNS) {
        creak_scan_select(scan, item);
        return NULL;
    }
    if (id == FLAG_EXCLUDE_COLUMNS) {
        creak_scan_exclude_column(scan, item);
        return NULL;
    }
    int64_t row_group;
    creak_error *error = parse_number(id, VALUE_NUMBER, item, &row_group);
    if (!error)
        creak_scan_select_row_group(scan, row_group);
    return error;
}

static creak_error *select_list(creak_scan *scan, const setting *given) {
    for (const char *list = given->text;; list++) {
        size_t size = item_size(list);
        char *item = strndup(list, size);
        creak_error *error = item ? select_item(scan, given->id, item) : no_memory();
        free(item);
        list += size;
        if (error || !*list)
            return error;
    }
}

static creak_error *select_split(creak_scan *scan, const char *range) {
    const char *colon = strchr(range, ':');
    if (!colon)
        return usage_error("Flag --split needs OFFSET:LENGTH, such as 128M:64M, not '%s'", range);
    int64_t offset = 0, length = 0;
    char *start = strndup(range, (size_t)(colon - range));
    creak_error *error = start ? parse_number(FLAG_SPLIT, VALUE_SIZE, start, &offset) : no_memory();
    free(start);
    if (!error && !(error = parse_number(FLAG_SPLIT, VALUE_SIZE, colon + 1, &length)))
        creak_scan_select_split(scan, offset, length);
    return error;
}

/* The library's words on a bad value, led by the flag that gave it. */
static creak_error *blame_flag(flag_id id, const creak_error *error) {
    if (creak_error_reason(error) != CREAK_REASON_BAD_ARGUMENT)
        return creak_error_copy(error);
    return usage_error("Flag --%s: %s", flags[id].name, creak_error_message(error));
}

static creak_error *set_hive_type(creak_scan *scan, const char *pair) {
    const char *equals = strrchr(pair, '=');
    if (!equals)
        return usage_error("Flag --hive-type needs KEY=TYPE, such as zip=STRING, not '%s'", pair);
    char *key = strndup(pair, (size_t)(equals - pair));
    if (!key)
        return no_memory();
    creak_scan_set_hive_type(scan, key, equals + 1);
    free(key);
    return creak_scan_error(scan) ? blame_flag(FLAG_HIVE_TYPE, creak_scan_error(scan)) : NULL;
}

static creak_error *apply(creak_scan *scan, const setting *given) {
    if (given->id == FLAG_COLUMNS || given->id == FLAG_EXCLUDE_COLUMNS || given->id == FLAG_ROW_GROUPS)
        return select_list(scan, given);
    if (given->id == FLAG_SPLIT)
        return select_split(scan, given->text);
    if (given->id == FLAG_HIVE_TYPE)
        return set_hive_type(scan, given->text);
    if (given->id == FLAG_WHERE)
        creak_scan_where(scan, given->text);
    else if (given->id == FLAG_FILE_COLUMN)
        creak_scan_set_file_column(scan, given->text);
    else if (given->id == FLAG_ROW_COLUMN)
        creak_scan_set_row_column(scan, given->text);
    else if (flags[given->id].scan_option)
        creak_scan_set(scan, flags[given->id].scan_option, given->number);
    return creak_scan_error(scan) ? blame_flag(given->id, creak_scan_error(scan)) : NULL;
}

static creak_error *apply_all(session *run, creak_scan *scan) {
    creak_scan_set_keys(scan, run->keys);
    if (run->given.schema.data)
        creak_scan_set_schema(scan, run->given.schema.data);
    creak_error *error = NULL;
    for (int i = 0; i < run->given.setting_count && !error; i++) {
        const setting *given = &run->given.settings[i];
        if (given->id == FLAG_WHERE)
            run->last_filter = given->text;
        error = apply(scan, given);
    }
    return error;
}

/* Once for all scans, since a key file may be a pipe. */
static creak_error *load_keys(session *run) {
    creak_error *error = NULL;
    for (const setting *given = run->given.settings; !error && given < run->given.settings + run->given.setting_count;
         given++) {
        if ((given->id != FLAG_KEY_FILE && given->id != FLAG_AAD_PREFIX) ||
            (!run->keys && (error = creak_keys_new(&run->keys))))
            continue;
        error = given->id == FLAG_KEY_FILE ? creak_keys_add_file(run->keys, given->text)
                                           : creak_keys_set_aad_prefix(run->keys, bytes_of(given->text));
    }
    return error;
}

creak_error *session_start(session *run) {
    const setting *threads = setting_of(&run->given, FLAG_THREADS);
    int64_t count = threads ? threads->number : 0;
    creak_error *error = creak_context_new(count < INT32_MAX ? (int32_t)count : INT32_MAX, &run->context);
    if (error) {
        creak_error *blamed = blame_flag(FLAG_THREADS, error);
        creak_error_free(error);
        return blamed;
    }
    if ((error = load_keys(run)))
        return error;
    creak_scan *trial = creak_scan_new(NULL);
    error = apply_all(run, trial);
    creak_scan_free(trial);
    return error;
}

static creak_error *fail_to_stat(void *error, int64_t *file_size, char identity[CREAK_IDENTITY_SIZE]) {
    (void)file_size, (void)identity;
    return creak_error_copy(error);
}

static creak_error *fail_to_read(void *error, int64_t offset, void *bytes, size_t length, size_t *received) {
    (void)offset, (void)bytes, (void)length, (void)received;
    return creak_error_copy(error);
}

static void release_error(void *error) {
    creak_error_free(error);
}

/* Adds a file that fails to open with `error`, which it consumes. A URL itself is no name, as it may hold secrets. */
static void add_failure(creak_scan *scan, creak_error *error) {
    static const creak_source failure = {
        .size = sizeof failure, .stat = fail_to_stat, .read_at = fail_to_read, .release = release_error};
    creak_scan_add_source(scan, creak_error_file(error) ? creak_error_file(error) : "URL", &failure, error);
}

static void add_source(session *run, creak_scan *scan, const char *source) {
    const char *path = input_path(source);
    creak_error *error = NULL;
    if (is_url(source))
        error = remote_add(&run->remote, &run->given, scan, source);
    else if (is_pipe(path))
        error = add_pipe(scan, path);
    else
        creak_scan_add_path(scan, path);
    if (error)
        add_failure(scan, error);
}

static creak_error *set_schema_from(session *run, creak_scan *scan) {
    const setting *named = setting_of(&run->given, FLAG_SCHEMA_FROM);
    if (!named)
        return NULL;
    creak_scan *alone = creak_scan_new(NULL);
    creak_file *file = NULL;
    creak_error *error = apply_all(run, alone);
    creak_scan_set(alone, CREAK_SALVAGE, 0);
    add_source(run, alone, named->text);
    if (!error && !creak_scan_error(alone) && !creak_scan_file_name(alone, 0))
        error = creak_error_new(CREAK_REASON_NO_FILES, NULL, "Flag --schema-from names a folder that has no file");
    if (!error && !(error = creak_file_open(alone, 0, &file)))
        creak_scan_set_schema_from(scan, file);
    creak_file_close(file);
    creak_file_free(file);
    creak_scan_free(alone);
    return error;
}

static creak_error *choose_files(const session *run, creak_scan *scan) {
    for (const setting *each = run->given.settings; each < run->given.settings + run->given.setting_count; each++) {
        if (each->id == FLAG_INCLUDE || each->id == FLAG_EXCLUDE)
            (each->id == FLAG_INCLUDE ? creak_scan_include_files : creak_scan_exclude_files)(scan, each->text);
        if (creak_scan_error(scan))
            return blame_flag(each->id, creak_scan_error(scan));
    }
    return NULL;
}

static creak_error *no_files(const creak_scan *scan, const char *source) {
    if (creak_scan_skipped(scan, CREAK_SKIPPED_BY_PATTERN) > 0)
        return creak_error_new(CREAK_REASON_NO_FILES, NULL, "No file is left by --include and --exclude");
    return creak_error_new(CREAK_REASON_NO_FILES, is_url(source) && strpbrk(source, "@?") ? NULL : source,
                           "The folder has no file, apart from any whose name starts with '_' or '.'");
}

/* Consumes `error`. */
static creak_error *finish_scan(session *run, creak_scan **scan, creak_error *error) {
    creak_error *refusal = check_outputs(&run->given, *scan);
    if ((run->is_output_refused = refusal)) {
        creak_error_free(error);
        error = refusal;
    }
    if (!error && has_flag(run, FLAG_MIN_AGE))
        creak_scan_apply_min_age(*scan, setting_of(&run->given, FLAG_MIN_AGE)->number);
    if (!error && has_flag(run, FLAG_BASELINE))
        creak_scan_set_baseline(*scan, setting_of(&run->given, FLAG_BASELINE)->text);
    error = error ? error : creak_error_copy(creak_scan_error(*scan));
    if (error) {
        creak_scan_free(*scan);
        *scan = NULL;
    }
    return error;
}

creak_error *session_scan(session *run, int first, int count, creak_scan **out) {
    *out = creak_scan_new(run->context);
    creak_error *error = apply_all(run, *out);
    if (!error)
        error = set_schema_from(run, *out);
    if (!error)
        error = choose_files(run, *out);
    for (int i = first; i < first + count && !error; i++) {
        add_source(run, *out, run->given.sources[i]);
        error = creak_error_copy(creak_scan_error(*out));
    }
    if (!error && !creak_scan_file_name(*out, 0))
        error = no_files(*out, run->given.sources[first]);
    return finish_scan(run, out, error);
}

/* The error of a path that is some other kind of URL, which would fail a whole scan. */
static creak_error *refuse_scheme(const char *source) {
    if (is_url(source) || !strstr(source, "://"))
        return NULL;
    creak_scan *trial = creak_scan_new(NULL);
    creak_scan_add_path(trial, source);
    creak_error *error = creak_error_copy(creak_scan_error(trial));
    creak_scan_free(trial);
    return error;
}

creak_error *session_scan_each(session *run, creak_scan **out) {
    creak_scan *scan = *out = creak_scan_new(run->context);
    creak_scan_set(scan, CREAK_SALVAGE, 1);
    creak_scan_set(scan, CREAK_IGNORE_TABLE_LOG, 1); /* which spares a store the search for one */
    creak_error *error = apply_all(run, scan);
    error = error ? error : choose_files(run, scan);
    /* Under a baseline, an empty folder is told by the files that it lacks. */
    bool may_be_empty = has_flag(run, FLAG_BASELINE) || has_flag(run, FLAG_SAVE_BASELINE);
    int64_t files = 0;
    for (int i = 0; i < run->given.source_count && !error; i++) {
        const char *source = run->given.sources[i];
        int64_t skipped = creak_scan_skipped(scan, CREAK_SKIPPED_BY_PATTERN);
        creak_error *refusal = refuse_scheme(source);
        if (!refusal)
            add_source(run, scan, source);
        if (!refusal && !may_be_empty && !creak_scan_file_name(scan, files) &&
            creak_scan_skipped(scan, CREAK_SKIPPED_BY_PATTERN) == skipped)
            refusal = no_files(NULL, source);
        if (refusal)
            add_failure(scan, refusal);
        while (creak_scan_file_name(scan, files))
            files++;
    }
    if (!error && files == 0 && !may_be_empty && !creak_scan_error(scan))
        error = no_files(scan, run->given.sources[0]);
    return finish_scan(run, out, error);
}

static void point_at(output *out, const char *filter, int64_t offset) {
    output before = {0};
    output_escaped(&before, (creak_bytes){(const uint8_t *)filter, strnlen(filter, (size_t)offset)});
    output_text(out, "  ");
    output_escaped(out, bytes_of(filter));
    output_text(out, "\n  ");
    output_repeat(out, " ", display_width(output_held(&before)));
    output_coloured(out, RED, "^");
    output_text(out, "\n");
    output_clear(&before);
}

void explain_error(session *run, const creak_error *error) {
    if (creak_error_reason(error) == CREAK_REASON_FILTER_SYNTAX && run->last_filter) {
        point_at(&run->messages, run->last_filter, creak_error_offset(error));
    } else if (creak_error_reason(error) == CREAK_REASON_BAD_ARGUMENT) {
        start_note(&run->messages);
        output_text(&run->messages, "See creak --help.\n");
    } else {
        print_advice(&run->messages, error);
        print_repair_note(&run->messages, &run->given, error);
    }
}

int fail_with(session *run, creak_error *error) {
    int status = creak_error_code(error);
    if (error) {
        print_error(&run->messages, error);
        explain_error(run, error);
    }
    creak_error_free(error);
    return status;
}
