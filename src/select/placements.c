/* The built-in placements: searching a pod's free chips for a box, or for whole cubes. */
#include "select/bits.h"
#include "select/box.h"
#include "select/slice_links.h"
#include "topology/internal.h"

#include <limits.h>
#include <stddef.h>
#include <string.h>

enum { LARGE_BOX = 32 }; /* in chips; a smaller one is found sooner than ruled out */

struct box {
    const struct podsim_rotation *rotation;
    int origin[PODSIM_AXES];
};

struct search {
    const struct podsim_vacancies *vacancies;
    const struct podsim_topology *topology;
    const struct podsim_shape *shape;
    bool twisted;
    int *chips; /* NULL only to ask whether there is room */
    bool found_disconnected;
    bool skips_disconnected;
    bool skips_broken_cubes;
    int counted_cube; /* the corner of the last whose free chips were counted, and their number */
    int counted_free;
    int blocked_x; /* of the row that last kept a box from being free */
    int blocked_y;
    const struct podsim_rotation *rotations; /* of a box */
    int rotation_count;
    struct box best;
    int best_fragmentation;
};

static struct search search_for(const struct podsim_vacancies *vacancies,
                                const struct podsim_shape *shape, bool twisted, int *chips)
{
    return (struct search){vacancies,
                           vacancies->pod->topology,
                           shape,
                           twisted,
                           .chips = chips,
                           .skips_broken_cubes = chips,
                           .counted_cube = -1,
                           .best_fragmentation = INT_MAX};
}

static int wrapped(int coordinate, int size)
{
    return coordinate < size ? coordinate : coordinate - size;
}

static bool run_is_free(const struct search *search, int first, int length)
{
    return first + length <= search->topology->spec.chips &&
           bits_all(search->vacancies->bits, first, length);
}

/* A row is the chips along z at one x and y. It may wrap. */
static bool row_is_free(const struct search *search, int x, int y, int z, int length)
{
    int row = x * search->topology->stride[0] + y * search->topology->stride[1];
    int to_end = search->topology->spec.shape.size[2] - z;
    if (length <= to_end)
        return run_is_free(search, row + z, length);
    return run_is_free(search, row + z, to_end) && run_is_free(search, row, length - to_end);
}

static bool spans(int origin, int length, int size, int coordinate)
{
    return wrapped(coordinate - origin + size, size) < length;
}

static bool covers_blocked_row(const struct search *search, const int origin[PODSIM_AXES],
                               const int length[PODSIM_AXES])
{
    const int *size = search->topology->spec.shape.size;
    return spans(origin[0], length[0], size[0], search->blocked_x) &&
           spans(origin[1], length[1], size[1], search->blocked_y);
}

/* The free ones of up to a word of chips from `first` on. A mesh may be cut short. */
static inline uint64_t free_from(const struct search *search, int first, int length)
{
    int left = search->topology->spec.chips - first;
    return left > 0 ? bits_get(search->vacancies->bits, first, length < left ? length : left) : 0;
}

static inline uint64_t free_in_row(const struct search *search, int x, int y)
{
    const int *stride = search->topology->stride;
    return free_from(search, x * stride[0] + y * stride[1], stride[1]);
}

/* Bit z is set if so many chips from z on are among these of a row, were that a ring. */
static inline uint64_t starts_of_runs(uint64_t chips, int length, int row_length)
{
    for (int run = 1, more; chips && run < length; run += more) {
        more = run < length - run ? run : length - run;
        chips &= chips >> more | chips << (row_length - more);
    }
    return chips;
}

/* Bit z is set if a box with its corner at z in this row would be free, were all axes rings.
 * `common` is the row's own free chips. For a row of more than a word, all are set. */
static uint64_t free_corners(struct search *search, const int origin[PODSIM_AXES],
                             const int length[PODSIM_AXES], uint64_t common)
{
    const int *size = search->topology->spec.shape.size;
    if (size[2] > WORD_BITS)
        return UINT64_MAX;
    if (!starts_of_runs(common, length[2], size[2]))
        return 0;
    int x = search->blocked_x;
    int y = search->blocked_y;
    if (covers_blocked_row(search, origin, length))
        common &= free_in_row(search, x, y);
    /* The last rows block the most boxes still to come. */
    for (int i = length[0] - 1; common && i >= 0; i--) {
        x = wrapped(origin[0] + i, size[0]);
        for (int j = length[1] - 1; common && j >= (i == 0); j--) {
            y = wrapped(origin[1] + j, size[1]);
            common &= free_in_row(search, x, y);
        }
    }
    search->blocked_x = x;
    search->blocked_y = y;
    return starts_of_runs(common, length[2], size[2]);
}

/* What blocked one box mostly blocks the next, so that row is tried first. */
static bool is_free(struct search *search, const int origin[PODSIM_AXES],
                    const int length[PODSIM_AXES])
{
    const int *size = search->topology->spec.shape.size;
    if (covers_blocked_row(search, origin, length) &&
        !row_is_free(search, search->blocked_x, search->blocked_y, origin[2], length[2]))
        return false;
    for (int i = 0; i < length[0]; i++) {
        for (int j = 0; j < length[1]; j++) {
            int x = wrapped(origin[0] + i, size[0]);
            int y = wrapped(origin[1] + j, size[1]);
            if (!row_is_free(search, x, y, origin[2], length[2])) {
                search->blocked_x = x;
                search->blocked_y = y;
                return false;
            }
        }
    }
    return true;
}

static void list_box(const struct search *search, const struct box *box)
{
    const int *size = search->topology->spec.shape.size;
    const int *stride = search->topology->stride;
    const int *axis = box->rotation->pod_axis;
    const int *own = search->shape->size;
    int *chips = search->chips;
    for (int i = 0; i < own[0]; i++) {
        for (int j = 0; j < own[1]; j++) {
            int row = wrapped(box->origin[axis[0]] + i, size[axis[0]]) * stride[axis[0]] +
                      wrapped(box->origin[axis[1]] + j, size[axis[1]]) * stride[axis[1]];
            for (int k = 0; k < own[2]; k++)
                *chips++ = row + wrapped(box->origin[axis[2]] + k, size[axis[2]]) * stride[axis[2]];
        }
    }
}

/* Lists a cube's chips into the part of the slice that starts at rank `first`. */
static void list_cube(const struct search *search, const struct box *cube, int first)
{
    const int *stride = search->topology->stride;
    const int *axis = cube->rotation->pod_axis;
    const int step[] = {stride[axis[0]], stride[axis[1]], stride[axis[2]]};
    const struct podsim_shape own = *search->shape;
    int corner = podsim_shape_index(&search->topology->spec.shape, cube->origin);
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
    return podsim_slice_check_links(search->vacancies->pod, search->shape, search->twisted,
                                    search->chips, NULL);
}

static const struct podsim_rotation upright_cube = {
    {0, 1, 2}, {PODSIM_CUBE_EDGE, PODSIM_CUBE_EDGE, PODSIM_CUBE_EDGE}};

static bool is_disconnected_cube(const struct search *search, const int origin[PODSIM_AXES])
{
    const struct podsim_shape shape = {3, {PODSIM_CUBE_EDGE, PODSIM_CUBE_EDGE, PODSIM_CUBE_EDGE}};
    int chips[PODSIM_CUBE_EDGE * PODSIM_CUBE_EDGE * PODSIM_CUBE_EDGE];
    const struct search alone = search_for(search->vacancies, &shape, false, chips);
    list_cube(&alone, &(struct box){&upright_cube, {origin[0], origin[1], origin[2]}}, 0);
    return !links_work(&alone);
}

static bool is_broken_cube(const struct search *search, const int origin[PODSIM_AXES])
{
    return search->skips_broken_cubes && search->topology->failed_links > 0 &&
           podsim_cube_is_broken(search->vacancies->pod,
                                 podsim_shape_index(&search->topology->spec.shape, origin));
}

/* Bit k is set if a free cube has its corner k chips along z from `first`, of `length` in all. */
static inline uint64_t free_cubes(const struct search *search, int first, int length)
{
    const int *stride = search->topology->stride;
    const uint64_t *bits = search->vacancies->bits;
    /* The last row goes first, since it is the one that may be cut short. */
    int last = first + (PODSIM_CUBE_EDGE - 1) * (stride[0] + stride[1]);
    uint64_t common = free_from(search, last, length);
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
struct cube_walk {
    int word[PODSIM_AXES]; /* where that begins */
    uint64_t corners;      /* of its cubes that are still to come */
    struct box cube;
};

/* Its first step finds the first free cube from this one on. */
static struct cube_walk walk_from(const struct search *search, const struct box *first)
{
    const int *origin = first->origin;
    int offset = origin[2] % WORD_BITS;
    int left = search->topology->stride[1] - origin[2] + offset;
    int chip = podsim_shape_index(&search->topology->spec.shape, origin) - offset;
    uint64_t corners = free_cubes(search, chip, left < WORD_BITS ? left : WORD_BITS);
    return (struct cube_walk){
        {origin[0], origin[1], origin[2] - offset}, corners >> offset << offset, *first};
}

/* Moves on to the next word that has a free cube. */
static bool next_word(const struct search *search, struct cube_walk *walk)
{
    const int *size = search->topology->spec.shape.size;
    int x = walk->word[0];
    int y = walk->word[1];
    int z = walk->word[2];
    uint64_t corners = 0;
    while (!corners) {
        if ((z += WORD_BITS) >= size[2]) {
            z = 0;
            y = y + PODSIM_CUBE_EDGE < size[1] ? y + PODSIM_CUBE_EDGE : 0;
            if (y == 0 && (x += PODSIM_CUBE_EDGE) >= size[0])
                return false;
        }
        corners = free_cubes(search, (x * size[1] + y) * size[2] + z,
                             size[2] - z < WORD_BITS ? size[2] - z : WORD_BITS);
    }
    *walk = (struct cube_walk){{x, y, z}, corners, {walk->cube.rotation, {x, y, z}}};
    return true;
}

static bool next_free_cube(const struct search *search, struct cube_walk *walk)
{
    int *origin = walk->cube.origin;
    while (walk->corners || next_word(search, walk)) {
        origin[2] = walk->word[2] + __builtin_ctzll(walk->corners);
        walk->corners &= walk->corners - 1;
        if (!is_broken_cube(search, origin) &&
            !(search->skips_disconnected && is_disconnected_cube(search, origin)))
            return true;
    }
    return false;
}

/* Takes the cube that the walk is at, and as many of the free ones after it as are needed. */
static bool take_cubes(const struct search *search, struct cube_walk walk)
{
    const int *size = search->shape->size;
    for (int x = 0; x < size[0]; x += PODSIM_CUBE_EDGE) {
        for (int y = 0; y < size[1]; y += PODSIM_CUBE_EDGE) {
            for (int z = 0; z < size[2]; z += PODSIM_CUBE_EDGE) {
                int rank = (x * size[1] + y) * size[2] + z;
                if (rank > 0 && !next_free_cube(search, &walk))
                    return false;
                if (search->chips)
                    list_cube(search, &walk.cube, rank);
            }
        }
    }
    return true;
}

/* Takes the first free cubes. If failed links cut those, it starts again one cube later. */
static bool assemble(struct search *search, const struct podsim_rotation *rotation)
{
    struct cube_walk first = walk_from(search, &(struct box){.rotation = rotation});
    while (next_free_cube(search, &first) && take_cubes(search, first)) {
        if (!search->chips || links_work(search))
            return true;
        search->found_disconnected = true;
    }
    return false;
}

/* Turned, a slice joins its cubes by other switches, which may not have failed. */
static bool find_cubes(struct search *search)
{
    struct podsim_rotation rotation = upright_cube;
    for (int i = 0; i < PODSIM_ROTATIONS; i++) {
        memcpy(rotation.pod_axis, podsim_axis_orders[i], sizeof rotation.pod_axis);
        search->skips_disconnected = false;
        if (assemble(search, &rotation))
            return true;
        if (!search->found_disconnected)
            return false;
        search->skips_disconnected = true;
        if (assemble(search, &rotation))
            return true;
    }
    return false;
}

static int count_in_run(const struct search *search, int first, int length)
{
    int to_end = search->topology->spec.chips - first;
    return bits_count(search->vacancies->bits, first, length < to_end ? length : to_end);
}

static int count_free(const struct search *search, const int origin[PODSIM_AXES],
                      const int length[PODSIM_AXES])
{
    const int *size = search->topology->spec.shape.size;
    const int *stride = search->topology->stride;
    int overhang = origin[2] + length[2] > size[2] ? origin[2] + length[2] - size[2] : 0;
    int count = 0;
    for (int x = 0; x < length[0]; x++) {
        for (int y = 0; y < length[1]; y++) {
            int row = wrapped(origin[0] + x, size[0]) * stride[0] +
                      wrapped(origin[1] + y, size[1]) * stride[1];
            count += count_in_run(search, row + origin[2], length[2] - overhang);
            if (overhang > 0)
                count += count_in_run(search, row, overhang);
        }
    }
    return count;
}

/* The free chips that touch the box: the fewer, the less it breaks up the free space. */
static int exposure(const struct search *search, const struct box *box)
{
    const struct podsim_topology_spec *spec = &search->topology->spec;
    const int *length = box->rotation->length;
    int exposed = 0;
    for (int face = 0; face < 2 * PODSIM_AXES; face++) {
        int axis = face / 2;
        int size = spec->shape.size[axis];
        int origin[] = {box->origin[0], box->origin[1], box->origin[2]};
        int layer[] = {length[0], length[1], length[2]};
        origin[axis] += face % 2 ? length[axis] : -1;
        layer[axis] = 1;
        bool outside = origin[axis] < 0 || origin[axis] >= size;
        if (length[axis] == size || (outside && !spec->wrap[axis]))
            continue;
        origin[axis] = (origin[axis] + size) % size;
        exposed += count_free(search, origin, layer);
    }
    return exposed;
}

static int free_in_cube(struct search *search, const int within[PODSIM_AXES])
{
    const int *stride = search->topology->stride;
    int corner = 0;
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        corner += (within[axis] & -PODSIM_CUBE_EDGE) * stride[axis];
    if (corner != search->counted_cube) {
        uint64_t rows = 0;
        for (int i = 0; i < PODSIM_CUBE_EDGE; i++)
            for (int j = 0; j < PODSIM_CUBE_EDGE; j++)
                rows = rows << PODSIM_CUBE_EDGE |
                       free_from(search, corner + i * stride[0] + j * stride[1], PODSIM_CUBE_EDGE);
        search->counted_cube = corner;
        search->counted_free = bits_in(rows);
    }
    return search->counted_free;
}

/* On an optical pod, what matters is to leave cubes whole. */
static int fragmentation(struct search *search, const struct box *box)
{
    return search->vacancies->pod->optical ? free_in_cube(search, box->origin)
                                           : exposure(search, box);
}

static bool is_acceptable(const struct search *search, const struct box *box)
{
    if (!search->chips)
        return true;
    list_box(search, box);
    return links_work(search);
}

/* Whether all is free in and beside every box that starts in this row. None of those then fragments
 * less than the first, which touches a wall if any does. */
static bool is_far_from_used(struct search *search, const int origin[PODSIM_AXES],
                             const struct podsim_rotation *rotations, int count)
{
    const int *size = search->topology->spec.shape.size;
    int corner[] = {0, 0, 0};
    int length[] = {0, 0, size[2]};
    for (int axis = 0; axis < 2; axis++) {
        corner[axis] = wrapped(origin[axis] - 1 + size[axis], size[axis]);
        for (int i = 0; i < count; i++)
            if (rotations[i].length[axis] + 2 > length[axis])
                length[axis] = rotations[i].length[axis] + 2;
        if (length[axis] > size[axis])
            length[axis] = size[axis];
    }
    return !search->vacancies->pod->optical && is_free(search, corner, length);
}

/* Keeps the box if it is the best so far. */
static void consider_box(struct search *search, const struct box *box, bool is_best_fit)
{
    bool is_in_worse_cube = is_best_fit && search->vacancies->pod->optical &&
                            free_in_cube(search, box->origin) >= search->best_fragmentation;
    if (is_in_worse_cube || !podsim_may_start(search->vacancies->pod, box->rotation, box->origin) ||
        !is_free(search, box->origin, box->rotation->length))
        return;
    int score = is_best_fit ? fragmentation(search, box) : 0;
    if (score >= search->best_fragmentation)
        return;
    if (is_acceptable(search, box)) {
        search->best = *box;
        search->best_fragmentation = score;
    } else {
        search->found_disconnected = true;
    }
}

/* The first from z on. In a row of more than a word, that is each. */
static int next_corner(uint64_t corners, int z)
{
    uint64_t rest = corners >> z % WORD_BITS;
    return rest ? z + __builtin_ctzll(rest) : INT_MAX;
}

/* Tries the boxes whose first corner is in the row at `origin`, in the `possible` rotations, a bit
 * for each. Returns whether none could be better than the best. */
static bool search_row(struct search *search, const int origin[PODSIM_AXES], unsigned possible,
                       bool is_best_fit)
{
    const struct podsim_rotation *rotations = search->rotations;
    int count = search->rotation_count;
    uint64_t corners[PODSIM_ROTATIONS];
    uint64_t any = 0;
    int row_length = search->topology->spec.shape.size[2];
    uint64_t row = row_length > WORD_BITS ? 0 : free_in_row(search, origin[0], origin[1]);
    for (int i = 0; i < count; i++) {
        corners[i] = possible >> i & 1 && podsim_may_start_along(search->vacancies->pod,
                                                                 &rotations[i], 1, origin[1])
                         ? free_corners(search, origin, rotations[i].length, row)
                         : 0;
        any |= corners[i];
    }
    struct box box = {NULL, {origin[0], origin[1], 0}};
    for (int z = 0; any && z < row_length; box.origin[2] = z = next_corner(any, z + 1)) {
        search->found_disconnected = false;
        for (int i = 0; any & bits_mask(z) && i < count; i++) {
            box.rotation = &rotations[i];
            if (corners[i] & bits_mask(z))
                consider_box(search, &box, is_best_fit);
            if (search->best_fragmentation == 0)
                return true;
        }
        if (is_best_fit && z == 0 && row_length > 1 && !search->found_disconnected &&
            is_far_from_used(search, origin, rotations, count))
            break;
    }
    return false;
}

/* A quick no for a large box that starts at this x: each layer of the pod that it crosses must have
 * enough free chips. */
static bool layers_have_room(const struct search *search, int x, const int length[PODSIM_AXES])
{
    const struct podsim_topology *topology = search->topology;
    int area = length[1] * length[2];
    for (int i = length[0] - 1; area * length[0] >= LARGE_BOX && i >= 0; i--) {
        int first = wrapped(x + i, topology->spec.shape.size[0]) * topology->stride[0];
        if (count_in_run(search, first, topology->stride[0]) < area)
            return false;
    }
    return true;
}

/* Searches each row at this x that has a free chip, and returns as search_row does. */
static bool search_layer(struct search *search, int x, bool is_best_fit)
{
    const struct podsim_rotation *rotations = search->rotations;
    unsigned possible = 0;
    for (int i = 0; i < search->rotation_count; i++)
        if (podsim_may_start_along(search->vacancies->pod, &rotations[i], 0, x) &&
            layers_have_room(search, x, rotations[i].length))
            possible |= 1U << i;
    const int *stride = search->topology->stride;
    int first = x * stride[0];
    int end = search->topology->spec.chips;
    end = first + stride[0] < end ? first + stride[0] : end;
    for (int chip = first;
         possible && (chip = bits_next(search->vacancies->bits, chip, end)) < end;) {
        int y = (chip - first) / stride[1];
        if (search_row(search, (int[]){x, y, 0}, possible, is_best_fit))
            return true;
        chip = first + (y + 1) * stride[1];
    }
    return false;
}

static bool find_box(struct search *search, struct podsim_rotation rotations[PODSIM_ROTATIONS],
                     bool is_best_fit)
{
    search->rotations = rotations;
    search->rotation_count = podsim_rotations(search->vacancies->pod, search->shape, rotations);
    int end = search->rotation_count > 0 ? search->topology->spec.chips : 0;
    int layer = search->topology->stride[0];
    for (int chip = 0; (chip = bits_next(search->vacancies->bits, chip, end)) < end;) {
        int x = chip / layer;
        if (search_layer(search, x, is_best_fit))
            return true;
        chip = (x + 1) * layer;
    }
    return search->best.rotation && is_acceptable(search, &search->best);
}

static bool place(const struct podsim_vacancies *vacancies, const struct podsim_shape *shape,
                  bool twisted, int *chips, bool is_best_fit)
{
    if (twisted && !podsim_may_twist(vacancies->pod, shape))
        return false;
    struct podsim_rotation rotations[PODSIM_ROTATIONS];
    struct search search = search_for(vacancies, shape, twisted, chips);
    return podsim_is_assembled(vacancies->pod, shape) ? find_cubes(&search)
                                                      : find_box(&search, rotations, is_best_fit);
}

bool podsim_slice_has_room(const struct podsim_vacancies *vacancies,
                           const struct podsim_shape *shape, bool twisted)
{
    return place(vacancies, shape, twisted, NULL, false);
}

bool podsim_has_enough_cubes(const struct podsim_vacancies *vacancies,
                             const struct podsim_shape *shape)
{
    struct search search = search_for(vacancies, shape, false, NULL);
    search.skips_broken_cubes = true;
    return find_cubes(&search);
}

bool podsim_slice_at(const struct podsim_vacancies *vacancies, const struct podsim_shape *shape,
                     bool twisted, int corner, int rotation, int *chips)
{
    const struct podsim_pod *pod = vacancies->pod;
    if (corner < 0 || corner >= pod->topology->spec.chips || !bits_has(vacancies->bits, corner) ||
        rotation < 0 || rotation >= PODSIM_ROTATIONS || (twisted && !podsim_may_twist(pod, shape)))
        return false;
    struct search search = search_for(vacancies, shape, twisted, chips);
    struct podsim_rotation rotations[PODSIM_ROTATIONS];
    struct box box = {.rotation = &rotations[rotation]};
    podsim_shape_locate(&pod->topology->spec.shape, corner, box.origin);
    if (podsim_is_assembled(pod, shape)) {
        rotations[rotation] = upright_cube;
        memcpy(rotations[rotation].pod_axis, podsim_axis_orders[rotation], sizeof box.origin);
        if ((box.origin[0] | box.origin[1] | box.origin[2]) % PODSIM_CUBE_EDGE != 0 ||
            !is_free(&search, box.origin, upright_cube.length) ||
            is_broken_cube(&search, box.origin))
            return false;
        struct cube_walk walk = walk_from(&search, &box);
        return next_free_cube(&search, &walk) && take_cubes(&search, walk) && links_work(&search);
    }
    if (rotation < podsim_rotations(pod, shape, rotations))
        consider_box(&search, &box, false);
    return search.best.rotation;
}

static bool first_fit(const struct podsim_vacancies *vacancies, const struct podsim_shape *shape,
                      bool twisted, int *chips)
{
    return place(vacancies, shape, twisted, chips, false);
}

static bool best_fit(const struct podsim_vacancies *vacancies, const struct podsim_shape *shape,
                     bool twisted, int *chips)
{
    return place(vacancies, shape, twisted, chips, true);
}

static const struct podsim_placement placements[] = {
    {"first_fit", "the free box with the lowest chip id", first_fit, false, NULL},
    {"best_fit", "the free box that breaks up the least free space", best_fit, true, NULL},
};

const struct podsim_placement *podsim_placement_at(size_t index)
{
    return index < sizeof placements / sizeof *placements ? &placements[index] : NULL;
}
