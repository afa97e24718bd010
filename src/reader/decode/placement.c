#include "reader/decode/placement.h"

#include "format/thrift/thrift.h"

enum {
    LEAST_PATTERN = 4, /* pages */
    SIZE_SLACK = 8,    /* bytes by which headers differ */
    TIGHT_FIT = 64,    /* sizes within this part of a page leave chance little room */
};

void pattern_add(page_pattern *pattern, int64_t rows, int64_t size) {
    bool is_first = pattern->count++ == 0;
    pattern->rows = is_first || pattern->rows == rows ? rows : CREAK_UNKNOWN;
    pattern->least_size = is_first ? size : MIN(pattern->least_size, size);
    pattern->most_size = MAX(pattern->most_size, size);
}

int64_t stated_page_count(const chunk *placed) {
    int64_t total = 0;
    page_encoding_stats entry;
    thrift_fault problem;
    for (thrift_list list = placed->stored.meta_data.encoding_stats;
         list.count > 0 && thrift_next_struct(&list, &layout_page_encoding_stats, &entry, &problem);)
        if (entry.page_type == PAGE_DATA || entry.page_type == PAGE_DATA_V2)
            total += entry.count;
    return total;
}

/* The one number of pages of the pattern that a break's bytes fit, or CREAK_UNKNOWN. Pages that were copied from
 * elsewhere over part of the chunk leave breaks of any size at their ends, so for those the fit must be tight. */
static int64_t pages_that_fit(const page_pattern *pattern, const chunk_break *gap) {
    int64_t slack = (pattern->most_size - pattern->least_size) / 2 + SIZE_SLACK;
    int64_t least = MAX(pattern->least_size - slack, 1), most = pattern->most_size + slack;
    int64_t size = gap->resume_offset - gap->offset, pages = size / least;
    bool is_tight = pages * (most - least) <= least / TIGHT_FIT + 2 * SIZE_SLACK;
    bool is_only_fit = pages > 0 && size <= pages * most && size > (pages - 1) * most;
    return is_only_fit && (is_tight || !pattern->has_foreign_break) ? pages : CREAK_UNKNOWN;
}

/* Shares `missing` rows among the breaks whose rows are unknown, if each has the bytes of whole pages and those come to
 * just as many rows. A break that ends the chunk has its short last page, and takes what is left. */
static bool share_evenly(const chunk *placed, const page_pattern *pattern, int64_t missing, chunk_headers *result) {
    if (pattern->count < LEAST_PATTERN || pattern->rows <= 0)
        return false;
    chunk_break *last = &result->breaks.items[result->breaks.count - 1];
    bool ends_chunk = last->rows == CREAK_UNKNOWN && last->pages_after == 0;
    for (chunk_break *gap = result->breaks.items; gap <= last - ends_chunk; gap++) {
        if (gap->rows != CREAK_UNKNOWN)
            continue;
        gap->pages = pages_that_fit(pattern, gap);
        if (gap->pages == CREAK_UNKNOWN || gap->pages > missing / pattern->rows)
            return false;
        missing -= gap->pages * pattern->rows;
    }
    if (!ends_chunk)
        return missing == 0;
    int64_t pages = (placed->rows - 1) / pattern->rows + 1;
    return missing > 0 && stated_page_count(placed) == pages;
}

typedef struct shortfall {
    int64_t rows;   /* that neither a page nor a break accounts for; negative if they have too many */
    size_t unknown; /* breaks whose rows are not known */
} shortfall;

static shortfall find_shortfall(const chunk *placed, leading_pages leading, const chunk_headers *result) {
    shortfall missing = {placed->rows - leading.rows, 0};
    for (size_t i = 0; i < result->breaks.count; i++) {
        const chunk_break *gap = &result->breaks.items[i];
        missing.rows -= gap->rows_after + MAX(gap->rows, 0);
        missing.unknown += gap->rows == CREAK_UNKNOWN;
    }
    return missing;
}

/* Gives every break its rows where the counts allow only one answer. False if they contradict each other. */
static bool settle_rows(const chunk *placed, leading_pages leading, const page_pattern *pattern,
                        chunk_headers *result) {
    shortfall missing = find_shortfall(placed, leading, result);
    if (missing.rows < 0 || (missing.rows > 0 && missing.unknown == 0))
        return false;
    /* Even where no row is missing, the pages between two breaks may have been copied there from another column. */
    bool is_even = missing.unknown > 1 && share_evenly(placed, pattern, missing.rows, result);
    if (missing.unknown > 1 && !is_even)
        return true;
    for (chunk_break *gap = result->breaks.items; missing.unknown > 0; gap++)
        if (gap->rows == CREAK_UNKNOWN) {
            gap->rows = --missing.unknown > 0 && is_even ? gap->pages * pattern->rows : missing.rows;
            missing.rows -= gap->rows;
        }
    return true;
}

/* A break of unknown size is assumed to be one page, unless the footer's count of pages places the last run. */
static void number_pages(const chunk *placed, leading_pages leading, chunk_headers *result) {
    int64_t number = leading.count;
    for (size_t i = 0; i < result->breaks.count; i++) {
        chunk_break *gap = &result->breaks.items[i];
        place where = error_place(gap->error);
        if (where.page >= 0 && where.page != number) {
            where.page = number;
            gap->error = error_moved_to(gap->error, where);
        }
        number += gap->pages == CREAK_UNKNOWN ? gap->rows != 0 : gap->pages;
        if (i + 1 == result->breaks.count && gap->pages == CREAK_UNKNOWN)
            number = MAX(number, stated_page_count(placed) - gap->pages_after);
        gap->resume_number = number;
        number += gap->pages_after;
    }
}

void place_breaks(const chunk *placed, leading_pages leading, const page_pattern *pattern, chunk_headers *result) {
    bool adds_up = settle_rows(placed, leading, pattern, result);
    number_pages(placed, leading, result);
    /* Rows are counted from the start up to the first break of unknown size, and from the end back to the last. */
    chunk_break *first = result->breaks.items, *last = first + result->breaks.count - 1;
    row_range between = {leading.rows, placed->rows};
    for (; adds_up && first <= last && first->rows != CREAK_UNKNOWN; first++) {
        first->lost = (row_range){between.start, between.start + first->rows};
        first->resume_row = first->lost.end;
        between.start = first->resume_row + first->rows_after;
    }
    for (bool is_placed = adds_up; last >= first; last--) {
        between.end -= is_placed ? last->rows_after : 0;
        last->resume_row = is_placed ? between.end : CREAK_UNKNOWN;
        is_placed &= last->rows != CREAK_UNKNOWN;
        last->lost = (row_range){is_placed ? between.end - last->rows : between.start, between.end};
        between.end -= is_placed ? last->rows : 0;
        if (last == first)
            break;
    }
}
