/* A picture of a file and its findings, as HTML in the style of verify/summary/style.h: its row groups by columns, its
 * bytes from first to last, and its lost rows. It is drawn from what the audit saw, so it costs no read. */
#ifndef CREAK_VERIFY_PICTURE_H
#define CREAK_VERIFY_PICTURE_H

#include "verify/collector.h"

/* A zeroed one is that of a file of which nothing is known. */
typedef struct file_sketch {
    creak_metadata *metadata; /* NULL if the file did not open */
    extent_list extents;
    page_extents pages;
} file_sketch;

/* Takes the extents and pages from a collector whose audit has ended. */
void sketch_take(file_sketch *sketch, finding_collector *collector);
void sketch_clear(file_sketch *sketch);

/* Under 100 kB. NULL without memory. */
char *picture_of(const file_sketch *sketch, const creak_report *report);

#endif
