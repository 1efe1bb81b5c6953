/* Goes through the layers of the pod along x, their rows along y, and the corners in a row along z.
 * At each corner it tries every rotation of the shape. */
#include "select/box_search.h"

#include "select/box.h"
#include "select/fragmentation.h"
#include "select/slice_links.h"

#include <limits.h>
#include <stddef.h>

enum { LARGE_BOX = 32 }; /* in chips; a smaller one is found sooner than ruled out */

struct box {
    const struct podsim_rotation *rotation;
    int origin[PODSIM_AXES];
};

struct search {
    const struct podsim_pod *pod;
    struct free_chips vacant;
    const struct podsim_shape *shape;
    bool is_best_fit;
    int *chips; /* NULL only to ask whether there is room */
    const struct podsim_rotation *rotations;
    int rotation_count;

    struct box best;
    int best_fragmentation;
    bool found_disconnected; /* at this corner: a free box that failed links rule out */
    int counted_cube; /* the corner of the last whose free chips were counted, and their number */
    int counted_free;
    int blocked_x; /* of the row that last kept a box from being free */
    int blocked_y;
};

static struct search search_for(const struct podsim_vacancies *vacancies,
                                const struct podsim_shape *shape, int *chips,
                                struct podsim_rotation rotations[PODSIM_ROTATIONS])
{
    const struct podsim_pod *pod = vacancies->pod;
    return (struct search){pod,
                           {pod->topology, vacancies->bits},
                           shape,
                           .chips = chips,
                           .rotations = rotations,
                           .rotation_count = podsim_rotations(pod, shape, rotations),
                           .best_fragmentation = INT_MAX,
                           .counted_cube = -1};
}

/* A row is the chips along z at one x and y. It may wrap. */
static bool row_is_free(const struct search *search, int x, int y, int z, int length)
{
    int row = x * search->vacant.topology->stride[0] + y * search->vacant.topology->stride[1];
    int to_end = search->vacant.topology->spec.shape.size[2] - z;
    if (length <= to_end)
        return run_is_free(search->vacant, row + z, length);
    return run_is_free(search->vacant, row + z, to_end) &&
           run_is_free(search->vacant, row, length - to_end);
}

static bool spans(int origin, int length, int size, int coordinate)
{
    return wrapped(coordinate - origin + size, size) < length;
}

static bool covers_blocked_row(const struct search *search, const int origin[PODSIM_AXES],
                               const int length[PODSIM_AXES])
{
    const int *size = search->vacant.topology->spec.shape.size;
    return spans(origin[0], length[0], size[0], search->blocked_x) &&
           spans(origin[1], length[1], size[1], search->blocked_y);
}

static inline uint64_t free_in_row(const struct search *search, int x, int y)
{
    const int *stride = search->vacant.topology->stride;
    return free_in_run(search->vacant, x * stride[0] + y * stride[1], stride[1]);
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
    const int *size = search->vacant.topology->spec.shape.size;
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
    const int *size = search->vacant.topology->spec.shape.size;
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
    const int *size = search->vacant.topology->spec.shape.size;
    const int *stride = search->vacant.topology->stride;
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

static bool is_acceptable(const struct search *search, const struct box *box)
{
    if (!search->chips)
        return true;
    list_box(search, box);
    return podsim_slice_check_links(search->pod, search->shape, false, search->chips, NULL);
}

static int free_in_cube(struct search *search, const int within[PODSIM_AXES])
{
    const int *stride = search->vacant.topology->stride;
    int corner = 0;
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        corner += (within[axis] & -PODSIM_CUBE_EDGE) * stride[axis];
    if (corner != search->counted_cube) {
        search->counted_cube = corner;
        search->counted_free = podsim_free_in_cube(search->vacant, corner);
    }
    return search->counted_free;
}

static int fragmentation(struct search *search, const struct box *box)
{
    return search->pod->optical
               ? free_in_cube(search, box->origin)
               : podsim_box_exposure(search->vacant, box->origin, box->rotation->length);
}

/* Whether all is free in and beside every box that starts in this row. None of those then fragments
 * less than the first, which touches a wall if any does. */
static bool is_far_from_used(struct search *search, const int origin[PODSIM_AXES])
{
    const struct podsim_rotation *rotations = search->rotations;
    const int *size = search->vacant.topology->spec.shape.size;
    int corner[] = {0, 0, 0};
    int length[] = {0, 0, size[2]};
    for (int axis = 0; axis < 2; axis++) {
        corner[axis] = wrapped(origin[axis] - 1 + size[axis], size[axis]);
        for (int i = 0; i < search->rotation_count; i++)
            if (rotations[i].length[axis] + 2 > length[axis])
                length[axis] = rotations[i].length[axis] + 2;
        if (length[axis] > size[axis])
            length[axis] = size[axis];
    }
    return !search->pod->optical && is_free(search, corner, length);
}

/* Keeps the box if it is the best so far. */
static void consider_box(struct search *search, const struct box *box)
{
    bool is_in_worse_cube = search->is_best_fit && search->pod->optical &&
                            free_in_cube(search, box->origin) >= search->best_fragmentation;
    if (is_in_worse_cube || !podsim_may_start(search->pod, box->rotation, box->origin) ||
        !is_free(search, box->origin, box->rotation->length))
        return;
    int score = search->is_best_fit ? fragmentation(search, box) : 0;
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
static bool search_row(struct search *search, const int origin[PODSIM_AXES], unsigned possible)
{
    const struct podsim_rotation *rotations = search->rotations;
    int count = search->rotation_count;
    uint64_t corners[PODSIM_ROTATIONS];
    uint64_t any = 0;
    int row_length = search->vacant.topology->spec.shape.size[2];
    uint64_t row = row_length > WORD_BITS ? 0 : free_in_row(search, origin[0], origin[1]);
    for (int i = 0; i < count; i++) {
        corners[i] =
            possible >> i & 1 && podsim_may_start_along(search->pod, &rotations[i], 1, origin[1])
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
                consider_box(search, &box);
            if (search->best_fragmentation == 0)
                return true;
        }
        if (search->is_best_fit && z == 0 && row_length > 1 && !search->found_disconnected &&
            is_far_from_used(search, origin))
            break;
    }
    return false;
}

/* A place is a y and a z, numbered as the chips of the first layer are. Bit k is set if place
 * `first + k` is free in so many layers from this x on. */
static inline uint64_t free_through(const struct search *search, int x, int depth, int first)
{
    int layers = search->vacant.topology->spec.shape.size[0];
    int places = search->vacant.topology->stride[0];
    int width = places - first < WORD_BITS ? places - first : WORD_BITS;
    uint64_t common = UINT64_MAX;
    for (int i = depth - 1; common && i >= 0; i--)
        common &= free_in_run(search->vacant, wrapped(x + i, layers) * places + first, width);
    return common;
}

/* A quick no for a large box that starts at this x. */
static bool layers_have_room(const struct search *search, int x, const int length[PODSIM_AXES])
{
    int places = search->vacant.topology->stride[0];
    int missing = length[1] * length[2];
    if (missing * length[0] < LARGE_BOX)
        return true;
    for (int first = 0; missing > 0 && missing <= places - first; first += WORD_BITS)
        missing -= bits_in(free_through(search, x, length[0], first));
    return missing <= 0;
}

/* Searches each row at this x in which a box could start, and returns as search_row does. */
static bool search_layer(struct search *search, int x)
{
    const struct podsim_rotation *rotations = search->rotations;
    unsigned possible = 0;
    int least_depth = INT_MAX;
    for (int i = 0; i < search->rotation_count; i++) {
        const int *length = rotations[i].length;
        if (podsim_may_start_along(search->pod, &rotations[i], 0, x) &&
            layers_have_room(search, x, length)) {
            possible |= 1U << i;
            least_depth = length[0] < least_depth ? length[0] : least_depth;
        }
    }
    const int *stride = search->vacant.topology->stride;
    for (int first = 0; possible && first < stride[0];) {
        uint64_t corners = free_through(search, x, least_depth, first);
        if (!corners) {
            first += WORD_BITS;
            continue;
        }
        int y = (first + __builtin_ctzll(corners)) / stride[1];
        if (search_row(search, (int[]){x, y, 0}, possible))
            return true;
        first = (y + 1) * stride[1];
    }
    return false;
}

bool podsim_find_box(const struct podsim_vacancies *vacancies, const struct podsim_shape *shape,
                     bool is_best_fit, int *chips)
{
    struct podsim_rotation rotations[PODSIM_ROTATIONS];
    struct search search = search_for(vacancies, shape, chips, rotations);
    search.is_best_fit = is_best_fit;
    int end = search.rotation_count > 0 ? search.vacant.topology->spec.chips : 0;
    int layer = search.vacant.topology->stride[0];
    for (int chip = 0; (chip = bits_next(vacancies->bits, chip, end)) < end;) {
        int x = chip / layer;
        if (search_layer(&search, x))
            return true;
        chip = (x + 1) * layer;
    }
    return search.best.rotation && is_acceptable(&search, &search.best);
}

bool podsim_box_at(const struct podsim_vacancies *vacancies, const struct podsim_shape *shape,
                   int corner, int rotation, int *chips)
{
    struct podsim_rotation rotations[PODSIM_ROTATIONS];
    struct search search = search_for(vacancies, shape, chips, rotations);
    struct box box = {.rotation = &rotations[rotation]};
    podsim_shape_locate(&search.vacant.topology->spec.shape, corner, box.origin);
    if (rotation < search.rotation_count)
        consider_box(&search, &box);
    return search.best.rotation;
}
