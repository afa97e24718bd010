#include "reader/dataset/partitions.h"

#include "base/utf8.h"
#include "reader/filter/spelling.h"

#include <creak/field.h>
#include <stdlib.h>

#define NULL_VALUE "__HIVE_DEFAULT_PARTITION__"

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

/* Takes one byte off `encoded`. A '%' without two hexadecimal digits after it stands for itself. */
static uint8_t decode_byte(creak_bytes *encoded) {
    uint8_t byte = encoded->data[0], escaped;
    bool is_escape =
        byte == '%' && encoded->size >= 3 && spelt_hexadecimal((creak_bytes){encoded->data + 1, 2}, &escaped);
    size_t size = is_escape ? 3 : 1;
    *encoded = (creak_bytes){encoded->data + size, encoded->size - size};
    return is_escape ? escaped : byte;
}

static creak_bytes decode(creak_bytes encoded, text *out) {
    text_add(out, "");
    while (encoded.size)
        text_add_bytes(out, &(uint8_t){decode_byte(&encoded)}, 1);
    return (creak_bytes){(const uint8_t *)out->data, out->failed ? 0 : out->size};
}

static bool names_key(creak_bytes encoded, const partition_key *key) {
    size_t same = 0;
    while (encoded.size && same < key->name_size)
        if (decode_byte(&encoded) != (uint8_t)key->name[same++])
            return false;
    return encoded.size == 0 && same == key->name_size;
}

/* Zeros may lead, as in month=01. */
static bool parse_integer(creak_bytes value, int64_t *out) {
    bool is_negative = value.size && value.data[0] == '-';
    *out = 0;
    for (size_t i = is_negative; i < value.size; i++) {
        int digit = value.data[i] - '0';
        if (digit < 0 || digit > 9 || __builtin_mul_overflow(*out, 10, out) ||
            __builtin_add_overflow(*out, is_negative ? -digit : digit, out))
            return false;
    }
    return value.size > is_negative;
}

static bool parse_date(creak_bytes value, int32_t *days) {
    int128 nanos;
    if (value.size != strlen("2024-01-31") || value.data[4] != '-' || !spelt_instant(value, &nanos))
        return false;
    *days = (int32_t)(nanos / NANOS_A_DAY);
    return true;
}

static bool is_null(const folder *found) {
    return bytes_equal(found->value, bytes_of_text(NULL_VALUE));
}

static partition_key *find_or_add_key(partition_keys *keys, creak_bytes encoded) {
    for (size_t i = 0; i < keys->count; i++)
        if (names_key(encoded, &keys->items[i]))
            return &keys->items[i];
    text name = {0};
    partition_key key = {
        .name_size = decode(encoded, &name).size, .all_integers = true, .all_dates = true, .all_text = true};
    key.name = text_finish(&name);
    if (key.name && LIST_PUSH(keys, key))
        return &keys->items[keys->count - 1];
    free(key.name);
    return NULL;
}

static bool add_value(partition_key *key, creak_bytes encoded) {
    text decoded = {0};
    creak_bytes value = decode(encoded, &decoded);
    key->has_value = true;
    key->all_integers &= parse_integer(value, &(int64_t){0});
    key->has_leading_zero |= value.size > 1 && value.data[0] == '0';
    key->all_dates &= parse_date(value, &(int32_t){0});
    key->all_text &= utf8_valid_prefix(value) == value.size;
    free(decoded.data);
    return !decoded.failed;
}

bool partition_keys_add(partition_keys *keys, const char *path) {
    for (folder found; next_folder(&path, &found);) {
        partition_key *key = find_or_add_key(keys, found.key);
        if (!key || (!is_null(&found) && !add_value(key, found.value)))
            return false;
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
    bool is_integer = key->all_integers && !(key->has_leading_zero && key->keeps_zeros);
    if (key->has_value && (is_integer || key->all_dates))
        return is_integer ? CREAK_TYPE_INT64 : CREAK_TYPE_DATE;
    return key->all_text ? CREAK_TYPE_STRING : CREAK_TYPE_BINARY;
}

partition_presence partition_value(const partition_key *key, const char *path, text *out) {
    folder innermost = {0};
    for (folder found; next_folder(&path, &found);)
        if (names_key(found.key, key))
            innermost = found;
    if (!innermost.key.data || is_null(&innermost))
        return innermost.key.data ? PARTITION_NULL : PARTITION_ABSENT;
    creak_bytes value = decode(innermost.value, out);
    int32_t type = partition_key_type(key), days;
    int64_t integer;
    if (type == CREAK_TYPE_INT64 && parse_integer(value, &integer)) {
        out->size = 0;
        text_add_bytes(out, &integer, sizeof integer);
    } else if (type == CREAK_TYPE_DATE && parse_date(value, &days)) {
        out->size = 0;
        text_add_bytes(out, &days, sizeof days);
    }
    return PARTITION_PRESENT;
}
