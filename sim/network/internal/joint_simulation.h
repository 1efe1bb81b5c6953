/* The subsimulations that play several jobs together. Their request is, in order: the number of
 * members; how many steps each must play; the most repeats of a stream; each member's part; each
 * one's offset. */
#ifndef SIM_NETWORK_INTERNAL_JOINT_SIMULATION_H
#define SIM_NETWORK_INTERNAL_JOINT_SIMULATION_H

#include "sim/network/collective_cost.h"
#include "sim/network/internal/compiled_collectives.h"
#include "sim/network/internal/fork_server.h"

/* How to play one phase. It has no padding, since it goes into keys. */
struct phase_spec {
    const void *identity; /* keeps the phases of different templates apart in keys */
    struct algorithm_choice choices[MAX_STREAMS];
    double repeat;
    double compute_s;
    double communication_s; /* alone */
    double scale;
};

/* Where a member starts, and how many of the steps played it has. */
struct start_offset {
    double phase;
    double repeats;
    double steps;
};

/* A part is an array of phase specs, the streams of each phase, whether it may be folded, and its
 * view. */
struct joint_part {
    struct phase_spec *specs;
    struct phase *phases;
    size_t phase_count;
    bool folds;
    struct compiled_collectives compiled; /* not built */
    struct start_offset offset;
};

struct joint_request {
    struct joint_part *parts;
    size_t count;
    double steps;
    double most_repeats;
};

/* What it allocates lasts until the process ends. */
bool joint_request_take(struct byte_buffer *request, struct joint_request *out,
                        struct podsim_error *err);

/* Following stops after so many steps, once it has done so much work, as chain_work counts it. */
#define FEWEST_JOINT_STEPS 6
#define WANTED_JOINT_WORK 5e5

/* The answer is each phase's mean time, or NaN. The first uses SimGrid. The second follows the
 * messages by their link loads, for as many of the steps as it can. */
subsimulation simulate_jointly;
subsimulation follow_jointly;

#endif
