#include "sim/network/internal/coarse_ring.h"

#include <math.h>
#include <string.h>

static const int most_ranks_in_full = 256;

static bool only_passes(const struct podsim_algorithm *algorithm, const struct podsim_call *call)
{
    bool circulates = call->operation == PODSIM_ALL_REDUCE ||
                      call->operation == PODSIM_ALL_GATHER ||
                      call->operation == PODSIM_REDUCE_SCATTER;
    return circulates &&
           (strcmp(algorithm->name, "ring") == 0 || strcmp(algorithm->name, "axis_ring") == 0 ||
            strcmp(algorithm->name, "torus") == 0);
}

/* In any other order, hops are long and cross everywhere: expensive to play, and unlike latency
 * messages. */
static bool follows_chip_ids(const struct podsim_layout *layout, int ranks)
{
    for (int rank = 1; rank < ranks; rank++)
        if (layout->chips[rank] < layout->chips[rank - 1])
            return false;
    return true;
}

bool coarse_suits(const struct podsim_layout *layout, const struct podsim_algorithm *algorithm,
                  const struct podsim_call *call)
{
    struct podsim_group team = podsim_team(&layout->group, call);
    int ranks = podsim_group_ranks(&layout->group);
    bool is_flat = layout->chips && !team.switched && !team.wrap[0] && team.shape.size[0] == ranks;
    /* A third channel would share every link with the first, which latency messages do not feel. */
    return is_flat && ranks > most_ranks_in_full && call->channels <= 2 &&
           only_passes(algorithm, call) && follows_chip_ids(layout, ranks);
}

static int real_rank(int ranks, int position)
{
    return (int)lround(position * coarse_grain(ranks));
}

static struct podsim_call coarse_call(struct podsim_call call, int ranks)
{
    bool counts_all_blocks = call.operation == PODSIM_ALL_REDUCE;
    uint64_t block = counts_all_blocks ? (call.count + ranks - 1) / ranks : call.count;
    call.count = (uint64_t)round((double)block * coarse_grain(ranks));
    call.count *= counts_all_blocks ? COARSE_RANKS : 1;
    return call;
}

/* The next send still waits for the bytes to leave, but the receiver waits only for the latency
 * message. */
static void add_latency_message(struct podsim_plan *plan, int index)
{
    struct podsim_step step = plan->steps[index];
    struct podsim_tag latency_message = {-1 - step.tag.lane, step.tag.round};
    if (step.action == PODSIM_SEND) {
        podsim_plan_send(plan, step.after[0], step.peer, latency_message, step.from);
        return;
    }
    plan->steps[index].tag = latency_message;
    podsim_plan_receive(plan, PODSIM_AT_ONCE, step.peer, step.tag, step.to);
}

bool coarse_plan_build(const struct podsim_algorithm *algorithm, const struct podsim_call *call,
                       int ranks, int rank, struct podsim_plan *plan, struct podsim_error *err)
{
    int position = (int)lround(rank / coarse_grain(ranks));
    plan->count = 0;
    if (real_rank(ranks, position) != rank)
        return true;
    const struct podsim_call coarse = coarse_call(*call, ranks);
    const struct podsim_group group = podsim_group_flat(COARSE_RANKS);
    if (!podsim_plan_build(algorithm, &coarse, &group, position, plan, err))
        return false;
    for (int i = plan->count - 1; i >= 0; i--) {
        if (!podsim_step_has_peer(&plan->steps[i]))
            continue;
        plan->steps[i].peer = real_rank(ranks, plan->steps[i].peer);
        add_latency_message(plan, i);
    }
    return !plan->exhausted || podsim_out_of_memory(err);
}

double coarse_messages(int ranks, double sends)
{
    return round(sends / 2 * coarse_grain(ranks) * ranks / COARSE_RANKS);
}
