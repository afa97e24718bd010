/* The part of the Python package that ctypes cannot do safely: code that runs while an exception is pending, in a
 * signal handler, while the interpreter shuts down, or on a thread that is not Python's. */
#ifndef CREAK_PYTHON_GLUE_H
#define CREAK_PYTHON_GLUE_H

#include <creak/arrow.h>

/* Declared here, so that the build needs no Python, and one binary serves every version of it. */
typedef struct PyObject PyObject;
typedef struct PyThreadState PyThreadState;
PyObject *PyCapsule_New(void *pointer, const char *name, void (*destructor)(PyObject *));
void *PyCapsule_GetPointer(PyObject *capsule, const char *name);
PyObject *PyObject_CallMethod(PyObject *object, const char *name, const char *format, ...);
long long PyLong_AsLongLong(PyObject *number);
char *PyBytes_AsString(PyObject *bytes);
PyObject *PyErr_NoMemory(void);
int PyErr_CheckSignals(void);
void PyErr_SetInterrupt(void);
int PyErr_ExceptionMatches(PyObject *kind);
void PyErr_Fetch(PyObject **kind, PyObject **value, PyObject **traceback);
void PyErr_NormalizeException(PyObject **kind, PyObject **value, PyObject **traceback);
void PyErr_Restore(PyObject *kind, PyObject *value, PyObject *traceback);
int PyException_SetTraceback(PyObject *exception, PyObject *traceback);
extern PyObject *PyExc_KeyboardInterrupt;
void Py_IncRef(PyObject *object);
void Py_DecRef(PyObject *object);
int Py_IsInitialized(void);
int PyGILState_Ensure(void);
void PyGILState_Release(int state);
PyThreadState *PyGILState_GetThisThreadState(void);
PyThreadState *PyEval_SaveThread(void);
void PyEval_RestoreThread(PyThreadState *thread);

/* gil.c. Each works on any thread, whether or not it holds the GIL. */

/* Lets go of the GIL if this thread holds it, and gives what gil_retake needs. */
PyThreadState *gil_drop(void);
void gil_retake(PyThreadState *dropped);
/* Runs `work` with the GIL and with no exception pending. False, without running it, once Python is shutting down. */
bool with_gil(void (*work)(void *argument), void *argument);
/* With the GIL: clears the exception that is pending, and gives it. */
PyObject *take_exception(void);
/* Drops a reference. */
void release_object(void *object);

/* interrupt.c: what Ctrl-C sets for one scan. Its layout is also declared in _interrupt.py. */
typedef struct interrupt_target {
    volatile int flag;
    bool stops_on_sigint; /* Python would raise KeyboardInterrupt, and has no handler of the program's own */
    void *remote;         /* may be NULL */
    void (*interrupt_remote)(void *remote, bool on);
} interrupt_target;

bool is_main_thread(void);
/* Between these two, SIGINT sets the target's flag as well. They do nothing on other threads than the main one. */
CREAK_API void creak_python_watch(interrupt_target *target);
CREAK_API void creak_python_unwatch(interrupt_target *target);

#endif
