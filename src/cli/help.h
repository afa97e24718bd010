#ifndef CREAK_CLI_HELP_H
#define CREAK_CLI_HELP_H

#include "session.h"

typedef struct command {
    const char *name;
    int bit;
    int (*run)(session *run);
    const char *summary, *description, *examples;
} command;

/* NULL for an unknown name. */
const command *command_named(const char *name);

void print_overview(output *out);
void print_command_help(output *out, const command *chosen);

#endif
