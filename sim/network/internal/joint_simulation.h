/* The probe that plays several jobs together. Its request is, in order: the number of members; how
 * many steps each must play; whether they are sketches; each member's part; each one's entrance. */
#ifndef SIM_NETWORK_INTERNAL_JOINT_SIMULATION_H
#define SIM_NETWORK_INTERNAL_JOINT_SIMULATION_H

#include "sim/network/internal/cost_cache.h"

/* A probe's cost must not grow with repeats. So many short ones are played as a few long ones,
 * which press on the links for the same share of the time. */
enum { MOST_REPEATS = 8 };

/* How to play one phase. It has no padding, since it goes into keys. */
struct phase_spec {
    const struct phase *phase;
    const struct podsim_algorithm *algorithms[MAX_STREAMS];
    double repeat;
    double compute_s;
    double communication_s; /* alone */
    double scale;
};

/* Where a member starts, and how many of the probe's steps it has. */
struct start_offset {
    double phase;
    double repeats;
    double steps;
};

/* A part is an array of directions, and then: for a sketch, the array of its crossings; otherwise
 * whether it may be folded, and its site. The answer is each phase's mean time, or NaN. */
subsimulation simulate_jointly;

#endif
