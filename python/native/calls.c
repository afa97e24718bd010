/* Makes a Python function of each line of functions.def. */
#include "native.h"

#include <dlfcn.h>

enum { MOST_VALUES = 9 }; /* the result, and then the parameters */

/* A member for each kind of functions.def. */
typedef union value {
    void *pointer, *null;
    bool flag, found;
    int32_t i32, *out_i32;
    uint32_t u32;
    int64_t i64, *out_i64;
    const char *text, *path, **out_text;
    char *own_text, **out_own_text;
    creak_bytes bytes, *out_own_bytes;
    creak_error *failure, *exception;
    const creak_error *finding;
#define HANDLE(name, ...) creak_##name *(name), *closed_##name, **out_##name;
#include "functions.def"
} value;

typedef enum form {
    FORM_NOTHING,
    FORM_FLAG,
    FORM_FOUND,
    FORM_I32,
    FORM_U32,
    FORM_I64,
    FORM_TEXT,
    FORM_PATH,
    FORM_OWN_TEXT,
    FORM_BYTES,
    FORM_OWN_BYTES,
    FORM_HANDLE,
    FORM_FAILURE,
    FORM_EXCEPTION,
    FORM_FINDING,
} form;

typedef struct kind {
    form form;
    bool is_out, is_closed;
    const handle_type *type;
} kind;

#define KIND(name, ...) __attribute__((unused)) static const kind kind_##name = {__VA_ARGS__};
KIND(void, FORM_NOTHING)
KIND(null, FORM_NOTHING)
KIND(flag, FORM_FLAG)
KIND(found, FORM_FOUND)
KIND(i32, FORM_I32)
KIND(u32, FORM_U32)
KIND(i64, FORM_I64)
KIND(text, FORM_TEXT)
KIND(path, FORM_PATH)
KIND(own_text, FORM_OWN_TEXT)
KIND(bytes, FORM_BYTES)
KIND(failure, FORM_FAILURE)
KIND(exception, FORM_EXCEPTION)
KIND(finding, FORM_FINDING)
KIND(out_own_bytes, FORM_OWN_BYTES, .is_out = true)
KIND(out_i32, FORM_I32, .is_out = true)
KIND(out_i64, FORM_I64, .is_out = true)
KIND(out_text, FORM_TEXT, .is_out = true)
KIND(out_own_text, FORM_OWN_TEXT, .is_out = true)
#define HANDLE(name, ...)                                                     \
    KIND(name, FORM_HANDLE, .type = &name##_type)                             \
    KIND(closed_##name, FORM_HANDLE, .is_closed = true, .type = &name##_type) \
    KIND(out_##name, FORM_HANDLE, .is_out = true, .type = &name##_type)
#include "functions.def"

/* EACH(F, a, b) is F(1, a), F(2, b). */
#define EACH(F, ...) EACH_OF(F, __VA_ARGS__, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define EACH_OF(F, a, b, c, d, e, f, g, h, count, ...) EACH_##count(F, a, b, c, d, e, f, g, h)
#define EACH_1(F, a, ...) F(1, a)
#define EACH_2(F, a, b, ...) EACH_1(F, a, 0), F(2, b)
#define EACH_3(F, a, b, c, ...) EACH_2(F, a, b, 0), F(3, c)
#define EACH_4(F, a, b, c, d, ...) EACH_3(F, a, b, c, 0), F(4, d)
#define EACH_5(F, a, b, c, d, e, ...) EACH_4(F, a, b, c, d, 0), F(5, e)
#define EACH_6(F, a, b, c, d, e, f, ...) EACH_5(F, a, b, c, d, e, 0), F(6, f)
#define EACH_7(F, a, b, c, d, e, f, g, ...) EACH_6(F, a, b, c, d, e, f, 0), F(7, g)
#define EACH_8(F, a, b, c, d, e, f, g, h) EACH_7(F, a, b, c, d, e, f, g, 0), F(8, h)
#define MEMBER(index, name) values[index].name
#define KIND_OF(index, name) &kind_##name

/* STORE(i64) is `values[0].i64 =`, and STORE(void) is empty. */
#define STORE(result) SECOND(STORE_##result, values[0].result =, 0)
#define STORE_void 0,
#define SECOND(...) SECOND_OF(__VA_ARGS__)
#define SECOND_OF(first, second, ...) second

#define CALLEE_QUICK(name) creak_##name
#define CALLEE_BLOCKING(name) creak_##name
#define CALLEE_REMOTE(name) FUNCTION_IN_REMOTE(name)

#define FUNCTION(mode, result, name, ...)                             \
    static void run_##name(void *argument) {                          \
        value *values = argument;                                     \
        STORE(result) CALLEE_##mode(name)(EACH(MEMBER, __VA_ARGS__)); \
    }
#include "functions.def"

typedef struct function {
    PyMethodDef definition;
    enum { MODE_QUICK, MODE_BLOCKING, MODE_REMOTE } mode;
    void (*run)(void *values);
    const kind *kinds[MOST_VALUES + 1]; /* ends with NULL */
} function;

static PyObject *call_function(PyObject *index, PyObject *const *given, Py_ssize_t count);

static function functions[] = {
#define FUNCTION(mode, result, name, ...)                                \
    {{#name, (PyCFunction)(void (*)(void))call_function, METH_FASTCALL}, \
     MODE_##mode,                                                        \
     run_##name,                                                         \
     {&kind_##result, EACH(KIND_OF, __VA_ARGS__)}},
#include "functions.def"
};

/* Each array has the result at 0, and then the parameters. */
typedef struct call {
    const function *called;
    value values[MOST_VALUES], outs[MOST_VALUES];
    PyObject *encoded[MOST_VALUES]; /* owns the bytes of a text */
    handle *handles[MOST_VALUES];
    interrupt_target *interrupt;
} call;

static void *remote_library;

void *remote_symbol(const char *name) {
    return remote_library ? dlsym(remote_library, name) : NULL;
}

/* It is never unloaded. */
PyObject *load_remote(PyObject *module, PyObject *folder) {
    (void)module;
    PyObject *path = PyUnicode_FromFormat("%S/" REMOTE_SONAME, folder);
    PyObject *encoded = path ? PyUnicode_EncodeFSDefault(path) : NULL;
    void *library = encoded ? dlopen(PyBytes_AsString(encoded), RTLD_NOW | RTLD_LOCAL) : NULL;
    if (library)
        remote_library = library;
    else if (encoded)
        PyErr_Format(PyExc_OSError, "%s", dlerror());
    Py_XDECREF(path);
    Py_XDECREF(encoded);
    return library ? Py_NewRef(Py_None) : NULL;
}

PyObject *call_package(const char *module, const char *name, PyObject *arguments) {
    PyObject *imported = PyImport_ImportModule(module);
    PyObject *result = imported ? PyObject_CallMethod(imported, name, arguments ? "O" : "()", arguments) : NULL;
    Py_XDECREF(imported);
    return result;
}

static PyObject *exception_of(creak_error *error) {
    if (!error)
        return Py_NewRef(Py_None);
    char *message = python_message(error);
    handle *owner = handle_new(&error_type, error);
    PyObject *parts = owner ? Py_BuildValue("Ns", owner, message ? message : creak_error_message(error)) : NULL;
    PyObject *exception = parts ? call_package("creak._errors", "error_from", parts) : NULL;
    Py_XDECREF(parts);
    free(message);
    return exception;
}

PyObject *none_or_raise(creak_error *error) {
    PyObject *exception = exception_of(error);
    if (!error || !exception)
        return exception;
    PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    Py_DECREF(exception);
    return NULL;
}

static bool run_interruptibly(interrupt_target *target, void (*work)(void *argument), void *argument) {
    signal_policy policy;
    if (!get_signal_policy(&policy))
        return false;
    watch_sigint(&policy, target);
    without_gil(work, argument);
    unwatch_sigint(&policy, target);
    return true;
}

static bool take_text(form wanted, PyObject *given, PyObject **encoded, value *out) {
    if (given == Py_None)
        return true;
    if (wanted == FORM_TEXT && PyUnicode_Check(given))
        *encoded = PyUnicode_AsEncodedString(given, "utf-8", "surrogateescape");
    else if (!PyUnicode_FSConverter(given, encoded))
        return false;
    return *encoded && PyBytes_AsStringAndSize(*encoded, &out->own_text, NULL) == 0;
}

static bool take_number(PyObject *given, int64_t least, int64_t most, int64_t *out) {
    *out = PyLong_AsLongLong(given);
    if (!PyErr_Occurred() && (*out < least || *out > most))
        PyErr_SetString(PyExc_OverflowError, "an argument does not fit its C type");
    return !PyErr_Occurred();
}

static bool take_argument(call *made, int index, PyObject *given) {
    const kind *wanted = made->called->kinds[index];
    value *out = &made->values[index];
    int64_t number;
    bool is_taken;
    switch (wanted->form) {
    case FORM_FLAG:
        number = PyObject_IsTrue(given);
        out->flag = number > 0;
        return number >= 0;
    case FORM_I32:
        is_taken = take_number(given, INT32_MIN, INT32_MAX, &number);
        out->i32 = (int32_t)number;
        return is_taken;
    case FORM_U32:
        is_taken = take_number(given, 0, UINT32_MAX, &number);
        out->u32 = (uint32_t)number;
        return is_taken;
    case FORM_I64: return take_number(given, INT64_MIN, INT64_MAX, &out->i64);
    case FORM_BYTES:
        out->bytes.data = (const uint8_t *)PyBytes_AsString(given);
        out->bytes.size = out->bytes.data ? (size_t)PyBytes_Size(given) : 0;
        return out->bytes.data != NULL;
    case FORM_HANDLE:
        if (!(made->handles[index] = handle_of(given, wanted->type)))
            return false;
        out->pointer = made->handles[index]->object;
        if (!made->interrupt)
            made->interrupt = made->handles[index]->interrupt;
        return true;
    default: return take_text(wanted->form, given, &made->encoded[index], out);
    }
}

static bool take_arguments(call *made, PyObject *const *given, Py_ssize_t count) {
    Py_ssize_t wanted = 0;
    for (int i = 1; made->called->kinds[i]; i++) {
        if (made->called->kinds[i]->is_out)
            made->values[i].pointer = &made->outs[i];
        else if (made->called->kinds[i]->form != FORM_NOTHING && wanted++ < count &&
                 !take_argument(made, i, given[wanted - 1]))
            return false;
    }
    if (wanted != count)
        PyErr_Format(PyExc_TypeError, "%s() takes %zd arguments", made->called->definition.ml_name, wanted);
    return wanted == count;
}

static bool run(call *made) {
    const function *called = made->called;
    if (called->mode == MODE_REMOTE && !remote_library) {
        PyErr_SetString(PyExc_RuntimeError, "load_remote() must come first");
        return false;
    }
    if (called->mode == MODE_QUICK)
        called->run(made->values);
    else if (!made->interrupt || called->kinds[0]->form == FORM_NOTHING)
        without_gil(called->run, made->values);
    else if (!run_interruptibly(made->interrupt, called->run, made->values))
        return false;
    for (int i = 1; called->kinds[i]; i++)
        if (called->kinds[i]->is_closed)
            made->handles[i]->object = NULL;
    return true;
}

static PyObject *give_handle(const call *made, const handle_type *type, void *object) {
    handle *result = handle_new(type, object);
    for (int i = 1; result && i < MOST_VALUES; i++)
        if (made->handles[i] && !handle_keep(result, (PyObject *)made->handles[i]))
            Py_CLEAR(result);
    if (result)
        result->interrupt = made->interrupt;
    return (PyObject *)result;
}

static PyObject *give_text(form given, value *result) {
    PyObject *text = given == FORM_PATH
                         ? PyUnicode_DecodeFSDefault(result->path)
                         : PyUnicode_DecodeUTF8(result->text, (Py_ssize_t)strlen(result->text), "surrogateescape");
    if (given == FORM_OWN_TEXT)
        free(result->own_text);
    return text;
}

static PyObject *give_bytes(creak_bytes owned) {
    PyObject *bytes = PyBytes_FromStringAndSize((const char *)owned.data, (Py_ssize_t)owned.size);
    free((void *)owned.data);
    return bytes;
}

static PyObject *give_value(const call *made, const kind *given, value *result) {
    switch (given->form) {
    case FORM_FLAG: return PyBool_FromLong(result->flag);
    case FORM_I32: return PyLong_FromLong(result->i32);
    case FORM_U32: return PyLong_FromUnsignedLong(result->u32);
    case FORM_I64: return PyLong_FromLongLong(result->i64);
    case FORM_BYTES: return Py_BuildValue("y#", result->bytes.data, (Py_ssize_t)result->bytes.size);
    case FORM_OWN_BYTES: return give_bytes(result->bytes);
    case FORM_EXCEPTION: return exception_of(result->exception);
    case FORM_FINDING: return exception_of(result->finding ? creak_error_copy(result->finding) : NULL);
    case FORM_HANDLE: return result->pointer ? give_handle(made, given->type, result->pointer) : Py_NewRef(Py_None);
    default: return result->pointer ? give_text(given->form, result) : Py_NewRef(Py_None);
    }
}

static PyObject *give_result(call *made) {
    const kind *const *kinds = made->called->kinds;
    form returned = kinds[0]->form;
    if (returned == FORM_FAILURE && made->values[0].failure)
        return none_or_raise(made->values[0].failure);
    if (returned == FORM_FOUND && !made->values[0].found)
        return Py_NewRef(Py_None);
    int parts[MOST_VALUES], count = 0;
    made->outs[0] = made->values[0];
    for (int i = 0; kinds[i]; i++)
        if (i ? kinds[i]->is_out : returned != FORM_NOTHING && returned != FORM_FAILURE && returned != FORM_FOUND)
            parts[count++] = i;
    if (count < 2)
        return count ? give_value(made, kinds[parts[0]], &made->outs[parts[0]]) : Py_NewRef(Py_None);
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *part = give_value(made, kinds[parts[i]], &made->outs[parts[i]]);
        if (!part || PyTuple_SetItem(tuple, i, part) != 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *call_function(PyObject *index, PyObject *const *given, Py_ssize_t count) {
    call made = {&functions[PyLong_AsLong(index)]};
    PyObject *result = take_arguments(&made, given, count) && run(&made) ? give_result(&made) : NULL;
    for (int i = 1; i < MOST_VALUES; i++)
        Py_XDECREF(made.encoded[i]);
    return result;
}

bool calls_add_functions(PyObject *module) {
    bool is_added = true;
    for (size_t i = 0; is_added && i < sizeof functions / sizeof *functions; i++) {
        PyObject *index = PyLong_FromSize_t(i);
        PyObject *callable = index ? PyCFunction_New(&functions[i].definition, index) : NULL;
        is_added = PyModule_AddObjectRef(module, functions[i].definition.ml_name, callable) == 0;
        Py_XDECREF(index);
        Py_XDECREF(callable);
    }
    return is_added;
}
