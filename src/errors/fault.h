/* Faults: what a decoder says is wrong, without knowing where. Its caller adds the place and makes an error. */
#ifndef CREAK_ERRORS_FAULT_H
#define CREAK_ERRORS_FAULT_H

#include "base/cursor.h"

#include <creak/reasons.h>
#include <inttypes.h>

typedef struct fault {
    int32_t reason;
    const char *option, *effect; /* static, or NULL: see error_with_hint */
    char detail[488];            /* a sentence without its full stop; raw, and escaped when it becomes a message */
} fault;

COLD PRINTF_LIKE(3) void fault_set(fault *out, int32_t reason, const char *format, ...);
/* "`what` is `value`, over the limit of `limit`", and the option that raises it, a CREAK_MAX_ constant. */
COLD void fault_set_limit(fault *out, const char *what, int64_t value, int64_t limit, int32_t option);

/* For `return FAIL(fault, VALUES_INVALID, "...")` in a function that returns false on failure. */
#define FAIL(out, reason, ...) (fault_set(out, CREAK_REASON_##reason, __VA_ARGS__), false)
#define FAIL_LIMIT(out, ...) (fault_set_limit(out, __VA_ARGS__), false)
#define FAIL_NO_MEMORY(out) FAIL(out, OUT_OF_MEMORY, "Out of memory")

#endif
