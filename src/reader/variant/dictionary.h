/* A Variant's metadata: the dictionary of its keys. */
#ifndef CREAK_READER_VARIANT_DICTIONARY_H
#define CREAK_READER_VARIANT_DICTIONARY_H

#include "base/list.h"
#include "base/text.h"
#include "errors/fault.h"

/* Little-endian numbers of 1 to 4 bytes each. */
typedef struct number_list {
    const uint8_t *data;
    size_t width;
} number_list;

static inline size_t number_at(number_list numbers, size_t index) {
    size_t value = 0;
    for (size_t i = numbers.width; i--;)
        value = value << 8 | numbers.data[index * numbers.width + i];
    return value;
}

/* `count` is at most 2^32. */
static inline bool cursor_numbers(cursor *in, size_t count, size_t width, number_list *out) {
    creak_bytes taken;
    *out = (number_list){in->at, width};
    return cursor_take(in, count * width, &taken);
}

/* A zeroed one is empty. Keys are ranked once, so that objects are ordered without comparing long keys again. */
typedef struct key_dictionary {
    size_t count;
    number_list offsets;
    const uint8_t *keys;
    LIST(uint32_t) ranks; /* by id; from 1 up in the order of the keys, and the same for equal keys */
    text checked;         /* the metadata that `ranks` is for, which the next row often repeats */
} key_dictionary;

/* The dictionary points into `metadata`. */
bool dictionary_load(key_dictionary *dictionary, creak_bytes metadata, fault *problem);
void dictionary_clear(key_dictionary *dictionary);
creak_bytes dictionary_key(const key_dictionary *dictionary, size_t id);

/* By unsigned bytes. */
int keys_compare(creak_bytes a, creak_bytes b);

#endif
