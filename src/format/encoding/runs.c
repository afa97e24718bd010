#include "format/encoding/runs.h"

run_stop runs_find_stop(run_reader reader, size_t limit) {
    size_t index = 0;
    for (packed run; runs_take(&reader, SIZE_MAX, &run); index += run.count)
        for (size_t i = 0; i < (run.bytes ? run.count : 1); i++) {
            uint32_t value = run.bytes ? (uint32_t)packed_narrow(run, i) : reader.value;
            if (value >= limit)
                return (run_stop){.index = index + i, .too_high = true, .value = value};
        }
    return (run_stop){.index = index, .rest = reader.in, .width = reader.run.width};
}

void runs_explain_end(run_stop stop, int32_t reason, const char *what, size_t before, size_t wanted, fault *problem) {
    uint64_t header;
    bool has_header = cursor_varint(&stop.rest, &header);
    if (has_header && (header < 2 || header > UINT32_MAX))
        fault_set(problem, reason, "%s have a run of length %" PRIu64 " after %zu of %zu; allowed are 1 to %d", what,
                  header / 2, before + stop.index, wanted, INT32_MAX);
    else if (has_header && (header & 1) && header / 2 * stop.width > cursor_left(&stop.rest))
        fault_set(problem, reason,
                  "%s have a bit-packed run of %" PRIu64 " byte%s after %zu of %zu, where %zu are left", what,
                  header / 2 * stop.width, header / 2 * stop.width == 1 ? "" : "s", before + stop.index, wanted,
                  cursor_left(&stop.rest));
    else
        fault_set(problem, reason, "%s end after %zu of %zu", what, before + stop.index, wanted);
}
