#include "sim/verify/real_run.h"
#include "suite.h"
#include "views.h"

static void assert_same_bytes(const struct network_view *view, const struct podsim_layout *layout,
                              struct collective collective, const struct podsim_call *call)
{
    const char *name = collective.algorithm->name;
    struct verification simulated =
        timing_of(view, collective, (struct timing_options){.verify = true}).verification;
    ck_assert_msg(simulated.verified, "%s, simulated", name);

    for (int transport = TRANSPORT_THREADS; transport <= TRANSPORT_TCP; transport++) {
        struct podsim_error err = {0};
        struct verification real = {0};
        double elapsed_s;
        ck_assert_msg(real_run((enum transport)transport, collective.algorithm, call,
                               &layout->group, &elapsed_s, &real, &err),
                      "%s", err.message);
        ck_assert_msg(real.verified && real.digest == simulated.digest, "%s by %s on transport %d",
                      podsim_operation_name(collective.operation), name, transport);
    }
}

static void compare_every_algorithm(struct network_view view)
{
    struct podsim_layout layout;
    ck_assert(network_view_layout(&view, &layout, NULL));
    for (int operation = 0; operation < PODSIM_OPERATIONS; operation++) {
        struct collective collective = collective_of((enum podsim_operation)operation, NULL, 1002);
        collective.type = PODSIM_BF16;
        collective.skew = operation == PODSIM_ALL_TO_ALL_V;
        struct podsim_call call = collective_call(&collective, &layout.group);
        for (size_t i = 0; (collective.algorithm = podsim_algorithm_at(i)); i++)
            if (podsim_algorithm_applies(collective.algorithm, &call, &layout.group, NULL))
                assert_same_bytes(&view, &layout, collective, &call);
        collective_call_release(&call);
    }
    network_layout_release(&layout);
    network_view_release(&view);
}

START_TEST(simgrid_threads_and_tcp_give_the_same_bytes_on_a_torus)
{
    compare_every_algorithm(torus_view(2, 3, 1));
}
END_TEST

START_TEST(simgrid_threads_and_tcp_give_the_same_bytes_across_hosts)
{
    compare_every_algorithm(switch_view(2, 2));
}
END_TEST

SUITE(simgrid_threads_and_tcp_give_the_same_bytes_on_a_torus,
      simgrid_threads_and_tcp_give_the_same_bytes_across_hosts)
