/* The channels that a job's messages cross, and the load that they put on each. */
#ifndef SIM_NETWORK_FOOTPRINT_H
#define SIM_NETWORK_FOOTPRINT_H

#include "sim/engine/program.h"

struct channel_load {
    int channel;
    float share; /* of its bandwidth, while the job communicates with the links to itself */
};

struct footprint {
    struct channel_load *items;
    size_t count;
    size_t capacity;
};

/* Adds the channels of a program that is played `per_s` times a second. */
void footprint_add_program(struct footprint *footprint, const struct program *program,
                           double per_s);

/* Sorts by channel, and keeps the heaviest load of each. */
void footprint_sort(struct footprint *footprint);

/* These two take sorted footprints. */
bool footprint_crosses(const struct footprint *footprint, int link);
bool footprints_overlap(const struct footprint *a, const struct footprint *b);

#endif
