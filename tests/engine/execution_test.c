#include "sim/engine/program.h"
#include "suite.h"

#include <math.h>

static struct program program;
static struct link_table network;
static double end_s = NAN;

static void note_end(void *context)
{
    (void)context;
    end_s = engine_now();
}

/* After a launch of 1 s, sends 4 GB at 1 GB/s, which land 2 s later. */
static struct execution *start_one_message(double scale)
{
    program.launch_overhead_s = 1;
    program.sent_bytes = 4e9;
    APPEND(program.links, (struct link_spec){.bytes_per_s = 1e9});
    APPEND(program.route_links, 0);
    APPEND(program.routes, (struct program_route){.paths = 1, .links_a_path = 1, .latency_s = 2});
    APPEND(program.nodes, (struct node){.bytes = 4e9, .route = 0, .receive = 1});
    APPEND(program.nodes, (struct node){.route = -1, .receive = -1, .waits = 1});
    APPEND(program.nodes, (struct node){0});
    engine_start();
    program_bind(&program, &network);
    return execution_start(&program, scale, (struct execution_hooks){.finished = note_end});
}

static void run(void)
{
    engine_run();
    program_release(&program);
    link_table_release(&network);
}

START_TEST(a_message_pays_launch_transfer_and_latency)
{
    start_one_message(1);
    run();
    ck_assert_double_eq_tol(end_s, 7, 1e-9);
}
END_TEST

START_TEST(the_scale_multiplies_the_whole_time)
{
    start_one_message(0.25);
    run();
    ck_assert_double_eq_tol(end_s, 1.75, 1e-9);
}
END_TEST

static void stop_at_three_quarters(void *execution)
{
    ck_assert_double_eq_tol(execution_suspend(execution), 0.75, 1e-9);
    execution_destroy(execution);
}

START_TEST(a_stopped_execution_says_how_much_it_sent_and_never_finishes)
{
    engine_timer_set(4, stop_at_three_quarters, start_one_message(1));
    run();
    ck_assert(isnan(end_s));
}
END_TEST

SUITE(a_message_pays_launch_transfer_and_latency, the_scale_multiplies_the_whole_time,
      a_stopped_execution_says_how_much_it_sent_and_never_finishes)
