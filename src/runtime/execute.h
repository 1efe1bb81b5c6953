/* Carries out a plan with real data, each step as soon as it can run. */
#ifndef PODSIM_RUNTIME_EXECUTE_H
#define PODSIM_RUNTIME_EXECUTE_H

#include "collective/workspace.h"
#include "runtime/comm.h"

/* Adds the steps, bytes and folds to `statistics`. */
bool podsim_execute(struct podsim_comm *comm, const struct podsim_plan *plan,
                    const struct podsim_workspace *workspace, struct podsim_statistics *statistics,
                    struct podsim_error *err);

#endif
