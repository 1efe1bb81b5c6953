/* Jobs that share links have no step time of their own. They are followed together from where each
 * is, for some steps, and each then goes on at the mean times that it showed. */
#include "sim/network/internal/cost_cache.h"
#include "sim/network/internal/joint_graphs.h"
#include "sim/network/internal/joint_load.h"

#include "sim/network/internal/sharing_limits.h"
#include "sim/network/internal/simulation_cost.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

/* One step errs by up to a fifth, and 32 by about 1%. But jobs with like steps may take a hundred
 * to drift into each other's way, and then stay there. */
static const double trifling_steps = 32;
static const double most_steps = 256;

/* The cost must not grow with repeats. So many short ones are played as a few long ones, which load
 * the links for the same share of the time but in longer bursts. So are the steps of a job, beyond
 * twice as many in the longest. Where that is affordable, more are kept. */
static const double fewest_repeats = 8;
static const double most_repeats = 256;

struct contention_group {
    const struct contender *members;
    size_t count;
    size_t phases; /* of all */
    double longest_step_s;
    double steps;
    double repeats;                     /* the most that are played */
    const struct start_offset *offsets; /* NULL to start from where the members are */
};

/* Those of its own that a member does in the longest step, or until it ends. */
static double own_steps(const struct contention_group *group, const struct contender *member)
{
    const struct step_timing *timing = member->timing;
    return fmin(group->longest_step_s / timing->current_step_s,
                fmax(1, timing->steps - member->progress));
}

/* Stretched past its end, it would meet parts of the others' steps that it never sees. */
static double stretch_of(const struct contention_group *group, const struct contender *member)
{
    return ceil(own_steps(group, member) / (2 * group->repeats));
}

static double steps_in_longest(const struct contention_group *group, const struct contender *member)
{
    return own_steps(group, member) / stretch_of(group, member);
}

static double repeats_played(const struct contention_group *group, const struct phase *phase)
{
    return fmin(phase->repeat, group->repeats);
}

/* What SimGrid would take for all that happens in the longest step. */
static double cpu_s_a_step(const struct contention_group *group)
{
    double cpu_s = 0;
    for (const struct contender *member = group->members; member < group->members + group->count;
         member++) {
        const struct step_timing *timing = member->timing;
        double steps = steps_in_longest(group, member);
        for (const struct phase_timing *own = timing->phases; own < timing->phases + timing->count;
             own++)
            if (own->cost)
                cpu_s += steps * repeats_played(group, own->phase) *
                         fmin(cost_repeats(own->phase), group->repeats) *
                         (member->shares_only_uplinks ? own->cost->folded_cpu_s
                                                      : own->cost->unfolded_cpu_s);
    }
    return cpu_s;
}

/* Keeps as many repeats as SimGrid could play in this time for each step. */
static void keep_repeats(struct contention_group *group, double limit_s)
{
    struct contention_group more = *group;
    more.repeats *= 2;
    while (more.repeats <= most_repeats && cpu_s_a_step(&more) <= limit_s) {
        group->repeats = more.repeats;
        more.repeats *= 2;
    }
}

/* How many of the longest steps pass before a member finishes, with no job slowed. */
static double steps_together(const struct contention_group *group)
{
    double steps = most_steps;
    for (const struct contender *it = group->members; it < group->members + group->count; it++)
        steps = fmin(steps, (it->timing->steps - it->progress) * it->timing->current_step_s /
                                group->longest_step_s);
    return steps;
}

/* The caller frees them. */
static struct phase_spec *specs_of(const struct contention_group *group,
                                   const struct contender *member)
{
    const struct step_timing *timing = member->timing;
    struct phase_spec *specs = allocate(timing->count, sizeof *specs);
    for (int i = 0; i < timing->count; i++) {
        const struct phase_timing *own = &timing->phases[i];
        specs[i] = (struct phase_spec){
            .identity = own->phase,
            .repeat = repeats_played(group, own->phase),
            .compute_s = own->compute_s / timing->speed,
            .communication_s = phase_communication_s(own),
            .scale =
                stretch_of(group, member) * own->phase->repeat / repeats_played(group, own->phase),
        };
        for (int j = 0; own->cost && j < own->phase->stream_count; j++)
            specs[i].choices[j] = own->cost->choices[j];
    }
    return specs;
}

static void pack_part(const struct contention_group *group, const struct contender *member,
                      struct byte_buffer *request)
{
    const struct step_timing *timing = member->timing;
    g_autofree struct phase_spec *specs = specs_of(group, member);
    byte_buffer_put_array(request, specs, timing->count, sizeof *specs);
    for (int i = 0; i < timing->count; i++)
        streams_pack(timing->phases[i].phase, request);
    PUT(request, member->shares_only_uplinks);
    network_view_pack(member->view, request);
}

static struct start_offset offset_of(const struct contention_group *group,
                                     const struct contender *member)
{
    if (group->offsets)
        return group->offsets[member - group->members];
    const struct step_timing *timing = member->timing;
    struct cursor cursor = step_timing_cursor_at(timing, member->progress);
    const struct phase *phase = timing->phases[cursor.phase].phase;
    /* Far enough off, the job's end is the same as no end, and must not spoil the key. */
    double steps = fmin(ceil((timing->steps - cursor.step) / stretch_of(group, member)),
                        8 * group->steps * group->repeats);
    return (struct start_offset){cursor.phase,
                                 cursor.repeats * repeats_played(group, phase) / phase->repeat,
                                 fmax(1, steps)};
}

/* Fills the request, and stores two hashes of it, with the offsets rounded, as its key. */
static void compose(const struct contention_group *group, struct byte_buffer *request,
                    uint64_t key[2])
{
    request->size = 0;
    PUT(request, group->count);
    PUT(request, group->steps);
    PUT(request, group->repeats);
    for (size_t i = 0; i < group->count; i++)
        pack_part(group, &group->members[i], request);
    hash_question(request, key);

    for (size_t i = 0; i < group->count; i++) {
        struct start_offset offset = offset_of(group, &group->members[i]);
        PUT(request, offset);
        double progress = group->members[i].progress;
        const double rounded[] = {round((progress - floor(progress)) / OFFSET_GRAIN), offset.steps};
        for (int half = 0; half < 2; half++)
            key[half] = hash_bytes(key[half], rounded, sizeof rounded);
    }
}

/* A phase that was not reached keeps its own time, and none is quicker than alone. */
static void apply(const struct contention_group *group, const double *mean_s)
{
    for (size_t i = 0; i < group->count; i++) {
        struct step_timing *timing = group->members[i].timing;
        for (int j = 0; j < timing->count; j++, mean_s++)
            if (timing->phases[j].cost)
                timing->phases[j].current_s = fmax(timing->phases[j].current_s, *mean_s);
        step_timing_add_up(timing, NULL);
    }
}

static void count_collectives(const struct contention_group *group, size_t *timed)
{
    for (size_t i = 0; i < group->count; i++)
        for (int j = 0; j < group->members[i].timing->count; j++)
            *timed += group->members[i].timing->phases[j].phase->stream_count;
}

/* Replaces the times of the phases that it reaches. */
static bool play(const struct contention_group *group, enum timing_method method,
                 struct comm_timer *timer, double *mean_s, struct podsim_error *err)
{
    uint64_t key[3] = {[2] = method};
    compose(group, &timer->request, key);
    void **place = table_place(&timer->joint_times, key, sizeof key);
    if (!*place) {
        if (!subsimulate(timer->fork_server,
                         method == METHOD_SIMGRID ? simulate_jointly : follow_jointly,
                         &timer->request, &timer->answer, err))
            return false;
        *place = duplicate(timer->answer.bytes, timer->answer.size, 1);
        count_collectives(group, &timer->timed[method]);
    }
    const double *played_s = *place;
    for (size_t i = 0; i < group->phases; i++)
        mean_s[i] = isnan(played_s[i]) && method != METHOD_SIMGRID ? mean_s[i] : played_s[i];
    return true;
}

/* Drops what only its own job can use. */
static void number_for_fleet(const struct contender *member, struct resource_loads *loads)
{
    size_t kept = 0;
    for (size_t i = 0; i < loads->count; i++) {
        struct resource_load load = loads->items[i];
        if (load.resource >= UPLINK_RESOURCES && member->shares_only_uplinks)
            continue;
        load.resource = fleet_resource(member->view, load.resource);
        loads->items[kept++] = load;
    }
    loads->count = kept;
}

static bool open_member(const struct contention_group *group, const struct contender *contender,
                        struct comm_timer *timer, struct joint_member *member,
                        struct podsim_error *err)
{
    const struct step_timing *timing = contender->timing;
    *member = (struct joint_member){specs_of(group, contender),
                                    allocate(timing->count, sizeof *member->loads), timing->count,
                                    offset_of(group, contender)};
    for (int i = 0; i < timing->count; i++) {
        if (timing->phases[i].cost &&
            !cached_cost_with_loads(timer, contender->view, timing->phases[i].phase,
                                    &member->loads[i], err))
            return false;
        number_for_fleet(contender, &member->loads[i]);
    }
    return true;
}

/* At their peak, collectives want the whole of every link that they use, all the time. */
enum loads { MEAN_LOADS, PEAK_LOADS };

static void raise_to_peak(struct joint_member *member)
{
    for (int phase = 0; phase < member->phases; phase++)
        for (size_t i = 0; i < member->loads[phase].count; i++)
            member->loads[phase].items[i].share = 1;
}

/* Stores the mean time of each phase of each member and, if asked, where each is at the end. */
static bool time_by_loads(const struct contention_group *group, enum loads loads,
                          struct comm_timer *timer, double *mean_s, struct start_offset *ends,
                          struct podsim_error *err)
{
    g_autofree struct joint_member *members = allocate(group->count, sizeof *members);
    bool opened = true;
    for (size_t i = 0; opened && i < group->count; i++)
        opened = open_member(group, &group->members[i], timer, &members[i], err);
    for (size_t i = 0; opened && loads == PEAK_LOADS && i < group->count; i++)
        raise_to_peak(&members[i]);
    if (opened)
        joint_load_times(members, (int)group->count, group->steps, mean_s);
    for (size_t i = 0; i < group->count; i++) {
        if (ends)
            ends[i] = members[i].offset;
        for (int j = 0; j < members[i].phases; j++)
            free(members[i].loads[j].items);
        free(members[i].loads);
        free((void *)members[i].specs);
    }
    return opened;
}

/* The most that these times add to a member's step, as a share of it. */
static double worst_slowdown(const struct contention_group *group, const double *mean_s)
{
    double worst = 0;
    for (size_t i = 0; i < group->count; i++) {
        const struct step_timing *timing = group->members[i].timing;
        double added_s = 0;
        for (int j = 0; j < timing->count; j++, mean_s++)
            added_s +=
                timing->phases[j].phase->repeat * fmax(0, *mean_s - timing->phases[j].current_s);
        worst = fmax(worst, added_s / timing->current_step_s);
    }
    return worst;
}

static double messages_a_step(const struct contention_group *group)
{
    double messages = 0;
    for (const struct contender *it = group->members; it < group->members + group->count; it++)
        messages += step_timing_messages(it->timing) * steps_in_longest(group, it);
    return messages;
}

/* Where only a few of many steps can be followed, they start from where mean loads leave the
 * members, since the first steps are the least like the rest. */
static bool time_costly(struct contention_group group, struct comm_timer *timer, double *mean_s,
                        struct podsim_error *err)
{
    g_autofree double *peak_s = allocate(group.phases, sizeof *peak_s);
    g_autofree struct start_offset *ends = allocate(group.count, sizeof *ends);
    if (!time_by_loads(&group, MEAN_LOADS, timer, mean_s, ends, err))
        return false;
    if (worst_slowdown(&group, mean_s) < SLIGHT_SLOWDOWN) {
        if (!time_by_loads(&group, PEAK_LOADS, timer, peak_s, NULL, err))
            return false;
        if (worst_slowdown(&group, peak_s) < SLIGHT_PEAK_SLOWDOWN) {
            count_collectives(&group, &timer->timed[METHOD_LINK_LOAD]);
            return true;
        }
    }
    const struct contention_group coarse = group;
    double steps = steps_together(&group);
    keep_repeats(&group, SIMGRID_LIMIT_S * fmax(1, FEWEST_JOINT_STEPS / (1 + steps)));
    for (size_t i = 0; i < group.count; i++) {
        const struct phase *phase = group.members[i].timing->phases[(int)ends[i].phase].phase;
        ends[i].repeats *= repeats_played(&group, phase) / repeats_played(&coarse, phase);
        ends[i].steps = offset_of(&group, &group.members[i]).steps;
    }
    if ((1 + steps) * cpu_s_a_step(&group) <= SIMGRID_LIMIT_S)
        return play(&group, METHOD_SIMGRID, timer, mean_s, err);
    double followed = fmax(FEWEST_JOINT_STEPS, WANTED_JOINT_WORK / messages_a_step(&group));
    group.offsets = steps > 4 * followed ? ends : NULL;
    return play(&group, METHOD_LINK_LOAD, timer, mean_s, err);
}

/* None of the contenders has a schedule. */
static bool time_group(struct comm_timer *timer, const struct contender *contenders, size_t count,
                       bool *is_costly, struct podsim_error *err)
{
    struct contention_group group = {
        .members = contenders, .count = count, .repeats = fewest_repeats};
    for (size_t i = 0; i < count; i++) {
        group.longest_step_s = fmax(group.longest_step_s, contenders[i].timing->current_step_s);
        group.phases += contenders[i].timing->count;
    }
    keep_repeats(&group, TRIFLING_CPU_S / trifling_steps);
    *is_costly = trifling_steps * cpu_s_a_step(&group) > TRIFLING_CPU_S;
    g_autofree double *mean_s = allocate(group.phases, sizeof *mean_s);
    group.steps = 1 + (*is_costly ? most_steps : trifling_steps); /* the first is only its rest */
    if (!(*is_costly ? time_costly(group, timer, mean_s, err)
                     : play(&group, METHOD_SIMGRID, timer, mean_s, err)))
        return false;
    apply(&group, mean_s);
    return true;
}

bool comm_timer_time_contention(struct comm_timer *timer, const struct contender *contenders,
                                size_t count, bool *is_costly, struct podsim_error *err)
{
    *is_costly = false;
    for (size_t i = 0; i < count; i++)
        *is_costly |= contenders[i].timing->scheduled != NULL;
    return *is_costly ? time_graphs_jointly(timer, contenders, count, err)
                      : time_group(timer, contenders, count, is_costly, err);
}
