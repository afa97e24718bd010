/* If F bytes precede the last file, and G bytes at the end of its data are not referred to, then F + G bytes lie
 * unexplained before the footer. So that file starts at the offset which equals their number, or a little below it. */
#include "damage/recover/joined.h"

#include "file/page/scanner.h"

enum {
    WINDOW_SIZE = 65536, /* the greatest G */
    LEAST_BITSET = 32,   /* writers size a Bloom filter as a power of two between these */
    MOST_BITSET = 1 << 27,
    BLOOM_HEADER_MOST = 32, /* bytes in any header that is written today */
    BLOOM_LOOK = 1024,      /* bytes that serve all tries at one header in one read */
    MOST_CANDIDATES = 8,
    LEAST_FILE_SIZE = 2 * MAGIC_SIZE + TRAILER_SIZE,
};

typedef struct join_search {
    scanner scan; /* of all before the footer */
    data_reach reach;
    creak_error *error; /* of I/O or memory; nothing is read after it */
} join_search;

/* Empty after an error. */
static creak_bytes peek(join_search *with, int64_t offset, int64_t size) {
    creak_bytes bytes = {0};
    if (!with->error)
        with->error = scanner_peek(&with->scan, place_of_file(with->scan.input->name), offset, (size_t)size, &bytes);
    return bytes;
}

static bool has_magic_at(join_search *with, int64_t offset) {
    creak_bytes bytes = peek(with, offset, MAGIC_SIZE);
    return bytes.size && memcmp(bytes.data, "PAR1", MAGIC_SIZE) == 0;
}

/* The size of the item at `offset`, or 0 unless it is whole and of that kind. */
static int64_t size_at(join_search *with, int64_t offset, item_kind kind) {
    scanned_item item = {0};
    with->scan.offset = offset;
    if (!with->error)
        with->error = scanner_identify(&with->scan, &item);
    return !with->error && item.kind == kind && !item.is_cut ? item.size : 0;
}

/* The size of a Bloom filter that ends where the footer starts, or 0. */
static int64_t bloom_size_before_footer(join_search *with, int64_t most) {
    for (int64_t bitset = LEAST_BITSET; bitset <= MOST_BITSET && bitset + BLOOM_HEADER_MOST <= most; bitset *= 2) {
        peek(with, with->scan.end - bitset - BLOOM_HEADER_MOST, MIN(bitset + BLOOM_HEADER_MOST, BLOOM_LOOK));
        for (int64_t size = bitset + BLOOM_HEADER_MOST; size > bitset; size--)
            if (size_at(with, with->scan.end - size, ITEM_BLOOM_FILTER) == size)
                return size;
    }
    return 0;
}

static int64_t unexplained_bytes(join_search *with) {
    int64_t gap = with->scan.end - with->reach.end;
    if (with->reach.open_bloom != with->reach.end)
        return gap;
    int64_t bloom = size_at(with, with->reach.end, ITEM_BLOOM_FILTER);
    if (bloom == gap)
        return 0;
    int64_t last = bloom_size_before_footer(with, gap);
    return gap - (last ? last : bloom);
}

static bool file_ends_at(join_search *with, int64_t end) {
    if (end < LEAST_FILE_SIZE || !has_magic_at(with, end - MAGIC_SIZE))
        return false;
    creak_bytes length = peek(with, end - TRAILER_SIZE, sizeof(uint32_t));
    int64_t start = length.size ? end - TRAILER_SIZE - load_u32(length.data) : 0;
    return start >= MAGIC_SIZE && size_at(with, start, ITEM_FOOTER);
}

/* NULL unless the file that the footer describes starts at `base`, where there is a magic number. Data may
 * hold whole Parquet files, and the last chunk's first page tells them from that one. */
static creak_error *judge_base(join_search *with, int64_t base, bool is_exact) {
    place where = place_at(place_of_file(with->scan.input->name), base);
    bool has_pages = with->reach.last_chunk > 0;
    if (has_pages ? !size_at(with, base + with->reach.last_chunk, ITEM_PAGE) : !is_exact)
        return NULL;
    if (file_ends_at(with, base))
        return ERROR_AT(where, FILES_CONCATENATED,
                        "The file is several Parquet files concatenated: one ends at offset %" PRId64 " of %" PRId64
                        ", and the last footer describes only the one that starts there",
                        base, with->scan.input->size);
    if (!has_pages || !is_exact)
        return NULL;
    return ERROR_AT(where, OFFSETS_SHIFTED,
                    "The footer describes a Parquet file that starts %" PRId64
                    " bytes later than this one: it was concatenated to something else, such as an unfinished copy",
                    base);
}

static creak_error *search_below(join_search *with, int64_t gap) {
    int64_t start = MAX(1, gap - WINDOW_SIZE), bases[MOST_CANDIDATES];
    creak_bytes window = peek(with, start, gap + MAGIC_SIZE - start);
    size_t count = 0;
    for (int64_t base = gap; window.size && base >= start && count < MOST_CANDIDATES; base--) {
        const uint8_t *at = window.data + (base - start);
        if (memcmp(at, "PAR1", MAGIC_SIZE) == 0 &&
            (base == gap || (base - start >= MAGIC_SIZE && memcmp(at - MAGIC_SIZE, "PAR1", MAGIC_SIZE) == 0)))
            bases[count++] = base;
    }
    creak_error *diagnosis = NULL;
    for (size_t i = 0; i < count && !diagnosis; i++)
        diagnosis = judge_base(with, bases[i], bases[i] == gap);
    return diagnosis;
}

/* Under an encrypted footer, chunks with keys of their own are not located, so the search cannot be made. It is not
 * needed either: the pages of another file would fail their tags. */
creak_error *joined_probe(const input *in, const creak_metadata *footer, const options *limits) {
    if (footer->reach.end >= footer->footer_start || footer->encryption.stored.data)
        return NULL;
    join_search with = {.reach = footer->reach};
    budget memory = {.limit = limits->max_memory_bytes};
    scanner_start(&with.scan, in, 0, footer->footer_start, NULL, &memory);
    with.scan.headers_only = true;
    int64_t gap = unexplained_bytes(&with);
    creak_error *diagnosis = gap > 0 ? search_below(&with, gap) : NULL;
    error_keep_first(&with.error, diagnosis);
    scanner_clear(&with.scan);
    return with.error;
}
