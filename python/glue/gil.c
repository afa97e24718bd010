#include "glue.h"

#include <pthread.h>
#include <unistd.h>

/* One function, before and from Python 3.13. */
__attribute__((weak)) PyThreadState *running_thread_old(void) __asm__("_PyThreadState_UncheckedGet");
__attribute__((weak)) PyThreadState *running_thread(void) __asm__("PyThreadState_GetUnchecked");

/* PyGILState_Check says yes on every thread once the process has had a second interpreter. */
static bool holds_the_gil(void) {
    PyThreadState *ours = Py_IsInitialized() ? PyGILState_GetThisThreadState() : NULL;
    return ours && ours == (running_thread ? running_thread() : running_thread_old());
}

/* Before 3.14, Python ends a thread that asks for the GIL during shutdown with pthread_exit. Unwinding the frames of a
 * consumer in Rust or C++ would abort the process, so the thread stops here until the process is gone. */
static void wait_for_ever(void *unused) {
    (void)unused;
    for (;;)
        pause();
}

PyThreadState *gil_drop(void) {
    return holds_the_gil() ? PyEval_SaveThread() : NULL;
}

void gil_retake(PyThreadState *dropped) {
    if (!dropped)
        return;
    pthread_cleanup_push(wait_for_ever, NULL);
    PyEval_RestoreThread(dropped);
    pthread_cleanup_pop(false);
}

bool with_gil(void (*work)(void *argument), void *argument) {
    if (!Py_IsInitialized())
        return false;
    pthread_cleanup_push(wait_for_ever, NULL);
    int state = PyGILState_Ensure();
    PyObject *kind, *value, *traceback;
    PyErr_Fetch(&kind, &value, &traceback);
    work(argument);
    PyErr_Restore(kind, value, traceback);
    PyGILState_Release(state);
    pthread_cleanup_pop(false);
    return true;
}

PyObject *take_exception(void) {
    PyObject *kind, *value, *traceback;
    PyErr_Fetch(&kind, &value, &traceback);
    PyErr_NormalizeException(&kind, &value, &traceback);
    if (traceback)
        PyException_SetTraceback(value, traceback);
    Py_DecRef(kind);
    Py_DecRef(traceback);
    return value;
}

static void drop_reference(void *object) {
    Py_DecRef(object);
}

void release_object(void *object) {
    with_gil(drop_reference, object);
}
