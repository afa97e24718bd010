/* The tap through which an audit sees each chunk, and checks what no CRC covers against its values. */
#ifndef CREAK_VERIFY_CHUNKS_H
#define CREAK_VERIFY_CHUNKS_H

#include "reader/decode/tap.h"
#include "verify/collector.h"

chunk_tap chunks_tap(finding_collector *collector);

#endif
