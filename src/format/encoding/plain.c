/* PLAIN. */
#include "base/prefetch.h"
#include "format/encoding/schemes.h"

/* Only zeros may follow: anything else means that the count or the width is wrong. */
static bool check_rest(value_decoder *decoder, size_t used, fault *problem) {
    cursor rest = page_cursor(decoder);
    rest.at += used;
    if (note_leftovers(decoder, rest) == ODDITY_LEFTOVER_BYTES)
        return FAIL(problem, VALUES_INVALID, "%zu PLAIN values take %zu bytes, but the page has %zu for them",
                    decoder->page.count, used, decoder->page.bytes.size);
    return true;
}

static bool start_fixed(value_decoder *decoder, fault *problem) {
    const value_page *page = &decoder->page;
    size_t needed = page->physical == PHYSICAL_BOOLEAN ? (page->count + 7) / 8 : page->count * page->width;
    if (needed > page->bytes.size)
        return FAIL(problem, VALUES_INVALID, "%zu PLAIN values need %zu bytes, but the page has only %zu for them",
                    page->count, needed, page->bytes.size);
    return check_rest(decoder, needed, problem);
}

COLD static bool explain_overrun(const value_page *page, size_t index, size_t start, fault *problem) {
    if (start > page->bytes.size)
        return FAIL(problem, VALUES_INVALID, "PLAIN values end after %zu of %zu", index, page->count);
    return FAIL(problem, VALUES_INVALID, "Value %zu has a length of %" PRIu32 ", but only %zu bytes are left", index,
                load_u32(page->bytes.data + start - LENGTH_PREFIX_SIZE), page->bytes.size - start);
}

/* A length may be loaded from the slack, and is then refused whatever it is. */
static bool find_starts(value_decoder *decoder, uint32_t *starts, fault *problem) {
    const value_page *page = &decoder->page;
    const uint8_t *data = page->bytes.data;
    size_t size = page->bytes.size;
    size_t count = page->count;
    size_t at = 0;
    uint32_t longest = 0;
    for (size_t i = 0; i < count; i++) {
        prefetch_after(data + at);
        uint32_t length = load_u32(data + at);
        size_t start = at + LENGTH_PREFIX_SIZE;
        at = start + length;
        if (UNLIKELY(at > size))
            return explain_overrun(page, i, start, problem);
        starts[i] = (uint32_t)start;
        longest = MAX(longest, length);
    }
    starts[count] = (uint32_t)(at + LENGTH_PREFIX_SIZE);
    decoder->longest = longest;
    return check_rest(decoder, at, problem);
}

static bool start_strings(value_decoder *decoder, fault *problem) {
    const value_page *page = &decoder->page;
    if (page->count > page->bytes.size / LENGTH_PREFIX_SIZE)
        return FAIL(problem, VALUES_INVALID,
                    "%zu PLAIN values need at least %zu bytes, but the page has only %zu for them", page->count,
                    page->count * LENGTH_PREFIX_SIZE, page->bytes.size);
    if (!scratch_reserve(decoder, &decoder->starts, (page->count + 1) * sizeof(uint32_t), problem) ||
        !find_starts(decoder, (uint32_t *)decoder->starts->data, problem))
        return false;
    value_block all = plain_strings(decoder, page->count);
    /* The page is checked as one text, in which each length must be ASCII. */
    if (page->is_text && decoder->longest > 0x7f)
        for (size_t i = 0; i < all.count; i++)
            memset(page->bytes.data + all.starts[i] - LENGTH_PREFIX_SIZE, 0, LENGTH_PREFIX_SIZE);
    return check_text(decoder, &all, problem);
}

bool plain_start(value_decoder *decoder, fault *problem) {
    return decoder->page.physical == PHYSICAL_BYTE_ARRAY ? start_strings(decoder, problem)
                                                         : start_fixed(decoder, problem);
}

value_block plain_strings(const value_decoder *decoder, size_t count) {
    return (value_block){.count = count,
                         .data = decoder->page.bytes.data,
                         .starts = (const uint32_t *)decoder->starts->data + decoder->next,
                         .gap = LENGTH_PREFIX_SIZE,
                         .owner = decoder->page.bytes.owner};
}
