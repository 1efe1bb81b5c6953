/* Every axis and both directions at once. The data are cut into a share for each axis, which starts
 * on that axis and goes on to the others; half of each share runs each way round the rings. With d
 * wrapped axes, a reduce-scatter or an all-gather takes about (p - 1) n / 2dpb, the least that a
 * rank's links allow. An axis that does not wrap carries half as much.
 *
 * An all-to-all goes axis by axis too, so a rank sends a few large messages instead of p - 1. */
#include "collective/axis_schedule.h"

#include <math.h>

/* From this size on, bandwidth matters more than the hops that synchronizing lanes costs. */
enum { SYNCHRONIZE_FROM_BYTES = 32 << 20 };

struct shares {
    int count;
    struct podsim_axis_schedule schedule[PODSIM_AXES];
    double weight[PODSIM_AXES];
};

static void open_shares(struct shares *shares, const struct podsim_task *task)
{
    enum podsim_operation operation = task->call->operation;
    bool only_passes = GATHERS_AND_REDUCTIONS & (1U << operation);
    shares->count = 0;
    for (int axis = 0; axis < PODSIM_AXES; axis++) {
        bool is_fallback = axis == PODSIM_AXES - 1 && shares->count == 0;
        if (task->team.shape.size[axis] > 1 || is_fallback)
            podsim_axis_schedule_init(&shares->schedule[shares->count++], task, axis,
                                      only_passes ? PODSIM_FOLLOWING_TWISTS
                                                  : PODSIM_RINGS_AND_LINES);
    }
    for (int i = 0; i < shares->count; i++)
        shares->weight[i] = 1.0 / shares->count;
}

/* The first phases carry most of the data, so shares are sized to make those end together. */
static void balance(struct shares *shares)
{
    double total = 0;
    for (int i = 0; i < shares->count; i++) {
        const struct podsim_phase *first = shares->schedule[i].phase;
        shares->weight[i] = (first->closed ? 2.0 : 1.0) * first->members / (first->members - 1);
        total += shares->weight[i];
    }
    for (int i = 0; i < shares->count; i++)
        shares->weight[i] /= total;
}

/* Cuts each block by weight. */
static void cut_blocks(struct shares *shares, uint64_t block)
{
    uint64_t start = 0;
    double weight = 0;
    for (int i = 0; i < shares->count; i++) {
        weight += shares->weight[i];
        uint64_t end = (uint64_t)round(weight * (double)block);
        if (i == shares->count - 1 || end > block)
            end = block;
        shares->schedule[i].part = span(PODSIM_INPUT, start, end - start);
        start = end;
    }
}

/* An empty collective still runs one lane, so that it synchronizes the ranks. */
static bool is_needed(const struct podsim_task *task, struct podsim_range part, int lane)
{
    return part.length > 0 || (lane == 0 && block_length(task) == 0);
}

struct share_lane {
    struct podsim_axis_schedule *schedule;
    struct podsim_range part;
    bool reversed;
    struct podsim_lane lane;
};

/* One for each share and direction that has data. Returns how many. */
static int open_lanes(struct shares *shares, struct podsim_plan *plan,
                      struct share_lane lanes[2 * PODSIM_AXES])
{
    const struct podsim_task *task = shares->schedule->task;
    enum podsim_buffer work = podsim_reserve_blocks(task, plan);
    int directions = task->team.wrap[0] || task->team.wrap[1] || task->team.wrap[2] ? 2 : 1;
    int count = 0;
    for (int lane = 0; lane < shares->count * directions; lane++) {
        struct podsim_axis_schedule *schedule = &shares->schedule[lane / directions];
        struct podsim_range part = part_of(schedule->part.length, directions, lane % directions);
        part.offset += schedule->part.offset;
        if (is_needed(task, part, lane))
            lanes[count++] =
                (struct share_lane){schedule,
                                    part,
                                    lane % directions == 1,
                                    {plan, {lane, 0}, PODSIM_AT_ONCE, PODSIM_INPUT, work}};
    }
    return count;
}

/* Lanes that change axis together never meet on a link. Left alone on axes of different lengths,
 * they drift on to the same links while others stand idle, and take up to half as long again. */
static void synchronize_lanes(struct share_lane *lanes, int count)
{
    int after = PODSIM_AT_ONCE;
    int round = 0;
    for (const struct share_lane *each = lanes; each < lanes + count; each++) {
        after = podsim_plan_join(each->lane.plan, after, each->lane.after);
        round = each->lane.tag.round > round ? each->lane.tag.round : round;
    }
    for (struct share_lane *each = lanes; each < lanes + count; each++) {
        each->lane.after = after;
        each->lane.tag.round = round;
    }
}

static void plan_lanes(const struct podsim_task *task, int outlined, struct podsim_plan *plan)
{
    struct shares shares;
    open_shares(&shares, task);
    balance(&shares);
    cut_blocks(&shares, block_length(task));
    struct share_lane lanes[2 * PODSIM_AXES];
    int count = open_lanes(&shares, plan, lanes);

    bool synchronized =
        shares.count > 1 && block_length(task) * task->ranks * podsim_type_size(task->call->type) >=
                                SYNCHRONIZE_FROM_BYTES;
    for (int move = 0; move < 2 * shares.schedule->phases; move++) {
        for (struct share_lane *each = lanes; each < lanes + count; each++) {
            each->schedule->part = each->part;
            each->schedule->reversed = each->reversed;
            each->schedule->outlined = outlined;
            podsim_axis_schedule_plan(each->schedule, move, &each->lane);
        }
        if (synchronized)
            synchronize_lanes(lanes, count);
    }
}

void podsim_plan_all_axes(const struct podsim_task *task, struct podsim_plan *plan)
{
    plan_lanes(task, 0, plan);
}

/* A block's place along the axis stops naming its destination, and starts naming its source. */
static void transpose_along(struct podsim_phase phase, struct podsim_lane *lane)
{
    const struct podsim_axis_schedule *schedule = phase.schedule;
    for (int axis = 0; axis < ALL_AXES; axis++) {
        phase.low[axis] = 0;
        phase.length[axis] = schedule->size[axis];
    }
    struct podsim_plan *plan = lane->plan;
    int done = PODSIM_AT_ONCE;
    for (int position = 0; position < phase.members; position++) {
        int peer = podsim_phase_member(&phase, position);
        struct podsim_range from = in_buffer(lane->holder, podsim_phase_chunk(&phase, position));
        struct podsim_range to = in_buffer(lane->work, from);
        if (peer == schedule->task->rank) {
            done = podsim_plan_join(plan, done, podsim_plan_copy(plan, lane->after, from, to));
            continue;
        }
        done = podsim_plan_join(plan, done,
                                podsim_plan_send(plan, lane->after, peer, lane->tag, from));
        done = podsim_plan_join(plan, done,
                                podsim_plan_receive(plan, lane->after, peer, lane->tag, to));
    }
    lane->after = done;
    lane->tag.round++;
    lane->holder = lane->work;
}

static void transpose(const struct podsim_task *task, struct podsim_plan *plan)
{
    struct shares shares;
    open_shares(&shares, task);
    cut_blocks(&shares, block_length(task));
    podsim_plan_scratch(plan, block_length(task) * task->ranks);
    for (int i = 0; i < shares.count; i++) {
        const struct podsim_axis_schedule *schedule = &shares.schedule[i];
        struct podsim_lane lane = {plan, {i, 0}, PODSIM_AT_ONCE, PODSIM_INPUT, PODSIM_OUTPUT};
        for (int phase = 0; is_needed(task, schedule->part, i) && phase < schedule->phases;
             phase++) {
            /* Alternate so that the last phase lands in the output. */
            lane.work = (schedule->phases - phase) % 2 == 1 ? PODSIM_OUTPUT : PODSIM_SCRATCH;
            transpose_along(schedule->phase[phase], &lane);
        }
    }
}

static void build(const struct podsim_task *task, struct podsim_plan *plan)
{
    if (task->call->operation == PODSIM_ALL_TO_ALL)
        transpose(task, plan);
    else
        podsim_plan_all_axes(task, plan);
}

static void build_outline(const struct podsim_task *task, struct podsim_plan *plan)
{
    plan_lanes(task, *(const int *)task->context, plan);
}

bool podsim_torus_plan_outline(const struct podsim_call *call, const struct podsim_group *group,
                               int rank, int chunks, struct podsim_plan *plan,
                               struct podsim_error *err)
{
    struct podsim_algorithm outline = podsim_torus;
    outline.build = build_outline;
    outline.context = &chunks;
    return podsim_plan_build(&outline, call, group, rank, plan, err);
}

const struct podsim_algorithm podsim_torus = {
    .name = "torus",
    .summary = "every axis and both directions at once, each with a share of the data",
    .operations = GATHERS_AND_REDUCTIONS | ROOTED_OPERATIONS | OPERATION(ALL_TO_ALL),
    .objection = podsim_needs_one_grid,
    .build = build,
    .symmetry = PODSIM_SAME_ALONG_AXES,
};
