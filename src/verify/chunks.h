/* The tap through which an audit watches the trial of each chunk, and checks what costs no row. */
#ifndef CREAK_VERIFY_CHUNKS_H
#define CREAK_VERIFY_CHUNKS_H

#include "verify/collector.h"

chunk_tap chunks_tap(finding_collector *collector);

#endif
