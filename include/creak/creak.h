/* creak: a streaming Apache Parquet reader whose every failure has a code and a location.
 *
 * Rules that apply to every function unless it says otherwise:
 * - A returned `creak_error *` is the caller's to free, and NULL means success. A `const` pointer is borrowed from the
 *   object that gave it, and lives as long as that object.
 * - A handle is used by one thread at a time. Errors, reports, fields and metadata are immutable and may be shared.
 * - Text is NUL-terminated, and is copied where it is kept.
 * - A NULL handle is always safe: `_free` ignores it, a getter gives its "absent" value, and a call that can fail
 *   gives `bad-argument`. Nothing aborts, prints or raises a signal.
 */
#ifndef CREAK_CREAK_H
#define CREAK_CREAK_H

#include <creak/arrow.h>
#include <creak/audit.h>
#include <creak/baseline.h>
#include <creak/batches.h>
#include <creak/dataset.h>
#include <creak/error.h>
#include <creak/field.h>
#include <creak/file.h>
#include <creak/filter.h>
#include <creak/inspect.h>
#include <creak/keys.h>
#include <creak/listing.h>
#include <creak/memory.h>
#include <creak/output.h>
#include <creak/repair.h>
#include <creak/report.h>
#include <creak/rows.h>
#include <creak/scan.h>
#include <creak/source.h>
#include <creak/summary.h>
#include <creak/variant.h>

#endif
