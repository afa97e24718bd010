#include "damage/recover/storage.h"

#include "file/chunk.h"
#include "format/schema/annotation.h"
#include "format/thrift/thrift.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

static storage_set decimal_storages(const probe *pages, int32_t digits) {
    storage_set ways = STORAGE(BYTE_ARRAY) | (digits <= 9 ? STORAGE(INT32) : 0) | (digits <= 18 ? STORAGE(INT64) : 0);
    for (int32_t i = PHYSICAL_FIXED_LEN_BYTE_ARRAY; i < pages->storage_count; i++)
        ways |= (8.0 * pages->widths[i] - 1) * log10(2) >= digits ? BIT(i) : 0;
    return ways;
}

static storage_set storages_of(probe *pages, const node *typed) {
    bool is_fixed = typed->physical == PHYSICAL_FIXED_LEN_BYTE_ARRAY;
    storage_set fixed = is_fixed ? probe_want_width(pages, typed->type_length) : FIXED_STORAGES;
    switch (typed->annotation.kind) {
    case LOGICAL_DECIMAL: return decimal_storages(pages, typed->annotation.precision);
    case LOGICAL_TIME: return STORAGE(INT32) | STORAGE(INT64);
    case LOGICAL_TIMESTAMP: return STORAGE(INT64) | STORAGE(INT96);
    case LOGICAL_NONE:
        if (typed->physical >= PHYSICAL_BYTE_ARRAY)
            return fixed ? fixed | STORAGE(BYTE_ARRAY) : 0;
        break;
    default: break;
    }
    return is_fixed ? fixed : BIT(typed->physical);
}

/* Writers make optional what a table declares NOT NULL, so that counts only where the pages leave a choice. */
void storage_find_ways(probe *pages, const leaf *typed, traits *out) {
    uint8_t repetition = typed->field->repetition_level;
    *out = (traits){.storages = storages_of(pages, typed->node)};
    for (int32_t definition = repetition; definition <= typed->node->depth; definition++) {
        nesting_set way = probe_want_nesting(pages, repetition, definition, out->storages);
        out->nestings = way ? out->nestings | way : 0;
    }
}

typedef struct chooser {
    const char *file;
    const probe *pages;
    const schema *typed;
    const traits *columns;
    node *nodes;       /* a copy of the typed ones, which is changed */
    bool *holds_nulls; /* for each; the pages show that it does */
    schema_candidate *out;
} chooser;

static node *copy_of(const chooser *with, const node *typed) {
    return with->nodes + (typed - with->typed->root->node);
}

/* Times of our era have about 41 bits in milliseconds, 51 in microseconds and 61 in nanoseconds. The last day of 9999
 * often stands for "never". A unit that was typed gives way only to a finer one, in which writers may store it. */
static int32_t timestamp_unit(int32_t typed, const traits *column) {
    const double first_of_10000 = 253402300800e3, day = 86400e3;
    double bits = column->integers.bits / (double)MAX(column->nonzero, 1), most = column->integers.most;
    bool ends_with_9999 = most < first_of_10000 + day && most >= first_of_10000 - 2 * day;
    if (bits > 55 && span_greatest(&column->integers) > 1000 * (first_of_10000 + day))
        return UNIT_NANOS;
    if (typed)
        return typed == UNIT_MILLIS && bits > 48 ? UNIT_MICROS : typed;
    return ends_with_9999 || (bits > 37.5 && bits < 42) ? UNIT_MILLIS : UNIT_MICROS;
}

static int32_t time_unit(int32_t typed, const node *stored, const traits *column) {
    const double micros_of_a_day = 86400e6;
    if (stored->physical == PHYSICAL_INT32)
        return UNIT_MILLIS;
    return typed == UNIT_NANOS || column->integers.most > micros_of_a_day ? UNIT_NANOS : UNIT_MICROS;
}

static void choose_type(const chooser *with, node *stored, traits column) {
    annotation *said = &stored->annotation;
    int32_t typed_unit = said->unit;
    if (said->kind == LOGICAL_TIME && typed_unit == UNIT_MILLIS && column.storages & STORAGE(INT32) &&
        column.integers.most <= INT32_MAX)
        column.storages = STORAGE(INT32);
    /* Integers are little-endian and fixed widths big-endian, and the wrong order gives larger numbers. */
    if (said->kind == LOGICAL_DECIMAL && column.storages & FIXED_STORAGES)
        column.storages &=
            column.greatest_decimal < span_greatest(&column.integers) ? ~NUMBER_STORAGES : ~(storage_set)0;
    int32_t storage = traits_likely_storage(&column);
    stored->physical = storage_physical(storage);
    stored->type_length = with->pages->widths[storage];
    if (stored->physical == PHYSICAL_INT96)
        *said = (annotation){0};
    else if (said->kind == LOGICAL_TIMESTAMP)
        said->unit = timestamp_unit(typed_unit, &column);
    else if (said->kind == LOGICAL_TIME)
        said->unit = time_unit(typed_unit, stored, &column);
    enum { LONGEST_DESCRIPTION = 300 };
    static const char *const units[] = {"", "milli", "micro", "nano"};
    if (said->kind == LOGICAL_TIMESTAMP && said->unit != (typed_unit ? typed_unit : UNIT_MICROS) &&
        with->out->description.size < LONGEST_DESCRIPTION)
        text_format(&with->out->description, ", with '%s' in %sseconds by its values", stored->path, units[said->unit]);
}

/* The least and greatest that a leaf's greatest definition level may be. They differ only if it has no values. */
typedef struct level_range {
    int32_t least, most;
} level_range;

static level_range levels_of(const probe *pages, const traits *column) {
    level_range range = {INT32_MAX, 0};
    for (nesting_set left = column->nestings; left; left &= left - 1) {
        int32_t definition = pages->nestings[__builtin_ctzll(left)].definition;
        range = (level_range){MIN(range.least, definition), MAX(range.most, definition)};
    }
    return range;
}

/* The level just below that of a list's value is a null element or an empty list. Many that are never the later
 * element of a list, though lists often have such, are empty lists. */
static void weigh_elements(const chooser *with, const leaf *typed, const traits *column) {
    enum { MANY = 32 };
    const nesting *levels = &with->pages->nestings[__builtin_ctzll(column->nestings)];
    node *element = copy_of(with, typed->node);
    if (!column->values || typed->node->parent->repetition != REPETITION_REPEATED ||
        levels->definition > LEVELS_COUNTED)
        return;
    if (has_null_elements(column, levels))
        with->holds_nulls[element - with->nodes] = true;
    else if (column->at_level[levels->definition - 1] >= MANY && levels->repetition == 1 &&
             3 * (column->entries - column->rows) >= column->values)
        element->repetition = REPETITION_REQUIRED;
}

/* What the leaves beneath a field say of it. */
typedef struct votes {
    bool needs_optional, needs_required; /* to reach their levels at all */
    bool wants_optional, wants_required; /* to reach them with what is known of the fields in between */
    bool has_doubtful_nulls;             /* one of the fields is required, and its nulls mean what depends on which */
    int32_t with_equal_nulls, with_other_nulls; /* at this field's level, as the first leaf has */
} votes;

static void count_vote(const chooser *with, const node *field, int32_t number, int32_t level, votes *out) {
    const traits *column = &with->columns[number];
    int32_t below = 0, repeated = 0, required = 0, nullable = 0;
    for (const node *each = with->typed->leaves[number].node; each != field; each = each->parent, below++) {
        const node *copy = copy_of(with, each);
        repeated += copy->repetition == REPETITION_REPEATED;
        nullable += with->holds_nulls[copy - with->nodes];
        required += copy->repetition == REPETITION_REQUIRED && !with->holds_nulls[copy - with->nodes];
    }
    level_range range = levels_of(with->pages, column);
    out->needs_optional |= range.least > level + below;
    out->needs_required |= range.most <= level + repeated;
    out->wants_optional |= range.least > level + below - required;
    out->wants_required |= range.most <= level + repeated + nullable;
    int64_t nulls_here = column->entries - column->values;
    for (int32_t above = 0; above < MIN(level, LEVELS_COUNTED); above++)
        nulls_here -= column->at_level[above];
    out->has_doubtful_nulls |= range.most <= level + below - required && nulls_here > 0;
}

/* `leaves` are those beneath the field, and `level` counts the fields above it that are not required. */
static creak_error *choose_repetition(const chooser *with, const node *field, int32_t first_leaf, int32_t leaves,
                                      int32_t level) {
    const traits *first = &with->columns[first_leaf];
    votes all = {0};
    for (const traits *each = first; each < first + leaves; each++) {
        count_vote(with, field, (int32_t)(each - with->columns), level, &all);
        if (each > first && each->rows == first->rows && level < LEVELS_COUNTED)
            ++*(each->at_level[level] == first->at_level[level] ? &all.with_equal_nulls : &all.with_other_nulls);
    }
    node *chosen = copy_of(with, field);
    bool is_struct = field->annotation.kind == LOGICAL_NONE;
    bool is_required = all.needs_required || chosen->repetition == REPETITION_REQUIRED || all.with_other_nulls ||
                       (all.wants_required && !all.wants_optional);
    chosen->repetition = is_required && !all.needs_optional ? REPETITION_REQUIRED : REPETITION_OPTIONAL;
    if (is_required || all.needs_optional || all.wants_optional || !all.has_doubtful_nulls ||
        (is_struct && all.with_equal_nulls && first->at_level[level]))
        return NULL;
    return ERROR_AT(node_place(field, with->file), SCHEMA_DOES_NOT_FIT,
                    "Column '%s' or a part of it is required, and the pages do not show which, though the meaning of "
                    "its nulls depends on that; write NOT NULL after the right type, as in ARRAY<INT NOT NULL> or "
                    "ARRAY<INT> NOT NULL",
                    field->path);
}

/* Moves `*next_leaf` past the leaves beneath `parent`. The parser bounds the depth. */
static creak_error *choose_repetitions(const chooser *with, const node *parent, int32_t level, int32_t *next_leaf) {
    *next_leaf += !node_is_group(parent);
    creak_error *error = NULL;
    for (const node *each = parent + 1; !error && each <= parent + parent->descendants; each += 1 + each->descendants) {
        int32_t leaves = 0;
        for (const node *below = each; below <= each + each->descendants; below++)
            leaves += !node_is_group(below);
        if (each->repetition == REPETITION_REPEATED ||
            !(error = choose_repetition(with, each, *next_leaf, leaves, level)))
            error = choose_repetitions(with, each, level + (copy_of(with, each)->repetition != REPETITION_REQUIRED),
                                       next_leaf);
    }
    return error;
}

static bool is_named(const node *field, creak_bytes name) {
    return name.size == field->stored_name.size && strncasecmp(field->name, (const char *)name.data, name.size) == 0;
}

/* Takes from `*path` the names that the file gives `field` and those above it. The owner may choose other names, but
 * that of a sibling shows the fields in a wrong order. */
static creak_error *check_names(const chooser *with, const node *field, thrift_list *path, int64_t *allowance) {
    creak_error *error = field->depth > 1 ? check_names(with, field->parent, path, allowance) : NULL;
    creak_bytes name = path->count > 0 ? thrift_next_binary(path) : field->stored_name;
    const node *last = field->parent + field->parent->descendants;
    for (const node *each = field->parent + 1; !error && !is_named(field, name) && each <= last && --*allowance > 0;
         each += 1 + each->descendants)
        if (is_named(each, name))
            error = ERROR_AT(node_place(field, with->file), SCHEMA_DOES_NOT_FIT,
                             "The file has column '%s' where the schema has '%s'; type the columns in the file's order",
                             each->path, field->path);
    return error;
}

static creak_error *choose_leaves(const chooser *with) {
    int64_t allowance = 1 << 22;
    creak_error *error = NULL;
    for (int32_t i = 0; !error && i < with->typed->leaf_count; i++) {
        const leaf *typed = &with->typed->leaves[i];
        thrift_list path = probe_path(with->pages, &with->columns[i]);
        with->out->is_renamed |= path.count && !path_names(path, typed->node);
        error = check_names(with, typed->node, &path, &allowance);
        choose_type(with, copy_of(with, typed->node), with->columns[i]);
        weigh_elements(with, typed, &with->columns[i]);
    }
    return error;
}

static creak_error *make_candidate(const probe_target *target, const node *nodes, size_t count, schema_candidate *out) {
    list_writer elements = {0};
    for (size_t i = 0; i < count; i++) {
        schema_element element = element_of_node(&nodes[i]);
        list_add_struct(&elements, &layout_schema_element, &element, NO_ORIGINAL);
    }
    file_meta_data model = {.version = 1, .schema = list_written(&elements, &out->description)};
    creak_error *error = out->description.failed ? error_no_memory(target->in->name)
                                                 : candidate_of_model(model, target->in, target->limits, out);
    list_writer_clear(&elements);
    return error;
}

creak_error *storage_choose(const probe_target *target, const probe *pages, const schema *typed, const traits *columns,
                            schema_candidate *out) {
    const node *root = typed->root->node;
    size_t count = (size_t)root->descendants + 1;
    chooser with = {
        target->in->name, pages, typed, columns, malloc(count * sizeof *root), calloc(count, sizeof(bool)), out};
    creak_error *error = NULL;
    if (with.nodes && with.holds_nulls) {
        memcpy(with.nodes, root, count * sizeof *root);
        if (!(error = choose_leaves(&with)) && !(error = choose_repetitions(&with, root, 0, &(int32_t){0})))
            error = make_candidate(target, with.nodes, count, out);
    } else {
        error = error_no_memory(with.file);
    }
    free(with.nodes);
    free(with.holds_nulls);
    return error;
}
