/* Groups, teams and the order of a ring. */
#include "collective/build.h"
#include "rig.h"

static struct podsim_topology *topology_of(struct podsim_topology_spec spec)
{
    spec.link = spec.network = (struct podsim_link_speed){1, 1};
    return podsim_topology_create(&spec, NULL);
}

static void assert_shape(struct podsim_group group, struct podsim_shape shape, int islands)
{
    ck_assert_mem_eq(group.shape.size, shape.size, sizeof shape.size);
    ck_assert_int_eq(group.islands, islands);
    ck_assert_ptr_null(group.island_starts);
}

START_TEST(chips_that_fill_a_box_in_order_form_it)
{
    struct podsim_topology *torus =
        topology_of((struct podsim_topology_spec){box(4, 3, 1), 2, .wrap = {true, true}});
    int starts[8];
    struct podsim_group rows = podsim_group_of(torus, CHIPS(15, 16, 17, 18, 19, 20), starts);
    assert_shape(rows, box(2, 3, 1), 1);
    ck_assert(!rows.wrap[0] && rows.wrap[1]);
    assert_shape(podsim_group_of(torus, CHIPS(1, 2, 4, 5), starts), box(2, 2, 1), 1);
    assert_shape(podsim_group_of(torus, CHIPS(1, 4, 2, 5), starts), box(4, 1, 1), 1);
    assert_shape(podsim_group_of(torus, CHIPS(2, 3), starts), box(2, 1, 1), 1);
    assert_shape(podsim_group_of(torus, CHIPS(0, 13), starts), box(2, 1, 1), 1);
    assert_shape(podsim_group_whole(torus), box(4, 3, 1), 2);
    podsim_topology_destroy(torus);
}
END_TEST

START_TEST(a_mesh_cut_short_is_flat)
{
    struct podsim_topology *mesh =
        topology_of((struct podsim_topology_spec){box(3, 3, 1), .chips = 7});
    assert_shape(podsim_group_whole(mesh), box(7, 1, 1), 1);
    podsim_topology_destroy(mesh);
}
END_TEST

START_TEST(ranks_on_a_switch_group_by_host)
{
    struct podsim_topology *hosts =
        topology_of((struct podsim_topology_spec){box(4, 1, 1), 3, .switched = true});
    int starts[8];
    assert_shape(podsim_group_of(hosts, CHIPS(2, 3, 8, 11), starts), box(2, 1, 1), 2);
    struct podsim_group uneven = podsim_group_of(hosts, CHIPS(3, 4, 5, 6, 8), starts);
    ck_assert(uneven.switched && uneven.islands == 3 && podsim_group_ranks(&uneven) == 5);
    ck_assert(memcmp(uneven.island_starts, (int[]){0, 1, 4, 5}, 4 * sizeof(int)) == 0);
    podsim_topology_destroy(hosts);
}
END_TEST

START_TEST(a_team_is_the_ranks_that_differ_only_along_its_axes)
{
    const struct podsim_group group = {box(2, 3, 4), .islands = 2};
    const int strides[] = {12, 4, 1, 24};
    const int sizes[] = {2, 3, 4, 2};
    for (unsigned axes = 1; axes < 16; axes++) {
        struct podsim_group team = podsim_team(&group, &(struct podsim_call){.axes = axes});
        for (int rank = 0; rank < 48; rank++) {
            int position = 0;
            for (int other = 0; other < 48; other++) {
                bool is_mate = true;
                for (int axis = 0; axis < 4; axis++)
                    is_mate &= (axes >> axis & 1) || rank / strides[axis] % sizes[axis] ==
                                                         other / strides[axis] % sizes[axis];
                require(!is_mate ||
                            (podsim_team_member(&group, &(struct podsim_call){.axes = axes}, rank,
                                                position) == other &&
                             podsim_team_position(&group, &(struct podsim_call){.axes = axes},
                                                  other) == position),
                        "axes %u: rank %d", axes, other);
                position += is_mate;
            }
            require(position == podsim_group_ranks(&team), "axes %u", axes);
        }
    }
}
END_TEST

START_TEST(a_short_axis_of_a_twisted_torus_is_no_ring_by_itself)
{
    const struct podsim_group group = {box(4, 4, 8), 1, {true, true, true}, .twisted = true};
    struct podsim_group team =
        podsim_team(&group, &(struct podsim_call){.axes = PODSIM_AXIS_X | PODSIM_AXIS_Z});
    ck_assert(!team.twisted && !team.wrap[0] && !team.wrap[1] && team.wrap[2]);
    ck_assert(podsim_team(&group, &(struct podsim_call){.axes = PODSIM_AXIS_X | PODSIM_AXIS_Y |
                                                                PODSIM_AXIS_Z})
                  .twisted);
}
END_TEST

/* Returns how many steps of the ring take more than one hop. */
static int long_steps(struct podsim_topology_spec spec)
{
    struct podsim_topology *topology = topology_of(spec);
    struct podsim_group team = podsim_group_whole(topology);
    int ranks = podsim_group_ranks(&team);
    int count = 0;
    for (int position = 0; position < ranks; position++) {
        int rank = podsim_ring_rank(&team, position);
        require(rank >= 0 && rank < ranks && podsim_ring_position(&team, rank) == position,
                "the ring is no permutation at position %d", position);
        count += podsim_topology_distance(topology, rank,
                                          podsim_ring_rank(&team, (position + 1) % ranks)) > 1;
    }
    podsim_topology_destroy(topology);
    return count;
}

/* A grid has a cycle through all its chips if an axis wraps. Otherwise it needs a second axis, and
 * as many black chips as white on a chessboard. */
static bool has_cycle(const struct podsim_topology_spec *spec)
{
    int axes = 0;
    for (int axis = 0; axis < PODSIM_AXES; axis++) {
        if (spec->wrap[axis] && spec->shape.size[axis] >= 3)
            return true;
        axes += spec->shape.size[axis] > 1;
    }
    int chips = podsim_shape_volume(&spec->shape);
    return chips <= 2 || (axes > 1 && chips % 2 == 0);
}

START_TEST(a_ring_takes_one_hop_a_step_wherever_it_can)
{
    for (int sizes = 0; sizes < 6 * 6 * 6; sizes++) {
        for (int wrap = 0; wrap < 8; wrap++) {
            const struct podsim_topology_spec spec = {
                box(1 + sizes / 36, 1 + sizes / 6 % 6, 1 + sizes % 6),
                .wrap = {wrap & 1, wrap & 2, wrap & 4}};
            require(long_steps(spec) == !has_cycle(&spec), "sizes %d, wrap %d", sizes, wrap);
        }
    }
    const struct podsim_shape shapes[] = {box(3, 3, 6), box(6, 3, 3), box(3, 6, 6), box(4, 4, 8),
                                          box(8, 4, 8)};
    for (int i = 0; i < 5; i++)
        ck_assert_int_eq(long_steps((struct podsim_topology_spec){
                             shapes[i], .wrap = {true, true, true}, .twisted = true}),
                         0);
}
END_TEST

START_TEST(a_ring_leaves_each_island_once)
{
    ck_assert_int_eq(long_steps((struct podsim_topology_spec){box(2, 3, 2), .islands = 3}), 3);
}
END_TEST

START_TEST(a_part_wraps_only_if_it_goes_right_round)
{
    const struct podsim_group group = {{2, {4, 8, 1}}, 1, .wrap = {true, true}};
    const struct podsim_call inner = {.part = {1, 4}};
    const struct podsim_call outer = {.part = {4, 8}};
    struct podsim_group team = podsim_team(&group, &inner);
    ck_assert(team.shape.size[0] == 1 && team.shape.size[1] == 4 && !team.wrap[1]);
    team = podsim_team(&group, &outer);
    ck_assert(team.shape.size[0] == 4 && team.shape.size[1] == 2 && team.wrap[0]);
    /* Rank 13 is 3 * 4 + 1, so its teams are 12 to 15, and 1, 5, 9 and so on. */
    ck_assert_int_eq(podsim_team_position(&group, &inner, 13), 1);
    ck_assert_int_eq(podsim_team_member(&group, &inner, 13, 3), 15);
    ck_assert_int_eq(podsim_team_position(&group, &outer, 13), 3);
    ck_assert_int_eq(podsim_team_member(&group, &outer, 13, 7), 29);
}
END_TEST

SUITE(a_part_wraps_only_if_it_goes_right_round, chips_that_fill_a_box_in_order_form_it,
      a_mesh_cut_short_is_flat, ranks_on_a_switch_group_by_host,
      a_team_is_the_ranks_that_differ_only_along_its_axes,
      a_short_axis_of_a_twisted_torus_is_no_ring_by_itself,
      a_ring_takes_one_hop_a_step_wherever_it_can, a_ring_leaves_each_island_once)
