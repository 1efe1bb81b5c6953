/* What can be said without running any job: where each would lie if it had the fleet to itself, and
 * what the faults make of the chips. A process can do one of these, since it has one engine. */
#ifndef SIM_CLUSTER_DRY_RUN_H
#define SIM_CLUSTER_DRY_RUN_H

#include "sim/cluster/checkpoint.h"

struct dry_run {
    struct cluster_config config;
    struct comm_timer *timer;
    struct hardware *empty;
    struct hardware *faulted; /* by the faults so far; NULL if none were asked for */
};

/* `time_s` is NaN to inject no faults. Close `out` even after a failure. */
bool dry_run_open(struct cluster_config config, double time_s, struct dry_run *out,
                  struct podsim_error *err);
void dry_run_close(struct dry_run *dry_run);

struct trial_placement {
    struct podsim_error rejection; /* PODSIM_OK unless a run would reject the job */
    const struct pod_kind *kind;   /* NULL if it has no place; lack of memory alone leaves it one */
    int chips;
    struct checkpoint_times checkpoint; /* of its most durable tier */
    struct network_view healthy;

    /* After the faults. */
    struct network_view current;
    double speed; /* of its slowest chip */
    int slowest_chip;
    double *rank_speeds;
    int weakest_link; /* of its own, in the fleet's numbers; -1 if none has lost bandwidth */
    double weakest_share;
    bool is_broken; /* a chip or a link that it needs has failed */
};

/* Release `out` even after a failure. */
bool dry_run_place(const struct dry_run *dry_run, const struct job_template *job_template,
                   struct trial_placement *out, struct podsim_error *err);
void trial_placement_release(struct trial_placement *placed);

/* What selection sees of a chip. A failed chip is in error, and a drained one offline. */
struct chip_view {
    struct podsim_chip_state state;
    bool usable;
};

/* Stores a view of every chip, after the faults up to and including `time_s`. */
bool view_chips_at(struct cluster_config config, double time_s, struct chip_view *chips,
                   struct podsim_error *err);

#endif
