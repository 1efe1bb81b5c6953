/* What the queued jobs ask for. Jobs that ask alike are counted together. */
#ifndef SIM_CLUSTER_DEMAND_H
#define SIM_CLUSTER_DEMAND_H

#include "sim/cluster/context.h"

struct demand {
    const struct podsim_request *request;
    const char *rejection; /* NULL if the healthy, empty fleet has room */
    int least_chips;
    int queued;
    size_t place; /* in `queued` below */
};

/* Set `run`, and zero the rest. Only demand.c changes it. */
struct demands {
    struct run_context *run;
    struct table known;           /* by request */
    LIST(struct demand *) queued; /* those that some queued job has */
    size_t queued_jobs;
};

void demands_release(struct demands *demands);
struct demand *demand_for(struct demands *demands, const struct job_template *job_template);
/* `change` is 1 for a job that joins the queue, and -1 for one that leaves. */
void demand_count(struct demands *demands, struct demand *demand, int change);

/* The account of chips that are usable and free now. */
enum account demands_free_account(const struct demands *demands);

/* Whether there would be no room for the request even if every link worked. */
bool lacks_shape(const struct hardware *hardware, const struct podsim_request *request);

#endif
