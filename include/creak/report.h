/* Reports: what a read or an audit found, and what it did and did not check. */
#ifndef CREAK_REPORT_H
#define CREAK_REPORT_H

#include <creak/error.h>

CREAK_BEGIN_DECLS

/* Counters. The JSON name of each is its own in lower case, without the prefix. Later releases add more. */
#define CREAK_COUNT_PAGES_VERIFIED 0         /* matched their CRC */
#define CREAK_COUNT_PAGES_WITHOUT_CRC 1      /* were read, and had none */
#define CREAK_COUNT_PAGES_UNCHECKED 2        /* had a CRC that was not checked */
#define CREAK_COUNT_PAGES_SKIPPED 3          /* were skipped, in a chunk that was read */
#define CREAK_COUNT_CHUNKS_NOT_READ 4        /* in the files that were opened, whatever the cause */
#define CREAK_COUNT_CHUNKS_PARTLY_READ 5     /* were started, but had an error or an unread page */
#define CREAK_COUNT_FILES_NOT_READ 6         /* were never reached, or could not be opened */
#define CREAK_COUNT_ROW_GROUPS_PRUNED 7      /* were ruled out by statistics, an index or a Bloom filter */
#define CREAK_COUNT_ROWS_PRUNED 8            /* the rows of those, and of pages that were left out likewise */
#define CREAK_COUNT_ROWS_LOST 9              /* were dropped by salvage */
#define CREAK_COUNT_FINDINGS_DROPPED 10      /* errors and warnings past CREAK_MAX_FINDINGS */
#define CREAK_COUNT_REQUESTS 11              /* as the sources count them; may vary with the number of threads */
#define CREAK_COUNT_BYTES_FETCHED 12         /* likewise */
#define CREAK_COUNT_STATISTICS_CHECKED 13    /* audits only: chunks whose statistics were compared with their values */
#define CREAK_COUNT_PAGE_INDEXES_CHECKED 14  /* audits only: column and offset indexes */
#define CREAK_COUNT_BLOOM_FILTERS_CHECKED 15 /* audits only */
#define CREAK_COUNT_SORT_ORDERS_CHECKED 16   /* audits only: row groups that declare one */
#define CREAK_COUNT_FILES_MATCHING_BASELINE 17 /* audits only: are unchanged */
#define CREAK_COUNT_FILES_NEW_TO_BASELINE 18   /* audits only: were not in the baseline that is read or saved */
#define CREAK_COUNT_FILES_PRUNED 19            /* of those not read, were ruled out by a filter on their names */
#define CREAK_COUNT_PAGES_AUTHENTICATED 20     /* passed AES-GCM authentication; not in the first three counts */
#define CREAK_COUNT_FOOTERS_AUTHENTICATED 21   /* were encrypted or signed, and passed authentication */
#define CREAK_COUNT_FILE_BYTES 22              /* audits only: the size of the files */
#define CREAK_COUNT_FILES_MOVED 23             /* audits only: are in the baseline under another name */
#define CREAK_COUNT_GEO_BOUNDS_UNCHECKED 24    /* audits only: chunks that have geospatial statistics */
#define CREAK_COUNT_FILES_LEFT_ALONE 25        /* repairs of a folder only: were sound */

/* A snapshot. Functions that give one return NULL only if out of memory. */
typedef struct creak_report creak_report;

/* The report of a read that never began because of `error`, which is borrowed and may be NULL. */
CREAK_API CREAK_MUST_USE creak_report *creak_report_of_error(const creak_error *error);
CREAK_API void creak_report_free(creak_report *report);

/* NULL when the read had several files. */
CREAK_API const char *creak_report_file(const creak_report *report);
/* The rows that were delivered; in an audit, those that are intact. */
CREAK_API int64_t creak_report_rows(const creak_report *report);
/* CREAK_UNKNOWN for a counter that this library does not have. */
CREAK_API int64_t creak_report_count(const creak_report *report, int32_t counter);
/* An audit's verdict on a file, from best to worst. docs/verify.md has the rules. */
#define CREAK_VERDICT_OK 0           /* no error */
#define CREAK_VERDICT_MISLEADING 1   /* the rows are right, but statistics or indexes are wrong */
#define CREAK_VERDICT_NOT_VERIFIED 2 /* part could not be read, but there is no sign of damage */
#define CREAK_VERDICT_SUSPECT 3      /* values and metadata disagree, and either may be wrong */
#define CREAK_VERDICT_DAMAGED 4      /* rows are lost or changed */
/* It counts the errors past CREAK_MAX_FINDINGS too. CREAK_UNKNOWN for a report that is not an audit's. */
CREAK_API int32_t creak_report_verdict(const creak_report *report);
/* The verdict that the report's file would have if this were its only error. */
CREAK_API int32_t creak_report_error_verdict(const creak_report *report, int64_t index);
/* Such as "not-verified". NULL for a number that has none. */
CREAK_API const char *creak_verdict_name(int32_t verdict);
/* HTML that draws the file and its findings, for the page of a summary. An audit draws its only file, or the first
 * 100 of each verdict but `ok`. NULL for any other. */
CREAK_API const char *creak_report_picture(const creak_report *report);
/* In file order, and NULL past the last. */
CREAK_API const creak_error *creak_report_error(const creak_report *report, int64_t index);
CREAK_API const creak_error *creak_report_warning(const creak_report *report, int64_t index);
/* The whole report as one line of JSON. The caller frees it with free(). NULL if out of memory. */
CREAK_API CREAK_MUST_USE char *creak_report_json(const creak_report *report);

CREAK_END_DECLS

#endif
