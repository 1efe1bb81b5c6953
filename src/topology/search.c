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

/* Even with every link in order, no route through it would be short enough. */
static bool is_out_of_the_way(const struct podsim_search *search, int chip, int to, int most_hops)
{
    return search->visits[chip].hops + podsim_topology_distance(search->topology, chip, to) >
           most_hops;
}

static void leave_chip(struct podsim_search *search, int chip, struct podsim_search_goal goal)
{
    const struct podsim_topology *topology = search->topology;
    for (int i = 0; i < GRID_EDGES; i++) {
        int edge = (i + goal.first_edge) % GRID_EDGES;
        bool back = edge % 2 == 1;
        int next = podsim_topology_step(topology, chip, edge / 2, back ? -1 : 1);
        if (next >= 0)
            cross(search, chip, next, podsim_link(back ? next : chip, (enum podsim_port)(edge / 2)),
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
        else if (most_hops == 0 || !is_out_of_the_way(search, node, goal.to, most_hops))
            leave_chip(search, node, goal);
    }
    return false;
}

bool podsim_search_run(struct podsim_search *search, struct podsim_search_goal goal)
{
    const struct podsim_topology *topology = search->topology;
    /* Most detours add two hops at most, and far fewer chips lie on such routes than are as near.
     * On a twisted torus, the distances would cost more than they save. */
    bool prunes = goal.to >= 0 && !goal.through_network && !topology->spec.switched &&
                  !topology->spec.twisted;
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
