/* Which rank of a job runs each partition of its program. */
#ifndef SIM_WORKLOAD_PROGRAM_PARTITION_LAYOUT_H
#define SIM_WORKLOAD_PROGRAM_PARTITION_LAYOUT_H

#include "sim/workload/base/workload.h"

/* Reads `mesh`, for as many partitions as there are chips. The caller frees `out->items`, even
 * after a failure. */
bool partition_layout_read(struct field key, const struct device_mesh *chips, struct int_list *out);

static inline struct podsim_group group_of_mesh(const struct device_mesh *mesh)
{
    return (struct podsim_group){mesh->shape, .islands = mesh->slices};
}

#endif
