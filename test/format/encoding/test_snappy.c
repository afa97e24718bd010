/* Each table's Snappy decoder on blocks made of every kind of tag, and beside snappy-c on damaged ones. Inputs and
 * outputs have no slack, so a sanitizer sees any step outside them. SNAPPY_ROUNDS makes the run longer. */
#include "support/encoders.h"

#include "format/codec/job.h"

#include <stdlib.h>

typedef struct block {
    text tags, plain;
} block;

static void add_literal(block *to, size_t length) {
    size_t least = length <= 60 ? 0 : length <= 256 ? 1 : 2;
    size_t length_bytes = sample_under(20) ? least : least + sample_under(5 - least);
    put_fixed(&to->tags, (length_bytes ? 59 + length_bytes : length - 1) << 2, 1);
    put_fixed(&to->tags, length - 1, length_bytes);
    for (size_t i = 0; i < length; i++) {
        uint64_t byte = sample_bits(8);
        put_fixed(&to->tags, byte, 1);
        put_fixed(&to->plain, byte, 1);
    }
}

static void add_copy(block *to, size_t length, size_t offset) {
    offset = MIN(offset, to->plain.size);
    if (length >= 4 && length < 12 && offset < 2048 && sample_under(20)) {
        put_fixed(&to->tags, 1 | (length - 4) << 2 | offset >> 8 << 5 | offset << 8, 2);
    } else {
        bool is_wide = offset > UINT16_MAX || !sample_under(50);
        put_fixed(&to->tags, (is_wide ? 3 : 2) | (length - 1) << 2 | offset << 8, is_wide ? 5 : 3);
    }
    for (size_t i = 0; i < length; i++)
        put_fixed(&to->plain, (uint8_t)to->plain.data[to->plain.size - offset], 1);
}

static void add_words(block *to) {
    size_t new_bytes = 1 + sample_under(5);
    for (size_t count = sample_under(40); count; count--) {
        new_bytes = sample_under(8) ? new_bytes : 1 + sample_under(5);
        add_literal(to, new_bytes);
        add_copy(to, 8 - new_bytes, 8);
    }
}

static text sample_block(text *plain) {
    static const size_t lengths[] = {8, 31, 34, 64}, offsets[] = {9, 40, 300, 70000};
    size_t longest = lengths[sample_under(4)], farthest = offsets[sample_under(4)];
    size_t size = sample_under(sample_under(100) ? (size_t)64 << sample_under(8) : 100000);
    block made = {0};
    while (made.plain.size < size) {
        size_t choice = sample_under(200);
        if (choice == 0)
            add_literal(&made, 1 + sample_under(1500));
        else if (choice < 80 || made.plain.size == 0)
            add_literal(&made, 1 + sample_under(longest));
        else if (choice < 84)
            add_words(&made);
        else
            add_copy(&made, 1 + sample_under(longest), 1 + sample_under(farthest));
    }
    text whole = {0};
    put_varint(&whole, made.plain.size);
    text_add_bytes(&whole, made.tags.data, made.tags.size);
    free(made.tags.data);
    *plain = made.plain;
    return whole;
}

/* The bytes, to be freed, or NULL if the block is refused. */
static uint8_t *expanded(const kernels *table, const text *compressed, size_t size) {
    uint8_t *in = malloc(compressed->size), *out = malloc(MAX(size, 1));
    memcpy(in, compressed->data, compressed->size);
    bool is_sound = table->expand_snappy((creak_bytes){in, compressed->size}, out, size);
    free(in);
    if (is_sound)
        return out;
    free(out);
    return NULL;
}

static long rounds(void) {
    const char *asked = getenv("SNAPPY_ROUNDS");
    return asked ? strtol(asked, NULL, 10) : 600;
}

static void expands_every_kind_of_tag(void **state) {
    (void)state;
    for (long round = rounds(); round > 0; round--) {
        text plain, compressed = sample_block(&plain);
        uint8_t *out = expanded(tested, &compressed, plain.size);
        assert_true(out && (!plain.data || memcmp(out, plain.data, plain.size) == 0));
        free(out);
        free(plain.data);
        free(compressed.data);
    }
}

static void damage(text *compressed) {
    size_t at = sample_under(compressed->size), choice = sample_under(8);
    if (choice == 0)
        compressed->size = at + 1;
    else if (choice == 1)
        put_fixed(compressed, sample_bits(64), 1 + sample_under(8));
    else if (choice == 2)
        compressed->data[at] = 0;
    else
        ((uint8_t *)compressed->data)[choice == 3 ? at % 2 : at] ^= 1 << sample_under(8);
}

static void judges_damage_as_the_library_does(void **state) {
    (void)state;
    long refused = 0, accepted = 0;
    for (long round = rounds(); round > 0; round--) {
        text plain, compressed = sample_block(&plain);
        for (int turn = 0; turn < 4; turn++) {
            damage(&compressed);
            size_t size;
            if (!stated_size_snappy((creak_bytes){(uint8_t *)compressed.data, compressed.size}, &size) ||
                size > 1 << 20)
                break;
            uint8_t *ours = expanded(tested, &compressed, size),
                    *theirs = expanded(&portable_kernels, &compressed, size);
            assert_int_equal(ours != NULL, theirs != NULL);
            assert_true(!ours || !theirs || memcmp(ours, theirs, size) == 0);
            *(ours ? &accepted : &refused) += 1;
            free(ours);
            free(theirs);
        }
        free(plain.data);
        free(compressed.data);
    }
    assert_true(refused > rounds() / 4 && accepted > rounds() / 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expands_every_kind_of_tag),
        cmocka_unit_test(judges_damage_as_the_library_does),
    };
    return run_with_each_table(tests, COUNT_OF(tests));
}
