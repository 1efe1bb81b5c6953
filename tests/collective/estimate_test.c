/* Estimates and bounds against closed forms, on ideal links. */
#include "collective/algorithms.h"
#include "collective/estimate.h"
#include "rig.h"

#include <math.h>

static const double latency_s = 1e-6;
static const double bytes_per_s = 45e9;

/* A buffer that every group here cuts into equal blocks. */
enum { BYTES = 9 * 5 * 4096 * 64 };

static struct podsim_layout open_layout(struct podsim_topology_spec spec)
{
    spec.link = (struct podsim_link_speed){bytes_per_s, latency_s};
    spec.network = (struct podsim_link_speed){bytes_per_s / 8, 5 * latency_s};
    struct podsim_topology *topology = podsim_topology_create(&spec, NULL);
    return (struct podsim_layout){topology, .group = podsim_group_whole(topology)};
}

static void close_layout(struct podsim_layout *layout)
{
    podsim_topology_destroy((struct podsim_topology *)layout->topology);
}

static struct podsim_topology_spec mesh(int x, int y, int z)
{
    return (struct podsim_topology_spec){.shape = box(x, y, z)};
}

static struct podsim_topology_spec torus(int x, int y, int z)
{
    return (struct podsim_topology_spec){box(x, y, z), .wrap = {true, true, true}};
}

static struct podsim_topology_spec one_switch(int chips)
{
    return (struct podsim_topology_spec){box(chips, 1, 1), .switched = true};
}

static struct podsim_call call_of(enum podsim_operation operation, uint64_t count)
{
    return (struct podsim_call){operation, PODSIM_U8, .count = count};
}

static struct podsim_estimate estimate(const struct podsim_algorithm *algorithm,
                                       struct podsim_call call, const struct podsim_layout *layout)
{
    struct podsim_estimate found;
    struct podsim_error err;
    require(podsim_estimate(algorithm, &call, layout, &found, &err), "%s", err.message);
    return found;
}

static void assert_costs(const struct podsim_algorithm *algorithm, struct podsim_call call,
                         struct podsim_topology_spec spec, double hops, double bytes)
{
    struct podsim_layout layout = open_layout(spec);
    struct podsim_estimate found = estimate(algorithm, call, &layout);
    ck_assert_double_eq(found.hops, hops);
    ck_assert_double_eq_tol(found.link_bytes, bytes, 1e-9 * bytes);
    ck_assert_double_eq_tol(found.time_s, hops * latency_s + bytes / bytes_per_s, 1e-12);
    close_layout(&layout);
}

START_TEST(a_ring_takes_a_round_for_each_other_rank)
{
    const struct podsim_topology_spec specs[] = {torus(5, 1, 1), torus(4, 4, 4), mesh(4, 6, 1),
                                                 mesh(32, 32, 1)};
    for (int i = 0; i < 4; i++) {
        int p = podsim_shape_volume(&specs[i].shape);
        double bytes = (p - 1.0) * BYTES / p;
        assert_costs(&podsim_ring, call_of(PODSIM_ALL_REDUCE, BYTES), specs[i], 2 * (p - 1),
                     2 * bytes);
        assert_costs(&podsim_ring, call_of(PODSIM_ALL_GATHER, BYTES / p), specs[i], p - 1, bytes);
        assert_costs(&podsim_ring, call_of(PODSIM_REDUCE_SCATTER, BYTES / p), specs[i], p - 1,
                     bytes);
    }
}
END_TEST

START_TEST(a_ring_on_each_axis_pays_hops_by_the_axis)
{
    struct podsim_call call = call_of(PODSIM_ALL_REDUCE, BYTES);
    assert_costs(&podsim_axis_ring, call, torus(3, 4, 5), 2 * (2 + 3 + 4), 2.0 * BYTES * 59 / 60);
    assert_costs(&podsim_axis_ring, call, torus(16, 16, 16), 2 * 3 * 15, 2.0 * BYTES * 4095 / 4096);
    call.axes = PODSIM_AXIS_Y;
    assert_costs(&podsim_axis_ring, call, torus(3, 4, 5), 2 * 3, 2.0 * BYTES * 3 / 4);
}
END_TEST

/* Each message crosses the switch in two hops. */
START_TEST(algorithms_on_a_switch_take_their_closed_forms)
{
    const struct podsim_topology_spec spec = one_switch(16);
    const double blocks = BYTES * 15.0 / 16;
    assert_costs(&podsim_tree, call_of(PODSIM_REDUCE, BYTES), spec, 2 * 4, 4.0 * BYTES);
    assert_costs(&podsim_tree, call_of(PODSIM_BROADCAST, BYTES), spec, 2 * 4, 4.0 * BYTES);
    assert_costs(&podsim_tree, call_of(PODSIM_ALL_REDUCE, BYTES), spec, 2 * 8, 8.0 * BYTES);
    assert_costs(&podsim_halving_doubling, call_of(PODSIM_ALL_GATHER, BYTES / 16), spec, 2 * 4,
                 blocks);
    assert_costs(&podsim_halving_doubling, call_of(PODSIM_ALL_REDUCE, BYTES), spec, 2 * 8,
                 2 * blocks);
    assert_costs(&podsim_pairwise, call_of(PODSIM_ALL_TO_ALL, BYTES / 16), spec, 2 * 15, blocks);
    assert_costs(&podsim_direct, call_of(PODSIM_ALL_TO_ALL, BYTES / 16), spec, 2, blocks);
}
END_TEST

/* These groups send too many messages to trace them all. */
START_TEST(a_few_ranks_stand_for_a_large_group)
{
    struct podsim_call call = call_of(PODSIM_ALL_GATHER, 100);
    assert_costs(&podsim_torus, call, mesh(1024, 1, 1), 1023, 1023 * 100);
    call = call_of(PODSIM_ALL_REDUCE, 1024 * 100);
    assert_costs(&podsim_torus, call, mesh(1024, 1, 1), 2 * 1023, 2 * 1023 * 100);
    /* 512 x 512 blocks cross the middle link. */
    assert_costs(&podsim_direct, call_of(PODSIM_ALL_TO_ALL, 1 << 16), mesh(1024, 1, 1), 1023,
                 512.0 * 512 * 65536);

    /* The last of 1,024 segments of 64 KiB leaves after the others, and then makes 2,047 hops. */
    call = call_of(PODSIM_BROADCAST, 1024 * 65536);
    for (call.root = 0; call.root < 2048; call.root += 1000)
        assert_costs(&podsim_ring, call, torus(2048, 1, 1), 2047, (1023 + 2047) * 65536.0);
}
END_TEST

START_TEST(a_slow_link_limits_the_ring_and_folds_cost_memory_time)
{
    struct podsim_layout layout = open_layout(torus(4, 1, 1));
    podsim_topology_degrade((struct podsim_topology *)layout.topology, 0, 0.25, NULL);
    layout.memory_bytes_per_s = 1e12;
    struct podsim_estimate found =
        estimate(&podsim_ring, call_of(PODSIM_ALL_REDUCE, BYTES), &layout);
    ck_assert_double_eq_tol(found.transfer_s, 6 * (BYTES / 4.0) / (bytes_per_s / 4), 1e-12);
    /* Each of three folds reads two blocks and writes one. */
    ck_assert_double_eq_tol(found.memory_s, 3 * 3 * (BYTES / 4.0) / 1e12, 1e-15);
    close_layout(&layout);
}
END_TEST

START_TEST(the_choice_saves_rounds_when_small_and_bytes_when_large)
{
    struct podsim_layout layout = open_layout(torus(4, 4, 4));
    struct podsim_call call = call_of(PODSIM_ALL_REDUCE, 1);
    ck_assert_ptr_eq(podsim_choose_algorithm(&call, &layout, NULL), &podsim_direct);
    call.count = 1 << 30;
    ck_assert_ptr_eq(podsim_choose_algorithm(&call, &layout, NULL), &podsim_torus);
    call.channels = -1;
    ck_assert_ptr_null(podsim_choose_algorithm(&call, &layout, NULL));
    close_layout(&layout);
}
END_TEST

/* On a switch, `direct` has one round but moves p - 1 buffers into each rank. */
START_TEST(without_a_topology_the_choice_is_for_one_switch)
{
    const struct podsim_layout layout = {.group = podsim_group_flat(16)};
    struct podsim_call call = call_of(PODSIM_ALL_REDUCE, 1);
    ck_assert_ptr_eq(podsim_choose_algorithm(&call, &layout, NULL), &podsim_direct);
    call.count = 1 << 30;
    ck_assert_ptr_eq(podsim_choose_algorithm(&call, &layout, NULL), &podsim_halving_doubling);
    ck_assert_ptr_null(podsim_choose_algorithm(&call, NULL, NULL));
}
END_TEST

START_TEST(no_choice_is_made_for_an_unknown_operation_or_chip)
{
    struct podsim_layout layout = open_layout(torus(4, 1, 1));
    struct podsim_call call = call_of((enum podsim_operation)1000000, 1);
    struct podsim_error err;
    ck_assert_ptr_null(podsim_choose_algorithm(&call, &layout, &err));
    ck_assert_str_eq(err.message, "unknown operation 1000000");

    call.operation = PODSIM_ALL_REDUCE;
    layout.chips = (const int[]){0, 1, 4, 3};
    ck_assert_ptr_null(podsim_choose_algorithm(&call, &layout, &err));
    ck_assert_str_eq(err.message, "rank 2 is on chip 4, but the topology has 4 chips");
    close_layout(&layout);
}
END_TEST

static void assert_bound(struct podsim_call call, struct podsim_topology_spec spec, double bytes)
{
    struct podsim_layout layout = open_layout(spec);
    ck_assert_double_eq_tol(podsim_lower_bound(&call, &layout), latency_s + bytes / bytes_per_s,
                            1e-12);
    close_layout(&layout);
}

START_TEST(bounds_count_the_bytes_through_a_rank_or_a_cut)
{
    assert_bound(call_of(PODSIM_ALL_REDUCE, BYTES), torus(4, 4, 4), 2.0 * BYTES * 63 / 64 / 6);
    assert_bound(call_of(PODSIM_ALL_GATHER, 1000), torus(4, 4, 4), 63 * 1000.0 / 6);
    assert_bound(call_of(PODSIM_ALL_GATHER, 1000), mesh(4, 4, 1), 15 * 1000.0 / 2);
    assert_bound(call_of(PODSIM_BROADCAST, 1000), one_switch(8), 1000);
    assert_bound(call_of(PODSIM_BARRIER, 0), torus(4, 4, 4), 0);
    /* 32 x 32 blocks cross 8 links. */
    assert_bound(call_of(PODSIM_ALL_TO_ALL, 1000), torus(4, 16, 1), 32 * 32 * 1000.0 / 8);
    struct podsim_call along_x = call_of(PODSIM_ALL_GATHER, 1000);
    along_x.axes = PODSIM_AXIS_X;
    assert_bound(along_x, torus(4, 4, 4), 3 * 1000.0 / 2);
}
END_TEST

static uint64_t uneven(const void *context, int from, int to)
{
    (void)context;
    return (uint64_t)100000 * ((from + 2 * to) % 3);
}

static void assert_nothing_beats_the_bound(const struct podsim_layout *layout, unsigned axes)
{
    struct podsim_call call = {0, PODSIM_U8, .count = 1 << 20, .axes = axes,
                               .counts.between = uneven};
    for (; call.operation < PODSIM_OPERATIONS; call.operation++) {
        double bound_s = podsim_lower_bound(&call, layout);
        for (size_t i = 0; podsim_algorithm_at(i); i++) {
            const struct podsim_algorithm *algorithm = podsim_algorithm_at(i);
            if (podsim_algorithm_applies(algorithm, &call, &layout->group, NULL))
                require(estimate(algorithm, call, layout).time_s >= bound_s * (1 - 1e-9),
                        "%s by %s on %d ranks, axes %u", podsim_operation_name(call.operation),
                        algorithm->name, podsim_group_ranks(&layout->group), axes);
        }
    }
}

START_TEST(no_estimate_beats_the_bound)
{
    const struct podsim_topology_spec specs[] = {
        torus(3, 4, 1),
        mesh(3, 3, 2),
        one_switch(5),
        {box(4, 4, 1), .chips = 14},
        {box(2, 2, 1), .islands = 2},
        {box(3, 1, 1), 3, .switched = true},
        {box(3, 3, 6), .wrap = {true, true, true}, .twisted = true},
    };
    for (size_t i = 0; i < sizeof specs / sizeof *specs; i++) {
        struct podsim_layout layout = open_layout(specs[i]);
        assert_nothing_beats_the_bound(&layout, 0);
        assert_nothing_beats_the_bound(&layout, PODSIM_AXIS_X);
        layout.group = podsim_group_flat(podsim_group_ranks(&layout.group));
        assert_nothing_beats_the_bound(&layout, 0);
        close_layout(&layout);
    }
}
END_TEST

SUITE(a_ring_takes_a_round_for_each_other_rank, a_ring_on_each_axis_pays_hops_by_the_axis,
      algorithms_on_a_switch_take_their_closed_forms, a_few_ranks_stand_for_a_large_group,
      a_slow_link_limits_the_ring_and_folds_cost_memory_time,
      the_choice_saves_rounds_when_small_and_bytes_when_large,
      without_a_topology_the_choice_is_for_one_switch,
      no_choice_is_made_for_an_unknown_operation_or_chip,
      bounds_count_the_bytes_through_a_rank_or_a_cut, no_estimate_beats_the_bound)
