#include "errors/fault.h"

#include "base/options.h"

#include <stdarg.h>
#include <stdio.h>

void fault_set(fault *out, int32_t reason, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    out->reason = reason;
    out->option = out->effect = NULL;
    vsnprintf(out->detail, sizeof out->detail, format, arguments);
    va_end(arguments);
}

void fault_set_limit(fault *out, const char *what, int64_t value, int64_t limit, int32_t option) {
    const option_rule *rule = option_rule_of(option);
    fault_set(out, CREAK_REASON_LIMIT_EXCEEDED, "%s is %" PRId64 ", over the limit of %" PRId64, what, value, limit);
    out->option = rule->limit_name;
    out->effect = limit < rule->most ? "raises it" : "is at its highest";
}
