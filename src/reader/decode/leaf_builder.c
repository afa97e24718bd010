#include "reader/decode/leaf_builder.h"

#include "reader/arrays/strings.h"

#include <stdlib.h>

/* A smaller run is copied, lest it keep a much larger page alive. */
enum { LEAST_ADOPTED_SIZE = 16 << 10, ADOPTED_ALIGNMENT = 8 };

static const group_plan *group_of(const leaf_builder *builder) {
    return builder->loaded->plan->group;
}

static array_layout delivered_layout(const leaf_builder *builder) {
    return layout_of(builder->loaded->plan->output, group_of(builder)->options);
}

static void choose_layout(leaf_builder *builder, bool defers_lookup) {
    builder->defers_lookup = defers_lookup;
    builder->layout = defers_lookup ? LAYOUT_DICTIONARY : delivered_layout(builder);
    builder->width = builder->layout == LAYOUT_DICTIONARY ? sizeof(int32_t) : builder->loaded->width;
}

/* Not where the looked-up values of a batch could outgrow a piece. */
static bool can_defer_lookup(const leaf_builder *builder) {
    const page_values *loaded = builder->loaded;
    if (!loaded->plan->may_defer_lookup || loaded->plan->chunk.leaf->field->repetition_level > 0 || !loaded->indexed ||
        !loaded->dictionary || loaded->dictionary->stored.count == 0)
        return false;
    array_layout layout = delivered_layout(builder);
    size_t widest = layout == LAYOUT_OFFSETS ? loaded->dictionary->longest : loaded->width;
    return (layout == LAYOUT_FIXED || layout == LAYOUT_VIEWS || layout == LAYOUT_OFFSETS) &&
           widest <= FULL_PIECE_SIZE / (size_t)group_of(builder)->options->batch_rows;
}

void leaf_builder_start(leaf_builder *builder, page_values *loaded) {
    const group_plan *group = loaded->plan->group;
    *builder = (leaf_builder){.loaded = loaded, .strings = {.kernels = group->kernels, .pool = group->pool}};
    choose_layout(builder, false);
}

static void empty(leaf_builder *builder) {
    growth_clear(&builder->values);
    buffer_release(builder->adopted.owner);
    strings_clear(&builder->strings);
    for (size_t i = 0; i < builder->viewed.count; i++)
        buffer_release(builder->viewed.items[i].owner);
    builder->adopted = (region){0};
    builder->length = builder->viewed.count = builder->viewed_bytes = 0;
    builder->has_own_entries = false;
}

void leaf_builder_clear(leaf_builder *builder) {
    empty(builder);
    free(builder->viewed.items);
    array_clear(&builder->chunk_entries);
}

void leaf_builder_expect(leaf_builder *builder, size_t slots) {
    size_t batch_rows = (size_t)group_of(builder)->options->batch_rows;
    builder->values.likely_size = MIN(slots * builder->width, FULL_PIECE_SIZE);
    builder->strings.offsets.likely_size = MIN((slots + 1) * sizeof(int32_t), FULL_PIECE_SIZE);
    if (builder->strings.data.likely_size < FULL_PIECE_SIZE)
        builder->strings.data.likely_size = builder->strings.data.likely_size * slots / batch_rows;
}

size_t leaf_builder_size(const leaf_builder *builder) {
    return builder->length * MAX(builder->width, sizeof(int32_t)) + builder->strings.size + builder->viewed_bytes;
}

size_t leaf_builder_slot_size(const leaf_builder *builder) {
    const page_values *loaded = builder->loaded;
    bool shares_entries = loaded->indexed && builder->layout != LAYOUT_OFFSETS && !builder->has_own_entries;
    bool grows = builder->layout != LAYOUT_FIXED && builder->layout != LAYOUT_BITS && !shares_entries;
    return MAX(builder->width, sizeof(int32_t)) + (grows ? page_values_longest(loaded) : 0);
}

static bool reserve_slots(leaf_builder *builder, size_t slots, fault *problem) {
    size_t kept = builder->length * builder->width;
    if (!growth_reserve(&builder->values, group_of(builder)->pool, kept, kept + slots * builder->width, problem))
        return false;
    if (builder->adopted.data) {
        memcpy(builder->values.buffer->data, builder->adopted.data, kept);
        buffer_release(builder->adopted.owner);
        builder->adopted = (region){0};
    }
    return true;
}

/* Adds the next `count` strings to the store, which has room for them. */
static bool store_strings(leaf_builder *builder, size_t count, fault *problem) {
    page_values *loaded = builder->loaded;
    uint32_t indices[VALUE_BLOCK + BUFFER_SLACK];
    value_block block;
    for (size_t done = 0; done < count; done += block.count) {
        block.count = MIN(count - done, VALUE_BLOCK);
        bool stored = loaded->indexed ? page_values_take_indices(loaded, indices, block.count, problem) &&
                                            strings_gather(&builder->strings, &loaded->dictionary->stored,
                                                           loaded->dictionary->longest, indices, block.count, problem)
                                      : page_values_take_strings(loaded, count - done, &block, problem) &&
                                            strings_add(&builder->strings, &block, problem);
        if (!stored)
            return false;
    }
    return true;
}

static bool append_offsets(leaf_builder *builder, slot_run run, fault *problem) {
    string_store *store = &builder->strings;
    if (!strings_reserve(store, run.slots, problem))
        return false;
    store->count += run.slots - run.values;
    if (!store_strings(builder, run.values, problem))
        return false;
    if (run.values < run.slots)
        store->kernels->spread_ends(strings_ends(store) + builder->length, run.slots, run.values, run.validity,
                                    builder->length);
    return true;
}

static region bytes_of_block(const value_block *block) {
    return (region){(uint8_t *)block->data, block->starts[block->count] - block->gap, block->owner};
}

/* Makes the strings of `block` part of the last buffer that views may point into. */
static bool view_into(leaf_builder *builder, const value_block *block, fault *problem) {
    region part = bytes_of_block(block);
    region *last = builder->viewed.count ? &builder->viewed.items[builder->viewed.count - 1] : NULL;
    if (last && last->data == part.data) {
        last->size = MAX(last->size, part.size);
        return true;
    }
    if (!LIST_PUSH(&builder->viewed, part))
        return FAIL_NO_MEMORY(problem);
    buffer_retain(part.owner);
    return true;
}

/* A dictionary's views are made once, and name buffer 0. */
static bool take_views(leaf_builder *builder, uint8_t *out, size_t count, fault *problem) {
    page_values *loaded = builder->loaded;
    const dictionary *entries = loaded->dictionary;
    if (builder->viewed.count == 0 && entries && entries->stored.count &&
        !view_into(builder, &entries->stored, problem))
        return false;
    if (loaded->indexed)
        return page_values_take_fixed(loaded, out, count, problem);
    value_block block;
    for (size_t done = 0; done < count; done += block.count) {
        if (!page_values_take_strings(loaded, count - done, &block, problem) || !view_into(builder, &block, problem))
            return false;
        group_of(builder)->kernels->make_views(&block, (int32_t)builder->viewed.count - 1, 0, out + done * VIEW_SIZE);
        builder->viewed_bytes += block_string_bytes(&block);
    }
    return true;
}

static bool store_chunk_entries(leaf_builder *builder, fault *problem) {
    const dictionary *entries = builder->loaded->dictionary;
    return !entries || (strings_reserve(&builder->strings, entries->stored.count, problem) &&
                        strings_add(&builder->strings, &entries->stored, problem));
}

/* Once a chunk abandons its dictionary, each value becomes an entry of the piece's own. */
static bool take_indices(leaf_builder *builder, uint32_t *out, size_t count, fault *problem) {
    if (builder->loaded->indexed && !builder->has_own_entries)
        return page_values_take_indices(builder->loaded, out, count, problem);
    if (!builder->has_own_entries && builder->length && !store_chunk_entries(builder, problem))
        return false;
    builder->has_own_entries = true;
    for (size_t i = 0; i < count; i++)
        out[i] = (uint32_t)(builder->strings.count + i);
    return strings_reserve(&builder->strings, count, problem) && store_strings(builder, count, problem);
}

static bool take_values(leaf_builder *builder, uint8_t *out, size_t count, fault *problem) {
    if (builder->layout == LAYOUT_VIEWS)
        return take_views(builder, out, count, problem);
    if (builder->layout == LAYOUT_DICTIONARY)
        return take_indices(builder, (uint32_t *)out, count, problem);
    return page_values_take_fixed(builder->loaded, out, count, problem);
}

static bool append_fixed(leaf_builder *builder, slot_run run, fault *problem) {
    size_t size = run.slots * builder->width;
    bool may_adopt = builder->length == 0 && run.values == run.slots && size >= LEAST_ADOPTED_SIZE;
    uint8_t *in_page = may_adopt ? page_values_borrow_fixed(builder->loaded, run.values) : NULL;
    if (in_page && (uintptr_t)in_page % ADOPTED_ALIGNMENT == 0) {
        builder->adopted = region_share((region){in_page, size, builder->loaded->decoder.page.bytes.owner});
        return true;
    }
    if (!reserve_slots(builder, run.slots, problem))
        return false;
    uint8_t *slots = builder->values.buffer->data + builder->length * builder->width;
    if (in_page || run.values == 0) {
        in_page ? memcpy(slots, in_page, size) : memset(slots, 0, size);
        return true;
    }
    if (!take_values(builder, slots + (run.slots - run.values) * builder->width, run.values, problem))
        return false;
    if (run.values < run.slots)
        group_of(builder)->kernels->spread(slots, builder->width, run.slots, run.values, run.validity, builder->length);
    return true;
}

bool leaf_builder_append(leaf_builder *builder, slot_run run, fault *problem) {
    if (run.slots == 0)
        return true;
    if (builder->length == 0 && can_defer_lookup(builder))
        choose_layout(builder, true);
    bool appended = builder->layout == LAYOUT_NULL ||
                    (builder->layout == LAYOUT_OFFSETS ? append_offsets : append_fixed)(builder, run, problem);
    if (appended)
        builder->length += run.slots;
    return appended;
}

static bool finish_bits(leaf_builder *builder, size_t length, array *out, fault *problem) {
    buffer *bits = buffer_new(group_of(builder)->pool, bitmap_size(length));
    if (!bits)
        return FAIL_NO_MEMORY(problem);
    size_t set;
    if (length)
        group_of(builder)->kernels->append_validity((level_span){builder->values.buffer->data, NULL, length},
                                                    (slot_rule){0, 0}, 1, bits->data, 0, &set);
    out->values = region_take(&bits, bitmap_size(length));
    return true;
}

static bool finish_slots(leaf_builder *builder, size_t length, array *out, fault *problem) {
    if (builder->adopted.data) {
        out->values = region_share(builder->adopted);
        out->values.size = length * builder->width;
        return true;
    }
    if (!reserve_slots(builder, 0, problem))
        return false;
    out->values = growth_take(&builder->values, length * builder->width);
    return true;
}

static bool finish_store(leaf_builder *builder, array *out, fault *problem) {
    out->length = (int64_t)builder->strings.count;
    return strings_finish(&builder->strings, builder->strings.count, out, problem);
}

/* The entries as the dictionary holds them ready: values of a fixed width, or views. */
static bool share_ready_entries(const leaf_builder *builder, array *out, fault *problem) {
    const dictionary *entries = builder->loaded->dictionary;
    array ready = {
        .layout = delivered_layout(builder), .length = (int64_t)entries->stored.count, .values = entries->output};
    region strings;
    if (ready.layout == LAYOUT_VIEWS) {
        strings = bytes_of_block(&entries->stored);
        ready.data = &strings;
        ready.data_count = 1;
    } else {
        ready.width = (int32_t)builder->loaded->width;
    }
    return array_share_top(&ready, out) || FAIL_NO_MEMORY(problem);
}

static bool finish_entries(leaf_builder *builder, array *out, fault *problem) {
    if (!array_add_children(out, 1))
        return FAIL_NO_MEMORY(problem);
    if (builder->defers_lookup && delivered_layout(builder) != LAYOUT_OFFSETS)
        return share_ready_entries(builder, out->children, problem);
    if (builder->has_own_entries || !builder->loaded->dictionary)
        return strings_keep_distinct(&builder->strings, (uint32_t *)out->values.data, (size_t)out->length, problem) &&
               finish_store(builder, out->children, problem);
    if (!builder->chunk_entries.values.data) {
        strings_clear(&builder->strings);
        if (!store_chunk_entries(builder, problem) || !finish_store(builder, &builder->chunk_entries, problem))
            return false;
    }
    return array_share(&builder->chunk_entries, out->children) || FAIL_NO_MEMORY(problem);
}

static bool finish_values(leaf_builder *builder, size_t length, array *out, fault *problem) {
    switch (builder->layout) {
    case LAYOUT_NULL: out->null_count = out->length; return true;
    case LAYOUT_BITS: return finish_bits(builder, length, out, problem);
    case LAYOUT_OFFSETS: return strings_finish(&builder->strings, length, out, problem);
    case LAYOUT_DICTIONARY: return finish_slots(builder, length, out, problem) && finish_entries(builder, out, problem);
    case LAYOUT_VIEWS:
        out->data = builder->viewed.items;
        out->data_count = (int32_t)builder->viewed.count;
        builder->viewed = (__typeof__(builder->viewed)){0};
        return finish_slots(builder, length, out, problem);
    default: out->width = (int32_t)builder->width; return finish_slots(builder, length, out, problem);
    }
}

bool leaf_builder_finish(leaf_builder *builder, size_t length, array *out, fault *problem) {
    out->layout = builder->layout;
    out->length = (int64_t)length;
    bool finished = finish_values(builder, length, out, problem);
    empty(builder);
    choose_layout(builder, false);
    return finished;
}
