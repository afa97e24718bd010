/* The functions of <creak/variant.h>. */
#include "export/variant/store.h"
#include "format/text/calendar.h"
#include "format/text/number.h"
#include "reader/variant/decode.h"

#include <stdlib.h>

static creak_error *decode_pair(variant_tree *tree, creak_bytes metadata, creak_bytes value) {
    fault problem;
    size_t root;
    if (dictionary_load(&tree->dictionary, metadata, &problem) && tree_add(tree, 1, &root, &problem) &&
        variant_decode(tree, root, value, 1, &problem))
        return NULL;
    return error_from_fault(place_of_file(NULL), &problem);
}

creak_error *creak_variant_open(creak_bytes metadata, creak_bytes value, creak_variant *out) {
    if (!out)
        return MISUSE(BAD_ARGUMENT, "The result of creak_variant_open is NULL");
    *out = (creak_variant){0};
    if ((metadata.size && !metadata.data) || (value.size && !value.data))
        return MISUSE(BAD_ARGUMENT, "The bytes given to creak_variant_open are NULL");
    value_store *store = malloc(sizeof *store);
    if (!store)
        return error_no_memory(NULL);
    *store = (value_store){.tree.limits = options_default(), .is_standalone = true};
    store->tree.limits.max_depth = option_rule_of(CREAK_MAX_DEPTH)->most;
    store->error = decode_pair(&store->tree, metadata, value);
    if (store->error)
        return creak_variant_close(store_variant(store, NO_NODE));
    *out = store_variant(store, 0);
    return NULL;
}

creak_error *creak_variant_close(creak_variant variant) {
    value_store *store = variant.owner;
    if (!store || !store->is_standalone)
        return MISUSE(BAD_ARGUMENT, "creak_variant_close was given a value that creak_variant_open did not make");
    creak_error *error = store_finish(store);
    free(store);
    return error;
}

/* NULL if the value is of no use any more. */
static const variant_node *node_of(creak_variant variant) {
    static const variant_node absent = {.tag = CREAK_VARIANT_ABSENT};
    value_store *store = variant.owner;
    if (!store || store->error)
        return NULL;
    if (variant.epoch != store->epoch) {
        STORE_MISUSE(store, STALE_HANDLE, "A Variant was used after the reader left its row");
        return NULL;
    }
    return variant.node < store->tree.nodes.count ? tree_node(&store->tree, variant.node) : &absent;
}

static const variant_node *refuse(creak_variant variant, const variant_node *found, const char *getter) {
    value_store *store = variant.owner;
    if (found)
        STORE_MISUSE(store, VARIANT_WRONG_TAG, "%s cannot read a Variant whose tag is %s", getter,
                     tag_name(found->tag));
    return NULL;
}

/* `types` has a bit for each CREAK_TYPE_ that the getter reads. */
static const scalar *scalar_for(creak_variant variant, uint32_t types, const char *getter) {
    const variant_node *found = node_of(variant);
    bool is_flat = found && found->tag != CREAK_VARIANT_ABSENT && found->tag < CREAK_VARIANT_OBJECT;
    if (is_flat && types & TYPE_BIT(found->value.type))
        return &found->value;
    refuse(variant, found, getter);
    return NULL;
}

static const variant_node *container_for(creak_variant variant, bool may_be_array, const char *getter) {
    const variant_node *found = node_of(variant);
    if (found && (found->tag == CREAK_VARIANT_OBJECT || (may_be_array && found->tag == CREAK_VARIANT_ARRAY)))
        return found;
    return refuse(variant, found, getter);
}

static creak_bytes bytes_for(creak_variant variant, uint32_t types, const char *getter) {
    const scalar *value = scalar_for(variant, types, getter);
    return value ? value->bytes : NO_TEXT;
}

static int64_t integer_for(creak_variant variant, uint32_t types, const char *getter) {
    const scalar *value = scalar_for(variant, types, getter);
    return value ? signed_of(value->bytes) : 0;
}

static int64_t seconds_for(creak_variant variant, int32_t type, int32_t *nanos, const char *getter) {
    const scalar *value = scalar_for(variant, TYPE_BIT(type), getter);
    return seconds_of(value ? signed_of(value->bytes) : 0, value ? value->scale : 9, nanos);
}

int32_t creak_variant_tag(creak_variant variant) {
    const variant_node *found = node_of(variant);
    return found ? found->tag : CREAK_VARIANT_ABSENT;
}

bool creak_variant_bool(creak_variant variant) {
    return integer_for(variant, TYPE_BIT(CREAK_TYPE_BOOLEAN), __func__);
}

int64_t creak_variant_i64(creak_variant variant) {
    return integer_for(variant, TYPE_RANGE(CREAK_TYPE_INT8, CREAK_TYPE_INT64), __func__);
}

double creak_variant_f64(creak_variant variant) {
    const scalar *value = scalar_for(variant, TYPE_RANGE(CREAK_TYPE_FLOAT, CREAK_TYPE_DOUBLE), __func__);
    return value ? double_of(value->bytes) : 0;
}

creak_bytes creak_variant_decimal(creak_variant variant, int32_t *scale) {
    const scalar *value = scalar_for(variant, TYPE_BIT(CREAK_TYPE_DECIMAL), __func__);
    if (scale)
        *scale = value ? value->scale : 0;
    return value ? value->bytes : NO_TEXT;
}

int32_t creak_variant_date(creak_variant variant) {
    return (int32_t)integer_for(variant, TYPE_BIT(CREAK_TYPE_DATE), __func__);
}

int64_t creak_variant_time(creak_variant variant, int32_t *nanos) {
    return seconds_for(variant, CREAK_TYPE_TIME, nanos, __func__);
}

int64_t creak_variant_timestamp(creak_variant variant, int32_t *nanos) {
    return seconds_for(variant, CREAK_TYPE_TIMESTAMP, nanos, __func__);
}

creak_bytes creak_variant_string(creak_variant variant) {
    return bytes_for(variant, TYPE_BIT(CREAK_TYPE_STRING), __func__);
}

creak_bytes creak_variant_bytes(creak_variant variant) {
    return bytes_for(variant, TYPE_RANGE(CREAK_TYPE_STRING, CREAK_TYPE_BINARY), __func__);
}

creak_bytes creak_variant_uuid(creak_variant variant) {
    return bytes_for(variant, TYPE_BIT(CREAK_TYPE_UUID), __func__);
}

int64_t creak_variant_length(creak_variant variant) {
    const variant_node *found = container_for(variant, true, __func__);
    return found ? (int64_t)found->count : 0;
}

static size_t child_at(creak_variant variant, bool may_be_array, int64_t index, const char *getter) {
    const variant_node *found = container_for(variant, may_be_array, getter);
    if (found && (size_t)index < found->count)
        return found->first + (size_t)index;
    value_store *store = variant.owner;
    if (found)
        STORE_MISUSE(store, INDEX_OUT_OF_RANGE, "Index %" PRId64 " is out of range: the Variant %s has length %zu",
                     index, tag_name(found->tag), found->count);
    return NO_NODE;
}

creak_variant creak_variant_at(creak_variant variant, int64_t index) {
    variant.node = child_at(variant, true, index, __func__);
    return variant;
}

creak_bytes creak_variant_key(creak_variant object, int64_t index) {
    object.node = child_at(object, false, index, __func__);
    const variant_node *member = node_of(object);
    return member ? member->key : NO_TEXT;
}

static int compare_key_to_member(const void *key, const void *member) {
    return keys_compare(*(const creak_bytes *)key, ((const variant_node *)member)->key);
}

creak_variant creak_variant_get(creak_variant object, const char *key) {
    const variant_node *found = container_for(object, false, __func__);
    value_store *store = object.owner;
    object.node = NO_NODE;
    if (found && !key) {
        STORE_MISUSE(store, BAD_ARGUMENT, "The key given to creak_variant_get is NULL");
    } else if (found) {
        creak_bytes wanted = bytes_of_text(key);
        const variant_node *member =
            bsearch(&wanted, tree_node(&store->tree, found->first), found->count, sizeof *found, compare_key_to_member);
        if (member)
            object.node = (size_t)(member - store->tree.nodes.items);
    }
    return object;
}

creak_bytes creak_variant_json(creak_variant variant) {
    const variant_node *found = node_of(variant);
    if (found && found->tag == CREAK_VARIANT_ABSENT)
        found = refuse(variant, found, __func__);
    value_store *store = variant.owner;
    text *out = found ? store_begin_text(store) : NULL;
    if (!out)
        return NO_TEXT;
    text_add_variant(out, &store->tree, variant.node, store_longest_text(store));
    return store_lend(store, out);
}
