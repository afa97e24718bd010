/* Python's handler of SIGINT only notes the signal, and acts on it once a call into C has returned. This one, put in
 * front of it for the length of a call, also makes the call return. */
#include "glue.h"

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

static interrupt_target *volatile watched;
static struct sigaction displaced;

bool is_main_thread(void) {
    return syscall(SYS_gettid) == getpid();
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

void creak_python_watch(interrupt_target *target) {
    struct sigaction now;
    if (!target->stops_on_sigint || !is_main_thread() || sigaction(SIGINT, NULL, &now) != 0 ||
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

void creak_python_unwatch(interrupt_target *target) {
    if (watched == target) {
        struct sigaction now;
        watched = NULL;
        if (sigaction(SIGINT, NULL, &now) == 0 && now.sa_sigaction == on_sigint)
            sigaction(SIGINT, &displaced, NULL);
    }
    if (target->flag)
        set_interrupted(target, false);
}
