/* Standard input and other pipes as sources. */
#ifndef CREAK_CLI_INPUT_H
#define CREAK_CLI_INPUT_H

#include <creak/scan.h>

#define INPUT_PATH "/dev/stdin"

bool is_pipe(const char *path);
/* Parquet is read from its end, so the pipe is first copied to a temporary file without a name. */
creak_error *add_pipe(creak_scan *scan, const char *path);

#endif
