#ifndef CREAK_CLI_REPAIR_NOTE_H
#define CREAK_CLI_REPAIR_NOTE_H

#include "arguments.h"

#include <creak/report.h>

/* One line with the command that repairs the error's file, if a repair can help with that error; and whether it can. It
 * repeats those of the `given` flags that decide which rows are saved. */
bool print_repair_command(output *out, const arguments *given, const creak_error *error);
/* The same for an error of a plain read, which has not looked for a schema. */
void print_repair_note(output *out, const arguments *given, const creak_error *error);
/* For each file of a report: that command, and what to try where it would save too little. */
void print_repair_notes(output *out, const arguments *given, const creak_report *report);
/* Only the latter. */
void print_notes_after_repair(output *out, const arguments *given, const creak_report *report);

#endif
