/* The module, and those of its functions that a line of functions.def cannot describe. */
#include "native.h"

static PyObject *scan_new(PyObject *module, PyObject *given) {
    (void)module;
    handle *context = handle_of(given, &context_type);
    handle *scan = context ? handle_new(&scan_type, creak_scan_new(context->object)) : NULL;
    if (scan) {
        scan->interrupt = &scan->own_interrupt;
        creak_scan_set_interrupt(scan->object, &scan->interrupt->flag);
    }
    return (PyObject *)scan;
}

static PyObject *scan_add_memory(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *given, *bytes;
    const char *name;
    handle *scan = PyArg_ParseTuple(arguments, "OsS", &given, &name, &bytes) ? handle_of(given, &scan_type) : NULL;
    if (!scan || !handle_keep(scan, bytes))
        return NULL;
    creak_scan_add_memory(scan->object, name, PyBytes_AsString(bytes), (size_t)PyBytes_Size(bytes));
    return Py_NewRef(Py_None);
}

static PyObject *scan_interrupt_remote(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *first, *second;
    handle *scan = PyArg_ParseTuple(arguments, "OO", &first, &second) ? handle_of(first, &scan_type) : NULL;
    handle *remote = scan ? handle_of(second, &remote_type) : NULL;
    if (!remote || !handle_keep(scan, second))
        return NULL;
    scan->interrupt->interrupt_remote = FUNCTION_IN_REMOTE(remote_interrupt);
    scan->interrupt->remote = remote->object;
    return Py_NewRef(Py_None);
}

static PyObject *scan_set_cache(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *first, *second;
    int replaces;
    handle *scan = PyArg_ParseTuple(arguments, "OOp", &first, &second, &replaces) ? handle_of(first, &scan_type) : NULL;
    handle *cache = scan ? handle_of(second, &cache_type) : NULL;
    if (!cache || !handle_keep(scan, second))
        return NULL;
    creak_scan_set_metadata_source(scan->object, replaces ? creak_cache_supply_fresh : creak_cache_supply,
                                   cache->object);
    return Py_NewRef(Py_None);
}

static PyObject *scan_choose_matches(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *given, *folder, *pattern, *tuple;
    if (!PyArg_ParseTuple(arguments, "OOOO!", &given, &folder, &pattern, &PyTuple_Type, &tuple))
        return NULL;
    handle *scan = handle_of(given, &scan_type);
    const char *folder_name = scan && folder != Py_None ? PyBytes_AsString(folder) : NULL;
    const char *pattern_text = folder_name && pattern != Py_None ? PyBytes_AsString(pattern) : NULL;
    if (!scan || PyErr_Occurred())
        return NULL;
    Py_ssize_t count = PyTuple_Size(tuple), taken = 0;
    const char **names = calloc((size_t)count + 1, sizeof *names);
    PyObject *chosen = names ? PyBytes_FromStringAndSize(NULL, count) : PyErr_NoMemory();
    while (names && chosen && taken < count && (names[taken] = PyBytes_AsString(PyTuple_GetItem(tuple, taken))))
        taken++;
    if (chosen && taken == count) {
        bool *flags = memset(PyBytes_AsString(chosen), 0, (size_t)count);
        creak_scan_choose_matches(scan->object, folder_name, pattern_text, names, (size_t)count, flags);
    } else {
        Py_CLEAR(chosen);
    }
    free((void *)names);
    return chosen;
}

static int32_t next_length(const char **at) {
    int32_t length;
    memcpy(&length, *at, sizeof length);
    *at += sizeof length;
    return length;
}

static PyObject *schema_metadata(PyObject *module, PyObject *capsule) {
    (void)module;
    const struct ArrowSchema *schema = PyCapsule_GetPointer(capsule, "arrow_schema");
    if (!schema)
        return NULL;
    const char *at = schema->metadata;
    Py_ssize_t count = at ? 2 * (Py_ssize_t)next_length(&at) : 0;
    PyObject *texts = PyList_New(count);
    for (Py_ssize_t i = 0; texts && i < count; i++) {
        int32_t length = next_length(&at);
        PyObject *text = PyUnicode_FromStringAndSize(at, length);
        if (!text || PyList_SetItem(texts, i, text) != 0)
            Py_CLEAR(texts);
        at += length;
    }
    return texts;
}

/* _native.pyi has their signatures. */
static PyMethodDef functions[] = {
    {"keys_set_callback", keys_set_callback, METH_VARARGS},
    {"load_remote", load_remote, METH_O},
    {"scan_add_memory", scan_add_memory, METH_VARARGS},
    {"scan_add_source", scan_add_source, METH_VARARGS},
    {"scan_choose_matches", scan_choose_matches, METH_VARARGS},
    {"scan_interrupt_remote", scan_interrupt_remote, METH_VARARGS},
    {"scan_new", scan_new, METH_O},
    {"scan_set_cache", scan_set_cache, METH_VARARGS},
    {"schema_metadata", schema_metadata, METH_O},
    {"stream_open", stream_open, METH_VARARGS},
    {"summary_add_result", summary_add_result, METH_VARARGS},
    {0},
};

/* The build lists every number that the public headers define. */
static bool add_constants(PyObject *module) {
    static const struct {
        const char *name;
        long value;
    } constants[] = {
#define CONSTANT(name) {#name, CREAK_##name},
#include "constants.def"
    };
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++)
        if (PyModule_AddIntConstant(module, constants[i].name, constants[i].value) != 0)
            return false;
    return PyModule_AddStringConstant(module, "VERSION", creak_version()) == 0;
}

CREAK_API PyObject *PyInit__native(void);
PyObject *PyInit__native(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "creak._native", NULL, -1, functions};
    PyObject *module = PyModule_Create(&definition);
    if (module && !(handle_add_class(module) && calls_add_functions(module) && add_constants(module)))
        Py_CLEAR(module);
    return module;
}
