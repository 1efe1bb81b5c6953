/* What faults do to the jobs that are running. */
#ifndef SIM_CLUSTER_FAULT_RESPONSE_H
#define SIM_CLUSTER_FAULT_RESPONSE_H

#include "sim/cluster/jobs.h"
#include "sim/cluster/services.h"

struct fault_response {
    struct run_context *run;
    struct occupancy *occupancy;
    const struct link_users *links;
    struct jobs *jobs;
    const struct services *services;
    const struct fault_spec *spec; /* of the fault in hand */
    const struct fault *fault;
};

/* Borrows `response`. */
struct injector_hooks fault_response_hooks(struct fault_response *response);

#endif
