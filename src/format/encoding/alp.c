/* ALP, as AlpEncoding.md lays it out. */
#include "format/encoding/schemes.h"

enum { HEADER_SIZE = 7, OFFSET_SIZE = 4, POSITION_SIZE = 2, MIN_LOG_SIZE = 3, MAX_LOG_SIZE = 15 };
enum { AT_MODE, AT_INTEGER_ENCODING, AT_LOG_SIZE, AT_COUNT };

/* Every reader must use these literals, and multiply twice. */
static const float float_powers[] = {1e0F, 1e1F, 1e2F, 1e3F, 1e4F, 1e5F, 1e6F, 1e7F, 1e8F, 1e9F, 1e10F};
static const float float_inverses[] = {1e0F, 1e-1F, 1e-2F, 1e-3F, 1e-4F, 1e-5F, 1e-6F, 1e-7F, 1e-8F, 1e-9F, 1e-10F};
static const double double_powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                       1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};
static const double double_inverses[] = {1e0,   1e-1,  1e-2,  1e-3,  1e-4,  1e-5,  1e-6,  1e-7,  1e-8, 1e-9,
                                         1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15, 1e-16, 1e-17, 1e-18};

typedef struct alp_vector {
    unsigned exponent, factor;
    uint64_t frame;
    packed deltas;
    creak_bytes positions, exceptions;
} alp_vector;

static size_t vector_size(const value_page *page) {
    return (size_t)1 << page->bytes.data[AT_LOG_SIZE];
}

static size_t vector_offset(const value_page *page, size_t index) {
    return load_u32(page->bytes.data + HEADER_SIZE + index * OFFSET_SIZE);
}

/* False when the bytes run out. */
static bool read_vector(const value_page *page, size_t index, cursor *in, alp_vector *out) {
    creak_bytes header;
    creak_bytes deltas;
    if (!cursor_take(in, 5 + page->width, &header))
        return false;
    size_t exceptions = load_u16(header.data + 2);
    size_t count = MIN(vector_size(page), page->count - index * vector_size(page));
    *out = (alp_vector){.exponent = header.data[0],
                        .factor = header.data[1],
                        .deltas = {in->at, 0, count, header.data[4 + page->width]}};
    memcpy(&out->frame, header.data + 4, page->width);
    return cursor_take(in, (count * out->deltas.width + 7) / 8, &deltas) &&
           cursor_take(in, exceptions * POSITION_SIZE, &out->positions) &&
           cursor_take(in, exceptions * page->width, &out->exceptions);
}

static bool check_vector(const value_page *page, size_t index, const alp_vector *vector, fault *problem) {
    size_t max_exponent = (page->physical == PHYSICAL_FLOAT ? COUNT_OF(float_powers) : COUNT_OF(double_powers)) - 1;
    if (vector->exponent > max_exponent || vector->factor > vector->exponent)
        return FAIL(problem, VALUES_INVALID,
                    "ALP vector %zu has exponent %u and factor %u; allowed is factor <= exponent <= %zu", index,
                    vector->exponent, vector->factor, max_exponent);
    if (vector->deltas.width > page->width * 8)
        return FAIL(problem, VALUES_INVALID, "ALP vector %zu has a bit width of %u; the type has %zu bits", index,
                    vector->deltas.width, page->width * 8);
    for (size_t at = 0; at < vector->positions.size; at += POSITION_SIZE)
        if (load_u16(vector->positions.data + at) >= vector->deltas.count)
            return FAIL(problem, VALUES_INVALID, "ALP vector %zu has an exception at position %u, but only %zu values",
                        index, load_u16(vector->positions.data + at), vector->deltas.count);
    return true;
}

static bool check_header(const value_page *page, cursor *in, fault *problem) {
    creak_bytes header;
    if (!cursor_take(in, HEADER_SIZE, &header))
        return FAIL(problem, VALUES_INVALID, "The ALP header needs %d bytes, but the page has only %zu for it",
                    HEADER_SIZE, page->bytes.size);
    if (header.data[AT_MODE] || header.data[AT_INTEGER_ENCODING])
        return FAIL(problem, ENCODING_UNSUPPORTED,
                    "ALP compression mode %u with integer encoding %u is not supported; only 0 with 0 is",
                    header.data[AT_MODE], header.data[AT_INTEGER_ENCODING]);
    if (header.data[AT_LOG_SIZE] < MIN_LOG_SIZE || header.data[AT_LOG_SIZE] > MAX_LOG_SIZE)
        return FAIL(problem, VALUES_INVALID, "ALP vectors have a size of 2^%u; allowed are 2^%d to 2^%d",
                    header.data[AT_LOG_SIZE], MIN_LOG_SIZE, MAX_LOG_SIZE);
    if (load_u32(header.data + AT_COUNT) != page->count)
        return FAIL(problem, VALUES_INVALID, "ALP values number %" PRId32 ", but the page has %zu values",
                    (int32_t)load_u32(header.data + AT_COUNT), page->count);
    return true;
}

bool alp_start(value_decoder *decoder, fault *problem) {
    const value_page *page = &decoder->page;
    cursor in = page_cursor(decoder);
    if (!check_header(page, &in, problem))
        return false;
    size_t vectors = (page->count + vector_size(page) - 1) / vector_size(page);
    creak_bytes offsets;
    if (!cursor_take(&in, vectors * OFFSET_SIZE, &offsets))
        return FAIL(problem, VALUES_INVALID, "The offsets of %zu ALP vectors need %zu bytes, but only %zu are left",
                    vectors, vectors * OFFSET_SIZE, cursor_left(&in));
    for (size_t i = 0; i < vectors; i++) {
        size_t offset = (size_t)(in.at - offsets.data);
        if (vector_offset(page, i) != offset)
            return FAIL(problem, VALUES_INVALID, "ALP vector %zu has offset %zu, but what is before it ends at %zu", i,
                        vector_offset(page, i), offset);
        alp_vector vector;
        if (!read_vector(page, i, &in, &vector))
            return FAIL(problem, VALUES_INVALID, "ALP vector %zu of %zu does not fit in the %zu bytes that are left", i,
                        vectors, page->bytes.size - HEADER_SIZE - offset);
        if (!check_vector(page, i, &vector, problem))
            return false;
    }
    note_leftovers(decoder, in);
    return scratch_reserve(decoder, &decoder->scratch, MIN(vector_size(page), page->count) * page->width, problem);
}

static void scale_floats(alp_vector vector, float *out) {
    float power = float_powers[vector.factor];
    float inverse = float_inverses[vector.exponent];
    for (size_t i = 0; i < vector.deltas.count; i++)
        out[i] = (float)(int32_t)(packed_narrow(vector.deltas, i) + vector.frame) * power * inverse;
}

static void scale_doubles(alp_vector vector, double *out) {
    double power = double_powers[vector.factor];
    double inverse = double_inverses[vector.exponent];
    for (size_t i = 0; i < vector.deltas.count; i++)
        out[i] = (double)(int64_t)(packed_at(vector.deltas, i) + vector.frame) * power * inverse;
}

static void decode_vector(const value_decoder *decoder, size_t index, uint8_t *out) {
    const value_page *page = &decoder->page;
    cursor in = page_cursor(decoder);
    in.at += HEADER_SIZE + vector_offset(page, index);
    alp_vector vector = {0};
    read_vector(page, index, &in, &vector);
    if (page->physical == PHYSICAL_FLOAT)
        scale_floats(vector, (float *)out);
    else
        scale_doubles(vector, (double *)out);
    for (size_t i = 0; i < vector.positions.size / POSITION_SIZE; i++)
        memcpy(out + load_u16(vector.positions.data + i * POSITION_SIZE) * page->width,
               vector.exceptions.data + i * page->width, page->width);
}

/* Exceptions come in any order, so a vector is decoded whole and handed out from the scratch buffer. */
void alp_decode(value_decoder *decoder, uint8_t *out, size_t count) {
    size_t size = vector_size(&decoder->page);
    size_t width = decoder->page.width;
    for (size_t done = 0, step; done < count; done += step) {
        size_t first = (decoder->next + done) % size;
        if (!first)
            decode_vector(decoder, (decoder->next + done) / size, decoder->scratch->data);
        step = MIN(size - first, count - done);
        memcpy(out + done * width, decoder->scratch->data + first * width, step * width);
    }
}
