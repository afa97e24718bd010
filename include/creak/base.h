/* What every other header needs: the version, linkage macros and the byte span. */
#ifndef CREAK_BASE_H
#define CREAK_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CREAK_VERSION "2.0.0"

#define CREAK_API __attribute__((visibility("default")))
#define CREAK_MUST_USE __attribute__((warn_unused_result))

#ifdef __cplusplus
#define CREAK_BEGIN_DECLS extern "C" {
#define CREAK_END_DECLS }
#else
#define CREAK_BEGIN_DECLS
#define CREAK_END_DECLS
#endif

CREAK_BEGIN_DECLS

/* Borrowed bytes, not NUL-terminated. */
typedef struct creak_bytes {
    const uint8_t *data;
    size_t size;
} creak_bytes;

/* The version of the library that is running, which may be later than CREAK_VERSION. */
CREAK_API const char *creak_version(void);

/* Turns any bytes, such as a name from a file, into one line of UTF-8 that is safe on a terminal: control characters
 * and invalid bytes become \n, \x1b and so on. The caller frees it with free(). NULL if out of memory. */
CREAK_API CREAK_MUST_USE char *creak_escape(creak_bytes bytes);

CREAK_END_DECLS

#endif
