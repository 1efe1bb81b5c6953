/* A collective on listed groups of ranks is a plain one on a view that has only their chips. */
#ifndef SIM_NETWORK_LISTED_COLLECTIVE_H
#define SIM_NETWORK_LISTED_COLLECTIVE_H

#include "sim/graph/collective.h"
#include "sim/network/network_view.h"

struct listed_collective {
    struct collective plain;
    struct network_view view; /* the caller frees its chips; the rest is borrowed */
};

struct listed_collective listed_collective_of(const struct network_view *view,
                                              const struct collective *collective);

/* The same before a job has chips, from the shape of `whole` alone. Returns the teams' group. */
struct podsim_group listed_collective_make_plain(struct collective *collective,
                                                 const struct podsim_group *whole);

#endif
