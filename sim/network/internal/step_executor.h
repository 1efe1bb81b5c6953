/* Plays a job's steps on the engine, message by message. It serves --exact and the subsimulations.
 */
#ifndef SIM_NETWORK_INTERNAL_STEP_EXECUTOR_H
#define SIM_NETWORK_INTERNAL_STEP_EXECUTOR_H

#include "sim/network/internal/compiled_collectives.h"

/* How one phase is to be played, and what playing has shown. */
struct phase_state {
    const struct phase *phase;
    double repeat;
    double compute_s;
    double scale;        /* stretches the whole phase */
    double most_repeats; /* unless 0, a stream with more is played as this many longer ones */

    double spent_s;
    double repeats_played;
};

struct step_executor {
    /* Set these before step_executor_start. All are borrowed. */
    const struct compiled_collectives *compiled;
    struct phase_state *phases;
    int phase_count;
    double steps;
    struct cursor cursor;
    void *context;
    void (*stepped)(void *context);       /* optional: after each step but the last */
    void (*changed_phase)(void *context); /* optional: the cursor is at a phase's start */
    void (*finished)(void *context);

    /* The rest is private. */
    double begun_s;
    double share; /* of the phase that was left when it began */
    bool is_computing;
    double compute_left; /* of that share, at `computing_since_s` */
    double computing_since_s;
    struct engine_timer *compute;
    struct stream_state *streams;
    int busy; /* computing and streams */
    bool playing;
    bool is_suspended;
    double done; /* of that share, when it was suspended */
};

/* The callbacks may stop the executor. */
void step_executor_start(struct step_executor *executor);

/* Holds every message where it is, and returns how far it has come. Before it resumes, the phases'
 * compute times may change, and the collectives may be compiled again with the same algorithms. */
struct cursor step_executor_suspend(struct step_executor *executor);
void step_executor_resume(struct step_executor *executor);

/* Gives up the current phase, if there is one. */
void step_executor_stop(struct step_executor *executor);

#endif
