/* Recursive halving and doubling (Rabenseifner, 2004). The ranks split in two, and each gives a
 * partner in the other half the blocks of that half; then each half does the same. A reduce-scatter
 * or an all-gather takes log2(p) l + (p - 1) n / pb where messages share no link, as on a switch.
 *
 * When the halves differ by one, the last rank of the smaller has two partners. */
#include "collective/pass.h"

struct level {
    struct podsim_range kept_half; /* the blocks of this rank's half */
    struct podsim_range sent_half; /* and of the other */
    int partner;                   /* receives the sent half */
    int senders[2];                /* of the kept half */
    int sender_count;
    bool alone; /* in its half */
};

static int find_levels(const struct podsim_task *task, struct level levels[MAX_LEVELS])
{
    uint64_t block = block_length(task);
    int rank = task->rank;
    int count = 0;
    for (int first = 0, end = task->ranks; end - first > 1; count++) {
        int width = (end - first + 1) / 2;
        int middle = first + width;
        struct podsim_range low = span(PODSIM_INPUT, first * block, width * block);
        struct podsim_range high = span(PODSIM_INPUT, middle * block, (end - middle) * block);
        if (rank < middle) {
            bool is_extra = rank + width == end;
            levels[count] = (struct level){
                low,       high,      is_extra ? end - 1 : rank + width, {rank + width},
                !is_extra, width == 1};
            end = middle;
        } else {
            bool has_extra = rank == end - 1 && end - middle < width;
            levels[count] = (struct level){high,          low,
                                           rank - width,  {rank - width, middle - 1},
                                           1 + has_extra, end - middle == 1};
            first = middle;
        }
    }
    return count;
}

/* `last` is where the rank's own block ends up. */
static void plan_halving(const struct level *level, const struct podsim_range *last,
                         struct podsim_lane *lane)
{
    struct podsim_plan *plan = lane->plan;
    int sent = podsim_plan_send(plan, lane->after, level->partner, lane->tag,
                                in_buffer(lane->holder, level->sent_half));
    struct podsim_range from = in_buffer(lane->holder, level->kept_half);
    struct podsim_range to = level->alone ? *last : in_buffer(lane->work, level->kept_half);
    for (int i = 0; i < level->sender_count; i++, from = to) {
        lane->after = podsim_plan_fold(plan, lane->after, level->senders[i], lane->tag, from, to);
        lane->holder = lane->work;
    }
    lane->after = podsim_plan_join(plan, lane->after, sent);
}

static void plan_doubling(const struct level *level, struct podsim_lane *lane)
{
    struct podsim_plan *plan = lane->plan;
    int done = podsim_plan_receive(plan, lane->after, level->partner, lane->tag,
                                   in_buffer(lane->work, level->sent_half));
    for (int i = 0; i < level->sender_count; i++)
        done = podsim_plan_join(plan, done,
                                podsim_plan_send(plan, lane->after, level->senders[i], lane->tag,
                                                 in_buffer(lane->work, level->kept_half)));
    lane->after = done;
}

static void build(const struct podsim_task *task, struct podsim_plan *plan)
{
    enum podsim_operation operation = task->call->operation;
    struct level levels[MAX_LEVELS];
    int count = find_levels(task, levels);
    uint64_t block = block_length(task);
    struct podsim_range own =
        span(PODSIM_OUTPUT, operation == PODSIM_REDUCE_SCATTER ? 0 : task->rank * block, block);
    struct podsim_lane lane = {
        plan, {0, 0}, PODSIM_AT_ONCE, PODSIM_INPUT, podsim_reserve_blocks(task, plan)};

    int first_round = 0;
    if (podsim_operation_reduces(operation)) {
        for (int i = 0; i < count; i++, lane.tag.round++)
            plan_halving(&levels[i], &own, &lane);
        first_round = halvings(task->ranks);
    } else {
        lane.after = podsim_plan_copy(plan, lane.after, span(PODSIM_INPUT, 0, block), own);
    }
    for (int i = count - 1; i >= 0 && operation != PODSIM_REDUCE_SCATTER; i--) {
        lane.tag.round = first_round + halvings(task->ranks) - 1 - i;
        plan_doubling(&levels[i], &lane);
    }
}

const struct podsim_algorithm podsim_halving_doubling = {
    .name = "halving_doubling",
    .summary = "partners swap ever smaller halves: log2 p rounds, twice to all-reduce",
    .operations = GATHERS_AND_REDUCTIONS | OPERATION(BARRIER),
    .build = build,
};
