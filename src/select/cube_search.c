#include "select/cube_search.h"

#include "select/box.h"
#include "select/free_runs.h"
#include "select/slice_links.h"

#include <stddef.h>

struct search {
    const struct podsim_pod *pod;
    struct free_chips vacant;
    const struct podsim_shape *shape;
    bool twisted;
    int *chips;          /* NULL only to ask whether there is room */
    const int *pod_axis; /* of each of the slice's own axes; all its cubes are turned alike */
    bool skips_broken;
    bool skips_disconnected; /* cubes that would not work even as slices of their own */
    bool found_disconnected; /* enough free cubes, which failed links keep from joining */
};

static struct search search_for(const struct podsim_vacancies *vacancies,
                                const struct podsim_shape *shape, bool twisted, int *chips)
{
    const struct podsim_pod *pod = vacancies->pod;
    return (struct search){pod,
                           {pod->topology, vacancies->bits},
                           shape,
                           twisted,
                           .chips = chips,
                           .pod_axis = podsim_axis_orders[0],
                           .skips_broken = chips};
}

/* Lists a cube's chips into the part of the slice that starts at rank `first`. */
static void list_cube(const struct search *search, int corner, int first)
{
    const int *stride = search->vacant.topology->stride;
    const int *axis = search->pod_axis;
    const int step[] = {stride[axis[0]], stride[axis[1]], stride[axis[2]]};
    const struct podsim_shape own = *search->shape;
    for (int i = 0; i < PODSIM_CUBE_EDGE; i++) {
        for (int j = 0; j < PODSIM_CUBE_EDGE; j++) {
            int *chips = search->chips + first + (ptrdiff_t)(i * own.size[1] + j) * own.size[2];
            for (int k = 0; k < PODSIM_CUBE_EDGE; k++)
                chips[k] = corner + i * step[0] + j * step[1] + k * step[2];
        }
    }
}

static bool links_work(const struct search *search)
{
    return podsim_slice_check_links(search->pod, search->shape, search->twisted, search->chips,
                                    NULL);
}

static bool is_disconnected(const struct search *search, int corner)
{
    const struct podsim_shape shape = {3, {PODSIM_CUBE_EDGE, PODSIM_CUBE_EDGE, PODSIM_CUBE_EDGE}};
    int chips[PODSIM_CUBE_EDGE * PODSIM_CUBE_EDGE * PODSIM_CUBE_EDGE];
    const struct search alone = {search->pod, search->vacant, &shape, .chips = chips,
                                 .pod_axis = podsim_axis_orders[0]};
    list_cube(&alone, corner, 0);
    return !links_work(&alone);
}

static bool is_broken(const struct search *search, int corner)
{
    return search->skips_broken && search->vacant.topology->failed_links > 0 &&
           podsim_cube_is_broken(search->pod, corner);
}

/* Bit k is set if a free cube has its corner k chips along z from `first`, of `length` in all. */
static inline uint64_t free_cubes(const struct search *search, int first, int length)
{
    const int *stride = search->vacant.topology->stride;
    const uint64_t *bits = search->vacant.bits;
    /* The last row goes first, since it is the one that may be cut short. */
    int last = first + (PODSIM_CUBE_EDGE - 1) * (stride[0] + stride[1]);
    uint64_t common = free_in_run(search->vacant, last, length);
    uint64_t corners = 0x1111111111111111U & common;
    length = corners ? WORD_BITS - __builtin_clzll(common) : 0;
    for (int i = 0; corners && i < PODSIM_CUBE_EDGE; i++, first += stride[0]) {
        for (int j = 0; j < PODSIM_CUBE_EDGE; j++)
            common &= bits_get(bits, first + j * stride[1], length);
        corners &= common & common >> 1 & common >> 2 & common >> 3;
    }
    return corners;
}

/* Goes through the free cubes in order, a word of a row at a time. */
struct walk {
    int x, y, z;      /* where that word begins */
    int first_chip;   /* which lies there */
    uint64_t corners; /* of its cubes that are still to come */
    int corner;       /* the first chip of the cube that it is at */
};

static inline struct walk walk_at(const struct search *search, int x, int y, int z)
{
    const int *size = search->vacant.topology->spec.shape.size;
    int first = (x * size[1] + y) * size[2] + z;
    int length = size[2] - z < WORD_BITS ? size[2] - z : WORD_BITS;
    return (struct walk){x, y, z, first, .corners = free_cubes(search, first, length)};
}

/* Moves on to the next word that has a free cube. */
static bool next_word(const struct search *search, struct walk *walk)
{
    const int *size = search->vacant.topology->spec.shape.size;
    struct walk next = *walk;
    while (!next.corners) {
        if ((next.z += WORD_BITS) >= size[2]) {
            next.z = 0;
            next.y = next.y + PODSIM_CUBE_EDGE < size[1] ? next.y + PODSIM_CUBE_EDGE : 0;
            if (next.y == 0 && (next.x += PODSIM_CUBE_EDGE) >= size[0])
                return false;
        }
        next = walk_at(search, next.x, next.y, next.z);
    }
    *walk = next;
    return true;
}

static bool next_free_cube(const struct search *search, struct walk *walk)
{
    while (walk->corners || next_word(search, walk)) {
        walk->corner = walk->first_chip + __builtin_ctzll(walk->corners);
        walk->corners &= walk->corners - 1;
        if (!is_broken(search, walk->corner) &&
            !(search->skips_disconnected && is_disconnected(search, walk->corner)))
            return true;
    }
    return false;
}

/* Takes the cube that the walk is at, and as many of the free ones after it as are needed. */
static bool take_cubes(const struct search *search, struct walk walk)
{
    const int *size = search->shape->size;
    for (int x = 0; x < size[0]; x += PODSIM_CUBE_EDGE) {
        for (int y = 0; y < size[1]; y += PODSIM_CUBE_EDGE) {
            for (int z = 0; z < size[2]; z += PODSIM_CUBE_EDGE) {
                int rank = (x * size[1] + y) * size[2] + z;
                if (rank > 0 && !next_free_cube(search, &walk))
                    return false;
                if (search->chips)
                    list_cube(search, walk.corner, rank);
            }
        }
    }
    return true;
}

/* Takes the first free cubes. If failed links cut those, it starts again one cube later. */
static bool assemble(struct search *search)
{
    struct walk first = walk_at(search, 0, 0, 0);
    while (next_free_cube(search, &first) && take_cubes(search, first)) {
        if (!search->chips || links_work(search))
            return true;
        search->found_disconnected = true;
    }
    return false;
}

bool podsim_find_cubes(const struct podsim_vacancies *vacancies, const struct podsim_shape *shape,
                       bool twisted, int *chips)
{
    struct search search = search_for(vacancies, shape, twisted, chips);
    /* Turned, a slice joins its cubes by other switches, which may not have failed. */
    for (int i = 0; i < PODSIM_ROTATIONS; i++) {
        search.pod_axis = podsim_axis_orders[i];
        search.skips_disconnected = false;
        if (assemble(&search))
            return true;
        if (!search.found_disconnected)
            return false;
        search.skips_disconnected = true;
        if (assemble(&search))
            return true;
    }
    return false;
}

bool podsim_has_enough_cubes(const struct podsim_vacancies *vacancies,
                             const struct podsim_shape *shape)
{
    struct search search = search_for(vacancies, shape, false, NULL);
    search.skips_broken = true;
    return assemble(&search);
}

bool podsim_cubes_at(const struct podsim_vacancies *vacancies, const struct podsim_shape *shape,
                     bool twisted, int corner, int rotation, int *chips)
{
    struct search search = search_for(vacancies, shape, twisted, chips);
    search.pod_axis = podsim_axis_orders[rotation];
    int at[PODSIM_AXES];
    podsim_shape_locate(&search.vacant.topology->spec.shape, corner, at);
    if ((at[0] | at[1] | at[2]) % PODSIM_CUBE_EDGE != 0)
        return false;
    int offset = at[2] % WORD_BITS;
    struct walk walk = walk_at(&search, at[0], at[1], at[2] - offset);
    walk.corners = walk.corners >> offset << offset;
    return walk.corners & bits_mask(offset) && !is_broken(&search, corner) &&
           next_free_cube(&search, &walk) && take_cubes(&search, walk) && links_work(&search);
}
