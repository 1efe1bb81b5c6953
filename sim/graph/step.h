/* A graph in the form in which it is timed: phases, one after another, if it is that simple, and
 * otherwise a schedule. */
#ifndef SIM_GRAPH_STEP_H
#define SIM_GRAPH_STEP_H

#include "sim/graph/schedule.h"

/* One collective, so many times over. */
struct comm_stream {
    const struct collective *collective;
    double repeat;
    const char *label; /* or NULL */
};

/* Computing and any number of streams, all at once. It ends when they all have, on all ranks. */
struct phase {
    double repeat;
    double compute_s;    /* at full speed */
    double compute_flop; /* a chip; the longer of the two counts */
    const struct comm_stream *streams;
    int stream_count;
    const char *label; /* of its loop; unless NULL, reports put all its time down to this */
};

/* What a step has in place of an order of phases. Those are then its different collectives, one
 * each, with how often a step has it. */
struct scheduled_step {
    struct schedule schedule;
    struct table known_times; /* for the timer, of memory to free */
    struct table apart;       /* of steps, for stage_graph.h */
};

struct step {
    struct phase *phases;
    int count;
    struct graph graph; /* these two hold what the phases point to */
    struct comm_stream *streams;
    struct scheduled_step *scheduled; /* NULL if the phases follow each other */
};

/* A place in a job's steps. `repeats` counts those of the current phase, with a fraction. */
struct cursor {
    double step;
    int phase;
    double repeats;
};

/* To the next repeat, when its phase has so many and its step so many phases. Returns whether a
 * step has ended. */
bool cursor_move_on(struct cursor *cursor, double repeats, int phases);

/* Takes over `graph`. Operations that wait for the same ones form a phase. A loop's repeats pass to
 * the phases of its body, since the order of phases changes no time.
 *
 * Where phases would add waits that the graph lacks, it makes a schedule. Release `out` even after
 * a failure. */
bool step_compile(struct graph graph, struct step *out, struct podsim_error *err);
void step_release(struct step *step);
/* Also frees it. It takes NULL, and suits table_release. */
void step_destroy(void *step);

bool step_communicates(const struct step *step);

/* For sending a phase's streams to a subsimulation, which gets a phase of those alone and never
 * frees it. */
void streams_pack(const struct phase *phase, struct byte_buffer *buffer);
struct phase streams_unpack(struct byte_buffer *buffer);

#endif
