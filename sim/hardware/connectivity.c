#include "sim/hardware/connectivity.h"

#include <stdlib.h>

enum chip_state { WORKS, FAILED, JUST_REPAIRED };

/* Beyond this, one search of the whole pod is quicker than one for each chip. */
enum { MAX_LOCAL_SEARCHES = 64 };

struct connectivity connectivity_open(const struct podsim_topology *wiring)
{
    struct connectivity connectivity = {wiring,
                                        checked(podsim_topology_create(&wiring->spec, NULL)),
                                        .chip_states = allocate(wiring->spec.chips, 1)};
    if (!podsim_search_open(&connectivity.search, connectivity.routes, NULL))
        checked(NULL);
    return connectivity;
}

void connectivity_release(struct connectivity *connectivity)
{
    podsim_search_release(&connectivity->search);
    podsim_topology_destroy(connectivity->routes);
    free(connectivity->chip_states);
    free(connectivity->parts);
    free(connectivity->changed.items);
    free(connectivity->touched.items);
}

bool connectivity_carries(const struct connectivity *connectivity, int link)
{
    return podsim_link_share(connectivity->routes, link) > 0;
}

void connectivity_note_link(struct connectivity *connectivity, int link)
{
    if (!podsim_topology_has_link(connectivity->routes, link))
        return;
    int chip = podsim_link_chip(link);
    int end = podsim_channel_end(connectivity->routes, podsim_channel(link, false));
    end = end < 0 ? chip : end;
    bool carries = podsim_link_share(connectivity->wiring, link) > 0 &&
                   connectivity->chip_states[chip] != FAILED &&
                   connectivity->chip_states[end] != FAILED;
    if (carries == connectivity_carries(connectivity, link))
        return;
    if (!podsim_topology_degrade(connectivity->routes, link, carries, NULL))
        checked(NULL);
    APPEND(connectivity->changed, link);
    APPEND(connectivity->touched, chip);
    APPEND(connectivity->touched, end);
}

void connectivity_note_chip(struct connectivity *connectivity, int chip, bool failed)
{
    connectivity->chip_states[chip] = failed ? FAILED : JUST_REPAIRED;
    APPEND(connectivity->touched, chip);
    int neighbours[2 * PODSIM_AXES];
    int links[2 * PODSIM_AXES + 2];
    int count = podsim_topology_neighbours(connectivity->routes, chip, neighbours, links);
    links[count++] = podsim_link(chip, PODSIM_PORT_SWITCH);
    links[count++] = podsim_link(chip, PODSIM_PORT_NETWORK);
    for (int i = 0; i < count; i++)
        connectivity_note_link(connectivity, links[i]);
}

/* A grid that was whole still is if the working chips around the changes reach one that stayed. */
static bool is_surely_whole(struct connectivity *connectivity)
{
    if (connectivity->wiring->spec.switched)
        return connectivity->wiring->failed_links == 0;
    struct int_list *touched = &connectivity->touched;
    sort_unique(touched);
    if (connectivity->parts || touched->count > MAX_LOCAL_SEARCHES)
        return false;
    size_t stayed = 0;
    while (stayed < touched->count && connectivity->chip_states[touched->items[stayed]] != WORKS)
        stayed++;
    struct podsim_search *search = &connectivity->search;
    bool is_whole = stayed < touched->count;
    bool has_searched = false;
    for (size_t i = touched->count; is_whole && i-- > 0;) {
        int chip = touched->items[i];
        /* The search for one comes upon most of the others. */
        if (connectivity->chip_states[chip] == FAILED ||
            (has_searched && search->visits[chip].stamp == search->stamp))
            continue;
        is_whole = podsim_search_run(
            search, (struct podsim_search_goal){touched->items[stayed], chip, true, 0});
        has_searched = true;
    }
    return is_whole;
}

/* NULL if the working chips make one part. */
static int *find_parts(const struct connectivity *connectivity)
{
    int chips = connectivity->routes->spec.chips;
    int *parts = allocate(chips, sizeof *parts);
    int count = 0;
    if (!podsim_topology_partition(connectivity->routes, parts, &count, NULL))
        checked(NULL);
    for (int chip = 0; chip < chips; chip++)
        count -= connectivity->chip_states[chip] == FAILED;
    if (count > 1)
        return parts;
    free(parts);
    return NULL;
}

void connectivity_settle(struct connectivity *connectivity)
{
    int *parts = is_surely_whole(connectivity) ? NULL : find_parts(connectivity);
    free(connectivity->parts);
    connectivity->parts = parts;
    for (size_t i = 0; i < connectivity->touched.count; i++) {
        unsigned char *state = &connectivity->chip_states[connectivity->touched.items[i]];
        *state = *state == FAILED ? FAILED : WORKS;
    }
    connectivity->touched.count = 0;
}
