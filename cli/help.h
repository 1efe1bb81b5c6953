/* Help, written from the table of commands. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli/commands.h"

#include <stdio.h>

/* By exit status; NULL-terminated. */
extern const char *const exit_meanings[];

void help_overview(FILE *stream);
void help_command(const struct command *command, FILE *stream);

#endif
