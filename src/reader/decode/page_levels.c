#include "reader/decode/page_levels.h"

#include "file/writer.h"

#include <stdlib.h>

enum { LEVEL_BLOCK = 256 << 10 };

static const creak_field *leaf_field(const page_levels *levels) {
    return levels->plan->chunk.leaf->field;
}

static const kernels *kernels_of(const page_levels *levels) {
    return levels->plan->group->kernels;
}

bool page_levels_start(page_levels *levels, const column_plan *plan, fault *problem) {
    *levels = (page_levels){.plan = plan, .last_definition = UINT8_MAX};
    if (leaf_field(levels)->repetition_level == 0)
        return true;
    if (!(levels->needed = calloc(UINT8_MAX + 1 + BUFFER_SLACK, 1)))
        return FAIL_NO_MEMORY(problem);
    for (const creak_field *field = leaf_field(levels); field->repetition_level; field = field->parent)
        levels->needed[field->repetition_level] = field->slot_level;
    return true;
}

void page_levels_clear(page_levels *levels) {
    free(levels->needed);
    buffer_release(levels->storage);
}

static bool decode_block(page_levels *levels, size_t count, fault *problem) {
    uint8_t *definition = levels->storage->data;
    uint8_t *repetition = levels->needed ? definition + count + BUFFER_SLACK : NULL;
    levels->block = (level_span){definition, repetition, count};
    return (!repetition || levels_decode(&levels->repetition, repetition, count, problem)) &&
           levels_decode(&levels->definition, definition, count, problem);
}

/* An entry that continues a null list at that list's own definition level is no slot of any field, so it does no harm.
 */
static size_t find_impossible_but_repeats(const page_levels *levels, size_t from, uint8_t before_block) {
    level_span block = levels->block;
    for (size_t at = from; at < block.count; at++) {
        uint8_t previous = at ? block.definition[at - 1] : before_block, own = block.definition[at];
        if (own != previous && MIN(own, previous) < levels->needed[block.repetition[at]])
            return at;
    }
    return block.count;
}

static bool check_nesting(page_levels *levels, size_t entries_before, page_counts *counts, fault *problem) {
    level_span block = levels->block;
    uint8_t previous = levels->last_definition;
    size_t at =
        kernels_of(levels)->find_impossible(block, previous, levels->needed, leaf_field(levels)->repetition_level);
    if (at < block.count && chunk_writer_bug(&levels->plan->chunk, BUG_NULL_LIST_CONTINUES)) {
        at = find_impossible_but_repeats(levels, at, previous);
        counts->oddities |= ODDITY_REPEATED_NULL_LIST;
    }
    levels->last_definition = block.definition[block.count - 1];
    if (at == block.count)
        return true;
    uint8_t needed = levels->needed[block.repetition[at]];
    bool own = block.definition[at] < needed;
    return FAIL(problem, LEVELS_INVALID,
                "Entry %zu continues a list at repetition level %u, which needs definition level %u, and %s has %u",
                entries_before + at, block.repetition[at], needed, own ? "it" : "the entry before it",
                own  ? block.definition[at]
                : at ? block.definition[at - 1]
                     : previous);
}

static bool count_block(page_levels *levels, size_t entries_before, page_counts *counts, fault *problem) {
    const kernels *with = kernels_of(levels);
    level_span block = levels->block;
    counts->values += (int64_t)with->count_at_least(block.definition, block.count, leaf_field(levels)->defined_level);
    if (!block.repetition)
        return true;
    if (entries_before == 0)
        counts->starts_inside_row = block.repetition[0] != 0;
    counts->rows -= (int64_t)with->count_at_least(block.repetition, block.count, 1);
    counts->slots -=
        (int64_t)(block.count - with->count_at_least(block.definition, block.count, leaf_field(levels)->slot_level));
    return check_nesting(levels, entries_before, counts, problem);
}

static bool scan(page_levels *levels, size_t entries, page_counts *counts, fault *problem) {
    size_t block_size = MIN(entries, LEVEL_BLOCK);
    size_t storage = levels->needed ? 2 * block_size + BUFFER_SLACK : block_size;
    if (!buffer_reserve(levels->plan->group->pool, &levels->storage, 0, storage))
        return FAIL_NO_MEMORY(problem);
    level_decoder repetition = levels->repetition;
    level_decoder definition = levels->definition;
    for (size_t done = 0; done < entries; done += block_size)
        if (!decode_block(levels, MIN(entries - done, block_size), problem) ||
            !count_block(levels, done, counts, problem))
            return false;
    if (entries > block_size) {
        levels->repetition = repetition;
        levels->definition = definition;
        levels->block.count = 0;
    }
    return true;
}

/* No CRC covers the lengths of a version 2 page's levels, and a wrong one moves the start of its values. A codec or a
 * count of bytes shows that, but indices that are stored as they are may decode from any byte. */
static bool check_start_of_indices(const creak_field *field, const page *this_page, const page_body *body,
                                   fault *problem) {
    size_t entries = (size_t)this_page->entries;
    if (this_page->header.type != PAGE_DATA_V2 || !page_needs_dictionary(this_page) || body->coded.size ||
        (levels_fill(body->repetition.bytes, field->repetition_level, entries) &&
         levels_fill(body->definition.bytes, field->defined_level, entries)))
        return true;
    return FAIL(problem, LEVELS_INVALID,
                "The page header gives %zu bytes of levels, and those of its %zu entries end elsewhere",
                page_v2_levels_size(this_page), entries);
}

bool page_levels_open(page_levels *levels, const page *this_page, const page_body *body, page_counts *counts,
                      fault *problem) {
    const creak_field *field = leaf_field(levels);
    size_t entries = (size_t)this_page->entries;
    *counts = (page_counts){.rows = this_page->entries, .slots = this_page->entries};
    levels->left = entries;
    levels->constant = 0;
    levels->is_constant = field->defined_level == 0 || entries == 0;
    if (!levels->is_constant) {
        levels_start(&levels->definition, kernels_of(levels), body->definition.encoding, body->definition.bytes,
                     field->defined_level, "Definition");
        if (levels->needed)
            levels_start(&levels->repetition, kernels_of(levels), body->repetition.encoding, body->repetition.bytes,
                         field->repetition_level, "Repetition");
        else
            levels->is_constant = levels_skip_constant(&levels->definition, entries, &levels->constant);
    }
    if (levels->is_constant)
        counts->values = levels->constant == field->defined_level ? this_page->entries : 0;
    return (levels->is_constant || scan(levels, entries, counts, problem)) &&
           check_start_of_indices(field, this_page, body, problem);
}

level_run page_levels_take(page_levels *levels, size_t rows, size_t most) {
    level_run run = {.constant = levels->constant};
    if (levels->is_constant) {
        run.rows = run.levels.count = MIN(MIN(rows, most), levels->left);
        levels->left -= run.rows;
        return run;
    }
    if (levels->block.count == 0) {
        fault cannot_happen; /* these levels have decoded once */
        (void)decode_block(levels, MIN(levels->left, LEVEL_BLOCK), &cannot_happen);
    }
    level_span *block = &levels->block;
    run.levels = *block;
    size_t count = MIN(block->count, most);
    if (block->repetition) {
        count = kernels_of(levels)->find_zero(block->repetition, count, rows, &run.rows);
        block->repetition += count;
    } else {
        run.rows = count = MIN(count, rows);
    }
    run.levels.count = count;
    block->definition += count;
    block->count -= count;
    levels->left -= count;
    return run;
}

size_t level_run_values(const page_levels *levels, const level_run *run) {
    uint8_t defined = leaf_field(levels)->defined_level;
    if (!run->levels.definition)
        return run->constant == defined ? run->levels.count : 0;
    return kernels_of(levels)->count_at_least(run->levels.definition, run->levels.count, defined);
}
