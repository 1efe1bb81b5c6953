#include "sim/network/internal/round_groups.h"

#include "collective/algorithms.h"
#include "collective/team.h"
#include "sim/network/internal/round_sample.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

enum { LANES_FOLLOWED = 64 };

enum change { NO_CHANGE, LANE_ENDS, LANE_BEGINS };

/* In fewer groups, a delay does not spread far enough round a ring to hold up the next phase. */
enum { FEWEST_GROUPS = 3 };

enum { ROUNDS_FOR_A_LOOK = 256 }; /* of each pass round a ring */

enum { FEWEST_RELAYED = 2 }; /* chunks, in the outline of a line */

/* Lanes that drift meet on links in ways that large groups hide. Those that keep in step do not,
 * unless a fault makes ranks late for the root. */
enum { LARGER_IN_STEP = 4 };

bool has_ring_of_leaders(const struct collective_instance *instance)
{
    return instance->algorithm == &podsim_hierarchical &&
           podsim_team(&instance->layout->group, instance->call).island_starts;
}

bool mark_lane_joins(const struct podsim_plan *plan, int rounds, bool *joins)
{
    bool has_joins = false;
    enum { NONE, SEVERAL, FIRST_LANE };
    g_autofree int *waits_for = allocate((size_t)plan->count + 1, sizeof *waits_for);
    for (int i = 0; i < plan->count; i++) {
        const struct podsim_step *step = &plan->steps[i];
        int first = waits_for[step->after[0] + 1]; /* PODSIM_AT_ONCE is -1 */
        int second = step->action == PODSIM_JOIN ? waits_for[step->after[1] + 1] : NONE;
        if (podsim_step_has_peer(step) && first == SEVERAL && step->tag.round < rounds)
            has_joins = joins[step->tag.round] = true;
        if (podsim_step_has_peer(step))
            waits_for[i + 1] = FIRST_LANE + step->tag.lane;
        else
            waits_for[i + 1] = first && second && first != second ? SEVERAL : MAX(first, second);
    }
    return has_joins;
}

static void mark_end(const struct podsim_step *last, enum change *changes)
{
    if (last)
        changes[last->tag.round + 1] = MAX(changes[last->tag.round + 1], LANE_ENDS);
}

/* Marks the rounds in which a lane of this plan begins to receive or, with `sends`, to send
 * something else, or nothing. */
static void mark_changes(const struct collective_instance *instance, const struct podsim_plan *plan,
                         const struct round_groups *planned, bool sends, int rounds,
                         enum change *changes)
{
    const struct podsim_step *last[LANES_FOLLOWED] = {0};
    for (const struct podsim_step *step = plan->steps; step < plan->steps + plan->count; step++) {
        if (!podsim_step_has_peer(step) || (step->action == PODSIM_SEND) != sends ||
            step->tag.round >= rounds)
            continue;
        const struct podsim_step *before = last[step->tag.lane % LANES_FOLLOWED];
        last[step->tag.lane % LANES_FOLLOWED] = step;
        int first = step->tag.round + 1 - (int)round_weight(planned, step->tag.round);
        if (before && before->peer == step->peer && before->action == step->action &&
            before->tag.round + 1 == first &&
            instance_message_bytes(instance, before) == instance_message_bytes(instance, step))
            continue;
        changes[first] = LANE_BEGINS;
        mark_end(before, changes);
    }
    for (int lane = 0; lane < LANES_FOLLOWED; lane++)
        mark_end(last[lane], changes);
}

static void cut_evenly(int first, int end, int most, int fewest, int *sizes)
{
    int groups = MAX((end - first + most - 1) / most, MIN(end - first, fewest));
    for (long long group = 0, done = 0; group < groups; group++) {
        long long next = (group + 1) * (end - first) / groups;
        sizes[first + next - 1] = (int)(next - done);
        done = next;
    }
}

static void link_kept_rounds(struct round_groups *groups)
{
    groups->next_kept = allocate(groups->rounds, sizeof *groups->next_kept);
    for (int round = groups->rounds - 1, next = groups->rounds; round >= 0; round--)
        groups->next_kept[round] = next = groups->sizes[round] > 0 ? round : next;
}

static void cut_at_changes(const enum change *changes, int most, struct round_groups *groups)
{
    for (int first = 0, end = 1; end <= groups->rounds; end++) {
        if (end == groups->rounds || changes[end]) {
            cut_evenly(first, end, most, changes[first] == LANE_BEGINS ? FEWEST_GROUPS : 1,
                       groups->sizes);
            first = end;
        }
    }
    link_kept_rounds(groups);
}

static void keep_sample(const struct collective_instance *instance, const struct podsim_plan *plan,
                        int wanted, struct round_groups *groups)
{
    struct round_sampler sampler = round_sampler_of(instance, plan, groups->rounds);
    struct round_sample sample = round_sample_of_runs(&sampler, wanted);
    free(sampler.rough);
    groups->sampled = sample.rounds;
    groups->scale = sample.scale;
    for (size_t i = 0; i < sample.rounds.count; i++)
        groups->sizes[sample.rounds.items[i]] = 1;
}

static struct round_groups groups_of(const struct collective_instance *instance,
                                     const struct podsim_plan *plan,
                                     const struct round_groups *planned, int rounds, double wanted)
{
    g_autofree bool *joins = allocate(rounds, sizeof *joins);
    bool is_uneven = podsim_operation_has_root(instance->call->operation) &&
                     instance->view->impairments.count > 0;
    int most = (int)ceil(
        !is_uneven && mark_lane_joins(plan, rounds, joins) ? LARGER_IN_STEP * wanted : wanted);
    g_autofree enum change *changes = allocate((size_t)rounds + 1, sizeof *changes);
    mark_changes(instance, plan, planned, false, rounds, changes);
    if (podsim_operation_has_root(instance->call->operation))
        mark_changes(instance, plan, planned, true, rounds, changes);
    int count = 0;
    for (int round = 0; round < rounds; round++)
        count += changes[round] != NO_CHANGE;
    bool repeats_peers = 2 * count <= rounds;
    /* Elsewhere, as in `halving_doubling`, a few of the rounds may carry most of the bytes. */
    if (most <= 1 || (!repeats_peers && !instance_is_all_to_all(instance)))
        return (struct round_groups){0};
    struct round_groups groups = {allocate(rounds, sizeof(int)), rounds, 1,
                                  .repeats_peers = repeats_peers};
    if (repeats_peers)
        cut_at_changes(changes, most, &groups);
    else
        keep_sample(instance, plan, (int)ceil(rounds / wanted), &groups);
    return groups;
}

/* The rounds of a plan's longest pass along an axis or round a ring. Each begins no more than
 * `late` rounds after a multiple of that, since shorter passes and a root's rounds come between. */
struct long_passes {
    int rounds;
    int count; /* at most */
    int late;
};

static struct long_passes long_passes_of(const struct collective_instance *instance)
{
    enum podsim_operation operation = instance->call->operation;
    struct podsim_group team = podsim_team(&instance->layout->group, instance->call);
    if (instance->algorithm == &podsim_ring && !podsim_operation_has_root(operation))
        return (struct long_passes){podsim_group_ranks(&team) - 1,
                                    .count = operation == PODSIM_ALL_REDUCE ? 2 : 1};
    if (has_ring_of_leaders(instance))
        return (struct long_passes){team.islands - 1, .count = 2, .late = 1};
    if ((instance->algorithm != &podsim_torus && instance->algorithm != &podsim_axis_ring) ||
        instance_is_all_to_all(instance) || team.twisted)
        return (struct long_passes){0};
    const int *size = team.shape.size;
    int longest = MAX(size[0], MAX(size[1], size[2]));
    return (struct long_passes){longest - 1, 2 * team.shape.axes,
                                2 * (size[0] + size[1] + size[2] - longest + team.islands)};
}

struct round_groups round_groups_of_long_passes(const struct collective_instance *instance,
                                                int wanted)
{
    struct long_passes passes = long_passes_of(instance);
    if (passes.rounds <= passes.late + wanted)
        return (struct round_groups){0};
    int rounds = passes.count * passes.rounds;
    struct round_groups groups = {allocate(rounds, sizeof(int)), rounds, 1, .repeats_peers = true};
    for (int first = 0; first < rounds; first += passes.rounds) {
        cut_evenly(first, first + passes.late, 1, 1, groups.sizes);
        cut_evenly(first + passes.late, first + passes.rounds, passes.rounds, wanted, groups.sizes);
    }
    link_kept_rounds(&groups);
    return groups;
}

struct round_groups round_groups_for_a_look(const struct collective_instance *instance)
{
    return round_groups_of_long_passes(instance, ROUNDS_FOR_A_LOOK);
}

static bool is_line(const struct podsim_group *team, const struct podsim_call *call, int axis)
{
    bool twists = team->twisted && podsim_operation_has_root(call->operation) &&
                  !is_long_axis(&team->shape, axis);
    return team->shape.size[axis] > 2 && (twists || !team->wrap[axis]);
}

bool passes_along_lines(const struct collective_instance *instance)
{
    struct podsim_group team = podsim_team(&instance->layout->group, instance->call);
    bool has_lines = false;
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        has_lines |= is_line(&team, instance->call, axis);
    return has_lines && instance->algorithm == &podsim_torus && !instance_is_all_to_all(instance);
}

/* A rank sends each relayed chunk one way or the other, and a message between each two. */
static double share_in_outline(const struct collective_instance *instance, int chunks)
{
    struct podsim_group team = podsim_team(&instance->layout->group, instance->call);
    double messages = 0;
    double kept = 0;
    for (int axis = 0; axis < PODSIM_AXES; axis++) {
        int rounds = team.shape.size[axis] - 1;
        messages += rounds;
        kept += is_line(&team, instance->call, axis) ? MIN(rounds, 2 * chunks + 2) : rounds;
    }
    return kept / messages;
}

static struct round_groups outline_of(const struct collective_instance *instance, double wanted)
{
    int chunks = FEWEST_RELAYED;
    while (wanted > 1 && share_in_outline(instance, chunks + 1) * wanted <= 1)
        chunks++;
    return (struct round_groups){.outlined = wanted > 1 ? chunks : 0};
}

double round_groups_share(const struct round_groups *groups,
                          const struct collective_instance *instance)
{
    if (groups->outlined > 0)
        return share_in_outline(instance, groups->outlined);
    double kept = 0;
    for (int round = 0; round < groups->rounds; round++)
        kept += groups->sizes[round] > 0;
    return groups->sizes ? kept / groups->rounds : 1;
}

bool round_groups_find(const struct collective_instance *instance, int rounds, double wanted,
                       struct round_groups *out, struct podsim_error *err)
{
    bool has_lines = passes_along_lines(instance);
    *out = has_lines ? outline_of(instance, wanted) : (struct round_groups){0};
    if (has_lines || LARGER_IN_STEP * wanted <= 1)
        return true;
    struct podsim_plan plan = {0};
    /* Only a root takes part in every round. */
    int rank = podsim_operation_has_root(instance->call->operation) ? instance_root(instance)
                                                                    : instance_ranks(instance) - 1;
    struct round_groups planned = round_groups_for_a_look(instance);
    bool built = round_groups_plan(&planned, instance, rank, &plan, err);
    if (built)
        *out = groups_of(instance, &plan, &planned, rounds, wanted);
    round_groups_release(&planned);
    podsim_plan_release(&plan);
    return built;
}

void round_groups_release(struct round_groups *groups)
{
    free(groups->sizes);
    free(groups->next_kept);
    free(groups->sampled.items);
}

bool round_groups_plan(const struct round_groups *groups,
                       const struct collective_instance *instance, int rank,
                       struct podsim_plan *plan, struct podsim_error *err)
{
    if (groups->outlined > 0)
        return podsim_torus_plan_outline(instance->call, &instance->layout->group, rank,
                                         groups->outlined, plan, err);
    if (groups->repeats_peers)
        return podsim_plan_build_rounds(
            instance->algorithm, instance->call, &instance->layout->group, rank,
            (struct podsim_round_mask){groups->next_kept, groups->rounds}, plan, err);
    if (instance->algorithm != &podsim_pairwise || groups->sampled.count == 0)
        return instance_plan(instance, rank, plan, err);
    return podsim_pairwise_plan_rounds(instance->call, &instance->layout->group, rank,
                                       groups->sampled.items, groups->sampled.count, plan, err);
}
