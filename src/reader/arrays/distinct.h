/* Removes repeated entries from a dictionary that a piece made for itself: pandas, for one, refuses them. */
#ifndef CREAK_READER_ARRAYS_DISTINCT_H
#define CREAK_READER_ARRAYS_DISTINCT_H

#include "reader/arrays/strings.h"

/* Keeps the first of equal strings, and points `indices` at those. Each index names a string, if there is any. */
bool strings_keep_distinct(string_store *store, uint32_t *indices, size_t count, fault *problem);

#endif
