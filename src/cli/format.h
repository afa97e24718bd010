/* The formats in which `cat` prints rows. */
#ifndef CREAK_CLI_FORMAT_H
#define CREAK_CLI_FORMAT_H

#include "session.h"

#include <creak/rows.h>

/* Takes the rows of an open reader, and prints them to `run->out`, calling output_drain as it goes. It stops when
 * either fails; the caller reports both kinds of failure, and flushes. No part of a row is printed unless all of it is.
 * It returns only a failure of its own, such as a schema that the format cannot hold. */
typedef creak_error *row_format(session *run, creak_rows *rows);

row_format print_avro;

#endif
