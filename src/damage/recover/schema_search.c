#include "damage/recover/schema_search.h"

#include "base/json.h"
#include "base/text.h"
#include "damage/recover/chunk_schema.h"
#include "damage/recover/column_walk.h"
#include "damage/recover/footer_doubt.h"
#include "damage/recover/infer.h"
#include "damage/recover/probe.h"
#include "damage/recover/propose.h"
#include "damage/recover/storage.h"
#include "format/schema/typed.h"
#include "format/thrift/parquet.h"
#include "format/thrift/thrift.h"

#include <stdlib.h>
#include <strings.h>

/* The candidate for a schema that the caller typed. */

typedef struct typed_search {
    const probe_target *target;
    schema typed;
    probe pages;
    traits *ways; /* for each leaf */
    column_walk walk;
    walk_outcome best;
    stretch best_over;
} typed_search;

static creak_error *find_ways(typed_search *with) {
    const char *file = with->target->in->name;
    if (!(with->ways = malloc((size_t)with->typed.leaf_count * sizeof *with->ways)))
        return error_no_memory(file);
    for (int32_t i = 0; i < with->typed.leaf_count; i++) {
        storage_find_ways(&with->pages, &with->typed.leaves[i], &with->ways[i]);
        if (!with->ways[i].nestings || !with->ways[i].storages)
            return ERROR_AT(node_place(with->typed.leaves[i].node, file), LIMIT_EXCEEDED,
                            "A typed schema may be stored with up to %d different nestings, and as many types, and "
                            "this column needs more",
                            SET_SIZE);
    }
    return NULL;
}

static walk_outcome walk_with(typed_search *with, stretch over, int64_t rows) {
    with->walk.over = over;
    with->walk.allowance -= with->typed.leaf_count;
    memcpy(with->walk.columns.items, with->ways, with->walk.columns.count * sizeof *with->ways);
    return column_walk_run(&with->walk, rows);
}

static int64_t unlike_pairs(const walk_outcome *outcome) {
    return outcome->across.unlike + outcome->within.unlike;
}

static bool is_better(const walk_outcome *tried, const walk_outcome *best) {
    int order = COMPARE(tried->reaches_end, best->reaches_end);
    if (tried->reaches_end) {
        order = order ? order : COMPARE(tried->whole_groups > 0, best->whole_groups > 0);
        return (order ? order : COMPARE(unlike_pairs(best), unlike_pairs(tried))) > 0;
    }
    order = order ? order : COMPARE(tried->stuck_page, best->stuck_page);
    return (order ? order : COMPARE(tried->stuck_column, best->stuck_column)) >= 0;
}

/* Keeps the best walk from the start of `over`, whatever rows its first row group has. */
static void walk_from(typed_search *with, stretch over, bool needs_whole_group) {
    with->walk.over = over;
    int64_t rows = 0;
    for (uint32_t end = over.first; column_walk_next_end(&with->walk, over.first, &end, &rows);) {
        walk_outcome tried = walk_with(with, over, rows);
        bool is_whole = tried.reaches_end && tried.whole_groups;
        if ((is_whole || !needs_whole_group) && is_better(&tried, &with->best)) {
            with->best = tried;
            with->best_over = over;
        }
        if (is_whole && !unlike_pairs(&tried))
            return;
    }
}

static bool has_damage(const page_list *taken) {
    bool is_damaged = taken->stretches.count > 1 || (taken->stretches.count && !taken->stretches.items->starts_file);
    for (size_t i = 0; i < taken->pages.count; i++)
        is_damaged |= taken->pages.items[i].is_damaged;
    return is_damaged;
}

/* After damage, a row group may begin at any page. */
static void find_walk(typed_search *with) {
    const page_list *taken = &with->pages.taken;
    if (taken->stretches.count && taken->stretches.items->starts_file)
        walk_from(with, *taken->stretches.items, false);
    for (size_t i = 0; !with->best.whole_groups && i < taken->stretches.count && (i || has_damage(taken)); i++)
        for (stretch rest = taken->stretches.items[i]; rest.first < rest.end && !with->best.whole_groups; rest.first++)
            if (!with->pages.pages[rest.first].continues_chunk)
                walk_from(with, rest, true);
}

static creak_error *add_what_fits(creak_error *error, const probe *pages, const traits *found) {
    text type = {0}, values = {0};
    propose_type(&type, pages, found);
    propose_values(&values, pages, found);
    if (type.failed || values.failed) {
        creak_error *lack = error_no_memory(creak_error_file(error));
        creak_error_free(error);
        error = lack;
    } else {
        error = error_with_more(error, "; %s would fit there%s%s", type.data,
                                values.size ? ", with values such as " : "", values.size ? values.data : "");
    }
    free(type.data);
    free(values.data);
    return error;
}

static creak_error *refuse(const typed_search *with) {
    const walk_outcome *best = &with->best;
    const node *column = with->typed.leaves[best->stuck_column].node;
    place where = node_place(column, with->target->in->name);
    if (best->stuck_page == with->best_over.end)
        return ERROR_AT(where, SCHEMA_DOES_NOT_FIT,
                        "The file's data ends before column '%s'; leave out what the file does not hold, such as the "
                        "keys of its partition",
                        column->path);
    const traits *found = &with->pages.pages[best->stuck_page].traits, *ways = &with->ways[best->stuck_column];
    where = place_at(where, with->pages.taken.pages.items[best->stuck_page].start);
    bool has_type = found->nestings & ways->nestings && found->storages & ways->storages;
    creak_error *error =
        ERROR_AT(where, SCHEMA_DOES_NOT_FIT, "The pages at offset %" PRId64 " %s column '%s'", where.offset,
                 has_type ? "are not the next rows of" : "do not have the type of", column->path);
    if (best->whole_groups)
        error = error_with_more(error, " in the second row group, so the schema has too few columns or too many");
    return found->storages ? add_what_fits(error, &with->pages, found) : error;
}

/* A schema that holds for two row groups, or that meets damage, is left to the trial. */
static creak_error *choose_storage(typed_search *with, schema_candidate *out) {
    find_walk(with);
    bool has_gone_wrong = !with->best.reaches_end && with->best.first_rows && with->walk.allowance > 0;
    if (has_gone_wrong && with->best.whole_groups < 2 && !has_damage(&with->pages.taken))
        return refuse(with);
    with->walk.allowance = INT64_MAX;
    walk_with(with, with->best_over, with->best.first_rows);
    return storage_choose(with->target, &with->pages, &with->typed, with->walk.columns.items, out);
}

/* Reads each page once. Fails with `schema-syntax`, CREAK_IO or a limit; or with `schema-does-not-fit`, which names the
 * first wrong column and what would fit there. `out` is to be cleared anyway. */
static creak_error *candidate_of_typed(const probe_target *target, creak_bytes typed, schema_candidate *out) {
    typed_search with = {target};
    out->standing = STANDING_NAMED;
    out->reason = CREAK_REASON_SCHEMA_TYPED;
    text_add(&out->description, "the columns that were typed");
    probe_init(&with.pages);
    creak_error *error =
        out->description.failed ? error_no_memory(target->in->name) : typed_schema_parse(typed, &with.typed);
    if (!error && !(error = find_ways(&with)) && !(error = probe_run(&with.pages, target))) {
        column_walk_start(&with.walk, &with.pages);
        error = column_walk_reset(&with.walk, (size_t)with.typed.leaf_count) ? choose_storage(&with, out)
                                                                             : error_no_memory(target->in->name);
    }
    column_walk_clear(&with.walk);
    free(with.ways);
    probe_clear(&with.pages);
    schema_clear(&with.typed);
    return error;
}

/* pandas restates a table's columns among the key-value metadata, at the footer's end. That outlasts a failed append by
 * fastparquet, which overwrites the schema and then the chunks' entries. */

/* By pandas_type, in which the nullable kinds have capitals. Categories are mostly text, and the pages test that. */
static const char *const types[][2] = {
    {"bool", "BOOLEAN"},
    {"boolean", "BOOLEAN"},
    {"int8", "INT8"},
    {"int16", "INT16"},
    {"int32", "INT32"},
    {"int64", "INT64"},
    {"uint8", "UINT8"},
    {"uint16", "UINT16"},
    {"uint32", "UINT32"},
    {"uint64", "UINT64"},
    {"float32", "FLOAT"},
    {"float64", "DOUBLE"},
    {"unicode", "STRING"},
    {"string", "STRING"},
    {"categorical", "STRING"},
    {"bytes", "BINARY"},
    {"date", "DATE"},
    {"datetime", "TIMESTAMP"},
    {"datetimetz", "TIMESTAMPTZ"},
};

/* Empty unless the member is a string without escapes. */
static creak_bytes plain_string(creak_bytes object, const char *key) {
    creak_bytes quoted = json_member(object, key);
    bool is_plain = quoted.size > 2 && *quoted.data == '"' && !memchr(quoted.data, '\\', quoted.size) &&
                    !memchr(quoted.data, '\0', quoted.size);
    return is_plain ? (creak_bytes){quoted.data + 1, quoted.size - 2} : (creak_bytes){0};
}

static bool add_column(text *out, creak_bytes column) {
    creak_bytes name = plain_string(column, "\"field_name\""), type = plain_string(column, "\"pandas_type\"");
    for (size_t i = 0; name.size && i < COUNT_OF(types); i++)
        if (type.size == strlen(types[i][0]) && strncasecmp((const char *)type.data, types[i][0], type.size) == 0) {
            text_add(out, out->size ? ", " : "");
            typed_schema_add_name(out, name);
            text_format(out, " %s", types[i][1]);
            return true;
        }
    return false;
}

/* Adds the columns as typed.h parses them. False if there is no such key, or it leaves a name or type in doubt. */
static bool add_pandas_columns(text *out, thrift_list key_values) {
    key_value pair;
    thrift_fault unused;
    while (key_values.count > 0) {
        if (!thrift_next_struct(&key_values, &layout_key_value, &pair, &unused) ||
            !bytes_equal(pair.key, bytes_of_text("pandas")))
            continue;
        cursor columns = json_inside(json_member(pair.value, "\"columns\""));
        for (creak_bytes column; (column = json_next(&columns)).size;)
            if (!add_column(out, column))
                return false;
        return out->size > 0;
    }
    return false;
}

/* The choice among the schemas. */

static void take_named_file(const creak_file *schema_file, schema_candidate *out) {
    candidate_of_footer(schema_file->metadata, out);
    out->standing = STANDING_NAMED;
    out->reason = CREAK_REASON_SCHEMA_FROM_FILE;
    text_format(&out->description, "'%s'", creak_file_name(schema_file));
}

#define FIELD(id) (1U << (id))

/* A field is known to be absent, and not lost, if a later one is there. */
static bool has_lost(const file_meta_data *partial, int field) {
    return partial->present >> field == 0;
}

/* Puts the footer's own fields over those of another source, if `out` has one. */
static void take_partial_footer(const partial_footer *partial, schema_candidate *out) {
    file_meta_data other = out->columns ? out->stored : (file_meta_data){0}, *own = &out->stored;
    *own = partial->stored;
    text description = {0};
    text_add(&description, "what is left of the footer");
    if (partial->untyped_leaves)
        text_format(&description, ", which has only the physical types of the first %" PRId32 " column%s",
                    partial->untyped_leaves, partial->untyped_leaves == 1 ? "" : "s");
    if (has_lost(&partial->stored, FOOTER_KEY_VALUE_METADATA) && HAS(&other, FOOTER_KEY_VALUE_METADATA)) {
        own->key_value_metadata = other.key_value_metadata;
        text_format(&description, ", and the key-value metadata from %s",
                    out->description.failed ? "" : out->description.data);
    }
    if (has_lost(&partial->stored, FOOTER_CREATED_BY))
        own->created_by = other.created_by;
    if (has_lost(&partial->stored, FOOTER_COLUMN_ORDERS))
        own->column_orders = other.column_orders;
    for (int field = FOOTER_KEY_VALUE_METADATA; field <= FOOTER_COLUMN_ORDERS; field++)
        own->present |= has_lost(&partial->stored, field) ? other.present & FIELD(field) : 0;
    description.failed |= out->description.failed;
    free(out->description.data);
    out->description = description;
    out->columns = &partial->schema;
    out->standing = partial->has_lost_elements ? STANDING_GUESSED : STANDING_OWN;
    out->reason = CREAK_REASON_SCHEMA_FROM_FOOTER;
}

/* The footer's chunks repeat the names and types of the columns. */
static creak_error *check_against_chunks(const input *in, const partial_footer *partial, const schema *columns) {
    const leaf *disputed;
    if (!find_disputed_leaf(partial, columns, &disputed))
        return error_no_memory(in->name);
    return disputed ? ERROR_AT(node_place(disputed->node, in->name), SCHEMA_DOES_NOT_FIT,
                               "What is left of the footer has other columns, and no '%s' of type %s",
                               disputed->node->path, physical_type_name(disputed->physical))
                    : NULL;
}

/* `out` has the schema of another source. Where the footer's own is in no doubt, a damaged footer gives way only to one
 * that is named and agrees with its chunks, and a footer that is merely cut to none. */
static creak_error *weigh_against_footer(const input *in, const partial_footer *partial, schema_candidate *out) {
    bool has_own = partial->schema.root && !partial->has_lost_elements, is_named = out->standing == STANDING_NAMED;
    if (has_own && schemas_equal(out->columns, &partial->schema)) {
        take_partial_footer(partial, out);
        return NULL;
    }
    if (has_own && is_named && partial->is_cut)
        return ERROR_AT(place_of_file(in->name), SCHEMA_DOES_NOT_FIT,
                        "The schema is not the one in what is left of the file's own footer; name none to use that");
    creak_error *objection = out->is_renamed ? NULL : check_against_chunks(in, partial, out->columns);
    if (!has_own || partial->is_disputed || (is_named && !objection) || creak_error_is(objection, CREAK_IO))
        return objection;
    creak_error_free(objection);
    out->columns = NULL;
    return NULL;
}

/* Leaves `out` without columns if pandas has none, or they do not fit. */
static creak_error *take_pandas_columns(const probe_target *pages, schema_candidate *out) {
    const partial_footer *partial = &pages->file->partial;
    text columns = {0};
    schema_candidate found = {0};
    creak_error *error = NULL;
    if (add_pandas_columns(&columns, partial->stored.key_value_metadata) && !columns.failed &&
        !(error = candidate_of_typed(pages, text_bytes(&columns), &found)) &&
        !(error = check_against_chunks(pages->in, partial, found.columns))) {
        candidate_of_footer(found.owner, out);
        out->group_rows = found.group_rows;
        out->reason = CREAK_REASON_SCHEMA_FROM_FOOTER;
        out->stored = partial->stored;
        out->stored.schema = found.stored.schema;
        text_add(&out->description, "pandas' metadata, in what is left of the footer");
    }
    error_keep_first(&error, columns.failed ? error_no_memory(pages->in->name) : NULL);
    free(columns.data);
    candidate_clear(&found);
    return error_only_io(error);
}

/* For a footer that has lost its schema, or the start of it, when no other source has one. Under inference the caller
 * accepts columns that lack their logical types. */
static creak_error *take_last_resort(const probe_target *pages, schema_candidate *out) {
    const partial_footer *partial = &pages->file->partial;
    creak_error *error = take_pandas_columns(pages, out);
    if (error || out->columns)
        return error;
    if (!partial->schema.root || partial->is_disputed)
        return pages->limits->infers_schema ? candidate_by_inference(pages, out, NULL) : NULL;
    take_partial_footer(partial, out);
    out->untyped_leaves = pages->limits->infers_schema ? 0 : partial->untyped_leaves;
    return NULL;
}

creak_error *candidate_find(const input *in, const subfile *file, const recovery_hints *hints, const options *limits,
                            size_t *next_place, schema_candidate *out) {
    *out = (schema_candidate){0};
    creak_error *error = NULL;
    const partial_footer *partial = &file->partial;
    probe_target pages = {in, file, limits, hints->progress};
    bool has_own = partial->schema.root && !partial->is_disputed && !partial->has_lost_elements;
    /* The schema of a footer that is merely cut says all that a typed one could. */
    if (hints->schema_file)
        take_named_file(hints->schema_file, out);
    else if (hints->typed_schema && has_own && partial->is_cut)
        error = check_same_meaning(&partial->schema, in->name, hints);
    else if (hints->typed_schema)
        error = candidate_of_typed(&pages, bytes_of_text(hints->typed_schema), out);
    else if (has_own ? has_lost(&partial->stored, FOOTER_CREATED_BY) : !limits->infers_schema)
        error = neighbours_ask(hints->neighbours, in->origin, limits, next_place, out);
    if (!error && out->columns)
        error = weigh_against_footer(in, partial, out);
    if (!error && !out->columns && has_own)
        take_partial_footer(partial, out);
    else if (!error && !out->reason)
        error = take_last_resort(&pages, out);
    /* Pages that could be scanned are not encrypted, and the version says nothing of them. */
    UNMARK(&out->stored, FOOTER_ENCRYPTION_ALGORITHM);
    out->stored.version = out->stored.version == 2 ? 2 : 1;
    if (!HAS(&out->stored, FOOTER_CREATED_BY))
        out->stored.created_by = (creak_bytes){0};
    if (out->stored.key_value_metadata.count == 0)
        UNMARK(&out->stored, FOOTER_KEY_VALUE_METADATA);
    return error || !out->description.failed ? error : error_no_memory(in->name);
}
