#include "file/writer.h"

#include "format/thrift/thrift.h"

enum {
    ANY_COLUMN = 0,
    IN_DICTIONARY = 1 << 0, /* the chunk has a dictionary page */
    IN_LIST = 1 << 1,
    IN_STRUCT_IN_LIST = 1 << 2,
    IN_BYTE_ARRAYS = 1 << 3, /* of fixed length or not */
    IN_UNSIGNED = 1 << 4,
    IN_FLOATS = 1 << 5,
    IN_DECIMALS = 1 << 6,
    IN_TIMES = 1 << 7, /* TIME and TIMESTAMP in an INT64 */
    IN_VARYING_LENGTH = 1 << 8,
    WITHOUT_DICTIONARY_OFFSET = 1 << 9, /* tells early files by Polars, which gives no version, from later ones */
    IN_OPTIONAL_STRUCT = 1 << 10,
    IN_REQUIRED_ELEMENTS = 1 << 11, /* a list above it has elements that cannot be null */
};

enum {
#define WRITER(constant, ...) WRITER_##constant,
#include "file/writer_bugs.def"
};

static const struct {
    const char *name;
    const char *created_by[2]; /* how it starts */
} writers[] = {
#define WRITER(constant, name, ...) {name, {__VA_ARGS__}},
#include "file/writer_bugs.def"
};

static const writer_bug bugs[] = {
#define BUG(name, writer, since, fixed_in, symptoms, columns, what, effect, advice, source) \
    {name, WRITER_##writer, since, fixed_in, symptoms, columns, what, "Effect on other readers: " effect ". " advice},
#include "file/writer_bugs.def"
};

static const struct {
    writer_habit habit;
    int32_t writer;
    const char *since, *until;
} habits[] = {
#define HABIT(habit, writer, since, until) {HABIT_##habit, WRITER_##writer, since, until},
#include "file/writer_bugs.def"
};

enum { VERSION_PARTS = 3, LARGEST_PART = 9999 };

static bool is_digit_next(const cursor *in) {
    return in->at < in->end && *in->at >= '0' && *in->at <= '9';
}

static bool take_text(cursor *in, const char *expected) {
    cursor rest = *in;
    creak_bytes start;
    if (!cursor_take(&rest, strlen(expected), &start) || !bytes_equal(start, bytes_of_text(expected)))
        return false;
    *in = rest;
    return true;
}

/* "MAJOR.MINOR.PATCH" as a number that sorts as versions do. Missing parts are 0. */
static int64_t version_rank(cursor in) {
    int64_t rank = 0;
    for (int i = 0; i < VERSION_PARTS; i++) {
        int part = 0;
        for (; is_digit_next(&in); in.at++)
            part = MIN(part * 10 + (*in.at - '0'), LARGEST_PART);
        rank = rank * (LARGEST_PART + 1) + part;
        take_text(&in, ".");
    }
    return rank;
}

/* The format asks for "APPLICATION version VERSION (build HASH)". DuckDB puts a "v" before the number. */
static int64_t version_in(cursor in) {
    while (in.at < in.end && !take_text(&in, " version "))
        in.at++;
    take_text(&in, "v");
    return is_digit_next(&in) ? version_rank(in) : CREAK_UNKNOWN;
}

static bool is_by(creak_bytes created_by, int32_t writer, const char *since, const char *until) {
    const char *const *names = writers[writer].created_by;
    cursor in = cursor_over(created_by);
    if (!take_text(&in, names[0]) && !(names[1] && take_text(&in, names[1])))
        return false;
    int64_t version = version_in(cursor_over(created_by));
    return version == CREAK_UNKNOWN || (version >= version_rank(cursor_over(bytes_of_text(since))) &&
                                        (!*until || version < version_rank(cursor_over(bytes_of_text(until)))));
}

bool writer_has_habit(creak_bytes created_by, writer_habit habit) {
    for (size_t i = 0; i < COUNT_OF(habits); i++)
        if (habits[i].habit == habit && is_by(created_by, habits[i].writer, habits[i].since, habits[i].until))
            return true;
    return false;
}

static const writer_bug *find_bug(creak_bytes created_by, uint32_t symptoms, uint32_t traits) {
    for (const writer_bug *bug = bugs; bug < bugs + COUNT_OF(bugs); bug++)
        if ((bug->symptoms & symptoms) && !(bug->columns & ~traits) &&
            is_by(created_by, bug->writer, bug->since, bug->fixed_in))
            return bug;
    return NULL;
}

const writer_bug *file_writer_bug(creak_bytes created_by, uint32_t symptoms) {
    return find_bug(created_by, symptoms, ANY_COLUMN);
}

/* Some writers leave dictionary_page_offset unset. */
static bool has_dictionary(const column_meta_data *meta) {
    for (thrift_list encodings = meta->encodings; encodings.count > 0;)
        if (encoding_is_indexed(thrift_next_integer(&encodings)))
            return true;
    return HAS(meta, COLUMN_DICTIONARY_PAGE_OFFSET);
}

static uint32_t traits_of(const chunk *written) {
    const leaf *column = written->leaf;
    const creak_field *field = column->field;
    const annotation *type = &column->node->annotation;
    bool is_float =
        column->physical == PHYSICAL_FLOAT || column->physical == PHYSICAL_DOUBLE || type->kind == LOGICAL_FLOAT16;
    bool is_time =
        column->physical == PHYSICAL_INT64 && (type->kind == LOGICAL_TIME || type->kind == LOGICAL_TIMESTAMP);
    bool is_in_optional_struct = field->defined_level - field->nullable > field->slot_level;
    bool is_in_list = field->repetition_level > 0;
    bool has_required_elements = false;
    for (const creak_field *at = field; is_in_list && at->parent; at = at->parent)
        has_required_elements |= at->parent->type == CREAK_TYPE_LIST && !at->nullable;
    return (has_required_elements ? IN_REQUIRED_ELEMENTS : 0) |
           (has_dictionary(&written->stored.meta_data) ? IN_DICTIONARY : 0) | (is_in_list ? IN_LIST : 0) |
           (is_in_list && field->parent && field->parent->type == CREAK_TYPE_STRUCT ? IN_STRUCT_IN_LIST : 0) |
           (column->physical >= PHYSICAL_BYTE_ARRAY ? IN_BYTE_ARRAYS : 0) |
           (type->kind == LOGICAL_INTEGER && !type->is_signed ? IN_UNSIGNED : 0) | (is_float ? IN_FLOATS : 0) |
           (is_in_optional_struct ? IN_OPTIONAL_STRUCT : 0) | (type->kind == LOGICAL_DECIMAL ? IN_DECIMALS : 0) |
           (is_time ? IN_TIMES : 0) | (column->physical == PHYSICAL_BYTE_ARRAY ? IN_VARYING_LENGTH : 0) |
           (HAS(&written->stored.meta_data, COLUMN_DICTIONARY_PAGE_OFFSET) ? 0 : WITHOUT_DICTIONARY_OFFSET);
}

const writer_bug *chunk_writer_bug(const chunk *written, uint32_t symptoms) {
    return find_bug(written->file->metadata->stored.created_by, symptoms, traits_of(written));
}

const writer_bug *bug_behind_null_count(const chunk *written, claim_scope scope, int64_t claimed, int64_t found) {
    if (scope == CLAIM_ON_CHUNK)
        return chunk_writer_bug(written, claimed > found ? BUG_CHUNK_NULLS_TOO_MANY : BUG_CHUNK_NULLS_TOO_FEW);
    return chunk_writer_bug(written, claimed > found ? BUG_PAGE_NULLS_TOO_MANY : BUG_PAGE_NULLS_TOO_FEW);
}

const writer_bug *bug_behind_v2_nulls(const chunk *written, int32_t claimed) {
    return chunk_writer_bug(written,
                            claimed == -1 ? BUG_V2_NULLS_UNSET : BUG_V2_NUM_NULLS | (claimed ? 0 : BUG_V2_NULLS_ZERO));
}

const writer_bug *bug_behind_bounds(const chunk *written, claim_scope scope, creak_bytes excluded, bool has_nan) {
    uint32_t symptoms = scope == CLAIM_ON_CHUNK ? BUG_CHUNK_BOUNDS : BUG_PAGE_BOUNDS;
    if (scope == CLAIM_ON_CHUNK && has_nan)
        symptoms |= BUG_CHUNK_BOUNDS_BESIDE_NAN;
    if (excluded.size == sizeof(int64_t) && (int64_t)load_u64(excluded.data) == INT64_MIN)
        symptoms |= BUG_BOUNDS_OMIT_NAT;
    return chunk_writer_bug(written, symptoms);
}

creak_error *error_with_writer_bug(creak_error *error, const writer_bug *bug) {
    if (!error || !bug || creak_error_reason(error) == CREAK_REASON_OUT_OF_MEMORY)
        return error;
    error = error_with_more(error, "; a known bug of %s%s%s, which %s", writers[bug->writer].name,
                            *bug->fixed_in ? " before " : "", bug->fixed_in, bug->what);
    return error_with_cause(error, bug->name, bug->advice);
}
