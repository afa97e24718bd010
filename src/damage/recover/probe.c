#include "damage/recover/probe.h"

#include "damage/recover/habits.h"
#include "damage/recover/page_traits.h"
#include "format/thrift/wire.h"

#include <stdlib.h>

enum { USUAL_WIDTHS = 32, USUAL_LISTS = 3, USUAL_STRUCTS = 3 };

typedef struct tried_leaf {
    node node;
    creak_field field;
    int32_t nesting, storage;
} tried_leaf;

void probe_init(probe *out) {
    static const int32_t plain_widths[] = {1, 4, 8, 12, 4, 8, 0};
    *out = (probe){.storage_count = COUNT_OF(plain_widths)};
    memcpy(out->widths, plain_widths, sizeof plain_widths);
    for (int32_t width = 1; width <= USUAL_WIDTHS; width++)
        probe_want_width(out, width);
    probe_want_nesting(out, 0, 0, FIXED_STORAGES);
    for (int32_t lists = 0; lists <= USUAL_LISTS; lists++) {
        int32_t plain = 2 * lists + 1;
        for (int32_t definition = plain; definition >= MAX(lists, 1); definition--)
            probe_want_nesting(out, lists, definition, definition == plain && lists <= 1 ? FIXED_STORAGES : 0);
        for (int32_t structs = 1; structs <= USUAL_STRUCTS; structs++)
            probe_want_nesting(out, lists, plain + structs, 0);
    }
}

nesting_set probe_want_nesting(probe *of, int32_t repetition, int32_t definition, storage_set storages) {
    int32_t i = 0;
    while (i < of->nesting_count &&
           (of->nestings[i].repetition != repetition || of->nestings[i].definition != definition))
        i++;
    if (i == SET_SIZE)
        return 0;
    of->nesting_count = MAX(of->nesting_count, i + 1);
    of->nestings[i] =
        (nesting){(uint8_t)repetition, (uint8_t)definition, of->nestings[i].storages | storages | ~FIXED_STORAGES};
    return BIT(i);
}

storage_set probe_want_width(probe *of, int32_t width) {
    int32_t i = PHYSICAL_FIXED_LEN_BYTE_ARRAY;
    while (i < of->storage_count && of->widths[i] != width)
        i++;
    if (i == SET_SIZE)
        return 0;
    of->storage_count = MAX(of->storage_count, i + 1);
    of->widths[i] = width;
    return BIT(i);
}

/* Listing asks a schema for nothing but its leaves. */
static bool make_tried_schema(probe *of) {
    for (int32_t i = 0; i < of->nesting_count; i++)
        for (int32_t storage = 0; storage < of->storage_count; storage++)
            if (of->nestings[i].storages & BIT(storage) &&
                !LIST_PUSH(&of->leaves, (tried_leaf){.nesting = i, .storage = storage}))
                return false;
    leaf *leaves = calloc(of->leaves.count + 1, sizeof *leaves);
    of->tried = (schema){.leaves = leaves, .leaf_count = (int32_t)of->leaves.count};
    for (size_t i = 0; leaves && i < of->leaves.count; i++) {
        tried_leaf *each = &of->leaves.items[i];
        const nesting *levels = &of->nestings[each->nesting];
        int32_t physical = storage_physical(each->storage), width = of->widths[each->storage];
        each->node = (node){.name = "", .path = "", .physical = physical, .type_length = width};
        each->field = (creak_field){.name = "",
                                    .node = &each->node,
                                    .type = CREAK_TYPE_BINARY,
                                    .defined_level = levels->definition,
                                    .repetition_level = levels->repetition};
        leaves[i] = (leaf){&each->node, &each->field, physical, width};
    }
    return leaves;
}

typedef struct seen_page {
    int64_t offset;
    traits traits;
    bool continues_row;
} seen_page;

typedef struct seen_copy {
    int64_t start, end;
    int32_t physical;
    size_t path;
} seen_copy;

typedef struct prober {
    probe *out;
    value_decoder decoder;
    LIST(seen_page) pages;
    LIST(seen_copy) copies;
    size_t columns; /* the copies before the first path came again; until then 0 */
    bool has_unpadded_page;
} prober;

/* The storages that a page fits with any of the nestings. `fit` is FITS_EXACTLY or FITS_PADDED. */
static storage_set storages_fitted(const probe *of, const uint8_t *fits, nesting_set nestings, uint8_t fit) {
    storage_set storages = 0;
    for (size_t i = 0; i < of->leaves.count; i++)
        if (nestings & BIT(of->leaves.items[i].nesting) && fits[of->taken.kinds.kind_of_leaf[i]] & fit)
            storages |= BIT(of->leaves.items[i].storage);
    return storages;
}

/* Blocks of levels that parse are no accident, so the more the likelier. But any bytes parse as BIT_PACKED, which
 * headers mostly name for levels that the column does not have. */
static int32_t rank_of(const nesting *levels, const page *found) {
    const data_page_header *details = &found->header.data_page_header;
    if ((levels->repetition && details->repetition_level_encoding == ENCODING_BIT_PACKED) ||
        (levels->definition && details->definition_level_encoding == ENCODING_BIT_PACKED))
        return 0;
    return 1 + (levels->repetition > 0) + (levels->definition > 0);
}

/* Those of the highest rank that a page fits. */
static nesting_set nestings_fitted(const probe *of, const page *found, const uint8_t *fits, bool *continues_row) {
    nesting_set nestings = 0, continuing = 0;
    int32_t highest = 0;
    for (size_t i = 0; i < of->leaves.count; i++) {
        int32_t index = of->leaves.items[i].nesting, rank = rank_of(&of->nestings[index], found);
        uint8_t fit = fits[of->taken.kinds.kind_of_leaf[i]];
        if (!(fit & FITS_PADDED) || rank < highest)
            continue;
        nestings = (rank == highest ? nestings : 0) | BIT(index);
        continuing |= fit & CONTINUES_ROW ? BIT(index) : 0;
        highest = rank;
    }
    *continues_row = nestings && (nestings & ~continuing) == 0;
    return nestings;
}

static bool see_page(void *self, const page *found, page_body body, const uint8_t *fits) {
    prober *pass = self;
    probe *of = pass->out;
    seen_page seen = {found->offset, ANY_TRAITS};
    nesting_set nestings =
        page_is_data(found) ? nestings_fitted(of, found, fits, &seen.continues_row) : REQUIRED_NESTING;
    if (!nestings)
        return true;
    if (page_is_data(found)) {
        const nesting *levels = &of->nestings[__builtin_ctzll(nestings)];
        seen.traits.nestings = nestings;
        traits_see_levels(&seen.traits, found, levels->repetition, levels->definition, &body);
    }
    /* A few values and fastparquet's padding fit wider values too. */
    storage_set exact = storages_fitted(of, fits, nestings, FITS_EXACTLY);
    storage_set padded = storages_fitted(of, fits, nestings, FITS_PADDED) & ~exact;
    pass->has_unpadded_page |= page_is_data(found) && !padded && !page_needs_dictionary(found) && seen.traits.values;
    bool is_padded = padded & ~FIXED_STORAGES ? !exact || !pass->has_unpadded_page : !exact;
    body.values.size -= is_padded ? MIN(body.values.size, FASTPARQUET_PADDING) : 0; /* it may be another nesting's */
    stored_values values = {found, body.values, is_padded ? padded : exact, of->widths};
    return (page_needs_dictionary(found) || traits_see_values(&seen.traits, &values, &pass->decoder, &of->kept)) &&
           LIST_PUSH(&pass->pages, seen);
}

static thrift_list path_at(const text *kept, size_t offset) {
    const uint8_t *at = (const uint8_t *)kept->data + offset;
    return (thrift_list){{at + 2 * sizeof(uint32_t), load_u32(at)}, load_u32(at + sizeof(uint32_t)), WIRE_BINARY};
}

/* Row groups repeat the paths of the first in order, so a path is compared only with the one that is due.
 * Gives its offset in `kept`. */
static size_t keep_path(prober *pass, thrift_list path) {
    text *kept = &pass->out->kept;
    size_t count = pass->copies.count, columns = pass->columns ? pass->columns : count;
    if (count) {
        size_t known = pass->copies.items[count - columns].path;
        if (bytes_equal(path_at(kept, known).bytes, path.bytes)) {
            pass->columns = columns;
            return known;
        }
    }
    size_t offset = kept->size;
    uint32_t sizes[] = {(uint32_t)path.bytes.size, (uint32_t)path.count};
    text_add_bytes(kept, sizes, sizeof sizes);
    text_add_bytes(kept, path.bytes.data, path.bytes.size);
    return offset;
}

static bool see_copy(void *self, const column_meta_data *meta, int64_t end) {
    prober *pass = self;
    if (meta->total_compressed_size <= 0 || !physical_type_name(meta->type) || !meta->path_in_schema.count)
        return true;
    seen_copy seen = {end - meta->total_compressed_size, end, meta->type, keep_path(pass, meta->path_in_schema)};
    return !pass->out->kept.failed && LIST_PUSH(&pass->copies, seen);
}

/* Passes those before the offset. NULL for a page that is damaged. */
static const seen_page *seen_at(const prober *pass, size_t *next, int64_t offset) {
    while (*next < pass->pages.count && pass->pages.items[*next].offset < offset)
        ++*next;
    return *next < pass->pages.count && pass->pages.items[*next].offset == offset ? &pass->pages.items[*next] : NULL;
}

static probed_page join_seen(const prober *pass, uint32_t index, size_t *next) {
    const probe *of = pass->out;
    const found_page *found = &of->taken.pages.items[index];
    const uint8_t *fits = of->taken.fits.items + index * of->taken.kinds.examples.count;
    const seen_page *dictionary = found->start < found->data_start ? seen_at(pass, next, found->start) : NULL;
    const seen_page *data = seen_at(pass, next, found->data_start);
    probed_page joined = {dictionary ? dictionary->traits : ANY_TRAITS};
    joined.continues_chunk = found->needs_dictionary || (data && data->continues_row);
    traits_add(&joined.traits, data ? &data->traits : &(traits){~(nesting_set)0, ~(storage_set)0, found->entries});
    joined.traits.storages &= storages_fitted(of, fits, joined.traits.nestings, of->taken.good_fit);
    storage_set padded = joined.traits.storages & ~storages_fitted(of, fits, joined.traits.nestings, FITS_EXACTLY);
    if (padded & ~FIXED_STORAGES)
        joined.traits.storages = padded;
    return joined;
}

/* A copy counts only if its chunk begins and ends with a page, and agrees with each. */
static void take_copy(probe *of, const seen_copy *copy, uint32_t *next) {
    const found_page *pages = of->taken.pages.items;
    storage_set storages = copy->physical == PHYSICAL_FIXED_LEN_BYTE_ARRAY ? FIXED_STORAGES : BIT(copy->physical);
    while (*next < of->taken.pages.count && pages[*next].start < copy->start)
        ++*next;
    uint32_t first = *next;
    bool agrees = true;
    for (; *next < of->taken.pages.count && pages[*next].end <= copy->end; ++*next)
        agrees &= (of->pages[*next].traits.storages & storages) != 0;
    if (!agrees || first == *next || pages[first].start != copy->start || pages[*next - 1].end != copy->end)
        return;
    for (uint32_t i = first; i < *next; i++) {
        of->pages[i].traits.storages &= storages;
        of->pages[i].traits.path = copy->path;
        of->pages[i].continues_chunk |= i > first;
    }
}

static bool find_starts(probe *of, bool trusts_habits) {
    uint32_t *earliest = malloc((of->taken.pages.count + 1) * sizeof *earliest);
    if (!earliest)
        return false;
    find_earliest_starts(&of->taken, earliest);
    if (trusts_habits)
        raise_starts_by_full_pages(&of->taken, (creak_bytes){0}, earliest);
    for (uint32_t i = 0; i < of->taken.pages.count; i++)
        of->pages[i].starts_chunk = earliest[i] == i && !of->pages[i].continues_chunk;
    free(earliest);
    return true;
}

static bool join_all(prober *pass) {
    probe *of = pass->out;
    if (!(of->pages = malloc((of->taken.pages.count + 1) * sizeof *of->pages)))
        return false;
    size_t next_seen = 0;
    for (uint32_t i = 0; i < of->taken.pages.count; i++)
        of->pages[i] = join_seen(pass, i, &next_seen);
    uint32_t next_page = 0;
    for (size_t i = 0; i < pass->copies.count; i++)
        take_copy(of, &pass->copies.items[i], &next_page);
    return find_starts(of, false);
}

creak_error *probe_run(probe *of, const probe_target *target) {
    text_put(&of->kept, 0); /* so that no offset is 0 */
    if (!make_tried_schema(of) || of->kept.failed)
        return error_no_memory(target->in->name);
    prober pass = {.out = of, .decoder.kernels = kernels_best()};
    page_observer observer = {see_page, see_copy, &pass};
    creak_error *error =
        page_list_make(target->in, target->file, &of->tried, target->limits, target->progress, &observer, &of->taken);
    if (!error && !join_all(&pass))
        error = error_no_memory(target->in->name);
    values_clear(&pass.decoder);
    free(pass.pages.items);
    free(pass.copies.items);
    return error;
}

bool probe_trust_habits(probe *of) {
    return find_starts(of, true);
}

void probe_clear(probe *of) {
    page_list_clear(&of->taken);
    free(of->pages);
    free(of->kept.data);
    free((void *)of->tried.leaves);
    free(of->leaves.items);
    *of = (probe){0};
}

thrift_list probe_path(const probe *of, const traits *column) {
    return column->path ? path_at(&of->kept, column->path) : (thrift_list){0};
}
