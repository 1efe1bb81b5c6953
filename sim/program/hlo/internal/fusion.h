/* Fuses values into tasks, as XLA would for a TPU. Element-wise work is done by whatever uses it,
 * again by each user if that reads less than storing it would. What must be stored joins the task
 * that gave its latest input, so a product takes in the work before and after it. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_FUSION_H
#define SIM_PROGRAM_HLO_INTERNAL_FUSION_H

#include "sim/program/hlo/internal/dataflow.h"
#include "sim/program/hlo/internal/tasks.h"

/* Tasks wait only for their data. A loop or a conditional waits for all before it, and all after it
 * wait for it. */
struct tasks fuse(const struct dataflow *flow);

#endif
