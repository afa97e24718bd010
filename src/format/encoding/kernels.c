#include "format/encoding/avx2.h"

#ifdef __x86_64__
static const kernels avx2_kernels = {
    .count_at_least = avx2_count_at_least,
    .find_zero = avx2_find_zero,
    .find_impossible = avx2_find_impossible,
    .append_validity = avx2_append_validity,
    .append_offsets = avx2_append_offsets,
    .spread = avx2_spread,
    .spread_ends = avx2_spread_ends,
    .gather = avx2_gather,
    .copy_strings = avx2_copy_strings,
    .gather_strings = avx2_gather_strings,
    .make_views = avx2_make_views,
    .unpack_levels = avx2_unpack_levels,
    .unpack_indices = avx2_unpack_indices,
    .gather_small = avx2_gather_small,
    .sum_deltas32 = avx2_sum_deltas32,
    .sum_deltas64 = avx2_sum_deltas64,
    .join_streams = avx2_join_streams,
    .summarize_lengths = avx2_summarize_lengths,
    .join_prefixes = avx2_join_prefixes,
    .classify_text = avx2_classify_text,
    .checksum = avx2_checksum,
    .expand_snappy = avx2_expand_snappy,
};
#endif

const kernels *kernels_best(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2"))
        return &avx2_kernels;
#endif
    return &portable_kernels;
}
