/* What `verify` tells people: a line for each file, and a summary that fits a screen. */
#ifndef CREAK_CLI_SUMMARY_H
#define CREAK_CLI_SUMMARY_H

#include "totals.h"

void print_verdict(output *out, const creak_report *report);
void print_summary(output *out, const totals *sum);
/* A note for each of the writers' bugs that most files have. */
void print_known_bugs(output *out, const totals *sum);

#endif
