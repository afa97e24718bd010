/* Key files. Any part of one may be a key, so no message quotes it, and no buffer that held it is left unwiped. */
#include "base/hex.h"
#include "base/utf8.h"
#include "format/crypto/keys.h"
#include "io/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { LARGEST_KEY_FILE = 1 << 20 };

static bool is_blank(uint8_t letter) {
    return letter == ' ' || letter == '\t';
}

static creak_bytes trimmed(const uint8_t *start, const uint8_t *end) {
    while (start < end && is_blank(*start))
        start++;
    while (start < end && is_blank(end[-1]))
        end--;
    return (creak_bytes){start, (size_t)(end - start)};
}

/* NULL, or what is wrong. */
static const char *decode_key(creak_bytes hex, aes_key *out) {
    for (size_t i = 0; i < hex.size; i++)
        if (hex_digit(hex.data[i]) < 0)
            return "has characters other than hexadecimal digits after its '='";
    if (hex.size != 32 && hex.size != 48 && hex.size != 64)
        return "has a key that is not of 32, 48 or 64 hexadecimal digits";
    out->size = hex.size / 2;
    hex_decode(hex, out->bytes);
    return NULL;
}

/* The last '=' divides the line, since metadata in Base64 may hold others. */
static const char *parse_line(creak_bytes line, creak_bytes *name, aes_key *key) {
    if (memchr(line.data, '\0', line.size))
        return "has a NUL byte: save the file as UTF-8";
    const uint8_t *equals = bytes_last(line, '=');
    if (!equals || equals == line.data)
        return "is not of the form NAME = HEX";
    *name = trimmed(line.data, equals);
    return decode_key(trimmed(equals + 1, line.data + line.size), key);
}

static creak_error *add_line(creak_keys *keys, creak_bytes line, const char *path, int number) {
    creak_bytes name = {0};
    aes_key key;
    const char *problem = parse_line(line, &name, &key);
    creak_error *error =
        problem ? ERROR_AT(place_of_file(path), KEY_FILE_INVALID, "Line %d of the key file %s", number, problem)
                : creak_keys_add(keys, name, (creak_bytes){key.bytes, key.size});
    wipe(&key, sizeof key);
    if (creak_error_reason(error) != CREAK_REASON_BAD_ARGUMENT || !keys_named(keys, name))
        return error;
    creak_error_free(error);
    return ERROR_AT(place_of_file(path), KEY_FILE_INVALID,
                    "Line %d of the key file gives a second key to an earlier name", number);
}

/* Lines end in LF, CRLF or CR, and a byte order mark may come first. */
static creak_error *add_lines(creak_keys *keys, creak_bytes text, const char *path) {
    const uint8_t *at = utf8_after_mark(text).data, *end = text.data + text.size;
    bool has_keys = false;
    for (int number = 1; at < end; number++) {
        const uint8_t *start = at;
        while (at < end && *at != '\n' && *at != '\r')
            at++;
        creak_bytes line = trimmed(start, at);
        at += end - at >= 2 && memcmp(at, "\r\n", 2) == 0 ? 2 : at < end;
        if (line.size == 0 || line.data[0] == '#')
            continue;
        creak_error *error = add_line(keys, line, path, number);
        if (error)
            return error;
        has_keys = true;
    }
    return has_keys ? NULL : ERROR_AT(place_of_file(path), KEY_FILE_INVALID, "The key file has no key");
}

/* Not through stdio, whose buffer could not be wiped. */
static creak_error *read_key_file(const char *path, uint8_t *room, size_t *size) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t received = descriptor;
    while (descriptor >= 0 && *size <= LARGEST_KEY_FILE) {
        received = read(descriptor, room + *size, LARGEST_KEY_FILE + 1 - *size);
        if (received > 0)
            *size += (size_t)received;
        else if (received == 0 || errno != EINTR)
            break;
    }
    creak_error *error = NULL;
    if (received < 0)
        error = system_error(path, descriptor < 0 ? CREAK_REASON_OPEN_FAILED : CREAK_REASON_READ_FAILED,
                             "read the key file", errno);
    else if (*size > LARGEST_KEY_FILE)
        error = ERROR_AT(place_of_file(path), KEY_FILE_INVALID, "The key file is over the limit of %d bytes",
                         LARGEST_KEY_FILE);
    if (descriptor >= 0)
        close(descriptor);
    return error;
}

creak_error *creak_keys_add_file(creak_keys *keys, const char *path) {
    if (!keys || !path)
        return MISUSE(BAD_ARGUMENT, "The keys or the path of creak_keys_add_file is NULL");
    uint8_t *room = malloc(LARGEST_KEY_FILE + 1);
    if (!room)
        return error_no_memory(path);
    size_t size = 0;
    creak_error *error = read_key_file(path, room, &size);
    if (!error)
        error = add_lines(keys, (creak_bytes){room, size}, path);
    if (!error && !keys_note_file(keys, path))
        error = error_no_memory(path);
    wipe(room, size);
    free(room);
    return error;
}
