/* One GET and its response, as a libcurl transfer: no redirect is followed, and nothing is repeated. No other method is
 * ever used, since a presigned URL allows none. */
#ifndef CREAK_REMOTE_EXCHANGE_H
#define CREAK_REMOTE_EXCHANGE_H

#include "client.h"
#include "response.h"

#include <curl/curl.h>

enum { FROM_END = -1 };

/* Its strings are needed only while the exchange is made. */
typedef struct exchange_plan {
    const client *via;
    const char *url;
    int64_t offset, length;  /* a length of 0 asks for everything, and an offset of FROM_END for the last bytes */
    const char *if_match;    /* may be NULL */
    const access_keys *keys; /* to sign with, or NULL */
    const char *region;
    bool sends_password, uses_ca_folder;
    CURLSH *tls_sessions;

    /* After a 200 or 206, `begin` sees the head and `take` the body, whose bytes lie at `offset` in the object. Either
     * may return false to end the exchange, which then counts as done. */
    bool (*begin)(void *self, const response *head);
    bool (*take)(void *self, int64_t offset, const uint8_t *bytes, size_t size);
    void *self;
} exchange_plan;

typedef enum outcome {
    OUTCOME_DONE,
    OUTCOME_REDIRECTED,
    OUTCOME_TRANSIENT,
    OUTCOME_PERMANENT,
    OUTCOME_UNTRUSTED, /* permanent too, unless there are other certificates to try */
    OUTCOME_NO_MEMORY,
} outcome;

typedef struct exchange_result {
    outcome outcome;
    response head;
    int64_t body_size;      /* as far as it came */
    char problem[512];      /* after a failure: a phrase that holds no secret */
    char *location;         /* after a redirect: an absolute URL, which the caller frees */
    int64_t retry_after_ms; /* what the server asks for, or 0 */
} exchange_result;

typedef struct exchange exchange;

/* NULL without memory. */
exchange *exchange_new(const exchange_plan *plan);
/* For a multi handle to run. */
CURL *exchange_transfer(const exchange *running);
/* When it will have been silent for too long, by now_ms; INT64_MAX while libcurl times the connection. */
int64_t exchange_deadline(const exchange *running);
/* Whether a connection was opened for it, and has not answered yet. */
bool exchange_has_new_connection(const exchange *running);
/* Whether the server's system has ignored that connection for so long, as when its queue of new ones is full. */
bool exchange_is_shut_out(const exchange *running, int64_t patience_ms);
/* How long connecting took, or CREAK_UNKNOWN before an answer. */
int64_t exchange_connect_ms(const exchange *running);
/* Frees the exchange, which is in no multi handle. One that is past its deadline ends with CURLE_OPERATION_TIMEDOUT. */
void exchange_end(exchange *ended, CURLcode code, exchange_result *out);

__attribute__((format(printf, 2, 3))) void add_problem(exchange_result *failed, const char *format, ...);

#endif
