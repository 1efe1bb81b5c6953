/* Jobs that share links have no step time of their own. A subsimulation plays them together from
 * where each is, for some steps, and each then goes on at the mean times that it showed. */
#include "sim/network/internal/timer_state.h"

#include "sim/network/internal/fluid_model.h"
#include "sim/network/internal/joint_simulation.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

/* One step errs by up to a fifth, and 32 by about 1%. */
static const double most_steps = 32;
static const double fewest_steps = 8;

/* In messages. A group gets the fluid model if its fewest steps cost more than a subsimulation may,
 * or if the run has spent its allowance and the group costs more than that model does. */
static const double most_for_a_subsimulation = 150000;
static const double most_for_a_run = 1000000;
static const double cost_of_a_fluid_model = 3000;

/* A job whose steps are far shorter than another's is stretched, as repeats are. */
static const double widest_step_ratio = 16;

/* Groups are remembered by their offsets to within this share of a step. */
static const double offset_grain = 1.0 / 64;

struct contention_group {
    const struct contender *members;
    size_t count;
    double longest_step_s;
    double steps;
    double messages;            /* that playing it in full would take */
    struct int_list *crossings; /* of each member, in the fluid model; otherwise NULL */
};

static double stretch_of(const struct contention_group *group, const struct step_timing *timing)
{
    return ceil(group->longest_step_s / (widest_step_ratio * timing->current_step_s));
}

static double repeats_played(const struct phase *phase)
{
    return fmin(phase->repeat, MOST_REPEATS);
}

static double messages_in_longest_step(const struct contention_group *group)
{
    double messages = 0;
    for (size_t i = 0; i < group->count; i++) {
        const struct step_timing *timing = group->members[i].timing;
        double steps = group->longest_step_s / (stretch_of(group, timing) * timing->current_step_s);
        if (group->members[i].shares_only_uplinks)
            steps /= podsim_shape_volume(&group->members[i].view->spec.shape); /* it should fold */
        for (const struct phase_timing *own = timing->phases; own < timing->phases + timing->count;
             own++)
            if (own->cost)
                messages += steps * repeats_played(own->phase) *
                            fmin(cost_repeats(own->phase), MOST_REPEATS) * own->cost->messages;
    }
    return messages;
}

static struct contention_group open_group(const struct contender *members, size_t count)
{
    struct contention_group group = {.members = members, .count = count};
    for (size_t i = 0; i < count; i++)
        group.longest_step_s = fmax(group.longest_step_s, members[i].timing->current_step_s);
    double each = messages_in_longest_step(&group);
    group.steps = fmax(1, fmin(most_steps, floor(most_for_a_subsimulation / (each + 1))));
    group.messages = group.steps * each;
    return group;
}

static bool needs_fluid_model(const struct contention_group *group, const struct comm_timer *timer)
{
    for (size_t i = 0; i < group->count; i++)
        if (group->members[i].view->island_pods.count > 0)
            return false; /* footprints leave uplinks out */
    return group->steps < fewest_steps ||
           (timer->joint_messages > most_for_a_run && group->messages > cost_of_a_fluid_model);
}

/* Returns whether the members can slow each other at all. */
static bool fluid_reduce(struct contention_group *group)
{
    group->crossings = allocate(group->count, sizeof *group->crossings);
    group->steps = most_steps;
    group->messages = 0;
    return fluid_bottlenecks(group->members, group->count, group->crossings) > 0;
}

static void pack_part(const struct contention_group *group, size_t index,
                      struct byte_buffer *request)
{
    const struct contender *member = &group->members[index];
    const struct step_timing *timing = member->timing;
    g_autofree struct phase_spec *specs = allocate(timing->count, sizeof *specs);
    for (int i = 0; i < timing->count; i++) {
        const struct phase_timing *own = &timing->phases[i];
        specs[i] = (struct phase_spec){
            .identity = own->phase,
            .repeat = repeats_played(own->phase),
            .compute_s = own->compute_s / timing->speed,
            .communication_s = phase_communication_s(own),
            .scale = stretch_of(group, timing) * own->phase->repeat / repeats_played(own->phase),
        };
        for (int j = 0; own->cost && j < own->phase->stream_count; j++)
            specs[i].algorithms[j] = own->cost->algorithms[j];
    }
    byte_buffer_put_array(request, specs, timing->count, sizeof *specs);
    for (int i = 0; i < timing->count; i++)
        streams_pack(timing->phases[i].phase, request);
    if (group->crossings) {
        PUT_LIST(request, group->crossings[index]);
    } else {
        PUT(request, member->shares_only_uplinks);
        network_view_pack(member->view, request);
    }
}

static struct start_offset offset_of(const struct contention_group *group,
                                     const struct contender *member)
{
    const struct step_timing *timing = member->timing;
    struct cursor cursor = step_timing_cursor_at(timing, member->progress);
    const struct phase *phase = timing->phases[cursor.phase].phase;
    /* Far enough off, the job's end is the same as no end, and must not spoil the key. */
    double steps = fmin(ceil((timing->steps - cursor.step) / stretch_of(group, timing)),
                        4 * most_steps * widest_step_ratio);
    return (struct start_offset){
        cursor.phase, cursor.repeats * repeats_played(phase) / phase->repeat, fmax(1, steps)};
}

/* Fills the request, and stores two hashes of it, with the offsets rounded, as its key. */
static void compose(const struct contention_group *group, struct byte_buffer *request,
                    uint64_t key[2])
{
    double steps = group->steps + 1; /* the first is only the rest of one */
    bool is_fluid = group->crossings;
    request->size = 0;
    PUT(request, group->count);
    PUT(request, steps);
    PUT(request, is_fluid);
    for (size_t i = 0; i < group->count; i++)
        pack_part(group, i, request);
    for (int half = 0; half < 2; half++)
        key[half] = hash_bytes(half, request->bytes, request->size);

    for (size_t i = 0; i < group->count; i++) {
        struct start_offset offset = offset_of(group, &group->members[i]);
        PUT(request, offset);
        double progress = group->members[i].progress;
        const double rounded[] = {round((progress - floor(progress)) / offset_grain), offset.steps};
        for (int half = 0; half < 2; half++)
            key[half] = hash_bytes(key[half], rounded, sizeof rounded);
    }
}

static bool play(const struct contention_group *group, struct comm_timer *timer,
                 struct podsim_error *err)
{
    uint64_t key[2];
    compose(group, &timer->request, key);
    void **place = table_place(&timer->joint_times, key, sizeof key);
    if (!*place) {
        if (!subsimulate(timer->fork_server, simulate_jointly, &timer->request, &timer->answer,
                         err))
            return false;
        *place = duplicate(timer->answer.bytes, timer->answer.size, 1);
        timer->joint_messages += group->messages;
    }

    const double *mean_s = *place;
    for (size_t i = 0; i < group->count; i++) {
        struct step_timing *timing = group->members[i].timing;
        /* A phase that was not reached keeps its own time, and none is quicker than alone. */
        for (int j = 0; j < timing->count; j++, mean_s++)
            if (timing->phases[j].cost)
                timing->phases[j].current_s = fmax(timing->phases[j].current_s, *mean_s);
        step_timing_add_up(timing);
    }
    return true;
}

bool comm_timer_time_contention(struct comm_timer *timer, const struct contender *contenders,
                                size_t count, bool *is_approximate, struct podsim_error *err)
{
    struct contention_group group = open_group(contenders, count);
    *is_approximate = needs_fluid_model(&group, timer);
    bool timed = (*is_approximate && !fluid_reduce(&group)) || play(&group, timer, err);
    for (size_t i = 0; group.crossings && i < count; i++)
        free(group.crossings[i].items);
    free(group.crossings);
    return timed;
}
