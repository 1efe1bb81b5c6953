/* When the ranks of one line end a `direct` all-to-all that they begin at different times. Several
 * lanes may each have one on the line at once. */
#ifndef SIM_NETWORK_INTERNAL_LINE_QUEUE_H
#define SIM_NETWORK_INTERNAL_LINE_QUEUE_H

#include "podsim/topology.h"

enum { LINE_DIRECTIONS = 2, MAX_LINE_LANES = PODSIM_AXES };

struct line_rank {
    /* For the whole buffer, on the links to the next rank and to the one before. */
    double busy_s[LINE_DIRECTIONS];
    double begins_s[MAX_LINE_LANES]; /* infinite if it never does */
};

struct rank_line {
    struct line_rank *ranks;
    int count;
    bool is_ring;
    double shares[MAX_LINE_LANES]; /* of the buffer; 0 for no lane */
};

/* When each lane's last byte has left; infinite if a rank never begins. */
void line_queue_ends(const struct rank_line *line, double ends_s[MAX_LINE_LANES]);

#endif
