#include "damage/identify.h"

#include "base/cursor.h"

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

static creak_bytes without_leading_space(creak_bytes text) {
    cursor in = cursor_over(text);
    if (starts_with(text, "\xef\xbb\xbf"))
        in.at += 3;
    while (in.at < in.end && *in.at <= ' ')
        in.at++;
    return cursor_rest(&in);
}

static content identify_markup(creak_bytes text) {
    if (has_word(text, "<html") || has_word(text, "<!doctype html") || has_word(text, "<body"))
        return (content){.what = "an HTML page"};
    if (!has_word(text, "<error"))
        return (content){.what = "an XML document"};
    creak_bytes code = after_word(text, "<code>");
    const uint8_t *end = code.size ? memchr(code.data, '<', MIN(code.size, LONGEST_ERROR_CODE)) : NULL;
    code.size = end ? (size_t)(end - code.data) : 0;
    return (content){.what = "an XML error body", .error_code = code};
}

/* Whether the first two records have as many separators, outside quotes, as each other. */
static bool is_separated_by(creak_bytes text, uint8_t separator) {
    size_t counts[2] = {0}, record = 0;
    bool quoted = false;
    for (size_t i = 0; i < text.size && record < COUNT_OF(counts); i++) {
        quoted ^= text.data[i] == '"';
        counts[record] += !quoted && text.data[i] == separator;
        record += !quoted && text.data[i] == '\n';
    }
    return counts[0] > 0 && counts[0] == counts[1];
}

static content identify_text(creak_bytes text) {
    if (starts_with(text, "<"))
        return identify_markup(text);
    if (starts_with(text, "{") || starts_with(text, "[")) {
        bool failure = has_word(text, "\"error") || has_word(text, "\"message\"");
        return (content){.what = failure ? "a JSON error body" : "JSON text"};
    }
    for (const char *separator = ",;\t|"; *separator; separator++)
        if (is_separated_by(text, (uint8_t)*separator))
            return (content){.what = "CSV text"};
    return (content){.what = "plain text"};
}

/* A continuation mark, then the length of a schema message, which is padded to eight bytes. */
static bool is_arrow_stream(creak_bytes head) {
    uint32_t length = head.size >= 8 && load_u32(head.data) == UINT32_MAX ? load_u32(head.data + 4) : 0;
    return length > 0 && length % 8 == 0 && length < 1 << 26;
}

size_t parse_frame_line(creak_bytes bytes, int64_t *frame_size) {
    static const char digits[] = "0123456789abcdef";
    enum { MOST_DIGITS = 15 };
    bytes.size = MIN(bytes.size, LONGEST_FRAME_LINE);
    size_t count = 0;
    *frame_size = 0;
    for (const char *digit; count < MIN(bytes.size, MOST_DIGITS) && bytes.data[count] >= '0' &&
                            (digit = strchr(digits, bytes.data[count] | 0x20));
         count++)
        *frame_size = *frame_size * 16 + (digit - digits);
    const uint8_t *end = count ? memmem(bytes.data, bytes.size, "\r\n", 2) : NULL;
    return end && (end == bytes.data + count || bytes.data[count] == ';') ? (size_t)(end - bytes.data) + 2 : 0;
}

size_t framed_parquet_start(creak_bytes head) {
    int64_t size;
    size_t line = parse_frame_line(head, &size);
    return line && size >= 4 && starts_with((creak_bytes){head.data + line, head.size - line}, "PAR") ? line : 0;
}

content identify_content(creak_bytes head) {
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
