/* Every message at once, straight to the rank that needs it. One round, so the least latency; but a
 * reduction moves p - 1 whole buffers into each rank that keeps the result. */
#include "collective/algorithms.h"

static const struct podsim_tag only_round = {0, 0};

static void exchange_blocks(const struct podsim_task *task, struct podsim_plan *plan)
{
    struct podsim_blocks blocks;
    if (!podsim_blocks_open(&blocks, task, plan))
        return;
    for (int peer = 0; peer < task->ranks; peer++) {
        if (peer == task->rank) {
            podsim_plan_copy(plan, PODSIM_AT_ONCE, block_for(&blocks, peer),
                             block_from(&blocks, peer));
        } else {
            podsim_plan_send(plan, PODSIM_AT_ONCE, peer, only_round, block_for(&blocks, peer));
            podsim_plan_receive(plan, PODSIM_AT_ONCE, peer, only_round, block_from(&blocks, peer));
        }
    }
    podsim_blocks_release(&blocks);
}

static void pass_to_next(const struct podsim_task *task, struct podsim_plan *plan)
{
    int position = podsim_ring_position(&task->team, task->rank);
    int next = podsim_ring_rank(&task->team, (position + 1) % task->ranks);
    int previous = podsim_ring_rank(&task->team, (position + task->ranks - 1) % task->ranks);
    podsim_plan_send(plan, PODSIM_AT_ONCE, next, only_round,
                     span(PODSIM_INPUT, 0, task->call->count));
    podsim_plan_receive(plan, PODSIM_AT_ONCE, previous, only_round,
                        span(PODSIM_OUTPUT, 0, task->call->count));
}

static bool sends_to(const struct podsim_call *call, int from, int to)
{
    if (call->operation == PODSIM_BROADCAST || call->operation == PODSIM_SCATTER)
        return from == call->root;
    return !podsim_operation_has_root(call->operation) || to == call->root;
}

/* Each rank that sends to this one fills a slot of `count` elements. */
static void collect(const struct podsim_task *task, struct podsim_plan *plan)
{
    const struct podsim_call *call = task->call;
    enum podsim_operation operation = call->operation;
    uint64_t count = operation == PODSIM_BARRIER ? 0 : call->count;
    bool scatters = operation == PODSIM_SCATTER || operation == PODSIM_REDUCE_SCATTER;
    bool one_slot = operation == PODSIM_SCATTER || operation == PODSIM_BROADCAST;
    bool combines = podsim_operation_reduces(operation) && sends_to(call, task->rank, task->rank);
    struct podsim_range slots =
        combines ? podsim_plan_scratch(plan, count * task->ranks) : span(PODSIM_OUTPUT, 0, 0);

    bool meets_only_root = podsim_operation_has_root(operation) && task->rank != call->root;
    int end = meets_only_root ? call->root + 1 : task->ranks;
    int filled = PODSIM_AT_ONCE;
    for (int peer = meets_only_root ? call->root : 0; peer < end; peer++) {
        struct podsim_range piece = span(PODSIM_INPUT, scatters ? peer * count : 0, count);
        struct podsim_range slot = span(slots.buffer, one_slot ? 0 : peer * count, count);
        if (peer != task->rank && sends_to(call, task->rank, peer))
            podsim_plan_send(plan, PODSIM_AT_ONCE, peer, only_round, piece);
        if (!sends_to(call, peer, task->rank))
            continue;
        int step = peer == task->rank
                       ? podsim_plan_copy(plan, PODSIM_AT_ONCE, piece, slot)
                       : podsim_plan_receive(plan, PODSIM_AT_ONCE, peer, only_round, slot);
        if (combines)
            filled = podsim_plan_join(plan, filled, step);
    }
    if (combines)
        podsim_plan_combine(plan, filled, slots, span(PODSIM_OUTPUT, 0, count));
}

static void build(const struct podsim_task *task, struct podsim_plan *plan)
{
    enum podsim_operation operation = task->call->operation;
    if (operation == PODSIM_ALL_TO_ALL || operation == PODSIM_ALL_TO_ALL_V)
        exchange_blocks(task, plan);
    else if (operation == PODSIM_PERMUTE)
        pass_to_next(task, plan);
    else
        collect(task, plan);
}

const struct podsim_algorithm podsim_direct = {
    .name = "direct",
    .summary = "every pair at once, in one round",
    .operations = (1U << PODSIM_OPERATIONS) - 1,
    .build = build,
    .symmetry = PODSIM_SAME_ALONG_AXES,
};
