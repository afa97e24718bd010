/* A source whose callbacks are methods of a Python object; _files.py has that side. A ctypes callback would print an
 * exception and carry on. */
#include "glue.h"

/* Each method takes three integers, of which the last is an address. */
typedef struct call {
    PyObject *object;
    const char *method;
    long long first, second, address;
    bool keeps_result;
    PyObject *result; /* if it is kept; otherwise the result is `number` */
    int64_t number;
    creak_error *error;
} call;

static creak_error *error_of_exception(const call *failed) {
    bool is_interrupt = PyErr_ExceptionMatches(PyExc_KeyboardInterrupt);
    PyObject *text = PyObject_CallMethod(failed->object, "describe", "(N)", take_exception());
    int32_t reason = failed->keeps_result ? CREAK_REASON_OPEN_FAILED : CREAK_REASON_READ_FAILED;
    creak_error *error = creak_error_new(is_interrupt || !text ? CREAK_REASON_INTERRUPTED : reason, NULL,
                                         text ? PyBytes_AsString(text) : "The read was interrupted");
    if (is_interrupt || !text)
        PyErr_SetInterrupt(); /* to be raised again once the read has returned */
    Py_DecRef(text);
    return error;
}

static void call_with_gil(void *argument) {
    call *made = argument;
    PyObject *result = PyObject_CallMethod(made->object, made->method, "LLL", made->first, made->second, made->address);
    if (!result) {
        made->error = error_of_exception(made);
    } else if (made->keeps_result) {
        made->result = result;
    } else {
        made->number = PyLong_AsLongLong(result);
        Py_DecRef(result);
    }
}

static creak_error *perform(call *made) {
    return with_gil(call_with_gil, made) ? made->error
                                         : creak_error_new(CREAK_REASON_INTERRUPTED, NULL, "Python is shutting down");
}

static creak_error *open_file(void *self, void **handle) {
    call made = {self, "open", .keeps_result = true};
    creak_error *error = perform(&made);
    *handle = made.result;
    return error;
}

static creak_error *stat_file(void *handle, int64_t *file_size, char identity[CREAK_IDENTITY_SIZE]) {
    call made = {handle, "stat", 0, CREAK_IDENTITY_SIZE, (intptr_t)identity};
    creak_error *error = perform(&made);
    *file_size = made.number;
    return error;
}

static creak_error *read_file(void *handle, int64_t offset, void *bytes, size_t length, size_t *received) {
    call made = {handle, "read_at", offset, (long long)length, (intptr_t)bytes};
    creak_error *error = perform(&made);
    *received = (size_t)made.number;
    return error;
}

static void will_read(void *handle, int64_t offset, int64_t length) {
    creak_error_free(perform(&(call){handle, "will_read", offset, length}));
}

CREAK_API void creak_python_add_source(creak_scan *scan, const char *name, PyObject *source);
void creak_python_add_source(creak_scan *scan, const char *name, PyObject *source) {
    static const creak_source table = {.size = sizeof table,
                                       .open = open_file,
                                       .stat = stat_file,
                                       .read_at = read_file,
                                       .close = release_object,
                                       .release = release_object,
                                       .will_read = will_read};
    Py_IncRef(source);
    creak_scan_add_source(scan, name, &table, source);
}
