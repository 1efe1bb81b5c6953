/* One ring through all ranks. A reduce-scatter or an all-gather takes (p - 1)(l + n / pb), and an
 * all-reduce is one of each. Broadcast and reduce stream segments along the ring, in about
 * (p - 1) l + n / b.
 *
 * Channels share the data out among several rings. On a grid, odd ones run the other way. Between
 * hosts, each leaves its host through a different chip, and they take turns in each round. */
#include "collective/algorithms.h"

enum { SEGMENTS_PER_RANK = 8, MAX_SEGMENTS = 1024 };

struct channel {
    const struct podsim_task *task;
    int index;
    struct podsim_range part; /* of each block, or of a streamed buffer */
    enum podsim_buffer work;
    int position; /* this rank's */
    int previous, next;

    struct podsim_range held;      /* what it sends next */
    int ready;                     /* the step after which it has that */
    int sent;                      /* its last send */
    const struct channel *follows; /* the one whose turn on the link comes first, or NULL */
};

static bool has_hosts(const struct podsim_group *team)
{
    return team->switched && !team->island_starts;
}

/* Rotates the order within each host by `by`, or reverses a grid's ring. */
static int channel_order(const struct channel *channel, int position, int by)
{
    const struct podsim_group *team = &channel->task->team;
    if (!has_hosts(team))
        return channel->index % 2 == 0 ? position : channel->task->ranks - 1 - position;
    int size = podsim_shape_volume(&team->shape);
    return position - position % size + (position % size + by % size + size) % size;
}

static int member(const struct channel *channel, int ahead)
{
    int ranks = channel->task->ranks;
    int position = (channel->position + ahead + ranks) % ranks;
    return podsim_ring_rank(&channel->task->team, channel_order(channel, position, channel->index));
}

static int position_of(const struct channel *channel, int rank)
{
    return channel_order(channel, podsim_ring_position(&channel->task->team, rank),
                         -channel->index);
}

/* The channel's part of the block of the rank that is so many places behind. */
static struct podsim_range chunk(const struct channel *channel, enum podsim_buffer buffer,
                                 int behind)
{
    struct podsim_range range = in_buffer(buffer, channel->part);
    range.offset += member(channel, -behind) * block_length(channel->task);
    return range;
}

static void send_held(struct channel *channel, struct podsim_tag tag, struct podsim_plan *plan)
{
    int after = podsim_plan_join(plan, channel->sent, channel->ready);
    if (channel->follows)
        after = podsim_plan_join(plan, channel->follows->sent, after);
    channel->sent = podsim_plan_send(plan, after, channel->next, tag, channel->held);
}

static void reduce_round(struct channel *channel, int round, struct podsim_plan *plan)
{
    const struct podsim_tag tag = {channel->index, round};
    send_held(channel, tag, plan);
    struct podsim_range own = chunk(channel, PODSIM_INPUT, round + 2);
    bool is_result = channel->task->call->operation == PODSIM_REDUCE_SCATTER &&
                     round == channel->task->ranks - 2;
    channel->held =
        is_result ? in_buffer(PODSIM_OUTPUT, channel->part) : in_buffer(channel->work, own);
    channel->ready =
        podsim_plan_fold(plan, channel->ready, channel->previous, tag, own, channel->held);
}

/* In an all-reduce, it overwrites the partial sums, so those must have left. */
static void begin_gathering(struct channel *channel, struct podsim_plan *plan)
{
    if (channel->task->call->operation == PODSIM_ALL_REDUCE) {
        channel->ready = podsim_plan_join(plan, channel->ready, channel->sent);
    } else {
        channel->held = channel->part;
        podsim_plan_copy(plan, PODSIM_AT_ONCE, channel->part, chunk(channel, channel->work, 0));
    }
}

static void gather_round(struct channel *channel, int round, struct podsim_plan *plan)
{
    bool has_reduced = channel->task->call->operation == PODSIM_ALL_REDUCE;
    const struct podsim_tag tag = {channel->index,
                                   has_reduced * (channel->task->ranks - 1) + round};
    send_held(channel, tag, plan);
    channel->held = chunk(channel, channel->work, round + 1);
    channel->ready =
        podsim_plan_receive(plan, channel->ready, channel->previous, tag, channel->held);
}

static void plan_rounds(const struct podsim_task *task, struct channel *channels, int count,
                        struct podsim_plan *plan)
{
    enum podsim_operation operation = task->call->operation;
    int reducing = operation == PODSIM_ALL_GATHER ? 0 : task->ranks - 1;
    int rounds = operation == PODSIM_ALL_REDUCE ? 2 * reducing : task->ranks - 1;
    for (int i = 0; i < count; i++)
        channels[i].held = chunk(&channels[i], PODSIM_INPUT, 1);
    for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < count; i++) {
            if (round == reducing)
                begin_gathering(&channels[i], plan);
            if (!podsim_plan_needs_round(plan, round))
                continue;
            if (round < reducing)
                reduce_round(&channels[i], round, plan);
            else
                gather_round(&channels[i], round - reducing, plan);
        }
    }
}

int podsim_ring_segments(uint64_t bytes, int ranks)
{
    uint64_t segments = 1 + bytes / RING_SEGMENT_BYTES;
    uint64_t most = (uint64_t)ranks * SEGMENTS_PER_RANK;
    most = most < MAX_SEGMENTS ? most : MAX_SEGMENTS;
    return (int)(segments < most ? segments : most);
}

/* A broadcast starts at the root, and a reduce ends there. */
static void stream(const struct channel *channel, struct podsim_plan *plan)
{
    const struct podsim_task *task = channel->task;
    bool sums = task->call->operation == PODSIM_REDUCE;
    int hop = (channel->position - position_of(channel, task->call->root) - sums + task->ranks) %
              task->ranks;
    int previous = channel->previous;
    if (hop == 0 && !sums)
        podsim_plan_copy(plan, PODSIM_AT_ONCE, channel->part,
                         in_buffer(PODSIM_OUTPUT, channel->part));

    int sent = PODSIM_AT_ONCE;
    int segments = podsim_ring_segments(channel->part.length * podsim_type_size(task->call->type),
                                        task->ranks);
    for (int i = 0; i < segments; i++) {
        struct podsim_range segment = part_of(channel->part.length, segments, i);
        segment.offset += channel->part.offset;
        struct podsim_range held = in_buffer(hop == 0 ? PODSIM_INPUT : channel->work, segment);
        struct podsim_tag in = {channel->index, hop + i - 1};
        int ready = PODSIM_AT_ONCE;
        if (hop > 0)
            ready = sums ? podsim_plan_fold(plan, PODSIM_AT_ONCE, previous, in, segment, held)
                         : podsim_plan_receive(plan, PODSIM_AT_ONCE, previous, in, held);
        if (hop < task->ranks - 1)
            sent = podsim_plan_send(plan, podsim_plan_join(plan, sent, ready), channel->next,
                                    (struct podsim_tag){channel->index, hop + i}, held);
    }
}

static void open_channel(struct channel *channel, struct podsim_range part, enum podsim_buffer work)
{
    channel->part = part;
    channel->work = work;
    channel->position = position_of(channel, channel->task->rank);
    channel->previous = member(channel, -1);
    channel->next = member(channel, 1);
    channel->ready = channel->sent = PODSIM_AT_ONCE;
}

/* Channels that sent side by side would end together and then all wait out the latency, unless some
 * fault put them out of step, which would then be a gain. In turns, one's latency passes while the
 * others send. Those nearest to leaving the host go first, so the slow hop has the most time. */
static void build(const struct podsim_task *task, struct podsim_plan *plan)
{
    bool streams = podsim_operation_has_root(task->call->operation);
    uint64_t length = streams ? task->call->count : block_length(task);
    int parts = task->call->channels > 1 ? task->call->channels : 1;
    int host = has_hosts(&task->team) && task->team.islands > 1
                   ? podsim_shape_volume(&task->team.shape)
                   : 1;
    enum podsim_buffer work = podsim_reserve_blocks(task, plan);
    struct channel channels[PODSIM_MAX_CHANNELS];
    int count = 0;
    for (int hops = 0; hops < host; hops++) {
        for (int index = (task->rank + 1 + hops) % host;
             index < parts && (index == 0 || (uint64_t)index < length); index += host) {
            struct channel *channel = &channels[count++];
            *channel = (struct channel){task, .index = index};
            open_channel(channel, part_of(length, parts, index), work);
            if (host > 1 && count > 1 && channel[-1].next == channel->next)
                channel->follows = channel - 1;
        }
    }
    if (!streams)
        plan_rounds(task, channels, count, plan);
    for (int i = 0; streams && i < count; i++)
        stream(&channels[i], plan);
}

const struct podsim_algorithm podsim_ring = {
    .name = "ring",
    .summary = "one ring of all p ranks: p - 1 rounds of a p-th of the buffer, twice to all-reduce",
    .operations = GATHERS_AND_REDUCTIONS | OPERATION(BROADCAST) | OPERATION(REDUCE),
    .build = build,
    .symmetry = PODSIM_SAME_ALONG_RING,
};
