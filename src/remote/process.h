/* credential_process: a program that prints keys as JSON, and is run again before they expire. Nothing here waits. */
#ifndef CREAK_REMOTE_PROCESS_H
#define CREAK_REMOTE_PROCESS_H

#include "settings.h"

#include <sys/types.h>

/* A zeroed one with a `command` has not run yet. */
typedef struct credential_process {
    char *command;
    access_keys keys;
    int64_t expires_at, renew_at; /* in milliseconds since 1970 */
    int64_t runs;                 /* that have ended */
    char problem[384];            /* why the last of them failed; empty if it did not */

    pid_t child;        /* 0 unless it is running */
    int output, errors; /* files in memory, which need no reading while it runs */
    int64_t started_ms;
} credential_process;

typedef enum keys_state { KEYS_READY, KEYS_PENDING, KEYS_FAILED, KEYS_NO_MEMORY } keys_state;

/* Starts the program if the keys are due, and looks whether it has ended. `*awaited_run` starts at 0 and is kept by the
 * caller while the keys are pending, so that one run answers all who waited for it. */
keys_state process_poll(credential_process *process, int64_t time_limit_ms, int64_t *awaited_run);
/* The store has said that the keys of that run are no longer good. */
void process_expire(credential_process *process, int64_t run);
/* Kills the program, if it is running. */
void process_clear(credential_process *process);

#endif
