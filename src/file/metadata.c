#include "file/metadata.h"

#include "file/encryption.h"
#include "file/locate.h"
#include "io/fetch.h"

#include <stdlib.h>

enum {
    TAIL_SIZE = 65536, /* holds most footers, which saves a remote source a request */
    LAST_VERSION = 2,  /* 1 and 2 mean the same, and early parquet-cpp wrote 0 */
};

static creak_error *no_trailer(const input *in) {
    return ERROR_AT(place_of_file(in->name), BAD_MAGIC, "The file does not end with a footer's length and 'PAR1'");
}

static creak_error *check_trailer(const input *in, creak_bytes tail, const options *limits, int64_t *length) {
    const uint8_t *trailer = tail.data + tail.size - TRAILER_SIZE, *magic = tail.data + tail.size - MAGIC_SIZE;
    place where = place_of_file(in->name);
    if (memcmp(magic, "PAR1", MAGIC_SIZE) != 0 && memcmp(magic, "PARE", MAGIC_SIZE) != 0)
        return no_trailer(in);
    int64_t room = in->size - TRAILER_SIZE - MAGIC_SIZE;
    *length = load_u32(trailer);
    if (*length == 0 || *length > room)
        return ERROR_AT(place_at(where, in->size - TRAILER_SIZE), FOOTER_INVALID,
                        "The footer's length is given as %" PRId64 ", and there is room for %" PRId64 " bytes", *length,
                        room);
    if (*length <= limits->max_footer_bytes)
        return NULL;
    fault problem;
    fault_set_limit(&problem, "The footer's length", *length, limits->max_footer_bytes, CREAK_MAX_FOOTER_BYTES);
    return error_from_fault(where, &problem);
}

static creak_error *read_footer(const input *in, creak_bytes tail, const options *limits, creak_metadata *metadata) {
    int64_t length = 0;
    creak_error *error = check_trailer(in, tail, limits, &length);
    if (error || length == 0)
        return error;
    size_t size = (size_t)length, in_tail = MIN(size, tail.size - TRAILER_SIZE);
    uint8_t *bytes = malloc(size);
    if (!bytes)
        return error_no_memory(in->name);
    metadata->footer = (creak_bytes){bytes, size};
    metadata->footer_start = in->size - TRAILER_SIZE - length;
    metadata->memory += size;
    memcpy(bytes + size - in_tail, tail.data + tail.size - TRAILER_SIZE - in_tail, in_tail);
    if (in_tail == size)
        return NULL;
    return fetch_part(in, PART_FOOTER, place_of_file(in->name), metadata->footer_start, bytes, size - in_tail);
}

static creak_error *check_version(const input *in, const creak_metadata *metadata) {
    if (metadata->stored.version >= 0 && metadata->stored.version <= LAST_VERSION)
        return NULL;
    return ERROR_AT(place_of_file(in->name), VERSION_UNSUPPORTED,
                    "The file has format version %" PRId32 ", and only 1 and 2 are defined", metadata->stored.version);
}

static creak_error *parse_footer(const input *in, const options *limits, creak_metadata *metadata) {
    creak_error *error = locate_chunks(metadata, in->name, limits);
    if (error || (error = check_version(in, metadata)))
        return error;
    error = schema_build(&metadata->stored, limits, in->name, &metadata->schema);
    metadata->memory += metadata->schema.memory;
    metadata->calendar = calendar_marks_read(&metadata->stored);
    footer_note_signature(metadata);
    /* Without columns no byte backs a count of rows, and delivering them could take for ever. */
    if (!error && metadata->schema.leaf_count == 0 && metadata->rows > INT32_MAX)
        return ERROR_AT(place_at(place_of_file(in->name), metadata->footer_start), FOOTER_INVALID,
                        "The footer gives %" PRId64 " rows to a file without columns, where up to %d are accepted",
                        metadata->rows, INT32_MAX);
    return error;
}

static creak_error *read_encrypted_footer(const input *in, creak_bytes tail, const options *limits, creak_keys *keys,
                                          creak_metadata *metadata) {
    creak_error *error = read_footer(in, tail, limits, metadata);
    if (!error)
        error = footer_decrypt(in, keys, metadata);
    if (keys || !creak_error_is(error, CREAK_READ_INVALID))
        return error;
    creak_error_free(error);
    return ERROR_AT(place_of_file(in->name), ENCRYPTED,
                    "The footer is encrypted (the file ends in 'PARE'), and no key was given");
}

static creak_metadata *metadata_new(const input *in) {
    creak_metadata *metadata = malloc(sizeof *metadata);
    if (!metadata)
        return NULL;
    *metadata = (creak_metadata){.references = 1, .file_size = in->size, .memory = sizeof *metadata};
    memcpy(metadata->identity, in->identity, sizeof metadata->identity);
    metadata->query_hash = in->query_hash;
    return metadata;
}

static creak_error *hand_over(creak_metadata *metadata, creak_error *error, creak_metadata **out) {
    if (error)
        creak_metadata_free(metadata);
    *out = error ? NULL : metadata;
    return error;
}

creak_error *metadata_parse(const input *in, creak_bytes footer, int64_t footer_start, const options *limits,
                            creak_metadata **out) {
    creak_metadata *metadata = metadata_new(in);
    if (!metadata) {
        free((void *)footer.data);
        return hand_over(NULL, error_no_memory(in->name), out);
    }
    metadata->footer = footer;
    metadata->footer_start = footer_start;
    metadata->memory += footer.size;
    return hand_over(metadata, parse_footer(in, limits, metadata), out);
}

creak_error *metadata_read(const input *in, const options *limits, creak_keys *keys, creak_metadata **out) {
    *out = NULL;
    if (in->size < MAGIC_SIZE + TRAILER_SIZE)
        return no_trailer(in);
    size_t tail_size = (size_t)MIN(in->size, TAIL_SIZE);
    uint8_t *tail = malloc(tail_size);
    creak_metadata *metadata = tail ? metadata_new(in) : NULL;
    if (!metadata) {
        free(tail);
        return error_no_memory(in->name);
    }
    creak_error *error =
        fetch_part(in, PART_ENVELOPE, place_of_file(in->name), in->size - (int64_t)tail_size, tail, tail_size);
    if (!error && memcmp(tail + tail_size - MAGIC_SIZE, "PARE", MAGIC_SIZE) == 0)
        error = read_encrypted_footer(in, (creak_bytes){tail, tail_size}, limits, keys, metadata);
    else if (!error)
        error = read_footer(in, (creak_bytes){tail, tail_size}, limits, metadata);
    free(tail);
    return hand_over(metadata, error ? error : parse_footer(in, limits, metadata), out);
}

creak_metadata *creak_metadata_copy(const creak_metadata *metadata) {
    creak_metadata *shared = (creak_metadata *)metadata;
    if (shared)
        count_retain(&shared->references);
    return shared;
}

void creak_metadata_free(creak_metadata *metadata) {
    if (!metadata || !count_release(&metadata->references))
        return;
    if (metadata->schema.storage)
        schema_clear(&metadata->schema);
    free(metadata->by_start);
    free(metadata->chunks);
    free(metadata->groups);
    free((void *)metadata->footer.data);
    free((void *)metadata->encryption.stored.data);
    free(metadata);
}

const creak_field *creak_metadata_schema(const creak_metadata *metadata) {
    return metadata ? metadata->schema.root : NULL;
}

int64_t creak_metadata_rows(const creak_metadata *metadata) {
    return metadata ? metadata->rows : 0;
}

int64_t creak_metadata_row_groups(const creak_metadata *metadata) {
    return metadata ? metadata->group_count : 0;
}
