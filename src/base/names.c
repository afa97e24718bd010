#include "base/names.h"

#include <stdlib.h>
#include <string.h>

bool names_take(name_list *list, char *name) {
    if (name && LIST_PUSH(list, name))
        return true;
    free(name);
    return false;
}

bool names_add(name_list *list, const char *name) {
    return names_take(list, strdup(name));
}

bool names_add_all(name_list *list, const name_list *others) {
    for (size_t i = 0; i < others->count; i++)
        if (!names_add(list, others->items[i]))
            return false;
    return true;
}

void names_clear(name_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (name_list){0};
}

int names_compare(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}
