/* The checks on a file as a whole: its first magic number, its footer's totals, and who owns each byte. */
#ifndef CREAK_VERIFY_FOOTER_CHECKS_H
#define CREAK_VERIFY_FOOTER_CHECKS_H

#include "verify/collector.h"

/* Both come after the last chunk has ended. */
void footer_check(finding_collector *collector);
void byte_map_check(finding_collector *collector);

#endif
