#include "damage/recover/habits.h"

#include "file/writer.h"

enum {
    ARROW_BATCH = 1024,           /* Arrow's writers look at the size of a page after this many entries */
    USUAL_PAGE_LIMIT = 900000,    /* a little under the 1 MiB at which most writers close a page */
    LEVELS_OF_NO_NULLS = 16,      /* bytes, at most */
    DUCKDB_PAGE_BYTES = 25 << 20, /* a quarter of where it closes a page, and likewise for 8-byte values */
    DUCKDB_PAGE_ENTRIES = 3 << 20,
};

static bool share_a_kind(const page_list *taken, size_t first, size_t second) {
    size_t kinds = taken->kinds.examples.count;
    const uint8_t *fits = taken->fits.items;
    for (size_t kind = 0; kind < kinds; kind++)
        if (fits[first * kinds + kind] & fits[second * kinds + kind] & taken->good_fit)
            return true;
    return false;
}

static bool is_of_dictionary(const found_page *found) {
    return encoding_is_indexed(found->encoding);
}

/* parquet-java writes a page of nulls as PLAIN before it has a dictionary, and ALP gives way page by page. */
static bool may_follow(const found_page *before, const found_page *next) {
    return next->encoding == before->encoding || is_of_dictionary(before) || is_of_dictionary(next) ||
           next->encoding == ENCODING_ALP || before->encoding == ENCODING_ALP;
}

void find_earliest_starts(const page_list *taken, uint32_t *earliest) {
    const found_page *pages = taken->pages.items;
    uint32_t with_codec = 0; /* the latest page whose codec is known */
    for (uint32_t i = 0, start = 0; i < taken->pages.count; i++) {
        if (i == 0 || pages[i].starts_chunk || !share_a_kind(taken, i - 1, i) || !may_follow(&pages[i - 1], &pages[i]))
            start = i;
        if (pages[i].codec != CODEC_UNKNOWN) {
            if (pages[with_codec].codec != CODEC_UNKNOWN && pages[with_codec].codec != pages[i].codec)
                start = MAX(start, with_codec + 1);
            with_codec = i;
        }
        earliest[i] = start;
    }
}

/* The pages with the most rows, if there are several, show how many the writer lets a page have. */
typedef struct full_pages {
    int32_t rows, least_size;
    size_t count;
    const found_page *latest;
} full_pages;

/* Whether the page has as many entries as rows, in some column that it fits. */
static bool is_flat(const page_list *taken, uint32_t index) {
    const int64_t *totals = taken->rows_before.items + index * (size_t)taken->kinds.level_widths;
    return totals[taken->kinds.level_widths] > totals[0] && !taken->pages.items[index].is_damaged;
}

static full_pages find_full_pages(const page_list *taken) {
    full_pages full = {0};
    for (uint32_t i = 0; i < taken->pages.count; i++) {
        const found_page *found = &taken->pages.items[i];
        if (!is_flat(taken, i) || found->entries < full.rows || is_of_dictionary(found))
            continue;
        if (found->entries > full.rows)
            full = (full_pages){found->entries, found->data_size};
        full.least_size = MIN(full.least_size, found->data_size);
        full.count++;
    }
    return full;
}

/* The bytes of a value, in a page of values of one width and no nulls; otherwise 0. */
static int32_t even_width(const page_list *taken, const found_page *found) {
    const uint8_t *fits = taken->fits.items + (size_t)(found - taken->pages.items) * taken->kinds.examples.count;
    if (found->encoding != ENCODING_PLAIN && found->encoding != ENCODING_BYTE_STREAM_SPLIT)
        return 0;
    for (size_t kind = 0; kind < taken->kinds.examples.count; kind++) {
        int32_t width = taken->kinds.examples.items[kind]->width;
        int64_t levels = found->data_size - (int64_t)found->entries * width;
        if (fits[kind] & taken->good_fit && width > 1 && levels >= 0 && levels <= LEVELS_OF_NO_NULLS)
            return width;
    }
    return 0;
}

/* A page is full by its rows or by its bytes. One that has fewer rows than the full pages was not closed for its bytes
 * either, if they grew far larger, or as large with values of the same width. A writer overshoots its limit by up to a
 * batch, so a page within a batch of the full ones proves nothing. */
static bool is_short(const page_list *taken, const found_page *found, const full_pages *full) {
    if (full->count < 2 || !full->latest || found->entries >= full->rows || found->data_size >= USUAL_PAGE_LIMIT ||
        is_of_dictionary(found) || (full->rows % ARROW_BATCH == 0 && found->entries > full->rows - ARROW_BATCH))
        return false;
    return (int64_t)found->data_size * 9 < (int64_t)full->least_size * 4 ||
           (even_width(taken, found) && even_width(taken, found) == even_width(taken, full->latest));
}

/* A page of zeros would fit without its padding too. fastparquet starts a second page after 500 MB. */
static bool is_by_fastparquet(const page_list *taken) {
    for (size_t i = 0; taken->good_fit == FITS_PADDED && i < taken->fits.count; i++)
        if ((taken->fits.items[i] & (FITS_PADDED | FITS_EXACTLY)) == FITS_PADDED)
            return true;
    return false;
}

void raise_starts_by_full_pages(const page_list *taken, creak_bytes created_by, uint32_t *earliest) {
    /* The file's own headers must look like that writer's work too, since `created_by` may be that of another file. */
    bool has_one_page_a_chunk =
        taken->has_bare_headers && (writer_has_habit(created_by, HABIT_ONE_PAGE_A_CHUNK) || is_by_fastparquet(taken));
    full_pages full = find_full_pages(taken);
    for (uint32_t i = 0, start = 0; i + 1 < taken->pages.count; i++) {
        const found_page *found = &taken->pages.items[i];
        if (found->entries == full.rows && is_flat(taken, i))
            full.latest = found;
        bool is_last = has_one_page_a_chunk
                           ? found->data_size < DUCKDB_PAGE_BYTES && found->entries < DUCKDB_PAGE_ENTRIES
                           : is_flat(taken, i) && is_short(taken, found, &full);
        if (is_last && may_start_chunk(&found[1]))
            start = i + 1;
        earliest[i + 1] = MAX(earliest[i + 1], start);
    }
}
