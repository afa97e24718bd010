#include "reader/decode/caveats.h"

enum { SECONDS_PER_DAY = 86400 };

static int64_t least_value(const array *values) {
    int64_t least = 0;
    for (int64_t i = 0; i < values->length; i++) {
        const uint8_t *value = values->values.data + i * values->width;
        least = MIN(least, values->width == 4 ? (int32_t)load_u32(value) : (int64_t)load_u64(value));
    }
    return least;
}

unsigned calendar_caveat(const column_plan *plan, const array *chain) {
    int32_t first_safe_day = calendar_first_safe_day(plan->chunk.file->metadata->calendar, plan->chunk.leaf);
    if (first_safe_day == INT32_MIN)
        return 0;
    while (chain->child_count > 0)
        chain = chain->children;
    __extension__ __int128 first_safe_value = first_safe_day;
    if (plan->output->type == CREAK_TYPE_TIMESTAMP)
        first_safe_value *= SECONDS_PER_DAY;
    for (int32_t digit = 0; digit < plan->output->scale; digit++)
        first_safe_value *= 10;
    return least_value(chain) < first_safe_value ? CAVEAT_JULIAN : 0;
}

creak_error *caveat_take_warning(const chunk *checked, unsigned *caveats) {
    unsigned caveat = *caveats & -*caveats;
    *caveats ^= caveat;
    const creak_field *field = checked->leaf->field;
    place where = chunk_place(checked);
    if (caveat == CAVEAT_NANOS_DROPPED)
        return ERROR_AT(
            where, NANOSECONDS_DROPPED,
            "INT96 timestamps were truncated to microseconds; --int96-nanos (CREAK_INT96_NANOS) keeps the nanoseconds");
    if (caveat == CAVEAT_DECIMAL_TOO_WIDE)
        return ERROR_AT(where, PRECISION_EXCEEDED,
                        "A decimal has more digits than the column's precision of %" PRId32 ", and is given as stored",
                        field->precision);
    return ERROR_AT(where, JULIAN_CALENDAR,
                    "Spark marks the file as written in the Julian calendar, and the column has old %s. They are given "
                    "as stored, so they may be off by several days",
                    field->type == CREAK_TYPE_DATE ? "dates" : "timestamps");
}
