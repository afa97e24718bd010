/* From the findings of an audit and of its read to a report that has each fault once, in file order. */
#ifndef CREAK_VERIFY_FINAL_REPORT_H
#define CREAK_VERIFY_FINAL_REPORT_H

#include "verify/collector.h"

/* `report` is the read's, and gets its findings replaced and the audit's counters set. False without memory. */
bool final_report_write(finding_collector *collector, creak_report *report);

#endif
