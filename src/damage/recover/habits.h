/* Where chunks must begin: by what the format demands, and by what writers do. */
#ifndef CREAK_DAMAGE_RECOVER_HABITS_H
#define CREAK_DAMAGE_RECOVER_HABITS_H

#include "damage/recover/page_list.h"

/* Sets, for each page, the first page at which a chunk that holds it could begin. A chunk has one dictionary, at its
 * start, and one codec, and changes its encoding only to give up the dictionary. */
void find_earliest_starts(const page_list *taken, uint32_t *earliest);

/* Raises them, since a writer begins a new page within a chunk only when the last is full. This is asked only where
 * several layouts fit without it. */
void raise_starts_by_full_pages(const page_list *taken, creak_bytes created_by, uint32_t *earliest);

#endif
