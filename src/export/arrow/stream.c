#include "export/arrow/export.h"
#include "format/thrift/thrift.h"
#include "reader/reader.h"
#include "reader/scan_schema.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

/* Shared by the Arrow stream and the caller's handle, either of which may go first. */
struct creak_stream {
    reference_count references;
    pthread_mutex_t lock;
    reader *read;         /* NULL once the Arrow stream is released */
    creak_error *error;   /* of the latest call that failed; after the release, the outcome of the whole read */
    creak_report *report; /* taken at the release */
    int64_t file;         /* of the latest batch */
    bool has_begun;       /* its schema is fixed */
    bool is_large[];      /* for each column */
};

/* Arrow C++ makes ENOMEM "out of memory", EINVAL "invalid", ENOSYS "not implemented", and the rest an I/O error. */
static int errno_of(const creak_error *error) {
    switch (creak_error_code(error)) {
    case CREAK_IO: return creak_error_reason(error) == CREAK_REASON_OUT_OF_MEMORY ? ENOMEM : EIO;
    case CREAK_STALE_METADATA: return ESTALE;
    case CREAK_UNSUPPORTED: return ENOSYS;
    default: return EINVAL;
    }
}

/* Ends a callback, and consumes its error, which may be NULL. */
static int leave(creak_stream *stream, creak_error *error) {
    int status = 0;
    if (error) {
        status = errno_of(error);
        creak_error_free(stream->error);
        stream->error = error;
    }
    pthread_mutex_unlock(&stream->lock);
    return status;
}

static int get_schema(struct ArrowArrayStream *exported, struct ArrowSchema *out) {
    creak_stream *stream = exported->private_data;
    pthread_mutex_lock(&stream->lock);
    if (!out)
        return leave(stream, MISUSE(BAD_ARGUMENT, "The result of get_schema is NULL"));
    stream->has_begun = true;
    bool done = export_reader_schema(stream->read, stream->is_large, out);
    return leave(stream, done ? NULL : error_no_memory(reader_file_name(stream->read)));
}

/* Leaves `out` released at the end and after a failure. */
static void export_next(creak_stream *stream, struct ArrowArray *out) {
    reader *read = stream->read;
    batch next;
    stream->has_begun = true;
    *out = (struct ArrowArray){0};
    while (!out->release && reader_next(read, &next)) {
        stream->file = (int64_t)next.file_index;
        if (!export_array(reader_schema(read), &next.columns, stream->is_large, out))
            reader_stop(read, error_no_memory(next.file));
        array_clear(&next.columns);
    }
}

static int get_next(struct ArrowArrayStream *exported, struct ArrowArray *out) {
    creak_stream *stream = exported->private_data;
    pthread_mutex_lock(&stream->lock);
    if (!out)
        return leave(stream, MISUSE(BAD_ARGUMENT, "The result of get_next is NULL"));
    export_next(stream, out);
    return leave(stream, out->release ? NULL : creak_error_copy(reader_failure(stream->read)));
}

static const char *get_last_error(struct ArrowArrayStream *exported) {
    const creak_stream *stream = exported->private_data;
    return stream->error ? creak_error_message(stream->error) : NULL;
}

static void release(struct ArrowArrayStream *exported) {
    creak_stream *stream = exported->private_data;
    pthread_mutex_lock(&stream->lock);
    reader *read = stream->read;
    if (atomic_load(&stream->references) > 1) {
        error_keep_first(&stream->error, creak_error_copy(reader_error(read)));
        stream->report = reader_report(read);
    }
    stream->read = NULL;
    pthread_mutex_unlock(&stream->lock);
    reader_close(read);
    exported->release = NULL;
    creak_stream_free(stream);
}

creak_error *creak_stream_open(const creak_scan *scan, struct ArrowArrayStream *out, creak_stream **handle) {
    if (handle)
        *handle = NULL;
    if (!out)
        return MISUSE(BAD_ARGUMENT, "The result of creak_stream_open is NULL");
    *out = (struct ArrowArrayStream){0};
    reader *read;
    creak_error *error = reader_open(scan, NULL, &read);
    if (error)
        return error;
    creak_stream *stream = malloc(sizeof *stream + (size_t)reader_schema(read)->child_count);
    if (!stream) {
        error = error_no_memory(reader_file_name(read));
        reader_close(read);
        return error;
    }
    *stream = (creak_stream){
        .references = handle ? 2 : 1, .lock = PTHREAD_MUTEX_INITIALIZER, .read = read, .file = CREAK_UNKNOWN};
    memset(stream->is_large, false, (size_t)reader_schema(read)->child_count);
    *out = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release, stream};
    if (handle)
        *handle = stream;
    return NULL;
}

creak_error *creak_arrow_open(const char *path, struct ArrowArrayStream *out) {
    creak_scan *scan = creak_scan_new(NULL);
    creak_scan_add_path(scan, path);
    creak_error *error = creak_stream_open(scan, out, NULL);
    creak_scan_free(scan);
    return error;
}

creak_error *creak_stream_copy_error(creak_stream *stream) {
    if (!stream)
        return MISUSE(BAD_ARGUMENT, "The stream is NULL");
    pthread_mutex_lock(&stream->lock);
    creak_error *error = creak_error_copy(stream->error || !stream->read ? stream->error : reader_error(stream->read));
    pthread_mutex_unlock(&stream->lock);
    return error;
}

creak_report *creak_stream_report(creak_stream *stream) {
    if (!stream)
        return NULL;
    pthread_mutex_lock(&stream->lock);
    creak_report *report = stream->read     ? reader_report(stream->read)
                           : stream->report ? report_copy(stream->report)
                                            : NULL;
    pthread_mutex_unlock(&stream->lock);
    return report;
}

/* Takes the lock, unless there is no reader any more. */
static bool enter(creak_stream *stream) {
    if (!stream)
        return false;
    pthread_mutex_lock(&stream->lock);
    if (stream->read)
        return true;
    pthread_mutex_unlock(&stream->lock);
    return false;
}

int64_t creak_stream_file(creak_stream *stream) {
    if (!enter(stream))
        return CREAK_UNKNOWN;
    int64_t file = stream->file;
    leave(stream, NULL);
    return file;
}

static creak_bytes value_of_key(thrift_list stored, creak_bytes key) {
    key_value pair;
    for (thrift_fault unused; stored.count && thrift_next_struct(&stored, &layout_key_value, &pair, &unused);)
        if (bytes_equal(pair.key, key) && pair.value.size)
            return pair.value;
    return bytes_of_text("");
}

creak_bytes creak_stream_key_value(creak_stream *stream, int64_t index, const char *key) {
    creak_bytes value = {0};
    if (!key || !enter(stream))
        return value;
    const scan_schema *columns = reader_scan_schema(stream->read);
    if (columns->key_values && (uint64_t)index < columns->scan->files.count && columns->key_values[index].bytes.data)
        value = value_of_key(columns->key_values[index], bytes_of_text(key));
    leave(stream, NULL);
    return value;
}

const char *creak_stream_partition_key(creak_stream *stream, int64_t index) {
    const char *name = NULL;
    if (!enter(stream))
        return NULL;
    const scan_schema *columns = reader_scan_schema(stream->read);
    for (size_t i = 0; !name && index >= 0 && i < columns->keys.count; i++)
        if (!columns->added.items[i].is_stored && index-- == 0)
            name = columns->keys.items[i].name;
    leave(stream, NULL);
    return name;
}

void creak_stream_use_large_strings(creak_stream *stream, const char *column) {
    if (!column || !enter(stream))
        return;
    const creak_field *root = reader_schema(stream->read);
    bool may_change = !stream->has_begun && reader_options(stream->read)->strings == CREAK_STRINGS_OFFSETS;
    for (int32_t i = 0; may_change && i < root->child_count; i++)
        stream->is_large[i] |= strcmp(root->children[i].name, column) == 0;
    leave(stream, NULL);
}

void creak_stream_free(creak_stream *stream) {
    if (!stream || !count_release(&stream->references))
        return;
    creak_error_free(stream->error);
    creak_report_free(stream->report);
    pthread_mutex_destroy(&stream->lock);
    free(stream);
}
