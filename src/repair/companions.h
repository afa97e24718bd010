/* Files near a repair's source that state its size, offsets or checksums, and so would not fit the output. */
#ifndef CREAK_REPAIR_COMPANIONS_H
#define CREAK_REPAIR_COMPANIONS_H

#include "errors/report.h"
#include "io/input.h"

/* Adds a warning for each kind that a file on disk has, with what to do about it. False without memory. */
bool warn_of_companions(creak_report *report, const origin *source);

#endif
