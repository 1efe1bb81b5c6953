/* How the teams of a call are laid out in their group. */
#ifndef PODSIM_COLLECTIVE_TEAM_H
#define PODSIM_COLLECTIVE_TEAM_H

#include "collective/build.h"

/* The islands come after x, y and z. */
enum { TEAM_AXES = PODSIM_AXES + 1 };

/* Whether the call asks for one team of all ranks. */
static inline bool podsim_call_is_whole(const struct podsim_call *call)
{
    return call->axes == 0 && call->part.size == 0;
}

bool podsim_part_divides(const struct podsim_group *group, const struct podsim_call *call);

/* Stores the members' number and spacing along each axis. False if a team is not a box. */
bool podsim_team_spacing(const struct podsim_group *group, const struct podsim_call *call,
                         struct podsim_part spacing[TEAM_AXES]);

#endif
