#include "file/bloom.h"

#include "file/page_index.h"
#include "format/thrift/thrift.h"

enum {
    HEADER_WINDOW = 256,     /* a header has about 16 bytes */
    BLOCKS_A_READ = 32768,   /* a read of its own costs about as much as this many more blocks in one */
    SMALL_FILTER = 32 << 10, /* over a network, cheaper whole than a request for a block */
    KNOWN_MEMBER = 1,        /* of the header's unions: BLOCK, XXHASH and UNCOMPRESSED */
};

#define BLOOM_ERROR(this_chunk, offset, ...) \
    ERROR_AT(place_at(chunk_place(this_chunk), offset), BLOOM_FILTER_INVALID, __VA_ARGS__)

static side_data extent(int64_t offset, int64_t size) {
    return (side_data){PART_BLOOM_BITSET, "Bloom filter", CREAK_REASON_BLOOM_FILTER_INVALID, offset, size};
}

static creak_error *read_header(const chunk *this_chunk, side_data claimed, bloom_filter_header *header,
                                int64_t *size) {
    creak_error *error = side_data_check(this_chunk, claimed);
    if (error)
        return error;
    uint8_t window[HEADER_WINDOW] = {0};
    size_t length = (size_t)MIN(this_chunk->file->metadata->footer_start - claimed.offset, HEADER_WINDOW);
    error = fetch_part(&this_chunk->file->input, PART_BLOOM_HEADER, chunk_place(this_chunk), claimed.offset, window,
                       length);
    if (error)
        return error;
    uint8_t *plain = window;
    if (this_chunk->cipher.key) {
        size_t stored = (size_t)MIN(module_size_at(window), (int64_t)length);
        plain += MODULE_TEXT_OFFSET;
        if ((error = module_decrypt(&this_chunk->cipher, MODULE_BLOOM_HEADER,
                                    place_at(chunk_place(this_chunk), claimed.offset), (creak_bytes){window, stored},
                                    plain, &length)))
            return error;
        *size = (int64_t)stored;
    }
    cursor in = cursor_over((creak_bytes){plain, length});
    thrift_fault problem;
    if (!thrift_parse(&layout_bloom_filter_header, &in, header, &problem))
        return BLOOM_ERROR(this_chunk, claimed.offset, "The Bloom filter's header does not parse: %s", problem.text);
    *size = MAX(*size, in.at - plain);
    return NULL;
}

creak_error *bloom_locate(const chunk *this_chunk, bloom_filter *out) {
    *out = (bloom_filter){0};
    side_data claimed =
        extent(this_chunk->stored.meta_data.bloom_filter_offset, this_chunk->stored.meta_data.bloom_filter_length);
    if (claimed.offset == 0)
        return NULL;
    bloom_filter_header header = {0};
    int64_t header_size = 0;
    creak_error *error = read_header(this_chunk, claimed, &header, &header_size);
    if (error)
        return error;
    bool is_known = header.algorithm.kind == KNOWN_MEMBER && header.hash.kind == KNOWN_MEMBER &&
                    header.compression.kind == KNOWN_MEMBER;
    if (header.num_bytes <= 0 || (is_known && header.num_bytes % BLOOM_BLOCK_SIZE))
        return BLOOM_ERROR(this_chunk, claimed.offset,
                           "The Bloom filter has %" PRId32 " bytes, not a positive multiple of %d", header.num_bytes,
                           BLOOM_BLOCK_SIZE);
    int64_t size =
        is_known || !claimed.size ? header_size + header.num_bytes + side_data_overhead(this_chunk) : claimed.size;
    if (claimed.size && claimed.size != size)
        return BLOOM_ERROR(this_chunk, claimed.offset,
                           "The Bloom filter has %" PRId64 " bytes with its header, but the footer says %" PRId64, size,
                           claimed.size);
    error = side_data_check(this_chunk, extent(claimed.offset, size));
    if (!error)
        *out = (bloom_filter){claimed.offset, size, is_known ? header.num_bytes / BLOOM_BLOCK_SIZE : 0, NULL};
    return error;
}

static int64_t bits_offset(const bloom_filter *filter) {
    return filter->offset + filter->size - filter->blocks * BLOOM_BLOCK_SIZE;
}

creak_error *bloom_load(const chunk *this_chunk, bloom_filter *filter) {
    int64_t size = filter->blocks * BLOOM_BLOCK_SIZE + side_data_overhead(this_chunk);
    return filter->bits ? NULL
                        : side_data_read(this_chunk, extent(filter->offset + filter->size - size, size), &filter->bits);
}

static int64_t block_start(const bloom_filter *filter, uint64_t hash) {
    return bloom_block_of(hash, filter->blocks) * BLOOM_BLOCK_SIZE;
}

bool bloom_may_hold(const bloom_filter *filter, uint64_t hash) {
    return bloom_block_may_hold(filter->bits + block_start(filter, hash), hash);
}

/* Encrypted bits are one module, of which no block can be read alone. */
static bool is_read_whole(const chunk *in, const bloom_filter *filter, size_t count) {
    return in->cipher.key || (count > 1 && count - 1 >= (size_t)filter->blocks / BLOCKS_A_READ);
}

creak_error *bloom_may_hold_any(const chunk *this_chunk, bloom_filter *filter, const uint64_t *hashes, size_t count,
                                bool *out) {
    creak_error *error = is_read_whole(this_chunk, filter, count) ? bloom_load(this_chunk, filter) : NULL;
    *out = false;
    for (size_t i = 0; i < count && !*out && !error; i++) {
        if (filter->bits) {
            *out = bloom_may_hold(filter, hashes[i]);
            continue;
        }
        uint8_t block[BLOOM_BLOCK_SIZE];
        int64_t offset = bits_offset(filter) + block_start(filter, hashes[i]);
        error = fetch_part(&this_chunk->file->input, PART_BLOOM_BITSET, chunk_place(this_chunk), offset, block,
                           sizeof block);
        *out = !error && bloom_block_may_hold(block, hashes[i]);
    }
    return error;
}

/* A header is shorter than a block, so a filter's size tells how many blocks it has. */
bool bloom_foresee(const chunk *in, const uint64_t *hashes, size_t count, bool may_read, byte_ranges *out) {
    int64_t offset = in->stored.meta_data.bloom_filter_offset, size = in->stored.meta_data.bloom_filter_length;
    int64_t data_end = in->file->metadata->footer_start;
    if (offset == 0 || !range_within(offset, size, 0, data_end))
        return true;
    byte_ranges_add(out, in->file, offset, MIN(data_end - offset, HEADER_WINDOW));
    bloom_filter filter = {offset, size, size / BLOOM_BLOCK_SIZE, NULL};
    if (!size && may_read)
        creak_error_free(bloom_locate(in, &filter));
    if (filter.size <= SMALL_FILTER || is_read_whole(in, &filter, count))
        byte_ranges_add(out, in->file, filter.offset, filter.size);
    else
        for (size_t i = 0; filter.blocks && i < count; i++)
            byte_ranges_add(out, in->file, bits_offset(&filter) + block_start(&filter, hashes[i]), BLOOM_BLOCK_SIZE);
    return size || may_read;
}
