#include "damage/recover/repeats.h"

#include <stdlib.h>

/* Knuth, Morris and Pratt's search, for the pages after a gap among those before it. */
typedef struct matcher {
    const found_page *wanted;
    uint32_t *fallback; /* for each count of matched pages, less 1: how many still match if the next does not */
} matcher;

static bool is_same(const found_page *a, const found_page *b) {
    return a->checksum == b->checksum && a->end - a->start == b->end - b->start && a->entries == b->entries;
}

static uint32_t match_next(const matcher *search, uint32_t matched, const found_page *next) {
    while (matched > 0 && !is_same(&search->wanted[matched], next))
        matched = search->fallback[matched - 1];
    return matched + is_same(&search->wanted[matched], next);
}

/* The pages at the start of `after` with which `before` ends; or all, if they occur anywhere in it. */
static uint32_t count_repeated(const found_page *pages, stretch before, stretch after, uint32_t *fallback) {
    matcher search = {pages + after.first, fallback};
    uint32_t count = after.end - after.first, matched = 0;
    fallback[0] = 0;
    for (uint32_t i = 1; i < count; i++)
        fallback[i] = match_next(&search, fallback[i - 1], &search.wanted[i]);
    for (uint32_t i = before.first; i < before.end && matched < count; i++)
        matched = match_next(&search, matched, &pages[i]);
    return matched;
}

bool skip_repeated_pages(page_list *taken) {
    if (taken->stretches.count < 2)
        return true;
    uint32_t *fallback = malloc((taken->pages.count + 1) * sizeof *fallback);
    if (!fallback)
        return false;
    stretch before = {0};
    for (stretch *each = taken->stretches.items; each < taken->stretches.items + taken->stretches.count; each++) {
        stretch found = *each, after = found;
        /* The first page may differ from its earlier copy, by damage or by the dictionary that it is listed with. */
        const found_page *first = &taken->pages.items[after.first];
        after.first += after.first < after.end && (first->needs_dictionary || first->is_damaged);
        uint32_t repeated = count_repeated(taken->pages.items, before, after, fallback);
        if (repeated)
            each->first = after.first + repeated;
        /* The page in which the repeat begins matches nothing. */
        found.end -= found.first < found.end && taken->pages.items[found.end - 1].is_damaged;
        if (found.first < found.end)
            before = found;
    }
    free(fallback);
    return true;
}
