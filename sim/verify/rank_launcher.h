/* Gives each rank a thread or a process, with a communicator, and waits for them all. */
#ifndef SIM_VERIFY_RANK_LAUNCHER_H
#define SIM_VERIFY_RANK_LAUNCHER_H

#include "podsim/runtime.h"
#include "sim/verify/real_run.h"

enum { MAX_THREADS = 1024, MAX_PROCESSES = 128 };

struct rank_launcher {
    enum transport transport;
    int ranks;
    struct podsim_comm_options options;
    /* Runs on every rank. Over TCP, only what it writes to shared memory outlives it. */
    bool (*work)(struct podsim_comm *comm, void *context, struct podsim_error *err);
    void *context;
};

/* Refuses more ranks than the transport's limit. */
bool rank_launcher_fits(enum transport transport, int ranks, struct podsim_error *err);

/* Stores how each rank ended in `outcomes`, with PODSIM_OK for success. Returns false only if the
 * ranks could not be started. */
bool rank_launcher_run(const struct rank_launcher *launcher, struct podsim_error *outcomes,
                       struct podsim_error *err);

#endif
