#include "sim/network/internal/scheduled_traffic.h"

#include "sim/network/internal/cost_cache.h"

#include <stdlib.h>

bool traffic_of_schedule(const struct step_timing *timing, struct step_timing *traffic,
                         struct podsim_error *err)
{
    *traffic = step_timing_of(timing->scheduled->traffic, timing->steps, timing->flops);
    struct phase_timing *between = &traffic->phases[traffic->count - 1];
    double busy_s = 0;
    for (struct phase_timing *own = traffic->phases; own < between; own++) {
        struct resource_loads loads = {0};
        own->cost = cached_cost_with_loads(timing->timer, &timing->view, own->phase, &loads, err);
        free(loads.items);
        if (!own->cost)
            return false;
        own->undisturbed_s = phase_communication_s(own);
        busy_s += own->phase->repeat * own->undisturbed_s;
    }
    between->undisturbed_s = between->compute_s = fmax(0, timing->current_step_s - busy_s);
    return step_timing_set_speed(traffic, 1, err);
}

bool slow_schedule(struct step_timing *timing, const struct step_timing *traffic,
                   struct podsim_error *err)
{
    for (int i = 0; i < timing->count; i++) {
        int kind = timing->scheduled->kind_of[i];
        const struct phase_timing *like = kind >= 0 ? &traffic->phases[kind] : NULL;
        if (like && like->undisturbed_s > 0)
            timing->phases[i].current_s *= fmax(1, like->current_s / like->undisturbed_s);
    }
    return step_timing_add_up(timing, err);
}
