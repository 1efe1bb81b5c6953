#include "property.h"
#include "sim/graph/step_schedule.h"
#include "sim/network/graph_timing.h"
#include "views.h"

#include <math.h>

enum { CASES = 60 };

static struct op computing(double time_s, int stream)
{
    return (struct op){OP_COMPUTE, 1, .time_s = time_s, .stream = stream};
}

/* On a ring of 4, it sends for 6 ms and then waits for 6 hops. */
static struct op all_reduce_along(unsigned axes)
{
    struct op op = {OP_COLLECTIVE, 1,
                    .collective = collective_of(PODSIM_ALL_REDUCE, "ring", 4000000)};
    op.collective.axes = axes;
    return op;
}

/* Releases both. */
static double step_s(struct graph graph, struct network_view view, double speed)
{
    struct comm_timer *timer = comm_timer_create(false, NULL);
    struct step step;
    struct podsim_error err = {0};
    ck_assert(step_schedule(graph, &step, &err));
    struct step_timing timing = step_timing_of(&step, 1, 1);
    struct footprint footprint = {0};
    ck_assert_msg(comm_timer_time_single_step(timer, &view, &timing, &footprint, &err) &&
                      step_timing_set_speed(&timing, speed, &err),
                  "%s", err.message);
    double time_s = timing.current_step_s;
    free(footprint.channels.items);
    step_timing_release(&timing);
    step_release(&step);
    network_view_release(&view);
    comm_timer_destroy(timer);
    return time_s;
}

static void assert_within(double got, double want, double share)
{
    ck_assert_double_eq_tol(got, want, share * want);
}

START_TEST(loops_and_calls_multiply_without_being_unrolled)
{
    struct graph graph = {0};
    int routine = graph_add(&graph, (struct op){OP_ROUTINE, .repeat = 1}, TOP_LEVEL, NULL, 0);
    graph_add(&graph, computing(0.004, 0), routine, NULL, 0);
    graph_add(&graph, all_reduce_along(0), routine, NULL, 0);
    int loop = graph_add(&graph, (struct op){OP_LOOP, .repeat = 1e9}, TOP_LEVEL, NULL, 0);
    graph_add(&graph, (struct op){OP_CALL, 3, .routine = routine}, loop, NULL, 0);
    assert_within(step_s(graph, torus_view(4, 1, 1), 0.5), 3e9 * 0.008, 1e-9);
}
END_TEST

START_TEST(collectives_share_the_links_of_one_axis_and_not_of_two)
{
    for (unsigned second = PODSIM_AXIS_X; second <= PODSIM_AXIS_Y; second++) {
        struct graph graph = {0};
        graph_add(&graph, all_reduce_along(PODSIM_AXIS_X), TOP_LEVEL, NULL, 0);
        graph_add(&graph, all_reduce_along(second), TOP_LEVEL, NULL, 0);
        assert_within(step_s(graph, torus_view(4, 4, 1), 1),
                      (second == PODSIM_AXIS_X ? 0.012 : 0.006) + 6 * HOP, 1e-6);
    }
}
END_TEST

/* Too long for SimGrid, so the loop counts by its mean loads. */
START_TEST(a_collective_beside_a_loop_takes_its_share_of_the_links)
{
    struct graph graph = {0};
    struct op beside = all_reduce_along(0);
    beside.repeat = 1e6;
    graph_add(&graph, beside, TOP_LEVEL, NULL, 0);
    int loop = graph_add(&graph, (struct op){OP_LOOP, .repeat = 3e6}, TOP_LEVEL, NULL, 0);
    graph_add(&graph, all_reduce_along(0), loop, NULL, 0);
    assert_within(step_s(graph, torus_view(4, 1, 1), 1), 4e6 * 0.006, 0.002);
}
END_TEST

START_TEST(the_stages_of_a_pipeline_have_links_of_their_own)
{
    struct graph graph = {.stages = {4, .axes = PODSIM_AXIS_Y}};
    int routine = graph_add(&graph, (struct op){OP_ROUTINE, .repeat = 1}, TOP_LEVEL, NULL, 0);
    graph_add(&graph, all_reduce_along(PODSIM_AXIS_X), routine, NULL, 0);
    for (int stage = 1; stage <= 4; stage++)
        graph_add(&graph, (struct op){OP_CALL, 1, .routine = routine, .stage = stage}, TOP_LEVEL,
                  NULL, 0);
    assert_within(step_s(graph, torus_view(4, 4, 1), 1), 0.006 + 6 * HOP, 1e-6);
}
END_TEST

START_TEST(an_operation_of_two_streams_holds_neither_while_it_waits)
{
    struct graph graph = {0};
    graph_add(&graph, computing(5, 1), TOP_LEVEL, NULL, 0);
    graph_add(&graph, computing(1, graph_join_streams(&graph, (int[]){2, 1}, 2)), TOP_LEVEL, NULL,
              0);
    graph_add(&graph, computing(3, 2), TOP_LEVEL, NULL, 0);
    assert_within(step_s(graph, torus_view(1, 1, 1), 1), 6, 1e-9);
}
END_TEST

static const struct rank_groups *list_teams(struct graph *graph, const struct podsim_group *whole,
                                            const struct podsim_call *call)
{
    const struct podsim_group team = podsim_team(whole, call);
    int size = podsim_group_ranks(&team);
    struct int_list ranks = {0};
    for (int rank = 0; rank < podsim_group_ranks(whole); rank++)
        for (int i = 0; podsim_team_position(whole, call, rank) == 0 && i < size; i++)
            APPEND(ranks, podsim_team_member(whole, call, rank, i));
    const struct rank_groups *groups =
        graph_add_groups(graph, ranks.items, (int)ranks.count / size, size);
    free(ranks.items);
    return groups;
}

START_TEST(listed_teams_are_recognised_and_take_as_long_as_those_of_axes)
{
    static const enum podsim_operation operations[] = {PODSIM_ALL_REDUCE, PODSIM_ALL_GATHER,
                                                       PODSIM_ALL_TO_ALL, PODSIM_BROADCAST};
    uint64_t seed = 19;
    for (int i = 0; i < CASES; i++) {
        int x = 2 * draw(&seed, 1, 3);
        int y = draw(&seed, 2, 4);
        struct network_view view = (i % 2 ? torus_view : mesh_view)(x, y, 2);
        view.spec.islands = draw(&seed, 1, 2);
        const struct podsim_group whole = {view.spec.shape, .islands = view.spec.islands};
        struct op op = {OP_COLLECTIVE, 1,
                        .collective = collective_of(operations[draw(&seed, 0, 3)], NULL, 96000)};
        struct podsim_call call = {op.collective.operation, .axes = draw(&seed, 1, 15)};
        if (call.axes == PODSIM_AXIS_X && x > 2)
            call.part = (struct podsim_part){2, x / 2};

        struct graph graphs[2] = {0};
        op.collective.groups = list_teams(&graphs[0], &whole, &call);
        struct podsim_call found = {.operation = call.operation};
        ck_assert(rank_groups_find_teams(op.collective.groups, &whole, &found));
        ck_assert_ptr_eq(list_teams(&graphs[0], &whole, &found), op.collective.groups);
        graph_add(&graphs[0], op, TOP_LEVEL, NULL, 0);
        op.collective.groups = NULL;
        op.collective.axes = call.axes;
        op.collective.part = call.part;
        graph_add(&graphs[1], op, TOP_LEVEL, NULL, 0);
        double listed_s = step_s(graphs[0], network_view_copy(&view), 1);
        ck_assert_double_eq_tol(listed_s, step_s(graphs[1], view, 1), 1e-6 * listed_s + 1e-12);
    }
}
END_TEST

SUITE(loops_and_calls_multiply_without_being_unrolled,
      collectives_share_the_links_of_one_axis_and_not_of_two,
      a_collective_beside_a_loop_takes_its_share_of_the_links,
      the_stages_of_a_pipeline_have_links_of_their_own,
      an_operation_of_two_streams_holds_neither_while_it_waits,
      listed_teams_are_recognised_and_take_as_long_as_those_of_axes)
