/* Breadth-first search, for when failed links defeat arithmetic. */
#include "topology/internal.h"

#include <stdlib.h>

enum { GRID_EDGES = 2 * PODSIM_AXES };

static int network_node(const struct podsim_topology *topology)
{
    return topology->spec.chips + topology->spec.islands;
}

bool podsim_search_open(struct podsim_search *search, const struct podsim_topology *topology,
                        struct podsim_error *err)
{
    size_t nodes = (size_t)network_node(topology) + 1;
    *search = (struct podsim_search){
        .topology = topology,
        .visits = calloc(nodes, sizeof *search->visits),
        .order = calloc(nodes, sizeof *search->order),
    };
    if (search->visits && search->order)
        return true;
    podsim_search_release(search);
    podsim_out_of_memory(err);
    return false;
}

void podsim_search_release(struct podsim_search *search)
{
    free(search->visits);
    free(search->order);
    *search = (struct podsim_search){0};
}

static void cross(struct podsim_search *search, int from, int to, int link, bool inward)
{
    if (search->visits[to].stamp == search->stamp || podsim_link_share(search->topology, link) == 0)
        return;
    const struct podsim_visit *before = &search->visits[from];
    search->visits[to] = (struct podsim_visit){
        .stamp = search->stamp,
        .previous = from,
        .channel = podsim_channel(link, inward),
        .hops = before->hops + 1,
        .latency_s = before->latency_s +
                     podsim_port_speed(search->topology, podsim_link_port(link)).latency_s,
    };
    search->order[search->reached++] = to;
}

/* With every link in order, a route to `end` through a chip must make at most so many hops. */
struct detour_limit {
    int end[PODSIM_AXES];
    int most_hops; /* 0 for any */
};

static void leave_chip(struct podsim_search *search, int chip, struct podsim_search_goal goal,
                       const struct detour_limit *limit)
{
    const struct podsim_topology *topology = search->topology;
    const int *size = topology->spec.shape.size;
    int at[PODSIM_AXES];
    podsim_shape_locate(&topology->spec.shape, chip, at);
    if (limit->most_hops > 0 &&
        search->visits[chip].hops + podsim_grid_distance(topology, at, limit->end) >
            limit->most_hops)
        return;
    for (int i = 0; i < GRID_EDGES && !topology->spec.switched; i++) {
        int edge = (i + goal.first_edge) % GRID_EDGES;
        int axis = edge / 2;
        bool back = edge % 2 == 1;
        int way = back ? -1 : 1;
        bool is_at_end = at[axis] == (back ? 0 : size[axis] - 1);
        if (is_at_end && !topology->spec.wrap[axis])
            continue;
        int next = is_at_end ? podsim_topology_step(topology, chip, axis, way)
                             : chip + way * topology->stride[axis];
        if (next < topology->spec.chips)
            cross(search, chip, next, podsim_link(back ? next : chip, (enum podsim_port)axis),
                  back);
    }
    if (topology->spec.switched)
        cross(search, chip, topology->spec.chips + chip / topology->island_chips,
              podsim_link(chip, PODSIM_PORT_SWITCH), false);
    if (goal.through_network && topology->spec.islands > 1)
        cross(search, chip, network_node(topology), podsim_link(chip, PODSIM_PORT_NETWORK), false);
}

/* Islands meet only at the network, so from there only the goal's own can lead to it. */
static void leave_hub(struct podsim_search *search, int hub, struct podsim_search_goal goal)
{
    const struct podsim_topology *topology = search->topology;
    int chips = topology->spec.chips;
    bool network = hub == network_node(topology);
    int island = network ? goal.to / topology->island_chips : hub - chips;
    bool to_all = network && goal.to < 0;
    int first = to_all ? 0 : island * topology->island_chips;
    int end = to_all ? chips : first + topology->island_chips;
    for (int chip = first; chip < end && chip < chips; chip++)
        cross(search, hub, chip,
              podsim_link(chip, network ? PODSIM_PORT_NETWORK : PODSIM_PORT_SWITCH), true);
}

/* Unless `most_hops` is 0, it finds only routes so short, and the same one as without it. */
static bool run_within(struct podsim_search *search, struct podsim_search_goal goal, int most_hops)
{
    struct detour_limit limit = {.most_hops = most_hops};
    if (most_hops > 0)
        podsim_shape_locate(&search->topology->spec.shape, goal.to, limit.end);
    search->stamp++;
    search->visits[goal.from] = (struct podsim_visit){.stamp = search->stamp};
    search->order[0] = goal.from;
    search->reached = 1;
    for (int next = 0; next < search->reached; next++) {
        if (goal.to >= 0 && search->visits[goal.to].stamp == search->stamp)
            return true;
        int node = search->order[next];
        if (node >= search->topology->spec.chips)
            leave_hub(search, node, goal);
        else
            leave_chip(search, node, goal, &limit);
    }
    return false;
}

bool podsim_search_run(struct podsim_search *search, struct podsim_search_goal goal)
{
    const struct podsim_topology *topology = search->topology;
    /* Most detours add two hops at most, and few of the chips as near lie on such a route. */
    bool prunes = goal.to >= 0 && !goal.through_network && !topology->spec.switched;
    return (prunes &&
            run_within(search, goal, podsim_topology_distance(topology, goal.from, goal.to) + 2)) ||
           run_within(search, goal, 0);
}

bool podsim_topology_partition(const struct podsim_topology *topology, int *labels, int *count,
                               struct podsim_error *err)
{
    struct podsim_search search;
    if (!podsim_search_open(&search, topology, err))
        return false;
    int chips = topology->spec.chips;
    *count = 0;
    for (int chip = 0; chip < chips; chip++) {
        if (search.visits[chip].stamp != 0)
            continue;
        podsim_search_run(&search, (struct podsim_search_goal){chip, -1, true, 0});
        for (int i = 0; i < search.reached; i++)
            if (search.order[i] < chips)
                labels[search.order[i]] = *count;
        ++*count;
    }
    podsim_search_release(&search);
    return true;
}
