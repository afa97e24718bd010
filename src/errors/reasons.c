/* Look-ups in the reason table. */
#include "errors/reasons.h"

#include "base/cursor.h"

typedef struct reason_row {
    int32_t number, code;
    const char *name, *advice;
    bool is_false_claim;
} reason_row;

enum { FALSE_CLAIM = true };

static const reason_row rows[] = {
#define REASON(number, constant, name, code, meaning, ...) {number, code, name, __VA_ARGS__},
#include "errors/reasons.def"
#undef REASON
};

static reason_row row_of(int32_t reason) {
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].number == reason)
            return rows[i];
    return (reason_row){0};
}

int32_t reason_code(int32_t reason) {
    return reason ? row_of(reason).code : 0; /* asked of every success, so it must not search */
}

bool reason_is_false_claim(int32_t reason) {
    return row_of(reason).is_false_claim;
}

const char *creak_reason_name(int32_t reason) {
    return row_of(reason).name;
}

const char *creak_reason_advice(int32_t reason) {
    return row_of(reason).advice;
}

const char *creak_code_name(int32_t code) {
    static const char *const names[] = {
        [CREAK_CALLER_MISUSE] = "caller-misuse",
        [CREAK_IO] = "io",
        [CREAK_STALE_METADATA] = "stale-metadata",
        [CREAK_READ_INVALID] = "read-invalid",
        [CREAK_SCHEMA_INCOMPATIBLE] = "schema-incompatible",
        [CREAK_UNSUPPORTED] = "unsupported",
    };
    return code >= 0 && (size_t)code < COUNT_OF(names) ? names[code] : NULL;
}
