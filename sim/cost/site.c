#include "sim/cost/site.h"

#include <stdlib.h>

static void put_ints(struct parcel *parcel, const struct int_list *list)
{
    parcel_put_array(parcel, list->items, list->count, sizeof(int));
}

static struct int_list take_ints(struct parcel *parcel)
{
    struct int_list list;
    list.items = parcel_take_array(parcel, &list.count, sizeof(int));
    list.capacity = list.count;
    return list;
}

struct site site_of_all_chips(const struct podsim_topology_spec *spec, double memory_bytes_per_s,
                              double launch_overhead_s)
{
    struct site site = {*spec, memory_bytes_per_s, .launch_overhead_s = launch_overhead_s};
    /* Only a list of chips can show that the last host is short. */
    bool is_uneven = spec->chips % podsim_shape_volume(&spec->shape) != 0;
    for (int chip = 0; is_uneven && chip < spec->chips; chip++)
        APPEND(site.chips, chip);
    return site;
}

/* Member by member, so that padding never makes equal sites differ. */
void site_pack(const struct site *site, struct parcel *parcel)
{
    const struct podsim_topology_spec *spec = &site->spec;
    PUT(parcel, spec->shape);
    PUT(parcel, spec->islands);
    PUT(parcel, spec->chips);
    PUT(parcel, spec->wrap);
    PUT(parcel, spec->twisted);
    PUT(parcel, spec->switched);
    PUT(parcel, spec->link);
    PUT(parcel, spec->network);
    PUT(parcel, site->memory_bytes_per_s);
    PUT(parcel, site->launch_overhead_s);
    PUT(parcel, site->network_traffic_bytes_per_s);
    PUT(parcel, site->uplink_bytes_per_s);
    PUT(parcel, site->first_fleet_link);
    put_ints(parcel, &site->chips);
    put_ints(parcel, &site->island_pods);
    put_ints(parcel, &site->fleet_links);
    parcel_put_array(parcel, site->impairments.items, site->impairments.count,
                     sizeof(struct impairment));
}

struct site site_unpack(struct parcel *parcel)
{
    struct site site = {0};
    struct podsim_topology_spec *spec = &site.spec;
    TAKE(parcel, spec->shape);
    TAKE(parcel, spec->islands);
    TAKE(parcel, spec->chips);
    TAKE(parcel, spec->wrap);
    TAKE(parcel, spec->twisted);
    TAKE(parcel, spec->switched);
    TAKE(parcel, spec->link);
    TAKE(parcel, spec->network);
    TAKE(parcel, site.memory_bytes_per_s);
    TAKE(parcel, site.launch_overhead_s);
    TAKE(parcel, site.network_traffic_bytes_per_s);
    TAKE(parcel, site.uplink_bytes_per_s);
    TAKE(parcel, site.first_fleet_link);
    site.chips = take_ints(parcel);
    site.island_pods = take_ints(parcel);
    site.fleet_links = take_ints(parcel);
    site.impairments.items =
        parcel_take_array(parcel, &site.impairments.count, sizeof(struct impairment));
    site.impairments.capacity = site.impairments.count;
    return site;
}

struct site site_copy(const struct site *site)
{
    struct parcel parcel = {0};
    site_pack(site, &parcel);
    struct site copy = site_unpack(&parcel);
    free(parcel.bytes);
    return copy;
}

void site_release(struct site *site)
{
    free(site->chips.items);
    free(site->impairments.items);
    free(site->island_pods.items);
    free(site->fleet_links.items);
    *site = (struct site){0};
}

static int by_link(const void *a, const void *b)
{
    long first = ((const struct impairment *)a)->link;
    long second = ((const struct impairment *)b)->link;
    return (first > second) - (first < second);
}

void site_sort_impairments(struct site *site)
{
    if (site->impairments.count > 1)
        qsort(site->impairments.items, site->impairments.count, sizeof(struct impairment), by_link);
}

const struct impairment *site_impairment(const struct site *site, int link)
{
    if (site->impairments.count == 0)
        return NULL;
    return bsearch(&(struct impairment){.link = link}, site->impairments.items,
                   site->impairments.count, sizeof(struct impairment), by_link);
}

int site_fleet_link(const struct site *site, int link)
{
    return site->fleet_links.count > 0 ? site->fleet_links.items[link]
                                       : site->first_fleet_link + link;
}

struct podsim_topology *site_topology(const struct site *site, struct podsim_error *err)
{
    struct podsim_topology *topology = podsim_topology_create(&site->spec, err);
    for (size_t i = 0; topology && i < site->impairments.count; i++) {
        const struct impairment *impairment = &site->impairments.items[i];
        if (!podsim_topology_degrade(topology, (int)impairment->link, impairment->share, err)) {
            podsim_topology_destroy(topology);
            return NULL;
        }
    }
    return topology;
}

struct shift site_move_chips_home(struct site *site)
{
    const struct podsim_topology_spec *spec = &site->spec;
    bool is_cut_short = spec->chips % podsim_shape_volume(&spec->shape) != 0;
    if (site->chips.count == 0 || site->impairments.count > 0 || is_cut_short)
        return (struct shift){0};

    struct shift lowest = shift_to(spec, site->chips.items[0]);
    for (size_t rank = 1; rank < site->chips.count; rank++) {
        struct shift at = shift_to(spec, site->chips.items[rank]);
        lowest.islands = at.islands < lowest.islands ? at.islands : lowest.islands;
        for (int axis = 0; axis < PODSIM_AXES; axis++)
            if (at.along[axis] < lowest.along[axis])
                lowest.along[axis] = at.along[axis];
    }
    for (size_t rank = 0; rank < site->chips.count; rank++)
        site->chips.items[rank] =
            shifted_chip(spec, site->chips.items[rank], shift_reversed(lowest));
    return lowest;
}

bool site_move_impairments_home(struct site *site, struct shift grain)
{
    const struct podsim_topology_spec *spec = &site->spec;
    if (site->impairments.count == 0 || site->chips.count > 0 || spec->twisted)
        return false;
    struct shift home = shift_to(spec, podsim_link_chip((int)site->impairments.items[0].link));
    home.islands = 0;
    bool moves = false;
    for (int axis = 0; axis < PODSIM_AXES; axis++) {
        home.along[axis] =
            spec->wrap[axis] ? -home.along[axis] / grain.along[axis] * grain.along[axis] : 0;
        moves = moves || home.along[axis] != 0;
    }
    for (size_t i = 0; i < site->impairments.count; i++) {
        struct impairment *impairment = &site->impairments.items[i];
        impairment->link = shifted_link(spec, (int)impairment->link, home);
    }
    site_sort_impairments(site);
    return moves;
}
