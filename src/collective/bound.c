/* A lower bound on any algorithm's time, from the bytes that must cross a rank's links or a cut. */
#include "collective/estimate.h"

#include "collective/team.h"
#include "topology/internal.h"

#include <math.h>
#include <string.h>

/* Whether the group's axes are the topology's own, so that a team's routes keep to its axes. */
static bool matches_grid(const struct podsim_layout *layout)
{
    const struct podsim_topology_spec *spec = &layout->topology->spec;
    return !layout->chips && !spec->twisted && !spec->switched &&
           podsim_group_ranks(&layout->group) == spec->chips &&
           memcmp(layout->group.shape.size, spec->shape.size, sizeof spec->shape.size) == 0;
}

/* The bandwidth out of a chip, over the links that the call's routes can take. */
static double capacity_of(const struct podsim_call *call, const struct podsim_layout *layout,
                          int chip)
{
    const struct podsim_topology *topology = layout->topology;
    bool keeps_to_axes = call->axes && matches_grid(layout) && topology->failed_links == 0;
    int chips[2 * PODSIM_AXES];
    int links[2 * PODSIM_AXES + 2];
    int count = podsim_topology_neighbours(topology, chip, chips, links);
    links[count++] = podsim_link(chip, PODSIM_PORT_SWITCH);
    links[count++] = podsim_link(chip, PODSIM_PORT_NETWORK);

    double capacity = 0;
    for (int i = 0; i < count; i++) {
        enum podsim_port port = podsim_link_port(links[i]);
        bool unused = keeps_to_axes && (int)port < PODSIM_AXES && !(call->axes & (1U << port));
        if (!unused && podsim_topology_has_link(topology, links[i]))
            capacity += podsim_topology_link(topology, links[i]).speed.bytes_per_s;
    }
    return capacity;
}

/* The larger of what a rank must send and what it must receive. */
static double elements_through(const struct podsim_call *call, const struct podsim_group *group,
                               int rank)
{
    struct podsim_lengths lengths = podsim_call_lengths(call, group, rank);
    uint64_t most = lengths.input > lengths.output ? lengths.input : lengths.output;
    if (call->operation == PODSIM_ALL_TO_ALL_V) {
        int position = podsim_team_position(group, call, rank);
        return (double)(most - call->counts.between(call->counts.context, position, position));
    }
    return (double)(most > call->count ? most - call->count : most);
}

/* In an all-to-all, every block between the two halves of an axis crosses the cut between them. */
static double bisection_s(const struct podsim_layout *layout, const struct podsim_call *call,
                          double buffer_bytes)
{
    const struct podsim_topology *topology = layout->topology;
    struct podsim_part spacing[TEAM_AXES];
    if (!matches_grid(layout) || layout->group.islands > 1 ||
        !podsim_team_spacing(&layout->group, call, spacing))
        return 0;
    double longest = 0;
    for (int axis = 0; axis < PODSIM_AXES; axis++) {
        double size = spacing[axis].size;
        double crossing = buffer_bytes * floor(size / 2) * ceil(size / 2) / size;
        longest = fmax(longest, crossing / (topology->spec.wrap[axis] ? 2 : 1));
    }
    return longest / topology->spec.link.bytes_per_s;
}

double podsim_lower_bound(const struct podsim_call *call, const struct podsim_layout *layout)
{
    const struct podsim_topology_spec *spec = &layout->topology->spec;
    struct podsim_group team = podsim_team(&layout->group, call);
    double team_ranks = podsim_group_ranks(&team);
    if (team_ranks == 1)
        return 0;

    int ranks = podsim_group_ranks(&layout->group);
    double size = (double)podsim_type_size(call->type);
    double bytes = size * (double)call->count;
    double transfer_s = 0;
    double total_capacity = 0;
    /* Summing a rank's uneven counts takes a pass over its team, and any few ranks give a bound. */
    int stride = call->operation == PODSIM_ALL_TO_ALL_V ? 1 + (int)(ranks * team_ranks / 2e7) : 1;
    bool ranks_differ =
        call->operation == PODSIM_ALL_TO_ALL_V || podsim_operation_has_root(call->operation);
    double elements = 0;
    for (int rank = 0; rank < ranks; rank += stride) {
        if (rank == 0 || ranks_differ)
            elements = elements_through(call, &layout->group, rank);
        double capacity = capacity_of(call, layout, podsim_layout_chip(layout, rank));
        total_capacity += capacity;
        transfer_s = fmax(transfer_s, size * elements / capacity);
    }
    /* Each element needs p - 1 messages to be summed, and p - 1 more to be shared. */
    if (call->operation == PODSIM_ALL_REDUCE)
        transfer_s = fmax(transfer_s, 2 * bytes * (1 - 1 / team_ranks) * ranks / total_capacity);
    if (call->operation == PODSIM_ALL_TO_ALL)
        transfer_s = fmax(transfer_s, bisection_s(layout, call, bytes * team_ranks));

    return transfer_s + (spec->islands > 1 ? fmin(spec->link.latency_s, spec->network.latency_s)
                                           : spec->link.latency_s);
}
