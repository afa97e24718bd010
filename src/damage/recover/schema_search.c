#include "damage/recover/schema_search.h"

#include "damage/recover/neighbours.h"

#include <stdlib.h>

enum { MOST_NEIGHBOURS_TRIED = 100 };

static bool has_pair(thrift_list pairs, const key_value *wanted) {
    key_value each;
    thrift_fault unused;
    while (pairs.count > 0)
        if (thrift_next_struct(&pairs, &layout_key_value, &each, &unused) && bytes_equal(each.key, wanted->key) &&
            bytes_equal(each.value, wanted->value))
            return true;
    return false;
}

/* What differs from file to file is not known of this one. False without memory. */
static bool keep_what_agrees(schema_candidate *source, const file_meta_data *other) {
    enum { MOST_PAIRS_COMPARED = 256 };
    file_meta_data *agreed = &source->stored;
    if (!bytes_equal(agreed->created_by, other->created_by))
        UNMARK(agreed, FOOTER_CREATED_BY);
    if (!bytes_equal(agreed->column_orders.bytes, other->column_orders.bytes))
        UNMARK(agreed, FOOTER_COLUMN_ORDERS);
    if (bytes_equal(agreed->key_value_metadata.bytes, other->key_value_metadata.bytes))
        return true;
    list_writer common = {0};
    thrift_list pairs = agreed->key_value_metadata;
    for (int i = 0; i < MOST_PAIRS_COMPARED && pairs.count > 0; i++) {
        key_value pair;
        thrift_fault unused;
        if (thrift_next_struct(&pairs, &layout_key_value, &pair, &unused) && has_pair(other->key_value_metadata, &pair))
            list_add_struct(&common, &layout_key_value, &pair, NO_ORIGINAL);
    }
    list_writer_clear(&source->key_values);
    source->key_values = common;
    agreed->key_value_metadata = list_written(&source->key_values, &source->description);
    return !common.bytes.failed;
}

typedef struct neighbour_schemas {
    const char *first_name;
    bool disagrees;
    int64_t sound;
} neighbour_schemas;

/* A neighbour that cannot be read is passed over like one that is damaged. */
static creak_error *ask_neighbour(origin *neighbour, const options *limits, neighbour_schemas *seen,
                                  schema_candidate *out) {
    creak_file *file;
    creak_error *error = file_open_bare(neighbour, limits, &file);
    if (file && (error = metadata_read(&file->input, limits, NULL, &file->metadata)))
        creak_file_free(file);
    if (error && error_is_loss(error)) {
        creak_error_free(error);
        return NULL;
    }
    if (error)
        return error;
    if (!seen->sound++) {
        seen->first_name = neighbour->name;
        candidate_of_footer(file->metadata, out);
    } else if (!schemas_equal(&out->owner->schema, &file->metadata->schema)) {
        seen->disagrees = true;
    } else if (!keep_what_agrees(out, &file->metadata->stored)) {
        error = error_no_memory(neighbour->name);
    }
    creak_file_free(file);
    return error;
}

static void describe_seen(const neighbour_schemas *seen, schema_candidate *out) {
    if (seen->disagrees)
        text_add(&out->description, "the files beside it disagree on theirs");
    else if (seen->sound == 0)
        text_add(&out->description, "its folder has no intact file");
    else if (seen->sound == 1)
        text_format(&out->description, "the one intact file beside it, '%s'", seen->first_name);
    else
        text_format(&out->description, "%" PRId64 " intact files beside it, which agree, such as '%s'", seen->sound,
                    seen->first_name);
    out->columns = seen->sound && !seen->disagrees ? &out->owner->schema : NULL;
    out->reason = CREAK_REASON_SCHEMA_FROM_NEIGHBOURS;
}

static creak_error *ask_neighbours(const input *in, const options *limits, schema_candidate *out) {
    origin_list neighbours = {0};
    neighbour_schemas seen = {0};
    creak_error *error = origins_beside(in->origin, MOST_NEIGHBOURS_TRIED, &neighbours);
    for (size_t i = 0; !error && !seen.disagrees && i < neighbours.count; i++)
        error = ask_neighbour(neighbours.items[i], limits, &seen, out);
    describe_seen(&seen, out);
    for (size_t i = 0; i < neighbours.count; i++)
        origin_release(neighbours.items[i]);
    free(neighbours.items);
    return error;
}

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
    out->standing = STANDING_OWN;
    out->reason = CREAK_REASON_SCHEMA_FROM_FOOTER;
}

creak_error *schema_source_find(const input *in, const partial_footer *partial, const creak_file *schema_file,
                                const options *limits, schema_candidate *out) {
    *out = (schema_candidate){0};
    creak_error *error = NULL;
    bool has_own = partial->schema.root;
    if (schema_file)
        take_named_file(schema_file, out);
    else if (!has_own || has_lost(&partial->stored, FOOTER_CREATED_BY))
        error = ask_neighbours(in, limits, out);
    bool differs = has_own && out->columns && !schemas_equal(out->columns, &partial->schema);
    if (differs && schema_file && partial->is_cut)
        return ERROR_AT(place_of_file(in->name), SCHEMA_DOES_NOT_FIT,
                        "The schema of '%s' is not the one in what is left of the file's own footer; leave out "
                        "--schema-from to use that",
                        creak_file_name(schema_file));
    if (differs && !schema_file)
        out->columns = NULL;
    if (has_own && !(differs && schema_file))
        take_partial_footer(partial, out);
    /* Pages that could be scanned are not encrypted, and the version says nothing of them. */
    UNMARK(&out->stored, FOOTER_ENCRYPTION_ALGORITHM);
    out->stored.version = out->stored.version == 2 ? 2 : 1;
    if (!HAS(&out->stored, FOOTER_CREATED_BY))
        out->stored.created_by = (creak_bytes){0};
    if (out->stored.key_value_metadata.count == 0)
        UNMARK(&out->stored, FOOTER_KEY_VALUE_METADATA);
    return error || !out->description.failed ? error : error_no_memory(in->name);
}
