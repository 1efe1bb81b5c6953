/* Plays a body of a scheduled step on the engine, message by message, or else on a backend. */
#ifndef SIM_NETWORK_INTERNAL_GRAPH_EXECUTOR_H
#define SIM_NETWORK_INTERNAL_GRAPH_EXECUTOR_H

#include "sim/engine/program.h"
#include "sim/graph/body_run.h"
#include "sim/network/internal/graph_backend.h"

#include <glib.h>

struct graph_executor {
    /* Set these before graph_executor_start. All are borrowed. */
    const struct schedule *schedule;
    struct compute_rate rate;
    double scale;            /* stretches everything */
    const double *stretches; /* of each phase's collective besides; or NULL */
    void *context;
    const struct program *(*program_of)(void *context, int phase);
    /* The body's times last until this returns. It may start the executor again. */
    void (*finished)(void *context, const struct body_run *run);
    struct graph_backend *backend; /* or NULL for the engine, which alone can be suspended */
    const int *numbers;            /* by phase: the backend's, in place of `program_of` */
    double most_repeats;           /* unless 0, more are played as this many longer ones */
    const double *shares; /* by place in the body: how much of each is left; or NULL for all */

    /* The rest is private. */
    GQueue frames;
    GQueue leaves;
    bool will_dispatch;
    struct engine_timer *dispatch;
    GQueue waking; /* frames in which something has ended */
    bool is_suspended;
};

void graph_executor_start(struct graph_executor *executor, int body);

double graph_executor_now(const struct graph_executor *executor);

static inline bool graph_executor_is_playing(const struct graph_executor *executor)
{
    return executor->frames.length > 0;
}

/* Holds every message where it is. Before it resumes, the rate may change, and the collectives may
 * be compiled again with the same algorithms. */
void graph_executor_suspend(struct graph_executor *executor);
void graph_executor_resume(struct graph_executor *executor);

/* Gives up what it is playing, if anything. */
void graph_executor_stop(struct graph_executor *executor);

#endif
