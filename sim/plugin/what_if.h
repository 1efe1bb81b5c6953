/* Answers a command's questions about a fleet as it might be, so that it can backfill and preempt
 * without knowing the rules of slices. */
#ifndef SIM_PLUGIN_WHAT_IF_H
#define SIM_PLUGIN_WHAT_IF_H

#include "sim/plugin/connection.h"

/* Where the job would go, given what the action assumes, and on exactly `chips` unless that is
 * NULL. Leaves `out` empty if nowhere. */
bool what_if_place(const struct connection *connection, const struct podsim_scheduler *scheduler,
                   const struct field *action, const struct podsim_job *job,
                   const struct int_list *chips, struct podsim_allocation *out);

/* An allocation of chips that the command has listed. They are not yet checked. */
bool allocate_listed_chips(const struct podsim_space *space, const struct podsim_request *request,
                           const struct int_list *chips, struct podsim_allocation *out,
                           struct podsim_error *err);

#endif
