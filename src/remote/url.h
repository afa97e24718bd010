/* Taking URLs apart and putting them together. Nothing here uses the network. New strings are freed with free(). */
#ifndef CREAK_REMOTE_URL_H
#define CREAK_REMOTE_URL_H

#include "settings.h"

/* An http:// or https:// URL. Its strings are owned. */
typedef struct web_url {
    char *target; /* what is requested: without credentials or fragment, and with blanks and non-ASCII escaped */
    char *name;   /* as it was given, without credentials, query or fragment */
    char *origin; /* scheme, host and port, for comparing */
    char *user, *password; /* decoded; NULL where absent */
} web_url;

/* Fails with `bad-url`. `out` is to be cleared either way. */
creak_error *web_url_parse(const char *url, web_url *out);
void web_url_clear(web_url *url);

/* Resolves escapes in place, and returns the length, since one of them may be a NUL. */
size_t url_unescape(char *string);
/* A path, or a name or value of a query, escaped as SigV4 demands. NULL without memory. */
char *url_canonical(const char *part, size_t size, bool is_path);

/* An s3:// URL. As in the AWS tools, the key is literal: nothing in it is an escape. */
typedef struct s3_url {
    char *name;      /* owned; without what follows a '?', which other tools use for secrets */
    char *bucket;    /* owned */
    const char *key; /* points into the URL; may be empty */
} s3_url;

bool is_s3_url(const char *url);
/* Fails with `bad-url`. `out` is to be cleared either way. */
creak_error *s3_url_parse(const char *url, s3_url *out);
void s3_url_clear(s3_url *url);

enum { MAX_REGION_SIZE = 64 };
/* Whether it is fit for a host's name and a header. */
bool is_region_name(const char *region);
/* Fails with `bad-url`. */
creak_error *s3_check_endpoint(const char *endpoint, const char *name);

/* The rest give NULL without memory. This is where the bucket is, without a final '/', under complete settings. */
char *s3_bucket_url(const char *bucket, const settings *all, const char *region);
char *s3_object_url(const char *bucket_url, const char *key);
/* `token` is NULL for the first page. */
char *s3_listing_url(const char *bucket_url, const char *prefix, const char *token);

#endif
