#include "sim/network/internal/payload.h"

#include "collective/workspace.h"
#include "sim/network/internal/single_collective.h"

#include <stdlib.h>

struct payload {
    const struct program *program;
    struct test_data *data;
    int ranks;
    struct podsim_plan *plans;
    struct podsim_workspace *workspaces;
    int *rank_of;    /* by node */
    int *first_node; /* by rank */
    void **messages; /* by receiving node */
    enum podsim_type type;
    struct podsim_error *err;
    bool sound;
};

static bool load_payload(struct payload *payload, const struct compiled_collectives *compiled,
                         const struct compiled_collective *item)
{
    const struct podsim_group *group = &compiled->layout.group;
    size_t nodes = item->program.nodes.count;
    payload->program = &item->program;
    payload->type = item->call.type;
    payload->data = test_data_create(&item->call, group);
    payload->ranks = podsim_group_ranks(group);
    payload->plans = allocate(payload->ranks, sizeof *payload->plans);
    payload->workspaces = allocate(payload->ranks, sizeof *payload->workspaces);
    payload->first_node = allocate(payload->ranks, sizeof(int));
    payload->rank_of = allocate(nodes, sizeof(int));
    payload->messages = allocate(nodes, sizeof(void *));
    for (int rank = 0, node = 0; rank < payload->ranks; rank++) {
        struct podsim_plan *plan = &payload->plans[rank];
        if (!podsim_plan_build(item->algorithm, &item->call, group, rank, plan, payload->err) ||
            !podsim_workspace_open(&payload->workspaces[rank], &item->call, group, rank, plan,
                                   test_data_input(payload->data, rank),
                                   test_data_output(payload->data, rank), payload->err))
            return false;
        payload->first_node[rank] = node;
        for (int i = 0; i < plan->count; i++)
            payload->rank_of[node++] = rank;
    }
    return true;
}

static void move_data(void *context, int node)
{
    struct payload *payload = context;
    int rank = payload->rank_of[node];
    const struct podsim_step *step = &payload->plans[rank].steps[node - payload->first_node[rank]];
    if (step->action == PODSIM_SEND) {
        void *message = allocate(podsim_message_bytes(step, payload->type), 1);
        podsim_workspace_pack(&payload->workspaces[rank], step, message);
        payload->messages[payload->program->nodes.items[node].receive] = message;
        return;
    }
    payload->sound =
        payload->sound && podsim_workspace_apply(&payload->workspaces[rank], step,
                                                 payload->messages[node], payload->err);
    free(payload->messages[node]);
}

bool payload_play(const struct compiled_collectives *compiled, double *time_s,
                  struct verification *verification, struct podsim_error *err)
{
    static struct payload payload;
    payload = (struct payload){.err = err, .sound = true};
    const struct compiled_collective *item = compiled->list.items;
    if (!load_payload(&payload, compiled, item) ||
        !single_collective_play(item, (struct execution_hooks){&payload, .reached = move_data},
                                time_s, err))
        return false;
    for (int rank = 0; rank < payload.ranks; rank++)
        podsim_workspace_finish(&payload.workspaces[rank]);
    *verification = test_data_verify(payload.data);
    return payload.sound;
}
