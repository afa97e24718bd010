#include "damage/recover/neighbours.h"

#include "base/text.h"
#include "io/disk.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

static int may_be_data_file(const struct dirent *entry) {
    return entry->d_name[0] != '.' && entry->d_name[0] != '_' &&
           (entry->d_type == DT_REG || entry->d_type == DT_LNK || entry->d_type == DT_UNKNOWN);
}

static int compare_names(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static creak_error *add_neighbour(const origin *file, size_t folder_size, const char *name, origin_list *out) {
    text path = {0};
    text_add_bytes(&path, file->name, folder_size);
    text_add(&path, name);
    creak_error *error = path.failed || !LIST_RESERVE(out, out->count + 1)
                             ? error_no_memory(file->name)
                             : origin_of_disk_file(path.data, &out->items[out->count]);
    out->count += !error;
    free(path.data);
    return error;
}

creak_error *origins_beside(const origin *file, size_t most, origin_list *out) {
    if (!origin_is_disk_file(file))
        return NULL;
    const char *slash = strrchr(file->name, '/'), *name = slash ? slash + 1 : file->name;
    size_t folder_size = (size_t)(name - file->name);
    char *folder = folder_size ? strndup(file->name, folder_size) : strdup(".");
    struct dirent **entries = NULL;
    int listed = folder ? scandir(folder, &entries, may_be_data_file, compare_names) : -1;
    creak_error *error = !folder || (listed < 0 && errno == ENOMEM) ? error_no_memory(file->name) : NULL;
    free(folder);
    size_t count = (size_t)MAX(listed, 0), own = 0;
    while (own < count && strcmp(entries[own]->d_name, name) < 0)
        own++;
    size_t first = MIN(own - MIN(own, most / 2), count - MIN(count, most));
    for (size_t i = 0; i < count; i++) {
        if (!error && i >= first && i < first + most && strcmp(entries[i]->d_name, name) != 0)
            error = add_neighbour(file, folder_size, entries[i]->d_name, out);
        free(entries[i]);
    }
    free(entries);
    return error;
}
