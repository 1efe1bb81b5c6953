#include "sim/network/internal/resources.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

struct resources resources_open(int chips, int *stand_ins, int multiplicity)
{
    return (struct resources){.stand_ins = stand_ins,
                              .index_of = allocate(chip_resource(chips, 0), sizeof(int)),
                              .chips = chips,
                              .multiplicity = multiplicity};
}

void resources_release(struct resources *resources)
{
    free(resources->list.items);
    free(resources->uses.items);
    free(resources->stand_ins);
    free(resources->index_of);
    free(resources->last_use_of);
    *resources = (struct resources){0};
}

void resources_turn_to(struct resources *resources, struct resources next)
{
    free(resources->stand_ins);
    free(resources->index_of);
    resources->stand_ins = next.stand_ins;
    resources->index_of = next.index_of;
    resources->chips = next.chips;
    resources->multiplicity = next.multiplicity;
}

int fleet_resource(const struct network_view *view, int number)
{
    if (number < UPLINK_RESOURCES)
        return number;
    int channel = resource_channel(number);
    int link = network_view_fleet_link(
        view, channel >= 0 ? podsim_channel_link(channel)
                           : podsim_link(resource_chip(number), PODSIM_PORT_NETWORK));
    return chip_resource(podsim_link_chip(link),
                         channel >= 0
                             ? podsim_channel(link, podsim_channel_inward(channel)) % CHIP_CHANNELS
                             : CHIP_MEMORY);
}

/* Where its index is kept for other jobs; NULL if they cannot use it. */
static void **place_in_fleet(const struct resources *resources, int number)
{
    if (!resources->fleet_indices || (number >= UPLINK_RESOURCES && !resources->fleet_view))
        return NULL;
    int key = fleet_resource(resources->fleet_view, number);
    return table_place(resources->fleet_indices, &key, sizeof key);
}

static int add(struct resources *resources, int number, double bytes_per_s,
               double traffic_bytes_per_s)
{
    int *known = &resources->index_of[number];
    void **in_fleet = *known ? NULL : place_in_fleet(resources, number);
    if (in_fleet)
        *known = GPOINTER_TO_INT(*in_fleet);
    if (!*known) {
        APPEND(resources->list,
               (struct resource){number, bytes_per_s, .traffic_bytes_per_s = traffic_bytes_per_s});
        size_t count = resources->list.count;
        *known = (int)count;
        resources->last_use_of =
            reserve(resources->last_use_of, &resources->last_use_capacity, count, sizeof(size_t));
        resources->last_use_of[count - 1] = 0;
    }
    if (in_fleet)
        *in_fleet = GINT_TO_POINTER(*known);
    return *known - 1;
}

int resources_find_channel(struct resources *resources, const struct collective_instance *instance,
                           int channel)
{
    int chip = resources->stand_ins[channel / CHIP_CHANNELS];
    int number = chip_resource(chip, channel % CHIP_CHANNELS);
    if (resources->index_of[number])
        return resources->index_of[number] - 1;
    int link = podsim_channel_link(chip * CHIP_CHANNELS + channel % CHIP_CHANNELS);
    return add(resources, number,
               podsim_topology_link(instance->layout->topology, link).speed.bytes_per_s,
               network_view_traffic(instance->view, link));
}

bool resources_find_uplinks(struct resources *resources, const struct network_view *view, int from,
                            int to, int indices[2])
{
    int pods[2];
    if (!network_view_crosses_uplinks(view, from, to, pods))
        return false;
    for (int inward = 0; inward < 2; inward++)
        indices[inward] =
            add(resources, podsim_channel(pods[inward], inward), view->uplink_bytes_per_s, 0);
    return true;
}

static void use(struct resources *resources, struct resource_route *route, int index, float weight)
{
    size_t *last = &resources->last_use_of[index];
    if (*last > (size_t)route->first_use) {
        resources->uses.items[*last - 1].weight += weight;
        return;
    }
    APPEND(resources->uses, (struct resource_use){index, weight});
    *last = resources->uses.count;
    route->uses++;
}

struct resource_route resources_add_route(struct resources *resources,
                                          const struct collective_instance *instance, int from,
                                          int to, const struct podsim_route *route)
{
    struct resource_route added = {(int)resources->uses.count, 0, route->paths, route->latency_s};
    for (int i = 0; i < route->paths * route->hops; i++)
        use(resources, &added, resources_find_channel(resources, instance, route->channels[i]), 1);
    int uplinks[2];
    if (resources_find_uplinks(resources, instance->view, from, to, uplinks))
        for (int i = 0; i < 2; i++)
            use(resources, &added, uplinks[i], (float)resources->multiplicity);
    return added;
}

struct resource_route resources_add_memory(struct resources *resources,
                                           const struct network_view *view, int chip)
{
    struct resource_route added = {(int)resources->uses.count, .paths = 1};
    use(resources, &added,
        add(resources, chip_resource(chip, CHIP_MEMORY), view->memory_bytes_per_s, 0), 1);
    return added;
}

double resource_busy_s(const struct resource *resource)
{
    double fair_share = resource->bytes_per_s / (fmax(resource->flows, 1) + 1);
    return resource->bytes > 0 ? resource->bytes / (resource->bytes_per_s -
                                                    fmin(resource->traffic_bytes_per_s, fair_share))
                               : 0;
}

double resources_busiest_s(const struct resources *resources)
{
    double most_s = 0;
    for (size_t i = 0; i < resources->list.count; i++)
        most_s = fmax(most_s, resource_busy_s(&resources->list.items[i]));
    return most_s;
}

static void list_load(const struct resources *resources, int number, int stand_in, double per_s,
                      struct resource_loads *loads)
{
    int index = resources->index_of[stand_in] - 1;
    if (index < 0 || resources->list.items[index].bytes == 0)
        return;
    const struct resource *resource = &resources->list.items[index];
    APPEND(*loads, (struct resource_load){number, (float)(resource_busy_s(resource) * per_s),
                                          (float)fmax(resource->flows, 1)});
}

void resources_list_loads(const struct resources *resources, double per_s,
                          struct resource_loads *loads)
{
    bool is_folded = false;
    for (int chip = 0; chip < resources->chips && !is_folded; chip++)
        is_folded = resources->stand_ins[chip] != chip;
    for (const struct resource *it = resources->list.items;
         it < resources->list.items + resources->list.count; it++)
        if (!is_folded || it->number < UPLINK_RESOURCES)
            list_load(resources, it->number, it->number, per_s, loads);
    for (int chip = 0; is_folded && chip < resources->chips; chip++)
        for (int part = 0; part < CHIP_RESOURCES; part++)
            list_load(resources, chip_resource(chip, part),
                      chip_resource(resources->stand_ins[chip], part), per_s, loads);
}
