#include "sim/verify/real_run.h"

#include "sim/verify/rank_launcher.h"
#include "support/memory.h"
#include "support/process.h"

#include <glib.h>
#include <math.h>

/* Ample for a thousand ranks that share one core. */
#define TIMEOUT_S 120.0

struct job {
    const struct podsim_algorithm *algorithm;
    const struct podsim_call *call;
    struct podsim_layout layout;
    struct test_data *data;
    double *elapsed_s; /* of each rank; shared */
};

static bool run_rank(struct podsim_comm *comm, void *context, struct podsim_error *err)
{
    const struct job *job = context;
    int rank = podsim_comm_rank(comm);
    if (!podsim_comm_run(comm, job->algorithm, job->call, &job->layout,
                         test_data_input(job->data, rank), test_data_output(job->data, rank), err))
        return false;
    job->elapsed_s[rank] = podsim_comm_statistics(comm).elapsed_s;
    return true;
}

/* Reports the rank that failed by itself, rather than one that was only aborted. */
static bool all_succeeded(const struct podsim_error *outcomes, int ranks, struct podsim_error *err)
{
    const struct podsim_error *cause = NULL;
    for (int rank = 0; rank < ranks; rank++)
        if (outcomes[rank].status != PODSIM_OK && (!cause || cause->status == PODSIM_REMOTE_ABORT))
            cause = &outcomes[rank];
    return !cause || podsim_fail(err, cause->status, "%s", cause->message);
}

bool real_run(enum transport transport, const struct podsim_algorithm *algorithm,
              const struct podsim_call *call, const struct podsim_group *group, double *elapsed_s,
              struct verification *verification, struct podsim_error *err)
{
    int ranks = podsim_group_ranks(group);
    if (!rank_launcher_fits(transport, ranks, err) || !test_data_fits(algorithm, call, group, err))
        return false;
    struct job job = {
        .algorithm = algorithm,
        .call = call,
        .layout = {.group = *group},
        .data = test_data_create(call, group),
        .elapsed_s = shared_allocate(ranks * sizeof(double)),
    };
    struct rank_launcher launcher = {transport, ranks, {.timeout_s = TIMEOUT_S}, run_rank, &job};
    g_autofree struct podsim_error *outcomes = allocate(ranks, sizeof *outcomes);
    bool done = rank_launcher_run(&launcher, outcomes, err) && all_succeeded(outcomes, ranks, err);
    if (done) {
        *elapsed_s = 0;
        for (int rank = 0; rank < ranks; rank++)
            *elapsed_s = fmax(*elapsed_s, job.elapsed_s[rank]);
        *verification = test_data_verify(job.data);
    }
    shared_free(job.elapsed_s, ranks * sizeof(double));
    test_data_destroy(job.data);
    return done;
}
