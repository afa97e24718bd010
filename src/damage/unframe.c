#include "damage/unframe.h"

#include "io/fetch.h"

#include <stdlib.h>

enum { LONGEST_FRAME_LINE = 256 };

/* The length of a frame's line with its CR LF, or 0 if `bytes` do not start with one. */
static size_t parse_frame_line(creak_bytes bytes, int64_t *frame_size) {
    static const char digits[] = "0123456789abcdef";
    enum { MOST_DIGITS = 15 };
    bytes.size = MIN(bytes.size, LONGEST_FRAME_LINE);
    size_t count = 0;
    *frame_size = 0;
    for (const char *digit; count < MIN(bytes.size, MOST_DIGITS) && bytes.data[count] >= '0' &&
                            (digit = strchr(digits, bytes.data[count] | 0x20));
         count++)
        *frame_size = *frame_size * 16 + (digit - digits);
    const uint8_t *end = count ? memmem(bytes.data, bytes.size, "\r\n", 2) : NULL;
    return end && (end == bytes.data + count || bytes.data[count] == ';') ? (size_t)(end - bytes.data) + 2 : 0;
}

size_t framed_parquet_start(creak_bytes head) {
    int64_t size;
    size_t line = parse_frame_line(head, &size);
    return line && size >= 4 && head.size >= line + 3 && memcmp(head.data + line, "PAR", 3) == 0 ? line : 0;
}

/* Frames of one size that lie at equal distances, as all but the last of an upload do. */
typedef struct frame_run {
    int64_t inner_offset, outer_offset; /* of the first one's bytes */
    int64_t size, stride, count;
} frame_run;

typedef struct unframed {
    origin *framed;
    int64_t outer_size, inner_size;
    LIST(frame_run) runs;
} unframed;

typedef struct open_unframed {
    const unframed *frames;
    input framed;
} open_unframed;

static creak_error *open_frames(void *self, void **handle) {
    open_unframed *open = malloc(sizeof *open);
    if (!open)
        return error_no_memory(NULL);
    open->frames = self;
    creak_error *error = input_open(open->frames->framed, &open->framed);
    if (error)
        free(open);
    else
        *handle = open;
    /* The frames were found in a file of this size, and `stat` compares with it. */
    if (!error)
        open->framed.size = open->frames->outer_size;
    return error;
}

static creak_error *stat_frames(void *handle, int64_t *file_size, char identity[CREAK_IDENTITY_SIZE]) {
    const open_unframed *open = handle;
    *file_size = open->frames->inner_size;
    memcpy(identity, open->framed.identity, CREAK_IDENTITY_SIZE);
    return input_check_unchanged(&open->framed);
}

static creak_error *read_frames(void *handle, int64_t offset, void *bytes, size_t length, size_t *received) {
    const open_unframed *open = handle;
    const frame_run *run = open->frames->runs.items;
    for (size_t count = open->frames->runs.count; count > 1; count -= count / 2)
        run += run[count / 2].inner_offset <= offset ? count / 2 : 0;
    int64_t frame = (offset - run->inner_offset) / run->size, within = (offset - run->inner_offset) % run->size;
    *received = MIN(length, (size_t)(run->size - within));
    return fetch_part(&open->framed, PART_UNIDENTIFIED, place_of_file(open->framed.name),
                      run->outer_offset + frame * run->stride + within, bytes, *received);
}

static void close_frames(void *handle) {
    input_close(&((open_unframed *)handle)->framed);
    free(handle);
}

static void release_frames(void *self) {
    unframed *frames = self;
    origin_release(frames->framed);
    free(frames->runs.items);
    free(frames);
}

static void count_traffic(void *handle, int64_t *requests, int64_t *bytes) {
    input_traffic(&((open_unframed *)handle)->framed, requests, bytes);
}

static bool add_frame(unframed *frames, int64_t offset, int64_t size) {
    frame_run *last = frames->runs.count ? &frames->runs.items[frames->runs.count - 1] : NULL;
    frames->inner_size += size;
    if (last && last->count == 1)
        last->stride = offset - last->outer_offset;
    if (!last || last->size != size || offset != last->outer_offset + last->count * last->stride)
        return LIST_PUSH(&frames->runs, (frame_run){frames->inner_size - size, offset, size, size, 1});
    last->count++;
    return true;
}

/* A frame whose end is not where its line says has lost or gained bytes, and is left out with all after it. One that
 * the file's end cuts short is kept. */
static creak_error *find_frames(const input *in, unframed *frames) {
    uint8_t bytes[LONGEST_FRAME_LINE + 2];
    int64_t start = 0, size = 0;
    for (;;) {
        int64_t end = MIN(start + size, in->size);
        size_t left = (size_t)MIN(in->size - end, (int64_t)sizeof bytes), line_end = MIN(left, start ? 2U : 0U);
        creak_error *error = fetch_part(in, PART_UNIDENTIFIED, place_of_file(in->name), end, bytes, left);
        if (error || memcmp(bytes, "\r\n", line_end) != 0)
            return error;
        if (start < end && !add_frame(frames, start, end - start))
            return error_no_memory(in->name);
        creak_bytes rest = {bytes + line_end, left - line_end};
        size_t line = start || framed_parquet_start(rest) ? parse_frame_line(rest, &size) : 0;
        if (line == 0 || size == 0)
            return NULL;
        start = end + (int64_t)(line_end + line);
    }
}

creak_error *origin_without_frames(const input *in, origin **out) {
    static const creak_source table = {.size = sizeof table,
                                       .open = open_frames,
                                       .stat = stat_frames,
                                       .read_at = read_frames,
                                       .close = close_frames,
                                       .release = release_frames,
                                       .traffic = count_traffic};
    *out = NULL;
    unframed *frames = malloc(sizeof *frames);
    if (!frames)
        return error_no_memory(in->name);
    *frames = (unframed){origin_retain(in->origin), in->size};
    creak_error *error = find_frames(in, frames);
    if (error || frames->runs.count == 0) {
        release_frames(frames);
        return error;
    }
    error = origin_of_source(in->name, &table, frames, out);
    if (!error)
        (*out)->is_local = in->origin->is_local;
    return error;
}
