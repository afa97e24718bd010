#include "remote/support/server.h"

#include "support/expect.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A thread that serves one connection at a time. */
typedef struct peer {
    server *owner;
    int socket; /* -1 between connections */
    pthread_t thread;
} peer;

/* The server's own copy of an object's bytes, since it may still be sending them for a request that was cancelled. */
typedef struct contents {
    _Atomic int references;
    char bytes[];
} contents;

struct server {
    int listener;
    char url[32];
    pthread_mutex_t lock; /* of everything below */
    bool stopping;
    served_object object;
    contents *contents;
    step steps[MAX_STEPS];
    step (*choose)(const char *head);
    size_t step_count, requests, connections;
    char log[MAX_LOGGED][MAX_HEAD];
    peer peers[MAX_CONNECTIONS];
};

static const char *or_empty(const char *string) {
    return string ? string : "";
}

static bool send_all(int socket, const void *bytes, size_t size) {
    return !size || send(socket, bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

static bool send_head(int socket, int status, int64_t length, const char *headers) {
    char head[MAX_HEAD];
    int size = snprintf(head, sizeof head, "HTTP/1.1 %d Status\r\nContent-Length: %" PRId64 "\r\n%s\r\n", status,
                        length, or_empty(headers));
    return send_all(socket, head, (size_t)size);
}

static bool receive_head(int socket, char head[MAX_HEAD]) {
    for (size_t size = 0; size < MAX_HEAD - 1;) {
        ssize_t count = recv(socket, head + size, MAX_HEAD - 1 - size, 0);
        if (count <= 0)
            return false;
        size += (size_t)count;
        head[size] = 0;
        if (strstr(head, "\r\n\r\n"))
            return true;
    }
    return false;
}

static const char *header_of(const char *head, const char *start) {
    const char *found = strcasestr(head, start);
    return found ? found + strlen(start) : NULL;
}

/* Narrows [*start, *end) to the request's range, and gives the status. */
static int choose_range(const char *head, const served_object *object, int64_t *start, int64_t *end) {
    const char *range = header_of(head, "\r\nRange: bytes=");
    if (!range || (*range == '-' && object->ignores_suffix_ranges))
        return 200;
    char *rest;
    int64_t first = strtoll(range, &rest, 10);
    if (first < 0) {
        *start = object->size + first > 0 ? object->size + first : 0;
    } else {
        int64_t asked_end = strtoll(rest + 1, NULL, 10) + 1;
        *start = first;
        *end = asked_end < *end ? asked_end : *end;
    }
    if (object->most && *end - *start > object->most)
        *end = *start + object->most;
    return *start < *end ? 206 : 416;
}

static bool wait_for_close(int socket) {
    char head[MAX_HEAD];
    return receive_head(socket, head);
}

/* Returns whether the connection stays open. */
static bool serve(int socket, const char *head, const served_object *object, action how) {
    const char *wanted = object->ignores_if_match ? NULL : header_of(head, "\r\nIf-Match: ");
    if (wanted && (!object->etag || *object->etag != '"' || strncmp(wanted, object->etag, strlen(object->etag)) != 0))
        return send_head(socket, 412, 0, NULL);
    int64_t start = 0, end = object->size;
    int status = how == IGNORE_RANGE ? 200 : choose_range(head, object, &start, &end);
    char headers[MAX_HEAD / 2];
    int used = snprintf(headers, sizeof headers, "%s%s%s%s", object->etag ? "ETag: " : "", or_empty(object->etag),
                        object->etag ? "\r\n" : "", or_empty(object->headers));
    char size[24] = "*";
    if (!object->hides_size)
        snprintf(size, sizeof size, "%" PRId64, object->size);
    if (status == 416) {
        snprintf(headers + used, sizeof headers - (size_t)used, "Content-Range: bytes */%s\r\n", size);
        return send_head(socket, status, 0, headers);
    }
    if (status == 206)
        snprintf(headers + used, sizeof headers - (size_t)used, "content-range: bytes %" PRId64 "-%" PRId64 "/%s\r\n",
                 start, end - 1, size);
    int64_t sent = end - start - (how == SERVE || how == IGNORE_RANGE ? 0 : SHORTFALL);
    if (object->cut && sent > object->cut) {
        sent = object->cut;
        how = CUT_BODY;
    }
    if (!send_head(socket, status, how == SHORTEN_BODY ? sent : end - start, headers) ||
        !send_all(socket, (const char *)object->bytes + start, (size_t)sent))
        return false;
    return how == STALL_IN_BODY ? wait_for_close(socket) : how != CUT_BODY;
}

static void release(contents *held) {
    if (held && --held->references == 0)
        free(held);
}

static bool take_step(int socket, const char *head, const served_object *object, step next) {
    const char *body = or_empty(next.body);
    switch (next.action) {
    case ANSWER:
        return send_head(socket, next.status, (int64_t)strlen(body), next.headers) &&
               send_all(socket, body, strlen(body));
    case RAW: send_all(socket, body, strlen(body)); return false;
    case RESET: setsockopt(socket, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger)); return false;
    case STALL: return wait_for_close(socket);
    default: return serve(socket, head, object, next.action);
    }
}

static bool answer(server *owner, int socket, const char *head) {
    pthread_mutex_lock(&owner->lock);
    size_t index = owner->requests++;
    if (index < MAX_LOGGED)
        memcpy(owner->log[index], head, strlen(head) + 1);
    step next =
        owner->choose ? owner->choose(head) : owner->steps[index < owner->step_count ? index : owner->step_count - 1];
    served_object object = owner->object;
    contents *held = owner->contents;
    if (held)
        held->references++;
    pthread_mutex_unlock(&owner->lock);
    bool stays_open = take_step(socket, head, &object, next);
    release(held);
    return stays_open;
}

/* False once the server is stopping. */
static bool note_connection(peer *client, int socket) {
    pthread_mutex_lock(&client->owner->lock);
    client->socket = socket;
    client->owner->connections += socket >= 0;
    bool running = !client->owner->stopping;
    pthread_mutex_unlock(&client->owner->lock);
    return running;
}

static void *accept_all(void *self) {
    peer *client = self;
    for (int socket; (socket = accept(client->owner->listener, NULL, NULL)) >= 0; close(socket)) {
        setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        char head[MAX_HEAD];
        for (bool open = note_connection(client, socket); open;)
            open = receive_head(socket, head) && answer(client->owner, socket, head);
        note_connection(client, -1);
    }
    return NULL;
}

int listen_on_loopback(int backlog, int *port) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(listener, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(listener, backlog), 0);
    assert_int_equal(getsockname(listener, (struct sockaddr *)&address, &size), 0);
    *port = ntohs(address.sin_port);
    return listener;
}

server *server_start(void) {
    server *fresh = calloc(1, sizeof *fresh);
    int port;
    fresh->listener = listen_on_loopback(MAX_CONNECTIONS, &port);
    snprintf(fresh->url, sizeof fresh->url, "http://127.0.0.1:%d", port);
    fresh->step_count = 1;
    pthread_mutex_init(&fresh->lock, NULL);
    for (peer *each = fresh->peers; each < fresh->peers + MAX_CONNECTIONS; each++) {
        *each = (peer){.owner = fresh, .socket = -1};
        assert_int_equal(pthread_create(&each->thread, NULL, accept_all, each), 0);
    }
    return fresh;
}

void server_stop(server *running) {
    shutdown(running->listener, SHUT_RDWR);
    pthread_mutex_lock(&running->lock);
    running->stopping = true;
    for (size_t i = 0; i < MAX_CONNECTIONS; i++)
        if (running->peers[i].socket >= 0)
            shutdown(running->peers[i].socket, SHUT_RDWR);
    pthread_mutex_unlock(&running->lock);
    for (size_t i = 0; i < MAX_CONNECTIONS; i++)
        pthread_join(running->peers[i].thread, NULL);
    close(running->listener);
    release(running->contents);
    pthread_mutex_destroy(&running->lock);
    free(running);
}

const char *server_url(const server *running) {
    return running->url;
}

void server_put(server *running, served_object object) {
    contents *copy = malloc(sizeof *copy + (size_t)object.size);
    copy->references = 1;
    object.bytes = memcpy(copy->bytes, object.bytes, (size_t)object.size);
    pthread_mutex_lock(&running->lock);
    release(running->contents);
    running->contents = copy;
    running->object = object;
    pthread_mutex_unlock(&running->lock);
}

void server_follow(server *running, const step *steps, size_t count) {
    assert_in_range(count, 1, MAX_STEPS);
    pthread_mutex_lock(&running->lock);
    memcpy(running->steps, steps, count * sizeof *steps);
    running->step_count = count;
    running->choose = NULL;
    running->requests = 0;
    pthread_mutex_unlock(&running->lock);
}

void server_decide(server *running, step (*choose)(const char *head)) {
    pthread_mutex_lock(&running->lock);
    running->choose = choose;
    running->requests = 0;
    pthread_mutex_unlock(&running->lock);
}

static size_t locked_count(server *running, const size_t *count) {
    pthread_mutex_lock(&running->lock);
    size_t value = *count;
    pthread_mutex_unlock(&running->lock);
    return value;
}

size_t server_requests(server *running) {
    return locked_count(running, &running->requests);
}

void server_await(server *running, size_t requests) {
    for (int waits = 0; server_requests(running) < requests; waits++) {
        assert_true(waits < 10000);
        usleep(1000);
    }
}

size_t server_connections(server *running) {
    return locked_count(running, &running->connections);
}

const char *server_request(server *running, size_t index) {
    assert_true(index < server_requests(running) && index < MAX_LOGGED);
    return running->log[index];
}
