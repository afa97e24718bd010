#include "native.h"

#include <unistd.h>

#define HANDLE(name, how_to_free, may_block) \
    static void free_##name(void *object) {  \
        how_to_free;                         \
    }                                        \
    const handle_type name##_type = {#name, free_##name, may_block};
#include "functions.def"

static PyTypeObject *handle_class;

/* An object from before a fork() may wait for threads that this process does not have. */
static bool is_inherited(const handle *self) {
    return self->process != getpid();
}

static void free_object(const handle_type *type, void *object) {
    if (type->may_block)
        without_gil(type->free_object, object);
    else
        type->free_object(object);
}

static void destroy(PyObject *object) {
    handle *self = (handle *)object;
    if (self->object && !is_inherited(self) && Py_IsInitialized())
        free_object(self->type, self->object);
    Py_XDECREF(self->kept);
    PyObject_Free(self);
    Py_DECREF(handle_class);
}

static PyObject *get_inherited(PyObject *self, void *unused) {
    (void)unused;
    return PyBool_FromLong(is_inherited((handle *)self));
}

bool handle_add_class(PyObject *module) {
    static PyGetSetDef attributes[] = {{"inherited", get_inherited, NULL, "Whether it was made before a fork()."}, {0}};
    static PyType_Slot slots[] = {{Py_tp_dealloc, (void *)destroy}, {Py_tp_getset, attributes}, {0}};
    static PyType_Spec spec = {"creak._native.Handle", sizeof(handle), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    handle_class = (PyTypeObject *)PyType_FromSpec(&spec);
    return handle_class && PyModule_AddType(module, handle_class) == 0;
}

handle *handle_new(const handle_type *type, void *object) {
    handle *made = (handle *)PyType_GenericAlloc(handle_class, 0);
    if (!made) {
        free_object(type, object);
        return NULL;
    }
    made->object = object;
    made->type = type;
    made->process = getpid();
    return made;
}

handle *handle_of(PyObject *given, const handle_type *type) {
    handle *self = (handle *)given;
    if (Py_IS_TYPE(given, handle_class) && self->type == type && self->object)
        return self;
    PyErr_Format(PyExc_TypeError, "an open handle of a creak_%s is needed, not %R", type->name, given);
    return NULL;
}

bool handle_keep(handle *keeper, PyObject *kept) {
    if (!keeper->kept)
        keeper->kept = PyList_New(0);
    return keeper->kept && PyList_Append(keeper->kept, kept) == 0;
}
