#include "native.h"

#include <pthread.h>
#include <unistd.h>

/* Before 3.14, Python ends a thread that asks for the GIL during shutdown with pthread_exit. Unwinding the frames of a
 * consumer in Rust or C++ would abort the process, so the thread stops here until the process is gone. */
static void wait_for_ever(void *unused) {
    (void)unused;
    for (;;)
        pause();
}

bool with_gil(void (*work)(void *argument), void *argument) {
    if (!Py_IsInitialized())
        return false;
    pthread_cleanup_push(wait_for_ever, NULL);
    PyGILState_STATE state = PyGILState_Ensure();
    work(argument);
    PyGILState_Release(state);
    pthread_cleanup_pop(false);
    return true;
}

/* The limited API tells whether a thread holds the GIL only by taking it. */
bool without_gil(void (*work)(void *argument), void *argument) {
    if (!Py_IsInitialized() || !PyGILState_GetThisThreadState()) {
        work(argument);
        return false;
    }
    volatile bool was_held;
    pthread_cleanup_push(wait_for_ever, NULL);
    PyGILState_STATE state = PyGILState_Ensure();
    was_held = state == PyGILState_LOCKED;
    PyGILState_Release(state);
    PyThreadState *dropped = was_held ? PyEval_SaveThread() : NULL;
    work(argument);
    if (dropped)
        PyEval_RestoreThread(dropped);
    pthread_cleanup_pop(false);
    return was_held;
}

static void drop_reference(void *object) {
    Py_DecRef(object);
}

void release_object(void *object) {
    with_gil(drop_reference, object);
}

PyObject *take_exception(void) {
    PyObject *kind, *value, *traceback;
    PyErr_Fetch(&kind, &value, &traceback);
    PyErr_NormalizeException(&kind, &value, &traceback);
    if (traceback)
        PyException_SetTraceback(value, traceback);
    Py_XDECREF(kind);
    Py_XDECREF(traceback);
    return value;
}

void restore_exception(PyObject *exception) {
    if (exception)
        PyErr_Restore(PyObject_Type(exception), exception, PyException_GetTraceback(exception));
    else
        PyErr_Clear();
}
