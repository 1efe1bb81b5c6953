/* Carries out the actions that a policy's command sends. */
#ifndef SIM_PLUGIN_ACTIONS_H
#define SIM_PLUGIN_ACTIONS_H

#include "sim/plugin/connection.h"

/* Adds the members of the answer to the connection's `line`, or sets `is_done`. */
bool action_run(struct connection *connection, struct podsim_scheduler *scheduler,
                const struct field *action, bool *is_done);

#endif
