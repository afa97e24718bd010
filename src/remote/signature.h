/* AWS Signature Version 4, for GET requests to S3. */
#ifndef CREAK_REMOTE_SIGNATURE_H
#define CREAK_REMOTE_SIGNATURE_H

#include "settings.h"

/* The SHA-256 of no bytes, which is the value of x-amz-content-sha256. */
#define EMPTY_PAYLOAD_HASH "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

typedef struct signed_request {
    const char *path;    /* with the query, as it is sent */
    const char *headers; /* lines of "name:value\n", sorted, with names in lower case */
    const char *time;    /* the value of x-amz-date, such as "20130524T000000Z" */
    const char *region;
} signed_request;

/* The Authorization header, name included. NULL without memory. */
char *authorization_header(const access_keys *keys, signed_request asked);

#endif
