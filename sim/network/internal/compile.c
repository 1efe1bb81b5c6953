#include "sim/network/internal/compile.h"

#include "topology/route.h"

#include <stdlib.h>

/* One end of a message, named as its receiver sees it. */
struct end {
    int to, from;
    struct podsim_tag tag;
    int node;
    unsigned bytes_check;
};

struct compiler {
    const struct compile_request *request;
    const struct podsim_topology_spec *spec;
    int multiplicity;
    struct program *program;
    struct podsim_router *router;
    struct podsim_plan plan;
    struct podsim_error *err;

    int *link_of_channel; /* these two hold an index plus one, or 0 */
    int *route_to_peer;
    size_t first_route; /* of the current rank */

    LIST(struct end) sends;
    LIST(struct end) receives; /* rank by rank, and sorted within each */
    size_t *first_receive;
};

static int add_link(struct compiler *compiler, struct link_spec link)
{
    APPEND(compiler->program->links, link);
    return (int)compiler->program->links.count - 1;
}

static int link_for_channel(struct compiler *compiler, int channel)
{
    const struct compile_request *request = compiler->request;
    int link = podsim_channel_link(channel);
    bool inward = podsim_channel_inward(channel);
    if (compiler->multiplicity > 1)
        link = shifted_link(compiler->spec, link,
                            fold_shift(&request->fold, compiler->spec, podsim_link_chip(link)));
    int *known = &compiler->link_of_channel[podsim_channel(link, inward)];
    if (*known)
        return *known - 1;

    struct link_spec spec = {
        .name = {request->family,
                 podsim_channel(network_view_fleet_link(request->of.view, link), inward)},
        .bytes_per_s = podsim_topology_link(request->of.layout->topology, link).speed.bytes_per_s,
        .traffic_bytes_per_s = network_view_traffic(request->of.view, link),
    };
    *known = add_link(compiler, spec) + 1;
    return *known - 1;
}

/* Every chip that this one stands for sends through the same uplinks. Returns the links added. */
static int add_uplinks(struct compiler *compiler, int from, int to)
{
    const struct network_view *view = compiler->request->of.view;
    int pods[2];
    if (!network_view_crosses_uplinks(view, from, to, pods))
        return 0;
    for (int inward = 0; inward < 2; inward++) {
        struct link_name name = {FAMILY_UPLINKS, podsim_channel(pods[inward], inward)};
        int link = add_link(compiler, (struct link_spec){name, view->uplink_bytes_per_s, 0});
        for (int i = 0; i < compiler->multiplicity; i++)
            APPEND(compiler->program->route_links, link);
    }
    return 2 * compiler->multiplicity;
}

static int heading_of(const struct podsim_route *route)
{
    if (route->hops == 0)
        return 0;
    int channel = route->channels[0];
    return podsim_channel(podsim_link_port(podsim_channel_link(channel)),
                          podsim_channel_inward(channel));
}

static bool add_route(struct compiler *compiler, int rank, int peer)
{
    struct program *program = compiler->program;
    int from = podsim_layout_chip(compiler->request->of.layout, rank);
    int to = podsim_layout_chip(compiler->request->of.layout, peer);
    struct podsim_route route;
    if (!podsim_route(compiler->router, from, to, &route, compiler->err))
        return false;
    size_t first = program->route_links.count;
    for (int i = 0; i < route.paths * route.hops; i++) {
        int link = link_for_channel(compiler, route.channels[i]);
        APPEND(program->route_links, link);
    }
    int links =
        route.hops + add_uplinks(compiler, from, to); /* between islands there is one path */
    APPEND(program->routes,
           (struct program_route){first, route.paths, links, route.latency_s, heading_of(&route)});
    return true;
}

/* A rank's memory is one more link, which its reductions and copies share. */
static void add_memory_route(struct compiler *compiler, int rank)
{
    const struct compile_request *request = compiler->request;
    struct program *program = compiler->program;
    int own_link = podsim_link(podsim_layout_chip(request->of.layout, rank), PODSIM_PORT_NETWORK);
    int chip = podsim_link_chip(network_view_fleet_link(request->of.view, own_link));
    struct link_name name = request->family == FAMILY_CHANNELS
                                ? (struct link_name){FAMILY_MEMORIES, chip}
                                : (struct link_name){request->family, -1 - chip};
    int link =
        add_link(compiler, (struct link_spec){name, request->of.view->memory_bytes_per_s, 0});
    APPEND(program->routes, (struct program_route){program->route_links.count, 1, 1, 0, 0});
    APPEND(program->route_links, link);
}

/* The route to a peer or, for the rank itself, through its memory; -1 on failure. */
static int route_to(struct compiler *compiler, int rank, int peer)
{
    int *known = &compiler->route_to_peer[peer];
    if ((size_t)*known > compiler->first_route)
        return *known - 1;
    *known = (int)compiler->program->routes.count + 1;
    if (peer == rank)
        add_memory_route(compiler, rank);
    else if (!add_route(compiler, rank, peer))
        return -1;
    return *known - 1;
}

static unsigned check_of(const struct podsim_range *range)
{
    return (unsigned)hash_mix(podsim_range_elements(range));
}

static void note_send(struct compiler *compiler, int rank, const struct podsim_step *step, int node)
{
    struct end end = {step->peer, rank, step->tag, node, check_of(&step->from)};
    if (compiler->multiplicity > 1) {
        struct shift shift = fold_shift(&compiler->request->fold, compiler->spec, step->peer);
        end.to = shifted_chip(compiler->spec, step->peer, shift);
        end.from = shifted_chip(compiler->spec, rank, shift);
    }
    APPEND(compiler->sends, end);
}

static bool add_node(struct compiler *compiler, int rank, const struct podsim_step *step)
{
    struct program *program = compiler->program;
    const struct collective_instance *instance = &compiler->request->of;
    int index = (int)program->nodes.count;
    struct node node = {.route = -1, .receive = -1};
    node.waits = (unsigned char)((step->after[0] >= 0) + (step->after[1] >= 0));
    if (step->action == PODSIM_SEND) {
        node.bytes = instance_message_bytes(instance, step);
        node.route = route_to(compiler, rank, step->peer);
        if (node.route < 0)
            return false;

        note_send(compiler, rank, step, index);
        program->sent_bytes += node.bytes;
    } else {
        node.bytes = instance_memory_bytes(instance, step);
        node.route = node.bytes > 0 ? route_to(compiler, rank, rank) : -1;
    }
    if (step->action != PODSIM_SEND && podsim_step_has_peer(step)) {
        node.waits++;
        APPEND(compiler->receives,
               (struct end){rank, step->peer, step->tag, index, check_of(&step->to)});
    }
    APPEND(program->nodes, node);
    return true;
}

/* Lists, for each of the rank's nodes, those that wait for it. */
static void link_waits(struct compiler *compiler, size_t first_node)
{
    const struct podsim_plan *plan = &compiler->plan;
    struct program *program = compiler->program;
    struct node *nodes = program->nodes.items + first_node;
    for (int i = 0; i < plan->count; i++)
        for (int j = 0; j < 2; j++)
            if (plan->steps[i].after[j] >= 0)
                nodes[plan->steps[i].after[j]].first_waiting++;
    /* From counts to the ends of runs; filling each run backwards then leaves its start. */
    struct int_list *waiting = &program->waiting;
    for (int i = 0; i < plan->count; i++) {
        waiting->count += nodes[i].first_waiting;
        nodes[i].first_waiting = (int)waiting->count;
    }
    waiting->items = reserve(waiting->items, &waiting->capacity, waiting->count, sizeof(int));
    for (int i = plan->count - 1; i >= 0; i--)
        for (int j = 0; j < 2; j++)
            if (plan->steps[i].after[j] >= 0)
                waiting->items[--nodes[plan->steps[i].after[j]].first_waiting] =
                    (int)first_node + i;
}

static int by_name(const void *a, const void *b)
{
    const struct end *first = a;
    const struct end *second = b;
    if (first->from != second->from)
        return first->from - second->from;
    if (first->tag.lane != second->tag.lane)
        return first->tag.lane - second->tag.lane;
    return first->tag.round - second->tag.round;
}

static bool add_rank(struct compiler *compiler, int rank)
{
    if (!instance_plan(&compiler->request->of, rank, &compiler->plan, compiler->err))
        return false;
    size_t first_node = compiler->program->nodes.count;
    compiler->first_route = compiler->program->routes.count;
    for (int i = 0; i < compiler->plan.count; i++)
        if (!add_node(compiler, rank, &compiler->plan.steps[i]))
            return false;
    link_waits(compiler, first_node);
    size_t first = compiler->first_receive[rank];
    if (compiler->receives.count > first)
        qsort(compiler->receives.items + first, compiler->receives.count - first,
              sizeof(struct end), by_name);
    return true;
}

static bool match_messages(struct compiler *compiler)
{
    const char *name = compiler->request->of.algorithm->name;
    if (compiler->sends.count != compiler->receives.count)
        return podsim_fail(compiler->err, PODSIM_ILLEGAL_DECISION,
                           "%s plans %zu sends and %zu receives", name, compiler->sends.count,
                           compiler->receives.count);
    for (size_t i = 0; i < compiler->sends.count; i++) {
        const struct end *send = &compiler->sends.items[i];
        const size_t *first = &compiler->first_receive[send->to];
        struct end *receive = bsearch(send, compiler->receives.items + first[0],
                                      first[1] - first[0], sizeof *send, by_name);
        if (!receive || receive->node < 0 || receive->bytes_check != send->bytes_check)
            return podsim_fail(
                compiler->err, PODSIM_ILLEGAL_DECISION,
                "%s: rank %d expects no such message from rank %d in lane %d, round %d", name,
                send->to, send->from, send->tag.lane, send->tag.round);
        compiler->program->nodes.items[send->node].receive = receive->node;
        receive->node = -1;
    }
    return true;
}

static bool stands_for_itself(const struct compiler *compiler, int rank)
{
    if (compiler->multiplicity == 1)
        return true;
    struct shift shift = fold_shift(&compiler->request->fold, compiler->spec, rank);
    return !shift.islands && !shift.along[0] && !shift.along[1] && !shift.along[2];
}

bool compile(const struct compile_request *request, struct program *out, struct podsim_error *err)
{
    const struct podsim_topology_spec *spec = podsim_topology_spec(request->of.layout->topology);
    int ranks = podsim_group_ranks(&request->of.layout->group);
    *out = (struct program){.launch_overhead_s = request->of.view->launch_overhead_s};
    struct compiler compiler = {
        .request = request,
        .spec = spec,
        .multiplicity = fold_multiplicity(&request->fold, spec),
        .program = out,
        .router = checked(podsim_router_create(request->of.layout->topology, NULL)),
        .err = err,
        .link_of_channel = allocate((size_t)spec->chips * PODSIM_PORTS * 2, sizeof(int)),
        .route_to_peer = allocate(ranks, sizeof(int)),
        .first_receive = allocate((size_t)ranks + 1, sizeof(size_t)),
    };
    bool compiled = true;
    for (int rank = 0; compiled && rank < ranks; rank++) {
        compiled = !stands_for_itself(&compiler, rank) || add_rank(&compiler, rank);
        compiler.first_receive[rank + 1] = compiler.receives.count;
    }
    compiled = compiled && match_messages(&compiler);
    APPEND(out->nodes, (struct node){.first_waiting = (int)out->waiting.count});
    out->messages = (double)compiler.sends.count;

    if (out->messages == 0)
        out->launch_overhead_s = 0; /* a team of one launches nothing */

    podsim_router_destroy(compiler.router);
    podsim_plan_release(&compiler.plan);
    free(compiler.link_of_channel);
    free(compiler.route_to_peer);
    free(compiler.sends.items);
    free(compiler.receives.items);
    free(compiler.first_receive);
    return compiled;
}
