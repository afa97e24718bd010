/* Inspection: what the metadata of files says, item by item. It decodes no value and checks no checksum. */
#ifndef CREAK_INSPECT_H
#define CREAK_INSPECT_H

#include <creak/field.h>
#include <creak/scan.h>

CREAK_BEGIN_DECLS

/* The items of a file are FILE, each PROPERTY, each ROW_GROUP with its CHUNKs and their PAGEs, and END. For a damaged
 * part, whatever could be read comes first, then a FAULT, and then the next part. If the footer is damaged or missing,
 * all pages are read to recover the row groups; pages that belong to no row group follow FILE. */
#define CREAK_ITEM_FILE 1
#define CREAK_ITEM_PROPERTY 2 /* a key and value in the footer */
#define CREAK_ITEM_ROW_GROUP 3
#define CREAK_ITEM_CHUNK 4
#define CREAK_ITEM_PAGE 5
#define CREAK_ITEM_FAULT 6
#define CREAK_ITEM_END 7

/* Results of its getters are valid until the next item. A field is valid until the item after the file's END. */
typedef struct creak_inspection creak_inspection;

/* Describes the scan's files, limited to the columns and row groups that the scan selects. The scan's limits apply.
 * Without `pages`, only the footer of an intact file is read. Never NULL: a failure is kept for creak_inspect_close. */
CREAK_API CREAK_MUST_USE creak_inspection *creak_inspect_open(const creak_scan *scan, bool pages);
/* Moves to the next item and gives its kind; 0 after the last, or when the inspection itself has failed. */
CREAK_API int32_t creak_inspect_next(creak_inspection *inspection);
/* Frees the inspection, and returns its own failure: the scan's error, `no-files`, or a lack of memory. */
CREAK_API CREAK_MUST_USE creak_error *creak_inspect_close(creak_inspection *inspection);

/* A member of the current item, by its name in the JSON, such as "rows", "codec" or "min"; docs/tool.md lists them. The
 * text is formatted for people, with control characters escaped, and is NULL if the member is absent. The number is
 * CREAK_UNKNOWN unless the member is present and is a count, size, offset or flag. */
CREAK_API const char *creak_inspect_text(const creak_inspection *inspection, const char *name);
CREAK_API int64_t creak_inspect_number(const creak_inspection *inspection, const char *name);
/* The schema's root for a FILE, and the column for a CHUNK or PAGE. NULL where there is none. */
CREAK_API const creak_field *creak_inspect_field(const creak_inspection *inspection);
/* The error of a FAULT; otherwise NULL. */
CREAK_API const creak_error *creak_inspect_error(const creak_inspection *inspection);
/* The item's piece of JSON. Joined, the pieces from FILE to END are one JSON object and a newline. */
CREAK_API const char *creak_inspect_json(const creak_inspection *inspection);

CREAK_END_DECLS

#endif
