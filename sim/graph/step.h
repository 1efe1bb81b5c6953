/* What a job does in each step: phases, one after another. */
#ifndef SIM_GRAPH_STEP_H
#define SIM_GRAPH_STEP_H

#include "sim/graph/collective.h"
#include "support/table.h"

/* One collective, so many times over. */
struct comm_stream {
    const struct collective *collective;
    double repeat;
    const char *purpose; /* for reports, if it has one beyond its operation */
};

/* Computing and any number of strands, all at once. It ends when they all have, on all ranks. */
struct phase {
    double repeat;
    double compute_s;    /* at full speed */
    double compute_flop; /* a chip; the longer of the two counts */
    struct comm_stream *streams;
    int stream_count;
    const char *purpose; /* unless NULL, reports put all its time down to this */
};

struct step {
    struct phase *phases;
    int count;
};

/* Reads a list of phases. Like collectives come to share one entry of `known`, so that their
 * addresses tell them apart. Release `out` even after a failure. */
bool step_read(struct field field, const struct podsim_shape *shape, struct table *known,
               struct step *out);
void step_release(struct step *step);

/* The entry of `known` that is like this one. */
const struct collective *collective_share(struct table *known, const struct collective *collective);
void known_collectives_release(struct table *known);

bool step_communicates(const struct step *step);

#endif
