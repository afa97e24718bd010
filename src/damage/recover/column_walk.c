#include "damage/recover/column_walk.h"

#include <stdlib.h>

enum {
    ALLOWANCE_AT_FIRST = 1 << 21,
    ALLOWANCE_PER_PAGE = 64,
    USUAL_PAGE_ROWS = 20000,  /* parquet-java's limit, and Arrow's */
    USUAL_PAGE_SIZE = 900000, /* a little under the 1 MiB at which most writers close a page */
};

void column_walk_start(column_walk *walk, const probe *pages) {
    *walk = (column_walk){.pages = pages,
                          .allowance = ALLOWANCE_AT_FIRST + ALLOWANCE_PER_PAGE * (int64_t)pages->taken.pages.count};
}

void column_walk_clear(column_walk *walk) {
    free(walk->columns.items);
    free(walk->previous.items);
    free(walk->current.items);
}

bool column_walk_reset(column_walk *walk, size_t count) {
    if (!LIST_RESERVE(&walk->columns, count) || !LIST_RESERVE(&walk->previous, count) ||
        !LIST_RESERVE(&walk->current, count))
        return false;
    walk->columns.count = count;
    walk->allowance -= (int64_t)count;
    for (size_t i = 0; i < count; i++)
        walk->columns.items[i] = ANY_TRAITS;
    return true;
}

void tally_add(likeness_tally *tally, likeness pair) {
    tally->pairs++;
    tally->named += pair == NAMED_ALIKE;
    tally->restarting += pair == RESTARTS;
    tally->continuing += pair == CONTINUES;
    tally->unlike += pair >= UNLIKE;
}

/* DuckDB and fastparquet have bare headers, and a page for each chunk, however large. */
static bool is_full(const probe *of, uint32_t index) {
    return of->pages[index].traits.rows == USUAL_PAGE_ROWS ||
           (!of->taken.has_bare_headers && of->taken.pages.items[index].data_size >= USUAL_PAGE_SIZE);
}

/* A writer that closes pages by their rows gives all but a chunk's last the same number, and that one no more. */
static bool is_uneven(const probe *of, uint32_t first, uint32_t index) {
    int64_t full = of->pages[first].traits.rows;
    return !is_full(of, index - 1) && (of->pages[index - 1].traits.rows != full || of->pages[index].traits.rows > full);
}

static bool may_join(const probe *of, uint32_t first, uint32_t index, walk_outcome *tallies) {
    const probed_page *next = &of->pages[index];
    if (next->starts_chunk || next->continues_chunk)
        return next->continues_chunk;
    likeness pair = traits_compare(&next[-1].traits, &next->traits);
    tally_add(&tallies->within, pair);
    tallies->full_pages += is_full(of, index - 1);
    tallies->uneven_pages += is_uneven(of, first, index);
    return pair != IMPOSSIBLE;
}

chunk_end column_walk_chunk(column_walk *walk, uint32_t *at, int64_t rows, traits *sum, walk_outcome *tallies) {
    const probed_page *pages = walk->pages->pages;
    uint32_t first = *at;
    /* A chunk takes a page even where `rows` is 0, or no walk would move on. */
    for (; *at < walk->over.end && (*at == first || sum->rows < rows || pages[*at].continues_chunk); ++*at) {
        if (walk->allowance-- <= 0 || (*at > first && !may_join(walk->pages, first, *at, tallies)))
            return CHUNK_MISFIT;
        traits_add(sum, &pages[*at].traits);
        if (sum->rows > rows || !sum->nestings || !sum->storages)
            return CHUNK_MISFIT;
    }
    return sum->rows == rows ? CHUNK_WHOLE : walk->over.ending == ENDS_DATA ? CHUNK_MISFIT : CHUNK_CUT;
}

bool column_walk_next_end(column_walk *walk, uint32_t first, uint32_t *end, int64_t *rows) {
    if (*end == walk->over.end || walk->allowance <= 0 ||
        (*end > first && !may_join(walk->pages, first, *end, &(walk_outcome){0})))
        return false;
    do {
        *rows += walk->pages->pages[(*end)++].traits.rows;
        walk->allowance--;
    } while (*end < walk->over.end && walk->pages->pages[*end].continues_chunk);
    return true;
}

/* One attempt at a row group, whose chunks go to `current`. */
typedef struct attempt {
    walk_outcome outcome; /* with this row group's tallies added */
    chunk_end ending;
    uint32_t end;
    int64_t rows;
    size_t chunks;
} attempt;

static bool agrees_with_column(const column_walk *walk, size_t column, walk_outcome *tallies) {
    const traits *sum = &walk->current.items[column];
    if (!tallies->whole_groups || !sum->rows)
        return true;
    likeness pair = traits_compare(&walk->previous.items[column], sum);
    const traits *before = column ? sum - 1 : &walk->previous.items[walk->columns.count - 1];
    tally_add(&tallies->across, pair);
    tallies->echoes += pair <= ALIKE && traits_compare(before, sum) >= UNLIKE;
    return pair != IMPOSSIBLE;
}

/* Notes in `so_far` where it fails. */
static attempt try_group(column_walk *walk, uint32_t first, int64_t rows, walk_outcome *so_far) {
    attempt tried = {*so_far, CHUNK_WHOLE, first, rows};
    for (; tried.ending == CHUNK_WHOLE && tried.chunks < walk->columns.count; tried.chunks++) {
        const traits *column = &walk->columns.items[tried.chunks];
        traits *sum = &walk->current.items[tried.chunks];
        uint32_t start = tried.end;
        *sum = (traits){column->nestings, column->storages};
        tried.ending = column_walk_chunk(walk, &tried.end, rows, sum, &tried.outcome);
        if (tried.ending != CHUNK_MISFIT && !agrees_with_column(walk, tried.chunks, &tried.outcome))
            tried.ending = CHUNK_MISFIT;
        if (tried.ending == CHUNK_MISFIT && start >= so_far->stuck_page) {
            so_far->stuck_page = start;
            so_far->stuck_column = (int32_t)tried.chunks;
        }
    }
    return tried;
}

/* The rows of the row group before if they fit, and else the fewest. One that is cut comes last. */
static attempt find_group(column_walk *walk, uint32_t first, int64_t usual_rows, walk_outcome *so_far) {
    attempt tried = try_group(walk, first, usual_rows, so_far);
    if (tried.ending == CHUNK_WHOLE || !so_far->whole_groups)
        return tried;
    int64_t rows = 0, cut_rows = tried.ending == CHUNK_CUT ? usual_rows : 0;
    for (uint32_t end = first; column_walk_next_end(walk, first, &end, &rows);) {
        bool could_be_cut = cut_rows == usual_rows && end < walk->over.end && !walk->pages->pages[end].starts_chunk;
        if (rows == usual_rows || could_be_cut)
            continue;
        if ((tried = try_group(walk, first, rows, so_far)).ending == CHUNK_WHOLE)
            return tried;
        cut_rows = !cut_rows && tried.ending == CHUNK_CUT ? rows : cut_rows;
    }
    return cut_rows ? try_group(walk, first, cut_rows, so_far) : (attempt){.ending = CHUNK_MISFIT};
}

walk_outcome column_walk_run(column_walk *walk, int64_t rows) {
    walk_outcome outcome = {.first_rows = rows, .has_one_size = true};
    for (uint32_t at = walk->over.first; at < walk->over.end;) {
        attempt found = find_group(walk, at, rows, &outcome);
        if (found.ending == CHUNK_MISFIT)
            return outcome;
        outcome = found.outcome;
        for (size_t i = 0; i < found.chunks; i++) {
            traits_add(&walk->columns.items[i], &walk->current.items[i]);
            walk->previous.items[i] = walk->current.items[i];
        }
        bool is_resized = found.ending == CHUNK_WHOLE && found.rows != outcome.first_rows;
        outcome.has_one_size &= !outcome.resized_groups && found.rows <= outcome.first_rows;
        outcome.whole_groups += found.ending == CHUNK_WHOLE;
        outcome.resized_groups += is_resized;
        outcome.is_resized_twice |= is_resized && found.rows == rows;
        rows = found.rows;
        at = found.end;
    }
    outcome.reaches_end = true;
    return outcome;
}
