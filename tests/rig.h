/* A small fleet for the tests of select/ and queue/. */
#ifndef TESTS_RIG_H
#define TESTS_RIG_H

#include "property.h"
#include "select/fleet.h"
#include "topology/links.h"

enum { RIG_PODS = 4, RIG_CHIPS = 512, CHIP_BYTES = 100 };
enum rig_fabric { MESH, TORUS, OPTICAL };
enum rig_placement { FIRST_FIT, BEST_FIT };

/* Start from all zeroes, add pods, and open it. It must not move after that. */
struct rig {
    struct podsim_fleet fleet;
    struct podsim_pod pods[RIG_PODS];
    struct podsim_topology *topologies[RIG_PODS];
    struct podsim_roster *rosters[RIG_PODS];
    int parts[RIG_PODS][RIG_CHIPS];
    struct podsim_space *space;
};

static inline struct podsim_shape box(int x, int y, int z)
{
    return (struct podsim_shape){3, {x, y, z}};
}

static inline struct podsim_pod *rig_add_spec(struct rig *rig, struct podsim_topology_spec spec)
{
    int pod = rig->fleet.pod_count++;
    spec.link = (struct podsim_link_speed){1e9, 1e-6};
    rig->topologies[pod] = podsim_topology_create(&spec, NULL);
    require(rig->topologies[pod], "the spec is refused");
    int chips = podsim_topology_spec(rig->topologies[pod])->chips;
    rig->rosters[pod] = podsim_roster_create(chips, CHIP_BYTES, NULL);
    rig->pods[pod] =
        (struct podsim_pod){rig->topologies[pod], rig->rosters[pod], .host = box(1, 1, 1)};
    return &rig->pods[pod];
}

static inline struct podsim_pod *rig_add(struct rig *rig, enum rig_fabric fabric,
                                         struct podsim_shape shape)
{
    bool wraps = fabric != MESH;
    struct podsim_pod *pod =
        rig_add_spec(rig, (struct podsim_topology_spec){shape, .wrap = {wraps, wraps, wraps}});
    pod->optical = fabric == OPTICAL;
    return pod;
}

static inline void rig_open(struct rig *rig, enum rig_placement placement)
{
    rig->fleet.pods = rig->pods;
    rig->fleet.strategy = podsim_strategy_at(0);
    rig->fleet.placement = podsim_placement_at(placement);
    rig->space = podsim_space_create(&rig->fleet, NULL);
    require(rig->space, "the fleet is refused");
}

static inline void rig_close(struct rig *rig)
{
    podsim_space_destroy(rig->space);
    for (int pod = 0; pod < rig->fleet.pod_count; pod++) {
        podsim_topology_destroy(rig->topologies[pod]);
        podsim_roster_destroy(rig->rosters[pod]);
    }
}

/* Fails every link of a chip, numbered within its pod. */
static inline void rig_isolate(struct rig *rig, int pod, int chip)
{
    int chips[2 * PODSIM_AXES];
    int links[2 * PODSIM_AXES];
    int count = podsim_topology_neighbours(rig->topologies[pod], chip, chips, links);
    for (int i = 0; i < count; i++)
        podsim_topology_degrade(rig->topologies[pod], links[i], 0, NULL);
    podsim_topology_partition(rig->topologies[pod], rig->parts[pod], &count, NULL);
    rig->pods[pod].parts = rig->parts[pod];
}

static inline struct podsim_request any_chips(int count)
{
    return (struct podsim_request){PODSIM_NEED_CHIPS, .chips = count};
}

static inline struct podsim_request memory(uint64_t bytes)
{
    return (struct podsim_request){PODSIM_NEED_MEMORY, .memory_bytes = bytes};
}

static inline struct podsim_request slices(int count, int x, int y, int z)
{
    return (struct podsim_request){PODSIM_NEED_SLICE, .shape = box(x, y, z), .slices = count};
}

/* Expands to the two arguments `chips, count`. */
#define CHIPS(...) (const int[]){__VA_ARGS__}, (int)(sizeof((int[]){__VA_ARGS__}) / sizeof(int))

static inline struct podsim_request these(const int *chips, int count)
{
    return (struct podsim_request){PODSIM_NEED_THESE, .chips = count, .on = chips};
}

#endif
