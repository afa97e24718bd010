#include "damage/recover/layout.h"

#include "damage/recover/habits.h"

#include <stdlib.h>

#define NOWHERE UINT32_MAX

enum { ALLOWANCE_AT_FIRST = 1 << 22, ALLOWANCE_PER_PAGE = 64 };

/* A page as the start of a row group. */
typedef struct junction {
    bool is_reached; /* by a step, or as the start of a path */
    bool is_start;
    uint8_t steps;      /* from here that lead to the end: 0, 1, or 2 for more */
    uint32_t first_end; /* where the first chunk of one of them ends */
    uint32_t farthest;  /* where the longest of them ends */
} junction;

/* Pages that are known to fit a kind of leaf. */
typedef struct fitting_range {
    uint32_t first, end;
} fitting_range;

/* The least that a page of the first leaf held when its writer went on to another, in the row groups that are certain.
 */
typedef struct page_size {
    int64_t rows, bytes;
} page_size;

typedef struct search {
    const page_list *taken;
    int32_t leaves;
    int64_t group_rows;
    page_size least_full;   /* zeros while it is not used */
    uint32_t *earliest;     /* see habits.h */
    junction *junctions;    /* for each page and for the end; zeroed between searches */
    fitting_range *fitting; /* for each kind */
    uint32_t *bounds;       /* of the latest step */
    int64_t allowance;
    stretch pages;         /* that are being searched */
    uint32_t last_reached; /* but for the end */
    uint32_t progress;     /* the last page at which any chunk was to begin */
    file_layout out;
    bool had_doubt;
    bool failed; /* for lack of memory */
} search;

static int64_t rows_between(const search *with, int32_t column, uint32_t first, uint32_t end) {
    return page_list_rows_before(with->taken, end, column) - page_list_rows_before(with->taken, first, column);
}

/* Whether the pages, of which there is at least one, could be a chunk of the leaf or the start of one. Pages that are
 * named for a leaf make up whole chunks, so only the kind matters after the first. */
static bool could_be_chunk(search *with, int32_t column, uint32_t first, uint32_t end) {
    uint8_t fit = page_list_fit(with->taken, first, column);
    if (!fit || fit & CONTINUES_ROW || with->earliest[end - 1] > first ||
        !may_start_chunk(&with->taken->pages.items[first]))
        return false;
    int32_t kind = with->taken->kinds.kind_of_leaf[column];
    fitting_range *known = &with->fitting[kind];
    if (first < known->first || first > known->end)
        *known = (fitting_range){first, first};
    for (; known->end < end && page_list_fit_of_kind(with->taken, known->end, kind); with->allowance--)
        known->end++;
    return known->end >= end;
}

/* Passes the pages that hold nothing but the rest of the chunk's last row. */
static uint32_t past_last_row(search *with, int32_t column, uint32_t first, uint32_t end) {
    for (; end < with->pages.end && page_list_fit(with->taken, end, column) & CONTINUES_ROW &&
           rows_between(with, column, end, end + 1) == 0 && with->earliest[end] <= first;
         with->allowance--)
        end++;
    return end;
}

/* The end of the first page that brings a chunk to `rows` or more, or else of the stretch. */
static uint32_t end_for_rows(const search *with, int32_t column, uint32_t first, int64_t rows) {
    uint32_t low = first + 1, high = low;
    for (uint32_t stride = 1; high < with->pages.end && rows_between(with, column, first, high) < rows; stride *= 2) {
        low = high + 1;
        high += MIN(stride, with->pages.end - high);
    }
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (rows_between(with, column, first, middle) < rows)
            low = middle + 1;
        else
            high = middle;
    }
    return high;
}

/* A row group from some page on. `search.bounds` has its chunks up to `whole_chunks`, and then the one that is cut. */
typedef struct step {
    uint32_t first, first_end, end;
    int64_t rows;
    int32_t whole_chunks;
} step;

static bool is_whole(const search *with, const step *taken) {
    return taken->whole_chunks == with->leaves;
}

/* Whether a row group whose first chunk is as `out` has it is possible. */
static bool complete_step(search *with, step *out) {
    uint32_t at = out->first_end;
    with->bounds[0] = out->first;
    for (out->whole_chunks = 1; out->whole_chunks < with->leaves && at < with->pages.end; out->whole_chunks++) {
        int32_t column = out->whole_chunks;
        uint32_t end = end_for_rows(with, column, at, out->rows);
        int64_t rows = rows_between(with, column, at, end);
        with->bounds[column] = at;
        with->progress = MAX(with->progress, at);
        with->allowance--;
        if (rows > out->rows || !could_be_chunk(with, column, at, end))
            return false;
        at = past_last_row(with, column, at, end);
        if (rows < out->rows)
            break;
    }
    out->end = at;
    with->progress = MAX(with->progress, at);
    bool is_last = at == with->pages.end;
    if (!is_last && with->taken->pages.items[at].continues_chunk)
        return false;
    if (with->group_rows && out->rows < with->group_rows &&
        (!is_last || (is_whole(with, out) && with->pages.ending == ENDS_BEFORE_PAGE)))
        return false;
    return is_whole(with, out) || with->pages.ending != ENDS_DATA;
}

static bool is_far_from_full(const search *with, uint32_t index) {
    return rows_between(with, 0, index, index + 1) < with->least_full.rows - with->least_full.rows / 8 &&
           with->taken->pages.items[index].data_size <= with->least_full.bytes;
}

static step before_steps_from(uint32_t first) {
    return (step){.first = first, .first_end = first};
}

/* Moves on to the step with the next longer first chunk. With one column all layouts give the same rows, so only the
 * longest counts. */
static bool next_step(search *with, step *out) {
    while (out->first_end < with->pages.end && with->allowance-- > 0 &&
           (out->first_end == out->first || !is_far_from_full(with, out->first_end - 1)) &&
           could_be_chunk(with, 0, out->first, out->first_end + 1)) {
        out->first_end = past_last_row(with, 0, out->first, out->first_end + 1);
        out->rows = rows_between(with, 0, out->first, out->first_end);
        if (with->group_rows && out->rows > with->group_rows)
            return false;
        bool could_go_on = out->first_end < with->pages.end && could_be_chunk(with, 0, out->first, out->first_end + 1);
        if (!(with->leaves == 1 && could_go_on) && complete_step(with, out))
            return true;
    }
    return false;
}

static void reach(search *with, uint32_t index) {
    with->junctions[index].is_reached = true;
    if (index < with->pages.end)
        with->last_reached = MAX(with->last_reached, index);
}

static void add_start(search *with, uint32_t index) {
    with->junctions[index].is_start = true;
    reach(with, index);
}

/* Giving each page the first leaf that it could have shows how many of them the rest of one row group could hold. */
static void add_starts_after_gap(search *with) {
    int32_t column = 0;
    for (uint32_t i = with->pages.first; i < with->pages.end && with->allowance > 0; i++) {
        column += i > with->pages.first && with->earliest[i] == i;
        for (; column < with->leaves && !page_list_fit(with->taken, i, column); with->allowance--)
            column++;
        with->progress = MAX(with->progress, i);
        if (column >= with->leaves || (with->leaves == 1 && could_be_chunk(with, 0, i, i + 1)))
            return;
        if (page_list_fit(with->taken, i, with->leaves - 1) ||
            (i + 1 == with->pages.end && with->pages.ending != ENDS_DATA))
            add_start(with, i + 1);
    }
}

/* Whether the row group has a later chunk whose bounds are certain. Its pages are then not the end of a larger one. */
static bool has_certain_rows(const search *with, const step *whole) {
    for (int32_t column = 1; column < with->leaves; column++) {
        uint32_t first = with->bounds[column], end = column + 1 < with->leaves ? with->bounds[column + 1] : whole->end;
        if (with->earliest[first] == first && end < with->pages.end && with->earliest[end] == end)
            return true;
    }
    return false;
}

static void search_forwards(search *with) {
    with->last_reached = with->progress = with->pages.first;
    add_start(with, with->pages.first);
    if (!with->pages.starts_file)
        add_starts_after_gap(with);
    for (uint32_t i = with->pages.first; i <= with->last_reached; i++)
        for (step each = before_steps_from(i); with->junctions[i].is_reached && next_step(with, &each);) {
            reach(with, each.end);
            if (i == with->pages.first && is_whole(with, &each) && has_certain_rows(with, &each))
                with->junctions[each.end].is_start = false;
        }
}

static bool leads_to_end(const search *with, uint32_t index) {
    return index == with->pages.end || with->junctions[index].steps > 0;
}

static void search_backwards(search *with) {
    for (uint32_t i = with->last_reached + 1; i-- > with->pages.first;) {
        junction *here = &with->junctions[i];
        for (step each = before_steps_from(i); here->is_reached && next_step(with, &each);)
            if (leads_to_end(with, each.end)) {
                here->steps = here->steps ? 2 : 1;
                here->first_end = each.first_end;
                here->farthest = MAX(here->farthest, each.end);
            }
    }
}

static bool may_join(search *with, int32_t column, uint32_t index, uint32_t end) {
    with->allowance--;
    return page_list_fit(with->taken, index, column) && with->earliest[end - 1] <= index;
}

/* Whether the pages before `end` could be the chunks up to that of `column`, of which the first may lack its start. */
static bool could_lead_to(search *with, int32_t column, uint32_t end, int64_t rows) {
    for (uint32_t first = end; column >= 0 && end > with->pages.first; column--, end = first) {
        do {
            if (!may_join(with, column, --first, end))
                return false;
        } while (first > with->pages.first && (rows_between(with, column, first, end) < rows ||
                                               page_list_fit(with->taken, first, column) & CONTINUES_ROW));
        if (rows_between(with, column, first, end) > rows)
            return false;
    }
    return end == with->pages.first;
}

/* Whether the stretch up to a page could be the end of a row group. This adds the counts of rows, which
 * add_starts_after_gap leaves out because there are many more pages to try than steps that hold. */
static bool could_end_group(search *with, uint32_t end) {
    int32_t last = with->leaves - 1;
    for (uint32_t first = end; first > with->pages.first && may_join(with, last, --first, end);)
        if (with->allowance <= 0 || could_lead_to(with, last - 1, first, rows_between(with, last, first, end)))
            return true;
    return false;
}

/* The first page that every path passes as the start of a row group, or the end. */
static uint32_t find_meeting(search *with) {
    uint32_t meeting = with->junctions[with->pages.end].is_start ? with->pages.end : with->pages.first;
    for (uint32_t i = with->last_reached; i > meeting; i--)
        if (with->junctions[i].is_start && leads_to_end(with, i) && could_end_group(with, i))
            meeting = i;
    for (uint32_t i = with->pages.first; i < meeting && i <= with->last_reached; i++)
        meeting = MAX(meeting, with->junctions[i].farthest);
    return meeting;
}

static void add_group(search *with, const step *certain) {
    file_layout *out = &with->out;
    int32_t last = with->leaves - 1;
    bool may_go_on = certain->end == with->pages.end && with->pages.ending != ENDS_DATA && with->taken->splits_rows;
    placed_group group = {certain->rows, may_go_on};
    if (!LIST_RESERVE(&out->bounds, out->bounds.count + (size_t)last + 2) || !LIST_PUSH(&out->groups, group)) {
        with->failed = true;
        return;
    }
    bool has_cut_chunk = !is_whole(with, certain) && with->bounds[certain->whole_chunks] != NOWHERE;
    for (int32_t i = 0; i <= with->leaves; i++)
        out->bounds.items[out->bounds.count++] =
            i < certain->whole_chunks + has_cut_chunk ? with->bounds[i] : certain->end;
    out->whole_groups += is_whole(with, certain);
    out->placed_pages += certain->end - certain->first;
}

/* For the latest step. Choices come in rising order, and those in the middle make way. */
static void add_choice(const search *with, int64_t rows, ambiguity *doubt) {
    layout_choice *middle = doubt->choices + MOST_CHOICES / 2;
    if (doubt->choice_count >= MOST_CHOICES)
        memmove(middle, middle + 1, (MOST_CHOICES / 2 - 1) * sizeof *middle);
    layout_choice *choice = &doubt->choices[MIN(doubt->choice_count, MOST_CHOICES - 1)];
    doubt->choice_count++;
    choice->rows = rows;
    memcpy(choice->starts, with->bounds, (size_t)MIN(with->leaves, COLUMNS_SHOWN) * sizeof *with->bounds);
}

static void add_ambiguity(search *with, uint32_t first) {
    ambiguity found = {first};
    for (step each = before_steps_from(first); next_step(with, &each);)
        if (is_whole(with, &each) && leads_to_end(with, each.end))
            add_choice(with, each.rows, &found);
    with->failed |= !LIST_PUSH(&with->out.ambiguities, found);
}

/* The search gave up. For the first stretch where it does, the sizes that fit its start are still worth a little more.
 */
static void add_unsearched(search *with) {
    ambiguity found = {with->pages.first};
    with->allowance = with->out.ambiguities.count == 0 && with->pages.starts_file ? ALLOWANCE_AT_FIRST : 0;
    for (step each = before_steps_from(found.first); next_step(with, &each);)
        if (is_whole(with, &each))
            add_choice(with, each.rows, &found);
    with->allowance = 0;
    with->failed |= !LIST_PUSH(&with->out.ambiguities, found);
}

/* A damaged page is given to a flat column, though it may be the first of a list's. Only the counts of a whole row
 * group would show that. */
static bool may_hide_list(const search *with, const step *cut) {
    for (uint32_t i = cut->first; with->taken->kinds.level_widths > 1 && i < cut->end; i++)
        if (with->taken->pages.items[i].is_damaged)
            return true;
    return false;
}

/* `keeps_cut_group` is false where the stretch was ended at a page that fits nowhere, since the fault may lie earlier.
 */
static void add_certain_groups(search *with, bool keeps_cut_group) {
    uint32_t at = find_meeting(with);
    int64_t allowance = with->allowance;
    while (at < with->pages.end && with->junctions[at].steps == 1) {
        step only = {at, with->junctions[at].first_end};
        only.rows = rows_between(with, 0, at, only.first_end);
        for (int32_t i = 0; i < with->leaves; i++)
            with->bounds[i] = NOWHERE;
        complete_step(with, &only);
        if (is_whole(with, &only) || (keeps_cut_group && !may_hide_list(with, &only)))
            add_group(with, &only);
        at = only.end;
    }
    with->allowance = allowance;
    if (at < with->pages.end)
        add_ambiguity(with, at);
}

/* False if no layout fits the stretch. */
static bool place_stretch(search *with, stretch pages, bool keeps_cut_group) {
    with->pages = pages;
    search_forwards(with);
    bool has_layout = with->junctions[pages.end].is_reached;
    if (has_layout)
        search_backwards(with);
    if (with->allowance <= 0) {
        add_unsearched(with);
        has_layout = true;
    } else if (has_layout) {
        add_certain_groups(with, keeps_cut_group);
    }
    memset(with->junctions + pages.first, 0, (with->last_reached - pages.first + (size_t)1) * sizeof(junction));
    with->junctions[pages.end] = (junction){0};
    return has_layout;
}

/* The page to leave out where the search has stuck: a damaged one in that chunk, whose header may mislead. */
static uint32_t find_obstacle(search *with) {
    const found_page *pages = with->taken->pages.items;
    uint32_t stuck = MIN(with->progress, with->pages.end - 1);
    for (uint32_t i = stuck; i < with->pages.end && with->earliest[i] <= stuck && with->allowance-- > 0; i++)
        if (pages[i].is_damaged)
            return i;
    if (!with->out.dead_ends++)
        with->out.first_dead_end = pages[stuck].start;
    return stuck;
}

static void place_around_obstacles(search *with, stretch rest) {
    while (rest.first < rest.end && !place_stretch(with, rest, true)) {
        uint32_t obstacle = find_obstacle(with);
        if (obstacle > rest.first)
            place_stretch(with, (stretch){rest.first, obstacle, rest.starts_file, ENDS_BEFORE_PAGE}, false);
        rest.first = obstacle + 1;
        rest.starts_file = false;
    }
}

void layout_clear(file_layout *found) {
    free(found->groups.items);
    free(found->bounds.items);
    free(found->ambiguities.items);
    *found = (file_layout){0};
}

/* Searches under the present rules, and keeps the result if it contradicts fewer pages than `best`, or places more. */
static void try_rules(search *with, bool is_first, file_layout *best) {
    with->allowance = ALLOWANCE_AT_FIRST + ALLOWANCE_PER_PAGE * (int64_t)with->taken->pages.count;
    for (size_t i = 0; i < with->taken->stretches.count; i++)
        place_around_obstacles(with, with->taken->stretches.items[i]);
    file_layout *found = &with->out;
    if (is_first || found->dead_ends < best->dead_ends ||
        (found->dead_ends == best->dead_ends && found->placed_pages > best->placed_pages)) {
        layout_clear(best);
        memcpy(best, found, sizeof *best);
        memset(found, 0, sizeof *found);
    }
    layout_clear(found);
}

static page_size find_least_full(const search *with, const file_layout *found) {
    page_size least = {INT64_MAX, INT64_MAX};
    for (size_t group = 0; group < found->groups.count; group++) {
        const uint32_t *bounds = layout_bounds(found, with->taken, group);
        for (uint32_t i = bounds[0]; i == bounds[0] || i + 1 < bounds[1]; i++) {
            least.rows = MIN(least.rows, rows_between(with, 0, i, i + 1));
            least.bytes = MIN(least.bytes, with->taken->pages.items[i].data_size);
        }
    }
    return least;
}

/* Each round narrows the layouts of the one before, and is asked only if that left something in doubt. */
static void try_group_rows(search *with, int64_t group_rows, creak_bytes created_by, bool is_first, file_layout *best) {
    with->group_rows = with->leaves > 1 ? group_rows : 0;
    find_earliest_starts(with->taken, with->earliest);
    try_rules(with, is_first, best);
    if (best->ambiguities.count == 0)
        return;
    with->had_doubt = true;
    raise_starts_by_full_pages(with->taken, created_by, with->earliest);
    try_rules(with, false, best);
    if (best->ambiguities.count == 0 || best->whole_groups == 0 || with->leaves == 1)
        return;
    with->least_full = find_least_full(with, best);
    try_rules(with, false, best);
    with->least_full = (page_size){0};
}

bool layout_find(const page_list *taken, int64_t group_rows, creak_bytes created_by, file_layout *out) {
    *out = (file_layout){0};
    size_t pages = taken->pages.count, leaves = (size_t)taken->columns->leaf_count;
    search with = {.taken = taken,
                   .leaves = taken->columns->leaf_count,
                   .earliest = malloc((pages + 1) * sizeof *with.earliest),
                   .junctions = calloc(pages + 1, sizeof *with.junctions),
                   .fitting = calloc(leaves + 1, sizeof *with.fitting),
                   .bounds = malloc((leaves + 1) * sizeof *with.bounds)};
    with.failed = !with.earliest || !with.junctions || !with.fitting || !with.bounds;
    if (!with.failed)
        try_group_rows(&with, group_rows, created_by, true, out);
    /* The pages outrank the caller's number where they leave no doubt. */
    if (!with.failed && group_rows && out->dead_ends)
        try_group_rows(&with, 0, created_by, false, out);
    out->rests_on_assumptions = with.had_doubt || group_rows;
    free(with.earliest);
    free(with.junctions);
    free(with.fitting);
    free(with.bounds);
    return !with.failed;
}
