/* What each operation takes and gives. */
#include "collective/build.h"

/* How many times `count` elements a buffer holds. */
enum extent { NOTHING, ONE, ONE_AT_ROOT, EACH, EACH_AT_ROOT };

static const struct operation {
    const char *name;
    enum extent input, output;
    bool reduces;
} operations[PODSIM_OPERATIONS] = {
    [PODSIM_ALL_REDUCE] = {"all_reduce", ONE, ONE, true},
    [PODSIM_ALL_GATHER] = {"all_gather", ONE, EACH, false},
    [PODSIM_REDUCE_SCATTER] = {"reduce_scatter", EACH, ONE, true},
    [PODSIM_ALL_TO_ALL] = {"all_to_all", EACH, EACH, false},
    [PODSIM_ALL_TO_ALL_V] = {"all_to_all_v", NOTHING, NOTHING, false},
    [PODSIM_BROADCAST] = {"broadcast", ONE_AT_ROOT, ONE, false},
    [PODSIM_REDUCE] = {"reduce", ONE, ONE_AT_ROOT, true},
    [PODSIM_GATHER] = {"gather", ONE, EACH_AT_ROOT, false},
    [PODSIM_SCATTER] = {"scatter", EACH_AT_ROOT, ONE, false},
    [PODSIM_PERMUTE] = {"permute", ONE, ONE, false},
    [PODSIM_BARRIER] = {"barrier", NOTHING, NOTHING, false},
};

const char *podsim_operation_name(enum podsim_operation operation)
{
    return (unsigned)operation < PODSIM_OPERATIONS ? operations[operation].name : "unknown";
}

bool podsim_operation_reduces(enum podsim_operation operation)
{
    return operations[operation].reduces;
}

static bool only_at_root(enum extent extent)
{
    return extent == ONE_AT_ROOT || extent == EACH_AT_ROOT;
}

bool podsim_operation_has_root(enum podsim_operation operation)
{
    return only_at_root(operations[operation].input) || only_at_root(operations[operation].output);
}

static uint64_t length_of(enum extent extent, uint64_t count, int ranks, bool is_root)
{
    if (extent == NOTHING || (only_at_root(extent) && !is_root))
        return 0;
    return extent == EACH || extent == EACH_AT_ROOT ? count * ranks : count;
}

struct podsim_lengths podsim_call_lengths(const struct podsim_call *call,
                                          const struct podsim_group *group, int rank)
{
    struct podsim_group team = podsim_team(group, call);
    int ranks = podsim_group_ranks(&team);
    int position = podsim_team_position(group, call, rank);
    const struct operation *operation = &operations[call->operation];
    struct podsim_lengths lengths = {
        length_of(operation->input, call->count, ranks, position == call->root),
        length_of(operation->output, call->count, ranks, position == call->root),
    };
    for (int peer = 0; call->operation == PODSIM_ALL_TO_ALL_V && peer < ranks; peer++) {
        lengths.input += call->counts.between(call->counts.context, position, peer);
        lengths.output += call->counts.between(call->counts.context, peer, position);
    }
    return lengths;
}
