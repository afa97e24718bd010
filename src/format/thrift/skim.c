#include "format/thrift/skim.h"

#include "base/prefetch.h"
#include "format/thrift/wire.h"

#define FIELD(id, type) ((id)*16 + (type))

enum { COLUMN_NUM_VALUES = 5, COLUMN_TOTAL_COMPRESSED_SIZE = 7, COLUMN_DATA_PAGE_OFFSET = 9 };

enum {
    SKIM_DEPTH = WIRE_MAX_DEPTH + 2, /* the interpreter counts from the innermost struct that it knows */
    STRIDE = 64,                     /* bytes that are compared at once */
};

typedef struct walk {
    chunk_outline *outline;
    const uint8_t *found[OUTLINE_NUMBERS]; /* where each number is */
    bool has_long_number;
} walk;

WIRE_INLINE wire_status take_number(cursor *in, walk *state, enum outline_number number) {
    state->found[number] = in->at;
    wire_status status = wire_integer(in, &state->outline->numbers[number]);
    state->has_long_number |= in->at - state->found[number] > 8;
    return status;
}

WIRE_INLINE wire_status walk_meta_data(cursor *in, walk *state) {
    for (int16_t id = 0;;) {
        uint8_t type;
        wire_status status = wire_field(in, &id, &type);
        if (status || type == WIRE_STOP)
            return status;
        enum outline_number number = OUTLINE_NUMBERS;
        switch (FIELD(id, type)) {
        case FIELD(COLUMN_NUM_VALUES, WIRE_I64): number = OUTLINE_NUM_VALUES; break;
        case FIELD(COLUMN_TOTAL_COMPRESSED_SIZE, WIRE_I64): number = OUTLINE_TOTAL_COMPRESSED_SIZE; break;
        case FIELD(COLUMN_DATA_PAGE_OFFSET, WIRE_I64): number = OUTLINE_DATA_PAGE_OFFSET; break;
        case FIELD(COLUMN_DICTIONARY_PAGE_OFFSET, WIRE_I64): number = OUTLINE_DICTIONARY_PAGE_OFFSET; break;
        case FIELD(COLUMN_BLOOM_FILTER_OFFSET, WIRE_I64): number = OUTLINE_BLOOM_FILTER_OFFSET; break;
        case FIELD(COLUMN_BLOOM_FILTER_LENGTH, WIRE_I32): number = OUTLINE_BLOOM_FILTER_LENGTH; break;
        default: break;
        }
        status = number < OUTLINE_NUMBERS ? take_number(in, state, number) : wire_skip(in, type, SKIM_DEPTH);
        if (status)
            return status;
    }
}

WIRE_INLINE wire_status walk_chunk(cursor *in, walk *state) {
    for (int16_t id = 0;;) {
        uint8_t type;
        creak_bytes path = {0};
        wire_status status = wire_field(in, &id, &type);
        if (status || type == WIRE_STOP)
            return status;
        switch (FIELD(id, type)) {
        case FIELD(CHUNK_FILE_PATH, WIRE_BINARY):
            status = wire_binary(in, &path);
            state->outline->is_external = path.size > 0;
            break;
        case FIELD(CHUNK_META_DATA, WIRE_STRUCT): status = walk_meta_data(in, state); break;
        case FIELD(CHUNK_OFFSET_INDEX_OFFSET, WIRE_I64):
            status = take_number(in, state, OUTLINE_OFFSET_INDEX_OFFSET);
            break;
        case FIELD(CHUNK_OFFSET_INDEX_LENGTH, WIRE_I32):
            status = take_number(in, state, OUTLINE_OFFSET_INDEX_LENGTH);
            break;
        case FIELD(CHUNK_COLUMN_INDEX_OFFSET, WIRE_I64):
            status = take_number(in, state, OUTLINE_COLUMN_INDEX_OFFSET);
            break;
        case FIELD(CHUNK_COLUMN_INDEX_LENGTH, WIRE_I32):
            status = take_number(in, state, OUTLINE_COLUMN_INDEX_LENGTH);
            break;
        default: status = wire_skip(in, type, SKIM_DEPTH);
        }
        if (status)
            return status;
    }
}

/* Clears the mask's bits for the contents of the value at `in`, which lies in `shape` and has been walked once. */
static void unmask(chunk_shape *shape, cursor *in, uint8_t type) {
    const uint8_t *start = in->at;
    creak_bytes string = {start, 0};
    uint64_t count = 0;
    if (type == WIRE_STRUCT) {
        for (int16_t id = 0; wire_field(in, &id, &type) == WIRE_OK && type != WIRE_STOP;)
            unmask(shape, in, type);
    } else if (type == WIRE_LIST) {
        for (wire_list(in, &type, &count); count > 0; count--)
            unmask(shape, in, type == WIRE_TRUE ? WIRE_I8 : type);
    } else if (type == WIRE_BINARY) {
        wire_binary(in, &string);
        memset(shape->mask + (string.data - shape->bytes), 0, string.size);
    } else if (wire_skip(in, type, SKIM_DEPTH) == WIRE_OK && type >= WIRE_I16 && type <= WIRE_I64) {
        memset(shape->mask + (start - shape->bytes), 0x80, (size_t)(in->at - start));
    }
}

/* Of a varint of at most eight bytes. */
static uint64_t value_bits_of(const uint8_t *varint) {
    uint64_t bits = 0x7f;
    while (*varint++ & 0x80)
        bits = bits << 8 | 0x7f;
    return bits;
}

static void learn(chunk_skimmer *skimmer, creak_bytes walked, const walk *state) {
    skimmer->latest = skimmer->learned++ % SHAPES;
    chunk_shape *shape = &skimmer->shapes[skimmer->latest];
    *shape = (chunk_shape){.size = walked.size, .is_external = state->outline->is_external};
    for (size_t i = 0; i < OUTLINE_NUMBERS; i++)
        if (state->found[i])
            shape->places[shape->number_count++] = (struct number_place){
                (uint8_t)i, (uint8_t)(state->found[i] - walked.data), value_bits_of(state->found[i])};
    memcpy(shape->bytes, walked.data, walked.size);
    memset(shape->mask, 0xff, walked.size);
    unmask(shape, &(cursor){shape->bytes, shape->bytes + walked.size}, WIRE_STRUCT);
}

/* Two words that the compiler works on at once, on any processor. */
typedef uint64_t word_pair __attribute__((vector_size(16)));

static word_pair load_pair(const uint8_t *bytes) {
    word_pair pair;
    memcpy(&pair, bytes, sizeof pair);
    return pair;
}

/* SHAPE_SIZE bytes may be read. */
static bool has_shape(const chunk_shape *shape, const uint8_t *bytes) {
    for (size_t at = 0; at < shape->size; at += STRIDE) {
        word_pair differences = {0};
#pragma GCC unroll 4
        for (size_t i = at; i < at + STRIDE; i += sizeof differences)
            differences |= (load_pair(bytes + i) ^ load_pair(shape->bytes + i)) & load_pair(shape->mask + i);
        if (differences[0] | differences[1])
            return false;
    }
    return true;
}

/* A varint of at most eight bytes, without a branch. Eight bytes may be read. */
static int64_t short_integer(const uint8_t *bytes, uint64_t value_bits) {
    uint64_t word = load_u64(bytes) & value_bits;
    word -= (word & 0x7f007f007f007f00) >> 1;
    word -= ((word & 0x3fff00003fff0000) >> 2) * 3;
    return zigzag_decode((word & 0x0fffffff) | (word >> 32) << 28);
}

static bool recognize(chunk_skimmer *skimmer, cursor *in, chunk_outline *out) {
    prefetch_after(in->at);
    prefetch_after(in->at + STRIDE);
    size_t known = MIN(skimmer->learned, SHAPES), index = skimmer->latest;
    for (size_t tried = 0; tried < known; tried++, index = index + 1 < known ? index + 1 : 0) {
        const chunk_shape *shape = &skimmer->shapes[index];
        if (!has_shape(shape, in->at))
            continue;
        for (size_t i = 0; i < shape->number_count; i++)
            out->numbers[shape->places[i].number] =
                short_integer(in->at + shape->places[i].offset, shape->places[i].value_bits);
        out->is_external = shape->is_external;
        in->at += shape->size;
        skimmer->latest = index;
        return true;
    }
    return false;
}

bool skim_column_chunk(chunk_skimmer *skimmer, cursor *in, chunk_outline *out, thrift_fault *problem) {
    static const chunk_outline absent;
    *out = absent;
    if (cursor_left(in) >= SHAPE_SIZE + sizeof(uint64_t) && recognize(skimmer, in, out))
        return true;
    cursor local = *in;
    walk state = {.outline = out};
    wire_status status = walk_chunk(&local, &state);
    creak_bytes walked = {in->at, (size_t)(local.at - in->at)};
    in->at = local.at;
    if (status)
        return wire_fail(problem, status, "ColumnChunk", NULL);
    if (walked.size <= SHAPE_SIZE && !state.has_long_number && ++skimmer->misses % MISSES_PER_LESSON == 0)
        learn(skimmer, walked, &state);
    return true;
}
