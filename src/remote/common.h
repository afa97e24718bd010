/* What every file of this library needs. It sees only the public headers of libcreak. */
#ifndef CREAK_REMOTE_COMMON_H
#define CREAK_REMOTE_COMMON_H

#include "../base/system.h"

#include <creak/remote.h>

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A new string, to be freed with free(). NULL without memory. */
__attribute__((format(printf, 1, 2))) char *formatted(const char *format, ...);

/* `name` is NULL in a source's callback, whose errors gain it from libcreak. */
__attribute__((cold, returns_nonnull, format(printf, 3, 4))) creak_error *remote_error(int32_t reason, const char *name,
                                                                                       const char *format, ...);
__attribute__((returns_nonnull)) creak_error *remote_no_memory(const char *name);
/* Consumes an error that names no file. */
creak_error *error_named(creak_error *error, const char *name);

#define REMOTE_ERROR(reason, name, ...) remote_error(CREAK_REASON_##reason, name, __VA_ARGS__)

/* Letters and digits of ASCII, whatever the locale. */
#define ALPHANUMERICS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

static inline bool consists_of(const char *string, const char *allowed) {
    return string[strspn(string, allowed)] == 0;
}

static inline bool starts_with(const char *string, const char *start) {
    return strncmp(string, start, strlen(start)) == 0;
}

/* Makes room for one more item in a struct with `items`, `count` and `capacity`. False without memory. */
#define RESERVE_ONE(list) reserve_one(&(list)->items, (list)->count, &(list)->capacity, sizeof *(list)->items)
bool reserve_one(void *items_pointer, size_t count, size_t *capacity, size_t item_size);

/* Milliseconds on a clock that never goes back. */
int64_t now_ms(void);

/* Whether every byte is visible ASCII, so that the string cannot end a header or start another. */
bool is_visible_ascii(const char *string);

#endif
