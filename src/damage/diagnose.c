#include "damage/diagnose.h"

#include "base/cursor.h"
#include "base/utf8.h"
#include "base/zeros.h"
#include "damage/unframe.h"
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

/* What people store under a Parquet name by mistake. */
typedef struct content {
    const char *what;       /* with its article: "an HTML page" */
    const char *advice;     /* or NULL */
    creak_bytes error_code; /* of an object store's error body, inside the bytes that were looked at; or empty */
    size_t parquet_start;   /* where a Parquet file begins inside it; or 0 */
} content;

#define UNWRAP "unpack it first"
enum { LONGEST_ERROR_CODE = 64 };

typedef struct signature {
    size_t offset, size;
    const char *bytes, *what, *advice;
} signature;

#define AT(offset, bytes) offset, sizeof(bytes) - 1, bytes
static const signature signatures[] = {
    {AT(0, "\x1f\x8b"), "a gzip stream", UNWRAP},
    {AT(0, "\x28\xb5\x2f\xfd"), "a zstd stream", UNWRAP},
    {AT(0, "PK\3\4"), "a zip archive", UNWRAP},
    {AT(0, "PK\5\6"), "an empty zip archive", NULL},
    {AT(4, "1AY&SY"), "a bzip2 stream", UNWRAP},
    {AT(0, "\3757zXZ\0"), "an xz stream", UNWRAP},
    {AT(0, "\x04\x22\x4d\x18"), "an LZ4 stream", UNWRAP},
    {AT(0, "\xff\6\0\0sNaPpY"), "a Snappy stream", UNWRAP},
    {AT(257, "ustar"), "a tar archive", UNWRAP},
    {AT(0, "Obj\1"), "an Avro file", NULL},
    {AT(0, "ARROW1"), "an Arrow IPC file", NULL},
    {AT(0, "FEA1"), "a Feather file", NULL},
    {AT(0, "SQLite format 3\0"), "an SQLite database", NULL},
    {AT(0, "crc\0"), "a Hadoop checksum file", NULL},
    {AT(0, "version https://git-lfs."), "a Git LFS pointer", "fetch the data with `git lfs pull`"},
    {AT(0, "UEFSM"), "a Parquet file as Base64 text", "decode it first"},
    {AT(0, "HTTP/"), "an HTTP response", NULL},
    {AT(0, "\xff\xfe"), "UTF-16 text", NULL},
    {AT(0, "\xfe\xff"), "UTF-16 text", NULL},
};

static bool starts_with(creak_bytes bytes, const char *start) {
    return bytes.size >= strlen(start) && memcmp(bytes.data, start, strlen(start)) == 0;
}

/* What follows the first `word`, which is in lower case and matches in any; NULL `data` if there is none. */
static creak_bytes after_word(creak_bytes bytes, const char *word) {
    size_t size = strlen(word);
    for (size_t start = 0; start + size <= bytes.size; start++) {
        size_t same = 0;
        while (same < size && (bytes.data[start + same] | 0x20) == word[same])
            same++;
        if (same == size)
            return (creak_bytes){bytes.data + start + size, bytes.size - start - size};
    }
    return (creak_bytes){0};
}

static bool has_word(creak_bytes bytes, const char *word) {
    return after_word(bytes, word).data != NULL;
}

/* In any encoding that extends ASCII. */
static bool is_text(creak_bytes bytes) {
    for (size_t i = 0; i < bytes.size; i++)
        if (bytes.data[i] < ' ' && (bytes.data[i] < '\t' || bytes.data[i] > '\r'))
            return false;
    return true;
}

static creak_bytes without_leading_space(creak_bytes head) {
    cursor in = cursor_over(utf8_after_mark(head));
    while (in.at < in.end && *in.at <= ' ')
        in.at++;
    return cursor_rest(&in);
}

static content identify_markup(creak_bytes head) {
    if (has_word(head, "<html") || has_word(head, "<!doctype html") || has_word(head, "<body"))
        return (content){.what = "an HTML page"};
    if (!has_word(head, "<error"))
        return (content){.what = "an XML document"};
    creak_bytes code = after_word(head, "<code>");
    const uint8_t *end = code.size ? memchr(code.data, '<', MIN(code.size, LONGEST_ERROR_CODE)) : NULL;
    code.size = end ? (size_t)(end - code.data) : 0;
    return (content){.what = "an XML error body", .error_code = code};
}

/* Whether the first two records have as many separators, outside quotes, as each other. */
static bool is_separated_by(creak_bytes head, uint8_t separator) {
    size_t counts[2] = {0}, record = 0;
    bool quoted = false;
    for (size_t i = 0; i < head.size && record < COUNT_OF(counts); i++) {
        quoted ^= head.data[i] == '"';
        counts[record] += !quoted && head.data[i] == separator;
        record += !quoted && head.data[i] == '\n';
    }
    return counts[0] > 0 && counts[0] == counts[1];
}

static content identify_text(creak_bytes head) {
    if (starts_with(head, "<"))
        return identify_markup(head);
    /* Each line of a commit is one action, whose statistics and schema may have any word. */
    static const char *const delta_actions[] = {"{\"commitInfo\"", "{\"protocol\"", "{\"metaData\"",
                                                "{\"add\"",        "{\"remove\"",   "{\"txn\""};
    for (size_t i = 0; i < COUNT_OF(delta_actions); i++)
        if (starts_with(head, delta_actions[i]))
            return (content){.what = "a commit from a Delta table's log",
                             .advice = "any intact data file of the table, outside _delta_log, has its schema"};
    if (starts_with(head, "{") || starts_with(head, "[")) {
        bool failure = has_word(head, "\"error") || has_word(head, "\"message\"");
        return (content){.what = failure ? "a JSON error body" : "JSON text"};
    }
    for (const char *separator = ",;\t|"; *separator; separator++)
        if (is_separated_by(head, (uint8_t)*separator))
            return (content){.what = "CSV text"};
    return (content){.what = "plain text"};
}

/* A continuation mark, then the length of a schema message, which is padded to eight bytes. */
static bool is_arrow_stream(creak_bytes head) {
    uint32_t length = head.size >= 8 && load_u32(head.data) == UINT32_MAX ? load_u32(head.data + 4) : 0;
    return length > 0 && length % 8 == 0 && length < 1 << 26;
}

static content identify_content(creak_bytes head) {
    size_t parquet_start = framed_parquet_start(head);
    if (parquet_start)
        return (content){.what = "a Parquet file in the aws-chunked framing of an upload",
                         .advice = "the store kept frames that it should have removed",
                         .parquet_start = parquet_start};
    for (const signature *known = signatures; known < signatures + COUNT_OF(signatures); known++)
        if (known->offset + known->size <= head.size &&
            memcmp(head.data + known->offset, known->bytes, known->size) == 0)
            return (content){.what = known->what, .advice = known->advice};
    if (is_text(head))
        return identify_text(without_leading_space(head));
    /* Only now, since text may start with these letters too. */
    if (starts_with(head, "ORC"))
        return (content){.what = "an ORC file"};
    return (content){.what = is_arrow_stream(head) ? "an Arrow IPC stream" : "unknown binary data"};
}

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

static bool head_is(const sample *ends, const char *bytes, size_t size) {
    return ends->head.size >= size && memcmp(ends->head.data, bytes, size) == 0;
}

/* A file shorter than the magic number counts if it has the start of it. */
static bool starts_as_parquet(const sample *ends) {
    size_t size = MIN(ends->head.size, MAGIC_SIZE);
    return head_is(ends, "PAR1", size) || head_is(ends, "PARE", size);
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
    if (head_is(ends, "\xff\xfeP\0A\0R\0", 8) || head_is(ends, "P\0A\0R\0", 6))
        return "it was decoded as text and written as UTF-16";
    if (head_is(ends, "\xef\xbb\xbfPAR", 6))
        return "it starts with a UTF-8 byte order mark";
    if (!starts_as_parquet(ends))
        return NULL;
    if (is_all_utf8(ends->head) && is_all_utf8(ends->tail)) {
        if (occurrences(ends->head, "\xef\xbf\xbd") + occurrences(ends->tail, "\xef\xbf\xbd") > 0)
            return "a UTF-8 decoder put EF BF BD in place of bytes that were not text";
        if (has_footer && ends->tail.size >= TELLING_SIZE && head_is(ends, "PAR1\x15", 5) &&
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
