#include "file/file.h"

#include "file/changes.h"
#include "file/encryption.h"
#include "file/supplied.h"
#include "format/crypto/keys.h"

#include <stdlib.h>

/* Keeps the source open, unless the handle is closed. A count that has reached 0 never rises again. */
static creak_error *take_use(creak_file *file) {
    long users = atomic_load(&file->users);
    while (users > 0 && !atomic_load(&file->closed))
        if (atomic_compare_exchange_weak(&file->users, &users, users + 1)) {
            pthread_mutex_lock(&file->interruption);
            pthread_mutex_unlock(&file->interruption);
            return NULL;
        }
    return ERROR_AT(place_of_file(file->input.name), FILE_CLOSED, "The file is closed");
}

static void drop_use(creak_file *file) {
    if (atomic_fetch_sub(&file->users, 1) == 1)
        input_close(&file->input);
}

/* Bytes that changed under the reader can look unsupported as easily as invalid, so check for a change before reporting
 * either. */
static creak_error *unless_changed(const creak_file *file, creak_error *error) {
    if (!creak_error_is(error, CREAK_READ_INVALID) && !creak_error_is(error, CREAK_UNSUPPORTED))
        return error;
    creak_error *changed = input_check_unchanged(&file->input);
    if (!changed)
        return error;
    creak_error_free(error);
    return changed;
}

creak_error *file_final_error(const creak_file *file, creak_error *error) {
    error = unless_changed(file, error);
    if (!file->supplied || !creak_error_is(error, CREAK_READ_INVALID))
        return error;
    return error_with_more(error, "; the footer came from a metadata source, and the file may have changed since");
}

creak_error *creak_file_read_metadata(creak_file *file, creak_metadata **out) {
    if (out)
        *out = NULL;
    if (!file || !out)
        return ERROR_AT(place_of_file(creak_file_name(file)), BAD_ARGUMENT,
                        "The file or result of creak_file_read_metadata is NULL");
    creak_error *error = take_use(file);
    if (error)
        return error;
    error = unless_changed(file, metadata_read(&file->input, &file->limits, file->keys, out));
    drop_use(file);
    return error;
}

static creak_error *ask_supplier(creak_file *file, footer_supplier supplier) {
    const char *name = file->input.name;
    creak_metadata *metadata = NULL;
    creak_error *error = supplier.supply(supplier.self, file, &metadata);
    file->metadata = metadata;
    file->supplied = true;
    if (error) {
        place where = error_place(error);
        where.file = name;
        return error_moved_to(error, where);
    }
    if (!metadata)
        return ERROR_AT(place_of_file(name), METADATA_SOURCE_EMPTY,
                        "The metadata source gave neither a footer nor an error");
    error = take_use(file); /* the callback may have closed the file */
    if (error)
        return error;
    error = supplied_footer_check(metadata, &file->input, &file->limits);
    drop_use(file);
    return error;
}

creak_error *file_open_bare(origin *from, const options *limits, creak_file **out) {
    *out = NULL;
    creak_file *file = malloc(sizeof *file);
    if (!file)
        return error_no_memory(from->name);
    *file = (creak_file){.references = 1, .limits = *limits, .users = 1, .interruption = PTHREAD_MUTEX_INITIALIZER};
    creak_error *error = input_open(from, &file->input);
    if (error) {
        free(file);
        return error;
    }
    file->input.interrupt = limits->interrupt;
    origin_retain(from); /* for the name, which outlives the input */
    *out = file;
    return NULL;
}

static creak_error *authenticate(creak_file *file) {
    creak_error *error = take_use(file);
    if (error)
        return error;
    error = file_final_error(file, file_authenticate(file));
    drop_use(file);
    return error;
}

creak_error *file_open(origin *from, const options *limits, footer_supplier supplier, creak_file **out) {
    creak_file *file;
    creak_error *error = file_open_bare(from, limits, &file);
    *out = NULL;
    if (!file)
        return error;
    file->keys = keys_share(supplier.keys);
    error = supplier.supply ? ask_supplier(file, supplier) : creak_file_read_metadata(file, &file->metadata);
    if (!error && file->metadata->encryption.is_used)
        error = authenticate(file);
    if (!error)
        error = file_compare_with_baseline(file);
    if (error)
        creak_file_free(file);
    else
        *out = file;
    return error;
}

creak_file *file_retain(creak_file *file) {
    count_retain(&file->references);
    return file;
}

creak_error *file_enter(creak_file *file) {
    creak_error *error = take_use(file);
    if (!error)
        file_retain(file);
    return error;
}

void file_leave(creak_file *file) {
    drop_use(file);
    creak_file_free(file);
}

/* The count is read first: a handle that closes meanwhile then makes the file seem busier, and never less so. */
bool file_interrupt(creak_file *file, bool has_entered) {
    if (!file->input.origin->table.interrupt)
        return false;
    pthread_mutex_lock(&file->interruption);
    long users = atomic_load(&file->users);
    bool is_alone = users == 1 + (has_entered && !atomic_load(&file->closed));
    if (is_alone)
        input_interrupt(&file->input, true);
    else
        pthread_mutex_unlock(&file->interruption);
    return is_alone;
}

void file_resume(creak_file *file) {
    input_interrupt(&file->input, false);
    pthread_mutex_unlock(&file->interruption);
}

void creak_file_close(creak_file *file) {
    if (file && !atomic_exchange(&file->closed, true))
        drop_use(file);
}

void creak_file_free(creak_file *file) {
    if (!file || !count_release(&file->references))
        return;
    creak_file_close(file);
    for (int64_t i = 0; file->column_metadata && i < file->metadata->chunk_count; i++)
        free(file->column_metadata[i]);
    free((void *)file->column_metadata);
    creak_keys_free(file->keys);
    creak_metadata_free(file->metadata);
    fingerprint_clear(&file->own_fingerprint);
    creak_error_free(file->change);
    creak_error_free(file->baseline_warning);
    origin_release(file->input.origin);
    free(file);
}

const char *creak_file_name(const creak_file *file) {
    return file ? file->input.name : NULL;
}

const creak_metadata *creak_file_metadata(const creak_file *file) {
    return file ? file->metadata : NULL;
}
