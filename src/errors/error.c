#include "errors/error.h"

#include "base/count.h"
#include "base/text.h"
#include "errors/reasons.h"

#include <errno.h>
#include <stdlib.h>

enum { MOST_HINTS = 4 };

typedef struct hint {
    const char *option, *effect; /* the effect is escaped */
    const char *value;           /* raw; may be NULL */
} hint;

typedef struct error_facts {
    int32_t reason;
    place where;
    const char *detail; /* the text, raw */
    const char *expected_identity, *found_identity;
    int64_t flipped_offset;
    int32_t flipped_bit;
    bool flipped, lost, has_row;
    int64_t row;
    int64_t first_lost_row, lost_rows;
    const char *writer_bug, *advice; /* static; NULL unless the cause is known */
    hint hints[MOST_HINTS];          /* the unused ones are last, and NULL */
    int error_number;
} error_facts;

/* One allocation: the strings follow the struct. */
struct creak_error {
    reference_count references;
    error_facts facts;
    const char *statement, *message;
};

static const creak_error no_memory = {
    .facts = {.reason = CREAK_REASON_OUT_OF_MEMORY,
              .where = {NULL, CREAK_UNKNOWN, NULL, CREAK_UNKNOWN, CREAK_UNKNOWN, CREAK_UNKNOWN},
              .detail = "Out of memory"},
    .statement = "Out of memory",
    .message = "Out of memory",
};

/* It is never written to: its count is left alone. */
creak_error *error_static_no_memory(void) {
    return (creak_error *)&no_memory;
}

static void add_place(text *out, place where) {
    if (!where.file)
        return;
    text_add(out, "[");
    text_add_escaped(out, bytes_of_text(where.file));
    const char *separator = ": ";
    if (where.row_group >= 0) {
        text_format(out, "%srow group %" PRId64, separator, where.row_group);
        separator = ", ";
    }
    if (where.column) {
        text_format(out, "%scolumn '", separator);
        text_add_escaped(out, bytes_of_text(where.column));
        text_add(out, "'");
        separator = ", ";
    }
    if (where.page == CREAK_DICTIONARY_PAGE)
        text_format(out, "%sdictionary page", separator);
    else if (where.page >= 0)
        text_format(out, "%spage %" PRId64, separator, where.page);
    text_add(out, "] ");
}

/* In C an option is the constant of its name, or else one of these. */
static void add_option_in_c(text *out, const char *option) {
    static const char *const others[][2] = {
        {"aad-prefix", "creak_keys_set_aad_prefix"},         {"columns", "creak_scan_select"},
        {"max-spool-bytes", "CREAK_REMOTE_MAX_SPOOL_BYTES"}, {"schema", "creak_scan_set_schema"},
        {"schema-from", "creak_scan_set_schema_from"},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strcmp(option, others[i][0]) == 0) {
            text_add(out, others[i][1]);
            return;
        }
    text_add(out, "CREAK_");
    for (; *option; option++)
        text_put(out, (char)(*option == '-' ? '_' : *option >= 'a' ? *option - 'a' + 'A' : *option));
}

static creak_error *pack(creak_error parts) {
    error_facts *facts = &parts.facts;
    enum { FIXED = 7 };
    const char **strings[FIXED + 3 * MOST_HINTS] = {
        &facts->where.file,     &facts->where.column, &facts->detail, &facts->expected_identity,
        &facts->found_identity, &parts.statement,     &parts.message};
    for (size_t i = 0; i < MOST_HINTS; i++) {
        strings[FIXED + 3 * i] = &facts->hints[i].option;
        strings[FIXED + 3 * i + 1] = &facts->hints[i].effect;
        strings[FIXED + 3 * i + 2] = &facts->hints[i].value;
    }
    size_t size = sizeof(creak_error);
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        size += *strings[i] ? strlen(*strings[i]) + 1 : 0;

    creak_error *error = malloc(size);
    if (!error)
        return error_static_no_memory();
    char *room = (char *)(error + 1);
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        if (*strings[i]) {
            char *copy = room;
            room = stpcpy(room, *strings[i]) + 1;
            *strings[i] = copy;
        }
    *error = parts;
    atomic_init(&error->references, 1);
    return error;
}

static creak_error *build(error_facts facts) {
    text statement = {0}, message = {0};
    text_add(&statement, "");
    add_place(&statement, facts.where);
    text_add_escaped(&statement, bytes_of_text(facts.detail));
    text_add(&message, statement.failed ? "" : statement.data);
    for (size_t i = 0; i < MOST_HINTS && facts.hints[i].option; i++) {
        text_add(&message, "; ");
        add_option_in_c(&message, facts.hints[i].option);
        text_format(&message, " %s", facts.hints[i].effect);
    }
    creak_error *error =
        statement.failed || message.failed
            ? error_static_no_memory()
            : pack((creak_error){.facts = facts, .statement = statement.data, .message = message.data});
    free(statement.data);
    free(message.data);
    return error;
}

/* Builds from `facts`, whose detail is continued by the formatted text. */
__attribute__((format(printf, 2, 0))) static creak_error *build_formatted(error_facts facts, const char *format,
                                                                          va_list arguments) {
    text detail = {0};
    text_add(&detail, facts.detail);
    text_vformat(&detail, format, arguments);
    char *whole = text_finish(&detail);
    facts.detail = whole;
    creak_error *error = whole ? build(facts) : error_static_no_memory();
    free(whole);
    return error;
}

creak_error *error_at(place where, int32_t reason, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    creak_error *error =
        build_formatted((error_facts){.reason = reason, .where = where, .detail = ""}, format, arguments);
    va_end(arguments);
    return error;
}

creak_error *error_from_fault(place where, const fault *cause) {
    return build((error_facts){
        .reason = cause->reason, .where = where, .detail = cause->detail, .hints = {{cause->option, cause->effect}}});
}

creak_error *error_no_memory(const char *file) {
    return error_moved_to(error_static_no_memory(), place_of_file(file));
}

static creak_error *replace(creak_error *old, creak_error *with) {
    creak_error_free(old);
    return with;
}

creak_error *error_moved_to(creak_error *error, place where) {
    error_facts facts = error->facts;
    facts.where = where;
    return replace(error, build(facts));
}

creak_error *error_with_more(creak_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    creak_error *longer = build_formatted(error->facts, format, arguments);
    va_end(arguments);
    return replace(error, longer);
}

static creak_error *add_hint(creak_error *error, hint added) {
    const char *option = added.option, *effect = added.effect;
    if (!error || creak_error_reason(error) == CREAK_REASON_OUT_OF_MEMORY)
        return error;
    if (!option || !effect || option[strspn(option, "abcdefghijklmnopqrstuvwxyz0123456789-")])
        return replace(error, MISUSE(BAD_ARGUMENT, "A hint needs an option's name, such as max-depth, and its effect"));
    error_facts facts = error->facts;
    size_t used = 0;
    while (used < MOST_HINTS && facts.hints[used].option)
        used++;
    if (used == MOST_HINTS)
        return error;
    char *escaped = creak_escape(bytes_of_text(effect));
    facts.hints[used] = (hint){option, escaped, added.value};
    error = replace(error, escaped ? build(facts) : error_static_no_memory());
    free(escaped);
    return error;
}

creak_error *creak_error_with_hint(creak_error *error, const char *option, const char *effect) {
    return add_hint(error, (hint){option, effect});
}

creak_error *error_with_hint(creak_error *error, const char *option, const char *format, ...) {
    text effect = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&effect, format, arguments);
    va_end(arguments);
    error =
        effect.failed ? replace(error, error_static_no_memory()) : creak_error_with_hint(error, option, effect.data);
    free(effect.data);
    return error;
}

creak_error *error_with_proposal(creak_error *error, const char *option, const char *value, const char *effect) {
    text whole = {0};
    text_format(&whole, "%s %s", value, effect);
    error =
        whole.failed ? replace(error, error_static_no_memory()) : add_hint(error, (hint){option, whole.data, value});
    free(whole.data);
    return error;
}

creak_error *creak_error_with_errno(creak_error *error, int number) {
    if (!error)
        return NULL;
    error_facts facts = error->facts;
    facts.error_number = number;
    return replace(error, build(facts));
}

creak_error *error_with_flip(creak_error *error, int64_t offset, int32_t bit) {
    error_facts facts = error->facts;
    facts.flipped = true;
    facts.flipped_offset = offset;
    facts.flipped_bit = bit;
    return replace(error, build(facts));
}

creak_error *error_with_row(creak_error *error, int64_t row) {
    error_facts facts = error->facts;
    facts.has_row = true;
    facts.row = row;
    return replace(error, build(facts));
}

creak_error *error_with_lost_rows(creak_error *error, int64_t first_row, int64_t rows) {
    error_facts facts = error->facts;
    facts.lost = rows != CREAK_UNKNOWN;
    facts.first_lost_row = first_row;
    facts.lost_rows = rows;
    return replace(error, build(facts));
}

creak_error *error_with_identities(creak_error *error, const char *expected, const char *found) {
    error_facts facts = error->facts;
    facts.expected_identity = expected;
    facts.found_identity = found;
    return replace(error, build(facts));
}

creak_error *error_with_cause(creak_error *error, const char *writer_bug, const char *advice) {
    error_facts facts = error->facts;
    facts.writer_bug = writer_bug;
    facts.advice = advice;
    return replace(error, build(facts));
}

void error_keep_first(creak_error **kept, creak_error *error) {
    if (*kept)
        creak_error_free(error);
    else
        *kept = error;
}

place error_place(const creak_error *error) {
    return error ? error->facts.where : place_of_file(NULL);
}

creak_error *creak_error_new(int32_t reason, const char *file, const char *detail) {
    if (!reason_code(reason))
        return ERROR_AT(place_of_file(file), BAD_ARGUMENT, "No reason has the number %" PRId32, reason);
    if (!detail)
        return ERROR_AT(place_of_file(file), BAD_ARGUMENT, "The text of an error is NULL");
    return build((error_facts){.reason = reason, .where = place_of_file(file), .detail = detail});
}

creak_error *creak_error_copy(const creak_error *error) {
    creak_error *shared = (creak_error *)error;
    if (error && error != &no_memory)
        count_retain(&shared->references);
    return shared;
}

void creak_error_free(creak_error *error) {
    if (error && error != &no_memory && count_release(&error->references))
        free(error);
}

int32_t creak_error_reason(const creak_error *error) {
    return error ? error->facts.reason : 0;
}

int32_t creak_error_code(const creak_error *error) {
    return reason_code(creak_error_reason(error));
}

bool creak_error_is(const creak_error *error, int32_t code) {
    int32_t own = creak_error_code(error);
    return error && (own == code || (own == CREAK_STALE_METADATA && code == CREAK_IO) ||
                     (own == CREAK_SCHEMA_INCOMPATIBLE && code == CREAK_READ_INVALID));
}

bool creak_error_retryable(const creak_error *error) {
    return creak_error_is(error, CREAK_IO) && creak_error_reason(error) != CREAK_REASON_INTERRUPTED;
}

const char *creak_error_message(const creak_error *error) {
    return error ? error->message : "";
}

char *error_message_with_flags(const creak_error *error) {
    text message = {0};
    text_add(&message, error->statement);
    for (size_t i = 0; i < MOST_HINTS && error->facts.hints[i].option; i++)
        text_format(&message, "; --%s %s", error->facts.hints[i].option, error->facts.hints[i].effect);
    return text_finish(&message);
}

const char *error_detail(const creak_error *error) {
    return error->facts.detail;
}

const char *creak_error_statement(const creak_error *error) {
    return error ? error->statement : "";
}

int creak_error_errno(const creak_error *error) {
    if (creak_error_reason(error) == CREAK_REASON_OUT_OF_MEMORY)
        return ENOMEM;
    return error ? error->facts.error_number : 0;
}

const char *creak_error_advice(const creak_error *error) {
    return error && error->facts.advice ? error->facts.advice : creak_reason_advice(creak_error_reason(error));
}

const char *creak_error_writer_bug(const creak_error *error) {
    return error ? error->facts.writer_bug : NULL;
}

const char *creak_error_file(const creak_error *error) {
    return error_place(error).file;
}

int64_t creak_error_row_group(const creak_error *error) {
    return error_place(error).row_group;
}

const char *creak_error_column(const creak_error *error) {
    return error_place(error).column;
}

int64_t creak_error_page(const creak_error *error) {
    return error_place(error).page;
}

int64_t creak_error_row(const creak_error *error) {
    return error && error->facts.has_row ? error->facts.row : CREAK_UNKNOWN;
}

int64_t creak_error_offset(const creak_error *error) {
    return error_place(error).offset;
}

#define GIVE(out, value) ((out) ? (void)(*(out) = (value)) : (void)0)

bool creak_error_hint(const creak_error *error, int32_t index, const char **option, const char **effect) {
    if (!error || index < 0 || index >= MOST_HINTS || !error->facts.hints[index].option)
        return false;
    GIVE(option, error->facts.hints[index].option);
    GIVE(effect, error->facts.hints[index].effect);
    return true;
}

const char *creak_error_hint_value(const creak_error *error, int32_t index) {
    return creak_error_hint(error, index, NULL, NULL) ? error->facts.hints[index].value : NULL;
}

bool creak_error_flipped(const creak_error *error, int64_t *offset, int32_t *bit) {
    if (!error || !error->facts.flipped)
        return false;
    GIVE(offset, error->facts.flipped_offset);
    GIVE(bit, error->facts.flipped_bit);
    return true;
}

bool creak_error_lost_rows(const creak_error *error, int64_t *first_row, int64_t *rows) {
    if (!error || !error->facts.lost)
        return false;
    GIVE(first_row, error->facts.first_lost_row);
    GIVE(rows, error->facts.lost_rows);
    return true;
}

bool creak_error_identities(const creak_error *error, const char **expected, const char **found) {
    if (!error || !error->facts.expected_identity)
        return false;
    GIVE(expected, error->facts.expected_identity);
    GIVE(found, error->facts.found_identity);
    return true;
}
