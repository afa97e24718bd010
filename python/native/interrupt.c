/* Python's handler of SIGINT only notes the signal, and acts on it once a call into C has returned. This one, put in
 * front of it for the length of a call, also makes the call return. */
#include "native.h"

#include <signal.h>

static interrupt_target *volatile watched;
static struct sigaction displaced;
static PyObject *waiting; /* under the GIL */

bool get_signal_policy(signal_policy *out) {
    PyObject *answer = call_package("creak._library", "signal_policy", NULL);
    bool is_known = answer && PyArg_ParseTuple(answer, "kp", &out->main_thread, &out->stops_on_sigint);
    Py_XDECREF(answer);
    return is_known;
}

bool runs_handlers(const signal_policy *policy) {
    return PyThread_get_thread_ident() == policy->main_thread;
}

static void set_interrupted(interrupt_target *target, bool on) {
    target->flag = on;
    if (target->remote)
        target->interrupt_remote(target->remote, on);
}

static void on_sigint(int number, siginfo_t *facts, void *context) {
    if (displaced.sa_flags & SA_SIGINFO)
        displaced.sa_sigaction(number, facts, context);
    else
        displaced.sa_handler(number);
    interrupt_target *target = watched;
    if (target)
        set_interrupted(target, true);
}

void watch_sigint(const signal_policy *policy, interrupt_target *target) {
    struct sigaction now;
    if (!policy->stops_on_sigint || !runs_handlers(policy) || sigaction(SIGINT, NULL, &now) != 0 ||
        now.sa_handler == SIG_DFL || now.sa_handler == SIG_IGN)
        return;
    watched = target;
    if (now.sa_sigaction == on_sigint)
        return;
    displaced = now;
    now.sa_sigaction = on_sigint;
    now.sa_flags |= SA_SIGINFO;
    sigaction(SIGINT, &now, NULL);
}

bool unwatch_sigint(const signal_policy *policy, interrupt_target *target) {
    if (!runs_handlers(policy))
        return false;
    if (watched == target) {
        struct sigaction now;
        watched = NULL;
        if (sigaction(SIGINT, NULL, &now) == 0 && now.sa_sigaction == on_sigint)
            sigaction(SIGINT, &displaced, NULL);
    }
    bool was_set = target->flag;
    if (was_set)
        set_interrupted(target, false);
    return was_set;
}

void raise_waiting(void) {
    PyObject *exception = waiting;
    waiting = NULL;
    if (exception)
        restore_exception(exception);
}

static int run_pending_call(void *unused) {
    (void)unused;
    raise_waiting();
    return PyErr_Occurred() ? -1 : 0;
}

void raise_later(PyObject *exception) {
    if (!waiting && Py_AddPendingCall(run_pending_call, NULL) == 0)
        waiting = exception;
    else
        Py_DECREF(exception);
}
