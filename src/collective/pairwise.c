/* An all-to-all in p - 1 rounds, in each of which every rank sends one block and receives one. On a
 * switch it takes (p - 1)(l + n / pb). On a grid, all ranks of a round send the same way and the
 * same distance. */
#include "collective/algorithms.h"

/* In round r, a rank is moved by the coordinates of rank r + 1, or back by them. */
int podsim_pairwise_peer(const struct podsim_group *team, int rank, int round, int way)
{
    int by = round + 1;
    if (team->switched || team->island_starts) {
        int ranks = podsim_group_ranks(team);
        return (rank + way * by + ranks) % ranks;
    }
    int peer = 0;
    int stride = 1;
    for (int axis = PODSIM_AXES - 1; axis >= -1; axis--) {
        int size = axis >= 0 ? team->shape.size[axis] : team->islands;
        int at = rank % size + way * (by % size);
        peer += stride * (at < 0 ? at + size : at >= size ? at - size : at);
        stride *= size;
        rank /= size;
        by /= size;
    }
    return peer;
}

static int plan_round(struct podsim_plan *plan, int after, int round, int to, int from,
                      struct podsim_range sent, struct podsim_range received)
{
    struct podsim_tag tag = {0, round};
    int send = podsim_plan_send(plan, after, to, tag, sent);
    return podsim_plan_join(plan, send, podsim_plan_receive(plan, after, from, tag, received));
}

static void build(const struct podsim_task *task, struct podsim_plan *plan)
{
    struct podsim_blocks blocks;
    if (!podsim_blocks_open(&blocks, task, plan))
        return;
    podsim_plan_copy(plan, PODSIM_AT_ONCE, block_for(&blocks, task->rank),
                     block_from(&blocks, task->rank));
    int after = PODSIM_AT_ONCE;
    for (int round = 0; round < task->ranks - 1; round++) {
        int to = podsim_pairwise_peer(&task->team, task->rank, round, 1);
        int from = podsim_pairwise_peer(&task->team, task->rank, round, -1);
        after = plan_round(plan, after, round, to, from, block_for(&blocks, to),
                           block_from(&blocks, from));
    }
    podsim_blocks_release(&blocks);
}

bool podsim_pairwise_plan_rounds(const struct podsim_call *call, const struct podsim_group *group,
                                 int rank, const int *rounds, size_t count,
                                 struct podsim_plan *plan, struct podsim_error *err)
{
    struct podsim_task task = {call, podsim_team(group, call),
                               .rank = podsim_team_position(group, call, rank)};

    *plan = (struct podsim_plan){.steps = plan->steps, .capacity = plan->capacity};
    int after = PODSIM_AT_ONCE;
    for (size_t i = 0; i < count; i++) {
        int to = podsim_pairwise_peer(&task.team, task.rank, rounds[i], 1);
        int from = podsim_pairwise_peer(&task.team, task.rank, rounds[i], -1);
        after = plan_round(plan, after, rounds[i], podsim_team_member(group, call, rank, to),
                           podsim_team_member(group, call, rank, from),
                           span(PODSIM_INPUT, 0, count_between(call, task.rank, to)),
                           span(PODSIM_OUTPUT, 0, count_between(call, from, task.rank)));
    }
    return !plan->exhausted || podsim_out_of_memory(err);
}

const struct podsim_algorithm podsim_pairwise = {
    .name = "pairwise",
    .summary = "p - 1 rounds, in each of which a rank sends one block and receives one",
    .operations = OPERATION(ALL_TO_ALL) | OPERATION(ALL_TO_ALL_V),
    .build = build,
    .symmetry = PODSIM_SAME_ALONG_AXES,
};
