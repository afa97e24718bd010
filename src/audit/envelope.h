/* The checks on a file as a whole: its first magic number, its footer's totals, and who owns each byte. */
#ifndef CREAK_AUDIT_ENVELOPE_H
#define CREAK_AUDIT_ENVELOPE_H

#include "audit/collector.h"

/* Both come after the last chunk has ended. */
void envelope_check(finding_collector *collector);
void byte_map_check(finding_collector *collector);

#endif
