#ifndef CREAK_CLI_REPAIR_NOTE_H
#define CREAK_CLI_REPAIR_NOTE_H

#include "arguments.h"

#include <creak/report.h>

/* One line with the command that repairs the error's file, if a repair can help with that error. It repeats those of
 * the `given` flags that decide which rows are saved. */
void print_repair_note(output *out, const arguments *given, const creak_error *error);
/* The same for the first such error of each file. */
void print_repair_notes(output *out, const arguments *given, const creak_report *report);

#endif
