/* A binomial tree. The ranks are halved again and again, and at each level the rank that holds a
 * half exchanges with the first rank of the other. Broadcast and reduce take log2(p) (l + n / b);
 * an all-reduce or a barrier goes up the tree and down again. */
#include "collective/algorithms.h"

/* An exchange at one level, on behalf of the ranks from `first` up to `end`. */
struct edge {
    int peer;
    int level;
    int first, end;
};

struct node {
    const struct podsim_task *task;
    struct podsim_plan *plan;
    int levels;
    struct edge parent; /* the root's has no peer, and covers everyone */
    struct edge child[MAX_LEVELS];
    int children;
    bool blocks; /* each rank has a block of its own, rather than all sharing one buffer */
};

static void find_edges(struct node *node, int root)
{
    int rank = node->task->rank;
    int first = 0;
    int end = node->task->ranks;
    int holder = root;
    node->parent = (struct edge){-1, 0, first, end};
    for (int level = 0; end - first > 1; level++) {
        int middle = first + (end - first + 1) / 2;
        struct edge other = holder < middle ? (struct edge){middle, level, middle, end}
                                            : (struct edge){first, level, first, middle};
        if (rank == holder)
            node->child[node->children++] = other;
        if (rank == other.peer)
            node->parent = (struct edge){holder, level, other.first, other.end};
        if (rank >= other.first && rank < other.end)
            holder = other.peer;
        *(rank < middle ? &end : &first) = middle;
    }
}

/* What crosses an edge, within a buffer that holds this rank's subtree. */
static struct podsim_range edge_range(const struct node *node, enum podsim_buffer buffer,
                                      const struct edge *edge)
{
    const struct podsim_call *call = node->task->call;
    uint64_t count = call->operation == PODSIM_BARRIER ? 0 : call->count;
    if (!node->blocks)
        return span(buffer, 0, count);
    return span(buffer, (edge->first - node->parent.first) * count,
                (edge->end - edge->first) * count);
}

static struct podsim_range own_block(const struct node *node, enum podsim_buffer buffer)
{
    int rank = node->task->rank;
    return edge_range(node, buffer, &(struct edge){.first = rank, .end = rank + 1});
}

static enum podsim_buffer reserve_subtree(const struct node *node)
{
    return podsim_plan_scratch(node->plan, edge_range(node, PODSIM_SCRATCH, &node->parent).length)
        .buffer;
}

/* Returns the last step. */
static int send_up(const struct node *node, enum podsim_buffer work)
{
    struct podsim_plan *plan = node->plan;
    enum podsim_buffer holder = PODSIM_INPUT;
    int last = PODSIM_AT_ONCE;
    if (node->blocks && node->children > 0)
        last = podsim_plan_copy(plan, last, span(PODSIM_INPUT, 0, node->task->call->count),
                                own_block(node, work));
    for (int i = node->children - 1; i >= 0; i--, holder = work) {
        const struct edge *child = &node->child[i];
        struct podsim_tag tag = {0, node->levels - 1 - child->level};
        struct podsim_range to = edge_range(node, work, child);
        last = podsim_operation_reduces(node->task->call->operation)
                   ? podsim_plan_fold(plan, last, child->peer, tag, in_buffer(holder, to), to)
                   : podsim_plan_receive(plan, last, child->peer, tag, to);
    }
    if (node->parent.peer < 0)
        return last;
    return podsim_plan_send(plan, last, node->parent.peer,
                            (struct podsim_tag){0, node->levels - 1 - node->parent.level},
                            edge_range(node, holder, &node->parent));
}

/* Returns the step after which `holder` has the subtree's data. */
static int send_down(const struct node *node, int after, int first_round, enum podsim_buffer holder)
{
    if (node->parent.peer >= 0)
        after = podsim_plan_receive(node->plan, after, node->parent.peer,
                                    (struct podsim_tag){0, first_round + node->parent.level},
                                    edge_range(node, holder, &node->parent));
    int sent = after;
    for (int i = 0; i < node->children; i++)
        sent = podsim_plan_send(node->plan, sent, node->child[i].peer,
                                (struct podsim_tag){0, first_round + node->child[i].level},
                                edge_range(node, holder, &node->child[i]));
    return after;
}

static void broadcast_or_scatter(const struct node *node)
{
    enum podsim_buffer holder = PODSIM_OUTPUT;
    if (node->parent.peer < 0)
        holder = PODSIM_INPUT;
    else if (node->blocks && node->children > 0)
        holder = reserve_subtree(node);
    int held = send_down(node, PODSIM_AT_ONCE, 0, holder);
    if (holder != PODSIM_OUTPUT)
        podsim_plan_copy(node->plan, held, own_block(node, holder),
                         span(PODSIM_OUTPUT, 0, node->task->call->count));
}

static void build(const struct podsim_task *task, struct podsim_plan *plan)
{
    enum podsim_operation operation = task->call->operation;
    bool rooted = podsim_operation_has_root(operation);
    struct node node = {
        .task = task,
        .plan = plan,
        .levels = halvings(task->ranks),
        .blocks = operation == PODSIM_GATHER || operation == PODSIM_SCATTER,
    };
    find_edges(&node, rooted ? task->call->root : 0);

    if (operation == PODSIM_BROADCAST || operation == PODSIM_SCATTER)
        broadcast_or_scatter(&node);
    else if (rooted)
        send_up(&node, node.parent.peer < 0 ? PODSIM_OUTPUT : reserve_subtree(&node));
    else
        send_down(&node, send_up(&node, PODSIM_OUTPUT), node.levels, PODSIM_OUTPUT);
}

const struct podsim_algorithm podsim_tree = {
    .name = "tree",
    .summary = "a binomial tree: log2 p rounds, twice to all-reduce",
    .operations = ROOTED_OPERATIONS | OPERATION(ALL_REDUCE) | OPERATION(BARRIER),
    .build = build,
};
