/* A part of an upload that was stored twice leaves a gap, after which the pages before it come again. */
#ifndef CREAK_DAMAGE_RECOVER_REPEATS_H
#define CREAK_DAMAGE_RECOVER_REPEATS_H

#include "damage/recover/page_list.h"

/* Moves the start of each stretch past the pages that repeat the end of the stretch before. False without memory. */
bool skip_repeated_pages(page_list *taken);

#endif
