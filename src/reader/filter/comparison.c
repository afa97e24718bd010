/* From a literal to its place among the keys of a column. */
#include "reader/filter/condition.h"
#include "reader/filter/hints.h"
#include "reader/filter/spelling.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>

enum { LONGEST_QUOTED = 60 };

/* The keys from `equal` up to `above` are those that equal the literal: one, or none. Only those below `ordered_end`
 * are less or greater than anything; no data there means all. */
typedef struct literal_keys {
    creak_bytes equal, above, ordered_end;
    bool is_nan;
} literal_keys;

typedef struct placing {
    bound_filter *owner;
    const filter_column *column;
    const literal *value;
    const char *file;
    literal_keys found;
} placing;

static uint8_t *allocate(bound_filter *owner, size_t size) {
    uint8_t *bytes = calloc(size, 1);
    if (bytes && LIST_PUSH(&owner->allocations, bytes))
        return bytes;
    free(bytes);
    return NULL;
}

static const char *type_name(const filter_column *column) {
    const creak_field *field = column->field;
    if (!column->leaf)
        return "nested";
    return field->node->annotation.kind ? creak_field_logical_type(field) : creak_field_physical_type(field);
}

static creak_error *wrong_type(const placing *job, const char *needed) {
    static const char *const kinds[] = {
        [LITERAL_BOOLEAN] = "the boolean ",   [LITERAL_NUMBER] = "the number ",
        [LITERAL_STRING] = "the string '",    [LITERAL_BYTES] = "bytes",
        [LITERAL_UUID] = "the UUID '",        [LITERAL_INSTANT] = "the date or timestamp '",
        [LITERAL_TIME_OF_DAY] = "the time '", [LITERAL_SECONDS] = "a time",
    };
    const char *kind = kinds[job->value->kind];
    int shown = job->value->kind == LITERAL_BYTES ? 0 : LONGEST_QUOTED;
    return ERROR_AT(place_of_file(job->file), WRONG_TYPE,
                    "The filter compares column '%s', which is %s, with %s%.*s%s; it needs %s",
                    job->column->field->node->path, type_name(job->column), kind, shown,
                    (const char *)job->value->bytes.data, strchr(kind, '\'') ? "'" : "", needed);
}

/* The key after a string is that string and a NUL. */
static creak_error *place_bytes(placing *job, creak_bytes followed_by_nul) {
    job->found.equal = followed_by_nul;
    job->found.above = (creak_bytes){followed_by_nul.data, followed_by_nul.size + 1};
    return NULL;
}

/* The literal is `rounded_down`, or lies between that and the next key. */
static creak_error *place_number(placing *job, number_key rounded_down, bool is_exact) {
    number_key *keys = (number_key *)allocate(job->owner, 2 * sizeof *keys);
    if (!keys)
        return error_no_memory(job->file);
    keys[0] = rounded_down;
    keys[1] = key_after(rounded_down);
    job->found.equal = key_bytes(&keys[!is_exact]);
    job->found.above = key_bytes(&keys[1]);
    return NULL;
}

static bool spells_nan(const literal *number) {
    return strpbrk((const char *)number->bytes.data, "aA") != NULL;
}

static creak_error *place_exact(placing *job) {
    if (job->value->kind != LITERAL_NUMBER)
        return wrong_type(job, "a number");
    job->found.is_nan = spells_nan(job->value);
    const char *number = job->found.is_nan ? "inf" : (const char *)job->value->bytes.data;
    bool is_exact;
    number_key key = key_of_text(number, job->column->scale, &is_exact);
    return place_number(job, key, is_exact);
}

static int64_t nearest_float16_rank(double magnitude) {
    enum { LEAST_EXPONENT = -14, FRACTION_BITS = 10, INFINITE = 0x7c00 };
    if (magnitude >= 0x1p16)
        return INFINITE;
    int exponent = magnitude < 0x1p-14 ? LEAST_EXPONENT : ilogb(magnitude);
    return ((exponent - LEAST_EXPONENT) << FRACTION_BITS) + lrint(ldexp(magnitude, FRACTION_BITS - exponent));
}

static int64_t nearest_rank(int32_t type, const char *unsigned_number) {
    if (type == CREAK_TYPE_FLOAT) {
        float nearest = strtof(unsigned_number, NULL);
        return rank_of_float(load_u32(&nearest));
    }
    double nearest = strtod(unsigned_number, NULL);
    return type == CREAK_TYPE_FLOAT16 ? nearest_float16_rank(nearest) : rank_of_double(load_u64(&nearest));
}

/* A literal stands for the nearest float of the column's width, unless rounding would make it zero or infinite. */
static creak_error *place_ordered_float(placing *job) {
    const char *number = (const char *)job->value->bytes.data;
    bool is_negative = *number == '-';
    number += is_negative;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return error_no_memory(job->file);
    locale_t callers = uselocale(plain);
    int64_t rank = nearest_rank(job->column->field->type, number);
    int64_t infinite = nearest_rank(job->column->field->type, "inf");
    uselocale(callers);
    freelocale(plain);
    bool overflowed = rank == infinite && !spelt_non_finite(job->value->bytes);
    bool underflowed = rank == 0 && strcspn(number, "123456789") < strcspn(number, "eE");
    bool is_exact = !overflowed && !underflowed;
    rank -= overflowed;
    return place_number(job, key_of_integer(is_negative ? -rank - !is_exact : rank), is_exact);
}

static creak_error *place_float(placing *job) {
    bool is_named = job->value->kind == LITERAL_STRING && spelt_non_finite(job->value->bytes);
    if (job->value->kind != LITERAL_NUMBER && !is_named)
        return wrong_type(job, "a number");
    creak_error *error = place_number(job, key_of_integer(NAN_RANK), true);
    job->found.ordered_end = job->found.equal;
    job->found.is_nan = spells_nan(job->value);
    return error || job->found.is_nan ? error : place_ordered_float(job);
}

static creak_error *place_time(placing *job) {
    int32_t type = job->column->field->type;
    bool is_time_of_day = type == CREAK_TYPE_TIME;
    const literal *value = job->value;
    int128 nanos = value->integer;
    bool fits =
        value->kind == LITERAL_SECONDS || value->kind == (is_time_of_day ? LITERAL_TIME_OF_DAY : LITERAL_INSTANT);
    if (value->kind == LITERAL_STRING)
        fits = (is_time_of_day ? spelt_time_of_day : spelt_instant)(value->bytes, &nanos);
    if (!fits)
        return is_time_of_day ? wrong_type(job, TIME_SPELLING)
                              : hint_for_instant(wrong_type(job, INSTANT_SPELLING), value->bytes);
    int64_t unit = type == CREAK_TYPE_DATE ? NANOS_A_DAY : NANOS_A_SECOND;
    for (int32_t i = 0; i < job->column->scale; i++)
        unit /= 10;
    return place_number(job, key_of_integer(nanos / unit - (nanos % unit < 0)), nanos % unit == 0);
}

static creak_error *place_uuid(placing *job) {
    const literal *value = job->value;
    if (value->kind == LITERAL_BYTES && value->bytes.size == UUID_SIZE)
        return place_bytes(job, value->bytes);
    uint8_t *uuid = allocate(job->owner, UUID_SIZE + 1);
    if (!uuid)
        return error_no_memory(job->file);
    bool fits = (value->kind == LITERAL_STRING || value->kind == LITERAL_UUID) && spelt_uuid(value->bytes, uuid);
    return fits ? place_bytes(job, (creak_bytes){uuid, UUID_SIZE}) : wrong_type(job, UUID_SPELLING);
}

static creak_error *place_literal(placing *job) {
    const literal *value = job->value;
    if (job->column->keys == KEYS_NONE)
        return wrong_type(job, "IS NULL or IS NOT NULL");
    switch (job->column->field->type) {
    case CREAK_TYPE_BOOLEAN:
        return value->kind == LITERAL_BOOLEAN ? place_number(job, key_of_integer(value->integer), true)
                                              : wrong_type(job, "TRUE or FALSE");
    case CREAK_TYPE_FLOAT16:
    case CREAK_TYPE_FLOAT:
    case CREAK_TYPE_DOUBLE: return place_float(job);
    case CREAK_TYPE_DATE:
    case CREAK_TYPE_TIME:
    case CREAK_TYPE_TIMESTAMP: return place_time(job);
    case CREAK_TYPE_UUID: return place_uuid(job);
    case CREAK_TYPE_STRING:
    case CREAK_TYPE_BINARY:
    case CREAK_TYPE_FIXED_BINARY:
        return value->kind == LITERAL_STRING || value->kind == LITERAL_BYTES ? place_bytes(job, value->bytes)
                                                                             : wrong_type(job, "a string or bytes");
    default: return place_exact(job);
    }
}

static bool keys_that_pass(const literal_keys *at, int32_t comparison, key_set *out) {
    const creak_bytes open = {0};
    bool is_strict = comparison == CREAK_LT || comparison == CREAK_GT;
    if (comparison == CREAK_EQ || comparison == CREAK_NE || at->is_nan) {
        bool ok = key_set_of_span(at->equal, is_strict ? at->equal : at->above, out);
        out->starts_inside ^= comparison == CREAK_NE;
        return ok;
    }
    if (comparison == CREAK_LT || comparison == CREAK_LE)
        return key_set_of_span(open, is_strict ? at->equal : at->above, out);
    return key_set_of_span(is_strict ? at->above : at->equal, at->ordered_end, out);
}

creak_error *comparison_bind(bound_filter *owner, const filter_column *column, const term *comparison, const char *file,
                             key_set *out) {
    placing job = {.owner = owner, .column = column, .value = &comparison->value, .file = file};
    creak_error *error = place_literal(&job);
    if (error)
        return error;
    return keys_that_pass(&job.found, comparison->operation, out) ? NULL : error_no_memory(file);
}

/* The least key above all that start with `prefix`; without data if there is none. `room` has the prefix's size. */
static creak_bytes key_after_prefix(creak_bytes prefix, uint8_t *room) {
    while (prefix.size && prefix.data[prefix.size - 1] == UINT8_MAX)
        prefix.size--;
    if (prefix.size == 0)
        return (creak_bytes){0};
    memcpy(room, prefix.data, prefix.size);
    room[prefix.size - 1]++;
    return (creak_bytes){room, prefix.size};
}

creak_error *like_bind(bound_filter *owner, const filter_column *column, const term *like, const char *file,
                       key_set *out, const like_pattern **pattern) {
    if (column->keys != KEYS_OF_BYTES || column->field->type == CREAK_TYPE_UUID)
        return ERROR_AT(place_of_file(file), WRONG_TYPE,
                        "The filter uses LIKE on column '%s', which is %s; it needs a column of strings or binaries",
                        column->field->node->path, type_name(column));
    size_t size = like->value.bytes.size + 1;
    like_pattern *compiled = (like_pattern *)allocate(owner, sizeof *compiled + 3 * size);
    if (!compiled)
        return error_no_memory(file);
    uint8_t *room = (uint8_t *)(compiled + 1);
    *compiled = like_compile(like->value.bytes, like->operation, column->field->type == CREAK_TYPE_STRING, room);
    creak_bytes prefix = {compiled->bytes, compiled->prefix};
    bool is_exact = prefix.size == compiled->size;
    bool is_only_prefix = prefix.size + 1 == compiled->size && compiled->roles[prefix.size] == LIKE_ANY;
    *pattern = is_exact || is_only_prefix ? NULL : compiled;
    creak_bytes from = is_exact || prefix.size ? prefix : (creak_bytes){0};
    creak_bytes to = is_exact ? (creak_bytes){prefix.data, prefix.size + 1} : key_after_prefix(prefix, room + 2 * size);
    return key_set_of_span(from, to, out) ? NULL : error_no_memory(file);
}
