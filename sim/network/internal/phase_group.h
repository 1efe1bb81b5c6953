/* Jobs that share links, each with phases that follow each other, and how much of each is played.
 */
#ifndef SIM_NETWORK_INTERNAL_PHASE_GROUP_H
#define SIM_NETWORK_INTERNAL_PHASE_GROUP_H

#include "sim/network/comm_timer.h"
#include "sim/network/internal/joint_simulation.h"

/* One step errs by up to a fifth, and 32 by about 1%. But jobs with like steps may take a hundred
 * to drift into each other's way, and then stay there. */
enum { TRIFLING_STEPS = 32, MOST_JOINT_STEPS = 256 };

struct phase_group {
    const struct contender *members;
    size_t count;
    size_t phases; /* of all */
    double longest_step_s;
    double steps;
    double repeats;                     /* the most that are played */
    const struct start_offset *offsets; /* NULL to start from where the members are */
};

/* With the fewest repeats, and no steps yet. */
struct phase_group phase_group_of(const struct contender *members, size_t count);

/* Keeps as many repeats as SimGrid could play in this time for each step. */
void group_keep_repeats(struct phase_group *group, double limit_s);
double group_repeats_played(const struct phase_group *group, const struct phase *phase);

/* Of all that happens in the longest step: what SimGrid would take, and the messages. */
double group_cpu_s_a_step(const struct phase_group *group);
double group_messages_a_step(const struct phase_group *group);

/* How many of the longest steps pass before a member finishes, with no job slowed. */
double group_steps_together(const struct phase_group *group);

/* The caller frees them. */
struct phase_spec *group_specs_of(const struct phase_group *group, const struct contender *member);
struct start_offset group_offset_of(const struct phase_group *group,
                                    const struct contender *member);

/* Fills the request, and stores two hashes of it, with the offsets rounded, as its key. */
void group_compose(const struct phase_group *group, struct byte_buffer *request, uint64_t key[2]);

#endif
