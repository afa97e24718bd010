#include "format/encoding/schemes.h"

#include "base/utf8.h"

#include <creak/scan.h>

static size_t capacity_of(const buffer *held) {
    return held ? held->capacity : 0;
}

bool scratch_reserve(value_decoder *decoder, buffer **slot, size_t size, fault *problem) {
    size_t other = capacity_of(slot == &decoder->starts ? decoder->scratch : decoder->starts);
    if (other + size > decoder->page.max_memory) {
        decoder->memory = other + size;
        return FAIL_LIMIT(problem, "The memory for decoding the page", (int64_t)decoder->memory,
                          (int64_t)decoder->page.max_memory, CREAK_MAX_MEMORY_BYTES);
    }
    if (!buffer_reserve(decoder->pool, slot, 0, size))
        return FAIL_NO_MEMORY(problem);
    decoder->memory = other + capacity_of(*slot);
    return true;
}

unsigned note_leftovers(value_decoder *decoder, cursor rest) {
    unsigned oddity = 0;
    for (uint8_t byte; oddity != ODDITY_LEFTOVER_BYTES && cursor_u8(&rest, &byte);)
        oddity = byte ? ODDITY_LEFTOVER_BYTES : ODDITY_ZERO_PADDING;
    decoder->oddities |= oddity;
    return oddity;
}

bool start_delta_stream(value_decoder *decoder, delta_reader *reader, cursor *in, const char *name, fault *problem) {
    delta_stream stream = {name, decoder->page.count, decoder->page.physical == PHYSICAL_INT64 ? 64 : 32};
    bool wide = false;
    if (!deltas_start(reader, in, stream, &wide, problem))
        return false;
    decoder->oddities |= wide ? ODDITY_WIDE_DELTAS : 0;
    return true;
}

/* In text that is valid as a whole, a character is split only where a string starts with a continuation byte. */
static bool splits_a_character(const value_block *strings) {
    uint32_t end = strings->starts[strings->count];
    bool split = false;
    for (size_t i = 1; i < strings->count && strings->starts[i] < end; i++)
        split |= (strings->data[strings->starts[i]] & 0xc0) == 0x80;
    return split;
}

bool check_text(const value_decoder *decoder, const value_block *strings, fault *problem) {
    if (!decoder->page.is_text || !strings->count)
        return true;
    creak_bytes all = {strings->data + strings->starts[0],
                       strings->starts[strings->count] - strings->gap - strings->starts[0]};
    text_kind kind = decoder->kernels->classify_text(all);
    if (kind == TEXT_ASCII || (kind == TEXT_UTF8 && (strings->gap || !splits_a_character(strings))))
        return true;
    for (size_t i = 0;; i++) {
        creak_bytes string = block_string(strings, i);
        size_t valid = utf8_valid_prefix(string);
        if (valid < string.size)
            return FAIL(problem, UTF8_INVALID, "Value %zu is not UTF-8: byte %zu of its %zu is 0x%02x",
                        decoder->next + i, valid, string.size, string.data[valid]);
    }
}
