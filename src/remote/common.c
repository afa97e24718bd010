#include "common.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

__attribute__((format(printf, 1, 0))) static char *vformatted(const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int size = vsnprintf(NULL, 0, format, arguments);
    char *string = size < 0 ? NULL : malloc((size_t)size + 1);
    if (string)
        vsnprintf(string, (size_t)size + 1, format, again);
    va_end(again);
    return string;
}

char *formatted(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *string = vformatted(format, arguments);
    va_end(arguments);
    return string;
}

creak_error *remote_error(int32_t reason, const char *name, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *detail = vformatted(format, arguments);
    va_end(arguments);
    creak_error *error = detail ? creak_error_new(reason, name, detail) : remote_no_memory(name);
    free(detail);
    return error;
}

creak_error *remote_no_memory(const char *name) {
    return creak_error_new(CREAK_REASON_OUT_OF_MEMORY, name, "Out of memory");
}

creak_error *error_named(creak_error *error, const char *name) {
    creak_error *result = creak_error_new(creak_error_reason(error), name, creak_error_statement(error));
    const char *option, *effect;
    for (int32_t i = 0; creak_error_hint(error, i, &option, &effect); i++)
        result = creak_error_with_hint(result, option, effect);
    creak_error_free(error);
    return result;
}

bool reserve_one(void *items_pointer, size_t count, size_t *capacity, size_t item_size) {
    if (count < *capacity)
        return true;
    void *items;
    memcpy(&items, items_pointer, sizeof items);
    size_t larger = MAX(*capacity * 2, 16);
    items = realloc(items, larger * item_size);
    if (!items)
        return false;
    memcpy(items_pointer, &items, sizeof items);
    *capacity = larger;
    return true;
}

int64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

bool is_visible_ascii(const char *string) {
    while (*string > ' ' && *string <= '~')
        string++;
    return !*string;
}
