/* A collective: an all-reduce in which every rank passes its whole sum so far to the next on the
 * ring. With p ranks and n bytes it takes (p - 1)(latency + n / bandwidth): half the rounds of
 * `ring`, and so faster when n is small. */
#include "podsim/plugin.h"

static void build(const struct podsim_task *task, struct podsim_plan *plan)
{
    int position = podsim_ring_position(&task->team, task->rank);
    int next = podsim_ring_rank(&task->team, (position + 1) % task->ranks);
    int previous = podsim_ring_rank(&task->team, (position + task->ranks - 1) % task->ranks);
    const struct podsim_range input = {.buffer = PODSIM_INPUT, .length = task->call->count};
    const struct podsim_range output = {.buffer = PODSIM_OUTPUT, .length = task->call->count};

    int folded = PODSIM_AT_ONCE;
    for (int round = 0; round < task->ranks - 1; round++) {
        const struct podsim_tag tag = {.round = round};
        int sent = podsim_plan_send(plan, folded, next, tag, round == 0 ? input : output);
        /* The fold overwrites what is being sent, so it waits for the send. */
        folded = podsim_plan_fold(plan, sent, previous, tag, input, output);
    }
}

static const struct podsim_algorithm relay = {
    .name = "relay",
    .summary = "p - 1 rounds, in each of which the whole buffer moves one rank on",
    .operations = 1U << PODSIM_ALL_REDUCE,
    .build = build,
    .symmetry = PODSIM_SAME_ALONG_RING,
};

const struct podsim_plugin podsim_plugin = {
    .version = PODSIM_PLUGIN_VERSION, .algorithms = &relay, .algorithm_count = 1};
