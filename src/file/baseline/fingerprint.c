#include "file/baseline/fingerprint.h"

#include "base/hex.h"

#include <stdlib.h>

static const char hex_digits[] = "0123456789abcdef";
enum { HASH_DIGITS = 16, MOST_DIGITS = 18 };
#define MOST_NUMBER INT64_C(999999999999999999)

void fingerprint_clear(fingerprint *print) {
    free(print->columns.items);
    free(print->chunks.items);
    free(print->strings);
    *print = (fingerprint){0};
}

static bool is_plain(char byte) {
    return byte > ' ' && byte <= '~' && byte != '%';
}

void field_encode(text *out, const char *string) {
    for (size_t size; *string; string += size) {
        for (size = 0; is_plain(string[size]);)
            size++;
        text_add_bytes(out, string, size);
        if (string[size])
            text_format(out, "%%%02x", (uint8_t)string[size++]);
    }
}

bool field_decode(char *field) {
    char *to = field;
    for (creak_bytes rest = bytes_of_text(field); rest.size; to++) {
        creak_bytes before = rest;
        char byte = (char)percent_take(&rest);
        if (rest.size + 1 == before.size && !is_plain(byte))
            return false;
        *to = byte;
    }
    *to = '\0';
    return true;
}

/* What is left of an entry. `at` is NULL after its last field, and once it has failed. */
typedef struct fields {
    char *at;
    bool has_failed;
} fields;

static const char *next_string(fields *in) {
    char *field = strsep(&in->at, " ");
    in->has_failed |= !field || !field_decode(field);
    return field ? field : "";
}

static uint64_t next_digits(fields *in, int base, int least, int most) {
    uint64_t number = 0;
    int count = 0;
    for (int digit; in->at && (digit = hex_digit((uint8_t)*in->at)) >= 0 && digit < base; in->at++, count++)
        number = number * (uint64_t)base + (uint64_t)digit;
    in->has_failed |= !in->at || count < least || count > most || (*in->at && *in->at != ' ');
    in->at = in->has_failed || !*in->at ? NULL : in->at + 1;
    return in->has_failed ? 0 : number;
}

static int64_t next_number(fields *in) {
    return (int64_t)next_digits(in, 10, 1, MOST_DIGITS);
}

static uint64_t next_hash(fields *in) {
    return next_digits(in, 16, HASH_DIGITS, HASH_DIGITS);
}

static int compare_places(const void *left, const void *right) {
    const hashed_chunk *a = left, *b = right;
    if (a->row_group != b->row_group)
        return a->row_group < b->row_group ? -1 : 1;
    return (a->column > b->column) - (a->column < b->column);
}

static bool may_follow(const fingerprint *print, const hashed_chunk *next) {
    size_t count = print->chunks.count;
    return next->column < (int64_t)print->columns.count && next->size > 0 &&
           range_within(next->start, next->size, 0, print->size - print->footer_size) &&
           (count == 0 || compare_places(&print->chunks.items[count - 1], next) < 0);
}

creak_error *fingerprint_parse(const char *entry, const char *baseline_name, fingerprint *out) {
    fields in = {.at = out->strings = strdup(entry)};
    bool has_memory = in.at;
    bool knows_rows = strncmp(entry, "- ", 2) != 0;
    if (!knows_rows)
        next_string(&in);
    out->rows = knows_rows ? next_number(&in) : CREAK_UNKNOWN;
    out->size = next_number(&in);
    out->modified = next_string(&in);
    out->footer_size = next_number(&in);
    out->footer_hash = next_hash(&in);
    out->schema_hash = next_hash(&in);
    out->rest_hash = next_hash(&in);
    for (int64_t left = next_number(&in); left > 0 && has_memory && !in.has_failed; left--)
        has_memory = LIST_PUSH(&out->columns, next_string(&in));
    while (in.at && has_memory && !in.has_failed) {
        hashed_chunk next;
        next.row_group = next_number(&in);
        next.column = next_number(&in);
        next.start = next_number(&in);
        next.size = next_number(&in);
        next.hash = next_hash(&in);
        in.has_failed |= !may_follow(out, &next);
        has_memory = LIST_PUSH(&out->chunks, next);
    }
    if (!has_memory)
        return error_no_memory(baseline_name);
    if (in.has_failed || out->footer_size > out->size)
        return ERROR_AT(place_of_file(baseline_name), BASELINE_INVALID, "An entry of the baseline is malformed");
    return NULL;
}

/* With a space before it. A lake has millions of these, and printf would show in the time of an audit. */
static void add_digits(text *out, uint64_t number, unsigned base, size_t least) {
    char digits[24], *end = digits + sizeof digits, *first = end;
    for (; number || (size_t)(end - first) < least; number /= base)
        *--first = hex_digits[number % base];
    *--first = ' ';
    text_add_bytes(out, first, (size_t)(end - first));
}

static void add_number(text *out, int64_t number) {
    add_digits(out, (uint64_t)number, 10, 1);
}

static void add_hash(text *out, uint64_t hash) {
    add_digits(out, hash, 16, HASH_DIGITS);
}

char *fingerprint_format(const fingerprint *print) {
    text out = {0};
    if (print->rows >= 0 && print->rows <= MOST_NUMBER)
        text_format(&out, "%" PRId64, print->rows);
    else
        text_add(&out, "-");
    text_format(&out, " %" PRId64 " ", print->size);
    field_encode(&out, print->modified);
    add_number(&out, print->footer_size);
    add_hash(&out, print->footer_hash);
    add_hash(&out, print->schema_hash);
    add_hash(&out, print->rest_hash);
    add_number(&out, (int64_t)print->columns.count);
    for (size_t i = 0; i < print->columns.count; i++) {
        text_add(&out, " ");
        field_encode(&out, print->columns.items[i]);
    }
    for (size_t i = 0; i < print->chunks.count; i++) {
        const hashed_chunk *each = &print->chunks.items[i];
        add_number(&out, each->row_group);
        add_number(&out, each->column);
        add_number(&out, each->start);
        add_number(&out, each->size);
        add_hash(&out, each->hash);
    }
    return text_finish(&out);
}

const hashed_chunk *fingerprint_chunk(const fingerprint *print, int64_t row_group, int64_t column) {
    hashed_chunk key = {row_group, column};
    return print->chunks.count ? bsearch(&key, print->chunks.items, print->chunks.count, sizeof key, compare_places)
                               : NULL;
}
