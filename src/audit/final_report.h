/* From the findings of an audit and of its read to a report that has each fault once, in file order. */
#ifndef CREAK_AUDIT_FINAL_REPORT_H
#define CREAK_AUDIT_FINAL_REPORT_H

#include "audit/collector.h"

/* `report` is the read's, and gets its findings replaced and the audit's counters set. False without memory. */
bool final_report_write(finding_collector *collector, creak_report *report);

#endif
