#include "arrow/export.h"

#include "format/thrift.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* All that one ArrowSchema points to, in one block: this, then the children, the pointers to them, and the name. */
typedef struct schema_block {
    char *key_values; /* the root's metadata, in a block of its own, or NULL */
    char format[32];
    _Alignas(int32_t) char metadata[160];
    struct ArrowSchema nodes[];
} schema_block;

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
static const char *metadata_of(const creak_field *field, int64_t strings, char *room) {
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
        at = mempcpy(put_int32(at, strlen(words[i])), words[i], strlen(words[i]));
    return count ? room : NULL;
}

static void release_schema(struct ArrowSchema *exported) {
    for (int64_t i = 0; i < exported->n_children; i++)
        if (exported->children[i]->release)
            exported->children[i]->release(exported->children[i]);
    if (exported->dictionary && exported->dictionary->release)
        exported->dictionary->release(exported->dictionary);
    schema_block *block = exported->private_data;
    if (block)
        free(block->key_values);
    free(block);
    exported->release = NULL;
}

static bool export_field(const creak_field *field, const char *name, int64_t strings, struct ArrowSchema *out) {
    bool has_dictionary =
        strings == CREAK_STRINGS_DICTIONARY && (field->type == CREAK_TYPE_STRING || field->type == CREAK_TYPE_BINARY);
    size_t nodes = has_dictionary ? 1 : (size_t)field->child_count, name_size = strlen(name) + 1;
    schema_block *block = malloc(sizeof *block + nodes * (sizeof(struct ArrowSchema) + sizeof(void *)) + name_size);
    *out = (struct ArrowSchema){0};
    if (!block)
        return false;
    block->key_values = NULL;
    struct ArrowSchema **pointers = (struct ArrowSchema **)(block->nodes + nodes);
    *out = (struct ArrowSchema){
        .format = format_of(field, strings, block->format, sizeof block->format),
        .name = memcpy(pointers + nodes, name, name_size),
        .metadata = metadata_of(field, strings, block->metadata),
        .flags = exported_as_nullable(field) ? ARROW_FLAG_NULLABLE : 0,
        .children = pointers,
        .release = release_schema,
        .private_data = block,
    };
    if (has_dictionary) {
        out->dictionary = block->nodes;
        *out->dictionary = (struct ArrowSchema){
            .format = string_format(field, CREAK_STRINGS_OFFSETS), .name = "", .release = release_schema};
    }
    for (int32_t i = 0; i < field->child_count; i++) {
        pointers[i] = &block->nodes[i];
        if (!export_field(&field->children[i], field->children[i].name, strings, pointers[i])) {
            release_schema(out);
            return false;
        }
        out->n_children++;
    }
    return true;
}

bool export_schema(const creak_field *field, int64_t strings, struct ArrowSchema *out) {
    return export_field(field, field->parent ? field->name : "", strings, out);
}

static void add_sized(text *out, creak_bytes bytes) {
    text_add_bytes(out, &(int32_t){(int32_t)bytes.size}, sizeof(int32_t));
    if (bytes.size)
        text_add_bytes(out, bytes.data, bytes.size);
}

/* A key without a value gets an empty one, as in Arrow C++. NULL without memory. */
static char *encode_key_values(thrift_list stored) {
    text out = {0};
    int32_t count = 0;
    text_add_bytes(&out, &count, sizeof count);
    key_value pair;
    for (thrift_fault unused; stored.count && thrift_next_struct(&stored, &layout_key_value, &pair, &unused);)
        if (pair.key.size <= INT32_MAX && pair.value.size <= INT32_MAX) {
            add_sized(&out, pair.key);
            add_sized(&out, pair.value);
            count++;
        }
    if (!out.failed)
        memcpy(out.data, &count, sizeof count);
    return text_finish(&out);
}

bool export_reader_schema(const reader *read, struct ArrowSchema *out) {
    const options *with = reader_options(read);
    thrift_list stored = reader_first_metadata(read)->stored.key_value_metadata;
    if (!export_schema(reader_schema(read), with->strings, out))
        return false;
    if (!with->key_values || stored.count == 0)
        return true;
    schema_block *block = out->private_data;
    if (!(out->metadata = block->key_values = encode_key_values(stored)))
        release_schema(out);
    return out->release != NULL;
}
