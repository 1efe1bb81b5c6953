/* A route goes along x, then y, then z. So a message enters a line of the grid where its sender
 * lies on that axis, and leaves where its receiver does. The loads on a line then depend only on
 * how many senders enter at each place, and on the bytes for the receivers that leave at each. */
#ifndef SIM_NETWORK_INTERNAL_LINE_SUMS_H
#define SIM_NETWORK_INTERNAL_LINE_SUMS_H

#include "sim/network/internal/channel_sums.h"

enum measure { BYTES, FLOWS, MEASURES };

struct member {
    int chip;
    double bytes; /* that each other member sends to it */
};

struct member_span {
    const struct member *items;
    int count;
};

static inline double member_weight(const struct member *member, enum measure measure)
{
    return measure == BYTES ? member->bytes : 1;
}

struct line_sums {
    const struct podsim_topology *healthy;
    struct channel_sum *sums;
    double largest_bytes; /* the caller sets it */

    /* The rest is private. */
    double *entering; /* these two have room for an island, and are left all zeroes */
    double *leaving;
    double *entered; /* and these for two laps of a line */
    double *left;
};

/* Borrows both. */
struct line_sums line_sums_open(const struct podsim_topology *healthy, struct channel_sum *sums);
void line_sums_close(struct line_sums *lines);

void line_sums_add(struct line_sums *lines, int channel, enum measure measure, double load,
                   double latency_s);

/* Adds the messages among members that lie on one grid. */
void line_sums_add_grid(struct line_sums *lines, struct member_span island, enum measure measure,
                        double latency_s);

#endif
