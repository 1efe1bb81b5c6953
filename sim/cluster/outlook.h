/* Where each job would lie if it had the fleet to itself, and how its chips and links are then. A
 * process can open one outlook, since it has one engine. */
#ifndef SIM_CLUSTER_OUTLOOK_H
#define SIM_CLUSTER_OUTLOOK_H

#include "sim/network/internal/cost_cache.h"
#include "sim/scenario/scenario.h"

struct dry_run {
    const struct scenario *scenario;
    struct cost_cache cache;
    struct hardware *pristine;
    struct hardware *struck; /* by the events so far; NULL if none were asked for */
};

/* `time_s` is NaN to play no events. Close `out` even after a failure. */
bool dry_run_open(const struct scenario *scenario, double time_s, struct dry_run *out,
                  struct podsim_error *err);
void dry_run_close(struct dry_run *dry_run);

struct trial_placement {
    struct podsim_error rejection; /* PODSIM_OK unless a run would reject the job */
    const struct pod_kind *kind;   /* NULL if it has no place; lack of memory alone leaves it one */
    int chips;
    double save_every_s;
    struct network_view healthy;

    /* After the events. */
    struct network_view current;
    double speed; /* of its slowest chip */
    int slowest_chip;
    bool is_broken; /* a chip has failed, or links have cut it in two */
};

/* Release `out` even after a failure. */
bool dry_run_place(const struct dry_run *dry_run, const struct job_template *job_template,
                   struct trial_placement *out, struct podsim_error *err);
void trial_placement_release(struct trial_placement *placed);

#endif
