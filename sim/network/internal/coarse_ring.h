/* Passing chunks along p ranks that form no box takes p^2 messages, and no symmetry folds them. So
 * a few evenly spaced ranks play the same algorithm, with chunks as many times larger as the ranks
 * are fewer. Each message then stands for a train of real ones, and is played in two parts: its
 * bytes hold the links of all the hops that it spans, and a latency message arrives when the first
 * of the train would. */
#ifndef SIM_NETWORK_INTERNAL_COARSE_RING_H
#define SIM_NETWORK_INTERNAL_COARSE_RING_H

#include "collective/estimate.h"

enum { COARSE_RANKS = 160 };

/* Whether the call only passes chunks between neighbours, and has ranks enough to gain. */
bool coarse_suits(const struct podsim_layout *layout, const struct podsim_algorithm *algorithm,
                  const struct podsim_call *call);

/* How many real chunks each coarse one stands for. */
static inline double coarse_grain(int ranks)
{
    return (ranks - 1.0) / (COARSE_RANKS - 1);
}

/* Like podsim_plan_build. Peers are real ranks, and most ranks' plans are empty. */
bool coarse_plan_build(const struct podsim_algorithm *algorithm, const struct podsim_call *call,
                       int ranks, int rank, struct podsim_plan *plan, struct podsim_error *err);

static inline bool coarse_is_latency_message(const struct podsim_step *step)
{
    return step->tag.lane < 0;
}

/* The real messages of all ranks, given the sends of their coarse plans. */
double coarse_messages(int ranks, double sends);

#endif
