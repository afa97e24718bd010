#include "repair/write/page_builder.h"

#include "format/thrift/write.h"
#include "repair/write/compress.h"

#include <stdlib.h>

enum {
    FULL_PAGE_SIZE = 1 << 20,
    LENGTH_SIZE = 4,
    GROUP = 8, /* values are bit-packed this many at a time */
};

static void add_number(page_builder *builder, number_list *list, uint32_t number) {
    builder->out_of_memory |= !LIST_PUSH(list, number);
}

void page_builder_add_levels(page_builder *builder, const uint8_t *repetition, const uint8_t *definition,
                             size_t count) {
    const creak_field *field = builder->column->field;
    builder->entries += count;
    for (size_t i = 0; i < count && field->repetition_level; i++)
        add_number(builder, &builder->repetition, repetition[i]);
    for (size_t i = 0; i < count && field->defined_level; i++)
        add_number(builder, &builder->definition, definition[i]);
}

void page_builder_add_values(page_builder *builder, const value_block *values) {
    size_t width = (size_t)builder->column->width;
    text_add_bytes(&builder->plain, values->data, values->count * width);
    for (size_t i = 0; i < values->count && !width; i++) {
        creak_bytes value = block_string(values, i);
        text_add_bytes(&builder->plain, &(uint32_t){(uint32_t)value.size}, LENGTH_SIZE);
        add_number(builder, &builder->starts, (uint32_t)builder->plain.size);
        text_add_bytes(&builder->plain, value.data, value.size);
    }
}

void page_builder_add_indices(page_builder *builder, const uint32_t *indices, size_t count) {
    for (size_t i = 0; i < count; i++)
        add_number(builder, &builder->indices, indices[i]);
}

bool page_builder_is_full(const page_builder *builder) {
    return builder->plain.size >= FULL_PAGE_SIZE || builder->entries >= FULL_PAGE_SIZE;
}

static unsigned bit_width(uint32_t greatest) {
    return greatest ? 32 - (unsigned)__builtin_clz(greatest) : 1;
}

/* The last group is padded with zeros. */
static void write_packed(text *out, const uint32_t *values, size_t count, unsigned width) {
    for (size_t first = 0; first < count; first += GROUP) {
        uint8_t group[32 + sizeof(uint64_t)] = {0};
        for (size_t i = 0; i < MIN(count - first, GROUP); i++) {
            uint8_t *at = group + i * width / 8;
            uint64_t word = load_u64(at) | (uint64_t)values[first + i] << (i * width % 8);
            memcpy(at, &word, sizeof word);
        }
        text_add_bytes(out, group, width);
    }
}

static size_t repeats_at(const number_list *values, size_t start) {
    size_t end = start;
    while (end < values->count && values->items[end] == values->items[start])
        end++;
    return end - start;
}

/* The hybrid of run lengths and bit-packing. */
static void write_runs(text *out, const number_list *values, unsigned width) {
    enum { MOST_GROUPS = 63 }; /* which keeps a run's header to one byte, as other writers do */
    for (size_t at = 0; at < values->count;) {
        size_t repeats = repeats_at(values, at), groups = 0;
        if (repeats >= GROUP) {
            write_varint(out, repeats << 1);
            text_add_bytes(out, &values->items[at], (width + 7) / 8);
            at += repeats;
            continue;
        }
        while (groups < MOST_GROUPS && at + groups * GROUP < values->count &&
               repeats_at(values, at + groups * GROUP) < GROUP)
            groups++;
        write_varint(out, groups << 1 | 1);
        write_packed(out, values->items + at, MIN(groups * GROUP, values->count - at), width);
        at += groups * GROUP;
    }
}

/* Gives their size. Version 1 puts that before them. */
static int32_t write_levels(text *out, const page_builder *builder, const number_list *levels, uint8_t greatest) {
    if (!greatest)
        return 0;
    size_t prefix = builder->type == PAGE_DATA ? LENGTH_SIZE : 0, start = out->size;
    text_add_bytes(out, "\0\0\0\0", prefix);
    write_runs(out, levels, bit_width(greatest));
    uint32_t size = (uint32_t)(out->size - start - prefix);
    if (!out->failed)
        memcpy(out->data + start, &size, prefix);
    return (int32_t)size;
}

static void write_values(text *out, const page_builder *builder) {
    if (builder->indices.count) {
        uint8_t width = (uint8_t)bit_width((uint32_t)builder->dictionary->count - 1);
        text_add_bytes(out, &width, 1);
        write_runs(out, &builder->indices, width);
    } else if (builder->column->physical == PHYSICAL_BOOLEAN) {
        for (size_t first = 0; first < builder->plain.size; first += 8) {
            uint8_t byte = 0;
            for (size_t i = 0; i < MIN(builder->plain.size - first, 8); i++)
                byte |= (uint8_t)((builder->plain.data[first + i] & 1) << i);
            text_add_bytes(out, &byte, 1);
        }
    } else {
        text_add_bytes(out, builder->plain.data, builder->plain.size);
    }
}

static int64_t count_at_least(const page_builder *builder, const number_list *levels, uint8_t level) {
    int64_t count = level ? 0 : (int64_t)builder->entries;
    for (size_t i = 0; i < levels->count && level; i++)
        count += levels->items[i] >= level;
    return count;
}

static bool take_facts(page_builder *builder, page_facts *out) {
    static const uint8_t slack[BUFFER_SLACK];
    const creak_field *field = builder->column->field;
    summary found = {.order = sort_order_of(builder->column), .entries = (int64_t)builder->entries};
    found.slots = count_at_least(builder, &builder->definition, field->slot_level);
    found.values = count_at_least(builder, &builder->definition, field->defined_level);
    found.rows = found.entries - count_at_least(builder, &builder->repetition, 1);

    size_t size = builder->plain.size;
    add_number(builder, &builder->starts, (uint32_t)size + LENGTH_SIZE);
    text_add_bytes(&builder->plain, slack, sizeof slack);
    builder->plain.size = size;
    value_block plain = {(size_t)found.values, (const uint8_t *)builder->plain.data, builder->starts.items,
                         LENGTH_SIZE};
    value_run run = {&plain, (size_t)builder->column->width, NULL, plain.count};
    if (builder->indices.count)
        run = (value_run){builder->dictionary, run.width, builder->indices.items, run.count};

    bool starts_inside_row = builder->repetition.count && builder->repetition.items[0];
    /* A row that outgrows a page's 32-bit size is reported as a lack of memory. */
    bool is_taken = !builder->out_of_memory && !builder->plain.failed && size < INT32_MAX / 4 * 3 &&
                    (!run.count || summary_take(&found, &run)) &&
                    page_facts_take(builder->column, &found, starts_inside_row, out);
    summary_clear(&found);
    return is_taken;
}

static void encode(const page_builder *builder, built_page *out) {
    const creak_field *field = builder->column->field;
    text plain = {0};
    int32_t repetition_size = write_levels(&plain, builder, &builder->repetition, field->repetition_level);
    int32_t definition_size = write_levels(&plain, builder, &builder->definition, field->defined_level);
    size_t uncompressed = builder->type == PAGE_DATA_V2 ? plain.size : 0;
    write_values(&plain, builder);
    text_add_bytes(&out->payload, plain.data, uncompressed);
    text_add(&plain, "");
    if (!(out->payload.failed |= plain.failed))
        compress_append(&out->payload, builder->codec,
                        (creak_bytes){(const uint8_t *)plain.data + uncompressed, plain.size - uncompressed});

    /* A page without values needs no dictionary, and its chunk may have none. */
    int32_t entries = (int32_t)builder->entries, encoding = builder->indices.count ? builder->encoding : ENCODING_PLAIN;
    out->header = (page_header){
        .type = builder->type,
        .uncompressed_page_size = (int32_t)plain.size,
        .compressed_page_size = (int32_t)out->payload.size,
        .data_page_header = {0, entries, encoding, ENCODING_RLE, ENCODING_RLE},
        .data_page_header_v2 = {.num_values = entries,
                                .encoding = encoding,
                                .definition_levels_byte_length = definition_size,
                                .repetition_levels_byte_length = repetition_size},
    };
    free(plain.data);
}

bool page_builder_finish(page_builder *builder, built_page *out) {
    *out = (built_page){0};
    bool has_facts = take_facts(builder, &out->facts);
    if (has_facts)
        encode(builder, out);
    builder->entries = builder->repetition.count = builder->definition.count = 0;
    builder->indices.count = builder->starts.count = builder->plain.size = 0;
    return has_facts && !out->payload.failed;
}

void page_builder_clear(page_builder *builder) {
    free(builder->repetition.items);
    free(builder->definition.items);
    free(builder->indices.items);
    free(builder->starts.items);
    free(builder->plain.data);
}

void built_page_clear(built_page *built) {
    free(built->payload.data);
    page_facts_clear(&built->facts);
}
