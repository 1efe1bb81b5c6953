#include "views.h"

#include "suite.h"

struct network_view mesh_view(int x, int y, int z)
{
    return (struct network_view){.spec = {.shape = {PODSIM_AXES, {x, y, z}},
                                          .link = {RATE, HOP},
                                          .network = {RATE / 10, 10 * HOP}}};
}

struct network_view torus_view(int x, int y, int z)
{
    struct network_view view = mesh_view(x, y, z);
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        view.spec.wrap[axis] = view.spec.shape.size[axis] > 2;
    return view;
}

struct network_view switch_view(int hosts, int chips_a_host)
{
    struct network_view view = mesh_view(chips_a_host, 1, 1);
    view.spec.islands = hosts;
    view.spec.switched = true;
    return view;
}

void impair(struct network_view *view, int chip, enum podsim_port port, double share)
{
    APPEND(view->impairments, (struct impairment){podsim_link(chip, port), .share = share});
    network_view_sort_impairments(view);
}

struct collective collective_of(enum podsim_operation operation, const char *algorithm,
                                uint64_t bytes)
{
    struct collective collective = {.bytes = bytes, .operation = operation, .type = PODSIM_U8};
    for (size_t i = 0; algorithm && podsim_algorithm_at(i); i++)
        if (strcmp(podsim_algorithm_at(i)->name, algorithm) == 0)
            collective.algorithm = podsim_algorithm_at(i);
    ck_assert(collective.algorithm || !algorithm);
    return collective;
}

bool try_timing(const struct network_view *view, struct collective collective,
                struct timing_options options, struct collective_timing *out,
                struct podsim_error *err)
{
    static struct comm_timer *timer;
    if (!timer)
        timer = comm_timer_create(false, err);
    return timer && time_collective(timer, view, &collective, options, out, err);
}

struct collective_timing timing_of(const struct network_view *view, struct collective collective,
                                   struct timing_options options)
{
    struct collective_timing timing = {0};
    struct podsim_error err = {0};
    ck_assert_msg(try_timing(view, collective, options, &timing, &err), "%s", err.message);
    return timing;
}

double time_on(struct network_view view, struct collective collective)
{
    double time_s = timing_of(&view, collective, (struct timing_options){0}).time_s;
    network_view_release(&view);
    return time_s;
}
