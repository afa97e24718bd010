/* Wraps a stream in the capsule of Arrow's Python protocol. */
#include "glue.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static const char capsule_name[] = "arrow_array_stream";

/* Taking the GIL may mean a wait of 5 ms, so it is not done for every batch. */
enum { SIGNAL_CHECK_MILLISECONDS = 50 };

typedef struct wrapper {
    struct ArrowArrayStream inner;
    pid_t process;
    PyObject *owner; /* a Scan: holds the bytes that are being read, and `interrupt` */
    interrupt_target *interrupt;
    int64_t next_signal_check;
    bool is_interrupted;
} wrapper;

/* The reader's threads stayed in the parent, so a child can neither go on nor wait for them. */
static bool is_forked(const wrapper *stream) {
    return stream->process != getpid();
}

static int get_schema(struct ArrowArrayStream *outer, struct ArrowSchema *out) {
    wrapper *stream = outer->private_data;
    return is_forked(stream) ? EINVAL : stream->inner.get_schema(&stream->inner, out);
}

/* An exception cannot pass through the consumer, so the owner raises it again on the other side. */
static void run_signal_handlers(void *argument) {
    wrapper *stream = argument;
    if (PyErr_CheckSignals() == 0)
        return;
    stream->is_interrupted = true;
    Py_DecRef(PyObject_CallMethod(stream->owner, "raise_in_caller", "(N)", take_exception()));
}

static void check_signals(wrapper *stream, bool at_once) {
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    int64_t now = clock.tv_sec * 1000 + clock.tv_nsec / 1000000;
    bool is_due = stream->next_signal_check && now >= stream->next_signal_check;
    if ((at_once || is_due) && is_main_thread())
        with_gil(run_signal_handlers, stream);
    if (is_due || !stream->next_signal_check)
        stream->next_signal_check = now + SIGNAL_CHECK_MILLISECONDS;
}

/* Some consumers, Polars for one, ask for batches with the GIL held. */
static int get_next(struct ArrowArrayStream *outer, struct ArrowArray *out) {
    wrapper *stream = outer->private_data;
    if (is_forked(stream))
        return EINVAL;
    check_signals(stream, false);
    if (stream->is_interrupted)
        return EINTR;
    PyThreadState *dropped = gil_drop();
    creak_python_watch(stream->interrupt);
    int status = stream->inner.get_next(&stream->inner, out);
    bool has_signal = stream->interrupt->flag;
    if (is_main_thread())
        creak_python_unwatch(stream->interrupt);
    gil_retake(dropped);
    if (status || has_signal)
        check_signals(stream, true);
    if (!status && stream->is_interrupted && out->release)
        out->release(out);
    return stream->is_interrupted ? EINTR : status;
}

static const char *get_last_error(struct ArrowArrayStream *outer) {
    wrapper *stream = outer->private_data;
    if (is_forked(stream))
        return "A read that began before fork() cannot go on in the child";
    return stream->is_interrupted ? "The read was interrupted" : stream->inner.get_last_error(&stream->inner);
}

/* Releasing waits for the workers, which may be waiting for the GIL: during shutdown, for ever. */
static void release(struct ArrowArrayStream *outer) {
    wrapper *stream = outer->private_data;
    if (stream->inner.release && !is_forked(stream) && Py_IsInitialized()) {
        PyThreadState *dropped = gil_drop();
        stream->inner.release(&stream->inner);
        gil_retake(dropped);
    }
    release_object(stream->owner);
    free(stream);
    outer->release = NULL;
}

static void discard(struct ArrowArrayStream *outer) {
    if (outer->release)
        outer->release(outer);
    free(outer);
}

static void destroy_capsule(PyObject *capsule) {
    discard(PyCapsule_GetPointer(capsule, capsule_name));
}

/* The caller then opens a stream into `*inner`. `owner` is kept until that is released. Needs the GIL. */
CREAK_API PyObject *creak_python_capsule(PyObject *owner, interrupt_target *interrupt, struct ArrowArrayStream **inner);
PyObject *creak_python_capsule(PyObject *owner, interrupt_target *interrupt, struct ArrowArrayStream **inner) {
    wrapper *stream = malloc(sizeof *stream);
    struct ArrowArrayStream *outer = malloc(sizeof *outer);
    if (!stream || !outer) {
        free(stream);
        free(outer);
        return PyErr_NoMemory();
    }
    Py_IncRef(owner);
    *stream = (wrapper){.process = getpid(), .owner = owner, .interrupt = interrupt};
    *outer = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release, stream};
    *inner = &stream->inner;
    PyObject *capsule = PyCapsule_New(outer, capsule_name, destroy_capsule);
    if (!capsule)
        discard(outer);
    return capsule;
}
