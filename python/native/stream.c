/* Wraps a stream in the capsule of Arrow's Python protocol. */
#include "native.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

static const char capsule_name[] = "arrow_array_stream";

/* Taking the GIL may mean a wait of 5 ms, so it is not done for every batch. */
enum { SIGNAL_CHECK_MILLISECONDS = 50 };

typedef struct wrapper {
    struct ArrowArrayStream inner;
    pid_t process;
    handle *scan;    /* holds the bytes that are being read, and the interrupt flag */
    handle *outcome; /* the creak_stream, once it is open */
    char *message;
    signal_policy policy;
    int64_t next_signal_check;
    bool is_interrupted;
    bool calls_python; /* its workers need the GIL */
    bool may_hold_gil; /* the consumer, when it asks for a batch */
} wrapper;

/* The reader's threads stayed in the parent, so a child can neither go on nor wait for them. */
static bool is_forked(const wrapper *stream) {
    return stream->process != getpid();
}

static int get_schema(struct ArrowArrayStream *outer, struct ArrowSchema *out) {
    wrapper *stream = outer->private_data;
    return is_forked(stream) ? EINVAL : stream->inner.get_schema(&stream->inner, out);
}

static void run_signal_handlers(void *argument) {
    wrapper *stream = argument;
    if (PyErr_Occurred() || PyErr_CheckSignals() == 0)
        return;
    stream->is_interrupted = true;
    raise_later(take_exception());
}

static void check_signals(wrapper *stream, bool at_once) {
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    int64_t now = clock.tv_sec * 1000 + clock.tv_nsec / 1000000;
    bool is_due = stream->next_signal_check && now >= stream->next_signal_check;
    if ((at_once || is_due) && runs_handlers(&stream->policy))
        with_gil(run_signal_handlers, stream);
    if (is_due || !stream->next_signal_check)
        stream->next_signal_check = now + SIGNAL_CHECK_MILLISECONDS;
}

typedef struct request {
    wrapper *stream;
    struct ArrowArray *out;
    int status;
    bool had_sigint;
} request;

static void read_batch(void *argument) {
    request *asked = argument;
    wrapper *stream = asked->stream;
    watch_sigint(&stream->policy, stream->scan->interrupt);
    asked->status = stream->inner.get_next(&stream->inner, asked->out);
    asked->had_sigint = unwatch_sigint(&stream->policy, stream->scan->interrupt);
}

/* Some consumers, Polars for one, ask for batches with the GIL held. One that has once asked without it is taken to go
 * on so, unless being wrong about that would be a deadlock. */
static int get_next(struct ArrowArrayStream *outer, struct ArrowArray *out) {
    wrapper *stream = outer->private_data;
    if (is_forked(stream))
        return EINVAL;
    check_signals(stream, false);
    if (stream->is_interrupted)
        return EINTR;
    request asked = {stream, out};
    if (stream->may_hold_gil)
        stream->may_hold_gil = without_gil(read_batch, &asked) || stream->calls_python;
    else
        read_batch(&asked);
    if (asked.status || asked.had_sigint)
        check_signals(stream, true);
    if (!asked.status && stream->is_interrupted && out->release)
        out->release(out);
    return stream->is_interrupted ? EINTR : asked.status;
}

static const char *get_last_error(struct ArrowArrayStream *outer) {
    wrapper *stream = outer->private_data;
    if (is_forked(stream))
        return "A read that began before fork() cannot go on in the child";
    if (stream->is_interrupted)
        return "The read was interrupted";
    const char *said = stream->inner.get_last_error(&stream->inner);
    creak_error *error = said && !stream->message ? creak_stream_copy_error(stream->outcome->object) : NULL;
    if (error)
        stream->message = python_message(error);
    creak_error_free(error);
    return stream->message ? stream->message : said;
}

static void release_inner(void *argument) {
    struct ArrowArrayStream *inner = argument;
    inner->release(inner);
}

/* A consumer that lets go of the stream while it raises its own error for an interrupt raises the interrupt instead. */
static void let_go(void *argument) {
    wrapper *stream = argument;
    Py_XDECREF((PyObject *)stream->outcome);
    Py_DECREF(stream->scan);
    if (PyErr_Occurred() && runs_handlers(&stream->policy))
        raise_waiting();
}

/* Releasing waits for the workers, which may be waiting for the GIL: during shutdown, for ever. */
static void release(struct ArrowArrayStream *outer) {
    wrapper *stream = outer->private_data;
    if (stream->inner.release && !is_forked(stream) && Py_IsInitialized())
        without_gil(release_inner, &stream->inner);
    with_gil(let_go, stream);
    free(stream->message);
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

/* A capsule whose inner stream has yet to be opened. */
static PyObject *new_capsule(handle *scan, bool calls_python, wrapper **out) {
    signal_policy policy;
    if (!get_signal_policy(&policy))
        return NULL;
    wrapper *stream = malloc(sizeof *stream);
    struct ArrowArrayStream *outer = malloc(sizeof *outer);
    if (!stream || !outer) {
        free(stream);
        free(outer);
        return PyErr_NoMemory();
    }
    Py_INCREF((PyObject *)scan);
    *stream = (wrapper){
        .process = getpid(), .scan = scan, .policy = policy, .calls_python = calls_python, .may_hold_gil = true};
    *outer = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release, stream};
    *out = stream;
    PyObject *capsule = PyCapsule_New(outer, capsule_name, destroy_capsule);
    if (!capsule)
        discard(outer);
    return capsule;
}

typedef struct opening {
    wrapper *stream;
    creak_stream *outcome;
    creak_error *error;
} opening;

static void open_inner(void *argument) {
    opening *opened = argument;
    wrapper *stream = opened->stream;
    watch_sigint(&stream->policy, stream->scan->interrupt);
    opened->error = creak_stream_open(stream->scan->object, &stream->inner, &opened->outcome);
    unwatch_sigint(&stream->policy, stream->scan->interrupt);
}

PyObject *stream_open(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *given;
    int calls_python;
    opening opened = {0};
    handle *scan = PyArg_ParseTuple(arguments, "Op", &given, &calls_python) ? handle_of(given, &scan_type) : NULL;
    PyObject *capsule = scan ? new_capsule(scan, calls_python, &opened.stream) : NULL;
    if (!capsule)
        return NULL;
    without_gil(open_inner, &opened);
    handle *outcome = opened.error ? NULL : handle_new(&stream_type, opened.outcome);
    opened.stream->outcome = outcome;
    if (outcome)
        return Py_BuildValue("NO", capsule, outcome);
    Py_DECREF(capsule);
    return opened.error ? none_or_raise(opened.error) : NULL;
}
