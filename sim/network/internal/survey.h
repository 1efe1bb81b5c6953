/* A quick look at a collective, from the plans and routes of three ranks: how large it is, and a
 * time that it cannot beat. */
#ifndef SIM_NETWORK_INTERNAL_SURVEY_H
#define SIM_NETWORK_INTERNAL_SURVEY_H

#include "sim/network/internal/instance.h"

struct survey {
    double messages; /* of all ranks */
    double rounds;
    double stages;          /* its rounds; or, if it numbers only one, its longest chain of sends */
    double mean_paths;      /* over which a message is split */
    double mean_hops;       /* of a path */
    double max_flows;       /* on one link at once */
    double turning_share;   /* of the messages: those that go along more than one axis */
    bool has_lanes;         /* more than one */
    bool lanes_drift;       /* they never wait for each other */
    double bound_s;         /* without the launch */
    double healthy_bound_s; /* one that holds wherever the faults lie */
};

/* Of all the messages, on all their paths. */
static inline double survey_hops(const struct survey *survey)
{
    return survey->messages * survey->mean_paths * survey->mean_hops;
}

bool survey_take(const struct collective_instance *instance, struct survey *out,
                 struct podsim_error *err);

/* Fills only the two bounds, from the first rank. They are no higher than a whole survey's. */
bool survey_first_rank(const struct collective_instance *instance, struct survey *out,
                       struct podsim_error *err);

#endif
