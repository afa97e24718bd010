/* creak._native: the C library as a Python module. functions.def lists the functions that need only their arguments
 * converted. The rest is code that runs in a signal handler, during shutdown, or on a thread that is not Python's. */
#ifndef CREAK_PYTHON_NATIVE_H
#define CREAK_PYTHON_NATIVE_H

#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <creak/creak.h>
#include <creak/remote.h>

#include <stdlib.h>
#include <string.h>

/* gil.c */

/* Runs `work` with the GIL, on any thread. False, without running it, once Python is shutting down. */
bool with_gil(void (*work)(void *argument), void *argument);
/* Runs `work` without the GIL, on any thread. Returns whether the thread held it, and may wait for it to find out. */
bool without_gil(void (*work)(void *argument), void *argument);
/* Drops a reference, on any thread. */
void release_object(void *object);
/* Clears the exception that is set, and gives it, or NULL. */
PyObject *take_exception(void);
/* Sets an exception, or with NULL clears it. Steals the reference. */
void restore_exception(PyObject *exception);

/* interrupt.c */

/* What Ctrl-C sets for one scan. */
typedef struct interrupt_target {
    volatile int flag;
    creak_remote *remote; /* may be NULL */
    void (*interrupt_remote)(creak_remote *remote, bool on);
} interrupt_target;

/* What Python does about signals at the moment. */
typedef struct signal_policy {
    unsigned long main_thread; /* the one that runs handlers */
    int stops_on_sigint;       /* there is no handler of the program's own, which may want a read to go on */
} signal_policy;

bool get_signal_policy(signal_policy *out);
bool runs_handlers(const signal_policy *policy);
/* Between these two, SIGINT sets the target's flag as well, if the policy lets it. Neither needs the GIL. The second
 * returns whether it did. */
void watch_sigint(const signal_policy *policy, interrupt_target *target);
bool unwatch_sigint(const signal_policy *policy, interrupt_target *target);
/* For an exception that cannot pass through C: the main thread raises it when it next runs Python. Steals it. */
void raise_later(PyObject *exception);
/* Raises that exception now, in place of the one that is set, if it is still waiting. */
void raise_waiting(void);

/* handle.c */

typedef struct handle_type {
    const char *name;
    void (*free_object)(void *object);
    bool may_block; /* freeing it may wait for threads, which may need the GIL */
} handle_type;

/* The Python object that owns an object of the library. */
typedef struct handle {
    PyObject base;
    void *object; /* NULL once it is closed */
    const handle_type *type;
    pid_t process;
    PyObject *kept;              /* a list of what must outlive the object, or NULL */
    interrupt_target *interrupt; /* that of the scan which it is or was built from, or NULL */
    interrupt_target own_interrupt;
} handle;

#define HANDLE(name, ...) extern const handle_type name##_type;
#include "functions.def"

bool handle_add_class(PyObject *module);
/* Owns `object`, also after a failure. */
handle *handle_new(const handle_type *type, void *object);
/* NULL, with a TypeError, unless `given` is an open handle of that type. */
handle *handle_of(PyObject *given, const handle_type *type);
bool handle_keep(handle *keeper, PyObject *kept);

/* calls.c */

bool calls_add_functions(PyObject *module);
/* NULL until load_remote has succeeded. */
void *remote_symbol(const char *name);
#define FUNCTION_IN_REMOTE(name) ((__typeof__(creak_##name) *)remote_symbol("creak_" #name))
PyObject *load_remote(PyObject *module, PyObject *folder);
/* Raises `error`, which it consumes, as a creak.Error. Gives None for NULL. */
PyObject *none_or_raise(creak_error *error);
/* Calls a function of one of the package's modules, with a tuple of arguments or NULL. */
PyObject *call_package(const char *module, const char *name, PyObject *arguments);

/* message.c. The caller frees the result. NULL if out of memory. Needs no GIL. */

char *python_message(const creak_error *error);

/* callbacks.c, stream.c and summary.c. _native.pyi says what these take. */

PyObject *scan_add_source(PyObject *module, PyObject *arguments);
PyObject *keys_set_callback(PyObject *module, PyObject *arguments);
PyObject *stream_open(PyObject *module, PyObject *arguments);
PyObject *summary_add_result(PyObject *module, PyObject *arguments);

#endif
