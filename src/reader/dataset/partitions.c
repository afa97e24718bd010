#include "reader/dataset/partitions.h"

#include "base/hex.h"
#include "base/utf8.h"
#include "format/schema/types.h"
#include "reader/decode/scalar.h"
#include "reader/filter/spelling.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>

#define HIVE_NULL "__HIVE_DEFAULT_PARTITION__"
#define DUCKDB_NULL "NULL" /* which may also be text */

typedef struct folder {
    creak_bytes key, value; /* still encoded */
} folder;

/* Moves `*path` past the next folder that has a key. */
static bool next_folder(const char **path, folder *out) {
    for (const char *slash; (slash = strchr(*path, '/'));) {
        const char *start = *path, *equals = memchr(start, '=', (size_t)(slash - start));
        *path = slash + 1;
        if (equals && equals != start) {
            *out = (folder){{(const uint8_t *)start, (size_t)(equals - start)},
                            {(const uint8_t *)equals + 1, (size_t)(slash - equals - 1)}};
            return true;
        }
    }
    return false;
}

static creak_bytes decode(creak_bytes encoded, text *out) {
    text_add(out, "");
    while (encoded.size)
        text_add_bytes(out, &(uint8_t){percent_take(&encoded)}, 1);
    return (creak_bytes){(const uint8_t *)out->data, out->failed ? 0 : out->size};
}

static bool names_key(creak_bytes encoded, creak_bytes key) {
    size_t same = 0;
    while (encoded.size && same < key.size)
        if (percent_take(&encoded) != key.data[same++])
            return false;
    return encoded.size == 0 && same == key.size;
}

/* Zeros may lead. Fails far beyond 64 bits. */
static bool parse_integer(creak_bytes value, int128 *out) {
    bool is_negative = value.size && value.data[0] == '-';
    *out = 0;
    for (size_t i = is_negative; i < value.size; i++) {
        int digit = value.data[i] - '0';
        if (digit < 0 || digit > 9 || *out > UINT64_MAX)
            return false;
        *out = *out * 10 + digit;
    }
    *out = is_negative ? -*out : *out;
    return value.size > is_negative;
}

static bool parse_date(creak_bytes value, int128 *days) {
    if (value.size != strlen("2024-01-31") || !spelt_instant(value, days))
        return false;
    *days /= NANOS_A_DAY;
    return true;
}

/* Spark names a folder in its session's zone, which nothing records, so it gives no UTC timestamp. */
static bool parse_timestamp(creak_bytes value, const creak_field *field, int128 *units) {
    int64_t nanos_a_unit = field->scale == 3 ? 1000000 : field->scale == 6 ? 1000 : 1;
    if (field->is_utc || !spelt_instant(value, units) || *units % nanos_a_unit)
        return false;
    *units /= nanos_a_unit;
    return true;
}

/* A value of any type that Arrow holds as an integer. */
static bool parse_whole(creak_bytes value, const creak_field *field, int128 *out) {
    bool is_unsigned = type_traits[field->type] & TRAIT_UNSIGNED;
    if (field->type == CREAK_TYPE_BOOLEAN)
        return (*out = spelt_word(value, "TRUE")) || spelt_word(value, "FALSE");
    bool is_parsed = field->type == CREAK_TYPE_DATE        ? parse_date(value, out)
                     : field->type == CREAK_TYPE_TIMESTAMP ? parse_timestamp(value, field, out)
                                                           : type_is_integer(field->type) && parse_integer(value, out);
    if (!is_parsed)
        return false;
    int128 end = (int128)1 << (8 * field->width - !is_unsigned);
    return *out >= (is_unsigned ? 0 : -end) && *out < end;
}

static void replace_text(text *out, const void *bytes, size_t size) {
    out->size = 0;
    text_add_bytes(out, bytes, size);
}

/* Replaces the text by its value. */
static bool convert_float(text *spelt, int32_t type) {
    creak_bytes value = {(const uint8_t *)spelt->data, spelt->size};
    bool is_finite = !spelt_non_finite(value);
    if (!value.size || (is_finite && strspn(spelt->data, "0123456789+-.eE") != value.size))
        return false;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return spelt->failed = true;
    locale_t own = uselocale(plain);
    char *end;
    double wide = type == CREAK_TYPE_FLOAT ? strtof(spelt->data, &end) : strtod(spelt->data, &end);
    uselocale(own);
    freelocale(plain);
    if (*end || (is_finite && isinf(wide)))
        return false;
    if (type == CREAK_TYPE_FLOAT)
        replace_text(spelt, &(float){(float)wide}, sizeof(float));
    else
        replace_text(spelt, &wide, sizeof wide);
    return true;
}

static partition_key *find_or_add_key(partition_keys *keys, creak_bytes encoded) {
    for (size_t i = 0; i < keys->count; i++)
        if (names_key(encoded, partition_key_name(&keys->items[i])))
            return &keys->items[i];
    text name = {0};
    partition_key key = {.name_size = decode(encoded, &name).size,
                         .all_plain_integers = true,
                         .all_two_digits = true,
                         .all_dates = true,
                         .all_text = true};
    key.name = text_finish(&name);
    if (key.name && LIST_PUSH(keys, key))
        return &keys->items[keys->count - 1];
    free(key.name);
    return NULL;
}

static bool add_value(partition_key *key, creak_bytes encoded) {
    if (bytes_equal(encoded, bytes_of_text(HIVE_NULL)) || bytes_equal(encoded, bytes_of_text(DUCKDB_NULL)))
        return true;
    text decoded = {0};
    creak_bytes value = decode(encoded, &decoded);
    int128 number;
    bool is_integer = parse_integer(value, &number) && number == (int64_t)number;
    bool has_sign = is_integer && value.data[0] == '-';
    key->has_value = true;
    key->all_plain_integers &= is_integer && (value.size == 1 || value.data[has_sign] != '0');
    key->all_two_digits &= is_integer && !has_sign && value.size == 2;
    key->all_dates &= parse_date(value, &number);
    key->all_text &= utf8_valid_prefix(value) == value.size;
    free(decoded.data);
    return !decoded.failed;
}

bool partition_keys_add(partition_keys *keys, const char *path, const char **repeated) {
    const char *rest = path;
    for (folder found; next_folder(&rest, &found);) {
        partition_key *key = find_or_add_key(keys, found.key);
        if (!key || !add_value(key, found.value))
            return false;
        if (key->latest_path == path && !bytes_equal(key->latest_value, found.value))
            *repeated = key->name;
        key->latest_path = path;
        key->latest_value = found.value;
    }
    return true;
}

void partition_keys_clear(partition_keys *keys) {
    for (size_t i = 0; i < keys->count; i++)
        free(keys->items[i].name);
    free(keys->items);
    *keys = (partition_keys){0};
}

int32_t partition_key_type(const partition_key *key) {
    if (key->has_value && (key->all_plain_integers || key->all_two_digits))
        return CREAK_TYPE_INT64;
    if (key->has_value && key->all_dates)
        return CREAK_TYPE_DATE;
    return key->all_text ? CREAK_TYPE_STRING : CREAK_TYPE_BINARY;
}

int32_t partition_type_named(const char *word) {
    static const int32_t others[] = {CREAK_TYPE_STRING, CREAK_TYPE_BINARY, CREAK_TYPE_BOOLEAN,  CREAK_TYPE_FLOAT,
                                     CREAK_TYPE_DOUBLE, CREAK_TYPE_DATE,   CREAK_TYPE_TIMESTAMP};
    for (int32_t type = CREAK_TYPE_INT8; type <= CREAK_TYPE_UINT64; type++)
        if (spelt_word(bytes_of_text(word), type_name(type)))
            return type;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (spelt_word(bytes_of_text(word), type_name(others[i])))
            return others[i];
    return 0;
}

partition_presence partition_value(creak_bytes key, const char *path, const creak_field *field, text *out) {
    folder innermost = {0};
    for (folder found; next_folder(&path, &found);)
        if (names_key(found.key, key))
            innermost = found;
    if (!innermost.key.data)
        return PARTITION_ABSENT;
    bool is_bytes = field->type == CREAK_TYPE_STRING || field->type == CREAK_TYPE_BINARY;
    if (bytes_equal(innermost.value, bytes_of_text(HIVE_NULL)) ||
        (!is_bytes && bytes_equal(innermost.value, bytes_of_text(DUCKDB_NULL))))
        return PARTITION_NULL;
    creak_bytes value = decode(innermost.value, out);
    int128 whole;
    bool fits;
    if (is_bytes)
        fits = field->type == CREAK_TYPE_BINARY || utf8_valid_prefix(value) == value.size;
    else if (field->type == CREAK_TYPE_FLOAT || field->type == CREAK_TYPE_DOUBLE)
        fits = !out->failed && convert_float(out, field->type);
    else if ((fits = parse_whole(value, field, &whole)))
        replace_text(out, &whole, (size_t)MAX(field->width, 1));
    return fits ? PARTITION_PRESENT : PARTITION_MISFIT;
}
