/* Times are in microseconds: one for each hop, and one for each 1,000 bytes. */
#include "suite.h"
#include "views.h"

static void assert_takes(struct network_view view, struct collective collective,
                         double microseconds)
{
    ck_assert_double_eq_tol(time_on(view, collective) * 1e6, microseconds, 1e-6);
}

START_TEST(a_message_takes_its_hops_plus_its_bytes)
{
    struct network_view view = mesh_view(4, 1, 1);
    APPEND(view.chips, 0);
    APPEND(view.chips, 3);
    assert_takes(view, collective_of(PODSIM_BROADCAST, "direct", 5000), 3 + 5);
}
END_TEST

START_TEST(opposite_directions_do_not_slow_each_other)
{
    assert_takes(mesh_view(2, 1, 1), collective_of(PODSIM_PERMUTE, "direct", 5000), 1 + 5);
}
END_TEST

START_TEST(messages_share_a_link)
{
    /* Both leave chip 0 by its one link, and the farther has two hops to go. */
    assert_takes(mesh_view(3, 1, 1), collective_of(PODSIM_BROADCAST, "direct", 5000), 2 + 2 * 5);
}
END_TEST

START_TEST(a_direct_all_to_all_is_held_by_the_busiest_link)
{
    /* On a ring of 5, a link carries one block for a neighbour and two that go two hops. */
    assert_takes(torus_view(5, 1, 1), collective_of(PODSIM_ALL_TO_ALL, "direct", 5000), 2 + 3);
}
END_TEST

START_TEST(a_ring_takes_a_round_for_each_other_rank)
{
    assert_takes(torus_view(5, 1, 1), collective_of(PODSIM_ALL_GATHER, "ring", 5000), 4 * (1 + 1));
    assert_takes(mesh_view(2, 3, 1), collective_of(PODSIM_ALL_REDUCE, "ring", 12000), 10 * (1 + 2));
}
END_TEST

START_TEST(a_second_channel_runs_the_other_way_round)
{
    struct collective collective = collective_of(PODSIM_ALL_GATHER, "ring", 20000);
    collective.channels = 2;
    assert_takes(torus_view(5, 1, 1), collective, 4 * (1 + 2));
}
END_TEST

START_TEST(axis_ring_has_less_to_move_on_each_axis)
{
    assert_takes(torus_view(4, 4, 1), collective_of(PODSIM_REDUCE_SCATTER, "axis_ring", 16000),
                 3 * (1 + 4) + 3 * (1 + 1));
}
END_TEST

START_TEST(torus_gives_each_of_four_links_a_quarter)
{
    assert_takes(torus_view(4, 4, 1), collective_of(PODSIM_REDUCE_SCATTER, "torus", 4 * 16000),
                 3 * (1 + 4) + 3 * (1 + 1));
}
END_TEST

START_TEST(a_tree_moves_the_whole_buffer_at_each_level)
{
    assert_takes(switch_view(1, 8), collective_of(PODSIM_BROADCAST, "tree", 5000), 3 * (2 + 5));
}
END_TEST

START_TEST(halving_doubling_halves_the_data_at_each_level)
{
    assert_takes(switch_view(1, 8), collective_of(PODSIM_ALL_REDUCE, "halving_doubling", 8000),
                 2 * (3 * 2 + 4 + 2 + 1));
}
END_TEST

START_TEST(pairwise_moves_one_block_a_round)
{
    assert_takes(switch_view(1, 6), collective_of(PODSIM_ALL_TO_ALL, "pairwise", 6000),
                 5 * (2 + 1));
}
END_TEST

START_TEST(hierarchical_sends_only_partial_sums_over_the_network)
{
    assert_takes(switch_view(3, 4), collective_of(PODSIM_REDUCE_SCATTER, "hierarchical", 12000),
                 3 * (2 + 3) + 2 * (20 + 10));
}
END_TEST

START_TEST(the_launch_is_paid_once_and_not_by_a_lone_rank)
{
    struct network_view ring = torus_view(5, 1, 1);
    struct network_view lone = torus_view(1, 1, 1);
    ring.launch_overhead_s = lone.launch_overhead_s = 100e-6;
    assert_takes(ring, collective_of(PODSIM_ALL_GATHER, "ring", 0), 100 + 4);
    assert_takes(lone, collective_of(PODSIM_ALL_GATHER, "ring", 5000), 0);
}
END_TEST

START_TEST(a_reduction_reads_two_blocks_and_writes_one)
{
    struct network_view view = mesh_view(2, 1, 1);
    view.memory_bytes_per_s = 10 * RATE;
    assert_takes(view, collective_of(PODSIM_REDUCE_SCATTER, "ring", 20000), 1 + 10 + 3);
}
END_TEST

START_TEST(a_degraded_link_stretches_the_transfer)
{
    struct network_view view = mesh_view(2, 1, 1);
    impair(&view, 0, PODSIM_PORT_X, 0.25);
    assert_takes(view, collective_of(PODSIM_PERMUTE, "direct", 5000), 1 + 4 * 5);
}
END_TEST

START_TEST(a_failed_link_costs_the_hops_of_the_detour)
{
    struct network_view view = torus_view(5, 1, 1);
    impair(&view, 2, PODSIM_PORT_X, 0);
    assert_takes(view, collective_of(PODSIM_PERMUTE, "direct", 5000), 4 + 5);
}
END_TEST

START_TEST(background_traffic_takes_its_rate_from_a_link)
{
    struct network_view view = mesh_view(2, 1, 1);
    impair(&view, 0, PODSIM_PORT_X, 1);
    view.impairments.items[0].traffic_bytes_per_s = RATE / 4;
    assert_takes(view, collective_of(PODSIM_PERMUTE, "direct", 3000), 1 + 4);
}
END_TEST

START_TEST(the_chips_of_a_pod_share_its_uplink)
{
    struct network_view view = torus_view(4, 1, 1);
    view.spec.islands = 2;
    APPEND(view.island_pods, 0);
    APPEND(view.island_pods, 1);
    view.uplink_bytes_per_s = RATE / 10;
    struct collective collective = collective_of(PODSIM_PERMUTE, "direct", 1000);
    collective.axes = PODSIM_AXIS_ISLANDS;
    assert_takes(view, collective, 20 + 4 * 10);
}
END_TEST

START_TEST(torus_keeps_its_shares_in_step_on_unequal_axes)
{
    /* Shares of 5/9 and 4/9 start on the rings of 4 and 16, and both first legs move 5/24 of the
     * buffer over a link. Then the larger share has a quarter left for the ring of 16. */
    const double bytes = 64 * 9 * 2 * 1e5;
    double first_leg = bytes * 5 / 24 / RATE + 15 * HOP;
    double second_leg = bytes * 5 / 9 / 4 * 15 / 16 / 2 / RATE + 15 * HOP;
    struct collective collective = collective_of(PODSIM_REDUCE_SCATTER, "torus", (uint64_t)bytes);
    ck_assert_double_eq_tol(time_on(torus_view(4, 16, 1), collective), first_leg + second_leg,
                            1e-9);
}
END_TEST

SUITE(torus_keeps_its_shares_in_step_on_unequal_axes, a_message_takes_its_hops_plus_its_bytes,
      opposite_directions_do_not_slow_each_other, messages_share_a_link,
      a_direct_all_to_all_is_held_by_the_busiest_link, a_ring_takes_a_round_for_each_other_rank,
      a_second_channel_runs_the_other_way_round, axis_ring_has_less_to_move_on_each_axis,
      torus_gives_each_of_four_links_a_quarter, a_tree_moves_the_whole_buffer_at_each_level,
      halving_doubling_halves_the_data_at_each_level, pairwise_moves_one_block_a_round,
      hierarchical_sends_only_partial_sums_over_the_network,
      the_launch_is_paid_once_and_not_by_a_lone_rank, a_reduction_reads_two_blocks_and_writes_one,
      a_degraded_link_stretches_the_transfer, a_failed_link_costs_the_hops_of_the_detour,
      background_traffic_takes_its_rate_from_a_link, the_chips_of_a_pod_share_its_uplink)
