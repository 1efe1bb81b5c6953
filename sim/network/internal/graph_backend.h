/* What a graph executor runs on in place of the engine: a clock, and collectives that share links
 * by the link-load method. */
#ifndef SIM_NETWORK_INTERNAL_GRAPH_BACKEND_H
#define SIM_NETWORK_INTERNAL_GRAPH_BACKEND_H

#include "podsim/error.h"
#include "sim/engine/engine.h"

#include <stdbool.h>

struct graph_call {
    engine_callback *callback;
    void *context;
};

struct graph_backend {
    double (*now)(struct graph_backend *self);
    /* With no delay, it comes after all else that ends at this instant. */
    void (*wake)(struct graph_backend *self, double delay_s, struct graph_call call);
    /* `scale` multiplies its time. */
    void (*start)(struct graph_backend *self, int collective, double scale, struct graph_call call);
    /* Once, and until `stop`. */
    bool (*run)(struct graph_backend *self, struct podsim_error *err);
    void (*stop)(struct graph_backend *self);
    double (*work)(struct graph_backend *self); /* optional: so far, as in work_limits.h */
};

/* These two take NULL for the engine. */
static inline bool graph_backend_run(struct graph_backend *backend, struct podsim_error *err)
{
    if (!backend)
        engine_run();
    return !backend || backend->run(backend, err);
}

static inline void graph_backend_stop(struct graph_backend *backend)
{
    if (backend)
        backend->stop(backend);
    else
        engine_stop();
}

#endif
