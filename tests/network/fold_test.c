#include "property.h"
#include "views.h"

#include <math.h>

enum { CASES = 400, MAX_CHIPS = 36 };

static struct network_view draw_grid(uint64_t *seed)
{
    int x = draw(seed, 1, 6);
    int y = draw(seed, 1, 6);
    int most_z = MAX_CHIPS / (x * y);
    struct network_view view = torus_view(x, y, draw(seed, 1, most_z < 6 ? most_z : 6));
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        view.spec.wrap[axis] = view.spec.wrap[axis] && draw(seed, 0, 4) > 0;
    if (2 * podsim_shape_volume(&view.spec.shape) <= MAX_CHIPS)
        view.spec.islands = draw(seed, 1, 2);
    return view;
}

static struct network_view draw_wiring(uint64_t *seed)
{
    int kind = draw(seed, 0, 29);
    if (kind > 4)
        return draw_grid(seed);
    if (kind > 0) {
        int hosts = draw(seed, 1, 5);
        return switch_view(hosts, draw(seed, 1, 6));
    }
    struct network_view view = torus_view(3, 3, 6);
    view.spec.twisted = true;
    return view;
}

/* One link, or a pattern of them that repeats and so may still fold. */
static void draw_faults(uint64_t *seed, struct network_view *view)
{
    struct podsim_topology *topology = network_view_topology(view, NULL);
    int chips = podsim_topology_spec(topology)->chips;
    enum podsim_port port = (enum podsim_port)draw(seed, 0, PODSIM_PORTS - 1);
    double share = draw(seed, 0, 2) * 0.3;
    const int strides[] = {chips, 2, 3, view->spec.shape.size[2] * view->spec.shape.size[1]};
    int stride = strides[draw(seed, 0, LENGTH(strides) - 1)];
    for (int chip = draw(seed, 0, stride - 1); chip < chips; chip += stride)
        if (podsim_topology_has_link(topology, podsim_link(chip, port)))
            impair(view, chip, port, share);
    podsim_topology_destroy(topology);
}

static struct network_view draw_view(uint64_t *seed)
{
    struct network_view view = draw_wiring(seed);
    view.memory_bytes_per_s = draw(seed, 0, 1) * 7 * RATE;
    view.launch_overhead_s = draw(seed, 0, 1) * HOP;
    if (draw(seed, 0, 1))
        draw_faults(seed, &view);
    return view;
}

static struct collective draw_collective(uint64_t *seed)
{
    enum podsim_operation operation = (enum podsim_operation)draw(seed, 0, PODSIM_OPERATIONS - 1);
    if (podsim_operation_has_root(operation) && draw(seed, 0, 1))
        operation = PODSIM_ALL_REDUCE; /* a root leaves little to fold */
    struct collective collective = collective_of(operation, NULL, draw(seed, 0, 1000));
    collective.bytes <<= draw(seed, 0, 16);
    collective.axes = draw(seed, 0, 1) ? draw(seed, 1, 15) : 0;
    collective.channels = draw(seed, 1, 3);
    do
        collective.algorithm = podsim_algorithm_at(draw(seed, 0, 7));
    while (!(collective.algorithm->operations & (1U << operation)));
    return collective;
}

/* Any divisor, 1 and `number` included. */
static int draw_divisor(uint64_t *seed, int number)
{
    int divisor = draw(seed, 1, number);
    while (number % divisor != 0)
        divisor--;
    return divisor;
}

static struct podsim_part draw_part(uint64_t *seed, const struct network_view *view,
                                    const struct collective *collective)
{
    struct podsim_topology *topology = network_view_topology(view, NULL);
    const struct podsim_group group = podsim_group_whole(topology);
    const struct podsim_group row = collective_team(collective, &group);
    podsim_topology_destroy(topology);
    int size = draw_divisor(seed, podsim_group_ranks(&row));
    return (struct podsim_part){draw_divisor(seed, podsim_group_ranks(&row) / size), size};
}

/* Returns whether anything was folded. */
static bool compare(const struct network_view *view, struct collective collective, int number)
{
    struct collective_timing exact = {0};
    struct collective_timing folded = {0};
    struct podsim_error err = {0};
    bool possible =
        try_timing(view, collective, (struct timing_options){.exact = true}, &exact, &err);
    require(possible || err.status == PODSIM_INVALID || err.status == PODSIM_UNREACHABLE,
            "case %d: %s", number, err.message);
    require(try_timing(view, collective, (struct timing_options){0}, &folded, &err) == possible,
            "case %d: only one way fails: %s", number, err.message);
    require(fabs(folded.time_s - exact.time_s) <= 1e-4 * exact.time_s,
            "case %d: %s by %s takes %.9g s folded, and %.9g s exact", number,
            podsim_operation_name(collective.operation), collective.algorithm->name, folded.time_s,
            exact.time_s);
    require(folded.bound_s <= folded.time_s, "case %d: %.17g s beats the bound of %.17g s", number,
            folded.time_s, folded.bound_s);
    return folded.ranks_played < exact.ranks_played;
}

START_TEST(folding_agrees_with_playing_every_rank_and_never_beats_the_bound)
{
    int folds = 0;
    for (int number = 0; number < CASES; number++) {
        uint64_t seed = number;
        struct network_view view = draw_view(&seed);
        folds += compare(&view, draw_collective(&seed), number);
        network_view_release(&view);
    }
    ck_assert_int_gt(folds, CASES / 3);
}
END_TEST

START_TEST(teams_that_are_parts_of_axes_fold_to_the_same_time)
{
    int folds = 0;
    for (int number = 0; number < CASES; number++) {
        uint64_t seed = number;
        struct network_view view = draw_view(&seed);
        struct collective collective = draw_collective(&seed);
        collective.part = draw_part(&seed, &view, &collective);
        folds += compare(&view, collective, number);
        network_view_release(&view);
    }
    ck_assert_int_gt(folds, CASES / 3);
}
END_TEST

static int ranks_played(struct network_view view, const char *algorithm, unsigned axes)
{
    struct collective collective = collective_of(PODSIM_ALL_REDUCE, algorithm, 1 << 20);
    collective.axes = axes;
    int ranks = timing_of(&view, collective, (struct timing_options){0}).ranks_played;
    network_view_release(&view);
    return ranks;
}

START_TEST(one_rank_stands_for_a_healthy_torus_or_a_perfect_ring)
{
    ck_assert_int_eq(ranks_played(torus_view(16, 20, 28), "torus", 0), 1);
    ck_assert_int_eq(ranks_played(mesh_view(8, 8, 8), "ring", 0), 1);
}
END_TEST

START_TEST(one_team_stands_for_those_beside_it)
{
    ck_assert_int_eq(ranks_played(mesh_view(5, 8, 8), "torus", PODSIM_AXIS_X), 5);
}
END_TEST

START_TEST(a_fault_in_every_cube_folds_to_one_cube)
{
    struct network_view view = torus_view(4, 4, 12);
    for (int chip = 3; chip < 12; chip += 4)
        impair(&view, chip, PODSIM_PORT_Z, 0);
    ck_assert_int_eq(ranks_played(view, "torus", 0), 64);
}
END_TEST

SUITE(folding_agrees_with_playing_every_rank_and_never_beats_the_bound,
      teams_that_are_parts_of_axes_fold_to_the_same_time,
      one_rank_stands_for_a_healthy_torus_or_a_perfect_ring, one_team_stands_for_those_beside_it,
      a_fault_in_every_cube_folds_to_one_cube)
