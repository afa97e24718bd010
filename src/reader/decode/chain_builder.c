#include "reader/decode/chain_builder.h"

#include <stdlib.h>

bool chain_builder_start(chain_builder *builder, page_values *loaded, fault *problem) {
    *builder = (chain_builder){.group = loaded->plan->group};
    leaf_builder_start(&builder->leaf, loaded);
    const creak_field *last = loaded->plan->chunk.leaf->field;
    int32_t count = 1;
    for (const creak_field *field = last->parent; field->parent; field = field->parent)
        count++;
    if (!(builder->links = calloc((size_t)count, sizeof *builder->links)))
        return FAIL_NO_MEMORY(problem);
    builder->link_count = count;
    for (const creak_field *field = last; count > 0; field = field->parent) {
        link_builder *link = &builder->links[--count];
        link->field = field;
        link->is_list = layout_of(field, builder->group->options) == LAYOUT_LIST;
    }
    return true;
}

static void empty_link(link_builder *link) {
    growth_clear(&link->validity);
    growth_clear(&link->offsets);
    link->length = 0;
    link->has_validity = false;
}

void chain_builder_clear(chain_builder *builder) {
    for (int32_t i = 0; i < builder->link_count; i++)
        empty_link(&builder->links[i]);
    free(builder->links);
    leaf_builder_clear(&builder->leaf);
}

/* Levels that are no slot of the leaf, such as empty lists, take room in the links above it. */
size_t chain_builder_size(const chain_builder *builder) {
    return leaf_builder_size(&builder->leaf) + (builder->entries - builder->leaf.length) * sizeof(int32_t);
}

bool chain_builder_is_full(const chain_builder *builder) {
    size_t size = chain_builder_size(builder);
    return size >= FULL_PIECE_SIZE || size + leaf_builder_slot_size(&builder->leaf) > INT32_MAX ||
           leaf_builder_needs_new_piece(&builder->leaf);
}

size_t chain_builder_room(const chain_builder *builder) {
    size_t size = chain_builder_size(builder);
    size_t room = size < FULL_PIECE_SIZE ? FULL_PIECE_SIZE - size : FULL_PIECE_SIZE;
    return room / leaf_builder_slot_size(&builder->leaf) + 1;
}

static slot_rule rule_of(const creak_field *field) {
    return (slot_rule){field->slot_level, field->repetition_level};
}

static bool reserve_validity(const chain_builder *builder, link_builder *link, size_t more, fault *problem) {
    size_t kept = link->has_validity ? bitmap_size(link->length) : 0;
    if (!growth_reserve(&link->validity, builder->group->pool, kept, bitmap_size(link->length + more), problem))
        return false;
    if (!link->has_validity)
        bits_fill(link->validity.buffer->data, 0, link->length, true);
    link->has_validity = true;
    return true;
}

static bool append_constant(const chain_builder *builder, link_builder *link, const level_run *run, slot_run *out,
                            fault *problem) {
    bool valid = run->constant >= link->field->defined_level;
    *out = (slot_run){.slots = run->rows, .values = valid ? run->rows : 0};
    if (valid && !link->has_validity)
        return true;
    if (!reserve_validity(builder, link, run->rows, problem))
        return false;
    bits_fill(link->validity.buffer->data, link->length, run->rows, valid);
    return true;
}

/* No link has more slots in a run than rows begin in it, if it is outside every list, or than there are entries. */
static bool append_levels(const chain_builder *builder, link_builder *link, const level_run *run, slot_run *out,
                          fault *problem) {
    const kernels *with = builder->group->kernels;
    const creak_field *field = link->field;
    size_t most = field->repetition_level ? run->levels.count : run->rows;
    bool counted = false;
    if (link->is_list) {
        size_t kept = link->length * sizeof(int32_t);
        if (!growth_reserve(&link->offsets, builder->group->pool, kept, kept + (most + 1) * sizeof(int32_t), problem))
            return false;
        int32_t items = (int32_t)link[1].length;
        out->slots = with->append_offsets(run->levels, rule_of(field), rule_of(link[1].field),
                                          (int32_t *)link->offsets.buffer->data + link->length, &items);
        counted = true;
    }
    if (field->defined_level > field->slot_level) {
        if (!reserve_validity(builder, link, most, problem))
            return false;
        out->slots = with->append_validity(run->levels, rule_of(field), field->defined_level,
                                           link->validity.buffer->data, link->length, &out->values);
        return true;
    }
    /* A struct that cannot be null has its first child's slots, and is given its length at the end. */
    if (!counted && field->child_count == 0)
        out->slots = with->count_at_least(run->levels.definition, run->levels.count, field->slot_level);
    out->values = out->slots;
    return true;
}

bool chain_builder_append(chain_builder *builder, const level_run *run, fault *problem) {
    if (run->levels.count > INT32_MAX - builder->entries)
        return FAIL(problem, ROW_TOO_LARGE, "A row brings its batch to %zu list elements, and offsets end at %d",
                    builder->entries + run->levels.count, INT32_MAX);
    slot_run slots = {0};
    link_builder *last = &builder->links[builder->link_count - 1];
    for (link_builder *link = builder->links; link <= last; link++) {
        slots = (slot_run){0};
        if (!(run->levels.definition ? append_levels : append_constant)(builder, link, run, &slots, problem))
            return false;
        link->length += slots.slots;
    }
    for (link_builder *link = last; link > builder->links; link--)
        if (!link[-1].is_list)
            link[-1].length = link->length;
    builder->entries += run->levels.count;
    slots.validity = last->has_validity ? last->validity.buffer->data : NULL;
    /* A null takes its column's width, which no byte of the file backs, so slots are charged before they are made. */
    budget *limit = builder->group->budget;
    size_t with_slots = leaf_builder_size(&builder->leaf) + slots.slots * builder->leaf.width;
    return budget_raise(limit, &builder->memory_mark, with_slots, problem) &&
           leaf_builder_append(&builder->leaf, slots, problem) &&
           budget_raise(limit, &builder->memory_mark, chain_builder_size(builder), problem);
}

static void finish_validity(link_builder *link, array *out) {
    size_t length = (size_t)out->length;
    if (!link->has_validity || out->layout == LAYOUT_NULL)
        return;
    bits_fill(link->validity.buffer->data, length, 0, false);
    out->null_count = (int64_t)(length - bits_count(link->validity.buffer->data, length));
    if (out->null_count)
        out->validity = growth_take(&link->validity, bitmap_size(length));
}

/* Sets `*length` to the child's. */
static bool finish_group(const chain_builder *builder, link_builder *link, size_t *length, array *out, fault *problem) {
    *out = (array){.layout = link->is_list ? LAYOUT_LIST : LAYOUT_STRUCT, .length = (int64_t)*length};
    if (link->is_list) {
        size_t kept = link->length * sizeof(int32_t);
        if (!growth_reserve(&link->offsets, builder->group->pool, kept, kept + sizeof(int32_t), problem))
            return false;
        ((int32_t *)link->offsets.buffer->data)[link->length] = (int32_t)link[1].length;
        out->values = growth_take(&link->offsets, (*length + 1) * sizeof(int32_t));
        *length = (size_t)array_offsets(out)[*length];
    }
    return array_add_children(out, 1) || FAIL_NO_MEMORY(problem);
}

bool chain_builder_finish(chain_builder *builder, size_t rows, array *out, fault *problem) {
    size_t length = rows;
    bool finished = true;
    array *next = out;
    for (int32_t i = 0; i < builder->link_count; i++) {
        link_builder *link = &builder->links[i];
        if (finished)
            finished = i + 1 < builder->link_count ? finish_group(builder, link, &length, next, problem)
                                                   : leaf_builder_finish(&builder->leaf, length, next, problem);
        if (finished) {
            finish_validity(link, next);
            next = next->children;
        }
        empty_link(link);
    }
    builder->entries = 0;
    if (!finished)
        array_clear(out);
    return finished;
}
