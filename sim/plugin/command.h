/* The queue policy that is a program of the user's. docs/protocol.md gives its lines. */
#ifndef SIM_PLUGIN_COMMAND_H
#define SIM_PLUGIN_COMMAND_H

/* Makes this the command that the name stands for in scenarios read from now on; NULL for none.
 * Each run starts the program afresh. */
void command_policy_register(const char *command);

#endif
