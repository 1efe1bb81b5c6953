/* Checks a call, has an algorithm plan it, and checks the plan, so that executors need not. */
#include "collective/algorithms.h"
#include "collective/team.h"

/* Of all ranks' buffers together. It leaves room for padding and scratch in 64 bits. */
static const uint64_t max_bytes = (uint64_t)1 << 62;

bool podsim_call_check(const struct podsim_call *call, const struct podsim_group *group,
                       struct podsim_error *err)
{
    if ((unsigned)call->operation >= PODSIM_OPERATIONS)
        return podsim_fail(err, PODSIM_INVALID, "unknown operation %d", (int)call->operation);
    bool reduces = podsim_operation_reduces(call->operation);
    if (!podsim_reduction_check(call->type, reduces ? call->reduction : PODSIM_SUM, err))
        return false;
    if (podsim_group_ranks(group) < 1)
        return podsim_fail(err, PODSIM_INVALID, "a group needs at least one rank");
    if (call->axes >= 2 * PODSIM_AXIS_ISLANDS || (call->axes && group->island_starts))
        return podsim_fail(err, PODSIM_INVALID, "the group has no such axes");
    if (!podsim_part_divides(group, call))
        return podsim_fail(err, PODSIM_INVALID, "the ranks do not split into teams of %d, %d apart",
                           call->part.size, call->part.stride);

    struct podsim_group team = podsim_team(group, call);
    int ranks = podsim_group_ranks(&team);
    if (podsim_operation_has_root(call->operation) && (call->root < 0 || call->root >= ranks))
        return podsim_fail(err, PODSIM_INVALID, "the root is a rank from 0 to %d, not %d",
                           ranks - 1, call->root);
    if (call->channels < 0 || call->channels > PODSIM_MAX_CHANNELS)
        return podsim_fail(err, PODSIM_INVALID, "there can be 1 to %d channels",
                           PODSIM_MAX_CHANNELS);
    if (call->operation == PODSIM_ALL_TO_ALL_V && !call->counts.between)
        return podsim_fail(err, PODSIM_INVALID, "all_to_all_v needs counts");
    if (call->count > max_bytes / podsim_type_size(call->type) / ranks)
        return podsim_fail(err, PODSIM_OVERFLOW, "too many elements for %d ranks", ranks);
    return true;
}

bool podsim_algorithm_applies(const struct podsim_algorithm *algorithm,
                              const struct podsim_call *call, const struct podsim_group *group,
                              struct podsim_error *err)
{
    if (!podsim_call_check(call, group, err))
        return false;
    if (!(algorithm->operations & (1U << call->operation)))
        return podsim_fail(err, PODSIM_INVALID, "%s cannot do %s", algorithm->name,
                           podsim_operation_name(call->operation));
    struct podsim_group team = podsim_team(group, call);
    const struct podsim_task task = {call, team, podsim_group_ranks(&team), 0, algorithm->context};
    const char *objection = algorithm->objection ? algorithm->objection(&task) : NULL;
    if (objection)
        return podsim_fail(err, PODSIM_INVALID, "%s %s", algorithm->name, objection);
    return true;
}

/* What a plan may touch, and what it does. */
struct extents {
    uint64_t allowed[PODSIM_BUFFERS];
    uint64_t *used;
};

static bool fits(const struct podsim_range *range, const struct extents *extents)
{
    if ((unsigned)range->buffer >= PODSIM_BUFFERS)
        return false;
    if (range->length == 0)
        return true;
    uint64_t end;
    bool overflows = __builtin_add_overflow(range->offset, range->length, &end);
    for (int depth = 0; depth < PODSIM_RANGE_DEPTH; depth++) {
        uint64_t reach;
        if (range->repeat[depth].count > 1)
            overflows |= __builtin_mul_overflow(range->repeat[depth].count - 1,
                                                range->repeat[depth].stride, &reach) ||
                         __builtin_add_overflow(end, reach, &end);
    }
    if (end > extents->used[range->buffer])
        extents->used[range->buffer] = end;
    return !overflows && end <= extents->allowed[range->buffer];
}

static const char *size_problem(const struct podsim_step *step)
{
    if (step->action == PODSIM_SEND || step->action == PODSIM_RECEIVE)
        return NULL;
    uint64_t from = podsim_range_elements(&step->from);
    uint64_t to = podsim_range_elements(&step->to);
    if (step->action != PODSIM_COMBINE)
        return from == to ? NULL : "has ranges of different sizes";
    bool plain = from == step->from.length && to == step->to.length;
    bool whole_blocks = to == 0 ? from == 0 : from > 0 && from % to == 0;
    return plain && whole_blocks ? NULL : "does not combine whole, plain blocks";
}

static const char *find_problem(const struct podsim_step *step, int index,
                                const struct podsim_task *task, const struct extents *extents)
{
    for (int i = 0; i < 2; i++)
        if (step->after[i] < PODSIM_AT_ONCE || step->after[i] >= index)
            return "waits for a step that is not before it";
    if (step->action == PODSIM_JOIN)
        return NULL;
    if (podsim_step_has_peer(step) &&
        (step->peer < 0 || step->peer >= task->ranks || step->peer == task->rank))
        return "names no other rank as its peer";
    if (step->tag.lane < 0 || step->tag.round < 0)
        return "has a negative tag";
    if (step->to.buffer == PODSIM_INPUT && step->to.length > 0)
        return "writes to the input";
    if (!fits(&step->from, extents) || !fits(&step->to, extents))
        return "reaches outside its buffer";
    return size_problem(step);
}

static uint64_t padded(const struct podsim_task *task, uint64_t length)
{
    return length > 0 && pads_to_blocks(task->call->operation) ? block_length(task) * task->ranks
                                                               : length;
}

bool podsim_plan_build_rounds(const struct podsim_algorithm *algorithm,
                              const struct podsim_call *call, const struct podsim_group *group,
                              int rank, struct podsim_round_mask needed, struct podsim_plan *plan,
                              struct podsim_error *err)
{
    if (!podsim_algorithm_applies(algorithm, call, group, err))
        return false;
    if (rank < 0 || rank >= podsim_group_ranks(group))
        return podsim_fail(err, PODSIM_INVALID, "the group has no rank %d", rank);
    struct podsim_task task = {call, podsim_team(group, call), 0,
                               podsim_team_position(group, call, rank), algorithm->context};
    task.ranks = podsim_group_ranks(&task.team);
    struct podsim_lengths lengths = podsim_call_lengths(call, group, rank);
    *plan = (struct podsim_plan){
        .steps = plan->steps,
        .capacity = plan->capacity,
        .length = {lengths.input, lengths.output},
        .needed = needed,
    };

    if (task.ranks > 1)
        algorithm->build(&task, plan);
    else
        podsim_plan_copy(plan, PODSIM_AT_ONCE, span(PODSIM_INPUT, 0, lengths.input),
                         span(PODSIM_OUTPUT, 0, lengths.output));
    if (plan->exhausted && plan->max_steps > 0 && plan->count >= plan->max_steps)
        return podsim_fail(err, PODSIM_ILLEGAL_DECISION, "%s: rank %d plans more than %d steps",
                           algorithm->name, rank, plan->max_steps);
    if (plan->exhausted)
        return podsim_out_of_memory(err);

    const struct extents extents = {
        {padded(&task, lengths.input), padded(&task, lengths.output), plan->length[PODSIM_SCRATCH]},
        plan->length,
    };
    for (int i = 0; i < plan->count; i++) {
        struct podsim_step *step = &plan->steps[i];
        const char *problem = find_problem(step, i, &task, &extents);
        if (problem)
            return podsim_fail(err, PODSIM_ILLEGAL_DECISION, "%s: step %d of rank %d %s",
                               algorithm->name, i, rank, problem);
        if (podsim_step_has_peer(step))
            step->peer = podsim_team_member(group, call, rank, step->peer);
    }
    return true;
}

bool podsim_plan_build(const struct podsim_algorithm *algorithm, const struct podsim_call *call,
                       const struct podsim_group *group, int rank, struct podsim_plan *plan,
                       struct podsim_error *err)
{
    return podsim_plan_build_rounds(algorithm, call, group, rank, (struct podsim_round_mask){0},
                                    plan, err);
}
