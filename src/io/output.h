/* What the library does with an output beyond <creak/output.h>. */
#ifndef CREAK_IO_OUTPUT_H
#define CREAK_IO_OUTPUT_H

#include <creak/output.h>

/* For an output that updates the file at its path: waits until no other has locked that file, and keeps them waiting
 * until it is committed or freed. Where there is no file, it makes an empty one. A stream is not locked. */
creak_error *output_lock(creak_output *output, bool *is_file);

#endif
