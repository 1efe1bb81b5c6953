/* The routines that a pipeline's schedule calls. Chunks with the same blocks share theirs. */
#ifndef SIM_WORKLOAD_TRAINING_PIPELINE_ROUTINES_H
#define SIM_WORKLOAD_TRAINING_PIPELINE_ROUTINES_H

#include "sim/workload/training/pass_graph.h"

enum { NO_ROUTINE = -1 };

/* The first stage starts and ends the step, so its weights and gradients travel within its first
 * and last passes. Later stages move theirs apart, since they have time while the pipeline fills
 * and drains. */
struct chunk_routines {
    int passes[PASSES];
    int gather; /* these two may be NO_ROUTINE */
    int reduce;
};

struct pipeline_routines {
    struct chunk_routines *chunks; /* the caller frees them */
    int send;
};

struct pipeline_routines write_pipeline_routines(struct pass_writer *writer);

#endif
