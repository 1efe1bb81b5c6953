#include "sim/network/internal/phase_group.h"

#include "sim/network/internal/sharing_limits.h"
#include "sim/network/internal/timer_state.h"

#include <glib.h>
#include <math.h>

/* The cost must not grow with repeats. So many short ones are played as a few long ones, which load
 * the links for the same share of the time but in longer bursts. So are the steps of a job, beyond
 * twice as many in the longest. Where that is affordable, more are kept. */
static const double fewest_repeats = 8;
static const double most_repeats = 256;

struct phase_group phase_group_of(const struct contender *members, size_t count)
{
    struct phase_group group = {members, count, .repeats = fewest_repeats};
    for (size_t i = 0; i < count; i++) {
        group.longest_step_s = fmax(group.longest_step_s, members[i].timing->current_step_s);
        group.phases += members[i].timing->count;
    }
    return group;
}

/* Those of its own that a member does in the longest step, or until it ends. */
static double own_steps(const struct phase_group *group, const struct contender *member)
{
    const struct step_timing *timing = member->timing;
    return fmin(group->longest_step_s / timing->current_step_s,
                fmax(1, timing->steps - member->progress));
}

/* Stretched past its end, it would meet parts of the others' steps that it never sees. */
static double stretch_of(const struct phase_group *group, const struct contender *member)
{
    return ceil(own_steps(group, member) / (2 * group->repeats));
}

static double steps_in_longest(const struct phase_group *group, const struct contender *member)
{
    return own_steps(group, member) / stretch_of(group, member);
}

double group_repeats_played(const struct phase_group *group, const struct phase *phase)
{
    return fmin(phase->repeat, group->repeats);
}

double group_cpu_s_a_step(const struct phase_group *group)
{
    double cpu_s = 0;
    for (const struct contender *member = group->members; member < group->members + group->count;
         member++) {
        const struct step_timing *timing = member->timing;
        double steps = steps_in_longest(group, member);
        for (const struct phase_timing *own = timing->phases; own < timing->phases + timing->count;
             own++)
            if (own->cost)
                cpu_s += steps * group_repeats_played(group, own->phase) *
                         fmin(cost_repeats(own->phase), group->repeats) *
                         (member->shares_only_uplinks ? own->cost->folded_cpu_s
                                                      : own->cost->unfolded_cpu_s);
    }
    return cpu_s;
}

void group_keep_repeats(struct phase_group *group, double limit_s)
{
    struct phase_group more = *group;
    more.repeats *= 2;
    while (more.repeats <= most_repeats && group_cpu_s_a_step(&more) <= limit_s) {
        group->repeats = more.repeats;
        more.repeats *= 2;
    }
}

double group_steps_together(const struct phase_group *group)
{
    double steps = MOST_JOINT_STEPS;
    for (const struct contender *it = group->members; it < group->members + group->count; it++)
        steps = fmin(steps, (it->timing->steps - it->progress) * it->timing->current_step_s /
                                group->longest_step_s);
    return steps;
}

struct phase_spec *group_specs_of(const struct phase_group *group, const struct contender *member)
{
    const struct step_timing *timing = member->timing;
    struct phase_spec *specs = allocate(timing->count, sizeof *specs);
    for (int i = 0; i < timing->count; i++) {
        const struct phase_timing *own = &timing->phases[i];
        specs[i] = (struct phase_spec){
            .identity = own->phase,
            .repeat = group_repeats_played(group, own->phase),
            .compute_s = own->compute_s / timing->speed,
            .communication_s = phase_communication_s(own),
            .scale = stretch_of(group, member) * own->phase->repeat /
                     group_repeats_played(group, own->phase),
        };
        for (int j = 0; own->cost && j < own->phase->stream_count; j++)
            specs[i].choices[j] = own->cost->choices[j];
    }
    return specs;
}

static void pack_part(const struct phase_group *group, const struct contender *member,
                      struct byte_buffer *request)
{
    const struct step_timing *timing = member->timing;
    g_autofree struct phase_spec *specs = group_specs_of(group, member);
    byte_buffer_put_array(request, specs, timing->count, sizeof *specs);
    for (int i = 0; i < timing->count; i++)
        streams_pack(timing->phases[i].phase, request);
    PUT(request, member->shares_only_uplinks);
    network_view_pack(member->view, request);
}

struct start_offset group_offset_of(const struct phase_group *group, const struct contender *member)
{
    if (group->offsets)
        return group->offsets[member - group->members];
    const struct step_timing *timing = member->timing;
    struct cursor cursor = step_timing_cursor_at(timing, member->progress);
    const struct phase *phase = timing->phases[cursor.phase].phase;
    /* Far enough off, the job's end is the same as no end, and must not spoil the key. */
    double steps = fmin(ceil((timing->steps - cursor.step) / stretch_of(group, member)),
                        8 * group->steps * group->repeats);
    return (struct start_offset){
        cursor.phase, cursor.repeats * group_repeats_played(group, phase) / phase->repeat,
        fmax(1, steps)};
}

void group_compose(const struct phase_group *group, struct byte_buffer *request, uint64_t key[2])
{
    request->size = 0;
    PUT(request, group->count);
    PUT(request, group->steps);
    PUT(request, group->repeats);
    for (size_t i = 0; i < group->count; i++)
        pack_part(group, &group->members[i], request);
    hash_question(request, key);

    for (size_t i = 0; i < group->count; i++) {
        struct start_offset offset = group_offset_of(group, &group->members[i]);
        PUT(request, offset);
        double progress = group->members[i].progress;
        const double rounded[] = {round((progress - floor(progress)) / OFFSET_GRAIN), offset.steps};
        for (int half = 0; half < 2; half++)
            key[half] = hash_bytes(key[half], rounded, sizeof rounded);
    }
}

double group_messages_a_step(const struct phase_group *group)
{
    double messages = 0;
    for (const struct contender *it = group->members; it < group->members + group->count; it++)
        messages += step_timing_messages(it->timing) * steps_in_longest(group, it);
    return messages;
}
