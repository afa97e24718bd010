/* Builds a repair's report: which findings cost rows, which were put right, and which rows are lost. Each function is
 * false without memory. */
#ifndef CREAK_REPAIR_OUTCOME_H
#define CREAK_REPAIR_OUTCOME_H

#include "repair/examine.h"

/* Moves each of `findings` to `list`, which is one of the report's, and clears `findings`. */
bool outcome_take(creak_report *report, error_list *list, error_list *findings);
bool outcome_add(creak_report *report, const examination *exam);

#endif
