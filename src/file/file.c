#include "file/file.h"

#include "format/crypto/keys.h"

#include <stdlib.h>

creak_error *file_unless_changed(const creak_file *file, creak_error *error) {
    if (!creak_error_is(error, CREAK_READ_INVALID) && !creak_error_is(error, CREAK_UNSUPPORTED))
        return error;
    creak_error *changed = input_check_unchanged(&file->input);
    if (!changed)
        return error;
    creak_error_free(error);
    return changed;
}

creak_error *file_final_error(const creak_file *file, creak_error *error) {
    error = file_unless_changed(file, error);
    if (!file->supplied || !creak_error_is(error, CREAK_READ_INVALID))
        return error;
    return error_with_more(error, "; the footer came from a metadata source, and the file may have changed since");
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

creak_file *file_retain(creak_file *file) {
    count_retain(&file->references);
    return file;
}

/* A count of users that has reached 0 never rises again. */
creak_error *file_enter(creak_file *file) {
    long users = atomic_load(&file->users);
    while (users > 0 && !atomic_load(&file->closed))
        if (atomic_compare_exchange_weak(&file->users, &users, users + 1)) {
            pthread_mutex_lock(&file->interruption);
            pthread_mutex_unlock(&file->interruption);
            file_retain(file);
            return NULL;
        }
    return ERROR_AT(place_of_file(file->input.name), FILE_CLOSED, "The file is closed");
}

static void drop_use(creak_file *file) {
    if (atomic_fetch_sub(&file->users, 1) == 1)
        input_close(&file->input);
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

const creak_error *file_missing_bytes(const creak_file *file, int64_t start, int64_t end) {
    for (size_t i = 0; i < file->splices.count; i++)
        if (MAX(start, file->splices.items[i].start) < MIN(end, file->splices.items[i].end))
            return file->splices.items[i].error;
    return NULL;
}

const char *creak_file_name(const creak_file *file) {
    return file ? file->input.name : NULL;
}

const creak_metadata *creak_file_metadata(const creak_file *file) {
    return file ? file->metadata : NULL;
}
