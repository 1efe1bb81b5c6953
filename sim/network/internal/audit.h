/* The built-in algorithms are tested on every kind of group. A user's is checked where it is used.
 * Failures are PODSIM_ILLEGAL_DECISION, and name ranks by their positions in a team. */
#ifndef SIM_NETWORK_INTERNAL_AUDIT_H
#define SIM_NETWORK_INTERNAL_AUDIT_H

#include "collective/build.h"

struct audit {
    const struct podsim_algorithm *algorithm;
    const struct podsim_call *call;
    const struct podsim_group *group;
    size_t most_steps; /* that a check may plan; beyond that it samples ranks, or passes */
};

/* Planning twice gives one plan, and the promise of symmetry is kept. */
bool audit_promise(const struct audit *audit, struct podsim_error *err);

/* Every send meets a receive of its size, and no rank waits for ever. */
bool audit_messages(const struct audit *audit, struct podsim_error *err);

/* The plan of a position in the first team, with its peers as positions too. */
static inline bool audit_plan(const struct audit *audit, int position, struct podsim_plan *plan,
                              struct podsim_error *err)
{
    int rank = podsim_team_member(audit->group, audit->call, 0, position);
    if (!podsim_plan_build(audit->algorithm, audit->call, audit->group, rank, plan, err))
        return false;
    for (struct podsim_step *step = plan->steps; step < plan->steps + plan->count; step++)
        if (podsim_step_has_peer(step))
            step->peer = podsim_team_position(audit->group, audit->call, step->peer);
    return true;
}

#endif
