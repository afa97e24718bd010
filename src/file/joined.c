/* If F bytes precede the last file, and G bytes at the end of its data are not referred to, then F + G bytes lie
 * unexplained before the footer. So that file starts at the offset which equals their number, or a little below it. */
#include "file/joined.h"

#include "io/fetch.h"

#include <stdlib.h>

enum {
    WINDOW_SIZE = 65536, /* the greatest G */
    HEADER_WINDOW = 256, /* enough for a Bloom filter's header, and for the start of a page's */
    LEAST_BITSET = 32,   /* writers size a Bloom filter as a power of two between these */
    MOST_BITSET = 1 << 27,
    BLOOM_HEADER_MOST = 32, /* bytes in any header that is written today */
    MOST_CANDIDATES = 8,
    LEAST_FILE_SIZE = 2 * MAGIC_SIZE + TRAILER_SIZE,
};

typedef struct probe {
    const input *in;
    creak_bytes tail;
    int64_t footer_start;
    data_reach reach;
    const options *limits;
    creak_error *error; /* of I/O or memory; nothing is read after it */
} probe;

static bool fetch(probe *with, int64_t offset, void *bytes, int64_t length) {
    int64_t tail_start = with->in->size - (int64_t)with->tail.size;
    if (!with->error && offset >= tail_start)
        memcpy(bytes, with->tail.data + (offset - tail_start), (size_t)length);
    else if (!with->error)
        with->error =
            fetch_part(with->in, PART_UNIDENTIFIED, place_of_file(with->in->name), offset, bytes, (size_t)length);
    return !with->error;
}

/* The result is freed with free(). */
static uint8_t *fetch_new(probe *with, int64_t offset, int64_t length) {
    uint8_t *bytes = malloc((size_t)length);
    if (!bytes)
        error_keep_first(&with->error, error_no_memory(with->in->name));
    if (bytes && fetch(with, offset, bytes, length))
        return bytes;
    free(bytes);
    return NULL;
}

/* The size with its header of the Bloom filter at `offset`, or 0 if there is none. */
static int64_t bloom_size_at(probe *with, int64_t offset) {
    uint8_t bytes[HEADER_WINDOW];
    int64_t size = MIN(HEADER_WINDOW, with->footer_start - offset);
    cursor in = {bytes, bytes + size};
    bloom_filter_header header;
    thrift_fault problem;
    if (!fetch(with, offset, bytes, size) || !thrift_parse(&layout_bloom_filter_header, &in, &header, &problem))
        return 0;
    int64_t whole = (in.at - bytes) + header.num_bytes;
    return header.num_bytes > 0 && whole <= with->footer_start - offset ? whole : 0;
}

/* The size of a Bloom filter that ends where the footer starts, or 0. */
static int64_t bloom_size_before_footer(probe *with, int64_t most) {
    for (int64_t bitset = LEAST_BITSET; bitset <= MOST_BITSET && bitset + BLOOM_HEADER_MOST <= most; bitset *= 2) {
        uint8_t bytes[BLOOM_HEADER_MOST];
        if (!fetch(with, with->footer_start - bitset - BLOOM_HEADER_MOST, bytes, sizeof bytes))
            return 0;
        for (size_t start = 0; start < sizeof bytes; start++) {
            cursor in = {bytes + start, bytes + sizeof bytes};
            bloom_filter_header header;
            thrift_fault problem;
            if (thrift_parse(&layout_bloom_filter_header, &in, &header, &problem) && in.at == in.end &&
                header.num_bytes == bitset)
                return (int64_t)(sizeof bytes - start) + bitset;
        }
    }
    return 0;
}

static int64_t unexplained_bytes(probe *with) {
    int64_t gap = with->footer_start - with->reach.end;
    if (with->reach.open_bloom != with->reach.end)
        return gap;
    int64_t bloom = bloom_size_at(with, with->reach.end);
    if (bloom == gap)
        return 0;
    int64_t last = bloom_size_before_footer(with, gap);
    return gap - (last ? last : bloom);
}

/* Whether the last chunk starts with a page header, if its file starts at `base`. Data may hold whole Parquet files,
 * and this tells them from the file that the footer describes. */
static bool has_page_from(probe *with, int64_t base) {
    uint8_t bytes[HEADER_WINDOW];
    int64_t offset = base + with->reach.last_chunk, size = MIN(HEADER_WINDOW, with->footer_start - offset);
    cursor in = {bytes, bytes + size};
    page_header header;
    thrift_fault problem;
    return fetch(with, offset, bytes, size) && (thrift_parse(&layout_page_header, &in, &header, &problem) ||
                                                (problem.ran_out && HAS(&header, 1) && HAS(&header, 3)));
}

static bool file_ends_at(probe *with, int64_t end) {
    uint8_t trailer[TRAILER_SIZE];
    if (end < LEAST_FILE_SIZE || !fetch(with, end - TRAILER_SIZE, trailer, sizeof trailer))
        return false;
    int64_t length = load_u32(trailer), start = end - TRAILER_SIZE - length;
    if (memcmp(trailer + TRAILER_SIZE - MAGIC_SIZE, "PAR1", MAGIC_SIZE) != 0 || length == 0 || start < MAGIC_SIZE ||
        length > with->limits->max_footer_bytes)
        return false;
    uint8_t *bytes = fetch_new(with, start, length);
    if (!bytes)
        return false;
    cursor in = {bytes, bytes + length};
    file_meta_data footer;
    thrift_fault problem;
    bool parsed = thrift_parse(&layout_file_meta_data, &in, &footer, &problem);
    free(bytes);
    return parsed;
}

/* NULL unless the file that the footer describes starts at `base`, where there is a magic number. */
static creak_error *judge_base(probe *with, int64_t base, bool is_exact) {
    place where = place_at(place_of_file(with->in->name), base);
    bool has_pages = with->reach.last_chunk > 0;
    if (has_pages ? !has_page_from(with, base) : !is_exact)
        return NULL;
    if (file_ends_at(with, base))
        return ERROR_AT(where, FILES_CONCATENATED,
                        "The file is several Parquet files concatenated: one ends at offset %" PRId64 " of %" PRId64
                        ", and the last footer describes only the one that starts there",
                        base, with->in->size);
    if (!has_pages || !is_exact)
        return NULL;
    return ERROR_AT(where, OFFSETS_SHIFTED,
                    "The footer describes a Parquet file that starts %" PRId64
                    " bytes later than this one: it was concatenated to something else, such as an unfinished copy",
                    base);
}

static creak_error *search_below(probe *with, int64_t gap) {
    int64_t start = MAX(1, gap - WINDOW_SIZE);
    uint8_t *window = fetch_new(with, start, gap + MAGIC_SIZE - start);
    creak_error *diagnosis = NULL;
    int candidates = 0;
    for (int64_t base = gap; window && base >= start && !diagnosis && candidates < MOST_CANDIDATES; base--) {
        const uint8_t *at = window + (base - start);
        if (memcmp(at, "PAR1", MAGIC_SIZE) != 0)
            continue;
        if (base == gap || (at - window >= MAGIC_SIZE && memcmp(at - MAGIC_SIZE, "PAR1", MAGIC_SIZE) == 0)) {
            candidates++;
            diagnosis = judge_base(with, base, base == gap);
        }
    }
    free(window);
    return diagnosis;
}

creak_error *joined_probe(const input *in, creak_bytes tail, int64_t footer_start, data_reach reach,
                          const options *limits) {
    probe with = {in, tail, footer_start, reach, limits, NULL};
    int64_t gap = reach.end < footer_start ? unexplained_bytes(&with) : 0;
    if (gap > 0) {
        creak_error *diagnosis = search_below(&with, gap);
        error_keep_first(&with.error, diagnosis);
    }
    return with.error;
}
