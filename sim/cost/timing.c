#include "sim/cost/timing.h"

#include "collective/workspace.h"
#include "sim/cost/stage.h"
#include "topology/route.h"

#include <stdlib.h>

/* Real buffers, moved in the order in which the simulation reaches each step. */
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

struct trial {
    struct cargo cargo;
    double time_s;
    bool finished;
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
    struct cargo *cargo = &((struct trial *)context)->cargo;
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

static void note_finish(void *context)
{
    struct trial *trial = context;
    trial->time_s = engine_now();
    trial->finished = true;
    engine_stop();
}

static bool play(const struct stage *stage, const struct act *act, struct timing *timing,
                 struct podsim_error *err)
{
    static struct trial trial; /* this process ends with the probe */
    trial.cargo = (struct cargo){.err = err, .sound = true};
    if (stage->moves_data && !load_cargo(&trial.cargo, stage, act))
        return false;
    execution_start(&act->program, 1,
                    (struct execution_hooks){&trial, note_finish,
                                             .reached = stage->moves_data ? move_data : NULL});
    engine_run();
    if (!trial.finished)
        return podsim_fail(err, PODSIM_ILLEGAL_DECISION,
                           "%s: its ranks wait for each other for ever", act->algorithm->name);
    timing->time_s = trial.time_s;
    for (int rank = 0; rank < trial.cargo.ranks; rank++)
        podsim_workspace_finish(&trial.cargo.workspaces[rank]);
    if (stage->moves_data)
        timing->verdict = sample_judge(trial.cargo.sample);
    return trial.cargo.sound;
}

static void find_busiest(const struct program *program, struct timing *timing)
{
    double *bytes = program_link_bytes(program);
    double longest_s = 0;
    for (size_t i = 0; i < program->links.count; i++) {
        const struct link_spec *link = &program->links.items[i];
        if (link->name.family != FAMILY_UPLINKS && bytes[i] / link->bytes_per_s > longest_s) {
            longest_s = bytes[i] / link->bytes_per_s;
            timing->busiest_channel = link->name.number;
            timing->busiest_bytes = bytes[i];
            timing->busiest_bytes_per_s = link->bytes_per_s;
        }
    }
    free(bytes);
}

/* A ring that was unrolled loads all its links alike, so the first stands for the busiest. */
static int first_ring_channel(const struct stage *stage)
{
    const struct podsim_layout *layout = &stage->layout;
    struct podsim_router *router = checked(podsim_router_create(stage->topology, NULL));
    struct podsim_route route;
    int next = podsim_ring_rank(&layout->group, 1 % podsim_group_ranks(&layout->group));
    bool routed = podsim_route(router, podsim_layout_chip(layout, 0),
                               podsim_layout_chip(layout, next), &route, NULL);
    int channel = routed && route.hops > 0 ? route.channels[0] : -1;
    podsim_router_destroy(router);
    return channel;
}

static bool simulate(struct stage *stage, struct timing_options options, struct timing *timing,
                     struct podsim_error *err)
{
    const struct act *act = stage->acts.items;
    if (options.verify && !sample_fits(act->algorithm, &act->call, &stage->layout.group, err))
        return false;
    int ring_channel = first_ring_channel(stage);
    static struct network network;
    if (!stage_build(stage, options.exact || options.verify ? FAMILY_CHANNELS : 1, &network, err))
        return false;
    timing->messages_played = act->program.messages;
    timing->ranks_played = podsim_group_ranks(&stage->layout.group) /
                           fold_multiplicity(&stage->fold, podsim_topology_spec(stage->topology));
    if (options.explain)
        find_busiest(&act->program, timing);
    if (stage->unrolled && timing->busiest_channel >= 0)
        timing->busiest_channel = ring_channel;
    return play(stage, act, timing, err);
}

static bool probe_timing(struct parcel *request, struct parcel *answer, struct podsim_error *err)
{
    static struct stage stage;
    static struct collective collective;
    struct timing_options options;
    TAKE(request, options);
    TAKE(request, collective);
    collective.weights = parcel_take_array(request, &collective.weight_count, sizeof(double));
    if (!stage_open(&stage, site_unpack(request), err))
        return false;
    stage.moves_data = options.verify;
    if (!stage_add(&stage, &collective, NULL, err))
        return false;

    const struct act *act = stage.acts.items;
    struct podsim_group team = collective_team(&collective, &stage.layout.group);
    struct timing timing = {act->algorithm, podsim_group_ranks(&team),
                            .passed_over = act->passed_over, .busiest_channel = -1};
    if (options.explain &&
        !podsim_estimate(act->algorithm, &act->call, &stage.layout, &timing.estimate, err))
        return false;
    if (timing.ranks > 1)
        timing.bound_s =
            stage.site.launch_overhead_s + podsim_lower_bound(&act->call, &stage.layout);
    if (!options.choose_only && !simulate(&stage, options, &timing, err))
        return false;
    /* An algorithm that meets the bound must not seem to beat it by rounding. */
    if (timing.time_s < timing.bound_s && timing.time_s > timing.bound_s * (1 - 1e-6))
        timing.bound_s = timing.time_s;
    PUT(answer, timing);
    return true;
}

bool time_collective(struct prober *prober, const struct site *site,
                     const struct collective *collective, struct timing_options options,
                     struct timing *out, struct podsim_error *err)
{
    struct parcel request = {0};
    struct parcel answer = {0};
    PUT(&request, options);
    PUT(&request, *collective);
    parcel_put_array(&request, collective->weights, collective->weight_count, sizeof(double));
    site_pack(site, &request);
    bool timed = probe(prober, probe_timing, &request, &answer, err);
    if (timed)
        TAKE(&answer, *out);
    free(request.bytes);
    free(answer.bytes);
    return timed;
}
