#include "collective/axis_schedule.h"

/* From the axis along which ranks change fastest. */
static const int fastest_first[ALL_AXES] = {2, 1, 0, ISLAND_AXIS};

static void locate(const struct podsim_task *task, int rank, int at[ALL_AXES])
{
    podsim_shape_locate(&task->team.shape, rank, at);
    at[ISLAND_AXIS] = rank / podsim_shape_volume(&task->team.shape);
}

static int rank_at(const struct podsim_task *task, const int at[ALL_AXES])
{
    return at[ISLAND_AXIS] * podsim_shape_volume(&task->team.shape) +
           podsim_shape_index(&task->team.shape, at);
}

/* An axis twice as long as this one in a twisted torus, or -1. */
static int twisted_partner(const struct podsim_axis_schedule *schedule, int axis)
{
    for (int other = 0; schedule->task->team.twisted && other < PODSIM_AXES; other++)
        if (axis != ISLAND_AXIS && schedule->size[other] == 2 * schedule->size[axis])
            return other;
    return -1;
}

/* A rank's position in a phase, before any reversal. A twisted ring passes its axis twice. */
static int position_on(const struct podsim_phase *phase, const int at[ALL_AXES])
{
    int along = at[phase->axis] - phase->low[phase->axis];
    int lap = phase->length[phase->axis];
    return phase->halved_axis >= 0 && at[phase->halved_axis] >= lap ? along + lap : along;
}

/* Shrinks the phase's box to the share of the rank at `position`. */
static void narrow(struct podsim_phase *phase, int position)
{
    int lap = phase->length[phase->axis];
    phase->low[phase->axis] += position % lap;
    phase->length[phase->axis] = 1;
    if (phase->halved_axis >= 0) {
        phase->low[phase->halved_axis] = position / lap * lap;
        phase->length[phase->halved_axis] = lap;
    }
}

void podsim_axis_schedule_init(struct podsim_axis_schedule *schedule,
                               const struct podsim_task *task, int first_axis,
                               enum podsim_ring_style style)
{
    const struct podsim_group *team = &task->team;
    const int *size = team->shape.size;
    *schedule = (struct podsim_axis_schedule){
        .task = task,
        .size = {size[0], size[1], size[2], team->islands},
        .part = span(PODSIM_INPUT, 0, block_length(task)),
    };
    locate(task, task->rank, schedule->at);

    struct podsim_phase phase = {schedule, .length = {size[0], size[1], size[2], team->islands}};
    for (int i = 0; i < ALL_AXES; i++) {
        int axis = i == ISLAND_AXIS ? i : (first_axis + i) % PODSIM_AXES;
        if (phase.length[axis] == 1)
            continue;
        int partner = twisted_partner(schedule, axis);
        bool twists = partner >= 0 && i == 0 && style == PODSIM_FOLLOWING_TWISTS;
        phase.axis = axis;
        phase.halved_axis = twists ? partner : -1;
        phase.members = twists ? 2 * phase.length[axis] : phase.length[axis];
        phase.closed = twists || style == PODSIM_ALWAYS_RINGS || axis == ISLAND_AXIS ||
                       team->switched ||
                       (team->wrap[axis] && partner < 0 && phase.length[axis] == size[axis]);
        schedule->phase[schedule->phases++] = phase;
        narrow(&phase, position_on(&phase, schedule->at));
    }
}

int podsim_phase_member(const struct podsim_phase *phase, int position)
{
    const struct podsim_axis_schedule *schedule = phase->schedule;
    const int *own = schedule->at;
    int at[ALL_AXES] = {own[0], own[1], own[2], own[ISLAND_AXIS]};
    int lap = phase->length[phase->axis];
    at[phase->axis] = phase->low[phase->axis] + position % lap;
    if (position / lap != position_on(phase, own) / lap)
        for (int axis = 0; axis < PODSIM_AXES; axis++)
            if (schedule->size[axis] == 2 * lap)
                at[axis] = (at[axis] + lap) % (2 * lap);
    return rank_at(schedule->task, at);
}

struct podsim_range podsim_phase_chunk(const struct podsim_phase *phase, int position)
{
    const struct podsim_axis_schedule *schedule = phase->schedule;
    struct podsim_phase box = *phase;
    narrow(&box, position);

    struct podsim_range range = schedule->part;
    uint64_t stride = block_length(schedule->task);
    range.offset += rank_at(schedule->task, box.low) * stride;
    for (int i = 0, depth = 0; i < ALL_AXES; i++) {
        int count = box.length[fastest_first[i]];
        if (depth == 0 && range.length == stride) {
            range.length *= count;
        } else if (count > 1) {
            range.repeat[depth].count = count;
            range.repeat[depth++].stride = stride;
        }
        stride *= schedule->size[fastest_first[i]];
    }
    return range;
}

static int oriented(const struct podsim_phase *phase, int position)
{
    return phase->schedule->reversed ? phase->members - 1 - position : position;
}

static int pass_member(const void *phase, int position)
{
    return podsim_phase_member(phase, oriented(phase, position));
}

static struct podsim_range pass_chunk(const void *phase, int position)
{
    return podsim_phase_chunk(phase, oriented(phase, position));
}

/* `own` applies to the last phase, the only one whose chunks are single blocks. */
static struct podsim_pass pass_of(const struct podsim_axis_schedule *schedule, int index,
                                  const struct podsim_range *own)
{
    const struct podsim_phase *phase = &schedule->phase[index];
    return (struct podsim_pass){
        .members = phase->members,
        .position = oriented(phase, position_on(phase, schedule->at)),
        .closed = phase->closed,
        .outlined = schedule->outlined,
        .own = index == schedule->phases - 1 ? own : NULL,
        .context = phase,
        .member = pass_member,
        .chunk = pass_chunk,
    };
}

/* In one phase, moves chunks between the hub, which is the member in line with the root, and the
 * others. Only ranks in line with the root in all later phases take part. */
static void exchange_with_hub(const struct podsim_axis_schedule *schedule, int index, bool outward,
                              struct podsim_lane *lane)
{
    int root[ALL_AXES];
    locate(schedule->task, schedule->task->call->root, root);
    struct podsim_tag tag = {lane->tag.lane, lane->tag.round++};
    for (int i = index + 1; i < schedule->phases; i++)
        if (schedule->at[schedule->phase[i].axis] != root[schedule->phase[i].axis])
            return;

    const struct podsim_phase *phase = &schedule->phase[index];
    int hub = root[phase->axis];
    int own = schedule->at[phase->axis];
    int done = lane->after;
    int end = own == hub ? phase->members : own + 1;
    for (int spoke = own == hub ? 0 : own; spoke < end; spoke++) {
        if (spoke == hub)
            continue;
        int peer = podsim_phase_member(phase, own == hub ? spoke : hub);
        struct podsim_range chunk = in_buffer(lane->holder, podsim_phase_chunk(phase, spoke));
        int step = outward == (own == hub)
                       ? podsim_plan_send(lane->plan, lane->after, peer, tag, chunk)
                       : podsim_plan_receive(lane->plan, lane->after, peer, tag, chunk);
        done = podsim_plan_join(lane->plan, done, step);
    }
    lane->after = done;
}

/* This rank's part of its own block, among all the blocks. */
static struct podsim_range own_block(const struct podsim_axis_schedule *schedule,
                                     enum podsim_buffer buffer)
{
    const struct podsim_task *task = schedule->task;
    return span(buffer, task->rank * block_length(task) + schedule->part.offset,
                schedule->part.length);
}

/* The root's blocks go out phase by phase, until each rank has its own. */
static void scatter(const struct podsim_axis_schedule *schedule, int index,
                    struct podsim_lane *lane)
{
    const struct podsim_call *call = schedule->task->call;
    lane->holder = schedule->task->rank == call->root ? PODSIM_INPUT : lane->work;
    exchange_with_hub(schedule, index, true, lane);
    struct podsim_range to = call->operation == PODSIM_SCATTER
                                 ? in_buffer(PODSIM_OUTPUT, schedule->part)
                                 : own_block(schedule, lane->work);
    if (index == schedule->phases - 1 && to.buffer != lane->holder)
        lane->after =
            podsim_plan_copy(lane->plan, lane->after, own_block(schedule, lane->holder), to);
}

static void gather(const struct podsim_axis_schedule *schedule, int index, struct podsim_lane *lane)
{
    if (index == schedule->phases - 1 && schedule->task->call->operation == PODSIM_GATHER)
        lane->after = podsim_plan_copy(lane->plan, lane->after, schedule->part,
                                       own_block(schedule, lane->work));
    lane->holder = lane->work;
    exchange_with_hub(schedule, index, false, lane);
}

static void plan_forward(const struct podsim_axis_schedule *schedule, int index,
                         struct podsim_lane *lane)
{
    enum podsim_operation operation = schedule->task->call->operation;
    struct podsim_range output = in_buffer(PODSIM_OUTPUT, schedule->part);
    struct podsim_pass pass =
        pass_of(schedule, index, operation == PODSIM_REDUCE_SCATTER ? &output : NULL);
    if (podsim_operation_reduces(operation))
        podsim_pass_reduce_scatter(&pass, lane);
    else if (operation == PODSIM_SCATTER || operation == PODSIM_BROADCAST)
        scatter(schedule, index, lane);
}

static void plan_backward(const struct podsim_axis_schedule *schedule, int index,
                          struct podsim_lane *lane)
{
    enum podsim_operation operation = schedule->task->call->operation;
    struct podsim_pass pass =
        pass_of(schedule, index, operation == PODSIM_ALL_GATHER ? &schedule->part : NULL);
    if (operation == PODSIM_GATHER || operation == PODSIM_REDUCE)
        gather(schedule, index, lane);
    else if (operation != PODSIM_SCATTER && operation != PODSIM_REDUCE_SCATTER)
        podsim_pass_all_gather(&pass, lane);
}

void podsim_axis_schedule_plan(const struct podsim_axis_schedule *schedule, int move,
                               struct podsim_lane *lane)
{
    if (move < schedule->phases)
        plan_forward(schedule, move, lane);
    else
        plan_backward(schedule, 2 * schedule->phases - 1 - move, lane);
}

const char *podsim_needs_one_grid(const struct podsim_task *task)
{
    return task->team.switched || task->team.islands > 1
               ? "needs one mesh or torus; hierarchical spans hosts and slices"
               : NULL;
}
