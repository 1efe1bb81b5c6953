/* One collective on one rank: choose, plan, agree, execute. */
#include "runtime/agree.h"
#include "runtime/clock.h"
#include "runtime/execute.h"

static bool check_ranks(const struct podsim_comm *comm, const struct podsim_group *group,
                        struct podsim_error *err)
{
    return podsim_group_ranks(group) == comm->ranks ||
           podsim_fail(err, PODSIM_INVALID, "the group has %d ranks, but the communicator %d",
                       podsim_group_ranks(group), comm->ranks);
}

static bool execute_timed(struct podsim_comm *comm, const struct podsim_algorithm *algorithm,
                          const struct podsim_workspace *workspace, struct podsim_error *err)
{
    struct podsim_statistics statistics = {.algorithm = algorithm->name,
                                           .transport = comm->transport->name};
    double start_s = podsim_now_s();
    if (!podsim_execute(comm, &comm->plan, workspace, &statistics, err))
        return false;
    podsim_workspace_finish(workspace);
    statistics.elapsed_s = podsim_now_s() - start_s;
    comm->statistics = statistics;
    return true;
}

bool podsim_comm_run(struct podsim_comm *comm, const struct podsim_algorithm *algorithm,
                     const struct podsim_call *call, const struct podsim_layout *layout,
                     const void *input, void *output, struct podsim_error *err)
{
    struct podsim_workspace workspace = {0};
    const struct podsim_layout resolved = podsim_comm_layout(comm, layout);
    const struct podsim_group *group = &resolved.group;
    struct podsim_error cause;
    comm->collective++;
    bool ok = podsim_mailbox_check(comm->mailbox, &cause) && check_ranks(comm, group, &cause);
    if (ok && !algorithm)
        algorithm = podsim_choose_algorithm(call, &resolved, &cause);

    bool done = ok && algorithm &&
                podsim_plan_build(algorithm, call, group, comm->rank, &comm->plan, &cause) &&
                podsim_workspace_open(&workspace, call, group, comm->rank, &comm->plan, input,
                                      output, &cause) &&
                podsim_agree(comm, algorithm, call, group, &cause) &&
                execute_timed(comm, algorithm, &workspace, &cause);
    podsim_workspace_release(&workspace);
    return done || podsim_comm_fail(comm, &cause, err);
}
