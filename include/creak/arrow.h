/* Reading through the Arrow C stream interface, without a copy. */
#ifndef CREAK_ARROW_H
#define CREAK_ARROW_H

#include <creak/report.h>
#include <creak/scan.h>

CREAK_BEGIN_DECLS

/* The layouts and guards below are fixed by Arrow's C data and C stream interfaces. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t n_children;
    struct ArrowSchema **children;
    struct ArrowSchema *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t n_buffers;
    int64_t n_children;
    const void **buffers;
    struct ArrowArray **children;
    struct ArrowArray *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};

#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};

#endif

/* A stream over one file or folder, with default options. On failure `out` is left released. */
CREAK_API CREAK_MUST_USE creak_error *creak_arrow_open(const char *path, struct ArrowArrayStream *out);

/* Arrow's interface carries only an errno and a text, and a consumer takes the stream away. This handle keeps the
 * typed error and the coverage within reach: from any thread, and also after the stream was released. */
typedef struct creak_stream creak_stream;

/* Opens the scan's first file, and fills `out`, whose arrays may outlive it and be released on any thread. `handle`
 * may be NULL. On failure `out` is left released and `*handle` is NULL. */
CREAK_API CREAK_MUST_USE creak_error *creak_stream_open(const creak_scan *scan, struct ArrowArrayStream *out,
                                                        creak_stream **handle);
/* What creak_rows_close would give, for the caller to free: the error that stopped the stream, or under salvage the
 * first loss. NULL if there is none so far. Only `get_next` tells whether the stream has stopped. */
CREAK_API CREAK_MUST_USE creak_error *creak_stream_copy_error(creak_stream *stream);
/* The read so far. Waits for a `get_next` that is under way. */
CREAK_API CREAK_MUST_USE creak_report *creak_stream_report(creak_stream *stream);
CREAK_API void creak_stream_free(creak_stream *stream);

/* These are for a consumer that restores the Arrow types which writers store, and which may differ from file to file.
 * What they give is borrowed until the Arrow stream is released. After that they know nothing. */

/* The index in the scan of the latest batch's file, or CREAK_UNKNOWN. */
CREAK_API int64_t creak_stream_file(creak_stream *stream);
/* Under CREAK_KEY_VALUE_METADATA, the value of a key in the footer of the scan's file `index`: empty if it has none,
 * and with NULL for its data if the stream has not read that footer. A union has read all at the start. */
CREAK_API creak_bytes creak_stream_key_value(creak_stream *stream, int64_t index, const char *key);
/* The name of a column that only the names of folders give; NULL past the last. */
CREAK_API const char *creak_stream_partition_key(creak_stream *stream, int64_t index);
/* Gives 64-bit offsets to the strings and binaries in the columns of that name, under CREAK_STRINGS_OFFSETS. It has no
 * effect once the stream was asked for its schema or a batch. */
CREAK_API void creak_stream_use_large_strings(creak_stream *stream, const char *column);

CREAK_END_DECLS

#endif
