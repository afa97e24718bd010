/* Sources and key callbacks that are Python objects; _files.py and _keys.py have that side. The library calls them on
 * any thread. Each has a method `describe`, which gives the reason and text of the error for an exception. */
#include "native.h"

typedef struct callback {
    PyObject *object;
    bool (*invoke)(struct callback *call); /* with the GIL; false after an exception */
    int64_t offset;
    creak_bytes metadata;
    void *room; /* for the bytes that the method gives */
    size_t room_size;
    int64_t size; /* of those bytes, or of the file */
    PyObject *opened;
    creak_error *error;
} callback;

static creak_error *error_of_exception(PyObject *object) {
    PyObject *description = PyErr_ExceptionMatches(PyExc_KeyboardInterrupt)
                                ? NULL
                                : PyObject_CallMethod(object, "describe", "(N)", take_exception());
    int reason = CREAK_REASON_INTERRUPTED;
    const char *text = "The read was interrupted";
    if (!description || !PyArg_ParseTuple(description, "iy", &reason, &text))
        raise_later(take_exception());
    creak_error *error = creak_error_new(reason, NULL, text);
    Py_XDECREF(description);
    return error;
}

static void invoke_with_gil(void *argument) {
    callback *call = argument;
    PyObject *under_way = take_exception();
    if (!call->invoke(call))
        call->error = error_of_exception(call->object);
    restore_exception(under_way);
}

static creak_error *perform(callback *call) {
    return with_gil(invoke_with_gil, call) ? call->error
                                           : creak_error_new(CREAK_REASON_INTERRUPTED, NULL, "Python is shutting down");
}

static size_t copy_what_fits(const callback *call, const void *bytes, Py_ssize_t size) {
    size_t copied = (size_t)size < call->room_size ? (size_t)size : call->room_size;
    if (copied)
        memcpy(call->room, bytes, copied);
    return copied;
}

/* Consumes `result`, which may be NULL. */
static bool take_buffer(callback *call, PyObject *result) {
    Py_buffer view;
    bool is_buffer = result && PyObject_GetBuffer(result, &view, PyBUF_SIMPLE) == 0;
    if (is_buffer) {
        copy_what_fits(call, view.buf, view.len);
        call->size = view.len;
        PyBuffer_Release(&view);
    }
    Py_XDECREF(result);
    return is_buffer;
}

static bool invoke_open(callback *call) {
    call->opened = PyObject_CallMethod(call->object, "open", NULL);
    return call->opened != NULL;
}

static creak_error *open_file(void *self, void **opened) {
    callback call = {self, invoke_open};
    creak_error *error = perform(&call);
    *opened = call.opened;
    return error;
}

static bool invoke_stat(callback *call) {
    PyObject *result = PyObject_CallMethod(call->object, "stat", NULL);
    long long size;
    const char *identity;
    Py_ssize_t length;
    bool is_parsed = result && PyArg_ParseTuple(result, "Ly#", &size, &identity, &length);
    if (is_parsed) {
        ((char *)call->room)[copy_what_fits(call, identity, length)] = '\0';
        call->size = size;
    }
    Py_XDECREF(result);
    return is_parsed;
}

static creak_error *stat_file(void *opened, int64_t *file_size, char identity[CREAK_IDENTITY_SIZE]) {
    callback call = {opened, invoke_stat, .room = identity, .room_size = CREAK_IDENTITY_SIZE - 1};
    creak_error *error = perform(&call);
    *file_size = call.size;
    return error;
}

static PyObject *call_with_range(const callback *call, const char *method) {
    return PyObject_CallMethod(call->object, method, "LK", (long long)call->offset,
                               (unsigned long long)call->room_size);
}

static bool invoke_read_at(callback *call) {
    return take_buffer(call, call_with_range(call, "read_at"));
}

static creak_error *read_file(void *opened, int64_t offset, void *bytes, size_t length, size_t *received) {
    callback call = {opened, invoke_read_at, offset, .room = bytes, .room_size = length};
    creak_error *error = perform(&call);
    *received = (size_t)call.size;
    return error;
}

static bool invoke_will_read(callback *call) {
    PyObject *result = call_with_range(call, "will_read");
    Py_XDECREF(result);
    return result != NULL;
}

static void will_read(void *opened, int64_t offset, int64_t length) {
    creak_error_free(perform(&(callback){opened, invoke_will_read, offset, .room_size = (size_t)length}));
}

PyObject *scan_add_source(PyObject *module, PyObject *arguments) {
    (void)module;
    static const creak_source table = {.size = sizeof table,
                                       .open = open_file,
                                       .stat = stat_file,
                                       .read_at = read_file,
                                       .close = release_object,
                                       .release = release_object,
                                       .will_read = will_read};
    PyObject *given, *source;
    const char *name;
    handle *scan = PyArg_ParseTuple(arguments, "OyO", &given, &name, &source) ? handle_of(given, &scan_type) : NULL;
    if (!scan)
        return NULL;
    creak_scan_add_source(scan->object, name, &table, Py_NewRef(source));
    return Py_NewRef(Py_None);
}

static bool invoke_find(callback *call) {
    const char *metadata = call->metadata.size ? (const char *)call->metadata.data : "";
    return take_buffer(call,
                       PyObject_CallMethod(call->object, "find", "y#", metadata, (Py_ssize_t)call->metadata.size));
}

static creak_error *find_key(void *self, creak_bytes metadata, uint8_t key[CREAK_MAX_KEY_SIZE], size_t *size) {
    callback call = {self, invoke_find, .metadata = metadata, .room = key, .room_size = CREAK_MAX_KEY_SIZE};
    creak_error *error = perform(&call);
    *size = (size_t)call.size;
    return error;
}

PyObject *keys_set_callback(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *given, *finder;
    handle *keys = PyArg_ParseTuple(arguments, "OO", &given, &finder) ? handle_of(given, &keys_type) : NULL;
    return keys ? none_or_raise(creak_keys_set_callback(keys->object, find_key, Py_NewRef(finder), release_object))
                : NULL;
}
