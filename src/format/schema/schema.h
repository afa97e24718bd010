/* A file's schema, twice: the nodes as they are stored, and the fields that a reader delivers. */
#ifndef CREAK_FORMAT_SCHEMA_SCHEMA_H
#define CREAK_FORMAT_SCHEMA_SCHEMA_H

#include "base/options.h"
#include "base/text.h"
#include "errors/error.h"
#include "format/thrift/parquet.h"

#include <creak/field.h>

/* The logical type of a node, whether it came from a LogicalType or a legacy ConvertedType. */
typedef struct annotation {
    int32_t kind;     /* a logical_kind; LOGICAL_NONE also when it is `ignored` */
    bool ignored;     /* the file gives one that is unknown, or does not fit the physical type; bounds mean nothing */
    bool loses_scale; /* the ignored one is a DECIMAL on an integer, which would read as another number */
    bool is_signed, is_utc;
    int32_t unknown_kind; /* of a LogicalType for which the ConvertedType stands in, or 0; bounds mean nothing */
    int32_t bit_width, precision, scale;
    int32_t unit;    /* a time_unit, or an unknown one's field id */
    int32_t version; /* of a Variant; 0 if it has none */
} annotation;

typedef struct node {
    const char *name, *path;   /* the path is dotted, and empty for the root */
    creak_bytes stored_name;   /* as in the footer, where it may hold a NUL */
    const struct node *parent; /* NULL for the root */
    int32_t repetition;
    int32_t physical; /* -1 for a group */
    int32_t type_length;
    int32_t depth; /* the number of names in the path */
    int32_t child_count, descendants;
    int32_t field_id;
    bool has_field_id;
    bool lacks_repetition; /* and is taken as required */
    annotation annotation;
    /* What the ConvertedType says, if that would give other values; otherwise LOGICAL_NONE. */
    annotation conflicting;
    const char *logical_name; /* what creak_field_logical_type gives */
} node;

static inline bool node_is_group(const node *this_node) {
    return this_node->physical < 0;
}

/* INT96, or TIMESTAMP on twelve bytes. Either may hold more than the 64 bits that are delivered. */
static inline bool node_is_wide_timestamp(const node *primitive) {
    return primitive->physical == PHYSICAL_INT96 ? primitive->annotation.kind != LOGICAL_UNKNOWN
                                                 : primitive->physical == PHYSICAL_FIXED_LEN_BYTE_ARRAY &&
                                                       primitive->annotation.kind == LOGICAL_TIMESTAMP;
}

/* Its field is in microseconds, until a read finds that its values need more; see reader/timestamp_units.h. */
static inline bool node_may_need_nanos(const node *primitive) {
    return node_is_wide_timestamp(primitive) &&
           (primitive->physical == PHYSICAL_INT96 || primitive->annotation.unit == UNIT_NANOS);
}

static inline place node_place(const node *column, const char *file) {
    place where = place_of_file(file);
    where.column = column->path;
    return where;
}

static inline bool unit_is_known(int32_t unit) {
    return unit >= UNIT_MILLIS && unit <= UNIT_NANOS;
}

/* Levels are those of the file. A level entry is a slot of a field when its definition level is at least `slot_level`
 * and its repetition level at most `repetition_level`; the slot is not null from `defined_level` up. The slots of a
 * list's child are the list's elements. */
struct creak_field {
    const char *name;
    const node *node; /* a bare repeated node is both a list and its element; a map's entries are the repeated node */
    const creak_field *parent;
    creak_field *children;
    int32_t child_count;
    int32_t first_leaf, leaf_count; /* the leaves beneath it, in the file's order; a primitive has its own */
    int32_t type, width, precision, scale;
    int32_t namesake_number; /* 0 unless field_finder_number_namesakes has set it */
    bool nullable, is_utc;
    uint8_t slot_level, defined_level, repetition_level;
};

typedef struct leaf {
    const node *node;
    const creak_field *field; /* its `defined_level` and `repetition_level` are the column's greatest */
    int32_t physical;
    int32_t width; /* of a stored value: 1 for BOOLEAN, 0 for BYTE_ARRAY; not positive in a bad FIXED_LEN_BYTE_ARRAY */
    int32_t order; /* a column_order, or an unknown one's field id */
} leaf;

typedef struct schema {
    const creak_field *root;
    const leaf *leaves;
    int32_t leaf_count;
    int32_t depth; /* of the deepest node */
    size_t memory; /* the bytes that it holds */
    struct schema_storage *storage;
} schema;

/* The schema points into the footer's bytes. On failure there is nothing to clear. */
creak_error *schema_build(const file_meta_data *footer, const options *limits, const char *file, schema *out);
void schema_clear(schema *built);

/* What stops a field from being read, though not its file from opening: a fixed width that is not positive, an unknown
 * time unit, a decimal whose scale is lost, or a name that is not UTF-8 or holds a NUL. Looks at `field` alone, not
 * beneath it. */
bool field_check_readable(const creak_field *field, fault *problem);
/* The same as an error in `file`, or NULL. */
creak_error *field_check_alone(const creak_field *field, const char *file);

/* Finds a field by the `path` of creak_scan_select: by its whole name first, then by parts, with or without the inner
 * names of lists and maps. Fails with `unknown-column`, which names `file` and suggests a near name, or
 * `ambiguous-column`. */
creak_error *field_find(const creak_field *root, const char *path, const char *file, const creak_field **out);

/* For each of `first`'s leaves that `needed` marks, sets `map` to the index of the same leaf in `later`, and the rest
 * to -1. The inner names of lists and maps do not matter; a required field matches an optional one. Fails with
 * `column-missing` or `column-differs`. */
creak_error *schema_match(const schema *first, const char *first_file, const schema *later, const char *later_file,
                          const bool *needed, int32_t *map);

#endif
