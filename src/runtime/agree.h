/* Before any data moves, all ranks make sure that they mean the same collective. */
#ifndef PODSIM_RUNTIME_AGREE_H
#define PODSIM_RUNTIME_AGREE_H

#include "runtime/comm.h"

/* Returns once every rank has arrived with the same signature. */
bool podsim_agree(struct podsim_comm *comm, const struct podsim_algorithm *algorithm,
                  const struct podsim_call *call, const struct podsim_group *group,
                  struct podsim_error *err);

#endif
