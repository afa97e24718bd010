#include "export/arrow/export.h"

#include "export/arrow/block.h"
#include "format/thrift/thrift.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGE_STRINGS = -1 }; /* beside the values of CREAK_STRINGS */
enum { FORMAT_ROOM = 32, METADATA_ROOM = 160 };

static const char *const fixed_formats[] = {
    [CREAK_TYPE_NULL] = "n",   [CREAK_TYPE_BOOLEAN] = "b",  [CREAK_TYPE_INT8] = "c",    [CREAK_TYPE_INT16] = "s",
    [CREAK_TYPE_INT32] = "i",  [CREAK_TYPE_INT64] = "l",    [CREAK_TYPE_UINT8] = "C",   [CREAK_TYPE_UINT16] = "S",
    [CREAK_TYPE_UINT32] = "I", [CREAK_TYPE_UINT64] = "L",   [CREAK_TYPE_FLOAT16] = "e", [CREAK_TYPE_FLOAT] = "f",
    [CREAK_TYPE_DOUBLE] = "g", [CREAK_TYPE_DATE] = "tdD",   [CREAK_TYPE_STRUCT] = "+s", [CREAK_TYPE_LIST] = "+l",
    [CREAK_TYPE_MAP] = "+m",   [CREAK_TYPE_VARIANT] = "+s",
};

static bool is_map_entries(const creak_field *field) {
    return field && field->parent && field->parent->type == CREAK_TYPE_MAP;
}

bool exported_as_nullable(const creak_field *field) {
    bool is_key = is_map_entries(field->parent) && field == field->parent->children;
    return !is_map_entries(field) && !is_key && (field->nullable || field->type == CREAK_TYPE_NULL);
}

static const char *string_format(const creak_field *field, int64_t strings) {
    bool is_text = field->type == CREAK_TYPE_STRING;
    switch (strings) {
    case CREAK_STRINGS_DICTIONARY: return "i";
    case LARGE_STRINGS: return is_text ? "U" : "Z";
    case CREAK_STRINGS_VIEW: return is_text ? "vu" : "vz";
    default: return is_text ? "u" : "z";
    }
}

static const char *format_of(const creak_field *field, int64_t strings, char *room, size_t size) {
    int unit = field->scale == 3 ? 'm' : field->scale == 6 ? 'u' : 'n';
    switch (field->type) {
    case CREAK_TYPE_STRING:
    case CREAK_TYPE_BINARY: return string_format(field, strings);
    case CREAK_TYPE_DECIMAL:
        snprintf(room, size, "d:%d,%d%s", field->precision, field->scale, field->width == 32 ? ",256" : "");
        return room;
    case CREAK_TYPE_TIME: snprintf(room, size, "tt%c", unit); return room;
    case CREAK_TYPE_TIMESTAMP: snprintf(room, size, "ts%c:%s", unit, field->is_utc ? "UTC" : ""); return room;
    case CREAK_TYPE_INTERVAL:
    case CREAK_TYPE_FIXED_BINARY:
    case CREAK_TYPE_UUID: snprintf(room, size, "w:%d", field->width); return room;
    default: return fixed_formats[field->type];
    }
}

/* The name of a canonical extension type, or NULL. arrow.json allows no dictionary as its storage. */
static const char *extension_of(const creak_field *field, int64_t strings) {
    if (field->type == CREAK_TYPE_UUID)
        return "arrow.uuid";
    bool is_json = field->type == CREAK_TYPE_STRING && field->node->annotation.kind == LOGICAL_JSON;
    return is_json && strings != CREAK_STRINGS_DICTIONARY ? "arrow.json" : NULL;
}

static char *put_int32(char *at, size_t number) {
    int32_t narrow = (int32_t)number;
    memcpy(at, &narrow, sizeof narrow);
    return at + sizeof narrow;
}

/* Metadata is a count of pairs, then each key and value after its length, in native byte order. */
static creak_bytes metadata_of(const creak_field *field, int64_t strings, char *room) {
    const char *words[6], *extension = extension_of(field, strings);
    size_t count = 0;
    char id[12];
    /* A bare repeated node is both a list and its element, and its id is the list's. */
    bool is_bare_element = field->parent && field->parent->node == field->node;
    if (field->node && field->node->has_field_id && field->node->field_id >= 0 && !is_bare_element) {
        snprintf(id, sizeof id, "%" PRId32, field->node->field_id);
        words[count++] = "PARQUET:field_id";
        words[count++] = id;
    }
    if (extension) {
        words[count++] = "ARROW:extension:name";
        words[count++] = extension;
        words[count++] = "ARROW:extension:metadata";
        words[count++] = "";
    }
    char *at = put_int32(room, count / 2);
    for (size_t i = 0; i < count; i++)
        at = (char *)memcpy(put_int32(at, strlen(words[i])), words[i], strlen(words[i])) + strlen(words[i]);
    return (creak_bytes){(const uint8_t *)room, count ? (size_t)(at - room) : 0};
}

static void release_schema(struct ArrowSchema *exported) {
    for (int64_t i = 0; i < exported->n_children; i++)
        if (exported->children[i]->release)
            exported->children[i]->release(exported->children[i]);
    if (exported->dictionary && exported->dictionary->release)
        exported->dictionary->release(exported->dictionary);
    exported->release = NULL;
    buffer_release(exported->private_data);
}

/* A field's texts, each with all the bytes that its ArrowSchema needs. They may lie in the rooms. */
typedef struct description {
    creak_bytes format, name, metadata;
    bool has_dictionary;
    char format_room[FORMAT_ROOM], metadata_room[METADATA_ROOM];
} description;

static creak_bytes with_nul(const char *string) {
    return (creak_bytes){(const uint8_t *)string, strlen(string) + 1};
}

static void describe(const creak_field *field, int64_t strings, description *out) {
    out->format = with_nul(format_of(field, strings, out->format_room, sizeof out->format_room));
    out->name = with_nul(field->parent ? field->name : "");
    out->metadata = metadata_of(field, strings, out->metadata_room);
    out->has_dictionary =
        strings == CREAK_STRINGS_DICTIONARY && (field->type == CREAK_TYPE_STRING || field->type == CREAK_TYPE_BINARY);
}

static size_t tree_size(const creak_field *field, int64_t strings) {
    description said;
    describe(field, strings, &said);
    size_t size = block_room(said.format.size) + block_room(said.name.size) + block_room(said.metadata.size) +
                  (said.has_dictionary ? sizeof(struct ArrowSchema) : 0);
    for (int32_t i = 0; i < field->child_count; i++)
        size += sizeof(void *) + sizeof(struct ArrowSchema) + tree_size(&field->children[i], strings);
    return size;
}

/* NULL for no bytes. */
static const char *copy_into(export_block *block, creak_bytes bytes) {
    return bytes.size ? memcpy(block_take(block, bytes.size), bytes.data, bytes.size) : NULL;
}

static void export_tree(export_block *block, const creak_field *field, int64_t strings, const bool *is_large,
                        struct ArrowSchema *out) {
    description said;
    describe(field, strings, &said);
    *out = (struct ArrowSchema){.flags = exported_as_nullable(field) ? ARROW_FLAG_NULLABLE : 0,
                                .n_children = field->child_count,
                                .release = release_schema,
                                .private_data = buffer_retain(block->owner)};
    out->format = copy_into(block, said.format);
    out->name = copy_into(block, said.name);
    out->metadata = copy_into(block, said.metadata);
    out->children = block_take(block, (size_t)field->child_count * sizeof(void *));
    if (said.has_dictionary) {
        out->dictionary = block_take(block, sizeof *out);
        *out->dictionary = (struct ArrowSchema){
            .format = string_format(field, CREAK_STRINGS_OFFSETS), .name = "", .release = release_schema};
    }
    for (int32_t i = 0; i < field->child_count; i++) {
        out->children[i] = block_take(block, sizeof *out);
        export_tree(block, &field->children[i], is_large && is_large[i] ? LARGE_STRINGS : strings, NULL,
                    out->children[i]);
    }
}

static void add_sized(text *out, creak_bytes bytes) {
    text_add_bytes(out, &(int32_t){(int32_t)bytes.size}, sizeof(int32_t));
    if (bytes.size)
        text_add_bytes(out, bytes.data, bytes.size);
}

/* A key without a value gets an empty one, as in Arrow C++. */
static void add_key_values(text *out, thrift_list stored, calendar_marks applied) {
    int32_t count = 0;
    text_add_bytes(out, &count, sizeof count);
    key_value pair;
    for (thrift_fault unused; stored.count && thrift_next_struct(&stored, &layout_key_value, &pair, &unused);)
        if (pair.key.size <= INT32_MAX && pair.value.size <= INT32_MAX && !calendar_is_marked_by(applied, pair.key)) {
            add_sized(out, pair.key);
            add_sized(out, pair.value);
            count++;
        }
    if (!out->failed)
        memcpy(out->data, &count, sizeof count);
}

bool export_reader_schema(const reader *read, const bool *is_large, struct ArrowSchema *out) {
    const options *with = reader_options(read);
    const creak_field *root = reader_schema(read);
    thrift_list stored = reader_first_metadata(read)->stored.key_value_metadata;
    text key_values = {0};
    if (with->key_values && stored.count)
        add_key_values(&key_values, stored,
                       with->calendar == CREAK_CALENDAR_STORED ? (calendar_marks){0}
                                                               : reader_first_metadata(read)->calendar);
    size_t size = tree_size(root, with->strings) + key_values.size;
    export_block block = {.owner = key_values.failed ? NULL : buffer_new(NULL, size)};
    *out = (struct ArrowSchema){0};
    if (block.owner) {
        export_tree(&block, root, with->strings, is_large, out);
        if (key_values.size)
            out->metadata = copy_into(&block, (creak_bytes){(const uint8_t *)key_values.data, key_values.size});
    }
    buffer_release(block.owner);
    free(key_values.data);
    return out->release != NULL;
}
