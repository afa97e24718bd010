/* Frees a C object when its Python owner goes. A __del__ in Python would swallow a KeyboardInterrupt that came in it.
 */
#include "glue.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct cell {
    void *object; /* first, so that the cell's address is that of this pointer */
    void (*free_object)(void *object);
    pid_t process;
} cell;

/* Freeing may wait for threads, which a child of fork() lacks, and which may need the GIL. */
static void destroy_cell(PyObject *capsule) {
    cell *owned = PyCapsule_GetPointer(capsule, NULL);
    if (owned->object && owned->process == getpid() && Py_IsInitialized()) {
        PyThreadState *dropped = gil_drop();
        owned->free_object(owned->object);
        gil_retake(dropped);
    }
    free(owned);
}

/* A capsule that owns a cell, whose address is put in `*out`. Needs the GIL. */
CREAK_API PyObject *creak_python_cell(void (*free_object)(void *object), void **out);
PyObject *creak_python_cell(void (*free_object)(void *object), void **out) {
    cell *made = malloc(sizeof *made);
    if (!made)
        return PyErr_NoMemory();
    *made = (cell){NULL, free_object, getpid()};
    PyObject *capsule = PyCapsule_New(made, NULL, destroy_cell);
    if (capsule)
        *out = made;
    else
        free(made);
    return capsule;
}
