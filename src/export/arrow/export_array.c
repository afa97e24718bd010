#include "export/arrow/export.h"

#include "export/arrow/block.h"

enum { FIXED_BUFFERS = 3 }; /* the most that a layout has beside `data` */

/* What a node has to release. */
typedef struct references {
    buffer *block;
    buffer *owners[]; /* one for each buffer; NULL where there is none to release */
} references;

/* Stands in for a buffer without bytes, since some consumers take no NULL; also the offsets of one empty string. */
static const _Alignas(64) int32_t no_bytes[16];

static void release_array(struct ArrowArray *exported) {
    references *held = exported->private_data;
    for (int64_t i = 0; i < exported->n_children; i++)
        if (exported->children[i]->release)
            exported->children[i]->release(exported->children[i]);
    if (exported->dictionary && exported->dictionary->release)
        exported->dictionary->release(exported->dictionary);
    for (int64_t i = 0; i < exported->n_buffers; i++)
        buffer_release(held->owners[i]);
    exported->release = NULL;
    buffer_release(held->block);
}

static void add_buffer(struct ArrowArray *out, const void *bytes, buffer *owner) {
    references *held = out->private_data;
    held->owners[out->n_buffers] = buffer_retain(owner);
    out->buffers[out->n_buffers++] = bytes;
}

static void add_region(struct ArrowArray *out, region part) {
    add_buffer(out, part.data ? (const void *)part.data : no_bytes, part.owner);
}

/* The nulls of a field that cannot have any lie under a null parent, so the zeros in their slots are never looked at.
 */
static void add_buffers(const array *values, bool nullable, int64_t *sizes, struct ArrowArray *out) {
    if (values->layout == LAYOUT_NULL) {
        out->null_count = values->length;
        return;
    }
    out->null_count = nullable ? values->null_count : 0;
    region validity = out->null_count ? values->validity : (region){0};
    add_buffer(out, validity.data, validity.owner);
    if (values->layout != LAYOUT_STRUCT)
        add_region(out, values->values);
    if (values->layout == LAYOUT_OFFSETS)
        add_region(out, values->data_count ? values->data[0] : (region){0});
    if (values->layout == LAYOUT_VIEWS) {
        for (int32_t i = 0; i < values->data_count; i++) {
            add_region(out, values->data[i]);
            sizes[i] = (int64_t)values->data[i].size;
        }
        add_buffer(out, sizes, NULL);
    }
}

static size_t tree_size(const array *values) {
    size_t data = (size_t)values->data_count;
    size_t size = sizeof(references) + (data + FIXED_BUFFERS) * 2 * sizeof(void *) + data * sizeof(int64_t);
    for (int32_t i = 0; i < values->child_count; i++)
        size += sizeof(void *) + sizeof(struct ArrowArray) + tree_size(&values->children[i]);
    return size;
}

/* The array without its children. */
static void export_node(export_block *block, const array *values, bool nullable, struct ArrowArray *out) {
    size_t data = (size_t)values->data_count, buffers = data + FIXED_BUFFERS;
    references *held = block_take(block, sizeof *held + buffers * sizeof(void *));
    held->block = buffer_retain(block->owner);
    *out = (struct ArrowArray){.length = values->length, .release = release_array, .private_data = held};
    out->buffers = block_take(block, buffers * sizeof(void *));
    out->children = block_take(block, (size_t)values->child_count * sizeof(void *));
    add_buffers(values, nullable, block_take(block, data * sizeof(int64_t)), out);
}

/* An index of 0 that has lost its validity must still find an entry. */
static void export_dictionary(export_block *block, const array *entries, struct ArrowArray *out) {
    static const array one_empty_string = {.layout = LAYOUT_OFFSETS, .length = 1};
    export_node(block, entries->length ? entries : &one_empty_string, false, out);
}

/* Replaces the offsets of exported strings. False without memory. */
static bool enlarge_offsets(const array *values, struct ArrowArray *out) {
    references *held = out->private_data;
    size_t count = (size_t)values->length + 1;
    const int32_t *restrict narrow = out->buffers[1];
    buffer *large = buffer_new(values->values.owner ? values->values.owner->pool : NULL, count * sizeof(int64_t));
    if (!large)
        return false;
    int64_t *restrict wide = (int64_t *)large->data;
    for (size_t i = 0; i < count; i++)
        wide[i] = narrow[i];
    buffer_release(held->owners[1]);
    held->owners[1] = large;
    out->buffers[1] = wide;
    return true;
}

/* `large_children` is NULL below the root. After a failure `out` is whole, and is to be released. */
static bool export_tree(export_block *block, const creak_field *field, const array *values, bool is_large,
                        const bool *large_children, struct ArrowArray *out) {
    export_node(block, values, exported_as_nullable(field), out);
    if (values->layout == LAYOUT_DICTIONARY) {
        out->dictionary = block_take(block, sizeof *out);
        export_dictionary(block, values->children, out->dictionary);
        return true;
    }
    bool ok = !is_large || values->layout != LAYOUT_OFFSETS || enlarge_offsets(values, out);
    out->n_children = values->child_count;
    for (int32_t i = 0; i < values->child_count; i++) {
        out->children[i] = block_take(block, sizeof *out);
        ok &= export_tree(block, &field->children[i], &values->children[i],
                          large_children ? large_children[i] : is_large, NULL, out->children[i]);
    }
    return ok;
}

bool export_array(const creak_field *field, const array *values, const bool *is_large, struct ArrowArray *out) {
    export_block block = {.owner = buffer_new(NULL, tree_size(values))};
    *out = (struct ArrowArray){0};
    if (block.owner && !export_tree(&block, field, values, false, is_large, out))
        release_array(out);
    buffer_release(block.owner);
    return out->release != NULL;
}
