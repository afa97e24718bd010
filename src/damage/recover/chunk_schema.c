#include "damage/recover/chunk_schema.h"

#include "base/hash.h"
#include "base/utf8.h"
#include "damage/recover/sample.h"
#include "file/locate.h"

#include <stdlib.h>

enum { MOST_NAMES = 64, CONVERTED_UTF8 = 0, CONVERTED_MAP, CONVERTED_LIST = 3 };

/* A writer may split a name at its dots, or give the whole path as one name, so only the bytes between dots count. */
static uint64_t hash_name(creak_bytes name, uint64_t hash) {
    for (const uint8_t *dot; name.size && (dot = memchr(name.data, '.', name.size));) {
        size_t size = (size_t)(dot - name.data);
        hash = hash_bytes((creak_bytes){name.data, size}, hash);
        name = (creak_bytes){dot + 1, name.size - size - 1};
    }
    return hash_bytes(name, hash);
}

static uint64_t hash_of_chunk(const partial_footer *footer, size_t index) {
    column_meta_data meta = partial_footer_chunk(footer, index);
    uint64_t hash = (uint64_t)meta.type;
    while (meta.path_in_schema.count > 0)
        hash = hash_name(thrift_next_binary(&meta.path_in_schema), hash);
    return hash;
}

/* The schema's depth bounds the recursion. */
static uint64_t hash_of_node(const node *end, int32_t physical) {
    return end->parent ? hash_name(end->stored_name, hash_of_node(end->parent, physical)) : (uint64_t)physical;
}

static int compare_hashes(const void *a, const void *b) {
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

bool find_disputed_leaf(const partial_footer *footer, const schema *columns, const leaf **out) {
    size_t chunk_count = footer->chunks.count, leaf_count = (size_t)columns->leaf_count;
    uint64_t *chunks = malloc((chunk_count + leaf_count + 1) * sizeof *chunks);
    *out = NULL;
    if (!chunks)
        return false;
    uint64_t *leaves = chunks + chunk_count;
    for (size_t i = 0; i < chunk_count; i++)
        chunks[i] = hash_of_chunk(footer, i);
    qsort(chunks, chunk_count, sizeof *chunks, compare_hashes);
    const leaf *without_chunk = NULL;
    for (size_t i = leaf_count; i-- > 0;) {
        leaves[i] = hash_of_node(columns->leaves[i].node, columns->leaves[i].physical);
        if (!bsearch(&leaves[i], chunks, chunk_count, sizeof *chunks, compare_hashes))
            without_chunk = &columns->leaves[i];
    }
    qsort(leaves, leaf_count, sizeof *leaves, compare_hashes);
    for (size_t i = 0; i < chunk_count; i++)
        if (!bsearch(&chunks[i], leaves, leaf_count, sizeof *leaves, compare_hashes))
            *out = without_chunk;
    free(chunks);
    return true;
}

/* A node of the schema that is being put together. */
typedef struct draft_node {
    schema_element element;
    creak_bytes original; /* of the element that survives for it; or NO_ORIGINAL */
    size_t depth, chunk;  /* of its first leaf */
} draft_node;

typedef struct draft {
    partial_footer *footer;
    size_t first_chunk; /* of the last row group */
    LIST(draft_node) nodes;
    size_t lost; /* the nodes before the first that survives, with the root */
} draft;

/* Whether the chunks are all those of the only row group. The footer ends with an order for each column. */
static bool are_all_columns(const partial_footer *footer, int64_t footer_start) {
    column_meta_data first = partial_footer_chunk(footer, 0),
                     last = partial_footer_chunk(footer, footer->chunks.count - 1);
    int64_t last_start = chunk_start(last.dictionary_page_offset, last.data_page_offset);
    if (chunk_start(first.dictionary_page_offset, first.data_page_offset) != MAGIC_SIZE)
        return false;
    if (HAS(&footer->stored, FOOTER_COLUMN_ORDERS))
        return (size_t)footer->stored.column_orders.count == footer->chunks.count;
    return last_start > 0 && last.total_compressed_size == footer_start - last_start;
}

/* The last row group is the farthest from what an append overwrites. False unless all before it are its like. */
static bool find_last_group(draft *out, int64_t footer_start) {
    const partial_footer *footer = out->footer;
    size_t count = footer->chunks.count, columns = 1;
    uint64_t last = hash_of_chunk(footer, count - 1);
    while (columns < count && hash_of_chunk(footer, count - 1 - columns) != last)
        columns++;
    out->first_chunk = count - columns;
    for (size_t i = 0; i < out->first_chunk; i++)
        if (hash_of_chunk(footer, i) != hash_of_chunk(footer, i + columns))
            return false;
    return out->first_chunk > 0 || are_all_columns(footer, footer_start);
}

static bool is_text(const column_meta_data *meta) {
    creak_bytes max = meta->statistics.max_value.size ? meta->statistics.max_value : meta->statistics.max;
    return meta->type == PHYSICAL_BYTE_ARRAY && max.size - utf8_valid_prefix(max) < 4; /* it may be cut */
}

/* As writers mostly have it: optional, but for the middle of a list or map, and a map's key. */
static schema_element usual_element(creak_bytes name, schema_element *parent, bool may_repeat) {
    schema_element element = {.name = name, .repetition_type = REPETITION_OPTIONAL};
    bool is_list = bytes_equal(name, bytes_of_text("list"));
    MARK(&element, ELEMENT_REPETITION_TYPE);
    if (may_repeat && (is_list || bytes_equal(name, bytes_of_text("key_value")))) {
        element.repetition_type = REPETITION_REPEATED;
        parent->converted_type = is_list ? CONVERTED_LIST : CONVERTED_MAP;
        MARK(parent, ELEMENT_CONVERTED_TYPE);
    } else if (parent->repetition_type == REPETITION_REPEATED && bytes_equal(name, bytes_of_text("key"))) {
        element.repetition_type = REPETITION_REQUIRED;
    }
    parent->num_children++;
    MARK(parent, ELEMENT_NUM_CHILDREN);
    return element;
}

/* False without memory. A path that is too long leaves no nodes. */
static bool add_nodes(draft *out) {
    size_t open[MOST_NAMES + 1] = {0}, open_groups = 0; /* the groups above the latest leaf, after the root */
    if (!LIST_PUSH(&out->nodes, (draft_node){.element.name = bytes_of_text("schema")}))
        return false;
    for (size_t i = out->first_chunk; i < out->footer->chunks.count; i++) {
        column_meta_data meta = partial_footer_chunk(out->footer, i);
        size_t length = (size_t)meta.path_in_schema.count;
        if (length > MOST_NAMES) {
            out->nodes.count = 0;
            break;
        }
        for (size_t depth = 1; depth <= length; depth++) {
            creak_bytes name = thrift_next_binary(&meta.path_in_schema);
            if (depth < length && depth <= open_groups && bytes_equal(name, out->nodes.items[open[depth]].element.name))
                continue;
            schema_element element =
                usual_element(name, &out->nodes.items[open[depth - 1]].element, depth > 1 && depth < length);
            if (depth == length) {
                element.type = meta.type;
                element.present |= 1U << ELEMENT_TYPE | (unsigned)is_text(&meta) << ELEMENT_CONVERTED_TYPE;
            }
            open[depth] = out->nodes.count;
            open_groups = MIN(depth, length - 1);
            if (!LIST_PUSH(&out->nodes, (draft_node){element, NO_ORIGINAL, depth, i}))
                return false;
        }
    }
    return true;
}

/* Follows elements from `in` to the footer's count of rows. Gives how many there are, or 0 if they do not lead there.
 */
static size_t count_elements(cursor *in) {
    enum { FIELD_I64 = 0x16 };
    schema_element element;
    thrift_fault unused;
    size_t count = 0;
    for (; cursor_left(in) && *in->at != FIELD_I64; count++)
        if (!thrift_parse(&layout_schema_element, in, &element, &unused))
            return 0;
    return cursor_left(in) ? count : 0;
}

/* The longest unbroken run of elements that ends the schema. An element that is followed by damage may lack its end,
 * and so its logical type, which is why none before a break counts. */
static thrift_list find_survivors(const partial_footer *footer) {
    enum { CREDIT_PER_BYTE = 16 };
    const uint8_t *end = footer->chunks.items[0];
    ptrdiff_t credit = CREDIT_PER_BYTE * (end - footer->bytes.data);
    for (const uint8_t *start = footer->bytes.data; start < end && credit > 0; start++) {
        cursor in = {start, end};
        size_t count = count_elements(&in);
        if (count)
            return (thrift_list){{start, (size_t)(in.at - start)}, (int64_t)count};
        credit -= in.at - start;
    }
    return (thrift_list){0};
}

/* Survivors are matched from the end. One may differ from its chunks in name or type, if two row groups agree on that.
 * False if they cannot be of these chunks. */
static bool take_survivors(draft *out, thrift_list survivors) {
    schema_element found;
    thrift_fault unused;
    while ((size_t)survivors.count >= out->nodes.count)
        thrift_next_struct(&survivors, &layout_schema_element, &found, &unused);
    out->lost = out->nodes.count - (size_t)survivors.count;
    size_t differences = 0, first = out->lost;
    for (draft_node *each = out->nodes.items + first; survivors.count > 0; each++) {
        creak_bytes original = survivors.bytes;
        thrift_next_struct(&survivors, &layout_schema_element, &found, &unused);
        schema_element *drafted = &each->element;
        bool is_leaf = HAS(drafted, ELEMENT_TYPE);
        bool agrees = bytes_equal(found.name, drafted->name) && (!is_leaf || found.type == drafted->type);
        /* The first may begin among what overwrote the others. */
        if (each == out->nodes.items + first && (!HAS(&found, ELEMENT_REPETITION_TYPE) || (first > 1 && !agrees))) {
            out->lost++;
            continue;
        }
        /* A length or number that has grown takes in the fields after it, such as a logical type. */
        if (found.name.size != drafted->name.size || found.num_children != drafted->num_children ||
            (is_leaf && !HAS(&found, ELEMENT_TYPE)))
            return false;
        differences += !agrees;
        found.name = drafted->name;
        found.type = drafted->type;
        *each = (draft_node){found, original, each->depth, each->chunk};
    }
    return differences <= (out->first_chunk >= out->footer->chunks.count - out->first_chunk);
}

static creak_error *build_draft(const draft *from, const input *in, const options *limits) {
    partial_footer *footer = from->footer;
    schema_clear(&footer->schema);
    footer->schema = (schema){0};
    list_writer_clear(&footer->mended_elements);
    for (const draft_node *each = from->nodes.items; each < from->nodes.items + from->nodes.count; each++)
        list_add_struct(&footer->mended_elements, &layout_schema_element, &each->element, each->original);
    text status = {0};
    footer->stored.schema = list_written(&footer->mended_elements, &status);
    MARK(&footer->stored, FOOTER_SCHEMA);
    return status.failed ? error_no_memory(in->name)
                         : error_only_io(schema_build(&footer->stored, limits, in->name, &footer->schema));
}

/* A flat column whose element is lost is required only if its chunks' first pages show that: levels may well pass for
 * values, but values hardly for levels. */
static creak_error *find_required(draft *out, const input *in, int64_t file_start, const options *limits) {
    enum { GROUPS_ASKED = 4 };
    size_t columns = out->footer->chunks.count - out->first_chunk;
    page_list bare = {.columns = &out->footer->schema};
    page_sampler sampler;
    sampler_start(&sampler, in, limits, &bare);
    creak_error *error = column_kinds_find(bare.columns, in->name, &bare.kinds);
    for (draft_node *each = out->nodes.items + 1; !error && each < out->nodes.items + out->lost; each++) {
        page_answer answer = each->depth > 1 || !HAS(&each->element, ELEMENT_TYPE) ? PAGE_FITS : PAGE_IS_UNREADABLE;
        for (size_t back = 0; !error && answer != PAGE_FITS && back < GROUPS_ASKED && back * columns <= each->chunk;
             back++) {
            int64_t offset = partial_footer_chunk(out->footer, each->chunk - back * columns).data_page_offset;
            if (range_within(offset, 1, 0, in->size - file_start))
                error = error_only_io(sampler_try_page(&sampler, file_start + offset,
                                                       (int32_t)(each->chunk - out->first_chunk), &answer));
        }
        if (answer == PAGE_MISFITS)
            each->element.repetition_type = REPETITION_REQUIRED;
    }
    sampler_clear(&sampler);
    page_list_clear(&bare);
    return error_only_io(error);
}

static creak_error *finish_draft(draft *from, const input *in, int64_t file_start, const options *limits) {
    partial_footer *footer = from->footer;
    creak_error *error = build_draft(from, in, limits);
    footer->is_disputed = false;
    for (size_t i = 1; i < from->lost; i++)
        footer->untyped_leaves += HAS(&from->nodes.items[i].element, ELEMENT_TYPE) != 0;
    footer->has_lost_elements = from->lost > 1;
    if (error || !footer->has_lost_elements || !footer->schema.root ||
        (size_t)footer->schema.leaf_count != footer->chunks.count - from->first_chunk)
        return error;
    error = find_required(from, in, file_start, limits);
    return error ? error : build_draft(from, in, limits);
}

creak_error *mend_schema_by_chunks(partial_footer *footer, const input *in, int64_t file_start, const options *limits) {
    const leaf *disputed = NULL;
    if (footer->schema.root && !find_disputed_leaf(footer, &footer->schema, &disputed))
        return error_no_memory(in->name);
    footer->is_disputed = disputed;
    draft made = {footer};
    if ((footer->schema.root && !disputed) || footer->is_cut || !footer->chunks.count ||
        !find_last_group(&made, footer->start - file_start))
        return NULL;
    creak_error *error = add_nodes(&made) ? NULL : error_no_memory(in->name);
    /* Damage within the schema, as against over its start, could take a logical type unseen. */
    if (!error && made.nodes.count && take_survivors(&made, find_survivors(footer)) &&
        (made.lost == 1 || footer->bytes.size < FOOTER_START_SIZE || !is_footer_start(footer->bytes.data)))
        error = finish_draft(&made, in, file_start, limits);
    free(made.nodes.items);
    return error;
}
