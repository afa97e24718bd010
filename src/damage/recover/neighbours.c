#include "damage/recover/neighbours.h"

#include "base/names.h"
#include "file/file.h"
#include "io/disk.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

/* What some intact files agree on. */

/* A zeroed one has asked no file. */
typedef struct consensus {
    schema_candidate agreed; /* has the first file's schema, and no description */
    char *first_path;
    int64_t intact;
    bool disagrees; /* on the schema */
} consensus;

static bool has_pair(thrift_list pairs, const key_value *wanted) {
    key_value each;
    thrift_fault unused;
    while (pairs.count > 0)
        if (thrift_next_struct(&pairs, &layout_key_value, &each, &unused) && bytes_equal(each.key, wanted->key) &&
            bytes_equal(each.value, wanted->value))
            return true;
    return false;
}

/* What differs from file to file is not known of this one. False without memory. */
static bool keep_what_agrees(schema_candidate *source, const file_meta_data *other) {
    enum { MOST_PAIRS_COMPARED = 256 };
    file_meta_data *agreed = &source->stored;
    if (!bytes_equal(agreed->created_by, other->created_by))
        UNMARK(agreed, FOOTER_CREATED_BY);
    if (!bytes_equal(agreed->column_orders.bytes, other->column_orders.bytes))
        UNMARK(agreed, FOOTER_COLUMN_ORDERS);
    if (bytes_equal(agreed->key_value_metadata.bytes, other->key_value_metadata.bytes))
        return true;
    list_writer common = {0};
    thrift_list pairs = agreed->key_value_metadata;
    for (int i = 0; i < MOST_PAIRS_COMPARED && pairs.count > 0; i++) {
        key_value pair;
        thrift_fault unused;
        if (thrift_next_struct(&pairs, &layout_key_value, &pair, &unused) && has_pair(other->key_value_metadata, &pair))
            list_add_struct(&common, &layout_key_value, &pair, NO_ORIGINAL);
    }
    list_writer_clear(&source->key_values);
    source->key_values = common;
    agreed->key_value_metadata = list_written(&source->key_values, &source->description);
    return !common.bytes.failed;
}

static bool hear(consensus *files, const char *path, const creak_metadata *footer) {
    if (!files->intact++) {
        candidate_of_footer(footer, &files->agreed);
        return (files->first_path = strdup(path)) != NULL;
    }
    files->disagrees |= !schemas_equal(files->agreed.columns, &footer->schema);
    return files->disagrees || keep_what_agrees(&files->agreed, &footer->stored);
}

/* A file on disk whose footer cannot be read is passed over. Fails only without memory, or if it is interrupted. */
static creak_error *consensus_ask(consensus *files, const char *path, const options *limits) {
    origin *from = NULL;
    creak_file *file = NULL;
    creak_error *error = origin_of_disk_file(path, &from);
    if (!error && !(error = file_open_bare(from, limits, &file)) &&
        !(error = metadata_read(&file->input, limits, NULL, &file->metadata)) && !hear(files, path, file->metadata))
        error = error_no_memory(path);
    creak_file_free(file);
    origin_release(from);
    if (!error || !error_is_loss(error))
        return error;
    creak_error_free(error);
    return NULL;
}

static void consensus_clear(consensus *files) {
    candidate_clear(&files->agreed);
    free(files->first_path);
    *files = (consensus){0};
}

/* The places where such files may lie. */

enum {
    BLOCK_SIZE = 100,     /* entries of a folder that are next to each other by name, and must agree */
    BLOCKS_EACH_WAY = 4,  /* that are tried if the nearest has no intact file */
    TRIES_IN_A_PART = 16, /* files and folders under one partition */
};

typedef enum place_kind { PLACE_FILES, PLACE_SUMMARIES, PLACE_PARTS } place_kind;

/* The entries of one kind in a folder. */
typedef struct known_place {
    char *folder; /* empty, or ends in '/' */
    place_kind kind;
    name_list names; /* sorted */
    struct block {
        consensus files;
        bool is_read;
    } * blocks;
} known_place;

struct neighbourhood {
    reference_count references;
    pthread_mutex_t lock;
    LIST(known_place *) places; /* sorted */
};

neighbourhood *neighbourhood_new(void) {
    neighbourhood *known = malloc(sizeof *known);
    if (known)
        *known = (neighbourhood){.references = 1, .lock = PTHREAD_MUTEX_INITIALIZER};
    return known;
}

neighbourhood *neighbourhood_retain(neighbourhood *known) {
    if (known)
        count_retain(&known->references);
    return known;
}

static size_t block_count(const known_place *at) {
    return (at->names.count + BLOCK_SIZE - 1) / BLOCK_SIZE;
}

static void place_free(known_place *at) {
    for (size_t i = 0; at->blocks && i < block_count(at); i++)
        consensus_clear(&at->blocks[i].files);
    names_clear(&at->names);
    free(at->blocks);
    free(at->folder);
    free(at);
}

void neighbourhood_release(neighbourhood *known) {
    if (!known || !count_release(&known->references))
        return;
    for (size_t i = 0; i < known->places.count; i++)
        place_free(known->places.items[i]);
    pthread_mutex_destroy(&known->lock);
    free(known->places.items);
    free(known);
}

static bool is_part(const char *name) {
    return strchr(name, '=') || strncmp(name, "task_", strlen("task_")) == 0;
}

static bool is_of_kind(const char *name, place_kind kind) {
    if (kind == PLACE_SUMMARIES)
        return strcmp(name, "_common_metadata") == 0 || strcmp(name, "_metadata") == 0;
    return *name != '.' && (kind == PLACE_PARTS ? is_part(name) : *name != '_');
}

/* A folder that cannot be listed has no entries. False without memory. */
static bool list_entries(const char *folder, place_kind kind, name_list *out) {
    DIR *listed = opendir(*folder ? folder : ".");
    if (!listed)
        return errno != ENOMEM;
    bool had_memory = true;
    for (const struct dirent *entry; had_memory && (entry = readdir(listed));)
        had_memory = !is_of_kind(entry->d_name, kind) || names_add(out, entry->d_name);
    closedir(listed);
    if (out->count)
        qsort(out->items, out->count, sizeof *out->items, names_compare);
    return had_memory;
}

/* NULL without memory. */
static known_place *find_place(neighbourhood *known, const char *folder, place_kind kind) {
    size_t low = 0;
    for (size_t high = known->places.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        known_place *at = known->places.items[middle];
        int order = at->kind == kind ? strcmp(at->folder, folder) : COMPARE(at->kind, kind);
        if (order == 0)
            return at;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    known_place *at = calloc(1, sizeof *at);
    if (!at)
        return NULL;
    at->kind = kind;
    if (!(at->folder = strdup(folder)) || !list_entries(folder, kind, &at->names) ||
        !(at->blocks = calloc(block_count(at) + 1, sizeof *at->blocks)) ||
        !LIST_RESERVE(&known->places, known->places.count + 1)) {
        place_free(at);
        return NULL;
    }
    known_place **later = known->places.items + low;
    memmove(later + 1, later, (known->places.count++ - low) * sizeof *later);
    return *later = at;
}

/* Asks a file; or, for a partition, its files up to the first that is intact. `*tries` bounds the recursion. */
static creak_error *ask_entry(const char *folder, const char *name, const options *limits, int *tries, consensus *out) {
    text path = {0};
    text_format(&path, "%s%s", folder, name);
    int64_t intact = out->intact;
    creak_error *error = path.failed ? error_no_memory(NULL) : consensus_ask(out, path.data, limits);
    name_list inner = {0};
    if (!error && --*tries > 0 && is_part(name)) {
        text_put(&path, '/');
        error = !path.failed && list_entries(path.data, PLACE_FILES, &inner) ? NULL : error_no_memory(NULL);
    }
    for (size_t i = 0; !error && *tries > 0 && out->intact == intact && i < inner.count; i++)
        error = ask_entry(path.data, inner.items[i], limits, tries, out);
    names_clear(&inner);
    free(path.data);
    return error;
}

static creak_error *read_block(known_place *at, size_t number, const options *limits) {
    struct block *block = &at->blocks[number];
    size_t end = block->is_read ? 0 : MIN((number + 1) * BLOCK_SIZE, at->names.count);
    creak_error *error = NULL;
    for (size_t i = number * BLOCK_SIZE; !error && !block->files.disagrees && i < end; i++)
        error = ask_entry(at->folder, at->names.items[i], limits, &(int){at->kind == PLACE_PARTS ? TRIES_IN_A_PART : 1},
                          &block->files);
    if (error)
        consensus_clear(&block->files);
    block->is_read = !error;
    return error;
}

static void describe(const consensus *files, place_kind kind, bool is_nearest, text *out) {
    static const char *const places[] = {[PLACE_FILES] = "in the folder that it was meant for",
                                         [PLACE_SUMMARIES] = "that sum up its table",
                                         [PLACE_PARTS] = "in other parts of its table"};
    const char *where = is_nearest ? "beside it" : places[kind];
    if (files->disagrees)
        text_format(out, "the files %s disagree on theirs", where);
    else if (kind == PLACE_SUMMARIES)
        text_format(out, "the summary of its table, '%s'", files->first_path);
    else if (files->intact == 1)
        text_format(out, "the one intact file %s, '%s'", where, files->first_path);
    else
        text_format(out, "%" PRId64 " intact files %s, which agree, such as '%s'", files->intact, where,
                    files->first_path);
}

/* One call's way through the places. */
typedef struct place_walk {
    neighbourhood *known;
    const options *limits;
    size_t number, first; /* of the next place, and of the first to be asked */
    schema_candidate *out;
    creak_error *error;
} place_walk;

static bool is_over(const place_walk *walk) {
    return walk->error || walk->out->reason;
}

/* Asks the block of entries in which `near` has its place, and then those on both sides of it. */
static void visit(place_walk *walk, creak_bytes folder, place_kind kind, const char *near) {
    if (is_over(walk) || walk->number++ < walk->first)
        return;
    char *path = strndup((const char *)folder.data, folder.size);
    known_place *at = path ? find_place(walk->known, path, kind) : NULL;
    free(path);
    if (!at) {
        walk->error = error_no_memory(NULL);
        return;
    }
    size_t own = 0;
    while (own + 1 < block_count(at) && strcmp(at->names.items[(own + 1) * BLOCK_SIZE], near) <= 0)
        own++;
    for (size_t i = 0; !is_over(walk) && i <= 2 * BLOCKS_EACH_WAY; i++) {
        size_t number = i % 2 ? own - (i + 1) / 2 : own + i / 2;
        if (number >= block_count(at) || (walk->error = read_block(at, number, walk->limits)))
            continue;
        const consensus *files = &at->blocks[number].files;
        if (!files->intact)
            continue;
        if (!files->disagrees) {
            candidate_of_footer(files->agreed.owner, walk->out);
            walk->out->stored = files->agreed.stored;
        }
        walk->out->reason = CREAK_REASON_SCHEMA_FROM_NEIGHBOURS;
        describe(files, kind, walk->number == 1, &walk->out->description);
    }
}

/* `*folder` is absolute, and ends in '/'. Moves to its parent if it is a partition. */
static bool leave_partition(creak_bytes *folder) {
    size_t start = folder->size - 1;
    while (start > 0 && folder->data[start - 1] != '/')
        start--;
    bool is_partition = memchr(folder->data + start, '=', folder->size - start);
    folder->size = is_partition ? start : folder->size;
    return is_partition;
}

static void visit_table(place_walk *walk, creak_bytes folder) {
    creak_bytes level = folder;
    do
        visit(walk, level, PLACE_SUMMARIES, "");
    while (leave_partition(&level));
    for (level = folder; leave_partition(&level);)
        visit(walk, level, PLACE_PARTS, (const char *)level.data + level.size);
}

/* TABLE/_temporary/JOB/_temporary/ATTEMPT/key=value/ is moved to TABLE/_temporary/JOB/TASK/key=value/, and then to
 * TABLE/key=value/. */
static void visit_destination(place_walk *walk, const char *folder, const char *name) {
    const char *temporary = strstr(folder, "/_temporary/");
    if (!temporary)
        return;
    creak_bytes attempt = bytes_of_text(folder);
    while (leave_partition(&attempt))
        continue;
    text destination = {0};
    text_add_bytes(&destination, folder, (size_t)(temporary - folder) + 1);
    text_add(&destination, folder + attempt.size);
    if (destination.failed) {
        error_keep_first(&walk->error, error_no_memory(NULL));
    } else {
        visit(walk, text_bytes(&destination), PLACE_FILES, name);
        visit_table(walk, text_bytes(&destination));
    }
    free(destination.data);
    const char *job_end = strchr(temporary + strlen("/_temporary/"), '/');
    if (job_end)
        visit(walk, (creak_bytes){(const uint8_t *)folder, (size_t)(job_end - folder) + 1}, PLACE_PARTS, "");
}

/* The file's name need not show the folders above it. */
static void visit_wider(place_walk *walk, creak_bytes folder, const char *name) {
    text given = {0}, absolute = {0};
    text_format(&given, "%.*s.", (int)folder.size, folder.data);
    char *resolved = given.failed ? NULL : realpath(given.data, NULL);
    bool lacks_memory = !resolved && (given.failed || errno == ENOMEM);
    if (resolved)
        text_format(&absolute, "%s/", resolved);
    if (lacks_memory || absolute.failed) {
        walk->error = error_no_memory(NULL);
    } else if (resolved) {
        visit_table(walk, text_bytes(&absolute));
        visit_destination(walk, absolute.data, name);
    }
    free(resolved);
    free(given.data);
    free(absolute.data);
}

creak_error *neighbours_ask(neighbourhood *known, const origin *file, const options *limits, size_t *next,
                            schema_candidate *out) {
    if (!origin_is_disk_file(file))
        return NULL;
    const char *slash = strrchr(file->name, '/'), *name = slash ? slash + 1 : file->name;
    creak_bytes folder = {(const uint8_t *)file->name, (size_t)(name - file->name)};
    place_walk walk = {known, limits, 0, *next, out};
    pthread_mutex_lock(&known->lock);
    visit(&walk, folder, PLACE_FILES, name);
    if (!is_over(&walk))
        visit_wider(&walk, folder, name);
    pthread_mutex_unlock(&known->lock);
    *next = walk.number;
    return walk.error ? error_moved_to(walk.error, place_of_file(file->name)) : NULL;
}
