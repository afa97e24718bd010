/* Files at http://, https:// and s3:// URLs. These functions are in libcreak-remote, which needs libcurl. */
#ifndef CREAK_REMOTE_H
#define CREAK_REMOTE_H

#include <creak/scan.h>

CREAK_BEGIN_DECLS

/* Settings and a pool of connections. The first request starts one background thread, which makes all requests.
 * Safe to share between threads. */
typedef struct creak_remote creak_remote;

/* Fails with `bad-argument` or `out-of-memory`. */
CREAK_API CREAK_MUST_USE creak_error *creak_remote_new(creak_remote **out);
/* Scans and readers keep what they need of it. */
CREAK_API void creak_remote_free(creak_remote *remote);

/* Options that are numbers, with their defaults. Flags take 0 or 1. */
#define CREAK_REMOTE_MAX_RETRIES 1        /* 3 for each request, up to 100; 0 turns retries off */
#define CREAK_REMOTE_RETRY_DELAY_MS 2     /* 200; the longest wait before the first retry, which doubles for each */
#define CREAK_REMOTE_CONNECT_TIMEOUT_MS 3 /* 10000 */
#define CREAK_REMOTE_STALL_TIMEOUT_MS 4   /* 30000 without a byte */
#define CREAK_REMOTE_READ_AHEAD_BYTES 5   /* 64 MiB of memory for the bytes that a reader fetches ahead */
#define CREAK_REMOTE_ANONYMOUS 6          /* 0; signs nothing, even where there are credentials */
#define CREAK_REMOTE_PATH_STYLE 7         /* 1 with a custom endpoint, else 0; puts the bucket in the path */
#define CREAK_REMOTE_MAX_REQUESTS 8       /* 128 in flight, up to 1024, besides those that a thread waits for */
#define CREAK_REMOTE_MAX_SPOOL_BYTES 9    /* 16 GiB in the temporary file of one object */

/* Options that are text. Each defaults to the usual AWS_ variables, and then to the shared files of AWS. */
#define CREAK_REMOTE_REGION 101            /* if none is set, "us-east-1" */
#define CREAK_REMOTE_ENDPOINT 102          /* such as "http://localhost:9000" */
#define CREAK_REMOTE_ACCESS_KEY_ID 103     /* without any credentials, requests are anonymous */
#define CREAK_REMOTE_SECRET_ACCESS_KEY 104 /* needed with the key's id */
#define CREAK_REMOTE_SESSION_TOKEN 105
#define CREAK_REMOTE_PROFILE 106 /* in the shared files */
#define CREAK_REMOTE_CA_FILE 107 /* the certificates to trust, in place of the system's */

/* Both apply to URLs that are added afterwards. An unknown option, or a number outside its range, is `bad-argument`.
 * NULL or empty text restores the default. */
CREAK_API CREAK_MUST_USE creak_error *creak_remote_set(creak_remote *remote, int32_t option, int64_t value);
CREAK_API CREAK_MUST_USE creak_error *creak_remote_set_text(creak_remote *remote, int32_t option, const char *value);

/* Adds an object, or every object that an s3:// prefix or pattern covers, which is listed now as creak_scan_add_path
 * lists a folder. A file's name is its URL without credentials or query. Fails with `bad-url`, `bad-argument`,
 * `open-failed` for a pattern that matches nothing, or a CREAK_IO error of the listing; an object that is missing or
 * refused fails when a reader reaches it. The scan does not keep the error. */
CREAK_API CREAK_MUST_USE creak_error *creak_remote_add(creak_remote *remote, creak_scan *scan, const char *url);
/* A hint that the URL will be added; give hints in the order of the adds. Adding an s3:// URL sends a request to learn
 * whether it is an object or a prefix, and hints let those requests run in parallel. It does not wait. */
CREAK_API void creak_remote_will_add(creak_remote *remote, const char *url);

/* While this is on, each call that needs the network, or is waiting for it, fails at once with `interrupted`. Safe
 * from any thread, and in a signal handler. */
CREAK_API void creak_remote_interrupt(creak_remote *remote, bool is_interrupted);

CREAK_END_DECLS

#endif
