/* Inspection: what the metadata of files says, item by item. It decodes no value and checks no checksum. */
#ifndef CREAK_INSPECT_H
#define CREAK_INSPECT_H

#include <creak/field.h>
#include <creak/scan.h>

CREAK_BEGIN_DECLS

/* Each file gives FILE, its properties, and each row group followed by its chunks, each followed by its pages; then
 * END. A FAULT follows whatever could be had of the damaged part, and the walk goes on with the next part. Where the
 * footer is damaged or missing, all pages are read to recover the row groups; those that belong to none follow FILE. */
#define CREAK_ITEM_FILE 1
#define CREAK_ITEM_PROPERTY 2 /* a key and value in the footer */
#define CREAK_ITEM_ROW_GROUP 3
#define CREAK_ITEM_CHUNK 4
#define CREAK_ITEM_PAGE 5
#define CREAK_ITEM_FAULT 6
#define CREAK_ITEM_END 7

/* What its getters give lasts until the next item, and a field until the file's END has been passed. */
typedef struct creak_inspection creak_inspection;

/* Walks the scan's files under its limits, keeping to the columns and row groups that it selects. Only with `pages`
 * does it read more of a sound file than its footer. Never NULL: a failure is kept for creak_inspect_close. */
CREAK_API CREAK_MUST_USE creak_inspection *creak_inspect_open(const creak_scan *scan, bool pages);
/* Moves to the next item and gives its kind; 0 after the last, or when the inspection itself has failed. */
CREAK_API int32_t creak_inspect_next(creak_inspection *inspection);
/* Frees the inspection, and returns its own failure: the scan's error, `no-files`, or a lack of memory. */
CREAK_API CREAK_MUST_USE creak_error *creak_inspect_close(creak_inspection *inspection);

/* A fact of the item, by its name in the JSON, such as "rows", "codec" or "min"; docs/tool.md lists them. The text is
 * as people write it, with controls escaped, and NULL if the fact is absent. The number is CREAK_UNKNOWN unless the
 * fact is a count, size, offset or flag that is there. */
CREAK_API const char *creak_inspect_text(const creak_inspection *inspection, const char *name);
CREAK_API int64_t creak_inspect_number(const creak_inspection *inspection, const char *name);
/* The schema's root for a FILE, and the column for a CHUNK or PAGE. NULL where there is none. */
CREAK_API const creak_field *creak_inspect_field(const creak_inspection *inspection);
/* That of a FAULT; otherwise NULL. */
CREAK_API const creak_error *creak_inspect_error(const creak_inspection *inspection);
/* The item's piece of JSON. The pieces from FILE to END make one line, with its newline, that holds one object. */
CREAK_API const char *creak_inspect_json(const creak_inspection *inspection);

CREAK_END_DECLS

#endif
