/* Plays the steps of jobs that share links, as graphs: one of each alone, and then all together
 * from where they are. The difference leaves out what the method gets wrong in both. */
#ifndef SIM_NETWORK_INTERNAL_JOINT_STEPS_H
#define SIM_NETWORK_INTERNAL_JOINT_STEPS_H

#include "sim/network/internal/compiled_collectives.h"
#include "sim/network/internal/graph_backend.h"

struct joint_plan {
    double rest;         /* of the step that the job is in */
    double steps_left;   /* that one included */
    double stretch;      /* so many of its steps are played as one */
    double graph_steps;  /* how many its graph holds: 1, or a share for a sample */
    double most_repeats; /* as in struct graph_executor */
    int timed_ops;       /* the first so many of its top level */
};

struct joint_job {
    const struct schedule *schedule;
    struct compute_rate rate;
    int collectives;                             /* a backend numbers them job by job */
    const struct compiled_collectives *compiled; /* by phase, and built; only for the engine */
    struct joint_plan plan;
};

static inline size_t joint_results_of(const struct joint_plan *plan)
{
    return 1 + (size_t)plan->timed_ops;
}

/* Goes on until each job has played so many steps, or as many as a backend can follow, or one has
 * finished. Without a backend, it uses the engine. Job by job, `added_s` gets what sharing adds to
 * its mean step, and then to each of its timed operations. */
bool joint_steps_play(const struct joint_job *jobs, size_t count, double steps,
                      struct graph_backend *backend, double *added_s, struct podsim_error *err);

#endif
