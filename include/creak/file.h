/* Open files, their parsed footers, and ways to share a footer between readers. */
#ifndef CREAK_FILE_H
#define CREAK_FILE_H

#include <creak/field.h>
#include <creak/scan.h>

CREAK_BEGIN_DECLS

/* A parsed footer: immutable, reference-counted, and safe to share between threads. */
typedef struct creak_metadata creak_metadata;

/* Another reference, to be freed separately. Never fails. */
CREAK_API CREAK_MUST_USE creak_metadata *creak_metadata_copy(const creak_metadata *metadata);
CREAK_API void creak_metadata_free(creak_metadata *metadata);
CREAK_API const creak_field *creak_metadata_schema(const creak_metadata *metadata);
/* The number of rows, summed over the row groups, which is what a read delivers; the footer's own total may differ. */
CREAK_API int64_t creak_metadata_rows(const creak_metadata *metadata);
CREAK_API int64_t creak_metadata_row_groups(const creak_metadata *metadata);

/* An open source and its footer. Every call but creak_file_free is safe from any thread. */
typedef struct creak_file creak_file;

/* Opens one of a scan's files, under its limits and metadata source. It reads no page. Fails with the scan's error,
 * `index-out-of-range`, or anything that is wrong with the source or the footer. */
CREAK_API CREAK_MUST_USE creak_error *creak_file_open(const creak_scan *scan, int64_t index, creak_file **out);
/* Gives all the bytes of one of a scan's files, which need not be Parquet: it may be a table's log, say. The caller
 * frees `out->data` with free(). Fails as creak_file_open does for a source, or above CREAK_MAX_MEMORY_BYTES. */
CREAK_API CREAK_MUST_USE creak_error *creak_scan_load(const creak_scan *scan, int64_t index, creak_bytes *out);
/* From now on, building a reader from the file is `file-closed`. Readers already built run to their end, and the
 * source is closed when the last of them is. The handle stays valid until it is freed. */
CREAK_API void creak_file_close(creak_file *file);
/* Frees the handle. Scans and readers that use the file keep it open. */
CREAK_API void creak_file_free(creak_file *file);
CREAK_API const char *creak_file_name(const creak_file *file);
/* NULL inside a metadata source, which has yet to supply it. */
CREAK_API const creak_metadata *creak_file_metadata(const creak_file *file);
/* Reads and parses the footer from the file. A metadata source calls it on a cache miss. Fails as creak_file_open does,
 * or with `file-closed`. */
CREAK_API CREAK_MUST_USE creak_error *creak_file_read_metadata(creak_file *file, creak_metadata **out);
/* Adds a file that is already open, so that many readers share its descriptor and footer. */
CREAK_API void creak_scan_add_file(creak_scan *scan, creak_file *file);
/* Under salvage and in a repair, files that have lost their footer take their schema and key-value metadata from
 * `file`, and not from the intact files in their folder. The scan keeps what it needs, so `file` may be closed and
 * freed. */
CREAK_API void creak_scan_set_schema_from(creak_scan *scan, creak_file *file);
/* In its place, they take these columns, typed as Spark and DuckDB print them: "id BIGINT, tags ARRAY<STRING>". How the
 * values are stored is found from the pages. Fails the scan with `schema-syntax`. */
CREAK_API void creak_scan_set_schema(creak_scan *scan, const char *columns);

/* Supplies the footer of `file`, which is borrowed for the call: sets `*out` to a reference that the library frees, or
 * returns an error. It is called by whichever thread opens a file. A footer that is not this file's is
 * CREAK_STALE_METADATA. */
typedef creak_error *creak_metadata_source(void *self, creak_file *file, creak_metadata **out);
/* `self` must outlive the scan and its readers. */
CREAK_API void creak_scan_set_metadata_source(creak_scan *scan, creak_metadata_source *source, void *self);

/* A cache of footers, keyed by file name. Above `max_bytes` it evicts the least recently used. Safe to share between
 * threads. Use it as creak_scan_set_metadata_source(scan, creak_cache_supply, cache). */
typedef struct creak_cache creak_cache;

/* Fails with `bad-argument` or `out-of-memory`. */
CREAK_API CREAK_MUST_USE creak_error *creak_cache_new(int64_t max_bytes, creak_cache **out);
CREAK_API void creak_cache_free(creak_cache *cache);
CREAK_API CREAK_MUST_USE creak_error *creak_cache_supply(void *self, creak_file *file, creak_metadata **out);
/* In place of creak_cache_supply: it replaces a stale footer by itself, so that a read does not fail for one. */
CREAK_API CREAK_MUST_USE creak_error *creak_cache_supply_fresh(void *self, creak_file *file, creak_metadata **out);
/* Removes every footer. Readers that use one are not affected. */
CREAK_API void creak_cache_clear(creak_cache *cache);
/* Removes the footer cached under `name`, and returns whether there was one. Readers that use it are not affected. */
CREAK_API bool creak_cache_evict(creak_cache *cache, const char *name);

CREAK_END_DECLS

#endif
