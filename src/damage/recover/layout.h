/* From listed pages to chunks and row groups.
 *
 * Pages lie in the order of row group, then leaf, and every chunk of a row group has the same number of rows. So once
 * the end of a row group's first chunk is chosen, that number decides where each of its other chunks ends, or shows
 * that the choice was wrong. Each choice that holds is a step from one page to another, and a layout is a path of steps
 * through a whole stretch. The last step may be a row group that the end of the stretch cuts short.
 *
 * Take the columns (id INT64, fare DOUBLE, city STRING), where a page of PLAIN values fits both of the first two, and a
 * file that was cut in page 9:
 *
 *     page     0      1      2      3      4       5      6      7      8      9
 *     fits     id     id     id     id     city    id     id     id     id     (cut)
 *              fare   fare   fare   fare           fare   fare   fare   fare
 *     rows     1000   500    1000   500    1500    1000   500    1000   500
 *
 *     from 0   [id 1000]     fare would end inside page 2                              no step
 *              [id 1500    ] [fare 1500  ] [city]                                      to 5
 *              [id 2500           ] [fare  page 4 does not fit                         no step
 *              [id 3000                  ] page 4 does not fit fare                    no step
 *     from 5                                       [id 1500    ] [fare 1500  ] cut     to the end
 *                                                  [id 2500           ] [fare  cut     to the end
 *                                                  [id 3000                  ] cut     to the end
 *
 * Every path takes the step from 0 to 5, so that row group is certain. Pages 5 to 8 are on three paths that give
 * different rows, so they are left out, unless the caller says that row groups have 1500 rows, or habits.h rules out
 * the others. The second row group then has `id` and `fare`, and lacks `city`.
 *
 * After a gap the place in the row group is unknown, so a path may begin at any page before which the stretch could be
 * the end of one. Only what follows the page where all paths meet is certain.
 *
 * The search makes one pass forwards, to mark the pages that steps reach, and one backwards, to count the steps from
 * each that lead to the end. Both share a budget of work per page, and what is undecided when that runs out
 * is in doubt. So time is linear in the file's size, whatever its contents. */
#ifndef CREAK_DAMAGE_RECOVER_LAYOUT_H
#define CREAK_DAMAGE_RECOVER_LAYOUT_H

#include "damage/recover/page_list.h"

typedef struct placed_group {
    int64_t rows;
    bool may_lack_end_of_row; /* its last chunk might go on in a page that is lost */
} placed_group;

enum { MOST_CHOICES = 8, COLUMNS_SHOWN = 4 };

/* A whole row group that could come next. */
typedef struct layout_choice {
    int64_t rows;
    uint32_t starts[COLUMNS_SHOWN]; /* the pages at which its first chunks begin */
} layout_choice;

/* Pages from which several layouts go on. */
typedef struct ambiguity {
    uint32_t first;
    int32_t choice_count;                /* may be 0, or more than are kept */
    layout_choice choices[MOST_CHOICES]; /* the smallest and the largest, in rising order */
} ambiguity;

/* A zeroed one is empty. */
typedef struct file_layout {
    LIST(placed_group) groups;
    LIST(uint32_t) bounds; /* for each group, the first page of each chunk and then the end; a missing chunk is empty */
    LIST(ambiguity) ambiguities; /* in the order of their pages */
    int64_t whole_groups, placed_pages;
    int64_t dead_ends;         /* pages that seem sound, at which no layout goes on */
    int64_t first_dead_end;    /* its offset */
    bool rests_on_assumptions; /* the pages alone left a doubt, or a size was given */
} file_layout;

/* Finds the row groups that are certain. `group_rows`, unless it is 0, chooses between layouts; `created_by` names the
 * likely writer. False without memory; `out` is to be cleared anyway. */
bool layout_find(const page_list *taken, int64_t group_rows, creak_bytes created_by, file_layout *out);
void layout_clear(file_layout *found);

static inline const uint32_t *layout_bounds(const file_layout *found, const page_list *taken, size_t group) {
    return found->bounds.items + group * ((size_t)taken->columns->leaf_count + 1);
}

#endif
