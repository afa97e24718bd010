#include "network.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum {
    MAX_IDLE_CONNECTIONS = 256,
    RECHECK_MS = 5, /* for a request that waits for a credential process */
    LEAST_PATIENCE_MS = 40,
    MAX_RESTARTS = 6,
    LEAST_WINDOW = 4,
    ANSWERS_TO_WIDEN = 4,
    LONGEST_POLL_MS = 60000,
};

struct network {
    atomic_long references;
    atomic_bool is_interrupted;
    atomic_int alarm; /* the end of a pipe that wakes the thread; -1 before there is one */
    int alarm_heard;  /* its other end */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    ring queued, running; /* one that waits for a retry is running */
    int64_t running_count;
    bool is_stopping;
    pid_t process; /* that has the thread, or 0 */
    pthread_t thread;

    /* The thread's. */
    CURLM *multi;
    CURLMcode failure; /* of its last call; libcurl then allows no more until all transfers are removed */
    session known;
    /* A server with a short queue of new connections, such as Python's, drops the rest of a burst, and TCP would take
     * many seconds to get over that. So a request that is shut out queues again, and the window of requests in flight
     * narrows to those that got in; it widens slowly with each answer. This is done only once a host has answered. */
    int64_t window, answers;
    int64_t connect_ms; /* of the first connection that answered; CREAK_UNKNOWN before that */
};

static network *network_of(const request *asked) {
    return asked->target->via->network;
}

static void wake(network *shared) {
    int saved = errno;
    ssize_t written = write(shared->alarm, "", 1); /* if the pipe is full, the thread is awake already */
    (void)written;
    errno = saved;
}

static void start_running(network *shared, request *asked) {
    ring_remove(&asked->link);
    ring_append(&shared->running, &asked->link);
    asked->state = REQUEST_RUNNING;
    shared->running_count++;
}

static void stop_running(network *shared, request *asked) {
    ring_remove(&asked->link);
    asked->state = REQUEST_IDLE;
    shared->running_count--;
    pthread_cond_broadcast(&shared->changed);
}

/* The last byte is held back until the request has ended well, since a response can still prove too long. */
static void publish(network *shared, request *asked) {
    bool is_whole = asked->state == REQUEST_IDLE && !asked->error;
    asked->arrived = is_whole ? asked->received : MIN(asked->received, asked->length - 1);
    if (asked->awaited && asked->arrived >= asked->awaited) {
        asked->awaited = 0;
        pthread_cond_broadcast(&shared->changed);
    }
}

static void end_exchange(network *shared, request *asked, CURLcode code) {
    if (shared->connect_ms == CREAK_UNKNOWN)
        shared->connect_ms = exchange_connect_ms(asked->exchange);
    shared->window += code == CURLE_OK && ++shared->answers % ANSWERS_TO_WIDEN == 0;
    curl_multi_remove_handle(shared->multi, exchange_transfer(asked->exchange));
    if (!request_end_exchange(asked, &shared->known, code))
        stop_running(shared, asked);
    publish(shared, asked);
}

static void collect_ended(network *shared) {
    int left;
    for (const CURLMsg *message; (message = curl_multi_info_read(shared->multi, &left));) {
        void *asked = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &asked);
        end_exchange(shared, asked, message->data.result);
    }
}

static void abandon(network *shared, request *asked) {
    if (asked->exchange)
        curl_multi_remove_handle(shared->multi, exchange_transfer(asked->exchange));
    request_abandon(asked);
}

static bool is_shut_out(const network *shared, const request *asked) {
    int64_t patience_ms = MAX(4 * shared->connect_ms, LEAST_PATIENCE_MS) << asked->restarts;
    return shared->connect_ms != CREAK_UNKNOWN && asked->restarts < MAX_RESTARTS &&
           exchange_is_shut_out(asked->exchange, patience_ms);
}

/* One that a thread waits for does not queue. */
static void restart(network *shared, request *asked, ring *again) {
    abandon(shared, asked);
    asked->restarts++;
    asked->target->requests--; /* the server never saw it */
    shared->window = MAX(MIN(shared->window, shared->running_count - 1), LEAST_WINDOW);
    if (asked->awaited)
        return;
    ring_remove(&asked->link);
    ring_append(again, &asked->link);
    asked->state = REQUEST_QUEUED;
    shared->running_count--;
}

/* Returns when to look at the request again. */
static int64_t service_request(network *shared, request *asked, int64_t now, ring *again) {
    if (asked->is_cancelled) {
        abandon(shared, asked);
        stop_running(shared, asked);
    } else if (asked->exchange && shared->failure != CURLM_OK) {
        end_exchange(shared, asked, shared->failure == CURLM_OUT_OF_MEMORY ? CURLE_OUT_OF_MEMORY : CURLE_FAILED_INIT);
    } else if (asked->exchange && is_shut_out(shared, asked)) {
        restart(shared, asked, again);
    } else if (asked->exchange && now >= exchange_deadline(asked->exchange)) {
        end_exchange(shared, asked, CURLE_OPERATION_TIMEDOUT);
    } else if (asked->exchange) {
        publish(shared, asked);
        return MIN(exchange_deadline(asked->exchange),
                   exchange_has_new_connection(asked->exchange) ? now + LEAST_PATIENCE_MS : INT64_MAX);
    } else if (now < asked->not_before_ms) {
        return asked->not_before_ms;
    } else if (!request_send(asked, &shared->known)) {
        stop_running(shared, asked);
    } else if (!asked->exchange) {
        return now + RECHECK_MS;
    } else if (curl_multi_add_handle(shared->multi, exchange_transfer(asked->exchange)) != CURLM_OK) {
        end_exchange(shared, asked, CURLE_OUT_OF_MEMORY);
    }
    return now;
}

/* Returns how long to wait. */
static int service_request_all(network *shared) {
    collect_ended(shared);
    while (!ring_is_empty(&shared->queued)) {
        request *next = RING_FIRST(request, &shared->queued);
        if (shared->running_count >= MIN(next->target->via->settings.max_requests, shared->window))
            break;
        start_running(shared, next);
    }
    ring again;
    ring_start(&again);
    int64_t now = now_ms(), soonest = now + LONGEST_POLL_MS;
    for (request *each = RING_FIRST(request, &shared->running), *next; each; each = next) {
        next = RING_NEXT(request, &shared->running, each);
        int64_t due = service_request(shared, each, now, &again);
        soonest = MIN(soonest, due);
    }
    ring_append_all(&again, &shared->queued);
    ring_append_all(&shared->queued, &again);
    if (shared->is_interrupted)
        pthread_cond_broadcast(&shared->changed);
    return (int)(soonest - now);
}

static void *run(void *self) {
    network *shared = self;
    pthread_mutex_lock(&shared->lock);
    while (!shared->is_stopping) {
        int wait_ms = service_request_all(shared), transfers;
        pthread_mutex_unlock(&shared->lock);
        struct curl_waitfd alarm = {.fd = shared->alarm_heard, .events = CURL_WAIT_POLLIN};
        shared->failure = curl_multi_poll(shared->multi, &alarm, 1, wait_ms, NULL);
        char rung[256];
        while (alarm.revents && read(alarm.fd, rung, sizeof rung) == sizeof rung)
            continue;
        if (shared->failure == CURLM_OK)
            shared->failure = curl_multi_perform(shared->multi, &transfers);
        pthread_mutex_lock(&shared->lock);
    }
    pthread_mutex_unlock(&shared->lock);
    return NULL;
}

static void clear_thread_state(network *shared) {
    curl_multi_cleanup(shared->multi);
    session_clear(&shared->known);
    if (shared->alarm >= 0) {
        close(atomic_exchange(&shared->alarm, -1));
        close(shared->alarm_heard);
    }
}

/* Returns 0 or an errno value. */
static int open_alarm(network *shared) {
    int ends[2];
    shared->alarm = -1;
    if (pipe(ends) != 0)
        return errno;
    for (int i = 0; i < 2; i++) {
        fcntl(ends[i], F_SETFD, FD_CLOEXEC);
        fcntl(ends[i], F_SETFL, O_NONBLOCK);
    }
    shared->alarm_heard = ends[0];
    shared->alarm = ends[1];
    return 0;
}

/* Returns 0 or an errno value. After fork(), the parent's connections are left to it, and the child makes its own. The
 * thread takes no signals, so it neither runs the host's handlers nor dies of a closed socket. */
static int start_thread(network *shared) {
    int problem = open_alarm(shared);
    shared->window = INT32_MAX;
    shared->connect_ms = CREAK_UNKNOWN;
    shared->multi = curl_multi_init();
    shared->known = (session){.tls_sessions = curl_share_init()};
    curl_share_setopt(shared->known.tls_sessions, CURLSHOPT_SHARE, CURL_LOCK_DATA_SSL_SESSION);
    curl_multi_setopt(shared->multi, CURLMOPT_MAXCONNECTS, (long)MAX_IDLE_CONNECTIONS);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (!problem)
        problem = shared->multi ? pthread_create(&shared->thread, NULL, run, shared) : ENOMEM;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    shared->process = problem ? 0 : getpid();
    if (problem)
        clear_thread_state(shared);
    return problem;
}

/* What was under way in the parent at a fork() fails in the child, which has no thread to finish it. */
static void forget_parent(network *shared) {
    ring_append_all(&shared->running, &shared->queued);
    for (request *each = RING_FIRST(request, &shared->running); each;
         each = RING_NEXT(request, &shared->running, each)) {
        each->state = REQUEST_IDLE;
        each->error = REMOTE_ERROR(REMOTE_FAILED, NULL, "The request was begun before fork(); start the read again");
    }
    ring_start(&shared->running);
    shared->running_count = 0;
    shared->process = 0;
    shared->alarm = -1;
}

static network *lock_for(const request *asked) {
    network *shared = network_of(asked);
    pthread_mutex_lock(&shared->lock);
    if (asked->state != REQUEST_IDLE && shared->process != getpid())
        forget_parent(shared);
    return shared;
}

network *network_new(void) {
    network *fresh = malloc(sizeof *fresh);
    if (!fresh || curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
        free(fresh);
        return NULL;
    }
    *fresh =
        (network){.references = 1, .alarm = -1, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    ring_start(&fresh->queued);
    ring_start(&fresh->running);
    return fresh;
}

network *network_retain(network *shared) {
    atomic_fetch_add(&shared->references, 1);
    return shared;
}

void network_release(network *shared) {
    if (!shared || atomic_fetch_sub(&shared->references, 1) > 1)
        return;
    if (shared->process == getpid()) {
        pthread_mutex_lock(&shared->lock);
        shared->is_stopping = true;
        pthread_mutex_unlock(&shared->lock);
        wake(shared);
        pthread_join(shared->thread, NULL);
        clear_thread_state(shared);
    }
    pthread_cond_destroy(&shared->changed);
    pthread_mutex_destroy(&shared->lock);
    free(shared);
    curl_global_cleanup(); /* libcurl counts these calls, so other users of it go on */
}

void network_submit(request *asked) {
    network *shared = lock_for(asked);
    int problem = 0;
    if (shared->process != getpid()) {
        forget_parent(shared);
        problem = start_thread(shared);
    }
    if (problem) {
        asked->error =
            REMOTE_ERROR(OUT_OF_MEMORY, NULL, "The thread for requests cannot start: %s", ERRNO_TEXT(problem));
    } else {
        if (ring_is_empty(&shared->queued))
            wake(shared);
        ring_append(&shared->queued, &asked->link);
        asked->state = REQUEST_QUEUED;
    }
    pthread_mutex_unlock(&shared->lock);
}

void network_cancel(request *asked) {
    network *shared = lock_for(asked);
    if (asked->state == REQUEST_QUEUED) {
        ring_remove(&asked->link);
        asked->state = REQUEST_IDLE;
    } else if (asked->state == REQUEST_RUNNING && !asked->is_cancelled) {
        asked->is_cancelled = true;
        wake(shared);
    }
    pthread_mutex_unlock(&shared->lock);
}

void network_stop(request *asked) {
    network_cancel(asked);
    network *shared = lock_for(asked);
    while (asked->state != REQUEST_IDLE)
        pthread_cond_wait(&shared->changed, &shared->lock);
    pthread_mutex_unlock(&shared->lock);
}

static progress progress_of(const request *asked) {
    return (progress){.has_ended = asked->state == REQUEST_IDLE, .arrived = asked->arrived};
}

progress network_progress(request *asked) {
    network *shared = network_of(asked);
    pthread_mutex_lock(&shared->lock);
    progress found = progress_of(asked);
    pthread_mutex_unlock(&shared->lock);
    return found;
}

creak_error *network_wait(request *asked, int64_t bytes, progress *out) {
    network *shared = lock_for(asked);
    bool is_interrupted;
    while (!(is_interrupted = shared->is_interrupted || asked->target->is_interrupted) &&
           asked->state != REQUEST_IDLE && asked->arrived < bytes) {
        if (asked->state == REQUEST_QUEUED) {
            start_running(shared, asked);
            wake(shared);
        }
        asked->awaited = asked->awaited ? MIN(asked->awaited, bytes) : bytes;
        pthread_cond_wait(&shared->changed, &shared->lock);
    }
    *out = progress_of(asked);
    pthread_mutex_unlock(&shared->lock);
    return is_interrupted ? REMOTE_ERROR(INTERRUPTED, NULL, "The read was interrupted") : NULL;
}

void network_interrupt(network *shared, bool is_interrupted) {
    shared->is_interrupted = is_interrupted;
    wake(shared);
}

void network_interrupt_resource(resource *target, bool is_interrupted) {
    network *shared = target->via->network;
    pthread_mutex_lock(&shared->lock);
    target->is_interrupted = is_interrupted;
    pthread_cond_broadcast(&shared->changed);
    pthread_mutex_unlock(&shared->lock);
}
