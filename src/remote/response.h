/* The head of a response. Every byte of it is untrusted. */
#ifndef CREAK_REMOTE_RESPONSE_H
#define CREAK_REMOTE_RESPONSE_H

#include "common.h"

enum {
    HTTP_OK = 200,
    HTTP_PARTIAL_CONTENT = 206,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_METHOD_NOT_ALLOWED = 405,
    HTTP_NOT_ACCEPTABLE = 406,
    HTTP_PROXY_AUTHENTICATION_REQUIRED = 407,
    HTTP_GONE = 410,
    HTTP_PRECONDITION_FAILED = 412,
    HTTP_RANGE_NOT_SATISFIABLE = 416,
    HTTP_NOT_IMPLEMENTED = 501,
};

/* A header that is absent, malformed or too long is CREAK_UNKNOWN or empty. */
typedef struct response {
    int status; /* 0 if none came */
    int64_t content_length;
    int64_t first, last, total; /* of Content-Range */
    bool refuses_ranges;        /* Accept-Ranges: none */
    char etag[CREAK_IDENTITY_SIZE], modified[64], region[65];
    char code[65]; /* from the body of a store's error, such as "NoSuchKey" */
} response;

response response_empty(void);
/* Takes one line of the head, with its line end. A status line starts afresh, as after "100 Continue". */
void response_add_line(response *head, const char *line, size_t size);

bool response_has_range(const response *head);

/* What tells one version of an object from another. Each part may be unknown. */
typedef struct version {
    int64_t size;
    char etag[CREAK_IDENTITY_SIZE], modified[64];
} version;

version response_version(const response *head);
/* `file-changed` if the response is from another version. */
creak_error *response_check_version(const response *head, const version *expected);
/* The ETag if it is fit for If-Match, or NULL. */
const char *version_strong_etag(const version *known);

#endif
