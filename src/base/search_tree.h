/* What POSIX's tsearch lacks. */
#ifndef CREAK_BASE_SEARCH_TREE_H
#define CREAK_BASE_SEARCH_TREE_H

#include <search.h>

static inline void search_tree_clear(void **root, int (*compare)(const void *, const void *),
                                     void (*free_item)(void *)) {
    while (*root) {
        void *item = *(void **)*root;
        tdelete(item, root, compare);
        free_item(item);
    }
}

#endif
