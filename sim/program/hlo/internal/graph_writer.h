/* Times tasks on a device, and writes them as a graph. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_GRAPH_WRITER_H
#define SIM_PROGRAM_HLO_INTERNAL_GRAPH_WRITER_H

#include "sim/graph/graph.h"
#include "sim/program/hlo/internal/tasks.h"

/* `bodies` has the tasks of each computation. */
struct graph graph_of_tasks(const struct hlo_module *module, const struct tasks *bodies,
                            const struct device_model *device);

#endif
