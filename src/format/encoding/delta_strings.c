/* DELTA_LENGTH_BYTE_ARRAY and DELTA_BYTE_ARRAY.
 *
 * A few bytes can hold any number of lengths, so they are decoded twice and never kept: once to check them all, and
 * again a step at a time. */
#include "format/encoding/schemes.h"

enum {
    CHECK_STEP = 1024,
    MAX_STEP_BYTES = 256 << 10, /* of strings put together at once, unless a single one is longer */
    STEP_BYTES_PER_VALUE = 32,
};

static bool has_prefixes(const value_decoder *decoder) {
    return decoder->page.encoding == ENCODING_DELTA_BYTE_ARRAY;
}

COLD static bool explain_lengths(const uint32_t *prefixes, const uint32_t *suffixes, size_t first, uint32_t previous,
                                 fault *problem) {
    for (size_t i = 0;; i++) {
        if (prefixes[i] > previous)
            return FAIL(problem, VALUES_INVALID,
                        "Value %zu has a prefix of %" PRId32 " bytes, but the value before it has %" PRIu32, first + i,
                        (int32_t)prefixes[i], previous);
        if (suffixes[i] > INT32_MAX - prefixes[i])
            return FAIL(problem, VALUES_INVALID, "Value %zu has a length of %" PRId32 "; allowed are 0 to %" PRIu32,
                        first + i, (int32_t)suffixes[i], INT32_MAX - prefixes[i]);
        previous = prefixes[i] + suffixes[i];
    }
}

static bool summarize(value_decoder *decoder, length_summary *summary, fault *problem) {
    uint32_t prefixes[CHECK_STEP + BUFFER_SLACK / sizeof(uint32_t)] = {0};
    uint32_t suffixes[CHECK_STEP + BUFFER_SLACK / sizeof(uint32_t)];
    *summary = (length_summary){.shortest = UINT32_MAX};
    for (size_t done = 0; done < decoder->page.count; done += CHECK_STEP) {
        size_t count = MIN(CHECK_STEP, decoder->page.count - done);
        uint32_t previous = summary->last;
        if (has_prefixes(decoder))
            decoder->kernels->sum_deltas32(&decoder->strings.prefixes, (uint8_t *)prefixes, count);
        decoder->kernels->sum_deltas32(&decoder->strings.suffixes, (uint8_t *)suffixes, count);
        if (!decoder->kernels->summarize_lengths(prefixes, suffixes, count, summary))
            return explain_lengths(prefixes, suffixes, done, previous, problem);
    }
    return true;
}

bool delta_strings_start(value_decoder *decoder, fault *problem) {
    const value_page *page = &decoder->page;
    delta_strings *state = &decoder->strings;
    cursor in = page_cursor(decoder);
    length_summary summary;
    if ((has_prefixes(decoder) && !start_delta_stream(decoder, &state->prefixes, &in, "prefix lengths", problem)) ||
        !start_delta_stream(decoder, &state->suffixes, &in, "lengths", problem) ||
        !summarize(decoder, &summary, problem))
        return false;
    if (page->width && page->count && (summary.shortest != page->width || summary.longest != page->width))
        return FAIL(problem, VALUES_INVALID, "A value has a length of %" PRIu32 ", but the column's width is %zu",
                    summary.shortest != page->width ? summary.shortest : summary.longest, page->width);
    creak_bytes bytes;
    if (!cursor_take(&in, summary.suffix_bytes, &bytes))
        return FAIL(problem, VALUES_INVALID,
                    "The lengths of %zu values add up to %" PRIu64 ", but only %zu bytes are left", page->count,
                    summary.suffix_bytes, cursor_left(&in));
    note_leftovers(decoder, in);
    decoder->longest = summary.longest;
    state->first_byte = bytes.data;
    return true;
}

void delta_strings_rewind(value_decoder *decoder) {
    delta_strings *state = &decoder->strings;
    if (has_prefixes(decoder))
        deltas_rewind(&state->prefixes);
    deltas_rewind(&state->suffixes);
    state->next_byte = state->previous = state->first_byte;
}

static size_t step_bytes(const value_decoder *decoder) {
    return MIN(MAX_STEP_BYTES, decoder->page.max_memory / 4);
}

static bool slice(value_decoder *decoder, size_t count, value_block *out, fault *problem) {
    if (!scratch_reserve(decoder, &decoder->starts, (count + 1) * sizeof(uint32_t), problem))
        return false;
    delta_strings *state = &decoder->strings;
    uint32_t *starts = (uint32_t *)decoder->starts->data;
    decoder->kernels->sum_deltas32(&state->suffixes, (uint8_t *)(starts + 1), count);
    uint32_t end = starts[0] = 0;
    for (size_t i = 1; i <= count; i++)
        starts[i] = end += starts[i];
    *out = (value_block){count, state->next_byte, starts, 0, decoder->page.bytes.owner};
    state->next_byte += end;
    return true;
}

/* Takes the lengths of as many of `count` strings as make a step. Returns how many, and gives their size. */
static size_t take_lengths(value_decoder *decoder, uint32_t *prefixes, uint32_t *suffixes, size_t count, size_t *size) {
    delta_strings *state = &decoder->strings;
    delta_strings before = *state;
    decoder->kernels->sum_deltas32(&state->prefixes, (uint8_t *)prefixes, count);
    decoder->kernels->sum_deltas32(&state->suffixes, (uint8_t *)suffixes, count);
    size_t most = step_bytes(decoder);
    *size = count * decoder->longest;
    if (*size <= most)
        return count;
    size_t total = (size_t)prefixes[0] + suffixes[0];
    size_t fit = 1;
    for (; fit < count && total + prefixes[fit] + suffixes[fit] <= most; fit++)
        total += (size_t)prefixes[fit] + suffixes[fit];
    if (fit < count) {
        *state = before;
        decoder->kernels->sum_deltas32(&state->prefixes, (uint8_t *)prefixes, fit);
        decoder->kernels->sum_deltas32(&state->suffixes, (uint8_t *)suffixes, fit);
    }
    *size = total;
    return fit;
}

static bool assemble(value_decoder *decoder, size_t count, value_block *out, fault *problem) {
    size_t stride = count + 1 + BUFFER_SLACK / sizeof(uint32_t);
    if (!scratch_reserve(decoder, &decoder->starts, 3 * stride * sizeof(uint32_t), problem))
        return false;
    delta_strings *state = &decoder->strings;
    uint32_t *prefixes = (uint32_t *)decoder->starts->data;
    uint32_t *suffixes = prefixes + stride;
    uint32_t *starts = suffixes + stride;
    size_t size;
    count = take_lengths(decoder, prefixes, suffixes, count, &size);
    /* The last step's buffer holds the previous string. While it is shared, this step gets another. */
    buffer *last_step = buffer_retain(decoder->scratch);
    bool reserved = scratch_reserve(decoder, &decoder->scratch, size, problem);
    if (reserved) {
        prefixed_strings strings = {prefixes, suffixes, count, decoder->longest, state->next_byte, state->previous};
        starts[0] = 0;
        state->next_byte += decoder->kernels->join_prefixes(&strings, decoder->scratch->data, starts + 1);
        state->previous = decoder->scratch->data + starts[count - 1];
        *out = (value_block){count, decoder->scratch->data, starts, 0, decoder->scratch};
    }
    buffer_release(last_step);
    return reserved;
}

bool delta_strings_decode(value_decoder *decoder, size_t count, value_block *out, fault *problem) {
    size_t most = MAX(1, step_bytes(decoder) / STEP_BYTES_PER_VALUE);
    return (has_prefixes(decoder) ? assemble : slice)(decoder, MIN(count, most), out, problem) &&
           check_text(decoder, out, problem);
}
