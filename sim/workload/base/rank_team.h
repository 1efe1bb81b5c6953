/* Lays degrees of parallelism on the axes of a job's chips, and checks them against a model. */
#ifndef SIM_WORKLOAD_BASE_RANK_TEAM_H
#define SIM_WORKLOAD_BASE_RANK_TEAM_H

#include "sim/workload/base/workload.h"

/* The ranks that work together, as a collective names them. */
struct team {
    unsigned axes;
    struct podsim_part part;
};

enum { MAX_RANK_TEAMS = 8 };

struct team_need {
    int size;
    bool takes_leftovers; /* it claims no whole axes */
    bool spans_slices;    /* one must, if there are several, and its size counts them */
};

/* The requests go from the one that communicates most. Whole axes keep their wraparound and share
 * no link, so each takes them if it can. The rest share those that are left, the first getting the
 * nearest chips. */
void lay_out_teams(const struct device_mesh *mesh, const struct team_need *requests, int count,
                   struct team *teams);

/* Of a team's `ranks`, so many that are so far apart in it. */
struct team team_within(struct team team, int ranks, int stride, int size);

/* Whether the degrees divide every layer's heads and experts. `advice` ends an error about
 * `tensor`. */
bool degrees_suit_model(const struct transformer *model, int tensor, int expert, const char *advice,
                        struct podsim_error *err);

#endif
