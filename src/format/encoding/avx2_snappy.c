/* Snappy, in two steps for each block of input.
 *
 * A plain decoder cannot look at a tag before it has worked out the size of the one before. Here vector code first
 * decodes every byte as if it were a tag, into tables. The loop that copies then finds each real tag's length and
 * offset with a load, and crosses two tags with one more. Unusual tags, and those near the end of the input or the
 * output, are taken one at a time with all checks. Nothing is read or written outside the two spans, so they need no
 * slack. */
#include "format/encoding/avx2.h"

#ifdef __x86_64__
enum { LITERAL, COPY_1, COPY_2, COPY_4 }; /* a tag's low two bits */

enum {
    BLOCK = 1024,
    MOVE = 32,           /* a usual tag copies this many bytes, whatever its length */
    LONGEST_USUAL = 31,  /* so that a literal and its tag take at most MOVE bytes */
    LONGEST_IN_TAG = 60, /* a longer literal has its length after the tag */
    LONGEST_COPY = 64,
    TABLE_EXTRA = MOVE,                /* the second tag of a pair may lie past the block */
    INPUT_MARGIN = TABLE_EXTRA + MOVE, /* and a literal there is read a whole MOVE long */
    WORD = 8,
};

typedef struct decoder {
    const uint8_t *in, *in_end;
    uint8_t *out;
    size_t written, size;
} decoder;

/* For a tag at each byte of a block. */
typedef struct tag_table {
    _Alignas(32) uint8_t size[BLOCK + TABLE_EXTRA]; /* in the input, with a literal's bytes */
    uint8_t pair_size[BLOCK + TABLE_EXTRA];         /* likewise, with the next tag */
    uint8_t length[BLOCK + TABLE_EXTRA];            /* in the output; 0 for an unusual tag */
    uint16_t offset[BLOCK + TABLE_EXTRA];           /* 0 for a literal */
} tag_table;

AVX2 INLINE __m256i each_byte(int value) {
    return _mm256_set1_epi8((char)value);
}

AVX2 INLINE __m256i equals(__m256i bytes, int value) {
    return _mm256_cmpeq_epi8(bytes, each_byte(value));
}

AVX2 INLINE __m256i bit_field(__m256i bytes, int shift, int mask) {
    return _mm256_and_si256(_mm256_srli_epi16(bytes, shift), each_byte(mask));
}

AVX2 INLINE void decode_tags(const uint8_t *in, size_t at, tag_table *table) {
    __m256i tag = load256(in + at), kind = bit_field(tag, 0, 3);
    __m256i is_literal = equals(kind, LITERAL), is_copy_1 = equals(kind, COPY_1);
    __m256i length = _mm256_blendv_epi8(_mm256_add_epi8(bit_field(tag, 2, 63), each_byte(1)),
                                        _mm256_add_epi8(bit_field(tag, 2, 7), each_byte(4)), is_copy_1);
    __m256i low = _mm256_andnot_si256(is_literal, load256(in + at + 1));
    __m256i high =
        _mm256_andnot_si256(is_literal, _mm256_blendv_epi8(load256(in + at + 2), bit_field(tag, 5, 7), is_copy_1));

    /* A copy is unusual if it overlaps its own output, which covers offset 0, or may lead to a run of words. */
    __m256i is_near = _mm256_andnot_si256(is_literal, equals(high, 0));
    __m256i overlaps = _mm256_xor_si256(_mm256_cmpeq_epi8(_mm256_max_epu8(low, length), low), each_byte(0xff));
    __m256i is_unusual = _mm256_and_si256(is_near, _mm256_or_si256(overlaps, equals(low, WORD)));
    is_unusual = _mm256_or_si256(is_unusual, equals(kind, COPY_4));
    is_unusual = _mm256_or_si256(is_unusual, _mm256_cmpgt_epi8(length, each_byte(LONGEST_USUAL)));

    store256(table->size + at, _mm256_add_epi8(_mm256_blendv_epi8(kind, length, is_literal), each_byte(1)));
    store256(table->length + at, _mm256_andnot_si256(is_unusual, length));
    __m256i first = _mm256_unpacklo_epi8(low, high), second = _mm256_unpackhi_epi8(low, high);
    store256(table->offset + at, _mm256_permute2x128_si256(first, second, 0x20));
    store256(table->offset + at + 16, _mm256_permute2x128_si256(first, second, 0x31));
}

/* The tag after a usual one starts in the same 16 bytes or in one of the next two. */
AVX2 INLINE void pair_tags(size_t at, tag_table *table) {
    __m256i near = load256(table->size + at), far = load256(table->size + at + 32);
    __m256i between = _mm256_permute2x128_si256(near, far, 0x21);
    __m256i next =
        _mm256_add_epi8(near, in_both_halves(_mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)));
    __m256i size = _mm256_blendv_epi8(_mm256_shuffle_epi8(near, next), _mm256_shuffle_epi8(between, next),
                                      _mm256_slli_epi16(next, 3));
    size = _mm256_blendv_epi8(size, _mm256_shuffle_epi8(far, next), _mm256_slli_epi16(next, 2));
    store256(table->pair_size + at, _mm256_add_epi8(near, size));
}

INLINE size_t input_left(const decoder *state) {
    return (size_t)(state->in_end - state->in);
}

/* Takes a little-endian number of 1 to 4 bytes. */
INLINE bool take_number(decoder *state, size_t size, size_t *out) {
    if (size > input_left(state))
        return false;
    *out = 0;
    if (input_left(state) >= 4)
        *out = load_u32(state->in) & UINT32_MAX >> (32 - 8 * size);
    else
        for (size_t i = 0; i < size; i++)
            *out |= (size_t)state->in[i] << 8 * i;
    state->in += size;
    return true;
}

AVX2 INLINE bool take_literal(decoder *state, size_t length) {
    if (length > LONGEST_IN_TAG) {
        if (!take_number(state, length - LONGEST_IN_TAG, &length))
            return false;
        length++;
    }
    size_t most = MIN(input_left(state), state->size - state->written);
    if (length > most)
        return false;
    if (length <= 2 * MOVE && most >= 2 * MOVE)
        memcpy(state->out + state->written, state->in, 2 * MOVE);
    else
        memcpy(state->out + state->written, state->in, length);
    state->in += length;
    state->written += length;
    return true;
}

/* Writes up to LONGEST_COPY + 16 bytes. */
AVX2 INLINE void repeat_pattern(uint8_t *to, size_t period) {
#define FOUR(at, n) (at) % (n), ((at) + 1) % (n), ((at) + 2) % (n), ((at) + 3) % (n)
#define CYCLE(n) FOUR(0, n), FOUR(4, n), FOUR(8, n), FOUR(12, n), 16 % (n)
    /* For each period, the first 17 positions modulo it. */
    static const uint8_t cycles[] = {CYCLE(1),  CYCLE(2),  CYCLE(3),  CYCLE(4),  CYCLE(5),
                                     CYCLE(6),  CYCLE(7),  CYCLE(8),  CYCLE(9),  CYCLE(10),
                                     CYCLE(11), CYCLE(12), CYCLE(13), CYCLE(14), CYCLE(15)};
    const uint8_t *cycle = &cycles[17 * (period - 1)];
    __m128i pattern =
        _mm_shuffle_epi8(_mm_loadu_si128((const void *)(to - period)), _mm_loadu_si128((const void *)cycle));
    for (size_t at = 0; at < LONGEST_COPY; at += 16 - (size_t)cycle[16])
        _mm_storeu_si128((void *)(to + at), pattern);
}

AVX2 INLINE bool take_copy(decoder *state, size_t length, size_t offset) {
    size_t room = state->size - state->written;
    if (offset == 0 || offset > state->written || length > room)
        return false;
    uint8_t *to = state->out + state->written;
    const uint8_t *from = to - offset;
    if (room < LONGEST_COPY + 16) {
        for (size_t i = 0; i < length; i++)
            to[i] = from[i];
    } else if (offset >= MOVE || offset >= length) {
        store256(to, load256(from));
        if (length > MOVE)
            store256(to + MOVE, load256(from + MOVE));
    } else if (offset >= 16) {
        for (size_t i = 0; i < LONGEST_COPY; i += 16)
            memcpy(to + i, from + i, 16);
    } else {
        repeat_pattern(to, offset);
    }
    state->written += length;
    return true;
}

/* Sorted 64-bit numbers and timestamps compress to pairs of tags: 1 to 4 new bytes, then the rest of the word before.
 * Loading that from stores which are still under way would stall every pair, so it stays in a register. */
AVX2 INLINE void take_words(decoder *state) {
    const uint8_t *in = state->in;
    uint8_t *to = state->out + state->written;
    uint64_t word = load_u64(to - WORD);
    size_t left = MIN(input_left(state), state->size - state->written) / WORD;
    for (size_t left_before = SIZE_MAX; left && left < left_before && (*in & ~0x0c) == LITERAL;) {
        left_before = left;
        /* Neighbours mostly have as many new bytes, and assuming so lets their loads overlap. */
        uint64_t tag = *in, new_bytes = (tag >> 2) + 1, copy = WORD << 8 | (WORD - new_bytes - 4) << 2 | COPY_1;
        uint64_t tags = tag | copy << 8 << 8 * new_bytes, tags_mask = 0xff | UINT64_C(0xffff00) << 8 * new_bytes;
        uint64_t new_mask = (UINT64_C(1) << 8 * new_bytes) - 1, old = word & ~new_mask;
        for (; left && (load_u64(in) & tags_mask) == tags; left--, in += new_bytes + 3, to += WORD) {
            word = old | (load_u64(in) >> 8 & new_mask);
            memcpy(to, &word, WORD);
        }
    }
    state->in = in;
    state->written = (size_t)(to - state->out);
}

/* Any tag, with every check. There is input left. */
AVX2 INLINE bool take_tag(decoder *state) {
    size_t tag = *state->in++, kind = tag & 3, length = (tag >> 2) + 1, offset;
    if (kind == LITERAL)
        return take_literal(state, length);
    if (!take_number(state, kind == COPY_4 ? 4 : kind, &offset))
        return false;
    if (kind == COPY_1) {
        length = (tag >> 2 & 7) + 4;
        offset |= tag >> 5 << 8;
    }
    if (!take_copy(state, length, offset))
        return false;
    if (offset == WORD)
        take_words(state);
    return true;
}

/* False for a tag that take_tag must see. */
AVX2 INLINE bool take_usual_tag(const tag_table *table, const uint8_t *in, size_t at, uint8_t *out, size_t *written) {
    size_t length = table->length[at], offset = table->offset[at];
    if (__builtin_expect(length == 0 || offset > *written, false))
        return false;
    const uint8_t *from = out + (*written - offset);
    /* Literals and copies come in no order that a branch could learn, and GCC cannot be asked not to make one. */
    __asm__("test %1, %1\n\tcmovz %2, %0" : "+r"(from) : "r"(offset), "r"(in + at + 1) : "cc");
    store256(out + *written, load256(from));
    *written += length;
    return true;
}

/* Takes the tags that start in the next `size` bytes, a multiple of 32, or until the output is nearly full. */
AVX2 INLINE bool take_block(decoder *state, size_t size) {
    tag_table table;
    const uint8_t *in = state->in;
    for (size_t at = 0; at < size + TABLE_EXTRA; at += 32)
        decode_tags(in, at, &table);
    for (size_t at = 0; at < size; at += 32)
        pair_tags(at, &table);
    uint8_t *out = state->out;
    size_t at = 0, written = state->written, most = state->size - 2 * MOVE;
    while (at < size && written <= most) {
        size_t second = at + table.size[at], third = at + table.pair_size[at];
        if (take_usual_tag(&table, in, at, out, &written) && take_usual_tag(&table, in, at = second, out, &written)) {
            at = third;
            continue;
        }
        state->in = in + at;
        state->written = written;
        if (!take_tag(state))
            return false;
        at = (size_t)(state->in - in);
        written = state->written;
    }
    state->in = in + at;
    state->written = written;
    return true;
}

AVX2 bool avx2_expand_snappy(creak_bytes compressed, uint8_t *out, size_t size) {
    decoder state = {compressed.data, compressed.data + compressed.size, out, 0, size};
    while (*state.in++ & 0x80) /* the length, which the caller has read */
        continue;
    while (input_left(&state)) {
        bool is_long_literal = (*state.in & 3) == LITERAL && *state.in >> 2 >= LONGEST_IN_TAG;
        bool has_margins = input_left(&state) >= 32 + INPUT_MARGIN && size - state.written >= 2 * MOVE;
        if (!(has_margins && !is_long_literal
                  ? take_block(&state, MIN((input_left(&state) - INPUT_MARGIN) / 32 * 32, BLOCK))
                  : take_tag(&state)))
            return false;
    }
    return state.written == size;
}
#endif
