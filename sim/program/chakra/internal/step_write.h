/* Turns a trace into the graph of a step. As in ASTRA-sim, each rank does one node on its host, one
 * computation and one communication at a time, the lowest id first. A receive only waits. */
#ifndef SIM_PROGRAM_CHAKRA_INTERNAL_STEP_WRITE_H
#define SIM_PROGRAM_CHAKRA_INTERNAL_STEP_WRITE_H

#include "models/device_model.h"
#include "sim/graph/graph.h"
#include "sim/program/chakra/internal/trace_graph.h"

/* All ranks' nodes. */
struct joint_trace {
    struct trace_node *nodes;
    struct dependencies dependencies;
    struct int_list order; /* in which they could run */
};

struct graph step_of_trace(const struct joint_trace *trace, const struct device_model *device);

#endif
