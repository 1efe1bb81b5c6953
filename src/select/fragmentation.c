#include "select/fragmentation.h"

#include "podsim/slice.h"

static int count_free(struct free_chips vacant, const int origin[PODSIM_AXES],
                      const int length[PODSIM_AXES])
{
    const int *size = vacant.topology->spec.shape.size;
    const int *stride = vacant.topology->stride;
    int overhang = origin[2] + length[2] > size[2] ? origin[2] + length[2] - size[2] : 0;
    int count = 0;
    for (int x = 0; x < length[0]; x++) {
        for (int y = 0; y < length[1]; y++) {
            int row = wrapped(origin[0] + x, size[0]) * stride[0] +
                      wrapped(origin[1] + y, size[1]) * stride[1];
            count += count_in_run(vacant, row + origin[2], length[2] - overhang);
            if (overhang > 0)
                count += count_in_run(vacant, row, overhang);
        }
    }
    return count;
}

int podsim_box_exposure(struct free_chips vacant, const int corner[PODSIM_AXES],
                        const int length[PODSIM_AXES])
{
    const struct podsim_topology_spec *spec = &vacant.topology->spec;
    int exposed = 0;
    for (int face = 0; face < 2 * PODSIM_AXES; face++) {
        int axis = face / 2;
        int size = spec->shape.size[axis];
        int origin[] = {corner[0], corner[1], corner[2]};
        int layer[] = {length[0], length[1], length[2]};
        origin[axis] += face % 2 ? length[axis] : -1;
        layer[axis] = 1;
        bool outside = origin[axis] < 0 || origin[axis] >= size;
        if (length[axis] == size || (outside && !spec->wrap[axis]))
            continue;
        origin[axis] = (origin[axis] + size) % size;
        exposed += count_free(vacant, origin, layer);
    }
    return exposed;
}

int podsim_free_in_cube(struct free_chips vacant, int corner)
{
    const int *stride = vacant.topology->stride;
    uint64_t rows = 0;
    for (int i = 0; i < PODSIM_CUBE_EDGE; i++)
        for (int j = 0; j < PODSIM_CUBE_EDGE; j++)
            rows = rows << PODSIM_CUBE_EDGE |
                   free_in_run(vacant, corner + i * stride[0] + j * stride[1], PODSIM_CUBE_EDGE);
    return bits_in(rows);
}
