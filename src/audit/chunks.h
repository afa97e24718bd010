/* The tap through which an audit sees each chunk, and checks what no CRC covers against its values. */
#ifndef CREAK_AUDIT_CHUNKS_H
#define CREAK_AUDIT_CHUNKS_H

#include "audit/collector.h"
#include "column/tap.h"

chunk_tap chunks_tap(finding_collector *collector);

#endif
