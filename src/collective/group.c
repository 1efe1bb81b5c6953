#include "podsim/group.h"

struct podsim_group podsim_group_flat(int ranks)
{
    return (struct podsim_group){.shape = {1, {ranks, 1, 1}}, .islands = 1};
}

struct podsim_group podsim_group_whole(const struct podsim_topology *topology)
{
    const struct podsim_topology_spec *spec = podsim_topology_spec(topology);
    if (spec->chips != spec->islands * podsim_shape_volume(&spec->shape))
        return podsim_group_flat(spec->chips);
    return (struct podsim_group){
        .shape = spec->shape,
        .islands = spec->islands,
        .wrap = {spec->wrap[0], spec->wrap[1], spec->wrap[2]},
        .twisted = spec->twisted,
        .switched = spec->switched,
    };
}

/* Consecutive ranks on one host form an island. */
static struct podsim_group group_on_switch(int host_chips, const int *chips, int ranks, int *starts)
{
    struct podsim_group group = {.switched = true};
    for (int rank = 0; rank < ranks; rank++)
        if (rank == 0 || chips[rank] / host_chips != chips[rank - 1] / host_chips)
            starts[group.islands++] = rank;
    starts[group.islands] = ranks;

    group.shape = podsim_group_flat(starts[1]).shape;
    for (int island = 0; island < group.islands; island++)
        if (starts[island + 1] - starts[island] != starts[1])
            group.island_starts = starts;
    return group;
}

/* Finds the box from the first chip to the last, if the chips fill it in order. */
static bool fills_box(const struct podsim_topology_spec *spec, const int *chips, int ranks,
                      struct podsim_shape *box)
{
    int low[PODSIM_AXES];
    int high[PODSIM_AXES];
    podsim_shape_locate(&spec->shape, chips[0], low);
    podsim_shape_locate(&spec->shape, chips[ranks - 1], high);
    *box = spec->shape;
    for (int axis = 0; axis < PODSIM_AXES; axis++) {
        box->size[axis] = high[axis] - low[axis] + 1;
        if (box->size[axis] < 1)
            return false;
    }
    if (podsim_shape_volume(box) != ranks)
        return false;

    int island_start = chips[0] - podsim_shape_index(&spec->shape, low);
    for (int rank = 0; rank < ranks; rank++) {
        int at[PODSIM_AXES];
        podsim_shape_locate(box, rank, at);
        for (int axis = 0; axis < PODSIM_AXES; axis++)
            at[axis] += low[axis];
        if (chips[rank] != island_start + podsim_shape_index(&spec->shape, at))
            return false;
    }
    return true;
}

struct podsim_group podsim_group_of(const struct podsim_topology *topology, const int *chips,
                                    int ranks, int *island_starts)
{
    const struct podsim_topology_spec *spec = podsim_topology_spec(topology);
    int island_chips = podsim_shape_volume(&spec->shape);
    if (spec->switched)
        return group_on_switch(island_chips, chips, ranks, island_starts);

    struct podsim_group group = {.islands = 1, .twisted = spec->twisted && ranks == island_chips};
    if (!fills_box(spec, chips, ranks, &group.shape))
        return podsim_group_flat(ranks);
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        group.wrap[axis] = spec->wrap[axis] && spec->twisted == group.twisted &&
                           group.shape.size[axis] == spec->shape.size[axis];
    return group;
}

int podsim_group_ranks(const struct podsim_group *group)
{
    return group->island_starts ? group->island_starts[group->islands]
                                : group->islands * podsim_shape_volume(&group->shape);
}
