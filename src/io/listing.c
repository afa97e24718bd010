#include "io/listing.h"

#include "io/glob.h"
#include "io/pattern.h"

#include <stdlib.h>

bool listing_copy(listing *to, const listing *from) {
    memcpy(to->skipped, from->skipped, sizeof to->skipped);
    to->table = creak_error_copy(from->table);
    return names_add_all(&to->includes, &from->includes) && names_add_all(&to->excludes, &from->excludes) &&
           names_add_all(&to->folders, &from->folders) && names_add_all(&to->folder_patterns, &from->folder_patterns) &&
           names_add_all(&to->unlisted, &from->unlisted) && names_add_all(&to->too_new, &from->too_new) &&
           names_add_all(&to->tables, &from->tables);
}

void listing_clear(listing *rules) {
    names_clear(&rules->includes);
    names_clear(&rules->excludes);
    names_clear(&rules->folders);
    names_clear(&rules->folder_patterns);
    names_clear(&rules->unlisted);
    names_clear(&rules->too_new);
    names_clear(&rules->tables);
    creak_error_free(rules->table);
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
    const char *metadata;  /* the folder, which is in the table's own */
    const char *proofs[3]; /* patterns for a name in it; none where the folder's own name is enough */
    const char *deletes;   /* the files among the data that mark rows as deleted, and are not Parquet */
} table_format;

/* Iceberg's manifests count too, since they may fill the first page of a store's listing. */
static const table_format formats[] = {
    {"a Delta", "_delta_log/", {NULL}, "deletion_vector_*.bin"},
    {"a Hudi", ".hoodie/", {NULL}, ""},
    {"an Iceberg", "metadata/", {"*.metadata.json*", "snap-*.avro", "*-m[0-9]*.avro"}, "*.puffin"},
};

const char *table_mark(size_t index) {
    return index < COUNT_OF(formats) ? formats[index].metadata : NULL;
}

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

static const table_format *format_proved_by(const char *name) {
    for (const table_format *format = formats; format < formats + COUNT_OF(formats); format++) {
        if (!starts_with(name, format->metadata))
            continue;
        bool is_proof = !format->proofs[0];
        for (size_t i = 0; !is_proof && i < COUNT_OF(format->proofs); i++)
            is_proof = glob_matches(format->proofs[i], name, false);
        return is_proof ? format : NULL;
    }
    return NULL;
}

bool name_proves_table(const char *name) {
    return format_proved_by(name) != NULL;
}

/* Adds the table that the name is proof of, if any. */
static bool add_table(table_list *tables, const char *name) {
    for (const char *part = name, *slash; (slash = strchr(part, '/')); part = slash + 1) {
        table found = {{(const uint8_t *)name, (size_t)(part - name)}, format_proved_by(part)};
        if (found.format)
            return (tables->count && compare_tables(&found, &tables->items[tables->count - 1]) == 0) ||
                   LIST_PUSH(tables, found);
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

static void refuse_table(listing *rules, const char *folder, const table *found) {
    text path = {0};
    text_add(&path, folder);
    text_add_bytes(&path, found->root.data, found->root.size);
    creak_error *error = path.failed ? error_no_memory(folder)
                                     : ERROR_AT(place_of_file(path.data), TABLE_FOLDER,
                                                "The folder holds %s table, whose log creak does not read. Its files "
                                                "may hold rows that the table has deleted or replaced",
                                                found->format->name);
    error_keep_first(&rules->table, error_with_hint(error, "ignore-table-log", "reads them all the same"));
    free(path.data);
}

void listing_note_table(listing *rules, const char *folder, const char *name) {
    table found = {bytes_of_text(""), format_proved_by(name)};
    if (found.format && !rules->table)
        refuse_table(rules, folder, &found);
}

bool listing_table_holds(const listing *rules, const char *path) {
    bool holds = creak_error_file(rules->table) && starts_with(path, creak_error_file(rules->table));
    for (size_t i = 0; i < rules->tables.count; i++)
        holds = holds || starts_with(path, rules->tables.items[i]);
    return holds;
}

static bool add_folder(listing *rules, const char *folder) {
    text path = {0};
    text_format(&path, "%s%s", *folder ? folder : ".", ends_with(folder, "/") ? "" : "/");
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
        has_memory = add_table(&tables, names[i]);
    for (size_t i = 0; has_memory && i < tables.count; i++) {
        text path = {0};
        text_add(&path, rules->folders.items[rules->folders.count - 1]);
        text_add_bytes(&path, tables.items[i].root.data, tables.items[i].root.size);
        has_memory = names_take(&rules->tables, text_finish(&path));
    }
    if (tables.count)
        qsort(tables.items, tables.count, sizeof *tables.items, compare_tables);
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
        if (chosen[i] && around && !rules->table)
            refuse_table(rules, rules->folders.items[rules->folders.count - 1], around);
    }
    free(tables.items);
    return has_memory;
}
