#include "sim/cost/cargo.h"

#include "collective/workspace.h"
#include "sim/cost/solo.h"

#include <stdlib.h>

struct cargo {
    const struct program *program;
    struct sample *sample;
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

static bool load_cargo(struct cargo *cargo, const struct stage *stage, const struct act *act)
{
    const struct podsim_group *group = &stage->layout.group;
    size_t nodes = act->program.nodes.count;
    cargo->program = &act->program;
    cargo->type = act->call.type;
    cargo->sample = sample_create(&act->call, group);
    cargo->ranks = podsim_group_ranks(group);
    cargo->plans = allocate(cargo->ranks, sizeof *cargo->plans);
    cargo->workspaces = allocate(cargo->ranks, sizeof *cargo->workspaces);
    cargo->first_node = allocate(cargo->ranks, sizeof(int));
    cargo->rank_of = allocate(nodes, sizeof(int));
    cargo->messages = allocate(nodes, sizeof(void *));
    for (int rank = 0, node = 0; rank < cargo->ranks; rank++) {
        struct podsim_plan *plan = &cargo->plans[rank];
        if (!podsim_plan_build(act->algorithm, &act->call, group, rank, plan, cargo->err) ||
            !podsim_workspace_open(&cargo->workspaces[rank], &act->call, group, rank, plan,
                                   sample_input(cargo->sample, rank),
                                   sample_output(cargo->sample, rank), cargo->err))
            return false;
        cargo->first_node[rank] = node;
        for (int i = 0; i < plan->count; i++)
            cargo->rank_of[node++] = rank;
    }
    return true;
}

static void move_data(void *context, int node)
{
    struct cargo *cargo = context;
    int rank = cargo->rank_of[node];
    const struct podsim_step *step = &cargo->plans[rank].steps[node - cargo->first_node[rank]];
    if (step->action == PODSIM_SEND) {
        void *message = allocate(podsim_message_bytes(step, cargo->type), 1);
        podsim_workspace_pack(&cargo->workspaces[rank], step, message);
        cargo->messages[cargo->program->nodes.items[node].receive] = message;
        return;
    }
    cargo->sound = cargo->sound && podsim_workspace_apply(&cargo->workspaces[rank], step,
                                                          cargo->messages[node], cargo->err);
    free(cargo->messages[node]);
}

bool cargo_play(const struct stage *stage, double *time_s, struct verdict *verdict,
                struct podsim_error *err)
{
    static struct cargo cargo;
    cargo = (struct cargo){.err = err, .sound = true};
    const struct act *act = stage->acts.items;
    if (!load_cargo(&cargo, stage, act) ||
        !solo_play(act, (struct execution_hooks){&cargo, .reached = move_data}, time_s, err))
        return false;
    for (int rank = 0; rank < cargo.ranks; rank++)
        podsim_workspace_finish(&cargo.workspaces[rank]);
    *verdict = sample_judge(cargo.sample);
    return cargo.sound;
}
