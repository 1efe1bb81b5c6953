/* Building one rank's plan for a call, and checking it. */
#ifndef PODSIM_COLLECTIVE_BUILD_H
#define PODSIM_COLLECTIVE_BUILD_H

#include "collective/element.h"
#include "collective/steps.h"
#include "podsim/collective.h"

#define PODSIM_OPERATIONS (PODSIM_BARRIER + 1)
enum { PODSIM_MAX_CHANNELS = 64 };

const char *podsim_operation_name(enum podsim_operation operation);
bool podsim_operation_reduces(enum podsim_operation operation);
bool podsim_operation_has_root(enum podsim_operation operation);

/* The shape that all the call's teams have. */
struct podsim_group podsim_team(const struct podsim_group *group, const struct podsim_call *call);

/* The position of a rank of the group in its team. */
int podsim_team_position(const struct podsim_group *group, const struct podsim_call *call,
                         int rank);

/* The rank of the group at `position` in the team of `rank`. */
int podsim_team_member(const struct podsim_group *group, const struct podsim_call *call, int rank,
                       int position);

/* Whether the call makes sense on this group, whatever the algorithm. */
bool podsim_call_check(const struct podsim_call *call, const struct podsim_group *group,
                       struct podsim_error *err);

/* Whether the call is valid and the algorithm can serve it on this group. */
bool podsim_algorithm_applies(const struct podsim_algorithm *algorithm,
                              const struct podsim_call *call, const struct podsim_group *group,
                              struct podsim_error *err);

/* The algorithm's symmetry for this call: a root or uneven counts break it. */
enum podsim_symmetry podsim_call_symmetry(const struct podsim_algorithm *algorithm,
                                          const struct podsim_call *call);

/* Roughly how many messages all ranks send, going by the plans of two. */
bool podsim_count_messages(const struct podsim_algorithm *algorithm, const struct podsim_call *call,
                           const struct podsim_group *group, double *messages,
                           struct podsim_error *err);

/* Replaces `plan` by the checked plan of one rank, whose peers are ranks of the group. */
bool podsim_plan_build(const struct podsim_algorithm *algorithm, const struct podsim_call *call,
                       const struct podsim_group *group, int rank, struct podsim_plan *plan,
                       struct podsim_error *err);

/* The same, but rings and lines leave out the rounds that are not needed. */
bool podsim_plan_build_rounds(const struct podsim_algorithm *algorithm,
                              const struct podsim_call *call, const struct podsim_group *group,
                              int rank, struct podsim_round_mask needed, struct podsim_plan *plan,
                              struct podsim_error *err);

#endif
