#include "damage/diagnose.h"

#include "base/utf8.h"
#include "base/zeros.h"
#include "damage/identify.h"
#include "file/metadata.h"
#include "io/fetch.h"

#include <stdlib.h>

#define NO_MAGIC "Not a Parquet file (invalid magic number at end): "

enum {
    HEAD_SIZE = 8192,
    TAIL_SIZE = 65536,
    LEAST_FILE_SIZE = MAGIC_SIZE + TRAILER_SIZE,
    LONG_ZERO_RUN = 16,   /* more than the high bytes of a number */
    TELLING_SIZE = 256,   /* a file this long has numbers in its footer that are not valid UTF-8 */
    TELLING_NEWLINES = 4, /* each is preceded by a CR with a chance of 1 in 256 */
};

/* The two ends of a file, which overlap in a small one. */
typedef struct sample {
    const input *in;
    place where;
    creak_bytes head, tail;
    int64_t tail_start;
    uint8_t bytes[];
} sample;

/* The result is freed with free(). */
static sample *sample_take(const input *in, creak_error **error) {
    size_t head_size = (size_t)MIN(in->size, HEAD_SIZE), tail_size = (size_t)MIN(in->size, TAIL_SIZE);
    sample *ends = malloc(sizeof *ends + tail_size + head_size);
    if (!ends) {
        *error = error_no_memory(in->name);
        return NULL;
    }
    *ends = (sample){
        in, place_of_file(in->name), {ends->bytes, head_size}, {ends->bytes, tail_size}, in->size - (int64_t)tail_size};
    *error = fetch_part(in, PART_ENVELOPE, ends->where, ends->tail_start, ends->bytes, tail_size);
    if (!*error && ends->tail_start > 0) {
        ends->head.data += tail_size;
        *error = fetch_part(in, PART_ENVELOPE, ends->where, 0, ends->bytes + tail_size, head_size);
    }
    if (!*error)
        return ends;
    free(ends);
    return NULL;
}

static bool starts_with(const sample *ends, const char *bytes, size_t size) {
    return ends->head.size >= size && memcmp(ends->head.data, bytes, size) == 0;
}

/* A file shorter than the magic number counts if it has the start of it. */
static bool starts_as_parquet(const sample *ends) {
    size_t size = MIN(ends->head.size, MAGIC_SIZE);
    return starts_with(ends, "PAR1", size) || starts_with(ends, "PARE", size);
}

static size_t occurrences(creak_bytes bytes, const char *wanted) {
    size_t count = 0, size = strlen(wanted);
    for (size_t i = 0; i + size <= bytes.size; i++)
        count += memcmp(bytes.data + i, wanted, size) == 0;
    return count;
}

/* Allows for a character that is cut at either end. */
static bool is_all_utf8(creak_bytes bytes) {
    cursor in = cursor_over(bytes);
    for (int skipped = 0; skipped < 3 && in.at < in.end && (*in.at & 0xc0) == 0x80; skipped++)
        in.at++;
    return cursor_left(&in) - utf8_valid_prefix(cursor_rest(&in)) <= 3;
}

/* A long run of zeros in the footer, where the trailer puts it, or one that covers its length. Empty if there is none.
 */
static zero_run zeros_in_footer(const sample *ends) {
    size_t end = ends->tail.size - MAGIC_SIZE, length = load_u32(ends->tail.data + ends->tail.size - TRAILER_SIZE);
    size_t start = end - MIN(end, length + sizeof(uint32_t));
    while (start > 0 && length == 0 && ends->tail.data[start - 1] == 0)
        start--;
    zero_run zeros = longest_zero_run((creak_bytes){ends->tail.data + start, end - start});
    zeros.start += start;
    return zeros.size >= 2 * LONG_ZERO_RUN && (int64_t)length <= ends->in->size - LEAST_FILE_SIZE ? zeros
                                                                                                  : (zero_run){0};
}

/* The mark that a pass through a text codec left on a Parquet file, or NULL. */
static const char *mangling(const sample *ends, bool has_footer) {
    if (starts_with(ends, "\xff\xfeP\0A\0R\0", 8) || starts_with(ends, "P\0A\0R\0", 6))
        return "it was decoded as text and written as UTF-16";
    if (starts_with(ends, "\xef\xbb\xbfPAR", 6))
        return "it starts with a UTF-8 byte order mark";
    if (!starts_as_parquet(ends))
        return NULL;
    if (is_all_utf8(ends->head) && is_all_utf8(ends->tail)) {
        if (occurrences(ends->head, "\xef\xbf\xbd") + occurrences(ends->tail, "\xef\xbf\xbd") > 0)
            return "a UTF-8 decoder put EF BF BD in place of bytes that were not text";
        if (has_footer && ends->tail.size >= TELLING_SIZE && starts_with(ends, "PAR1\x15", 5) &&
            zeros_in_footer(ends).size == 0)
            return "bytes that were not UTF-8 were dropped or re-encoded";
    }
    size_t newlines = occurrences(ends->tail, "\n");
    if (has_footer && newlines >= TELLING_NEWLINES && newlines == occurrences(ends->tail, "\r\n"))
        return "each LF became CR LF";
    return NULL;
}

static creak_error *mangled(const sample *ends, const char *how) {
    return ERROR_AT(ends->where, FILE_MANGLED,
                    "The file, of %" PRId64 " bytes, is Parquet that was mangled by being handled as text: %s",
                    ends->in->size, how);
}

/* Whether the tail has a struct's stop byte before `index`, and at it a length that leads back to a footer's start. */
static creak_error *find_footer_before(const sample *ends, size_t index, bool *found) {
    uint32_t length = load_u32(ends->tail.data + index);
    int64_t start = ends->tail_start + (int64_t)index - length;
    uint8_t first[FOOTER_START_SIZE];
    *found = false;
    if (length < sizeof first || start < MAGIC_SIZE || ends->tail.data[index - 1] != 0)
        return NULL;
    creak_error *error = fetch_part(ends->in, PART_UNIDENTIFIED, ends->where, start, first, sizeof first);
    *found = !error && is_footer_start(first);
    return error;
}

/* NULL unless the footer is whole, and only the last four bytes are wrong. */
static creak_error *damaged_magic(const sample *ends) {
    bool found;
    creak_error *error = find_footer_before(ends, ends->tail.size - TRAILER_SIZE, &found);
    if (!found)
        return error;
    const uint8_t *last = ends->tail.data + ends->tail.size - MAGIC_SIZE;
    return ERROR_AT(place_at(ends->where, ends->in->size - MAGIC_SIZE), BAD_MAGIC,
                    "Invalid magic number at end: the file, of %" PRId64
                    " bytes, has a footer, but ends in %02x %02x %02x %02x and not in 'PAR1' (50 41 52 31)",
                    ends->in->size, last[0], last[1], last[2], last[3]);
}

/* NULL unless the last magic number in the tail closes a footer. */
static creak_error *appended_bytes(const sample *ends) {
    size_t end = ends->tail.size;
    while (end >= LEAST_FILE_SIZE && memcmp(ends->tail.data + end - MAGIC_SIZE, "PAR1", MAGIC_SIZE) != 0)
        end--;
    bool found = false;
    creak_error *error = end >= LEAST_FILE_SIZE ? find_footer_before(ends, end - TRAILER_SIZE, &found) : NULL;
    if (!found)
        return error;
    creak_bytes extra = {ends->tail.data + end, ends->tail.size - end};
    int64_t offset = ends->tail_start + (int64_t)end;
    return ERROR_AT(place_at(ends->where, offset), BAD_MAGIC,
                    "Invalid magic number at end: a footer and 'PAR1' end at offset %" PRId64
                    ", but the file has %" PRId64 " bytes; %s",
                    offset, ends->in->size,
                    longest_zero_run(extra).size == extra.size
                        ? "it was padded with zeros"
                        : "something was appended to it, or it is truncated and that footer is not its own");
}

static size_t trailing_zeros(const sample *ends) {
    size_t count = 0;
    while (count < ends->tail.size && ends->tail.data[ends->tail.size - 1 - count] == 0)
        count++;
    return count;
}

static creak_error *unfinished_parquet(const sample *ends) {
    int64_t size = ends->in->size;
    if (size < LEAST_FILE_SIZE)
        return ERROR_AT(ends->where, FILE_TRUNCATED,
                        "The file is truncated: it starts as Parquet, but has only %" PRId64
                        " of the %d bytes that two magic numbers and a footer's length take",
                        size, LEAST_FILE_SIZE);
    creak_error *error = damaged_magic(ends);
    if (!error)
        error = appended_bytes(ends);
    if (error)
        return error;
    size_t zeros = trailing_zeros(ends);
    if (zeros >= LONG_ZERO_RUN)
        return ERROR_AT(ends->where, FILE_TRUNCATED,
                        "The file is truncated, or its end was never written: it starts as Parquet, but %sthe last %zu "
                        "of its %" PRId64 " bytes are zeros, with no footer or magic number",
                        zeros == ends->tail.size ? "at least " : "", zeros, size);
    return ERROR_AT(ends->where, FILE_TRUNCATED,
                    "The file is truncated, or is still being written: it starts as Parquet, but its %" PRId64
                    " bytes end with no footer or magic number",
                    size);
}

static creak_error *something_else(const sample *ends) {
    int64_t size = ends->in->size;
    if (trailing_zeros(ends) == ends->tail.size && longest_zero_run(ends->head).size == ends->head.size)
        return ERROR_AT(ends->where, NOT_PARQUET, NO_MAGIC "its %" PRId64 " bytes %s zeros", size,
                        ends->tail_start > 0 ? "start and end with" : "are all");
    content held = identify_content(ends->head);
    place where = held.parquet_start ? place_at(ends->where, (int64_t)held.parquet_start) : ends->where;
    creak_error *error = ERROR_AT(where, NOT_PARQUET, NO_MAGIC "it holds %s of %" PRId64 " byte%s", held.what, size,
                                  size == 1 ? "" : "s");
    if (held.error_code.size > 0)
        error = error_with_more(error, ", with the code %.*s", (int)held.error_code.size, held.error_code.data);
    return held.advice ? error_with_more(error, "; %s", held.advice) : error;
}

static creak_error *with_circumstances(const sample *ends, creak_error *error) {
    error = error_with_more(error, "; the file has %" PRId64 " bytes", ends->in->size);
    if (!starts_as_parquet(ends))
        error = error_with_more(error, ", and does not start with 'PAR1'");
    zero_run zeros = zeros_in_footer(ends);
    if (zeros.size > 0)
        error = error_with_more(error, ", and the %zu from offset %" PRId64 " are zeros", zeros.size,
                                ends->tail_start + (int64_t)zeros.start);
    return error;
}

static creak_error *explain(const sample *ends, const creak_error *plain) {
    bool has_trailer = creak_error_reason(plain) == CREAK_REASON_FOOTER_INVALID;
    const char *how = mangling(ends, has_trailer);
    if (how)
        return mangled(ends, how);
    if (has_trailer)
        return with_circumstances(ends, creak_error_copy(plain));
    return starts_as_parquet(ends) ? unfinished_parquet(ends) : something_else(ends);
}

creak_error *diagnose(const input *in, creak_error *plain) {
    if (creak_error_reason(plain) != CREAK_REASON_BAD_MAGIC && creak_error_reason(plain) != CREAK_REASON_FOOTER_INVALID)
        return plain;
    creak_error *error = NULL;
    sample *ends = in->size ? sample_take(in, &error) : NULL;
    if (ends)
        error = explain(ends, plain);
    else if (!error)
        error = ERROR_AT(place_of_file(in->name), FILE_EMPTY, "Not a Parquet file: it is empty (0 bytes)");
    creak_error_free(plain);
    free(ends);
    return error;
}
