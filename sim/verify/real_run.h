/* Runs a collective for real on this machine, with a thread or a process for each rank. */
#ifndef SIM_VERIFY_REAL_RUN_H
#define SIM_VERIFY_REAL_RUN_H

#include "sim/verify/test_data.h"

enum transport { TRANSPORT_THREADS, TRANSPORT_TCP };

/* Stores the wall-clock time of the slowest rank, set-up left out. Refuses more ranks or memory
 * than its limits allow. */
bool real_run(enum transport transport, const struct podsim_algorithm *algorithm,
              const struct podsim_call *call, const struct podsim_group *group, double *elapsed_s,
              struct verification *verification, struct podsim_error *err);

#endif
