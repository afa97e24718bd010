#include "file/supplied.h"

#include "io/fetch.h"

#include <stdio.h>

enum { DESCRIPTION_SIZE = 80 };

static creak_error *stale(const input *in, int32_t reason, const char *check, const char *expected, const char *found) {
    creak_error *error = error_at(
        place_of_file(in->name), reason,
        "The supplied footer fails the %s check: it was read from '%s', and this file is '%s'", check, expected, found);
    return error_with_identities(error, expected, found);
}

/* `footer_size` is CREAK_UNKNOWN for a file that does not end as Parquet does. */
static void describe_trailer(int64_t file_size, int64_t footer_size, char out[DESCRIPTION_SIZE]) {
    if (footer_size == CREAK_UNKNOWN)
        snprintf(out, DESCRIPTION_SIZE, "size %" PRId64 ", no footer", file_size);
    else
        snprintf(out, DESCRIPTION_SIZE, "size %" PRId64 ", footer length %" PRId64, file_size, footer_size);
}

static int64_t footer_size_of(const creak_metadata *metadata) {
    return metadata->file_size - TRAILER_SIZE - metadata->footer_start;
}

static creak_error *check_trailer(const creak_metadata *supplied, const input *in) {
    uint8_t trailer[TRAILER_SIZE] = {0};
    if (in->size >= TRAILER_SIZE) {
        creak_error *error =
            fetch_part(in, PART_ENVELOPE, place_of_file(in->name), in->size - TRAILER_SIZE, trailer, sizeof trailer);
        if (error)
            return error;
    }
    bool has_magic = memcmp(trailer + TRAILER_SIZE - MAGIC_SIZE, metadata_magic(supplied), MAGIC_SIZE) == 0;
    int64_t footer_size = has_magic ? (int64_t)load_u32(trailer) : CREAK_UNKNOWN;
    if (in->size == supplied->file_size && footer_size == footer_size_of(supplied))
        return NULL;
    char expected[DESCRIPTION_SIZE], found[DESCRIPTION_SIZE];
    describe_trailer(supplied->file_size, footer_size_of(supplied), expected);
    describe_trailer(in->size, footer_size, found);
    return stale(in, CREAK_REASON_STALE_TRAILER, "trailer", expected, found);
}

/* The footer may have been read under looser limits than those of the scan that now uses it. */
static bool within_limits(const creak_metadata *supplied, const options *limits, fault *problem) {
    if (footer_size_of(supplied) > limits->max_footer_bytes)
        return FAIL_LIMIT(problem, "The supplied footer's length", footer_size_of(supplied), limits->max_footer_bytes,
                          CREAK_MAX_FOOTER_BYTES);
    if (supplied->schema.depth > limits->max_depth)
        return FAIL_LIMIT(problem, "The depth of the supplied footer's schema", supplied->schema.depth,
                          limits->max_depth, CREAK_MAX_DEPTH);
    return true;
}

/* A weak ETag promises the same meaning, and not the same bytes (RFC 9110, 8.8.1). */
bool identity_proves_same(const creak_metadata *supplied, const input *in) {
    return *in->identity && strncmp(in->identity, "W/", 2) != 0 && strcmp(supplied->identity, in->identity) == 0 &&
           supplied->file_size == in->size;
}

creak_error *supplied_footer_check(const creak_metadata *supplied, const input *in, const options *limits) {
    if (identities_differ(supplied->identity, in->identity))
        return stale(in, CREAK_REASON_STALE_IDENTITY, "identity", supplied->identity, in->identity);
    bool queries_differ = supplied->query_hash && in->query_hash && supplied->query_hash != in->query_hash;
    if (queries_differ && !identity_proves_same(supplied, in))
        return stale(in, CREAK_REASON_STALE_IDENTITY, "identity", "a URL with another query",
                     "not shown to be the same by a strong ETag");
    creak_error *error = check_trailer(supplied, in);
    fault problem;
    if (!error && !within_limits(supplied, limits, &problem))
        error = error_from_fault(place_of_file(in->name), &problem);
    return error;
}
