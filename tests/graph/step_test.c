#include "sim/graph/step.h"
#include "suite.h"

#include <stdlib.h>

static struct op computing(double time_s, double repeat)
{
    return (struct op){OP_COMPUTE, repeat, .time_s = time_s};
}

static struct op all_reduce(uint64_t bytes, double repeat)
{
    return (struct op){OP_COLLECTIVE, repeat,
                       .collective = {bytes, .operation = PODSIM_ALL_REDUCE}};
}

static void assert_scheduled(struct graph graph)
{
    struct step step;
    ck_assert(step_compile(graph, &step, NULL));
    ck_assert_ptr_nonnull(step.scheduled);
    step_release(&step);
}

START_TEST(a_fork_and_its_join_are_three_phases)
{
    struct graph graph = {0};
    int first = graph_add(&graph, computing(1, 1), TOP_LEVEL, NULL, 0);
    int branches[3];
    branches[0] = graph_add(&graph, all_reduce(100, 4), TOP_LEVEL, &first, 1);
    branches[1] = graph_add(&graph, computing(2, 3), TOP_LEVEL, &first, 1);
    branches[2] = graph_add(&graph, all_reduce(200, 1), TOP_LEVEL, &first, 1);
    graph_add(&graph, all_reduce(300, 1), TOP_LEVEL, branches, 3);

    struct step step;
    ck_assert(step_compile(graph, &step, NULL));
    ck_assert_int_eq(step.count, 3);
    const struct phase *phases = step.phases;
    ck_assert(phases[0].compute_s == 1 && phases[0].stream_count == 0);
    ck_assert(phases[1].compute_s == 6 && phases[1].stream_count == 2);
    ck_assert(phases[1].streams[0].repeat == 4 && phases[1].streams[1].collective->bytes == 200);
    ck_assert(phases[2].compute_s == 0 && phases[2].streams[0].collective->bytes == 300);
    step_release(&step);
}
END_TEST

START_TEST(nested_loops_multiply_and_are_not_unrolled)
{
    struct graph graph = {0};
    int outer = graph_add_loop(&graph, 1e6, "layers");
    int first = graph_add(&graph, computing(1, 1), outer, NULL, 0);
    int inner = graph_add(&graph, (struct op){OP_LOOP, .repeat = 1e3}, outer, &first, 1);
    graph_add(&graph, all_reduce(100, 1), inner, NULL, 0);
    graph_add(&graph, computing(5, 1), graph_add_loop(&graph, 2, NULL), NULL, 0);

    struct step step;
    ck_assert(step_compile(graph, &step, NULL));
    ck_assert_int_eq(step.count, 3);
    ck_assert(step.phases[0].repeat == 1e6 && step.phases[1].repeat == 1e9);
    ck_assert_str_eq(step.phases[1].label, "layers");
    ck_assert(step.phases[2].repeat == 2 && !step.phases[2].label);
    step_release(&step);
}
END_TEST

START_TEST(a_graph_that_phases_would_slow_down_gets_a_schedule)
{
    struct graph graph = {0};
    int first = graph_add(&graph, computing(1, 1), TOP_LEVEL, NULL, 0);
    graph_add(&graph, all_reduce(100, 1), TOP_LEVEL, NULL, 0);
    graph_add(&graph, computing(1, 1), TOP_LEVEL, &first, 1);
    assert_scheduled(graph);

    graph = (struct graph){0};
    graph_add(&graph, computing(1, 1), TOP_LEVEL, NULL, 0);
    graph_add(&graph, (struct op){OP_LOOP, .repeat = 2}, TOP_LEVEL, NULL, 0);
    assert_scheduled(graph);
}
END_TEST

START_TEST(an_operation_apart_from_its_loop_is_refused_and_not_dropped)
{
    struct graph graph = {0};
    int loop = graph_add_loop(&graph, 2, NULL);
    graph_add(&graph, computing(1, 1), TOP_LEVEL, &loop, 1);
    graph_add(&graph, computing(1, 1), loop, NULL, 0);
    struct step step;
    struct podsim_error err = {0};
    ck_assert(!step_compile(graph, &step, &err));
    assert_contains(err.message, "operation 2 lies apart from its loop");
    step_release(&step);
}
END_TEST

START_TEST(packed_streams_need_none_of_their_owners_memory)
{
    double weights[] = {3, 1};
    const struct collective uneven = {.weights = weights, .weight_count = 2};
    struct comm_stream stream = {&uneven, .repeat = 1};
    struct byte_buffer buffer = {0};
    streams_pack(&(struct phase){.streams = &stream, .stream_count = 1}, &buffer);
    weights[0] = 0;

    struct phase phase = streams_unpack(&buffer);
    const struct collective *copy = phase.streams->collective;
    ck_assert(copy->weight_count == 2 && copy->weights[0] == 3 && copy->weights[1] == 1);
    free((void *)copy->weights);
    free((void *)copy);
    free((void *)phase.streams);
    free(buffer.bytes);
}
END_TEST

SUITE(packed_streams_need_none_of_their_owners_memory,
      an_operation_apart_from_its_loop_is_refused_and_not_dropped,
      a_fork_and_its_join_are_three_phases, nested_loops_multiply_and_are_not_unrolled,
      a_graph_that_phases_would_slow_down_gets_a_schedule)
