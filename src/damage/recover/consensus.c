#include "damage/recover/consensus.h"

#include "file/file.h"
#include "io/disk.h"

#include <stdlib.h>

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

static bool hear(consensus *files, const char *path, const creak_metadata *footer) {
    if (!files->intact++) {
        candidate_of_footer(footer, &files->agreed);
        return (files->first_path = strdup(path)) != NULL;
    }
    files->disagrees |= !schemas_equal(files->agreed.columns, &footer->schema);
    return files->disagrees || keep_what_agrees(&files->agreed, &footer->stored);
}

creak_error *consensus_ask(consensus *files, const char *path, const options *limits) {
    origin *from = NULL;
    creak_file *file = NULL;
    creak_error *error = origin_of_disk_file(path, &from);
    if (!error && !(error = file_open_bare(from, limits, &file)) &&
        !(error = metadata_read(&file->input, limits, NULL, &file->metadata)) && !hear(files, path, file->metadata))
        error = error_no_memory(path);
    creak_file_free(file);
    origin_release(from);
    if (!error || !error_is_loss(error))
        return error;
    creak_error_free(error);
    return NULL;
}

void consensus_clear(consensus *files) {
    candidate_clear(&files->agreed);
    free(files->first_path);
    *files = (consensus){0};
}
