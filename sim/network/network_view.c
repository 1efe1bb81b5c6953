#include "sim/network/network_view.h"

#include "sim/network/internal/team_shape.h"

#include <math.h>
#include <stdlib.h>

struct network_view network_view_of_all_chips(const struct podsim_topology_spec *spec,
                                              double memory_bytes_per_s, double launch_overhead_s)
{
    struct network_view view = {*spec, memory_bytes_per_s, .launch_overhead_s = launch_overhead_s};
    /* Only a list of chips can show that the last host is short. */
    bool is_uneven = spec->chips % podsim_shape_volume(&spec->shape) != 0;
    for (int chip = 0; is_uneven && chip < spec->chips; chip++)
        APPEND(view.chips, chip);
    return view;
}

/* Member by member, so that padding never makes equal views differ. */
void network_view_pack(const struct network_view *view, struct byte_buffer *buffer)
{
    const struct podsim_topology_spec *spec = &view->spec;
    PUT(buffer, spec->shape);
    PUT(buffer, spec->islands);
    PUT(buffer, spec->chips);
    PUT(buffer, spec->wrap);
    PUT(buffer, spec->twisted);
    PUT(buffer, spec->switched);
    PUT(buffer, spec->link);
    PUT(buffer, spec->network);
    PUT(buffer, view->memory_bytes_per_s);
    PUT(buffer, view->launch_overhead_s);
    PUT(buffer, view->network_traffic_bytes_per_s);
    PUT(buffer, view->uplink_bytes_per_s);
    PUT(buffer, view->first_fleet_link);
    PUT(buffer, view->team_size);
    PUT_LIST(buffer, view->chips);
    PUT_LIST(buffer, view->island_pods);
    PUT_LIST(buffer, view->fleet_links);
    PUT_LIST(buffer, view->impairments);
}

struct network_view network_view_unpack(struct byte_buffer *buffer)
{
    struct network_view view = {0};
    struct podsim_topology_spec *spec = &view.spec;
    TAKE(buffer, spec->shape);
    TAKE(buffer, spec->islands);
    TAKE(buffer, spec->chips);
    TAKE(buffer, spec->wrap);
    TAKE(buffer, spec->twisted);
    TAKE(buffer, spec->switched);
    TAKE(buffer, spec->link);
    TAKE(buffer, spec->network);
    TAKE(buffer, view.memory_bytes_per_s);
    TAKE(buffer, view.launch_overhead_s);
    TAKE(buffer, view.network_traffic_bytes_per_s);
    TAKE(buffer, view.uplink_bytes_per_s);
    TAKE(buffer, view.first_fleet_link);
    TAKE(buffer, view.team_size);
    TAKE_LIST(buffer, view.chips);
    TAKE_LIST(buffer, view.island_pods);
    TAKE_LIST(buffer, view.fleet_links);
    TAKE_LIST(buffer, view.impairments);
    return view;
}

struct network_view network_view_copy(const struct network_view *view)
{
    struct byte_buffer buffer = {0};
    network_view_pack(view, &buffer);
    struct network_view copy = network_view_unpack(&buffer);
    free(buffer.bytes);
    return copy;
}

void network_view_release(struct network_view *view)
{
    free(view->chips.items);
    free(view->impairments.items);
    free(view->island_pods.items);
    free(view->fleet_links.items);
    *view = (struct network_view){0};
}

static int by_link(const void *a, const void *b)
{
    long first = ((const struct impairment *)a)->link;
    long second = ((const struct impairment *)b)->link;
    return (first > second) - (first < second);
}

void network_view_sort_impairments(struct network_view *view)
{
    if (view->impairments.count > 1)
        qsort(view->impairments.items, view->impairments.count, sizeof(struct impairment), by_link);
}

const struct impairment *network_view_impairment(const struct network_view *view, int link)
{
    if (view->impairments.count == 0)
        return NULL;
    return bsearch(&(struct impairment){.link = link}, view->impairments.items,
                   view->impairments.count, sizeof(struct impairment), by_link);
}

double network_view_traffic(const struct network_view *view, int link)
{
    const struct impairment *impairment = network_view_impairment(view, link);
    return fmax(impairment ? impairment->traffic_bytes_per_s : 0,
                podsim_link_port(link) == PODSIM_PORT_NETWORK ? view->network_traffic_bytes_per_s
                                                              : 0);
}

bool network_view_crosses_uplinks(const struct network_view *view, int from, int to, int pods[2])
{
    if (view->island_pods.count == 0)
        return false;
    int island_chips = podsim_shape_volume(&view->spec.shape);
    pods[0] = view->island_pods.items[from / island_chips];
    pods[1] = view->island_pods.items[to / island_chips];
    return pods[0] != pods[1];
}

bool network_view_has_failed_link(const struct network_view *view)
{
    for (size_t i = 0; i < view->impairments.count; i++)
        if (view->impairments.items[i].share == 0)
            return true;
    return false;
}

int network_view_fleet_link(const struct network_view *view, int link)
{
    return view->fleet_links.count > 0 ? view->fleet_links.items[link]
                                       : view->first_fleet_link + link;
}

struct podsim_topology *network_view_topology(const struct network_view *view,
                                              struct podsim_error *err)
{
    struct podsim_topology *topology = podsim_topology_create(&view->spec, err);
    for (size_t i = 0; topology && i < view->impairments.count; i++) {
        const struct impairment *impairment = &view->impairments.items[i];
        if (!podsim_topology_degrade(topology, (int)impairment->link, impairment->share, err)) {
            podsim_topology_destroy(topology);
            return NULL;
        }
    }
    return topology;
}

struct podsim_group network_view_group(const struct network_view *view,
                                       const struct podsim_topology *topology)
{
    const struct int_list *chips = &view->chips;
    if (chips->count == 0)
        return podsim_group_whole(topology);
    if (view->team_size > 0)
        return shape_of_teams(podsim_topology_spec(topology), chips, view->team_size);
    int *island_starts = allocate(chips->count + 1, sizeof(int));
    struct podsim_group group =
        podsim_group_of(topology, chips->items, (int)chips->count, island_starts);
    if (!group.island_starts)
        free(island_starts);
    return group;
}

bool network_view_layout(const struct network_view *view, struct podsim_layout *out,
                         struct podsim_error *err)
{
    *out = (struct podsim_layout){.topology = network_view_topology(view, err),
                                  .memory_bytes_per_s = view->memory_bytes_per_s};
    if (!out->topology)
        return false;
    out->chips = view->chips.count > 0 ? view->chips.items : NULL;
    out->group = network_view_group(view, out->topology);
    return true;
}

void network_layout_release(struct podsim_layout *layout)
{
    podsim_topology_destroy((struct podsim_topology *)layout->topology);
    free((void *)layout->group.island_starts);
    *layout = (struct podsim_layout){0};
}

struct shift network_view_normalize_chips(struct network_view *view)
{
    const struct podsim_topology_spec *spec = &view->spec;
    bool is_cut_short = spec->chips % podsim_shape_volume(&spec->shape) != 0;
    if (view->chips.count == 0 || view->impairments.count > 0 || is_cut_short ||
        (view->team_size > 0 && view->island_pods.count > 0))
        return (struct shift){0};

    struct shift lowest = shift_to(spec, view->chips.items[0]);
    for (size_t rank = 1; rank < view->chips.count; rank++) {
        struct shift at = shift_to(spec, view->chips.items[rank]);
        lowest.islands = at.islands < lowest.islands ? at.islands : lowest.islands;
        for (int axis = 0; axis < PODSIM_AXES; axis++)
            if (at.along[axis] < lowest.along[axis])
                lowest.along[axis] = at.along[axis];
    }
    for (size_t rank = 0; rank < view->chips.count; rank++)
        view->chips.items[rank] =
            shifted_chip(spec, view->chips.items[rank], shift_reversed(lowest));
    return lowest;
}

bool network_view_normalize_impairments(struct network_view *view, struct shift grain)
{
    const struct podsim_topology_spec *spec = &view->spec;
    if (view->impairments.count == 0 || view->chips.count > 0 || spec->twisted)
        return false;
    struct shift shift = shift_to(spec, podsim_link_chip((int)view->impairments.items[0].link));
    shift.islands = 0;
    bool moves = false;
    for (int axis = 0; axis < PODSIM_AXES; axis++) {
        shift.along[axis] =
            spec->wrap[axis] ? -shift.along[axis] / grain.along[axis] * grain.along[axis] : 0;
        moves = moves || shift.along[axis] != 0;
    }
    for (size_t i = 0; i < view->impairments.count; i++) {
        struct impairment *impairment = &view->impairments.items[i];
        impairment->link = shifted_link(spec, (int)impairment->link, shift);
    }
    network_view_sort_impairments(view);
    return moves;
}
