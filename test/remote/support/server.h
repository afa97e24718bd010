/* An HTTP/1.1 server on loopback that serves one object under every path, and fails as its script says. */
#ifndef CREAK_TEST_REMOTE_SERVER_H
#define CREAK_TEST_REMOTE_SERVER_H

#include <creak/base.h>

typedef enum action {
    SERVE,
    ANSWER,        /* with the step's status, headers and body */
    RAW,           /* sends the step's body, and closes */
    RESET,         /* before any answer */
    STALL,         /* likewise */
    STALL_IN_BODY, /* SHORTFALL bytes before its end */
    CUT_BODY,      /* closes SHORTFALL bytes before its end */
    SHORTEN_BODY,  /* by SHORTFALL bytes, with a Content-Length to match */
    IGNORE_RANGE,
} action;

enum { SHORTFALL = 78, MAX_STEPS = 12, MAX_LOGGED = 64, MAX_HEAD = 2048, MAX_CONNECTIONS = 24 };

typedef struct step {
    action action;
    int status;
    const char *headers, *body; /* may be NULL; each header ends in CRLF */
} step;

typedef struct served_object {
    const void *bytes;
    int64_t size;
    const char *etag;    /* may be NULL */
    const char *headers; /* more of them, or NULL */
    bool ignores_suffix_ranges, ignores_if_match;
    bool hides_size;   /* with a star in Content-Range */
    int64_t most, cut; /* unless 0: the most bytes of a 206, and after how many of a body the connection closes */
} served_object;

typedef struct server server;

server *server_start(void);
void server_stop(server *running);

/* "http://127.0.0.1:PORT". */
const char *server_url(const server *running);
void server_put(server *running, served_object object);
/* The next requests get these steps, and all later ones the last of them. The log starts afresh. */
void server_follow(server *running, const step *steps, size_t count);
#define SCRIPT(running, ...) server_follow(running, (step[]){__VA_ARGS__}, sizeof((step[]){__VA_ARGS__}) / sizeof(step))

/* In place of a script, a function chooses each step by the head of the request. It runs under the server's lock. */
void server_decide(server *running, step (*choose)(const char *head));

/* Waits until there were that many requests, and fails the test if that takes ten seconds. */
void server_await(server *running, size_t requests);
size_t server_requests(server *running);
size_t server_connections(server *running);
/* The head of one of the first requests since the script was set. */
const char *server_request(server *running, size_t index);

/* A socket that listens on a free port of loopback. */
int listen_on_loopback(int backlog, int *port);

#endif
