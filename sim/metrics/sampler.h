/* Samples the state of the fleet over time, for the outcome's timeline. */
#ifndef SIM_METRICS_SAMPLER_H
#define SIM_METRICS_SAMPLER_H

#include "sim/hardware/free_slices.h"
#include "sim/metrics/fleet_series.h"

/* Set the first two, and zero the rest. */
struct sampler {
    const struct ledger *ledger;
    struct free_slices free_slices;
    double gap_s;
    int samples;
    struct fleet_series series;
};

/* Notes that the fleet stays as it is from the ledger's time until this one. */
void sampler_note(struct sampler *sampler, double until_s, size_t queued_jobs, size_t running_jobs,
                  size_t waiting_repairs);
void sampler_release(struct sampler *sampler);

#endif
