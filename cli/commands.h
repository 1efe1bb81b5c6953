/* The table of commands. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/common/command.h"

/* NULL-terminated, in the order of the help. */
extern const struct command *const commands[];

/* Fails with the nearest name. */
const struct command *command_named(const char *name, struct podsim_error *err);

#endif
