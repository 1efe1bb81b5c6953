/* A training step's time if each collective's is known, for searches and fits that try many. */
#ifndef SIM_WORKLOAD_TRAINING_GRAPH_ESTIMATE_H
#define SIM_WORKLOAD_TRAINING_GRAPH_ESTIMATE_H

#include "sim/graph/graph.h"

struct estimator {
    double (*collective_s)(void *context, const struct collective *collective);
    void *context;
    double speed; /* of the slowest chip, above 0 */
};

/* The longest path, so the operations of a stream must wait for each other. Unless it is NULL,
 * `each_s` gets one run's time for every operation and routine. */
double graph_estimate_s(const struct graph *graph, const struct estimator *estimator,
                        double *each_s);

#endif
