/* The inner loops, as a table of functions: a portable one, and vector ones that are tested against it.
 *
 * Every input and output is followed by BUFFER_SLACK bytes that a kernel may read, and after an output also write.
 * A kernel checks nothing unless it says so: its caller has. */
#ifndef CREAK_FORMAT_ENCODING_KERNELS_H
#define CREAK_FORMAT_ENCODING_KERNELS_H

#include "format/encoding/block.h"
#include "format/encoding/deltas.h"
#include "format/encoding/runs.h"

/* Level entries, a byte each. `repetition` is NULL in a column that has none. */
typedef struct level_span {
    const uint8_t *definition, *repetition;
    size_t count;
} level_span;

/* An entry is a slot when its definition level is at least `definition` and its repetition level at most
 * `repetition`. */
typedef struct slot_rule {
    uint8_t definition, repetition;
} slot_rule;

enum { VIEW_SIZE = 16, VIEW_INLINE_SIZE = 12 };

/* Indices this narrow are unpacked to bytes, this many at a time. */
enum { SMALL_INDEX_WIDTH = 8, SMALL_INDEX_STEP = 4096 };

typedef enum text_kind { TEXT_INVALID, TEXT_ASCII, TEXT_UTF8 } text_kind;

/* Entries of `width` bytes, packed. */
typedef struct fixed_dictionary {
    const uint8_t *entries;
    size_t count, width;
} fixed_dictionary;

/* String i is the first prefixes[i] bytes of the one before it, then the next suffixes[i] of `bytes`. */
typedef struct prefixed_strings {
    const uint32_t *prefixes, *suffixes;
    size_t count, longest;
    const uint8_t *bytes; /* the suffixes of `previous` and of all before it lie just ahead of these */
    const uint8_t *previous;
} prefixed_strings;

/* What is known of a page's strings from their lengths so far. */
typedef struct length_summary {
    uint64_t suffix_bytes;
    uint32_t last, shortest, longest;
} length_summary;

typedef struct kernels {
    size_t (*count_at_least)(const uint8_t *levels, size_t count, uint8_t level);
    /* The index of the zero that has `skip` zeros before it, or `count`. Sets `*zeros` to those before the result. */
    size_t (*find_zero)(const uint8_t *levels, size_t count, size_t skip, size_t *zeros);
    /* An entry of repetition level r continues a list, so both it and the entry before it, `previous` for the first,
     * need a definition level of at least needed[r]. Gives the first entry that does not, or the count. `needed` has
     * 256 bytes, of which the first is 0, and no repetition level is over `max_repetition`. */
    size_t (*find_impossible)(level_span levels, uint8_t previous, const uint8_t *needed, uint8_t max_repetition);

    /* Appends a bit for each slot to the `start` bits of `bitmap`, set if the definition level is at least `defined`,
     * and clears the rest of the last byte. Returns the slots, and sets `*set` to the bits that it set. */
    size_t (*append_validity)(level_span levels, slot_rule slot, uint8_t defined, uint8_t *bitmap, size_t start,
                              size_t *set);
    /* Writes, for each slot, the number of items before it, counting on from `*items`, which it updates. Returns the
     * slots. */
    size_t (*append_offsets)(level_span levels, slot_rule slot, slot_rule item, int32_t *offsets, int32_t *items);

    /* The last `values` of the `slots` places at `data` hold values. Moves them to the places whose bits are set in
     * `validity` from bit `start` on, and zeroes the others. */
    void (*spread)(uint8_t *data, size_t width, size_t slots, size_t values, const uint8_t *validity, size_t start);
    /* Likewise for the ends of strings, where a null repeats the end before it; ends[-1] is the end before all. */
    void (*spread_ends)(int32_t *ends, size_t slots, size_t values, const uint8_t *validity, size_t start);

    /* Copies the dictionary entries of `width` bytes that `indices` name. */
    void (*gather)(const uint8_t *dictionary, size_t width, const uint32_t *indices, size_t count, uint8_t *out);
    /* These two write strings from data[start] on, and the end of each to `ends`. The second returns the last end. */
    void (*copy_strings)(const value_block *strings, uint8_t *data, int32_t start, int32_t *ends);
    int32_t (*gather_strings)(const value_block *dictionary, const uint32_t *indices, size_t count, uint8_t *data,
                              int32_t start, int32_t *ends);
    /* Arrow's views of `strings`, whose `data` is `offset` bytes into the array's buffer number `buffer_index`. */
    void (*make_views)(const value_block *strings, int32_t buffer_index, int32_t offset, uint8_t *views);

    /* These two take `count` values from `runs`. They are false if one is missing or not under the limit, and then
     * both `runs` and the output are undefined. Levels are at most 8 bits wide. */
    bool (*unpack_levels)(run_reader *runs, size_t limit, uint8_t *out, size_t count);
    bool (*unpack_indices)(run_reader *runs, size_t limit, uint32_t *out, size_t count);
    /* gather, for indices of a byte. */
    void (*gather_small)(fixed_dictionary dictionary, const uint8_t *indices, size_t count, uint8_t *out);
    /* Take `count` values from `deltas`, and write their low 4 or 8 bytes. */
    void (*sum_deltas32)(delta_reader *deltas, uint8_t *out, size_t count);
    void (*sum_deltas64)(delta_reader *deltas, uint8_t *out, size_t count);
    /* Byte k of value i is streams[k * stride + i]. */
    void (*join_streams)(const uint8_t *streams, size_t stride, size_t width, uint8_t *out, size_t count);

    /* Adds strings to `summary`. False, with `summary` undefined, if a length is negative as an int32_t, a sum of two
     * is, or a prefix is longer than the string before it. */
    bool (*summarize_lengths)(const uint32_t *prefixes, const uint32_t *suffixes, size_t count,
                              length_summary *summary);
    /* Writes the strings end to end, and where each ends. Returns the bytes of suffixes that it used. */
    size_t (*join_prefixes)(const prefixed_strings *strings, uint8_t *out, uint32_t *ends);
    text_kind (*classify_text)(creak_bytes bytes);
    /* gzip's CRC-32. It needs no slack. */
    uint32_t (*checksum)(creak_bytes bytes);
    /* A raw Snappy block that starts with a valid length, which is `size`. False if it is corrupt. It needs no slack.
     */
    bool (*expand_snappy)(creak_bytes compressed, uint8_t *out, size_t size);
} kernels;

extern const kernels portable_kernels;

/* The fastest table that this processor can run. */
const kernels *kernels_best(void);

#endif
