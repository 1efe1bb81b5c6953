#include "collective/itinerary.h"

/* From the axis along which ranks change fastest. */
static const int by_speed[ALL_AXES] = {2, 1, 0, ISLAND_AXIS};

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
static int twisted_partner(const struct podsim_itinerary *itinerary, int axis)
{
    for (int other = 0; itinerary->task->team.twisted && other < PODSIM_AXES; other++)
        if (axis != ISLAND_AXIS && itinerary->size[other] == 2 * itinerary->size[axis])
            return other;
    return -1;
}

/* Where a rank stands on a leg, before any reversal. A twisted ring passes its axis twice. */
static int position_on(const struct podsim_leg *leg, const int at[ALL_AXES])
{
    int along = at[leg->axis] - leg->low[leg->axis];
    int lap = leg->length[leg->axis];
    return leg->halved_axis >= 0 && at[leg->halved_axis] >= lap ? along + lap : along;
}

/* Shrinks the leg's box to the share of the rank at `position`. */
static void narrow(struct podsim_leg *leg, int position)
{
    int lap = leg->length[leg->axis];
    leg->low[leg->axis] += position % lap;
    leg->length[leg->axis] = 1;
    if (leg->halved_axis >= 0) {
        leg->low[leg->halved_axis] = position / lap * lap;
        leg->length[leg->halved_axis] = lap;
    }
}

void podsim_itinerary_open(struct podsim_itinerary *itinerary, const struct podsim_task *task,
                           int first_axis, enum podsim_style style)
{
    const struct podsim_group *team = &task->team;
    const int *size = team->shape.size;
    *itinerary = (struct podsim_itinerary){
        .task = task,
        .size = {size[0], size[1], size[2], team->islands},
        .part = span(PODSIM_INPUT, 0, block_length(task)),
    };
    locate(task, task->rank, itinerary->at);

    struct podsim_leg leg = {itinerary, .length = {size[0], size[1], size[2], team->islands}};
    for (int i = 0; i < ALL_AXES; i++) {
        int axis = i == ISLAND_AXIS ? i : (first_axis + i) % PODSIM_AXES;
        if (leg.length[axis] == 1)
            continue;
        int partner = twisted_partner(itinerary, axis);
        bool twists = partner >= 0 && i == 0 && style == PODSIM_FOLLOWING_TWISTS;
        leg.axis = axis;
        leg.halved_axis = twists ? partner : -1;
        leg.members = twists ? 2 * leg.length[axis] : leg.length[axis];
        leg.closed = twists || style == PODSIM_ALWAYS_RINGS || axis == ISLAND_AXIS ||
                     team->switched ||
                     (team->wrap[axis] && partner < 0 && leg.length[axis] == size[axis]);
        itinerary->leg[itinerary->legs++] = leg;
        narrow(&leg, position_on(&leg, itinerary->at));
    }
}

int podsim_leg_member(const struct podsim_leg *leg, int position)
{
    const struct podsim_itinerary *itinerary = leg->itinerary;
    const int *own = itinerary->at;
    int at[ALL_AXES] = {own[0], own[1], own[2], own[ISLAND_AXIS]};
    int lap = leg->length[leg->axis];
    at[leg->axis] = leg->low[leg->axis] + position % lap;
    if (position / lap != position_on(leg, own) / lap)
        for (int axis = 0; axis < PODSIM_AXES; axis++)
            if (itinerary->size[axis] == 2 * lap)
                at[axis] = (at[axis] + lap) % (2 * lap);
    return rank_at(itinerary->task, at);
}

struct podsim_range podsim_leg_chunk(const struct podsim_leg *leg, int position)
{
    const struct podsim_itinerary *itinerary = leg->itinerary;
    struct podsim_leg box = *leg;
    narrow(&box, position);

    struct podsim_range range = itinerary->part;
    uint64_t stride = block_length(itinerary->task);
    range.offset += rank_at(itinerary->task, box.low) * stride;
    for (int i = 0, depth = 0; i < ALL_AXES; i++) {
        int count = box.length[by_speed[i]];
        if (depth == 0 && range.length == stride) {
            range.length *= count;
        } else if (count > 1) {
            range.repeat[depth].count = count;
            range.repeat[depth++].stride = stride;
        }
        stride *= itinerary->size[by_speed[i]];
    }
    return range;
}

static int oriented(const struct podsim_leg *leg, int position)
{
    return leg->itinerary->reversed ? leg->members - 1 - position : position;
}

static int pass_member(const void *leg, int position)
{
    return podsim_leg_member(leg, oriented(leg, position));
}

static struct podsim_range pass_chunk(const void *leg, int position)
{
    return podsim_leg_chunk(leg, oriented(leg, position));
}

/* `own` applies to the last leg, the only one whose chunks are single blocks. */
static struct podsim_pass pass_of(const struct podsim_itinerary *itinerary, int index,
                                  const struct podsim_range *own)
{
    const struct podsim_leg *leg = &itinerary->leg[index];
    return (struct podsim_pass){
        .members = leg->members,
        .position = oriented(leg, position_on(leg, itinerary->at)),
        .closed = leg->closed,
        .own = index == itinerary->legs - 1 ? own : NULL,
        .context = leg,
        .member = pass_member,
        .chunk = pass_chunk,
    };
}

/* On one leg, moves chunks between the hub, which is the member in line with the root, and the
 * others. Only ranks in line with the root on all later legs take part. */
static void trade_with_hub(const struct podsim_itinerary *itinerary, int index, bool outward,
                           struct podsim_lane *lane)
{
    int root[ALL_AXES];
    locate(itinerary->task, itinerary->task->call->root, root);
    struct podsim_tag tag = {lane->tag.lane, lane->tag.round++};
    for (int i = index + 1; i < itinerary->legs; i++)
        if (itinerary->at[itinerary->leg[i].axis] != root[itinerary->leg[i].axis])
            return;

    const struct podsim_leg *leg = &itinerary->leg[index];
    int hub = root[leg->axis];
    int own = itinerary->at[leg->axis];
    int done = lane->after;
    for (int spoke = 0; spoke < leg->members; spoke++) {
        if (spoke == hub || (own != hub && own != spoke))
            continue;
        int peer = podsim_leg_member(leg, own == hub ? spoke : hub);
        struct podsim_range chunk = in_buffer(lane->holder, podsim_leg_chunk(leg, spoke));
        int step = outward == (own == hub)
                       ? podsim_plan_send(lane->plan, lane->after, peer, tag, chunk)
                       : podsim_plan_receive(lane->plan, lane->after, peer, tag, chunk);
        done = podsim_plan_join(lane->plan, done, step);
    }
    lane->after = done;
}

/* This rank's part of its own block, among all the blocks. */
static struct podsim_range own_block(const struct podsim_itinerary *itinerary,
                                     enum podsim_buffer buffer)
{
    const struct podsim_task *task = itinerary->task;
    return span(buffer, task->rank * block_length(task) + itinerary->part.offset,
                itinerary->part.length);
}

/* The root's blocks go out leg by leg, until each rank has its own. */
static void scatter(const struct podsim_itinerary *itinerary, int index, struct podsim_lane *lane)
{
    const struct podsim_call *call = itinerary->task->call;
    lane->holder = itinerary->task->rank == call->root ? PODSIM_INPUT : lane->work;
    trade_with_hub(itinerary, index, true, lane);
    struct podsim_range to = call->operation == PODSIM_SCATTER
                                 ? in_buffer(PODSIM_OUTPUT, itinerary->part)
                                 : own_block(itinerary, lane->work);
    if (index == itinerary->legs - 1 && to.buffer != lane->holder)
        lane->after =
            podsim_plan_copy(lane->plan, lane->after, own_block(itinerary, lane->holder), to);
}

static void gather(const struct podsim_itinerary *itinerary, int index, struct podsim_lane *lane)
{
    if (index == itinerary->legs - 1 && itinerary->task->call->operation == PODSIM_GATHER)
        lane->after = podsim_plan_copy(lane->plan, lane->after, itinerary->part,
                                       own_block(itinerary, lane->work));
    lane->holder = lane->work;
    trade_with_hub(itinerary, index, false, lane);
}

static void go_down(const struct podsim_itinerary *itinerary, int index, struct podsim_lane *lane)
{
    enum podsim_operation operation = itinerary->task->call->operation;
    struct podsim_range output = in_buffer(PODSIM_OUTPUT, itinerary->part);
    struct podsim_pass pass =
        pass_of(itinerary, index, operation == PODSIM_REDUCE_SCATTER ? &output : NULL);
    if (podsim_operation_reduces(operation))
        podsim_pass_sum(&pass, lane);
    else if (operation == PODSIM_SCATTER || operation == PODSIM_BROADCAST)
        scatter(itinerary, index, lane);
}

static void come_back(const struct podsim_itinerary *itinerary, int index, struct podsim_lane *lane)
{
    enum podsim_operation operation = itinerary->task->call->operation;
    struct podsim_pass pass =
        pass_of(itinerary, index, operation == PODSIM_ALL_GATHER ? &itinerary->part : NULL);
    if (operation == PODSIM_GATHER || operation == PODSIM_REDUCE)
        gather(itinerary, index, lane);
    else if (operation != PODSIM_SCATTER && operation != PODSIM_REDUCE_SCATTER)
        podsim_pass_spread(&pass, lane);
}

void podsim_itinerary_move(const struct podsim_itinerary *itinerary, int move,
                           struct podsim_lane *lane)
{
    if (move < itinerary->legs)
        go_down(itinerary, move, lane);
    else
        come_back(itinerary, 2 * itinerary->legs - 1 - move, lane);
}

const char *podsim_needs_one_grid(const struct podsim_task *task)
{
    return task->team.switched || task->team.islands > 1
               ? "needs one mesh or torus; hierarchical spans hosts and slices"
               : NULL;
}
