/* Lists of strings that the list owns. A zeroed one is empty. */
#ifndef CREAK_BASE_NAMES_H
#define CREAK_BASE_NAMES_H

#include "base/list.h"

typedef LIST(char *) name_list;

/* All three are false without memory. The first consumes `name`, which is NULL if there was no memory for it. */
bool names_take(name_list *list, char *name);
bool names_add(name_list *list, const char *name);
bool names_add_all(name_list *list, const name_list *others);
void names_clear(name_list *list);

/* For qsort and bsearch, by bytes. */
int names_compare(const void *a, const void *b);

#endif
