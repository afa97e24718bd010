/* Finding a field by a path that a person wrote. */
#include "format/schema/find.h"

#include <stdlib.h>

enum { LONGEST_COMPARED = 64, NAMES_LISTED = 8, LOOKUPS_WITHOUT_TABLE = 8 };

/* Chains keep the order of a group's children. Names that were made to collide cost no more than a plain search. */
typedef struct name_entry {
    const creak_field *field;
    struct name_entry *next;
} name_entry;

/* FNV-1a, since a path is hashed a letter at a time. It starts from the group, so one table serves all groups. */
static uint64_t hash_start(const creak_field *group) {
    return (uint64_t)(uintptr_t)group * UINT64_C(0x9e3779b97f4a7c15);
}

static uint64_t hash_add(uint64_t hash, char letter) {
    return (hash ^ (uint8_t)letter) * UINT64_C(0x100000001b3);
}

static uint64_t hash_name(const creak_field *group, const char *name) {
    uint64_t hash = hash_start(group);
    while (*name)
        hash = hash_add(hash, *name++);
    return hash;
}

static name_entry **bucket_of(const field_finder *finder, uint64_t hash) {
    return &finder->buckets[(hash ^ hash >> 32) % finder->bucket_count];
}

static size_t count_beneath(const creak_field *group) {
    size_t count = (size_t)group->child_count;
    for (int32_t i = 0; i < group->child_count; i++)
        count += count_beneath(&group->children[i]);
    return count;
}

/* Returns the next unused entry. */
static name_entry *add_beneath(field_finder *finder, const creak_field *group, name_entry *unused) {
    for (int32_t i = group->child_count; i-- > 0;) {
        name_entry **bucket = bucket_of(finder, hash_name(group, group->children[i].name));
        *unused = (name_entry){&group->children[i], *bucket};
        *bucket = unused;
        unused = add_beneath(finder, &group->children[i], unused + 1);
    }
    return unused;
}

static void count_lookup(field_finder *finder) {
    if (finder->lookups++ != LOOKUPS_WITHOUT_TABLE)
        return;
    finder->bucket_count = count_beneath(finder->root) + 1;
    finder->entries = malloc(finder->bucket_count * sizeof *finder->entries);
    finder->buckets = finder->entries ? calloc(finder->bucket_count, sizeof *finder->buckets) : NULL;
    if (finder->buckets)
        add_beneath(finder, finder->root, finder->entries);
}

void field_finder_clear(field_finder *finder) {
    free(finder->entries);
    free(finder->buckets);
    *finder = (field_finder){.root = finder->root};
}

/* The children of a group, in order, whose names may have a certain hash. Without a table that is all of them. */
typedef struct candidates {
    const creak_field *group;
    const name_entry *entry;
    int32_t index;
} candidates;

static candidates candidates_of(const field_finder *finder, const creak_field *group, uint64_t hash) {
    return finder->buckets ? (candidates){group, *bucket_of(finder, hash), group->child_count}
                           : (candidates){group, NULL, 0};
}

static const creak_field *next_candidate(candidates *left) {
    while (left->entry) {
        const creak_field *field = left->entry->field;
        left->entry = left->entry->next;
        if (field->parent == left->group)
            return field;
    }
    return left->index < left->group->child_count ? &left->group->children[left->index++] : NULL;
}

static const creak_field *child_named(const field_finder *finder, const creak_field *group, const char *name) {
    candidates left = candidates_of(finder, group, hash_name(group, name));
    const creak_field *child = next_candidate(&left);
    while (child && strcmp(child->name, name) != 0)
        child = next_candidate(&left);
    return child;
}

static const char *after_quoted(const char *path, const char *name) {
    if (*path++ != '"')
        return NULL;
    for (; *name; name++) {
        if (*path++ != *name || (*name == '"' && *path++ != '"'))
            return NULL;
    }
    return *path == '"' ? path + 1 : NULL;
}

static const char *after_bare(const char *path, const char *name) {
    size_t size = strlen(name);
    return strncmp(path, name, size) == 0 ? path + size : NULL;
}

/* What follows `name`, bare or quoted, at the start of `path`: nothing, or a dot and more. NULL if it is not there. */
static const char *after_name(const char *path, const char *name) {
    const char *rest = after_quoted(path, name);
    if (!rest)
        rest = after_bare(path, name);
    return rest && (*rest == '\0' || *rest == '.') ? rest : NULL;
}

/* Likewise for the names below `outer` down to `inner`, each after a dot. */
static const char *after_inner_names(const char *rest, const node *outer, const node *inner) {
    if (inner == outer || !inner)
        return rest;
    rest = after_inner_names(rest, outer, inner->parent);
    return rest && *rest == '.' ? after_name(rest + 1, inner->name) : NULL;
}

static const creak_field *find_member(const field_finder *finder, const creak_field *group, const char *path);

/* Inner names are taken if they are all there, and that is never undone, so no field is tried twice. */
static const creak_field *find_beneath(const field_finder *finder, const creak_field *field, const char *rest) {
    if (*rest == '\0')
        return field;
    if (field->type != CREAK_TYPE_LIST && field->type != CREAK_TYPE_MAP)
        return find_member(finder, field, rest + 1);
    const char *past_inner_names = after_inner_names(rest, field->node, field->children->node);
    return find_beneath(finder, field->children, past_inner_names ? past_inner_names : rest);
}

/* Of the children whose name starts a path, the first under which the rest of it is found. */
typedef struct path_search {
    const field_finder *finder;
    const creak_field *group;
    const char *path;
    const creak_field *child, *found;
} path_search;

/* Tries the children whose name has `hash` and `size`, and is followed in the path by `rest`. */
static void try_name(path_search *search, uint64_t hash, size_t size, const char *rest) {
    candidates left = candidates_of(search->finder, search->group, hash);
    for (const creak_field *child; (child = next_candidate(&left)) && (!search->child || child < search->child);) {
        bool fits = after_name(search->path, child->name) == rest && strlen(child->name) == size;
        const creak_field *found = fits ? find_beneath(search->finder, child, rest) : NULL;
        if (found) {
            search->child = child;
            search->found = found;
        }
    }
}

static void try_quoted_name(path_search *search) {
    uint64_t hash = hash_start(search->group);
    const char *at = search->path + 1;
    size_t size = 0;
    for (; *at && (*at != '"' || at[1] == '"'); at += *at == '"' ? 2 : 1, size++)
        hash = hash_add(hash, *at);
    if (*at && (at[1] == '\0' || at[1] == '.'))
        try_name(search, hash, size, at + 1);
}

static const creak_field *find_member(const field_finder *finder, const creak_field *group, const char *path) {
    path_search search = {finder, group, path, NULL, child_named(finder, group, path)};
    if (search.found)
        return search.found;
    if (*path == '"')
        try_quoted_name(&search);
    uint64_t hash = hash_start(group);
    for (const char *at = path; *at; hash = hash_add(hash, *at++)) {
        if (*at == '.')
            try_name(&search, hash, (size_t)(at - path), at);
    }
    return search.found;
}

static int folded(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* Levenshtein's distance, without regard to ASCII case. `typed` is at most LONGEST_COMPARED long. */
static size_t edit_distance(const char *typed, const char *name) {
    size_t size = strlen(typed);
    if (strnlen(name, 2 * size + 3) > 2 * size + 2)
        return SIZE_MAX;
    size_t row[LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= size; i++)
        row[i] = i;
    for (; *name; name++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= size; i++) {
            size_t replaced = diagonal + (folded(typed[i - 1]) != folded(*name));
            diagonal = row[i];
            row[i] = MIN(replaced, MIN(row[i], row[i - 1]) + 1);
        }
    }
    return row[size];
}

typedef struct suggestion {
    const char *path;
    size_t distance;
} suggestion;

static void suggest_beneath(const creak_field *group, const char *typed, suggestion *best) {
    for (int32_t i = 0; i < group->child_count; i++) {
        const creak_field *child = &group->children[i];
        size_t by_name = edit_distance(typed, child->name);
        size_t by_path = edit_distance(typed, child->node->path);
        if (MIN(by_name, by_path) < best->distance)
            *best = (suggestion){child->node->path, MIN(by_name, by_path)};
        suggest_beneath(child, typed, best);
    }
}

static creak_error *unknown_column(const creak_field *root, const char *path, const char *file) {
    size_t size = strlen(path);
    suggestion best = {NULL, (size + 2) / 3 + (size > 1)};
    if (size <= LONGEST_COMPARED)
        suggest_beneath(root, path, &best);
    creak_error *error = ERROR_AT(place_of_file(file), UNKNOWN_COLUMN, "No column is named '%s'", path);
    if (best.path)
        return error_with_more(error, "; the nearest is '%s'", best.path);
    for (int32_t i = 0; i < MIN(root->child_count, NAMES_LISTED); i++)
        error = error_with_more(error, "%s'%s'", i ? ", " : "; the file has ", root->children[i].name);
    if (root->child_count > NAMES_LISTED)
        error = error_with_more(error, " and %" PRId32 " more", root->child_count - NAMES_LISTED);
    return error;
}

/* A column that is selected twice is still one column. */
creak_error *field_finder_check_unique(const field_finder *finder, const creak_field *field, const char *file) {
    for (; field != finder->root; field = field->parent) {
        candidates left = candidates_of(finder, field->parent, hash_name(field->parent, field->name));
        for (const creak_field *other; (other = next_candidate(&left));)
            if (other->node != field->node && strcmp(other->name, field->name) == 0)
                return ERROR_AT(place_of_file(file), AMBIGUOUS_COLUMN, "Several columns are named '%s'",
                                field->node->path);
    }
    return NULL;
}

creak_error *field_finder_find(field_finder *finder, const char *path, const char *file, const creak_field **out) {
    count_lookup(finder);
    *out = find_member(finder, finder->root, path);
    creak_error *error =
        *out ? field_finder_check_unique(finder, *out, file) : unknown_column(finder->root, path, file);
    if (error)
        *out = NULL;
    return error;
}

const creak_field *field_finder_child(field_finder *finder, const creak_field *group, const char *name) {
    count_lookup(finder);
    return child_named(finder, group, name);
}

int32_t field_finder_count_namesakes(field_finder *finder, const creak_field *field) {
    count_lookup(finder);
    candidates left = candidates_of(finder, field->parent, hash_name(field->parent, field->name));
    int32_t count = 0;
    for (const creak_field *child; (child = next_candidate(&left));) {
        if (strcmp(child->name, field->name) != 0)
            continue;
        if (child < field)
            return 0;
        count++;
    }
    return count;
}

static bool number_after(const field_finder *finder, const creak_field *first) {
    const creak_field *group = first->parent;
    candidates left = candidates_of(finder, group, hash_name(group, first->name));
    text numbered = {0};
    int32_t number = 0;
    for (const creak_field *child; !numbered.failed && (child = next_candidate(&left));) {
        if (child == first || strcmp(child->name, first->name) != 0)
            continue;
        do {
            numbered.size = 0;
            text_format(&numbered, "%s" NAMESAKE_SUFFIX, first->name, ++number);
        } while (!numbered.failed && child_named(finder, group, numbered.data));
        group->children[child - group->children].namesake_number = number;
    }
    free(numbered.data);
    return !numbered.failed;
}

bool field_finder_number_namesakes(field_finder *finder, const creak_field *group) {
    for (int32_t i = 0; i < group->child_count; i++) {
        const creak_field *child = &group->children[i];
        if ((field_finder_count_namesakes(finder, child) > 1 && !number_after(finder, child)) ||
            !field_finder_number_namesakes(finder, child))
            return false;
    }
    return true;
}

creak_error *field_find(const creak_field *root, const char *path, const char *file, const creak_field **out) {
    return field_finder_find(&(field_finder){.root = root}, path, file, out);
}
