#include "sim/network/internal/damage_scaling.h"

#include <math.h>

static const double many_messages = 20000;
static const uint64_t standard_bytes = (uint64_t)4 << 30;
static const double proportional_within = 0.02;

const struct collective_cost *scaled_damaged_cost(struct comm_timer *timer,
                                                  const struct network_view *view,
                                                  const struct phase *phase,
                                                  struct podsim_error *err)
{
    struct network_view healthy = *view;
    healthy.impairments.count = 0;
    const struct collective_cost *own = simulated_cost(timer, &healthy, phase, err);
    if (!own || own->messages < many_messages)
        return own ? simulated_damaged_cost(timer, view, phase, err) : NULL;

    struct collective standard = *phase->streams[0].collective;
    double scale = (double)standard.bytes / (double)standard_bytes;
    standard.bytes = standard_bytes;
    const struct phase reference = {.streams = &(struct comm_stream){&standard, .repeat = 1},
                                    .stream_count = 1};
    const struct collective_cost *before = simulated_cost(timer, &healthy, &reference, err);
    if (!before || before->algorithms[0] != own->algorithms[0] ||
        fabs(own->time_s - scale * before->time_s) > proportional_within * own->time_s)
        return before ? simulated_damaged_cost(timer, view, phase, err) : NULL;

    const struct collective_cost *after = simulated_damaged_cost(timer, view, &reference, err);
    if (!after)
        return NULL;
    void **place = cost_cache_place(timer, view, phase);
    if (!*place) {
        struct collective_cost scaled = *after;
        scaled.time_s = own->time_s + scale * (after->time_s - before->time_s);
        *place = duplicate(&scaled, 1, sizeof scaled);
    }
    return *place;
}
