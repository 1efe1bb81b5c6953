/* Across hosts or slices: reduce within each island first, so that the slow network carries only a
 * ring of partial sums, and then all-gather the result within the islands.
 *
 * With g equal islands of k ranks, every rank joins a ring over the network, which takes
 * (g - 1)(l + n / gkb) for each pass. With unequal islands only each one's first rank does, for its
 * whole island. */
#include "collective/axis_schedule.h"

static int leader_of(const void *context, int island)
{
    const struct podsim_task *task = context;
    return task->team.island_starts[island];
}

static struct podsim_range blocks_of(const void *context, int island)
{
    uint64_t block = block_length(context);
    int first = leader_of(context, island);
    return span(PODSIM_INPUT, first * block, (leader_of(context, island + 1) - first) * block);
}

/* What a rank sends to its leader, or gets back, as it lies in the leader's buffer. */
static struct podsim_range leader_range(const struct podsim_task *task, int rank,
                                        bool only_own_block, enum podsim_buffer buffer)
{
    uint64_t block = block_length(task);
    return only_own_block ? span(buffer, rank * block, block)
                          : span(buffer, 0, task->ranks * block);
}

static void plan_leader(const struct podsim_task *task, int island, struct podsim_plan *plan)
{
    bool sums = task->call->operation != PODSIM_ALL_GATHER;
    bool spreads = task->call->operation != PODSIM_REDUCE_SCATTER;
    enum podsim_buffer work = podsim_reserve_blocks(task, plan);
    struct podsim_lane lane = {plan, {0, 0}, PODSIM_AT_ONCE, PODSIM_INPUT, work};
    int end = leader_of(task, island + 1);
    if (!sums)
        lane.after = podsim_plan_copy(plan, lane.after, span(PODSIM_INPUT, 0, block_length(task)),
                                      leader_range(task, task->rank, true, work));
    for (int rank = task->rank + 1; rank < end; rank++) {
        struct podsim_range to = leader_range(task, rank, !sums, work);
        lane.after = sums ? podsim_plan_fold(plan, lane.after, rank, lane.tag,
                                             in_buffer(lane.holder, to), to)
                          : podsim_plan_receive(plan, lane.after, rank, lane.tag, to);
        lane.holder = work;
    }
    lane.tag.round++;

    const struct podsim_pass ring = {task->team.islands, island,    true, NULL, task,
                                     leader_of,          blocks_of, 0};
    if (sums)
        podsim_pass_reduce_scatter(&ring, &lane);
    if (spreads)
        podsim_pass_all_gather(&ring, &lane);
    else
        podsim_plan_copy(plan, lane.after, leader_range(task, task->rank, true, work),
                         span(PODSIM_OUTPUT, 0, block_length(task)));

    struct podsim_tag last = {0, 2 * task->team.islands};
    for (int rank = task->rank + 1; rank < end; rank++)
        podsim_plan_send(plan, lane.after, rank, last, leader_range(task, rank, !spreads, work));
}

static void plan_follower(const struct podsim_task *task, int leader, struct podsim_plan *plan)
{
    enum podsim_operation operation = task->call->operation;
    podsim_plan_send(plan, PODSIM_AT_ONCE, leader, (struct podsim_tag){0, 0},
                     leader_range(task, 0, operation == PODSIM_ALL_GATHER, PODSIM_INPUT));
    podsim_plan_receive(plan, PODSIM_AT_ONCE, leader,
                        (struct podsim_tag){0, 2 * task->team.islands},
                        leader_range(task, 0, operation == PODSIM_REDUCE_SCATTER, PODSIM_OUTPUT));
}

static int island_of(const struct podsim_task *task)
{
    int island = 0;
    for (int end = task->team.islands; end - island > 1;) {
        int middle = (island + end) / 2;
        if (leader_of(task, middle) <= task->rank)
            island = middle;
        else
            end = middle;
    }
    return island;
}

static void build(const struct podsim_task *task, struct podsim_plan *plan)
{
    if (!task->team.island_starts) {
        podsim_plan_all_axes(task, plan);
        return;
    }
    int island = island_of(task);
    if (task->rank == leader_of(task, island))
        plan_leader(task, island, plan);
    else
        plan_follower(task, leader_of(task, island), plan);
}

static const char *objection(const struct podsim_task *task)
{
    const struct podsim_group *team = &task->team;
    return team->islands > 1 || team->switched ? NULL : "needs a switch fabric, or several slices";
}

const struct podsim_algorithm podsim_hierarchical = {
    .name = "hierarchical",
    .summary = "within each host or slice, then a ring between them, then within again",
    .operations = GATHERS_AND_REDUCTIONS,
    .objection = objection,
    .build = build,
    .symmetry = PODSIM_SAME_ALONG_AXES,
};
