#include "process.h"

#include "spool.h"
#include "words.h"

#include <errno.h>
#include <jansson.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_OUTPUT = 1 << 20,
    MAX_QUOTED = 200,
    RENEW_EARLY_MS = 5 * 60 * 1000, /* allows for a clock that is behind the store's */
};

__attribute__((format(printf, 2, 3))) static void fail(credential_process *process, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(process->problem, sizeof process->problem, format, arguments);
    va_end(arguments);
}

static int64_t wall_clock_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* ISO 8601, as in "2026-01-31T12:00:00.5+01:00". A time without a zone is UTC. */
static bool parse_time(const char *text, int64_t *out) {
    struct tm time = {0}, zone = {0};
    const char *at = strptime(text, "%Y-%m-%d", &time);
    at = at && *at && strchr("Tt ", *at) ? strptime(at + 1, "%H:%M:%S", &time) : NULL;
    if (at && *at == '.')
        at += 1 + strspn(at + 1, "0123456789");
    if (at && *at && strcmp(at, "UTC") != 0 && (!(at = strptime(at, "%z", &zone)) || *at))
        return false;
    *out = (timegm(&time) - zone.tm_gmtoff) * 1000;
    return at;
}

/* False without memory. The output is never quoted, since it holds secrets. */
static bool take_keys(credential_process *process, const json_t *answer) {
    const json_t *expiration = json_object_get(answer, "Expiration");
    int64_t expires_at = INT64_MAX;
    access_keys keys = {0};
    bool copied = fill_unset(&keys.id, json_string_value(json_object_get(answer, "AccessKeyId"))) &&
                  fill_unset(&keys.secret, json_string_value(json_object_get(answer, "SecretAccessKey"))) &&
                  fill_unset(&keys.token, json_string_value(json_object_get(answer, "SessionToken")));
    if (json_number_value(json_object_get(answer, "Version")) != 1)
        fail(process, "printed no \"Version\": 1");
    else if (!keys.id || !keys.secret)
        fail(process, "printed no \"%s\"", keys.id ? "SecretAccessKey" : "AccessKeyId");
    else if (access_keys_unfit_part(&keys))
        fail(process, "printed a blank, a control character or text that is not ASCII in the %s",
             access_keys_unfit_part(&keys));
    else if (expiration && !json_is_null(expiration) &&
             !(json_is_string(expiration) && parse_time(json_string_value(expiration), &expires_at)))
        fail(process, "printed an \"Expiration\" that is not a time such as 2026-01-31T12:00:00Z");
    if (!copied || *process->problem) {
        access_keys_clear(&keys);
        return copied;
    }
    access_keys_clear(&process->keys);
    process->keys = keys;
    process->expires_at = expires_at;
    return true;
}

static bool read_output(credential_process *process) {
    char *text = malloc(MAX_OUTPUT);
    if (!text)
        return false;
    ssize_t size = pread(process->output, text, MAX_OUTPUT, 0);
    json_error_t problem;
    json_t *answer = json_loadb(text, (size_t)MAX(size, 0), 0, &problem);
    free(text);
    if (!answer)
        fail(process, "printed something other than JSON (line %d, column %d)", problem.line, problem.column);
    bool had_memory = !answer || take_keys(process, answer);
    json_decref(answer);
    return had_memory;
}

/* Quotes the last line of its errors, which usually says how to log in again. */
static void explain_exit(credential_process *process, int status) {
    char errors[MAX_QUOTED + 1];
    off_t end = lseek(process->errors, 0, SEEK_END);
    ssize_t count = pread(process->errors, errors, MAX_QUOTED, MAX(end - MAX_QUOTED, 0)), size = MAX(count, 0);
    while (size && strchr(" \t\r\n", errors[size - 1]))
        size--;
    errors[size] = 0;
    const char *line_feed = strrchr(errors, '\n');
    fail(process, "%s %d%s%s", WIFEXITED(status) ? "exited with status" : "was ended by signal",
         WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status), size ? ": " : "",
         line_feed ? line_feed + 1 : errors);
}

static void close_files(const credential_process *process) {
    if (process->output >= 0)
        close(process->output);
    if (process->errors >= 0)
        close(process->errors);
}

static void end_run(credential_process *process) {
    close_files(process);
    process->child = 0;
    process->runs++;
    process->renew_at = process->expires_at - MIN(RENEW_EARLY_MS, (process->expires_at - wall_clock_ms()) / 2);
}

extern char **environ; // NOLINT(readability-redundant-declaration): only some systems declare it

/* Returns 0 or an errno value. The child must not inherit the network thread's blocked signals. */
static int spawn(credential_process *process, char *const *words) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int problem = posix_spawn_file_actions_adddup2(&files, process->output, STDOUT_FILENO);
    if (!problem)
        problem = posix_spawn_file_actions_adddup2(&files, process->errors, STDERR_FILENO);
    if (!problem)
        problem = posix_spawnp(&process->child, words[0], &files, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return problem;
}

static int private_file(void) {
    int in_memory = system_memory_file();
    return in_memory >= 0 ? in_memory : temporary_file_open();
}

/* False without memory. Arguments are never quoted, since they may hold secrets. */
static bool start_run(credential_process *process) {
    char **words = split_words(process->command);
    if (!words)
        return false;
    *process->problem = 0;
    process->started_ms = now_ms();
    process->output = private_file();
    process->errors = private_file();
    int problem = process->output < 0 || process->errors < 0 ? errno : words[0] ? spawn(process, words) : 0;
    if (!words[0])
        fail(process, "ends inside quotes or after a backslash");
    else if (problem)
        fail(process, "cannot run '%s': %s", words[0], ERRNO_TEXT(problem));
    if (*process->problem)
        end_run(process);
    free(words);
    return true;
}

static void kill_child(const credential_process *process) {
    kill(process->child, SIGKILL);
    while (waitpid(process->child, NULL, 0) < 0 && errno == EINTR)
        continue;
}

/* False without memory. Where the host program reaps children itself, the status is lost and the output decides. */
static bool check_run(credential_process *process, int64_t time_limit_ms) {
    int status = 0;
    bool is_running = waitpid(process->child, &status, WNOHANG) == 0, had_memory = true;
    if (MAX(lseek(process->output, 0, SEEK_END), lseek(process->errors, 0, SEEK_END)) > MAX_OUTPUT)
        fail(process, "printed more than 1 MiB");
    else if (is_running && now_ms() - process->started_ms > time_limit_ms)
        fail(process, "did not end within %" PRId64 " ms", time_limit_ms);
    else if (is_running)
        return true;
    else if (status)
        explain_exit(process, status);
    else
        had_memory = read_output(process);
    if (is_running)
        kill_child(process);
    end_run(process);
    return had_memory;
}

keys_state process_poll(credential_process *process, int64_t time_limit_ms, int64_t *awaited_run) {
    if (!*awaited_run && (!process->keys.id || wall_clock_ms() >= process->renew_at))
        *awaited_run = process->runs + 1;
    if (process->runs < *awaited_run && !(process->child ? check_run(process, time_limit_ms) : start_run(process)))
        return KEYS_NO_MEMORY;
    if (process->runs < *awaited_run)
        return KEYS_PENDING;
    *awaited_run = 0;
    /* Old keys outlast a failure to renew them. New ones are tried even if this clock says that they have expired. */
    return process->keys.id && (!*process->problem || wall_clock_ms() < process->expires_at) ? KEYS_READY : KEYS_FAILED;
}

void process_expire(credential_process *process, int64_t run) {
    if (run == process->runs)
        process->expires_at = process->renew_at = 0;
}

void process_clear(credential_process *process) {
    if (process->child) {
        kill_child(process);
        close_files(process);
    }
    access_keys_clear(&process->keys);
    free(process->command);
}
