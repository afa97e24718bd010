#include "io/listing.h"

#include "io/glob.h"
#include "io/pattern.h"

#include <stdlib.h>

bool listing_copy(listing *to, const listing *from) {
    memcpy(to->skipped, from->skipped, sizeof to->skipped);
    if (!LIST_RESERVE(&to->warnings, from->warnings.count))
        return false;
    for (; to->warnings.count < from->warnings.count; to->warnings.count++)
        to->warnings.items[to->warnings.count] = creak_error_copy(from->warnings.items[to->warnings.count]);
    return names_add_all(&to->includes, &from->includes) && names_add_all(&to->excludes, &from->excludes) &&
           names_add_all(&to->folders, &from->folders) && names_add_all(&to->folder_patterns, &from->folder_patterns) &&
           names_add_all(&to->unlisted, &from->unlisted);
}

void listing_clear(listing *rules) {
    names_clear(&rules->includes);
    names_clear(&rules->excludes);
    names_clear(&rules->folders);
    names_clear(&rules->folder_patterns);
    names_clear(&rules->unlisted);
    error_list_clear(&rules->warnings);
}

static bool ends_with(const char *name, const char *end) {
    size_t size = strlen(name), end_size = strlen(end);
    return size >= end_size && strcmp(name + size - end_size, end) == 0;
}

/* Hadoop's rule, with Spark's exception: a folder named _key=value is a partition. */
static bool is_hidden(const listing *rules, const char *name) {
    for (size_t size; *name; name += size + (name[size] == '/')) {
        size = strcspn(name, "/");
        bool is_partition = name[size] == '/' && memchr(name, '=', size);
        if ((*name == '.' || (*name == '_' && !is_partition)) &&
            !(rules->pattern && pattern_shows(rules->pattern, name)))
            return true;
    }
    return false;
}

/* A pattern may start with the folder as it was given. One of `includes` without a slash is for the file's own name,
 * since Spark calls its folders "name.parquet" too. */
static bool any_matches(const name_list *patterns, bool are_includes, const char *folder, const char *name) {
    size_t size = folder ? strlen(folder) - ends_with(folder, "/") : 0;
    for (size_t i = 0; i < patterns->count; i++) {
        const char *pattern = patterns->items[i];
        bool or_folder = !are_includes || strchr(pattern, '/');
        bool has_folder = size && strncmp(pattern, folder, size) == 0 && pattern[size] == '/';
        if (glob_matches(pattern, name, or_folder) || (has_folder && glob_matches(pattern + size, name, or_folder)))
            return true;
    }
    return false;
}

static bool is_ruled_out(const listing *rules, const char *folder, const char *name) {
    return any_matches(&rules->excludes, false, folder, name) ||
           (rules->includes.count && !ends_with(name, "/") && !any_matches(&rules->includes, true, folder, name));
}

static bool is_asked_for(const listing *rules, const char *name) {
    return !rules->pattern || pattern_matches(rules->pattern, name);
}

bool listing_allows(const listing *rules, const char *folder, const char *name) {
    return is_asked_for(rules, name) && !(folder && is_hidden(rules, name)) && !is_ruled_out(rules, folder, name);
}

bool listing_would_take(const listing *rules, size_t index, const char *name) {
    listing as_then = *rules;
    as_then.pattern = *rules->folder_patterns.items[index] ? rules->folder_patterns.items[index] : NULL;
    return listing_allows(&as_then, rules->folders.items[index], name);
}

typedef struct table_format {
    const char *name;
    const char *metadata; /* the folder, which is in the table's own */
    const char *proof;    /* part of a name in it; "" where the folder's own name is enough */
    const char *deletes;  /* the files among the data that mark rows as deleted, and are not Parquet */
} table_format;

static const table_format formats[] = {
    {"a Delta", "_delta_log/", "", "deletion_vector_*.bin"},
    {"a Hudi", ".hoodie/", "", ""},
    {"an Iceberg", "metadata/", ".metadata.json", "*.puffin"},
};

typedef struct table {
    creak_bytes root; /* relative, and empty or with a '/' at its end */
    const table_format *format;
} table;

typedef LIST(table) table_list;

static int compare_tables(const void *left, const void *right) {
    const table *a = left, *b = right;
    int order = memcmp(a->root.data, b->root.data, MIN(a->root.size, b->root.size));
    if (order == 0 && a->root.size != b->root.size)
        return a->root.size < b->root.size ? -1 : 1;
    return order ? order : (int)(a->format - b->format);
}

static bool starts_with(const char *name, const char *start) {
    return strncmp(name, start, strlen(start)) == 0;
}

/* Adds the table that the name is proof of, if any. */
static bool note_table(table_list *tables, const char *name) {
    for (const char *part = name, *slash; (slash = strchr(part, '/')); part = slash + 1) {
        for (const table_format *format = formats; format < formats + COUNT_OF(formats); format++) {
            table found = {{(const uint8_t *)name, (size_t)(part - name)}, format};
            if (!starts_with(part, format->metadata) || !strstr(slash, format->proof))
                continue;
            return (tables->count && compare_tables(&found, &tables->items[tables->count - 1]) == 0) ||
                   LIST_PUSH(tables, found);
        }
    }
    return true;
}

/* The first table, from the top, whose folder holds the name; NULL if there is none. `*is_metadata` is set if the name
 * is one of any such table's own files. */
static const table *table_around(const table_list *tables, const char *name, bool *is_metadata) {
    const table *first = NULL;
    for (const char *part = name; tables->count && part; part = (part = strchr(part, '/')) ? part + 1 : NULL) {
        for (const table_format *format = formats; format < formats + COUNT_OF(formats); format++) {
            table key = {{(const uint8_t *)name, (size_t)(part - name)}, format};
            const table *found = bsearch(&key, tables->items, tables->count, sizeof key, compare_tables);
            *is_metadata |=
                found && (starts_with(part, format->metadata) || glob_matches(format->deletes, part, false));
            first = first ? first : found;
        }
    }
    return first;
}

static bool warn_of_table(listing *rules, const char *folder, const table *found) {
    text path = {0};
    text_add(&path, folder);
    text_add_bytes(&path, found->root.data, found->root.size);
    char *name = text_finish(&path);
    creak_error *warning = name ? ERROR_AT(place_of_file(name), TABLE_FOLDER,
                                           "The folder holds %s table, and creak reads every data file in it: the rows "
                                           "include any that the table has deleted or replaced",
                                           found->format->name)
                                : error_static_no_memory();
    free(name);
    if (creak_error_reason(warning) == CREAK_REASON_TABLE_FOLDER && LIST_PUSH(&rules->warnings, warning))
        return true;
    creak_error_free(warning);
    return false;
}

static bool add_folder(listing *rules, const char *folder) {
    text path = {0};
    text_format(&path, "%s%s", folder, ends_with(folder, "/") ? "" : "/");
    return names_take(&rules->folders, text_finish(&path)) &&
           names_add(&rules->folder_patterns, rules->pattern ? rules->pattern : "");
}

/* Why the name is left out, or CREAK_UNKNOWN. */
static int cause_of_skip(const listing *rules, const char *folder, const char *name, bool is_metadata) {
    if (is_metadata)
        return CREAK_SKIPPED_TABLE_METADATA;
    if (folder && is_hidden(rules, name))
        return CREAK_SKIPPED_HIDDEN;
    return is_ruled_out(rules, folder, name) ? CREAK_SKIPPED_BY_PATTERN : CREAK_UNKNOWN;
}

bool listing_choose(listing *rules, const char *folder, const char *const *names, size_t count, bool *chosen) {
    table_list tables = {0};
    bool has_memory = !folder || add_folder(rules, folder);
    for (size_t i = 0; folder && has_memory && i < count; i++)
        has_memory = note_table(&tables, names[i]);
    if (tables.count)
        qsort(tables.items, tables.count, sizeof *tables.items, compare_tables);
    const table *last_warned = NULL;
    for (size_t i = 0; has_memory && i < count; i++) {
        chosen[i] = false;
        if (!is_asked_for(rules, names[i]))
            continue;
        bool is_metadata = false;
        const table *around = table_around(&tables, names[i], &is_metadata);
        int cause = cause_of_skip(rules, folder, names[i], is_metadata);
        /* Object stores have empty objects that stand for folders. */
        bool is_marker = folder && (!*names[i] || ends_with(names[i], "/") || ends_with(names[i], "_$folder$"));
        chosen[i] = cause == CREAK_UNKNOWN && !is_marker;
        if (cause != CREAK_UNKNOWN)
            rules->skipped[cause]++;
        if (chosen[i] && around && around != last_warned)
            has_memory = warn_of_table(rules, rules->folders.items[rules->folders.count - 1], last_warned = around);
    }
    free(tables.items);
    return has_memory;
}
