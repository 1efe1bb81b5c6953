/* The rounds of `pairwise` all differ, so where they are too many to follow, a sample stands for
 * them. */
#ifndef SIM_NETWORK_INTERNAL_ROUND_SAMPLE_H
#define SIM_NETWORK_INTERNAL_ROUND_SAMPLE_H

#include "sim/network/internal/survey.h"

/* What a round's messages meet, if every rank sends as far as the last one, and as much. */
struct rough_round {
    double latency_s;
    double bytes_per_s; /* of a link */
    double sharers;     /* of the busiest, or as many as would slow it like its fault */
};

/* Borrows the instance. The caller frees `rough`. */
struct round_sampler {
    const struct collective_instance *instance;
    int rounds;
    struct rough_round *rough; /* by round */
};

/* `plan` is the last rank's. */
struct round_sampler round_sampler_of(const struct collective_instance *instance,
                                      const struct podsim_plan *plan, int rounds);

struct round_sample {
    struct int_list rounds; /* in order; the caller frees them */
    double scale;           /* makes their rough times add up to those of all */
};

/* The fewest rounds in runs that should keep the error under 10%. */
double round_sample_fewest(const struct collective_instance *instance, const struct survey *survey);

/* These two keep about `wanted` rounds. Runs are short, and from rounds of every length. Blocks are
 * long enough for queues to build up. */
struct round_sample round_sample_of_runs(const struct round_sampler *sampler, int wanted);
struct round_sample round_sample_of_blocks(const struct round_sampler *sampler, int wanted);

#endif
